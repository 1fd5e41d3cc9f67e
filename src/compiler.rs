//! What depends on the version of the compiler. `tools/referee versions` measures it.

use std::fmt;
use std::str::FromStr;

/// A pre-release counts as its release.
type Release = [u32; 3];

const FIRST_WITH_FLAG: Release = [2, 2, 20];
const FIRST_WITH_FRIENDS: Release = [2, 3, 0];
const FIRST_WITH_JAR_FALLBACK: Release = [2, 5, 0];
const FIRST_WITH_C_ENUM_DEFECT: Release = [2, 5, 0];
const NEWEST_MEASURED: Release = [2, 5, 0];

/// A version of Kotlin that has the flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiler {
    name: String,
    release: Release,
}

impl Compiler {
    /// The project's own version if that has the flag, and else the newest measured.
    pub fn of_project(version: Option<&str>) -> Self {
        version.and_then(|version| version.parse().ok()).unwrap_or_else(Self::newest_measured)
    }

    pub fn newest_measured() -> Self {
        Self { name: dotted(NEWEST_MEASURED), release: NEWEST_MEASURED }
    }

    pub fn is_measured(&self) -> bool {
        self.release <= NEWEST_MEASURED
    }

    /// Whether a shared test source set sees the `internal` declarations of main code.
    pub fn has_friends(&self) -> bool {
        self.release >= FIRST_WITH_FRIENDS
    }

    /// Whether a shared source set whose dependencies are all jars reads them, and the JDK.
    pub fn has_jar_fallback(&self) -> bool {
        self.release >= FIRST_WITH_JAR_FALLBACK
    }

    /// Whether Native fails on a commonized C enum that shared code can reach.
    pub fn fails_on_c_enums(&self) -> bool {
        self.release >= FIRST_WITH_C_ENUM_DEFECT
    }
}

impl FromStr for Compiler {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let numbers = name.split('-').next().unwrap_or_default().split('.').map(str::parse);
        let release = match numbers.collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[major, minor, patch]) => [major, minor, patch],
            _ => return Err(format!("expected a version such as {}", dotted(NEWEST_MEASURED))),
        };
        if release < FIRST_WITH_FLAG {
            return Err(format!("Kotlin has the flag since {}", dotted(FIRST_WITH_FLAG)));
        }
        Ok(Self { name: name.to_owned(), release })
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn dotted([major, minor, patch]: Release) -> String {
    format!("{major}.{minor}.{patch}")
}
