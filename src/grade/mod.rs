//! Judges a shift by evidence. It is harmless only if that can be shown.

mod bodies;
mod stdlib;

use std::sync::Arc;

use self::bodies::Implementation;
use crate::decl::behaviour::{Behaviour, Passed};
use crate::decl::{Callable, CallableKind, Flags, Modality};
use crate::finding::Ground;
use crate::identity::Identity;
use crate::name;
use crate::view::Lookup;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    Harmless(Ground),
    Dangerous(Ground),
    Unproven(Ground),
}

/// `platform` is the target's view, which holds both implementations.
pub fn grade_shift<'a>(platform: &'a Lookup<'a>, old: &Arc<Callable>, new: &Arc<Callable>) -> Grade {
    if let Some(known) = stdlib::grade(platform, old, new) {
        return known;
    }
    let before = Implementation::new(platform, old.clone(), old.clone());
    let Some(after) = actual_of(platform, new).map(|actual| Implementation::new(platform, new.clone(), actual)) else {
        return Grade::Unproven(Ground::NewCalleeNotFound);
    };
    if after.throws() && !before.throws() {
        Grade::Dangerous(Ground::NewCalleeThrows)
    } else if forwards(&before, &after) {
        Grade::Harmless(Ground::OldCalleeForwards)
    } else if forwards(&after, &before) {
        Grade::Harmless(Ground::NewCalleeForwards)
    } else if before.is_readable() && after.is_readable() {
        Grade::Unproven(Ground::NeitherForwards)
    } else {
        Grade::Unproven(Ground::CodeUnreadable)
    }
}

/// A twin is never harmless, since it exists to differ.
pub fn grade_link(platform: &Lookup<'_>, old: &Callable, twin: &Callable) -> Grade {
    let is_hidden = platform.view.is_hidden(&twin.annotations);
    match old
        .returns
        .zip(twin.returns)
        .filter(|(old, twin)| !Identity::within(platform).same_declared_type(*old, *twin))
    {
        Some((old, twin)) => Grade::Dangerous(Ground::TwinReturns {
            is_hidden,
            actual: format!("{twin:#}"),
            expected: format!("{old:#}"),
        }),
        None => Grade::Unproven(Ground::TwinIsSeparate { is_hidden }),
    }
}

/// The platform's declaration of a common callable.
fn actual_of<'a>(platform: &'a Lookup<'a>, common: &Callable) -> Option<Arc<Callable>> {
    let name = if common.kind == CallableKind::Constructor { name!("<init>") } else { common.name };
    let candidates = match common.owner {
        Some(owner) => platform.members(platform.actual_class(owner)?.class.id, name),
        None => platform.package_callables(common.package, name),
    };
    candidates
        .iter()
        .map(|member| member.callable.clone())
        .find(|candidate| Identity::within(platform).same_signature(candidate, common))
}

/// Whether a call of `forwarder` does what the same call of `target` would.
fn forwards<'a>(forwarder: &Implementation<'a>, target: &Implementation<'a>) -> bool {
    let (own, other) = (&forwarder.declared, &target.declared);
    let Behaviour::Forwards { inputs, .. } = forwarder.call_of(target) else { return false };
    let receivers =
        |callable: &Callable| usize::from(callable.owner.is_some()) + usize::from(callable.receiver.is_some());
    let skipped = receivers(own);
    let passes = |(index, passed): (usize, &Passed)| match passed {
        Passed::Input(input) => *input == index,
        _ if index < skipped + own.params.len() => false,
        Passed::Constant(value) => target.default(index - skipped).as_ref() == Some(value),
        Passed::Default => true,
    };
    // A call may name its arguments, and may leave out those that both have defaults for.
    let binds_alike = own.params.iter().zip(&other.params).enumerate().all(|(index, (left, right))| {
        let is_named_alike = left.name == right.name || (own.flags | other.flags).contains(Flags::JAVA);
        let agrees = || forwarder.default(index).is_some_and(|value| target.default(index) == Some(value));
        is_named_alike && (!left.has_default || !right.has_default || agrees())
    });
    forwarder.actual.modality == Modality::Final
        && !(own.flags | other.flags).contains(Flags::VAR)
        && skipped == receivers(other)
        && inputs.len() >= skipped + own.params.len()
        && inputs.iter().enumerate().all(passes)
        && binds_alike
}
