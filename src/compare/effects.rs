//! What a type does to the code around it without any call: comparisons, hashes, signatures, annotations and null
//! checks.

use std::mem::discriminant;
use std::sync::Arc;

use itertools::Itertools;

use super::sites::{Answer, Call, calls};
use super::{Comparison, Declared, Side, Subject};
use crate::class_id;
use crate::decl::annotations::Targets;
use crate::decl::{Callable, CallableKind, Flags, Visibility, jvm};
use crate::diagnostic::{OnChange, Quoted};
use crate::finding::{Code, Severity};
use crate::name::{ClassId, Name};
use crate::project::Platform;
use crate::resolve::{Addition, Fact, Lowering, Operands, Site, resolve_declaration};
use crate::syntax::ast::Span;
use crate::types::{Contents, Type};
use crate::view::{Lookup, SourceDecl};

/// How many inferred types a platform type is followed through.
const MAX_INFERRED_CHAIN: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// `operand` is the type with the flag, and `primitive` the class by which one scheme compares it.
    Comparison {
        is_order: bool,
        operand: Type,
        primitive: ClassId,
        is_lost: bool,
        /// Whether it can give another result.
        matters: bool,
    },
    Hash {
        property: Name,
        ty: Type,
        is_lost: bool,
    },
    Vararg {
        parameter: Name,
        before: Type,
        after: Type,
    },
    Visibility {
        member: Name,
        before: Visibility,
        after: Visibility,
    },
    Landing {
        annotation: ClassId,
        before: Targets,
        after: Targets,
    },
    /// `source` is the Java member from which the value comes. A check does not matter where that member declares
    /// that it gives no null, or where unboxing throws in the same place.
    NullCheck {
        source: Arc<Callable>,
        matters: bool,
    },
    /// The platform's interface lets Java pass null to a lambda, and the `expect` does not.
    CheckedCallback(ClassId),
    /// A variable whose value comes from the standard library loses its platform type.
    CheckedSetter(Name),
    /// The class of an integer literal.
    Literal {
        before: Type,
        after: Type,
    },
    ReadOnlyReference(Name),
    /// The front end does not know that this `expect` annotation is `@JvmField`.
    HiddenField(ClassId),
    /// The class loses this of what a plugin does to it.
    Unmarked {
        class: Name,
        lost: Addition,
    },
    /// A reified argument differs only in being a Java platform type, which `typeOf` shows.
    ReflectedType {
        callee: Name,
        before: Type,
        after: Type,
    },
}

impl Comparison<'_, '_> {
    pub(super) fn compare_effects(&mut self) {
        let (today, separate) = (self.today, self.separate);
        let place = |(span, lowering): &(Span, Lowering)| (span.start, span.end, discriminant(lowering));
        for at_offset in today.outcome.lowerings.chunk_by(|left, right| left.0.start == right.0.start) {
            for entry @ (span, old) in at_offset.iter().unique_by(|it| place(it)) {
                let new = separate.lowerings_at(span.start).iter().find(|other| place(other) == place(entry));
                if let Some(effect) = self.effect(*span, *old, new.map(|(_, new)| *new)) {
                    self.difference.spreads |= matches!(effect, Effect::Vararg { .. } | Effect::Visibility { .. });
                    self.conclude(*span, Answer::Changed(Subject::Effect(effect)));
                }
            }
        }
    }

    /// Without a counterpart, the code around it has failed or changed, which is reported by itself.
    fn effect(&self, span: Span, old: Lowering, new: Option<Lowering>) -> Option<Effect> {
        use Lowering::*;
        let platform = self.today.platform.view.platform;
        match (old, new) {
            (NullCheck { .. }, None) if let Some(Call { callee, receivers, .. }) = self.promise_of(span) => {
                let lookup = &self.today.lookup;
                let is_standard =
                    receivers[0].and_then(|it| it.class).is_some_and(|it| stands_for_standard_class(lookup, it));
                (callee.owner.is_some_and(|it| is_foreign(lookup, it)) && !is_standard && callee.name != "toString")
                    .then(|| Effect::NullCheck { source: callee.clone(), matters: false })
            }
            (NullCheck { expected }, None) => {
                let matters = expected.class_id().and_then(jvm::descriptor_of).is_none();
                Some(Effect::NullCheck { source: self.java_source(span)?, matters })
            }
            (NullTest, None) => Some(Effect::NullCheck { source: self.java_source(span)?, matters: true }),
            (_, Some(new)) if old == new => None,
            (Callback { interface, checks: before }, Some(Callback { checks: after, .. })) if before > after => {
                let lookup = Lookup::new(self.today.lookup.db, self.today.lookup.id);
                let source = lookup.single_abstract_function(interface)?.callable.clone();
                is_foreign(&lookup, interface).then_some(Effect::NullCheck { source, matters: false })
            }
            (Callback { interface: own, checks: before }, Some(Callback { interface, checks: after })) => {
                (before < after && is_foreign(&self.today.lookup, own)).then_some(Effect::CheckedCallback(interface))
            }
            (Literal { class: before }, Some(Literal { class: after })) => {
                (!before.is_unknown() && !after.is_unknown()).then_some(Effect::Literal { before, after })
            }
            (PropertyReference { can_set: true, .. }, Some(PropertyReference { property, can_set: false })) => {
                Some(Effect::ReadOnlyReference(property))
            }
            (
                Comparison { is_order, primitive: before, operands: own, .. },
                Some(Comparison { operand, primitive: after, operands: other, .. }),
            ) => {
                let (primitive, operands) =
                    (before.xor(after)?, if is_order { Operands::Alike } else { own.max(other) });
                let matters = is_floating(primitive) || operands == Operands::Mixed;
                let effect = Effect::Comparison { is_order, operand, primitive, is_lost: before.is_some(), matters };
                (matters || operands == Operands::Promoted).then_some(effect)
            }
            // JavaScript hashes an array by its identity either way.
            (Hash { of_elements: before, .. }, Some(Hash { property, ty, of_elements: after })) => (before != after
                && platform != Some(Platform::Js))
            .then_some(Effect::Hash { property, ty, is_lost: before }),
            (Vararg { array: before, .. }, Some(Vararg { parameter, array: after })) => {
                let is_known = !before.contains(Contents::UNKNOWN) && !after.contains(Contents::UNKNOWN);
                (is_known && before.class_id() != after.class_id()).then_some(Effect::Vararg {
                    parameter,
                    before,
                    after,
                })
            }
            (Visibility { visibility: before, .. }, Some(Visibility { member, visibility: after })) => {
                Some(Effect::Visibility { member, before, after })
            }
            (Marked { additions: before, .. }, Some(Marked { class, additions: after })) => {
                let concerned = if platform == Some(Platform::Jvm) { Addition::all() } else { Addition::OPEN };
                ((before - after) & concerned).iter().next().map(|lost| Effect::Unmarked { class, lost })
            }
            (Landing { annotation: own, .. }, Some(Landing { annotation, .. }))
                if own == class_id!("kotlin.jvm/JvmField")
                    && own != annotation
                    && self.identity().same_class(own, annotation) =>
            {
                Some(Effect::HiddenField(annotation))
            }
            (Landing { annotation: own, parts: before }, Some(Landing { annotation, parts: after })) => {
                (before != after && self.identity().same_class(own, annotation) && is_noticed(self.today, own))
                    .then_some(Effect::Landing { annotation, before, after })
            }
            _ => None,
        }
    }

    /// The call that gives the value, if its result is no platform type and is checked all the same.
    fn promise_of(&self, value: Span) -> Option<Call<'_>> {
        let is_promise = |site: &&Site| matches!(site.fact, Fact::Call { extent, result, .. } if extent.end == value.end && !result.upper().is_marked_nullable());
        let last = self.today.sites_in(value).iter().rfind(is_promise)?;
        calls(std::slice::from_ref(last)).next().filter(|call| call.callee.kind != CallableKind::Constructor)
    }

    /// The Java member behind an `expect` that can have given the value its platform type: the one that it comes
    /// straight from, or else any in its declaration.
    pub(super) fn java_source(&self, value: Span) -> Option<Arc<Callable>> {
        let (lookup, inside) = (&self.today.lookup, self.today.sites_in(value));
        let gives_value = |site: &&Site| matches!(site.fact, Fact::Call { extent, .. } if extent.end == value.end);
        let is_nullable = |site: &Site| matches!(site.fact, Fact::Call { result, .. } if result.is_marked_nullable());
        // A value that is known to be nullable now has gone to another overload, or is an error.
        if self.separate.sites_in(value).iter().filter(gives_value).any(is_nullable) {
            return None;
        }
        let direct = inside.iter().rfind(gives_value).filter(|site| is_of_java(site)).map(std::slice::from_ref);
        let around = || self.today.sites_in(self.today.declaration_around(self.file, value));
        direct.unwrap_or_else(around).iter().find_map(|site| {
            let is_standard = |it: &Site| calls(std::slice::from_ref(it)).any(|call| is_standard(call.callee));
            let is_exempt = is_of_java(site) && self.separate.sites_at(site.span.start).iter().any(is_standard);
            source_of_platform_type(lookup, site, 0).filter(|_| !is_exempt)
        })
    }
}

fn is_floating(class: ClassId) -> bool {
    [Type::double(), Type::float()].contains(&Type::simple(class))
}

/// The compiler and its plugins also read annotations that it does not store.
pub(super) fn is_noticed(side: &Side, annotation: ClassId) -> bool {
    side.platform.actual_class(annotation).is_some_and(|info| {
        !info.class.annotations.has_source_retention()
            || matches!(info.class.id.package(), "kotlin.jvm" | "kotlin.concurrent" | "kotlin.js" | "kotlin.native")
    })
}

fn is_of_java(site: &Site) -> bool {
    matches!(&site.fact, Fact::Call { callee, .. } if callee.flags.contains(Flags::JAVA))
}

/// The JDK classes behind the standard library's own `expect` classes keep the promises of those.
pub(super) fn is_standard(callee: &Callable) -> bool {
    callee.package.split('.').next() == Some("kotlin")
}

fn source_of_platform_type(lookup: &Lookup<'_>, site: &Site, chain: u32) -> Option<Arc<Callable>> {
    let Fact::Call { callee, result, .. } = &site.fact else { return None };
    let is_foreign = |class| is_foreign(lookup, class);
    let converted = result.class_id().filter(|_| callee.flags.contains(Flags::SAM_CONSTRUCTOR));
    let mut interfaces = callee.params.iter().filter_map(|param| param.ty.class_id()).chain(converted);
    // Java also hands values to a lambda that implements one of its interfaces.
    if interfaces
        .any(|class| is_foreign(class) && Lookup::new(lookup.db, lookup.id).single_abstract_function(class).is_some())
        || (callee.owner.is_some_and(is_foreign) && result.contains(Contents::FLEXIBLE))
    {
        return Some(callee.clone());
    }
    let source = SourceDecl::of(callee.origin).filter(|it| !it.decl.is_local() && callee.returns.is_none())?;
    if chain == MAX_INFERRED_CHAIN || !result.contains(Contents::FLEXIBLE) {
        return None;
    }
    resolve_declaration(lookup.db, source).sites.iter().find_map(|it| source_of_platform_type(lookup, it, chain + 1))
}

/// Whether it is a Java class for which the standard library does not vouch.
fn is_foreign(lookup: &Lookup<'_>, class: ClassId) -> bool {
    lookup.header(class).is_some_and(|it| it.flags.contains(Flags::JAVA)) && !stands_for_standard_class(lookup, class)
}

fn stands_for_standard_class(lookup: &Lookup<'_>, class: ClassId) -> bool {
    let aliases =
        lookup.view.default_packages().filter_map(|it| lookup.package_classifier(it, class.short_name().into()));
    aliases.filter_map(|alias| lookup.actual_class(alias)).any(|info| info.class.id == class)
}

/// How each is reported. The methods of [`Subject`] with the same names say more.
impl Effect {
    pub(super) fn class(&self) -> (Code, Severity) {
        let severity = |matters: &bool| if *matters { Severity::Warning } else { Severity::Note };
        match self {
            Self::Comparison { matters, .. } => (Code::ComparisonChange, severity(matters)),
            Self::Hash { .. } => (Code::ComparisonChange, Severity::Warning),
            Self::Vararg { .. } | Self::Visibility { .. } | Self::HiddenField(_) | Self::Unmarked { .. } => {
                (Code::SignatureChange, Severity::Warning)
            }
            Self::Landing { .. } => (Code::AnnotationShift, Severity::Warning),
            Self::CheckedCallback(_) => (Code::NullCheckChange, Severity::Warning),
            Self::Literal { .. } => (Code::LiteralChange, Severity::Warning),
            Self::CheckedSetter(_) => (Code::NullCheckChange, Severity::Note),
            Self::ReadOnlyReference(_) => (Code::InferenceChange, Severity::Warning),
            Self::NullCheck { matters, .. } => (Code::NullCheckChange, severity(matters)),
            Self::ReflectedType { .. } => (Code::InferenceChange, Severity::Note),
        }
    }

    pub(super) fn key(&self) -> String {
        match self {
            Self::Comparison { is_order, operand, primitive, .. } => {
                format!("{operand:#} {} {primitive}", if *is_order { "<" } else { "==" })
            }
            Self::Hash { ty, .. } => format!("hashCode {ty:#}"),
            Self::Vararg { before, after, .. }
            | Self::ReflectedType { before, after, .. }
            | Self::Literal { before, after } => {
                format!("{before:#} -> {after:#}")
            }
            Self::Visibility { member, before, after } => {
                format!("{member}: {} -> {}", before.keyword(), after.keyword())
            }
            Self::Landing { annotation, before, after } => {
                format!("{annotation}: {} -> {}", before.use_sites().join(" "), after.use_sites().join(" "))
            }
            Self::NullCheck { source, .. } => Declared::Callable(source.clone()).qualified_name(),
            Self::CheckedCallback(class) | Self::HiddenField(class) => class.to_string(),
            Self::Unmarked { class, lost: Addition::OPEN } => format!("open {class}"),
            Self::Unmarked { class, lost: Addition::CONSTRUCTOR } => format!("{class}()"),
            Self::Unmarked { class, .. } => format!("synthetic {class}()"),
            Self::CheckedSetter(property) => format!("set {property}"),
            Self::ReadOnlyReference(property) => format!("::{property}"),
        }
    }

    pub(super) fn message(&self) -> OnChange {
        match self {
            Self::Comparison { is_order, operand, primitive, is_lost, .. } => {
                let message = if *is_lost { OnChange::ComparedByMethod } else { OnChange::ComparedAsNumber };
                let method = if *is_order { "compareTo" } else { "equals" };
                message(operand.into(), method.into(), primitive.relative().into())
            }
            Self::Hash { property, is_lost: true, .. } => OnChange::HashesIdentity(property.into()),
            Self::Hash { property, .. } => OnChange::HashesElements(property.into()),
            Self::Vararg { parameter, before, after } => {
                OnChange::OtherVararg(parameter.into(), before.into(), after.into())
            }
            Self::Visibility { member, before, after } => {
                let [before, after] = [before, after].map(|it| Quoted::Keyword(it.keyword()));
                OnChange::OtherVisibility(member.into(), before, after)
            }
            Self::Landing { annotation, before, after } => {
                let [before, after] = [before, after].map(|it| Quoted::UseSites(it.use_sites()));
                OnChange::OtherLanding(format!("@{}", annotation.relative()).into(), before, after)
            }
            Self::NullCheck { source, .. } => OnChange::NullUnchecked(source.brief().into()),
            Self::CheckedCallback(interface) => OnChange::CallbackChecks(interface.relative().into()),
            Self::HiddenField(annotation) => OnChange::FieldStaysPrivate(format!("@{}", annotation.relative()).into()),
            Self::Literal { before, after } => OnChange::OtherLiteral(before.into(), after.into()),
            Self::Unmarked { class, lost: Addition::OPEN } => OnChange::StaysFinal(class.into()),
            Self::Unmarked { class, lost: Addition::CONSTRUCTOR } => OnChange::LosesConstructor(class.into()),
            Self::Unmarked { class, .. } => OnChange::SyntheticConstructor(class.into()),
            Self::CheckedSetter(property) => OnChange::SetterChecks(property.into()),
            Self::ReadOnlyReference(property) => OnChange::ReadOnlyReference(property.into()),
            Self::ReflectedType { callee, before, after } => {
                OnChange::OtherReifiedType(callee.into(), before.into(), after.into())
            }
        }
    }

    pub(super) fn meanings(&self) -> Option<[String; 2]> {
        Some(match self {
            Self::Vararg { before, after, .. }
            | Self::ReflectedType { before, after, .. }
            | Self::Literal { before, after } => [before, after].map(|ty| format!("{ty:#}")),
            Self::Visibility { member, before, after } => {
                [before, after].map(|it| format!("{} override {member}", it.keyword()))
            }
            Self::Landing { annotation, before, after } => [before, after].map(|parts| {
                parts.use_sites().into_iter().map(|site| format!("@{site}:{}", annotation.relative())).join(" ")
            }),
            _ => return None,
        })
    }
}
