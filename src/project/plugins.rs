//! Compiler plugin ids, from the jars that a compiler command line names.

use std::path::Path;

pub const COMPOSE_PLUGIN: &str = "androidx.compose.compiler.plugins.kotlin";
pub const PARCELIZE_PLUGIN: &str = "org.jetbrains.kotlin.parcelize";
pub const SERIALIZATION_PLUGIN: &str = "org.jetbrains.kotlinx.serialization";

/// How each of Kotlin's own plugins names its jar, after any `kotlin-` or `kotlinx-`, and its id.
const IDS_BY_JAR_PREFIX: [(&str, &str); 10] = [
    ("allopen-compiler-plugin", "org.jetbrains.kotlin.allopen"),
    ("assignment-compiler-plugin", "org.jetbrains.kotlin.assignment"),
    ("atomicfu-compiler-plugin", "org.jetbrains.kotlinx.atomicfu"),
    ("compose-compiler-plugin", COMPOSE_PLUGIN),
    ("lombok-compiler-plugin", "org.jetbrains.kotlin.lombok"),
    ("noarg-compiler-plugin", "org.jetbrains.kotlin.noarg"),
    ("parcelize-compiler", PARCELIZE_PLUGIN),
    ("power-assert-compiler-plugin", "org.jetbrains.kotlin.powerassert"),
    ("sam-with-receiver-compiler-plugin", "org.jetbrains.kotlin.samWithReceiver"),
    ("serialization-compiler-plugin", SERIALIZATION_PLUGIN),
];

/// The plugins that `-Xplugin=` and `-Xcompiler-plugin=` arguments load. An unknown one goes by its jar's name.
pub(super) fn ids_in_arguments(arguments: &[String]) -> impl Iterator<Item = String> {
    arguments.iter().filter_map(|argument| plugin_classpath(argument)).flat_map(|jars| jars.split(',')).map(id_of_jar)
}

/// For a class path that Gradle has resolved, which also holds the plugins' own libraries.
pub(super) fn known_ids_in_arguments(arguments: &[String]) -> impl Iterator<Item = String> {
    ids_in_arguments(arguments).filter(|id| is_known_plugin(id))
}

/// Gradle has its own id for atomicfu's.
pub fn is_known_plugin(id: &str) -> bool {
    id == "org.jetbrains.kotlin.atomicfu" || IDS_BY_JAR_PREFIX.iter().any(|(_, known)| id == *known)
}

fn plugin_classpath(argument: &str) -> Option<&str> {
    // The second form may end in `=options`.
    argument.strip_prefix("-Xplugin=").or_else(|| argument.strip_prefix("-Xcompiler-plugin=")?.split('=').next())
}

fn id_of_jar(jar: &str) -> String {
    let stem = Path::new(jar).file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.trim_start_matches("kotlinx-").trim_start_matches("kotlin-");
    IDS_BY_JAR_PREFIX.iter().find(|(prefix, _)| name.starts_with(prefix)).map_or(&*stem, |(_, id)| id).to_owned()
}
