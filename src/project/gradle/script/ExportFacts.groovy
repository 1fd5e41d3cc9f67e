import groovy.json.JsonGenerator

/** Writes the facts of one project. With the configuration cache, they are collected when its entry is stored. */
abstract class ExportFacts extends DefaultTask {

    static TaskProvider<ExportFacts> register(Project project, String name, ProjectFacts collector, File folder) {
        return project.tasks.register(name, ExportFacts) { ExportFacts task ->
            task.facts.value(project.provider { collector.collectFacts() }).finalizeValueOnRead()
            task.output.set(fileOf(project, folder))
        }
    }

    static File fileOf(Project project, File folder) {
        return new File(folder, "project-${project.identityPath.toString().sha256().take(16)}.json")
    }

    /** The builds that this one includes, and those that they include. */
    static Collection<Object> allIncludedBy(Gradle root) {
        Map<File, Object> found = [:]
        List<Object> pending = root.includedBuilds.toList()
        while (pending) {
            Object build = pending.remove(0)
            if (build.projectDir != root.rootProject.projectDir && found.putIfAbsent(build.projectDir, build) == null) {
                pending.addAll(build.target.mutableModel.includedBuilds)
            }
        }
        return found.values()
    }

    @Internal
    abstract Property<Object> getFacts()

    @OutputFile
    abstract RegularFileProperty getOutput()

    @Input
    String getJson() {
        JsonGenerator generator = new JsonGenerator.Options()
            .addConverter(FileCollection) { FileCollection files -> Answers.quietly(null) { files*.path.sort() } }
            .build()
        return generator.toJson(facts.get())
    }

    @TaskAction
    void write() {
        output.get().asFile.setText(json, 'UTF-8')
    }

}
