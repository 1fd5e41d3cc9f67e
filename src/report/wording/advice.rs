//! What to do about a cause.

use itertools::Itertools;

use super::{fixed, sentences};
use crate::finding::{Advice, Audience, Cause, Refusal, Repair, Statement, Upgrade};

impl Cause {
    /// Its advice, and what the fix would do.
    pub fn full_advice(&self) -> String {
        match &self.repair {
            Some(_) if matches!(self.advice, Advice::CallEquivalent { .. } | Advice::Import { .. }) => {
                self.advice.to_string()
            }
            // A repair mends one site, and a structural cause has others.
            Some(repair) if !self.title.as_ref().is_some_and(Statement::is_structural) => {
                format!("{} The fix would {repair}.", self.advice)
            }
            _ => self.advice.to_string(),
        }
    }
}

fn named(sets: &[String]) -> String {
    sets.iter().map(|set| format!("`{set}`")).join(" and ")
}

fn declared(name: &str) -> String {
    if name == "<init>" { "the constructor".to_owned() } else { format!("`{name}`") }
}

sentences!(Advice {
    Self::Nothing | Self::WriteType(Audience::Local) => ("Nothing needs doing."),
    Self::OnDiagnostic(diagnostic) => ("{}", diagnostic.advice().unwrap_or_default()),
    Self::OnChange(change) => ("{}", change.guidance().unwrap_or_default().1),
    Self::Upgrade { defect, outlook: Upgrade::Unknown } => (
        "{}. Before you upgrade, check that version with `--kotlin-version`.",
        fixed(*defect)
    ),
    Self::Upgrade { defect, outlook: Upgrade::Safe(version) } => (
        "Upgrade to Kotlin {version} before you turn the flag on, which adds no other error: {}.",
        fixed(*defect)
    ),
    Self::Upgrade { defect, outlook: Upgrade::Blocked(version) } => (
        "Leave the flag off in this module for now. {}, but on {version} the flag fails the build for another cause, \
         which `--kotlin-version {version}` shows.",
        fixed(*defect)
    ),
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
    Self::AddToExpect { class } => (
        "Add it to the `expect` of `{class}` and mark it `actual` on every target, or move the use into a platform \
         source set."
    ),
    Self::AddSupertype { class, base, is_own: true } => ("Add `{base}` to the supertypes of the `expect` of `{class}`."),
    Self::AddSupertype { class, base, is_own: false } => (
        "Only the library can add `{base}` to the common `{class}`. Until it does, cast the value, or move the use into \
         a platform source set."
    ),
    Self::FitCommonForm { is_own: true } => (
        "Its `expect` allows less than the `actual`. Make the two agree, or move the use into a platform source set."
    ),
    Self::FitCommonForm { is_own: false } => (
        "Common code has it too, but allows less than the platform does. Write the use as the common declaration \
         allows, or move it into a platform source set."
    ),
    Self::ConvertAlias { class, target } => (
        "Common code cannot take `{class}` and `{target}` for each other. Use the one that is asked for, or convert the \
         value in a platform source set."
    ),
    Self::InlineExpect { is_own: true } => ("Mark its `expect` and all its `actual`s `inline`."),
    Self::InlineExpect { is_own: false } => (
        "Until the library makes its common declaration `inline`, move jumps and suspending calls out of the lambda."
    ),
    Self::ShareConstant => (
        "Declare the constant with its value in shared code, or move the use into a platform source set."
    ),
    Self::CallEquivalent { callee } => ("Call `{callee}`, which common code has for this."),
    Self::Import { name } => ("Add `import {name}`, which is what common code has for this."),
    Self::MoveToPlatform { leaves, is_test } => (
        "Move {} to {}.",
        if *is_test { "these tests" } else { "the files that use it" },
        named(leaves)
    ),
    Self::BecomePlatformCode { set, leaves } => (
        "Make the code and the dependencies of `{set}` part of {}. It uses a jar, which shared code cannot safely have with the flag.",
        named(leaves)
    ),
    Self::ProvideMetadata { module, is_disabled: true, .. } => ("Enable the task that compiles the metadata of {module}."),
    Self::ProvideMetadata { module, leaves, .. } => (
        "Move the code that uses it to {}, or give {module} a further target that is neither the JVM nor Android.",
        named(leaves)
    ),
    Self::DeclareDependency { set, library } => ("Make {library} a dependency of `{set}`."),
    Self::UseLibraryFromPlatform => (
        "Use the library from platform source sets only, behind `expect` declarations of your own."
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
    Self::AlignVersions { library, set } => ("Declare {library}, the newer of the two, in `{set}`."),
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
    Self::CompleteExpect { name } => ("give the `expect` of {} what all its `actual`s have", declared(name)),
    Self::ShareAlias { name } => ("move the alias `{name}` to shared code"),
    Self::AddOverload { callee } => (
        "add an `expect` for `{callee}`, with `actual`s that forward to what the other targets call today"
    ),
    Self::AddBridge { callee } => ("reach `{callee}` through an `expect` whose `actual`s call what each target does today"),
    Self::CopyToPlatforms => ("move the code into an `expect` function, whose `actual`s each have a copy of it"),
    Self::LeaveOneConstructor { class } => ("have the entries of `{class}` call its primary constructor, and remove the others"),
    Self::CallOrNull { callee } => ("call `{callee}`, which has no twin, and throw as today"),
    Self::CallEquivalent { callee } => ("call `{callee}`, which is common and does the same"),
    Self::NameClass { class } => ("write `{class}`, which is the same class on every target"),
    Self::AddImport { name } => ("import `{name}`"),
    Self::RemoveImport { name } => ("remove the import of `{name}`"),
    Self::WriteType { name, ty } => ("write the type `{ty}` on `{name}`"),
    Self::WriteModifier { name, modifier } => ("write `{modifier}` on `{name}`"),
    Self::WriteUseSites { annotation, sites } => ("write `@{}:{annotation}`", sites.join(&format!(":{annotation} @"))),
    Self::Cast { ty } => ("cast to `{ty}`, which cannot fail"),
    Self::AddElse => ("add an `else` branch that is never taken"),
    Self::OptIn { name, marker } => ("opt {} in to `{marker}`", declared(name)),
    Self::Suppress { name, diagnostic } => ("suppress {} in {}", diagnostic.name(), declared(name)),
    Self::Move { set } => ("move the file to `{set}`, whose target is the only one that compiles it"),
});

sentences!(Refusal {
    Self::Uneditable => ("it needs a file that is generated, is a link, or is in the way"),
    Self::Unchecked => ("not every target or variant of the module is checked"),
    Self::ChangesToday => ("tried in memory, it fails today's build or changes what that calls"),
    Self::AddsFinding => ("tried in memory, it causes another finding"),
    Self::EndsNothing => ("tried in memory, it does not end the finding"),
});
