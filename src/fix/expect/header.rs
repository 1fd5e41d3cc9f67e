//! Writes the `expect` that a set of platform declarations all match, and the edits that make them its `actual`s.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use itertools::Itertools;

use crate::compare::Declared;
use crate::decl::{Annotations, Callable, CallableKind, Class, ClassKind, Flags, Modality, TypeParamDecl, Visibility};
use crate::fix::Edit;
use crate::fix::names::Names;
use crate::name;
use crate::resolve::return_type;
use crate::syntax::ast::{Decl, DeclKind, Modifiers};
use crate::view::{Db, Layout, Lookup, SourceDecl, syntax};

/// One target's declaration.
pub struct Platform {
    pub source: SourceDecl,
    pub declared: Declared,
}

/// An `expect`, and the edits of the platforms' files.
type Written = (Header, Vec<Edit>);

/// A declaration of an `expect`, in the parts between which other words may go.
#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    visibility: &'static str,
    rest: String,
    is_abstract: bool,
    /// For a constructor that could be the primary one, its parameters in their parentheses.
    pub as_primary: Option<String>,
}

impl Display for Header {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.visibility, self.rest)
    }
}

pub struct Writer<'w, 'a> {
    db: &'w dyn Db,
    names: &'w Names<'w, 'a>,
}

impl<'w, 'a> Writer<'w, 'a> {
    pub fn new(db: &'w dyn Db, names: &'w Names<'w, 'a>) -> Self {
        Self { db, names }
    }

    pub fn top_level(&self, actuals: &[Platform]) -> Option<(String, Vec<Edit>)> {
        let (Header { visibility, rest, .. }, edits) = if matches!(actuals[0].declared, Declared::Class(_)) {
            self.class(actuals)?
        } else {
            self.member(actuals)?
        };
        Some((format!("{visibility}expect {rest}"), edits))
    }

    /// A function, property or constructor, without the word `expect`.
    pub fn member(&self, actuals: &[Platform]) -> Option<Written> {
        let written: Vec<Written> = actuals.iter().map(|actual| self.callable(actual)).collect::<Option<_>>()?;
        let header = written.iter().map(|(header, _)| header.clone()).all_equal_value().ok()?;
        Some((header, written.into_iter().flat_map(|(_, edits)| edits).collect()))
    }

    fn decl(&self, source: SourceDecl) -> (&'w Decl, &'w str) {
        let input = Layout::of(self.db)[source.file].input;
        (syntax(self.db, input).decl(source.decl), input.text(self.db))
    }

    fn callable(&self, actual: &Platform) -> Option<Written> {
        let Declared::Callable(callable) = &actual.declared else { return None };
        let (decl, _) = self.decl(actual.source);
        // An `actual` may not have defaults, and an override's `expect` would need its supertypes.
        let is_plain = callable.params.iter().all(|param| !param.has_default)
            && callable.contexts.is_empty()
            && callable.contract.is_empty()
            && callable.setter_visibility().is_none_or(|own| own == callable.visibility);
        let is_implied = matches!(decl.kind, DeclKind::Class(_));
        if !is_plain
            || !is_unmarked(&callable.annotations)
            || (!is_implied && decl.modifiers.intersects(Modifiers::ACTUAL | Modifiers::OVERRIDE | Modifiers::INLINE))
        {
            return None;
        }
        let params = callable.params.iter().map(|param| {
            let vararg = if param.vararg_element.is_some() { "vararg " } else { "" };
            Some(format!("{vararg}{}: {}", param.name, self.names.ty(param.vararg_element.unwrap_or(param.ty))?))
        });
        let (params, visibility) = (params.collect::<Option<Vec<_>>>()?.join(", "), visibility(callable.visibility)?);
        let rest = match callable.kind {
            CallableKind::Constructor => format!("constructor({params})"),
            CallableKind::EnumEntry => return None,
            _ => self.signature(callable, &params)?,
        };
        let is_constructor = callable.kind == CallableKind::Constructor;
        let as_primary = (is_constructor && callable.visibility == Visibility::Public).then(|| format!("({params})"));
        let header = Header { visibility, rest, is_abstract: callable.modality == Modality::Abstract, as_primary };
        Some((header, vec![self.mark(actual.source, is_constructor)?]))
    }

    fn signature(&self, callable: &Arc<Callable>, params: &str) -> Option<String> {
        let words = [(Flags::SUSPEND, "suspend "), (Flags::INFIX, "infix "), (Flags::OPERATOR, "operator ")];
        let modifiers: String =
            words.iter().filter(|(flag, _)| callable.flags.contains(*flag)).map(|(_, word)| *word).collect();
        let modality = modality(callable.modality)?;
        let receiver = callable.receiver.map_or(Some(String::new()), |ty| self.names.receiver(ty))?;
        let generics = self.type_params(&callable.type_params)?;
        let head = format!("{generics}{}{receiver}{}", if generics.is_empty() { "" } else { " " }, callable.name);
        let returns = return_type(self.db, callable);
        let result = format!(": {}", self.names.ty(returns)?);
        Some(match callable.kind {
            CallableKind::Function => {
                let result = if returns == crate::types::Type::unit() { "" } else { &result };
                format!("{modality}{modifiers}fun {head}({params}){result}")
            }
            _ => {
                format!("{modality}{} {head}{result}", if callable.flags.contains(Flags::VAR) { "var" } else { "val" })
            }
        })
    }

    fn type_params(&self, params: &[TypeParamDecl]) -> Option<String> {
        let written = params.iter().map(|decl| match decl.bounds[..] {
            [] => Some(format!("{}{}", decl.variance.prefix(), decl.param.name)),
            [bound] => Some(format!("{}{} : {}", decl.variance.prefix(), decl.param.name, self.names.ty(bound)?)),
            _ => None,
        });
        let written: Vec<String> = written.collect::<Option<_>>()?;
        Some(if written.is_empty() { String::new() } else { format!("<{}>", written.join(", ")) })
    }

    /// The class with the supertypes and members that all targets agree on.
    fn class(&self, actuals: &[Platform]) -> Option<Written> {
        let classes: Vec<&Arc<Class>> = actuals
            .iter()
            .filter_map(|it| if let Declared::Class(class) = &it.declared { Some(class) } else { None })
            .collect();
        let mut header = classes.iter().map(|class| self.class_header(class)).all_equal_value().ok()??;
        let mut edits: Vec<Edit> =
            actuals.iter().map(|actual| self.mark(actual.source, false)).collect::<Option<_>>()?;
        let members: Vec<Vec<Written>> =
            actuals.iter().zip(&classes).map(|(actual, class)| self.members(actual.source, class)).collect();
        let mut lines = Vec::new();
        for (line, _) in &members[0] {
            let marks: Option<Vec<&Written>> =
                members.iter().map(|own| own.iter().find(|(other, _)| other == line)).collect();
            if let Some(marks) = marks {
                edits.extend(marks.into_iter().flat_map(|(_, edits)| edits.iter().cloned()));
                lines.push(line);
            }
        }
        // An abstract member that the `expect` lacks would not match it.
        let has_abstract = |own: &Vec<Written>| own.iter().any(|(line, _)| line.is_abstract && !lines.contains(&line));
        if members.iter().any(has_abstract) {
            return None;
        }
        if let Some(position) = lines.iter().position(|line| line.as_primary.is_some()) {
            header.rest.extend(lines.remove(position).as_primary.as_deref());
        }
        if !lines.is_empty() {
            header.rest += &format!(" {{\n    {}\n}}", lines.iter().join("\n    "));
        }
        Some((header, edits))
    }

    fn class_header(&self, class: &Class) -> Option<Header> {
        let keyword = match class.kind {
            ClassKind::Class => format!("{}class", modality(class.modality)?),
            ClassKind::Object => "object".to_owned(),
            ClassKind::Interface
                if class.modality != Modality::Sealed && !class.flags.contains(Flags::FUN_INTERFACE) =>
            {
                "interface".to_owned()
            }
            _ => return None,
        };
        let is_plain =
            class.supertypes.is_empty() && is_unmarked(&class.annotations) && !class.flags.contains(Flags::VALUE);
        let rest = format!("{keyword} {}{}", class.id.relative(), self.type_params(&class.type_params)?);
        let is_abstract = class.modality == Modality::Abstract;
        is_plain.then_some(Header { visibility: visibility(class.visibility)?, rest, is_abstract, as_primary: None })
    }

    fn members(&self, source: SourceDecl, class: &Class) -> Vec<Written> {
        let lookup = Lookup::new(self.db, source.view);
        let DeclKind::Class(body) = &self.decl(source).0.kind else { return Vec::new() };
        let names = body.members.iter().map(|member| lookup.ast(source.file).decl(*member).name.name);
        let names = [name!("<init>")].into_iter().filter(|_| class.kind == ClassKind::Class).chain(names).unique();
        let own = names
            .flat_map(|name| lookup.members(class.id, name))
            .filter(|member| member.callable.owner == Some(class.id));
        let written = own.filter_map(|member| {
            let source = SourceDecl::of(member.callable.origin)?;
            self.callable(&Platform { source, declared: Declared::Callable(member.callable.clone()) })
        });
        written.collect()
    }

    /// Inserts `actual` after the visibility and the annotations, as is usual.
    fn mark(&self, source: SourceDecl, is_constructor: bool) -> Option<Edit> {
        let (decl, text) = self.decl(source);
        let insert = |offset: usize, word: &str| Some(Edit::insert(self.db, source.file, offset as u32, word));
        if is_constructor && matches!(decl.kind, DeclKind::Class(_)) {
            // The constructor is not written, and needs no mark.
            return insert(decl.span.start as usize, "");
        }
        let (start, name) = (decl.span.start as usize, decl.name.span.start as usize);
        if is_constructor && text[start..].starts_with('(') {
            return insert(start, " actual constructor");
        }
        let keywords = ["fun ", "val ", "var ", "class ", "object ", "interface "];
        let keyword = if is_constructor {
            name
        } else {
            start + keywords.iter().filter_map(|word| text[start..name].rfind(word)).max()?
        };
        let mut header = &text[..keyword];
        while let Some(shorter) = LATER_MODIFIERS.iter().find_map(|word| header.strip_suffix(word)) {
            header = shorter;
        }
        insert(header.len(), "actual ")
    }
}

/// The modifiers that usually follow `actual`.
const LATER_MODIFIERS: [&str; 11] = [
    "final ",
    "open ",
    "abstract ",
    "const ",
    "external ",
    "lateinit ",
    "tailrec ",
    "suspend ",
    "infix ",
    "operator ",
    "data ",
];

/// Other annotations would have to be on the `expect` too.
fn is_unmarked(annotations: &Annotations) -> bool {
    annotations
        .classes
        .iter()
        .all(|class| ["kotlin.jvm", "kotlin.js"].contains(&class.package()) || class.0 == "kotlin/Suppress")
}

fn visibility(visibility: Visibility) -> Option<&'static str> {
    match visibility {
        Visibility::Public => Some(""),
        Visibility::Internal => Some("internal "),
        Visibility::Protected => Some("protected "),
        _ => None,
    }
}

fn modality(modality: Modality) -> Option<&'static str> {
    match modality {
        Modality::Final => Some(""),
        Modality::Open => Some("open "),
        Modality::Abstract => Some("abstract "),
        Modality::Sealed => None,
    }
}
