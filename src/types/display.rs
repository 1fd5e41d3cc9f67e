//! Types as Kotlin writes them. `{}` uses short class names and `{:#}` fully qualified ones. K2's counterpart is
//! `ConeTypeRenderer`, whose spelling we do not follow.

use std::fmt::{self, Display, Formatter};

use super::{ClassType, FunctionKind, IntegerTypes, Type, TypeArg, TypeKind, Variance};
use crate::decl::jvm;
use crate::name::ClassId;

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_marked(f, *self, if self.is_marked_nullable() { "?" } else { "" })
    }
}

impl Display for TypeArg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Star => f.write_str("*"),
            Self::Type(variance, ty) => {
                f.write_str(variance.prefix())?;
                ty.fmt(f)
            }
        }
    }
}

impl Variance {
    /// The modifier, with its trailing space.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Invariant => "",
            Self::In => "in ",
            Self::Out => "out ",
        }
    }
}

impl Type {
    /// Writes the type in front of a dot, where some types need parentheses.
    pub fn fmt_as_receiver(self, f: &mut Formatter<'_>) -> fmt::Result {
        if needs_parentheses(self) && !self.is_marked_nullable() {
            write_list(f, "(", [self], ", ", ")")?;
        } else {
            self.fmt(f)?;
        }
        f.write_str(".")
    }
}

/// Writes a list and passes the `#` flag on to its items.
pub(crate) fn write_list<T: Display>(
    f: &mut Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item = T>,
    separator: &str,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        f.write_str(if index == 0 { "" } else { separator })?;
        item.fmt(f)?;
    }
    f.write_str(close)
}

pub(crate) fn write_class_name(f: &mut Formatter<'_>, id: ClassId) -> fmt::Result {
    if f.alternate() { write!(f, "{id}") } else { f.write_str(&id.display_name()) }
}

/// Writes the type with `mark` in place of its own nullability.
fn write_marked(f: &mut Formatter<'_>, ty: Type, mark: &str) -> fmt::Result {
    let parenthesized = !mark.is_empty() && needs_parentheses(ty);
    f.write_str(if parenthesized { "(" } else { "" })?;
    match ty.kind() {
        TypeKind::Class(class) if is_function(class) => write_function(f, class),
        TypeKind::Class(class) => write_class_name(f, class.id).and_then(|()| write_args(f, &class.args)),
        TypeKind::Param(param) => f.write_str(&param.name),
        TypeKind::Variable(number) => write!(f, "_{number}"),
        TypeKind::Flexible { lower, upper } => write_flexible(f, *lower, *upper),
        TypeKind::Dynamic => f.write_str("dynamic"),
        TypeKind::DefinitelyNotNull(inner) => {
            write_list(f, "", [*inner, Type::simple(crate::class_id!("kotlin/Any"))], " & ", "")
        }
        TypeKind::Intersection(parts) => write_list(f, "", parts, " & ", ""),
        TypeKind::Captured { source, index } => {
            write_list(f, "Captured(", source.as_class().and_then(|class| class.args.get(*index as usize)), "", ")")
        }
        TypeKind::IntegerLiteral(types) => {
            let sign = if types.contains(IntegerTypes::UNSIGNED) { "U" } else { "" };
            let size = if types.contains(IntegerTypes::INT) { "Int" } else { "Long" };
            write_class_name(f, ClassId::new("kotlin", &[sign, size].concat()))
        }
        TypeKind::Unknown(_) => f.write_str("<unknown>"),
    }?;
    f.write_str(if parenthesized { ")" } else { "" })?;
    f.write_str(mark)
}

fn needs_parentheses(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Class(class) => is_function(class),
        kind => matches!(kind, TypeKind::DefinitelyNotNull(_) | TypeKind::Intersection(_)),
    }
}

fn write_args(f: &mut Formatter<'_>, args: &[TypeArg]) -> fmt::Result {
    if args.is_empty() { Ok(()) } else { write_list(f, "<", args, ", ", ">") }
}

/// Whether the arrow notation can express the type.
fn is_function(class: &ClassType) -> bool {
    FunctionKind::of(class.id).is_some_and(|(kind, arity)| !kind.is_reflective && arity + 1 == class.args.len())
        && class.args.len() > usize::from(class.marks.contexts) + usize::from(class.marks.has_receiver)
        && class.args.iter().all(|arg| matches!(arg, TypeArg::Type(Variance::Invariant, _)))
}

fn write_function(f: &mut Formatter<'_>, class: &ClassType) -> fmt::Result {
    let (contexts, rest) = class.args.split_at(class.marks.contexts.into());
    let (receiver, rest) = rest.split_at(class.marks.has_receiver.into());
    let (params, returns) = rest.split_at(rest.len() - 1);
    f.write_str(FunctionKind::of(class.id).map_or("", |(kind, _)| kind.colour.prefix()))?;
    if !contexts.is_empty() {
        write_list(f, "context(", contexts, ", ", ") ")?;
    }
    if let Some(receiver) = receiver.first().and_then(|arg| arg.ty()) {
        receiver.fmt_as_receiver(f)?;
    }
    write_list(f, "(", params, ", ", ") -> ")?;
    returns[0].fmt(f)
}

fn write_flexible(f: &mut Formatter<'_>, lower: Type, upper: Type) -> fmt::Result {
    let mark = match (lower.is_marked_nullable(), upper.is_marked_nullable()) {
        (false, false) => "",
        (false, true) => "!",
        (true, _) => "?",
    };
    if lower.with_nullable(true) == upper.with_nullable(true) {
        return write_marked(f, upper, mark);
    }
    let (TypeKind::Class(low), TypeKind::Class(high)) = (lower.kind(), upper.kind()) else {
        return write_list(f, "(", [lower, upper], "..", ")");
    };
    let is_collection = jvm::java_class(low.id).is_some_and(|java| jvm::java_class(high.id) == Some(java));
    match (&low.args[..], &high.args[..]) {
        (args, others) if is_collection && args == others => {
            if f.alternate() {
                write!(f, "{}.", high.id.package())?;
            }
            write!(f, "(Mutable){}", high.id.relative())?;
            write_args(f, args)?;
        }
        ([TypeArg::Type(Variance::Invariant, element)], [TypeArg::Type(Variance::Out, other)])
            if low.id == high.id && element == other =>
        {
            write_class_name(f, low.id)?;
            write_list(f, "<(out) ", [element], "", ">")?;
        }
        _ => return write_list(f, "(", [lower, upper], "..", ")"),
    }
    f.write_str(mark)
}
