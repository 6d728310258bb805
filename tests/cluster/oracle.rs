//! Random graphs against Bellman-Ford, and the counts against closed forms.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use spielbaum::{Cluster, DepthFirst, FnProblem, Limits, Status, StopReason, Zero};

use crate::paths::oracle::{bellman_ford, check_report, recipes};
use crate::paths::{Graph, Options, bushy};
use crate::{ENGINES, Engine, SentCost, seeded};

/// The same on every rank. A failure cannot be shrunk, since it need not be one on the others.
fn cases<S: Strategy>(strategy: S, count: u32) -> Vec<S::Value> {
    let mut runner = TestRunner::new(seeded(count));
    (0..runner.config().cases).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

fn check<C: SentCost>(
    cluster: &mut Cluster,
    (graph, optimum): (&Graph<C>, Option<f64>),
    options: &Options<C>,
    percentages: &[u64],
) {
    for engine in ENGINES {
        let mut solve = |limits: &Limits| {
            let (mut best, mut bound) = (None, C::ZERO);
            let report = engine.solve_with(cluster, (graph, options), limits, &mut |progress| {
                let cost = progress.solution().map(|solution| graph.replay(solution.actions()).1);
                assert_eq!(progress.is_improvement(), cost != best);
                assert!(bound.to_f64().unwrap() <= progress.lower_bound().to_f64().unwrap() + 1e-9);
                (best, bound) = (cost, progress.lower_bound());
                assert!(optimum.is_none_or(|optimum| bound.to_f64().unwrap() <= optimum + 1e-9));
            });
            let report = report.unwrap();
            assert_eq!(best, report.solution().map(|solution| solution.cost()));
            let weight = options.weight.filter(|_| engine.is_ida_star).unwrap_or(1.0);
            check_report(&report, optimum, options, weight);
            report
        };
        let whole = solve(&Limits::none());
        assert!(!matches!(whole.status(), Status::Stopped(_)));
        for budget in percentages.iter().map(|share| whole.stats().expanded() * share / 100) {
            assert!(solve(&Limits::none().with_nodes(budget)).stats().expanded() <= budget);
        }
    }
}

pub fn small_graphs_with_every_option(cluster: &mut Cluster) {
    for (recipe, share, is_float) in cases((recipes(), 0..100_u64, any::<bool>()), 80) {
        if is_float {
            let cost = |units| f64::from(units) * 0.1;
            let (graph, optimum) = recipe.graph(cost);
            check(cluster, (&graph, optimum), &recipe.options(&graph, cost), &[share]);
        } else {
            let (graph, optimum) = recipe.graph(|units| units);
            check(cluster, (&graph, optimum), &recipe.options(&graph, |units| units), &[share]);
        }
    }
}

/// Layers with steps to the next, and a few back. They are slow enough for work to travel.
pub fn large_graphs_stopped_at_any_point(cluster: &mut Cluster) {
    const WIDTH: u64 = 6;
    const STATES: u64 = 9 * WIDTH;
    let steps = prop::collection::vec((0..WIDTH, 0..20_u32, 0..16_u8), 3 * STATES as usize);
    let shares = prop::collection::vec(0..=4_u32, STATES as usize);
    let calls = Arc::new(AtomicU64::new(0));
    for (steps, shares, stops) in cases((steps, shares, [0..100_u64, 0..100, 0..100]), 25) {
        let edge = |(index, (place, cost, luck)): (u64, (u64, u32, u8))| {
            let layer = index / 3 / WIDTH;
            let to = if luck == 0 { layer.saturating_sub(1) } else { layer + 1 };
            (index / 3, (to * WIDTH + place).min(STATES), cost)
        };
        let edges: Vec<_> = (0..).zip(steps).map(edge).collect();
        let truth = bellman_ford(STATES + 1, &edges, &[STATES]);
        let (optimum, counter) = (truth[0].map(f64::from), Arc::clone(&calls));
        let graph = Graph::listed(STATES, &edges).estimated(move |state| {
            if counter.fetch_add(u64::from(state > 0), Relaxed) % 4 == 0 {
                std::thread::sleep(Duration::from_micros(20));
            }
            truth[state as usize].unwrap_or(0) * shares.get(state as usize).unwrap_or(&0) / 8
        });
        check(cluster, (&graph, optimum), &Options::NONE, &stops);
    }
    assert!(calls.load(Relaxed) > 100, "rank {} got next to no work", cluster.rank());
}

pub fn every_rank_works_and_no_node_is_made_twice(cluster: &mut Cluster) {
    let options = Options { ceiling: Some(20), ..Options::NONE };
    for threads in [1, 3] {
        let calls = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&calls);
        let graph = bushy().estimated(move |_| {
            counter.fetch_add(1, Relaxed);
            0
        });
        let engine = Engine { is_ida_star: false, threads, table: 0 };
        let mut solve = |limits: &Limits| {
            engine.solve_with(cluster, (&graph, &options), limits, &mut |_| {}).unwrap()
        };
        let report = solve(&Limits::none());
        assert_eq!((report.status(), report.lower_bound()), (Status::AboveCeiling, 21));
        assert_eq!(report.stats().expanded(), (1 << 21) - 1);
        assert_eq!(report.stats().generated(), (1 << 22) - 2);
        assert!(calls.load(Relaxed) > 1000);
        let stopped = solve(&Limits::none().with_nodes(500_000));
        assert!((400_000..=500_000).contains(&stopped.stats().expanded()));
        assert_eq!(stopped.status(), Status::Stopped(StopReason::Nodes));
    }
}

pub fn one_rank_may_spend_all_the_nodes(cluster: &mut Cluster) {
    let corridor = Graph::new(5000, |at| vec![(at + 1, 1)]).estimated(|at| 5000 - at as u32);
    let is_last = cluster.rank() == cluster.ranks() - 1;
    let limits = |nodes| if is_last { Limits::none().with_nodes(nodes) } else { Limits::none() };
    for engine in ENGINES.into_iter().filter(|engine| engine.threads == 1) {
        let [enough, too_few] =
            [5000, 4999].map(|nodes| engine.solve(cluster, &corridor, &limits(nodes)).unwrap());
        assert_eq!(enough.status(), Status::Optimal);
        assert_eq!(too_few.status(), Status::Stopped(StopReason::Nodes));
        assert_eq!(too_few.partial_path().map(|path| *path.end()), Some(4999));
    }
}

/// Far more than MPI sends without waiting for the receiver.
pub fn large_states_travel(cluster: &mut Cluster) {
    let children = |(path, ballast): &(Vec<u8>, Vec<u8>)| {
        let child =
            |step: u8| (([path, &[step][..]].concat(), ballast.clone()), 2 - u32::from(step));
        [child(0), child(1)]
    };
    let problem = FnProblem::new(children, |(path, _)| path.len() == 14 && path[7] == 0);
    let mut engine = DepthFirst::new(problem, Zero).with_ceiling(18);
    let report =
        engine.solve_on(cluster, &(Vec::new(), vec![7; 100_000]), &Limits::none()).unwrap();
    assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 15));
}

pub fn derived_pruning_and_lazy_children_keep_the_optimum(cluster: &mut Cluster) {
    for (puzzle, starts) in cases(crate::paths::pruning::puzzles(), 40) {
        let mut pruning = spielbaum::IdaStar::new(&puzzle, Zero);
        let mut lazy =
            DepthFirst::new(&puzzle, Zero).with_lazy_children(true).with_table_size(1 << 20);
        for start in starts {
            let limits = Limits::none().with_nodes(20_000);
            let optimum = puzzle.optimum(start);
            for report in [
                pruning.solve_on(cluster, &start, &limits),
                lazy.solve_on(cluster, &start, &limits),
            ]
            .map(Result::unwrap)
            {
                let cost = report.solution().map(|solution| solution.cost());
                assert!(optimum.is_none_or(|optimum| report.lower_bound() <= optimum));
                assert!(matches!(report.status(), Status::Stopped(_)) || cost == optimum);
            }
        }
    }
}
