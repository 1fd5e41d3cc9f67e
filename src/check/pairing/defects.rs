//! The pairs on which the compiler crashes although the classes are alike.

use super::matcher::{Fault, Pair, paired_members};
use super::reach::Reach;
use crate::class_id;
use crate::decl::Flags;
use crate::kotlin::Rule;
use crate::name::ClassId;
use crate::types::{Contents, Type, TypeKind};
use crate::view::{Lookup, Member, SourceDecl};

impl Pair<'_> {
    pub fn defect(&self, reach: &Reach<'_>) -> Option<Fault> {
        let has = |rule| self.platform.view.settings.compiler.has(rule);
        if has(Rule::FailsOnReplacedClasses) && self.platform.is_own(self.actual.class.origin) {
            return Some(Fault::Replaced);
        }
        let inner = || has(Rule::FailsOnGenericInnerClasses).then(|| self.outer_parameter())?;
        let repeated = || has(Rule::FailsOnRepeatedSupertypes).then(|| self.repeated_supertype(reach))?;
        inner().or_else(repeated).or_else(|| self.repeated_friend(reach)).or_else(|| self.hidden_supertype())
    }

    /// The inherited members of a class are kept by its name, so its second copy gets those of the first.
    fn repeated_friend(&self, reach: &Reach<'_>) -> Option<Fault> {
        let class = &self.expected.class;
        let set_of = |origin| SourceDecl::of(origin).map(|source| self.common.layout[source.file].set);
        let (set, position) = (set_of(class.origin)?, reach.position(class.id)?);
        let mut again = reach.pairing_views(position).filter(|lookup| lookup.view.repeated_friends.contains(&set));
        let is_above =
            |lookup: &Lookup<'_>, below: &Lookup<'_>| below.view.own_sets[1..].contains(&lookup.view.own_sets[0]);
        let repeated =
            &again.find(|below| reach.pairing_views(position).any(|it| is_above(it, below)))?.view.repeated_friends;
        let is_own = |ty: Type| matches!(ty.kind(), TypeKind::Param(param) if param.owner == class.id.0);
        let is_loaded_once =
            |member: &&Member| set_of(member.callable.origin).is_none_or(|set| !repeated.contains(&set));
        let member = self.members_of(class.id).filter(is_loaded_once).find(|member| takes(member, is_own))?;
        Some(Fault::RepeatedFriend(member.callable.clone()))
    }

    /// A member of `Any` that comes down through one supertype is looked for in the others too.
    fn hidden_supertype(&self) -> Option<Fault> {
        // A data or value class overrides them all.
        if !self.actual.shape.is_incomplete || self.actual.class.flags.intersects(Flags::DATA | Flags::VALUE) {
            return None;
        }
        let is_missing = |id: &ClassId| self.platform.is_missing(*id) && self.common.is_missing(*id);
        let mut ancestors = self.actual.shape.ancestors.iter().filter_map(|(id, _)| self.platform.header(*id));
        let hidden = ancestors.find_map(|class| {
            let (missing, known): (Vec<_>, Vec<_>) =
                class.supertypes.iter().filter_map(|ty| ty.class_id()).partition(is_missing);
            known.first().and(missing.first().copied())
        })?;
        let any = class_id!("kotlin/Any");
        let mut members = self
            .platform
            .member_names(any)
            .into_iter()
            .flat_map(|name| self.platform.members(self.actual.class.id, name));
        members.any(|member| member.callable.owner == Some(any)).then_some(Fault::HiddenSupertype(hidden))
    }

    /// An inner class that is paired by itself does not get its outer class's type parameters mapped.
    fn outer_parameter(&self) -> Option<Fault> {
        let class = &self.expected.class;
        if !class.flags.contains(Flags::INNER) {
            return None;
        }
        let outer = &self.expected.shape.params[self.expected.own_params().len()..];
        let is_outer =
            |ty: Type| matches!(ty.kind(), TypeKind::Param(param) if outer.iter().any(|it| it.param == *param));
        let member = self.members_of(class.id).find(|member| takes(member, is_outer))?;
        Some(Fault::OuterParameter(member.callable.clone()))
    }

    /// Pairing the class gives the later supertype a copy of the earlier one's member with its type parameters left
    /// in. That fails when the later supertype is paired afterwards, which is sure only if nothing else leads to it.
    fn repeated_supertype(&self, reach: &Reach<'_>) -> Option<Fault> {
        let class = self.expected.class.id;
        let supertypes: Vec<ClassId> = self.expected.supertypes.iter().filter_map(|ty| ty.class_id()).collect();
        let repeats = supertypes.iter().enumerate().flat_map(|(index, first)| {
            let extends =
                |later: &&ClassId| self.common.class(**later).is_some_and(|it| it.shape.ancestor(*first).is_some());
            supertypes[index + 1..].iter().filter(extends).map(|later| (*first, *later)).collect::<Vec<_>>()
        });
        let mut repeats = repeats.filter_map(|(first, later)| {
            let is_sure = !reach.has_other_way(later, class);
            (!is_sure || reach.position(later) > reach.position(class)).then_some((first, later, is_sure))
        });
        let (member, is_sure) = repeats.find_map(|(first, later, is_sure)| {
            let is_of_first = |ty: Type| matches!(ty.kind(), TypeKind::Param(param) if param.owner == first.0);
            let member = self.members_of(first).filter(|member| takes(member, is_of_first)).find(|member| {
                let inherits = |heir| {
                    self.common.members(heir, member.callable.name).iter().any(|own| own.callable == member.callable)
                };
                inherits(later) && inherits(class)
            })?;
            Some((member, is_sure))
        })?;
        // A subclass has the members of its supertypes built in the right order.
        (!self.platform.has_own_subclass(class))
            .then(|| Fault::RepeatedSupertype { member: member.callable.clone(), is_sure })
    }

    fn members_of(&self, class: ClassId) -> impl Iterator<Item = &Member> {
        let (common, mut names) = (self.common, self.common.member_names(class));
        names.push(crate::name!("<init>"));
        let info = common.class(class);
        names
            .into_iter()
            .flat_map(move |name| info.into_iter().flat_map(move |info| paired_members(common, info, name)))
    }
}

fn takes(member: &Member, mut is_wanted: impl FnMut(Type) -> bool) -> bool {
    member.callable.inputs().any(|ty| member.bindings.apply(ty).any_part(Contents::PARAM, &mut is_wanted))
}
