//! The implicit receivers that a call may not use. Follows `CheckDslScopeViolation` and `FirSuspendCallChecker`. A DSL
//! marker hides each outer receiver that shares it with a closer one, and a receiver with `@RestrictsSuspension` allows
//! only its own suspending functions.

use crate::class_id;
use crate::decl::{Callable, Class, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::name::ClassId;
use crate::resolve::scope::{Implicit, Role};
use crate::resolve::value::{Value, ValueKind};
use crate::resolve::{Fact, Resolver};
use crate::syntax::ast::Span;
use crate::types::Type;

impl<'a> Resolver<'a> {
    /// Keeps the annotations that a written type puts on the receiver of a function or lambda.
    pub(in crate::resolve) fn mark_receiver(&mut self, owner: Span, annotations: &[ClassId]) {
        if !annotations.is_empty() {
            self.receiver_annotations.insert(owner.start, annotations.into());
        }
    }

    pub(in crate::resolve) fn check_dsl_scope(&mut self, receiver: &Value, span: Span) {
        let closer: Vec<Value> = self.scope.receivers().take_while(|other| other.place != receiver.place).collect();
        if closer.is_empty() {
            return;
        }
        let markers = self.dsl_markers(receiver);
        if !markers.is_empty()
            && closer.iter().any(|other| self.dsl_markers(other).iter().any(|marker| markers.contains(marker)))
        {
            self.record(span, Fact::Broken);
            self.error(span, OfUse::DslScopeViolation, OnUse::HiddenReceiver(receiver.ty.into()));
        }
    }

    fn dsl_markers(&self, receiver: &Value) -> Vec<ClassId> {
        let of_use = match receiver.kind {
            ValueKind::Implicit(owner) => self.receiver_annotations.get(&owner),
            _ => None,
        };
        let of_classes = self.classes_above(receiver.ty).flat_map(|class| &class.annotations.classes);
        let is_marker = |id: &ClassId| self.lookup.header(*id).is_some_and(|it| it.flags.contains(Flags::DSL_MARKER));
        let mut marks: Vec<ClassId> = of_use.into_iter().flatten().copied().collect();
        let mut next = 0;
        while let Some(&id) = marks.get(next) {
            next += 1;
            let alias = self.lookup.alias(id).map(|alias| &alias.annotations);
            let further = alias.iter().flat_map(|it| it.classes.iter().chain(&it.of_expansion));
            marks.extend(further.filter(|id| !marks.contains(id)).collect::<Vec<_>>());
        }
        of_classes.copied().chain(marks).filter(is_marker).collect()
    }

    /// `receivers` are the dispatch and the extension receiver of a suspending call.
    pub(in crate::resolve) fn check_restricted_suspension(
        &mut self,
        callee: &Callable,
        receivers: [Option<Value>; 2],
        span: Span,
    ) {
        // These pass a receiver as an argument.
        if callee.name == "invoke" || !callee.contexts.is_empty() {
            return;
        }
        let restricts = |ty: Type| {
            self.classes_above(ty).any(|it| it.annotations.has(class_id!("kotlin.coroutines/RestrictsSuspension")))
        };
        let own = self.scope.implicits.iter().find_map(|level| match level {
            Implicit::Receiver { value, role: Role::Extension, .. } => {
                (value.kind == ValueKind::Implicit(self.scope.suspending)).then_some(*value)
            }
            _ => None,
        });
        let is = |receiver: Option<Value>, other: Option<Value>| {
            receiver.zip(other).is_some_and(|(receiver, other)| receiver.place == other.place)
        };
        let is_foreign = |it: &Option<Value>| !is(*it, own) && !is(*it, self.instance(None));
        let foreign = receivers.into_iter().filter(is_foreign).flatten().find(|it| restricts(it.ty));
        let is_allowed = is(receivers[0], own) || (is(receivers[1], own) && callee.receiver.is_some_and(restricts));
        if let Some(scope) = foreign.or_else(|| own.filter(|own| !is_allowed && restricts(own.ty))) {
            let message = OnUse::RestrictedSuspension(callee.name.into(), scope.ty.into());
            self.error(span, OfUse::IllegalRestrictedSuspendingFunctionCall, message);
        }
    }

    /// The classes of a type, with all that they extend.
    fn classes_above(&self, ty: Type) -> impl Iterator<Item = &'a Class> {
        let shapes = self.solver.class_types(ty).into_iter().filter_map(|ty| self.solver.shape(ty.class_id()?));
        shapes.flat_map(|shape| &shape.ancestors).filter_map(|(id, _)| self.lookup.header(*id).map(|it| &**it))
    }
}
