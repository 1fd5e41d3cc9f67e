//! Keeps users' text from steering the terminal.

use std::borrow::Cow;

/// Control characters, those that reorder text, and the two others that XML forbids.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn replace_unsafe<'t>(text: &'t str, kept: &[char], replacement: fn(char) -> String) -> Cow<'t, str> {
    let is_replaced = |c: char| is_unsafe(c) && !kept.contains(&c);
    if !text.contains(is_replaced) {
        return Cow::Borrowed(text);
    }
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        if is_replaced(c) { result.push_str(&replacement(c)) } else { result.push(c) }
    }
    Cow::Owned(result)
}

/// As Kotlin and JSON both write it.
fn unicode_escape(c: char) -> String {
    format!("\\u{:04x}", u32::from(c))
}

/// Text for one line or one column.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, &[], unicode_escape)
}

pub fn printable_lines(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, &['\n', '\t'], unicode_escape)
}

/// An equal document that ends with a line break. JSON itself escapes only the first 32 control characters.
pub fn printable_json(json: &str) -> String {
    format!("{}\n", printable_lines(json.trim_end()))
}

/// Keeps every byte offset, so that ranges still apply.
pub(super) fn printable_source(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, &['\n', '\t'], |c| "?".repeat(c.len_utf8()))
}
