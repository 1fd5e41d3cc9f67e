//! The hooks through which compiler plugins check code, as with K2's `FirAdditionalCheckersExtension`. The rest of
//! `resolve` calls only these, and each plugin has one file behind them.
//!
//! What a plugin declares is behind the hooks of `view/plugins`, and its function types are rows of
//! [`Colour`](crate::types::Colour).

mod compose;
mod marks;
mod serialization;

use self::compose::{Bar, Composing};
use super::Resolver;
use super::classes::ClassScopes;
use super::infer::Postponement;
use crate::decl::{Callable, Class, ClassKind};
use crate::syntax::ast::{Accessor, ClassDecl, DeclId, Ident, Span};
use crate::types::Colour;
use crate::view::ClassInfo;

/// What the plugins know of a place in a body.
#[derive(Clone, Copy, Default)]
pub struct PluginScope {
    composing: Composing,
    /// It is inlined into a lambda that is marked `@DisallowComposableCalls`.
    is_barred: bool,
    /// The call of `runCatching` into which it is inlined.
    catching: Option<Span>,
}

/// What they know of a parameter that inlines its lambda.
#[derive(Clone, Copy, Default)]
pub struct PluginParameter {
    bar: Option<Bar>,
}

impl PluginParameter {
    pub fn of(callee: &Callable, index: usize) -> Self {
        Self { bar: Bar::of(callee, index) }
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn plugins_enter_callable(&mut self, callable: &Callable) {
        self.enter_composable_callable(callable);
    }

    pub(super) fn plugins_enter_accessor(&mut self, accessor: &Accessor) {
        self.enter_composable_accessor(accessor);
    }

    /// `colour` is absent if the call that takes the lambda is not resolved.
    pub(super) fn plugins_enter_lambda(&mut self, colour: Option<Colour>, passing: &Postponement) {
        self.enter_composable_lambda(colour, passing);
    }

    /// A parameter of the inline function around it is called, whose type does not bar composable calls.
    pub(super) fn plugins_check_invocation(&mut self, parameter: Ident) {
        self.check_barred_invocation(parameter);
    }

    /// Once all of it is resolved.
    pub(super) fn plugins_check_file(&mut self) {
        self.doubt_appliers();
    }

    pub(super) fn plugins_check_call(&mut self, callee: &Callable, span: Span) {
        self.check_composable_call(callee, span);
    }

    pub(super) fn plugins_check_override(&mut self, id: DeclId, member: &Callable, class: &ClassInfo) {
        self.check_composable_override(id, member, class);
    }

    pub(super) fn plugins_check_class(
        &mut self,
        id: DeclId,
        body: &'a ClassDecl,
        class: &Class,
        scopes: &ClassScopes<'a>,
    ) {
        self.check_serializable_class(id, body, class, scopes);
        self.check_marked_class(id, class);
    }

    fn superclass_of(&self, class: &Class) -> Option<&'a Class> {
        class.supertypes.iter().filter_map(|ty| self.class_of(*ty)).find(|it| it.kind == ClassKind::Class)
    }
}
