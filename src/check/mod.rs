//! Runs the check on a project.

use crate::finding::{FactRow, Report, Unchecked};
use crate::project::Project;

pub struct Checker {}

pub struct Facts {
    pub rows: Vec<FactRow>,
    pub unchecked: Vec<Unchecked>,
}

#[derive(Debug, thiserror::Error)]
#[error("the project has no target named {0}")]
pub struct UnknownTarget(pub String);

impl Checker {
    pub fn new(_project: Project) -> Checker {
        todo!()
    }

    pub fn check(&self, _progress: &(dyn Fn(usize, usize) + Sync)) -> Report {
        todo!()
    }

    pub fn facts(&self, _target: &str, _today: bool) -> Result<Facts, UnknownTarget> {
        todo!()
    }
}
