//! The codes of findings, and what each silent change says. A code's comment is what `explain` prints, and a test holds
//! `docs/findings.md` to it.

use serde::{Deserialize, Serialize};

use super::message::messages;

macro_rules! codes {
    ($($(#[doc = $line:literal])* $code:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::EnumIter, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Code {
            $($(#[doc = $line])* $code,)*
        }

        impl Code {
            pub fn name(self) -> &'static str {
                self.into()
            }

            /// Lines of Markdown: what happens, an example, and what to do.
            pub fn explanation(self) -> impl Iterator<Item = &'static str> {
                let lines: &[&str] = match self {
                    $(Self::$code => &[$($line),*],)*
                };
                lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line))
            }
        }
    };
}

codes! {
    /// Shared code uses something that only a dependency's platform code declares.
    ///
    /// ```kotlin
    /// // lib/jvmMain and lib/jsMain
    /// class Printer
    /// // app/commonMain
    /// fun start() = Printer() // Unresolved with the flag.
    /// ```
    ///
    /// Declare it in the library's shared code, as `expect class Printer()` with an `actual` on every target, or move
    /// the use into a platform source set. The parentheses matter: an `expect class` without them has no constructor.
    UnresolvedReference,

    /// The name still resolves, but the common declaration does not allow the use. Typical causes are a constructor,
    /// supertype, default argument, `operator` modifier or wider visibility that only the `actual` has. Add it to the
    /// `expect`, or move the use into a platform source set.
    ///
    /// ```kotlin
    /// // lib/commonMain; each actual class has a default constructor
    /// expect class Lock
    /// // app/commonMain
    /// val lock = Lock() // With the flag, the class has no constructor.
    /// ```
    ///
    /// The code also covers every other way in which the flag fails a build:
    ///
    /// - the compiler's checks on expressions and declarations, and those of the serialization and Compose plugins;
    /// - a new warning, where it counts as an error;
    /// - a metadata compilation that the flag makes necessary, as the target `metadata`;
    /// - a library class that the compiler cannot pair with the platform's;
    /// - a known defect of the compiler or its Gradle plugin, with its ticket and the version that fixes it.
    NewError,

    /// The overload that wins today is declared only in platform code, so another takes over. Both builds succeed.
    ///
    /// ```kotlin
    /// // lib/commonMain
    /// fun describe(value: Any) = "common"
    /// // lib/jvmMain
    /// fun describe(value: String) = "platform"
    /// // app/commonMain
    /// val text = describe("") // On the JVM, "platform" today and "common" with the flag.
    /// ```
    ///
    /// Compare the two declarations. To keep today's behaviour, give the platform overload an `expect`, or call it from
    /// a platform source set.
    ///
    /// Two callees also differ if only the bound of a type parameter does, or if they are members of unrelated classes.
    /// An override that only the platform has is the same callee, since the call reaches it either way.
    OverloadShift,

    /// After resolving a call to a common declaration, the compiler links it to the first platform declaration with the
    /// same name, receiver and parameters. It ignores the return type, the visibility and `DeprecationLevel.HIDDEN`, so
    /// a twin that a library keeps for binary compatibility can win.
    ///
    /// On the JVM, `emptyList<Int>().max()` throws `NoSuchElementException` today. With the flag it reaches a hidden
    /// `max` that returns null. Call a function that has no twin, such as `maxOrNull()`, or make the call from a
    /// platform source set.
    ///
    /// ```kotlin
    /// // app/commonMain
    /// fun highest(scores: List<Int>) = scores.max() // On the JVM, linked to the twin with the flag.
    /// ```
    LinkShift,

    /// A class that only platform code declares hides another of the same name today. With the flag the name means the
    /// other one, in a signature, a supertype, `is`, `as`, `catch`, `::class` or an annotation.
    ///
    /// ```kotlin
    /// // lib/jvmMain
    /// class Regex
    /// // app/commonMain, with `import lib.*`
    /// fun isPattern(value: Any) = value is Regex // On the JVM, lib.Regex today and kotlin.text.Regex with the flag.
    /// ```
    ///
    /// If the new meaning is the one that you want, import it by name. Otherwise give today's class an `expect`, or
    /// move the use into a platform source set.
    ClassShift,

    /// An annotation on a property goes to the parameter, the property or the field, depending on its `@Target`. With
    /// the flag the compiler reads the `@Target` of the `expect` annotation instead of the platform's.
    ///
    /// ```kotlin
    /// // lib/commonMain; on the JVM it is an alias of Gson's SerializedName
    /// expect annotation class JsonName(val value: String)
    /// // app/commonMain
    /// class User(@JsonName("user_name") val name: String) // With the flag, it leaves the field and Gson writes "name".
    /// ```
    ///
    /// Write today's use-site target, as in `@field:JsonName`, or give the `expect` the platform's `@Target`.
    AnnotationShift,

    /// A declaration whose types are all written gets another binary signature or visibility.
    ///
    /// ```kotlin
    /// // lib/commonMain; on the JVM, Real is Double, and Screen has a protected onCleared
    /// expect class Real
    /// expect open class Screen()
    /// // app/commonMain
    /// fun sum(vararg values: Real) {} // A DoubleArray today, and an Array<out Real> with the flag.
    /// class Home : Screen() { override fun onCleared() {} } // Protected today, and public with the flag.
    /// ```
    ///
    /// Callers that are compiled already no longer link to the `vararg` function, so compile them again or take a
    /// `List`. On an override, write the visibility.
    ///
    /// The code also covers a class that the all-open or no-arg plugin passes over with the flag, and a constructor of the
    /// no-arg plugin, which becomes synthetic.
    SignatureChange,

    /// The compiler compares `Double` and `Float` values as numbers only where it knows their type. Elsewhere it calls
    /// `equals` or `compareTo`, for which NaN equals itself and `-0.0` is less than `0.0`. In the same way, a data
    /// class hashes the elements of a property only if it is known to be an array.
    ///
    /// ```kotlin
    /// // lib/commonMain; on the JVM it is an alias of Double
    /// expect class Real
    /// // app/commonMain
    /// fun same(a: Real, b: Real) = a == b // For NaN, false today and true with the flag.
    /// ```
    ///
    /// Compare in an `expect` function, whose `actual` knows the type. For an array, write `hashCode` yourself.
    ///
    /// Smart casts to two different number classes are also compared by value only where both are known. Otherwise they
    /// are never equal.
    ComparisonChange,

    /// Where Kotlin needs a value and Java may give null, the compiler adds a check that throws. With the flag it
    /// believes the `expect` instead, so the null goes on and fails later, or never.
    ///
    /// ```kotlin
    /// // lib/commonMain; on the JVM it is an alias of java.net.URI
    /// expect class Address { fun getHost(): String }
    /// // app/commonMain
    /// fun host(address: Address): String = address.getHost() // Without a host, throws today and returns null with the flag.
    /// ```
    ///
    /// Make the type nullable in the `expect`, or make sure that the Java code never gives null. The JDK classes behind
    /// the standard library's own `expect` classes, such as `StringBuilder`, keep their promises and get no warning.
    ///
    /// The reverse happens to a lambda that implements such an alias of a Java interface: with the flag it throws if Java
    /// gives it null.
    NullCheckChange,

    /// An integer literal takes its class from the values beside it. An `expect` class does not tell that it is a number, so
    /// with the flag the literal is an `Int`.
    ///
    /// ```kotlin
    /// // lib/commonMain; on the JVM it is an alias of Long
    /// expect class Count
    /// // app/commonMain
    /// fun orZero(count: Count?): Any = count ?: 0 // A Long today, and an Int with the flag.
    /// ```
    ///
    /// Give the literal its class, as in `0L`, or make the value in an `expect` function.
    LiteralChange,

    /// A type is inferred from classes whose platform versions have more supertypes, or from a call that shifts.
    ///
    /// ```kotlin
    /// // lib/commonMain; on the JVM both actual classes are also Serializable
    /// expect class Card() : Payment
    /// expect class Cash() : Payment
    /// // app/commonMain
    /// fun payment(online: Boolean) = if (online) Card() else Cash() // On the JVM, Any today and Payment with the flag.
    /// ```
    ///
    /// A public declaration then has another binary signature, and a reified type argument gives another class at run
    /// time. Write the type out.
    ///
    /// A reified argument that only stops being a Java platform type is a note, if the callee may hand it to `typeOf`.
    InferenceChange,

    /// The same for a local variable. Whatever follows from it, such as a shifted call, is a finding of its own.
    ///
    /// ```kotlin
    /// // app/commonMain
    /// fun row() { val cells = listOf("total", 9) } // On the JVM, the elements are no longer Serializable.
    /// ```
    LocalInferenceChange,

    /// The code fails on a target today and compiles with the flag. It needs nothing.
    ///
    /// ```kotlin
    /// // lib/commonMain
    /// fun warn(message: String?) {}
    /// // lib/jvmMain
    /// fun warn(cause: Throwable?) {}
    /// // app/commonMain
    /// fun check() = warn(null) // On the JVM, ambiguous today.
    /// ```
    FixedError,
}

messages! {
    OnChange:
    OtherCallee(name) => "{name} resolves to another declaration",
    GivesWay(old, new) => "{old} gives way to {new}",
    OtherReceiver(name) => "{name} is called on another implicit receiver",
    Twin(callee) => "{callee} is linked to a platform twin",
    OtherClass(old, new) => "this name means {new} instead of {old}",
    OtherType(name, old, new) => "the type of {name} changes from {old} to {new}",
    OtherReifiedType(callee, old, new) => "the reified type argument of {callee} changes from {old} to {new}",
    ComparedByMethod(ty, method, number) => "a {ty} is compared by {method} instead of as a {number} number",
    ComparedAsNumber(ty, method, number) => "a {ty} is compared as a {number} number instead of by {method}",
    HashesIdentity(array) => "the generated `hashCode` uses the identity of the array {array} instead of its elements",
    HashesElements(array) => "the generated `hashCode` uses the elements of the array {array} instead of its identity",
    OtherVararg(name, old, new) => "the type of the vararg {name} changes from {old} to {new}",
    OtherVisibility(member, old, new) => "the override {member} is {new} instead of {old}",
    OtherLanding(annotation, old, new) => "{annotation} lands on {new} instead of {old}",
    NullUnchecked(source) => "a value from {source} is no longer checked for null",
    OtherLiteral(old, new) => "this literal is of the class {new} instead of {old}",
    SetterChecks(property) => "the setter of {property} throws if it is given null",
    CallbackChecks(interface) => "a lambda that implements {interface} throws if it is given null",
    FieldStaysPrivate(annotation) => "{annotation} no longer makes the field public",
    StaysFinal(class) => "the all-open plugin no longer opens {class}",
    LosesConstructor(class) => "the no-arg plugin no longer gives {class} a constructor",
    SyntheticConstructor(class) => "the constructor that the no-arg plugin gives {class} becomes synthetic",
    ReadOnlyReference(property) => "a reference to {property} is read-only",
}

impl OnChange {
    /// What can go wrong and what to do, if that is the same wherever the change occurs.
    pub fn guidance(&self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::OtherCallee(_)
            | Self::GivesWay(..)
            | Self::Twin(_)
            | Self::OtherType(..)
            | Self::OtherReifiedType(..) => return None,
            Self::OtherReceiver(_) => (
                "The closer receiver has this member only in its platform code.",
                "Name the receiver with `this@label`, and add the member to its `expect` if it is the closer one.",
            ),
            Self::OtherClass(..) => (
                "Today a declaration that only platform code has hides the other one.",
                "If the new meaning is right, import it by name, which wins under both schemes. Otherwise give today's declaration an `expect`, or move the use into a platform source set.",
            ),
            Self::ComparedByMethod(..) | Self::ComparedAsNumber(..) => (
                "The two differ for NaN and for negative zero. Only a type that shared code knows as a `Double` or a `Float` is compared as a number.",
                "Compare in an `expect` function, whose `actual` knows the type, or make sure that neither value occurs.",
            ),
            Self::HashesIdentity(_) | Self::HashesElements(_) => (
                "Shared code no longer knows whether the property is an array. `equals` compares its identity either way.",
                "Write `hashCode` yourself if anything depends on its value.",
            ),
            Self::OtherVararg(..) => (
                "Shared code no longer knows that the element is a primitive type. The binary signature changes, so callers that are compiled already fail to link.",
                "Take a `List` instead, or compile all callers again.",
            ),
            Self::OtherVisibility(..) => (
                "An override takes its visibility from the member that shared code sees, and that member differs or is only in platform code.",
                "Write the visibility.",
            ),
            Self::OtherLanding(..) => (
                "The place follows the `@Target` of the `expect` annotation instead of the platform's. A library that reads it by reflection may no longer find it.",
                "Write today's use-site target, or give the `expect` annotation the platform's `@Target`.",
            ),
            Self::OtherLiteral(..) => (
                "Boxed numbers of two classes are never equal, and a cast of one to the other's class fails.",
                "Give the literal its class, as in `1L`, or make the value in an `expect` function.",
            ),
            Self::SetterChecks(_) => (
                "The variable had a Java platform type, which allows null. Only Java code can still pass one.",
                "Write the variable's type.",
            ),
            Self::CallbackChecks(_) => (
                "Java may pass null where the `expect` promises a value. Today the lambda runs; with the flag it throws at once.",
                "Make the parameter nullable in the `expect`, or make sure that the Java code never passes null.",
            ),
            Self::FieldStaysPrivate(_) => (
                "The compiler sets the field's visibility before it learns that the annotation stands for `@JvmField`.",
                "Write `@kotlin.jvm.JvmField`, which shared code can use.",
            ),
            Self::StaysFinal(_) | Self::LosesConstructor(_) => (
                "The plugin's annotation is only on the `actual` of a supertype or of an annotation, which shared code no longer sees.",
                "Put that annotation on the class, or on the `expect`.",
            ),
            Self::SyntheticConstructor(_) => (
                "Shared code no longer sees the Java annotation that prevents this. Java code cannot call a synthetic constructor, and some libraries skip it.",
                "Write a constructor without parameters if anything depends on that.",
            ),
            Self::ReadOnlyReference(_) => (
                "Only platform code lets it be set, so the reference is no longer a `KMutableProperty`.",
                "Make it a `var` in the `expect` if anything sets it through the reference.",
            ),
            Self::NullUnchecked(_) => (
                "Java may return null where the `expect` promises a value. Today that throws here; with the flag the null goes on.",
                "Make the type nullable in the `expect`, or make sure that the Java code never gives null.",
            ),
        })
    }
}
