//! Judges a shift by evidence. It is harmless only if that can be shown.

mod bodies;
mod stdlib;

use std::sync::Arc;

use self::bodies::Implementation;
use self::stdlib::Known;
use crate::decl::behaviour::{Behaviour, Passed};
use crate::decl::{Callable, CallableKind, Flags, Modality};
use crate::identity::{Identity, Renderer};
use crate::name;
use crate::view::Lookup;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    Harmless(String),
    Dangerous(String),
    Unproven(String),
}

/// `platform` is the target's view, which holds both implementations.
pub fn grade_shift<'a>(
    platform: &'a Lookup<'a>,
    renderer: &Renderer<'_, 'a>,
    old: &Arc<Callable>,
    new: &Arc<Callable>,
) -> Grade {
    match stdlib::known(&renderer.callee(old), &renderer.callee(new))
        .filter(|_| stdlib::declares(platform, old) && stdlib::declares(platform, new))
    {
        Some(Known::Same(reason)) => return Grade::Harmless(reason.to_owned()),
        Some(Known::Differs(reason)) => return Grade::Dangerous(reason.to_owned()),
        None => {}
    }
    let before = Implementation::new(platform, old.clone(), old.clone());
    let Some(after) = actual_of(platform, new).map(|actual| Implementation::new(platform, new.clone(), actual)) else {
        return Grade::Unproven("The new callee's code for this target was not found.".to_owned());
    };
    if after.throws() && !before.throws() {
        Grade::Dangerous("The new callee does nothing but throw.".to_owned())
    } else if forwards(&before, &after) {
        Grade::Harmless("Today's callee only forwards to the new one.".to_owned())
    } else if forwards(&after, &before) {
        Grade::Harmless("The new callee only forwards to today's.".to_owned())
    } else if before.is_readable() && after.is_readable() {
        Grade::Unproven("Neither callee merely forwards to the other, so they may behave differently.".to_owned())
    } else {
        Grade::Unproven("The callees' code cannot be read here, so they may behave differently.".to_owned())
    }
}

/// A twin is never harmless, since it exists to differ.
pub fn grade_link(platform: &Lookup<'_>, old: &Callable, twin: &Callable) -> Grade {
    let subject = if platform.view.is_hidden(&twin.annotations) { "The hidden twin" } else { "The twin" };
    match old
        .returns
        .zip(twin.returns)
        .filter(|(old, twin)| !Identity::within(platform).same_declared_type(*old, *twin))
    {
        Some((old, twin)) => {
            Grade::Dangerous(format!("{subject} returns `{twin:#}` where the code expects `{old:#}`."))
        }
        None => Grade::Unproven(format!("{subject} is a separate function that may behave differently.")),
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
