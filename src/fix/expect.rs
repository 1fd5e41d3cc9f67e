//! Makes a declaration common that every target of its module has: adds the `expect`, and marks the `actual`s.

mod header;

use itertools::Itertools;

use self::header::{Header, Platform, Writer};
use super::names::Names;
use super::{Edit, Fix, Site};
use crate::compare::Declared;
use crate::decl::{Callable, CallableKind, Flags};
use crate::finding::Repair;
use crate::identity::Identity;
use crate::name::{ClassId, Name};
use crate::syntax::ast::{DeclKind, Span};
use crate::view::{Db, FileId, Fragment, Layout, Lookup, Provider, SetId, SourceDecl, ViewId};

pub fn share(site: Site<'_>, declared: &Declared) -> Option<Fix> {
    let (db, layout) = (site.db, Layout::of(site.db));
    let module = layout[layout[SourceDecl::of(declared.origin())?.file].set].module;
    // The widest set first, so that the declaration is as common as it can be.
    let visible = layout[site.fragment.separate].providers.iter().rev().filter_map(|provider| match provider {
        Provider::Sources { set, view, .. } if layout[*set].module == module && !layout[*view].own_sets.is_empty() => {
            Some((*set, *view))
        }
        _ => None,
    });
    visible.filter_map(|(set, view)| Some(Sharing { db, set, view, leaves: leaves_below(layout, set)? })).find_map(
        |sharing| match declared {
            Declared::Callable(callable) => sharing.callable(callable),
            Declared::Class(class) => sharing.class(class.id),
            Declared::Alias(_) => None,
        },
    )
}

/// The targets that compile a shared set.
fn leaves_below(layout: &Layout, set: SetId) -> Option<Vec<Fragment>> {
    let below = layout
        .compilations
        .iter()
        .filter(|compilation| compilation.fragments[1..].iter().any(|fragment| fragment.set == set));
    let leaves: Vec<Fragment> = below.map(|compilation| compilation.fragments[0]).collect();
    (!leaves.is_empty()).then_some(leaves)
}

struct Sharing<'a> {
    db: &'a dyn Db,
    set: SetId,
    view: ViewId,
    leaves: Vec<Fragment>,
}

impl Sharing<'_> {
    fn callable(&self, wanted: &Callable) -> Option<Fix> {
        let common = Lookup::new(self.db, self.view);
        let host = match wanted.owner {
            Some(owner) if !common.exists(owner) => return self.class(owner),
            Some(owner) => Some(common.header(owner).filter(|class| class.flags.contains(Flags::EXPECT))?),
            None => None,
        };
        let actuals = self.on_every_target(|lookup, _| {
            let candidates = wanted.owner.map_or_else(
                || lookup.package_callables(wanted.package, wanted.name),
                |owner| lookup.members(owner, wanted.name),
            );
            let found = candidates.iter().find(|it| {
                it.callable.owner == wanted.owner && Identity::within(lookup).same_signature(&it.callable, wanted)
            })?;
            Some(Declared::Callable(found.callable.clone()))
        })?;
        let class = wanted.owner.filter(|_| wanted.kind == CallableKind::Constructor);
        let repair = Repair::AddExpect { name: class.map_or(wanted.name.as_str(), |it| it.short_name()).to_owned() };
        let Some(host) = host else { return self.top_level(&common, wanted.package, &actuals, None, repair) };
        let host = SourceDecl::of(host.origin).filter(|host| Layout::of(self.db)[host.file].set == self.set)?;
        let (member, mut edits) = Writer::new(self.db, &Names::new(&common, host.file)).member(&actuals)?;
        edits.push(self.member_edit(&common, host, &member)?);
        Some(Fix { repair, edits })
    }

    fn class(&self, id: ClassId) -> Option<Fix> {
        let common = Lookup::new(self.db, self.view);
        if id.outer().is_some() || common.exists(id) {
            return None;
        }
        let actuals = self.on_every_target(|lookup, _| Some(Declared::Class(lookup.header(id)?.clone())))?;
        let repair = Repair::AddExpect { name: id.relative().to_owned() };
        self.top_level(&common, id.package().into(), &actuals, Some(id), repair)
    }

    /// Each target's own declaration, once, if all have one below the shared set.
    fn on_every_target(
        &self,
        find: impl for<'l> Fn(&'l Lookup<'l>, FileId) -> Option<Declared>,
    ) -> Option<Vec<Platform>> {
        let layout = Layout::of(self.db);
        let found = self.leaves.iter().map(|leaf| {
            let declared = find(&Lookup::new(self.db, leaf.today), FileId(0))?;
            let source = SourceDecl::of(declared.origin())?;
            let set = layout[source.file].set;
            let is_below = set != self.set
                && layout[source.view].own_sets.contains(&self.set)
                && layout[leaf.today].own_sets.contains(&set);
            is_below.then_some(Platform { source, declared })
        });
        Some(found.collect::<Option<Vec<_>>>()?.into_iter().unique_by(|it| (it.source.file, it.source.decl)).collect())
    }

    /// Appends the `expect` to a file of its package, best the one that is named like the platform's, or makes one.
    fn top_level(
        &self,
        common: &Lookup<'_>,
        package: Name,
        actuals: &[Platform],
        class: Option<ClassId>,
        repair: Repair,
    ) -> Option<Fix> {
        let layout = Layout::of(self.db);
        let stem =
            |file: FileId| layout[file].input.path(self.db).rsplit('/').next().and_then(|name| name.split('.').next());
        let files = layout[self.set].kotlin.files(self.db).iter().map(|file| file.id(self.db));
        let home = files
            .filter(|file| common.ast(*file).package == package)
            .min_by_key(|file| stem(*file) != stem(actuals[0].source.file));
        let mut names = home.map_or_else(|| Names::in_new_file(common, package), |file| Names::new(common, file));
        names.added.extend(class);
        let (text, mut edits) = Writer::new(self.db, &names).top_level(actuals)?;
        match home {
            Some(file) => {
                let existing = layout[file].input.text(self.db);
                let gap = if existing.ends_with('\n') { "\n" } else { "\n\n" };
                edits.push(Edit::insert(self.db, file, existing.len() as u32, format!("{gap}{text}\n")));
            }
            None => {
                let path = format!("{}/{}.kt", layout[self.set].first_root.as_ref()?, stem(actuals[0].source.file)?);
                let heading = if package.is_empty() { String::new() } else { format!("package {package}\n") };
                edits.extend([heading, format!("\n{text}\n")].map(|text| Edit {
                    path: path.clone(),
                    span: Span::default(),
                    text,
                }));
            }
        }
        Some(Fix { repair, edits })
    }

    fn member_edit(&self, common: &Lookup<'_>, class: SourceDecl, member: &Header) -> Option<Edit> {
        let (decl, text) = (common.ast(class.file).decl(class.decl), common.layout[class.file].input.text(self.db));
        let DeclKind::Class(body) = &decl.kind else { return None };
        let has_entries = body
            .members
            .iter()
            .any(|member| matches!(common.ast(class.file).decl(*member).kind, DeclKind::EnumEntry { .. }));
        let line = text[..decl.name.span.start as usize].rsplit('\n').next()?;
        let indent = &line[..line.len() - line.trim_start().len()];
        let (offset, text) = match text[..decl.span.end as usize].strip_suffix('}') {
            _ if has_entries => return None,
            Some(inside) if inside[inside.trim_end().len()..].contains('\n') => {
                (inside.trim_end().len(), format!("\n{indent}    {member}"))
            }
            Some(_) => return None,
            None if member.as_primary.as_deref() == Some("()") && body.supertypes.is_empty() => {
                (decl.span.end as usize, "()".to_owned())
            }
            None => (decl.span.end as usize, format!(" {{\n{indent}    {member}\n{indent}}}")),
        };
        Some(Edit::insert(self.db, class.file, offset as u32, text))
    }
}
