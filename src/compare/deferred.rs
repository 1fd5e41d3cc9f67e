//! The checks that the compiler defers to the last session of a compilation: a target's leaf, or a metadata
//! compilation.

use std::rc::Rc;

use itertools::Itertools;

use super::{Comparer, Side};
use crate::decl::Visibility;
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::resolve::{Lowering, Problem, problems_on_platform, resolve_file, return_type, visibility_of_member};
use crate::syntax::ast::{DeclId, DeclKind, Modifiers};
use crate::types::Type;
use crate::view::{Lookup, ViewId, source};

impl Comparer<'_> {
    /// Adds what the target finds when it holds each side's declarations against the platform's classes. Only
    /// those for which `is_open` holds can differ between the sides.
    pub(super) fn add_platform_problems(&self, sides: &mut [Side<'_>; 2], is_open: &dyn Fn(DeclId) -> bool) {
        let inferred = |side: &Side, id| {
            let callable = source::signature(self.db, side.lookup.id, self.file, id)?;
            callable.returns.is_none().then(|| return_type(self.db, callable))
        };
        let decls = sides[0].lookup.ast(self.file).decls.iter().zip((0..).map(DeclId));
        let overrides = decls.filter(|(decl, _)| decl.modifiers.contains(Modifiers::OVERRIDE)).map(|(_, id)| id);
        let visibility = |side: &Side, id| {
            let callable = source::signature(self.db, side.lookup.id, self.file, id)?;
            Some(visibility_of_member(&Lookup::new(self.db, side.lookup.id), callable))
        };
        let [today, separate] = &*sides;
        let may_differ = |id: &DeclId| {
            is_open(*id)
                && (inferred(today, *id) != inferred(separate, *id)
                    || visibility(today, *id) != visibility(separate, *id))
        };
        let mut changed: Vec<DeclId> = overrides.filter(may_differ).collect();
        let ast = sides[0].lookup.ast(self.file);
        let classes = || (0..).map(DeclId).zip(&ast.decls).filter(|(_, it)| matches!(it.kind, DeclKind::Class(_)));
        let supertypes = |side: &Side, id| {
            let header = source::class_header(self.db, side.lookup.id, self.file, id).as_ref();
            header.iter().flat_map(|it| &it.supertypes).map(|ty| side.platform.expand(*ty).class_id()).collect_vec()
        };
        // A class that gets another supertype may lack members, and so may its subclasses.
        if classes().any(|(id, _)| is_open(id) && supertypes(&sides[0], id) != supertypes(&sides[1], id)) {
            changed.extend(classes().map(|(id, _)| id));
        }
        let refused = refused_lowerings(&sides[0], &sides[1]);
        for (side, refused) in sides.iter_mut().zip([Vec::new(), refused]) {
            let platform = Lookup::new(self.db, side.platform.id);
            let mut problems = problems_on_platform(&side.lookup, &platform, self.file, &changed);
            problems.extend(refused);
            if !problems.is_empty() {
                let all = &mut Rc::make_mut(&mut side.outcome).problems;
                *all = problems.into_iter().chain(all.drain(..)).unique_by(Problem::key).collect();
            }
        }
    }

    /// The deferred checks pass today, against the platform's classes. What they seem to find there too is our blind
    /// spot, such as a member that a compiler plugin adds.
    pub(super) fn drop_blind_spots(&self, metadata: &mut Side<'_>, leaf: ViewId) {
        if metadata.outcome.problems.iter().any(|problem| problem.is_deferred) {
            let today = resolve_file(self.db, leaf, self.file).problems;
            let fails_today =
                |own: &Problem| today.iter().any(|other| (own.span, own.code) == (other.span, other.code));
            Rc::make_mut(&mut metadata.outcome)
                .problems
                .retain(|problem| !problem.is_deferred || !fails_today(problem));
        }
    }
}

/// What shared code has fixed with the flag, and the platform's classes do not allow: an array of boxes for a `vararg`
/// of a value class, or an override that is less visible than the platform's member.
fn refused_lowerings(today: &Side, separate: &Side) -> Vec<Problem> {
    let is_unsigned =
        |ty: Type| ty.class_id().is_some_and(|id| id.package() == "kotlin" && id.relative().starts_with('U'));
    let refusal = |old: &Lowering, new: &Lowering| match (*old, *new) {
        (Lowering::Vararg { array: before, .. }, Lowering::Vararg { array, parameter }) => (is_unsigned(before)
            && !is_unsigned(array))
        .then(|| (OfDeclaration::ForbiddenVarargParameterType, OnDeclaration::BoxedVararg(parameter.into()))),
        (Lowering::Visibility { visibility: Visibility::Public, .. }, Lowering::Visibility { member, visibility }) => {
            let message = || OnDeclaration::LessVisible(member.into(), member.into());
            (visibility != Visibility::Public).then(|| (OfDeclaration::CannotWeakenAccessPrivilege, message()))
        }
        _ => None,
    };
    let declared = today
        .outcome
        .lowerings
        .iter()
        .filter(|(_, it)| matches!(it, Lowering::Vararg { .. } | Lowering::Visibility { .. }));
    let problems = declared.filter_map(|(span, old)| {
        let (code, message) = separate.lowerings_at(span.start).iter().find_map(|(_, new)| refusal(old, new))?;
        Some(Problem { span: *span, code: code.into(), message: message.into(), is_deferred: false })
    });
    problems.collect()
}
