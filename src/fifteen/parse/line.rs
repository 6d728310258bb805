//! Cuts one line of text into rows and cells.

use crate::fifteen::BoardError;
use crate::fifteen::error::Fault;
use crate::util::text::quoted;

const MAX_LINE_BYTES: usize = 4096;
const BARS: [char; 4] = ['|', '│', '┃', '║'];

#[derive(Clone)]
pub(super) struct Row<'text> {
    pub(super) line: usize,
    pub(super) text: &'text str,
    /// An empty string is an empty cell between bars.
    pub(super) cells: Vec<&'text str>,
}

pub(super) enum Line<'text> {
    Empty,
    /// A comment or a drawn border, which neither adds to a grid nor ends it.
    Ignored,
    /// Words: a title if it stands where one can, and otherwise this error.
    Prose(BoardError),
    Bad(BoardError),
    /// Several rows, or more cells than any row has.
    Whole(Vec<Row<'text>>),
    Row(Row<'text>),
}

impl<'text> Line<'text> {
    pub(super) fn read(number: usize, line: &'text str) -> Self {
        let text = line.split('#').next().unwrap_or_default().trim();
        if text.len() > MAX_LINE_BYTES {
            return Self::Bad(Fault::LineTooLong(MAX_LINE_BYTES).on_line(number));
        }
        // A spreadsheet saves an empty row as its separators alone.
        if line.chars().all(|letter| letter.is_whitespace() || matches!(letter, ',' | ';')) {
            return Self::Empty;
        }
        if text.chars().all(is_drawing) {
            return Self::Ignored;
        }
        let mut rows = split_rows(number, text);
        let cells = || rows.iter().flat_map(|row| &row.cells);
        if let Some(word) = cells().find(|cell| is_word(cell))
            && 2 * cells().filter(|cell| cell.contains(char::is_alphabetic)).count()
                >= cells().count()
        {
            return Self::Prose(Fault::NotATile(quoted(word)).on_line(number));
        }
        // What follows sixteen tiles is one number, and no row of digits.
        for row in rows.iter_mut().take_while(|row| row.cells.len() != 16) {
            spell_out(&mut row.cells);
        }
        match rows.len() {
            0 => Self::Ignored,
            1 if rows[0].cells.len() <= 8 => Self::Row(rows.remove(0)),
            _ => Self::Whole(rows),
        }
    }
}

fn is_drawing(letter: char) -> bool {
    letter.is_whitespace() || "+-=|_*~:,[](){}`".contains(letter) || ('─'..='╿').contains(&letter)
}

/// Whether `text` is more like a word than like tiles with a slip of the finger.
fn is_word(text: &str) -> bool {
    let letters = text.chars().filter(|letter| letter.is_alphabetic());
    letters.clone().any(|letter| !letter.is_ascii_hexdigit() && !matches!(letter, 'x' | 'X'))
        && letters.count() >= text.chars().filter(char::is_ascii_digit).count()
}

fn split_rows(line: usize, text: &str) -> Vec<Row<'_>> {
    let has_words = |text: &&str| words(text).next().is_some();
    let mut rows = Vec::new();
    for part in text.split('/').filter(has_words) {
        // These split rows where they stand between several tiles, and otherwise cells.
        let groups = part
            .split(|letter| ";])}".contains(letter) || BARS.contains(&letter))
            .filter(has_words);
        let is_row = |group: &str| {
            words(group).nth(1).is_some()
                || words(group).any(|word| word.len() > 2 && word.is_ascii())
        };
        if groups.clone().count() > 1 && groups.clone().any(is_row) {
            rows.extend(groups.map(|text| Row { line, text, cells: words(text).collect() }));
        } else {
            rows.push(Row { line, text: part, cells: cells_of(part) });
        }
    }
    rows
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |letter: char| {
        letter.is_whitespace() || ",;:[](){}\"'".contains(letter) || BARS.contains(&letter)
    };
    text.split(is_separator).filter(|word| !word.is_empty())
}

fn cells_of(row: &str) -> Vec<&str> {
    let row = row.trim();
    let inside = row.strip_prefix(BARS).and_then(|row| row.strip_suffix(BARS)).unwrap_or(row);
    let cells = inside.split(BARS).map(|cell| words(cell).collect::<Vec<_>>());
    cells.flat_map(|words| if words.is_empty() { vec![""] } else { words }).collect()
}

/// Splits a row that is one word into its tiles: a character each, or two digits each.
fn spell_out(cells: &mut Vec<&str>) {
    let [word] = cells[..] else { return };
    if word.is_ascii() && !is_word(word) {
        let is_in_pairs =
            matches!(word.len(), 18 | 32) && word.bytes().step_by(2).all(|tens| tens <= b'1');
        let width = if is_in_pairs { 2 } else { 1 };
        *cells = (0..word.len()).step_by(width).map(|start| &word[start..start + width]).collect();
    }
}
