//! What the parsers have in common: decoding, lines, and quoting the input safely.

use std::borrow::Cow;

/// The most text that a parser takes: some 400,000 boards.
pub(crate) const MAX_BYTES: usize = 16 << 20;

/// After this many bad boards a text is surely something else, and the rest goes unread.
pub(crate) const MAX_ERRORS: usize = 10_000;

/// Reads UTF-8 or UTF-16. What is neither becomes U+FFFD, and so an error where it matters.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Without a byte-order mark, UTF-16 gives itself away by the zero half of an ASCII character.
    let unit_from: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes),
    };
    let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit_from));
    char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The lines and their numbers, from 1, whatever ends them, and without byte-order marks.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|line| line.trim_start_matches('\u{feff}')))
}

/// The start of `text` in quotes, fit for a message however long or strange it is.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(24).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < text.len() { "…" } else { "" })
}

/// The start of a message about line `line`.
pub(crate) fn line_prefix(line: &Option<usize>) -> String {
    line.map_or_else(String::new, |line| format!("line {line}: "))
}
