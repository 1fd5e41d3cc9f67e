//! Properties: initializers, accessors, backing fields and delegates. Follows `FirDeclarationsResolveTransformer` and
//! `FirDelegatedPropertyInferenceSession`: a delegate is inferred together with its `provideDelegate`, `getValue` and
//! `setValue`.

use itertools::Itertools;

use super::Resolver;
use super::call::{Argument, Call};
use super::classes::ClassScopes;
use super::value::{Expect, Value};
use crate::decl::Callable;
use crate::diagnostic::{OfUse, OnUse};
use crate::name::Name;
use crate::syntax::ast::{Body, DeclId, DeclKind, Expr, Ident, Modifiers, PropertyDecl};
use crate::types::{Bound, Gap, Type, TypeArg, variable_of};
use crate::view::SourceDecl;
use crate::{class_id, name};

impl<'a> Resolver<'a> {
    pub(super) fn property(
        &mut self,
        id: DeclId,
        property: &'a PropertyDecl,
        callable: &Callable,
        scopes: &ClassScopes<'a>,
    ) {
        let inferred =
            (callable.returns.is_none() || property.field.is_some()).then(|| self.infer_in_order(id, scopes));
        let Some(ty) = callable.returns.or(inferred) else { return };
        if property.ty.is_none() && property.constructor_param.is_none() && callable.returns.is_some() {
            self.record_inferred(id, ty);
        }
        if callable.returns.is_some() && (property.initializer.is_some() || property.delegate.is_some()) {
            self.in_header(id, callable, &scopes.initializers, |this| {
                property
                    .initializer
                    .as_ref()
                    .map(|initializer| this.expr_of_type(initializer, ty, OfUse::InitializerTypeMismatch));
                property
                    .delegate
                    .as_ref()
                    .map(|delegate| this.delegate(delegate, Some(ty), holder(callable, scopes), property.is_var));
            });
        }
        let gave_type = callable.returns.is_none() && property.initializer.is_none() && property.delegate.is_none();
        let span = self.ast.decl(id).span;
        for (accessor, returns) in
            [(property.getter.as_ref().filter(|_| !gave_type), ty), (property.setter.as_ref(), Type::unit())]
        {
            let Some(accessor) = accessor else { continue };
            self.in_callable(id, callable, &scopes.members, |this| {
                this.annotate_accessor(property, accessor);
                if accessor.modifiers.contains(Modifiers::INLINE) {
                    this.enter_inline_body(callable);
                }
                if callable.receiver.is_none() {
                    let field = this.declare(Ident { name: name!("field"), span }, ty, true);
                    this.variables[field].is_delegated = property.is_var;
                }
                accessor.param.as_ref().map(|param| this.declare(param.name, ty, false));
                accessor.body.iter().for_each(|body| this.body(body, Some(callable.name), returns, span));
            });
        }
    }

    pub(super) fn infer_property(
        &mut self,
        id: DeclId,
        property: &'a PropertyDecl,
        callable: &Callable,
        scopes: &ClassScopes<'a>,
    ) -> Type {
        let (written, initializer) = match property.field.as_deref() {
            Some((written, initializer)) => (written.as_ref(), initializer.as_ref()),
            None => (None, property.initializer.as_ref()),
        };
        if written.is_none() && initializer.is_none() && property.delegate.is_none() {
            return self.in_callable(id, callable, &scopes.members, |this| match &property.getter {
                Some(getter) if let Some(Body::Expr(body)) = &getter.body => {
                    this.annotate_accessor(property, getter);
                    this.expression_body(body, Some(callable.name))
                }
                _ => callable.returns.unwrap_or_else(|| Type::unknown(Gap::NotInferred)),
            });
        }
        self.in_header(id, callable, &scopes.initializers, |this| {
            let written = written.map(|written| this.written_type(written));
            let initial = initializer.map(|initializer| match written {
                Some(ty) => this.expr(initializer, Expect::Type(ty)).declared,
                None => this.initializer(initializer).declared,
            });
            let delegated = property
                .delegate
                .as_ref()
                .map(|delegate| this.delegate(delegate, None, holder(callable, scopes), property.is_var));
            written.or(initial).or(delegated).unwrap_or_else(Type::nothing)
        })
    }

    /// Where a property's explicit backing field is visible, the property has the field's type.
    pub(super) fn explicit_field_type(&mut self, callable: &Callable) -> Option<Type> {
        let source = SourceDecl::of(callable.origin).filter(|source| source.file == self.reader.file)?;
        let has_field =
            matches!(&self.ast.decl(source.decl).kind, DeclKind::Property(property) if property.field.is_some());
        let is_inside = || callable.owner.is_none_or(|owner| self.scope.classes().any(|class| class == owner));
        (has_field && is_inside()).then(|| self.implicit_type(source))
    }

    /// The type that `getValue` gives. The delegate is inferred together with its conventions.
    pub(super) fn delegate(&mut self, expr: &'a Expr, written: Option<Type>, holder: Type, is_var: bool) -> Type {
        let group = self.begin();
        let mut delegate = self.expr(expr, Expect::Argument);
        if let Some(id) = variable_of(delegate.ty) {
            // The written type still has a say in the arguments of a lambda's result.
            let lower = self.solver.constraints(id).filter(|it| it.bound == Bound::Lower).map(|it| it.ty);
            let lower: Vec<Type> = lower.filter(|ty| variable_of(*ty).is_none()).collect();
            let is_one_class = lower.iter().map(|ty| ty.class_id()).all_equal_value().is_ok_and(|it| it.is_some());
            let open = written.and(lower.first().copied()).filter(|_| is_one_class);
            open.inspect(|first| lower[1..].iter().for_each(|other| _ = self.solver.try_subtype(*other, *first)));
            delegate = delegate.with_type(open.unwrap_or_else(|| self.finish(group, delegate.ty, Expect::Any)));
        }
        delegate = delegate.with_type(self.solver.settle_literals(delegate.ty, None));
        let provide = self.delegate_call(delegate, name!("provideDelegate"), holder);
        let selection = self.select(&provide);
        if selection.is_success() {
            delegate = Value { span: expr.span, ..self.conclude(provide, selection, Expect::Argument) };
        }
        let set = |this: &mut Self, ty: Type| {
            let mut call = this.delegate_call(delegate, name!("setValue"), holder);
            call.args.push(Argument::of(Value::new(ty, expr.span)));
            this.perform(call, Expect::Statement);
        };
        // What can be written must be known before `getValue` settles for the delegate's initial value.
        written.filter(|_| is_var).inspect(|ty| set(self, *ty));
        let get = self.delegate_call(delegate, name!("getValue"), holder);
        let value = self.perform(get, written.map_or(Expect::Argument, Expect::Type));
        if is_var && written.is_none() {
            set(self, value.ty);
        }
        let ty = self.finish(group, value.ty, Expect::Any);
        let whole = self.solver.resolved(delegate.ty);
        // No type argument of `getValue` can be the type of an error.
        if written.is_none() && ty.gap() == Some(Gap::Error) && whole.class_id().is_some() && whole.gap() == ty.gap() {
            let message = OnUse::NoOverloadFits(name!("getValue").into());
            self.error(expr.span, OfUse::DelegateSpecialFunctionNoneApplicable, message);
        }
        written.inspect(|written| {
            self.require(&Value::new(ty, expr.span), *written, OfUse::DelegateSpecialFunctionReturnTypeMismatch)
        });
        ty
    }

    fn delegate_call(&self, delegate: Value, name: Name, holder: Type) -> Call<'a> {
        let property = Type::class(class_id!("kotlin.reflect/KProperty"), [TypeArg::Star]);
        Call {
            args: [holder, property].map(|ty| Argument::of(Value::new(ty, delegate.span))).into(),
            missing: Some(OfUse::DelegateSpecialFunctionMissing),
            ..self.convention(delegate, name, delegate.span)
        }
    }
}

/// What a delegate gets as `thisRef`.
fn holder(property: &Callable, scopes: &ClassScopes) -> Type {
    property.receiver.or(scopes.class).unwrap_or_else(Type::null)
}
