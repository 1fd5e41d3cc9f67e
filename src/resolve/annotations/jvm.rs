//! Where `@JvmStatic`, `@JvmField` and `@JvmName` may stand. With the flag, a name can come to mean one of them.
//! Follows `FirJvmStaticChecker`, `FirJvmFieldApplicabilityChecker` and `FirJvmNameChecker`.

use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::resolve::Resolver;
use crate::syntax::ast::{Annotation, ClassKeyword, Decl, DeclId, DeclKind, Modifiers};

/// Such a property has no field that could be exposed in its place.
const WITHOUT_PLAIN_FIELD: Modifiers = Modifiers::PRIVATE
    .union(Modifiers::LATEINIT)
    .union(Modifiers::CONST)
    .union(Modifiers::OPEN)
    .union(Modifiers::OVERRIDE);

impl Resolver<'_> {
    /// The annotations are those of the declaration or of one of its accessors. Without one they are a lambda's.
    pub(super) fn check_jvm_annotations(&mut self, annotations: &[Annotation], id: Option<DeclId>) {
        let decl = id.map(|id| self.ast.decl(id));
        let owner = decl.and_then(|decl| decl.parent).map(|owner| self.ast.decl(owner));
        let is_in_object = owner.is_some_and(|it| {
            matches!(&it.kind, DeclKind::Class(class) if class.keyword == ClassKeyword::Object)
                && !it.name.name.is_empty()
        });
        let is_local = owner.is_none() && id.is_none_or(DeclId::is_local);
        for written in
            annotations.iter().filter(|it| ["JvmStatic", "JvmField", "JvmName"].iter().any(|name| it.is_named(name)))
        {
            let Some(class) = self.class_of_annotation(written).filter(|it| it.package() == "kotlin.jvm") else {
                continue;
            };
            let code = match class.relative() {
                "JvmStatic" if !is_in_object => OfDeclaration::JvmStaticNotInObjectOrCompanion,
                "JvmField" if decl.is_some_and(lacks_plain_field) => OfDeclaration::InapplicableJvmField,
                "JvmName" if is_local || decl.is_some_and(is_overriding_function) => OfDeclaration::InapplicableJvmName,
                _ => continue,
            };
            self.error(written.ty.span, code, OnDeclaration::Inapplicable(class.relative().into()));
        }
    }
}

fn lacks_plain_field(decl: &Decl) -> bool {
    let DeclKind::Property(property) = &decl.kind else { return false };
    decl.modifiers.intersects(WITHOUT_PLAIN_FIELD)
        || property.getter.iter().chain(&property.setter).any(|it| it.body.is_some())
}

/// The accessors of an overriding property do not count as overrides.
fn is_overriding_function(decl: &Decl) -> bool {
    decl.modifiers.contains(Modifiers::OVERRIDE) && matches!(decl.kind, DeclKind::Function(_))
}
