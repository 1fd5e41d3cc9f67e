//! What to do about a cause.

use super::{fixed, sentences};
use crate::finding::{Advice, Audience, Cause, Repair};

impl Cause {
    /// Its advice, and what the fix would do.
    pub fn full_advice(&self) -> String {
        match &self.repair {
            Some(repair) => format!("{} The fix would {repair}.", self.advice),
            None => self.advice.to_string(),
        }
    }
}

sentences!(Advice {
    Self::Nothing | Self::WriteType(Audience::Local) => ("Nothing needs doing."),
    Self::OnDiagnostic(diagnostic) => ("{}", diagnostic.advice().unwrap_or_default()),
    Self::OnChange(change) => ("{}", change.guidance().unwrap_or_default().1),
    Self::UpgradeCompiler(defect) => ("Upgrade before you turn the flag on: {}.", fixed(*defect)),
    Self::UpgradePlugin(defect) => ("Upgrade first: {}.", fixed(*defect)),
    Self::AskForDeclaration { library } => (
        "Ask for it in the common API of {library}. Until then, use it from a platform source set, behind an \
         `expect` function."
    ),
    Self::DeclareExpect => (
        "Declare it in shared code, as an `expect` with an `actual` on every target, or move the use into a platform \
         source set."
    ),
    Self::UseFromPlatform => (
        "Only the platform has it. Use it from a platform source set, behind an `expect` function."
    ),
    Self::DeclareShared => (
        "Only platform code declares it. Declare it in shared code, or move the use into a platform source set."
    ),
    Self::CompleteExpect => (
        "A type or supertype here comes from platform code. Add it to the `expect`, write the type that you need, or \
         move the use into a platform source set."
    ),
    Self::AskForCallee { library } => (
        "Ask for today's callee in the common API of {library}. Until then, call it from a platform source set, or \
         accept the new one."
    ),
    Self::GiveCalleeExpect => (
        "Give today's callee an `expect`, or call it from a platform source set, or accept the new one."
    ),
    Self::CallFromPlatform => (
        "Call today's callee from a platform source set, behind an `expect` function, or accept the new one."
    ),
    Self::AvoidTwin => (
        "This looks like a compiler defect. Call a function that has no twin, or call this one from a platform \
         source set."
    ),
    Self::WriteType(Audience::RunTime) => ("Write the type argument."),
    Self::WriteType(Audience::Public) => ("Write the type."),
    Self::WriteType(Audience::Module) => ("Write the type if you want to keep it."),
    Self::AddLibraryOf { class } => (
        "Add the library of `{class}` to `commonMain`, or have its user declare it as `api`."
    ),
    Self::AvoidNested { class } => (
        "Use `{class}` only from platform source sets, or replace it by declarations outside the `expect` class."
    ),
    Self::AwaitFix => (
        "No release fixes this yet. Use the class from the source sets of single targets, or leave the flag off in \
         this module."
    ),
    Self::KeepJarsOut { set } => (
        "Keep jars out of `{set}`: declare them for the JVM source set alone, and exclude one that a library brings. \
         Otherwise leave the flag off in this module."
    ),
    Self::AlignVersions { library } => ("Declare {library} in `commonMain` with the newer of the two versions."),
    Self::LeaveOneConstructor { class } => ("Change `{class}`: leave it one constructor."),
    Self::RenameMember { class } => ("Change `{class}`: rename one of the two."),
    Self::AlignMembers { class } => ("Change `{class}`: make its common and platform members agree."),
    Self::AvoidClass { class } => (
        "Check that both are of one version, and try a newer one. Otherwise keep `{class}` out of this module's \
         reach, or leave the flag off in it."
    ),
});

// Each ends a sentence that starts with "It would".
sentences!(Repair {
    Self::AddExpect { name } => ("add an `expect` for `{name}` and mark its `actual`s"),
    Self::WriteType { name, ty } => ("write the type `{ty}` on `{name}`"),
    Self::CallOrNull { callee } => ("call `{callee}`, which has no twin, and throw as today"),
});
