//! Spells out the entries of a constant pool, so that their order does not matter.

use noak::MStr;
use noak::reader::cpool::{self, ConstantPool, Index, Item};

use super::{Parsed, Symbol};

#[derive(Clone, Copy)]
pub struct Pool<'a, 'input>(pub &'a ConstantPool<'input>);

impl<'input> Pool<'_, 'input> {
    pub fn text(self, index: Index<cpool::Utf8<'input>>) -> Parsed<String> {
        Ok(decode(self.0.get(index)?.content))
    }

    pub fn class(self, index: Index<cpool::Class<'input>>) -> Parsed<String> {
        self.text(self.0.get(index)?.name)
    }

    pub fn symbol(self, index: Index<cpool::NameAndType<'input>>) -> Parsed<Symbol> {
        let cpool::NameAndType { name, descriptor } = self.0.get(index)?;
        Ok(Symbol { name: self.text(*name)?, descriptor: self.text(*descriptor)? })
    }

    /// A method or a field, with the class that it is looked up in.
    pub fn member<T>(self, index: Index<T>) -> Parsed<(String, Symbol)> {
        let (class, symbol) = match self.item(index)? {
            Item::FieldRef(it) => (it.class, it.name_and_type),
            Item::MethodRef(it) => (it.class, it.name_and_type),
            Item::InterfaceMethodRef(it) => (it.class, it.name_and_type),
            _ => return Err("an instruction names no member".into()),
        };
        Ok((self.class(class)?, self.symbol(symbol)?))
    }

    pub fn item<T>(self, index: Index<T>) -> Parsed<Item<'input>> {
        Ok(self.0.get(Index::<Item<'input>>::new(index.as_u16())?)?.clone())
    }

    pub fn constant<T>(self, index: Index<T>) -> Parsed<String> {
        Ok(match self.item(index)? {
            Item::Integer(it) => it.value.to_string(),
            Item::Long(it) => format!("{}L", it.value),
            Item::Float(it) => format!("{:?}f", it.value),
            Item::Double(it) => format!("{:?}", it.value),
            Item::String(it) => format!("{:?}", self.text(it.string)?),
            Item::Utf8(it) => format!("{:?}", decode(it.content)),
            Item::Class(it) => self.text(it.name)?,
            Item::MethodType(it) => self.text(it.descriptor)?,
            Item::MethodHandle(it) => self.member(it.reference).map(|(class, symbol)| format!("{class}.{symbol}"))?,
            Item::Dynamic(it) => self.symbol(it.name_and_type)?.to_string(),
            _ => return Err("an entry of the constant pool is no constant".into()),
        })
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let separator = if self.is_method() { "" } else { ":" };
        write!(f, "{}{separator}{}", self.name, self.descriptor)
    }
}

impl Symbol {
    pub fn is_method(&self) -> bool {
        self.descriptor.starts_with('(')
    }
}

/// A lone surrogate is escaped, so that two strings that differ in one stay different.
pub fn decode(stored: &MStr) -> String {
    stored.to_str().map_or_else(|| stored.as_bytes().escape_ascii().to_string(), str::to_owned)
}
