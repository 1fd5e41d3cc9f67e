package kmpsepcheck;

import groovy.json.JsonSlurper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** The names, sizes and times of some files and folders, as one text that changes when they do. */
final class FileStamps {
    /** The fields of an export that name sources and libraries. */
    private static final Set<String> PATH_FIELDS = Set.of("roots", "file", "bootClasspath");

    private final Set<Path> paths = new TreeSet<>();

    void add(Path path) {
        paths.add(path);
    }

    void addOptionValue(String option, List<String> arguments, Path directory) {
        String previous = "";
        for (String argument : arguments) {
            if (previous.equals(option) || argument.startsWith(option + "=")) {
                add(directory.resolve(previous.equals(option) ? argument : argument.substring(option.length() + 1)));
            }
            previous = argument;
        }
    }

    void addNamedInExport(File export) {
        addNamedIn(new JsonSlurper().parse(export, "UTF-8"), false);
    }

    String digest() {
        StringBuilder stamps = new StringBuilder();
        for (Path path : paths) {
            stamps.append(path).append(Files.isSymbolicLink(path)).append('\n');
            if (Files.notExists(path)) {
                continue;
            }
            try (Stream<Path> below = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
                below.sorted().map(Path::toFile).forEach(file -> stamps.append(List.of(file, file.length(), file.lastModified())));
            } catch (IOException | UncheckedIOException unreadable) {
                // Nothing tells whether it has changed, so the program runs, and says what it cannot read.
                return UUID.randomUUID().toString();
            }
        }
        return UUID.nameUUIDFromBytes(stamps.toString().getBytes(StandardCharsets.UTF_8)).toString();
    }

    private void addNamedIn(Object value, boolean isPath) {
        if (value instanceof Map) {
            Map<?, ?> fields = (Map<?, ?>) value;
            boolean isGenerator = fields.containsKey("task");
            fields.forEach((name, inner) -> addNamedIn(inner, PATH_FIELDS.contains(name) || isGenerator && name.equals("outputs")));
        } else if (value instanceof List) {
            ((List<?>) value).forEach(inner -> addNamedIn(inner, isPath));
        } else if (isPath && value != null) {
            add(Path.of(value.toString()));
        }
    }
}
