//! The sentences of a report. Everything before this module passes data.

mod errors;
