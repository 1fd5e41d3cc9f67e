//! Blocks, local variables and destructuring. Follows `FirDeclarationsResolveTransformer`: a variable is in scope after
//! its initializer, and has that type unless one is written. Destructuring calls `componentN`, or reads properties by
//! name.

use super::call::{Call, Receiver, Syntax};
use super::value::{Expect, Value, ValueKind};
use super::{Exposure, Fact, Resolver};
use crate::decl::annotations::Targets;
use crate::diagnostic::{OfUse, OnUse};
use crate::syntax::ast::{
    Binding, Component, DeclId, DeclKind, Expr, Ident, Modifiers, Pattern, PropertyDecl, Span, Stmt, TypeRef,
};
use crate::types::{Gap, Type};
use crate::view::source::{TypeLevel, component_name};

impl<'a> Resolver<'a> {
    /// The value of the last statement. What the block declares stays in scope.
    pub(super) fn block(&mut self, statements: &'a [Stmt], span: Span, expect: Expect) -> Value {
        self.scope.block = span;
        let mut value = Value::new(Type::unit(), span);
        for (index, statement) in statements.iter().enumerate() {
            if self.flow.is_dead && index > 0 {
                self.report_unreachable(statement);
            }
            match statement {
                Stmt::Expr(expr) if index + 1 == statements.len() => value = self.expr(expr, expect),
                Stmt::Expr(expr) => _ = self.expr(expr, Expect::Statement),
                Stmt::Decl(id) => self.local_declaration(*id),
                Stmt::Destructure { annotations, entries, is_var, value } => {
                    self.annotate_part(annotations, Targets::all());
                    let value = self.expr(value, Expect::Any);
                    self.destructure(entries, value, *is_var);
                }
            }
        }
        value
    }

    fn report_unreachable(&mut self, statement: &Stmt) {
        let span = match statement {
            Stmt::Expr(expr) | Stmt::Destructure { value: expr, .. } => expr.span,
            Stmt::Decl(id) if matches!(self.ast.decl(*id).kind, DeclKind::Property(_)) => self.ast.decl(*id).name.span,
            Stmt::Decl(_) => return,
        };
        self.error(span, OfUse::UnreachableCode, OnUse::Unreachable);
    }

    fn local_declaration(&mut self, id: DeclId) {
        let decl = self.ast.decl(id);
        let annotated = (self.scope.enclosing.clone(), self.scope.suppressed_findings.clone());
        match &decl.kind {
            DeclKind::Property(property) => {
                self.annotate_declaration(id);
                self.local_variable(decl.name, decl.modifiers, property);
            }
            DeclKind::Function(_) => self.local_function(id),
            DeclKind::Class(_) => _ = self.local_class(id, None),
            DeclKind::TypeAlias(target) => {
                let ty = self.scoped(|this| {
                    this.scope.types = this.reader.with_type_params(id, &this.scope.types);
                    this.written_type(target)
                });
                self.scope.types.push(TypeLevel::LocalAlias(decl.name.name, self.reader.own_type_params(id), ty));
            }
            _ => {}
        }
        (self.scope.enclosing, self.scope.suppressed_findings) = annotated;
    }

    fn local_variable(&mut self, name: Ident, modifiers: Modifiers, property: &'a PropertyDecl) {
        if let Some(initializer) = &property.initializer {
            self.initialized_variable(name, property.ty.as_ref(), initializer, property.is_var);
            return;
        }
        let written = property.ty.as_ref().map(|written| self.written_type(written));
        written.inspect(|ty| self.check_declared_type(*ty, name.span));
        let delegated =
            property.delegate.as_ref().map(|delegate| self.delegate(delegate, written, Type::null(), property.is_var));
        let ty = written
            .unwrap_or_else(|| self.inferred_local(name, delegated.unwrap_or_else(|| Type::unknown(Gap::NotInferred))));
        let id = self.declare(name, ty, property.is_var);
        self.variables[id].is_delegated = delegated.is_some();
        if delegated.is_none() && !modifiers.contains(Modifiers::LATEINIT) {
            self.flow.unassigned.push(id);
        }
    }

    pub(super) fn initialized_variable(
        &mut self,
        name: Ident,
        written: Option<&'a TypeRef>,
        initializer: &'a Expr,
        is_var: bool,
    ) -> usize {
        let written = written.map(|written| self.written_type(written));
        written.inspect(|ty| self.check_declared_type(*ty, name.span));
        let first_site = self.outcome.sites.len();
        let value = match written {
            Some(ty) => self.expr_of_type(initializer, ty, OfUse::InitializerTypeMismatch),
            None => self.initializer(initializer),
        };
        let alias = self.alias_of_value(initializer).filter(|_| written.is_none());
        let ty = written.unwrap_or_else(|| self.inferred_local(name, value.declared));
        let id = self.declare(name, ty, is_var);
        self.variables[id].alias = alias;
        if written.is_none() && alias.is_none() {
            self.variables[id].possible_alias = self.alias_within(ty, first_site);
        }
        let place = self.variables[id].place;
        match self.own_place(&value).filter(|_| written.is_none()) {
            Some(source) => self.share(id, source),
            None if is_var && value.ty != value.declared && value.ty != ty => self.add_casts(&[(place, value.ty)]),
            None => {}
        }
        if !is_var || self.own_place(&value).is_some() {
            self.remember_implications(self.variables[id].place, &value);
        }
        id
    }

    /// Lets a new variable have the smart casts of its initializer, now and later.
    fn share(&mut self, id: usize, source: super::flow::Place) {
        if !self.places.can_change(source) && !self.variables[id].is_var {
            self.variables[id].place = source;
            return;
        }
        self.alias(self.variables[id].place, source);
    }

    pub(super) fn alias(&mut self, place: super::flow::Place, source: super::flow::Place) {
        let cast = self.flow.cast_of(source);
        self.flow.casts.extend(cast.map(|cast| (place, cast)));
        self.flow.aliases.push((place, source));
    }

    pub(super) fn remember_implications(&mut self, place: super::flow::Place, value: &Value) {
        let mut value = *value;
        if let (ValueKind::SafeCall, Some(member)) = (value.kind, value.place) {
            let mut implied = value.implications.map(|id| self.implications[id as usize].clone()).unwrap_or_default();
            implied.when_not_null.push((member, Type::any()));
            value = self.implying(value, implied);
        }
        self.flow.conditions.extend(value.implications.map(|id| (place, id)));
    }

    fn inferred_local(&mut self, name: Ident, ty: Type) -> Type {
        let ty = self.solver.approximate_local(self.solver.resolved(ty));
        self.check_declared_type(ty, name.span);
        self.record(name.span, Fact::Inferred { name: name.name, ty, exposure: Exposure::Local });
        ty
    }

    pub(super) fn bind_loop_variable(&mut self, pattern: &'a Pattern, element: Value) {
        match pattern {
            Pattern::Single(binding) => self.bind_value(binding, element, false, OfUse::TypeMismatch),
            Pattern::Destructure { entries, .. } => self.destructure(entries, element, false),
        }
    }

    fn bind_value(&mut self, binding: &'a Binding, value: Value, is_var: bool, mismatch: OfUse) {
        self.annotate_binding(binding);
        let ty = match &binding.ty {
            Some(written) => {
                let ty = self.written_type(written);
                self.require(&value, ty, mismatch);
                self.lower_value(&value, ty);
                ty
            }
            None => self.inferred_local(binding.name, value.ty),
        };
        self.declare(binding.name, ty, is_var);
    }

    pub(super) fn destructure(&mut self, entries: &'a [Binding], whole: Value, is_var: bool) {
        for (entry, number) in entries.iter().zip(1..) {
            let property = match entry.source {
                Component::None => continue,
                Component::Property(property) => Some(property),
                Component::Short if self.lookup.view.settings.destructures_by_name => Some(entry.name),
                Component::Short | Component::Positional => None,
            };
            let call = match property {
                Some(property) => self.call(Receiver::Value(whole), property.name, property.span, Syntax::Variable),
                None => Call {
                    missing: Some(OfUse::ComponentFunctionMissing),
                    dot: whole.span,
                    ..self.convention(whole, component_name(number), entry.name.span)
                },
            };
            let part = self.perform(call, Expect::Any);
            self.bind_value(entry, part, is_var, OfUse::ComponentFunctionReturnTypeMismatch);
        }
    }
}
