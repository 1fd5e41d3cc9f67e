package kmpsepcheck;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;
import org.gradle.process.ExecOperations;
import org.gradle.work.DisableCachingByDefault;

/** One run of the program. */
@DisableCachingByDefault(because = "The export holds this machine's paths")
public abstract class SepcheckTask extends DefaultTask {
    public enum Mode { CHECK, UPDATE_BASELINE, FIX }

    private static final int FINDINGS = 1;
    private static final int UNCHECKED = 3;

    @Input
    public abstract Property<Mode> getMode();

    @InputFiles
    public abstract ConfigurableFileCollection getProgram();

    @InputFiles
    public abstract ConfigurableFileCollection getExports();

    @Internal
    public abstract DirectoryProperty getDirectory();

    @Internal
    public abstract RegularFileProperty getBaseline();

    @Input
    public abstract ListProperty<String> getTargets();

    @Input
    public abstract ListProperty<String> getArguments();

    @Optional
    @OutputFile
    public abstract RegularFileProperty getHtmlReport();

    @Optional
    @OutputFile
    public abstract RegularFileProperty getSarifReport();

    @Inject
    protected abstract ExecOperations getProcesses();

    /** Stands for all that the program reads. As input files, Gradle would tie them to each task that writes near them. */
    @Input
    public String getFilesRead() {
        Path directory = getDirectory().get().getAsFile().toPath();
        FileStamps stamps = new FileStamps();
        stamps.add(directory.resolve("kmp-sepcheck.toml"));
        stamps.add(getBaseline().get().getAsFile().toPath());
        stamps.addOptionValue("--config", getArguments().get(), directory);
        getExports().forEach(stamps::addNamedInExport);
        return stamps.digest();
    }

    @TaskAction
    public void run() throws IOException {
        List<String> command = command();
        int status = getProcesses().exec(process -> {
            process.commandLine(command).workingDir(getDirectory().get().getAsFile());
            process.setIgnoreExitValue(true);
        }).getExitValue();
        if (status != 0 && status != FINDINGS && status != UNCHECKED) {
            throw new GradleException("kmp-sepcheck could not run, and ended with status " + status + ". Its message is above.");
        }
        if (status != 0 && getMode().get() == Mode.CHECK) {
            String what = status == FINDINGS ? "has findings" : "could not check everything";
            throw new VerificationException("kmp-sepcheck " + what + ". See " + getHtmlReport().get().getAsFile().toPath().toUri());
        }
    }

    private List<String> command() throws IOException {
        Path exports = getTemporaryDir().toPath().resolve("exports.txt");
        Files.write(exports, getExports().getFiles().stream().map(File::getPath).collect(Collectors.toList()));
        List<String> command = new ArrayList<>(List.of(executable().getPath(), "--exports=" + exports));
        getTargets().get().forEach(target -> command.add("--target=" + target));
        File baseline = getBaseline().get().getAsFile();
        if (baseline.exists() || getMode().get() == Mode.UPDATE_BASELINE) {
            command.add("--baseline=" + baseline);
        }
        if (getMode().get() == Mode.CHECK) {
            command.add("--report=html=" + getHtmlReport().get().getAsFile());
            command.add("--report=sarif=" + getSarifReport().get().getAsFile());
        } else {
            command.add(getMode().get() == Mode.FIX ? "--fix" : "--update-baseline");
        }
        command.addAll(getArguments().get());
        return command;
    }

    /** A downloaded file may not be run, and Gradle's cache is not ours to change. */
    private File executable() throws IOException {
        File program = getProgram().getSingleFile();
        if (program.canExecute()) {
            return program;
        }
        Path copy = getTemporaryDir().toPath().resolve("kmp-sepcheck");
        File executable = Files.copy(program.toPath(), copy, StandardCopyOption.REPLACE_EXISTING).toFile();
        if (!executable.setExecutable(true)) {
            throw new GradleException("Cannot make " + executable + " executable.");
        }
        return executable;
    }
}
