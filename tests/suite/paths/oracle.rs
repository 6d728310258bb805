//! Every engine, with every option and at every small budget, against Bellman-Ford on random
//! graphs.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use proptest::prelude::*;
use spielbaum::{LeastCost, Limits, Status, StopReason};

use super::ida_star::padded;
use super::{ENGINES, Edge, Engine, Found, Graph, Options, SharedToken, TestCost, scramble};
use crate::seeded;

pub const STATES: u64 = 9;

/// Costs are in `unit`s; estimates are a share of the truth, state by state, and so inconsistent.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub edges: Vec<(u64, u64, u32)>,
    pub goals: Vec<u64>,
    pub shares: Vec<u32>,
    pub ceiling: Option<u32>,
    pub absolute_gap: Option<u32>,
    pub relative_gap: Option<f64>,
    pub weight: Option<f64>,
    pub starts_from_known: bool,
}

pub fn recipes() -> impl Strategy<Value = Recipe> {
    let (state, seldom) = (|| 0..STATES, 0.3);
    let graph = (
        prop::collection::vec(
            (state(), state(), prop_oneof![Just(0_u32), 1..4_u32, 1..30_u32]),
            0..32,
        ),
        prop::collection::vec(1..STATES, 1..3),
        prop::collection::vec(0..=4_u32, STATES as usize),
    );
    let options = (
        prop::option::weighted(seldom, 0..30_u32),
        prop::option::weighted(seldom, 0..6_u32),
        prop::option::weighted(seldom, 0.0..1.0),
        prop::option::weighted(seldom, 1.0..4.0),
        prop::bool::weighted(seldom),
    );
    (graph, options).prop_map(
        |(
            (edges, goals, shares),
            (ceiling, absolute_gap, relative_gap, weight, starts_from_known),
        )| Recipe {
            edges,
            goals,
            shares,
            ceiling,
            absolute_gap,
            relative_gap,
            weight,
            starts_from_known,
        },
    )
}

/// Each state's cost to the nearest goal.
pub fn bellman_ford(states: u64, edges: &[(u64, u64, u32)], goals: &[u64]) -> Vec<Option<u32>> {
    let mut costs: Vec<_> = (0..states).map(|state| goals.contains(&state).then_some(0)).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(from, to, step) in edges {
            if let Some(through) = costs[to as usize].map(|rest| rest + step)
                && costs[from as usize].is_none_or(|known| through < known)
            {
                (costs[from as usize], has_changed) = (Some(through), true);
            }
        }
    }
    costs
}

impl Recipe {
    pub fn graph<C: TestCost>(&self, cost: fn(u32) -> C) -> (Graph<C>, Option<f64>) {
        let truth = bellman_ford(STATES, &self.edges, &self.goals);
        let optimum = truth[0].map(|units| float(cost(units)));
        let edges: Vec<_> =
            self.edges.iter().map(|&(from, to, units)| (from, to, cost(units))).collect();
        let Self { goals, shares, .. } = self.clone();
        let mut graph = Graph::listed(0, &edges).estimated(move |state| {
            match (truth[state as usize], shares[state as usize]) {
                (Some(units), share) => cost(units * share / 4),
                (None, 4) => C::INFINITY,
                (None, share) => cost(7 * share),
            }
        });
        graph.is_goal = Box::new(move |state| goals.contains(&state));
        (graph, optimum)
    }

    pub fn options<C: TestCost>(&self, graph: &Graph<C>, cost: fn(u32) -> C) -> Options<C> {
        Options {
            ceiling: self.ceiling.map(cost),
            known: any_solution(graph, &mut vec![0]).filter(|_| self.starts_from_known),
            absolute_gap: self.absolute_gap.map(cost),
            relative_gap: self.relative_gap,
            weight: self.weight,
        }
    }
}

fn any_solution<C: TestCost>(graph: &Graph<C>, visited: &mut Vec<u64>) -> Option<Vec<Edge<C>>> {
    let here = *visited.last()?;
    if (graph.is_goal)(here) {
        return Some(Vec::new());
    }
    (graph.edges)(here).into_iter().enumerate().find_map(|(index, (to, cost))| {
        (!visited.contains(&to)).then(|| visited.push(to))?;
        Some([vec![(index, to, cost)], any_solution(graph, visited)?].concat())
    })
}

fn float<C: TestCost>(cost: C) -> f64 {
    if cost < C::INFINITY { cost.to_f64().unwrap() } else { f64::INFINITY }
}

fn at_most(low: f64, high: f64) -> bool {
    low <= high + 1e-9
}

pub fn check_report<C: TestCost>(
    report: &Found<C>,
    optimum: Option<f64>,
    options: &Options<C>,
    weight: f64,
) {
    let (bound, cost) =
        (float(report.lower_bound()), report.solution().map(|solution| float(solution.cost())));
    let (optimum, ceiling) =
        (optimum.unwrap_or(f64::INFINITY), options.ceiling.map_or(f64::INFINITY, float));
    assert!(at_most(bound, optimum));
    assert!(cost.is_none_or(|cost| at_most(optimum, cost) && at_most(cost, ceiling)));
    match report.status() {
        Status::Optimal => assert!(at_most(cost.unwrap(), optimum) && cost == Some(bound)),
        Status::WithinGap => {
            let absolute = bound + options.absolute_gap.map_or(0.0, float);
            let relative = bound * weight.max(1.0 + options.relative_gap.unwrap_or(0.0));
            assert!(bound < cost.unwrap() && at_most(cost.unwrap(), absolute.max(relative)));
        }
        Status::Unsolvable => assert_eq!((optimum, bound), (f64::INFINITY, f64::INFINITY)),
        Status::AboveCeiling => assert!(bound > ceiling && cost.is_none()),
        status => assert_eq!(status, Status::Stopped(StopReason::Nodes)),
    }
}

pub fn check_every_budget<C: TestCost>(
    graph: &Graph<C>,
    optimum: Option<f64>,
    options: &Options<C>,
) {
    for engine in ENGINES {
        let weight = options.weight.filter(|_| engine.has_weight()).unwrap_or(1.0);
        let solve = |limits: &Limits| {
            let (mut best, mut bound) = (None, 0.0);
            let report = engine.solve_with(graph, options, limits, &mut |progress| {
                let cost = progress.solution().map(|solution| graph.replay(solution.actions()).1);
                assert_eq!(progress.is_improvement(), cost != best);
                assert!(best.is_none() || cost <= best);
                assert!(at_most(bound, float(progress.lower_bound())));
                (best, bound) = (cost, float(progress.lower_bound()));
                assert!(at_most(bound, optimum.unwrap_or(f64::INFINITY)));
            });
            let report = report.unwrap();
            assert_eq!(
                best,
                report.solution().map(|solution| solution.cost()),
                "{engine:?} kept a solution quiet"
            );
            check_report(&report, optimum, options, weight);
            report
        };
        let whole = solve(&Limits::none());
        assert!(!matches!(whole.status(), Status::Stopped(_)));
        let needed = whole.stats().expanded();
        for budget in (0..=needed)
            .filter(|&budget| budget < 100 || budget == needed || budget.is_power_of_two())
        {
            let report = solve(&Limits::none().with_nodes(budget));
            assert!(report.stats().expanded() <= budget);
            if engine.threads() == 1 && budget == needed {
                assert_eq!(
                    (report.status(), report.solution()),
                    (whole.status(), whole.solution()),
                    "{engine:?}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn whole_costs(recipe in recipes()) {
        let (graph, optimum) = recipe.graph(|units| units);
        check_every_budget(&graph, optimum, &Options::NONE);
        check_every_budget(&graph, optimum, &recipe.options(&graph, |units| units));
    }

    #[test]
    fn without_reopening_the_bound_is_true_and_a_consistent_estimate_keeps_the_weights_promise(recipe in recipes(), is_consistent: bool) {
        let recipe = Recipe { shares: if is_consistent { vec![4; STATES as usize] } else { recipe.shares }, ..recipe };
        let ((mut graph, optimum), weight) = (recipe.graph(|units| units), recipe.weight.unwrap_or(3.0));
        if is_consistent {
            // The distance to one more goal.
            let nearer = bellman_ford(STATES, &recipe.edges, &[&recipe.goals[..], &[4]].concat());
            graph = graph.estimated(move |state| nearer[state as usize].unwrap_or(u32::MAX));
        }
        let engine = LeastCost::new(&graph, &graph).with_weight(weight).with_reopening(false);
        let engine = recipe.ceiling.into_iter().fold(engine, LeastCost::with_ceiling);
        let mut engine = recipe.relative_gap.into_iter().fold(engine, LeastCost::with_relative_gap);
        let mut report = engine.solve(&0, &Limits::none().with_nodes(0)).unwrap();
        let optimum = optimum.unwrap_or(f64::INFINITY);
        while let Status::Stopped(_) = report.status() {
            report = engine.resume(&Limits::none().with_nodes(1)).unwrap();
            graph.check_paths(&report);
            prop_assert!(float(report.lower_bound()) <= optimum);
        }
        match report.solution().map(|solution| float(solution.cost())) {
            Some(cost) if report.status() == Status::Optimal => prop_assert_eq!(cost, optimum),
            Some(cost) => prop_assert!(!is_consistent || at_most(cost, optimum * weight.max(1.0 + recipe.relative_gap.unwrap_or(0.0)))),
            None if report.status() == Status::Unsolvable => prop_assert_eq!(optimum, f64::INFINITY),
            None => prop_assert!(optimum > f64::from(recipe.ceiling.unwrap())),
        }
    }

    #[test]
    fn float_costs(recipe in recipes()) {
        let tenths = |units| f64::from(units) * 0.1;
        let (graph, optimum) = recipe.graph(tenths);
        check_every_budget(&graph, optimum, &Options::NONE);
        check_every_budget(&graph, optimum, &recipe.options(&graph, tenths));
    }

    #[test]
    fn ida_star_with_its_checks_relaxed(recipe in recipes(), share in 0.0..1.0) {
        let (graph, optimum) = recipe.graph(|units| units);
        let graph = padded(graph);
        let options = Options { known: None, ..recipe.options(&graph, |units| units) };
        for engine in ENGINES.into_iter().filter(|engine| engine.has_weight()) {
            let solve = |limits| engine.solve_with(&graph, &options, &limits, &mut |_| {}).unwrap();
            let whole = solve(Limits::none());
            let stopped = solve(Limits::none().with_nodes((whole.stats().expanded() as f64 * share) as u64));
            for report in [whole, stopped] {
                check_report(&report, optimum, &options, options.weight.unwrap_or(1.0));
            }
        }
    }

    #[test]
    fn every_memory_limit_is_kept(recipe in recipes(), bytes in 0..3000_usize, heap_bytes in 0..100_usize) {
        let (mut graph, optimum) = recipe.graph(|units| units);
        graph.heap_bytes = heap_bytes;
        for engine in ENGINES {
            let report = engine.solve(&graph, &Limits::none().with_memory(bytes)).unwrap();
            prop_assert!(report.stats().peak_memory() <= bytes);
            prop_assert!(at_most(float(report.lower_bound()), optimum.unwrap_or(f64::INFINITY)));
            if report.status() != Status::Stopped(StopReason::Memory) {
                check_report(&report, optimum, &Options::NONE, 1.0);
            }
        }
    }

    #[test]
    fn resuming_changes_nothing(recipe in recipes(), nodes in 1..4_u64, mut bytes in 0..400_usize) {
        let (graph, _) = recipe.graph(|units| units);
        let mut engine = LeastCost::new(&graph, &graph).with_weight(recipe.weight.unwrap_or(1.0));
        let whole = engine.solve(&0, &Limits::none()).unwrap();
        let mut report = engine.solve(&0, &Limits::none().with_nodes(0)).unwrap();
        while let Status::Stopped(_) = report.status() {
            graph.check_paths(&report);
            bytes += 90;
            report = engine.resume(&Limits::none().with_nodes(nodes).with_memory(bytes)).unwrap();
        }
        // A stop between two goals ends the search if the first is within the weight.
        let is_good_enough = report.status() == Status::WithinGap && report.stats().generated() < whole.stats().generated();
        prop_assert!(is_good_enough || (report.status(), report.solution()) == (whole.status(), whole.solution()));
        prop_assert_eq!(report.stats().expanded(), whole.stats().expanded());
        prop_assert!(report.stats().generated() <= whole.stats().generated());
    }
}

/// Stops a search of some 100,000 nodes thousands of times: between expansions, within them, and
/// wherever it asks for memory.
fn resumes_at_any_point<C: TestCost>(seed: u64, weight: f64, cost: fn(u32) -> C) {
    const STATES: u64 = 60_000;
    let mut graph = Graph::new(u64::MAX, move |state| {
        let random = |branch| scramble(seed ^ (4 * state + branch));
        let edges =
            (0..4).map(random).map(|random| (random % STATES, cost(1 + (random >> 61) as u32)));
        edges.chain((state % 1000 == 999).then(|| (STATES, cost(200)))).collect()
    });
    graph.is_goal = Box::new(|state| state == STATES);
    graph.hooks.index = seed.is_multiple_of(2).then(|| Box::new(|state: u64| state as usize) as _);
    let token = SharedToken::default();
    let own = token.clone();
    let calls = AtomicU64::new(0);
    // The estimate is inconsistent.
    let graph = graph.estimated(move |state| {
        if scramble(calls.fetch_add(1, Relaxed)).is_multiple_of(100) {
            own.cancel();
        }
        cost(scramble(state) as u32 % 6)
    });
    let mut engine = LeastCost::new(&graph, &graph).with_weight(weight);
    let whole = engine.solve(&0, &Limits::none()).unwrap();
    assert!(whole.stats().generated() > 200_000 && whole.solution().is_some());

    let (mut random, mut bytes, mut reasons) = (fastrand::Rng::with_seed(seed), 0, [0; 4]);
    let mut report = engine.solve(&0, &Limits::none().with_nodes(0)).unwrap();
    while let Status::Stopped(reason) = report.status() {
        graph.check_paths(&report);
        assert!(report.lower_bound() <= whole.solution().unwrap().cost());
        reasons[reason as usize] += 1;
        bytes += if reason == StopReason::Memory { random.usize(..20_000) } else { 0 };
        let limits = Limits::none().with_nodes(random.u64(..60)).with_memory(bytes);
        report = engine.resume(&limits.with_cancel(token.renew())).unwrap();
    }
    assert!(reasons[1..].iter().all(|&count| count > 100), "{reasons:?}");
    assert_eq!((report.status(), report.solution()), (whole.status(), whole.solution()));
    let counts = |report: &Found<C>| (report.stats().expanded(), report.stats().generated());
    assert_eq!(counts(&report), counts(&whole));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_large_search_resumes_at_any_point(seed: u64, weight in prop_oneof![Just(1.0), Just(1.1)]) {
        resumes_at_any_point(seed, weight, |units| units);
        resumes_at_any_point(seed, weight, |units| f64::from(units) / 7.0);
    }

    /// Large enough for buckets, late duplicate checks, splitting tables and busy threads.
    #[test]
    fn large_graphs(seed: u64, scale in prop_oneof![Just(1_u32), Just(1000)]) {
        const WIDTH: u64 = 3000;
        const LAYERS: u64 = 11;
        let edges_of = move |state: u64| -> Vec<(u64, u32)> {
            let edge = |branch| {
                let random = scramble(seed ^ (4 * state + branch));
                ((state / WIDTH + 1) * WIDTH + random % WIDTH, (random >> 32) as u32 % 4 * scale)
            };
            (0..4).filter(|_| state < LAYERS * WIDTH).map(edge).collect()
        };
        let all: Vec<_> = (0..LAYERS * WIDTH).rev().flat_map(|from| edges_of(from).into_iter().map(move |(to, cost)| (from, to, cost))).collect();
        let truth = bellman_ford((LAYERS + 1) * WIDTH, &all, &[LAYERS * WIDTH + 7]);
        let optimum = truth[0].map(f64::from);
        let graph = Graph::new(LAYERS * WIDTH + 7, edges_of)
            .estimated(move |state| truth[state as usize].unwrap_or(0) * u32::from(scramble(state).is_multiple_of(4)));
        for engine in ENGINES {
            let report = engine.solve(&graph, &Limits::none()).unwrap();
            check_report(&report, optimum, &Options::NONE, 1.0);
            let half = Limits::none().with_nodes(report.stats().expanded() / 2);
            check_report(&engine.solve(&graph, &half).unwrap(), optimum, &Options::NONE, 1.0);
        }
        let blind = Graph::new(u64::MAX, edges_of);
        let expanded = Engine::LeastCost.solve(&blind, &Limits::none()).unwrap().stats().expanded();
        let mut reachable = std::collections::BTreeSet::from([0]);
        for (from, to, _) in all.iter().rev() {
            reachable.extend(reachable.contains(from).then_some(*to));
        }
        prop_assert_eq!(expanded, reachable.len() as u64);
    }
}
