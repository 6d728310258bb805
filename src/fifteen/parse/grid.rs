//! Makes one board of some rows.

use super::line::Row;
use crate::fifteen::error::Fault;
use crate::fifteen::{Board, BoardError, Shape};
use crate::util::text::quoted;

/// Where a seventeenth number stands: an instance's own in front, or its solution's length at the
/// back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Front,
    Back,
}

/// `rows` is not empty. Its first may be a size.
pub(super) fn board_of(rows: &[Row<'_>], extra: End) -> Result<Board, BoardError> {
    let whole = tiles_only(rows, extra);
    let [first, rest @ ..] = rows else { return whole };
    match size_in(first.text) {
        Some(size) if whole.is_err() && rest.first().is_some_and(|next| next.line > first.line) => {
            let sized = after_size(first, size, rest, extra);
            let looks_like_a_row = first.cells.len() == rest[0].cells.len();
            if sized.is_err() && looks_like_a_row { whole } else { sized }
        }
        _ => whole,
    }
}

/// `4`, `4 4` or `4x4`.
fn size_in(text: &str) -> Option<(usize, Option<usize>)> {
    let is_separator = |letter: char| letter.is_whitespace() || "xX×,;".contains(letter);
    let mut numbers = text.split(is_separator).filter(|part| !part.is_empty()).map(str::parse);
    let size = (numbers.next()?.ok()?, numbers.next().transpose().ok()?);
    numbers.next().is_none().then_some(size)
}

fn after_size(
    size_row: &Row<'_>,
    size: (usize, Option<usize>),
    rows: &[Row<'_>],
    extra: End,
) -> Result<Board, BoardError> {
    let text = quoted(size_row.text);
    let found = rows.iter().map(|row| row.cells.len()).sum();
    if let ((first, Some(second)), [_]) = (size, rows)
        && first != second
        && first.checked_mul(second) == Some(found)
    {
        return Err(Fault::AmbiguousSize(text).on_line(size_row.line));
    }
    let board = tiles_only(rows, extra)?;
    let width = board.shape().width();
    let height = board.shape().height();
    let fits = match size {
        (first, Some(second)) => [(width, height), (height, width)].contains(&(first, second)),
        (number, None) => (number, number) == (width, height) || number == width * height,
    };
    if fits {
        Ok(board)
    } else {
        Err(Fault::WrongSize { size: text, found }.on_line(size_row.line))
    }
}

fn tiles_only(rows: &[Row<'_>], extra: End) -> Result<Board, BoardError> {
    let rows = without_extras(rows, extra);
    let cells: Vec<(usize, &str)> =
        rows.iter().flat_map(|(row, cells)| cells.iter().map(|&cell| (row.line, cell))).collect();
    let numbers = cells.iter().map(|&(line, cell)| {
        number_in(cell).ok_or_else(|| Fault::NotATile(quoted(cell)).on_line(line))
    });
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
    let shape = shape_of(&rows, &numbers)?;

    // The cell count is another name for the blank, unless the blank is there as well.
    let alias = Some(shape.cells() as u8).filter(|_| !numbers.contains(&0));
    let tiles: Vec<u8> =
        numbers.iter().map(|&number| if Some(number) == alias { 0 } else { number }).collect();
    Board::checked(shape, &tiles).map_err(|(index, fault)| {
        let (line, written) = cells[index];
        match fault {
            Fault::OutOfRange { cells, .. } => Fault::OutOfRange { tile: quoted(written), cells },
            fault => fault,
        }
        .on_line(line)
    })
}

/// The rows' cells, without a number at the `extra` end or a bar that only opens or closes every
/// row.
fn without_extras<'a, 'text>(
    rows: &'a [Row<'text>],
    extra: End,
) -> Vec<(&'a Row<'text>, &'a [&'text str])> {
    let is_edge = |end: for<'c> fn(&'c [&'text str]) -> Option<&'c &'text str>| {
        usize::from(rows.len() > 1 && rows.iter().all(|row| end(&row.cells) == Some(&"")))
    };
    let left = is_edge(<[_]>::first);
    let right = is_edge(<[_]>::last);
    let inner =
        |row: &'a Row<'text>| row.cells.get(left..row.cells.len() - right).unwrap_or_default();
    let mut rows: Vec<_> = rows.iter().map(|row| (row, inner(row))).collect();

    let has_extra = rows.iter().map(|(_, cells)| cells.len()).sum::<usize>() == 17;
    if has_extra
        && extra == End::Back
        && let [(first, _), ..] = rows[..]
        && let [.., (last, [tiles @ .., number])] = rows[..]
        && first.line == last.line
        && number.parse::<u64>().is_ok()
    {
        rows.pop();
        rows.extend((!tiles.is_empty()).then_some((last, tiles)));
    } else if has_extra
        && let [(row, [number, rest @ ..]), others @ ..] = &rows[..]
        && number.trim_end_matches('.').parse::<u64>().is_ok()
        && others.first().is_none_or(|(next, cells)| {
            cells.len() == rest.len() || (rest.is_empty() && next.line == row.line)
        })
    {
        rows[0].1 = rest;
        rows.retain(|(_, cells)| !cells.is_empty());
    }
    rows
}

/// Zero for a blank, and `u8::MAX` for any number too large to be a tile.
fn number_in(cell: &str) -> Option<u8> {
    match cell {
        "" | "_" | "__" | "x" | "X" | "xx" | "XX" | "." | ".." | "*" | "**" | "-" | "--" => Some(0),
        _ if cell.bytes().all(|digit| digit.is_ascii_digit()) => {
            Some(cell.parse().unwrap_or(u8::MAX))
        }
        _ if cell.len() == 1 => u8::from_str_radix(cell, 16).ok(),
        _ => None,
    }
}

fn shape_of(rows: &[(&Row<'_>, &[&str])], numbers: &[u8]) -> Result<Shape, BoardError> {
    let found = numbers.len();
    let first_line = rows.first().map_or(0, |(row, _)| row.line);
    let (width, height) = if rows.len() > 1 {
        let rows_of_width =
            |width: &usize| rows.iter().filter(|(_, cells)| cells.len() == *width).count();
        let widths = rows.iter().map(|(_, cells)| cells.len()).rev();
        let expected = widths.max_by_key(rows_of_width).unwrap_or_default();
        if let Some((row, cells)) = rows.iter().find(|(_, cells)| cells.len() != expected) {
            let fault =
                Fault::RaggedRow { row: quoted(row.text.trim()), found: cells.len(), expected };
            return Err(fault.on_line(row.line));
        }
        (expected, rows.len())
    } else if found > 16 {
        (found, 1)
    } else if matches!(found, 4 | 9 | 16) {
        (found.isqrt(), found.isqrt())
    } else {
        let is_one_short = matches!(found, 3 | 8 | 15);
        let has =
            |tile| numbers.contains(&tile) || (tile == 0 && numbers.contains(&(found as u8 + 1)));
        let missing = (0..=found as u8).find(|&tile| is_one_short && !has(tile));
        return Err(Fault::NotSquare { found, missing }.on_line(first_line));
    };
    Shape::new(width, height).map_err(|error| error.on_line(first_line))
}
