//! What the user asks: several starts, all distances, all solutions, both ends, the nearest state.

#[path = "../../../examples/pocket_cube.rs"]
#[allow(dead_code)]
mod pocket_cube;

use std::collections::BTreeSet;

use pocket_cube::{Cube, SOLVED, turned};
use proptest::prelude::*;
use spielbaum::check::{self, Rule};
use spielbaum::{
    Bidirectional, Dijkstra, Error, FnProblem, LeastCost, Limits, Problem, Reversible, Status, Zero,
};

use super::oracle::{Recipe, STATES, bellman_ford, check_report, recipes};
use super::{Edge, Graph, Options, TestCost};
use crate::seeded;

/// Limits that stop a small search at every point, and last one that does not.
fn budgets() -> impl Iterator<Item = Limits> {
    let nodes = (0..25).map(|nodes| Limits::none().with_nodes(nodes));
    nodes
        .chain((0..25).map(|bytes| Limits::none().with_memory(150 * bytes)))
        .chain([Limits::none()])
}

/// The recipe's graph, perhaps with an index, and with hooks that would spoil any answer.
fn misleading<C: TestCost>(recipe: &Recipe, cost: fn(u32) -> C, has_index: bool) -> Graph<C> {
    let (mut graph, _) = recipe.graph(cost);
    graph.hooks.index = has_index.then(|| Box::new(|state: u64| state as usize) as _);
    graph.hooks.key = Some(Box::new(|_| 0));
    graph.hooks.action_bound = Some(Box::new(|_, _| C::INFINITY));
    graph
}

fn distances_from(starts: &[u64], edges: &[(u64, u64, u32)]) -> Vec<Option<u32>> {
    bellman_ford(
        STATES,
        &edges.iter().map(|&(from, to, cost)| (to, from, cost)).collect::<Vec<_>>(),
        starts,
    )
}

/// Every path from the end of `states` to a goal that visits no state twice.
fn simple_solutions(graph: &Graph<u32>, states: &[u64]) -> Vec<Vec<Edge<u32>>> {
    let here = states[states.len() - 1];
    if graph.is_goal(&here) {
        return vec![Vec::new()];
    }
    let edges = graph.actions(&here).into_iter().filter(|edge| !states.contains(&edge.1));
    let after = |edge: Edge<u32>| {
        simple_solutions(graph, &[states, &[edge.1]].concat())
            .into_iter()
            .map(move |rest| [vec![edge], rest].concat())
    };
    edges.flat_map(after).collect()
}

/// A graph, and the edges that it claims to have.
struct TwoWay<C>(Graph<C>, Vec<(u64, u64, C)>);

impl<C: TestCost> Problem for TwoWay<C> {
    type State = u64;
    type Action = Edge<C>;
    type Cost = C;

    fn actions(&self, state: &u64) -> impl IntoIterator<Item = Edge<C>> {
        self.0.actions(state)
    }

    fn apply(&self, state: &u64, edge: &Edge<C>) -> (u64, C) {
        self.0.apply(state, edge)
    }

    fn is_goal(&self, _: &u64) -> bool {
        false
    }

    fn state_index(&self, state: &u64) -> Option<usize> {
        self.0.state_index(state)
    }
}

impl<C: TestCost> Reversible for TwoWay<C> {
    fn predecessors(&self, state: &u64) -> impl IntoIterator<Item = (u64, C)> {
        self.1.iter().filter(move |edge| edge.1 == *state).map(|&(from, _, cost)| (from, cost))
    }
}

fn check_both_ends<C: TestCost>(recipe: &Recipe, cost: fn(u32) -> C, has_index: bool) {
    let recipe = Recipe { goals: vec![recipe.goals[0]], ..recipe.clone() };
    let edges = recipe.edges.iter().map(|&(from, to, units)| (from, to, cost(units))).collect();
    let (problem, (plain, optimum)) =
        (TwoWay(misleading(&recipe, cost, has_index), edges), recipe.graph(cost));
    let options = Options { ceiling: recipe.ceiling.map(cost), ..Options::NONE };
    let mut engine =
        options.ceiling.into_iter().fold(Bidirectional::new(&problem), Bidirectional::with_ceiling);
    for limits in budgets() {
        let report = engine.solve(&0, &recipe.goals[0], &limits).unwrap();
        plain.check_paths(&report);
        if report.status() != Status::Stopped(spielbaum::StopReason::Memory) {
            check_report(&report, optimum, &options, 1.0);
        }
        assert!(limits != Limits::none() || !matches!(report.status(), Status::Stopped(_)));
    }
    check::predecessors(&problem, &0, 100).assert_ok();
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_best_of_several_starts_is_taken(recipe in recipes(), starts in prop::collection::vec(0..STATES, 0..5), mut bytes in 0..500_usize) {
        let ((graph, _), truth) = (recipe.graph(|units| units), bellman_ford(STATES, &recipe.edges, &recipe.goals));
        let optimum = starts.iter().filter_map(|&start| truth[start as usize]).min();
        let mut engine = LeastCost::new(&graph, &graph);
        let mut report = engine.solve_from(starts.clone(), &Limits::none().with_nodes(0).with_memory(bytes)).unwrap();
        while let Status::Stopped(_) = report.status() {
            prop_assert!(report.lower_bound() <= optimum.unwrap_or(u32::MAX));
            bytes += 200;
            report = engine.resume(&Limits::none().with_nodes(1).with_memory(bytes)).unwrap();
        }
        prop_assert_eq!(report.solution().map(|solution| solution.cost()), optimum);
        if let Some(solution) = report.solution() {
            let (states, actions) = (solution.states(), solution.actions());
            prop_assert!(starts.contains(&states[0]) && states.len() == actions.len() + 1);
            prop_assert!(states.windows(2).zip(actions).all(|(pair, edge)| (graph.edges)(pair[0])[edge.0] == (pair[1], edge.2)));
            prop_assert_eq!(actions.iter().map(|edge| edge.2).sum::<u32>(), solution.cost());
        }
    }

    #[test]
    fn every_distance_is_final(recipe in recipes(), starts in prop::collection::vec(0..STATES, 0..3), has_index: bool) {
        let graph = misleading(&recipe, |units| units, has_index);
        let truth = distances_from(&starts, &recipe.edges).into_iter().map(|cost| cost.filter(|&cost| cost <= recipe.ceiling.unwrap_or(cost)));
        let truth: Vec<_> = truth.collect();
        for limits in budgets() {
            let engine = recipe.ceiling.into_iter().fold(Dijkstra::new(&graph), Dijkstra::with_ceiling);
            let distances = engine.explore(starts.clone(), &limits).unwrap();
            let known: Vec<_> = (0..STATES).filter_map(|state| Some((state, distances.cost(&state)?))).collect();
            let mut listed: Vec<_> = distances.iter().map(|(&state, cost)| (state, cost)).collect();
            listed.sort_unstable();
            prop_assert_eq!((&listed, distances.len(), distances.is_empty()), (&known, known.len(), known.is_empty()));
            prop_assert!(distances.stopped().is_some() || known.len() == truth.iter().flatten().count());
            for (state, cost) in known {
                let way = distances.path_to(&state).unwrap();
                prop_assert_eq!([Some(cost), Some(way.actions().iter().map(|edge| edge.2).sum())], [truth[state as usize]; 2]);
                prop_assert!(starts.contains(&way.states()[0]) && way.states().last() == Some(&state));
            }
        }
    }

    #[test]
    fn all_solutions_are_those_that_trying_every_path_finds(recipe in recipes(), has_index: bool) {
        let edges = recipe.edges.iter().map(|&(from, to, cost)| (from, to, cost % 3)).collect();
        let recipe = Recipe { edges, ..recipe };
        let mut graph = misleading(&recipe, |units| units, has_index);
        let rest = bellman_ford(STATES, &recipe.edges, &recipe.goals);
        let optimum = rest[0];
        graph.hooks.action_bound = Some(Box::new(move |_, (_, to, step)| rest[to as usize].map_or(u32::MAX, |rest| step + rest * (to as u32 % 2))));
        let mut truth = simple_solutions(&graph, &[0]);
        truth.retain(|path| Some(graph.replay(path).1) == optimum);
        truth.sort();
        let on_them: BTreeSet<_> = truth.iter().flat_map(|path| graph.replay(path).0).collect();
        let has_free_step = recipe.edges.iter().any(|edge| edge.2 == 0);
        let mut engine = LeastCost::new(&graph, &graph);
        for limits in budgets() {
            let all = engine.solve_all(&0, &limits).unwrap();
            prop_assert!(all.report().lower_bound() <= optimum.unwrap_or(u32::MAX));
            if let Status::Stopped(_) = all.report().status() {
                prop_assert!(limits != Limits::none() && all.count().is_none() && all.iter().next().is_none());
                continue;
            }
            let mut found = Vec::new();
            for solution in all.iter() {
                prop_assert_eq!(graph.replay(solution.actions()), (solution.states().to_vec(), solution.cost()));
                found.push(solution.actions().to_vec());
            }
            found.sort();
            prop_assert_eq!(&found, &truth);
            let states: BTreeSet<_> = all.states().copied().collect();
            prop_assert!(states.len() == all.states().count() && states.is_superset(&on_them));
            match all.count() {
                Some(count) => prop_assert_eq!((count, &states), (truth.len() as u128, &on_them)),
                None => prop_assert!(has_free_step),
            }
        }
    }

    #[test]
    fn both_ends_meet_at_the_optimum(recipe in recipes(), has_index: bool) {
        check_both_ends(&recipe, |units| units, has_index);
        check_both_ends(&recipe, |units| f64::from(units) * 0.1, has_index);
    }

    #[test]
    fn the_nearest_state_has_the_lowest_estimate_and_then_the_lowest_cost(recipe in recipes(), has_index: bool, mut bytes in 0..500_usize) {
        let (mut graph, estimates) = (misleading(&recipe, |units| units, has_index), recipe.shares.clone());
        graph.is_goal = Box::new(|_| false);
        let reached = distances_from(&[0], &recipe.edges).into_iter().zip(&estimates);
        let nearest = reached.filter_map(|(cost, &estimate)| Some((estimate, cost?))).min().filter(|&costs| costs != (estimates[0], 0));
        let graph = graph.estimated(move |state| estimates[state as usize]);
        let mut engine = LeastCost::new(&graph, &graph).with_nearest(true);
        let mut report = engine.solve(&0, &Limits::none().with_nodes(0)).unwrap();
        while let Status::Stopped(_) = report.status() {
            bytes += 100;
            report = engine.resume(&Limits::none().with_nodes(1).with_memory(bytes)).unwrap();
        }
        graph.check_paths(&report);
        prop_assert_eq!((report.status(), report.partial_path().map(|path| (path.estimate(), path.cost()))), (Status::Unsolvable, nearest));
    }
}

#[test]
fn counting_does_not_walk_the_solutions() {
    let count = |last: i32| {
        let near = move |&(x, y): &(i32, i32)| {
            [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
                .into_iter()
                .filter(move |&(x, y)| x.min(y) >= 0 && x.max(y) <= last)
        };
        let all = LeastCost::new(FnProblem::unit_cost(near, |&spot| spot == (last, last)), Zero)
            .solve_all(&(0, 0), &Limits::none())
            .unwrap();
        (all.count(), all.states().count(), all.iter().take(5).count())
    };
    // The binomial coefficient of 118 and 59.
    assert_eq!(count(59), (Some(24_356_699_707_654_619_143_838_606_602_026_720), 3600, 5));
    assert_eq!(count(69), (None, 4900, 5));
}

#[test]
fn eight_queens_has_92_solutions() {
    let one_more = |queens: &Vec<usize>| {
        let is_safe = |&column: &usize| {
            queens
                .iter()
                .rev()
                .zip(1..)
                .all(|(&other, rows)| ![0, rows].contains(&other.abs_diff(column)))
        };
        (0..8).filter(is_safe).map(|column| [queens, &[column][..]].concat()).collect::<Vec<_>>()
    };
    let mut engine =
        LeastCost::new(FnProblem::unit_cost(one_more, |queens| queens.len() == 8), Zero);
    let all = engine.solve_all(&Vec::new(), &Limits::none()).unwrap();
    assert_eq!((all.count(), all.iter().count()), (Some(92), 92));
    let error = engine.with_weight(2.0).solve_all(&Vec::new(), &Limits::none()).unwrap_err();
    assert!(error.to_string().contains("no weight"));
}

#[test]
fn a_maze_of_free_steps_that_leads_nowhere_is_not_walked() {
    // State 1 has the only way out of forty states that all reach each other for nothing.
    let graph = Graph::new(99, |from| match from {
        0 => vec![(1, 1_u32)],
        _ => (1..=40).map(|to| (to, 0)).chain((from == 1).then_some((99, 1))).collect(),
    });
    let all = LeastCost::new(&graph, &graph).solve_all(&0, &Limits::none()).unwrap();
    assert_eq!((all.count(), all.iter().count()), (None, 1));
}

#[test]
fn a_predecessor_that_matches_no_action_is_an_error() {
    let edges = [(0, 1, 1_u32), (0, 5, 1), (0, 6, 1), (1, 2, 1), (2, 3, 4)];
    let claims = |claimed: &[_]| TwoWay(Graph::listed(3, &edges), claimed.to_vec());
    let wrong = claims(&[(0, 1, 1), (0, 5, 1), (0, 6, 1), (1, 2, 1), (2, 3, 1)]);
    let error = Bidirectional::new(&wrong).solve(&0, &3, &Limits::none());
    assert!(matches!(error, Err(Error::WrongPredecessor { .. })));
    for problem in [wrong, claims(&edges[..4])] {
        let findings = check::predecessors(&problem, &0, 9);
        assert_eq!(
            (findings.failures()[0].rule(), findings.failures()[0].state()),
            (Rule::WrongPredecessor, &3)
        );
    }
    assert_eq!(
        Bidirectional::new(&claims(&edges)).solve(&2, &2, &Limits::none()).unwrap().to_string(),
        "optimal: cost 0"
    );
}

#[test]
fn a_ten_move_scramble_takes_thousands_of_expansions_from_both_ends() {
    let start = [3, 1, 3, 2, 7, 1, 6, 4, 2, 4].into_iter().fold(SOLVED, turned);
    let report = Bidirectional::new(Cube).solve(&start, &SOLVED, &Limits::none()).unwrap();
    assert_eq!(report.solution().unwrap().actions().iter().copied().fold(start, turned), SOLVED);
    assert!(report.lower_bound() == 10 && report.stats().expanded() < 10_000, "{report}");
}

#[test]
#[cfg(not(target_family = "wasm"))]
#[ignore = "slow"]
fn the_pocket_cube_has_the_published_depths() {
    let mut counts = [0; 12];
    for (_, depth) in Dijkstra::new(Cube).explore([SOLVED], &Limits::none()).unwrap().iter() {
        counts[usize::from(depth)] += 1;
    }
    assert_eq!(
        counts,
        [1, 9, 54, 321, 1847, 9992, 50_136, 227_536, 870_072, 1_887_748, 623_800, 2644]
    );
}

#[test]
fn all_solutions_bear_a_wrong_estimate_and_a_cycle_that_gains_by_rounding() {
    let step = Graph::listed(1, &[(0, 1, 1_u32)]);
    let step = step.estimated(|_| 5);
    let mut engine = LeastCost::new(&step, &step).with_known_solution([(0, 1, 1)]);
    assert_eq!(engine.solve_all(&0, &Limits::none()).unwrap().count(), None);

    let gains = [(0, 1, 0.1), (1, 2, 0.2), (2, 0, -0.3), (1, 3, 1.0)]
        .map(|(from, to, gain)| (from, to, spielbaum::Gain(gain)));
    let graph = Graph::listed(3, &gains);
    let mut engine = LeastCost::new(&graph, &graph);
    assert_eq!(engine.solve_all(&0, &Limits::none().with_nodes(1000)).unwrap().count(), Some(1));
    assert!(engine.with_nearest(true).solve(&0, &Limits::none()).is_err());
}
