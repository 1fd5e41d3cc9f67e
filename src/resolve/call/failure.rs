//! The errors of calls, under the compiler's names and at its positions. Follows `coneDiagnosticToFirDiagnostic`: one
//! best candidate gives an error for each mismatch, and several give one for the whole call.

use super::fit::Fit;
use super::mapping::Mapping;
use super::search::{Choice, Selection};
use super::{Argument, ArgumentKind, Call, Candidate, Rank, Receiver, Syntax};
use crate::decl::{Callable, ClassKind, Flags, Modality};
use crate::diagnostic::{OfUse, OnUse, Quoted};
use crate::name;
use crate::resolve::Resolver;
use crate::resolve::value::ValueKind;
use crate::syntax::ast::Span;
use crate::types::{Contents, Gap, Type, TypeKind};

const MAX_LISTED_CANDIDATES: usize = 3;

impl Call<'_> {
    /// Whether the compiler keeps quiet about a failure, which it takes for the result of an earlier one.
    pub(super) fn follows_error(&self, is_undeclared: bool) -> bool {
        matches!(&self.receiver, Receiver::Value(value) if value.ty == Type::unknown(Gap::Undeclared))
            || (!is_undeclared && self.gap() == Some(Gap::Error))
    }

    pub(in crate::resolve) fn error_span(&self) -> Span {
        if self.syntax == Syntax::Operator && !self.is_written { self.dot } else { self.span }
    }

    fn subject(&self) -> Quoted {
        match &self.receiver {
            Receiver::Value(value) => Quoted::On { member: self.name.to_string(), receiver: value.ty.to_string() },
            Receiver::Class(class) => [class.relative(), &self.name].join(".").into(),
            _ => self.name.into(),
        }
    }
}

impl<'a> Resolver<'a> {
    /// There is no candidate, or no best one.
    pub(super) fn report_failure(&mut self, call: &Call<'a>, selection: &Selection<'a>) {
        let subject = call.subject();
        let class = selection.class.and_then(|class| self.lookup.actual_class(class)).map(|info| &info.class);
        let (code, message) = match (&selection.choice, class) {
            (Choice::Several(candidates), _) => {
                let callables = candidates.iter().filter_map(Candidate::member).map(|member| &member.callable);
                let listed = Quoted::list(callables.take(MAX_LISTED_CANDIDATES));
                match selection.rank {
                    rank if rank.is_success() => {
                        (OfUse::OverloadResolutionAmbiguity, OnUse::Ambiguous(subject, listed))
                    }
                    Rank::UnsafeCall => (OfUse::UnsafeCall, OnUse::MayBeCalledOnNull(subject)),
                    _ => (OfUse::NoneApplicable, OnUse::NoOverloadFits(subject)),
                }
            }
            (_, Some(class)) if class.kind == ClassKind::Interface => {
                (OfUse::InterfaceAsFunction, OnUse::InterfaceCalled(subject))
            }
            (_, Some(class)) if class.flags.contains(Flags::EXPECT) => {
                (OfUse::ExpectClassAsFunction, OnUse::ExpectClassCalled(subject))
            }
            (_, Some(_)) => (OfUse::ResolutionToClassifier, OnUse::NoConstructor(subject)),
            _ if call.syntax == Syntax::Variable && self.names_function(call) => {
                (OfUse::FunctionCallExpected, OnUse::OnlyFunctions(subject))
            }
            _ => (OfUse::UnresolvedReference, OnUse::Undeclared(subject)),
        };
        self.error(
            call.error_span(),
            call.missing.filter(|_| selection.rank <= Rank::WrongReceiver).unwrap_or(code),
            message,
        );
    }

    pub(super) fn report_shape(
        &mut self,
        call: &Call<'a>,
        candidate: &Candidate<'a>,
        callable: &Callable,
        mapping: &Mapping,
        receivers: Rank,
        is_bounded: bool,
    ) {
        let span = call.error_span();
        if receivers == Rank::WrongReceiver {
            return self.error(
                span,
                call.missing.unwrap_or(OfUse::UnresolvedReferenceWrongReceiver),
                OnUse::Undeclared(call.subject()),
            );
        }
        if let Some(receiver) = candidate.receiver.or(candidate.dispatch).filter(|_| receivers == Rank::UnsafeCall) {
            self.error(call.dot, OfUse::UnsafeCall, OnUse::NullableReceiver(receiver.ty.into()));
        }
        for (arg, _) in call.args.iter().zip(&mapping.params).filter(|(_, param)| param.is_none()) {
            match arg.name {
                Some(name) => self.error(
                    name.span,
                    OfUse::NamedParameterNotFound,
                    OnUse::UnknownParameter(callable.into(), name.name.into()),
                ),
                None => self.error(arg.span, OfUse::TooManyArguments, OnUse::TooManyArguments(callable.into())),
            }
        }
        if let Some(spread) = mapping.stray_spread {
            self.error(spread, OfUse::NonVarargSpread, OnUse::NothingToSpreadInto(callable.into()));
        }
        if !mapping.missing.is_empty() {
            self.error(
                span,
                OfUse::NoValueForParameter,
                OnUse::MissingArguments(callable.into(), Quoted::list(&mapping.missing)),
            );
        }
        if !call.type_args.is_empty() && call.type_args.len() != callable.type_params.len() {
            self.error(span, OfUse::WrongNumberOfTypeArguments, OnUse::OtherTypeParameters(callable.into()));
        } else if !is_bounded {
            self.error(span, OfUse::UpperBoundViolated, OnUse::OutOfBounds(callable.into()));
        }
    }

    pub(super) fn report_argument(&mut self, arg: &Argument<'a>, expected: Type) {
        let expected = self.solver.resolved(expected);
        let wanted = (!expected.contains(Contents::VARIABLE)).then(|| expected.into());
        let code =
            if expected.contains(Contents::CAPTURED) { OfUse::MemberProjectedOut } else { OfUse::ArgumentTypeMismatch };
        match &arg.kind {
            ArgumentKind::Value(value) => {
                let own = self.solver.resolved(value.ty).into();
                self.error(
                    arg.span,
                    code,
                    match wanted {
                        Some(wanted) => OnUse::ValueDoesNotFit(own, wanted),
                        None => OnUse::ValueDoesNotFitParameter(own),
                    },
                )
            }
            ArgumentKind::Literal(_) | ArgumentKind::Name(_) => {
                self.error(arg.span, code, wanted.map_or(OnUse::FunctionDoesNotFitParameter, OnUse::FunctionDoesNotFit))
            }
            ArgumentKind::Reference(reference) => return self.report_reference(reference),
        }
        self.fit_postponed(arg, Type::unknown(Gap::Error), Some(Default::default()));
    }

    /// No type argument can be the type of an error, so an extension of any type does not fit such a receiver.
    pub(super) fn report_erroneous_receiver(&mut self, call: &Call<'a>, callable: &Callable) {
        if matches!(&call.receiver, Receiver::Value(value) if value.ty == Type::unknown(Gap::Error))
            && callable.receiver.is_some_and(|ty| matches!(ty.kind(), TypeKind::Param(_)))
            && call.is_written
        {
            self.error(call.span, OfUse::UnresolvedReferenceWrongReceiver, OnUse::Undeclared(call.subject()));
        }
    }

    pub(super) fn report_usage(
        &mut self,
        call: &Call<'a>,
        candidate: &Candidate<'a>,
        callable: &Callable,
        fit: &Fit,
        rank: Rank,
    ) {
        let span = call.error_span();
        match rank {
            Rank::Invisible => self.error(span, OfUse::InvisibleReference, OnUse::Invisible(callable.into())),
            Rank::LacksModifier if call.syntax == Syntax::Infix => {
                self.error(span, OfUse::InfixModifierRequired, OnUse::NotInfix(callable.into()))
            }
            Rank::LacksModifier => {
                self.error(span, OfUse::OperatorModifierRequired, OnUse::NotOperator(callable.into()))
            }
            _ if !rank.is_success() => return,
            _ => {}
        }
        self.check_callable(callable, call.is_target, span);
        if rank.is_success() {
            self.check_callee(call, candidate, callable, &fit.params);
        }
        if matches!(call.receiver, Receiver::Super(..)) && callable.modality == Modality::Abstract {
            self.error(span, OfUse::AbstractSuperCall, OnUse::Abstract(callable.into()));
        }
        self.plugins_check_call(callable, span);
        let is_context = callable.name == name!("coroutineContext") && callable.package == name!("kotlin.coroutines");
        if (callable.flags.contains(Flags::SUSPEND) || is_context) && !self.scope.can_suspend {
            self.error(span, OfUse::IllegalSuspendFunctionCall, OnUse::Suspends(callable.name.into()));
        } else if callable.flags.contains(Flags::SUSPEND) {
            self.check_restricted_suspension(callable, [candidate.dispatch, candidate.receiver], span);
        }
        for receiver in [candidate.dispatch, candidate.receiver]
            .iter()
            .flatten()
            .filter(|value| matches!(value.kind, ValueKind::Implicit(_)))
        {
            self.check_dsl_scope(receiver, span);
            self.check_type_opt_in(receiver.declared, span);
        }
    }
}
