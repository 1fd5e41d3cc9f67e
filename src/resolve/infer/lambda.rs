//! Lambdas and anonymous functions: their shape as an argument, and their bodies. Follows `PostponedArgumentsAnalyzer`:
//! only its shape counts in choosing an overload, and its body waits until its parameters' types are known. In a
//! builder's lambda the outer variables stay open and collect constraints, as in `FirPCLAInferenceSession`.

use std::rc::Rc;

use super::{Group, Pending, Postponed};
use crate::diagnostic::OfUse;
use crate::kotlin::Version;
use crate::name::Name;
use crate::resolve::Resolver;
use crate::resolve::flow::Flow;
use crate::resolve::jumps::Frame;
use crate::resolve::plugins::PluginParameter;
use crate::resolve::scope::Role;
use crate::resolve::value::{Expect, Value};
use crate::syntax::ast::{Body, DeclId, DeclKind, Expr, ExprKind, FunctionDecl, Ident, Lambda, Pattern, Span, Stmt};
use crate::types::{Bound, Colour, FunctionKind, FunctionType, Gap, Marks, Solver, Type, TypeKind, variable_of};
use crate::{class_id, name};

#[derive(Clone)]
pub struct FunctionLiteral<'a> {
    pub syntax: Syntax<'a>,
    pub span: Span,
    /// If an annotation gives it one.
    pub colour: Option<Colour>,
    /// The written types. A lambda without an arrow has no list.
    pub receiver: Option<Type>,
    pub params: Option<Vec<Option<Type>>>,
    pub returns: Option<Type>,
}

#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    Lambda(&'a Lambda),
    /// With its own label.
    Function(&'a FunctionDecl, Option<Name>),
}

/// What the call that takes a lambda says about it.
#[derive(Clone, Copy, Default)]
pub struct Postponement {
    pub label: Option<Name>,
    pub call: Option<Span>,
    pub invocation: Invocation,
    /// Jumps and suspensions can leave it.
    pub is_inlined: bool,
    /// What the callee's contract says.
    pub promise: Option<Times>,
    pub plugins: PluginParameter,
}

/// How often a lambda is called in place. By default, any number of times.
#[derive(Clone, Copy, Default)]
pub struct Times {
    pub at_least_once: bool,
    pub at_most_once: bool,
}

impl Times {
    pub const ONCE: Self = Self { at_least_once: true, at_most_once: true };

    pub fn keeps(self, promised: Self) -> bool {
        (self.at_least_once || !promised.at_least_once) && (self.at_most_once || !promised.at_most_once)
    }
}

impl Postponement {
    /// Nothing, if it can be called after the call has ended.
    pub fn times(&self) -> Option<Times> {
        self.promise.or(self.is_inlined.then(Times::default))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Invocation {
    #[default]
    AnyTime,
    /// Only during the call.
    InPlace,
    /// At least once during the call.
    Surely,
}

impl FunctionLiteral<'_> {
    /// The type that it has where `expected` is wanted, if it has as many parameters.
    fn shaped_like(&self, expected: &FunctionType) -> Option<FunctionType> {
        let implicit = if matches!(self.syntax, Syntax::Lambda(_)) { expected.implicit_inputs() } else { 0 };
        let mut inputs = expected.inputs.clone();
        match &self.params {
            None if inputs.len() > implicit + 1 => return None,
            None => {}
            Some(params) if usize::from(self.receiver.is_some()) + params.len() + implicit != inputs.len() => {
                return None;
            }
            Some(params) => {
                let written = self.receiver.map(Some).into_iter().chain(params.iter().copied());
                inputs[implicit..]
                    .iter_mut()
                    .zip(written)
                    .for_each(|(input, written)| *input = written.unwrap_or(*input));
            }
        }
        let kind = FunctionKind::plain(self.colour.unwrap_or(expected.kind.colour));
        Some(FunctionType { kind, marks: expected.marks, inputs, returns: self.returns.unwrap_or(expected.returns) })
    }

    /// The type that it has by itself. `unwritten` stands for the types that it leaves out.
    fn own_shape(&self, unwritten: Type, returns: Type) -> FunctionType {
        let params = self.params.iter().flatten().map(|written| written.unwrap_or(unwritten));
        FunctionType {
            kind: FunctionKind::plain(self.colour.unwrap_or_default()),
            marks: Marks { has_receiver: self.receiver.is_some(), contexts: 0 },
            inputs: self.receiver.into_iter().chain(params).collect(),
            returns: self.returns.unwrap_or(returns),
        }
    }
}

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn lambda_literal(&mut self, lambda: &'a Lambda, span: Span) -> FunctionLiteral<'a> {
        let written = |pattern: &'a Pattern| match pattern {
            Pattern::Single(binding) => binding.ty.as_ref(),
            Pattern::Destructure { ty, .. } => ty.as_ref(),
        };
        let params = lambda
            .params
            .as_ref()
            .map(|params| params.iter().map(|param| written(param).map(|ty| self.written_type(ty))).collect());
        FunctionLiteral {
            syntax: Syntax::Lambda(lambda),
            span,
            colour: self.colour_of(&lambda.annotations),
            receiver: None,
            params,
            returns: None,
        }
    }

    pub(in crate::resolve) fn function_literal(
        &mut self,
        id: DeclId,
        label: Option<Name>,
        span: Span,
    ) -> FunctionLiteral<'a> {
        let DeclKind::Function(function) = &self.ast.decl(id).kind else {
            unreachable!("an anonymous function is a function")
        };
        self.annotate_anonymous_function(id, &function.params);
        let unwritten = (!matches!(function.body, Some(Body::Expr(_)))).then(Type::unit);
        FunctionLiteral {
            syntax: Syntax::Function(function, label),
            span,
            colour: self.colour_of(&self.ast.decl(id).annotations),
            receiver: function.receiver.as_ref().map(|ty| self.written_type(ty)),
            params: Some(
                function.params.iter().map(|param| param.ty.as_ref().map(|ty| self.written_type(ty))).collect(),
            ),
            returns: function.returns.as_ref().map(|ty| self.written_type(ty)).or(unwritten),
        }
    }

    pub(in crate::resolve) fn fit_literal(
        &mut self,
        literal: &Rc<FunctionLiteral<'a>>,
        expected: Type,
        commit: Option<Postponement>,
    ) -> bool {
        let expected = self.solver.resolved(expected);
        let function = match expected.as_function() {
            _ if let Some(id) = variable_of(expected) => {
                let any_function = Type::generic(class_id!("kotlin/Function"), [Type::nothing()]);
                if self.function_bound(id).is_none() && !self.solver.could_be_subtype(any_function, expected) {
                    return false;
                }
                None
            }
            _ if matches!(expected.kind(), TypeKind::Unknown(_) | TypeKind::Dynamic) => {
                Some(literal.own_shape(expected, expected))
            }
            wanted => {
                let shape = match wanted {
                    Some(wanted) => literal.shaped_like(&wanted),
                    None => Some(literal.own_shape(Type::nothing(), self.fresh_variable(false))),
                };
                match shape {
                    Some(shape) if self.solver.try_subtype(shape.to_type(), expected) => Some(shape),
                    _ => return false,
                }
            }
        };
        if let Some(postponement) = commit {
            let argument = Postponed::Literal(literal.clone(), postponement, self.flow.clone());
            self.pending.push(Pending { argument, expected, function, scope: self.scope.clone() });
        }
        true
    }

    /// Decides the type of a lambda of which only a type variable is expected. `known` is a bound of that variable.
    pub(super) fn assume_function_type(
        &mut self,
        literal: &FunctionLiteral<'a>,
        expected: Type,
        known: Option<FunctionType>,
    ) -> FunctionType {
        let returns = self.fresh_variable(false);
        let shape = known.and_then(|known| literal.shaped_like(&FunctionType { returns, ..known }));
        let function = shape.unwrap_or_else(|| literal.own_shape(Type::unknown(Gap::NotInferred), returns));
        if literal.returns.is_some() {
            self.solver.equate(returns, function.returns);
        }
        self.solver.is_subtype(function.to_type(), expected);
        function
    }

    pub(super) fn analyze_literal(
        &mut self,
        literal: &FunctionLiteral<'a>,
        function: &FunctionType,
        call: Postponement,
        start: Flow,
        group: Group,
    ) {
        let returns = self.solver.resolved(function.returns);
        let wants_unit = returns.lower() == Type::unit()
            || variable_of(returns).is_some_and(|id| {
                self.solver.constraints(id).any(|it| it.bound != Bound::Lower && it.ty.lower() == Type::unit())
            });
        let known = if wants_unit {
            Some(Type::unit())
        } else {
            Some(returns).filter(|ty| Solver::is_proper(*ty, group.first))
        };
        let is_blind = returns.is_unknown() && returns.gap() != Some(Gap::Error);
        let after_call = std::mem::replace(&mut self.flow, start);
        let is_deferred = call.invocation == Invocation::AnyTime && !is_blind;
        if is_deferred {
            self.enter_body(literal.span);
        }
        let call = if is_blind { Postponement { is_inlined: true, promise: Some(Times::ONCE), ..call } } else { call };
        self.scope.can_suspend &= call.is_inlined;
        self.scope.can_suspend |= function.kind.colour == Colour::Suspend || is_blind;
        if function.kind.colour == Colour::Suspend {
            self.scope.suspending = literal.span.start;
        }
        self.plugins_enter_lambda((!returns.is_unknown()).then_some(function.kind.colour), &call);
        if !call.promise.is_some_and(|times| times.at_most_once) {
            self.forget_assigned_in(literal.span, false);
        }
        let start = self.flow.clone();
        let frame = self.scoped(|this| this.literal_body(literal, function, call, known));
        let Frame { results, has_empty_return, open, pending, exits, .. } = std::mem::take(&mut self.frames[frame]);
        exits.into_iter().for_each(|exit| self.merge(exit));
        let end = std::mem::replace(&mut self.flow, after_call);
        if !is_deferred && !end.is_dead {
            self.forget_assigned_in(literal.span, true);
        }
        if call.invocation == Invocation::Surely {
            // The compiler lets no smart cast out of a lambda.
            self.flow.continue_after(&end, &start);
        }
        self.open.extend(open);
        self.pending.extend(pending);
        for result in &results {
            self.require(result, returns, OfUse::ReturnTypeMismatch);
            self.lower_value(result, returns);
        }
        if wants_unit || has_empty_return || (known.is_none() && results.is_empty()) {
            self.require(&Value::new(Type::unit(), literal.span), returns, OfUse::ReturnTypeMismatch);
        }
    }

    /// Returns the frame with the results.
    fn literal_body(
        &mut self,
        literal: &FunctionLiteral<'a>,
        function: &FunctionType,
        call: Postponement,
        returns: Option<Type>,
    ) -> usize {
        let (label, passing) = (call.label, Some(call));
        self.note_type(literal.span, function.to_type());
        let inputs: Vec<Type> =
            function.inputs.iter().map(|ty| self.solver.approximate_local(self.solver.resolved(*ty))).collect();
        for (index, input) in inputs.iter().enumerate() {
            let warning = match index < function.implicit_inputs() {
                true => OfUse::MissingDependencyClassInLambdaReceiver,
                false => OfUse::MissingDependencyClassInLambdaParameter,
            };
            self.check_outer_class_exists(*input, literal.span, warning, Version::language(2, 1));
        }
        match literal.syntax {
            Syntax::Lambda(lambda) => {
                let label = lambda.label.or(label);
                self.annotate_lambda(lambda);
                self.lambda_parameters(lambda, function, &inputs, label, literal.span);
                let frame = self.enter_frame(Frame { label, is_lambda: true, passing, returns, ..Frame::default() });
                self.lambda_statements(&lambda.body, literal.span, frame);
                frame
            }
            Syntax::Function(written, own) => {
                let label = own.or(label);
                let (receiver, params) = inputs.split_at(inputs.len() - written.params.len());
                receiver.iter().for_each(|ty| self.add_receiver(*ty, label, Role::Extension, literal.span));
                written.params.iter().zip(params).for_each(|(param, ty)| _ = self.declare(param.name, *ty, false));
                let frame = self.enter_frame(Frame {
                    label,
                    passing,
                    returns: literal.returns.or(returns),
                    ..Frame::default()
                });
                match &written.body {
                    Some(Body::Expr(expr)) => self.result(frame, expr),
                    Some(Body::Block(statements)) => _ = self.block(statements, literal.span, Expect::Statement),
                    None => {}
                }
                frame
            }
        }
    }

    fn lambda_parameters(
        &mut self,
        lambda: &'a Lambda,
        function: &FunctionType,
        inputs: &[Type],
        label: Option<Name>,
        span: Span,
    ) {
        let (implicit, params) = inputs.split_at(function.implicit_inputs());
        for (index, ty) in implicit.iter().enumerate() {
            self.check_declared_type(*ty, span);
            match index < function.marks.contexts.into() {
                true => self.add_context(None, *ty),
                false => self.add_receiver(*ty, label, Role::Extension, span),
            }
        }
        // A lambda whose call we cannot resolve may have a receiver and an `it`. After an error it has neither.
        let is_blind = |ty: &Type| {
            ty.is_unknown() && ty.gap() != Some(Gap::Error) && (inputs.is_empty() || lambda.params.is_some())
        };
        let blind = Some(function.returns).filter(is_blind);
        if let Some(unknown) = blind {
            self.add_receiver(unknown, label, Role::Extension, span);
        }
        let Some(patterns) = &lambda.params else {
            params.first().copied().or(blind).map(|ty| self.declare(Ident { name: name!("it"), span }, ty, false));
            return;
        };
        for (pattern, ty) in patterns.iter().zip(params) {
            match pattern {
                Pattern::Single(binding) => _ = self.declare(binding.name, *ty, false),
                Pattern::Destructure { entries, .. } => {
                    let whole =
                        self.with_members(Value::new(*ty, entries.first().map_or(span, |entry| entry.name.span)));
                    self.destructure(entries, whole, false);
                }
            }
        }
    }

    fn lambda_statements(&mut self, statements: &'a [Stmt], span: Span, frame: usize) {
        let (last, leading) = match statements.split_last() {
            Some((Stmt::Expr(last), leading)) if has_value(last) => (Some(last), leading),
            _ => (None, statements),
        };
        self.block(leading, span, Expect::Statement);
        let Frame { returns, has_empty_return, .. } = self.frames[frame];
        match last {
            Some(last) if has_empty_return || returns == Some(Type::unit()) => _ = self.expr(last, Expect::Unit),
            Some(last) => {
                self.result(frame, last);
                // A plain `return` inside the last statement also makes that a statement.
                if self.frames[frame].has_empty_return {
                    self.frames[frame].results.pop();
                }
            }
            None => self.frames[frame].has_empty_return |= !self.flow.is_dead,
        }
    }
}

fn has_value(statement: &Expr) -> bool {
    !matches!(statement.kind, ExprKind::Assign { .. } | ExprKind::Loop(_))
}
