//! Prints everything that a library declares, through the lookups that resolution uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::io::Write;
use std::path::Path;

use serde::Deserialize;

use super::archive::Archive;
use super::error::{LibraryError, Malformed};
use super::jvm::Listed;
use super::klib::Klib;
use super::{Format, Library};
use crate::decl::{Annotations, CallableKind, Classifier, Deprecation, FileClass};
use crate::name::{ClassId, Name};

const PROJECT_STRUCTURE: &str = "META-INF/kotlin-project-structure-metadata.json";

/// Prints a library, a JDK or each source set of a published metadata jar, and a line of counts after each.
pub fn inspect(path: &Path, out: &mut dyn Write) -> Result<(), LibraryError> {
    if ["lib/modules", "jre/lib/rt.jar", "lib/rt.jar"].iter().any(|classes| path.join(classes).is_file()) {
        return print_library(&Library::open_jdk(path, None, 0)?, path, out);
    }
    let library = Library::open(path, 0)?;
    if library.packages.is_empty() {
        let archive = Archive::open(path).map_err(|error| error.at(path))?;
        if archive.contains(PROJECT_STRUCTURE) {
            return print_metadata_jar(&archive, path, out);
        }
    }
    print_library(&library, path, out)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StructureFile {
    project_structure: Structure,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Structure {
    variants: Vec<Variant>,
    source_sets: Vec<SourceSet>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variant {
    name: String,
    source_set: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceSet {
    name: String,
    depends_on: Vec<String>,
    module_dependency: Vec<String>,
}

fn print_metadata_jar(archive: &Archive, path: &Path, out: &mut dyn Write) -> Result<(), LibraryError> {
    let file = archive.decode(PROJECT_STRUCTURE, |json| Ok(serde_json::from_slice::<StructureFile>(&json)?));
    let structure = file.map_err(|error| error.at(path))?.project_structure;
    for variant in &structure.variants {
        writeln!(out, "// variant {}: {}", variant.name, variant.source_set.join(", "))?;
    }
    for set in &structure.source_sets {
        writeln!(out, "\n// source set {}", set.name)?;
        for (label, names) in [("depends on", &set.depends_on), ("libraries", &set.module_dependency)] {
            if !names.is_empty() {
                writeln!(out, "// {label}: {}", names.join(", "))?;
            }
        }
        let root = format!("{}/", set.name);
        if Klib::is_in(archive, &root) {
            let klib = Klib::open(archive.clone(), &root).map_err(|error| error.at(path))?;
            print_library(&Library::new(Format::Klib(klib), 0), path, out)?;
        } else {
            writeln!(out, "// no klib in this jar")?;
        }
    }
    Ok(())
}

fn print_library(library: &Library, path: &Path, out: &mut dyn Write) -> Result<(), LibraryError> {
    let mut counts = Counts::default();
    let mut classifiers: BTreeMap<&str, BTreeSet<ClassId>> =
        library.packages.keys().map(|&package| (package, BTreeSet::new())).collect();
    match &library.format {
        Format::Klib(klib) => counts.fragments = Some(klib.fragment_count()),
        Format::Jvm(classpath) => {
            counts.optional_annotations = classpath.optional_annotation_count();
            for listed in classpath.list(&library.context) {
                counts.classes += usize::from(matches!(listed, Listed::Kotlin(_)));
                counts.java_classes += usize::from(matches!(listed, Listed::Java(_)));
                if let Listed::Kotlin(Some(id)) | Listed::Java(id) = listed {
                    classifiers.entry(id.package()).or_default().insert(id);
                }
            }
        }
    }
    for (package, mut ids) in classifiers {
        let Some(contents) = library.package(package) else { continue };
        let stored = if library.is_klib() { &mut counts.classes } else { &mut counts.classes_without_files };
        *stored += contents.class_ids().count();
        counts.aliases += contents.alias_ids().count();
        ids.extend(contents.class_ids().chain(contents.alias_ids()));
        let names = contents.callable_names();
        if ids.is_empty() && names.is_empty() {
            continue;
        }
        writeln!(out, "\npackage {}\n", if package.is_empty() { "<root>" } else { package })?;
        for &id in ids.iter().filter(|id| id.outer().is_none_or(|outer| !ids.contains(&outer))) {
            print_classifier(library, id, 0, out)?;
        }
        for callable in names.into_iter().flat_map(|name| library.callables(Name::from(package), name)) {
            *match callable.kind {
                _ if !library.is_klib() && callable.file_class.is_none() => &mut counts.builtin_callables,
                CallableKind::Function => &mut counts.functions,
                _ => &mut counts.properties,
            } += 1;
            write!(out, "{}{callable}", Marks(&callable.annotations))?;
            match callable.file_class {
                Some(FileClass::Part(class) | FileClass::Facade(class)) => writeln!(out, " // in {class}")?,
                None => writeln!(out)?,
            }
        }
    }
    match library.problems().split_first() {
        None => Ok(writeln!(out, "\n// {counts}")?),
        Some((first, [])) => Err(Malformed::new(first).at(path)),
        Some((first, others)) => Err(Malformed(format!("{first} (and {} more)", others.len())).at(path)),
    }
}

fn print_classifier(library: &Library, id: ClassId, indent: usize, out: &mut dyn Write) -> std::io::Result<()> {
    let class = match library.classifier(id) {
        Some(Classifier::Class(class)) => class,
        Some(Classifier::Alias(alias)) => return writeln!(out, "{:indent$}{}{alias}", "", Marks(&alias.annotations)),
        None => return Ok(()),
    };
    let names = library.member_names(id);
    write!(out, "{:indent$}{}{class}", "", Marks(&class.annotations))?;
    if names.is_empty() && class.nested.is_empty() {
        return writeln!(out);
    }
    writeln!(out, " {{")?;
    for member in names.into_iter().flat_map(|name| library.members(id, name)) {
        writeln!(out, "{:indent$}    {}{member}", "", Marks(&member.annotations))?;
    }
    for name in &class.nested {
        print_classifier(library, id.nested(name), indent + 4, out)?;
    }
    writeln!(out, "{:indent$}}}", "")
}

/// A declaration's annotations, with the arguments that resolution reads.
struct Marks<'a>(&'a Annotations);

impl Display for Marks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for class in &self.0.classes {
            let name = class.relative();
            match (class.0.as_str(), self.0.deprecation, self.0.since_kotlin) {
                ("kotlin/Deprecated", Some(Deprecation::Level(level)), _) => {
                    write!(f, "@{name}({}) ", format!("{level:?}").to_uppercase())
                }
                ("kotlin/DeprecatedSinceKotlin", Some(Deprecation::Since { warning, error, hidden }), _) => {
                    let levels = [("warning", warning), ("error", error), ("hidden", hidden)].into_iter();
                    let levels = levels.filter_map(|(level, since)| since.map(|v| format!("{level} {}", v)));
                    write!(f, "@{name}({}) ", levels.collect::<Vec<_>>().join(", "))
                }
                ("kotlin/SinceKotlin", _, Some(since)) => write!(f, "@{name}({since}) "),
                _ => write!(f, "@{name} "),
            }?;
        }
        Ok(())
    }
}

/// Classes include nested and local ones. Functions, properties and aliases are the top-level ones.
#[derive(Default)]
struct Counts {
    fragments: Option<usize>,
    classes: usize,
    functions: usize,
    properties: usize,
    aliases: usize,
    java_classes: usize,
    /// On the JVM: built-in classes and optional annotations.
    classes_without_files: usize,
    optional_annotations: usize,
    builtin_callables: usize,
}

impl Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { classes, functions, properties, aliases, optional_annotations, builtin_callables, .. } = self;
        if let Some(fragments) = self.fragments {
            write!(f, "{fragments} fragments, ")?;
        }
        write!(f, "{classes} classes, {functions} functions, {properties} properties, {aliases} type aliases")?;
        if self.java_classes > 0 {
            write!(f, "; {} Java classes", self.java_classes)?;
        }
        let builtin_classes = self.classes_without_files.saturating_sub(*optional_annotations);
        if builtin_classes + builtin_callables > 0 {
            write!(f, "; built-ins: {builtin_classes} classes, {builtin_callables} callables")?;
        }
        if *optional_annotations > 0 {
            write!(f, "; {optional_annotations} optional annotations")?;
        }
        Ok(())
    }
}
