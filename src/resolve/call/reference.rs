//! Callable references, whose overload is chosen by the type that is expected of them. Follows
//! `FirCallResolver.resolveCallableReference` and `CheckCallableReferenceExpectedType`: a candidate's function type
//! must fit that type, if need be by leaving out defaults or dropping the result.

use std::ops::ControlFlow::Continue;
use std::rc::Rc;

use super::fit::{Attempt, Conversion, Fit};
use super::search::passes_receiver;
use super::tower::Level;
use super::trace::{Tried, Winner};
use super::{Call, Candidate, Rank, Receiver, Syntax, Target};
use crate::decl::{Callable, CallableKind, ClassKind, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Feature;
use crate::name::ClassId;
use crate::resolve::value::Value;
use crate::resolve::{Fact, Lowering, Resolver};
use crate::syntax::ast::{Expr, Ident};
use crate::types::{Colour, FunctionKind, FunctionType, Gap, Marks, Substitution, Type, variable_of};
use crate::view::Member;

pub struct Reference<'a> {
    pub name: Ident,
    levels: Vec<Referents<'a>>,
    /// The receiver's type is not known.
    gap: Option<Gap>,
}

/// The candidates of one level.
struct Referents<'a> {
    level: Level,
    candidates: Vec<Candidate<'a>>,
    /// The type before `::`, if the receiver is the first parameter.
    unbound: Option<Type>,
}

enum Match<'a> {
    One(Candidate<'a>, Option<Type>),
    Ambiguous,
    None,
}

impl<'a> Resolver<'a> {
    pub(super) fn reference(&mut self, written: Option<&'a Expr>, nullable: bool, name: Ident) -> Reference<'a> {
        let mut reference = Reference { name, levels: Vec::new(), gap: None };
        match written.map(|written| self.type_or_value(written)) {
            None => self.add_levels(&mut reference, &Receiver::None, None),
            Some(Err(value)) => {
                reference.gap = value.ty.is_unknown().then(|| value.ty.gap()).flatten();
                self.add_levels(&mut reference, &Receiver::Value(value), None);
                let mut candidates = reference.levels.iter().flat_map(|level| &level.candidates).peekable();
                if self.solver.is_nullable(value.ty)
                    && candidates.peek().is_some()
                    && candidates.all(|it| it.member().is_some_and(|member| excludes_null(&member.callable)))
                {
                    let message = OnUse::NullableReceiver(value.ty.into());
                    self.error(name.span, OfUse::UnsafeCallableReference, message);
                }
            }
            Some(Ok(ty)) => {
                let class = ty.class_id().filter(|_| !nullable);
                if let Some(class) = class {
                    self.add_levels(&mut reference, &Receiver::Class(class), None);
                }
                if class.and_then(|class| self.lookup.header(class)).is_none_or(|class| class.kind != ClassKind::Object)
                {
                    // Statics come before the instance's members, and the companion's after them.
                    let is_static = |level: &Referents| {
                        level.candidates.iter().all(|it| it.dispatch.is_none() && it.receiver.is_none())
                    };
                    let of_companion = reference
                        .levels
                        .split_off(reference.levels.iter().take_while(|level| is_static(level)).count());
                    let ty = ty.with_nullable(nullable || ty.is_marked_nullable());
                    self.add_levels(&mut reference, &Receiver::Value(Value::new(ty, name.span)), Some(ty));
                    reference.levels.extend(of_companion);
                }
            }
        }
        reference
    }

    fn add_levels(&mut self, reference: &mut Reference<'a>, receiver: &Receiver, unbound: Option<Type>) {
        self.walk(receiver, reference.name, true, &mut |this, level, found| {
            let mut candidates = Vec::new();
            for candidate in found.iter().filter(|candidate| !passes_receiver(candidate)) {
                match candidate.target {
                    Target::Member(_) => candidates.push(*candidate),
                    Target::Class(class) => candidates.extend(
                        this.lookup.constructors(class).iter().map(|member| Candidate::of(Target::Member(member))),
                    ),
                    Target::Variable(_) => {}
                }
            }
            reference.levels.push(Referents { level, candidates, unbound });
            Continue(())
        });
    }

    /// An ambiguous reference fits for now, and waits until more of the expected type is known.
    pub(super) fn fit_reference(
        &mut self,
        reference: &Rc<Reference<'a>>,
        expected: Type,
        attempt: Attempt,
    ) -> Option<Conversion> {
        let gap = reference.gap.or_else(|| expected.is_unknown().then(|| expected.gap())?);
        let found = if reference.gap.is_some() { Match::Ambiguous } else { self.match_reference(reference, expected) };
        if attempt == Attempt::Commit && !matches!(found, Match::Ambiguous) {
            self.trace_match(reference, expected, &found);
        }
        match (found, gap) {
            (Match::One(candidate, unbound), _) => {
                self.apply_reference(reference, &candidate, unbound, expected, attempt)
            }
            (Match::Ambiguous, Some(gap)) => {
                self.solver.is_subtype(Type::unknown(gap), expected);
                if attempt == Attempt::Commit {
                    self.give_up(reference.name.span, reference.name.name, gap);
                }
                Some(Conversion::None)
            }
            (Match::Ambiguous, None) => {
                if attempt == Attempt::Commit {
                    self.postpone_reference(reference.clone(), expected);
                }
                Some(Conversion::None)
            }
            // Where anything would fit, the error is the reference's own.
            (Match::None, _) if gap.is_some() || variable_of(expected).is_some() || reference.levels.is_empty() => {
                self.solver.is_subtype(Type::unknown(Gap::Error), expected);
                if attempt == Attempt::Commit {
                    self.report_reference(reference);
                }
                Some(Conversion::None)
            }
            (Match::None, _) => None,
        }
    }

    /// Resolves a reference that has waited.
    pub(in crate::resolve) fn settle_reference(&mut self, reference: &Reference<'a>, expected: Type) {
        let expected = self.solver.resolved(expected);
        let found = self.match_reference(reference, expected);
        self.trace_match(reference, expected, &found);
        match (found, expected.gap()) {
            (Match::One(candidate, unbound), _) => {
                self.apply_reference(reference, &candidate, unbound, expected, Attempt::Commit);
                return;
            }
            (_, Some(gap)) => self.give_up(reference.name.span, reference.name.name, gap),
            (Match::Ambiguous, None) => {
                self.record(reference.name.span, Fact::Broken);
                self.error(
                    reference.name.span,
                    OfUse::OverloadResolutionAmbiguity,
                    OnUse::AmbiguousReference(reference.name.name.into()),
                );
            }
            (Match::None, None) => self.report_reference(reference),
        }
        self.solver.is_subtype(Type::unknown(expected.gap().unwrap_or(Gap::Error)), expected);
    }

    pub(super) fn report_reference(&mut self, reference: &Reference<'a>) {
        let Ident { name, span } = reference.name;
        if let Some(gap) = self.unknown_receiver() {
            return self.give_up(span, name, gap);
        }
        let mut candidates = reference.levels.iter().flat_map(|level| &level.candidates);
        let takes_receiver = candidates.any(|candidate| {
            candidate
                .member()
                .is_some_and(|member| self.tentatively(|this| this.reference_receivers(candidate, member).is_some()))
        });
        self.record(span, Fact::Broken);
        let count: usize = reference.levels.iter().map(|level| level.candidates.len()).sum();
        match takes_receiver || count > 1 {
            true => self.error(
                span,
                if count > 1 { OfUse::NoneApplicable } else { OfUse::InapplicableCandidate },
                OnUse::NoOverloadFits(name.into()),
            ),
            false => self.error(span, OfUse::UnresolvedReference, OnUse::Undeclared(name.into())),
        }
    }

    fn match_reference(&mut self, reference: &Reference<'a>, expected: Type) -> Match<'a> {
        let mut fallback = Match::None;
        for Referents { candidates, unbound, .. } in &reference.levels {
            let fits = candidates
                .iter()
                .filter_map(|it| Some((*it, self.tentatively(|this| this.fit_referent(it, *unbound, expected))?)));
            let mut entries: Vec<_> = fits.collect();
            let Some(rank) = entries.iter().map(|(_, fit)| fit.rank).max() else { continue };
            entries.retain(|(_, fit)| fit.rank == rank);
            let mixes_kinds = entries.iter().any(|(it, _)| {
                is_property(it) != is_property(&entries[0].0) && it.member().is_some_and(|member| !member.is_synthetic)
            });
            let best = if mixes_kinds { None } else { self.most_specific(&entries) };
            let found = best.map_or(Match::Ambiguous, |candidate| Match::One(candidate, *unbound));
            if rank == Rank::Resolved {
                return found;
            }
            if matches!(fallback, Match::None) {
                fallback = found;
            }
        }
        fallback
    }

    fn trace_match(&mut self, reference: &Reference<'a>, expected: Type, found: &Match<'a>) {
        if !self.is_traced(reference.name.span) {
            return;
        }
        let mut levels = Vec::new();
        for Referents { level, candidates, unbound } in &reference.levels {
            let tried = candidates.iter().map(|candidate| {
                let fit = self.tentatively(|this| this.fit_referent(candidate, *unbound, expected));
                Tried::new(*candidate, fit.map_or(Rank::WrongTypes, |fit| fit.rank))
            });
            levels.push((*level, tried.collect()));
        }
        let winner = match found {
            Match::One(candidate, _) => Winner::One(*candidate),
            Match::Ambiguous => Winner::Ambiguous,
            Match::None => Winner::None,
        };
        self.trace_reference(reference.name, expected, &levels, winner);
    }

    fn apply_reference(
        &mut self,
        reference: &Reference<'a>,
        candidate: &Candidate<'a>,
        unbound: Option<Type>,
        expected: Type,
        attempt: Attempt,
    ) -> Option<Conversion> {
        let (fit, member) = (self.fit_referent(candidate, unbound, expected)?, candidate.member()?);
        if attempt == Attempt::Commit {
            let Ident { name, span } = reference.name;
            let call = Call { is_written: true, ..self.call(Receiver::None, name, span, Syntax::Function) };
            let returns = self.return_type(member);
            self.record_call(&call, candidate, member, &fit.substitution, returns);
            self.note_type(span, expected);
            if is_property(candidate) {
                let can_set = self.can_assign(&member.callable, candidate.dispatch.as_ref());
                self.lower(span, Lowering::PropertyReference { property: name, can_set });
            }
            self.check_callable(&member.callable, false, span);
            self.check_class_exists(returns, span);
            if self.solver.resolved(expected).as_function().is_some_and(|wanted| wanted.returns == Type::unit()) {
                self.check_dropped_by_reference(&member.callable, fit.substitution.apply(returns), span);
            }
            self.check_callee(&call, candidate, &member.callable, &[]);
        }
        Some(if fit.defaults > 0 { Conversion::Adapted } else { Conversion::None })
    }

    fn reference_receivers(&mut self, candidate: &Candidate<'a>, member: &Member) -> Option<Substitution> {
        let (substitution, _) = self.instantiate(candidate, member, &[]);
        self.fit_receivers(candidate, &member.callable, &substitution).is_success().then_some(substitution)
    }

    /// `defaults` counts the adaptations.
    fn fit_referent(&mut self, candidate: &Candidate<'a>, unbound: Option<Type>, expected: Type) -> Option<Fit> {
        let member =
            candidate.member().filter(|member| self.is_visible(&member.callable, candidate.dispatch.as_ref()))?;
        let callable = &member.callable;
        let substitution = self.reference_receivers(candidate, member)?;
        let wanted = self.solver.resolved(expected).as_function();
        let available =
            wanted.as_ref().map(|wanted| wanted.inputs.get(usize::from(unbound.is_some())..).unwrap_or_default());
        let (params, mut adaptations) = adapted_params(callable, available, &mut |input, array| {
            (variable_of(input).is_some() && !self.has_feature(Feature::AdaptsVarargsToVariables))
                || self.solver.could_be_subtype(input, substitution.apply(array))
        })?;
        let mut returns = substitution.apply(self.return_type(member));
        if wanted.as_ref().is_some_and(|wanted| wanted.returns == Type::unit())
            && returns != Type::unit()
            && !is_property(candidate)
        {
            (returns, adaptations) = (Type::unit(), adaptations + 1);
        }
        let inputs: Vec<Type> = unbound.into_iter().chain(params.iter().map(|ty| substitution.apply(*ty))).collect();
        let colour = match callable.colour() {
            Colour::Plain => wanted.as_ref().map(|wanted| wanted.kind.colour).unwrap_or_default(),
            own => own,
        };
        let ty = if is_property(candidate) && colour == Colour::Plain {
            let family =
                if self.can_assign(callable, candidate.dispatch.as_ref()) { "KMutableProperty" } else { "KProperty" };
            Type::generic(
                ClassId::new("kotlin.reflect", &format!("{family}{}", inputs.len())),
                inputs.into_iter().chain([returns]),
            )
        } else {
            let marks = Marks { has_receiver: unbound.is_some() && callable.receiver.is_some(), contexts: 0 };
            FunctionType { kind: FunctionKind::reflective(colour), marks, inputs, returns }.to_type()
        };
        let rank = if callable.flags.contains(Flags::LOW_PRIORITY) { Rank::LowPriority } else { Rank::Resolved };
        let expected_params = params.into_iter().map(|ty| Some((ty, Conversion::None))).collect();
        self.solver.is_subtype(ty, expected).then(|| Fit {
            substitution,
            expected: expected_params,
            defaults: adaptations,
            ..Fit::of_rank(rank)
        })
    }
}

fn excludes_null(callable: &Callable) -> bool {
    callable.receiver.is_none_or(|receiver| receiver.class_id().is_some() && !receiver.is_marked_nullable())
}

fn is_property(candidate: &Candidate) -> bool {
    candidate
        .member()
        .is_some_and(|member| matches!(member.callable.kind, CallableKind::Property | CallableKind::EnumEntry))
}

/// The parameters that take the available inputs, and how many defaults and varargs that needs.
fn adapted_params(
    callable: &Callable,
    available: Option<&[Type]>,
    is_array: &mut dyn FnMut(Type, Type) -> bool,
) -> Option<(Vec<Type>, usize)> {
    let Some(available) = available else { return Some((callable.params.iter().map(|param| param.ty).collect(), 0)) };
    let (mut types, mut adaptations) = (Vec::new(), 0);
    for param in &callable.params {
        match (available.get(types.len()), param.vararg_element) {
            (Some(input), Some(element)) if !is_array(*input, param.ty) => {
                types.resize(available.len(), element);
                adaptations += 1;
            }
            (Some(_), _) => types.push(param.ty),
            (None, element) if param.has_default || element.is_some() => adaptations += 1,
            (None, _) => return None,
        }
    }
    Some((types, adaptations))
}
