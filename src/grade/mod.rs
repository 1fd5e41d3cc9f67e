//! Judges a shift by evidence. It is harmless only if that can be shown.

mod chain;
mod source;
mod stdlib;

use std::sync::Arc;

use itertools::Itertools;

use self::chain::{Chain, default_of, receivers};
use crate::decl::{Callable, Flags};
use crate::finding::Ground;
use crate::identity::{Identity, counterpart};
use crate::resolve::return_type;
use crate::types::Type;
use crate::view::Lookup;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    Harmless(Ground),
    Dangerous(Ground),
    Unproven(Ground),
}

/// Tells whether the call's result is unused. Finding out takes time, so it is asked last.
pub type DropsResult<'d> = &'d dyn Fn() -> bool;

/// `platform` is the target's view, which holds both implementations.
pub fn grade_shift<'a>(
    platform: &'a Lookup<'a>,
    old: &Arc<Callable>,
    new: &Arc<Callable>,
    drops: DropsResult,
) -> Grade {
    if let Some(known) = stdlib::grade(platform, old, new) {
        return known;
    }
    let Some(actual) = actual_of(platform, new) else { return Grade::Unproven(Ground::NewCalleeNotFound) };
    let calls = Calls::new(platform, old, new, &actual);
    if calls.after.throws && !calls.before.throws {
        Grade::Dangerous(Ground::NewCalleeThrows)
    } else if let Some(ground) = calls.meeting(drops) {
        Grade::Harmless(ground)
    } else if calls.before.is_readable() && calls.after.is_readable() {
        Grade::Unproven(Ground::NeitherForwards)
    } else {
        Grade::Unproven(Ground::CodeUnreadable)
    }
}

pub fn grade_link<'a>(
    platform: &'a Lookup<'a>,
    old: &Arc<Callable>,
    twin: &Arc<Callable>,
    drops: DropsResult,
) -> Grade {
    let is_hidden = platform.view.is_hidden(&twin.annotations);
    let results = old.returns.zip(twin.returns);
    let other_result = results.filter(|(old, twin)| !Identity::within(platform).same_declared_type(*old, *twin));
    // The code around the call was compiled for today's result.
    let calls = Calls::new(platform, old, twin, twin);
    match (calls.meeting(drops), other_result) {
        (Some(_), None) => Grade::Harmless(Ground::TwinForwards),
        (Some(_), Some(_)) if drops() => Grade::Harmless(Ground::ResultUnused),
        (_, Some((old, twin))) => Grade::Dangerous(Ground::TwinReturns {
            is_hidden,
            actual: format!("{twin:#}"),
            expected: format!("{old:#}"),
        }),
        (None, None) if calls.bind_alike() && source::have_same_code(platform, old, twin) => {
            Grade::Harmless(Ground::TwinHasSameCode)
        }
        (None, None) => Grade::Unproven(Ground::TwinIsSeparate { is_hidden }),
    }
}

/// The platform's declaration that a call of a common callable is linked to. It may be hidden.
fn actual_of(platform: &Lookup<'_>, common: &Arc<Callable>) -> Option<Arc<Callable>> {
    let is_linked = common.owner.is_none() && !platform.is_own(common.origin);
    let linked = is_linked.then(|| platform.link_targets(common).first().copied().cloned()).flatten();
    linked
        .filter(|it| Identity::within(platform).same_signature(it, common))
        .or_else(|| counterpart(platform, platform, common))
}

/// One written call, with each of two callees.
struct Calls<'c, 'a> {
    platform: &'a Lookup<'a>,
    old: &'c Callable,
    new: &'c Callable,
    actual: &'c Callable,
    before: Chain<'a>,
    after: Chain<'a>,
}

impl<'c, 'a> Calls<'c, 'a> {
    fn new(
        platform: &'a Lookup<'a>,
        old: &'c Arc<Callable>,
        new: &'c Arc<Callable>,
        actual: &'c Arc<Callable>,
    ) -> Self {
        let count = old.params.len().min(new.params.len());
        let (before, after) = (Chain::of(platform, old, old, count), Chain::of(platform, new, actual, count));
        Self { platform, old, new, actual, before, after }
    }

    /// Why both do the same, if they come to the same code with the same inputs.
    fn meeting(&self, drops: DropsResult) -> Option<Ground> {
        let pairs = self.before.steps.iter().enumerate().cartesian_product(self.after.steps.iter().enumerate());
        let mut met = pairs.filter(|((_, own), (_, other))| own.meets(other, self.platform));
        let ((before, own), (after, other)) =
            met.next().filter(|_| self.bind_alike() && !self.before.has_name_of(&self.after))?;
        let [old, new] = [self.old, self.actual].map(|it| return_type(self.platform.db, it) == Type::unit());
        if old != new || (!old && (own.is_dropped || other.is_dropped)) {
            return drops().then_some(Ground::ResultUnused);
        }
        Some(match (before, after) {
            (_, 0) => Ground::OldCalleeForwards,
            (0, _) => Ground::NewCalleeForwards,
            _ => Ground::BothForward,
        })
    }

    /// A call may name its arguments, and may leave out those that both have defaults for.
    fn bind_alike(&self) -> bool {
        let Self { platform, old, new, actual, .. } = *self;
        let flags = old.flags | new.flags;
        let mut params = old.params.iter().zip(&new.params).enumerate();
        // Where one has more parameters, a trailing lambda would go to another.
        let (shorter, longer) = if old.params.len() < new.params.len() { (old, new) } else { (new, old) };
        let omitted = &longer.params[shorter.params.len()..];
        !flags.contains(Flags::VAR)
            && receivers(old) == receivers(new)
            && old.contexts.is_empty()
            && new.contexts.is_empty()
            && omitted.iter().all(|param| param.has_default && param.ty.as_function().is_none())
            && params.all(|(index, (left, right))| {
                let agree = || {
                    let own = default_of(platform, old, old, index);
                    own.is_some() && own == default_of(platform, new, actual, index)
                };
                (left.name == right.name || flags.contains(Flags::JAVA))
                    && left.vararg_element.is_some() == right.vararg_element.is_some()
                    && (!left.has_default || !right.has_default || agree())
            })
    }
}
