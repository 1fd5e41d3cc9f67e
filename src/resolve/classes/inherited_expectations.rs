//! With the flag, an `expect` class inherits a dependency's common members, and its `actual` the platform's, which must
//! match them. It follows K2's `AbstractExpectActualMatcher` and `AbstractExpectActualChecker`.

use crate::class_id;
use crate::decl::{Callable, CallableKind, Flags, Visibility};
use crate::diagnostic::{OfDeclaration, OnDeclaration, Quoted};
use crate::kotlin::Rule;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::syntax::ast::{DeclId, DeclKind, Modifiers};
use crate::view::source::class_id_of;
use crate::view::{Lookup, Member, SourceDecl};

impl Resolver<'_> {
    pub(super) fn check_inherited_expectations(&mut self, id: DeclId) {
        let class = class_id_of(self.ast, self.reader.file, id);
        let Some(expected) = self.expected_class(class).and_then(|class| SourceDecl::of(class.origin)) else { return };
        let common = Lookup::new(self.lookup.db, expected.view);
        let Some(info) = common.class(class).filter(|_| common.view.reads_metadata) else { return };
        let ancestors = info.shape.ancestors.iter().filter_map(|(id, _)| common.header(*id));
        for base in ancestors.filter(|base| !common.is_own(base.origin) && base.id != class_id!("kotlin/Any")) {
            for member in common.declared_names(base).into_iter().flat_map(|name| common.declared(base, name)) {
                match member.kind {
                    CallableKind::Property if !member.flags.contains(Flags::JAVA) => {
                        self.check_no_field(id, class, &member)
                    }
                    CallableKind::Function => self.check_inherited_defaults(id, class, &member),
                    _ => {}
                }
            }
        }
    }

    /// A Java field may stand for the standard library's own `modCount`, but not for an inherited one.
    fn check_no_field(&mut self, id: DeclId, class: ClassId, property: &Callable) {
        let Some(actual) = self.lookup.actual_class(class).filter(|actual| actual.has_java) else { return };
        let mut own = self
            .lookup
            .members(actual.class.id, property.name)
            .iter()
            .filter(|it| it.callable.kind == property.kind)
            .peekable();
        let is_field = |it: &Member| it.callable.flags.contains(Flags::JAVA) && !it.is_synthetic;
        if property.visibility != Visibility::Private && own.peek().is_some() && own.all(is_field) {
            let message = OnDeclaration::OnlyJavaField(class.relative().into(), property.name.into());
            let span = self.ast.decl(id).name.span;
            self.at_declaration(id, |this| {
                this.error(span, OfDeclaration::NoActualClassMemberForExpectedClass, message)
            });
        }
    }

    /// The compiler takes the common and the platform function for two, so the default arguments that the `actual`
    /// inherits from the one seem not to be those that its `expect` inherits from the other.
    fn check_inherited_defaults(&mut self, id: DeclId, class: ClassId, base: &Callable) {
        let defect = Rule::FailsOnInheritedDefaults;
        if !self.lookup.view.settings.compiler.has(defect)
            || base.visibility == Visibility::Private
            || !base.params.iter().any(|param| param.has_default)
        {
            return;
        }
        let is_override = |member: &DeclId| {
            let own = self.ast.decl(*member);
            own.name.name == base.name && own.modifiers.contains(Modifiers::OVERRIDE | Modifiers::ACTUAL)
        };
        let written = match &self.ast.decl(id).kind {
            DeclKind::Class(body) => body.members.iter().copied().find(is_override),
            _ => None,
        };
        let (place, code) = match written {
            Some(member) => (member, OfDeclaration::ActualFunctionWithDefaultArguments),
            None => (id, OfDeclaration::ExpectActualIncompatibleClassScope),
        };
        let message =
            OnDeclaration::InheritsDefaults(class.relative().into(), base.brief().into(), Quoted::Defect(defect));
        self.at_declaration(place, |this| this.error(this.ast.decl(place).name.span, code, message));
    }
}
