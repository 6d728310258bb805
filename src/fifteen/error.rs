use crate::util::text::{TextFault, board_error, counted};

board_error! {
    /// Why some tiles or some text make no board. Its message names the cause, and the line.
    BoardError,
    /// The line of the text, from 1, if the error is about one.
    line
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("the board has {0} cells, above the limit of 16")]
    TooManyCells(usize),
    #[error("a board needs at least 2 columns and 2 rows, but this is {width}x{height}")]
    TooThin { width: usize, height: usize },
    #[error("the shape has {cells} cells, but the board has {}", counted(*.found, "tile"))]
    WrongCount { cells: usize, found: usize },
    #[error("{} appears twice, and {} is missing", tile_name(*.tile), tile_name(*.missing))]
    Duplicate { tile: u8, missing: u8 },
    #[error("tile {tile} is out of range: a board of {cells} cells has the tiles 1 to {} and a blank", .cells - 1)]
    OutOfRange { tile: String, cells: usize },
    #[error("{0} is not a tile: write a number, or 0 for the blank")]
    NotATile(String),
    #[error("the row {row} has {}, but the other rows have {expected}", counted(*.found, "tile"))]
    RaggedRow { row: String, found: usize, expected: usize },
    #[error("{} not make a square{}; for another shape, split the rows with `/`",
        if *.found == 1 { "1 tile does".to_owned() } else { format!("{} tiles do", .found) },
        .missing.map_or_else(String::new, |tile| format!(" ({} is missing)", tile_name(tile))))]
    NotSquare { found: usize, missing: Option<u8> },
    #[error("the size {size} does not fit the {} after it", counted(*.found, "tile"))]
    WrongSize { size: String, found: usize },
    #[error("the size {0} does not say which number is the width; split the rows with `/`")]
    AmbiguousSize(String),
    #[error("the line is longer than the limit of {0} bytes")]
    LineTooLong(usize),
    #[error(transparent)]
    Text(TextFault),
}

impl Fault {
    pub(super) fn on_line(self, line: usize) -> BoardError {
        BoardError::from(self).on_line(line)
    }
}

fn tile_name(tile: u8) -> String {
    if tile == 0 { "the blank".to_owned() } else { format!("tile {tile}") }
}
