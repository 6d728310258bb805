use crate::util::text::{TextFault, board_error, counted};

board_error! {
    /// Why a shape, a move or some text makes no board. Its message names the cause, and the line.
    BoardError,
    /// The line on which the bad board begins, from 1, if the error is about one.
    line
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
    #[error("impossible counts: X has {} and O has {o}, but X starts and they take turns",
        counted(*.x as usize, "mark"))]
    WrongCounts { x: u32, o: u32 },
    #[error("the first line says that {0} is to move, but by the marks it is not, since X starts")]
    OtherMover(String),
    #[error("impossible board: there are two winners")]
    TwoWinners,
    #[error("impossible board: play went on after {0} had won")]
    PlayAfterWin(String),
    #[error(
        "cell {number} is {found}, but must be X, O, or empty: `.`, `_`, `-`, a space or {number}"
    )]
    NotAMark { found: String, number: usize },
    #[error("row {row} has {}, but row 1 has {expected}", counted(*.found, "cell"))]
    RaggedRow { row: usize, found: usize, expected: usize },
    #[error("{} not make a square board; spaces count as cells, and `/` splits rows",
        if *.found == 1 { "1 cell does".to_owned() } else { format!("{} cells do", .found) })]
    NotSquare { found: usize },
    #[error("the board is {0}x{1}; if so small a board is meant, name its size")]
    TooSmallToGuess(usize, usize),
    #[error("the board has {} in {}, which does not fit {shape}",
        counted(*.found, "cell"), counted(*.rows, "row"))]
    OtherShape { found: usize, rows: usize, shape: String },
    #[error("the board is for {found}, but was expected to be for {expected}")]
    OtherCaption { found: String, expected: String },
    #[error(
        "it is not clear which spaces are cells; write `.` for an empty cell, or name the size"
    )]
    Ambiguous,
    #[error("the board's text is longer than the limit of {0} bytes")]
    BoardTooLong(usize),
    #[error(transparent)]
    Text(TextFault),
}
