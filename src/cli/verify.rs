//! `verify`, and the hidden commands that give its parts to the project's tools.

use std::path::Path;

use super::{Outcome, Status, print};
use crate::bytecode;

pub(super) fn compare_classes(before: &Path, after: &Path) -> Outcome {
    print(&(serde_json::to_string_pretty(&bytecode::compare(before, after)?)? + "\n"))?;
    Ok(Status::Clean)
}
