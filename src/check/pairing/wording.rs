//! Says of a rejected pair what differs, how the code reaches it, which dependency is behind it, and what to do.

use std::path::Path;

use itertools::Itertools;

use super::matcher::{Fault, is_field};
use super::outline::Step;
use super::rejection::Rejection;
use crate::check::Checker;
use crate::check::jobs::Job;
use crate::check::judge::Verdict;
use crate::compare::{Change, Meaning, Subject};
use crate::decl::{Callable, CallableKind, Flags, Origin};
use crate::diagnostic::{Diagnostic, OfPairing};
use crate::finding::{Actor, Cause, Code, Severity};
use crate::kotlin::{Rule, Version};
use crate::name::ClassId;
use crate::project::{Dependency, Module};
use crate::syntax::ast::Span;
use crate::view::{LibraryId, Lookup, SourceDecl};

/// More jars than this are counted.
const MAX_JARS: usize = 3;

impl Checker {
    pub(super) fn describe_rejection(&self, job: &Job, span: Span, rejection: &Rejection) -> (Change, Verdict) {
        let Rejection { class, fault, .. } = rejection;
        let compiler = self.layout()[rejection.view].settings.compiler;
        let diagnostic = Diagnostic::Pairing(fault.diagnostic(compiler));
        let message = format!("with the flag, the compiler cannot pair the common `{class}` with the platform's");
        let mut cause = Cause {
            symbols: format!("{} {class}", diagnostic.name()),
            title: message.clone(),
            evidence: rejection.way().into_iter().chain([fault.difference()]).collect(),
            ..Cause::default()
        };
        let module = &self.project.modules[job.compilation.module];
        let is_java =
            Lookup::new(&self.db, rejection.view).header(*class).is_some_and(|it| it.flags.contains(Flags::JAVA));
        if let Some(rule) = fault.defect().filter(|rule| compiler.has(*rule)) {
            cause.blame_defect(compiler, rule);
        } else if let Fault::HiddenSupertype(hidden) | Fault::HiddenTarget(hidden) = fault {
            cause.evidence.push(self.sources_of(module, rejection));
            cause.advice =
                format!("Add the library of `{hidden}` to `commonMain`, or have its user declare it as `api`.");
        } else if let Fault::WithoutAny(_) = fault {
            cause.actor = Actor::CompilerTeam;
            cause.advice = "No release fixes this yet. Use the class from the source sets of single targets, or leave the flag off in this module.".to_owned();
        } else if is_java || rejection.common == rejection.platform {
            self.blame_jars(module, rejection, &mut cause);
        } else if !self.blame_versions(module, rejection, &mut cause) {
            self.blame_declaration(module, rejection, &mut cause);
        }
        cause.evidence.push("The compiler checks every member, used or not, and names no place.".to_owned());
        let meaning = |member: &Callable| Meaning { text: member.to_string(), origin: member.origin };
        let (common, platform) = fault.members();
        let change = Change {
            span,
            code: Code::NewError,
            severity: Severity::Error,
            message,
            diagnostic: Some(diagnostic),
            subject: Subject::Error(None),
            today: platform.map(meaning),
            separate: common.map(meaning),
            identity: class.to_string(),
            is_suppressed: false,
        };
        (change, Verdict { severity: Severity::Error, cause, fix: None, declared_in: Vec::new() })
    }

    /// A class file fails to pair with itself. Shared code sees it only because its list has a jar.
    fn blame_jars(&self, module: &Module, rejection: &Rejection, cause: &mut Cause) {
        let (layout, view) = (self.layout(), &self.layout()[rejection.view]);
        let is_jar = |path: &Path| {
            let mut libraries = layout.libraries.iter().filter(|entry| entry.key.path() == path);
            libraries.any(|entry| entry.content.as_ref().is_ok_and(|library| !library.is_klib()))
        };
        let describe = |dependency: &Dependency| match dependency {
            Dependency::Path(path) => is_jar(path).then(|| artifact(module, path)),
            Dependency::SourceSet { module: name, source_set } => {
                let sets = self.project.modules.iter().filter(|it| it.name == *name).flat_map(|it| &it.source_sets);
                let mut leaves = sets.filter(|set| set.leaf.is_some());
                leaves.any(|set| set.name == *source_set).then(|| format!("the classes of {name} {source_set}"))
            }
        };
        let sets = view.own_sets.iter().map(|set| self.model(*set));
        let mut jars = sets.map(|set| (set, set.classpath().filter_map(describe).unique().collect_vec()));
        let Some((set, jars)) = jars.rfind(|(_, jars)| !jars.is_empty()) else { return };
        let more = jars.len().checked_sub(MAX_JARS + 1).map(|count| format!(", and {} more", count + 1));
        cause.symbols = format!("jar in {} {}", module.name, set.name);
        cause.title = format!("with the flag, a jar shows `{}` JVM classes that the compiler cannot pair", set.name);
        cause.evidence.push(format!(
            "`{}` sees the JDK and every Java class of the target because it gets {}{}.",
            set.name,
            jars.iter().take(MAX_JARS).join(", "),
            more.unwrap_or_default()
        ));
        cause.advice = format!(
            "Keep jars out of `{}`: declare them for the JVM source set alone, and exclude one that a library brings. \
             Otherwise leave the flag off in this module.",
            set.name
        );
    }

    fn blame_versions(&self, module: &Module, rejection: &Rejection, cause: &mut Cause) -> bool {
        let chain = |origin| module.brought_by(self.path_of(origin)?)?.last()?.rsplit_once(':');
        let Some(((library, common), (variant, platform))) = chain(rejection.common).zip(chain(rejection.platform))
        else {
            return false;
        };
        let is_skewed = variant.starts_with(library) && common != platform;
        if is_skewed {
            cause.symbols = format!("versions of {library}");
            cause.title = format!("with the flag, shared code gets {library} {common}, and the target {platform}");
            cause.evidence.push(self.sources_of(module, rejection));
            cause.advice = format!("Declare {library} in `commonMain` with the newer of the two versions.");
        }
        is_skewed
    }

    fn blame_declaration(&self, module: &Module, rejection: &Rejection, cause: &mut Cause) {
        cause.evidence.push(self.sources_of(module, rejection));
        let class = rejection.class.relative();
        let change = match &rejection.fault {
            Fault::Ambiguous(member, _) if member.kind == CallableKind::Constructor => "leave it one constructor",
            Fault::Ambiguous(..) => "rename one of the two",
            _ => "make its common and platform members agree",
        };
        cause.advice = match SourceDecl::of(rejection.common) {
            Some(_) => format!("Change `{class}`: {change}."),
            None => format!(
                "Check that both are of one version, and try a newer one. Otherwise keep `{class}` out of this \
                     module's reach, or leave the flag off in it."
            ),
        };
    }

    fn sources_of(&self, module: &Module, rejection: &Rejection) -> String {
        let [common, platform] = [rejection.common, rejection.platform].map(|origin| match self.path_of(origin) {
            Some(path) => artifact(module, path),
            None => self.provider(origin).unwrap_or_default(),
        });
        match common == platform {
            true => format!("It is declared in {common}."),
            false => format!("The common class is in {common}, and the platform's in {platform}."),
        }
    }

    fn path_of(&self, origin: Origin) -> Option<&Path> {
        let Origin::Library(id) = origin else { return None };
        Some(self.layout()[LibraryId(id)].key.path())
    }
}

/// Its coordinates and what brings it, if the model knows them.
fn artifact(module: &Module, path: &Path) -> String {
    match module.brought_by(path).and_then(<[String]>::split_last) {
        Some((own, [])) => own.clone(),
        Some((own, chain)) => format!("{own} (through {})", chain.join(" → ")),
        None => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    }
}

impl Rejection {
    fn way(&self) -> Option<String> {
        let step = |(class, step): &(ClassId, Step)| match step {
            Step::Member(name) if *name == "<init>" => format!("a constructor of `{}`", class.relative()),
            Step::Member(name) => format!("`{}.{name}`", class.relative()),
            Step::Supertype => format!("a supertype of `{}`", class.relative()),
            Step::Subclass => format!("a subclass of `{}`", class.relative()),
            Step::Alias => format!("the alias `{}`", class.relative()),
            Step::Mapped => format!("the members of `{}` on the JVM", class.relative()),
            Step::Nested | Step::Header => format!("`{}`", class.relative()),
        };
        let steps = self.path.iter().map(step).join(" → ");
        (!steps.is_empty()).then(|| format!("This use reaches it through {steps} → `{}`.", self.class.relative()))
    }
}

impl Fault {
    fn defect(&self) -> Option<Rule> {
        match self {
            Self::OuterParameter(_) => Some(Rule::FailsOnGenericInnerClasses),
            Self::RepeatedSupertype(_) => Some(Rule::FailsOnRepeatedSupertypes),
            Self::RepeatedFriend(_) => Some(Rule::RepeatedFriends),
            Self::Replaced => Some(Rule::FailsOnReplacedClasses),
            Self::Mismatch(member, _) if is_field(member) => Some(Rule::FailsOnJavaFields),
            _ => None,
        }
    }

    fn diagnostic(&self, compiler: Version) -> OfPairing {
        match self {
            _ if compiler.has(Rule::MismatchCrashes) => OfPairing::Exception,
            Self::Missing(_) | Self::WithoutAny(_) | Self::MissingNested(_) | Self::HiddenTarget(_) => {
                OfPairing::NoActualForExpect
            }
            Self::Ambiguous(..) => OfPairing::AmbiguousActuals,
            Self::Mismatch(..) | Self::RepeatedFriend(_) => OfPairing::ExpectActualIrMismatch,
            _ => OfPairing::Exception,
        }
    }

    /// The common member and the platform's.
    pub(super) fn members(&self) -> (Option<&Callable>, Option<&Callable>) {
        match self {
            Self::Missing(member)
            | Self::WithoutAny(member)
            | Self::OuterParameter(member)
            | Self::RepeatedFriend(member)
            | Self::RepeatedSupertype(member) => (Some(member), None),
            Self::Ambiguous(member, _) => (Some(member), None),
            Self::Mismatch(member, other) | Self::NoSetter(member, other) => (Some(member), Some(other)),
            Self::MissingNested(_) | Self::Replaced | Self::HiddenSupertype(_) | Self::HiddenTarget(_) => (None, None),
        }
    }

    fn difference(&self) -> String {
        match self {
            Self::Missing(member) => format!("The platform's class has no `{}`.", member.brief()),
            Self::MissingNested(class) => format!("The platform's class has no `{}`.", class.relative()),
            Self::Mismatch(member, _) => format!("No platform member has the signature of `{}`.", member.brief()),
            Self::Ambiguous(member, [first, second]) => {
                format!("`{}` matches both `{first}` and `{second}`.", member.brief())
            }
            Self::NoSetter(member, _) => format!("The platform's `{}` has no setter.", member.brief()),
            Self::OuterParameter(member) => format!("`{}` takes a type parameter of the outer class.", member.brief()),
            Self::RepeatedSupertype(member) => {
                format!("It inherits `{}` from a supertype, and again from a later one.", member.brief())
            }
            Self::HiddenSupertype(class) => {
                format!("Its supertype `{class}` is in none of this module's dependencies.")
            }
            Self::HiddenTarget(class) => {
                format!("There it is an alias of `{class}`, which none of this module's dependencies has.")
            }
            Self::WithoutAny(member) => format!(
                "On the platform its companion has no supertype, as that of a C enum, and so no `{}`.",
                member.name
            ),
            Self::RepeatedFriend(member) => {
                format!("Two test source sets each load it, and it inherits `{}` from a library.", member.brief())
            }
            Self::Replaced => "This module's platform code declares a class of the same name.".to_owned(),
        }
    }
}
