//! Interned names. They are `Copy`, and compare and hash in constant time.

use std::cell::RefCell;
use std::fmt;

/// An identifier or a dotted package name. The root package is the empty name.
pub type Name = ustr::Ustr;

/// Without a limit, the parents of one long name would take memory in the square of its length.
const MAX_PARENT_PACKAGES: usize = 32;

/// The packages that contain this one, outermost first and without the root.
pub fn parent_packages(package: Name) -> impl Iterator<Item = Name> {
    let package = package.as_str();
    package.match_indices('.').take(MAX_PARENT_PACKAGES).map(|(end, _)| Name::from(&package[..end]))
}

/// The [`Name`] of a literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::name::Name> =
            std::sync::LazyLock::new(|| $crate::name::Name::from($text));
        *NAME
    }};
}

/// The [`ClassId`] of a literal such as `"kotlin.collections/Map.Entry"`, interned once.
#[macro_export]
macro_rules! class_id {
    ($text:literal) => {
        $crate::name::ClassId($crate::name!($text))
    };
}

/// Unlike `concat`, it allocates nothing for a name that is known.
fn joined(parts: [&str; 3]) -> Name {
    thread_local!(static BUFFER: RefCell<String> = const { RefCell::new(String::new()) });
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.extend(parts);
        Name::from(buffer)
    })
}

/// Names a class or type alias: the dotted package, a slash, and the dotted path of class names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub Name);

impl ClassId {
    pub fn new(package: &str, relative: &str) -> Self {
        Self(joined([package, "/", relative]))
    }

    /// A class inside a body. `tag` tells it from its namesakes, and is left out when it is shown.
    pub fn local(name: &str, tag: &str) -> Self {
        Self::new("<local>", &format!("{name}@{tag}"))
    }

    pub fn is_local(self) -> bool {
        self.0.as_bytes().first() == Some(&b'<')
    }

    pub fn is_anonymous(self) -> bool {
        self.is_local() && self.short_name().starts_with('@')
    }

    pub fn package(self) -> &'static str {
        self.parts().0
    }

    /// The path inside the package, such as `Map.Entry`.
    pub fn relative(self) -> &'static str {
        self.parts().1
    }

    /// The path inside the package, without the tag of a local class.
    pub fn display_name(self) -> std::borrow::Cow<'static, str> {
        let Some((name, rest)) = self.relative().split_once('@').filter(|_| self.is_local()) else {
            return self.relative().into();
        };
        let nested = rest.find('.').map_or("", |dot| &rest[dot..]);
        [if name.is_empty() { "<anonymous>" } else { name }, nested].concat().into()
    }

    pub fn short_name(self) -> &'static str {
        let relative = self.relative();
        relative.rsplit_once('.').map_or(relative, |(_, last)| last)
    }

    pub fn nested(self, name: &str) -> Self {
        Self(joined([self.0.as_str(), ".", name]))
    }

    pub fn outer(self) -> Option<Self> {
        let text = self.0.as_str();
        let last = text.bytes().rposition(|byte| byte == b'.' || byte == b'/')?;
        (text.as_bytes()[last] == b'.' && text.as_bytes().contains(&b'/')).then(|| Self(Name::from(&text[..last])))
    }

    fn parts(self) -> (&'static str, &'static str) {
        let text = self.0.as_str();
        text.bytes().position(|byte| byte == b'/').map_or(("", text), |slash| (&text[..slash], &text[slash + 1..]))
    }
}

/// The fully qualified name, as Kotlin code writes it.
impl fmt::Display for ClassId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            (package, _) if self.is_local() => write!(f, "{package}.{}", self.display_name()),
            ("", relative) => f.write_str(relative),
            (package, relative) => write!(f, "{package}.{relative}"),
        }
    }
}

impl fmt::Debug for ClassId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
