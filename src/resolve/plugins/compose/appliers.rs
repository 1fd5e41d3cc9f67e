//! Where the Compose plugin's `ComposableTargetChecker` could warn with the flag alone.
//!
//! The appliers that the plugin infers are not in a metadata klib, so it takes a function there to share its lambdas'.
//! That inference is not modelled. It can warn only in a declaration that meets two appliers, and we doubt those.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::class_id;
use crate::decl::{Annotations, Callable};
use crate::diagnostic::OfDeclaration;
use crate::name::ClassId;
use crate::resolve::{Fact, Resolver, Unknown};
use crate::syntax::ast::{Decl, DeclId};
use crate::types::{Colour, Gap};
use crate::view::{Db, FileId, Lookup, SourceDecl, ViewId, source};

impl Resolver<'_> {
    pub(in crate::resolve::plugins) fn doubt_appliers(&mut self) {
        if !self.lookup.view.reads_metadata
            || !self.has_compose()
            || !self.warns(OfDeclaration::ComposeApplierCallMismatch)
        {
            return;
        }
        let mut verdicts = FxHashMap::default();
        for site in &self.outcome.sites {
            let encloses = |decl: &Decl| (decl.span.start..decl.span.end).contains(&site.span.start);
            if let Fact::Call { callee, .. } = &site.fact
                && takes_lambda(callee)
                && let Some(decl) = self.ast.decls.iter().rposition(encloses)
                && let source = (SourceDecl { view: self.lookup.id, file: self.reader.file, decl: DeclId(decl as u32) })
                && *verdicts.entry(decl).or_insert_with(|| is_at_risk(self.lookup.db, source))
            {
                self.outcome.unknowns.push(Unknown { span: site.span, name: callee.name, gap: Gap::Unsupported });
            }
        }
    }
}

/// Itself, or through the functions of its module, whose appliers the plugin does infer.
fn is_at_risk(db: &dyn Db, start: SourceDecl) -> bool {
    let (mut seen, mut due, mut all) = (FxHashSet::from_iter([start]), vec![start], Vec::new());
    while let Some(SourceDecl { view, file, decl }) = due.pop() {
        let met = met_directly(db, view, file, decl);
        due.extend(met.own_callees.iter().filter(|callee| seen.insert(**callee)));
        all.push(met);
    }
    all.iter().any(|met| met.passes_lambda_to_klib)
        && (all.iter().any(|met| met.has_named_appliers) || !all.iter().flat_map(|met| &met.markers).all_equal())
}

fn takes_lambda(callee: &Callable) -> bool {
    callee.params.iter().any(|param| param.ty.is_composable())
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Met {
    markers: Vec<ClassId>,
    /// We do not keep the strings that name them, so they may be any.
    has_named_appliers: bool,
    passes_lambda_to_klib: bool,
    own_callees: Vec<SourceDecl>,
}

/// What is written on the declaration, in it, on its file, and on what it calls.
#[salsa::tracked]
fn met_directly(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Met {
    let lookup = Lookup::new(db, view);
    let mut resolver = Resolver::new(&lookup, file);
    let mut annotations = resolver.annotation_classes(&resolver.ast.annotations);
    let scopes = resolver.scopes_around(decl);
    resolver.declaration(decl, &scopes);
    let mut met = Met::default();
    let own = source::signature(db, view, file, decl);
    annotations.extend(own.iter().flat_map(|own| annotations_of(own)));
    for site in &resolver.outcome.sites {
        match &site.fact {
            Fact::Call { callee, .. } => {
                annotations.extend(annotations_of(callee));
                met.passes_lambda_to_klib |= takes_lambda(callee) && resolver.is_from_metadata_klib(callee);
                let is_inferred = lookup.is_own(callee.origin) && is_composing(callee);
                met.own_callees.extend(SourceDecl::of(callee.origin).filter(|it| is_inferred && !it.decl.is_local()));
            }
            Fact::Class(class) => annotations.push(*class),
            _ => {}
        }
    }
    let naming = [
        class_id!("androidx.compose.runtime/ComposableTarget"),
        class_id!("androidx.compose.runtime/ComposableInferredTarget"),
    ];
    met.has_named_appliers = annotations.iter().any(|class| naming.contains(class));
    let mark = class_id!("androidx.compose.runtime/ComposableTargetMarker");
    annotations.retain(|id| lookup.header(*id).is_some_and(|class| class.annotations.has(mark)));
    Met { markers: annotations, ..met }
}

fn annotations_of(callable: &Callable) -> impl Iterator<Item = ClassId> {
    let Annotations { classes, of_getter, of_composable_types, .. } = &callable.annotations;
    classes.iter().chain(of_getter).chain(of_composable_types).copied()
}

fn is_composing(callable: &Callable) -> bool {
    annotations_of(callable).any(|class| Colour::of_annotation(class).is_some())
        || callable.returns.is_some_and(|ty| ty.is_composable())
}
