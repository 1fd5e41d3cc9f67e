//! Applies the chosen candidate: records the call, infers its type, and updates the flow. Follows `FirCallCompleter`
//! and `FirCallCompletionResultsWriterTransformer`: the call's type is the callee's, with the inferred type arguments
//! put in.

use super::contracts::Operands;
use super::search::{Choice, Selection};
use super::{Call, Candidate, Rank, Receiver, Syntax, Target};
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Modality, Param, Visibility};
use crate::diagnostic::{OfUse, OnUse};
use crate::resolve::flow::Place;
use crate::resolve::value::{Expect, Value, ValueKind};
use crate::resolve::{Fact, ReceiverFact, Resolver, Unknown};
use crate::types::{Contents, Gap, Substitution, Type, TypeKind, variable_of};
use crate::view::{Member, Siblings};
use crate::{class_id, name};

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn conclude(&mut self, call: Call<'a>, selection: Selection<'a>, expect: Expect) -> Value {
        if !selection.is_success()
            && let Receiver::Value(receiver) = call.receiver
            && let Some(cast) = self.with_unstable_cast(receiver)
            && let retry = (Call { receiver: Receiver::Value(cast), ..call.clone() })
            && let retried = self.select(&retry)
            && retried.is_success()
        {
            let message = OnUse::Unstable(cast.ty.into());
            self.error(receiver.span, OfUse::SmartcastImpossible, message);
            return self.conclude(retry, retried, expect);
        }
        match selection.choice {
            Choice::One(candidate) => self.apply(&call, &candidate, selection.rank, expect),
            Choice::Invoke(variable) => self.apply_invoke(&call, variable, expect),
            Choice::Dynamic => {
                let dynamic = Type::new(TypeKind::Dynamic, false);
                let (callee, receivers) = (dynamic_member(&call, dynamic).into(), [None; 2]);
                self.record(
                    call.span,
                    Fact::Call { callee, receivers, is_written: call.is_written, extent: call.extent, result: dynamic },
                );
                self.pass_arguments(&call, dynamic);
                Value::new(dynamic, call.span)
            }
            Choice::Unknown(gap) => {
                self.give_up(call.span, call.name, gap);
                self.abandon(&call, gap)
            }
            _ => {
                let is_undeclared = matches!(selection.choice, Choice::None);
                if call.follows_error(is_undeclared) {
                    self.give_up(call.span, call.name, Gap::Error);
                } else {
                    self.report_failure(&call, &selection);
                    self.record(call.span, Fact::Broken);
                }
                if let Some((call, first)) = self.after_choosing_by_lambda(&call, &selection) {
                    self.commit_to(&call, &first, first.member().expect("only members are ranked"));
                    self.finish(call.group, Type::unit(), Expect::Any);
                    return Value::unknown(Gap::Error, call.span);
                }
                self.abandon(&call, Gap::Error).with_type(Type::unknown(if is_undeclared {
                    Gap::Undeclared
                } else {
                    Gap::Error
                }))
            }
        }
    }

    /// Resolves what is left of the arguments of a call that has no callee.
    pub(super) fn abandon(&mut self, call: &Call<'a>, gap: Gap) -> Value {
        self.pass_arguments(call, Type::unknown(gap));
        Value::unknown(gap, call.span)
    }

    fn pass_arguments(&mut self, call: &Call<'a>, expected: Type) {
        for arg in &call.args {
            let postponement = crate::resolve::infer::Postponement { label: Some(call.label), ..Default::default() };
            self.fit_postponed(arg, expected, Some(postponement));
        }
        self.finish(call.group, Type::unit(), Expect::Any);
    }

    pub(super) fn apply(&mut self, call: &Call<'a>, candidate: &Candidate<'a>, rank: Rank, expect: Expect) -> Value {
        let Target::Member(member) = candidate.target else { return self.plain_value(candidate.target, call.span) };
        let callable = &*member.callable;
        let returns = self.return_type(member);
        let problems = self.outcome.problems.len();
        let fit = self.commit_to(call, candidate, member);
        if call.follows_error(true) {
            self.outcome.problems.truncate(problems);
        } else {
            self.report_erroneous_receiver(call, callable);
        }
        // Such a call is compiled as it is if its error is suppressed.
        let is_excused = rank == Rank::Invisible && self.is_suppressed(OfUse::InvisibleReference.into());
        if !rank.is_success() {
            self.lookup.suspect(Siblings::ALL);
        }
        if rank.is_success() || rank == Rank::LacksModifier || is_excused {
            self.record_call(call, candidate, member, &fit.substitution, returns);
        } else {
            self.record(call.span, Fact::Broken);
            self.excuse_uninferred(call.group);
        }
        if returns == Type::unknown(Gap::CallsItself) {
            let message = OnUse::TypeNeedsItself(callable.name.into());
            self.error(call.span, OfUse::TypecheckerHasRunIntoRecursiveProblem, message);
        }
        if !call.follows_error(true) {
            self.report_usage(call, candidate, callable, &fit, rank);
        }
        if rank.is_success() && callable.flags.contains(Flags::ONLY_INPUT_TYPES) {
            let arguments = callable.type_params.iter().map(|decl| fit.substitution.apply(Type::param(decl.param)));
            arguments.filter_map(variable_of).for_each(|id| self.solver.restrict_to_inputs(id));
        }
        let open = fit.substitution.apply(returns);
        let ty = match self.finish(call.group, open, expect) {
            ty if ty == Type::unknown(Gap::Error) && variable_of(open).is_some() => Type::unknown(Gap::Uninferred),
            ty => ty,
        };
        if rank.is_success() {
            self.check_class_exists(ty, call.error_span());
            if let Some(lambda) = call.args.first().filter(|_| callable.flags.contains(Flags::SAM_CONSTRUCTOR)) {
                self.lower_callback(lambda.span, ty);
            }
        }
        self.flow.is_dead |= ty == Type::nothing();
        let mut value = Value::new(ty, call.span);
        match callable.kind {
            CallableKind::EnumEntry => value.kind = ValueKind::EnumEntry(callable.name),
            CallableKind::Property => {
                self.check_constant(callable, call.span);
                value.place = self.stable_place(candidate, member);
                value = self.smart_cast(value);
                if let Some(field) = self.explicit_field_type(callable) {
                    value.ty = self.solver.intersect(&[fit.substitution.apply(field), value.ty]);
                }
            }
            _ => value = call.literal_result(value),
        }
        if member.is_from_java && self.is_promised(callable, ty) {
            value.kind = ValueKind::Promised;
        } else if !rank.is_success() && open.contains(Contents::VARIABLE) && ty.gap() == Some(Gap::Error) {
            value.kind = ValueKind::Unfit;
        }
        if let Receiver::Value(operand) = &call.receiver
            && callable.name == name!("not")
            && callable.owner == Some(class_id!("kotlin/Boolean"))
        {
            return Value { span: value.span, ..self.negation(operand) };
        }
        if callable.contract.is_empty() {
            return value;
        }
        self.keep_contract(&callable.contract, &Operands { call, candidate, fit: &fit }, value)
    }

    pub(super) fn record_call(
        &mut self,
        call: &Call<'a>,
        candidate: &Candidate<'a>,
        member: &Member,
        substitution: &Substitution,
        returns: Type,
    ) {
        let callable = &member.callable;
        if builds_array(callable) && self.is_in_annotation() {
            return;
        }
        match call.gap() {
            Some(Gap::Error) => return self.give_up(call.span, call.name, Gap::Error),
            Some(gap) => self.outcome.unknowns.push(Unknown { span: call.span, name: call.name, gap }),
            None => {}
        }
        let receivers = [(candidate.dispatch, candidate.owner), (candidate.receiver, None)].map(|(value, owner)| {
            let introduced = if let ValueKind::Implicit(owner) = value?.kind { Some(owner) } else { None };
            Some(ReceiverFact { class: owner.unwrap_or(value?.ty).class_id(), introduced })
        });
        self.record(
            call.span,
            Fact::Call {
                callee: callable.clone(),
                receivers,
                is_written: call.is_written,
                extent: call.extent,
                result: substitution.apply(returns),
            },
        );
        self.await_arguments(callable, substitution, returns, call.span);
        for decl in callable.type_params.iter().filter(|decl| decl.reified) {
            let ty = substitution.apply(Type::param(decl.param));
            self.record(call.span, Fact::Reified { callee: callable.name, ty, is_written: call.is_written });
        }
    }

    /// A property can be smart cast if nothing can change its value, nor a later release its declaration.
    fn stable_place(&mut self, candidate: &Candidate<'a>, member: &Member) -> Option<Place> {
        let Callable { flags, receiver, modality, visibility, origin, name, .. } = &*member.callable;
        let is_final = |ty: Type| {
            ty.class_id()
                .and_then(|id| self.lookup.class(id))
                .is_some_and(|info| info.class.modality == Modality::Final)
        };
        let is_stable = !flags.intersects(Flags::VAR | Flags::COMPUTED)
            && receiver.is_none()
            && (*modality == Modality::Final
                || *visibility == Visibility::Private
                || candidate.owner.is_some_and(is_final))
            && self.lookup.sees_internals(*origin);
        // A nullable `var` is followed too, since a loop may rely on its cast.
        let is_tested = flags.contains(Flags::VAR)
            && candidate.dispatch.is_some()
            && receiver.is_none()
            && member.callable.returns.is_some_and(Type::is_marked_nullable);
        if !is_stable && !is_tested {
            return None;
        }
        let owner = match candidate.dispatch {
            Some(dispatch) => Some(dispatch.place?),
            None => None,
        };
        let place = self.places.member(owner, *name);
        self.places.unstable.extend((is_tested || flags.contains(Flags::EXPECT)).then_some(place));
        Some(place)
    }
}

/// In an annotation, K2's `FirArrayOfCallTransformer` turns a call of one of these into an array literal.
fn builds_array(callable: &Callable) -> bool {
    const ELEMENTS: [&str; 12] =
        ["boolean", "byte", "short", "int", "long", "float", "double", "char", "ubyte", "ushort", "uint", "ulong"];
    let name = callable.name.as_str();
    callable.package == name!("kotlin")
        && (matches!(name, "arrayOf" | "emptyArray")
            || name.strip_suffix("ArrayOf").is_some_and(|element| ELEMENTS.contains(&element)))
}

/// Follows `FirDynamicScope`: a `dynamic` has a property of every name, and a function that takes any arguments.
fn dynamic_member(call: &Call, dynamic: Type) -> Callable {
    let arguments = Param { vararg_element: Some(dynamic), ..Param::plain(name!("args"), dynamic.vararg_array()) };
    let (kind, params) = match call.syntax {
        Syntax::Variable => (CallableKind::Property, Vec::new()),
        _ => (CallableKind::Function, vec![arguments]),
    };
    let host = Class::synthetic(class_id!("<dynamic>/Any"), ClassKind::Class);
    Callable { owner: None, params, ..host.synthetic_member(kind, call.name, dynamic) }
}
