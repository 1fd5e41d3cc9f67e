//! What a callable's body does, as far as a few plain shapes tell.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Behaviour<Target> {
    /// It never returns.
    Throws,
    /// All that it does is to call `target`. `inputs` are the target's receivers and parameters.
    Forwards {
        target: Target,
        inputs: Vec<Passed>,
        drops_result: bool,
    },
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passed {
    /// The forwarder's own receiver or parameter, counted in that order.
    Input(usize),
    Constant(String),
    /// By its qualified name.
    Object(String),
    /// Nothing, so the target's default applies.
    Default,
}

/// Compiled code, as a call names it: a method or a field on the JVM, or a function of a klib.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Routine {
    /// A class, or in a klib the package of a top-level function.
    pub holder: String,
    pub name: String,
    /// The descriptor, or in a klib the hash that tells overloads apart.
    pub signature: String,
    pub is_static: bool,
}

#[derive(Clone)]
pub struct Compiled {
    pub routine: Routine,
    pub behaviour: Behaviour<Routine>,
    /// For each input, the constant or the object that it defaults to.
    pub defaults: Vec<Option<Passed>>,
}

impl Routine {
    /// Whether a call of `other` runs this one. The receiver decides the class of a member, and a part of a multi-file
    /// class is called through its facade.
    pub fn answers(&self, other: &Self) -> bool {
        let is_held =
            self.holder.strip_prefix(&other.holder).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"));
        (&self.name, &self.signature, self.is_static) == (&other.name, &other.signature, other.is_static)
            && (is_held || !self.is_static)
    }
}
