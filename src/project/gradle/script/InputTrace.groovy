import java.lang.reflect.InvocationHandler
import java.lang.reflect.Method
import java.lang.reflect.Proxy

/**
 * Lists the files that Gradle sees the build read, for a model that is kept. It listens where the configuration cache
 * does, so the two cannot be used together. These are internals: where a version lacks one, the list is shorter.
 */
class InputTrace implements InvocationHandler {

    private static final String INSTRUMENTED = 'org.gradle.internal.configuration.inputs.InstrumentedInputs'

    private final File log
    private final Set<File> seen = []

    InputTrace(File log) {
        this.log = log
    }

    void follow(Gradle build) {
        Object manager = build.services.get(load('org.gradle.internal.event.ListenerManager'))
        ['org.gradle.internal.resource.local.FileResourceListener', 'org.gradle.internal.scripts.ScriptExecutionListener']
            .findResults { String name -> listener(name) }
            .each { Object listener -> manager.addListener(listener) }
        Class<?> instrumented = load(INSTRUMENTED)
        if (build.parent == null && instrumented != null) {
            instrumented.listener = listener("${INSTRUMENTED}Listener")
            // The daemon would keep the listener for later builds.
            build.buildFinished { instrumented.discardListener() }
        }
    }

    @Override
    Object invoke(Object proxy, Method method, Object[] arguments) {
        if (method.declaringClass == Object) {
            return method.name == 'equals' ? proxy.is(arguments[0]) : method.invoke(this)
        }
        File file = method.name in ['fileOpened', 'fileObserved'] ? arguments[0] :
            method.name == 'onScriptClassLoaded' ? arguments[0].resource.file : null
        if (file != null) {
            note(file.absoluteFile)
        }
        return null
    }

    private static Class<?> load(String name) {
        return Gradle.classLoader.getResource("${name.replace('.', '/')}.class") == null ? null : Gradle.classLoader.loadClass(name)
    }

    private Object listener(String name) {
        return load(name)?.with { Class<?> type -> Proxy.newProxyInstance(type.classLoader, [type] as Class<?>[], this) }
    }

    private synchronized void note(File file) {
        if (seen.add(file)) {
            log.append("${file.toPath().normalize()}\n", 'UTF-8')
        }
    }

}
