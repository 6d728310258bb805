use std::fmt;
use std::hash::{Hash, Hasher};

use super::error::Fault;
use super::shape::indices;
use super::{BoardError, Shape};
use crate::Player;

/// A side, and what it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Mark {
    /// Moves first, and is [`Player::Max`].
    X,
    /// Moves second, and is [`Player::Min`].
    O,
}

impl From<Mark> for Player {
    #[inline]
    fn from(mark: Mark) -> Self {
        if mark == Mark::X { Self::Max } else { Self::Min }
    }
}

impl From<Player> for Mark {
    fn from(player: Player) -> Self {
        if player == Player::Max { Self::X } else { Self::O }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::X { "X" } else { "O" })
    }
}

/// A cell, and the move of marking it. It prints as its number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub(crate) u8);

impl Cell {
    /// From 1, row by row from the top left.
    #[must_use]
    pub fn number(self) -> usize {
        usize::from(self.0) + 1
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cell({self})")
    }
}

/// A position that can come up in a game. The default is the empty 3×3 board.
///
/// # As text
///
/// `{}` prints rows such as `XO.`, and `{:#}` draws a grid with the numbers of the empty cells.
/// Where the rows alone would not give the [`Shape`], a last line names it. `parse` reads both
/// back, and [`parse_many`](Self::parse_many) reads a whole file. They take:
///
/// - `X` and `O` in either case, and `0` for `O`;
/// - `.`, `_`, `-`, `b`, a space or the cell's own number for an empty cell;
/// - one word, if the count is a square; rows on lines, or split by `/` or commas; cells split by
///   commas or spaces; or a grid drawn with `|` and `---+---`;
/// - quotes and brackets, a first line that names the side to move, and a class after the last comma.
///
/// Spaces can be cells, so do not trim the text. An impossible board is refused with the reason.
/// A text may have up to 16 MiB, and one board up to 4,096 bytes.
///
/// ```
/// use spielbaum::tictactoe::{Board, Mark};
///
/// let board: Board = "xo /456/...".parse()?;
/// assert_eq!(board.to_move(), Mark::X);
/// assert_eq!(board.play(5)?.to_string(), "XO.\n.X.\n...");
/// assert!("XXXOOO...".parse::<Board>().is_err());
/// # Ok::<(), spielbaum::tictactoe::BoardError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Board {
    pub(super) x: u64,
    pub(super) o: u64,
    shape: Shape,
    // These follow from the rest, but a search asks for them at every node.
    to_move: Mark,
    winner: Option<Mark>,
}

impl Board {
    /// The board before the first move.
    #[must_use]
    pub fn empty(shape: Shape) -> Self {
        Self { x: 0, o: 0, shape, to_move: Mark::X, winner: None }
    }

    /// The board with these marks, if a game can lead to it.
    pub(super) fn with_marks(shape: Shape, x: u64, o: u64) -> Result<Self, Fault> {
        let (to_move, moved_last, last_marks) = match x.count_ones().checked_sub(o.count_ones()) {
            Some(0) => (Mark::X, Mark::O, o),
            Some(1) => (Mark::O, Mark::X, x),
            _ => return Err(Fault::WrongCounts { x: x.count_ones(), o: o.count_ones() }),
        };
        let winner = match (shape.has_line(x), shape.has_line(o)) {
            (true, true) => return Err(Fault::TwoWinners),
            (true, false) => Some(Mark::X),
            (false, true) => Some(Mark::O),
            (false, false) => None,
        };
        let has_last_move =
            || indices(last_marks).any(|last| !shape.has_line(last_marks ^ 1 << last));
        match winner {
            Some(winner) if winner != moved_last || !has_last_move() => {
                Err(Fault::PlayAfterWin(winner.to_string()))
            }
            _ => Ok(Self { x, o, shape, to_move, winner }),
        }
    }

    /// The size, and how many in a row win.
    #[inline]
    #[must_use]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Whose turn it is, or would be if the game were not over.
    #[inline]
    #[must_use]
    pub fn to_move(&self) -> Mark {
        self.to_move
    }

    /// The side that has a winning run.
    #[inline]
    #[must_use]
    pub fn winner(&self) -> Option<Mark> {
        self.winner
    }

    /// Whether a side has won, or the board is full.
    #[inline]
    #[must_use]
    pub fn is_over(&self) -> bool {
        self.playable_cells() == 0
    }

    /// What each cell holds, row by row.
    pub fn marks(&self) -> impl ExactSizeIterator<Item = Option<Mark>> + Clone + use<> {
        let Self { x, o, .. } = *self;
        (0..self.shape.cells()).map(move |index| match (x >> index & 1, o >> index & 1) {
            (1, _) => Some(Mark::X),
            (_, 1) => Some(Mark::O),
            _ => None,
        })
    }

    /// The board after the side to move has marked the cell with this `number`, from 1.
    ///
    /// # Errors
    ///
    /// If there is no such cell, if it is taken, or if the game is over.
    pub fn play(&self, number: usize) -> Result<Self, BoardError> {
        let cells = self.shape.cells();
        let fault = match number.checked_sub(1).filter(|&index| index < cells) {
            None => Fault::NoSuchCell { number, cells },
            Some(_) if self.is_over() => Fault::GameOver,
            Some(index) if self.playable_cells() >> index & 1 == 0 => Fault::Taken(number),
            Some(index) => return Ok(self.marked(Cell(index as u8))),
        };
        Err(fault.into())
    }

    #[inline]
    pub(super) fn playable_cells(&self) -> u64 {
        if self.winner.is_some() { 0 } else { self.shape.all_cells() & !(self.x | self.o) }
    }

    /// The same board if `cell` cannot be played, so that no impossible board ever exists.
    #[inline]
    pub(super) fn marked(&self, cell: Cell) -> Self {
        let bit = 1 << cell.0 & self.playable_cells();
        let (next, marks) = match self.to_move {
            _ if bit == 0 => return *self,
            Mark::X => (Self { x: self.x | bit, to_move: Mark::O, ..*self }, self.x | bit),
            Mark::O => (Self { o: self.o | bit, to_move: Mark::X, ..*self }, self.o | bit),
        };
        Self { winner: self.shape.has_line(marks).then_some(self.to_move), ..next }
    }
}

impl Hash for Board {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.x, self.o, self.shape).hash(hasher);
    }
}

impl Default for Board {
    fn default() -> Self {
        Self::empty(Shape::default())
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.shape.width();
        let height = self.shape.height();
        let digits = if self.shape.cells() > 9 { 2 } else { 1 };
        let rule = format!("\n{}\n", vec!["-".repeat(digits + 2); width].join("+"));
        let (between_cells, between_rows) =
            if f.alternate() { ("|", rule.as_str()) } else { ("", "\n") };
        let cell = |(mark, number): (Option<Mark>, usize)| match (mark, f.alternate()) {
            (Some(mark), true) => format!(" {mark:>digits$} "),
            (None, true) => format!(" {number:>digits$} "),
            (Some(mark), false) => mark.to_string(),
            (None, false) => ".".to_owned(),
        };
        let cells: Vec<String> = self.marks().zip(1..).map(cell).collect();
        let rows: Vec<String> =
            cells.chunks(width).map(|row| row.join(between_cells).trim_end().to_owned()).collect();
        f.write_str(&rows.join(between_rows))?;
        if width.min(height) < 3 || Shape::new(width, height) != Ok(self.shape) {
            write!(f, "\n{}", self.shape)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({})", self.to_string().replace('\n', "/"))
    }
}
