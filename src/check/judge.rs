//! Compares a file, and says for each change what it means, who must act, and what to do.

use std::sync::Arc;

use itertools::Itertools;

use super::libraries::is_standard;
use crate::compare::{Change, Comparer, Declared, Difference, Pairing, Reason, Subject};
use crate::decl::{Callable, Flags, Origin};
use crate::diagnostic::{OnChange, Quoted};
use crate::finding::{Actor, Advice, Audience, Cause, Code, Evidence, Severity, Statement, Upgrade};
use crate::fix;
use crate::grade::{Grade, grade_link, grade_shift};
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
    /// The files that the cause's repair edits.
    pub edited: Vec<String>,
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
        let (severity, mut cause) = self.explain(change);
        let fix = fix::is_needed(change.code, severity).then(|| fix::foresee(self.site(), change));
        let edited;
        (cause.repair, edited) = fix.flatten().unzip();
        Verdict { severity, cause, declared_in: self.declarations_below(change), edited: edited.unwrap_or_default() }
    }

    fn site(&self) -> fix::Site<'_> {
        fix::Site { db: self.db, pairing: self.pairing, file: self.file }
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

    fn explain(&self, change: &Change) -> (Severity, Cause) {
        let platform = Lookup::new(self.db, self.pairing.leaf.today);
        let mut cause = Cause { symbols: symbols(change), ..Cause::default() };
        let mut severity = change.severity;
        let drops_result = || self.site().drops_result(change.span);
        if let Statement::Change(own) = &change.message
            && own.guidance().is_some()
        {
            cause.evidence.push(Evidence::Of(own.clone()));
            cause.advice = Advice::OnChange(own.clone());
        }
        match &change.subject {
            Subject::Error(_) if change.code == Code::FixedError => {}
            Subject::Error(declared) => self.explain_error(declared.as_ref(), change, &mut cause),
            Subject::Shift { old, new } => {
                cause.title = Some(Statement::Change(gives_way(old, new)));
                severity = cause.weigh(grade_shift(&platform, old, new, &drops_result));
                if severity > Severity::Note {
                    self.advise_on_shift(&platform, old, new, &mut cause);
                }
            }
            Subject::Link { old, twin, .. } => {
                cause.title = Some(Statement::Change(OnChange::Twin(old.brief().into())));
                severity = cause.weigh(grade_link(&platform, old, twin, &drops_result));
                if severity > Severity::Note {
                    (cause.actor, cause.advice) = (Actor::CompilerTeam, Advice::AvoidTwin);
                }
            }
            Subject::Class { old, .. } => cause.actor = self.owner(old.origin()),
            Subject::Type { exposure, reason, .. } => explain_type(*exposure, reason, &mut cause),
            Subject::Receiver(_) | Subject::Effect(_) => {}
        }
        (severity, cause)
    }

    fn advise_on_shift(&self, platform: &Lookup<'_>, old: &Callable, new: &Callable, cause: &mut Cause) {
        // Today's callee may be that of a Java library, for which the new one's library is the common API.
        let is_java = old.owner.and_then(|id| platform.header(id)).is_some_and(|it| it.flags.contains(Flags::JAVA));
        cause.actor = match (self.owner(old.origin), self.owner(new.origin)) {
            (Actor::LibraryAuthor(_), common @ Actor::LibraryAuthor(_)) if is_java => common,
            (own, _) => own,
        };
        cause.advice = match &cause.actor {
            Actor::LibraryAuthor(library) => Advice::AskForCallee { library: library.clone() },
            _ if SourceDecl::of(old.origin).is_some() => Advice::GiveCalleeExpect,
            _ => Advice::CallFromPlatform,
        };
    }

    fn explain_error(&self, declared: Option<&Declared>, change: &Change, cause: &mut Cause) {
        let compiler = Layout::of(self.db)[self.pairing.leaf.separate].settings.compiler;
        if let Some(rule) = change.diagnostic.and_then(|diagnostic| diagnostic.defect(compiler)) {
            return cause.blame_defect(compiler, rule);
        }
        cause.actor = declared.map_or(Actor::User, |declared| self.owner(declared.origin()));
        let is_in_project = declared.is_some_and(|declared| SourceDecl::of(declared.origin()).is_some());
        cause.advice = match (&cause.actor, change.diagnostic.filter(|it| it.advice().is_some())) {
            (_, Some(diagnostic)) => Advice::OnDiagnostic(diagnostic),
            (Actor::LibraryAuthor(library), _) => Advice::AskForDeclaration { library: library.clone() },
            _ if is_in_project => Advice::DeclareExpect,
            _ if declared.is_some() => Advice::UseFromPlatform,
            _ if change.code == Code::UnresolvedReference => Advice::DeclareShared,
            _ => Advice::CompleteExpect,
        };
    }

    /// Nobody will add to the JDK or to the standard library for this.
    fn owner(&self, origin: Origin) -> Actor {
        let Origin::Library(id) = origin else { return Actor::User };
        let entry = &Layout::of(self.db)[LibraryId(id)];
        if is_standard(entry) || matches!(entry.key, LibraryKey::Jdk { .. }) {
            Actor::User
        } else {
            Actor::LibraryAuthor(entry.label.clone())
        }
    }
}

impl Cause {
    pub(super) fn blame_defect(&mut self, compiler: Version, rule: Rule) {
        self.evidence.push(Evidence::CompilerDefect(compiler));
        self.advice = Advice::Upgrade { defect: rule, outlook: Upgrade::Unknown };
    }

    /// Takes the grade as evidence, and gives the severity that follows from it.
    fn weigh(&mut self, grade: Grade) -> Severity {
        self.is_dangerous = matches!(grade, Grade::Dangerous(_));
        let severity = if matches!(grade, Grade::Harmless(_)) { Severity::Note } else { Severity::Warning };
        let (Grade::Harmless(ground) | Grade::Dangerous(ground) | Grade::Unproven(ground)) = grade;
        self.evidence.push(Evidence::Grade(ground));
        severity
    }
}

/// What baselines know the change by.
fn symbols(change: &Change) -> String {
    match change.diagnostic.zip(change.message.message()) {
        Some((diagnostic, message)) => [diagnostic.name()].into_iter().chain(message.symbols()).join(" "),
        None => change.identity.clone(),
    }
}

fn gives_way(old: &Callable, new: &Callable) -> OnChange {
    let quoted = |callee: &Callable| match (old.brief() == new.brief(), callee.receiver) {
        (false, _) => callee.brief().into(),
        (true, None) => Quoted::Member(callee.brief()),
        (true, Some(_)) => Quoted::Extension(callee.brief()),
    };
    OnChange::GivesWay(quoted(old), quoted(new))
}

fn explain_type(exposure: Option<Exposure>, reason: &Reason, cause: &mut Cause) {
    let source = match reason {
        Reason::Call(name) => Evidence::FromCall(name.to_string()),
        Reason::Supertypes => Evidence::FromSupertypes,
    };
    let audience = match exposure {
        None => Audience::RunTime,
        Some(Exposure::Public) => Audience::Public,
        Some(Exposure::Module) => Audience::Module,
        Some(Exposure::Local) => Audience::Local,
    };
    cause.evidence.extend([source, Evidence::Audience(audience)]);
    cause.advice = Advice::WriteType(audience);
}
