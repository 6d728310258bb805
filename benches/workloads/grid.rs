//! Corner to corner on a 1024² grid with seeded walls: four ways with whole costs, and eight ways
//! with `f64` costs. The walls are long enough to make the search flood much of the grid.

use std::cmp::Ordering;
use std::f64::consts::SQRT_2;

use pathfinding::num_traits;
use pathfinding::prelude::astar;
use spielbaum::{LeastCost, Problem};

const SIDE: i32 = 1024;
const START: Spot = (0, 0);
const GOAL: Spot = (SIDE - 1, SIDE - 1);
const WAYS: [(i8, i8); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];

type Spot = (i32, i32);

pub struct Grid {
    is_wall: Vec<bool>,
}

impl Grid {
    pub fn new() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut is_wall: Vec<bool> = (0..SIDE * SIDE).map(|_| random.u8(..5) == 0).collect();
        for _ in 0..300 {
            let (x, y, (dx, dy)) =
                (random.i32(50..SIDE - 50), random.i32(50..SIDE - 50), WAYS[random.usize(..4)]);
            for (x, y) in (0..100).map(|step| (x + step * i32::from(dx), y + step * i32::from(dy)))
            {
                if (0..SIDE).contains(&x) && (0..SIDE).contains(&y) {
                    is_wall[(y * SIDE + x) as usize] = true;
                }
            }
        }
        for (x, y) in (0..8).flat_map(|x| (0..8).map(move |y| (x, y))) {
            is_wall[(y * SIDE + x) as usize] = false;
            is_wall[((GOAL.1 - y) * SIDE + GOAL.0 - x) as usize] = false;
        }
        Self { is_wall }
    }

    fn open_ways(&self, spot: Spot, count: usize) -> impl Iterator<Item = (i8, i8)> + use<'_> {
        WAYS[..count].iter().copied().filter(move |&way| {
            let (x, y) = step(spot, way);
            (0..SIDE).contains(&x)
                && (0..SIDE).contains(&y)
                && !self.is_wall[(y * SIDE + x) as usize]
        })
    }

    pub fn least_cost_whole(&self) -> u32 {
        let report = LeastCost::new(FourWays(self), manhattan)
            .solve(&START, &crate::workloads::LIMITS)
            .unwrap();
        report.solution().unwrap().cost()
    }

    pub fn least_cost_float(&self) -> f64 {
        let report = LeastCost::new(EightWays(self), octile)
            .solve(&START, &crate::workloads::LIMITS)
            .unwrap();
        report.solution().unwrap().cost()
    }

    pub fn peer_whole(&self) -> u32 {
        let successors =
            |&spot: &Spot| self.open_ways(spot, 4).map(move |way| (step(spot, way), 1));
        astar(&START, successors, manhattan, |&spot| spot == GOAL).unwrap().1
    }

    pub fn peer_float(&self) -> f64 {
        let successors = |&spot: &Spot| {
            self.open_ways(spot, 8).map(move |way| (step(spot, way), Ordered(length(way))))
        };
        astar(&START, successors, |spot| Ordered(octile(spot)), |&spot| spot == GOAL).unwrap().1.0
    }
}

fn step((x, y): Spot, (dx, dy): (i8, i8)) -> Spot {
    (x + i32::from(dx), y + i32::from(dy))
}

fn length((dx, dy): (i8, i8)) -> f64 {
    if dx != 0 && dy != 0 { SQRT_2 } else { 1.0 }
}

fn manhattan(&(x, y): &Spot) -> u32 {
    x.abs_diff(GOAL.0) + y.abs_diff(GOAL.1)
}

fn octile(&(x, y): &Spot) -> f64 {
    let (dx, dy) = (x.abs_diff(GOAL.0), y.abs_diff(GOAL.1));
    f64::from(dx.abs_diff(dy)) + SQRT_2 * f64::from(dx.min(dy))
}

struct FourWays<'a>(&'a Grid);

impl Problem for FourWays<'_> {
    type State = Spot;
    type Action = (i8, i8);
    type Cost = u32;

    fn actions(&self, &spot: &Spot) -> impl IntoIterator<Item = (i8, i8)> {
        self.0.open_ways(spot, 4)
    }

    fn apply(&self, &spot: &Spot, &way: &(i8, i8)) -> (Spot, u32) {
        (step(spot, way), 1)
    }

    fn is_goal(&self, &spot: &Spot) -> bool {
        spot == GOAL
    }
}

struct EightWays<'a>(&'a Grid);

impl Problem for EightWays<'_> {
    type State = Spot;
    type Action = (i8, i8);
    type Cost = f64;

    fn actions(&self, &spot: &Spot) -> impl IntoIterator<Item = (i8, i8)> {
        self.0.open_ways(spot, 8)
    }

    fn apply(&self, &spot: &Spot, &way: &(i8, i8)) -> (Spot, f64) {
        (step(spot, way), length(way))
    }

    fn is_goal(&self, &spot: &Spot) -> bool {
        spot == GOAL
    }
}

/// `pathfinding` needs `Ord`. The bits of floats that are not negative order as the floats do,
/// which is the cheapest way to give it that.
#[derive(Clone, Copy, PartialEq)]
struct Ordered(f64);

impl Eq for Ordered {}

impl Ord for Ordered {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.to_bits().cmp(&other.0.to_bits())
    }
}

impl PartialOrd for Ordered {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::ops::Add for Ordered {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl num_traits::Zero for Ordered {
    fn zero() -> Self {
        Self(0.0)
    }

    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}
