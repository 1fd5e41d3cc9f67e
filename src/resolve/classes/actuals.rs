//! An `actual` against its `expect`. In a shared source set, the two may agree only by what a library's classes are on
//! the platform. It follows K2's `FirExpectActualMatcherTransformer` and `FirExpectActualDeclarationChecker`.

use std::sync::Arc;

use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Modality, Origin, Visibility};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::name::{ClassId, Name};
use crate::resolve::Resolver;
use crate::syntax::ast::{DeclId, Modifiers};
use crate::types::{Substitution, Type, TypeArg};
use crate::view::source::class_id_of;
use crate::view::{Lookup, Member, Provider, Siblings, SourceDecl};

impl<'a> Resolver<'a> {
    pub(super) fn check_actual_callable(&mut self, id: DeclId, actual: &Callable) {
        let decl = self.ast.decl(id);
        if !decl.modifiers.contains(Modifiers::ACTUAL) {
            return;
        }
        let namesakes = match actual.owner {
            Some(owner) => {
                self.expected_class(owner).map(|class| self.expected_members(&class, actual.name)).unwrap_or_default()
            }
            None => self.expected_callables(actual),
        };
        let own = Member::from(Arc::new(actual.clone()));
        let Some(expected) = namesakes.iter().find(|expected| own.has_signature_of(expected)) else {
            // The `expect` of a hidden declaration is hidden too, and so is not among them.
            if let Some(closest) = namesakes.first().filter(|_| !self.lookup.view.is_hidden(&actual.annotations)) {
                let message = OnDeclaration::UnmatchedActual(actual.brief().into(), closest.callable.brief().into());
                self.error(decl.name.span, OfDeclaration::ActualWithoutExpect, message);
            }
            return;
        };
        self.deferred(|this| {
            if let Some((own, wanted)) = actual.returns.zip(expected.callable.returns)
                && actual.kind != CallableKind::Constructor
                && !this.are_same_type(own, expected.bindings.apply(wanted))
            {
                let message = OnDeclaration::OtherTypeThanExpected(actual.name.into(), own.into(), wanted.into());
                this.error(decl.name.span, OfDeclaration::ExpectActualIncompatibleReturnType, message);
            }
        });
    }

    /// An `actual` class or alias may leave its supertypes and members to a library's class.
    pub(super) fn check_actual_class(&mut self, id: DeclId) {
        let decl = self.ast.decl(id);
        if !decl.modifiers.contains(Modifiers::ACTUAL) {
            return;
        }
        self.deferred(|this| {
            let class = class_id_of(this.ast, this.reader.file, id);
            let Some((expected, actual)) = this.expected_class(class).zip(this.lookup.actual_class(class)) else {
                return;
            };
            let is_lost = |ty: &&Type| {
                let base = this.lookup.expand(**ty).class_id();
                base.is_some_and(|base| !actual.shape.is_incomplete && actual.shape.ancestor(base).is_none())
            };
            if let Some(supertype) = expected.supertypes.iter().find(is_lost) {
                let message = OnDeclaration::LacksExpectedSupertype(class.relative().into(), supertype.into());
                this.error(decl.name.span, OfDeclaration::ExpectActualIncompatibleSupertypes, message);
            }
            if (expected.modality, actual.class.modality) == (Modality::Open, Modality::Final) {
                let message = OnDeclaration::FinalActual(class.relative().into());
                this.error(decl.name.span, OfDeclaration::ExpectActualIncompatibleModality, message);
            }
            if is_less_visible(actual.class.visibility, expected.visibility) {
                let message = OnDeclaration::WeakerActual(actual.class.id.relative().into());
                this.error(decl.name.span, OfDeclaration::ExpectActualIncompatibleVisibility, message);
            }
            let is_unmatched = |wanted: &Member| {
                let is_implied = wanted.callable.kind == CallableKind::Constructor && expected.kind != ClassKind::Class;
                let mut own = this.lookup.members(actual.class.id, wanted.callable.name).iter();
                !is_implied && !own.any(|own| own.has_signature_of(wanted))
            };
            let names = this.lookup.declared_names(&expected).into_iter().filter(|_| !actual.shape.is_incomplete);
            let wanted: Vec<Member> = names.flat_map(|name| this.expected_members(&expected, name)).collect();
            let weaker = wanted.iter().find_map(|wanted| {
                let mut own = this.lookup.members(actual.class.id, wanted.callable.name).iter();
                own.find(|own| own.has_signature_of(wanted)).filter(|own| {
                    !this.lookup.is_own(own.callable.origin) && allows_less(&own.callable, &wanted.callable, &expected)
                })
            });
            if let Some(missing) = wanted.iter().find(|it| is_unmatched(it)) {
                let message =
                    OnDeclaration::LacksExpectedMember(class.relative().into(), missing.callable.brief().into());
                this.error(decl.name.span, OfDeclaration::NoActualClassMemberForExpectedClass, message);
            } else if let Some(weaker) = weaker {
                let message = OnDeclaration::WeakerActual(weaker.callable.brief().into());
                this.error(decl.name.span, OfDeclaration::ExpectActualIncompatibleClassScope, message);
            }
        });
    }

    /// The views of the source sets above the file's.
    fn parent_views(&self) -> impl Iterator<Item = Lookup<'a>> {
        let (lookup, own) = (self.lookup, self.lookup.layout[self.reader.file].set);
        // What other lookups suspect does not reach this one.
        lookup.suspect(Siblings::ALL);
        lookup.view.providers.iter().filter_map(move |provider| match *provider {
            Provider::Sources { set, view, .. } if set != own && lookup.view.own_sets[1..].contains(&set) => {
                Some(Lookup::new(lookup.db, view))
            }
            _ => None,
        })
    }

    fn is_own_expect(&self, flags: Flags, origin: Origin) -> bool {
        flags.contains(Flags::EXPECT) && self.lookup.is_own(origin)
    }

    pub(super) fn expected_class(&self, id: ClassId) -> Option<Arc<Class>> {
        let mut classes = self.parent_views().filter_map(|parent| parent.header(id).cloned());
        classes.find(|class| self.is_own_expect(class.flags, class.origin))
    }

    fn expected_callables(&self, actual: &Callable) -> Vec<Member> {
        let mut found = Vec::new();
        for parent in self.parent_views() {
            let namesakes = parent.package_callables(actual.package, actual.name).iter().map(|it| &it.callable);
            let expects = namesakes.filter(|it| self.is_own_expect(it.flags, it.origin));
            found.extend(expects.map(|it| Member::from(self.lookup.adopt(it))));
        }
        found
    }

    /// What the `expect` class declares, in terms of the type parameters of its `actual`.
    fn expected_members(&self, expected: &Class, name: Name) -> Vec<Member> {
        let actual = self.lookup.actual_class(expected.id).and_then(|actual| actual.shape.own_type().as_class());
        let arguments: &[TypeArg] = actual.map_or(&[], |actual| &actual.args);
        let bindings = Substitution::new(&expected.type_params, arguments);
        let declared =
            self.lookup.declared(expected, name).into_iter().filter(|it| SourceDecl::of(it.origin).is_some());
        declared.map(|it| Member { bindings: bindings.clone(), ..self.lookup.adopt(&it).into() }).collect()
    }
}

fn is_less_visible(own: Visibility, wanted: Visibility) -> bool {
    own != wanted && own != Visibility::Public && wanted != Visibility::Private
}

/// Follows `AbstractExpectActualChecker.getCallablesCheckingIncompatibility`.
fn allows_less(own: &Callable, wanted: &Callable, class: &Class) -> bool {
    let modifiers = Flags::OPERATOR | Flags::INFIX | Flags::INLINE | Flags::CONST | Flags::VAR;
    let is_closed =
        own.modality == Modality::Final && wanted.modality != Modality::Final && class.modality != Modality::Final;
    is_closed || is_less_visible(own.visibility, wanted.visibility) || !own.flags.contains(wanted.flags & modifiers)
}
