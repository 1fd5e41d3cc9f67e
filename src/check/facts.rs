//! Lists what shared code resolves to on one target, under one scheme.

use super::{Checker, Job};
use crate::compare::Declared;
use crate::finding::{FactRow, Unchecked};
use crate::identity::Renderer;
use crate::resolve::{Exposure, Fact, resolve_file};
use crate::syntax::LineIndex;
use crate::view::{Db, FileId, Fragment, Layout, Lookup, ViewId};

pub struct Facts {
    pub rows: Vec<FactRow>,
    pub unchecked: Vec<Unchecked>,
}

#[derive(Debug, thiserror::Error)]
#[error("the project has no target named {0}")]
pub struct UnknownTarget(pub String);

impl Checker {
    pub fn facts(&self, target: &str, today: bool) -> Result<Facts, UnknownTarget> {
        let mut leaves =
            self.project.modules.iter().flat_map(|module| &module.source_sets).filter_map(|set| set.leaf.as_ref());
        if !leaves.any(|leaf| leaf.target == target) {
            return Err(UnknownTarget(target.to_owned()));
        }
        let view = |fragment: Fragment| if today { fragment.today } else { fragment.separate };
        let compilations = || self.layout().compilations.iter().filter(|compilation| compilation.target == target);
        let mut jobs: Vec<Job> = self.jobs(compilations(), |_, _| true);
        jobs.retain(|job| job.fragment != job.leaf());
        self.prepare(jobs.iter().map(|job| view(job.leaf())));
        let results = self.in_parallel(&jobs, |db, job| rows(db, job.file, view(job.fragment), view(job.leaf())));
        let mut unchecked = self.project_faults();
        unchecked.retain(|entry| entry.target.as_ref().is_none_or(|own| own == target));
        unchecked.extend(compilations().flat_map(|compilation| self.compilation_faults(compilation)));
        unchecked.extend(
            self.sources(jobs.iter().map(|job| view(job.fragment)))
                .into_iter()
                .filter_map(|file| self.syntax_fault(file)),
        );
        unchecked.extend(
            jobs.iter().zip(&results).filter(|(_, rows)| rows.is_none()).map(|(job, _)| self.internal_fault(job)),
        );
        unchecked.sort();
        unchecked.dedup();
        let mut rows: Vec<FactRow> = results.into_iter().flatten().flatten().collect();
        rows.sort();
        Ok(Facts { rows, unchecked })
    }
}

fn rows(db: &dyn Db, file: FileId, view: ViewId, platform: ViewId) -> Vec<FactRow> {
    let (input, platform) = (Layout::of(db)[file].input, Lookup::new(db, platform));
    let (text, renderer) = (input.text(db), Renderer::new(&platform, file));
    let lines = LineIndex::new(text);
    let rows = resolve_file(db, view, file).sites.into_iter().filter_map(|site| {
        let (kind, written, name, value) = match site.fact {
            Fact::Call { callee, is_written, .. } => {
                ("call", is_written, Declared::Callable(callee.clone()).qualified_name(), renderer.callee(&callee))
            }
            Fact::Inferred { name, ty, exposure: Exposure::Local } => {
                ("local", true, name.to_string(), renderer.ty(ty))
            }
            Fact::Inferred { name, ty, .. } => ("declaration", true, name.to_string(), renderer.ty(ty)),
            Fact::Reified { callee, ty, is_written } => ("reified", is_written, callee.to_string(), renderer.ty(ty)),
            Fact::Class(_) | Fact::Broken => return None,
        };
        let (line, column) = lines.position(text, site.span.start);
        Some(FactRow { path: input.path(db).clone(), line, column, kind, written, name, value })
    });
    rows.collect()
}
