//! Declarations as one-line Kotlin signatures. `{:#}` qualifies the names of classes.

use std::fmt::{self, Display, Formatter};

use super::{Callable, CallableKind, Class, ClassKind, Flags, Modality, Param, TypeAlias, TypeParamDecl, Visibility};
use crate::class_id;
use crate::types::Type;
use crate::types::display::{write_class_name, write_list};

const MODIFIERS: [(Flags, &str); 13] = [
    (Flags::EXPECT, "expect "),
    (Flags::STATIC, "static "),
    (Flags::CONST, "const "),
    (Flags::EXTERNAL, "external "),
    (Flags::SUSPEND, "suspend "),
    (Flags::INNER, "inner "),
    (Flags::COMPANION, "companion "),
    (Flags::INLINE, "inline "),
    (Flags::VALUE, "value "),
    (Flags::INFIX, "infix "),
    (Flags::OPERATOR, "operator "),
    (Flags::DATA, "data "),
    (Flags::FUN_INTERFACE, "fun "),
];

impl Display for Callable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.contexts.is_empty() {
            write_list(f, "context(", &self.contexts, ", ", ") ")?;
        }
        let keyword = match self.kind {
            CallableKind::EnumEntry => return write!(f, "enum entry {}", self.name),
            CallableKind::Constructor => "constructor ",
            CallableKind::Function => "fun ",
            CallableKind::Property if self.flags.contains(Flags::VAR) => "var ",
            CallableKind::Property => "val ",
        };
        write_modifiers(f, self.visibility, self.modality, self.flags)?;
        f.write_str(keyword)?;
        write_type_params(f, &self.type_params, "> ")?;
        if let Some(receiver) = self.receiver {
            receiver.fmt_as_receiver(f)?;
        }
        match (self.kind, self.owner) {
            (CallableKind::Constructor, Some(class)) => write_class_name(f, class)?,
            _ => f.write_str(&self.name)?,
        }
        if self.kind != CallableKind::Property {
            write_list(f, "(", &self.params, ", ", ")")?;
        }
        match self.returns {
            Some(returns) if self.kind != CallableKind::Constructor => write_list(f, ": ", [returns], "", ""),
            _ => Ok(()),
        }
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_implied = self.kind != ClassKind::Class && self.modality != Modality::Sealed;
        write_modifiers(f, self.visibility, if is_implied { Modality::Final } else { self.modality }, self.flags)?;
        f.write_str(match self.kind {
            ClassKind::Class => "class ",
            ClassKind::Interface => "interface ",
            ClassKind::Enum => "enum class ",
            ClassKind::Annotation => "annotation class ",
            ClassKind::Object => "object ",
        })?;
        write_class_name(f, self.id)?;
        let own = self.type_params.iter().take_while(|decl| decl.param.owner == self.id.0).count();
        write_type_params(f, &self.type_params[..own], ">")?;
        let any = Type::simple(class_id!("kotlin/Any"));
        let mut supertypes = self.supertypes.iter().filter(|&&ty| ty != any).peekable();
        if supertypes.peek().is_some() { write_list(f, " : ", supertypes, ", ", "") } else { Ok(()) }
    }
}

impl Display for TypeAlias {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_modifiers(f, self.visibility, Modality::Final, Flags::empty())?;
        f.write_str("typealias ")?;
        write_class_name(f, self.id)?;
        write_type_params(f, &self.type_params, ">")?;
        write_list(f, " = ", [self.expanded], "", "")
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: ", if self.vararg_element.is_some() { "vararg " } else { "" }, self.name)?;
        self.vararg_element.unwrap_or(self.ty).fmt(f)?;
        f.write_str(if self.has_default { " = ..." } else { "" })
    }
}

impl Display for TypeParamDecl {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", if self.reified { "reified " } else { "" }, self.variance.prefix(), self.param.name)?;
        if self.bounds.is_empty() { Ok(()) } else { write_list(f, " : ", &self.bounds, " & ", "") }
    }
}

fn write_type_params(f: &mut Formatter<'_>, params: &[TypeParamDecl], close: &str) -> fmt::Result {
    if params.is_empty() { Ok(()) } else { write_list(f, "<", params, ", ", close) }
}

fn write_modifiers(f: &mut Formatter<'_>, visibility: Visibility, modality: Modality, flags: Flags) -> fmt::Result {
    if !matches!(visibility, Visibility::Public | Visibility::Local) {
        write!(f, "{} ", visibility.keyword())?;
    }
    f.write_str(match modality {
        Modality::Final => "",
        Modality::Open => "open ",
        Modality::Abstract => "abstract ",
        Modality::Sealed => "sealed ",
    })?;
    MODIFIERS.iter().filter(|(flag, _)| flags.contains(*flag)).try_for_each(|(_, modifier)| f.write_str(modifier))
}

impl Visibility {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Protected => "protected",
            Self::Internal => "internal",
            Self::Package => "package-private",
            Self::Private => "private",
            Self::Local => "local",
        }
    }
}

impl Callable {
    /// A constructor is called by the name of its class.
    pub fn written_name(&self) -> &'static str {
        self.owner.filter(|_| self.kind == CallableKind::Constructor).map_or(self.name.as_str(), |it| it.short_name())
    }

    /// The name with its class or receiver and its parameter types, such as `FileSystem.delete(Path)`.
    pub fn brief(&self) -> String {
        let params = self.params.iter().map(|param| param.ty.to_string()).collect::<Vec<_>>().join(", ");
        let class = self.owner.map(|owner| owner.display_name().into_owned());
        let holder =
            self.receiver.map(|ty| ty.to_string()).or(class.clone()).map(|holder| holder + ".").unwrap_or_default();
        match self.kind {
            CallableKind::Constructor => format!("{}({params})", class.unwrap_or_default()),
            CallableKind::Function => format!("{holder}{}({params})", self.name),
            CallableKind::Property | CallableKind::EnumEntry => format!("{holder}{}", self.name),
        }
    }
}
