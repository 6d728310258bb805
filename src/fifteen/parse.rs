//! Reading boards from text. [`line`] cuts a line into rows, [`grid`] makes a board of some rows,
//! and this file decides which rows belong together.

mod grid;
mod line;

use std::collections::VecDeque;
use std::iter::Peekable;
use std::str::FromStr;

use self::grid::End;
use self::line::{Line, Row};
use super::error::Fault;
use super::{Board, BoardError};
use crate::util::text::{collect_boards, decode, numbered_lines, only_board};

/// Sixteen tiles and a size such as `4 x 4`.
const MAX_WORDS_IN_A_BOARD: usize = 19;

/// Enough rows of a grid to tell what is wrong with it.
const MAX_ROWS: usize = 64;

impl Board {
    /// Every board in `text`, which is UTF-8, or UTF-16 with a byte-order mark: one a line, or
    /// grids with empty lines between.
    ///
    /// A bad board gives an error in its place, and the others are still read.
    ///
    /// ```
    /// use spielbaum::fifteen::Board;
    ///
    /// let boards = Board::parse_many("123456708  # easy\n123456788\n867254301\n");
    /// assert!(boards[0].is_ok() && boards[2].is_ok());
    /// assert_eq!(boards[1].as_ref().unwrap_err().line(), Some(2));
    /// ```
    #[must_use]
    pub fn parse_many(text: impl AsRef<[u8]>) -> Vec<Result<Self, BoardError>> {
        let text = match decode(text.as_ref()) {
            Ok(text) => text,
            Err(fault) => return vec![Err(fault.into())],
        };
        let lines = numbered_lines(&text).map(|(number, line)| Line::read(number, line));
        let extra = extra_end(lines.clone());
        let lines = lines.filter(|line| !matches!(line, Line::Ignored)).peekable();
        let mut pieces =
            Pieces { lines, extra, ready: VecDeque::new(), is_after_gap: true, has_begun: false };

        collect_boards(std::iter::from_fn(|| pieces.next_board()))
    }
}

/// Reads exactly one board, in any of [these forms](Board#as-text).
impl FromStr for Board {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        only_board(Self::parse_many(text))
    }
}

/// A file's lines share one form, so those that can be read in only one way decide for all.
fn extra_end<'text>(lines: impl Iterator<Item = Line<'text>>) -> End {
    let vote = |line| {
        let Line::Whole(rows) = line else { return 0 };
        i32::from(grid::board_of(&rows, End::Back).is_ok())
            - i32::from(grid::board_of(&rows, End::Front).is_ok())
    };
    if lines.take(1000).map(vote).sum::<i32>() > 0 { End::Back } else { End::Front }
}

/// A line that could be a whole board, or a run of lines that could be its rows.
type Piece<'text> = Result<Vec<Row<'text>>, BoardError>;

struct Pieces<'text, Lines: Iterator> {
    lines: Peekable<Lines>,
    extra: End,
    ready: VecDeque<Piece<'text>>,
    is_after_gap: bool,
    has_begun: bool,
}

impl<'text, Lines: Iterator<Item = Line<'text>>> Pieces<'text, Lines> {
    /// The next piece as a board, together with as many after it as make one: a size line and its
    /// tiles, or rows with empty lines between. Two boards never make one, having two blanks.
    fn next_board(&mut self) -> Option<Result<Board, BoardError>> {
        let mut rows = Vec::new();
        let mut piece_ends = Vec::new();
        while let Some(Ok(piece)) = self.peek(piece_ends.len()) {
            let words: usize = rows.iter().chain(piece).map(|row: &Row<'_>| row.cells.len()).sum();
            if !rows.is_empty() && words > MAX_WORDS_IN_A_BOARD {
                break;
            }
            rows.extend_from_slice(piece);
            piece_ends.push(rows.len());
        }
        for (last_piece, &end) in piece_ends.iter().enumerate().rev() {
            let board = grid::board_of(&rows[..end], self.extra);
            if board.is_ok() || last_piece == 0 {
                self.ready.drain(..=last_piece);
                return Some(board);
            }
        }
        self.ready.pop_front()?.err().map(Err)
    }

    fn peek(&mut self, index: usize) -> Option<&Piece<'text>> {
        while self.ready.len() <= index {
            let line = self.lines.next()?;
            self.take_in(line);
        }
        self.ready.get(index)
    }

    fn take_in(&mut self, line: Line<'text>) {
        let is_after_gap = std::mem::replace(&mut self.is_after_gap, matches!(line, Line::Empty));
        match line {
            Line::Empty | Line::Ignored => return,
            Line::Prose(error) => {
                // Anywhere else it may be a board gone wrong, which must not vanish in silence.
                let heads_something =
                    matches!(self.lines.peek(), Some(Line::Row(_) | Line::Whole(_)));
                let is_title = if self.has_begun {
                    is_after_gap && heads_something
                } else {
                    self.lines.peek().is_some()
                };
                if is_title {
                    return;
                }
                self.ready.push_back(Err(error));
            }
            Line::Bad(error) => self.ready.push_back(Err(error)),
            Line::Whole(rows) => self.ready.push_back(Ok(rows)),
            Line::Row(first) => self.take_in_run(first),
        }
        self.has_begun = true;
    }

    fn take_in_run(&mut self, first: Row<'text>) {
        let mut rows = vec![first];
        let mut next_row = || match self.lines.next_if(|line| matches!(line, Line::Row(_)))? {
            Line::Row(row) => Some(row),
            _ => None,
        };
        rows.extend(std::iter::from_fn(&mut next_row).take(MAX_ROWS));
        let small_boards =
            rows.chunks(1).filter(|row| grid::board_of(row, End::Front).is_ok()).count();
        if 2 * small_boards > rows.len() {
            // 2×2 boards, one a line.
            self.ready.extend(rows.into_iter().map(|row| Ok(vec![row])));
        } else if rows.len() > MAX_ROWS {
            let line = rows[0].line;
            let cells =
                rows.into_iter().chain(std::iter::from_fn(next_row)).map(|row| row.cells.len());
            self.ready.push_back(Err(Fault::TooManyCells(cells.sum()).on_line(line)));
        } else {
            self.ready.push_back(Ok(rows));
        }
    }
}
