//! Writes types so that they mean the same in a shared file.

use crate::decl::Visibility;
use crate::name::{ClassId, Name};
use crate::types::{Type, TypeArg, TypeKind};
use crate::view::{ClassifierMatch, FileId, Lookup, common_packages};

pub struct Names<'n, 'a> {
    lookup: &'n Lookup<'a>,
    /// The file, or for a new one its package.
    scope: Result<FileId, Name>,
    /// Classes that the same fix makes common.
    pub added: Vec<ClassId>,
}

impl<'n, 'a> Names<'n, 'a> {
    pub fn new(lookup: &'n Lookup<'a>, file: FileId) -> Self {
        Self { lookup, scope: Ok(file), added: Vec::new() }
    }

    pub fn in_new_file(lookup: &'n Lookup<'a>, package: Name) -> Self {
        Self { lookup, scope: Err(package), added: Vec::new() }
    }

    /// Nothing if shared code cannot name the type.
    pub fn ty(&self, ty: Type) -> Option<String> {
        let mark = if ty.is_marked_nullable() { "?" } else { "" };
        if let Some(function) = ty
            .as_function()
            .filter(|function| !function.kind.is_reflective && function.marks.contexts == 0 && ty.lower() == ty)
        {
            let inputs = self.list(&function.inputs[function.implicit_inputs()..])?;
            let receiver = function
                .inputs
                .first()
                .filter(|_| function.marks.has_receiver)
                .map_or(Some(String::new()), |ty| self.receiver(*ty))?;
            let text =
                format!("{}{receiver}({inputs}) -> {}", function.kind.colour.prefix(), self.ty(function.returns)?);
            return Some(if mark.is_empty() { text } else { format!("({text})?") });
        }
        match ty.kind() {
            TypeKind::Param(param) => Some(format!("{}{mark}", param.name)),
            TypeKind::DefinitelyNotNull(inner) => Some(format!("{} & Any", self.ty(*inner)?)),
            TypeKind::Class(class) if class.args.is_empty() => Some(self.class(class.id)? + mark),
            TypeKind::Class(class) => {
                let argument = |arg: &TypeArg| match arg {
                    TypeArg::Star => Some("*".to_owned()),
                    TypeArg::Type(variance, ty) => Some(variance.prefix().to_owned() + &self.ty(*ty)?),
                };
                let args: Vec<String> = class.args.iter().map(argument).collect::<Option<_>>()?;
                Some(format!("{}<{}>{mark}", self.class(class.id)?, args.join(", ")))
            }
            _ => None,
        }
    }

    /// With its dot.
    pub fn receiver(&self, ty: Type) -> Option<String> {
        let text = self.ty(ty)?;
        Some(if ty.as_function().is_some() && !ty.is_marked_nullable() { format!("({text}).") } else { text + "." })
    }

    pub fn list(&self, types: &[Type]) -> Option<String> {
        Some(types.iter().map(|ty| self.ty(*ty)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn class(&self, id: ClassId) -> Option<String> {
        if self.added.contains(&id) {
            return Some(id.relative().to_owned());
        }
        let common = self.common_name(id)?;
        let top = Name::from(common.relative().split('.').next()?);
        let top_id = ClassId::new(common.package(), &top);
        let is_in_scope = match self.scope {
            Ok(file) => self.lookup.file_classifier(file, top) == Some(ClassifierMatch::One(top_id)),
            Err(package) => {
                let mut packages = [package].into_iter().chain(common_packages());
                packages.find_map(|package| self.lookup.package_classifier(package, top)) == Some(top_id)
            }
        };
        Some(if is_in_scope { common.relative().to_owned() } else { common.to_string() })
    }

    /// A JDK class may have a common name, as `java.util.ArrayList` has.
    fn common_name(&self, id: ClassId) -> Option<ClassId> {
        let is_common = |id: &ClassId| {
            !id.is_local()
                && self.lookup.exists(*id)
                && self.lookup.header(*id).is_none_or(|class| {
                    class.visibility == Visibility::Public || self.lookup.sees_internals(class.origin)
                })
        };
        let aliases = common_packages()
            .map(|package| ClassId::new(&package, id.relative()))
            .filter(|_| id.package().starts_with("java."));
        [id].into_iter().chain(aliases).find(is_common)
    }
}
