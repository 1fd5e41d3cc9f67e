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
use crate::finding::{
    Actor, Advice, BuildEdit, Cause, Code, Evidence, Exit, Mismatch, Severity, Source, Statement, Stop,
};
use crate::kotlin::{Rule, Version};
use crate::project::{Dependency, Module};
use crate::syntax::ast::Span;
use crate::view::{LibraryId, Lookup, SetId, SourceDecl};

impl Checker {
    pub(super) fn describe_rejection(&self, job: &Job, span: Span, rejection: &Rejection) -> (Change, Verdict) {
        let Rejection { class, fault, .. } = rejection;
        let compiler = self.layout()[rejection.view].settings.compiler;
        let diagnostic = Diagnostic::Pairing(fault.diagnostic(compiler));
        let message = Statement::Unpaired { class: class.to_string() };
        let mut cause = Cause {
            symbols: format!("{} {class}", diagnostic.name()),
            evidence: rejection.way().into_iter().chain([Evidence::Unpaired(fault.difference())]).collect(),
            ..Cause::default()
        };
        let module = &self.project.modules[job.compilation.module];
        let is_java =
            Lookup::new(&self.db, rejection.view).header(*class).is_some_and(|it| it.flags.contains(Flags::JAVA));
        if let Some(rule) = fault.defect().filter(|rule| compiler.has(*rule)) {
            cause.blame_defect(compiler, rule);
        } else if let Fault::HiddenSupertype(hidden) | Fault::HiddenTarget(hidden) = fault {
            cause.evidence.push(self.sources_of(module, rejection));
            cause.advice = Advice::AddLibraryOf { class: hidden.to_string() };
        } else if let Fault::NestedInAlias(_) = fault {
            cause.evidence.push(self.sources_of(module, rejection));
            cause.advice = Advice::AvoidNested { class: class.relative().to_owned() };
        } else if let Fault::WithoutAny(_) = fault {
            cause.actor = Actor::CompilerTeam;
            cause.advice = Advice::AwaitFix;
        } else if is_java || (rejection.common == rejection.platform && self.path_of(rejection.common).is_some()) {
            self.blame_jars(module, rejection, &mut cause);
        } else if !self.blame_versions(module, rejection, &mut cause) {
            self.blame_declaration(module, rejection, &mut cause);
        }
        cause.evidence.push(Evidence::PairsEveryMember);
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
        (change, Verdict { severity: Severity::Error, cause, edited: Vec::new(), declared_in: Vec::new() })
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
                leaves
                    .any(|set| set.name == *source_set)
                    .then(|| Source::Output { module: name.clone(), set: source_set.clone() })
            }
        };
        let jars_of = |set: &SetId| self.model(*set).classpath().filter_map(describe).unique().collect_vec();
        let mut jars = view.own_sets.iter().map(|set| (*set, jars_of(set)));
        let Some((id, jars)) = jars.rfind(|(_, jars)| !jars.is_empty()) else { return };
        let set = self.set_name(id).to_owned();
        cause.symbols = format!("jar in {} {set}", module.name);
        cause.title = Some(Statement::JarShowsClasses { set: set.clone() });
        cause.build = self.edits_without(id, &jars).and_then(|edits| self.build_change(module, edits));
        cause.evidence.push(Evidence::Jars { set: set.clone(), jars });
        cause.advice = Advice::KeepJarsOut { set };
    }

    /// A jar that the set declares moves to the targets, and one that a library brings is excluded. There are no edits
    /// unless they end all of the jars.
    fn edits_without(&self, set: SetId, jars: &[Source]) -> Option<Vec<BuildEdit>> {
        let (mut edits, mut brought) = (Vec::new(), Vec::new());
        for jar in jars {
            let Source::Named { name, through } = jar else { return None };
            let library = Some(name.clone()).filter(|name| name.split(':').filter(|it| !it.is_empty()).count() >= 3)?;
            if through.is_empty() {
                edits.push(BuildEdit::Remove { set: self.set_name(set).to_owned(), library: library.clone() });
                let leaves = self.platform_sets(set, false).into_iter();
                edits.extend(leaves.map(|set| BuildEdit::Add { set, library: library.clone() }));
            } else if !jars.iter().any(|it| matches!(it, Source::Named { name, .. } if through.contains(name))) {
                brought.push(library);
            }
        }
        edits.extend((!brought.is_empty()).then_some(BuildEdit::HideFromSharedCode { libraries: brought }));
        Some(edits)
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
            cause.title = Some(Statement::VersionsDiffer {
                library: library.to_owned(),
                common: common.to_owned(),
                platform: platform.to_owned(),
            });
            cause.evidence.push(self.sources_of(module, rejection));
            let numbers =
                |version: &&str| version.split(['.', '-']).map(|it| it.parse().unwrap_or(0_u64)).collect_vec();
            let newer = std::cmp::max_by_key(platform, common, numbers);
            let set = self.layout()[rejection.view].own_sets.last().map_or("", |set| self.set_name(*set)).to_owned();
            let library = format!("{library}:{newer}");
            cause.build =
                self.build_change(module, vec![BuildEdit::Add { set: set.clone(), library: library.clone() }]);
            cause.advice = Advice::AlignVersions { library, set };
        }
        is_skewed
    }

    fn blame_declaration(&self, module: &Module, rejection: &Rejection, cause: &mut Cause) {
        cause.evidence.push(self.sources_of(module, rejection));
        let class = rejection.class.relative().to_owned();
        cause.advice = match &rejection.fault {
            _ if SourceDecl::of(rejection.common).is_none() => Advice::AvoidClass { class },
            Fault::Ambiguous(member, _) if member.kind == CallableKind::Constructor => {
                Advice::LeaveOneConstructor { class }
            }
            Fault::Ambiguous(..) => Advice::RenameMember { class },
            _ => Advice::AlignMembers { class },
        };
    }

    fn sources_of(&self, module: &Module, rejection: &Rejection) -> Evidence {
        let [common, platform] = [rejection.common, rejection.platform].map(|origin| match self.path_of(origin) {
            Some(path) => artifact(module, path),
            None => Source::Named { name: self.provider(origin).unwrap_or_default(), through: Vec::new() },
        });
        Evidence::Sources { common, platform }
    }

    fn path_of(&self, origin: Origin) -> Option<&Path> {
        let Origin::Library(id) = origin else { return None };
        Some(self.layout()[LibraryId(id)].key.path())
    }
}

/// Its coordinates and what brings it, if the model knows them.
fn artifact(module: &Module, path: &Path) -> Source {
    let (name, through) = match module.brought_by(path).and_then(<[String]>::split_last) {
        Some((own, chain)) => (own.clone(), chain.to_vec()),
        None => (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), Vec::new()),
    };
    Source::Named { name, through }
}

impl Rejection {
    fn way(&self) -> Option<Evidence> {
        let exit = |step: &Step| match step {
            Step::Member(name) if *name == "<init>" => Exit::Constructor,
            Step::Member(name) => Exit::Member(name.to_string()),
            Step::Supertype => Exit::Supertype,
            Step::Subclass => Exit::Subclass,
            Step::Alias => Exit::Alias,
            Step::Mapped => Exit::JvmMembers,
            Step::Nested | Step::Header => Exit::Itself,
        };
        let stops = self.path.iter().map(|(class, step)| (*class, exit(step))).chain([(self.class, Exit::Itself)]);
        let stops = stops.map(|(class, exit)| Stop { class: class.relative().to_owned(), exit });
        (!self.path.is_empty()).then(|| Evidence::Way(stops.collect()))
    }
}

impl Fault {
    fn defect(&self) -> Option<Rule> {
        match self {
            Self::OuterParameter(_) => Some(Rule::FailsOnGenericInnerClasses),
            Self::RepeatedSupertype { .. } => Some(Rule::FailsOnRepeatedSupertypes),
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
            Self::Ambiguous(..) | Self::NestedInAlias(_) => OfPairing::AmbiguousActuals,
            Self::Incompatible(_) => OfPairing::ExpectActualIrIncompatibility,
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
            | Self::RepeatedSupertype { member, .. } => (Some(member), None),
            Self::Ambiguous(member, _) => (Some(member), None),
            Self::Mismatch(member, other)
            | Self::NoSetter(member, other)
            | Self::Incompatible(Some([member, other])) => (Some(member), Some(other)),
            Self::MissingNested(_)
            | Self::Replaced
            | Self::Incompatible(None)
            | Self::HiddenSupertype(_)
            | Self::HiddenTarget(_)
            | Self::NestedInAlias(_) => (None, None),
        }
    }

    pub(super) fn difference(&self) -> Mismatch {
        match self {
            Self::Missing(member) => Mismatch::Missing(member.brief()),
            Self::MissingNested(class) => Mismatch::Missing(class.relative().to_owned()),
            Self::Mismatch(member, _) => Mismatch::OtherSignature(member.brief()),
            Self::Ambiguous(member, rivals) => {
                Mismatch::Ambiguous { member: member.brief(), rivals: rivals.each_ref().map(|it| it.to_string()) }
            }
            Self::NoSetter(member, _) => Mismatch::NoSetter(member.brief()),
            Self::OuterParameter(member) => Mismatch::OuterParameter(member.brief()),
            Self::RepeatedSupertype { member, .. } => Mismatch::RepeatedSupertype(member.brief()),
            Self::HiddenSupertype(class) => Mismatch::HiddenSupertype { class: class.to_string() },
            Self::HiddenTarget(class) => Mismatch::HiddenTarget { class: class.to_string() },
            Self::WithoutAny(member) => Mismatch::WithoutAny(member.name.to_string()),
            Self::RepeatedFriend(member) => Mismatch::RepeatedFriend(member.brief()),
            Self::NestedInAlias(alias) => Mismatch::NestedInAlias { alias: alias.relative().to_owned() },
            Self::Replaced => Mismatch::Replaced,
            Self::Incompatible(None) => Mismatch::OtherHeader,
            Self::Incompatible(Some([member, _])) => Mismatch::OtherMember(member.brief()),
        }
    }
}
