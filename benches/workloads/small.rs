//! Making an engine and solving a problem of ten nodes: from 0 to 9, by steps of one and two.

use std::hint::black_box;

use pathfinding::prelude::{astar, idastar};
use spielbaum::{IdaStar, LeastCost, Problem};

struct Stairs {
    top: u32,
}

impl Stairs {
    fn estimate(&self, stair: u32) -> u32 {
        2 * (self.top - stair)
    }

    fn successors(&self, stair: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        (1..3)
            .filter(move |rise| stair + rise <= self.top)
            .map(move |rise| self.apply(&stair, &rise))
    }
}

impl Problem for Stairs {
    type State = u32;
    type Action = u32;
    type Cost = u32;

    fn actions(&self, stair: &u32) -> impl IntoIterator<Item = u32> {
        (1..3).filter(move |rise| stair + rise <= self.top)
    }

    fn apply(&self, stair: &u32, rise: &u32) -> (u32, u32) {
        (stair + rise, 3 * rise - 1)
    }

    fn is_goal(&self, stair: &u32) -> bool {
        *stair == self.top
    }
}

fn stairs() -> Stairs {
    Stairs { top: black_box(9) }
}

pub fn least_cost() -> u32 {
    let stairs = stairs();
    let mut engine = LeastCost::new(&stairs, |&stair: &u32| stairs.estimate(stair));
    black_box(engine.solve(&0, &crate::workloads::LIMITS).unwrap()).lower_bound()
}

pub fn ida_star() -> u32 {
    let stairs = stairs();
    let mut engine = IdaStar::new(&stairs, |&stair: &u32| stairs.estimate(stair));
    black_box(engine.solve(&0, &crate::workloads::LIMITS).unwrap()).lower_bound()
}

pub fn peer_astar() -> u32 {
    let stairs = stairs();
    let found = astar(
        &0,
        |&stair| stairs.successors(stair),
        |&stair| stairs.estimate(stair),
        |stair| stairs.is_goal(stair),
    );
    black_box(found).unwrap().1
}

pub fn peer_idastar() -> u32 {
    let stairs = stairs();
    let found = idastar(
        &0,
        |&stair| stairs.successors(stair),
        |&stair| stairs.estimate(stair),
        |stair| stairs.is_goal(stair),
    );
    black_box(found).unwrap().1
}
