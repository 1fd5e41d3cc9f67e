//! Finds the source file and the declaration that a changed class or member was compiled from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::outline::{Declared, Outline, Sort};
use crate::bytecode::{Change, Symbol};

pub struct Origin {
    pub path: PathBuf,
    pub outline: Rc<Outline>,
    /// The innermost class of the sources that the binary name spells out. A file's facade has none.
    pub class: Option<usize>,
    /// The binary name goes on after that, as it does for a lambda, a local class or a generated one.
    pub is_inside_class: bool,
    /// The declarations that the member can stand for. One that the compiler generates has none.
    pub declarations: Vec<usize>,
    /// It is a lambda, a local function or a local class, which only the code around it can see.
    pub is_local: bool,
}

/// The Kotlin files of one compilation, which are parsed when a change names them.
pub struct Sources {
    by_name: HashMap<String, Vec<PathBuf>>,
    outlines: HashMap<PathBuf, Rc<Outline>>,
}

const CLASSES: [Sort; 2] = [Sort::Class, Sort::Companion];

impl Sources {
    pub fn new(roots: &[PathBuf]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for entry in roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name()).flatten() {
            by_name.entry(entry.file_name().to_string_lossy().into_owned()).or_default().push(entry.into_path());
        }
        Self { by_name, outlines: HashMap::new() }
    }

    /// Files of one name may stand in several packages and source sets. The one that fits best is taken.
    pub fn origin(&mut self, change: &Change) -> Option<Origin> {
        let paths = self.by_name.get(change.source.file.as_ref()?)?;
        let origins = paths.iter().filter_map(|path| {
            if !self.outlines.contains_key(path) {
                self.outlines.insert(path.clone(), Rc::new(Outline::read(path)?));
            }
            Some(Origin::new(path, self.outlines[path].clone(), change))
        });
        origins.rev().max_by_key(|origin| {
            let is_in_package = origin.outline.package == change.source.package.as_str();
            (is_in_package, origin.class.is_some(), !origin.declarations.is_empty())
        })
    }
}

impl Origin {
    fn new(path: &Path, outline: Rc<Outline>, change: &Change) -> Self {
        let mut segments = change.class.rsplit('.').next().unwrap_or_default().split('$').peekable();
        let mut class = None;
        while let Some(nested) = segments.peek().and_then(|name| class_named(&outline, class, name)) {
            class = Some(nested);
            segments.next();
        }
        // A facade's name is not in the sources, and the bodies of an interface's methods have a class of their own.
        let is_inside_class = segments.skip(usize::from(class.is_none())).any(|name| name != "DefaultImpls");
        let (path, declarations) = (path.to_owned(), Vec::new());
        let mut origin = Self { path, outline, class, is_inside_class, declarations, is_local: is_inside_class };
        if let Some(member) = &change.member {
            let function = change.source.line.and_then(|line| origin.local_function(member, line));
            origin.is_local |= function.is_some() || member.is_lambda();
            origin.declarations =
                function.map_or_else(|| origin.declarations_of(member, change.source.line), |it| vec![it]);
        }
        origin
    }

    /// Its method is named after what it stands in, as in `outer$inner`.
    fn local_function(&self, member: &Symbol, line: u32) -> Option<usize> {
        let name = member.unmangled_name();
        self.outline
            .parts
            .iter()
            .rposition(|part| {
                let is_named = |declared: &Declared| name.split('$').skip(1).any(|segment| declared.name == segment);
                part.is(&[Sort::Other]) && part.spans(line) && part.declares.as_ref().is_some_and(is_named)
            })
            .filter(|_| !member.is_lambda() && !name.starts_with("access$"))
    }

    fn declarations_of(&self, member: &Symbol, line: Option<u32>) -> Vec<usize> {
        let Outline { parts, .. } = &*self.outline;
        // The fields of a companion are in the class around it.
        let is_member = |part: usize| {
            let parent = parts[part].parent;
            let companion = parent.filter(|parent| parts[*parent].is(&[Sort::Companion]));
            parent == self.class || companion.is_some_and(|companion| parts[companion].parent == self.class)
        };
        let is_on_line = |part: &usize| line.is_some_and(|line| parts[*part].spans(line));
        // A field has no line of its own, but that of its class.
        let is_field_there = |part: &usize| {
            !member.is_method()
                && parts[*part].parent.is_some_and(|class| parts[class].is(&CLASSES) && is_on_line(&class))
        };
        let is_candidate = |part: &usize| {
            if self.is_inside_class { is_on_line(part) || is_field_there(part) } else { is_member(*part) }
        };
        let (namesakes, others): (Vec<_>, Vec<_>) = (0..parts.len())
            .filter(|part| parts[*part].declares.is_some() && !parts[*part].is(&CLASSES) && is_candidate(part))
            .partition(|part| parts[*part].declares.as_ref().is_some_and(|it| is_named(member, &it.name)));
        // The line tells overloads apart, and finds what `@JvmName` has renamed.
        let on_line = |parts: &[usize]| parts.iter().copied().filter(is_on_line).collect();
        let renamed = if self.is_inside_class || member.name.starts_with('<') { Vec::new() } else { on_line(&others) };
        [on_line(&namesakes), namesakes, renamed].into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Where the name of the declaration stands, or else that of its class.
    pub fn declaration_line(&self) -> Option<u32> {
        let part = self.declarations.first().or(self.class.as_ref().filter(|_| !self.is_inside_class))?;
        self.outline.parts[*part].declares.as_ref().map(|it| it.line)
    }
}

fn class_named(outline: &Outline, parent: Option<usize>, name: &str) -> Option<usize> {
    outline.children(parent).find(|child| {
        let part = &outline.parts[*child];
        part.is(&CLASSES) && part.declares.as_ref().is_some_and(|it| it.name == name)
    })
}

/// Whether the JVM's name is one of those that the compiler derives from a declaration's.
pub fn is_named(member: &Symbol, declared: &str) -> bool {
    let unmangled = member.unmangled_name();
    let name = unmangled.trim_start_matches("access$").split('$').next().unwrap_or_default();
    let property = name.strip_prefix("get").or_else(|| name.strip_prefix("set"));
    let is_accessor = |own: &str| property.is_some_and(|property| property.to_lowercase() == own.to_lowercase());
    name == declared
        || member.name == declared
        || is_accessor(declared)
        || declared.strip_prefix("is").is_some_and(is_accessor)
        || (name == "constructor" && declared == "<init>")
}
