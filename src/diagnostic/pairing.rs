//! What the compiler reports, without a place, when it pairs common library classes with the platform's.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum OfPairing {
    AmbiguousActuals,
    ExpectActualIrIncompatibility,
    ExpectActualIrMismatch,
    NoActualForExpect,
    /// The compiler crashes.
    Exception,
}
