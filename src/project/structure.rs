//! How a multiplatform library is laid out, and which of its source sets a consumer sees.

use std::collections::BTreeSet;

use serde::Deserialize;

/// The content of a metadata jar's project structure file. A project module is described the same way.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Structure {
    pub variants: Vec<Variant>,
    /// Those that are compiled to metadata.
    pub source_sets: Vec<SharedSet>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Variant {
    pub name: String,
    #[serde(rename = "sourceSet")]
    pub source_sets: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedSet {
    pub name: String,
    pub depends_on: Vec<String>,
    /// The libraries that this source set asks for, as `group:name`.
    #[serde(rename = "moduleDependency")]
    pub libraries: Vec<String>,
    /// `"true"` if only a Mac can compile it. Its klib is then published with each of its targets.
    #[serde(default)]
    pub host_specific: Option<String>,
}

impl SharedSet {
    pub(super) fn is_host_specific(&self) -> bool {
        self.host_specific.as_deref() == Some("true")
    }
}

impl Structure {
    /// Where a metadata jar keeps it.
    pub const ENTRY: &str = "META-INF/kotlin-project-structure-metadata.json";

    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct File {
            project_structure: Structure,
        }

        Ok(serde_json::from_slice::<File>(json)?.project_structure)
    }

    /// The source sets that a shared source set sees, narrowest first, given the variants that each of its
    /// compilations resolved this library to. A compilation with none lacks the library, which hides all of it.
    pub(super) fn visible_sets(&self, variants_by_compilation: &[Vec<&str>]) -> Vec<&SharedSet> {
        if variants_by_compilation.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        // A variant that the structure does not list, such as the standard library's Native one, hides nothing.
        let common = (variants_by_compilation.iter().map(|variants| self.sets_of(variants)))
            .filter(|sets| !sets.is_empty())
            .reduce(|common, sets| common.into_iter().filter(|set| sets.contains(set)).collect())
            .unwrap_or_default();

        let (mut seen, mut widest_first) = (BTreeSet::new(), Vec::new());
        for name in &common {
            self.push_after_parents(name, &mut seen, &mut widest_first);
        }
        widest_first.into_iter().rev().filter(|set| common.contains(&set.name.as_str())).collect()
    }

    /// Of the visible source sets, the one whose commonized cinterops count: the narrowest, with the fewest targets.
    pub(super) fn cinterop_provider<'s>(&self, visible: &[&'s SharedSet]) -> Option<&'s SharedSet> {
        (visible.iter().copied().filter(|set| !visible.iter().any(|other| other.depends_on.contains(&set.name))))
            .min_by_key(|set| self.variants.iter().filter(|variant| variant.source_sets.contains(&set.name)).count())
    }

    fn sets_of(&self, variants: &[&str]) -> Vec<&str> {
        (variants.iter().map(|name| name.trim_end_matches("-published")))
            .flat_map(|name| self.variants.iter().filter(move |variant| variant.name == name))
            .flat_map(|variant| variant.source_sets.iter().map(String::as_str))
            .collect()
    }

    fn push_after_parents<'s>(&'s self, name: &'s str, seen: &mut BTreeSet<&'s str>, order: &mut Vec<&'s SharedSet>) {
        if let Some(set) = self.source_sets.iter().find(|set| set.name == name)
            && seen.insert(name)
        {
            for parent in &set.depends_on {
                self.push_after_parents(parent, seen, order);
            }
            order.push(set);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visible(variants_by_compilation: &[Vec<&str>]) -> Vec<String> {
        let json = r#"{"projectStructure": {
            "variants": [
                {"name": "jvmApiElements", "sourceSet": ["commonMain", "threadedMain"]},
                {"name": "jvmExtraApiElements", "sourceSet": ["extraMain"]},
                {"name": "jsApiElements", "sourceSet": ["commonMain"]},
                {"name": "linuxApiElements", "sourceSet": ["nativeMain", "commonMain", "threadedMain"]}],
            "sourceSets": [
                {"name": "commonMain", "dependsOn": [], "moduleDependency": []},
                {"name": "extraMain", "dependsOn": [], "moduleDependency": []},
                {"name": "nativeMain", "dependsOn": ["threadedMain"], "moduleDependency": []},
                {"name": "threadedMain", "dependsOn": ["commonMain"], "moduleDependency": []}]}}"#;
        let structure = Structure::from_json(json.as_bytes()).unwrap();
        structure.visible_sets(variants_by_compilation).iter().map(|set| set.name.clone()).collect()
    }

    #[test]
    fn compilations_are_intersected() {
        assert_eq!(visible(&[vec!["jvmApiElements-published"], vec!["jsApiElements-published"]]), ["commonMain"]);
        assert_eq!(visible(&[vec!["jvmApiElements"], vec!["linuxApiElements"]]), ["threadedMain", "commonMain"]);
    }

    #[test]
    fn the_variants_of_one_compilation_are_united() {
        assert_eq!(
            visible(&[vec!["jvmApiElements", "jvmExtraApiElements"]]),
            ["extraMain", "threadedMain", "commonMain"]
        );
    }

    #[test]
    fn the_narrowest_set_comes_first() {
        assert_eq!(visible(&[vec!["linuxApiElements"]]), ["nativeMain", "threadedMain", "commonMain"]);
    }

    #[test]
    fn a_compilation_without_the_library_hides_it() {
        assert!(visible(&[vec!["jvmApiElements"], vec![]]).is_empty());
    }

    #[test]
    fn an_unlisted_variant_hides_nothing() {
        assert_eq!(visible(&[vec!["jsApiElements"], vec!["otherApiElements"]]), ["commonMain"]);
    }
}
