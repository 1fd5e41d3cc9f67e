//! What the name of a missing library tells of it.

use itertools::Itertools;

use crate::check::libraries::is_damaged;
use crate::view::{Layout, LibraryId};

/// The whole libraries whose names differ from this one only by the fewest last words, as `okio-jvm` does from `okio`.
pub fn closest(layout: &Layout, name: Option<&str>, among: &[LibraryId]) -> Vec<LibraryId> {
    let own = name.map(words).unwrap_or_default();
    let distance = |id: &LibraryId| {
        let other = words(&layout[*id].label);
        let is_related = own.iter().zip(&other).all(|(own, other)| own == other) && !is_damaged(&layout[*id]);
        (is_related && !own.is_empty() && !other.is_empty()).then(|| (*id, own.len().abs_diff(other.len())))
    };
    let closest = among.iter().filter_map(distance).min_set_by_key(|(_, distance)| *distance);
    closest.into_iter().map(|(id, _)| id).collect()
}

/// It has a version, so it is the library's name. Another, such as `nativeMain.klib`, may be part of any library.
pub fn is_published(name: &str) -> bool {
    name.split(['-', ':']).skip(1).any(is_version)
}

/// A package's first word such as `org` or `io`, which tells nothing of its library.
pub fn is_domain(word: &str) -> bool {
    word.len() <= 3
}

/// The start that the packages of one library have in common, such as `io.ktor` or `okio`.
pub fn vendor(package: &str) -> &str {
    let words = if package.split('.').next().is_some_and(is_domain) { 2 } else { 1 };
    package.match_indices('.').nth(words - 1).map_or(package, |(end, _)| &package[..end])
}

fn is_version(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}

/// Of a file name or coordinates, without the group, the version and all after it.
pub fn words(name: &str) -> Vec<&str> {
    let artifact = name.split(':').nth(1).unwrap_or_else(|| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    artifact.split('-').take_while(|word| !is_version(word)).collect()
}

/// The first coordinates or artifact in what a build tool has said.
pub fn named_library(reason: &str) -> Option<&str> {
    let words = reason.split(|letter: char| !letter.is_alphanumeric() && !"-_.:+".contains(letter));
    let is_library = |word: &&str| {
        word.split(':').filter(|part| !part.is_empty()).count() >= 3 && !word.starts_with(':')
            || [".jar", ".klib", ".aar"].iter().any(|suffix| word.ends_with(suffix))
    };
    words.map(|word| word.trim_end_matches(['.', ':'])).find(is_library)
}

#[cfg(test)]
mod tests {
    use super::{named_library, vendor, words};

    #[test]
    fn a_vendor_has_two_words_only_after_a_domain() {
        assert_eq!(["io.ktor.http", "okio.internal", "okio", "org"].map(vendor), ["io.ktor", "okio", "okio", "org"]);
    }

    #[test]
    fn a_library_is_known_by_its_file_or_its_coordinates() {
        for (reason, name) in [
            ("Could not resolve io.ktor:ktor-io:3.6.1.\nRequired by: project :a:b:c", Some("io.ktor:ktor-io:3.6.1")),
            ("Could not download ktor-io-3.6.1.klib (io.ktor:ktor-io:3.6.1)", Some("ktor-io-3.6.1.klib")),
            ("no compilation of `:a:b:c` produces its variant `jsApiElements`", None),
        ] {
            assert_eq!(named_library(reason), name);
            assert!(name.is_none_or(|name| words(name) == ["ktor", "io"]));
        }
    }
}
