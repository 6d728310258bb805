//! What a user who skips the fine print is still owed.

use std::cell::Cell;

use proptest::prelude::*;
use spielbaum::{
    Bidirectional, Dijkstra, FnProblem, Gain, LeastCost, Limits, Problem, Reversible, Status,
    StopReason, Zero,
};

use super::{ENGINES, Graph};
use crate::seeded;

const NONE: Limits = Limits::none();

#[test]
fn gains_that_cancel_in_a_cycle_hide_no_solution() {
    let edges = [(0, 1, 0.8), (1, 2, -1.9), (2, 0, 1.1), (2, 3, 1.8), (3, 4, -2.3)];
    let graph = Graph::listed(4, &edges.map(|(from, to, gain)| (from, to, Gain(gain))))
        .estimated(|state| Gain([-1.0, -2.0, 0.0, -2.0, 0.0_f64][state as usize]));
    for engine in ENGINES {
        let report = engine.solve(&graph, &NONE).unwrap();
        assert_eq!(report.status(), Status::Optimal, "{engine:?}");
        assert!((report.solution().unwrap().cost().0 + 1.6).abs() < 1e-9);
    }
}

#[test]
fn gains_that_cancel_tie_with_none() {
    let edges = [(0, 1, 0.1), (1, 2, 0.2), (2, 3, -0.3), (0, 3, 0.0), (3, 4, 1.0)];
    let graph = Graph::listed(4, &edges.map(|(from, to, gain)| (from, to, Gain(gain))));
    assert_eq!(LeastCost::new(&graph, &graph).solve_all(&0, &NONE).unwrap().iter().count(), 2);
}

proptest! {
    #![proptest_config(seeded(300))]

    /// A step gains the difference of two heights, less a toll, so that many cycles sum to zero.
    #[test]
    fn float_gains_that_cancel(
        heights in prop::collection::vec(-30..30_i32, 7),
        edges in prop::collection::vec((0..6_u64, 0..7_u64, prop_oneof![Just(0_u32), Just(0), 1..9_u32]), 1..16),
        slack in prop::collection::vec(0..12_i32, 7),
    ) {
        let tolls = super::oracle::bellman_ford(7, &edges, &[6]);
        let rise = |from: u64, to: u64| heights[to as usize] - heights[from as usize];
        let tenths = |number: i32| Gain(f64::from(number) / 10.0);
        let best: Vec<_> = (0..7).map(|state| tolls[state as usize].map(|toll| rise(state, 6) - toll as i32)).collect();
        let gains: Vec<_> = edges.iter().map(|&(from, to, toll)| (from, to, tenths(rise(from, to) - toll as i32))).collect();
        let optimum = best[0];
        let graph = Graph::listed(6, &gains).estimated(move |state| tenths(best[state as usize].unwrap_or(0) + slack[state as usize]));
        for engine in ENGINES {
            let report = engine.solve(&graph, &NONE.with_nodes(1_000_000)).unwrap();
            prop_assert_eq!(report.status(), optimum.map_or(Status::Unsolvable, |_| Status::Optimal), "{:?}", engine);
            prop_assert_eq!(report.solution().map(|solution| (solution.cost().0 * 10.0).round() as i32), optimum);
        }
    }
}

#[test]
fn an_overflow_that_hides_nothing_is_no_error() {
    let graph = Graph::listed(9, &[(0, 2, 127_u8), (2, 2, 254)]);
    assert_eq!(Dijkstra::new(&graph).explore([0], &NONE).unwrap().cost(&2), Some(127));
}

#[test]
fn a_bound_above_the_solution_proves_nothing() {
    let graph = Graph::listed(2, &[(0, 2, 10_u32), (0, 1, 1), (1, 2, 1)]).estimated(|_| 100);
    for engine in ENGINES {
        let report = engine.solve(&graph, &NONE).unwrap();
        assert_eq!(
            (report.status(), report.lower_bound()),
            (Status::Overestimated, 0),
            "{engine:?}"
        );
        assert!(report.solution().is_some());
    }
}

#[test]
fn what_states_own_counts_without_a_word_from_the_user() {
    fn stored(load: (Vec<u32>, Vec<Vec<u8>>, String)) -> u64 {
        let steps = |state: &(u64, _)| [1, 2].map(|branch| (2 * state.0 + branch, load.clone()));
        let report = LeastCost::new(FnProblem::unit_cost(steps, |_| false), Zero)
            .solve(&(0, load.clone()), &NONE.with_memory(4 << 20))
            .unwrap();
        assert_eq!(report.status(), Status::Stopped(StopReason::Memory));
        report.stats().generated()
    }
    // A state owns about 1,000 bytes, and so does the action that holds a copy. So about 2,000 fit.
    for count in [
        stored((vec![7; 250], vec![], String::new())),
        stored((vec![], vec![vec![7; 76]; 10], String::new())),
        stored((vec![], vec![], "x".repeat(1000))),
    ] {
        assert!((1200..2800).contains(&count), "{count}");
    }
    let told = FnProblem::unit_cost(|&state: &u64| [2 * state + 1, 2 * state + 2], |_| false)
        .with_heap_bytes(|_| 100_000);
    assert!(
        LeastCost::new(told, Zero)
            .solve(&0, &NONE.with_memory(4 << 20))
            .unwrap()
            .stats()
            .generated()
            < 50
    );
}

#[test]
fn one_long_solution_beside_a_free_cycle_is_listed_in_linear_work() {
    thread_local!(static TOUCHES: Cell<u64> = const { Cell::new(0) });
    #[derive(PartialEq, Eq, Hash)]
    struct Counted(u32);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            TOUCHES.set(TOUCHES.get() + 1);
            Self(self.0)
        }
    }
    // Too long for anything quadratic to end.
    const LENGTH: u32 = 300_000;
    let steps = |state: &Counted| match state.0 {
        0 => vec![(Counted(1), 1_u32), (Counted(u32::MAX), 0)],
        u32::MAX => vec![(Counted(0), 0)],
        state => vec![(Counted(state + 1), 1)],
    };
    let all = LeastCost::new(FnProblem::new(steps, |state| state.0 == LENGTH), Zero)
        .solve_all(&Counted(0), &NONE)
        .unwrap();
    TOUCHES.set(0);
    assert_eq!(all.iter().map(|solution| solution.cost()).collect::<Vec<_>>(), [LENGTH]);
    assert!(TOUCHES.get() < 4 * u64::from(LENGTH));
}

#[test]
fn maximising_along_a_chain_is_linear_with_the_guides_bound() {
    const LAST: u64 = 10_000;
    let graph = Graph::new(LAST, |state| {
        (1..=2).filter(|skip| state + skip <= LAST).map(|skip| (state + skip, Gain(1))).collect()
    })
    .estimated(|state| Gain((LAST - state) as i32));
    let report = LeastCost::new(&graph, &graph).solve(&0, &NONE).unwrap();
    assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, Gain(LAST as i32)));
    assert!(report.stats().expanded() <= LAST);
}

#[test]
fn a_partial_path_has_its_states_and_a_two_ended_search_can_be_changed() {
    let line = super::endless().estimated(|state| 100 - state as u32);
    let report = LeastCost::new(&line, &line).solve(&0, &NONE.with_nodes(3)).unwrap();
    assert_eq!(report.partial_path().unwrap().states(), [0, 1, 2, 3]);

    struct Line(u32);
    impl Problem for Line {
        type State = i32;
        type Action = ();
        type Cost = u32;

        fn actions(&self, _: &i32) -> impl IntoIterator<Item = ()> {
            [()]
        }

        fn apply(&self, state: &i32, (): &()) -> (i32, u32) {
            (state + 1, self.0)
        }

        fn is_goal(&self, _: &i32) -> bool {
            false
        }
    }
    impl Reversible for Line {
        fn predecessors(&self, state: &i32) -> impl IntoIterator<Item = (i32, u32)> {
            [(state - 1, self.0)]
        }
    }
    let mut engine = Bidirectional::new(Line(1));
    engine.problem_mut().0 = 3;
    assert_eq!(engine.solve(&0, &5, &NONE).unwrap().lower_bound(), 15);
}

#[test]
fn a_key_takes_effect_without_a_table_size() {
    // Forty diamonds in a row have 2^40 paths. Only the key says that the two sides of each are
    // alike.
    let mut graph = Graph::new(u64::MAX, |state| match state & 0xff {
        40 => vec![],
        _ => [0, 1]
            .map(|side| (((state >> 8) * 2 + side) << 8 | ((state & 0xff) + 1), 1_u32))
            .to_vec(),
    });
    graph.hooks.key = Some(Box::new(|state| state & 0xff));
    let report =
        super::Engine::IdaStar { threads: 1 }.solve(&graph, &NONE.with_nodes(100_000)).unwrap();
    assert_eq!(report.status(), Status::Unsolvable);
}
