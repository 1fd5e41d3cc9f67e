//! What a callable's body does, as far as a few plain shapes tell.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Behaviour<Target> {
    /// It never returns.
    Throws,
    /// It calls `target`, and returns the result. `inputs` are the target's receiver, if it has one, and parameters.
    Forwards {
        target: Target,
        inputs: Vec<Passed>,
    },
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passed {
    /// The forwarder's own receiver or parameter, counted in that order.
    Input(usize),
    Constant(String),
    /// Nothing, so the target's default applies.
    Default,
}
