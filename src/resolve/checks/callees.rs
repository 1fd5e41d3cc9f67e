//! What a call may not do with the callee that it has chosen. Follows K2's checkers of constructor calls, `super`
//! calls and optional expectations, and `FirJvmProtectedInSuperClassCompanionCallChecker`.

use crate::decl::{Annotations, Callable, CallableKind, ClassKind, Flags, Modality, Origin, Visibility};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Rule;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::resolve::call::{Call, Candidate, Receiver};
use crate::syntax::ast::Span;
use crate::view::{Siblings, SourceDecl};
use crate::{class_id, name};

impl<'a> Resolver<'a> {
    /// `params` has the parameter of each argument.
    pub(in crate::resolve) fn check_callee(
        &mut self,
        call: &Call<'a>,
        candidate: &Candidate<'a>,
        callable: &Callable,
        params: &[Option<usize>],
    ) {
        let span = call.error_span();
        self.check_signature_exists(candidate, callable, params, span);
        self.check_inline_access(callable, span);
        self.check_function_parameters(call, candidate, callable, params);
        if callable.kind == CallableKind::Constructor && call.name != name!("<init>") {
            self.check_instantiation(callable, span);
        }
        self.check_recursion(callable, span);
        if callable.flags.intersects(Flags::UNSTABLE_NAMES | Flags::JAVA)
            && let Some(name) = call.args.iter().find_map(|arg| arg.name)
        {
            self.suspect(name.span, OfUse::NamedArgumentsNotAllowed, OnUse::UnstableNames(callable.into()));
        }
        if let (Receiver::Class(named), Some(object)) = (&call.receiver, candidate.dispatch.or(candidate.receiver))
            && let Some(companion) = object.declared.class_id().filter(|id| id.outer() == Some(*named))
        {
            self.check_class_markers(companion, span);
        }
        match callable.visibility {
            Visibility::Protected => self.check_protected_in_companion(callable, span),
            Visibility::Internal => self.check_inherited_internal(candidate, callable, span),
            _ => {}
        }
        let is_left_out = |index: usize| callable.params[index].has_default && !params.contains(&Some(index));
        if matches!(call.receiver, Receiver::Super(..)) && (0..callable.params.len()).any(is_left_out) {
            let message = OnUse::DefaultsInSuperCall(callable.into());
            self.error(span, OfUse::SuperCallWithDefaultParameters, message);
        }
        if self.minds_warnings() {
            self.check_needless_call(candidate, callable, span);
        }
    }

    /// A function that wraps a platform member of its own name calls itself once that member is gone.
    fn check_recursion(&mut self, callable: &Callable, span: Span) {
        if let Some(own) = self.scope.inline_function.filter(|_| callable.kind == CallableKind::Function)
            && SourceDecl::of(callable.origin).is_some_and(|it| (it.file, it.decl) == (self.reader.file, own))
        {
            self.error(span, OfUse::RecursionInInline, OnUse::RecursiveInline(callable.name.into()));
        }
    }

    fn check_instantiation(&mut self, constructor: &Callable, span: Span) {
        let Some(class) = constructor.owner.and_then(|id| self.lookup.header(id)) else { return };
        let is_neighbour = constructor.flags.contains(Flags::JAVA) && constructor.package == self.ast.package;
        if class.kind == ClassKind::Class && class.modality == Modality::Abstract {
            self.error(span, OfUse::CreatingAnInstanceOfAbstractClass, OnUse::Abstract(class.id.relative().into()));
        } else if constructor.visibility == Visibility::Protected
            && !is_neighbour
            && self.scope.classes().all(|around| around != class.id)
        {
            let message = OnUse::ProtectedConstructor(constructor.into());
            self.error(span, OfUse::ProtectedConstructorNotInSuperCall, message);
        }
        self.check_not_optional(class.id, span);
    }

    pub(in crate::resolve) fn check_not_optional(&mut self, id: ClassId, span: Span) {
        if self.lookup.header(id).is_some_and(|class| {
            class.flags.contains(Flags::EXPECT)
                && class.annotations.classes.contains(&class_id!("kotlin/OptionalExpectation"))
        }) {
            let message = OnUse::OptionalClass(id.relative().into());
            self.error(span, OfUse::OptionalDeclarationOutsideOfAnnotationEntry, message);
        }
    }

    /// Some compilers give a class of shared code no copy of what it inherits from a friend's metadata.
    fn check_inherited_internal(&mut self, candidate: &Candidate, callable: &Callable, span: Span) {
        let lookup = self.lookup;
        let is_shared = |it: SourceDecl| lookup.layout[it.view].reads_metadata;
        if lookup.view.settings.compiler.has(Rule::FailsOnInheritedInternals)
            && !lookup.is_own(callable.origin)
            && let Some(class) = candidate.owner.and_then(|owner| lookup.header(owner.class_id()?))
            && lookup.is_own(class.origin)
            && SourceDecl::of(class.origin).is_some_and(is_shared)
        {
            let message = OnUse::InheritedInternal(callable.name.into());
            self.error(span, OfUse::InheritedInternal, message);
        }
    }

    fn check_protected_in_companion(&mut self, callable: &Callable, span: Span) {
        let Some(host) = callable.owner.and_then(|owner| self.host_of_companion(owner)) else { return };
        // The compiler asks for a subtype of the host with the host's own type parameters, which no subclass is.
        if self.lookup.header(host).is_some_and(|host| !host.type_params.is_empty()) {
            return;
        }
        let view = self.lookup.view;
        // What it goes by is left out when declarations are called alike.
        self.lookup.suspect(if self.lookup.is_own(callable.origin) { Siblings::NONE } else { Siblings::ALL });
        let is_lost = view.settings.compiler.has(Rule::IgnoresCommonJvmStatic)
            && !self.lookup.is_own(callable.origin)
            && self.lookup.reads_metadata();
        let Annotations { classes, of_getter, .. } = &callable.annotations;
        let has = |annotation| classes.contains(&annotation) || of_getter.contains(&annotation);
        // We do not read the annotations of a library's backing fields.
        let may_be_field = matches!(callable.origin, Origin::Library(_))
            && callable.kind == CallableKind::Property
            && !callable.flags.contains(Flags::EXPECT)
            && !has(class_id!("kotlin.jvm/JvmStatic"));
        let is_static = callable.flags.contains(Flags::CONST)
            || (!is_lost
                && (may_be_field || has(class_id!("kotlin.jvm/JvmField")) || has(class_id!("kotlin.jvm/JvmStatic"))));
        if !is_static && self.scope.classes().all(|around| around != host) {
            let message = OnUse::ProtectedInCompanion(callable.into());
            self.error(span, OfUse::SubclassCantCallCompanionProtectedNonStatic, message);
        }
    }
}
