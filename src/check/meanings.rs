//! Says what any name in a file means under both schemes, whether or not it changes.

use std::ops::Range;

use super::Checker;
use super::faults::State;
use crate::compare::{Comparer, Meaning};
use crate::decl::Origin;
use crate::view::{LibraryId, SourceDecl};

/// What a name means on some targets.
#[derive(Debug, PartialEq, Eq)]
pub struct Meanings {
    /// Bytes of the file's text.
    pub range: Range<usize>,
    pub targets: Vec<String>,
    /// Today and with the flag: the declaration and who provides it, if the name resolves.
    pub schemes: [Option<(String, Option<String>)>; 2],
}

impl Checker {
    pub fn meanings(&self, path: &str, offset: u32) -> Vec<Meanings> {
        let Some(file) = self.files_at(path).next().map(|file| file.id(&self.db)) else { return Vec::new() };
        let layout = self.layout();
        let mut jobs = self.jobs(&layout.compilations, |fragment, _| fragment.set == layout[file].set);
        jobs.retain(|job| job.file == file && self.condition(job.compilation).state == State::Whole);
        let found = self.in_parallel(&jobs, |db, job| Comparer::new(db, file).meanings(job.pairing(), offset));
        let mut all: Vec<Meanings> = Vec::new();
        for (job, found) in jobs.iter().zip(found) {
            let Some((span, schemes)) = found.flatten() else { continue };
            let schemes = schemes.map(|meaning| meaning.map(|Meaning { text, origin }| (text, self.provider(origin))));
            match all.iter_mut().find(|known| known.schemes == schemes) {
                Some(known) => known.targets.push(job.target().to_owned()),
                None => all.push(Meanings {
                    range: span.start as usize..span.end as usize,
                    targets: vec![job.target().to_owned()],
                    schemes,
                }),
            }
        }
        all
    }

    /// A library's file name, or a module and source set.
    pub(super) fn provider(&self, origin: Origin) -> Option<String> {
        let layout = self.layout();
        if let Origin::Library(id) = origin {
            return Some(layout[LibraryId(id)].label.clone());
        }
        let set = layout[SourceDecl::of(origin)?.file].set;
        Some(format!("{} {}", self.project.modules[layout[set].module].name, self.model(set).name))
    }
}
