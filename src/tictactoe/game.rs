use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::shape::indices;
use super::{Board, Cell, Mark};
use crate::{Game, Heuristic, Player};

/// The rules, as a [`Game`]. The pay-off is 1 if X wins, −1 if O wins, and 0 for a draw.
///
/// Each [`Board`] knows its own shape, so this serves for all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TicTacToe;

impl Game for TicTacToe {
    type State = Board;
    type Move = Cell;

    #[inline]
    fn to_move(&self, board: &Board) -> Player {
        board.to_move().into()
    }

    #[inline]
    fn moves(&self, board: &Board) -> impl IntoIterator<Item = Cell> {
        indices(board.playable_cells()).map(Cell)
    }

    #[inline]
    fn play(&self, board: &Board, &cell: &Cell) -> Board {
        board.marked(cell)
    }

    #[inline]
    fn payoff(&self, board: &Board) -> Option<i32> {
        match board.winner() {
            Some(Mark::X) => Some(1),
            Some(Mark::O) => Some(-1),
            None => board.is_over().then_some(0),
        }
    }

    #[inline]
    fn payoff_range(&self, _: &Board) -> RangeInclusive<i32> {
        -1..=1
    }

    /// A win if there is one; else a block if one is needed; else the cells on open lines, those
    /// on the most and fullest lines first. An extra mark never harms its owner, so a cell on no
    /// open line is no better than any other.
    fn candidate_moves(&self, board: &Board) -> impl IntoIterator<Item = Cell> {
        let shape = board.shape();
        let free = board.playable_cells();
        let (own, other) =
            if board.to_move() == Mark::X { (board.x, board.o) } else { (board.o, board.x) };
        let mut weights = [0_u32; 64];
        let mut forced = None;
        for marks in [other, own] {
            for gaps in shape.lines(marks | free).map(|line| line & free) {
                if gaps.is_power_of_two() {
                    forced = Some(gaps);
                }
                indices(gaps).for_each(|gap| weights[usize::from(gap)] += 256 >> gaps.count_ones());
            }
        }

        let weight = |index: &u8| weights[usize::from(*index)];
        let mut cells = [0; 64];
        let mut count = 0;
        for index in indices(forced.unwrap_or(free)) {
            cells[count] = index;
            count += 1;
        }
        cells[..count].sort_unstable_by_key(|index| (Reverse(weight(index)), *index));
        let useful = cells[..count].partition_point(|index| weight(index) > 0);
        cells.into_iter().take(useful.max(count.min(1))).map(Cell)
    }
}

/// The classic estimate: the lines still open to X minus those still open to O.
///
/// A line is open to a side while the other has no mark in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OpenLines;

impl Heuristic<Board, i32> for OpenLines {
    #[inline]
    fn estimate(&self, board: &Board) -> i32 {
        let lines_without = |marks: u64| -> i32 {
            let starts = board.shape().line_starts(board.shape().all_cells() & !marks);
            starts.iter().map(|(_, starts)| starts.count_ones() as i32).sum()
        };
        lines_without(board.o) - lines_without(board.x)
    }
}
