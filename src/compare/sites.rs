//! What each name means in the two views: its callee, receivers and link, or its class.

use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};

use super::effects::is_noticed;
use super::{Comparison, Declared, Side, Subject, Why};
use crate::decl::{Callable, Class, ClassKind, Flags};
use crate::identity::{Use, actual};
use crate::name::ClassId;
use crate::resolve::{Fact, ReceiverFact, Site};
use crate::syntax::ast::{DeclId, Span};
use crate::types::Contents;
use crate::view::{FileId, SourceDecl};

/// Every site gets exactly one of these.
pub(super) enum Answer {
    Same,
    Changed(Subject),
    Undecided(Why),
}

#[derive(Clone, Copy)]
pub(super) struct Call<'s> {
    pub callee: &'s Arc<Callable>,
    pub receivers: [Option<ReceiverFact>; 2],
}

impl Call<'_> {
    pub(super) fn has_implicit_receiver(self) -> bool {
        self.receivers.iter().flatten().any(|receiver| receiver.introduced.is_some())
    }
}

impl Comparison<'_, '_> {
    pub(super) fn compare_sites(&mut self) {
        let (today, separate) = (self.today, self.separate);
        let places =
            today.places().merge_join_by(separate.places(), |old, new| old[0].span.start.cmp(&new[0].span.start));
        for place in places {
            let (EitherOrBoth::Both(sites, _) | EitherOrBoth::Left(sites) | EitherOrBoth::Right(sites)) = place;
            let (span, (old, new)) = (sites[0].span, place.or(&[], &[]));
            // What failed in either view is a new error, a fixed one or a doubt.
            if today.fails_at(span.start) || separate.fails_at(span.start) {
                continue;
            }
            self.difference.uses.extend(inferred_uses(old));
            let meaning = self.compare_meanings(span, old, new);
            self.conclude(span, meaning);
            self.compare_types(span, old, new);
        }
    }

    pub(super) fn same_callee(&self, old: Call, new: Call) -> bool {
        let used = |call: Call<'_>| call.receivers[0].and_then(|receiver| receiver.class);
        self.identity().same_callee(
            Use { callee: old.callee, receiver: used(old) },
            Use { callee: new.callee, receiver: used(new) },
        )
    }

    /// An alias is expanded where it is written, so one that only the shared code's version of a library has counts.
    fn same_class(&self, old: ClassId, new: ClassId) -> bool {
        let is_fixed =
            |class: &Arc<Class>| SourceDecl::of(class.origin).is_none() || !class.flags.contains(Flags::EXPECT);
        if old == new && [self.today, self.separate].iter().all(|side| side.lookup.header(new).is_some_and(is_fixed)) {
            return true;
        }
        let expanded = actual(&self.separate.lookup, new);
        self.identity().same_class(old, new)
            && (expanded == new || self.identity().same_class(actual(&self.today.lookup, old), expanded))
    }

    fn compare_meanings(&mut self, span: Span, old: &[Site], new: &[Site]) -> Answer {
        for call in calls(old) {
            if let Some(other) = calls(new).find(|other| self.same_callee(call, *other)) {
                self.doubt_variable_warnings(span, call.callee, other.callee);
                let kept = self.compare_kept_call(old, call, other);
                self.conclude(span, kept);
            }
        }
        classes(new).for_each(|class| self.doubt_plugin_annotation(span, class));
        let gone_call = calls(old).find(|call| !calls(new).any(|other| self.same_callee(*call, other)));
        let new_call = calls(new).find(|call| !calls(old).any(|other| self.same_callee(other, *call)));
        let gone_class = classes(old).find(|own| !classes(new).any(|other| self.same_class(*own, other)));
        let new_class = classes(new).find(|own| !classes(old).any(|other| self.same_class(other, *own)));
        if gone_call.is_none() && new_call.is_none() && gone_class.is_none() && new_class.is_none() {
            return Answer::Same;
        }
        // A convention such as `provideDelegate` can come or go beside a call that stays.
        let meaning = |side: &Side, call: Option<Call>, class: Option<ClassId>, sites| {
            let changed = call.map(|it| Declared::Callable(it.callee.clone())).or_else(|| {
                // An alias of the project's own is the same declaration, and stands for another class.
                let is_same_alias = gone_class == new_class;
                side.classifier(if is_same_alias { actual(&side.lookup, class?) } else { class? })
            });
            changed.or_else(|| calls(sites).next().map(|it| Declared::Callable(it.callee.clone())))
        };
        match (meaning(self.today, gone_call, gone_class, old), meaning(self.separate, new_call, new_class, new)) {
            (Some(Declared::Callable(old)), Some(Declared::Callable(new)))
                if has_unknown(&old) || has_unknown(&new) =>
            {
                Answer::Undecided(Why::UnknownSignature)
            }
            (Some(Declared::Callable(old)), Some(Declared::Callable(new))) => {
                self.doubt_variable_warnings(span, &old, &new);
                self.doubt_tail_call(span, &new);
                self.doubt_composable_call(span, &old, &new);
                Answer::Changed(Subject::Shift { old, new })
            }
            (Some(Declared::Class(old)), Some(Declared::Class(new))) if self.leave_no_trace(span, old.id, new.id) => {
                Answer::Same
            }
            (Some(old), Some(new)) => Answer::Changed(Subject::Class { old, new }),
            _ => Answer::Undecided(Why::NoCounterpart),
        }
    }

    /// Whether the name is used as an annotation, of two classes that nothing reads after the source.
    fn leave_no_trace(&self, name: Span, old: ClassId, new: ClassId) -> bool {
        let before = &self.text[..name.start as usize];
        let before_target = before.strip_suffix(':').map(|rest| rest.trim_end_matches(char::is_alphabetic));
        before_target.unwrap_or(before).ends_with('@')
            && !is_noticed(self.today, old)
            && !is_noticed(self.separate, new)
            && !self.separate.lookup.view.settings.has_unmodelled_plugin()
    }

    fn compare_kept_call(&self, sites: &[Site], old: Call, new: Call) -> Answer {
        let implicit = |call: Call<'_>| call.receivers.into_iter().flatten().filter_map(|it| it.introduced);
        let is_moved = old.has_implicit_receiver() && new.has_implicit_receiver() && implicit(old).ne(implicit(new));
        if is_moved || self.has_other_object(old, new) {
            return Answer::Changed(Subject::Receiver(old.callee.clone()));
        }
        self.twin(sites, old.callee, new.callee).map_or(Answer::Same, Answer::Changed)
    }

    /// Companions are introduced nowhere, so only their classes tell them apart.
    fn has_other_object(&self, old: Call, new: Call) -> bool {
        let object = |side: &Side, receiver: Option<ReceiverFact>| {
            let class = actual(&side.platform, receiver.filter(|it| it.introduced.is_some())?.class?);
            side.platform.header(class).filter(|it| it.kind == ClassKind::Object).map(|it| it.id)
        };
        (old.receivers.into_iter().zip(new.receivers)).filter(|(own, other)| own != other).any(|(own, other)| {
            object(self.today, own).zip(object(self.separate, other)).is_some_and(|(own, other)| own != other)
        })
    }

    /// The compiler links a dependency's top-level callable to the first platform declaration of its signature.
    fn twin(&self, sites: &[Site], old: &Arc<Callable>, new: &Arc<Callable>) -> Option<Subject> {
        let lookup = &self.separate.lookup;
        if !self.is_shared || new.owner.is_some() || !lookup.view.reads_metadata || lookup.is_own(new.origin) {
            return None;
        }
        let [linked, _, ..] = self.separate.platform.link_targets(new)[..] else { return None };
        let (extent, result) = sites.iter().rev().find_map(|site| match site.fact {
            Fact::Call { extent, result, .. } => Some((extent, result)),
            _ => None,
        })?;
        (!is_same_declaration(old, linked)).then(|| Subject::Link {
            old: old.clone(),
            twin: linked.clone(),
            extent,
            result,
        })
    }
}

pub(super) fn calls(sites: &[Site]) -> impl Iterator<Item = Call<'_>> {
    sites.iter().filter_map(|site| match &site.fact {
        Fact::Call { callee, receivers, .. } => Some(Call { callee, receivers: *receivers }),
        _ => None,
    })
}

/// The declarations with inferred types that the sites use, each with its site.
pub(super) fn inferred_uses(sites: &[Site]) -> impl Iterator<Item = (FileId, DeclId, Span)> {
    sites.iter().filter_map(|site| {
        let source = SourceDecl::of(site.fact.callee().filter(|callee| callee.returns.is_none())?.origin)?;
        Some((source.file, source.decl, site.span))
    })
}

fn classes(sites: &[Site]) -> impl Iterator<Item = ClassId> {
    sites.iter().filter_map(|site| if let Fact::Class(class) = site.fact { Some(class) } else { None })
}

fn has_unknown(callee: &Callable) -> bool {
    callee.inputs().any(|ty| ty.contains(Contents::UNKNOWN))
}

fn is_same_declaration(left: &Callable, right: &Callable) -> bool {
    match (SourceDecl::of(left.origin), SourceDecl::of(right.origin)) {
        (Some(left), Some(right)) => (left.file, left.decl) == (right.file, right.decl),
        _ => (left.visibility, left.flags, &left.annotations) == (right.visibility, right.flags, &right.annotations),
    }
}
