use std::fmt;

use super::{Board, Direction};
use crate::{Problem, Reversible};

/// The [`Problem`] of sliding a board's tiles into a goal, at a cost of 1 a move.
///
/// A board that [cannot reach](Board::can_reach) the goal is proved unsolvable with no search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Puzzle {
    goal: Board,
    exits: [Exits; 16],
}

/// The ways that the blank can leave one cell.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Exits {
    count: u8,
    directions: [Direction; 4],
    /// By direction; the cell itself at an edge.
    neighbours: [u8; 4],
}

impl Puzzle {
    /// The puzzle whose one goal is `goal`.
    #[must_use]
    pub fn new(goal: Board) -> Self {
        let exits = std::array::from_fn(|cell| {
            let mut exits =
                Exits { count: 0, directions: Direction::ALL, neighbours: [cell as u8; 4] };
            for direction in Direction::ALL.into_iter().filter(|_| cell < goal.shape().cells()) {
                if let Some(neighbour) = goal.shape().neighbour(cell, direction) {
                    exits.directions[usize::from(exits.count)] = direction;
                    exits.neighbours[direction as usize] = neighbour as u8;
                    exits.count += 1;
                }
            }
            exits
        });
        Self { goal, exits }
    }

    /// The board to reach.
    #[must_use]
    pub fn goal(&self) -> Board {
        self.goal
    }
}

/// The 15-puzzle, with the blank last.
impl Default for Puzzle {
    fn default() -> Self {
        Self::new(Board::default())
    }
}

impl fmt::Debug for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Puzzle").field("goal", &self.goal).finish_non_exhaustive()
    }
}

impl Problem for Puzzle {
    type State = Board;
    type Action = Direction;
    type Cost = u32;

    #[inline]
    fn actions(&self, board: &Board) -> impl IntoIterator<Item = Direction> {
        let exits = &self.exits[board.blank()];
        exits.directions[..usize::from(exits.count).min(4)].iter().copied()
    }

    #[inline]
    fn apply(&self, board: &Board, &direction: &Direction) -> (Board, u32) {
        let cell = self.exits[board.blank()].neighbours[direction as usize];
        (board.with_blank_at(usize::from(cell) % 16), 1)
    }

    #[inline]
    fn is_goal(&self, board: &Board) -> bool {
        *board == self.goal
    }

    fn is_unsolvable(&self, start: &Board) -> bool {
        !start.can_reach(self.goal)
    }

    #[inline]
    fn state_class(&self, board: &Board) -> Option<usize> {
        Some(board.blank())
    }
}

/// Every move can be taken back.
///
/// ```
/// use spielbaum::fifteen::{Board, Puzzle};
/// use spielbaum::{Bidirectional, Limits};
///
/// let board: Board = "8 6 7/2 5 4/3 0 1".parse()?;
/// let goal = Board::blank_last(board.shape());
/// let report = Bidirectional::new(Puzzle::new(goal)).solve(&board, &goal, &Limits::none())?;
/// assert_eq!(report.lower_bound(), 31);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Reversible for Puzzle {
    fn predecessors(&self, board: &Board) -> impl IntoIterator<Item = (Board, u32)> {
        self.actions(board).into_iter().map(|way| self.apply(board, &way))
    }
}
