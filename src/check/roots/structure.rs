//! The errors that come from what a whole source set stops seeing, and that a change of the build ends.

use itertools::Itertools;
use rustc_hash::FxHashMap;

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
use crate::syntax::ast::{Import, Modifiers};
use crate::view::{ClassifierMatch, FileId, LibraryId, Lookup, Provider, SetId, SourceDecl, ViewId, syntax};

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
    /// A set for the JVM alone cannot give up a jar that its code uses, so it has to become platform code. That also ends
    /// its other errors, so this gives the cause for each such set.
    pub(super) fn explain_needed_jars(&self, findings: &mut [(FileId, &mut Finding)]) -> FxHashMap<SetId, Cause> {
        let (layout, mut causes) = (self.layout(), FxHashMap::<SetId, Option<Cause>>::default());
        for (file, finding) in findings {
            let Some(Statement::JarShowsClasses { set: name }) = &finding.cause.title else { continue };
            let is_it = |set: &SetId| self.set_name(*set) == name;
            let Some(set) = self.lineage(layout[*file].set).into_iter().find(is_it) else { continue };
            let cause = causes.entry(set).or_insert_with(|| {
                let is_bound = self.is_for_one_platform(set) && self.imports_class_files(set);
                let mut own = is_bound.then(|| self.single_platform(set, [].into_iter()))?;
                let leaves = self.platform_sets(set, true);
                // The compiler pairs the classes of a set's jars even if the set has no code left.
                let earlier = finding.cause.build.iter().flat_map(|change| &change.edits);
                let hidden = earlier.filter(|edit| matches!(edit, BuildEdit::HideFromSharedCode { .. })).cloned();
                let moved = BuildEdit::MoveDependencies { set: name.clone(), leaves: leaves.clone() };
                if let Some(change) = &mut own.build {
                    change.edits.extend([moved].into_iter().chain(hidden));
                }
                let advice = Advice::BecomePlatformCode { set: name.clone(), leaves };
                Some(Cause { advice, root: Some(Root { id: finding.cause_id(), part: Part::Use, lost: None }), ..own })
            });
            if let Some(Cause { advice, build, .. }) = cause {
                (finding.cause.advice, finding.cause.build) = (advice.clone(), build.clone());
            }
        }
        causes.into_iter().filter_map(|(set, cause)| Some((set, cause?))).collect()
    }

    /// Whether it imports a class that it gets from a jar or the JDK with the flag.
    fn imports_class_files(&self, set: SetId) -> bool {
        let layout = self.layout();
        let mut fragments = layout.compilations.iter().flat_map(|it| &it.fragments);
        let Some(fragment) = fragments.find(|it| it.set == set) else { return false };
        let lookup = Lookup::new(&self.db, fragment.separate);
        let is_class_file = |file: FileId, import: &Import| {
            let name = import.alias.unwrap_or(import.path.last()?.name);
            let ClassifierMatch::One(class) = lookup.file_classifier(file, name)? else { return None };
            let Origin::Library(id) = lookup.header(class)?.origin else { return None };
            Some(!layout[LibraryId(id)].content.as_ref().ok()?.is_klib())
        };
        let mut files = layout[set].kotlin.files(&self.db).iter().map(|file| file.id(&self.db));
        files.any(|file| lookup.ast(file).imports.iter().any(|import| is_class_file(file, import) == Some(true)))
    }

    /// `bound` has the causes of the sets that have to become platform code anyway.
    pub(super) fn explain_structure(&self, mut losses: Vec<Loss>, bound: &FxHashMap<SetId, Cause>) {
        let has_equivalent =
            |it: &Finding| matches!(it.cause.advice, Advice::CallEquivalent { .. } | Advice::Import { .. });
        losses.retain(|(job, _, finding)| job.role == Role::Shared && !has_equivalent(finding));
        for (set, losses) in losses.into_iter().into_group_map_by(|(job, ..)| job.fragment.set) {
            if let Some(cause) = bound.get(&set) {
                adopt(cause, losses);
                continue;
            }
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
        leave_to_build(finding);
    }
}

/// `--fix` makes no edit for what a change of the build ends.
pub(super) fn leave_to_build(finding: &mut Finding) {
    if finding.cause.build.is_some() {
        (finding.cause.repair, finding.is_fixable) = (None, false);
    }
}
