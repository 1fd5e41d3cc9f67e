import java.lang.reflect.InvocationHandler
import java.lang.reflect.Method
import java.lang.reflect.Proxy

/**
 * Lists the files that the build reads or looks for, for a model that is kept. It listens where the configuration cache
 * does, so the two cannot be used together. Gradle does not see every way of reading a file, but the JVM's recorder does.
 */
class InputTrace implements InvocationHandler {

    private static final String INSTRUMENTED = 'org.gradle.internal.configuration.inputs.InstrumentedInputs'
    private static final String READ = 'jdk.FileRead'
    private static final String WRITE = 'jdk.FileWrite'
    /** Those that run scripts. The daemon's others read files of their own. */
    private static final String BUILD_THREADS = /^(main|Daemon worker|included builds)/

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
        if (build.parent == null && load('jdk.jfr.FlightRecorder')?.available) {
            recordReads(build)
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

    private static Set<String> pathsOf(List<Object> events, String kind) {
        List<Object> own = events.findAll { Object event -> event.eventType.name == kind && event.thread?.javaName =~ BUILD_THREADS }
        return own*.getString('path').findAll().toSet()
    }

    /** A file that the configuration also writes is no input, and would make each export cause the next. */
    private void recordReads(Gradle build) {
        Object recording = load('jdk.jfr.Recording').getConstructor(new Class[0]).newInstance()
        [READ, WRITE].each { String kind -> recording.enable(kind).withoutThreshold().withoutStackTrace() }
        recording.start()
        build.buildFinished { recording.close() }
        build.taskGraph.whenReady {
            File dump = new File(log.parentFile, 'reads.jfr')
            recording.stop()
            recording.dump(dump.toPath())
            List<Object> events = load('jdk.jfr.consumer.RecordingFile').readAllEvents(dump.toPath())
            List<String> system = ['/proc/', '/sys/', '/dev/', System.getProperty('java.home')]
            (pathsOf(events, READ) - pathsOf(events, WRITE))
                .findAll { String path -> !system.any { String folder -> path.startsWith(folder) } }
                .each { String path -> note(new File(path).absoluteFile) }
        }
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
