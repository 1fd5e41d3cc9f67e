//! Parses the generic signatures of class files. A descriptor is a signature without generics.

use crate::library::error::{Decoded, Malformed};
use crate::types::Variance;

/// The JVM allows an array 255 dimensions, and real type arguments nest far less.
const MAX_DEPTH: u32 = 300;

pub(super) enum JavaType<'a> {
    /// The descriptor of a primitive type or `void`.
    Primitive(char),
    Array(Box<JavaType<'a>>),
    Variable(&'a str),
    Class {
        internal: String,
        /// A class's own arguments, then those of its outer classes. `None` is `?`.
        args: Vec<Option<(Variance, JavaType<'a>)>>,
    },
}

#[derive(Default)]
pub(super) struct Signature<'a> {
    /// Each name with its bounds.
    pub type_params: Vec<(&'a str, Vec<JavaType<'a>>)>,
    pub params: Vec<JavaType<'a>>,
    /// The type of a field or the result of a method, or the supertypes of a class.
    pub types: Vec<JavaType<'a>>,
}

impl<'a> Signature<'a> {
    pub fn parse(text: &'a str) -> Decoded<Self> {
        Parser(text).signature().ok_or_else(|| Malformed(format!("`{text}` is not a signature")))
    }
}

struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn signature(&mut self) -> Option<Signature<'a>> {
        let mut signature = Signature::default();
        if self.eat('<') {
            while !self.eat('>') {
                let name = self.until(&[':'])?;
                let mut bounds = Vec::new();
                while self.eat(':') {
                    // The class bound is empty if there are only interface bounds.
                    if !self.0.starts_with(':') {
                        bounds.push(self.ty(0)?);
                    }
                }
                signature.type_params.push((name, bounds));
            }
        }
        if self.eat('(') {
            while !self.eat(')') {
                signature.params.push(self.ty(0)?);
            }
        }
        loop {
            signature.types.push(self.ty(0)?);
            if self.0.is_empty() || self.eat('^') {
                return Some(signature);
            }
        }
    }

    fn ty(&mut self, depth: u32) -> Option<JavaType<'a>> {
        let first = self.0.chars().next().filter(|_| depth < MAX_DEPTH)?;
        self.eat(first);
        match first {
            '[' => Some(JavaType::Array(Box::new(self.ty(depth + 1)?))),
            'T' => {
                let name = self.until(&[';'])?;
                self.eat(';').then_some(JavaType::Variable(name))
            }
            'L' => self.class(depth),
            _ => "ZBCSIJFDV".contains(first).then_some(JavaType::Primitive(first)),
        }
    }

    fn class(&mut self, depth: u32) -> Option<JavaType<'a>> {
        let (mut internal, mut args) = (String::new(), Vec::new());
        loop {
            internal.push_str(self.until(&['<', '.', ';'])?);
            let mut own = Vec::new();
            if self.eat('<') {
                while !self.eat('>') {
                    own.push(if self.eat('*') { None } else { Some((self.variance(), self.ty(depth + 1)?)) });
                }
            }
            args.splice(..0, own);
            if !self.eat('.') {
                return self.eat(';').then_some(JavaType::Class { internal, args });
            }
            internal.push('$');
        }
    }

    fn variance(&mut self) -> Variance {
        if self.eat('+') {
            Variance::Out
        } else if self.eat('-') {
            Variance::In
        } else {
            Variance::Invariant
        }
    }

    fn eat(&mut self, expected: char) -> bool {
        self.0.strip_prefix(expected).map(|rest| self.0 = rest).is_some()
    }

    fn until(&mut self, ends: &[char]) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at(self.0.find(ends)?);
        self.0 = rest;
        Some(taken)
    }
}
