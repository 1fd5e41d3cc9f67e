//! Reads the declarations of a Java file. Bodies, initialisers and most of annotations' arguments are skipped.
//!
//! Modifiers that Java implies are spelled out, and `OPEN` marks what can be overridden or extended. A declaration
//! without a visibility is package-private. An annotation's element has an empty body if it has a default.

#[cfg(test)]
mod tests;
mod tokens;
mod types;

use thin_vec::ThinVec;

use self::tokens::{Parsed, Tokens, is_word};
use self::types::{Prefix, path_type};
use super::ast::{
    Body, ClassDecl, ClassKeyword, ConstructorDecl, Decl, DeclId, DeclKind, File, FunctionDecl, Ident, Import,
    Modifiers, ParamDecl, PropertyDecl, Supertype, TypeParamRef, TypeRef, TypeRefKind,
};
use crate::name;
use crate::name::Name;

const VISIBILITY: Modifiers = Modifiers::PUBLIC.union(Modifiers::PROTECTED).union(Modifiers::PRIVATE);

pub(super) fn parse(text: &str) -> File {
    let mut parser = Parser { tokens: Tokens::new(text), file: File { is_java: true, ..File::default() } };
    if let Err(error) = parser.file() {
        parser.file.errors.push(error);
    }
    parser.file
}

struct Parser<'t> {
    tokens: Tokens<'t>,
    file: File,
}

/// The class whose body is being read.
#[derive(Clone, Copy)]
struct Owner {
    id: DeclId,
    keyword: ClassKeyword,
}

impl Owner {
    fn is_interface(self) -> bool {
        matches!(self.keyword, ClassKeyword::Interface | ClassKeyword::Annotation)
    }
}

impl<'t> Parser<'t> {
    fn file(&mut self) -> Parsed<()> {
        while !self.tokens.current().is_empty() {
            let prefix = self.prefix()?;
            if self.tokens.eat("package") {
                let parts: Vec<&str> = self.path()?.iter().map(|part| part.name.as_str()).collect();
                self.file.package = Name::from(&parts.join("."));
                self.file.annotations = prefix.annotations;
            } else if self.tokens.eat("import") {
                self.import()?;
            } else if matches!(self.tokens.current(), "module" | "open") {
                // A module declaration is the last thing in its file, and declares no class.
                return Ok(());
            } else if !self.tokens.eat(";") {
                let keyword = self.class_keyword().ok_or_else(|| self.tokens.expected("a class"))?;
                self.class(prefix, keyword, None)?;
            }
        }
        Ok(())
    }

    fn import(&mut self) -> Parsed<()> {
        let is_module = self.tokens.current() == "module" && is_word(self.tokens.following());
        if is_module || self.tokens.current() == "static" {
            self.tokens.advance();
        }
        let path = self.path()?;
        let is_star = self.tokens.eat(".") && self.tokens.eat("*");
        if !is_module {
            self.file.imports.push(Import { path, alias: None, is_star });
        }
        self.tokens.expect(";")
    }

    fn class_keyword(&self) -> Option<ClassKeyword> {
        Some(match self.tokens.current() {
            "class" => ClassKeyword::Class,
            "record" if is_word(self.tokens.following()) => ClassKeyword::Class,
            "interface" => ClassKeyword::Interface,
            "enum" => ClassKeyword::Enum,
            "@" => ClassKeyword::Annotation,
            _ => return None,
        })
    }

    fn add(
        &mut self,
        owner: Option<Owner>,
        prefix: Prefix,
        name: Ident,
        type_params: ThinVec<TypeParamRef>,
        kind: DeclKind,
    ) -> DeclId {
        let id = DeclId(self.file.decls.len() as u32);
        let Prefix { start, mut modifiers, annotations } = prefix;
        if owner.is_some_and(Owner::is_interface) && !modifiers.intersects(VISIBILITY) {
            modifiers |= Modifiers::PUBLIC;
        }
        let (span, parent) = (self.tokens.span_from(start), owner.map(|owner| owner.id));
        self.file.decls.push(Decl { name, span, parent, modifiers, annotations, type_params, kind });
        match parent.map(|parent| &mut self.file.decls[parent.0 as usize].kind) {
            Some(DeclKind::Class(class)) => class.members.push(id),
            _ => self.file.top_level.push(id),
        }
        id
    }

    fn class(&mut self, mut prefix: Prefix, keyword: ClassKeyword, outer: Option<Owner>) -> Parsed<()> {
        let depth = self.tokens.descend()?;
        self.tokens.eat("@");
        let is_record = self.tokens.current() == "record";
        self.tokens.advance();
        let (name, type_params) = (self.ident()?, self.type_params()?);
        let components = is_record.then_some(self.tokens);
        let mut supertypes = Vec::new();
        if is_record {
            self.params()?;
            let path = [name!("java"), name!("lang"), name!("Record")].map(|part| Ident { name: part, ..name });
            supertypes.push(Supertype { ty: path_type(path, name.span), args: Some(Vec::new()), delegate: None });
        }
        while let clause @ ("extends" | "implements" | "permits") = self.tokens.current() {
            self.tokens.advance();
            let types = self.separated(",", Self::type_ref)?.into_iter().filter(|_| clause != "permits");
            let is_superclass = clause == "extends" && keyword == ClassKeyword::Class;
            supertypes.extend(types.map(|ty| Supertype { ty, args: is_superclass.then(Vec::new), delegate: None }));
        }
        if is_record || keyword == ClassKeyword::Enum {
            prefix.modifiers |= Modifiers::FINAL;
        } else if keyword == ClassKeyword::Class {
            prefix.modifiers = open_by_default(prefix.modifiers);
        }
        if let Some(outer) = outer {
            let can_be_inner = keyword == ClassKeyword::Class && !is_record && !outer.is_interface();
            let is_inner = can_be_inner && !prefix.modifiers.contains(Modifiers::STATIC);
            prefix.modifiers |= if is_inner { Modifiers::INNER } else { Modifiers::STATIC };
        }
        let class = ClassDecl { keyword, supertypes, primary_constructor: None, members: Vec::new() };
        let owner = Owner { id: self.add(outer, prefix, name, type_params, DeclKind::Class(Box::new(class))), keyword };
        self.class_body(owner, components)?;
        let decl = &mut self.file.decls[owner.id.0 as usize];
        decl.span = self.tokens.span_from(decl.span.start);
        self.tokens.restore_depth(depth);
        Ok(())
    }

    /// `components` is the position of a record's header.
    fn class_body(&mut self, owner: Owner, components: Option<Tokens<'t>>) -> Parsed<()> {
        self.tokens.expect("{")?;
        if owner.keyword == ClassKeyword::Enum {
            self.enum_entries(owner)?;
        }
        while !self.tokens.eat("}") {
            self.member(owner, components)?;
        }
        self.implicit_members(owner, components)
    }

    fn enum_entries(&mut self, owner: Owner) -> Parsed<()> {
        while !matches!(self.tokens.current(), ";" | "}") {
            if self.tokens.eat(",") {
                continue;
            }
            let prefix =
                Prefix { modifiers: Modifiers::PUBLIC | Modifiers::STATIC | Modifiers::FINAL, ..self.prefix()? };
            let name = self.ident()?;
            while matches!(self.tokens.current(), "(" | "{") {
                self.tokens.skip_tree()?;
            }
            self.add(Some(owner), prefix, name, ThinVec::new(), DeclKind::EnumEntry { args: Vec::new(), body: None });
        }
        Ok(())
    }

    fn member(&mut self, owner: Owner, components: Option<Tokens<'t>>) -> Parsed<()> {
        let mut prefix = self.prefix()?;
        if matches!(self.tokens.current(), ";" | "{") {
            return self.tokens.skip_tree();
        }
        if let Some(keyword) = self.class_keyword() {
            return self.class(prefix, keyword, Some(owner));
        }
        let type_params = self.type_params()?;
        prefix.annotations.extend(self.annotations()?);
        if matches!(self.tokens.following(), "(" | "{") {
            let name = Ident { name: name!("<init>"), ..self.ident()? };
            let params = match components {
                Some(header) if self.tokens.current() == "{" => self.reread(header, Self::params)?,
                _ => self.params()?,
            };
            self.skip_body()?;
            if owner.keyword == ClassKeyword::Enum {
                prefix.modifiers |= Modifiers::PRIVATE;
            }
            self.add(Some(owner), prefix, name, type_params, constructor(params));
            return Ok(());
        }
        let type_start = self.tokens;
        let ty = self.type_ref()?;
        if self.tokens.following() == "(" {
            self.method(owner, prefix, type_params, ty)
        } else {
            self.fields(owner, prefix.start, type_start)
        }
    }

    fn method(
        &mut self,
        owner: Owner,
        mut prefix: Prefix,
        type_params: ThinVec<TypeParamRef>,
        ty: TypeRef,
    ) -> Parsed<()> {
        let (name, params) = (self.ident()?, self.params()?);
        let returns = Some(self.dimensions(ty)?);
        let body = (self.tokens.current() == "default").then(|| Body::Block(Vec::new()));
        while body.is_some() && self.tokens.current() != ";" {
            self.tokens.skip_tree()?;
        }
        self.skip_body()?;
        if !prefix.modifiers.intersects(Modifiers::STATIC | Modifiers::PRIVATE | Modifiers::OPEN) {
            prefix.modifiers |=
                if owner.is_interface() { Modifiers::ABSTRACT } else { open_by_default(prefix.modifiers) };
        }
        let function = FunctionDecl { contexts: ThinVec::new(), receiver: None, params, returns, body };
        self.add(Some(owner), prefix, name, type_params, DeclKind::Function(Box::new(function)));
        Ok(())
    }

    fn skip_body(&mut self) -> Parsed<()> {
        if self.tokens.eat("throws") {
            self.separated(",", Self::type_ref)?;
        }
        match self.tokens.current() {
            "{" | ";" => self.tokens.skip_tree(),
            _ => Err(self.tokens.expected("'{' or ';'")),
        }
    }

    /// `int a, b[] = {};` declares two fields, each with its own copy of the modifiers and the type.
    fn fields(&mut self, owner: Owner, prefix_start: u32, type_start: Tokens<'t>) -> Parsed<()> {
        loop {
            let mut prefix = self.reread(self.tokens.at(prefix_start), Self::prefix)?;
            if owner.is_interface() {
                prefix.modifiers |= Modifiers::STATIC | Modifiers::FINAL;
            }
            let (ty, name) = (self.reread(type_start, Self::type_ref)?, self.ident()?);
            let ty = Some(self.dimensions(ty)?);
            if self.tokens.eat("=") {
                self.skip_initializer()?;
            }
            let is_var = !prefix.modifiers.contains(Modifiers::FINAL);
            let property = PropertyDecl { is_var, ty, ..PropertyDecl::default() };
            self.add(Some(owner), prefix, name, ThinVec::new(), DeclKind::Property(Box::new(property)));
            if !self.tokens.eat(",") {
                return self.tokens.expect(";");
            }
        }
    }

    fn skip_initializer(&mut self) -> Parsed<()> {
        while !matches!(self.tokens.current(), "," | ";") {
            // The comma in `new HashMap<K, V>()` ends nothing, while that in `a < b, c = d` does.
            let before = self.tokens;
            if before.current() != "<" || self.type_args().is_err() {
                self.tokens = before;
                self.tokens.skip_tree()?;
            }
        }
        Ok(())
    }

    /// Parses an earlier stretch again, since the tree's nodes cannot be copied.
    fn reread<T>(&mut self, position: Tokens<'t>, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let current = std::mem::replace(&mut self.tokens, position);
        let result = read(self);
        self.tokens = current;
        result
    }

    /// The default or canonical constructor, and a record's accessors, unless they are written.
    fn implicit_members(&mut self, owner: Owner, components: Option<Tokens<'t>>) -> Parsed<()> {
        if owner.is_interface() {
            return Ok(());
        }
        let read_components = |this: &mut Self| components.map_or(Ok(Vec::new()), |at| this.reread(at, Self::params));
        let params = read_components(self)?;
        let has_constructor = self.members(owner).any(|member| match &member.kind {
            DeclKind::Constructor(written) => components.is_none() || erasure(&written.params) == erasure(&params),
            _ => false,
        });
        if !has_constructor {
            let class = self.file.decl(owner.id);
            let is_enum = owner.keyword == ClassKeyword::Enum;
            let modifiers = if is_enum { Modifiers::PRIVATE } else { class.modifiers & VISIBILITY };
            let name = Ident { name: name!("<init>"), ..class.name };
            let prefix = Prefix { start: name.span.start, modifiers, annotations: ThinVec::new() };
            self.add(Some(owner), prefix, name, ThinVec::new(), constructor(params));
        }
        for ParamDecl { name, modifiers, annotations, mut ty, .. } in read_components(self)? {
            let is_accessor = |member: &Decl| {
                member.name.name == name.name && matches!(&member.kind, DeclKind::Function(f) if f.params.is_empty())
            };
            if self.members(owner).any(is_accessor) {
                continue;
            }
            if modifiers.contains(Modifiers::VARARG) {
                ty = ty.map(|element| types::array_of(element, name.span, ThinVec::new()));
            }
            let function =
                FunctionDecl { contexts: ThinVec::new(), receiver: None, params: Vec::new(), returns: ty, body: None };
            let prefix = Prefix { start: name.span.start, modifiers: Modifiers::PUBLIC, annotations };
            self.add(Some(owner), prefix, name, ThinVec::new(), DeclKind::Function(Box::new(function)));
        }
        Ok(())
    }

    fn members(&self, owner: Owner) -> impl Iterator<Item = &Decl> {
        self.file.decls[owner.id.0 as usize..].iter().filter(move |decl| decl.parent == Some(owner.id))
    }
}

fn constructor(params: Vec<ParamDecl>) -> DeclKind {
    DeclKind::Constructor(Box::new(ConstructorDecl { params, delegation: None, body: Vec::new() }))
}

fn open_by_default(modifiers: Modifiers) -> Modifiers {
    let has_modality = modifiers.intersects(Modifiers::FINAL | Modifiers::ABSTRACT | Modifiers::SEALED);
    if has_modality { modifiers } else { modifiers | Modifiers::OPEN }
}

/// The simple name and the dimensions of each parameter's type, which tell overloads apart.
fn erasure(params: &[ParamDecl]) -> Vec<(Option<Name>, usize)> {
    fn erase(ty: Option<&TypeRef>, dimensions: usize) -> (Option<Name>, usize) {
        match ty.map(|ty| &ty.kind) {
            Some(TypeRefKind::JavaArray(element)) => erase(Some(element), dimensions + 1),
            Some(TypeRefKind::Path(segments)) => (segments.last().map(|segment| segment.name.name), dimensions),
            _ => (None, dimensions),
        }
    }
    params.iter().map(|param| erase(param.ty.as_ref(), param.modifiers.contains(Modifiers::VARARG).into())).collect()
}
