//! What the compiler and its plugins report on declarations.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum OfDeclaration {
    AbstractMemberNotImplemented,
}

impl OfDeclaration {
    pub(super) fn is_warning(self) -> bool {
        false
    }

    pub(super) fn advice(self) -> Option<&'static str> {
        None
    }
}
