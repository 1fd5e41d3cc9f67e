//! The lasting text of callees and types: what `facts` prints and baselines store. It leaves out bounds and owners, so
//! it must never decide whether two of them differ.

use itertools::Itertools;

use crate::decl::{Callable, CallableKind};
use crate::name::ClassId;
use crate::types::{Type, TypeArg, TypeKind};
use crate::view::{FileId, Lookup};

pub struct Renderer<'r, 'a> {
    /// The target's view, in which every `actual typealias` is known.
    platform: &'r Lookup<'a>,
    file: FileId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Exact,
    /// An `expect` and its `actual` may differ in variance and in the names of type parameters.
    Signature,
}

impl<'r, 'a> Renderer<'r, 'a> {
    pub fn new(platform: &'r Lookup<'a>, file: FileId) -> Self {
        Self { platform, file }
    }

    pub fn ty(&self, ty: Type) -> String {
        self.text(self.platform.expand(ty), Style::Exact)
    }

    pub fn signature(&self, ty: Type) -> String {
        self.text(self.platform.expand(ty), Style::Signature)
    }

    /// A member leaves out its class: the `expect` and `actual` hierarchies may inherit it from different places.
    pub fn callee(&self, callee: &Callable) -> String {
        let signature = |ty: Type| self.signature(ty);
        let params = match callee.kind {
            CallableKind::Function | CallableKind::Constructor => {
                format!("({})", callee.params.iter().map(|param| signature(param.ty)).join(", "))
            }
            CallableKind::Property | CallableKind::EnumEntry => String::new(),
        };
        if let (CallableKind::Constructor, Some(class)) = (callee.kind, callee.returns) {
            return format!("constructor {}{params}", signature(class).split('<').next().unwrap_or_default());
        }
        let container = match callee.owner {
            Some(class) if class.is_local() && !class.is_anonymous() => "<local>",
            Some(_) => "member",
            None if callee.package.is_empty() => "<root>",
            None => &callee.package,
        };
        let receiver = callee.receiver.map(|ty| signature(ty) + ".").unwrap_or_default();
        format!("{container} {receiver}{}{params}", callee.name)
    }

    fn text(&self, ty: Type, style: Style) -> String {
        let mark = if ty.is_marked_nullable() { "?" } else { "" };
        match ty.kind() {
            TypeKind::Class(class) if class.args.is_empty() => self.class_name(class.id) + mark,
            TypeKind::Class(class) => {
                let mut args = class.args.iter().map(|arg| match *arg {
                    TypeArg::Star => "*".to_owned(),
                    TypeArg::Type(variance, ty) if style == Style::Exact => {
                        variance.prefix().to_owned() + &self.text(ty, style)
                    }
                    TypeArg::Type(_, ty) => self.text(ty, style),
                });
                format!("{}<{}>{mark}", self.class_name(class.id), args.join(", "))
            }
            TypeKind::Param(param) => {
                format!("{}{mark}", if style == Style::Exact { param.name.as_str() } else { "T" })
            }
            TypeKind::Flexible { lower, .. } => self.text(*lower, style) + "!",
            TypeKind::Dynamic => "dynamic".to_owned(),
            TypeKind::DefinitelyNotNull(inner) => {
                self.text(*inner, style) + if style == Style::Exact { " & Any" } else { "" }
            }
            TypeKind::Intersection(parts) => parts.iter().map(|part| self.text(*part, style)).sorted().join(" & "),
            TypeKind::Captured { .. } | TypeKind::Variable(_) | TypeKind::IntegerLiteral(_) => "<captured>".to_owned(),
            TypeKind::Unknown(_) => "<error>".to_owned(),
        }
    }

    fn class_name(&self, id: ClassId) -> String {
        match id.is_anonymous() {
            true => ClassId::new(&self.platform.ast(self.file).package, "<anonymous>").to_string(),
            false => id.to_string(),
        }
    }
}
