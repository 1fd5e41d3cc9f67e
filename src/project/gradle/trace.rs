//! What a build was seen to read, write and run, as `InputTrace.groovy` logs it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use crate::diagnostic::UncheckedCode;
use crate::project::{ModelGap, history};

/// Gradle and the Kotlin plugin run these to find, unpack and start their tools, of which a model has its own record.
const TOOLCHAIN_PROGRAMS: [&str; 10] =
    ["java", "java_home", "reg", "sw_vers", "sysctl", "tar", "uname", "xcode-select", "xcodebuild", "xcrun"];
/// What these print follows from a repository's commits and their names.
const HISTORY_QUERIES: [&str; 12] = [
    "branch",
    "describe",
    "for-each-ref",
    "log",
    "merge-base",
    "name-rev",
    "rev-list",
    "rev-parse",
    "show",
    "show-ref",
    "symbolic-ref",
    "tag",
];
const WORK_TREE_OPTIONS: [&str; 2] = ["--dirty", "--broken"];

#[derive(Default)]
pub(super) struct Trace {
    /// Or looked for.
    pub read: BTreeSet<PathBuf>,
    pub written: BTreeSet<PathBuf>,
    /// A `*` at the end stands for any letters.
    pub variables: BTreeSet<String>,
    commands: Vec<Command>,
    /// The version of a Java that cannot record all of that.
    unrecorded: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Entry {
    Read(PathBuf),
    Written(PathBuf),
    Variable(String),
    Command(Command),
    Unrecorded(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Command {
    /// Its words, with blanks between them.
    line: String,
    directory: PathBuf,
    /// It is a task's work, which follows from that task's inputs.
    is_of_task: bool,
}

impl FromIterator<Entry> for Trace {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut trace = Self::default();
        for entry in entries {
            match entry {
                Entry::Read(file) => _ = trace.read.insert(file),
                Entry::Written(file) => _ = trace.written.insert(file),
                Entry::Variable(name) => _ = trace.variables.insert(name),
                Entry::Command(command) => trace.commands.push(command),
                Entry::Unrecorded(version) => trace.unrecorded = Some(version),
            }
        }
        trace
    }
}

impl Trace {
    /// The `.git` of each repository that the build has asked Git about, or has read by itself.
    pub fn repositories(&self) -> impl Iterator<Item = PathBuf> {
        let asked = self.commands.iter().filter(|it| it.asks_for_history()).map(|it| history::of(&it.directory));
        let read = self.read.iter().filter_map(|file| file.ancestors().find(|it| it.ends_with(history::FOLDER)));
        asked.chain(read.map(Path::to_owned))
    }

    /// For each input that only running the build again could tell a change of.
    pub fn gaps(&self) -> impl Iterator<Item = ModelGap> {
        let is_unfollowed =
            |it: &&Command| !it.is_of_task && !it.asks_for_history() && !TOOLCHAIN_PROGRAMS.contains(&it.words().0);
        let commands = self.commands.iter().filter(is_unfollowed).map(Command::name).sorted().dedup().map(|name| {
            format!(
                "the build runs `{name}`, whose output may have changed since the export: a plain check runs it anew"
            )
        });
        let unrecorded = self.unrecorded.iter().map(|version| {
            format!("Java {version} cannot record what the build reads and runs: run Gradle on a JDK 17 or later")
        });
        commands.chain(unrecorded).map(|reason| ModelGap::new(UncheckedCode::StaleModel, ":", None, reason))
    }
}

impl Command {
    /// The program's own name, and the arguments. Its path may have blanks too.
    fn words(&self) -> (&str, Vec<&str>) {
        let mut ends = self.line.match_indices(' ').map(|(end, _)| end).chain([self.line.len()]);
        let end = ends.clone().find(|end| Path::new(&self.line[..*end]).is_file()).or_else(|| ends.next());
        let (program, arguments) = self.line.split_at(end.unwrap_or_default());
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        (name.trim_end_matches(".exe"), arguments.split_whitespace().collect())
    }

    /// Further arguments may be secret.
    fn name(&self) -> String {
        let (program, arguments) = self.words();
        let subcommand = arguments.into_iter().next().filter(|_| program == "git");
        [program].into_iter().chain(subcommand).join(" ")
    }

    fn asks_for_history(&self) -> bool {
        let (program, arguments) = self.words();
        program == "git"
            && arguments.first().is_some_and(|first| HISTORY_QUERIES.contains(first))
            && !arguments.iter().any(|it| WORK_TREE_OPTIONS.iter().any(|option| it.starts_with(option)))
    }
}
