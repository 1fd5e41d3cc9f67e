//! What makes two types, classes or callees the same on one target, though they come from different views.
//!
//! The compiler replaces each `expect` by its `actual` after resolving, and so does this: everything is compared as the
//! target's own view has it.

mod callees;
mod key;
mod types;

pub use self::callees::{Use, counterpart};
pub use self::key::Renderer;
use self::types::{Precision, agree};
use crate::name::ClassId;
use crate::types::Type;
use crate::view::Lookup;

/// The target's view under each scheme. Each method takes what today's scheme gave first.
#[derive(Clone, Copy)]
pub struct Identity<'r, 'a> {
    pub today: &'r Lookup<'a>,
    pub separate: &'r Lookup<'a>,
}

impl<'r, 'a> Identity<'r, 'a> {
    /// For two things of one view.
    pub fn within(platform: &'r Lookup<'a>) -> Self {
        Self { today: platform, separate: platform }
    }

    /// A Java platform type is the same as each type between its bounds.
    pub fn same_type(self, old: Type, new: Type) -> bool {
        self.types_agree(old, new, Precision::Value)
    }

    /// Not even a platform type differs.
    pub fn identical_type(self, old: Type, new: Type) -> bool {
        self.today.expand(old) == self.separate.expand(new)
    }

    /// For types that declarations name, which may differ in their type parameters and in variance.
    pub fn same_declared_type(self, old: Type, new: Type) -> bool {
        self.types_agree(old, new, Precision::Signature)
    }

    /// An alias is the same as what it stands for.
    pub fn same_class(self, old: ClassId, new: ClassId) -> bool {
        self.same_type(Type::simple(old), Type::simple(new))
            || (actual(self.today, old) == actual(self.separate, new)
                && !(has_arguments(self.today, old) && has_arguments(self.separate, new)))
    }

    fn types_agree(self, old: Type, new: Type, precision: Precision) -> bool {
        agree(self.today.expand(old), self.separate.expand(new), precision)
    }
}

/// The class that the target has under this name.
pub fn actual(platform: &Lookup<'_>, class: ClassId) -> ClassId {
    let in_alias = class.outer().filter(|outer| platform.alias(*outer).is_some());
    let nested = in_alias.map(|outer| actual(platform, outer).nested(class.short_name()));
    nested.unwrap_or_else(|| platform.expand(Type::simple(class)).class_id().unwrap_or(class))
}

fn has_arguments(platform: &Lookup<'_>, class: ClassId) -> bool {
    platform.expand(Type::simple(class)).as_class().is_some_and(|it| !it.args.is_empty())
}
