//! Signatures in which the language wants a certain type, which an `expect` class may be only on the platform. It
//! follows K2's `OperatorFunctionChecks`, `FirPropertyAccessorsTypesChecker`, `FirPropertyFieldTypeChecker`,
//! `FirAnnotationClassDeclarationChecker` and `FirExtensionShadowedByMemberChecker`.

use crate::class_id;
use crate::decl::{Callable, Class, ClassKind, Flags, Visibility};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::resolve::Resolver;
use crate::syntax::ast::{DeclId, DeclKind, Modifiers, ParamDecl, PropertyDecl};
use crate::types::Type;
use crate::view::Member;

impl<'a> Resolver<'a> {
    pub(super) fn check_signature(&mut self, id: DeclId, callable: &Callable) {
        let (decl, Some(returns)) = (self.ast.decl(id), callable.returns) else { return };
        self.check_bounds_exist(id, &callable.type_params);
        match &decl.kind {
            DeclKind::Function(_) if decl.modifiers.contains(Modifiers::OPERATOR) => {
                self.check_operator(id, callable, returns)
            }
            DeclKind::Property(property) => {
                self.check_accessor_types(property, returns);
                let field = property.field.as_ref().and_then(|_| self.explicit_field_type(callable));
                if let Some(field) = field.filter(|field| !self.solver.could_be_subtype(*field, returns)) {
                    let message = OnDeclaration::WrongFieldType(field.into(), returns.into());
                    self.error(decl.name.span, OfDeclaration::InconsistentBackingFieldType, message);
                }
            }
            DeclKind::Constructor(own) if self.class_of(returns).is_some_and(|it| it.kind == ClassKind::Annotation) => {
                self.check_annotation_members(&own.params, callable)
            }
            _ => {}
        }
    }

    fn check_operator(&mut self, id: DeclId, operator: &Callable, returns: Type) {
        let wanted = match operator.name.as_str() {
            "compareTo" => Some(Type::int()),
            "contains" | "hasNext" => Some(Type::boolean()),
            "plusAssign" | "minusAssign" | "timesAssign" | "divAssign" | "remAssign" => Some(Type::unit()),
            "inc" | "dec" => operator.receiver.or_else(|| Some(self.lookup.class(operator.owner?)?.shape.own_type())),
            _ => None,
        };
        if let Some(wanted) = wanted.filter(|wanted| !self.solver.could_be_subtype(returns, *wanted)) {
            let message = OnDeclaration::WrongOperatorType(operator.name.into(), returns.into(), wanted.into());
            self.error(self.ast.decl(id).name.span, OfDeclaration::InapplicableOperatorModifier, message);
        }
    }

    fn check_accessor_types(&mut self, property: &'a PropertyDecl, ty: Type) {
        let of_getter = property.getter.as_ref().and_then(|getter| getter.returns.as_ref());
        let of_setter = property.setter.as_ref().and_then(|setter| setter.param.as_ref()?.ty.as_ref());
        for (written, code) in
            [(of_getter, OfDeclaration::WrongGetterReturnType), (of_setter, OfDeclaration::WrongSetterParameterType)]
        {
            let Some(written) = written else { continue };
            let own = self.written_type(written);
            if !self.are_same_type(own, ty) {
                self.error(written.span, code, OnDeclaration::WrongAccessorType(own.into(), ty.into()));
            }
        }
    }

    fn check_annotation_members(&mut self, written: &[ParamDecl], constructor: &Callable) {
        for (written, param) in written.iter().zip(&constructor.params) {
            let array = param.ty.as_class().filter(|class| class.id == class_id!("kotlin/Array"));
            let element = array.and_then(|array| array.args.first()?.ty()).unwrap_or(param.ty);
            // The other classes that are allowed are all built in.
            let is_invalid = |class: &&Class| {
                !matches!(class.kind, ClassKind::Enum | ClassKind::Annotation)
                    && !matches!(class.id.package(), "kotlin" | "kotlin.reflect")
            };
            if let Some((class, ty)) = self.class_of(element).filter(is_invalid).zip(written.ty.as_ref()) {
                let message = OnDeclaration::WrongAnnotationMember(class.id.relative().into());
                self.error(ty.span, OfDeclaration::InvalidTypeOfAnnotationMember, message);
            }
        }
    }

    /// A Java method shadows no function with parameters, since it takes no named arguments. Its `expect` does.
    pub(super) fn check_shadowed_extension(&mut self, id: DeclId, extension: &Callable) {
        let (decl, code) = (self.ast.decl(id), OfDeclaration::ExtensionShadowedByMember);
        let receiver = extension.receiver.filter(|ty| self.warns(code) && !ty.is_marked_nullable());
        let Some(class) = receiver.and_then(Type::class_id).filter(|_| !decl.modifiers.contains(Modifiers::ACTUAL))
        else {
            return;
        };
        let lookup = self.lookup;
        let shadows = |member: &Member| {
            let own = &member.callable;
            let mut params = own.params.iter().zip(&extension.params);
            (own.kind, own.params.len(), own.type_params.len())
                == (extension.kind, extension.params.len(), extension.type_params.len())
                && own.receiver.is_none()
                && own.visibility == Visibility::Public
                && !lookup.view.is_hidden(&own.annotations)
                && !own.flags.intersects(Flags::JAVA | Flags::STATIC)
                && own.flags.contains(extension.flags & (Flags::OPERATOR | Flags::INFIX))
                && params.all(|(own, other)| {
                    own.name == other.name
                        && (own.has_default || !other.has_default)
                        && self.solver.could_be_subtype(other.ty, own.ty)
                })
        };
        if lookup.members(class, extension.name).iter().any(shadows) {
            let message = OnDeclaration::ShadowedExtension(class.relative().into(), extension.name.into());
            self.error(decl.name.span, code, message);
        }
    }
}
