//! Assigning a property, and initializing one from a lambda. Follows `FirReassignmentAndInvisibleSetterChecker` and
//! `FirPropertyInitializationAnalyzer`. A `val` is assigned exactly once, and a `var` only where its setter is visible.

use super::markers::USAGE;
use crate::decl::{Callable, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::resolve::Resolver;
use crate::resolve::scope::Enclosing;
use crate::resolve::value::Value;
use crate::syntax::ast::{DeclKind, Modifiers, Span};
use crate::view::SourceDecl;

impl Resolver<'_> {
    pub(in crate::resolve) fn check_assignment(&mut self, property: &Callable, dispatch: Option<Value>, span: Span) {
        for (flag, code) in [(Flags::SETTER_WARNS, OfUse::Deprecation), (Flags::SETTER_FAILS, OfUse::DeprecationError)]
        {
            if property.flags.contains(flag) {
                self.error(span, code, OnUse::DeprecatedSetter(property.name.into()));
            }
        }
        property.annotations.of_setter.iter().for_each(|marker| self.require_opt_in(*marker, span, USAGE));
        let inner_frames = self.frames_in_initializer_of(property);
        if let Some((first, source)) = inner_frames.zip(SourceDecl::of(property.origin))
            && source.file == self.reader.file
        {
            let is_sure = self.lambdas_since(first).all(|it| it.promise.is_some_and(|times| times.at_least_once));
            self.initializations.push((source.decl, is_sure));
        }
        match (property.flags.contains(Flags::VAR), inner_frames, property.setter_visibility()) {
            (false, None, _) => self.error(span, OfUse::ValReassignment, OnUse::NotAssignable(property.into())),
            (false, Some(first), _) if self.may_repeat_since(first) => {
                self.report_repeated_initialization(span, OfUse::CapturedMemberValInitialization);
            }
            (true, _, Some(visibility)) => {
                self.check_inline_access(&Callable { visibility, ..property.clone() }, span);
                if !self.can_assign(property, dispatch.as_ref()) {
                    let message = OnUse::InvisibleSetter(property.name.into());
                    self.error(span, OfUse::InvisibleSetter, message);
                }
            }
            _ => {}
        }
    }

    /// The first frame inside the initializer around this place, if that is of the property's class.
    fn frames_in_initializer_of(&self, property: &Callable) -> Option<usize> {
        let mut first = self.frames.next_id();
        for level in self.scope.enclosing.iter() {
            match level {
                Enclosing::Frame(id) => first = *id,
                Enclosing::Initializer(class) if Some(*class) == property.owner => return Some(first),
                _ => {}
            }
        }
        None
    }

    pub(in crate::resolve) fn may_repeat_since(&self, frame: usize) -> bool {
        self.lambdas_since(frame).any(|lambda| !lambda.promise.is_some_and(|times| times.at_most_once))
    }

    pub(in crate::resolve) fn report_repeated_initialization(&mut self, span: Span, code: OfUse) {
        self.error(span, code, OnUse::RepeatedInitialization);
    }

    /// Finds the file's properties that are assigned only in lambdas which may not run.
    pub(in crate::resolve) fn check_initializations(&mut self) {
        let all = std::mem::take(&mut self.initializations);
        for (id, _) in all.iter().filter(|(id, is_sure)| !is_sure && !all.contains(&(*id, true))) {
            let decl = self.ast.decl(*id);
            if let DeclKind::Property(property) = &decl.kind
                && !decl.modifiers.intersects(Modifiers::LATEINIT | Modifiers::ABSTRACT)
                && property.constructor_param.is_none()
                && property.initializer.is_none()
                && property.delegate.is_none()
                && property.getter.as_ref().is_none_or(|getter| getter.body.is_none())
            {
                let message = OnUse::UnsureInitialization(decl.name.name.into());
                self.error(decl.name.span, OfUse::MustBeInitialized, message);
            }
        }
    }
}
