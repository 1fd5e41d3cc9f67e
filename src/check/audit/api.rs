//! The public declarations of a library, as one view has them.

use std::sync::Arc;

use itertools::Itertools;

use crate::decl::{Callable, Flags, Visibility};
use crate::identity::{actual, counterpart};
use crate::name;
use crate::name::{ClassId, Name};
use crate::view::{LibraryEntry, Lookup, Provider, ViewId, expect_classes};

#[derive(Default)]
pub struct Api {
    /// With the nested ones, and with aliases.
    pub classes: Vec<ClassId>,
    /// With the members of those.
    pub callables: Vec<Arc<Callable>>,
}

/// It comes in several klibs, which only their names tell from others.
fn is_standard(library: &LibraryEntry) -> bool {
    library.key.path().iter().any(|part| part.to_string_lossy().starts_with("kotlin-stdlib"))
}

impl Api {
    /// The library is a module of the project, or else all that the views have beside Kotlin's own and the JDK.
    pub fn of(view: &Lookup<'_>, named_in: &[ViewId], module: Option<usize>) -> Self {
        let view = Lookup::new(view.db, view.id);
        let (layout, mut names, mut api) = (view.layout, Vec::<(Name, Name)>::new(), Self::default());
        for provider in named_in.iter().flat_map(|id| &layout[*id].providers) {
            match *provider {
                Provider::Sources { set, files, .. } if Some(layout[set].module) == module => {
                    let files = files.files(view.db).iter().map(|file| view.ast(file.id(view.db)));
                    names.extend(
                        files.flat_map(|ast| ast.top_level.iter().map(|id| (ast.package, ast.decl(*id).name.name))),
                    );
                }
                Provider::Library(id) if module.is_none() && named_in.iter().all(|it| layout[*it].jdk != Some(id)) => {
                    for library in layout[id].content.iter().filter(|_| !is_standard(&layout[id])) {
                        let of =
                            |package| library.top_level_names(package).into_iter().map(move |name| (package, name));
                        names.extend(library.packages().flat_map(of));
                    }
                }
                _ => {}
            }
        }
        for (package, name) in
            names.into_iter().unique().sorted_by_key(|(package, name)| (package.as_str(), name.as_str()))
        {
            api.add_callables(&view, view.package_callables(package, name).iter().map(|it| it.callable.clone()));
            view.package_classifier(package, name).into_iter().for_each(|id| api.add_class(&view, id));
        }
        api
    }

    fn add_callables(&mut self, view: &Lookup<'_>, all: impl Iterator<Item = Arc<Callable>>) {
        let is_open = |it: &Arc<Callable>| it.visibility == Visibility::Public && !view.view.is_hidden(&it.annotations);
        self.callables.extend(all.filter(is_open));
    }

    fn add_class(&mut self, view: &Lookup<'_>, id: ClassId) {
        let visibility = view.header(id).map(|it| it.visibility).or_else(|| Some(view.alias(id)?.visibility));
        let Some(info) = view.actual_class(id).filter(|_| visibility == Some(Visibility::Public)) else { return };
        self.classes.push(id);
        let names = view.declared_names(&info.class).into_iter().chain([name!("<init>")]).unique();
        self.add_callables(view, names.flat_map(|name| view.declared(&info.class, name)));
        let nested = view.header(id).map_or(&[][..], |class| &class.nested);
        nested.iter().for_each(|name| self.add_class(view, id.nested(name)));
    }

    /// Whether shared code sees the platform's callable, perhaps as a member of the `expect` whose alias has it.
    pub fn has(common: &Lookup<'_>, platform: &Lookup<'_>, callable: &Callable) -> bool {
        let is_aliased =
            callable.flags.contains(Flags::JAVA) || callable.owner.is_some_and(|class| !common.exists(class));
        let expected = is_aliased.then(|| expect_classes(common.db, common.id, ())).into_iter().flatten();
        let owners = expected.filter(|id| Some(actual(platform, **id)) == callable.owner).map(|id| Some(*id));
        let mut owners = [callable.owner].into_iter().chain(owners);
        owners.any(|owner| counterpart(common, platform, &Callable { owner, ..callable.clone() }).is_some())
    }
}
