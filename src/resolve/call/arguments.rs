//! Turns the written forms of a call into a [`Call`]. That is K2's `CallInfo`. As with `ConeResolutionAtom`, an
//! ordinary argument is resolved before the callee is chosen, while lambdas and references wait for their parameter's
//! type.

use std::rc::Rc;

use super::{Argument, ArgumentKind, Call, Candidate, Receiver, Syntax, Target};
use crate::decl::Flags;
use crate::diagnostic::OfUse;
use crate::kotlin::Feature;
use crate::name;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::resolve::infer::FunctionLiteral;
use crate::resolve::value::{Expect, Value};
use crate::syntax::ast::{self, Annotation, Expr, ExprKind, Lambda, Span, TypeArgRef};
use crate::types::{Colour, Gap, Type};

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn named_call(&mut self, written: &'a ast::Call, extent: Span, expect: Expect) -> Value {
        let callee = &written.callee;
        self.with_receiver(callee, |this, receiver| {
            let syntax = if written.is_infix { Syntax::Infix } else { Syntax::Function };
            let mut call =
                Call { dot: callee.dot, extent, ..this.call(receiver, callee.name.name, callee.name.span, syntax) };
            this.add_arguments(&mut call, &callee.type_args, &written.args);
            this.perform(call, expect)
        })
    }

    pub(in crate::resolve) fn value_call(
        &mut self,
        callee: &'a Expr,
        type_args: &'a [TypeArgRef],
        args: &'a [ast::Argument],
        expect: Expect,
    ) -> Value {
        let callee = self.expr(callee, Expect::Any);
        let mut call = self.call(Receiver::None, name!("invoke"), callee.span, Syntax::Function);
        self.add_arguments(&mut call, type_args, args);
        let call = self.invocation(&call, callee, None).unwrap_or(call);
        self.perform(call, expect)
    }

    /// Calls a constructor of a supertype, of an enum or of the class itself.
    pub(in crate::resolve) fn delegating_call(&mut self, class: Type, span: Span, args: &'a [ast::Argument]) {
        let mut call = self.call(Receiver::None, name!("<init>"), span, Syntax::Function);
        call.is_written = false;
        call.missing = Some(OfUse::NoImplicitDefaultConstructorOnExpectClass);
        self.add_arguments(&mut call, &[], args);
        let Some(id) = class.class_id() else {
            self.abandon(&call, class.gap().unwrap_or(Gap::Error));
            return;
        };
        let constructors = self.lookup.members(id, call.name).iter();
        let candidates: Vec<_> = constructors
            .filter(|member| !self.lookup.view.is_hidden(&member.callable.annotations))
            .map(|member| Candidate { owner: Some(class), ..Candidate::of(Target::Member(member)) })
            .collect();
        let selection = self.select_among(&call, &candidates);
        self.conclude(call, selection, Expect::Statement);
    }

    /// Checks the arguments. The annotation itself is no call.
    pub(in crate::resolve) fn annotation_call(&mut self, class: Option<ClassId>, annotation: &'a Annotation) {
        if annotation.args.is_empty() {
            return;
        }
        let mut call = self.call(Receiver::None, name!("<init>"), annotation.ty.span, Syntax::Function);
        self.add_arguments(&mut call, &[], &annotation.args);
        // Java's annotations have methods instead of parameters.
        let is_java = |class| self.lookup.header(class).is_some_and(|it| it.flags.contains(Flags::JAVA));
        let constructor =
            class.filter(|class| !is_java(*class)).and_then(|class| self.lookup.constructors(class).first());
        match constructor {
            Some(member) => {
                self.commit_to(&call, &Candidate::of(Target::Member(member)), member);
                self.finish(call.group, Type::unit(), Expect::Any);
            }
            None => _ = self.abandon(&call, Gap::Error),
        }
    }

    fn add_arguments(&mut self, call: &mut Call<'a>, type_args: &'a [TypeArgRef], args: &'a [ast::Argument]) {
        call.type_args = type_args.iter().map(|arg| self.reader.type_argument(arg, &self.scope.types).ty()).collect();
        self.check_written_types();
        self.annotate_type_arguments(type_args);
        let arguments = args.iter().map(|arg| Argument {
            name: arg.name,
            is_spread: arg.is_spread,
            is_trailing: arg.is_trailing,
            ..self.argument(&arg.value)
        });
        call.args = arguments.collect();
    }

    /// Lambdas and references wait for the parameter's type.
    pub(in crate::resolve) fn argument(&mut self, expr: &'a Expr) -> Argument<'a> {
        let kind = match &expr.kind {
            ExprKind::Lambda(lambda) => ArgumentKind::Literal(Rc::new(self.lambda_literal(lambda, expr.span))),
            ExprKind::Call(call) if let Some(lambda) = self.suspend_lambda(call) => {
                let literal = self.lambda_literal(lambda, expr.span);
                ArgumentKind::Literal(Rc::new(FunctionLiteral { colour: Some(Colour::Suspend), ..literal }))
            }
            ExprKind::AnonymousFunction { decl, label } => {
                ArgumentKind::Literal(Rc::new(self.function_literal(*decl, *label, expr.span)))
            }
            ExprKind::Reference { receiver, nullable, name } => {
                ArgumentKind::Reference(Rc::new(self.reference(receiver.as_deref(), *nullable, *name)))
            }
            _ if self.contextual_name(expr).is_some() => ArgumentKind::Name(expr),
            _ => ArgumentKind::Value(self.expr(expr, Expect::Argument)),
        };
        Argument { name: None, is_spread: false, is_trailing: false, span: expr.span, kind }
    }

    /// The lambda of `suspend { }`, where that is no call.
    pub(in crate::resolve) fn suspend_lambda(&self, call: &'a ast::Call) -> Option<&'a Lambda> {
        let callee = &call.callee;
        let is_modifier = callee.name.name == name!("suspend")
            && callee.receiver.is_none()
            && callee.type_args.is_empty()
            && self.has_feature(Feature::SuspendModifiesLambdas);
        match &call.args[..] {
            [ast::Argument { is_trailing: true, value: Expr { kind: ExprKind::Lambda(lambda), .. }, .. }] => {
                is_modifier.then_some(&**lambda)
            }
            _ => None,
        }
    }

    /// A lambda, anonymous function or reference that is not an argument.
    pub(in crate::resolve) fn function_value(&mut self, expr: &'a Expr, expect: Expect) -> Value {
        let group = self.begin();
        let argument = self.argument(expr);
        if let Expect::Type(expected) = expect
            && let sam =
                self.lookup.sam_function_type(expected).filter(|_| matches!(argument.kind, ArgumentKind::Literal(_)))
            && self.tentatively(|this| this.fit_postponed(&argument, sam.unwrap_or(expected), None))
        {
            self.fit_postponed(&argument, sam.unwrap_or(expected), Some(Default::default()));
            let ty = self.finish(group, expected, Expect::Any);
            return Value::new(if self.solver.is_nullable(ty) { self.solver.not_null(ty) } else { ty }, expr.span);
        }
        let ty = self.fresh_variable(false);
        self.fit_postponed(&argument, ty, Some(Default::default()));
        Value::new(self.finish(group, ty, if expect == Expect::Argument { expect } else { Expect::Any }), expr.span)
    }
}
