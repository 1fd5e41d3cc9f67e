//! Where `@JvmStatic` and `@JvmField` may stand. With the flag, a name can come to mean one of them. Follows
//! `FirJvmStaticChecker` and `FirJvmFieldApplicabilityChecker`.

use crate::class_id;
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::resolve::Resolver;
use crate::syntax::ast::{ClassKeyword, DeclId, DeclKind, Modifiers};

/// Such a property has no field that could be exposed in its place.
const WITHOUT_PLAIN_FIELD: Modifiers = Modifiers::PRIVATE
    .union(Modifiers::LATEINIT)
    .union(Modifiers::CONST)
    .union(Modifiers::OPEN)
    .union(Modifiers::OVERRIDE);

impl Resolver<'_> {
    pub(super) fn check_jvm_annotations(&mut self, id: DeclId) {
        let decl = self.ast.decl(id);
        for written in decl.annotations.iter().filter(|it| it.is_named("JvmStatic") || it.is_named("JvmField")) {
            let Some(class) = self.class_of_annotation(written) else { continue };
            let owner = decl.parent.map(|owner| self.ast.decl(owner));
            let is_in_object = owner.is_some_and(|it| {
                matches!(&it.kind, DeclKind::Class(class) if class.keyword == ClassKeyword::Object)
                    && !it.name.name.is_empty()
            });
            let code = match &decl.kind {
                _ if class == class_id!("kotlin.jvm/JvmStatic") && !is_in_object => {
                    OfDeclaration::JvmStaticNotInObjectOrCompanion
                }
                DeclKind::Property(property)
                    if class == class_id!("kotlin.jvm/JvmField")
                        && (decl.modifiers.intersects(WITHOUT_PLAIN_FIELD)
                            || [&property.getter, &property.setter]
                                .into_iter()
                                .flatten()
                                .any(|it| it.body.is_some())) =>
                {
                    OfDeclaration::InapplicableJvmField
                }
                _ => continue,
            };
            self.error(written.ty.span, code, OnDeclaration::Inapplicable(class.relative().into()));
        }
    }
}
