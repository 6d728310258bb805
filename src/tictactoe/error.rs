use super::{Mark, Shape};
use crate::util::text::{MAX_BYTES, MAX_ERRORS, line_prefix};

/// Why a shape, a move or some text makes no board. Its message names the cause, and the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{fault}", line_prefix(.line))]
pub struct BoardError {
    line: Option<usize>,
    fault: Fault,
}

impl BoardError {
    /// The line on which the bad board begins, from 1, if the error is about one.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl From<Fault> for BoardError {
    fn from(fault: Fault) -> Self {
        Self { line: None, fault }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("a board is from 1x1 to the limit of 8x8, not {width}x{height}")]
    BadSize { width: usize, height: usize },
    #[error("on this board a run can have from 1 to {longest} in a row, not {in_a_row}")]
    BadRun { in_a_row: usize, longest: usize },
    #[error("there is no cell {number}: the cells are 1 to {cells}")]
    NoSuchCell { number: usize, cells: usize },
    #[error("cell {0} is taken")]
    Taken(usize),
    #[error("the game is over")]
    GameOver,
    #[error("impossible counts: X has {x} marks and O has {o}, but X starts and they take turns")]
    WrongCounts { x: u32, o: u32 },
    #[error("the first line says that {0} is to move, but by the marks it is not, since X starts")]
    OtherMover(Mark),
    #[error("impossible board: there are two winners")]
    TwoWinners,
    #[error("impossible board: play went on after {0} had won")]
    PlayAfterWin(Mark),
    #[error(
        "cell {number} is {found}, but must be X, O, or empty: `.`, `_`, `-`, a space or {number}"
    )]
    NotAMark { found: String, number: usize },
    #[error("row {row} has {found} cells, but row 1 has {expected}")]
    RaggedRow { row: usize, found: usize, expected: usize },
    #[error("{0} cells do not make a square board; spaces count as cells, and `/` splits rows")]
    NotSquare(usize),
    #[error("the board is {0}x{1}; if so small a board is meant, name its size")]
    TooSmallToGuess(usize, usize),
    #[error("the board has {found} cells in {rows} row(s), which does not fit {shape}")]
    OtherShape { found: usize, rows: usize, shape: Shape },
    #[error("the board is for {found}, but was expected to be for {expected}")]
    OtherCaption { found: Shape, expected: Shape },
    #[error(
        "it is not clear which spaces are cells; write `.` for an empty cell, or name the size"
    )]
    Ambiguous,
    #[error("there is no board in the text")]
    NoBoard,
    #[error("the text holds {0} boards where one was expected")]
    SeveralBoards(usize),
    #[error("the board's text is longer than the limit of {0} bytes")]
    BoardTooLong(usize),
    #[error("the text is longer than the limit of {} MiB", MAX_BYTES >> 20)]
    TextTooLong,
    #[error("the rest was not read, after {MAX_ERRORS} bad boards")]
    TooManyErrors,
}
