//! Turns a file's bytes into the text that spans refer to, and offsets into lines and columns.

/// Decodes UTF-8 lossily, drops a byte order mark, and makes every line end with LF, as the compiler does.
pub fn normalize(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// Where offsets of the normalised text are in the bytes that it was made from. They must be sorted.
pub fn raw_offsets(bytes: &[u8], offsets: impl IntoIterator<Item = u32>) -> impl Iterator<Item = usize> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let (mut raw, mut normalised) = (bytes.len() - text.len(), 0);
    let units = text.utf8_chunks().flat_map(|chunk| {
        let invalid =
            (!chunk.invalid().is_empty()).then(|| (chunk.invalid().len(), char::REPLACEMENT_CHARACTER.len_utf8()));
        chunk.valid().bytes().map(|_| (1, 1)).chain(invalid)
    });
    let mut units = units.peekable();
    offsets.into_iter().map(move |offset| {
        loop {
            // The LF of a CRLF belongs to the line end that its CR began.
            let ends_pair = bytes[raw..].starts_with(b"\n") && bytes[..raw].ends_with(b"\r");
            let Some((length, counted)) = units.next_if(|_| normalised < offset as usize || ends_pair) else {
                return raw;
            };
            raw += length;
            normalised += if ends_pair { 0 } else { counted };
        }
    })
}

#[derive(Debug, PartialEq, Eq)]
pub struct LineIndex {
    starts: Vec<u32>,
    lines: usize,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let later_starts = text.match_indices('\n').map(|(newline, _)| newline as u32 + 1);
        let starts: Vec<u32> = std::iter::once(0).chain(later_starts).collect();
        let lines = starts.len() - usize::from(text.is_empty() || text.ends_with('\n'));
        Self { starts, lines }
    }

    /// The line and the column in UTF-16 units, both from 1.
    pub fn position(&self, text: &str, offset: u32) -> (u32, u32) {
        let line = self.starts.partition_point(|&start| start <= offset);
        let before = &text[self.starts[line - 1] as usize..text.floor_char_boundary(offset as usize)];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        (line as u32, units as u32 + 1)
    }

    /// The number of lines. A final line break starts none.
    pub fn lines(&self) -> usize {
        self.lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_marks_line_ends_and_bad_bytes() {
        assert_eq!(normalize(b"\xef\xbb\xbfa\r\nb\rc\n\xff"), "a\nb\nc\n\u{fffd}");
    }

    #[test]
    fn offsets_lead_back_to_the_bytes() {
        let bytes = b"\xef\xbb\xbfa\r\n\xffb\nc";
        assert_eq!(Vec::from_iter(raw_offsets(bytes, [0, 1, 2, 5, 7, 8])), [3, 4, 6, 7, 9, 10]);
    }

    #[test]
    fn columns_count_utf16_units() {
        let text = "a\n\u{1f600}\u{e9}x\n";
        let index = LineIndex::new(text);
        assert_eq!(index.position(text, 0), (1, 1));
        assert_eq!(index.position(text, 8), (2, 4));
        assert_eq!(index.position(text, text.len() as u32), (3, 1));
    }

    #[test]
    fn a_final_line_break_starts_no_line() {
        assert_eq!(["", "a", "a\n", "a\nb"].map(|text| LineIndex::new(text).lines()), [0, 1, 1, 2]);
    }
}
