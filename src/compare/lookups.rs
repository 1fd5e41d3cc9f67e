//! The classes that the compiler looks up for a file. With the flag, it pairs each with the platform's class.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::class_id;
use crate::decl::{Callable, ClassKind, Flags};
use crate::name::{ClassId, Name};
use crate::resolve::{Fact, Outcome};
use crate::syntax::ast::{self, Span};
use crate::types::Type;
use crate::view::{FileId, Lookup};

/// The first place of each mention, in the order of the file.
pub type Lookups = Arc<[(Span, Mention)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mention {
    /// It is imported or is a qualifier.
    Named(ClassId),
    /// Its supertypes are needed.
    Searched(ClassId),
    /// So are its members.
    Receiver(ClassId),
    /// A variable is tested for it.
    Tested(ClassId),
    /// It is in a written type or in that of an expression.
    Typed(ClassId),
    /// A class of the file extends it.
    Extended(ClassId),
    /// The owner and name of a callee that is declared in Java.
    JavaOverloads(ClassId, Name),
    /// The package and name of a top-level callee.
    Overloads(Name, Name),
}

pub fn lookups(lookup: &Lookup<'_>, file: FileId, outcome: &Outcome) -> Lookups {
    let mut found = Found::default();
    let text = lookup.layout[file].input.text(lookup.db);
    let sites = outcome.sites.iter().sorted_by_key(|site| site.span.start).collect_vec();
    for site in &sites {
        match &site.fact {
            Fact::Class(class) => {
                let is_annotation = lookup.header(*class).is_some_and(|it| it.kind == ClassKind::Annotation);
                let is_reflected = text.get(site.span.end as usize..).is_some_and(|rest| rest.starts_with("::"));
                // The types of platform code are not noted, and an alias can bring annotations.
                let is_platform_alias = !lookup.view.reads_metadata && lookup.alias(*class).is_some();
                let is_typed = is_annotation || is_reflected || is_platform_alias;
                found.add(site.span, if is_typed { Mention::Typed(*class) } else { Mention::Named(*class) });
                // The plugin declares a class that extends this.
                if *class == class_id!("kotlinx.serialization/Serializable") {
                    found.add(
                        site.span,
                        Mention::Searched(class_id!("kotlinx.serialization.internal/GeneratedSerializer")),
                    );
                }
            }
            Fact::Call { callee, result, .. } => {
                found.add_type(site.span, *result, true);
                found.add_type(site.span, *result, false);
                found.add_signature(site.span, callee);
                let annotations = callee.annotation_classes().chain(callee.annotations.of_types.iter().copied());
                annotations.for_each(|class| found.add(site.span, Mention::Named(class)));
                match callee.owner {
                    None => found.add(site.span, Mention::Overloads(callee.package, callee.name)),
                    Some(owner) if callee.flags.contains(Flags::JAVA) => {
                        found.add(site.span, Mention::JavaOverloads(owner, callee.name));
                    }
                    Some(_) => {}
                }
            }
            _ => {}
        }
    }
    outcome.types.iter().for_each(|(span, ty)| found.add_type(*span, *ty, true));
    outcome.candidates.iter().for_each(|(span, candidate)| found.add_signature(*span, candidate));
    outcome.receivers.iter().for_each(|(span, class)| found.add(*span, Mention::Receiver(*class)));
    outcome.tested.iter().for_each(|(span, class)| found.add(*span, Mention::Tested(*class)));
    outcome.extended.iter().for_each(|(span, class)| found.add(*span, Mention::Extended(*class)));
    found.lookups.sort_by_key(|(span, _)| span.start);
    // An expression says more than the name that takes its type.
    for site in sites {
        if let Fact::Inferred { ty, .. } = site.fact {
            found.add_type(site.span, ty, true);
        }
    }
    let mut seen = FxHashSet::default();
    found.lookups.retain(|(_, mention)| seen.insert(*mention));
    found.lookups.extend(lookup.ast(file).imports.iter().filter_map(|import| imported_class(lookup, import)));
    found.lookups.into()
}

#[derive(Default)]
struct Found {
    lookups: Vec<(Span, Mention)>,
    /// Sites come in the order of the file, so a type adds nothing the second time.
    types: FxHashSet<(Type, bool)>,
}

impl Found {
    fn add(&mut self, span: Span, mention: Mention) {
        self.lookups.push((span, mention));
    }

    fn add_signature(&mut self, span: Span, callable: &Callable) {
        callable.owner.into_iter().for_each(|owner| self.add(span, Mention::Searched(owner)));
        callable.inputs().for_each(|ty| self.add_type(span, ty, false));
    }

    fn add_type(&mut self, span: Span, ty: Type, is_written: bool) {
        if self.types.insert((ty, is_written)) {
            let mention = if is_written { Mention::Typed } else { Mention::Searched };
            for_each_class(ty, &mut |class| self.add(span, mention(class)));
        }
    }
}

fn imported_class(lookup: &Lookup<'_>, import: &ast::Import) -> Option<(Span, Mention)> {
    let names: Vec<&str> = import.path.iter().map(|segment| segment.name.as_str()).collect();
    let top_level =
        |index: usize| lookup.package_classifier(names[..index].join(".").as_str().into(), names[index].into());
    let (index, outermost) = (0..names.len()).rev().find_map(|index| Some((index, top_level(index)?)))?;
    let nested = names[index + 1..]
        .iter()
        .fold(outermost, |class, name| if lookup.exists(class.nested(name)) { class.nested(name) } else { class });
    Some((import.path.last()?.span, Mention::Named(nested)))
}

/// Visits each class in a type that code elsewhere could name.
pub fn for_each_class(ty: Type, visit: &mut dyn FnMut(ClassId)) {
    ty.class_id().into_iter().filter(|class| !class.is_local()).for_each(&mut *visit);
    ty.any_child(&mut |child| {
        for_each_class(child, visit);
        false
    });
}

impl Callable {
    /// Its own and its parameters'.
    pub fn annotation_classes(&self) -> impl Iterator<Item = ClassId> {
        self.annotations.classes.iter().chain(self.params.iter().flat_map(|param| &param.annotations)).copied()
    }

    /// The types that tell it from its overloads.
    pub fn inputs(&self) -> impl Iterator<Item = Type> {
        let bounds = self.type_params.iter().flat_map(|decl| decl.bounds.iter().copied());
        let params = self.params.iter().map(|param| param.ty);
        self.contexts.iter().copied().chain(self.receiver).chain(params).chain(bounds)
    }
}
