//! What the user knows: each hook, alone and combined, changes the work and never the answer.

use proptest::prelude::*;
use spielbaum::check::{self, Rule};
use spielbaum::{Cost, Error, IdaStar, LeastCost, Limits, Recording, Status, StopReason, Zero};

use super::oracle::{Recipe, STATES, bellman_ford, check_every_budget, check_report, recipes};
use super::{ENGINES, Engine, Graph, Options, scramble};
use crate::seeded;

const FUELS: u64 = 3;

/// With more, the engines that keep no states have too many paths to try.
const MAX_EDGES: usize = 18;

/// The recipe's graph, with fuel: the dearer steps burn some, and the free ones refuel. A state is
/// its place plus `STATES` times the fuel that is missing. Of its hooks, `which` has a bit for
/// each.
fn with_fuel(recipe: &Recipe, which: u8, spread: usize) -> (Graph<u32>, Option<f64>) {
    let at_level = |missing: u64| {
        recipe.edges.iter().take(MAX_EDGES).filter_map(move |&(from, to, cost)| {
            let after =
                if cost == 0 { missing.saturating_sub(1) } else { missing + u64::from(cost % 2) };
            (after < FUELS).then_some((from + STATES * missing, to + STATES * after, cost))
        })
    };
    let edges: Vec<_> = (0..FUELS).flat_map(at_level).collect();
    let goals: Vec<_> =
        (0..FUELS * STATES).filter(|state| recipe.goals.contains(&(state % STATES))).collect();
    let truth = bellman_ford(FUELS * STATES, &edges, &goals);
    let (optimum, rest, shares) = (truth[0].map(f64::from), truth.clone(), recipe.shares.clone());
    let mut graph = Graph::listed(0, &edges).estimated(move |state| {
        truth[state as usize].unwrap_or(9) * shares[(state % STATES) as usize] / 4
    });
    graph.is_goal = Box::new(move |state| goals.contains(&state));
    if which & 1 != 0 {
        graph.hooks.index = Some(Box::new(move |state| state as usize * spread));
    }
    if which & 2 != 0 {
        graph.hooks.key = Some(Box::new(|state| state % STATES));
        graph.hooks.dominates = Box::new(|a, b| a < b);
    }
    if which & 4 != 0 {
        graph.hooks.action_bound =
            Some(Box::new(move |from, (_, to, step)| match rest[to as usize] {
                Some(rest) => (step + rest) >> (scramble(from ^ to << 8) % 2),
                None => u32::INFINITY >> (from % 2 * 28),
            }));
    }
    (graph, optimum)
}

fn spreads() -> impl Strategy<Value = usize> {
    prop_oneof![Just(1), Just(3000), Just(usize::MAX / 100)]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_engine_is_right_at_every_budget(recipe in recipes(), which in 1..8_u8, spread in spreads()) {
        let (graph, optimum) = with_fuel(&recipe, which, spread);
        check_every_budget(&graph, optimum, &Options::NONE);
        check_every_budget(&graph, optimum, &recipe.options(&graph, |units| units));
        check::heuristic(&graph, Zero, &0, 1 + spread % 100).allowing(Rule::NothingTested).assert_ok();
        check::heuristic(&graph, Zero, &0, 100).assert_ok();
    }

    #[test]
    fn resuming_and_recording_change_nothing(recipe in recipes(), which in 1..8_u8, spread in spreads(), step in 50..9000_usize) {
        let (graph, optimum) = with_fuel(&recipe, which, spread);
        let mut engine = LeastCost::new(&graph, &graph);
        let (whole, _) = engine.record(&0, &Limits::none(), Recording::default()).unwrap();
        check_report(&whole, optimum, &Options::NONE, 1.0);
        let (mut report, mut bytes) = (engine.solve(&0, &Limits::none().with_memory(0)).unwrap(), 0);
        while let Status::Stopped(_) = report.status() {
            bytes += step;
            report = engine.resume(&Limits::none().with_nodes(1).with_memory(bytes)).unwrap();
            prop_assert!(report.stats().peak_memory() <= bytes);
        }
        prop_assert_eq!((report.solution(), report.stats().expanded()), (whole.solution(), whole.stats().expanded()));
    }
}

/// A square of `side` × `side` cells, from one corner to `goal`.
fn field(side: u64, goal: u64) -> Graph<u32> {
    Graph::new(goal, move |cell| {
        let (x, y) = (cell % side, cell / side);
        let near = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        let inside =
            near.into_iter().filter(|&(x, y)| x < side && y < side).map(|(x, y)| x + side * y);
        inside.map(|to| (to, 10 + scramble(to) as u32 % 30)).collect()
    })
}

fn expanded(engine: Engine, graph: &Graph<u32>) -> (u32, u64) {
    let report = engine.solve(graph, &Limits::none()).unwrap();
    (report.lower_bound(), report.stats().expanded())
}

#[test]
fn a_key_alone_merges_mirror_images_in_every_engine_that_keeps_states() {
    let mirrored = || {
        Graph::new(99, |cell| {
            [cell + 1, cell + 10]
                .into_iter()
                .filter(|to| to % 10 >= cell % 10 && *to < 100)
                .map(|to| (to, 1_u32))
                .collect()
        })
    };
    let mut merged = mirrored();
    merged.hooks.key = Some(Box::new(|cell| cell.min(cell % 10 * 10 + cell / 10)));
    for engine in [
        Engine::LeastCost,
        Engine::Beam,
        Engine::DepthFirst { threads: 1, table: 1 << 20 },
        Engine::IdaStarWithTable { threads: 1, table: 1 << 20 },
    ] {
        let (plain, merged) = (expanded(engine, &mirrored()), expanded(engine, &merged));
        assert!(
            plain.0 == 18 && merged.0 == 18 && merged.1 * 10 < plain.1 * 8,
            "{engine:?}: {plain:?}, {merged:?}"
        );
    }
}

#[test]
fn an_action_that_is_ruled_out_is_never_applied_and_is_no_overflow() {
    // Applying the negative step would be an error.
    let mut graph = Graph::listed(9, &[(0, 1, 1_i32), (1, 9, -1)]);
    graph.hooks.action_bound = Some(Box::new(|from, _| if from == 1 { i32::INFINITY } else { 0 }));
    for engine in ENGINES {
        assert_eq!(engine.solve(&graph, &Limits::none()).unwrap().status(), Status::Unsolvable);
    }
    let mut graph = Graph::listed(1, &[(0, 1, 1.0)]);
    graph.hooks.action_bound = Some(Box::new(|_, _| f64::NAN));
    assert_eq!(
        IdaStar::new(&graph, &graph).solve(&0, &Limits::none()).err(),
        Some(Error::NanEstimate)
    );
}

#[test]
fn an_index_too_large_for_the_memory_limit_is_hashed() {
    let optimum = expanded(Engine::LeastCost, &field(60, 3599));
    for spread in [1, 1 << 12, 1 << 16, usize::MAX >> 12] {
        let mut graph = field(60, 3599);
        graph.hooks.index = Some(Box::new(move |cell| cell as usize * spread));
        let report = Engine::LeastCost.solve(&graph, &Limits::none().with_memory(2 << 20)).unwrap();
        assert_eq!((report.lower_bound(), report.stats().expanded()), optimum);
        assert!(report.stats().peak_memory() <= 2 << 20);
    }
}

#[test]
fn a_reused_engine_takes_a_new_goal_and_keeps_to_a_new_memory_limit() {
    let indexed = |goal| {
        let mut graph = field(300, goal);
        graph.hooks.index = Some(Box::new(|cell| cell as usize));
        graph
    };
    let mut engine = LeastCost::new(indexed(0), Zero);
    for (goal, bytes) in [(89_999, 1 << 30), (302, 1 << 30), (40_000, 1 << 30), (5, 5000)] {
        engine.problem_mut().is_goal = Box::new(move |cell| cell == goal);
        let report = engine.solve(&0, &Limits::none().with_memory(bytes)).unwrap();
        assert_eq!(report.lower_bound(), expanded(Engine::LeastCost, &field(300, goal)).0);
        assert!(report.status() == Status::Optimal && report.stats().peak_memory() <= bytes);
    }
    let stopped = engine.solve(&0, &Limits::none().with_nodes(1)).unwrap();
    assert_eq!(stopped.status(), Status::Stopped(StopReason::Nodes));
    *engine.heuristic_mut() = Zero;
    assert_eq!(engine.resume(&Limits::none()).err(), Some(Error::NothingToResume));
}

#[test]
fn without_reopening_a_weighted_search_expands_no_cell_twice() {
    // The estimate leads away from the only gap in a wall.
    let (side, open) = (80, field(80, 0).edges);
    let is_wall = move |cell: u64| cell % side + cell / side == 100 && cell / side < 79;
    let graph = Graph::new(side * 30 + 79, move |cell| {
        open(cell).into_iter().filter(|&(to, _)| !is_wall(to)).collect()
    })
    .estimated(move |cell| 10 * ((cell % side).abs_diff(79) + (cell / side).abs_diff(30)) as u32);
    let [with, without] = [true, false].map(|reopens| {
        LeastCost::new(&graph, &graph)
            .with_weight(4.0)
            .with_reopening(reopens)
            .solve(&0, &Limits::none())
            .unwrap()
    });
    assert!(without.stats().expanded() < side * side && with.stats().expanded() > 2 * side * side);
    let optimum = expanded(Engine::LeastCost, &graph.estimated(|_| 0)).0;
    assert!(without.lower_bound() <= optimum && without.solution().unwrap().cost() <= 4 * optimum);
}

#[test]
fn check_finds_each_wrong_hook_and_shows_the_state() {
    let broken = |max_states, change: fn(&mut Graph<u32>)| {
        let mut graph = Graph::listed(
            4,
            &[
                (0, 1, 1),
                (0, 2, 1),
                (1, 4, 5),
                (2, 4, 2),
                (2, 3, 0),
                (3, 4, 2),
                (4, 5, 1),
                (3, 6, 9),
            ],
        );
        change(&mut graph);
        let findings = check::heuristic(&graph, Zero, &0, max_states);
        findings
            .failures()
            .iter()
            .map(|failure| (failure.rule(), *failure.state()))
            .collect::<Vec<_>>()
    };
    assert_eq!(broken(99, |_| {}), []);
    assert_eq!(
        broken(99, |graph| graph.hooks.index = Some(Box::new(|state| state as usize % 3))),
        [(Rule::WrongIndex, 4)]
    );
    for max_states in [5, 99] {
        let merges_1_and_2: fn(&mut Graph<u32>) = |graph| {
            graph.hooks.key = Some(Box::new(|state| state.div_ceil(2) * 2 + state / 3 * state))
        };
        assert_eq!(broken(max_states, merges_1_and_2), [(Rule::WrongDominance, 1)]);
    }
    let too_high: fn(&mut Graph<u32>) = |graph| graph.hooks.action_bound = Some(Box::new(|_, _| 3));
    assert_eq!(broken(99, too_high), [(Rule::WrongActionBound, 2)]);

    // The same cost in more steps: the free step to the state that does the work would be dropped.
    let mut graph = Graph::listed(2, &[(0, 1, 0_u32), (1, 2, 1)]);
    graph.hooks.key = Some(Box::new(|state| state / 2));
    assert_eq!(check::heuristic(&graph, Zero, &0, 9).failures()[0].rule(), Rule::WrongDominance);
}
