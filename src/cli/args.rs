//! The command line. The doc comments are its help.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

use super::library::LibraryArgs;
use super::model::{GradleArgs, ModelArgs, ProjectArgs, TargetArgs};
use crate::check::Scope;
use crate::kotlin::Version;
use crate::live::Request;
use crate::report::{self, Format};

const EXIT_STATUSES: &str = "\
Exit status:
  0  Nothing is unchecked, and no finding reaches --fail-on
  1  Findings reach --fail-on
  2  It could not run
  3  No such findings, but something is unchecked";

const VERIFY_STATUSES: &str = "\
Exit status:
  0  The builds do what the check predicts, which may be to fail
  1  An error or a change has no finding, or a finding is not real
  2  It could not run
  3  Nothing disagrees, but something could not be built";

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true, after_help = EXIT_STATUSES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile with and without the flag, and hold the prediction to what really changes
    #[command(after_help = VERIFY_STATUSES)]
    Verify(VerifyArgs),
    /// Serve an editor, as a language server on standard input and output
    Lsp {
        #[command(flatten)]
        subject: SubjectArgs,
        /// Show notes too
        #[arg(long)]
        all: bool,
    },
    /// List what the flag will do to the users of a library
    Library(LibraryArgs),
    /// Print the project model as a kmp-project.json
    Model(ModelArgs),
    /// Print every resolved call and inferred type of shared code
    Facts {
        #[command(flatten)]
        project: ProjectArgs,
        /// The target to resolve for, by its name in the build
        #[arg(long, value_name = "NAME")]
        target: String,
        /// Resolve as the compiler does without the flag
        #[arg(long)]
        today: bool,
    },
    /// Print the declarations in a library
    Inspect {
        /// A klib, metadata jar, jar, class file or JDK
        artifact: PathBuf,
    },
    /// Print the differences between two folders or jars of class files, as JSON
    #[command(hide = true)]
    CompareClasses { before: PathBuf, after: PathBuf },
    /// Print those differences for several compilations, each with the findings that explain it
    #[command(hide = true)]
    ExplainClasses { request: PathBuf },
    /// Explain a code of the report, or list all codes
    Explain {
        /// The code of a finding, an unchecked entry or an advisory
        code: Option<String>,
    },
    /// Print a script that completes the command line in a shell
    Completions {
        #[arg(value_enum)]
        shell: Shell,
    },
}

/// What is checked, and what is accepted.
#[derive(Args)]
pub struct SubjectArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    targets: TargetArgs,
    /// Predict turning the flag on in this module alone; repeatable
    #[arg(long = "module", value_name = "NAME")]
    modules: Vec<String>,
    /// The compiler to predict for [default: the project's, or the newest measured if that lacks the flag]
    #[arg(long, value_name = "VERSION", value_parser = Version::parse_with_flag)]
    kotlin_version: Option<Version>,
    /// Accept the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Read this file instead of the project's kmp-sepcheck.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl SubjectArgs {
    pub fn scope(&self) -> Scope {
        Scope { compiler: self.kotlin_version, modules: self.modules.clone() }
    }

    pub fn request(&self) -> Request {
        Request {
            load: self.targets.options(&self.project),
            scope: self.scope(),
            config: self.config.clone(),
            baseline: self.baseline.clone(),
        }
    }
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub subject: SubjectArgs,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Format::Terminal)]
    pub format: Format,
    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a report in this format to this file; repeatable
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = format_and_file, conflicts_with = "diff")]
    pub reports: Vec<(Format, PathBuf)>,
    /// Show notes and accepted findings in full, and fold no list
    #[arg(long)]
    pub all: bool,
    /// The lowest severity that fails the run
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Warning)]
    pub fail_on: FailOn,
    /// Write the errors and warnings of this run to the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Write the unchecked entries to the baseline too
    #[arg(long, requires = "update_baseline")]
    pub accept_unchecked: bool,
    /// Apply the fixes that keep today's behaviour, and report what is left
    #[arg(long, conflicts_with = "targets")]
    pub fix: bool,
    /// Print those fixes as a diff instead of the report
    #[arg(long, conflicts_with_all = ["fix", "output", "update_baseline", "targets"])]
    pub diff: bool,
    /// Check again whenever a file changes
    #[arg(long, conflicts_with_all = ["fix", "diff", "update_baseline"])]
    pub watch: bool,
    /// Reuse no outcome for another target, to test that reusing changes nothing
    #[arg(long, hide = true, conflicts_with_all = ["fix", "diff", "watch"])]
    pub exhaustive: bool,
    /// List every reference that was not resolved, with the reason
    #[arg(long)]
    pub show_unknown: bool,
    /// When to colour the report
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text.split_once('=').ok_or("expected FORMAT=FILE, such as html=report.html")?;
    Ok((Format::from_str(format, false).map_err(|_| format!("`{format}` is not a value of --format"))?, file.into()))
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The Gradle project
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub project: PathBuf,
    #[command(flatten)]
    pub gradle: GradleArgs,
    /// Turn the flag on in this module alone, and compile only it and what it needs; repeatable
    #[arg(long = "module", value_name = "NAME")]
    pub modules: Vec<String>,
    /// Compile only this target, by its name in the build; repeatable
    #[arg(long = "target", value_name = "NAME")]
    pub targets: Vec<String>,
    /// Keep the two builds in this folder instead of the cache
    #[arg(long, value_name = "DIR")]
    pub build_dir: Option<PathBuf>,
    /// Judge the builds that the last run left, to measure another check without Gradle
    #[arg(long, hide = true)]
    pub reuse_builds: bool,
    /// The report's format
    #[arg(long, value_enum, default_value_t = report::verify::Format::Terminal)]
    pub format: report::verify::Format,
    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show notes and incidental changes in full, and fold no list
    #[arg(long)]
    pub all: bool,
    /// When to colour the report
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Never,
}
