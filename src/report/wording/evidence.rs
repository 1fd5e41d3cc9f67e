//! Why a change is harmless, or what can go wrong.

use itertools::Itertools;

use super::{first_of, fixed, sentences};
use crate::finding::{Audience, Evidence, Exit, Ground, Mismatch, Source, Stop};

sentences!(Evidence {
    Self::Of(change) => ("{}", change.guidance().unwrap_or_default().0),
    Self::Grade(ground) => ("{ground}"),
    Self::FromCall(callee) if callee == "<init>" => (
        "Its value comes from a constructor call, which resolves to another declaration or has another type."
    ),
    Self::FromCall(callee) => (
        "Its value comes from `{callee}`, which resolves to another declaration or has another type."
    ),
    Self::FromSupertypes => (
        "It is inferred from types that differ in platform code, as when an `actual` class has more supertypes."
    ),
    Self::Audience(Audience::RunTime) => ("The program sees another class at run time."),
    Self::Audience(Audience::Public) => (
        "The public API changes, and with it the binary signature and what an iOS framework exports."
    ),
    Self::Audience(Audience::Module) => ("The public API does not change."),
    Self::Audience(Audience::Local) => ("What follows from it is reported on its own."),
    Self::Reaches { chain, code, path, line } => (
        "It reaches `{}`: {} at {path}:{line}.",
        chain.join("` → `"), code.name()
    ),
    Self::NeedsMetadata => (
        "With the flag, tests and dependants need this source set's metadata compilation, which sees only the common \
         declarations."
    ),
    Self::ConstantOnPlatform => ("It is `const` only on the platform. An `expect` has no value, so it cannot be."),
    Self::OnePlatform { set } => (
        "`{set}` is compiled for one platform, but with the flag it is common code all the same."
    ),
    Self::NoCommonApi(library) => ("It gets no metadata klib of {library}."),
    Self::NoMetadata { set, is_disabled: true } => ("{set} has no metadata klib, because the build does not compile one."),
    Self::NoMetadata { set, is_disabled: false } => (
        "{set} has no metadata klib, because it has one target, or only the JVM and Android."
    ),
    Self::DeclaredByTargets => ("Only the targets depend on it, and shared code no longer sees their dependencies."),
    Self::DeclaredOnlyIn(places) => ("It is declared only in {}.", places.join(", ")),
    Self::CompilerDefect(compiler) => ("This is a defect of Kotlin {compiler}."),
    Self::Withheld(lapse) => ("Note that with the flag, {lapse}; {}.", fixed(lapse.defect.rule())),
    Self::Way(stops) => ("This use reaches it through {}.", stops.iter().join(" → ")),
    Self::Unpaired(mismatch) => ("{mismatch}"),
    Self::Sources { common, platform } if common == platform => ("It is declared in {common}."),
    Self::Sources { common, platform } => ("The common class is in {common}, and the platform's in {platform}."),
    Self::Jars { set, jars } => (
        "`{set}` sees the JDK and every Java class of the target because it gets {}.",
        first_of(jars)
    ),
    Self::PairsEveryMember => ("The compiler checks every member, used or not, and names no place."),
});

sentences!(Ground {
    Self::NewCalleeNotFound => ("The new callee's code for this target was not found."),
    Self::NewCalleeThrows => ("The new callee does nothing but throw."),
    Self::OldCalleeForwards => ("Today's callee only forwards to the new one."),
    Self::NewCalleeForwards => ("The new callee only forwards to today's."),
    Self::BothForward => ("Both callees only forward to the same code."),
    Self::TwinForwards => ("One of the twins only forwards to the other."),
    Self::TwinHasSameCode => ("The twins make the same calls with the same arguments."),
    Self::ResultUnused => ("Both run the same code and differ only in their result, which is not used here."),
    Self::NeitherForwards => ("Neither callee merely forwards to the other, so they may behave differently."),
    Self::CodeUnreadable => ("The callees' code cannot be read here, so they may behave differently."),
    Self::TwinReturns { is_hidden, actual, expected } => (
        "{} returns `{actual}` where the code expects `{expected}`.",
        twin(*is_hidden)
    ),
    Self::TwinIsSeparate { is_hidden } => ("{} is a separate function that may behave differently.", twin(*is_hidden)),
    Self::PrintsIdentity => ("The new callee prints the array's identity, not its characters."),
    Self::ViewBecomesCopy => ("A live view becomes a copy."),
    Self::PrintsTheSame => ("Both print the same text."),
    Self::SameMessage => ("Both give the same message."),
    Self::SameMessageAndCause => ("Both give the same message and cause."),
    Self::AddsTheSame => ("Both add the same text."),
    Self::RemovesTheSame => (
        "Both remove the same element, and the new callee also runs on older Android versions and JDKs."
    ),
    Self::SuppressesTheSame => ("Both add the exception. Adding one to itself, which throws today, is ignored."),
    Self::SameEffect => ("Both are the standard library's, and have the same effect."),
});

sentences!(Stop {
    Self { class, exit: Exit::Itself } => ("`{class}`"),
    Self { class, exit: Exit::Constructor } => ("a constructor of `{class}`"),
    Self { class, exit: Exit::Member(name) } => ("`{class}.{name}`"),
    Self { class, exit: Exit::Supertype } => ("a supertype of `{class}`"),
    Self { class, exit: Exit::Subclass } => ("a subclass of `{class}`"),
    Self { class, exit: Exit::Alias } => ("the alias `{class}`"),
    Self { class, exit: Exit::JvmMembers } => ("the members of `{class}` on the JVM"),
});

sentences!(Mismatch {
    Self::Missing(member) => ("The platform's class has no `{member}`."),
    Self::OtherSignature(member) => ("No platform member has the signature of `{member}`."),
    Self::Ambiguous { member, rivals: [first, second] } => ("`{member}` matches both `{first}` and `{second}`."),
    Self::NoSetter(member) => ("The platform's `{member}` has no setter."),
    Self::OuterParameter(member) => ("`{member}` takes a type parameter of the outer class."),
    Self::RepeatedSupertype(member) => ("It inherits `{member}` from a supertype, and again from a later one."),
    Self::RepeatedFriend(member) => ("Two test source sets each load it, and it inherits `{member}` from a library."),
    Self::WithoutAny(member) => (
        "On the platform its companion has no supertype, as that of a C enum, and so no `{member}`."
    ),
    Self::HiddenSupertype { class } => ("Its supertype `{class}` is in none of this module's dependencies."),
    Self::HiddenTarget { class } => (
        "There it is an alias of `{class}`, which none of this module's dependencies has."
    ),
    Self::NestedInAlias { alias } => ("On the platform `{alias}` is an alias, so what is nested in it is paired twice."),
    Self::Replaced => ("This module's platform code declares a class of the same name."),
    Self::OtherHeader => ("The platform's class differs in its kind, modifiers, type parameters or supertypes."),
    Self::OtherMember(member) => ("The platform's `{member}` has another result or other modifiers."),
});

sentences!(Source {
    Self::Named { name, through } if through.is_empty() => ("{name}"),
    Self::Named { name, through } => ("{name} (through {})", through.join(" → ")),
    Self::Output { module, set } => ("the classes of {module} {set}"),
});

fn twin(is_hidden: bool) -> &'static str {
    if is_hidden { "The hidden twin" } else { "The twin" }
}
