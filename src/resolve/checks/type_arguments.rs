//! What inference has chosen, once a whole declaration is complete. Follows `FirReifiedChecker`,
//! `FirWhenReturnTypeChecker` and `EmptyIntersectionTypeChecker`. A reified argument must be a single class that exists
//! at run time, or itself reified.

use std::sync::Arc;

use itertools::Itertools;

use crate::class_id;
use crate::decl::{Callable, ClassKind, TypeParamDecl};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Version;
use crate::resolve::infer::Uninformed;
use crate::resolve::scope::{Enclosing, Scope};
use crate::resolve::{Fact, Resolver};
use crate::syntax::ast::Span;
use crate::types::{Bound, Contents, Solver, Substitution, Type, TypeKind, Types, variable_of};

/// A generic call or a branching expression, whose types may still be open.
pub struct Inference<'a> {
    span: Span,
    scope: Scope<'a>,
    callee: Option<(Arc<Callable>, Types)>,
    result: Type,
}

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn await_arguments(
        &mut self,
        callee: &Arc<Callable>,
        substitution: &Substitution,
        result: Type,
        span: Span,
    ) {
        if !callee.type_params.is_empty() {
            let arguments = callee.type_params.iter().map(|decl| substitution.apply(Type::param(decl.param))).collect();
            let callee = Some((callee.clone(), arguments));
            self.inferences.push(Inference { span, scope: self.scope.clone(), callee, result });
        }
    }

    pub(in crate::resolve) fn await_branches(&mut self, result: Type, span: Span) {
        if self.warns(OfUse::InferredInvisibleWhenTypeWarning) {
            self.inferences.push(Inference { span, scope: self.scope.clone(), callee: None, result });
        }
    }

    pub(in crate::resolve) fn check_inference(&mut self, Inference { span, scope, callee, result }: Inference<'a>) {
        self.within(scope, |this| {
            let Some((callee, arguments)) = callee else {
                return this.check_visible(result, span, OfUse::InferredInvisibleWhenTypeWarning);
            };
            for (decl, argument) in callee.type_params.iter().zip(arguments) {
                this.check_type_argument(&callee, decl, argument, span);
            }
        });
    }

    fn check_type_argument(&mut self, callee: &Callable, decl: &TypeParamDecl, argument: Type, span: Span) {
        let ty = self.solver.resolved(argument);
        self.note_type(span, ty);
        self.check_type_opt_in(ty, span);
        if decl.reified {
            let ty = self.solver.approximate_local(ty);
            self.check_reified(callee, ty, span);
        }
        let Some(variable) = variable_of(argument) else { return };
        if let Some(&Uninformed { is_sure, is_nested, .. }) = self.uninformed.iter().find(|it| it.id == variable) {
            let message = OnUse::NotInferred(decl.param.name.into(), callee.name.into());
            if !is_sure {
                return self.suspect(span, OfUse::CannotInferParameterType, message);
            }
            if !is_nested {
                self.record(span, Fact::Broken);
            }
            return self.error(span, OfUse::CannotInferParameterType, message);
        }
        if self.solver.lacks_input(variable) {
            self.record(span, Fact::Broken);
            let message = OnUse::UnrelatedInputs(callee.name.into());
            return self.error(span, OfUse::TypeInferenceOnlyInputTypesError, message);
        }
        if !self.minds_warnings() {
            return;
        }
        self.check_upper_bounds_meet(variable, span);
        if decl.reified {
            self.check_visible(ty, span, OfUse::InferredInvisibleReifiedTypeArgumentWarning);
        } else if callee.params.iter().any(|param| param.vararg_element == Some(Type::param(decl.param))) {
            self.check_visible(ty, span, OfUse::InferredInvisibleVarargTypeArgumentWarning);
        } else if callee.returns.is_some_and(|returns| mentions_param(returns, decl))
            // The compiler takes the array of a `vararg` for an operand that has the type.
            && !callee.params.iter().filter_map(|param| param.vararg_element).any(|it| mentions_param(it, decl))
            && self.is_joined(variable, ty)
        {
            self.check_visible(ty, span, OfUse::InferredInvisibleReturnTypeWarning);
        }
    }

    fn check_reified(&mut self, callee: &Callable, ty: Type, span: Span) {
        match ty.kind() {
            TypeKind::Intersection(_) => {
                let code = match self.lookup.view.settings.enforces(Version::language(2, 3)) {
                    true => OfUse::TypeIntersectionAsReifiedError,
                    false => OfUse::TypeIntersectionAsReifiedWarning,
                };
                self.error(span, code, OnUse::ReifiedIntersection(callee.name.into(), ty.into()));
            }
            TypeKind::Param(param) => {
                if !self.scope.enclosing.iter().any(|level| matches!(level, Enclosing::Reified(own) if own == param)) {
                    self.error(
                        span,
                        OfUse::TypeParameterAsReified,
                        OnUse::ReifiedErased(callee.name.into(), ty.into()),
                    );
                }
            }
            TypeKind::Class(class) if class.id == class_id!("kotlin/Array") => {
                class
                    .args
                    .iter()
                    .filter_map(|arg| arg.ty())
                    .for_each(|element| self.check_reified(callee, element, span));
            }
            _ if ty == Type::nothing() => {
                self.error(
                    span,
                    OfUse::ReifiedTypeForbiddenSubstitution,
                    OnUse::ReifiedForbidden(callee.name.into(), ty.into()),
                );
            }
            _ => self.check_runtime_type(ty, span, OfUse::JsNoRuntimeInterfaceAsReifiedTypeArgument),
        }
    }

    fn check_upper_bounds_meet(&mut self, variable: u32, span: Span) {
        let upper =
            self.solver.constraints(variable).filter(|it| it.bound == Bound::Upper && Solver::is_proper(it.ty, 0));
        let upper: Vec<_> = upper.filter(|it| it.ty.class_id().is_some()).filter_map(|it| self.bounds(it.ty)).collect();
        let Some([left, right]) = upper.iter().array_combinations().find(|[left, right]| left.excludes(right)) else {
            return;
        };
        let code = match [left, right].iter().any(|it| it.any(|info| info.class.kind == ClassKind::Interface)) {
            true => OfUse::InferredTypeVariableIntoPossibleEmptyIntersection,
            false => OfUse::InferredTypeVariableIntoEmptyIntersectionWarning,
        };
        self.error(span, code, OnUse::EmptyIntersection(left.ty.into(), right.ty.into()));
    }

    /// Whether no operand has brought the type in.
    fn is_joined(&self, variable: u32, ty: Type) -> bool {
        let lower = || self.solver.constraints(variable).filter(|it| it.bound == Bound::Lower && !it.ty.is_bottom());
        lower().filter(|it| it.ty != ty).map(|it| it.ty).unique().count() > 1
    }

    fn check_visible(&mut self, ty: Type, span: Span, code: OfUse) {
        if let Some(class) = self.solver.resolved(ty).class_id().filter(|id| !self.reader.is_visible(*id)) {
            self.error(span, code, OnUse::InvisibleInferred(class.into()));
        }
    }
}

fn mentions_param(ty: Type, decl: &TypeParamDecl) -> bool {
    ty.any_part(Contents::PARAM, &mut |part| *part.kind() == TypeKind::Param(decl.param))
}
