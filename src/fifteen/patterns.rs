//! Additive pattern databases, as callers see them.

mod build;
mod file;
mod layout;
mod lookup;
mod partition;

use std::convert::Infallible;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

pub use self::file::TableError;
use self::layout::Layout;
use self::lookup::Lookup;
use super::Board;
use crate::Heuristic;
use crate::util::platform::{can_allocate, prefer_huge_pages};

/// How many tiles go into each group of a [`PatternDatabase`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatternSize {
    /// Up to six; 6-6-3 on 4×4. That takes 34 MB, and is built in under a second.
    #[default]
    Standard,
    /// Up to eight; 7-8 on 4×4. That takes 577 MB, and over 1 GB and some seconds to build. It
    /// searches about a tenth of the nodes.
    Large,
}

/// The strongest estimate: the tiles are split into groups, and a table tells how many moves each
/// group needs to get home if the other tiles move for free.
///
/// A move slides one tile, so the groups' moves add up. Where the goal's blank lies on an axis of
/// symmetry, the board's mirror image is looked up too, and the larger sum counts. Clones share
/// the tables.
///
/// ```
/// use spielbaum::fifteen::{Board, PatternDatabase, Puzzle};
/// use spielbaum::{IdaStar, Limits};
///
/// let board: Board = "15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse()?;
/// let goal = Board::blank_last(board.shape());
/// let mut engine = IdaStar::new(Puzzle::new(goal), PatternDatabase::new(goal));
/// assert_eq!(engine.solve(&board, &Limits::none())?.lower_bound(), 52);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct PatternDatabase {
    goal: Board,
    size: PatternSize,
    lookup: Arc<Lookup>,
}

impl PatternDatabase {
    /// Builds the [standard](PatternSize::Standard) tables for reaching `goal`.
    #[must_use]
    pub fn new(goal: Board) -> Self {
        let Ok(tables) =
            Self::build_unchecked(goal, PatternSize::Standard, |_| Ok::<(), Infallible>(()));
        tables
    }

    /// Builds tables of any size. It tells `progress` the share that is done, from 0 to 1, many
    /// times a second, and gives up if that says `Break`.
    ///
    /// # Errors
    ///
    /// [`TableError::Cancelled`] and [`TableError::OutOfMemory`].
    pub fn build(
        goal: Board,
        size: PatternSize,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Self, TableError> {
        let bytes = Self::bytes_to_build(goal, size);
        if !can_allocate(bytes) {
            return Err(TableError::OutOfMemory { bytes });
        }
        Self::build_unchecked(goal, size, |done| {
            progress(done).continue_value().ok_or(TableError::Cancelled)
        })
    }

    /// About the most memory that [`build`](Self::build) holds at once.
    #[must_use]
    pub fn bytes_to_build(goal: Board, size: PatternSize) -> usize {
        let groups = partition::groups(goal, size);
        let entries: usize =
            groups.iter().map(|group| Layout::entries(goal.shape(), group.len())).sum();
        Lookup::direct_bytes(&groups).unwrap_or(0) + entries / 5 * 12
    }

    /// The goal that the tables are for.
    #[must_use]
    pub fn goal(&self) -> Board {
        self.goal
    }

    /// The size that the tables were built at.
    #[must_use]
    pub fn size(&self) -> PatternSize {
        self.size
    }

    fn build_unchecked<E>(
        goal: Board,
        size: PatternSize,
        mut progress: impl FnMut(f64) -> Result<(), E>,
    ) -> Result<Self, E> {
        let groups = partition::groups(goal, size);
        let layouts: Vec<_> =
            groups.iter().map(|group| Layout::new(goal.shape(), group.len())).collect();
        let total: usize = layouts.iter().map(Layout::len).sum();
        let mut tables = Vec::new();
        let mut done = 0;
        for (group, layout) in groups.iter().zip(&layouts) {
            let report = |filled| progress((done + filled) as f64 / total as f64);
            tables.push(build::distances(goal, group, layout, report)?);
            done += layout.len();
        }
        progress(1.0)?;
        Ok(Self { goal, size, lookup: Arc::new(Lookup::new(goal, groups, layouts, tables)) })
    }
}

impl fmt::Debug for PatternDatabase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PatternDatabase").field("goal", &self.goal))
            .field("groups", &self.lookup.groups())
            .finish_non_exhaustive()
    }
}

impl Heuristic<Board, u32> for PatternDatabase {
    #[inline(always)]
    fn estimate(&self, board: &Board) -> u32 {
        self.lookup.estimate(board)
    }

    // The provided method does the same, but the compiler finds it too large to inline.
    #[inline(always)]
    fn update(&self, _: &Board, _: u32, child: &Board) -> u32 {
        self.lookup.estimate(child)
    }
}

/// An empty table that is quick to read at random.
fn table_with_capacity(entries: usize) -> Vec<u8> {
    let mut table = Vec::with_capacity(entries);
    prefer_huge_pages(&mut table);
    table
}
