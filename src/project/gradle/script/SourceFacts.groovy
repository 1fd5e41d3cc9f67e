import org.gradle.api.tasks.util.PatternSet

/** The folders of a source set, who writes them, and which of their files the compiler does not get. */
class SourceFacts {

    private final ProjectShape shape
    private final Answers answers
    private final SourceGenerators generators

    SourceFacts(ProjectShape shape, Answers answers, SourceGenerators generators) {
        this.shape = shape
        this.answers = answers
        this.generators = generators
    }

    Map<String, Object> ofKotlin(Object set, List<Object> compilations) {
        // From Kotlin 2.3 on, the compile tasks get this, which holds `kotlin` without its `filter`.
        FileCollection passed = set.hasProperty('allKotlinSources') ? set.allKotlinSources : set.kotlin
        List<PatternSet> filters = compilations.collect { Object compilation -> filterOf(compilation.compileTaskProvider.get()) }
        return facts(set, ProjectShape.directoriesOf(set), passed, filters, '**/*.kt')
    }

    Map<String, Object> ofJava(SourceSet set) {
        return facts(set, [set.java], set.java, [new PatternSet()], '**/*.java')
    }

    private static PatternSet filterOf(Task compile) {
        return compile.hasProperty('sourceFileFilter') ? compile.sourceFileFilter : new PatternSet().exclude(compile.excludes)
    }

    private static boolean narrows(PatternSet patterns, String kind) {
        return patterns.excludes || patterns.excludeSpecs || !patterns.empty && !(kind in patterns.includes)
    }

    /** A filter may be any code, so Gradle applies it. The file collections are listed when the export task runs. */
    private Map<String, Object> facts(Object set, List<SourceDirectorySet> directories, FileCollection passed, List<PatternSet> filters, String kind) {
        List<DirectoryTree> trees = directories.collectMany { SourceDirectorySet each ->
            answers.attempt("the source folders of ${set.name}") { each.srcDirTrees } ?: []
        }
        boolean isFiltered = trees && (trees*.patterns + directories*.filter + filters).any { PatternSet patterns -> narrows(patterns, kind) }
        FileTree all = shape.project.files(trees*.dir).asFileTree.matching(new PatternSet().include(kind))
        return [
            roots: trees*.dir*.path,
            generators: generators.of(set).collect { Task task -> generators.factsOf(task) },
            excluded: isFiltered ? filters.unique().collect { PatternSet filter -> all - passed.asFileTree.matching(filter) } : [],
        ]
    }

}
