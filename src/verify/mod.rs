//! Sets what the flag really changes beside what the check predicts.

pub mod explain;
mod origin;
mod outline;
