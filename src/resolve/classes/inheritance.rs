//! The members that a class inherits without overriding them. It follows K2's `FirNotImplementedOverrideChecker`,
//! `FirImplementationMismatchChecker` and `FirFunInterfaceDeclarationChecker`. A concrete class needs exactly one
//! implementation of each, with a type that fits all the others.

use itertools::Itertools;

use crate::class_id;
use crate::decl::{CallableKind, Class, ClassKind, Flags, Modality};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::name::Name;
use crate::resolve::Resolver;
use crate::syntax::ast::{DeclId, DeclKind, Span};
use crate::types::Gap;
use crate::view::{ClassInfo, Member};

impl<'a> Resolver<'a> {
    pub(super) fn check_inherited_members(&mut self, id: DeclId, info: &ClassInfo) {
        let (span, class) = (self.ast.decl(id).name.span, &info.class);
        if info.shape.is_incomplete {
            return self.check_without_supertype(span, info);
        }
        if class.flags.contains(Flags::FUN_INTERFACE) {
            self.deferred_unless_expect(class.flags, |this| this.check_fun_interface(span, class));
        }
        // A target checks the `actual` instead, even one that is generated and that we do not see.
        let is_checked = !class.flags.contains(Flags::EXPECT) || self.lookup.view.platform.is_none();
        if is_checked && class.kind == ClassKind::Enum && info.supertypes.len() > 1 {
            self.deferred(|this| this.check_plain_entries(id, info));
        }
        let may_conflict = is_checked && (is_concrete(class) || info.supertypes.len() > 1);
        if may_conflict
            && info.shape.ancestors.len() > 2
            && !matches!(class.kind, ClassKind::Enum | ClassKind::Annotation)
        {
            self.deferred(|this| {
                for name in this.lookup.member_names(class.id) {
                    this.inherited_groups(info, name).iter().for_each(|group| this.check_group(span, class, group));
                }
            });
        }
    }

    /// An entry without a body has only what its enum implements.
    fn check_plain_entries(&mut self, id: DeclId, info: &ClassInfo) {
        let is_abstract = |group: &Vec<Member>| group.iter().all(|it| it.callable.modality == Modality::Abstract);
        let mut names = self.lookup.member_names(info.class.id).into_iter();
        let Some(name) = names.find(|name| self.inherited_groups(info, *name).iter().any(is_abstract)) else { return };
        for entry in self.class_body(id).members.iter().map(|member| self.ast.decl(*member)) {
            if matches!(entry.kind, DeclKind::EnumEntry { body: None, .. }) && !info.class.flags.contains(Flags::EXPECT)
            {
                let message = OnDeclaration::NotImplemented(entry.name.name.into(), name.into());
                self.error(entry.name.span, OfDeclaration::AbstractMemberNotImplementedByEnumEntry, message);
            }
        }
    }

    /// The inherited members that the class does not override, by signature. Only a class can take
    /// back the implementations of `Any`.
    fn inherited_groups(&self, info: &ClassInfo, name: Name) -> Vec<Vec<Member>> {
        let is_own = |member: &&Member| member.callable.owner == Some(info.class.id);
        let own = self.lookup.members(info.class.id, name).iter().filter(is_own).collect_vec();
        let is_implemented = |base: &Member| {
            let is_withdrawn = base.callable.modality == Modality::Abstract
                && self.is_in_class(base)
                && !info.class.flags.intersects(Flags::DATA | Flags::VALUE);
            let of_any = self.lookup.members(class_id!("kotlin/Any"), name).iter().filter(|_| !is_withdrawn);
            of_any.chain(own.iter().copied()).any(|member| member.has_signature_of(base))
        };
        let mut groups: Vec<Vec<Member>> = Vec::new();
        for base in self.overridable(info, name) {
            match groups.iter_mut().find(|group| group[0].has_signature_of(&base)) {
                Some(group) => group.push(base),
                None if is_implemented(&base) => {}
                None => groups.push(vec![base]),
            }
        }
        groups.retain(|group| !group.iter().any(|member| is_own(&member) || self.is_objective_c(&member.callable)));
        groups
    }

    fn check_group(&mut self, span: Span, class: &Class, group: &[Member]) {
        use OfDeclaration::*;
        self.check_parameters_agree(span, class, group);
        let in_class = |member: &&Member| self.is_in_class(member);
        let (missing, present): (Vec<_>, Vec<_>) =
            group.iter().partition(|it| it.callable.modality == Modality::Abstract);
        let (own, name) = (&class.id.display_name(), group[0].callable.name);
        let (lacks, conflicts) = (
            OnDeclaration::NotImplemented(own.into(), name.into()),
            OnDeclaration::InheritedTwice(own.into(), name.into()),
        );

        match present[..] {
            _ if missing.iter().any(in_class) && is_concrete(class) => {
                self.error(span, AbstractClassMemberNotImplemented, lacks)
            }
            _ if missing.iter().any(in_class) => {}
            [] if is_concrete(class) => self.error(span, AbstractMemberNotImplemented, lacks),
            [] => self.check_abstract_types(span, class, &missing),
            [only] if in_class(&only) => self.check_inherited_type(span, class, only, &missing),
            [_] if missing.is_empty() => {}
            _ if present.iter().any(in_class) => self.error(span, ManyImplMemberNotImplemented, conflicts),
            _ => self.error(span, ManyInterfacesMemberNotImplemented, conflicts),
        }
    }

    /// Follows `FirMultipleDefaultsInheritedFromSupertypesChecker` and `FirImplementationMismatchChecker`.
    fn check_parameters_agree(&mut self, span: Span, class: &Class, group: &[Member]) {
        for [one, other] in
            group.iter().map(|it| &it.callable).filter(|it| !it.flags.contains(Flags::JAVA)).array_combinations()
        {
            let mut params = one.params.iter().zip(&other.params);
            let code = if params.clone().any(|(one, other)| one.has_default && other.has_default) {
                OfDeclaration::MultipleDefaultsInheritedFromSupertypes
            } else if params.any(|(one, other)| one.name != other.name) {
                OfDeclaration::DifferentNamesForTheSameParameterInSupertypes
            } else {
                continue;
            };
            self.error(
                span,
                code,
                OnDeclaration::ConflictingParameters(class.id.display_name().into(), one.name.into()),
            );
        }
    }

    /// One of the abstract members must have a type that fits all the others.
    fn check_abstract_types(&mut self, span: Span, class: &Class, members: &[&Member]) {
        let mut fits_all = |member: &&Member| {
            let own = member.bindings.apply(self.return_type(member));
            members.iter().all(|base| self.unmet_type(own, &member.callable, base).is_none())
        };
        if let [first, others @ ..] = members
            && !others.is_empty()
            && !members.iter().any(&mut fits_all)
        {
            self.check_inherited_type(span, class, first, others);
        }
    }

    fn is_in_class(&self, member: &Member) -> bool {
        member.callable.owner.and_then(|id| self.lookup.header(id)).is_some_and(|it| it.kind != ClassKind::Interface)
    }

    /// A superclass's member implements those of interfaces.
    fn check_inherited_type(&mut self, span: Span, class: &Class, member: &Member, implemented: &[&Member]) {
        for base in implemented.iter().filter(|_| !class.flags.contains(Flags::EXPECT)) {
            let own = member.bindings.apply(self.return_type(member));
            if let Some(wanted) = self.unmet_type(own, &member.callable, base) {
                let code = match member.callable.kind {
                    CallableKind::Function => OfDeclaration::ReturnTypeMismatchOnInheritance,
                    _ => OfDeclaration::PropertyTypeMismatchOnInheritance,
                };
                self.error(
                    span,
                    code,
                    OnDeclaration::WrongInheritedType(member.callable.name.into(), own.into(), wanted.into()),
                );
            }
        }
    }

    fn check_fun_interface(&mut self, span: Span, class: &Class) {
        if self.first_abstract_name(class).is_none() {
            let message = OnDeclaration::NoAbstractFunction(class.id.display_name().into());
            self.error(span, OfDeclaration::FunInterfaceWrongCountOfAbstractMembers, message);
        }
    }

    /// A target too misses the members of a supertype whose name does not resolve.
    fn check_without_supertype(&mut self, span: Span, info: &ClassInfo) {
        let ancestors = info.shape.ancestors.iter().filter_map(|(id, _)| self.lookup.header(*id));
        let mut supertypes = ancestors.flat_map(|class| &class.supertypes);
        if is_concrete(&info.class)
            && supertypes.any(|ty| ty.is_unknown() && ty.gap() == Some(Gap::Error))
            && let Some(name) = self.first_abstract_name(&info.class)
        {
            let message = OnDeclaration::NotImplemented(info.class.id.display_name().into(), name.into());
            self.error(span, OfDeclaration::AbstractMemberNotImplemented, message);
        }
    }

    fn first_abstract_name(&self, class: &Class) -> Option<Name> {
        let is_abstract = |name: &Name| self.lookup.abstract_members(class.id, *name).next().is_some();
        self.lookup.member_names(class.id).into_iter().find(is_abstract)
    }
}

fn is_concrete(class: &Class) -> bool {
    matches!(class.modality, Modality::Final | Modality::Open)
        && matches!(class.kind, ClassKind::Class | ClassKind::Object)
}
