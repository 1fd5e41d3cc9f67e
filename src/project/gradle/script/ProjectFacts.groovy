/** The raw facts of one project, as `export.rs` reads them. */
class ProjectFacts {

    private final Project project
    private final ProjectShape shape
    private final ExportScope scope
    private final Map<String, Object> request
    private final Answers answers = new Answers()
    private final Map<Object, ExportDepth> depths = [:]
    /** Installs the Native distribution too, and unlike the task that only does that, leaves out LLVM and sysroots. */
    private final TaskProvider<Task> commonizer
    @Lazy
    SourceGenerators generators = new SourceGenerators(
        shape, answers, whole(shape.compilations + shape.javaOnlySets()), { scope.uses(project) }, request.generates as boolean)

    ProjectFacts(Project project, ExportScope scope, Map<String, Object> request) {
        this.project = project
        this.scope = scope
        this.request = request
        shape = new ProjectShape(project)
        boolean hasNative = shape.multiplatform && shape.kotlin.targets.any { Object target -> target.platformType.name == 'native' }
        commonizer = hasNative ? answers.attempt('the task that installs Kotlin/Native') {
            shape.pluginClass('gradle.targets.native.internal.CommonizerTasksKt').getCommonizeNativeDistributionTask(project)
        } : null
    }

    /** It must be asked while the task graph is made, and before `collectFacts`. */
    Set<Task> prerequisites() {
        return generators.requested + (needsDistribution() ? [commonizer.get()] : [])
    }

    Map<String, Object> collectFacts() {
        spareEmptyCompilations()
        Map<String, Object> facts = [
            path: project.identityPath.toString(),
            directory: project.projectDir.path,
            script: project.buildFile.path,
            buildDirectory: project.layout.buildDirectory.get().asFile.path,
            rootDirectory: project.rootDir.path,
            gradleHomes: [project.gradle.gradleUserHomeDir, project.gradle.gradleHomeDir].findAll()*.path,
            included: project.gradle.parent != null,
            multiplatform: shape.multiplatform,
            android: project.extensions.findByName('androidComponents') == null ? null : androidFacts(),
            usesConfigurationCache: project.findProperty('org.gradle.configuration-cache')?.toString() == 'true',
            generatorInputs: request.tracesInputs ? generators.inputs() : [:],
            jdkHome: exports('jvm') || whole(shape.javaOnlySets()) ? jdkHome() : null,
        ]
        facts += shape.multiplatform ? multiplatformFacts() : shape.compilations ? singleTargetFacts() : javaOnlyFacts()
        return facts + [problems: answers.problems.unique()]
    }

    /** The Kotlin compiler appends the module's name to the getter of an internal property. */
    private static Object internal(Object owner, String getter) {
        return owner.class.methods.find { Object method -> method.name.startsWith("${getter}\$") }.invoke(owner)
    }

    private ExportDepth depthOf(Object compilation) {
        return depths.computeIfAbsent(compilation) { scope.depthOf(shape, compilation) }
    }

    /** A plugin may give every source set a generator, as Compose does. Only now can it be seen whether that wrote anything. */
    private void spareEmptyCompilations() {
        SourceGenerators ran = generators
        shape.compilations.findAll { Object compilation -> depthOf(compilation) > ExportDepth.NAMES && scope.isOptional(shape, compilation) }
            .findAll { Object compilation -> shape.setsOf(compilation).every { Object set -> ran.leftEmpty(set) } }
            .each { Object compilation -> depths[compilation] = ExportDepth.NAMES }
    }

    private ExportDepth depthOfSet(Object set) {
        return shape.compilationsOf(set).collect { Object compilation -> depthOf(compilation) }.max() ?: ExportDepth.NAMES
    }

    private List<Object> whole(List<Object> compilations) {
        return compilations.findAll { Object compilation -> depthOf(compilation) == ExportDepth.WHOLE }
    }

    private boolean exports(String platform) {
        return whole(shape.compilations).any { Object compilation -> ProjectShape.platformOf(compilation) == platform }
    }

    private boolean needsDistribution() {
        return commonizer != null && exports('native')
    }

    private SourceFacts sources() {
        return new SourceFacts(shape, answers, generators)
    }

    private Map<String, Object> multiplatformFacts() {
        Set<Object> parents = shape.compilations*.allKotlinSourceSets.flatten()*.dependsOn.flatten()
        return kotlinFacts() + [
            distribution: needsDistribution() ? answers.attempt('the Kotlin/Native distribution') { distributionFacts() } : null,
            cinteropCommonizer: generators.cinteropCommonizer?.with { Task task -> generators.factsOf(task) },
            sourceSets: shape.kotlin.sourceSets.toList().collect { Object set ->
                sourceSetFacts(set) + [metadataCompilation: metadataCompilationFacts(set)] + (set in parents ? sharedFacts(set) : [:])
            },
        ]
    }

    private Map<String, Object> singleTargetFacts() {
        return kotlinFacts() + [
            sourceSets: shape.compilations*.allKotlinSourceSets.flatten().unique().collect { Object set -> sourceSetFacts(set) },
        ]
    }

    private Map<String, Object> javaOnlyFacts() {
        return [compilations: shape.javaOnlySets().collect { SourceSet set ->
            [
                target: 'jvm',
                name: set.name,
                platformType: 'jvm',
                depth: depthOf(set).name(),
                defaultSourceSet: set.name,
                variants: [set.apiElementsConfigurationName],
                outputs: set.output.classesDirs*.path,
                javaSources: whole([set]) ? sources().ofJava(set) : [:],
                classpath: ResolutionFacts.of(shape.classpathOf(set), depthOf(set)),
            ]
        }]
    }

    private Map<String, Object> kotlinFacts() {
        return [
            kotlinVersion: project.plugins.find { Object plugin ->
                plugin.class.name.startsWith('org.jetbrains.kotlin.') && plugin.hasProperty('pluginVersion')
            }?.pluginVersion,
            plugins: project.plugins.findAll { Object plugin -> plugin.respondsTo('getCompilerPluginId') }*.compilerPluginId,
            compilations: shape.compilations.collect { Object compilation -> compilationFacts(compilation) },
        ]
    }

    private Map<String, Object> compilationFacts(Object compilation) {
        boolean isAndroid = ProjectShape.platformOf(compilation) == 'androidJvm'
        SourceSet java = shape.javaSetOf(compilation)
        Map<String, Object> facts = [
            target: ProjectShape.targetOf(compilation),
            name: compilation.name,
            platformType: ProjectShape.platformOf(compilation),
            depth: depthOf(compilation).name(),
            wasi: ProjectShape.isWasi(compilation),
            konanTarget: ProjectShape.konanTargetOf(compilation),
            cinterops: shape.cinteropsOf(compilation).collect { Task task ->
                generators.factsOf(task) + [outputs: [task.outputFileProvider.get().path]]
            },
            defaultSourceSet: compilation.defaultSourceSet.name,
            ownSourceSets: compilation.kotlinSourceSets*.name,
            allSourceSets: compilation.allKotlinSourceSets*.name,
            associates: compilation.allAssociatedCompilations*.name,
            variants: [
                java?.apiElementsConfigurationName,
                compilation.name == 'main' ? compilation.target.apiElementsConfigurationName : compilation.name + 'ApiElements',
            ].findAll(),
            // Android's cannot be asked for before they are built.
            outputs: isAndroid ? [] : compilation.output.classesDirs*.path,
            classpath: ResolutionFacts.of(shape.classpathOf(compilation), depthOf(compilation)),
        ]
        return whole([compilation]) ? facts + [
            arguments: compilerArguments(compilation),
            javaSources: isAndroid ? [roots: androidJavaFolders(compilation)*.path] : java == null ? [:] : sources().ofJava(java),
        ] : facts
    }

    private Map<String, Object> sourceSetFacts(Object set) {
        List<Object> compilations = whole(shape.compilationsOf(set))
        return [name: set.name, dependsOn: set.dependsOn*.name, sources: compilations ? sources().ofKotlin(set, compilations) : [:]]
    }

    private Map<String, Object> metadataCompilationFacts(Object set) {
        Object compilation = shape.kotlin.targets.getByName('metadata').compilations.findByName(set.name)
        if (compilation == null) {
            return null
        }
        // If no target's task runs either, this host cannot build them, and another may.
        boolean disabled = depthOfSet(set) > ExportDepth.NAMES && !ProjectShape.wouldRun(compilation.compileTaskProvider.get()) &&
            shape.compilationsOf(set).any { Object other -> ProjectShape.wouldRun(other.compileTaskProvider.get()) }
        return [isDisabled: disabled, arguments: whole(shape.compilationsOf(set)) ? compilerArguments(compilation) : []]
    }

    private Map<String, Object> sharedFacts(Object set) {
        List<Object> compilations = shape.compilationsOf(set)
        ExportDepth depth = depthOfSet(set)
        Map<String, Object> facts = [metadata: resolve("${set.name}ResolvableDependenciesMetadata", depth)]
        if (compilations.any { Object compilation -> compilation.platformType.name != 'native' }) {
            return facts
        }
        Set<Object> targets = compilations*.konanTarget
        if (targets.size() > 1) {
            Object together = shape.pluginClass('commonizer.SharedCommonizerTarget').getConstructor(Iterable).newInstance(targets)
            facts.commonizedName = shape.pluginClass('commonizer.CommonizerOutputFileLayout').INSTANCE
                .resolveCommonizedDirectory(project.projectDir, together).name
        }
        Object compilation = whole(compilations).find()
        if (compilation != null && targets.every { Object target -> target.family.appleFamily }) {
            String name = "${compilation.target.name}${compilation.name == 'main' ? '' : compilation.name.capitalize()}CompilationDependenciesMetadata"
            facts.hostMetadata = resolve(name, depth)
        }
        return facts
    }

    private Map<String, Object> resolve(String configuration, ExportDepth depth) {
        return project.configurations.findByName(configuration)?.with { Configuration found -> ResolutionFacts.of(found, depth) }
    }

    private Map<String, Object> distributionFacts() {
        Task task = commonizer.get()
        File commonized = internal(task, 'getRootOutputDirectoryProperty').get().asFile
        return [home: commonized.parentFile.parentFile.parent, commonized: commonized.path, task: task.identityPath.toString()]
    }

    private Map<String, Object> androidFacts() {
        try {
            return exports('androidJvm') ? [bootClasspath: project.androidComponents.sdkComponents.bootClasspath.get()*.asFile*.path] : [:]
        } catch (GradleException | IllegalStateException failure) {
            return [failure: Answers.describe(failure)]
        }
    }

    private List<File> androidJavaFolders(Object compilation) {
        Object variant = compilation.hasProperty('androidVariant') ? compilation.androidVariant : null
        return variant?.sourceSets*.javaDirectories?.flatten() ?: [project.file("src/${compilation.defaultSourceSet.name}/java")]
    }

    private List<String> compilerArguments(Object compilation) {
        return answers.attempt("the compiler's arguments for ${compilation.defaultSourceSet.name}") {
            Class<?> resolver = shape.pluginClass('gradle.plugin.ide.IdeCompilerArgumentsResolver')
            resolver.getMethod('instance', Project).invoke(null, project).resolveCompilerArguments(compilation)
        } ?: []
    }

    private String jdkHome() {
        Object toolchain = project.extensions.findByType(JavaPluginExtension)?.toolchain
        String home = toolchain?.languageVersion?.present ? answers.attempt('the JDK') {
            project.javaToolchains.launcherFor(toolchain).get().metadata.installationPath.asFile.path
        } : null
        return home ?: System.getProperty('java.home')
    }

}
