//! `kmp-sepcheck library`.

use std::fs;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::model::{self, ProjectArgs};
use super::progress::Progress;
use super::{Outcome, Status, print, print_on_stderr};
use crate::check::{Scope, audit};
use crate::finding::Severity;
use crate::kotlin::Version;
use crate::project::{LoadOptions, Project};
use crate::report::{self, audit::Format};

#[derive(Args)]
pub struct LibraryArgs {
    /// A published library, in place of the project's modules
    #[arg(value_name = "GROUP:NAME:VERSION", conflicts_with_all = ["project", "model", "gradle", "modules"])]
    coordinates: Option<String>,
    /// A target of the published library; repeatable [default: jvm and js]
    #[arg(long = "target", value_name = "NAME", value_parser = ["jvm", "js", "wasmJs", "wasmWasi"], requires = "coordinates")]
    targets: Vec<String>,
    #[command(flatten)]
    project: ProjectArgs,
    /// Look at this module alone; repeatable
    #[arg(long = "module", value_name = "NAME")]
    modules: Vec<String>,
    /// The compiler of the library's users [default: the project's, or the newest measured]
    #[arg(long, value_name = "VERSION", value_parser = Version::parse_with_flag)]
    kotlin_version: Option<Version>,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Format::Terminal)]
    format: Format,
}

pub(super) fn run(args: &LibraryArgs) -> Outcome {
    let (progress, scope) = (Progress::new(), Scope { compiler: args.kotlin_version, modules: args.modules.clone() });
    let (project, subjects) = match &args.coordinates {
        Some(name) => {
            (user_of(name, args, &progress)?, vec![audit::Subject { name: name.clone(), module: None, user: 0 }])
        }
        None => {
            let mut project = model::load(&args.project.clone().into(), &progress)?;
            let subjects = audit::add_users(&mut project, &scope)?;
            (project, subjects)
        }
    };
    if subjects.is_empty() {
        return Err("there is no multiplatform module to look at".into());
    }
    let audit = audit::audit(project, &scope, &subjects)?;
    drop(progress);
    print(&report::audit::render(&audit, args.format))?;
    print_on_stderr(&report::facts::unchecked(&audit.unchecked));
    let mut hazards = audit.libraries.iter().flat_map(|library| &library.hazards);
    Ok(match () {
        () if hazards.any(|hazard| hazard.severity > Severity::Note) => Status::Findings,
        () if audit.unchecked.is_empty() => Status::Clean,
        () => Status::Unchecked,
    })
}

/// A project whose one module depends on the library.
fn user_of(coordinates: &str, args: &LibraryArgs, progress: &Progress) -> Outcome<Project> {
    let kotlin = args.kotlin_version.unwrap_or(Version::REFERENCE).to_string();
    let libraries =
        [coordinates, &format!("org.jetbrains.kotlin:kotlin-stdlib:{kotlin}")].map(|it| json!({ "maven": it }));
    let targets = if args.targets.is_empty() { &["jvm", "js"].map(String::from)[..] } else { &args.targets };
    // A source set of fewer targets sees more of the library, and that of one target the most.
    let leaves = targets.iter().unique().flat_map(|target| {
        let shared = format!("{target}Shared");
        let leaf = json!({ "name": format!("{target}Main"), "platform": target, "dependsOn": [shared] });
        [json!({ "name": shared, "dependsOn": ["commonMain"] }), leaf]
    });
    let sets: Vec<_> = [json!({ "name": "commonMain", "dependencies": libraries })].into_iter().chain(leaves).collect();
    let model =
        json!({ "version": 1, "kotlinVersion": kotlin, "modules": [{ "name": coordinates, "sourceSets": sets }] });
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("library.json");
    fs::write(&file, model.to_string())?;
    let options = LoadOptions { directory: folder.path().to_owned(), model: Some(file), ..LoadOptions::default() };
    Ok(model::load(&options, progress)?)
}
