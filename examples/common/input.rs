//! Reading a file of lines, as people and their editors save them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::cli::Fallible;
use super::cluster;

/// Far more than any real input, and little enough to refuse at once.
const MAX_BYTES: u64 = 16 << 20;

/// The bytes of a file, or of stdin for `-`.
pub fn read_bytes(path: &Path) -> Fallible<Vec<u8>> {
    cluster::shared(|| read_here(path))
}

fn read_here(path: &Path) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    let (name, result) = match path.to_str() {
        Some("-") => ("the input".into(), read(&mut io::stdin())),
        _ => (path.to_string_lossy(), File::open(path).and_then(|mut file| read(&mut file))),
    };
    match result {
        Err(error) => Err(format!("cannot read {name}: {error}").into()),
        Ok(length) if length as u64 > MAX_BYTES => {
            Err(format!("{name} is longer than the limit of {} MiB", MAX_BYTES >> 20).into())
        }
        Ok(_) => Ok(bytes),
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark, with `\n` for every line end.
pub fn read_text(path: &Path) -> Fallible<String> {
    let bytes = read_bytes(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The lines that are not empty, trimmed, each with its number from 1.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// The start of `text` in quotes, fit for a message however long or strange it is.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(48).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < text.len() { "…" } else { "" })
}
