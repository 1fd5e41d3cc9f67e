//! Looks at a library as its users' shared code will, whatever part of it they use.

mod api;

use std::sync::Arc;

use itertools::Itertools;

use self::api::Api;
use super::faults::State;
use super::pairing::unpaired;
use super::{Checker, Mode, Scope, UnknownModule};
use crate::decl::{Callable, CallableKind, Flags, Param};
use crate::diagnostic::UncheckedCode;
use crate::finding::{Audit, AuditedLibrary, Ground, Hazard, HazardKind, Severity};
use crate::grade::{Grade, grade_link, grade_shift};
use crate::identity::counterpart;
use crate::project::{Dependency, Module, Project, SourceSet};
use crate::types::{Solver, Type};
use crate::view::{Compilation, Db, Lookup, syntax};

/// A library, with a module that uses it on every target.
pub struct Subject {
    pub name: String,
    /// Indexes into the project's modules. A library that is no module is all that its user has beside Kotlin's own.
    pub module: Option<usize>,
    pub user: usize,
}

/// Gives each multiplatform module of the scope a user without code.
pub fn add_users(project: &mut Project, scope: &Scope) -> Result<Vec<Subject>, UnknownModule> {
    let mut narrowed = project.clone();
    scope.narrow(&mut narrowed)?;
    let is_chosen =
        |module: &Module| module.not_affected.is_none() && (scope.modules.is_empty() || scope.names(module));
    let mut subjects = Vec::new();
    for index in narrowed.modules.iter().positions(is_chosen) {
        let library = &project.modules[index];
        subjects.push(Subject { name: library.name.clone(), module: Some(index), user: project.modules.len() });
        project.modules.push(user_of(library));
    }
    Ok(subjects)
}

fn user_of(library: &Module) -> Module {
    let sets = &library.source_sets;
    let leaves = sets.iter().positions(|set| set.leaf.is_some() && set.friends.is_empty());
    let main = leaves.flat_map(|leaf| library.lineage(leaf)).sorted().dedup();
    let user = |position: usize| {
        let set = &sets[position];
        let seen = if set.leaf.is_some() { vec![position] } else { library.lineage(position) };
        let own = seen
            .into_iter()
            .map(|it| Dependency::SourceSet { module: library.name.clone(), source_set: sets[it].name.clone() });
        SourceSet {
            roots: Vec::new(),
            dependencies: own.chain(set.dependencies.iter().cloned()).collect(),
            ..set.clone()
        }
    };
    let name = format!("{}:<user>", library.name);
    Module { name, flag_is_on: false, script: None, source_sets: main.map(user).collect(), ..library.clone() }
}

pub fn audit(project: Project, scope: &Scope, subjects: &[Subject]) -> Result<Audit, UnknownModule> {
    let checker = Checker::new(project, Scope { modules: Vec::new(), ..scope.clone() }, Mode::Once)?;
    let mut audit = Audit { unchecked: checker.project_faults(), ..Audit::default() };
    audit
        .unchecked
        .retain(|entry| entry.code != UncheckedCode::NoSources || subjects.iter().any(|it| it.module.is_some()));
    let files = checker.sources(checker.layout().compilations.iter().map(|it| it.fragments[0].today));
    checker.in_parallel(&files, |db, file| _ = syntax(db, *file));
    audit.unchecked.extend(files.into_iter().filter_map(|file| checker.syntax_fault(file)));
    for subject in subjects {
        let all = checker.layout().compilations.iter().filter(|it| it.module == subject.user);
        let (sound, broken): (Vec<_>, Vec<_>) = all.partition(|it| checker.condition(it).state == State::Whole);
        audit.unchecked.extend(broken.into_iter().flat_map(|it| checker.condition(it).faults));
        let found = checker.in_parallel(&sound, |db, compilation| hazards(db, subject, compilation, &sound));
        let mut hazards: Vec<Hazard> = Vec::new();
        for (compilation, own) in sound.iter().zip(found) {
            for hazard in own.expect("an internal error stopped the audit") {
                let same = hazards.iter().position(|it| it.subject == hazard.subject && it.kind == hazard.kind);
                let position = same.unwrap_or(hazards.len());
                hazards.extend(same.is_none().then_some(hazard));
                hazards[position].targets.push(compilation.target.clone());
                hazards[position].targets.dedup();
            }
        }
        hazards.sort_by(|left, right| (left.kind.rank(), &left.subject).cmp(&(right.kind.rank(), &right.subject)));
        let targets = sound.iter().map(|it| it.target.clone()).collect();
        audit.libraries.push(AuditedLibrary { name: subject.name.clone(), targets, hazards });
    }
    audit.unchecked = audit.unchecked.into_iter().sorted().dedup().collect();
    Ok(audit)
}

fn hazards(db: &dyn Db, subject: &Subject, compilation: &Compilation, all: &[&Compilation]) -> Vec<Hazard> {
    let hazard = |kind, subject, severity| Hazard { kind, subject, targets: Vec::new(), severity };
    let graded = |kind: &dyn Fn(Ground) -> HazardKind, callable: &Callable, grade| match grade {
        Grade::Harmless(ground) => hazard(kind(ground), qualified(callable), Severity::Note),
        Grade::Dangerous(ground) | Grade::Unproven(ground) => {
            hazard(kind(ground), qualified(callable), Severity::Warning)
        }
    };
    let platform = Lookup::new(db, compilation.fragments[0].today);
    let views = compilation.fragments.iter().map(|it| it.separate).collect_vec();
    // A jar lists no classes, so those of shared code are looked for in it.
    let (offered, mut found) = (Api::of(&platform, &views, subject.module), Vec::new());
    for view in &views[1..] {
        let common = Lookup::new(db, *view);
        let api = Api::of(&common, &[*view], subject.module);
        let failures =
            unpaired(db, &views, *view, &api.classes).into_iter().filter(|(class, _)| api.classes.contains(class));
        found
            .extend(failures.map(|(class, why)| hazard(HazardKind::Unpaired(why), class.to_string(), Severity::Error)));
        for (old, twin) in api.callables.iter().filter_map(|it| twin_of(&platform, it)) {
            found.push(graded(&HazardKind::Twin, old, grade_link(&platform, old, twin, &|| false)));
        }
        let namesakes = api.callables.iter().into_group_map_by(|it| it.written_name());
        let only_here = offered.callables.iter().filter(|it| !Api::has(&common, &platform, it));
        for own in only_here {
            for other in namesakes.get(own.written_name()).into_iter().flatten().filter(|it| hides(&platform, own, it))
            {
                let kind = |ground| HazardKind::Hides { common: other.brief(), ground };
                found.push(graded(&kind, own, grade_shift(&platform, own, other, &|| false)));
            }
        }
    }
    // One target alone shows nothing of what could be common.
    if let ([_, _, ..], Some(widest)) = (all, views[1..].last()) {
        let (common, targets) =
            (Lookup::new(db, *widest), all.iter().map(|it| Lookup::new(db, it.fragments[0].today)).collect_vec());
        let classes = offered.classes.iter().filter(|id| {
            !common.exists(**id)
                && id.outer().is_none_or(|it| common.exists(it))
                && targets.iter().all(|it| it.exists(**id))
        });
        let callables = offered.callables.iter().filter(|own| {
            own.owner.is_none_or(|class| common.exists(class))
                && !Api::has(&common, &platform, own)
                && targets.iter().all(|target| counterpart(target, &platform, own).is_some())
        });
        let names = classes.map(|id| id.to_string()).chain(callables.map(|it| qualified(it)));
        found.extend(names.map(|name| hazard(HazardKind::NotCommon, name, Severity::Note)));
    }
    found
}

fn qualified(callable: &Callable) -> String {
    let package = callable.owner.map_or(callable.package.as_str(), |class| class.package());
    if package.is_empty() { callable.brief() } else { format!("{package}: {}", callable.brief()) }
}

/// Today's callee, and the other one that a call of the common callable is linked to.
fn twin_of<'a>(platform: &Lookup<'a>, common: &Arc<Callable>) -> Option<(&'a Arc<Callable>, &'a Arc<Callable>)> {
    let linked = if common.owner.is_none() { platform.link_targets(common) } else { Vec::new() };
    let wins =
        |it: &&Arc<Callable>| !platform.view.is_hidden(&it.annotations) && !it.flags.contains(Flags::LOW_PRIORITY);
    let today = linked.iter().position(wins).filter(|position| *position > 0)?;
    Some((linked[today], linked[0]))
}

/// Whether a call that passes just what `own` needs would also fit `common`, and prefer `own`.
fn hides(platform: &Lookup<'_>, own: &Callable, common: &Callable) -> bool {
    let platform = Lookup::new(platform.db, platform.id);
    let class = |ty: Type| platform.expand(ty).class_id();
    let fits = |own: Type, other: Type| match class(own).zip(class(other)) {
        Some((own, other)) => Solver::new(&platform).is_subclass(own, other),
        None => class(other).is_none() || other == Type::nullable_any(),
    };
    let holder =
        |it: &Callable| it.receiver.or(it.owner.filter(|_| it.kind != CallableKind::Constructor).map(Type::simple));
    let is_member = own.owner.is_some() && own.kind != CallableKind::Constructor;
    let has_holder = match (holder(own), holder(common)) {
        (Some(own), Some(other)) => fits(own, other),
        (own, other) => own.is_none() && other.is_none(),
    };
    // A parameter with a default may be left out, and a `vararg` takes any number.
    let (mut wanted, mut is_narrower) =
        (common.params.iter().peekable(), holder(own).map(class) != holder(common).map(class));
    let is_optional = |param: &Param| param.has_default || param.vararg_element.is_some();
    let element = |param: &Param| param.vararg_element.unwrap_or(param.ty);
    for passed in own.params.iter().filter(|param| !param.has_default) {
        while wanted.next_if(|other| is_optional(other) && !fits(element(passed), element(other))).is_some() {}
        let Some(other) = wanted.peek().copied().filter(|other| fits(element(passed), element(other))) else {
            return false;
        };
        is_narrower |= element(passed) != element(other);
        wanted.next_if(|other| other.vararg_element.is_none());
    }
    let omitted = |it: &Callable| it.params.iter().filter(|param| is_optional(param)).count();
    has_holder
        && (own.kind == CallableKind::Property) == (common.kind == CallableKind::Property)
        && (is_member || own.package == common.package)
        && !own.flags.contains(Flags::LOW_PRIORITY)
        && wanted.all(is_optional)
        && (is_narrower || (is_member && common.owner.is_none()) || omitted(own) < omitted(common))
}
