//! The changes of one class and its members.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use noak::AccessFlags;

use super::attributes::Trait;
use super::class::{Class, Member};
use super::instructions::{self, Difference};
use super::listing::Instruction;
use super::pairing::{self, unnumbered};
use super::{Change, Kind, Source, Use};

pub fn changes(pair: &EitherOrBoth<Class>) -> Vec<Change> {
    let EitherOrBoth::Both(before, after) = pair else {
        let class = pair.as_ref().reduce(|class, _| class);
        let exists = |member| Subject { class, member }.exists_on_one_side(pair.has_left());
        let only_annotates = class.name.ends_with("$DefaultImpls") && class.members.iter().all(carries_annotations);
        return if only_annotates { class.members.iter().map(Some).map(exists).collect() } else { vec![exists(None)] };
    };
    let mut changes = Subject { class: before, member: None }.traits(before.traits.clone(), after.traits.clone());
    for pair in pairing::members(before, after) {
        let subject = Subject { class: before, member: Some(pair.as_ref().reduce(|member, _| member)) };
        match pair {
            EitherOrBoth::Both(old, new) => {
                changes.extend(subject.traits(traits_of(old), traits_of(new)));
                changes.extend(instructions::differences(&old.code, &new.code).iter().map(|it| subject.code(it)));
            }
            _ => changes.push(subject.exists_on_one_side(pair.has_left())),
        }
    }
    changes
}

/// This empty method exists only for the annotations of a property, even if none of them is stored.
fn carries_annotations(member: &Member) -> bool {
    member.symbol.name.ends_with("$annotations")
}

fn traits_of(member: &Member) -> Vec<Trait> {
    [(Kind::Signature, member.symbol.to_string())].into_iter().chain(member.traits.iter().cloned()).collect()
}

struct Subject<'a> {
    class: &'a Class,
    member: Option<&'a Member>,
}

impl Subject<'_> {
    fn change(&self, kind: Kind, before: Vec<String>, after: Vec<String>) -> Change {
        let own_line = self.member.map_or_else(|| self.class.first_line(), Member::first_line);
        Change {
            source: Source { line: own_line.or(self.class.source.line), ..self.class.source.clone() },
            is_on_line: false,
            class: self.class.name.replace('/', "."),
            member: self.member.map(|member| member.symbol.clone()),
            kind,
            before,
            after,
            inlined_from: Vec::new(),
            uses: Vec::new(),
        }
    }

    fn exists_on_one_side(&self, is_before: bool) -> Change {
        let (name, traits) = match self.member {
            Some(member) => (member.symbol.to_string(), &member.traits),
            None => (self.class.name.clone(), &self.class.traits),
        };
        let annotations = traits.iter().filter(|(kind, _)| *kind == Kind::Annotation).map(|(_, text)| text.clone());
        let description: Vec<String> = [name].into_iter().chain(annotations).collect();
        let kind = match self.member {
            Some(member) if carries_annotations(member) => match description.len() {
                1 => Kind::Incidental,
                _ => Kind::Annotation,
            },
            Some(member) if self.class.is_closure && member.flags.contains(AccessFlags::BRIDGE) => Kind::Incidental,
            _ if is_before => Kind::Removed,
            _ => Kind::Added,
        };
        let (before, after) = if is_before { (description, Vec::new()) } else { (Vec::new(), description) };
        self.change(kind, before, after)
    }

    fn traits(&self, before: Vec<Trait>, after: Vec<Trait>) -> Vec<Change> {
        let mut by_kind: BTreeMap<Kind, [Vec<String>; 2]> = BTreeMap::new();
        let normal = |(kind, text): &Trait| if *kind == Kind::Signature { unnumbered(text) } else { text.clone() };
        for (side, own, others) in [(0, &before, &after), (1, &after, &before)] {
            for own in own.iter().filter(|own| !others.iter().map(normal).contains(&normal(own))) {
                let kind = if own.0 == Kind::Signature && self.has_private_types() { Kind::Incidental } else { own.0 };
                by_kind.entry(kind).or_default()[side].push(own.1.clone());
            }
        }
        by_kind.into_iter().map(|(kind, [before, after])| self.change(kind, before, after)).collect()
    }

    /// The compiler made it from a lambda or from captured variables, so its signature links nothing else.
    fn has_private_types(&self) -> bool {
        let symbol = self.member.map(|member| &member.symbol);
        self.class.is_closure || symbol.is_some_and(|it| it.is_lambda() || it.captures_in(&self.class.name))
    }

    fn code(&self, difference: &Difference) -> Change {
        let texts = |side: &[&Instruction]| side.iter().map(|it| it.text.clone()).collect();
        let all = || difference.before.iter().chain(&difference.after);
        let mut change = self.change(difference.kind, texts(&difference.before), texts(&difference.after));
        change.is_on_line = difference.line.is_some();
        change.source.line = difference.line.or(change.source.line);
        change.inlined_from = all().filter_map(|it| it.position.inlined_from.clone()).sorted().dedup().collect();
        let used =
            |it: &&Instruction| Some(Use { class: it.owner.as_ref()?.replace('/', "."), member: it.symbol.clone()? });
        change.uses = all().filter_map(used).sorted().dedup().collect();
        change
    }
}
