package kmpsepcheck;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code sepcheck} block. */
public interface SepcheckExtension {
    /** The findings to accept, if the file exists. */
    RegularFileProperty getBaseline();

    /** The targets to check. By default all are. */
    ListProperty<String> getTargets();

    /** The Android variant. */
    Property<String> getVariant();

    /** Other options of the program. */
    ListProperty<String> getArguments();

    /** Exports every module and compilation, not only those that the declared dependencies lead to. */
    Property<Boolean> getThorough();

    /** A program to run in place of the published one. */
    RegularFileProperty getProgram();
}
