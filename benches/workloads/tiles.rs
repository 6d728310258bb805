//! The 15-puzzle with the Manhattan distance, written in two ways.
//!
//! Usually a state is just the board. Then our engines correct the parent's distance with
//! `Heuristic::update`, while `pathfinding` can only ask for each state's distance anew. A state
//! that `CARRIES` its distance gives `pathfinding` that saving too.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use pathfinding::prelude::{astar, idastar};
use spielbaum::{Heuristic, IdaStar, LeastCost, Problem};

/// Board 2 of Korf (1985), which needs 55 moves to the goal with the blank first.
pub const BOARD_2: [u8; 16] = [13, 5, 4, 10, 9, 12, 8, 14, 2, 3, 7, 1, 0, 15, 11, 6];

#[derive(Clone, Copy)]
pub struct Tiles {
    /// Four bits a cell.
    packed: u64,
    blank: u8,
    /// Zero unless it is carried.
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

pub struct Fifteen<const CARRIES: bool> {
    /// By tile and cell.
    distances: [[u8; 16]; 16],
    neighbours: [Vec<u8>; 16],
}

pub type Usual = Fifteen<false>;

/// The length of the solution, and the states whose successors were asked for.
pub struct Work {
    pub length: u32,
    pub expanded: u64,
}

impl<const CARRIES: bool> Fifteen<CARRIES> {
    pub fn new() -> Self {
        let distance =
            |a: usize, b: usize| ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u8;
        Self {
            distances: std::array::from_fn(|tile| {
                std::array::from_fn(|cell| if tile == 0 { 0 } else { distance(tile, cell) })
            }),
            neighbours: std::array::from_fn(|cell| {
                (0..16).filter(|&next| distance(cell, next.into()) == 1).collect()
            }),
        }
    }

    pub fn state(&self, tiles: [u8; 16]) -> Tiles {
        let packed = tiles.iter().rev().fold(0, |packed, &tile| packed << 4 | u64::from(tile));
        let blank = tiles.iter().position(|&tile| tile == 0).unwrap() as u8;
        Tiles { packed, blank, distance: if CARRIES { self.distance_of(packed) as u8 } else { 0 } }
    }

    #[inline]
    fn distance_of(&self, packed: u64) -> u32 {
        (0..16)
            .map(|cell| u32::from(self.distances[(packed >> (4 * cell) & 15) as usize][cell]))
            .sum()
    }

    pub fn ida_star(&self, start: Tiles, threads: usize) -> Work {
        let mut engine = IdaStar::new(self, Manhattan(self)).with_threads(threads);
        let report = engine.solve(&start, &crate::workloads::LIMITS).unwrap();
        Work { length: report.solution().unwrap().cost(), expanded: report.stats().expanded() }
    }

    pub fn least_cost(&self, start: Tiles) -> Work {
        let report =
            LeastCost::new(self, Manhattan(self)).solve(&start, &crate::workloads::LIMITS).unwrap();
        Work { length: report.solution().unwrap().cost(), expanded: report.stats().expanded() }
    }

    pub fn peer_idastar(&self, start: Tiles) -> Work {
        let expanded = Cell::new(0);
        let successors = |tiles: &Tiles| self.successors(*tiles, &expanded);
        let (_, length) = idastar(
            &start,
            successors,
            |tiles| Manhattan(self).estimate(tiles),
            |tiles| self.is_goal(tiles),
        )
        .unwrap();
        Work { length, expanded: expanded.get() }
    }

    pub fn peer_astar(&self, start: Tiles) -> Work {
        let expanded = Cell::new(0);
        let successors = |tiles: &Tiles| self.successors(*tiles, &expanded);
        let (_, length) = astar(
            &start,
            successors,
            |tiles| Manhattan(self).estimate(tiles),
            |tiles| self.is_goal(tiles),
        )
        .unwrap();
        Work { length, expanded: expanded.get() }
    }

    fn successors(
        &self,
        tiles: Tiles,
        expanded: &Cell<u64>,
    ) -> impl Iterator<Item = (Tiles, u32)> + use<'_, CARRIES> {
        expanded.set(expanded.get() + 1);
        self.neighbours[usize::from(tiles.blank) % 16]
            .iter()
            .map(move |cell| self.apply(&tiles, cell))
    }
}

struct Manhattan<'a, const CARRIES: bool>(&'a Fifteen<CARRIES>);

impl<const CARRIES: bool> Heuristic<Tiles, u32> for Manhattan<'_, CARRIES> {
    #[inline]
    fn estimate(&self, tiles: &Tiles) -> u32 {
        if CARRIES { tiles.distance.into() } else { self.0.distance_of(tiles.packed) }
    }

    #[inline]
    fn update(&self, parent: &Tiles, distance: u32, child: &Tiles) -> u32 {
        if CARRIES {
            return child.distance.into();
        }
        let (from, to) = (usize::from(child.blank) % 16, usize::from(parent.blank) % 16);
        let distances = &self.0.distances[(parent.packed >> (4 * from) & 15) as usize];
        distance + u32::from(distances[to]) - u32::from(distances[from])
    }
}

impl<const CARRIES: bool> Problem for Fifteen<CARRIES> {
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
        let distance = if CARRIES { tiles.distance + distances[to] - distances[from] } else { 0 };
        (Tiles { packed, blank: cell, distance }, 1)
    }

    #[inline]
    fn is_goal(&self, tiles: &Tiles) -> bool {
        tiles.packed == 0xfedc_ba98_7654_3210
    }
}
