//! What a finding states, why it matters, and what to do about it.

use serde::Serialize;

use super::Code;
use crate::diagnostic::{Diagnostic, Message, OnChange};
use crate::kotlin::{PluginDefect, Rule, Version};

/// What the findings of one change have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    /// The symbols that change. With the code, it is equal for all sites of a cause, and it survives edits around them.
    pub symbols: String,
    /// If findings of several codes or symbols end with one change.
    pub root: Option<Root>,
    /// What changes, if a site's own message does not say it for all.
    pub title: Option<Statement>,
    pub evidence: Vec<Evidence>,
    /// The new callee is known to behave differently, as one that only throws does.
    pub is_dangerous: bool,
    pub actor: Actor,
    pub advice: Advice,
    pub build: Option<BuildChange>,
    pub repair: Option<Repair>,
    /// Why the configuration accepts it.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// Configurations store it, so it must not change between releases.
    pub id: String,
    pub part: Part,
    /// The name that shared code loses at this site.
    pub lost: Option<String>,
}

/// What a site is to its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Use,
    Import,
    /// It fails only because another site does.
    Consequence,
}

/// What ends a cause in a module's Gradle script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildChange {
    /// Relative to the project.
    pub script: String,
    pub edits: Vec<BuildEdit>,
}

/// A library is coordinates, or the path of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildEdit {
    Add {
        set: String,
        library: String,
    },
    Remove {
        set: String,
        library: String,
    },
    /// All that the set declares, each in its own kind of configuration.
    MoveDependencies {
        set: String,
        leaves: Vec<String>,
    },
    /// The targets keep them.
    HideFromSharedCode {
        libraries: Vec<String>,
    },
    /// The roots are relative to the script.
    CompileAs {
        set: String,
        roots: Vec<String>,
        leaves: Vec<String>,
    },
}

/// What else an upgrade to this version does to the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upgrade {
    Unknown,
    Safe(Version),
    Blocked(Version),
}

/// Who can remove a cause at its root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Actor {
    #[default]
    User,
    /// With the library's name.
    LibraryAuthor(String),
    CompilerTeam,
}

/// What the flag does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Error(Message),
    /// One that the compiler's options make an error.
    Warning(Message),
    ErrorRemoved(Message),
    Change(OnChange),
    Unpaired {
        class: String,
    },
    JarShowsClasses {
        set: String,
    },
    VersionsDiffer {
        library: String,
        common: String,
        platform: String,
    },
    SeesNothingOf {
        set: String,
        library: String,
    },
    LosesPlatform {
        set: String,
    },
    LacksSupertype {
        class: String,
        base: String,
    },
    NotInlined {
        function: String,
    },
    NoAlias {
        class: String,
        target: String,
    },
    Plugin(PluginLapse),
    /// The same, with the release that mends it.
    PluginUntilFixed(PluginLapse),
}

impl Statement {
    /// Whether it is about the shape of the build, and not about one declaration.
    pub fn is_structural(&self) -> bool {
        matches!(
            self,
            Self::JarShowsClasses { .. }
                | Self::VersionsDiffer { .. }
                | Self::SeesNothingOf { .. }
                | Self::LosesPlatform { .. }
                | Self::Plugin(_)
        )
    }

    /// That of the compiler.
    pub fn message(&self) -> Option<&Message> {
        match self {
            Self::Error(message) | Self::Warning(message) | Self::ErrorRemoved(message) => Some(message),
            _ => None,
        }
    }
}

/// A defect of the Kotlin Gradle plugin, as one source set meets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluginLapse {
    pub defect: PluginDefect,
    pub plugin: Version,
    pub set: String,
    /// It does not even get the standard library.
    pub is_bare: bool,
}

/// Why a change is harmless, or what can go wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// What the registry says of the change.
    Of(OnChange),
    Grade(Ground),
    /// A type is inferred from this callee.
    FromCall(String),
    FromSupertypes,
    Audience(Audience),
    /// A changed type leads through these declarations to another finding.
    Reaches {
        chain: Vec<String>,
        code: Code,
        path: String,
        line: u32,
    },
    NeedsMetadata,
    ConstantOnPlatform,
    OnePlatform {
        set: String,
    },
    NoCommonApi(String),
    NoMetadata {
        set: String,
        is_disabled: bool,
    },
    DeclaredByTargets,
    /// The source sets that have a lost name.
    DeclaredOnlyIn(Vec<String>),
    CompilerDefect(Version),
    Withheld(PluginLapse),
    /// From a use to the class that does not pair.
    Way(Vec<Stop>),
    Unpaired(Mismatch),
    Sources {
        common: Source,
        platform: Source,
    },
    Jars {
        set: String,
        jars: Vec<Source>,
    },
    PairsEveryMember,
}

/// What the grade of a shift rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ground {
    NewCalleeNotFound,
    NewCalleeThrows,
    OldCalleeForwards,
    NewCalleeForwards,
    BothForward,
    TwinForwards,
    TwinHasSameCode,
    /// They differ in nothing else.
    ResultUnused,
    NeitherForwards,
    CodeUnreadable,
    TwinReturns {
        is_hidden: bool,
        actual: String,
        expected: String,
    },
    TwinIsSeparate {
        is_hidden: bool,
    },

    // What is known of the standard library.
    PrintsIdentity,
    ViewBecomesCopy,
    PrintsTheSame,
    SameMessage,
    SameMessageAndCause,
    AddsTheSame,
    RemovesTheSame,
    SuppressesTheSame,
    SameEffect,
}

/// Who notices that an inferred type changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    RunTime,
    Public,
    Module,
    Local,
}

/// A class, and the part of it that leads on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub class: String,
    pub exit: Exit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Itself,
    Constructor,
    Member(String),
    Supertype,
    Subclass,
    Alias,
    JvmMembers,
}

/// How a common class differs from the platform's. Each names a member, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Missing(String),
    OtherSignature(String),
    Ambiguous { member: String, rivals: [String; 2] },
    NoSetter(String),
    OuterParameter(String),
    RepeatedSupertype(String),
    RepeatedFriend(String),
    WithoutAny(String),
    HiddenSupertype { class: String },
    HiddenTarget { class: String },
    NestedInAlias { alias: String },
    Replaced,
    OtherHeader,
    OtherMember(String),
}

/// Where classes come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Coordinates, a file or a source set, with the dependencies that bring it.
    Named {
        name: String,
        through: Vec<String>,
    },
    Output {
        module: String,
        set: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Advice {
    #[default]
    Nothing,
    /// What the registry has for it.
    OnDiagnostic(Diagnostic),
    OnChange(OnChange),
    Upgrade {
        defect: Rule,
        outlook: Upgrade,
    },

    // For an error.
    AskForDeclaration {
        library: String,
    },
    DeclareExpect,
    UseFromPlatform,
    DeclareShared,
    CompleteExpect,
    AddToExpect {
        class: String,
    },
    AddSupertype {
        class: String,
        base: String,
        is_own: bool,
    },
    FitCommonForm {
        is_own: bool,
    },
    ConvertAlias {
        class: String,
        target: String,
    },
    InlineExpect {
        is_own: bool,
    },
    ShareConstant,
    CallEquivalent {
        callee: String,
    },
    Import {
        name: String,
    },

    // For what a whole source set stops seeing.
    MoveToPlatform {
        leaves: Vec<String>,
        is_test: bool,
    },
    BecomePlatformCode {
        set: String,
        leaves: Vec<String>,
    },
    ProvideMetadata {
        module: String,
        is_disabled: bool,
        leaves: Vec<String>,
    },
    DeclareDependency {
        set: String,
        library: String,
    },
    UseLibraryFromPlatform,

    // For a silent change.
    AskForCallee {
        library: String,
    },
    GiveCalleeExpect,
    CallFromPlatform,
    AvoidTwin,
    WriteType(Audience),

    // For a class that does not pair.
    AddLibraryOf {
        class: String,
    },
    AwaitFix,
    AvoidNested {
        class: String,
    },
    KeepJarsOut {
        set: String,
    },
    AlignVersions {
        library: String,
        set: String,
    },
    LeaveOneConstructor {
        class: String,
    },
    RenameMember {
        class: String,
    },
    AlignMembers {
        class: String,
    },
    AvoidClass {
        class: String,
    },
}

/// What `--fix` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Repair {
    AddExpect {
        name: String,
    },
    CompleteExpect {
        name: String,
    },
    ShareAlias {
        name: String,
    },
    /// With forwarders on the targets that lack it.
    AddOverload {
        callee: String,
    },
    AddBridge {
        callee: String,
    },
    CopyToPlatforms,
    LeaveOneConstructor {
        class: String,
    },
    CallOrNull {
        callee: String,
    },
    CallEquivalent {
        callee: String,
    },
    NameClass {
        class: String,
    },
    AddImport {
        name: String,
    },
    RemoveImport {
        name: String,
    },
    WriteType {
        name: String,
        ty: String,
    },
    WriteModifier {
        name: String,
        modifier: String,
    },
    WriteUseSites {
        annotation: String,
        sites: Vec<&'static str>,
    },
    Cast {
        ty: String,
    },
    AddElse,
    OptIn {
        name: String,
        marker: String,
    },
    Suppress {
        name: String,
        diagnostic: Diagnostic,
    },
    Move {
        set: String,
    },
}

/// Why a fix is not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    Uneditable,
    Unchecked,
    ChangesToday,
    AddsFinding,
    EndsNothing,
}
