//! Move pruning against a plain Dijkstra, on random permutation puzzles.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use proptest::prelude::*;
use spielbaum::check::{self, Rule};
use spielbaum::{IdaStar, Limits, Problem, Status, Zero};

use crate::seeded;

const CELLS: usize = 5;

/// Its pieces, and a gear that says which actions it has.
pub type Position = ([u8; CELLS], usize);

/// A permutation, its cost, and the gear that it leads to.
pub type Turn = ([usize; CELLS], u32, usize);

/// The goal is to sort the pieces, of which the last two count as alike.
#[derive(Clone, Debug)]
pub struct Puzzle {
    pub gears: Vec<Vec<Turn>>,
    pub has_key: bool,
}

fn blurred((pieces, gear): Position) -> Position {
    (pieces.map(|piece| piece.min(CELLS as u8 - 2)), gear)
}

impl Problem for Puzzle {
    type State = Position;
    type Action = usize;
    type Cost = u32;

    fn actions(&self, &(_, gear): &Position) -> impl IntoIterator<Item = usize> {
        0..self.gears[gear].len()
    }

    fn apply(&self, (pieces, gear): &Position, &place: &usize) -> (Position, u32) {
        let (from, cost, gear) = self.gears[*gear][place];
        ((from.map(|cell| pieces[cell]), gear), cost)
    }

    fn is_goal(&self, &state: &Position) -> bool {
        blurred(state).0.is_sorted()
    }

    fn state_key(&self, &state: &Position) -> Option<impl Eq + Hash> {
        self.has_key.then(|| blurred(state))
    }

    fn state_class(&self, &(_, gear): &Position) -> Option<usize> {
        Some(gear)
    }
}

impl Puzzle {
    pub fn optimum(&self, start: Position) -> Option<u32> {
        let mut open = BTreeSet::from([(0, start)]);
        let mut closed = BTreeSet::new();
        while let Some((cost, state)) = open.pop_first() {
            if self.is_goal(&state) {
                return Some(cost);
            } else if closed.insert(state) {
                let children =
                    self.actions(&state).into_iter().map(|action| self.apply(&state, &action));
                open.extend(children.map(|(child, step)| (cost + step, child)));
            }
        }
        None
    }
}

fn permutations() -> impl Strategy<Value = [usize; CELLS]> {
    let swapped = |swaps: Vec<(usize, usize)>| {
        let mut cells = std::array::from_fn(|cell| cell);
        swaps.into_iter().for_each(|(one, other)| <[usize]>::swap(&mut cells, one, other));
        cells
    };
    prop::collection::vec((0..CELLS, 0..CELLS), 1..4).prop_map(swapped)
}

pub fn puzzles() -> impl Strategy<Value = (Puzzle, Vec<Position>)> {
    (1..4_usize).prop_flat_map(|gears| {
        let turn =
            (permutations(), prop_oneof![1 => Just(0), 4 => Just(1), 4 => 1..6_u32], 0..gears);
        let puzzle =
            (prop::collection::vec(prop::collection::vec(turn, 2..5), gears), any::<bool>());
        let start = (permutations(), permutations(), 0..gears)
            .prop_map(|(one, other, gear)| (one.map(|cell| other[cell] as u8), gear));
        (
            puzzle.prop_map(|(gears, has_key)| Puzzle { gears, has_key }),
            prop::collection::vec(start, 6),
        )
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_optimum_is_never_pruned(
        (puzzle, starts) in puzzles(),
        table in prop_oneof![Just(0), Just(600), Just(1 << 20)],
        weight in prop_oneof![Just(1.0), Just(1.0), 1.0..3.0],
        threads in prop_oneof![7 => Just(1), 1 => Just(3)],
        has_estimate: bool,
    ) {
        // A share of the truth that differs from state to state, and so is inconsistent.
        let known = std::sync::Mutex::new(HashMap::new());
        let estimate = |&state: &Position| {
            let truth = || *known.lock().unwrap().entry(state).or_insert_with(|| puzzle.optimum(state));
            if has_estimate { truth().unwrap_or(3) * u32::from(blurred(state).0[0]) / 4 } else { 0 }
        };
        let mut engine = IdaStar::new(&puzzle, estimate).with_table_size(table).with_weight(weight).with_threads(threads);
        for start in starts {
            let report = engine.solve(&start, &Limits::none().with_nodes(20_000)).unwrap();
            let optimum = puzzle.optimum(start);
            let cost = report.solution().map(|solution| solution.cost());
            prop_assert!(optimum.is_none_or(|optimum| report.lower_bound() <= optimum));
            match report.status() {
                Status::Optimal | Status::Unsolvable => prop_assert_eq!(cost, optimum),
                Status::WithinGap => prop_assert!(f64::from(cost.unwrap()) <= weight * f64::from(optimum.unwrap())),
                status => prop_assert!(matches!(status, Status::Stopped(_))),
            }
        }
    }
}

/// Rubik's cube as 20 pieces with their places and spins, and no goal.
struct Cube;

impl Problem for Cube {
    /// For each piece that is seen, where it is and where its first sticker faces.
    type State = Vec<[[i8; 3]; 2]>;
    type Action = usize;
    type Cost = u32;

    fn actions(&self, _: &Self::State) -> impl IntoIterator<Item = usize> {
        0..18
    }

    fn apply(&self, pieces: &Self::State, &turn: &usize) -> (Self::State, u32) {
        let axis = turn / 6;
        let quarter = |mut point: [i8; 3]| {
            point.swap((axis + 1) % 3, (axis + 2) % 3);
            point[(axis + 1) % 3] *= -1;
            point
        };
        let turned =
            |piece: [[i8; 3]; 2]| (0..=turn % 3).fold(piece, |piece, _| piece.map(quarter));
        (
            pieces
                .iter()
                .map(
                    |&piece| {
                        if piece[0][axis] == [1, -1][turn / 3 % 2] { turned(piece) } else { piece }
                    },
                )
                .collect(),
            1,
        )
    }

    fn is_goal(&self, _: &Self::State) -> bool {
        false
    }

    fn state_class(&self, _: &Self::State) -> Option<usize> {
        Some(0)
    }
}

#[test]
fn a_cube_keeps_only_the_canonical_sequences() {
    let places = (0..27).map(|cell| [cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1]);
    let sticker = |place: [i8; 3]| if place[0] != 0 { [place[0], 0, 0] } else { [0, place[1], 0] };
    let start: Vec<_> = places
        .filter(|place| place.iter().filter(|&&at| at != 0).count() > 1)
        .map(|place| [place, sticker(place)])
        .collect();
    // With an estimate of 0, a pass to some depth makes the paths that are one longer.
    let calls = RefCell::new(Vec::new());
    let estimate = |state: &Vec<_>| {
        calls.borrow_mut().push(state.clone());
        0
    };
    let mut engine = IdaStar::new(Cube, estimate).with_ceiling(4);
    for _ in 0..2 {
        calls.borrow_mut().clear();
        assert_eq!(
            engine.solve(&start, &Limits::none().with_nodes(5000)).unwrap().lower_bound(),
            4
        );
    }
    let made: Vec<_> = (0..4)
        .map(|ceiling| {
            engine =
                std::mem::replace(&mut engine, IdaStar::new(Cube, estimate)).with_ceiling(ceiling);
            calls.borrow_mut().clear();
            assert_eq!(
                engine.solve(&start, &Limits::none()).unwrap().status(),
                Status::AboveCeiling
            );
            calls.borrow().len()
        })
        .collect();
    // Each ceiling adds a pass, and each pass a depth.
    let differences = |counts: &[usize]| -> Vec<usize> {
        counts.windows(2).map(|pair| pair[1] - pair[0]).collect()
    };
    let paths = differences(&[&[0], &differences(&[&[1], &made[..]].concat())[..]].concat());
    assert!(
        paths
            .iter()
            .zip([18, 243, 3240, 43_254])
            .all(|(&paths, most)| paths <= most && paths >= most * 99 / 100),
        "{paths:?}"
    );
}

/// Adding and doubling have the same costs everywhere, but meet only by chance.
struct Numbers;

impl Problem for Numbers {
    type State = u32;
    type Action = usize;
    type Cost = u32;

    fn actions(&self, &number: &u32) -> impl IntoIterator<Item = usize> {
        0..if number == 1000 { 3 } else { 2 }
    }

    fn apply(&self, &number: &u32, &action: &usize) -> (u32, u32) {
        ([number + 2, number * 2, 0][action] % 1024, 1)
    }

    fn is_goal(&self, &number: &u32) -> bool {
        number == 8
    }

    fn state_class(&self, _: &u32) -> Option<usize> {
        Some(0)
    }
}

#[test]
fn a_false_class_is_found_and_shown() {
    let detail = |start, states| {
        let findings = check::heuristic(Numbers, Zero, &start, states);
        findings
            .failures()
            .iter()
            .find(|failure| failure.rule() == Rule::WrongStateClass)
            .unwrap()
            .detail()
            .to_owned()
    };
    assert!(detail(2, 20).contains("the indices [0] and those at [1]"), "{}", detail(2, 20));
    assert!(detail(998, 20).contains("3 actions"));
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_true_class_passes_its_check((puzzle, starts) in puzzles()) {
        check::heuristic(&puzzle, Zero, &starts[0], 400).assert_ok();
    }
}
