//! Checks one candidate against a call. The same code tries it and, once it is chosen, applies it. Follows K2's
//! `ResolutionStages` and `ArgumentCheckingProcessor`: arguments are mapped to parameters, then receivers, contexts and
//! argument types are checked. The worst result is the candidate's rank.

use itertools::Itertools;
use smallvec::SmallVec;

use super::mapping::Mapping;
use super::{Argument, ArgumentKind, Call, Candidate, Rank, Syntax, Target};
use crate::class_id;
use crate::decl::{Callable, CallableKind, ClassKind, Flags, Inlining, Modality, TypeParamDecl, Visibility};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Feature;
use crate::resolve::Resolver;
use crate::resolve::infer::{Invocation, Postponement};
use crate::resolve::plugins::PluginParameter;
use crate::resolve::value::{Value, ValueKind};
use crate::types::{
    Bound, Colour, Contents, FunctionKind, FunctionType, Gap, Substitution, Type, TypeArg, TypeKind, Types, Variance,
    variable_of,
};
use crate::view::Member;

pub struct Fit {
    pub rank: Rank,
    pub substitution: Substitution,
    /// The parameter of each argument.
    pub params: SmallVec<[Option<usize>; 4]>,
    /// What each argument was checked against, as declared, and how it was converted.
    pub expected: SmallVec<[Option<(Type, Conversion)>; 3]>,
    pub defaults: usize,
    /// The first argument whose type does not fit, and what its parameter wants.
    pub mismatch: Option<(usize, Type)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    None,
    Sam,
    Suspend,
    /// A reference leaves out parameters or drops its result.
    Adapted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    /// Stops at the first mismatch, and records nothing.
    Trial,
    /// Goes on after a mismatch, reports each one, and queues the lambdas.
    Commit,
}

impl Attempt {
    /// Only the arguments of a chosen candidate are told how they are passed.
    fn of(postponement: Option<Postponement>) -> Self {
        if postponement.is_some() { Self::Commit } else { Self::Trial }
    }
}

impl Fit {
    pub fn of_rank(rank: Rank) -> Self {
        Self {
            rank,
            substitution: Substitution::default(),
            params: SmallVec::new(),
            expected: SmallVec::new(),
            defaults: 0,
            mismatch: None,
        }
    }

    fn lower(&mut self, rank: Rank) {
        self.rank = self.rank.min(rank);
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn try_candidate(&mut self, call: &Call<'a>, candidate: &Candidate<'a>) -> Fit {
        match candidate.target {
            Target::Member(member) => self.try_fit(call, candidate, member),
            Target::Class(class) if self.object_value(class, call.span).is_none() => Fit::of_rank(Rank::NoCompanion),
            Target::Class(class) if !self.reader.is_visible(class) => Fit::of_rank(Rank::Invisible),
            _ => Fit::of_rank(Rank::Resolved),
        }
    }

    pub(super) fn try_fit(&mut self, call: &Call<'a>, candidate: &Candidate<'a>, member: &'a Member) -> Fit {
        self.tentatively(|this| this.fit(call, candidate, member, Attempt::Trial))
    }

    pub(super) fn commit_to(&mut self, call: &Call<'a>, candidate: &Candidate<'a>, member: &'a Member) -> Fit {
        self.fit(call, candidate, member, Attempt::Commit)
    }

    /// The substitution of a candidate whose own type parameters are `own`.
    pub(super) fn substitution(&self, candidate: &Candidate<'a>, member: &Member, own: &[Type]) -> Substitution {
        let mut outer = candidate.owner.map(|owner| self.solver.member_bindings(owner)).unwrap_or_default();
        let params = || member.callable.type_params.iter().zip(own);
        params().for_each(|(decl, ty)| outer.bind(decl.param, *ty));
        if member.bindings == Substitution::default() {
            return outer;
        }
        let mut substitution = member.bindings.then(&outer);
        params().for_each(|(decl, ty)| substitution.bind(decl.param, *ty));
        substitution
    }

    /// Gives each type parameter its written argument or a new variable. Also tells whether the bounds hold.
    pub(super) fn instantiate(
        &mut self,
        candidate: &Candidate<'a>,
        member: &Member,
        written: &[Option<Type>],
    ) -> (Substitution, bool) {
        let params = &member.callable.type_params;
        let own: Types = params
            .iter()
            .enumerate()
            .map(|(index, decl)| match written.get(index).copied().flatten() {
                Some(ty) if self.loosens_argument(member, decl) => Type::flexible(ty.with_nullable(false), ty),
                Some(ty) => ty,
                None => self.fresh_variable(decl.reified),
            })
            .collect();
        let substitution = self.substitution(candidate, member, &own);
        let mut holds = true;
        for (decl, ty) in params.iter().zip(own) {
            if let Some((id, returns)) = variable_of(ty).zip(member.callable.returns)
                && decl.bounds.is_empty()
                && self.is_beyond_covariant(Type::param(decl.param), returns)
            {
                self.solver.keep_parameters_whole(id);
            }
            for bound in &decl.bounds {
                holds &= self.solver.add_declared_bound(ty, substitution.apply(*bound));
            }
        }
        (substitution, holds)
    }

    fn loosens_argument(&self, member: &Member, decl: &TypeParamDecl) -> bool {
        member.is_from_java
            && !self.has_feature(Feature::KeepsNullableJavaArguments)
            && member.callable.returns.is_some_and(|ty| ty.lower() == Type::param(decl.param))
    }

    /// Whether the type parameter is an invariant or contravariant argument somewhere in the type.
    fn is_beyond_covariant(&self, param: Type, ty: Type) -> bool {
        ty.any_part(Contents::PARAM, &mut |part| {
            let Some((class, shape)) = part.as_class().and_then(|it| Some((it, self.solver.shape(it.id)?))) else {
                return false;
            };
            class.args.iter().zip(&shape.params).any(|(arg, decl)| {
                decl.variance != Variance::Out
                    && matches!(*arg, TypeArg::Type(projection, own) if own == param && projection != Variance::Out)
            })
        })
    }

    fn fit(&mut self, call: &Call<'a>, candidate: &Candidate<'a>, member: &'a Member, attempt: Attempt) -> Fit {
        let (callable, commit) = (&*member.callable, attempt == Attempt::Commit);
        let mapping = Mapping::new(&call.args, &callable.params);
        let is_shaped =
            mapping.is_complete() && (call.type_args.is_empty() || call.type_args.len() == callable.type_params.len());
        if !is_shaped && !commit && callable.receiver.is_none() {
            return unchecked_fit(call, callable, &mapping, Rank::WrongShape);
        }
        let (open, first_variable) = (self.open.len(), self.solver.next_variable());
        let (substitution, is_bounded) = self.instantiate(candidate, member, &call.type_args);
        if commit {
            self.put_first(call.group, self.open.len() - open);
        }
        let receivers = self.fit_receivers(candidate, callable, &substitution);
        let mut fit = Fit { substitution, ..unchecked_fit(call, callable, &mapping, receivers) };
        fit.lower(if is_shaped { Rank::Resolved } else { Rank::WrongShape });
        if commit {
            self.report_shape(call, candidate, callable, &mapping, receivers, is_bounded);
        } else if fit.rank <= Rank::WrongShape {
            return fit;
        }
        if let Some((value, declared)) = candidate.receiver.zip(callable.receiver).filter(|_| commit) {
            self.lower_value(&value, fit.substitution.apply(declared));
        }
        let has_contexts =
            callable.contexts.iter().all(|context| self.implicit_value(fit.substitution.apply(*context)).is_some());
        if !has_contexts && commit {
            self.error(call.span, OfUse::NoContextArgument, OnUse::MissingContext(callable.into()));
        }
        fit.lower(if is_bounded && has_contexts { Rank::Resolved } else { Rank::WrongTypes });
        for (position, arg) in call.args.iter().enumerate() {
            let postponement = commit.then(|| postponement(call, callable, mapping.params[position]));
            let declared = fit.expected[position].filter(|_| fit.rank > Rank::WrongReceiver).map(|(ty, _)| ty);
            let mut expected = declared.map_or_else(|| Type::unknown(Gap::Error), |ty| fit.substitution.apply(ty));
            if mapping.params[position].is_some_and(|index| callable.params[index].no_infer)
                && arg.value().is_some()
                && expected.contains(Contents::VARIABLE)
            {
                expected = Type::nullable_any();
            }
            if let Some((value, declared)) = arg.value().zip(declared).filter(|_| commit) {
                self.lower_argument(&value, callable, declared);
                if variable_of(expected).is_some() {
                    self.lower_literal(&value, expected);
                }
            }
            if let Some(index) = mapping.params[position].filter(|_| commit) {
                self.mark_receiver(arg.span, &callable.params[index].receiver_annotations);
            }
            let outside =
                commit.then(|| self.assume_held_condition(call, candidate, callable, &fit, position)).flatten();
            let conversion =
                self.fit_argument(arg, expected, postponement).filter(|_| self.solver.can_decide_forks(first_variable));
            if let Some(flow) = outside {
                self.flow = flow;
            }
            match conversion {
                Some(Conversion::Sam) if commit => {
                    self.note_type(arg.span, expected);
                    self.lower_callback(arg.span, expected);
                    self.check_converted_interface(expected, arg.span);
                    fit.expected[position] = declared.map(|ty| (ty, Conversion::Sam));
                }
                Some(conversion) => fit.expected[position] = declared.map(|ty| (ty, conversion)),
                None if commit => self.report_argument(arg, expected),
                None => return Fit { rank: Rank::WrongTypes, mismatch: Some(position).zip(declared), ..fit },
            }
        }
        fit.lower(self.usability(call, candidate, callable));
        // The compiler only warns of such a call, but takes any other that fits.
        if !commit && self.open_in(call.group).iter().any(|id| self.has_empty_bounds(*id)) {
            fit.lower(Rank::LowPriority);
        }
        fit
    }

    /// Whether only `Nothing` is below all the variable's upper bounds. Follows `EmptyIntersectionTypeChecker`.
    fn has_empty_bounds(&self, variable: u32) -> bool {
        let constraints = || self.solver.constraints(variable);
        if constraints().any(|it| it.bound != Bound::Upper) {
            return false;
        }
        let classes =
            constraints().filter_map(|it| self.lookup.header(it.ty.class_id().filter(|_| !it.ty.is_bottom())?));
        classes.collect::<SmallVec<[_; 4]>>().iter().array_combinations().any(|[one, other]| {
            let both = [one, other];
            !self.solver.is_subclass(one.id, other.id)
                && !self.solver.is_subclass(other.id, one.id)
                && both.iter().all(|it| it.id != class_id!("kotlin/Any"))
                && (both.iter().all(|it| it.kind != ClassKind::Interface)
                    || both.iter().any(|it| it.modality == Modality::Final))
        })
    }

    pub(super) fn fit_receivers(
        &mut self,
        candidate: &Candidate<'a>,
        callable: &Callable,
        substitution: &Substitution,
    ) -> Rank {
        let is_unsafe = candidate.dispatch.is_some_and(|dispatch| self.solver.is_nullable(dispatch.ty));
        if let Some((wanted, actual)) = callable.receiver.zip(candidate.receiver) {
            if (*wanted.kind() == TypeKind::Dynamic) != (*actual.ty.kind() == TypeKind::Dynamic) {
                return Rank::WrongReceiver;
            }
            let wanted = substitution.apply(wanted);
            if !self.solver.try_subtype(actual.ty, wanted) {
                let fits_without_null = self.solver.is_nullable(actual.ty)
                    && self.solver.try_subtype(self.solver.not_null(actual.ty), wanted);
                return if fits_without_null { Rank::UnsafeCall } else { Rank::WrongReceiver };
            }
        }
        if is_unsafe { Rank::UnsafeCall } else { Rank::Resolved }
    }

    fn usability(&self, call: &Call<'a>, candidate: &Candidate<'a>, callable: &Callable) -> Rank {
        let modifier = match call.syntax {
            Syntax::Operator => Flags::OPERATOR,
            Syntax::Infix => Flags::INFIX,
            Syntax::Variable | Syntax::Function => Flags::empty(),
        };
        let dispatch = candidate.dispatch.as_ref().filter(|_| callable.kind != CallableKind::Constructor);
        let is_sealed = |class| self.lookup.header(class).is_some_and(|class| class.modality == Modality::Sealed);
        let creates_sealed = callable.kind == CallableKind::Constructor
            && call.name != callable.name
            && callable.owner.is_some_and(is_sealed);
        // A subclass does not inherit private members, even if it is nested in their class.
        let is_not_inherited = |value: &Value| {
            matches!(value.kind, ValueKind::Implicit(_))
                && value.ty == value.declared
                && value.ty.class_id().zip(callable.owner).is_some_and(|(own, owner)| own != owner)
        };
        if creates_sealed
            || (callable.visibility == Visibility::Private && dispatch.is_some_and(is_not_inherited))
            || !self.is_visible(callable, dispatch)
            || dispatch.is_some_and(|it| self.has_invisible_class(it))
        {
            Rank::Invisible
        } else if !callable.flags.contains(modifier) {
            Rank::LacksModifier
        } else if callable.flags.contains(Flags::LOW_PRIORITY) || self.is_late_entries(callable) {
            Rank::LowPriority
        } else {
            Rank::Resolved
        }
    }

    fn is_late_entries(&self, callable: &Callable) -> bool {
        !self.has_feature(Feature::EntriesComeFirst)
            && callable.flags.contains(Flags::STATIC)
            && callable.returns.and_then(Type::class_id) == Some(class_id!("kotlin.enums/EnumEntries"))
    }

    fn fit_argument(&mut self, arg: &Argument<'a>, expected: Type, commit: Option<Postponement>) -> Option<Conversion> {
        let expected = self.solver.resolved(expected);
        let sam = |this: &Self| this.lookup.sam_function_type(expected);
        match &arg.kind {
            ArgumentKind::Value(value) => {
                // The lambdas and references among its branches are converted as if they were arguments.
                if variable_of(value.ty).is_some()
                    && self.has_shapeless_function_in(arg.span)
                    && let Some(function) = sam(self)
                {
                    return self.solver.try_subtype(value.ty, function).then_some(Conversion::Sam);
                }
                if self.solver.try_subtype(value.ty, expected) {
                    return Some(Conversion::None);
                }
                let function = self.function_type_of(value)?;
                let (expected, conversion) =
                    sam(self).map_or((expected, Conversion::Suspend), |function| (function, Conversion::Sam));
                let colour = if function.kind.colour == Colour::Plain { Colour::Suspend } else { function.kind.colour };
                let suspending =
                    FunctionType { kind: FunctionKind::plain(colour), ..function }.to_type().nullable_like(value.ty);
                (self.solver.try_subtype(value.ty, expected) || self.solver.try_subtype(suspending, expected))
                    .then_some(conversion)
            }
            ArgumentKind::Name(_) => self.fit_postponed(arg, expected, commit).then_some(Conversion::None),
            ArgumentKind::Reference(reference) => match sam(self) {
                Some(function) => self.fit_reference(reference, function, Attempt::of(commit)).map(|_| Conversion::Sam),
                None => self.fit_reference(reference, expected, Attempt::of(commit)),
            },
            ArgumentKind::Literal(literal) => {
                let (expected, conversion) =
                    sam(self).map_or((expected, Conversion::None), |function| (function, Conversion::Sam));
                self.fit_literal(literal, expected, commit).then_some(conversion)
            }
        }
    }

    /// Checks a lambda or reference without SAM conversion.
    pub(super) fn fit_postponed(&mut self, arg: &Argument<'a>, expected: Type, commit: Option<Postponement>) -> bool {
        match &arg.kind {
            ArgumentKind::Value(value) => self.solver.try_subtype(value.ty, expected),
            ArgumentKind::Reference(reference) => {
                self.fit_reference(reference, expected, Attempt::of(commit)).is_some()
            }
            ArgumentKind::Literal(literal) => self.fit_literal(literal, expected, commit),
            // It has no say in which overload is chosen.
            ArgumentKind::Name(name) => {
                if commit.is_some() {
                    let value = self.expr_beside(name, expected);
                    self.require(&value, expected, OfUse::ArgumentTypeMismatch);
                }
                true
            }
        }
    }

    /// The plain function type that the value's class implements.
    fn function_type_of(&self, value: &Value) -> Option<FunctionType> {
        let ty = self.solver.resolved(value.ty);
        let shapes = self.solver.class_types(ty).into_iter().filter_map(|ty| self.solver.shape(ty.class_id()?));
        let mut ancestors = shapes.flat_map(|shape| &shape.ancestors).map(|(id, _)| *id);
        let class = ancestors.find(|id| FunctionKind::of(*id).is_some_and(|(kind, _)| !kind.is_reflective))?;
        self.solver.as_instance_of(ty, class)?.as_function()
    }
}

fn postponement(call: &Call, callable: &Callable, param: Option<usize>) -> Postponement {
    let promise = param.and_then(|index| callable.promise(index));
    // An argument without a parameter is an error already.
    let is_inlined =
        param.map_or(callable.flags.contains(Flags::INLINE), |it| callable.inlining(it) == Inlining::Whole);
    let invocation = match promise {
        Some(times) if times.at_least_once => Invocation::Surely,
        None if !is_inlined => Invocation::AnyTime,
        _ => Invocation::InPlace,
    };
    let plugins = param.filter(|_| is_inlined).map(|it| PluginParameter::of(callable, it)).unwrap_or_default();
    Postponement { label: Some(call.label), call: Some(call.span), invocation, is_inlined, promise, plugins }
}

fn unchecked_fit(call: &Call, callable: &Callable, mapping: &Mapping, rank: Rank) -> Fit {
    let expected = call.args.iter().zip(&mapping.params).map(|(arg, index)| {
        let param = &callable.params[(*index)?];
        Some((
            param.vararg_element.filter(|_| !arg.is_spread && arg.name.is_none()).unwrap_or(param.ty),
            Conversion::None,
        ))
    });
    Fit {
        params: mapping.params.clone(),
        expected: expected.collect(),
        defaults: mapping.defaults,
        ..Fit::of_rank(rank)
    }
}
