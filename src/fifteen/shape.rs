use std::fmt;

use super::BoardError;
use super::error::Fault;

/// The width and height of a board: each at least 2, and at most 16 cells together.
///
/// The default is 4×4. Cells are numbered from 0, row by row from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    width: u8,
    height: u8,
}

impl Shape {
    /// A board with `width` columns and `height` rows.
    ///
    /// # Errors
    ///
    /// If a side is shorter than 2, or there are more than 16 cells.
    pub fn new(width: usize, height: usize) -> Result<Self, BoardError> {
        match width.saturating_mul(height) {
            cells @ 17.. => Err(Fault::TooManyCells(cells).into()),
            _ if width < 2 || height < 2 => Err(Fault::TooThin { width, height }.into()),
            _ => Ok(Self { width: width as u8, height: height as u8 }),
        }
    }

    /// The number of columns.
    #[inline]
    #[must_use]
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// The number of rows.
    #[inline]
    #[must_use]
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The number of cells: the tiles and the blank.
    #[inline]
    #[must_use]
    pub fn cells(self) -> usize {
        self.width() * self.height()
    }

    pub(super) fn row_and_column(self, cell: usize) -> (usize, usize) {
        (cell / self.width(), cell % self.width())
    }

    pub(super) fn distance(self, from: usize, to: usize) -> usize {
        let from = self.row_and_column(from);
        let to = self.row_and_column(to);
        from.0.abs_diff(to.0) + from.1.abs_diff(to.1)
    }

    pub(super) fn neighbour(self, cell: usize, direction: Direction) -> Option<usize> {
        let (row, column) = self.row_and_column(cell);
        match direction {
            Direction::Up => (row > 0).then(|| cell - self.width()),
            Direction::Left => (column > 0).then(|| cell - 1),
            Direction::Right => (column + 1 < self.width()).then(|| cell + 1),
            Direction::Down => (row + 1 < self.height()).then(|| cell + self.width()),
        }
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self { width: 4, height: 4 }
    }
}

/// Width first, as in `3x2`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Where the **blank** goes. The tile slides the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// The tile above the blank slides down.
    Up,
    /// The tile left of the blank slides right.
    Left,
    /// The tile right of the blank slides left.
    Right,
    /// The tile below the blank slides up.
    Down,
}

impl Direction {
    pub(super) const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Right, Self::Down];

    /// `U`, `L`, `R` or `D`, which is also how it prints.
    #[must_use]
    pub fn letter(self) -> char {
        ['U', 'L', 'R', 'D'][self as usize]
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}
