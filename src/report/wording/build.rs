//! The lines to add to a Gradle script, in its own language.

use crate::finding::{BuildChange, BuildEdit};

impl BuildChange {
    pub fn lines(&self) -> Vec<String> {
        self.edits.iter().flat_map(|edit| lines(edit, self.script.ends_with(".kts"))).collect()
    }
}

fn lines(edit: &BuildEdit, is_kotlin: bool) -> Vec<String> {
    match edit {
        BuildEdit::Add { set, library } => {
            let notation =
                if library.starts_with(':') { format!("project({})", quoted(library)) } else { quoted(library) };
            vec![in_set(set, &format!("dependencies {{ implementation({notation}) }}"))]
        }
        BuildEdit::Remove { set, library } => vec![format!("// Remove {library} from the dependencies of {set}.")],
        BuildEdit::MoveDependencies { set, leaves } => {
            let (kinds, of_kind) =
                (r#""Api", "Implementation", "CompileOnly""#, |set: &str| format!("{} + kind", quoted(set)));
            let (head, keyword, each) = match is_kotlin {
                true => (format!("listOf({kinds}).forEach"), "val", ""),
                false => (format!("[{kinds}].each"), "def", "it."),
            };
            let is_leaf = leaves.iter().map(|leaf| format!("it.name == {}", of_kind(leaf))).collect::<Vec<_>>();
            vec![
                format!("{head} {{ kind ->"),
                format!("    {keyword} declared = configurations.getByName({}).dependencies", of_kind(set)),
                format!("    {keyword} moved = declared.toList()"),
                "    declared.clear()".to_owned(),
                format!("    configurations.matching {{ {} }}", is_leaf.join(" || ")),
                format!("        .configureEach {{ {each}dependencies.addAll(moved) }}"),
                "}".to_owned(),
            ]
        }
        BuildEdit::HideFromSharedCode { libraries } => {
            let exclusions = libraries.iter().filter_map(|library| {
                let mut parts = library.split(':').map(quoted);
                let (group, name) = (parts.next()?, parts.next()?);
                Some(match is_kotlin {
                    true => format!("    exclude(group = {group}, module = {name})"),
                    false => format!("    exclude(group: {group}, module: {name})"),
                })
            });
            let head = "configurations.matching { it.name.endsWith(\"DependenciesMetadata\") }.configureEach {";
            [head.to_owned()].into_iter().chain(exclusions).chain(["}".to_owned()]).collect()
        }
        BuildEdit::CompileAs { set, roots, leaves } => {
            let nothing = if is_kotlin { "emptyList<String>()" } else { "[]" };
            let roots = roots.iter().map(|root| quoted(root)).collect::<Vec<_>>().join(", ");
            let additions = leaves.iter().map(|leaf| in_set(leaf, &format!("kotlin.srcDirs({roots})")));
            [in_set(set, &format!("kotlin.setSrcDirs({nothing})"))].into_iter().chain(additions).collect()
        }
    }
}

/// The plugin creates the source sets of its default hierarchy only after the script has run.
fn in_set(set: &str, call: &str) -> String {
    match ["common", "jvm"].iter().any(|name| matches!(set.strip_prefix(name), Some("Main" | "Test"))) {
        true => format!("kotlin.sourceSets.getByName({}).{call}", quoted(set)),
        false => format!("kotlin.sourceSets.matching {{ it.name == {} }}.configureEach {{ {call} }}", quoted(set)),
    }
}

/// Both languages read it alike.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$"))
}
