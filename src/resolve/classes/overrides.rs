//! A member against what it overrides. It follows K2's `FirOverrideChecker`, and for the names of parameters its
//! `FirFunctionParameterChecker`. An `override` needs an open member with its signature, and a type that fits that
//! member's.

use std::sync::Arc;

use crate::class_id;
use crate::decl::{Callable, CallableKind, ClassKind, Flags, Modality, Origin, Visibility, jvm};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::name::{ClassId, Name};
use crate::resolve::Resolver;
use crate::syntax::ast::{DeclId, DeclKind, Span};
use crate::types::{Substitution, Type};
use crate::view::{ClassInfo, Member};

/// Supertypes may form a cycle while the code is being edited.
const MAX_OVERRIDE_DEPTH: u32 = 16;

impl<'a> Resolver<'a> {
    /// What the direct supertypes offer to be overridden, but for members that another of them overrides.
    pub(super) fn overridable(&self, class: &ClassInfo, name: Name) -> Vec<Member> {
        let mut offered = self.lookup.offered(class, name);
        offered.retain(|Member { callable, .. }| {
            matches!(callable.kind, CallableKind::Function | CallableKind::Property)
                && callable.visibility != Visibility::Private
                && !callable.flags.contains(Flags::STATIC)
        });
        let replaces = |(position, member): (usize, &Member), (other, base): (usize, &Member)| {
            let owners = member.callable.owner.zip(base.callable.owner);
            let is_below =
                |(own, above)| if own == above { position < other } else { self.solver.is_subclass(own, above) };
            owners.is_some_and(is_below) && member.has_signature_of(base)
        };
        let all = || offered.iter().enumerate();
        all().filter(|base| !all().any(|member| replaces(member, *base))).map(|(_, member)| member.clone()).collect()
    }

    fn bases_with_signature(&self, class: &ClassInfo, callable: &Callable) -> Vec<Member> {
        let mut bases = self.overridable(class, callable.name);
        if !bases.is_empty() {
            let own = Member::from(Arc::new(callable.clone()));
            bases.retain(|base| own.has_signature_of(base));
        }
        bases
    }

    /// The members that the callable surely overrides.
    pub(in crate::resolve) fn overridden(&self, class: &ClassInfo, callable: &Callable) -> Vec<Member> {
        let mut bases = self.bases_with_signature(class, callable);
        let has_selector =
            |base: &Callable| base.params.iter().zip(&callable.params).all(|(one, other)| one.name == other.name);
        bases.retain(|base| !self.is_objective_c(&base.callable) || has_selector(&base.callable));
        bases
    }

    /// Several such methods can have one signature, since their selectors tell them apart.
    pub(super) fn is_objective_c(&self, member: &Callable) -> bool {
        matches!(member.origin, Origin::Library(_))
            && member
                .owner
                .is_some_and(|owner| self.solver.is_subclass(owner, class_id!("kotlinx.cinterop/ObjCObject")))
    }

    /// Shared code can get a later version of a library than the target does, with more members.
    pub(super) fn check_hides_nothing(&mut self, id: DeclId, callable: &Callable, class: &ClassInfo) {
        let is_visible =
            |base: &&Member| matches!(base.callable.visibility, Visibility::Public | Visibility::Protected);
        let bases = self.overridden(class, callable);
        if let Some(base) = bases.iter().find(is_visible).filter(|_| !self.may_omit_override(&bases, 0)) {
            let message = OnDeclaration::HidesMember(callable.name.into(), base.callable.brief().into());
            self.error(self.ast.decl(id).name.span, OfDeclaration::VirtualMemberHidden, message);
        }
    }

    /// `FirOverridesBackwardCompatibilityHelper` spares the members that only the JVM adds to a built-in.
    fn may_omit_override(&self, bases: &[Member], depth: u32) -> bool {
        let is_spared = |Member { callable, .. }: &Member| {
            let Some(owner) = callable.owner.and_then(|owner| self.lookup.class(owner)) else { return false };
            let is_of_jdk = callable.flags.contains(Flags::JAVA) && jvm::java_class(owner.class.id).is_some();
            let passes_on = callable.modality == Modality::Abstract || owner.class.kind == ClassKind::Interface;
            callable.modality != Modality::Final
                && (is_of_jdk
                    || callable.flags.contains(Flags::PLATFORM_DEPENDENT)
                    || (passes_on && self.may_omit_override(&self.overridden(owner, callable), depth + 1)))
        };
        depth < MAX_OVERRIDE_DEPTH && !bases.is_empty() && bases.iter().all(is_spared)
    }

    pub(super) fn check_override(&mut self, id: DeclId, callable: &Callable, class: &ClassInfo) {
        self.check_parameter_names(id, callable, class);
        self.plugins_check_override(id, callable, class);
        if id.is_local() && callable.returns.is_some_and(|ty| self.has_same_supertypes_on_platform(ty)) {
            let mut bases = self.overridden(class, callable);
            bases.retain(|base| base.callable.returns.is_some_and(|ty| self.has_same_supertypes_on_platform(ty)));
            self.check_overriding_type(self.ast.decl(id).name.span, callable, &bases);
        }
        if id.is_local() {
            self.suspect_local_override(id, callable, class);
        }
        self.deferred_unless_expect(callable.flags, |this| {
            let (span, bases) = (this.ast.decl(id).name.span, this.overridden(class, callable));
            if bases.is_empty() && this.bases_with_signature(class, callable).is_empty() {
                this.error(
                    span,
                    OfDeclaration::NothingToOverride,
                    OnDeclaration::OverridesNothing(callable.brief().into()),
                );
            }
            if let Some(base) = bases.iter().find(|base| this.is_final(&base.callable, class)) {
                this.error(
                    span,
                    OfDeclaration::OverridingFinalMember,
                    OnDeclaration::Final(base.callable.brief().into()),
                );
            }
            this.check_overriding_type(span, callable, &bases);
            this.check_overridden_markers(span, callable, &bases);
        });
    }

    /// The platform's classes decide on these, and a local class cannot be held against them.
    fn suspect_local_override(&mut self, id: DeclId, callable: &Callable, class: &ClassInfo) {
        let decl = self.ast.decl(id);
        let is_inferred = match &decl.kind {
            DeclKind::Function(function) => function.returns.is_none(),
            DeclKind::Property(property) => property.ty.is_none() && property.constructor_param.is_none(),
            _ => false,
        };
        if is_inferred {
            let bases = self.overridden(class, callable);
            self.suspecting(|this| this.check_overriding_type(decl.name.span, callable, &bases));
        }
        self.suspect_local_throws(id, callable);
    }

    /// A local class cannot be held against the leaf's view, so on a target only such types are checked in it. What the
    /// platform adds to the built-in classes shared code cannot name.
    fn has_same_supertypes_on_platform(&self, ty: Type) -> bool {
        let is_settled = |id: ClassId| {
            id.package() == "kotlin" || self.lookup.header(id).is_some_and(|class| !self.lookup.is_expect(class))
        };
        let shape = ty.as_class().filter(|class| class.args.is_empty()).and_then(|class| self.solver.shape(class.id));
        shape.is_some_and(|shape| shape.ancestors.iter().all(|(id, _)| is_settled(*id)))
    }

    /// What a class gets by delegation it may still override.
    fn is_final(&self, base: &Callable, class: &ClassInfo) -> bool {
        base.modality == Modality::Final && base.origin != Origin::Synthetic && base.owner != Some(class.class.id)
    }

    pub(super) fn check_overriding_type(&mut self, span: Span, callable: &Callable, bases: &[Member]) {
        let Some(own) = callable.returns else { return };
        for base in bases {
            if let Some(wanted) = self.unmet_type(own, callable, base) {
                let code = match callable.kind {
                    CallableKind::Function => OfDeclaration::ReturnTypeMismatchOnOverride,
                    _ if callable.flags.contains(Flags::VAR) => OfDeclaration::VarTypeMismatchOnOverride,
                    _ => OfDeclaration::PropertyTypeMismatchOnOverride,
                };
                let message = OnDeclaration::WrongOverrideType(callable.name.into(), own.into(), wanted.into());
                return self.error(span, code, message);
            }
        }
    }

    /// The type of `base`, if `callable` cannot override it with the type `own`.
    pub(super) fn unmet_type(&mut self, own: Type, callable: &Callable, base: &Member) -> Option<Type> {
        let mut renamed = Substitution::default();
        for (theirs, ours) in base.callable.type_params.iter().zip(&callable.type_params) {
            renamed.bind(theirs.param, Type::param(ours.param));
        }
        let wanted = base.bindings.apply(renamed.apply(self.return_type(base)));
        let fits = self.solver.could_be_subtype(own, wanted)
            && (!base.callable.flags.contains(Flags::VAR) || self.solver.could_be_subtype(wanted, own));
        (!fits).then_some(wanted)
    }

    fn check_overridden_markers(&mut self, span: Span, callable: &Callable, bases: &[Member]) {
        for marker in bases.iter().flat_map(|base| &base.callable.annotations.classes) {
            self.require_opt_in(*marker, span, [OfDeclaration::OptInOverride, OfDeclaration::OptInOverrideError]);
        }
        let api = self.lookup.view.settings.api_version;
        let is_deprecated = |callable: &Callable| callable.annotations.deprecation_at(api).is_some();
        if !bases.is_empty() && !is_deprecated(callable) && bases.iter().all(|base| is_deprecated(&base.callable)) {
            let message = OnDeclaration::OverridesDeprecated(callable.name.into());
            self.error(span, OfDeclaration::OverrideDeprecation, message);
        }
    }

    /// The parameters of a Java method have no names to keep, but those of its `expect` do.
    fn check_parameter_names(&mut self, id: DeclId, callable: &Callable, class: &ClassInfo) {
        let code = OfDeclaration::ParameterNameChangedOnOverride;
        let DeclKind::Function(function) = &self.ast.decl(id).kind else { return };
        if function.params.is_empty() || !self.warns(code) {
            return;
        }
        let has_names = |base: &Callable| !base.flags.contains(Flags::JAVA) && base.origin != Origin::Synthetic;
        for base in self.overridden(class, callable).iter().filter(|base| has_names(&base.callable)) {
            for (written, param) in function.params.iter().zip(&base.callable.params) {
                if written.name.name != param.name {
                    let message = OnDeclaration::RenamedParameter(written.name.name.into(), param.name.into());
                    self.scoped(|this| {
                        this.allow(&written.annotations);
                        this.error(written.name.span, code, message);
                    });
                }
            }
        }
    }
}
