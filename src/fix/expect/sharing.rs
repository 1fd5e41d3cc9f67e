//! Adds the `expect` of a declaration to a shared source set, and marks the `actual`s.

use std::sync::Arc;

use itertools::Itertools;

use super::header::{Actual, Place, Writer};
use crate::compare::Pairing;
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Origin};
use crate::finding::Repair;
use crate::fix::home::{Home, files_of};
use crate::fix::names::{Names, escaped};
use crate::fix::site::pairings;
use crate::fix::source::Source;
use crate::fix::{Fix, Site};
use crate::identity::{Identity, counterpart};
use crate::name::{ClassId, Name};
use crate::resolve::return_type;
use crate::syntax::ast::{DeclKind, Modifiers};
use crate::types::{Contents, Type};
use crate::view::{Db, Layout, Lookup, Provider, SetId, SourceDecl};

/// A shared source set that could hold a declaration.
pub struct Sharing<'a> {
    pub db: &'a dyn Db,
    pub set: SetId,
    pub common: Lookup<'a>,
    /// Today's view of each target that compiles it.
    pub leaves: Vec<Lookup<'a>>,
}

/// One target's class.
pub type ActualClass = (SourceDecl, Arc<Class>);

impl<'a> Sharing<'a> {
    /// Those of the declaration's module that the site sees. The widest is first, so that it gets as common as it can be.
    pub fn all(site: Site<'a>, declaration: Origin) -> Vec<Self> {
        let (db, layout) = (site.db, Layout::of(site.db));
        let Some(module) = SourceDecl::of(declaration).map(|it| layout[layout[it.file].set].module) else {
            return Vec::new();
        };
        let visible =
            layout[site.pairing.fragment.separate].providers.iter().rev().filter_map(|provider| match *provider {
                Provider::Sources { set, view, .. } if layout[set].module == module => {
                    let leaf = |Pairing { leaf, .. }| (leaf.set != set).then(|| Lookup::new(db, leaf.today));
                    let leaves: Vec<Lookup> = pairings(layout, set).map(leaf).collect::<Option<_>>()?;
                    (!leaves.is_empty()).then(|| Self { db, set, common: Lookup::new(db, view), leaves })
                }
                _ => None,
            });
        visible.collect()
    }

    pub fn callable(&self, wanted: &Callable) -> Option<Fix> {
        if let Some(owner) = wanted.owner.filter(|owner| !self.common.exists(*owner)) {
            return self.class(owner);
        }
        if counterpart(&self.common, &self.leaves[0], wanted).is_some() {
            return None;
        }
        let actuals = self.actuals_of(wanted)?;
        let mut fix = Fix::new(Repair::AddExpect { name: wanted.written_name().to_owned() });
        fix.names.push(wanted.written_name().into());
        match wanted.owner {
            Some(owner) => self.add_member(&mut fix, self.common.header(owner)?, &actuals)?,
            None => {
                let home = Home::any(self.db, self.set, Source::of(self.db, actuals[0].source?.file))?;
                let names = self.with_classes_of(&mut fix, self.names_in(&home, wanted.package), wanted)?;
                let header = Writer { sharing: self, names: &names }.callable(&mut fix, &actuals, &Place::default())?;
                home.declare(&mut fix, &[], &header.with("expect "))?;
            }
        }
        Some(fix)
    }

    fn add_member(&self, fix: &mut Fix, class: &Class, actuals: &[Actual]) -> Option<()> {
        let (host, wanted) = (self.expect_of(class)?, &actuals[0].callable);
        let source = Source::of(self.db, host.file);
        let DeclKind::Class(body) = &source.ast.decl(host.decl).kind else { return None };
        let members = || body.members.iter().map(|member| source.ast.decl(*member));
        if wanted.kind == CallableKind::EnumEntry {
            let last = members().rfind(|member| matches!(member.kind, DeclKind::EnumEntry { .. }))?.name.span;
            let gap = source.separator_before(last.start, " ");
            fix.additions.push(source.insert(last.end, format!(",{gap}{}", escaped(&wanted.name))));
            return Some(());
        }
        // The parameters of an annotation are its properties.
        if class.kind == ClassKind::Annotation
            && (wanted.kind != CallableKind::Constructor || !wanted.params.is_empty())
        {
            return None;
        }
        let names = self.with_classes_of(fix, Names::new(&self.common, host.file), wanted)?;
        let header =
            Writer { sharing: self, names: &names }.callable(fix, actuals, &self.place_in(class, host, &[]))?;
        let has_constructor = members().any(|member| matches!(member.kind, DeclKind::Constructor(_)));
        match header.as_primary.as_ref().filter(|_| !has_constructor) {
            Some(params) => {
                fix.edits.push(source.insert(source.tokens(source.ast.decl(host.decl))?.signature_end, params))
            }
            None if class.kind == ClassKind::Annotation => return None,
            None => source.add_members(fix, host.decl, &[header.with("")])?,
        }
        Some(())
    }

    /// Also makes common the classes of the project that the signature needs.
    fn with_classes_of<'n>(
        &self,
        fix: &mut Fix,
        mut names: Names<'n, 'a>,
        callable: &Callable,
    ) -> Option<Names<'n, 'a>> {
        let mut missing = Vec::new();
        for ty in callable.inputs().chain([return_type(self.db, callable)]) {
            collect_classes(ty, &mut missing);
        }
        for id in missing.into_iter().unique().filter(|id| names.class(*id).is_none()).collect_vec() {
            let Fix { edits, additions, claims, names: more, .. } = self.class(id)?;
            // A file can be made only once.
            fix.edits.extend(edits.iter().all(|edit| edit.span.end > 0).then_some(edits)?);
            fix.additions.extend(additions);
            fix.claims.extend(claims);
            fix.names.extend(more);
            names = names.adding(id);
        }
        Some(names)
    }

    pub fn class(&self, id: ClassId) -> Option<Fix> {
        if let Some(outer) = id.outer().filter(|outer| !self.common.exists(*outer)) {
            return self.class(outer);
        }
        let actuals = self.actual_classes(id).filter(|_| !self.common.exists(id))?;
        let mut fix = Fix::new(Repair::AddExpect { name: id.relative().to_owned() });
        fix.names.push(id.short_name().into());
        match id.outer() {
            Some(outer) => {
                let host = self.expect_of(self.common.header(outer)?)?;
                let names = Names::new(&self.common, host.file).adding(id);
                let header = Writer { sharing: self, names: &names }.class(&mut fix, &actuals)?;
                Source::of(self.db, host.file).add_members(&mut fix, host.decl, &[header.with("")])?;
            }
            None => {
                let home = Home::any(self.db, self.set, Source::of(self.db, actuals[0].0.file))?;
                let names = self.names_in(&home, id.package().into()).adding(id);
                let header = Writer { sharing: self, names: &names }.class(&mut fix, &actuals)?;
                home.declare(&mut fix, &[], &header.with("expect "))?;
            }
        }
        Some(fix)
    }

    /// An alias cannot be an `expect`, so it moves.
    pub fn alias(&self, id: ClassId) -> Option<Fix> {
        let own = self.leaves.iter().map(|leaf| Some((self.below(leaf, leaf.alias(id)?.origin)?, leaf.alias(id)?)));
        let own: Vec<_> =
            own.collect::<Option<Vec<_>>>()?.into_iter().unique_by(|(it, _)| (it.file, it.decl)).collect();
        let beside = Source::of(self.db, own[0].0.file);
        let home = Home::any(self.db, self.set, beside).filter(|_| id.outer().is_none() && !self.common.exists(id))?;
        // Unlike an `expect`, it gives its file a class on the JVM.
        let name = home.existing.map_or_else(|| format!("{}.kt", beside.stem()), |source| source.name().to_owned());
        if files_of(self.db, beside.ast.package, ()).iter().any(|(set, file, _)| *set != self.set && *file == name) {
            return None;
        }
        let mut fix = Fix::new(Repair::ShareAlias { name: id.relative().to_owned() });
        fix.names.push(id.relative().into());
        let names = self.names_in(&home, id.package().into());
        let texts = own.iter().map(|(at, alias)| {
            let source = Source::of(self.db, at.file);
            let decl = Some(source.ast.decl(at.decl)).filter(|decl| decl.annotations.is_empty())?;
            let words = source.tokens(decl)?.modifiers.iter().map(|word| format!("{} ", source.at(*word))).join("");
            fix.edits.push(source.remove(decl.span));
            let generics = names.type_params(&alias.type_params)?.0;
            Some(format!("{words}typealias {}{generics} = {}", escaped(id.relative()), names.ty(alias.expanded)?))
        });
        let text = texts.collect_vec().into_iter().all_equal_value().ok()??;
        home.declare(&mut fix, &[], &text)?;
        Some(fix)
    }

    pub fn names_in(&self, home: &Home<'_>, package: Name) -> Names<'_, 'a> {
        home.existing.map_or_else(|| Names::in_package(&self.common, package), |it| Names::new(&self.common, it.id()))
    }

    /// The declaration, if it is in a source set between this one and the leaf.
    pub fn below(&self, leaf: &Lookup<'_>, origin: Origin) -> Option<SourceDecl> {
        let (source, layout) = (SourceDecl::of(origin)?, leaf.layout);
        let set = layout[source.file].set;
        let is_below =
            set != self.set && layout[source.view].own_sets.contains(&self.set) && leaf.view.own_sets.contains(&set);
        (is_below && !leaf.ast(source.file).is_java).then_some(source)
    }

    /// The class's declaration, if it is an `expect` of this set.
    pub fn expect_of(&self, class: &Class) -> Option<SourceDecl> {
        let source = SourceDecl::of(class.origin).filter(|_| class.flags.contains(Flags::EXPECT))?;
        (self.common.layout[source.file].set == self.set).then_some(source)
    }

    /// Each target's own class, once, if all have one that is no alias.
    pub fn actual_classes(&self, id: ClassId) -> Option<Vec<ActualClass>> {
        let found =
            self.leaves.iter().map(|leaf| Some((self.below(leaf, leaf.header(id)?.origin)?, leaf.header(id)?.clone())));
        Some(found.collect::<Option<Vec<_>>>()?.into_iter().unique_by(|(it, _)| (it.file, it.decl)).collect())
    }

    /// The same for a callable.
    pub fn actuals_of(&self, wanted: &Callable) -> Option<Vec<Actual>> {
        let found: Vec<Actual> = self.leaves.iter().map(|leaf| self.actual_on(leaf, wanted)).collect::<Option<_>>()?;
        Some(
            found
                .into_iter()
                .unique_by(|it| it.source.map(|it| (it.file, it.decl)).ok_or(it.callable.origin))
                .collect(),
        )
    }

    /// A member of a class may be inherited.
    pub fn actual_on(&self, leaf: &Lookup<'_>, wanted: &Callable) -> Option<Actual> {
        let leaf = Lookup::new(self.db, leaf.id);
        let host = match wanted.owner {
            Some(owner) => Some(self.below(&leaf, leaf.header(owner)?.origin)?),
            None => None,
        };
        let candidates = match wanted.owner {
            Some(owner) => leaf.members(owner, wanted.name),
            None => leaf.package_callables(wanted.package, wanted.name),
        };
        let callable = candidates.iter().filter(|it| !it.is_synthetic).find_map(|member| {
            let returns = Some(return_type(self.db, &member.callable));
            let own = Callable { returns, ..(*member.callable).clone() }.map_types(|ty| member.bindings.apply(ty));
            Identity::within(&leaf).same_signature(&own, wanted).then_some(own)
        })?;
        let is_in = |host: SourceDecl, own: &SourceDecl| {
            own.file == host.file
                && (own.decl == host.decl || leaf.ast(own.file).decl(own.decl).parent == Some(host.decl))
        };
        let source = match host {
            Some(host) => SourceDecl::of(callable.origin).filter(|own| is_in(host, own)),
            None => Some(self.below(&leaf, callable.origin)?),
        };
        // What the compiler makes up, such as a data class's `copy`, cannot be marked.
        let is_written = |at: SourceDecl| leaf.ast(at.file).decl(at.decl).name.name == callable.name;
        let is_made_up = source.map_or(callable.origin == Origin::Synthetic, |at| !is_written(at));
        (!is_made_up || callable.kind == CallableKind::Constructor).then_some(Actual { source, callable })
    }

    /// `more` are the supertypes that the fix adds.
    pub fn place_in(&self, class: &Class, at: SourceDecl, more: &[Type]) -> Place {
        let known = self.common.header(class.id).map_or(&[][..], |own| &own.supertypes);
        let direct = known.iter().chain(more).filter_map(|ty| ty.class_id()).chain(Type::any().class_id());
        let decl = self.common.ast(at.file).decl(at.decl);
        Place {
            class: Some((class.kind, class.modality)),
            supertypes: direct.collect(),
            is_explicit: decl.modifiers.contains(Modifiers::PUBLIC),
        }
    }
}

fn collect_classes(ty: Type, classes: &mut Vec<ClassId>) {
    classes.extend(ty.class_id().filter(|_| !ty.contains(Contents::UNKNOWN)));
    ty.any_child(&mut |child| {
        collect_classes(child, classes);
        false
    });
}
