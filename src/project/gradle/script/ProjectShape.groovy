/**
 * The compilations and source sets of a project.
 * The Kotlin plugin's classes are not on a script's class path, so its objects are typed Object.
 */
class ProjectShape {

    final Project project
    final Object kotlin
    final boolean multiplatform
    final SourceSetContainer javaSourceSets
    @Lazy
    List<Object> compilations = findCompilations()

    ProjectShape(Project project) {
        this.project = project
        kotlin = project.extensions.findByName('kotlin')
        multiplatform = project.plugins.hasPlugin('org.jetbrains.kotlin.multiplatform')
        javaSourceSets = project.extensions.findByType(SourceSetContainer)
    }

    static String platformOf(Object compilation) {
        return compilation.target.class.name.startsWith('com.android.') ? 'androidJvm' : compilation.platformType.name
    }

    static String targetOf(Object compilation) {
        return compilation.target.name ?: (platformOf(compilation) == 'jvm' ? 'jvm' : 'android')
    }

    static String konanTargetOf(Object compilation) {
        return platformOf(compilation) == 'native' ? compilation.konanTarget.name : null
    }

    static boolean isWasi(Object compilation) {
        return platformOf(compilation) == 'wasm' && compilation.target.wasmTargetType?.name() == 'WASI'
    }

    static List<SourceDirectorySet> directoriesOf(Object set) {
        return set instanceof SourceSet ? [set.java] : set.hasProperty('generatedKotlin') ? [set.kotlin, set.generatedKotlin] : [set.kotlin]
    }

    static boolean wouldRun(Task task) {
        return Answers.quietly(true) { task.enabled && task.onlyIf.isSatisfiedBy(task) }
    }

    /** Of a project without Kotlin, those that others can depend on. */
    List<SourceSet> javaOnlySets() {
        boolean isJavaOnly = !multiplatform && !compilations && !holdsBuildLogic() && project.plugins.hasPlugin('java')
        return isJavaOnly ? javaSourceSets.toList().findAll { SourceSet set -> hasConfiguration(set.apiElementsConfigurationName) } : []
    }

    SourceSet javaSetOf(Object compilation) {
        return platformOf(compilation) == 'jvm' ?
            javaSourceSets?.findByName(compilation.defaultSourceSet.name) ?: javaSourceSets?.findByName(compilation.name) : null
    }

    /** Kotlin's, and Java's if it has one. */
    List<Object> setsOf(Object compilation) {
        return compilation.allKotlinSourceSets.toList() + [javaSetOf(compilation)].findAll { SourceSet set -> set != null }
    }

    List<Object> compilationsOf(Object set) {
        return compilations.findAll { Object compilation -> set in compilation.allKotlinSourceSets }
    }

    Configuration classpathOf(Object compilation) {
        return project.configurations.getByName(compilation instanceof SourceSet ?
            compilation.compileClasspathConfigurationName : compilation.compileDependencyConfigurationName)
    }

    List<Task> cinteropsOf(Object compilation) {
        return platformOf(compilation) == 'native' ?
            compilation.cinterops.collect { Object cinterop -> project.tasks.getByName(cinterop.interopProcessingTaskName) } : []
    }

    Class<?> pluginClass(String name) {
        return kotlin.class.classLoader.loadClass("org.jetbrains.kotlin.${name}")
    }

    private boolean holdsBuildLogic() {
        return project.gradle.parent != null && project.plugins.hasPlugin('java-gradle-plugin')
    }

    private boolean hasConfiguration(String name) {
        return project.configurations.findByName(name) != null
    }

    /** Of a project with a single target, only what others can depend on: main code, test fixtures and features. */
    private List<Object> findCompilations() {
        if (multiplatform) {
            return kotlin.targets
                .findAll { Object target -> target.platformType.name != 'common' }
                .collectMany { Object target -> target.compilations.toList() }
        }
        List<Object> all = kotlin?.hasProperty('target') && !holdsBuildLogic() ? kotlin.target.compilations.toList() : []
        return all.findAll { Object compilation ->
            hasConfiguration(compilation.name == 'main' ? 'apiElements' : "${compilation.name}ApiElements")
        }
    }

}
