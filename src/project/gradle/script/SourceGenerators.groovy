import java.nio.file.Files
import java.nio.file.LinkOption
import java.nio.file.Path

/**
 * The tasks that write a project's sources and cinterop klibs, and which of them to run.
 * It must be made while the task graph is: later, a task does not tell what it depends on.
 */
class SourceGenerators {

    /** A task of such a class takes about as long as a build. */
    private static final String COSTLY = /Compile|KotlinNative|CInterop/

    final Set<Task> requested
    final Task cinteropCommonizer
    private final ProjectShape shape
    private final Answers answers
    private final Map<Object, List<Task>> bySourceSet = [:]
    private final Map<Task, List<Path>> declaredOutputs = [:]
    /** For the generators that declare none. */
    private final Map<Task, List<Path>> presumedOutputs = [:]
    private final Map<Task, Set<Task>> predecessors = [:]
    private final Map<Task, Set<Task>> feeding

    SourceGenerators(ProjectShape shape, Answers answers, List<Object> compilations, Closure<Boolean> mayRun, boolean runsAll) {
        this.shape = shape
        this.answers = answers
        Map<Object, Set<Task>> candidates = [:]
        for (Object compilation : compilations.findAll { Object each -> !(each instanceof SourceSet) }) {
            Set<Task> before = tasksBefore(compilation)
            compilation.allKotlinSourceSets.each { Object set -> candidates.get(set, [] as Set).addAll(before) }
        }
        candidates.each { Object set, Set<Task> tasks -> bySourceSet[set] = find(ProjectShape.directoriesOf(set), tasks) }
        compilations.findResults { Object each -> each instanceof SourceSet ? each : shape.javaSetOf(each) }.each { SourceSet set ->
            bySourceSet[set] = find(ProjectShape.directoriesOf(set), [])
        }
        List<Task> cinterops = compilations.collectMany { Object each -> each instanceof SourceSet ? [] : shape.cinteropsOf(each) }
        boolean hasNative = compilations.any { Object each -> !(each instanceof SourceSet) && ProjectShape.konanTargetOf(each) }
        cinteropCommonizer = hasNative && shape.compilations.any { Object each -> shape.cinteropsOf(each) } ?
            shape.project.tasks.findByName('commonizeCInterop') : null

        List<Task> all = bySourceSet.values().flatten() + cinterops + [cinteropCommonizer].findAll()
        requested = all.findAll { Task task -> runsAll || mayRun() && runsUnasked(task) }.toSet()
        feeding = requested.collectEntries { Task task -> [task, withPredecessors(task)] }
    }

    /** `set` is Kotlin's or Java's. */
    List<Task> of(Object set) {
        return bySourceSet[set] ?: []
    }

    Map<String, Object> factsOf(Task task) {
        List<Object> outputs = presumedOutputs[task] ?: answers.attempt("the outputs of ${task.path}") { task.outputs.files.toList() } ?: []
        return [
            task: task.identityPath.toString(),
            outputs: outputs*.toString(),
            isIdle: !ProjectShape.wouldRun(task),
            isRequested: task in requested,
        ]
    }

    /** Whether the set has no file, after all that could write one has run. */
    boolean leftEmpty(Object set) {
        return bySourceSet.containsKey(set) && of(set).every { Task task -> task.state.executed && task.state.failure == null } &&
            Answers.quietly(false) {
                ProjectShape.directoriesOf(set)*.srcDirs.flatten().every { File root ->
                    isBuilt(root.toPath(), shape.project) ? shape.project.fileTree(root).empty : !Files.exists(root.toPath(), LinkOption.NOFOLLOW_LINKS)
                }
            }
    }

    /** For each generator, the files that its code is made from. Of a compiler's many, only those in the build count. */
    Map<String, List<String>> inputs() {
        return feeding.collectEntries { Task generator, Set<Task> tasks ->
            [generator.identityPath.toString(), tasks.collectMany { Task task ->
                Answers.quietly([]) {
                    task.inputs.files.filter { File file -> !isCostly(task) || file.toPath().startsWith(task.project.rootDir.toPath()) }.asFileTree*.path
                }
            }]
        }
    }

    /** The tasks that the folders name as their producers, and the candidates that write to one of them. */
    private List<Task> find(List<SourceDirectorySet> directories, Collection<Task> candidates) {
        List<Path> roots = directories.collectMany { SourceDirectorySet set -> Answers.quietly([]) { set.srcDirs*.toPath() } }
        List<Task> named = working(directories.collectMany { SourceDirectorySet set -> set.buildDependencies.getDependencies(null) })
        List<Task> found = named + candidates.findAll { Task task -> roots.any { Path root -> writesTo(task, root) } }

        // A task that declares no output is taken to write the built folders that no other task claims.
        List<Path> unclaimed = roots.findAll { Path root -> isBuilt(root, shape.project) && !found.any { Task task -> writesTo(task, root) } }
        List<Task> suspects = unclaimed ? candidates.findAll { Task task -> !(task.class.name =~ /^(org\.jetbrains\.kotlin|com\.android)\./) }.toList() : []
        List<Task> silent = (named + suspects).findAll { Task task -> !task.outputs.hasOutput }
        silent.each { Task task -> presumedOutputs.get(task, []).addAll(unclaimed ?: roots.takeRight(1)) }
        return (found + silent).unique()
    }

    /** A build that adds a folder by its path, as is usual for KSP's common output, ties the generator to these. */
    private Set<Task> tasksBefore(Object compilation) {
        return answers.attempt("the tasks that run before ${compilation.compileKotlinTaskName}") {
            working(shape.project.files().builtBy(compilation.compileTaskProvider.get().dependsOn).buildDependencies.getDependencies(null))
        } ?: []
    }

    /** With each task that only groups others replaced by those. */
    private List<Task> working(Collection<Task> tasks, Set<Task> seen = []) {
        return tasks.findAll { Task task -> seen.add(task) }.collectMany { Task task ->
            task.actions ? [task] : working(predecessorsOf(task), seen)
        }
    }

    private Set<Task> predecessorsOf(Task task) {
        return predecessors.computeIfAbsent(task) { Answers.quietly([] as Set) { task.taskDependencies.getDependencies(task) } }
    }

    /** It goes no further than a costly task. */
    private Set<Task> withPredecessors(Task task, Set<Task> found = []) {
        if (found.add(task) && !isCostly(task)) {
            predecessorsOf(task).each { Task other -> withPredecessors(other, found) }
        }
        return found
    }

    private boolean isCostly(Task task) {
        return task.class.simpleName =~ COSTLY
    }

    /** A check must not edit the project, nor start what amounts to its first build. */
    private boolean runsUnasked(Task task) {
        List<Path> outputs = outputsOf(task)
        boolean editsProject = !outputs || outputs.any { Path output ->
            [task.project.projectDir, task.project.rootDir].any { File folder -> output.startsWith(folder.toPath()) } && !isBuilt(output, task.project)
        }
        return !editsProject && (!withPredecessors(task).any { Task each -> isCostly(each) } || outputs.any { Path output -> output.toFile().exists() })
    }

    private boolean isBuilt(Path path, Project owner) {
        return [owner, shape.project, owner.rootProject].any { Project project -> path.startsWith(project.layout.buildDirectory.get().asFile.toPath()) }
    }

    private boolean writesTo(Task task, Path root) {
        return outputsOf(task).any { Path output -> output.startsWith(root) || root.startsWith(output) }
    }

    private List<Path> outputsOf(Task task) {
        return declaredOutputs.computeIfAbsent(task) { Answers.quietly([]) { task.outputs.files*.toPath() } }
    }

}
