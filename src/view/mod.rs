//! What one source set sees, on one target, under one scheme. Nothing here knows bodies. A view is K2's `FirSession`
//! for that source set.

mod builtins;
mod classes;
mod constructors;
mod db;
mod imports;
mod index;
mod jdk_nullability;
mod jvm;
mod layout;
mod likeness;
mod lookup;
mod member_filter;
mod members;
mod namesakes;
mod offers;
mod overrides;
mod packages;
mod plan;
mod plugins;
mod reuse;
mod settings;
mod siblings;
pub mod source;
mod standard;

pub use classes::{ClassInfo, ClassKey};
pub use db::{Database, Db, SourceFile, SourceSet, Workspace, syntax};
pub use imports::{ClassifierMatch, ImportedCallables, common_packages};
pub use layout::*;
pub use lookup::{LocalClass, Lookup};
pub use members::Member;
pub use namesakes::{expect_classes, members_differ};
pub use overrides::{is_equivalent, same_signature};
pub use plan::{Compilation, Fragment, Plan, Planner};
pub use reuse::stand_in;
pub use settings::{Settings, is_unmodelled_argument};
pub use siblings::{Answer, Siblings};
pub use standard::{Standard, is_standard_package};
