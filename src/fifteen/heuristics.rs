//! The estimates that need no large table.

use std::fmt;

use super::Board;
use crate::Heuristic;

/// The tile that slid between two boards, the cell that it left and the one that it came to.
#[inline(always)]
fn slid_tile(parent: &Board, child: &Board) -> (usize, usize, usize) {
    (parent.tile(child.blank()), child.blank(), parent.blank())
}

/// The number of tiles that are not in their place; the blank is no tile. Each needs a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MisplacedTiles {
    goal: Board,
}

impl MisplacedTiles {
    /// The estimate for reaching `goal`.
    #[must_use]
    pub fn new(goal: Board) -> Self {
        Self { goal }
    }
}

impl Heuristic<Board, u32> for MisplacedTiles {
    #[inline]
    fn estimate(&self, board: &Board) -> u32 {
        (1..16).filter(|&tile| board.cell(tile) != self.goal.cell(tile)).count() as u32
    }

    #[inline]
    fn update(&self, parent: &Board, misplaced: u32, child: &Board) -> u32 {
        let (tile, from, to) = slid_tile(parent, child);
        let home = self.goal.cell(tile);
        misplaced.wrapping_add((from == home).into()).wrapping_sub((to == home).into())
    }
}

/// The rows and columns between each tile and its place, added up. A move takes one tile one step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Manhattan {
    goal: Board,
    /// By tile and cell.
    distances: [[u8; 16]; 16],
}

impl Manhattan {
    /// The estimate for reaching `goal`.
    #[must_use]
    pub fn new(goal: Board) -> Self {
        let mut distances = [[0; 16]; 16];
        for (tile, row) in distances.iter_mut().enumerate().take(goal.shape().cells()).skip(1) {
            *row = std::array::from_fn(|cell| goal.shape().distance(cell, goal.cell(tile)) as u8);
        }
        Self { goal, distances }
    }
}

impl fmt::Debug for Manhattan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manhattan").field("goal", &self.goal).finish_non_exhaustive()
    }
}

impl Heuristic<Board, u32> for Manhattan {
    #[inline]
    fn estimate(&self, board: &Board) -> u32 {
        (1..16).map(|tile| u32::from(self.distances[tile][board.cell(tile)])).sum()
    }

    #[inline]
    fn update(&self, parent: &Board, distance: u32, child: &Board) -> u32 {
        let (tile, from, to) = slid_tile(parent, child);
        let distances = &self.distances[tile];
        distance.wrapping_add(distances[to].into()).wrapping_sub(distances[from].into())
    }
}

/// [`Manhattan`], plus two moves for each tile that has to step out of its own row or column to
/// let others pass.
///
/// It counts the fewest tiles whose leaving puts the rest in order. Counting conflicts pair by
/// pair would be too high: one tile that steps aside can resolve several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LinearConflict {
    manhattan: Manhattan,
    /// The row and the column of each cell.
    places: [[u8; 2]; 16],
}

/// Which of a cell's two coordinates names a line.
const ROWS: usize = 0;
const COLUMNS: usize = 1;

impl LinearConflict {
    /// The estimate for reaching `goal`.
    #[must_use]
    pub fn new(goal: Board) -> Self {
        let places = std::array::from_fn(|cell| {
            let (row, column) = goal.shape().row_and_column(cell);
            [row as u8, column as u8]
        });
        Self { manhattan: Manhattan::new(goal), places }
    }

    #[inline]
    fn home(&self, tile: usize) -> [u8; 2] {
        self.places[self.manhattan.goal.cell(tile)]
    }

    /// The extra moves in row or column number `line`.
    #[inline]
    fn detours(&self, board: &Board, axis: usize, line: u8) -> u32 {
        let shape = self.manhattan.goal.shape();
        let number = usize::from(line);
        let (first, step, length) = match axis {
            ROWS => (number * shape.width(), 1, shape.width()),
            _ => (number, shape.width(), shape.height()),
        };
        // Patience sorting: a bit for the top of each pile. A tile that starts no new pile does
        // not lengthen the longest run of tiles in order, and so one more tile has to leave.
        let mut pile_tops = 0_u32;
        let mut leavers = 0;
        for tile in (0..length).map(|index| board.tile(first + index * step)) {
            let home = self.home(tile);
            if tile != 0 && home[axis] == line {
                let bit = 1 << home[1 - axis];
                let higher = pile_tops & !(bit - 1);
                leavers += u32::from(higher != 0);
                pile_tops = pile_tops ^ (higher & higher.wrapping_neg()) | bit;
            }
        }
        2 * leavers
    }
}

impl fmt::Debug for LinearConflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinearConflict").field("goal", &self.manhattan.goal).finish_non_exhaustive()
    }
}

impl Heuristic<Board, u32> for LinearConflict {
    fn estimate(&self, board: &Board) -> u32 {
        let shape = self.manhattan.goal.shape();
        let rows = (0..shape.height() as u8).map(|row| self.detours(board, ROWS, row));
        let columns = (0..shape.width() as u8).map(|column| self.detours(board, COLUMNS, column));
        self.manhattan.estimate(board) + rows.chain(columns).sum::<u32>()
    }

    #[inline]
    fn update(&self, parent: &Board, estimate: u32, child: &Board) -> u32 {
        let estimate = self.manhattan.update(parent, estimate, child);
        let (tile, from, to) = slid_tile(parent, child);
        let from = self.places[from];
        let to = self.places[to];
        // Only the tile's own line can have changed, and only if the tile entered or left it.
        let axis = if from[ROWS] == to[ROWS] { COLUMNS } else { ROWS };
        let line = self.home(tile)[axis];
        if line != from[axis] && line != to[axis] {
            return estimate;
        }
        estimate
            .wrapping_add(self.detours(child, axis, line))
            .wrapping_sub(self.detours(parent, axis, line))
    }
}
