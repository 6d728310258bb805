//! Finds the cells in the text of one board.
//!
//! A space may be a cell, a separator or padding, and a comma or bar may split rows or cells. So
//! this lists every reading of the text, and takes the one that makes a board of a likely shape.

use crate::tictactoe::error::Fault;
use crate::tictactoe::{BoardError, Shape};
use crate::util::text::TextFault;

/// Rows of cells. A space that is a cell has become an empty string.
type Grid<'text> = Vec<Vec<&'text str>>;

/// Whether `text` shows some empty cell by a sign other than a space.
pub(super) fn has_empty_sign(text: &str) -> bool {
    text.contains(|sign| matches!(sign, '.' | '_' | '-' | '1'..='9'))
}

fn is_one_cell(text: &str) -> bool {
    text.len() <= 1 || (text.len() == 2 && text.parse::<u8>().is_ok())
}

fn is_rule(line: &str) -> bool {
    line.chars().all(|sign| "-+=| \t".contains(sign))
        && (line.contains(['+', '=']) || line.contains("--"))
}

/// The board's shape, and its cells in reading order.
pub(super) fn cells_of<'text>(
    lines: &[&'text str],
    expected: Option<Shape>,
) -> Result<(Shape, Vec<&'text str>), BoardError> {
    // Undrawn, `---` is a row of empty cells.
    let is_drawn = lines.iter().any(|line| line.contains('|'))
        || expected.is_some_and(|shape| shape.width() == 1);
    let rows = lines.iter().filter(|line| !(is_drawn && is_rule(line)));
    let rows: Vec<&str> =
        rows.flat_map(|line| line.split(['/', ';'])).filter(|row| !row.is_empty()).collect();
    let has_signs = rows.iter().any(|row| has_empty_sign(row));

    let readings = readings(&rows, has_signs);
    let shaped =
        readings.iter().map(|grid| shape_of(grid, expected).map(|shape| (shape, grid.concat())));
    let mut fitting: Vec<_> = shaped.clone().flatten().collect();
    fitting.dedup();
    let square = fitting.iter().position(|(shape, _)| shape.width() == shape.height());
    match fitting.len() {
        // The likeliest reading has the most telling error.
        0 => Err(shaped.filter_map(Result::err).next().unwrap_or(TextFault::NoBoard.into())),
        2.. if expected.is_none() && square.is_none() && !has_signs => Err(Fault::Ambiguous.into()),
        _ => Ok(fitting.swap_remove(if has_signs { 0 } else { square.unwrap_or(0) })),
    }
}

/// The likeliest first.
fn readings<'text>(rows: &[&'text str], has_signs: bool) -> Vec<Grid<'text>> {
    let each_row = |cells: &dyn Fn(&'text str) -> Vec<&'text str>| -> Grid<'text> {
        rows.iter().map(|row| cells(row)).filter(|cells| !cells.is_empty()).collect()
    };
    if let Some(separator) =
        ['|', ','].into_iter().find(|&sign| rows.iter().any(|row| row.contains(sign)))
    {
        let split = |row: &'text str| row.split(separator).map(str::trim).collect::<Vec<_>>();
        let plain = each_row(&|row| if row.trim().is_empty() { Vec::new() } else { split(row) });
        let inside = |row: &&'text str| row.trim().strip_prefix(separator)?.strip_suffix(separator);
        let bordered: Option<Vec<&str>> = rows.iter().map(inside).collect();

        let mut found = Vec::new();
        if !plain.iter().flatten().all(|cell| is_one_cell(cell))
            || (rows.len() == 1 && plain[0].len() < 9)
        {
            // What the separators part are whole rows.
            let parts =
                rows.iter().flat_map(|row| row.split(separator)).filter(|part| !part.is_empty());
            found = readings(&parts.collect::<Vec<_>>(), has_signs);
        }
        found.extend(bordered.map(|rows| rows.into_iter().map(split).collect()));
        found.push(plain);
        return found;
    }

    let letters =
        |row: &'text str| row.split_inclusive(|_| true).map(str::trim).collect::<Vec<_>>();
    let as_written = each_row(&letters);
    let trimmed = each_row(&|row| letters(row.trim()));
    let words = each_row(&|row| row.split_whitespace().collect());
    let is_spaced = words.iter().any(|row| row.len() > 1);
    let are_cells = words.iter().flatten().all(|word| is_one_cell(word));
    let words_as_rows = || words.iter().flatten().map(|word| letters(word)).collect();

    match (has_signs, is_spaced && are_cells) {
        (true, true) if words.iter().all(|row| row.len() > 2) => vec![words],
        (true, _) if is_spaced && rows.len() == 1 => vec![words_as_rows(), as_written, trimmed],
        (true, true) => vec![as_written, words, trimmed],
        (true, false) => vec![trimmed, as_written, words],
        // With no sign for an empty cell, spaces are cells unless the board is full.
        (false, true) if !rows.iter().any(|row| row.trim().contains("  ")) => {
            vec![as_written, words]
        }
        (false, _) if is_spaced && rows.len() == 1 => vec![as_written, words_as_rows()],
        (false, _) => vec![as_written, trimmed],
    }
}

fn shape_of(grid: &Grid<'_>, expected: Option<Shape>) -> Result<Shape, BoardError> {
    let width = grid.first().ok_or(TextFault::NoBoard)?.len();
    let height = grid.len();
    if let Some(row) = grid.iter().position(|row| row.len() != width) {
        return Err(
            Fault::RaggedRow { row: row + 1, found: grid[row].len(), expected: width }.into()
        );
    }
    match expected {
        Some(shape)
            if [(shape.width(), shape.height()), (shape.cells(), 1)].contains(&(width, height)) =>
        {
            Ok(shape)
        }
        Some(shape) => {
            Err(Fault::OtherShape { found: width * height, rows: height, shape: shape.to_string() }
                .into())
        }
        None if height == 1 && width >= 9 && width.isqrt().pow(2) == width => {
            Shape::new(width.isqrt(), width.isqrt())
        }
        None if height == 1 => Err(Fault::NotSquare { found: width }.into()),
        // A board that has lost a row must not pass for a smaller one.
        None if width.min(height) < 3 => Err(Fault::TooSmallToGuess(width, height).into()),
        None => Shape::new(width, height),
    }
}
