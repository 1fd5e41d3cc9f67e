//! Gives shared code an `expect` function or property of its own module, whose `actual`s call what each target calls today.

mod call;
pub mod copy;
mod piece;
mod signature;

use std::sync::Arc;

use itertools::Itertools;

use self::call::{Call, Form, Use};
use self::signature::{Basis, Signature};
use super::home::{Home, files_of};
use super::names::{Names, capitalized};
use super::site::{Target, pairings};
use super::{Fix, Site};
use crate::compare::{Change, Declared, Effect, Pairing, Subject};
use crate::decl::Callable;
use crate::finding::Repair;
use crate::identity::{Identity, counterpart};
use crate::name::Name;
use crate::resolve::Fact;
use crate::syntax::ast::{ExprKind, Span};
use crate::types::Contents;
use crate::view::{Layout, Lookup, SetId};

const FILE_STEM: &str = "PlatformBridges";
/// How many names are tried for it.
const MAX_FILES: usize = 1_000;

pub fn foresee(site: Site<'_>, change: &Change) -> Option<Repair> {
    let (common, platform) = (site.common(), site.platform());
    let callee = match &change.subject {
        Subject::Shift { old, .. } | Subject::Link { old, .. } => old,
        Subject::Error(Some(Declared::Callable(callee))) if counterpart(&common, &platform, callee).is_none() => callee,
        _ => return None,
    };
    Call::at(site, change.span, callee)?;
    let names = Names::in_package(&common, site.source().ast.package);
    signature::is_plain(&names, callee).then(|| repair(callee))
}

pub fn propose(site: Site<'_>, change: &Change) -> Vec<Fix> {
    let targets = match change.subject {
        Subject::Shift { .. } | Subject::Link { .. } | Subject::Error(_) if site.is_shared() => site.targets(),
        Subject::Effect(Effect::NullCheck { .. }) if site.is_shared() => site.targets(),
        _ => return Vec::new(),
    };
    let common = site.common();
    let names = Names::in_package(&common, site.source().ast.package).on(targets.iter().map(|it| &it.platform));
    let callees = match &change.subject {
        Subject::Shift { old, .. } | Subject::Link { old, .. } => vec![(change.span, old)],
        Subject::Effect(Effect::NullCheck { source, .. }) => {
            Vec::from_iter(name_of(site, change.span).zip(Some(source)))
        }
        _ => lost_callees(site, &names, &targets[0], change.span),
    };
    let calls = callees.into_iter().filter_map(|(name, callee)| Some((Call::at(site, name, callee)?, callee)));
    let fixes = calls.flat_map(|(call, callee)| {
        let uses = call.uses(&targets, callee).unwrap_or_default();
        let signatures = [Basis::Callee, Basis::Site].map(|basis| Signature::of(site, &names, &call, &uses, basis));
        let variants = signatures.iter().flatten().cartesian_product([true, false]);
        let bridges = variants.map(|(signature, groups)| Bridge { site, call: &call, uses: &uses, signature, groups });
        bridges.filter_map(|bridge| bridge.write(repair(callee))).collect_vec()
    });
    fixes.unique().collect()
}

/// That of the call which gives this value.
fn name_of(site: Site<'_>, value: Span) -> Option<Span> {
    match &site.around(value).last()?.expr()?.kind {
        ExprKind::Call(call) => Some(call.callee.name.span),
        ExprKind::Name(access) => Some(access.name.span),
        _ => None,
    }
}

fn repair(callee: &Callable) -> Repair {
    Repair::AddBridge { callee: callee.written_name().to_owned() }
}

/// The callees that shared code no longer sees: that of the name with the error, or of the call that has it in an
/// argument.
fn lost_callees<'a>(
    site: Site<'a>,
    names: &Names<'_, 'a>,
    target: &Target<'a>,
    error: Span,
) -> Vec<(Span, &'a Arc<Callable>)> {
    let with_flag = site.with_flag();
    let accesses = site.around(error).into_iter().rev().filter_map(|node| match &node.expr()?.kind {
        ExprKind::Call(call) => Some(&call.callee),
        ExprKind::Name(access) => Some(&**access),
        _ => None,
    });
    let (sound, following): (Vec<_>, Vec<_>) = accesses.partition(|access| {
        let receiver = access.receiver.as_ref().filter(|it| target.today.value(it.span).is_some());
        receiver.and_then(|it| with_flag.value(it.span)).is_none_or(|value| !value.ty.contains(Contents::UNKNOWN))
    });
    let is_lost = |name: Span, callee: &Callable| {
        let is_same = |other: &Arc<Callable>| Identity::within(&target.platform).same_signature(callee, other);
        let owner = callee.owner.map(|owner| names.common_name(owner).unwrap_or(owner));
        !with_flag.facts_at(name).filter_map(Fact::callee).any(is_same)
            && counterpart(names.lookup, &target.platform, &Callable { owner, ..callee.clone() }).is_none()
    };
    let places = [error].into_iter().chain(sound.iter().map(|access| access.name.span)).unique();
    let places = places.filter(|name| following.iter().all(|access| access.name.span != *name));
    let callees =
        places.flat_map(|name| target.today.facts_at(name).filter_map(Fact::callee).map(move |it| (name, it)));
    callees.filter(|(name, callee)| is_lost(*name, callee)).take(2).collect()
}

struct Bridge<'b, 'a> {
    site: Site<'a>,
    call: &'b Call<'a>,
    uses: &'b [Use<'b, 'a>],
    signature: &'b Signature,
    /// Targets with equal `actual`s get one in a source set that they share.
    groups: bool,
}

struct Actual<'a> {
    home: Home<'a>,
    text: String,
    import: Option<String>,
}

impl<'a> Bridge<'_, 'a> {
    fn write(&self, repair: Repair) -> Option<Fix> {
        let (source, callee) = (self.site.source(), self.uses[0].callee);
        let (package, set) = (source.ast.package, self.site.set());
        let (home, stem) = common_home(self.site, FILE_STEM.to_owned())?;
        // An operator has to keep its name.
        let names = match self.call.form {
            Form::Convention => numbered(callee.name.to_string()).take(1),
            _ => numbered(format!("platform{}", capitalized(callee.written_name()))).take(usize::MAX),
        };
        for name in names {
            let (expect, actuals) = (self.signature.header("expect", &name), self.actuals(&stem, &name)?);
            let mut fix = Fix::editing(repair.clone(), self.call.redirect(source, &self.uses[0], &name));
            if home.has(&expect) && actuals.iter().all(|actual| actual.home.has(&actual.text)) {
                return Some(fix);
            }
            if !is_declared(self.site, package, name.as_str().into()) {
                let texts = actuals.iter().map(|actual| &actual.text).join("\n");
                fix.claims.push((format!("{package}.{name}"), format!("{set:?} {} {expect} {texts}", self.groups)));
                fix.names.push(name.as_str().into());
                home.declare(&mut fix, &[], &expect)?;
                actuals.iter().try_for_each(|it| it.home.declare(&mut fix, it.import.as_slice(), &it.text))?;
                return Some(fix);
            }
        }
        None
    }

    fn actuals(&self, stem: &str, name: &str) -> Option<Vec<Actual<'a>>> {
        let (db, layout, source) = (self.site.db, Layout::of(self.site.db), self.site.source());
        let written = self.uses.iter().map(|used| Some((used, self.signature.actual(name, self.call, used)?)));
        let mut left: Vec<_> = written.collect::<Option<_>>()?;
        let mut actuals = Vec::new();
        while let Some((first, (text, import))) = left.first().cloned() {
            let is_shared = |set: &SetId| {
                pairings(layout, *set).all(|pairing| {
                    let common = Lookup::new(db, pairing.fragment.separate);
                    left.iter().any(|(used, own)| {
                        used.target.leaf == pairing.leaf
                            && *own == (text.clone(), import.clone())
                            && counterpart(&common, &used.target.platform, used.callee).is_some()
                    })
                })
            };
            let mut between = sets_between(self.site, first.target).filter(|_| self.groups);
            let set = between.find(is_shared).unwrap_or(first.target.leaf.set);
            left.retain(|(used, _)| !layout[used.target.leaf.today].own_sets.contains(&set));
            actuals.push(Actual { home: Home::on_platform(db, set, source.ast.package, stem, source)?, text, import });
        }
        Some(actuals)
    }
}

/// The file for the `expect`s, and its stem, which has a number if another source set has the name.
fn common_home(site: Site<'_>, stem: String) -> Option<(Home<'_>, String)> {
    let (db, source, set) = (site.db, site.source(), site.set());
    let package = source.ast.package;
    numbered(stem).take(MAX_FILES).find_map(|stem| {
        let name = format!("{stem}.kt");
        let is_free = files_of(db, package, ()).iter().all(|(own, file, _)| *own == set || *file != name);
        Some((Home::named(db, set, package, &name, source).filter(|_| is_free)?, stem))
    })
}

/// The target's source sets that could have an `actual` for the site's, widest first.
fn sets_between<'a>(site: Site<'a>, target: &Target<'_>) -> impl Iterator<Item = SetId> + use<'a> {
    let layout = Layout::of(site.db);
    let is_below = move |it: Pairing| layout[it.fragment.today].own_sets.contains(&site.set());
    let sets = layout[target.leaf.today].own_sets.iter().rev().copied();
    sets.filter(move |set| *set != site.set() && pairings(layout, *set).all(is_below))
}

/// The name, and then the same with 2, 3 and so on.
fn numbered(name: String) -> impl Iterator<Item = String> {
    (1..).map(move |number| if number == 1 { name.clone() } else { format!("{name}{number}") })
}

/// In any module, since `internal` declarations of two klibs clash when they are linked.
fn is_declared(site: Site<'_>, package: Name, name: Name) -> bool {
    let mut leaves = Layout::of(site.db).compilations.iter().map(|compilation| compilation.fragments[0].today);
    leaves.any(|view| Lookup::new(site.db, view).declares_callable(package, name))
}
