package kmpsepcheck;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.FileCollection;
import org.gradle.api.initialization.dsl.ScriptHandler;

/** Exports the build's model and hands it to the program, which does all the checking. */
public class SepcheckPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        if (project != project.getRootProject()) {
            throw new GradleException("Apply kmp-sepcheck to the root project: it checks all modules together.");
        }
        SepcheckExtension settings = project.getExtensions().create("sepcheck", SepcheckExtension.class);
        settings.getBaseline().convention(project.getLayout().getProjectDirectory().file("sepcheck-baseline.json"));
        settings.getThorough().convention(false);
        // The outermost build exports those that it includes.
        if (project.getGradle().getParent() == null) {
            registerTasks(project, settings, export(project));
        }
    }

    private static FileCollection export(Project project) {
        ConfigurableFileCollection exports = project.files();
        project.getExtensions().getExtraProperties().set("sepcheckExports", exports);
        project.apply(Map.of("from", SepcheckPlugin.class.getResource("export.gradle")));
        return exports;
    }

    private static void registerTasks(Project project, SepcheckExtension settings, FileCollection exports) {
        project.getTasks().withType(SepcheckTask.class).configureEach(task -> {
            task.setGroup("verification");
            task.getProgram().from((Callable<Object>) () ->
                settings.getProgram().isPresent() ? settings.getProgram() : publishedProgram(project));
            task.getExports().from((Callable<Object>) () -> {
                if (project.getGradle().getStartParameter().isConfigureOnDemand()) {
                    throw new GradleException("kmp-sepcheck needs every project configured. Pass --no-configure-on-demand.");
                }
                return exports;
            });
            task.getDirectory().set(project.getProjectDir());
            task.getBaseline().set(settings.getBaseline());
            task.getArguments().addAll(settings.getArguments());
            task.getArguments().addAll(settings.getVariant().map(name -> List.of("--variant", name)).orElse(List.of()));
            task.getTargets().set(settings.getTargets());
        });
        project.getTasks().register("sepcheck", SepcheckTask.class, task -> {
            task.setDescription("Reports what kotlin.kmp.separateCompilation changes.");
            task.getMode().set(SepcheckTask.Mode.CHECK);
            task.getHtmlReport().convention(project.getLayout().getBuildDirectory().file("reports/sepcheck/sepcheck.html"));
            task.getSarifReport().convention(project.getLayout().getBuildDirectory().file("reports/sepcheck/sepcheck.sarif"));
            task.mustRunAfter("sepcheckUpdateBaseline", "sepcheckFix");
        });
        project.getTasks().register("sepcheckUpdateBaseline", SepcheckTask.class, task -> {
            task.setDescription("Accepts the present findings of sepcheck.");
            task.getMode().set(SepcheckTask.Mode.UPDATE_BASELINE);
            task.mustRunAfter("sepcheckFix");
        });
        project.getTasks().register("sepcheckFix", SepcheckTask.class, task -> {
            task.setDescription("Applies the fixes of sepcheck that keep today's behaviour.");
            task.getMode().set(SepcheckTask.Mode.FIX);
        });
    }

    /** It comes from the repositories that the plugin came from. */
    private static FileCollection publishedProgram(Project project) {
        String version = SepcheckPlugin.class.getPackage().getImplementationVersion();
        ScriptHandler buildscript = project.getBuildscript();
        return buildscript.getConfigurations().detachedConfiguration(
            buildscript.getDependencies().create("kmp-sepcheck:kmp-sepcheck:" + version + ":" + host() + "@exe"));
    }

    /** As `tools/host` names it. */
    private static String host() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64").replace("arm64", "aarch64");
        if (system.startsWith("windows")) {
            // Windows on Arm runs this one too.
            return "windows-x86_64";
        }
        return (system.startsWith("mac") ? "macos" : system) + "-" + processor;
    }
}
