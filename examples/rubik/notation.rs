//! Turns as cubers write them.

use crate::common::input::quoted;

/// A turn is three times its face, plus its quarters less one.
pub const TURNS: usize = 18;
const FACES: [char; 6] = ['U', 'D', 'R', 'L', 'F', 'B'];
const PRIMES: [char; 4] = ['\'', '’', '‘', '′'];

pub fn spelt(turns: &[usize]) -> String {
    let name = |turn: &usize| format!("{}{}", FACES[turn / 3], ["", "2", "'"][turn % 3]);
    turns.iter().map(name).collect::<Vec<_>>().join(" ")
}

pub fn parse(text: &str) -> Result<Vec<usize>, String> {
    let mut turns = Vec::new();
    for mut word in text.split_whitespace() {
        while let Some(first) = word.chars().next() {
            // A token runs up to the next face.
            let rest = &word[first.len_utf8()..];
            let (suffix, later) = rest.split_at(rest.find(FACES).unwrap_or(rest.len()));
            let quarters = match suffix.strip_suffix(PRIMES) {
                _ if suffix.is_empty() => Some(1),
                None if suffix == "2" => Some(2),
                Some("2") => Some(2),
                Some("") => Some(3),
                _ => None,
            };
            let Some((face, quarters)) = FACES.iter().position(|&face| face == first).zip(quarters)
            else {
                let token = quoted(&word[..word.len() - later.len()]);
                return Err(format!(
                    "{token} is no turn; write U, D, R, L, F or B, alone or with ' or 2"
                ));
            };
            turns.push(3 * face + quarters - 1);
            word = later;
        }
    }
    Ok(turns)
}
