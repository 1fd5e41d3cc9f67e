//! Bare names that are found through the type that is expected of them. Follows `ContextSensitiveResolutionUtils`: a
//! name that the scope does not explain is looked up in that type's class, as an enum entry is.

use super::Resolver;
use super::call::{Rank, Receiver};
use super::value::{Expect, Value};
use crate::name::ClassId;
use crate::syntax::ast::{Access, Expr, ExprKind, TypeRef, TypeRefKind};
use crate::types::{Type, variable_of};
use crate::view::source::TypeLevel;

impl<'a> Resolver<'a> {
    /// The expression, if it is a bare name that the scope does not explain.
    pub(super) fn contextual_name(&mut self, expr: &'a Expr) -> Option<&'a Access> {
        let ExprKind::Name(access) = &expr.kind else { return None };
        if !self.lookup.view.settings.has_contextual_names || access.receiver.is_some() {
            return None;
        }
        let rank = self.select(&self.variable_access(access, Receiver::None)).rank();
        (rank <= Rank::WrongReceiver || rank == Rank::Invisible).then_some(access)
    }

    /// Resolves a value that is compared with one of type `other`, or passed for it.
    pub(super) fn expr_beside(&mut self, expr: &'a Expr, other: Type) -> Value {
        // A call whose result nothing else tells is an `Any?` there.
        let expect =
            if matches!(expr.kind, ExprKind::Call(_)) { Expect::Type(Type::nullable_any()) } else { Expect::Any };
        self.contextual_value(expr, other).unwrap_or_else(|| self.expr(expr, expect))
    }

    pub(super) fn contextual_value(&mut self, expr: &'a Expr, expected: Type) -> Option<Value> {
        let access = self.contextual_name(expr)?;
        self.contexts(expected).into_iter().find_map(|class| {
            let call = self.variable_access(access, Receiver::Class(class));
            let selection = self.select(&call);
            selection.is_success().then(|| self.conclude(call, selection, Expect::Any))
        })
    }

    /// Brings the nested class into scope that a tested type's bare name means for this subject.
    pub(super) fn admit_contextual_type(&mut self, written: &TypeRef, subject: Type) {
        if self.lookup.view.settings.has_contextual_names
            && let TypeRefKind::Path(path) = &written.kind
            && let Some(name) = path.first().map(|segment| segment.name.name)
            && self.reader.named(&self.scope.types, name).is_none()
            && let Some(id) = self.contexts(subject).into_iter().find_map(|it| self.lookup.nested_classifier(it, name))
        {
            self.scope.types.push(TypeLevel::Local(name, id));
        }
    }

    /// The type's class, and those around it that it extends.
    fn contexts(&self, ty: Type) -> Vec<ClassId> {
        let ty = self.solver.resolved(ty);
        let class = match variable_of(ty) {
            Some(id) => self.solver.constraints(id).find_map(|constraint| constraint.ty.class_id()),
            None => self.solver.class_types(ty).first().and_then(|ty| ty.class_id()),
        };
        let around = |inner: &ClassId| inner.outer().filter(|outer| self.solver.is_subclass(*inner, *outer));
        std::iter::successors(class, around).collect()
    }
}
