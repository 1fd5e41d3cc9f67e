//! Follows a changed type to the findings in the code that uses it.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Checker;
use super::collect::{declarations_around, enclosing};
use crate::finding::{Code, Evidence, Finding};
use crate::syntax::ast::{DeclId, Span};
use crate::view::{FileId, syntax};

const MAX_CHAINS: usize = 3;
/// A longer chain ends at a finding that has chains of its own.
const MAX_LENGTH: usize = 12;

/// For each declaration with an inferred type, where it is used.
#[derive(Default)]
pub struct Uses(FxHashMap<(FileId, DeclId), BTreeSet<(FileId, Span)>>);

impl Uses {
    pub fn add(&mut self, user: FileId, uses: &[(FileId, DeclId, Span)]) {
        for (file, decl, span) in uses {
            self.0.entry((*file, *decl)).or_default().insert((user, *span));
        }
    }

    /// Adds to each inference change the ways by which it reaches other findings.
    pub fn describe_reach(&self, checker: &Checker, mut findings: Vec<(FileId, &mut Finding)>) {
        let ast = |file: FileId| syntax(&checker.db, checker.layout()[file].input);
        let mut by_declaration: FxHashMap<(FileId, String), Vec<usize>> = FxHashMap::default();
        for (index, (file, finding)) in
            findings.iter().enumerate().filter(|(_, (_, it))| it.code != Code::LocalInferenceChange)
        {
            by_declaration.entry((*file, finding.enclosing.clone())).or_default().push(index);
        }
        let users = |(file, finding): &(FileId, &mut Finding)| -> Vec<usize> {
            let start = finding.location.range.start as u32;
            let mut around = declarations_around(ast(*file), start).filter(|_| finding.code == Code::InferenceChange);
            let decl = around.find(|(_, decl)| decl.name.span.start == start);
            let uses = decl.and_then(|(id, _)| self.0.get(&(*file, id))).into_iter().flatten();
            uses.filter_map(|(file, span)| by_declaration.get(&(*file, enclosing(ast(*file), *span))))
                .flatten()
                .copied()
                .sorted()
                .collect()
        };
        let edges: Vec<Vec<usize>> = findings.iter().map(users).collect();
        for start in (0..findings.len()).filter(|start| !edges[*start].is_empty()) {
            let (mut seen, mut chains) = (BTreeSet::from([start]), Vec::new());
            let mut queue = VecDeque::from([(start, vec![findings[start].1.enclosing.clone()])]);
            while let Some((from, chain)) = queue.pop_front().filter(|_| chains.len() < MAX_CHAINS) {
                for &to in edges[from].iter().filter(|to| seen.insert(**to)) {
                    let Finding { enclosing, code, location, .. } = &*findings[to].1;
                    let chain = [&chain[..], std::slice::from_ref(enclosing)].concat();
                    match edges[to].is_empty() || chain.len() == MAX_LENGTH {
                        true => chains.push(Evidence::Reaches {
                            chain,
                            code: *code,
                            path: location.path.clone(),
                            line: location.line,
                        }),
                        false => queue.push_back((to, chain)),
                    }
                }
            }
            findings[start].1.cause.evidence.extend(chains.into_iter().take(MAX_CHAINS));
        }
    }
}
