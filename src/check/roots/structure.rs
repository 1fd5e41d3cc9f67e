//! The errors that come from what a whole source set stops seeing, and that a change of the build ends.

use itertools::Itertools;

use super::remedies::multiplatform_root;
use crate::check::counterparts::has_common_half;
use crate::check::jobs::{Job, Role};
use crate::check::{Checker, relative};
use crate::decl::Origin;
use crate::diagnostic::AdvisoryCode;
use crate::finding::{
    Actor, Advice, BuildEdit, Cause, Evidence, Finding, Part, PluginLapse, Remark, Root, Statement, Upgrade,
};
use crate::project::{Dependency, Module, Platform};
use crate::syntax::ast::Modifiers;
use crate::view::{LibraryId, Provider, SetId, SourceDecl, ViewId, syntax};

/// A source set for one platform that loses fewer names is mended name by name.
const MIN_LOST_NAMES: usize = 3;

/// An error's job, the name and the origin of what it loses, and its finding.
type Loss<'c, 'f> = (Job<'c>, (String, Origin), &'f mut Finding);

/// Why a source set sees nothing of where a declaration is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Blindness {
    /// It is a shared source set of the project's.
    Set(SetId),
    Library(LibraryId),
    /// The platform's own libraries, and the platform's half of others.
    Platform,
}

impl Checker {
    pub(super) fn explain_structure(&self, mut losses: Vec<Loss>) {
        let has_equivalent =
            |it: &Finding| matches!(it.cause.advice, Advice::CallEquivalent { .. } | Advice::Import { .. });
        losses.retain(|(job, _, finding)| job.role == Role::Shared && !has_equivalent(finding));
        for (set, losses) in losses.into_iter().into_group_map_by(|(job, ..)| job.fragment.set) {
            let mut by_kind =
                losses.into_iter().into_group_map_by(|(job, (_, origin), _)| self.blindness(job, *origin));
            if self.is_for_one_platform(set) {
                let is_library =
                    |kind: &Option<Blindness>| matches!(kind, Some(Blindness::Library(_) | Blindness::Platform));
                let names = by_kind.iter().filter(|(kind, _)| is_library(kind)).flat_map(|(_, losses)| losses);
                if self.withholding(set).is_none()
                    && (names.map(|(_, (name, _), _)| name).unique().count() >= MIN_LOST_NAMES
                        || by_kind.keys().any(|kind| matches!(kind, Some(Blindness::Library(_)))))
                {
                    let (unseen, losses): (Vec<_>, Vec<_>) = by_kind.extract_if(|kind, _| is_library(kind)).unzip();
                    adopt(&self.single_platform(set, unseen.into_iter().flatten()), losses.into_iter().flatten());
                }
            }
            for (kind, losses) in by_kind {
                match kind {
                    Some(Blindness::Set(other)) => adopt(&self.unseen_set(set, other), losses),
                    Some(Blindness::Library(id)) => adopt(&self.unseen_library(set, id), losses),
                    _ => {}
                }
            }
        }
    }

    fn blindness(&self, job: &Job, origin: Origin) -> Option<Blindness> {
        let (layout, fragment) = (self.layout(), job.fragment);
        if let Origin::Library(id) = origin {
            let id = LibraryId(id);
            let is_unseen = !has_common_half(&self.db, id, fragment.separate, fragment.today)
                && (!self.is_of_platform(id) || self.withholding(fragment.set).is_some());
            return Some(if is_unseen { Blindness::Library(id) } else { Blindness::Platform });
        }
        let Some(other) = SourceDecl::of(origin).map(|decl| layout[decl.file].set) else {
            return Some(Blindness::Platform);
        };
        let reads = |view: ViewId| {
            layout[view]
                .providers
                .iter()
                .any(|provider| matches!(provider, Provider::Sources { set, .. } if *set == other))
        };
        let mut views = layout.compilations.iter().flat_map(|it| &it.fragments).filter(|it| it.set == fragment.set);
        // Its own children are shared too, and are rightly hidden from it.
        let is_below =
            layout[other].module == layout[fragment.set].module && self.lineage(other).contains(&fragment.set);
        (self.model(other).leaf.is_none() && !is_below && !reads(fragment.separate) && views.all(|it| reads(it.today)))
            .then_some(Blindness::Set(other))
    }

    fn module_of(&self, set: SetId) -> &Module {
        &self.project.modules[self.layout()[set].module]
    }

    /// The set and all that it depends on.
    fn lineage(&self, set: SetId) -> Vec<SetId> {
        let position = self.layout()[set].position;
        let id = |own: usize| SetId(set.0 - position as u32 + own as u32);
        self.module_of(set).lineage(position).into_iter().map(id).collect()
    }

    fn sets_below(&self, set: SetId) -> impl Iterator<Item = SetId> {
        let layout = self.layout();
        let own = layout.set_ids().filter(move |it| layout[*it].module == layout[set].module && *it != set);
        own.filter(move |it| self.lineage(*it).contains(&set))
    }

    /// Such a set has no metadata klib.
    fn is_for_one_platform(&self, set: SetId) -> bool {
        let leaves = self.sets_below(set).filter_map(|it| self.model(it).leaf.as_ref()).collect_vec();
        leaves.iter().all(|leaf| matches!(leaf.platform, Platform::Jvm | Platform::Android))
            || leaves.iter().map(|leaf| &leaf.target).all_equal()
    }

    /// The names that the build has for the source sets of its targets, if they are the JVM's or `any_platform`.
    pub(in crate::check) fn platform_sets(&self, set: SetId, any_platform: bool) -> Vec<String> {
        let names = self.sets_below(set).filter_map(|it| {
            let (name, leaf) = (self.set_name(it), self.model(it).leaf.as_ref()?);
            match leaf.platform {
                // A variant's own source set would leave out the other variants.
                Platform::Android if !name.contains("Test") => Some(format!("{}Main", leaf.target)),
                Platform::Android | Platform::Jvm => Some(name.to_owned()),
                _ => any_platform.then(|| name.to_owned()),
            }
        });
        names.unique().collect()
    }

    /// The defect of the Gradle plugin that keeps dependencies from the set.
    fn withholding(&self, set: SetId) -> Option<PluginLapse> {
        let (model, plugin) = (self.model(set), self.scope.compiler(&self.project));
        let defect = model.defects_in(plugin).find(|defect| !model.withheld[defect].is_empty())?;
        Some(PluginLapse { defect, plugin, set: model.name.clone(), is_bare: false })
    }

    fn structural(&self, set: SetId, id: String, title: Statement, advice: Advice, edits: Vec<BuildEdit>) -> Cause {
        let module = self.module_of(set);
        Cause {
            root: Some(Root { id, part: Part::Use, lost: None }),
            title: Some(title),
            advice,
            actor: Actor::User,
            build: self.build_change(module, edits),
            ..Cause::default()
        }
    }

    fn single_platform(&self, set: SetId, unseen: impl Iterator<Item = Blindness>) -> Cause {
        let (module, name, leaves) =
            (self.module_of(set), self.set_name(set).to_owned(), self.platform_sets(set, true));
        let libraries = unseen.filter_map(|kind| match kind {
            Blindness::Library(id) => Some(self.library_name(module, id)),
            _ => None,
        });
        let libraries = libraries.sorted().dedup().collect_vec();
        let edits = self.movable_roots(set).map(|roots| BuildEdit::CompileAs {
            set: name.clone(),
            roots,
            leaves: leaves.clone(),
        });
        let advice = Advice::MoveToPlatform { leaves, is_test: name.ends_with("Test") };
        let id = format!("platform code in {} {name}", module.name);
        let title = Statement::LosesPlatform { set: name.clone() };
        let evidence =
            [Evidence::OnePlatform { set: name }].into_iter().chain(libraries.into_iter().map(Evidence::NoCommonApi));
        Cause { evidence: evidence.collect(), ..self.structural(set, id, title, advice, Vec::from_iter(edits)) }
    }

    /// The set's folders, from the build script's, if compiling them as platform code breaks nothing else.
    fn movable_roots(&self, set: SetId) -> Option<Vec<String>> {
        let (module, model, files) = (self.module_of(set), self.model(set), self.layout()[set].kotlin.files(&self.db));
        let itself = Dependency::SourceSet { module: module.name.clone(), source_set: model.name.clone() };
        let roots =
            model.roots.iter().filter(|root| files.iter().any(|it| self.absolute(it.path(&self.db)).starts_with(root)));
        let is_needed =
            files.iter().flat_map(|it| &syntax(&self.db, *it).decls).any(|it| it.modifiers.contains(Modifiers::EXPECT))
                || self.sets_below(set).any(|it| self.model(it).leaf.is_none() && self.has_code(it))
                || self.layout().set_ids().any(|it| self.model(it).classpath().contains(&itself));
        let folder = module.script.as_ref()?.parent()?;
        let is_plain = model.excluded.is_empty() && !roots.clone().any(|root| self.project.is_generated(root));
        (is_plain && !is_needed).then(|| roots.map(|root| relative(root, folder)).collect())
    }

    fn unseen_set(&self, set: SetId, other: SetId) -> Cause {
        let (module, library, name) = (self.module_of(set), self.module_of(other), self.set_name(set).to_owned());
        let unseen = format!("{} {}", library.name, self.set_name(other));
        let title = Statement::SeesNothingOf { set: name.clone(), library: unseen.clone() };
        let is_disabled = self.lacks_metadata(&library.name);
        if is_disabled.is_none() && !self.is_for_one_platform(other) && module.name != library.name {
            return self.undeclared(set, title, library.name.clone());
        }
        let is_disabled = is_disabled == Some(true) || !self.is_for_one_platform(other);
        let advice = Advice::ProvideMetadata {
            module: library.name.clone(),
            is_disabled,
            leaves: self.platform_sets(set, true),
        };
        let cause = self.structural(set, format!("no metadata of {unseen}"), title, advice, Vec::new());
        Cause { evidence: vec![Evidence::NoMetadata { set: unseen, is_disabled }], ..cause }
    }

    fn unseen_library(&self, set: SetId, id: LibraryId) -> Cause {
        let (module, name) = (self.module_of(set), self.set_name(set).to_owned());
        if let Some(lapse) = self.withholding(set) {
            let advice = Advice::Upgrade { defect: lapse.defect.rule(), outlook: Upgrade::Unknown };
            let id = format!("{:?} {} {name}", lapse.defect, module.name);
            return self.structural(set, id, Statement::Plugin(lapse), advice, Vec::new());
        }
        let library = self.library_name(module, id);
        let title = Statement::SeesNothingOf { set: name.clone(), library: library.clone() };
        let chain = module.brought_by(self.layout()[id].key.path()).unwrap_or_default();
        if multiplatform_root(chain).is_some()
            && self.lacks_metadata(&library).is_none()
            && self.all_targets_have(set, &library)
        {
            return self.undeclared(set, title, library);
        }
        let id = format!("unseen {library} in {} {name}", module.name);
        let cause = self.structural(set, id, title, Advice::UseLibraryFromPlatform, Vec::new());
        Cause { evidence: vec![Evidence::NoCommonApi(library)], ..cause }
    }

    fn undeclared(&self, set: SetId, title: Statement, library: String) -> Cause {
        let (module, name) = (self.module_of(set), self.set_name(set).to_owned());
        let id = format!("unseen {library} in {} {name}", module.name);
        let edit = BuildEdit::Add { set: name.clone(), library: library.clone() };
        let cause = self.structural(set, id, title, Advice::DeclareDependency { set: name, library }, vec![edit]);
        Cause { evidence: vec![Evidence::DeclaredByTargets], ..cause }
    }

    fn all_targets_have(&self, set: SetId, library: &String) -> bool {
        let module = self.module_of(set);
        let mut leaves = self.sets_below(set).map(|it| self.model(it)).filter(|it| it.leaf.is_some());
        leaves.all(|leaf| {
            leaf.libraries().filter_map(|path| module.brought_by(path)).any(|chain| chain.contains(library))
        })
    }

    /// If the model says that it has no metadata klib: whether that is because the build disables it.
    fn lacks_metadata(&self, library: &str) -> Option<bool> {
        let mut advisories = self.project.advisories.iter().filter(|it| it.code == AdvisoryCode::NoMetadataKlib);
        let advisory = advisories.find(|it| it.library.as_deref() == Some(library))?;
        Some(matches!(advisory.message, Remark::NoMetadataKlib { is_disabled: true, .. }))
    }
}

fn adopt<'c, 'f>(cause: &Cause, losses: impl IntoIterator<Item = Loss<'c, 'f>>) {
    for (_, (name, _), finding) in losses {
        let own = std::mem::take(&mut finding.cause);
        let root = cause.root.clone().map(|root| Root { lost: Some(name), ..root });
        finding.cause = Cause { symbols: own.symbols, repair: own.repair, root, ..cause.clone() };
    }
}
