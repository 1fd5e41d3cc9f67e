//! Follows a call through the functions that only pass it on.

use std::sync::Arc;

use super::source;
use crate::decl::behaviour::{Behaviour, Compiled, Passed, Routine};
use crate::decl::{Callable, ClassKind, Flags, Modality, Origin};
use crate::library::Library;
use crate::view::{LibraryId, Lookup, SourceDecl, is_equivalent};

/// It also ends a cycle.
const MAX_LENGTH: usize = 8;

/// Code that a call runs, with what it gets.
pub struct Step<'a> {
    /// Absent where only compiled code leads to it.
    callable: Option<Arc<Callable>>,
    /// As the call before it names it, or as it is compiled.
    routine: Option<Routine>,
    compiled: Option<(&'a Library, Compiled)>,
    /// In terms of the inputs of the first call.
    inputs: Vec<Passed>,
    /// The first call does not return its result.
    pub is_dropped: bool,
}

/// The first step is the callee itself.
pub struct Chain<'a> {
    pub steps: Vec<Step<'a>>,
    /// It never returns.
    pub throws: bool,
}

pub fn receivers(callable: &Callable) -> usize {
    usize::from(callable.owner.is_some() && !callable.flags.contains(Flags::STATIC))
        + usize::from(callable.receiver.is_some())
}

impl<'a> Chain<'a> {
    /// The call sees `declared`, which has the defaults, and passes `count` arguments or leaves them to those.
    pub fn of(platform: &'a Lookup<'a>, declared: &Arc<Callable>, actual: &Arc<Callable>, count: usize) -> Self {
        let object = |class| platform.actual_class(class).filter(|it| it.class.kind == ClassKind::Object);
        let classes = actual.owner.into_iter().map(Some).chain(actual.receiver.map(|ty| ty.class_id()));
        let own = classes.take(receivers(actual)).enumerate().map(|(index, class)| match class.and_then(object) {
            Some(info) => Passed::Object(info.class.id.to_string()),
            None => Passed::Input(index),
        });
        let params = (0..actual.params.len()).map(|index| match index < count {
            true => Passed::Input(receivers(actual) + index),
            false => default_of(platform, declared, actual, index).unwrap_or(Passed::Default),
        });
        let mut chain =
            Self { steps: vec![Step::of(platform, actual, own.chain(params).collect(), false)], throws: false };
        while let Some(next) = chain.next(platform).filter(|_| chain.steps.len() < MAX_LENGTH) {
            chain.steps.push(next);
        }
        chain
    }

    /// Twins in two libraries can have one name and signature, so a call of either tells nothing.
    pub fn has_name_of(&self, other: &Self) -> bool {
        self.steps[0].routine.as_ref().is_some_and(|own| own.is_static && other.steps[0].routine.as_ref() == Some(own))
    }

    pub fn is_readable(&self) -> bool {
        let first = &self.steps[0];
        first.compiled.is_some() || first.callable.as_ref().is_some_and(|it| SourceDecl::of(it.origin).is_some())
    }

    fn next(&mut self, platform: &'a Lookup<'a>) -> Option<Step<'a>> {
        let last = self.steps.last()?;
        let pass = |inputs: &[Passed]| -> Option<Vec<Passed>> {
            let own = |passed: &Passed| match passed {
                // What a default is, only the function that has it knows.
                Passed::Input(index) => last.inputs.get(*index).filter(|it| **it != Passed::Default).cloned(),
                other => Some(other.clone()),
            };
            inputs.iter().map(own).collect()
        };
        // An override could do anything.
        let is_final = last.callable.as_ref().is_none_or(|it| is_final(platform, it));
        let throws = match (&last.compiled, &last.callable) {
            (Some((library, Compiled { behaviour: Behaviour::Forwards { target, inputs, drops_result }, .. })), _) => {
                let compiled = library.compiled_routine(target).map(|compiled| (*library, compiled));
                let mut inputs = pass(inputs).filter(|_| is_final)?;
                let defaults = compiled.iter().flat_map(|(_, it)| &it.defaults);
                inputs.iter_mut().zip(defaults).for_each(|(input, default)| fill(input, || default.clone()));
                let is_dropped = last.is_dropped || *drops_result;
                return Some(Step { callable: None, routine: Some(target.clone()), compiled, inputs, is_dropped });
            }
            (Some((_, compiled)), _) => compiled.behaviour == Behaviour::Throws,
            (None, callable) => match source::behaviour(platform, callable.as_ref()?)? {
                Behaviour::Forwards { target, inputs, drops_result } => {
                    let mut inputs = pass(&inputs).filter(|_| is_final)?;
                    let actual = super::actual_of(platform, &target).filter(|_| target.flags.contains(Flags::EXPECT));
                    let actual = actual.as_ref().unwrap_or(&target);
                    let params = inputs.iter_mut().skip(receivers(&target)).enumerate();
                    params.for_each(|(index, input)| fill(input, || default_of(platform, &target, actual, index)));
                    return Some(Step::of(platform, actual, inputs, last.is_dropped || drops_result));
                }
                other => other == Behaviour::Throws,
            },
        };
        self.throws = throws && (is_final || self.steps.len() == 1);
        None
    }
}

fn is_final(platform: &Lookup<'_>, callable: &Callable) -> bool {
    let class = callable.owner.and_then(|owner| platform.header(owner));
    callable.modality == Modality::Final
        || class.is_some_and(|it| it.modality == Modality::Final && it.kind != ClassKind::Enum)
}

fn fill(input: &mut Passed, default: impl FnOnce() -> Option<Passed>) {
    if *input == Passed::Default {
        *input = default().unwrap_or(Passed::Default);
    }
}

fn compiled<'a>(platform: &Lookup<'a>, callable: &Callable) -> Option<(&'a Library, Compiled)> {
    let Origin::Library(id) = callable.origin else { return None };
    let library = platform.layout[LibraryId(id)].content.as_ref().ok()?;
    Some((library, library.compiled(callable)?))
}

impl<'a> Step<'a> {
    fn of(platform: &Lookup<'a>, callable: &Arc<Callable>, mut inputs: Vec<Passed>, is_dropped: bool) -> Self {
        let compiled = compiled(platform, callable);
        if let Some((_, Compiled { routine, defaults, .. })) = &compiled {
            // The static member of an object takes no receiver, and a suspending function takes a continuation.
            if routine.is_static && callable.owner.is_some() && matches!(inputs.first(), Some(Passed::Object(_))) {
                inputs.remove(0);
            }
            let continues = callable.flags.contains(Flags::SUSPEND) && defaults.len() > inputs.len();
            inputs.extend(continues.then_some(Passed::Input(usize::MAX)));
        }
        let routine = compiled.as_ref().map(|(_, it)| it.routine.clone());
        Self { callable: Some(callable.clone()), routine, compiled, inputs, is_dropped }
    }

    /// Whether the two run the same code with the same inputs.
    pub fn meets(&self, other: &Self, platform: &Lookup<'_>) -> bool {
        let is_same = match (&self.routine, &other.routine) {
            (Some(own), Some(other)) => own.answers(other) || other.answers(own),
            _ => self
                .callable
                .as_ref()
                .zip(other.callable.as_ref())
                .is_some_and(|(own, other)| are_one(platform, own, other)),
        };
        is_same && self.inputs == other.inputs
    }
}

/// A member and its override are one for a receiver that has both.
pub fn are_one(platform: &Lookup<'_>, left: &Callable, right: &Callable) -> bool {
    let extends =
        |own, base| own != base && platform.class(own).is_some_and(|info| info.shape.ancestor(base).is_some());
    let place =
        |it: &Callable| (SourceDecl::of(it.origin).map(|source| (source.file, source.decl)), it.package, it.owner);
    let is_override =
        left.owner.zip(right.owner).is_some_and(|(left, right)| extends(left, right) || extends(right, left));
    // Twins in a library have one place too.
    let is_same = place(left) == place(right) && (left == right || SourceDecl::of(left.origin).is_some());
    left.name == right.name && is_equivalent(left, right) && (is_same || (is_override && receivers(left) > 0))
}

/// The constant or the object that a parameter defaults to. An override has that of what it overrides.
pub fn default_of(platform: &Lookup<'_>, declared: &Callable, actual: &Callable, index: usize) -> Option<Passed> {
    let own = |declared: &Callable, actual: &Callable| match compiled(platform, actual) {
        Some((library, Compiled { defaults, .. })) => {
            let continuation = usize::from(actual.flags.contains(Flags::SUSPEND) && !library.is_klib());
            defaults.get((defaults.len() + index).checked_sub(actual.params.len() + continuation)?)?.clone()
        }
        None => source::default(platform, declared, index)
            .or_else(|| source::default(platform, &*source::expect_of(platform, declared)?, index)),
    };
    own(declared, actual).or_else(|| {
        let lookup =
            Lookup::new(platform.db, SourceDecl::of(declared.origin).map_or(platform.id, |source| source.view));
        let ancestors = lookup.actual_class(declared.owner?)?.shape.ancestors.iter().skip(1);
        let bases = ancestors.flat_map(|(class, _)| lookup.members(*class, declared.name)).map(|base| &base.callable);
        bases.filter(|base| is_equivalent(base, declared)).find_map(|base| own(base, base))
    })
}
