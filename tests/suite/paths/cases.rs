//! Small graphs with known answers, each of which stands for a kind of fault.

use std::f64::consts::SQRT_2;
use std::hash::{Hash, Hasher};
use std::time::Duration;

use spielbaum::{
    Beam, Cost, DepthFirst, Error, IdaStar, LeastCost, Limits, Problem, Status, StopReason, Zero,
};

use super::{ENGINES, Engine, Found, Graph, TestCost, scramble};

const S: u64 = 0;
const A: u64 = 1;
const B: u64 = 2;
const G: u64 = 9;

fn on_every_engine<C: TestCost>(graph: &Graph<C>, check: impl Fn(Result<Found<C>, Error>) -> bool) {
    for engine in ENGINES {
        let result = engine.solve(graph, &Limits::none());
        assert!(
            check(result.clone()),
            "{engine:?} gave {:?}",
            result.map(|report| (report.status(), report.lower_bound()))
        );
    }
}

fn is_optimal_at<C: TestCost>(graph: &Graph<C>, cost: C) {
    on_every_engine(graph, |result| {
        result.is_ok_and(|report| {
            (report.status(), report.lower_bound(), report.solution().map(|found| found.cost()))
                == (Status::Optimal, cost, Some(cost))
        })
    });
}

fn is_unsolvable<C: TestCost>(graph: &Graph<C>) {
    on_every_engine(graph, |result| {
        result.is_ok_and(|report| {
            (report.status(), report.lower_bound()) == (Status::Unsolvable, C::INFINITY)
        })
    });
}

#[test]
fn an_inconsistent_estimate_reopens_a_state() {
    let graph = Graph::listed(G, &[(S, A, 1), (S, B, 4), (A, B, 1), (B, G, 5)]);
    is_optimal_at(&graph.estimated(|state| if state == A { 6 } else { 0_u32 }), 7);
}

#[test]
fn of_parallel_edges_the_cheaper_is_named() {
    let (bus, walk) = ((S, G, 5_u32), (S, G, 2));
    on_every_engine(&Graph::listed(G, &[bus, walk]), |result| {
        result.unwrap().solution().unwrap().actions() == [(1, G, 2)]
    });
}

#[test]
fn a_free_cycle_is_no_trap() {
    is_optimal_at(&Graph::listed(G, &[(S, A, 2_u32), (A, B, 0), (B, A, 0), (B, G, 3)]), 5);
    is_optimal_at(
        &Graph::listed(G, &[(S, A, 0_u32), (A, A, 0), (A, B, 0), (B, S, 0), (B, G, 3)]),
        3,
    );
}

#[test]
fn a_start_that_is_a_goal_is_optimal_on_any_budget() {
    let nothing = Limits::none().with_nodes(0).with_memory(0).with_time(Duration::ZERO);
    for engine in ENGINES {
        let report =
            engine.solve(&Graph::listed(S, &[(S, A, 1_u32)]).estimated(|_| 7), &nothing).unwrap();
        let solution = report.solution().unwrap();
        assert_eq!(
            (report.status(), solution.actions().len(), solution.cost()),
            (Status::Optimal, 0, 0)
        );
    }
}

#[test]
fn a_finite_graph_with_no_way_to_the_goal_is_unsolvable() {
    is_unsolvable(&Graph::listed(G, &[(S, A, 1_u32), (A, B, 1), (B, S, 1), (B, A, 0), (G, S, 1)]));
}

#[test]
fn floats_need_no_wrapper_and_nan_is_an_error() {
    let graph = |last| Graph::listed(G, &[(S, A, 0.25), (A, G, last), (S, G, 1.0)]);
    is_optimal_at(&graph(0.5), 0.75);
    on_every_engine(&graph(f64::NAN), |result| result == Err(Error::NanStep));
    for state in [S, A] {
        let graph = graph(0.5).estimated(move |at| if at == state { f64::NAN } else { 0.0 });
        on_every_engine(&graph, |result| result == Err(Error::NanEstimate));
    }
}

fn is_overflow<C>(result: Result<Found<C>, Error>) -> bool {
    result.is_err_and(|error| {
        matches!(error, Error::CostOverflow { .. }) && error.to_string().contains("wider cost type")
    })
}

#[test]
fn a_sum_never_wraps() {
    let edges = [(S, G, 3_000_000_000_u32), (S, A, 3_000_000_000), (A, G, 2_000_000_000)];
    is_optimal_at(&Graph::listed(G, &edges), 3_000_000_000);
    on_every_engine(&Graph::listed(G, &edges[1..]), is_overflow);
    on_every_engine(&Graph::listed(G, &[(S, A, 200_u8), (A, G, 55)]), is_overflow);
    on_every_engine(
        &Graph::listed(G, &[(S, A, 200_u8), (A, G, 60)]).estimated(|_| 60),
        is_overflow,
    );
    on_every_engine(
        &Graph::listed(G, &[(S, A, 200_u8), (A, G, 55)]).estimated(|_| 55),
        is_overflow,
    );
    on_every_engine(&Graph::listed(G, &[(S, A, f64::MAX), (A, G, f64::MAX)]), is_overflow);
    is_optimal_at(&Graph::listed(G, &[(S, A, 200_u8), (A, G, 54)]), 254);
    is_unsolvable(&Graph::listed(G, &[(S, A, 200_u8), (A, S, 200)]));
}

#[test]
fn an_infinite_step_is_no_step() {
    is_unsolvable(&Graph::listed(G, &[(S, G, 255_u8)]));
    is_unsolvable(&Graph::listed(G, &[(S, G, f64::INFINITY)]));
}

#[test]
fn an_infinite_estimate_marks_a_dead_end_but_not_at_a_goal() {
    let graph = || Graph::listed(G, &[(S, A, 1_u32), (A, G, 1), (S, B, 1), (B, G, 5)]);
    is_optimal_at(
        &graph().estimated(|state| if state == A || state == G { u32::MAX } else { 0 }),
        6,
    );
    is_unsolvable(&graph().estimated(|_| u32::MAX));
}

#[test]
fn a_negative_estimate_counts_as_zero() {
    is_optimal_at(&Graph::listed(G, &[(S, A, 1), (A, G, 1), (S, G, 3)]).estimated(|_| i32::MIN), 2);
}

#[test]
fn rounding_does_not_lift_the_bound_above_the_cost() {
    let graph = Graph::listed(G, &[(S, A, 0.3), (A, B, 0.2), (B, G, 0.1)]);
    is_optimal_at(
        &graph.estimated(|state| [0.1 + 0.2 + 0.3, 0.1 + 0.2, 0.1][state as usize]),
        0.3 + 0.2 + 0.1,
    );
}

#[test]
fn a_negative_step_says_how_to_maximise() {
    for edges in [[(S, G, -1), (S, A, 1)], [(S, A, 1), (A, S, -1)]] {
        on_every_engine(&Graph::listed(G, &edges), |result| {
            result.is_err_and(|error| {
                matches!(error, Error::NegativeStep { .. })
                    && error.to_string().contains("maximise")
            })
        });
    }
}

#[test]
fn a_stopped_search_claims_no_more_than_it_has_proved() {
    let graph = Graph::listed(G, &[(S, G, 10_u32), (S, A, 1), (A, G, 1)]);
    for engine in ENGINES {
        let report = engine.solve(&graph, &Limits::none().with_nodes(1)).unwrap();
        assert_eq!(report.status(), Status::Stopped(StopReason::Nodes), "{engine:?}");
        assert!(report.lower_bound() <= 2 && report.solution().unwrap().cost() == 10);
    }
}

/// Corner to corner, with `ways` as (right, down, cost).
fn open_grid<C: TestCost>(
    side: u64,
    ways: Vec<(i64, i64, C)>,
    estimate: fn(u64, u64) -> C,
) -> Graph<C> {
    let edges = move |state: u64| {
        let step = |&(right, down, cost): &(i64, i64, C)| {
            let inside = |at: u64, by| at.checked_add_signed(by).filter(|&at| at < side);
            Some((inside(state / side, down)? * side + inside(state % side, right)?, cost))
        };
        ways.iter().filter_map(step).collect()
    };
    Graph::new(side * side - 1, edges)
        .estimated(move |state| estimate(side - 1 - state % side, side - 1 - state / side))
}

#[test]
fn ties_lead_straight_across_an_open_grid() {
    for side in [50, 400] {
        let grid = open_grid(side, vec![(1, 0, 1), (0, 1, 1), (-1, 0, 1), (0, -1, 1)], |x, y| {
            (x + y) as u32
        });
        is_optimal_at(&grid, 2 * side as u32 - 2);
        assert_eq!(
            Engine::LeastCost.solve(&grid, &Limits::none()).unwrap().stats().expanded(),
            2 * side - 2
        );
    }
}

#[test]
fn ties_survive_rounding_on_a_grid_with_diagonals() {
    let ways =
        (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y, if x * y == 0 { 1.0 } else { SQRT_2 })));
    let octile = |x: u64, y: u64| x.abs_diff(y) as f64 + SQRT_2 * x.min(y) as f64;
    let mut grid = open_grid(300, ways.collect(), |_, _| 0.0)
        .estimated(move |state| octile((state % 300).abs_diff(299), (state / 300).abs_diff(120)));
    grid.is_goal = Box::new(|state| state == 120 * 300 + 299);
    for engine in ENGINES.into_iter().filter(|engine| engine.threads() == 1) {
        let report = engine.solve(&grid, &Limits::none().with_nodes(10_000)).unwrap();
        assert_eq!(
            (report.status(), report.stats().expanded()),
            (Status::Optimal, 299),
            "{engine:?}"
        );
        assert!((report.lower_bound() - octile(299, 120)).abs() < 1e-9);
    }
}

/// For long tests. In WebAssembly an engine with threads is the one without.
fn distinct_engines() -> impl Iterator<Item = Engine> {
    ENGINES.into_iter().filter(|engine| engine.threads() == 1 || !cfg!(target_family = "wasm"))
}

#[test]
fn a_path_of_a_million_steps_takes_linear_work() {
    let mut graph = Graph::new(1_000_000, |state| vec![(0, 1_u32), (state + 1, 1)]);
    graph.heap_bytes = 8;
    for engine in distinct_engines() {
        let report = engine.solve(&graph, &Limits::none()).unwrap();
        assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 1_000_000));
        assert!(report.stats().expanded() < 6_000_000, "{engine:?}: {}", report.stats());
    }
}

#[test]
fn a_state_with_a_million_actions_takes_linear_work() {
    let fan = |state| match state {
        0 => (1..=1_000_000).map(|to| (to, 1_u32)).collect(),
        765_432 => vec![(u64::MAX, 1)],
        _ => Vec::new(),
    };
    for engine in distinct_engines() {
        let report = engine.solve(&Graph::new(u64::MAX, fan), &Limits::none()).unwrap();
        assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 2));
        assert!(report.stats().generated() < 25_000_000, "{engine:?}: {}", report.stats());
    }
}

#[test]
fn ever_better_solutions_along_a_long_path_are_not_copied_whole() {
    // Quadratic copying would take hours.
    let graph = Graph::new(u64::MAX, |state| match state {
        ..300_000 => vec![(u64::MAX, 1_000_000 - 2 * state as u32), (state + 1, 1)],
        _ => Vec::new(),
    });
    for engine in ENGINES.into_iter().filter(|engine| engine.threads() == 1) {
        assert_eq!(engine.solve(&graph, &Limits::none()).unwrap().lower_bound(), 700_001);
    }
}

#[test]
fn ida_star_needs_no_pass_for_each_cost() {
    let cost = |state| 1.0 + (scramble(state) % 1_000_000) as f64 / 1e6;
    let mut tree = Graph::new(0, move |state| {
        [1, 2].map(|branch| (2 * state + branch, cost(2 * state + branch))).to_vec()
    });
    tree.is_goal = Box::new(|state| state >= 1 << 17);
    let best = Engine::LeastCost.solve(&tree, &Limits::none()).unwrap();
    for threads in [1, 2] {
        let report = Engine::IdaStar { threads }.solve(&tree, &Limits::none()).unwrap();
        assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, best.lower_bound()));
        assert!(
            report.stats().expanded() < 12 * best.stats().expanded(),
            "{} against {}",
            report.stats(),
            best.stats()
        );
    }
}

#[test]
fn a_leap_of_the_bound_does_not_get_lost_in_a_tree_after_a_corridor() {
    let graph = Graph::new(5_000 + 4_000, |state| match state.checked_sub(5_000) {
        None => vec![(state + 1, 1_u32)],
        Some(node) => {
            [1, 2].map(|branch| (node.saturating_mul(2).saturating_add(5_000 + branch), 1)).to_vec()
        }
    });
    let report = Engine::IdaStar { threads: 1 }
        .solve(&graph, &Limits::none().with_nodes(1_000_000))
        .unwrap();
    assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 5_011));
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Coins(pub u32);

impl Cost for Coins {
    const ZERO: Self = Self(0);
    const INFINITY: Self = Self(u32::MAX);

    fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }
}

#[test]
fn a_cost_type_needs_only_addition() {
    let corridor = Graph::new(20_000, |state| vec![(state + 1, Coins(3))]);
    is_optimal_at(&corridor, Coins(60_000));
    assert!(
        Engine::IdaStar { threads: 1 }
            .solve(&corridor, &Limits::none())
            .unwrap()
            .stats()
            .expanded()
            < 200_000
    );
}

#[derive(Clone, PartialEq, Eq)]
struct SameHash(u32);

impl Hash for SameHash {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

struct Ring(u32);

impl Problem for Ring {
    type State = SameHash;
    type Action = u32;
    type Cost = Duration;

    fn actions(&self, _: &SameHash) -> impl IntoIterator<Item = u32> {
        [1]
    }

    fn apply(&self, state: &SameHash, step: &u32) -> (SameHash, Duration) {
        (SameHash((state.0 + step) % 400), Duration::from_secs(1))
    }

    fn is_goal(&self, state: &SameHash) -> bool {
        state.0 == self.0
    }

    fn is_unsolvable(&self, _: &SameHash) -> bool {
        self.0 > 400
    }
}

#[test]
fn states_are_told_apart_by_eq_and_a_cheap_proof_spares_the_search() {
    let (start, limits) = (SameHash(0), Limits::none());
    for (goal, status, is_searched) in [
        (399, Status::Optimal, true),
        (400, Status::Unsolvable, true),
        (401, Status::Unsolvable, false),
    ] {
        let ring = Ring(goal);
        for report in [
            LeastCost::new(&ring, Zero).solve(&start, &limits),
            IdaStar::new(&ring, Zero).solve(&start, &limits),
            DepthFirst::new(&ring, Zero).with_table_size(1 << 20).solve(&start, &limits),
            Beam::new(&ring, Zero).solve(&start, &limits),
        ] {
            let report = report.unwrap();
            assert_eq!((report.status(), report.stats().expanded() > 0), (status, is_searched));
            assert_eq!(report.lower_bound() == Duration::from_secs(399), goal == 399);
        }
    }
}
