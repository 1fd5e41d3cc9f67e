//! Compares a file, and says for each change what it means, who must act, and what to do.

use std::sync::Arc;

use itertools::Itertools;

use crate::compare::{Change, Comparer, Declared, Difference, Pairing, Reason, Subject};
use crate::decl::{Callable, Flags, Origin};
use crate::diagnostic::Diagnostic;
use crate::finding::{Actor, Cause, Code, Severity};
use crate::fix::{self, Fix};
use crate::grade::{Grade, grade_link, grade_shift};
use crate::identity::Renderer;
use crate::kotlin::{Rule, Version};
use crate::resolve::Exposure;
use crate::types::Type;
use crate::view::{Db, FileId, Layout, LibraryId, LibraryKey, Lookup, Member, SourceDecl};

/// What the flag does to a file on one target.
#[derive(Debug, PartialEq, Eq)]
pub struct Judgement {
    pub difference: Arc<Difference>,
    /// One for each of the changes.
    pub verdicts: Vec<Verdict>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Verdict {
    pub severity: Severity,
    pub cause: Cause,
    pub fix: Option<Fix>,
    /// For a name that is lost, its declarations that narrower source sets still see.
    pub declared_in: Vec<Origin>,
}

/// All targets are one query, so that they can share outcomes without the database keeping any.
#[salsa::tracked]
fn compare_file(db: &dyn Db, file: FileId, pairings: Vec<Pairing>) -> Vec<Arc<Difference>> {
    let mut comparer = Comparer::new(db, file);
    pairings.into_iter().map(|pairing| Arc::new(comparer.compare(pairing))).collect()
}

/// Grades and fixes read the bodies and positions of other files, which the comparison does not depend on.
#[salsa::tracked]
pub fn judge_file(db: &dyn Db, file: FileId, pairings: Vec<Pairing>) -> Vec<Judgement> {
    let judge = |(difference, pairing): (&Arc<Difference>, Pairing)| {
        let verdicts = difference.changes.iter().map(|change| Judge { db, file, pairing }.verdict(change));
        Judgement { verdicts: verdicts.collect(), difference: difference.clone() }
    };
    compare_file(db, file, pairings.clone()).iter().zip(pairings).map(judge).collect()
}

struct Judge<'a> {
    db: &'a dyn Db,
    file: FileId,
    pairing: Pairing,
}

impl Judge<'_> {
    fn verdict(&self, change: &Change) -> Verdict {
        let site = fix::Site { db: self.db, fragment: self.pairing.fragment, file: self.file };
        let fix = (change.code != Code::FixedError).then(|| fix::propose(site, change)).flatten();
        let (severity, cause) = self.explain(change, fix.as_ref());
        Verdict {
            severity,
            cause,
            declared_in: self.declarations_below(change),
            fix: fix.filter(|_| severity > Severity::Note || change.code == Code::InferenceChange),
        }
    }

    fn declarations_below(&self, change: &Change) -> Vec<Origin> {
        let (Subject::Error(Some(declared)), Code::UnresolvedReference) = (&change.subject, change.code) else {
            return Vec::new();
        };
        let (layout, set) = (Layout::of(self.db), self.pairing.fragment.set);
        let own = layout.compilations.iter().filter(|compilation| compilation.module == layout[set].module);
        let views = own
            .flat_map(|it| it.fragments.iter().rev())
            .map(|it| it.separate)
            .filter(|view| layout[*view].own_sets.contains(&set));
        let find = |view| {
            let lookup = Lookup::new(self.db, view);
            let class = |id| lookup.header(id).map(|it| it.origin).or_else(|| Some(lookup.alias(id)?.origin));
            match declared {
                Declared::Class(own) => class(own.id),
                Declared::Alias(own) => class(own.id),
                Declared::Callable(own) => {
                    let namesakes = match own.owner {
                        Some(owner) => lookup.members(owner, own.name),
                        None => lookup.package_callables(own.package, own.name),
                    };
                    let has_receiver = |other: &&Member| {
                        other.callable.receiver.map(Type::class_id) == own.receiver.map(Type::class_id)
                    };
                    Some(namesakes.iter().find(has_receiver)?.callable.origin)
                }
            }
        };
        views.filter_map(find).collect()
    }

    fn explain(&self, change: &Change, fix: Option<&Fix>) -> (Severity, Cause) {
        let platform = Lookup::new(self.db, self.pairing.leaf.today);
        let renderer = Renderer::new(&platform, self.file);
        let mut cause = Cause { symbols: change.identity.clone(), title: change.message.clone(), ..Cause::default() };
        if let Some(diagnostic) = change.diagnostic {
            // Baselines store this, so it leaves out the message's own words.
            cause.symbols =
                [diagnostic.name()].into_iter().chain(change.identity.split('`').skip(1).step_by(2)).join(" ");
        }
        let mut severity = change.severity;
        let mut judge = |cause: &mut Cause, grade: Grade| {
            cause.is_dangerous = matches!(grade, Grade::Dangerous(_));
            severity = if matches!(grade, Grade::Harmless(_)) { Severity::Note } else { Severity::Warning };
            let (Grade::Harmless(reason) | Grade::Dangerous(reason) | Grade::Unproven(reason)) = grade;
            cause.evidence.push(reason);
        };
        match &change.subject {
            Subject::Error(_) if change.code == Code::FixedError => cause.advice = "Nothing needs doing.".to_owned(),
            Subject::Error(declared) => self.explain_error(declared.as_ref(), change, &mut cause),
            Subject::Shift { old, new } => {
                let kind = |callee: &Callable| match (old.brief() == new.brief(), callee.receiver) {
                    (false, _) => "",
                    (true, None) => "the member ",
                    (true, Some(_)) => "the extension ",
                };
                cause.title = format!(
                    "with the flag, {}`{}` gives way to {}`{}`",
                    kind(old),
                    old.brief(),
                    kind(new),
                    new.brief()
                );
                judge(&mut cause, grade_shift(&platform, &renderer, old, new));
                // Today's callee may be that of a Java library, for which the new one's library is the common API.
                let is_java =
                    old.owner.and_then(|id| platform.header(id)).is_some_and(|it| it.flags.contains(Flags::JAVA));
                cause.actor = match (self.owner(old.origin), self.owner(new.origin)) {
                    (Actor::LibraryAuthor(_), common @ Actor::LibraryAuthor(_)) if is_java => common,
                    (own, _) => own,
                };
                cause.advice = match &cause.actor {
                    Actor::LibraryAuthor(library) => format!("Ask for today's callee in the common API of {library}. Until then, call it from a platform source set, or accept the new one."),
                    _ if SourceDecl::of(old.origin).is_some() => "Give today's callee an `expect`, or call it from a platform source set, or accept the new one.".to_owned(),
                    _ => "Call today's callee from a platform source set, behind an `expect` function, or accept the new one.".to_owned(),
                };
            }
            Subject::Receiver(_) => {
                cause.evidence.push("The closer receiver has this member only in its platform code.".to_owned());
                cause.advice =
                    "Name the receiver with `this@label`, and add the member to its `expect` if it is the closer one."
                        .to_owned();
            }
            Subject::Link { old, twin, .. } => {
                cause.title = format!("with the flag, `{}` is linked to a platform twin", old.brief());
                judge(&mut cause, grade_link(&platform, old, twin));
                cause.actor = Actor::CompilerTeam;
                cause.advice = "This looks like a compiler defect. Call a function that has no twin, or call this one from a platform source set.".to_owned();
            }
            Subject::Class { old, .. } => {
                cause.evidence.push("Today a declaration that only platform code has hides the other one.".to_owned());
                cause.actor = self.owner(old.origin());
                cause.advice = "If the new meaning is right, import it by name, which wins under both schemes. Otherwise give today's declaration an `expect`, or move the use into a platform source set.".to_owned();
            }
            Subject::Effect(effect) => {
                let (consequence, advice) = effect.consequence();
                cause.evidence.push(consequence.to_owned());
                cause.advice = advice.to_owned();
            }
            Subject::Type { exposure, reason, .. } => explain_type(*exposure, reason, &mut cause),
        }
        match fix {
            _ if severity == Severity::Note && change.code == Code::OverloadShift => {
                (cause.actor, cause.advice) = (Actor::User, "Nothing needs doing.".to_owned())
            }
            Some(fix) => cause.advice = format!("{} The fix would {}.", cause.advice, fix.summary),
            None => {}
        }
        (severity, cause)
    }

    fn explain_error(&self, declared: Option<&Declared>, change: &Change, cause: &mut Cause) {
        let compiler = Layout::of(self.db)[self.pairing.leaf.separate].settings.compiler;
        if let Some(rule) = change.diagnostic.and_then(|diagnostic| diagnostic.defect(compiler)) {
            return cause.blame_defect(compiler, rule);
        }
        cause.actor = declared.map_or(Actor::User, |declared| self.owner(declared.origin()));
        let is_in_project = declared.is_some_and(|declared| SourceDecl::of(declared.origin()).is_some());
        cause.advice = match (&cause.actor, change.diagnostic.and_then(Diagnostic::advice)) {
            (_, Some(advice)) => advice.to_owned(),
(Actor::LibraryAuthor(library), _) => format!("Ask for it in the common API of {library}. Until then, use it from a platform source set, behind an `expect` function."),
            _ if is_in_project => "Declare it in shared code, as an `expect` with an `actual` on every target, or move the use into a platform source set.".to_owned(),
            _ if declared.is_some() => "Only the platform has it. Use it from a platform source set, behind an `expect` function.".to_owned(),
            _ if change.code == Code::UnresolvedReference => "Only platform code declares it. Declare it in shared code, or move the use into a platform source set.".to_owned(),
            _ => "A type or supertype here comes from platform code. Add it to the `expect`, write the type that you need, or move the use into a platform source set.".to_owned(),
        };
    }

    /// Nobody will add to the JDK or to the standard library for this.
    fn owner(&self, origin: Origin) -> Actor {
        let Origin::Library(id) = origin else { return Actor::User };
        let entry = &Layout::of(self.db)[LibraryId(id)];
        let is_standard =
            entry.content.as_ref().is_ok_and(|library| library.has_package(crate::name!("kotlin.ranges")));
        if is_standard || matches!(entry.key, LibraryKey::Jdk { .. }) {
            Actor::User
        } else {
            Actor::LibraryAuthor(entry.label.clone())
        }
    }
}

impl Cause {
    pub(super) fn blame_defect(&mut self, compiler: Version, rule: Rule) {
        self.evidence.push(format!("This is a defect of Kotlin {compiler}."));
        self.advice = format!("Upgrade before you turn the flag on: {}.", rule.fixed());
    }
}

fn explain_type(exposure: Option<Exposure>, reason: &Reason, cause: &mut Cause) {
    cause.evidence.push(match reason {
        Reason::Call(name) => {
            format!("Its value comes from `{name}`, which resolves to another declaration or has another type.")
        }
        Reason::Supertypes => {
            "It is inferred from types that differ in platform code, as when an `actual` class has more supertypes."
                .to_owned()
        }
    });
    let (effect, advice) = match exposure {
        None => ("The program sees another class at run time.", "Write the type argument."),
        Some(Exposure::Public) => (
            "The public API changes, and with it the binary signature and what an iOS framework exports.",
            "Write the type.",
        ),
        Some(Exposure::Module) => ("The public API does not change.", "Write the type if you want to keep it."),
        Some(Exposure::Local) => ("What follows from it is reported on its own.", "Nothing needs doing."),
    };
    cause.evidence.push(effect.to_owned());
    cause.advice = advice.to_owned();
}
