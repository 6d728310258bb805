//! The cube as a `Problem`, and three simpler puzzles whose distances bound it from below.

use spielbaum::Problem;

use crate::coordinates::{CORNER_ORDERS, CORNER_TWISTS, SIX_EDGES, TurnTables, solved_edges};
use crate::notation::TURNS;

/// A part of the cube that is solved in full (Korf 1997). Its states are numbers.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub name: &'static str,
    pub len: usize,
    pub solved: u32,
    tables: &'a TurnTables,
}

impl Problem for Pattern<'_> {
    type State = u32;
    type Action = usize;
    type Cost = u8;

    fn actions(&self, _: &u32) -> impl IntoIterator<Item = usize> {
        0..TURNS
    }

    #[inline]
    fn apply(&self, &state: &u32, &turn: &usize) -> (u32, u8) {
        let turn_part = if self.len == SIX_EDGES { TurnTables::turn_edges } else { turn_corners };
        (turn_part(self.tables, state, turn), 1)
    }

    fn is_goal(&self, &state: &u32) -> bool {
        state == self.solved
    }

    // What `tabulate` needs: a small number for each state.
    fn state_index(&self, &state: &u32) -> Option<usize> {
        Some(state as usize)
    }
}

#[inline]
fn turn_corners(tables: &TurnTables, corners: u32, turn: usize) -> u32 {
    let order = tables.order[corners as usize / CORNER_TWISTS][turn];
    let twist = tables.twist[corners as usize % CORNER_TWISTS][turn];
    u32::from(order) * CORNER_TWISTS as u32 + u32::from(twist)
}

/// A state is that of each pattern, which together hold every piece.
pub struct Cube<'a> {
    pub patterns: [Pattern<'a>; 3],
    tables: &'a TurnTables,
}

impl<'a> Cube<'a> {
    pub fn new(tables: &'a TurnTables) -> Self {
        let patterns = [
            Pattern { name: "corners", len: CORNER_ORDERS * CORNER_TWISTS, solved: 0, tables },
            Pattern { name: "first-six-edges", len: SIX_EDGES, solved: solved_edges(0), tables },
            Pattern { name: "last-six-edges", len: SIX_EDGES, solved: solved_edges(6), tables },
        ];
        Self { patterns, tables }
    }

    pub fn solved(&self) -> [u32; 3] {
        self.patterns.map(|pattern| pattern.solved)
    }
}

impl Problem for Cube<'_> {
    type State = [u32; 3];
    type Action = usize;
    type Cost = u8;

    // All turns, also those of the face that has just been turned.
    fn actions(&self, _: &[u32; 3]) -> impl IntoIterator<Item = usize> {
        0..TURNS
    }

    #[inline]
    fn apply(&self, &[corners, first, last]: &[u32; 3], &turn: &usize) -> ([u32; 3], u8) {
        let tables = self.tables;
        (
            [
                turn_corners(tables, corners, turn),
                tables.turn_edges(first, turn),
                tables.turn_edges(last, turn),
            ],
            1,
        )
    }

    fn is_goal(&self, state: &[u32; 3]) -> bool {
        *state == self.solved()
    }

    // Turns do the same to every cube. From this line the engine finds out that `R R` is `R2`, that
    // `R L` is `L R`, and much else, and searches only one of each.
    fn state_class(&self, _: &[u32; 3]) -> Option<usize> {
        Some(0)
    }
}
