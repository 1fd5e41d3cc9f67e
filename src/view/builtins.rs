//! Declarations that the compiler makes up and no library stores. Follows `FirSyntheticFunctionInterfaceProviderBase`
//! for function types, and `EnumClassUtils` for an enum's `values`, `valueOf` and `entries`.

use std::sync::LazyLock;

use thin_vec::ThinVec;

use crate::decl::{
    Annotations, Callable, CallableKind, Class, ClassKind, Flags, Modality, Origin, Param, TypeParamDecl, Visibility,
};
use crate::name::{ClassId, Name};
use crate::types::{Colour, FunctionKind, Type, TypeParam, Variance};
use crate::{class_id, name};

impl Class {
    pub fn synthetic(id: ClassId, kind: ClassKind) -> Self {
        Self {
            id,
            kind,
            visibility: Visibility::Public,
            modality: if kind == ClassKind::Interface { Modality::Abstract } else { Modality::Final },
            flags: Flags::empty(),
            type_params: Vec::new(),
            supertypes: Vec::new(),
            companion: None,
            nested: Vec::new(),
            enum_entries: Vec::new(),
            sealed_subclasses: Vec::new(),
            annotations: Annotations::default(),
            origin: Origin::Synthetic,
        }
    }

    /// The class applied to its own type parameters.
    pub fn own_type(&self) -> Type {
        Type::generic(self.id, self.type_params.iter().map(|decl| Type::param(decl.param)))
    }

    /// A public final member without parameters.
    pub fn synthetic_member(&self, kind: CallableKind, name: Name, returns: Type) -> Callable {
        Callable {
            kind,
            name,
            package: self.id.package().into(),
            owner: Some(self.id),
            visibility: Visibility::Public,
            modality: Modality::Final,
            flags: Flags::empty(),
            type_params: Vec::new(),
            contexts: ThinVec::new(),
            receiver: None,
            params: Vec::new(),
            returns: Some(returns),
            contract: ThinVec::new(),
            annotations: Annotations::default(),
            file_class: None,
            origin: self.origin,
        }
    }
}

pub fn function_class(id: ClassId) -> Option<Class> {
    let (kind, arity) = FunctionKind::of(id)?;
    let param = |name: &str, variance| TypeParamDecl {
        param: TypeParam { owner: id.0, name: name.into() },
        variance,
        reified: false,
        bounds: Vec::new(),
    };
    let mut type_params: Vec<_> = (1..=arity).map(|number| param(&format!("P{number}"), Variance::In)).collect();
    type_params.push(param("R", Variance::Out));
    let own = type_params.iter().map(|decl| Type::param(decl.param));
    let result = [Type::param(type_params[arity].param)];
    let supertypes = match kind.is_reflective {
        true => vec![
            Type::generic(class_id!("kotlin.reflect/KFunction"), result),
            Type::generic(FunctionKind::plain(kind.colour).class(arity), own),
        ],
        false => vec![Type::generic(class_id!("kotlin/Function"), result)],
    };
    Some(Class { type_params, supertypes, ..Class::synthetic(id, ClassKind::Interface) })
}

/// The names of the members that a class of this kind may have without declaring them.
pub fn member_names(class: &Class) -> Vec<Name> {
    match class.kind {
        ClassKind::Enum => vec![name!("<init>"), name!("entries"), name!("values"), name!("valueOf")],
        _ => vec![name!("<init>")],
    }
}

/// The made-up members of function types and enums.
pub fn member(class: &Class, name: Name) -> Option<Callable> {
    if class.kind == ClassKind::Enum {
        return enum_member(class, name);
    }
    let (kind, arity) =
        FunctionKind::of(class.id).filter(|(kind, _)| name == name!("invoke") && !kind.is_reflective)?;
    let types: Vec<Type> = class.type_params.iter().map(|decl| Type::param(decl.param)).collect();
    Some(Callable {
        modality: Modality::Abstract,
        flags: if kind.colour == Colour::Suspend { Flags::OPERATOR | Flags::SUSPEND } else { Flags::OPERATOR },
        params: (0..arity).map(|index| Param::plain(format!("p{}", index + 1).as_str().into(), types[index])).collect(),
        ..class.synthetic_member(CallableKind::Function, name, types[arity])
    })
}

fn enum_member(class: &Class, name: Name) -> Option<Callable> {
    let own = class.own_type();
    let (kind, returns, params) = match name.as_str() {
        "entries" => (CallableKind::Property, Type::generic(class_id!("kotlin.enums/EnumEntries"), [own]), Vec::new()),

        "values" => (CallableKind::Function, Type::generic(class_id!("kotlin/Array"), [own]), Vec::new()),
        "valueOf" => (CallableKind::Function, own, vec![Param::plain(name!("value"), Type::string())]),
        _ => return None,
    };
    Some(Callable { flags: Flags::STATIC, params, ..class.synthetic_member(kind, name, returns) })
}

/// The classes that the compiler has built in, of the packages that are imported by default.
pub fn built_in_names() -> &'static [Name] {
    static NAMES: LazyLock<Vec<Name>> = LazyLock::new(|| {
        let each = |stems: &str, forms: &[&str]| -> Vec<String> {
            stems.split(' ').flat_map(|stem| forms.iter().map(move |form| form.replace('*', stem))).collect()
        };
        let plain = "Annotation AnnotationRetention AnnotationTarget Any Array CharSequence ClosedRange Comparable \
                     Deprecated DeprecatedSinceKotlin DeprecationLevel DslMarker Enum ExtensionFunctionType Function \
                     MustBeDocumented Nothing Number OpenEndRange ParameterName PublishedApi Repeatable ReplaceWith \
                     Retention SinceKotlin String Suppress Target Throwable Unit UnsafeVariance";
        let families = [
            each(plain, &["*"]),
            each("Boolean Byte Char Double Float Int Long Short", &["*", "*Array", "*Iterator"]),
            each("Char Int Long", &["*Range", "*Progression"]),
            each("Collection Iterable Iterator List ListIterator Map Set", &["*", "Mutable*"]),
        ];
        families.concat().iter().map(|name| Name::from(name)).collect()
    });
    &NAMES
}
