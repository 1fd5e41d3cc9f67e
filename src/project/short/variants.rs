//! Gradle module metadata, the `.module` file that says which of a library's files suit which target.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::repository::{Coordinates, PublishedFile};
use crate::project::{Leaf, Platform};

const JVM_ENVIRONMENT: &str = "org.gradle.jvm.environment";
const NATIVE_TARGET: &str = "org.jetbrains.kotlin.native.target";
const PLATFORM_TYPE: &str = "org.jetbrains.kotlin.platform.type";
const USAGE: &str = "org.gradle.usage";

#[derive(Deserialize)]
pub(super) struct ModuleMetadata {
    component: Location,
    #[serde(default)]
    variants: Vec<Variant>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub(super) struct Variant {
    pub name: String,
    attributes: BTreeMap<String, Value>,
    capabilities: Vec<Capability>,
    /// The module that holds this variant's files, if that is another.
    pub available_at: Option<Location>,
    pub files: Vec<PublishedFile>,
}

#[derive(Default, Deserialize)]
pub(super) struct Location {
    pub group: String,
    pub module: String,
    pub version: String,
}

#[derive(Deserialize)]
struct Capability {
    name: String,
}

impl ModuleMetadata {
    /// What Gradle derives from a POM.
    pub fn of_plain_jar(library: &Coordinates) -> Self {
        let variant = Variant {
            attributes: BTreeMap::from([(USAGE.to_owned(), "java-api".into())]),
            files: vec![library.file("jar")],
            ..Variant::default()
        };
        Self { component: Location::default(), variants: vec![variant] }
    }

    /// The variant with the metadata jar.
    pub fn common_variant(&self) -> Option<&Variant> {
        self.own_variants().find(|it| it.has(PLATFORM_TYPE, "common") && it.has(USAGE, "kotlin-metadata"))
    }

    /// The variant that the leaf compiles against.
    pub fn variant_for(&self, leaf: &Leaf) -> Option<&Variant> {
        let apis = || self.own_variants().filter(|it| it.has(USAGE, "kotlin-api") || it.has(USAGE, "java-api"));
        let of_type = |platform_type| apis().filter(move |it| it.has(PLATFORM_TYPE, platform_type));
        let jvm = |environment| {
            let rank =
                |it: &&Variant| (!it.has(JVM_ENVIRONMENT, environment), !it.allows(JVM_ENVIRONMENT, environment));
            apis().filter(|it| it.allows(PLATFORM_TYPE, "jvm")).min_by_key(rank)
        };
        match leaf.platform {
            Platform::Jvm => jvm("standard-jvm"),
            Platform::Android => of_type("androidJvm").next().or_else(|| jvm("android")),
            Platform::Js => of_type("js").find(|it| it.allows("org.jetbrains.kotlin.js.compiler", "ir")),
            Platform::WasmJs => of_type("wasm").find(|it| it.allows("org.jetbrains.kotlin.wasm.target", "js")),
            Platform::WasmWasi => of_type("wasm").find(|it| it.has("org.jetbrains.kotlin.wasm.target", "wasi")),
            // The attribute spells `linuxX64` as `linux_x64`.
            Platform::Native => of_type("native").find(|it| {
                it.attribute(NATIVE_TARGET)
                    .is_none_or(|target| target.replace('_', "").eq_ignore_ascii_case(&leaf.target))
            }),
        }
    }

    /// The variant with the source sets that only a Mac can compile, for the same target as `api`.
    pub fn host_specific_variant(&self, api: &Variant) -> Option<&Variant> {
        let target = api.attribute(NATIVE_TARGET)?;
        self.own_variants().find(|it| it.has(USAGE, "kotlin-metadata") && it.has(NATIVE_TARGET, target))
    }

    /// The variant here that another module's `available_at` leads to.
    pub fn counterpart(&self, pointer: &Variant) -> Option<&Variant> {
        let is_alike =
            |it: &&Variant| [USAGE, PLATFORM_TYPE].iter().all(|&key| it.attribute(key) == pointer.attribute(key));
        self.variants.iter().find(|it| it.name == pointer.name).or_else(|| self.variants.iter().find(is_alike))
    }

    /// Leaves out documentation, and optional features such as test fixtures.
    fn own_variants(&self) -> impl Iterator<Item = &Variant> {
        self.variants.iter().filter(|it| {
            it.allows("org.gradle.category", "library")
                && (it.capabilities.is_empty() || it.capabilities.iter().any(|own| own.name == self.component.module))
        })
    }
}

impl Variant {
    fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.get(key)?.as_str()
    }

    fn has(&self, key: &str, value: &str) -> bool {
        self.attribute(key) == Some(value)
    }

    /// To Gradle, an absent attribute is compatible with any value.
    fn allows(&self, key: &str, value: &str) -> bool {
        self.attribute(key).is_none_or(|own| own == value)
    }
}
