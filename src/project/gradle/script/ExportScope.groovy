/** How much of a compilation is exported. */
enum ExportDepth {

    NAMES,
    /** Also its dependency graph, which decides what the source sets above it see. No library is downloaded. */
    GRAPH,
    WHOLE

}

/**
 * Chooses what to export. A lean export goes by what the build declares, and so may leave out too much. The program
 * notices that, and asks again.
 */
class ExportScope {

    private final Gradle outermost
    private final Map<String, Object> request
    @Lazy
    volatile Set<Project> used = findUsed()
    @Lazy
    volatile Set<String> kinds = findKinds()

    ExportScope(Gradle build, Map<String, Object> request) {
        Gradle outermost = build
        while (outermost.parent != null) {
            outermost = outermost.parent
        }
        this.outermost = outermost
        this.request = request
    }

    /** Whether it is a module to check, or one of those depends on it. */
    boolean uses(Project project) {
        return project.gradle.parent != null || project in used
    }

    /** `compilation` is Kotlin's, or the source set of a project without Kotlin. */
    ExportDepth depthOf(ProjectShape shape, Object compilation) {
        if (request.isLean && !(compilation instanceof SourceSet) && isSpare(shape, compilation)) {
            return ExportDepth.NAMES
        }
        if (request.isLean && !uses(shape.project)) {
            // It may yet use a multiplatform module, through a substitution.
            return isInside(shape.project) ? ExportDepth.GRAPH : ExportDepth.NAMES
        }
        return !request.targets || kindOf(compilation) in kinds ? ExportDepth.WHOLE : ExportDepth.GRAPH
    }

    /** Whether it may be passed over if it has no code. Compose adds one beside the tests, for hot reload. */
    boolean isOptional(ProjectShape shape, Object compilation) {
        return request.isLean && !(compilation instanceof SourceSet) && (compilation.allAssociatedCompilations ||
            shape.multiplatform && compilation.name != 'main' && ProjectShape.platformOf(compilation) != 'androidJvm')
    }

    /** Modules may name one platform differently, and still depend on each other. */
    private static String kindOf(Object compilation) {
        return compilation instanceof SourceSet ? 'jvm' :
            ProjectShape.konanTargetOf(compilation) ?: (ProjectShape.isWasi(compilation) ? 'wasi' : ProjectShape.platformOf(compilation))
    }

    private static boolean isForDebugging(Object compilation) {
        return ([compilation] + compilation.allAssociatedCompilations).any { Object each -> each.name ==~ /debug|.*Debug/ }
    }

    private static boolean mayHaveCode(Object set) {
        return Answers.quietly(true) {
            ProjectShape.directoriesOf(set).any { SourceDirectorySet each ->
                each.srcDirs*.exists().any() || each.buildDependencies.getDependencies(null)
            }
        }
    }

    private static Set<Project> closure(Collection<Project> start, Map<Project, List<Project>> next) {
        Set<Project> found = []
        List<Project> pending = start.toList()
        while (pending) {
            Project project = pending.remove(0)
            pending.addAll(found.add(project) ? next[project] : [])
        }
        return found
    }

    /** Tests and the like that have no code, and the Android variants that are not checked by default. */
    private boolean isSpare(ProjectShape shape, Object compilation) {
        if (isOptional(shape, compilation) && !shape.setsOf(compilation).any { Object set -> mayHaveCode(set) }) {
            return true
        }
        return ProjectShape.platformOf(compilation) == 'androidJvm' && request.variant == null && !isForDebugging(compilation) &&
            shape.compilations.any { Object other -> other.target == compilation.target && isForDebugging(other) }
    }

    /** It does not exist yet while a build of plugins is configured. */
    private Project getRoot() {
        return outermost.rootProject
    }

    private boolean isInside(Project project) {
        File directory = new File(request.directory)
        return directory == root.projectDir || project.projectDir.toPath().startsWith(directory.toPath())
    }

    private List<ProjectShape> shapes() {
        return root.allprojects.collect { Project project -> new ProjectShape(project) }
    }

    private Set<Project> findUsed() {
        List<ProjectShape> shapes = shapes()
        Map<Project, List<Project>> declared = shapes.collectEntries { ProjectShape shape -> [shape.project, declaredBy(shape)] }
        Set<Project> multiplatform = shapes.findAll { ProjectShape shape -> shape.multiplatform }*.project
        return closure(root.allprojects.findAll { Project project ->
            isInside(project) && !closure([project], declared).disjoint(multiplatform)
        }, declared)
    }

    private List<Project> declaredBy(ProjectShape shape) {
        return (shape.compilations + shape.javaOnlySets())
            .collectMany { Object compilation -> shape.classpathOf(compilation).allDependencies.withType(ProjectDependency).toList() }
            .collect { ProjectDependency dependency ->
                // Gradle 8.11 has replaced the one with the other.
                dependency.hasProperty('path') ? root.findProject(dependency.path) : dependency.dependencyProject
            }
            .findAll().unique()
    }

    private Set<String> findKinds() {
        List<String> named = shapes()*.compilations.flatten()
            .findAll { Object compilation -> ProjectShape.targetOf(compilation) in request.targets }
            .collect { Object compilation -> kindOf(compilation) }
        return named + ('androidJvm' in named || 'jvm' in request.targets ? ['jvm'] : [])
    }

}
