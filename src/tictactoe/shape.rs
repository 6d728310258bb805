//! A board's size, and its lines. A set of cells is a `u64`, with one bit a cell in reading order.

use std::fmt;

use super::BoardError;
use super::error::Fault;

/// A board's width and height, each from 1 to 8, and how many in a row win.
///
/// The default is 3×3 with three in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    width: u8,
    height: u8,
    in_a_row: u8,
}

/// By width, the cells of the first column.
const FIRST_COLUMN: [u64; 9] = {
    let mut columns = [0; 9];
    let mut index = 0;
    while index < 9 * 8 {
        columns[index / 8] |= 1 << (index / 8 * (index % 8));
        index += 1;
    }
    columns
};

impl Shape {
    /// A board on which a run as long as the shorter side wins, or five if that is fewer.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 8.
    pub fn new(width: usize, height: usize) -> Result<Self, BoardError> {
        if !(1..=8).contains(&width) || !(1..=8).contains(&height) {
            return Err(Fault::BadSize { width, height }.into());
        }
        Ok(Self {
            width: width as u8,
            height: height as u8,
            in_a_row: width.min(height).min(5) as u8,
        })
    }

    /// The same board, on which `in_a_row` win.
    ///
    /// # Errors
    ///
    /// If `in_a_row` is zero, or longer than both sides.
    pub fn with_in_a_row(self, in_a_row: usize) -> Result<Self, BoardError> {
        let longest = self.width().max(self.height());
        if !(1..=longest).contains(&in_a_row) {
            return Err(Fault::BadRun { in_a_row, longest }.into());
        }
        Ok(Self { in_a_row: in_a_row as u8, ..self })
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

    /// The length of a winning run.
    #[inline]
    #[must_use]
    pub fn in_a_row(self) -> usize {
        self.in_a_row.into()
    }

    /// The number of cells.
    #[inline]
    #[must_use]
    pub fn cells(self) -> usize {
        self.width() * self.height()
    }

    #[inline]
    pub(super) fn all_cells(self) -> u64 {
        u64::MAX >> (64 - self.cells())
    }

    /// For each of the four directions, the distance between a line's cells, and the first cells
    /// of the lines that lie wholly in `cells`.
    #[inline]
    pub(super) fn line_starts(self, cells: u64) -> [(usize, u64); 4] {
        let width = self.width();
        let not_first = !FIRST_COLUMN[width];
        let not_last = !(FIRST_COLUMN[width] << (width - 1));
        let directions =
            [(1, not_last), (width, u64::MAX), (width + 1, not_last), (width - 1, not_first)];
        // A line of one cell has no direction, and must not count four times.
        let others = if self.in_a_row > 1 { cells } else { 0 };
        let mut starts = [cells, others, others, others];
        for _ in 1..self.in_a_row {
            for (starts, (step, can_step)) in starts.iter_mut().zip(directions) {
                *starts &= *starts >> step & can_step;
            }
        }
        std::array::from_fn(|direction| (directions[direction].0, starts[direction]))
    }

    #[inline]
    pub(super) fn has_line(self, cells: u64) -> bool {
        self.line_starts(cells).iter().any(|&(_, starts)| starts != 0)
    }

    /// The lines that lie wholly in `cells`.
    #[inline]
    pub(super) fn lines(self, cells: u64) -> impl Iterator<Item = u64> {
        self.line_starts(cells).into_iter().filter(|&(_, starts)| starts != 0).flat_map(
            move |(step, starts)| {
                let line = (0..self.in_a_row()).fold(0, |line, index| line | 1 << (index * step));
                indices(starts).map(move |start| line << start)
            },
        )
    }
}

/// The indices of the cells in a set, in reading order.
#[inline]
pub(super) fn indices(mut cells: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let index = (cells != 0).then(|| cells.trailing_zeros() as u8);
        cells &= cells.wrapping_sub(1);
        index
    })
}

impl Default for Shape {
    fn default() -> Self {
        Self { width: 3, height: 3, in_a_row: 3 }
    }
}

/// As in `5x4, 4 in a row`, the width first.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}, {} in a row", self.width, self.height, self.in_a_row)
    }
}
