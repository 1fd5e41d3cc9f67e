import groovy.json.JsonOutput
import java.lang.reflect.InvocationHandler
import java.lang.reflect.Method
import java.lang.reflect.Proxy
import java.time.Instant

/**
 * Lists the files and variables that the build reads and the commands that it runs, for a model that is kept. It listens
 * where the configuration cache does, so the two cannot be used together. Gradle does not see every way of reading a file
 * or starting a command, but the JVM's recorder does.
 */
class InputTrace implements InvocationHandler {

    private static final String INSTRUMENTED = 'org.gradle.internal.configuration.inputs.InstrumentedInputs'
    private static final String VALUE_SOURCES = 'org.gradle.api.internal.provider.ValueSourceProviderFactory'
    private static final List<String> LISTENERS = [
        'org.gradle.internal.resource.local.FileResourceListener',
        'org.gradle.internal.scripts.ScriptExecutionListener',
        VALUE_SOURCES + '$ValueListener',
        VALUE_SOURCES + '$ComputationListener',
    ]
    private static final String READ = 'jdk.FileRead'
    private static final String WRITE = 'jdk.FileWrite'
    private static final String START = 'jdk.ProcessStart'
    /** Those that run scripts. The daemon's others read files of their own. */
    private static final String BUILD_THREADS = /^(main|Daemon worker|included builds)/
    /** Their classes read variables for their own ends, such as colours and statistics. */
    private static final String TOOLS = /^(org\.jetbrains\.kotlin|com\.android)\./

    private final File log
    private final Set<Map<String, Object>> seen = []
    /** When providers began and ended to compute a value, which a task may ask for long after the configuration. */
    private final List<Instant> begun = [].asSynchronized()
    private final List<Instant> ended = [].asSynchronized()

    InputTrace(File log) {
        this.log = log
    }

    void follow(Gradle build) {
        Object manager = build.services.get(load('org.gradle.internal.event.ListenerManager'))
        LISTENERS.findResults { String name -> listener(name) }.each { Object listener -> manager.addListener(listener) }
        if (build.parent != null) {
            return
        }
        Class<?> instrumented = load(INSTRUMENTED)
        if (instrumented != null) {
            instrumented.listener = listener("${INSTRUMENTED}Listener")
            // The daemon would keep the listener for later builds.
            build.buildFinished { instrumented.discardListener() }
        }
        if (load('jdk.jfr.FlightRecorder')?.available && Runtime.version().feature() >= 15) {
            record(build)
        } else {
            note('unrecorded', System.getProperty('java.version'))
        }
    }

    @Override
    Object invoke(Object proxy, Method method, Object[] arguments) {
        if (method.declaringClass == Object) {
            return method.name == 'equals' ? proxy.is(arguments[0]) : method.invoke(this)
        }
        switch (method.name) {
            case ['fileOpened', 'fileObserved']:
                return noteFile('read', arguments[0])
            case 'onScriptClassLoaded':
                return noteFile('read', arguments[0].resource.file)
            case 'envVariableQueried':
                return arguments[2] =~ TOOLS ? null : note('variable', arguments[0])
            case 'valueObtained':
                return noteVariables(arguments[0])
            case 'beforeValueObtained':
                return begun.add(Instant.now())
            case 'afterValueObtained':
                return ended.add(Instant.now())
        }
        return null
    }

    private static Class<?> load(String name) {
        return Gradle.classLoader.getResource("${name.replace('.', '/')}.class") == null ? null : Gradle.classLoader.loadClass(name)
    }

    private static Object startRecording(List<String> kinds) {
        Object recording = load('jdk.jfr.Recording').getConstructor(new Class[0]).newInstance()
        kinds.each { String kind -> recording.enable(kind).withoutThreshold().withoutStackTrace() }
        recording.start()
        return recording
    }

    private void record(Gradle build) {
        Object files = startRecording([READ, WRITE])
        Object commands = startRecording([START])
        Instant configured = Instant.MAX
        build.taskGraph.whenReady {
            configured = Instant.now()
            noteFiles(eventsOf(files).findAll { Object event -> event.thread?.javaName =~ BUILD_THREADS })
        }
        build.buildFinished {
            files.close()
            eventsOf(commands).findAll { Object event -> event.eventType.name == START }.each { Object event ->
                Closure<Boolean> isEarlier = { Instant time -> time <= event.startTime }
                note('command', [
                    line: event.getString('command'),
                    directory: event.getString('directory') ?: build.startParameter.currentDir.path,
                    isOfTask: isEarlier(configured) && begun.count(isEarlier) == ended.count(isEarlier),
                ])
            }
        }
    }

    private List<Object> eventsOf(Object recording) {
        File dump = new File(log.parentFile, "${recording.id}.jfr")
        recording.stop()
        recording.dump(dump.toPath())
        recording.close()
        return load('jdk.jfr.consumer.RecordingFile').readAllEvents(dump.toPath())
    }

    private void noteFiles(List<Object> events) {
        List<String> system = ['/proc/', '/sys/', '/dev/', System.getProperty('java.home')]
        [read: READ, written: WRITE].each { String kind, String type ->
            events.findAll { Object event -> event.eventType.name == type }*.getString('path').toSet()
                .findAll { String path -> path != null && !system.any { String folder -> path.startsWith(folder) } }
                .each { String path -> noteFile(kind, new File(path)) }
        }
    }

    private void noteVariables(Object obtained) {
        String source = obtained.valueSourceType.simpleName
        if (source == 'EnvironmentVariableValueSource') {
            note('variable', obtained.valueSourceParameters.variableName.orNull)
        } else if (source == 'EnvironmentVariablesPrefixedByValueSource') {
            note('variable', "${obtained.valueSourceParameters.prefix.orNull}*")
        }
    }

    private Object listener(String name) {
        return load(name)?.with { Class<?> type -> Proxy.newProxyInstance(type.classLoader, [type] as Class<?>[], this) }
    }

    private void noteFile(String kind, File file) {
        note(kind, file?.absoluteFile?.toPath()?.normalize()?.toString())
    }

    private synchronized void note(String kind, Object value) {
        Map<String, Object> entry = [(kind): value]
        if (value != null && seen.add(entry)) {
            log.append("${JsonOutput.toJson(entry)}\n", 'UTF-8')
        }
    }

}
