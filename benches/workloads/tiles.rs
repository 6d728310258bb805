//! The 15-puzzle with the Manhattan distance. The state carries its distance and corrects it with
//! each move, which is the one way that `pathfinding` can be given that saving too.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use pathfinding::prelude::{astar, idastar};
use spielbaum::{IdaStar, LeastCost, Limits, Problem};

/// Board 2 of Korf (1985), which needs 55 moves to the goal with the blank first.
pub const BOARD_2: [u8; 16] = [13, 5, 4, 10, 9, 12, 8, 14, 2, 3, 7, 1, 0, 15, 11, 6];

#[derive(Clone, Copy)]
pub struct Tiles {
    /// Four bits a cell.
    packed: u64,
    blank: u8,
    distance: u8,
}

impl PartialEq for Tiles {
    fn eq(&self, other: &Self) -> bool {
        self.packed == other.packed
    }
}

impl Eq for Tiles {}

impl Hash for Tiles {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.packed.hash(hasher);
    }
}

pub struct Fifteen {
    /// By tile and cell.
    distances: [[u8; 16]; 16],
    neighbours: [Vec<u8>; 16],
}

/// The length of the solution, and the states whose successors were asked for.
pub struct Work {
    pub length: u32,
    pub expanded: u64,
}

impl Fifteen {
    pub fn new() -> Self {
        let distance = |a: usize, b: usize| ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u8;
        Self {
            distances: std::array::from_fn(|tile| std::array::from_fn(|cell| distance(tile, cell))),
            neighbours: std::array::from_fn(|cell| (0..16).filter(|&next| distance(cell, next.into()) == 1).collect()),
        }
    }

    pub fn state(&self, tiles: [u8; 16]) -> Tiles {
        let mut state = Tiles { packed: 0, blank: 0, distance: 0 };
        for (cell, tile) in tiles.into_iter().enumerate() {
            state.packed |= u64::from(tile) << (4 * cell);
            match tile {
                0 => state.blank = cell as u8,
                _ => state.distance += self.distances[usize::from(tile)][cell],
            }
        }
        state
    }

    pub fn ida_star(&self, start: Tiles, threads: usize) -> Work {
        let mut engine = IdaStar::new(self, manhattan).with_threads(threads);
        let report = engine.solve(&start, &Limits::none()).unwrap();
        Work { length: report.solution().unwrap().cost(), expanded: report.stats().expanded() }
    }

    pub fn least_cost(&self, start: Tiles) -> Work {
        let report = LeastCost::new(self, manhattan).solve(&start, &Limits::none()).unwrap();
        Work { length: report.solution().unwrap().cost(), expanded: report.stats().expanded() }
    }

    pub fn peer_idastar(&self, start: Tiles) -> Work {
        let expanded = Cell::new(0);
        let successors = |tiles: &Tiles| self.successors(*tiles, &expanded);
        let (_, length) = idastar(&start, successors, manhattan, |tiles| self.is_goal(tiles)).unwrap();
        Work { length, expanded: expanded.get() }
    }

    pub fn peer_astar(&self, start: Tiles) -> Work {
        let expanded = Cell::new(0);
        let successors = |tiles: &Tiles| self.successors(*tiles, &expanded);
        let (_, length) = astar(&start, successors, manhattan, |tiles| self.is_goal(tiles)).unwrap();
        Work { length, expanded: expanded.get() }
    }

    fn successors(&self, tiles: Tiles, expanded: &Cell<u64>) -> impl Iterator<Item = (Tiles, u32)> + use<'_> {
        expanded.set(expanded.get() + 1);
        self.neighbours[usize::from(tiles.blank) % 16].iter().map(move |cell| self.apply(&tiles, cell))
    }
}

fn manhattan(tiles: &Tiles) -> u32 {
    tiles.distance.into()
}

impl Problem for Fifteen {
    type State = Tiles;
    /// The cell that the blank goes to.
    type Action = u8;
    type Cost = u32;

    #[inline]
    fn actions(&self, tiles: &Tiles) -> impl IntoIterator<Item = u8> {
        self.neighbours[usize::from(tiles.blank) % 16].iter().copied()
    }

    #[inline]
    fn apply(&self, tiles: &Tiles, &cell: &u8) -> (Tiles, u32) {
        let (from, to) = (usize::from(cell) % 16, usize::from(tiles.blank) % 16);
        let tile = tiles.packed >> (4 * from) & 15;
        let distances = &self.distances[tile as usize];
        let packed = tiles.packed ^ tile << (4 * from) ^ tile << (4 * to);
        (Tiles { packed, blank: cell, distance: tiles.distance + distances[to] - distances[from] }, 1)
    }

    #[inline]
    fn is_goal(&self, tiles: &Tiles) -> bool {
        tiles.distance == 0
    }
}
