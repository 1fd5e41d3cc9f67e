//! The table of what differs between versions of the compiler and its Gradle plugin.

use std::ops::Range;

use super::Version;

pub(super) const V2_2_20: Version = Version::release(2, 2, 20);
pub(super) const V2_3: Version = Version::release(2, 3, 0);
pub(super) const V2_5: Version = Version::release(2, 5, 0);
pub(super) const FUTURE: Version = Version::release(u16::MAX, 0, 0);

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident $(($ticket:literal))?: $versions:expr,)*) => {
        /// Something that only some versions do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($(#[$doc])* $name,)*
        }

        impl Rule {
            pub fn versions(self) -> Range<Version> {
                match self {
                    $(Self::$name => $versions,)*
                }
            }

            /// If it is a defect, its number in Kotlin's issue tracker.
            pub fn ticket(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => [$($ticket)?].into_iter().next(),)*
                }
            }
        }
    };
}

rules! {
    K2: Version::release(2, 0, 0).dev()..FUTURE,
    Flag: V2_2_20.dev()..FUTURE,
    /// A shared test source set sees the `internal` declarations of main code.
    Friends: V2_3.dev()..FUTURE,
    /// The plugin passes a friend again to the source sets below the one that has it.
    RepeatedFriends("KT-89391"): V2_3.dev()..V2_5.beta(2),
    /// The plugin gives no dependencies to a shared source set that has a single compilation.
    BareSingleTarget("KT-82288"): V2_2_20.dev()..V2_5.beta(1),
    /// The plugin gives platform libraries only to the topmost main source set of each set of Native targets.
    WithholdsNativeLibraries("KT-82417"): V2_2_20.dev()..V2_5.beta(1),
    /// The plugin does not pass a module's own commonized cinterops.
    WithholdsOwnCinterops: V2_2_20.dev()..Version::release(2, 4, 20).dev(),
    /// The plugin resolves metadata for `androidMain`, which several variants compile.
    ResolvesAndroidLeaves("KT-82288"): V2_2_20.dev()..V2_5.beta(1),
    /// The flag does not always work with Gradle's configuration cache.
    FailsWithConfigurationCache("KT-88192"): V2_2_20.dev()..V2_5.beta(1),
    /// A shared source set whose dependencies are all jars reads them, and the JDK.
    JarFallback: V2_5.beta(1)..FUTURE,
    /// So does one that has a jar beside its klibs.
    JarsBesideKlibs: V2_5.beta(2)..FUTURE,
    /// Pairing also takes what platform code looks up, and all that the signatures of shared code's classes lead to.
    DeepPairing: V2_5.beta(1)..FUTURE,
    /// A pair that differs crashes the compiler instead of being reported.
    MismatchCrashes: V2_2_20.dev()..V2_5.beta(1),
    /// A Java field does not pair with itself.
    FailsOnJavaFields("KT-89762"): V2_5.beta(1)..V2_5.beta(2),
    /// Pairing fails on an inner class whose members take its outer class's type parameters.
    FailsOnGenericInnerClasses("KT-89341"): V2_2_20.dev()..V2_5.beta(2),
    /// Pairing fails on a class that lists a generic supertype before a subtype of it.
    FailsOnRepeatedSupertypes("KT-89461"): V2_2_20.dev()..V2_5.beta(2),
    /// The compiler crashes if platform code replaces a library's class.
    FailsOnReplacedClasses("KT-89466"): V2_2_20.dev()..V2_5.beta(2),
    /// The compiler crashes on a shared test class that inherits an internal member.
    FailsOnInheritedInternals("KT-88721"): V2_3.dev()..V2_5.beta(1),
    /// On the JVM, a shared source set does not see the packages of the target's classpath either.
    HidesPlatformPackages: V2_5.beta(1)..V2_5.beta(2),
    /// Under the flag, each declared type needs all its supertypes. Omitted arguments and SAM conversions are
    /// checked too.
    ChecksDeclaredSupertypes: V2_5.beta(2)..FUTURE,
    /// An external class of shared web code may not extend `JsAny`.
    RejectsJsAnySupertype("KT-89770"): V2_2_20.dev()..V2_5.beta(2),
    /// An `actual` class may not inherit default arguments from a dependency.
    FailsOnInheritedDefaults("KT-88769"): V2_2_20.dev()..V2_5.beta(1),
    /// `@JvmStatic` in shared code is not recognised.
    IgnoresCommonJvmStatic("KT-88770"): V2_2_20.dev()..V2_5.beta(1),
}
