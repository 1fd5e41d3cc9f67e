//! What to do about the declaration behind an error, and who can do it.

use super::blame::{Kernel, short_name};
use crate::check::Checker;
use crate::check::counterparts::has_common_half;
use crate::check::jobs::Job;
use crate::check::libraries::{is_native_platform, is_standard, libraries_of};
use crate::compare::{Change, Declared, Subject, for_each_class};
use crate::decl::{Flags, Origin};
use crate::diagnostic::OnUse;
use crate::finding::{Actor, Advice, Cause, Evidence, Finding, Part, Repair, Resolution, Root, Statement};
use crate::library::Library;
use crate::project::Module;
use crate::view::{LibraryId, Lookup, SourceDecl, common_packages};

impl Checker {
    pub(super) fn advise(&self, job: &Job, kernel: &Kernel, finding: &mut Finding) {
        let is_own = |declared: &Declared| SourceDecl::of(declared.origin()).is_some();
        let (lost, cause) = (kernel.lost().map(|(name, _)| name), &mut finding.cause);
        cause.evidence.retain(|it| lost.is_some() || !matches!(it, Evidence::DeclaredOnlyIn(_)));
        let mut root = |id: String| cause.root = Some(Root { id, part: Part::Use, lost: lost.clone() });
        // What the registry says of a diagnostic is more exact than advice on any declaration.
        let is_general = !matches!(cause.advice, Advice::OnDiagnostic(_));
        match kernel {
            Kernel::Lost(declared) => {
                root(format!("lost {}", declared.qualified_name()));
                if !matches!(declared, Declared::Callable(_)) {
                    cause.title = Some(Statement::Error(OnUse::Undeclared(short_name(declared).into()).into()));
                }
                cause.actor = self.actor(job, declared);
                cause.advice = match (&cause.actor, self.expected_owner(job, declared)) {
                    _ if !is_general => cause.advice.clone(),
                    (Actor::LibraryAuthor(library), _) => Advice::AskForDeclaration { library: library.clone() },
                    (_, Some(class)) => Advice::AddToExpect { class },
                    _ if is_own(declared) => Advice::DeclareExpect,
                    _ => Advice::UseFromPlatform,
                };
            }
            Kernel::LostPackage(package, _) => {
                root(format!("lost {package}"));
                cause.title = Some(Statement::Error(OnUse::Undeclared(package.into()).into()));
                (cause.actor, cause.advice) = (Actor::User, Advice::UseFromPlatform);
            }
            Kernel::Unimported(common) => {
                let name = common.qualified_name().trim_end_matches(".<init>").to_owned();
                root(format!("import {name}"));
                (cause.actor, cause.advice) = (Actor::User, Advice::Import { name });
            }
            Kernel::LacksSupertype(class, base) => {
                root(format!("supertype {base} of {}", class.qualified_name()));
                let (name, base) = (short_name(class), base.relative().to_owned());
                cause.title = Some(Statement::LacksSupertype { class: name.clone(), base: base.clone() });
                cause.actor = self.actor(job, class);
                cause.advice = Advice::AddSupertype { class: name, base, is_own: is_own(class) };
            }
            Kernel::Aliased(class, target) => {
                root(format!("alias {}", class.qualified_name()));
                let (class, target) = (short_name(class), target.relative().to_owned());
                cause.title = Some(Statement::NoAlias { class: class.clone(), target: target.clone() });
                (cause.actor, cause.advice) = (Actor::User, Advice::ConvertAlias { class, target });
                (finding.today, finding.separate) = (None, None);
            }
            Kernel::NotConstant(name) => {
                root(format!("constant {name}"));
                cause.evidence.push(Evidence::ConstantOnPlatform);
                (cause.actor, cause.advice) = (Actor::User, Advice::ShareConstant);
            }
            Kernel::NotInlined(common) => {
                root(format!("inline {}", common.qualified_name()));
                let name = short_name(common);
                cause.title = Some(Statement::NotInlined { function: name });
                (cause.actor, cause.advice) =
                    (self.actor(job, common), Advice::InlineExpect { is_own: is_own(common) });
                (finding.today, finding.separate) = (None, None);
            }
            Kernel::Differs(common) => {
                let provider = self.provider(common.origin());
                finding.separate.get_or_insert(Resolution { text: common.meaning().text, provider, location: None });
                cause.actor = self.actor(job, common);
                if is_general {
                    cause.advice = Advice::FitCommonForm { is_own: is_own(common) };
                }
            }
            Kernel::Kept if is_general => (cause.actor, cause.advice) = (Actor::User, Advice::CompleteExpect),
            Kernel::Kept => {}
        }
        // What common code has already is better than any declaration that the user could add.
        match &cause.repair {
            Some(Repair::CallEquivalent { callee }) => cause.advice = Advice::CallEquivalent { callee: callee.clone() },
            Some(Repair::AddImport { name }) => cause.advice = Advice::Import { name: name.clone() },
            _ => return,
        }
        cause.actor = Actor::User;
    }

    /// Holds a silent change to the rule for who can act.
    pub(in crate::check) fn confirm_actor(&self, job: &Job, change: &Change, cause: &mut Cause) {
        let declared = match (&change.subject, &cause.actor) {
            (Subject::Shift { old, new }, Actor::LibraryAuthor(_)) => {
                // For a Java library's callee, the common API is that of the new one's library.
                let is_java = old.flags.contains(Flags::JAVA);
                Declared::Callable(if is_java { new } else { old }.clone())
            }
            (Subject::Class { old, .. }, Actor::LibraryAuthor(_)) => old.clone(),
            _ => return,
        };
        cause.actor = self.actor(job, &declared);
        if let Advice::AskForCallee { library } = &mut cause.advice {
            match &cause.actor {
                Actor::LibraryAuthor(name) => library.clone_from(name),
                _ => cause.advice = Advice::CallFromPlatform,
            }
        }
    }

    /// The project's `expect` class whose `actual` has this member.
    fn expected_owner(&self, job: &Job, declared: &Declared) -> Option<String> {
        let Declared::Callable(member) = declared else { return None };
        let class = Lookup::new(&self.db, job.fragment.separate).header(member.owner?)?;
        (class.flags.contains(Flags::EXPECT) && SourceDecl::of(class.origin).is_some())
            .then(|| class.id.relative().to_owned())
    }

    /// A library's author can help only if it has a common API, which could express the declaration.
    fn actor(&self, job: &Job, declared: &Declared) -> Actor {
        let Origin::Library(id) = declared.origin() else { return Actor::User };
        let (id, module) = (LibraryId(id), &self.project.modules[job.compilation.module]);
        let has_common_api = has_common_half(&self.db, id, job.fragment.separate, job.fragment.today)
            || libraries_of(&self.layout()[job.fragment.separate])
                .any(|own| own == id && self.layout()[id].content.as_ref().is_ok_and(Library::is_klib));
        match has_common_api && !self.is_of_platform(id) && !self.needs_java(job, declared) {
            true => Actor::LibraryAuthor(self.library_name(module, id)),
            false => Actor::User,
        }
    }

    /// Nobody will add to the standard library, the JDK, Android's API or the bindings of a C library for this.
    pub(super) fn is_of_platform(&self, id: LibraryId) -> bool {
        let (layout, entry) = (self.layout(), &self.layout()[id]);
        is_standard(entry)
            || layout.compilations.iter().any(|it| layout[it.fragments[0].today].jdk == Some(id))
            || entry.label.contains("cinterop")
            || is_native_platform(entry)
    }

    /// Whether it is, takes or gives a Java class that the standard library has no name for.
    fn needs_java(&self, job: &Job, declared: &Declared) -> bool {
        let today = Lookup::new(&self.db, job.fragment.today);
        let mut classes = Vec::new();
        match declared {
            Declared::Callable(own) => {
                own.inputs().chain(own.returns).for_each(|ty| for_each_class(ty, &mut |it| classes.push(it)))
            }
            Declared::Class(class) => classes.push(class.id),
            Declared::Alias(_) => {}
        }
        classes.into_iter().any(|class| {
            today.header(class).is_some_and(|it| it.flags.contains(Flags::JAVA))
                && common_packages().all(|package| today.package_classifier(package, class.relative().into()).is_none())
        })
    }

    /// Its coordinates if the model knows them, and else its file.
    pub(super) fn library_name(&self, module: &Module, id: LibraryId) -> String {
        let entry = &self.layout()[id];
        let chain = module.brought_by(entry.key.path()).unwrap_or_default();
        multiplatform_root(chain).or(chain.last()).unwrap_or(&entry.label).clone()
    }
}

/// `io.ktor:ktor-io:3.6.1`, if the way ends with that and `io.ktor:ktor-io-jvm:3.6.1`.
pub(super) fn multiplatform_root(chain: &[String]) -> Option<&String> {
    let [.., root, variant] = chain else { return None };
    let ((name, version), (longer, same)) = (root.rsplit_once(':')?, variant.rsplit_once(':')?);
    (version == same && longer.strip_prefix(name)?.starts_with('-')).then_some(root)
}
