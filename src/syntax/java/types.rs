//! Java's types, annotations and modifiers.

use thin_vec::ThinVec;

use super::Parser;
use super::tokens::{Parsed, is_word};
use crate::name::Name;
use crate::syntax::ast::{
    Access, Annotation, Argument, Expr, ExprKind, Ident, Modifiers, ParamDecl, Span, TypeArgRef, TypeParamRef, TypeRef,
    TypeRefKind, TypeSegment,
};

/// What stands before a declaration.
pub(super) struct Prefix {
    pub start: u32,
    pub modifiers: Modifiers,
    pub annotations: ThinVec<Annotation>,
}

impl Parser<'_> {
    pub(super) fn ident(&mut self) -> Parsed<Ident> {
        if !is_word(self.tokens.current()) {
            return Err(self.tokens.expected("a name"));
        }
        Ok(Ident { name: Name::from(self.tokens.current()), span: self.tokens.advance() })
    }

    /// A dotted name. It stops before `.*`.
    pub(super) fn path(&mut self) -> Parsed<Vec<Ident>> {
        let mut path = vec![self.ident()?];
        while self.tokens.current() == "." && is_word(self.tokens.following()) {
            self.tokens.advance();
            path.push(self.ident()?);
        }
        Ok(path)
    }

    /// One or more items with a separator between them.
    pub(super) fn separated<T>(&mut self, separator: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn annotations(&mut self) -> Parsed<ThinVec<Annotation>> {
        let mut annotations = ThinVec::new();
        while self.tokens.current() == "@" && self.tokens.following() != "interface" {
            let start = self.tokens.advance().end;
            let path = self.path()?;
            let ty = path_type(path, self.tokens.span_from(start));
            let args = if self.tokens.current() == "(" { self.names_in_arguments()? } else { Vec::new() };
            annotations.push(Annotation { use_site: None, ty, args });
        }
        Ok(annotations)
    }

    /// Of an annotation's arguments only the enum entries matter, so each name that ends a value stands for one.
    fn names_in_arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut inside = self.tokens;
        self.tokens.skip_tree()?;
        let mut names = Vec::new();
        while inside.start() < self.tokens.start() {
            let (word, is_last) = (inside.current(), matches!(inside.following(), "," | ")" | "}"));
            let span = inside.advance();
            if is_last && is_word(word) {
                let name = Ident { name: Name::from(word), span };
                let access = Access { receiver: None, is_safe: false, dot: span, name, type_args: ThinVec::new() };
                let value = Expr { span, kind: ExprKind::Name(Box::new(access)) };
                names.push(Argument { name: None, is_spread: false, is_trailing: false, value });
            }
        }
        Ok(names)
    }

    pub(super) fn prefix(&mut self) -> Parsed<Prefix> {
        let mut prefix =
            Prefix { start: self.tokens.start(), modifiers: Modifiers::empty(), annotations: ThinVec::new() };
        loop {
            prefix.annotations.extend(self.annotations()?);
            prefix.modifiers |= match self.tokens.current() {
                "public" => Modifiers::PUBLIC,
                "protected" => Modifiers::PROTECTED,
                "private" => Modifiers::PRIVATE,
                "static" => Modifiers::STATIC,
                "final" => Modifiers::FINAL,
                "abstract" => Modifiers::ABSTRACT,
                "native" => Modifiers::EXTERNAL,
                "default" => Modifiers::OPEN,
                "sealed" if self.tokens.following() != "." => Modifiers::SEALED,
                "synchronized" | "transient" | "volatile" | "strictfp" => Modifiers::empty(),
                "non" if self.tokens.following() == "-" => {
                    self.tokens.advance();
                    self.tokens.advance();
                    Modifiers::empty()
                }
                _ => return Ok(prefix),
            };
            self.tokens.advance();
        }
    }

    pub(super) fn type_ref(&mut self) -> Parsed<TypeRef> {
        let depth = self.tokens.descend()?;
        let start = self.tokens.start();
        let annotations = self.annotations()?;
        let kind = TypeRefKind::Path(self.separated(".", Self::segment)?);
        let ty = self.dimensions(TypeRef { span: self.tokens.span_from(start), nullable: false, annotations, kind });
        self.tokens.restore_depth(depth);
        ty
    }

    /// Wraps the type for each `[]` that follows.
    pub(super) fn dimensions(&mut self, mut ty: TypeRef) -> Parsed<TypeRef> {
        let depth = self.tokens.descend()?;
        loop {
            let annotations = self.annotations()?;
            if !self.tokens.eat("[") {
                self.tokens.restore_depth(depth);
                return Ok(ty);
            }
            self.tokens.descend()?;
            self.tokens.expect("]")?;
            let span = self.tokens.span_from(ty.span.start);
            ty = array_of(ty, span, annotations);
        }
    }

    fn segment(&mut self) -> Parsed<TypeSegment> {
        self.annotations()?;
        Ok(TypeSegment { name: self.ident()?, args: self.type_args()? })
    }

    pub(super) fn type_args(&mut self) -> Parsed<ThinVec<TypeArgRef>> {
        self.angled(Self::type_arg)
    }

    fn angled<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<ThinVec<T>> {
        if !self.tokens.eat("<") {
            return Ok(ThinVec::new());
        }
        let items = self.separated(",", item)?;
        self.tokens.expect(">")?;
        Ok(items.into())
    }

    fn type_arg(&mut self) -> Parsed<TypeArgRef> {
        let annotations = self.annotations()?;
        Ok(if !self.tokens.eat("?") {
            TypeArgRef::Invariant(TypeRef { annotations, ..self.type_ref()? })
        } else if self.tokens.eat("extends") {
            TypeArgRef::Out(self.type_ref()?)
        } else if self.tokens.eat("super") {
            TypeArgRef::In(self.type_ref()?)
        } else {
            TypeArgRef::Star
        })
    }

    pub(super) fn type_params(&mut self) -> Parsed<ThinVec<TypeParamRef>> {
        self.angled(|this| {
            this.annotations()?;
            let name = this.ident()?;
            let bounds = if this.tokens.eat("extends") { this.separated("&", Self::type_ref)? } else { Vec::new() };
            Ok(TypeParamRef { name, modifiers: Modifiers::empty(), annotations: ThinVec::new(), bounds })
        })
    }

    pub(super) fn params(&mut self) -> Parsed<Vec<ParamDecl>> {
        self.tokens.expect("(")?;
        let params = if self.tokens.current() == ")" { Vec::new() } else { self.separated(",", Self::param)? };
        self.tokens.expect(")")?;
        Ok(params.into_iter().flatten().collect())
    }

    /// `None` for the receiver, `Outer this`.
    fn param(&mut self) -> Parsed<Option<ParamDecl>> {
        let annotations = self.prefix()?.annotations;
        let ty = self.type_ref()?;
        let modifiers = if self.tokens.eat("...") { Modifiers::VARARG } else { Modifiers::empty() };
        let name = self.path()?.pop().filter(|name| name.name != "this");
        let ty = Some(self.dimensions(ty)?);
        Ok(name.map(|name| ParamDecl { name, modifiers, annotations, ty, default: None }))
    }
}

pub(super) fn path_type(path: impl IntoIterator<Item = Ident>, span: Span) -> TypeRef {
    let segments = path.into_iter().map(|name| TypeSegment { name, args: ThinVec::new() }).collect();
    TypeRef { span, nullable: false, annotations: ThinVec::new(), kind: TypeRefKind::Path(segments) }
}

pub(super) fn array_of(element: TypeRef, span: Span, annotations: ThinVec<Annotation>) -> TypeRef {
    TypeRef { span, nullable: false, annotations, kind: TypeRefKind::JavaArray(Box::new(element)) }
}
