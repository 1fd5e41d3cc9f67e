//! Writes types so that they mean the same in a shared file.

use itertools::Itertools;

use crate::class_id;
use crate::decl::{TypeParamDecl, Visibility};
use crate::identity::actual;
use crate::name::{ClassId, Name};
use crate::types::{Colour, Type, TypeArg, TypeKind};
use crate::view::{ClassifierMatch, FileId, Lookup, common_packages, expect_classes};

const KEYWORDS: [&str; 28] = [
    "as",
    "break",
    "class",
    "continue",
    "do",
    "else",
    "false",
    "for",
    "fun",
    "if",
    "in",
    "interface",
    "is",
    "null",
    "object",
    "package",
    "return",
    "super",
    "this",
    "throw",
    "true",
    "try",
    "typealias",
    "typeof",
    "val",
    "var",
    "when",
    "while",
];

pub struct Names<'n, 'a> {
    pub lookup: &'n Lookup<'a>,
    /// The file, or for a new one its package.
    scope: Result<FileId, Name>,
    /// The targets' views, if the text has to mean the same there, and their classes may have other names here.
    platforms: Vec<&'n Lookup<'a>>,
    /// Classes that the same fix makes common.
    added: Vec<ClassId>,
}

/// A name, or a dotted path, with the backticks that it needs.
pub fn escaped(path: &str) -> String {
    let is_plain = |name: &str| {
        !KEYWORDS.contains(&name)
            && !name.starts_with(|first: char| first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    path.split('.').map(|name| if is_plain(name) { name.to_owned() } else { format!("`{name}`") }).join(".")
}

pub fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl<'n, 'a> Names<'n, 'a> {
    pub fn new(lookup: &'n Lookup<'a>, file: FileId) -> Self {
        Self { lookup, scope: Ok(file), platforms: Vec::new(), added: Vec::new() }
    }

    /// It relies on no import.
    pub fn in_package(lookup: &'n Lookup<'a>, package: Name) -> Self {
        Self { lookup, scope: Err(package), platforms: Vec::new(), added: Vec::new() }
    }

    pub fn on(self, platforms: impl IntoIterator<Item = &'n Lookup<'a>>) -> Self {
        Self { platforms: platforms.into_iter().collect(), ..self }
    }

    pub fn adding(mut self, class: ClassId) -> Self {
        self.added.push(class);
        self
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
                format!("{}{receiver}({inputs}) -> {}", self.colour(function.kind.colour)?, self.ty(function.returns)?);
            return Some(if mark.is_empty() { text } else { format!("({text})?") });
        }
        match ty.kind() {
            TypeKind::Param(param) => Some(escaped(&param.name) + mark),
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

    /// What stands before a function or its type, with a space.
    pub fn colour(&self, colour: Colour) -> Option<String> {
        match colour {
            Colour::Composable => Some(format!("@{} ", self.class(class_id!("androidx.compose.runtime/Composable"))?)),
            _ => Some(colour.prefix().to_owned()),
        }
    }

    /// With its dot.
    pub fn receiver(&self, ty: Type) -> Option<String> {
        let text = self.ty(ty)?;
        let is_compound = ty.as_function().is_some() || matches!(ty.kind(), TypeKind::DefinitelyNotNull(_));
        Some(if is_compound && !ty.is_marked_nullable() { format!("({text}).") } else { text + "." })
    }

    pub fn list(&self, types: &[Type]) -> Option<String> {
        Some(types.iter().map(|ty| self.ty(*ty)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// The list in its brackets, and the `where` clause that several bounds need. Either may be empty.
    pub fn type_params(&self, params: &[TypeParamDecl]) -> Option<(String, String)> {
        let needs_clause = params.iter().any(|decl| decl.bounds.len() > 1);
        let (mut list, mut clause) = (Vec::new(), Vec::new());
        for decl in params {
            let name = escaped(&decl.param.name);
            let bounds = decl.bounds.iter().filter(|bound| **bound != Type::nullable_any());
            let bounds = bounds.map(|bound| Some(format!("{name} : {}", self.ty(*bound)?)));
            let mut bounds: Vec<String> = bounds.collect::<Option<_>>()?;
            let own = bounds.pop_if(|_| !needs_clause).unwrap_or(name);
            list.push(format!("{}{}{own}", if decl.reified { "reified " } else { "" }, decl.variance.prefix()));
            clause.extend(bounds);
        }
        let list = if list.is_empty() { String::new() } else { format!("<{}>", list.join(", ")) };
        Some((list, if clause.is_empty() { String::new() } else { format!(" where {}", clause.join(", ")) }))
    }

    pub fn class(&self, id: ClassId) -> Option<String> {
        let common = if self.added.contains(&id) { id } else { self.common_name(id)? };
        let top = Name::from(common.relative().split('.').next()?);
        let top_id = ClassId::new(common.package(), &top);
        let in_package = |lookup: &Lookup<'_>, package| {
            let mut packages = [package].into_iter().chain(common_packages());
            packages.find_map(|package| lookup.package_classifier(package, top)) == Some(top_id)
        };
        let is_in_scope = match self.scope {
            Ok(file) if self.added.contains(&top_id) => self.lookup.ast(file).package == top_id.package(),
            Err(package) if self.added.contains(&top_id) => package == top_id.package(),
            Ok(file) => self.lookup.file_classifier(file, top) == Some(ClassifierMatch::One(top_id)),
            Err(package) => self.platforms.iter().chain([&self.lookup]).all(|lookup| in_package(lookup, package)),
        };
        Some(escaped(&if is_in_scope { common.relative().to_owned() } else { common.to_string() }))
    }

    /// A platform's class may be the `actual` of one with another name, as `java.util.ArrayList` is.
    pub fn common_name(&self, id: ClassId) -> Option<ClassId> {
        let is_common = |id: &ClassId| {
            !id.is_local()
                && self.lookup.exists(*id)
                && self.lookup.header(*id).is_none_or(|class| {
                    class.visibility == Visibility::Public
                        || (class.visibility == Visibility::Internal && self.lookup.sees_internals(class.origin))
                        || (self.scope.is_ok() && self.lookup.is_own(class.origin))
                })
        };
        let standard = common_packages()
            .map(|package| ClassId::new(&package, id.relative()))
            .filter(|_| id.package().starts_with("java."));
        let aliased = self.platforms.iter().flat_map(|platform| {
            let expected = expect_classes(self.lookup.db, self.lookup.id, ());
            expected.iter().copied().filter(|other| actual(platform, *other) == id).sorted_by_key(|it| it.0.as_str())
        });
        // With a jar in its list, shared code sees the JDK on one target and not on the others.
        let is_everywhere = |id: &ClassId| self.platforms.iter().all(|platform| platform.exists(*id));
        [id].into_iter().chain(standard).chain(aliased).find(|id| is_common(id) && is_everywhere(id))
    }
}
