//! Aligns the instructions of two versions of a method, and groups those that differ by source line.

use std::collections::BTreeMap;

use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Kind;
use super::listing::Instruction;

pub struct Difference<'a> {
    pub line: Option<u32>,
    pub kind: Kind,
    pub before: Vec<&'a Instruction>,
    pub after: Vec<&'a Instruction>,
}

type ByLine<'a> = BTreeMap<Option<u32>, [Vec<&'a Instruction>; 2]>;

pub fn differences<'a>(before: &'a [Instruction], after: &'a [Instruction]) -> Vec<Difference<'a>> {
    let [old, new] = [before, after].map(|code| code.iter().filter(|it| it.kind != Kind::Incidental).collect_vec());
    let mut essential = unaligned(&old, &new, |instruction| &instruction.meaning);
    if essential.is_empty() {
        essential = redirected(&old, &new);
    }
    let mut incidental = unaligned(&before.iter().collect_vec(), &after.iter().collect_vec(), |it| &it.text);
    incidental.retain(|line, _| !essential.contains_key(line));
    let essential = essential.into_iter().map(|(line, [before, after])| {
        // Such a test exists on one side only where the common declaration promises that it cannot fail.
        let is_needless = after.is_empty() && before.iter().all(|it| it.tests_standard_value);
        let kind = if is_needless { Kind::Incidental } else { kind_of(before.iter().chain(&after).copied()) };
        Difference { line, kind, before, after }
    });
    let incidental = incidental.into_iter().map(|(line, [before, after])| Difference {
        line,
        kind: Kind::Incidental,
        before,
        after,
    });
    essential.chain(incidental).collect()
}

/// Loads only go along with whatever uses their values.
fn kind_of<'a>(differing: impl Iterator<Item = &'a Instruction>) -> Kind {
    differing.filter(|it| !it.is_load()).map(|it| it.kind).min().unwrap_or(Kind::Code)
}

/// Lines take part in the alignment, so that a difference cannot slide to a neighbouring line with like code.
fn unaligned<'a>(old: &[&'a Instruction], new: &[&'a Instruction], key: fn(&Instruction) -> &String) -> ByLine<'a> {
    let is_same =
        |old: &[&Instruction], new: &[&Instruction]| old.iter().map(|it| key(it)).eq(new.iter().map(|it| key(it)));
    let mut by_line = ByLine::new();
    if is_same(old, new) {
        return by_line;
    }
    let [old_keys, new_keys] = [old, new].map(|code| code.iter().map(|it| (it.position.line, key(it))).collect_vec());
    for operation in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (tag, gone, came) = operation.as_tag_tuple();
        let (gone, came) = (&old[gone], &new[came]);
        if tag != DiffTag::Equal && !is_same(gone, came) {
            for (side, instructions) in [gone, came].into_iter().enumerate() {
                instructions.iter().for_each(|it| by_line.entry(it.position.line).or_default()[side].push(it));
            }
        }
    }
    by_line
}

/// In two equal sequences, the jumps and handlers that lead to different places.
fn redirected<'a>(old: &[&'a Instruction], new: &[&'a Instruction]) -> ByLine<'a> {
    let places = |code: &[&Instruction], from: &Instruction| {
        from.targets.iter().map(|target| code.partition_point(|it| it.offset < *target)).collect_vec()
    };
    let mut by_line = ByLine::new();
    for (gone, came) in old.iter().zip(new).filter(|(gone, came)| places(old, gone) != places(new, came)) {
        let [before, after] = by_line.entry(gone.position.line).or_default();
        before.push(gone);
        after.push(came);
    }
    by_line
}
