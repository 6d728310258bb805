//! Reading boards from text. This file finds where each board begins and ends, and [`readings`]
//! finds its cells.

mod readings;

use std::str::FromStr;

use super::error::Fault;
use super::{Board, BoardError, Mark, Shape};
use crate::util::text::{collect_boards, decode, numbered_lines, only_board, quoted};

const MAX_BOARD_BYTES: usize = 4096;

type Line<'text> = (usize, &'text str);

impl Board {
    /// Reads one board that is known to have this `shape`, in any of [these forms](Board#as-text).
    ///
    /// # Errors
    ///
    /// If the text is not one possible board of that shape.
    pub fn parse_with_shape(text: &str, shape: Shape) -> Result<Self, BoardError> {
        only_board(read_all(text.as_bytes(), Some(shape)))
    }

    /// Reads one board of any size, on which `in_a_row` win.
    ///
    /// # Errors
    ///
    /// If the text is not one board that is possible with that run length.
    pub fn parse_with_in_a_row(text: &str, in_a_row: usize) -> Result<Self, BoardError> {
        let plain = without_punctuation(text);
        let lines =
            numbered_lines(&plain).filter(|&(_, line)| !is_comment(line) && !line.is_empty());
        let lines: Vec<_> = lines.take(MAX_BOARD_BYTES).collect();
        Self::parse_with_shape(text, shape_and_cells(&lines, None)?.0.with_in_a_row(in_a_row)?)
    }

    /// Every board in `text`, which is UTF-8, or UTF-16 with a byte-order mark: one a line, or
    /// grids with empty lines between.
    ///
    /// Lines that begin with `#` are comments. A bad board gives an error in its place,
    /// and the others are still read.
    #[must_use]
    pub fn parse_many(text: impl AsRef<[u8]>) -> Vec<Result<Self, BoardError>> {
        read_all(text.as_ref(), None)
    }
}

/// Reads exactly one board, in any of [these forms](Board#as-text).
impl FromStr for Board {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        only_board(Self::parse_many(text))
    }
}

/// Quotes and brackets, as in a program's nested lists, say nothing but where a row ends.
fn without_punctuation(text: &str) -> String {
    text.replace("],", "/").replace(['[', ']', '"', '\''], "")
}

/// The side that a first line names as the one to move, and the other lines.
fn split_mover<'a, 'text>(lines: &'a [Line<'text>]) -> (Option<Mark>, &'a [Line<'text>]) {
    let [(_, first), (_, second), _, _, ..] = lines else { return (None, lines) };
    match first.trim_end() {
        "X" | "x" if second.trim().len() > 1 && first.len() < 3 => (Some(Mark::X), &lines[1..]),
        "O" | "o" if second.trim().len() > 1 && first.len() < 3 => (Some(Mark::O), &lines[1..]),
        _ => (None, lines),
    }
}

/// A data set ends each line with a word for its class, such as `positive`.
fn without_label(line: &str) -> &str {
    let is_word = |word: &str| {
        word.chars().all(char::is_alphabetic) && word.contains(|letter| !"xXoObB".contains(letter))
    };
    let parts = line.rsplit_once(',').filter(|(cells, last)| {
        cells.matches(',').count() >= 8 && last.len() > 1 && is_word(last.trim())
    });
    parts.map_or(line, |(cells, _)| cells)
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn read_all(bytes: &[u8], shape: Option<Shape>) -> Vec<Result<Board, BoardError>> {
    let text = match decode(bytes) {
        Ok(text) => text,
        Err(fault) => return vec![Err(fault.into())],
    };
    let text = without_punctuation(&text);
    let lines: Vec<Line<'_>> =
        numbered_lines(&text).filter(|&(_, line)| !is_comment(line)).collect();
    // A line of spaces can be a row, or a whole board, unless empty cells are written otherwise.
    let spaces_are_gaps = lines.iter().any(|(_, line)| readings::has_empty_sign(line));
    let is_gap = |(_, line): &Line<'_>| {
        line.is_empty()
            || (spaces_are_gaps && line.trim().is_empty() && !matches!(line.len(), 3 | 9))
    };

    let paragraphs = lines.split(is_gap).filter(|paragraph| !paragraph.is_empty());
    let boards = paragraphs.flat_map(|paragraph| split_boards(paragraph, shape));
    collect_boards(
        boards.map(|lines| board_of(lines, shape).map_err(|error| error.on_line(lines[0].0))),
    )
}

/// A paragraph is one board, unless some of its lines are boards by themselves.
fn split_boards<'a, 'text>(
    paragraph: &'a [Line<'text>],
    shape: Option<Shape>,
) -> impl Iterator<Item = &'a [Line<'text>]> {
    let has_caption = paragraph.last().is_some_and(|(_, line)| caption(line).is_some());
    let is_grid = || !paragraph[0].1.contains('/') && board_of(paragraph, shape).is_ok();
    let has_whole_board = || paragraph.chunks(1).take(64).any(|line| board_of(line, shape).is_ok());
    let is_one_a_line = paragraph.len() > 1 && !has_caption && !is_grid() && has_whole_board();
    paragraph.chunks(if is_one_a_line { 1 } else { paragraph.len() })
}

/// The width, height and run length in a line such as `5x4, 4 in a row`.
fn caption(line: &str) -> Option<[usize; 3]> {
    let (size, in_a_row) = line.trim().strip_suffix(" in a row")?.split_once(", ")?;
    let (width, height) = size.split_once('x')?;
    Some([width.parse().ok()?, height.parse().ok()?, in_a_row.parse().ok()?])
}

fn shape_and_cells<'text>(
    lines: &[Line<'text>],
    mut shape: Option<Shape>,
) -> Result<(Shape, Vec<&'text str>), BoardError> {
    if lines.iter().map(|(_, line)| line.len() + 1).sum::<usize>() > MAX_BOARD_BYTES {
        return Err(Fault::BoardTooLong(MAX_BOARD_BYTES).into());
    }
    let mut rows: Vec<&str> =
        split_mover(lines).1.iter().map(|&(_, line)| without_label(line)).collect();
    if let Some([width, height, in_a_row]) = rows.last().and_then(|line| caption(line)) {
        let found = Shape::new(width, height)?.with_in_a_row(in_a_row)?;
        if let Some(expected) = shape.replace(found).filter(|&expected| expected != found) {
            return Err(Fault::OtherCaption {
                found: found.to_string(),
                expected: expected.to_string(),
            }
            .into());
        }
        rows.pop();
    }
    readings::cells_of(&rows, shape)
}

fn board_of(lines: &[Line<'_>], shape: Option<Shape>) -> Result<Board, BoardError> {
    let (shape, cells) = shape_and_cells(lines, shape)?;
    let mut x = 0;
    let mut o = 0;
    for (index, cell) in cells.into_iter().enumerate() {
        match cell {
            "X" | "x" => x |= 1 << index,
            "O" | "o" | "0" => o |= 1 << index,
            "" | "." | "_" | "-" | "b" => {}
            _ if cell.parse() == Ok(index + 1) => {}
            _ => return Err(Fault::NotAMark { found: quoted(cell), number: index + 1 }.into()),
        }
    }
    let board = Board::with_marks(shape, x, o)?;
    match split_mover(lines).0.filter(|&named| named != board.to_move() && !board.is_over()) {
        Some(named) => Err(Fault::OtherMover(named.to_string()).into()),
        None => Ok(board),
    }
}
