//! The searches that build few children: a beam of a fixed width, with scores, and lazy children.

use proptest::prelude::*;
use spielbaum::{Beam, DepthFirst, Limits, Status, StopReason, Zero};

use super::oracle::{STATES, bellman_ford, check_report, recipes};
use super::{Graph, Options, scramble};
use crate::seeded;

const NONE: Limits = Limits::none();

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn no_width_or_score_makes_a_claim_false(recipe in recipes(), width in prop::option::of(1..5_usize), scores: Option<u64>, nodes in 0..60_u64) {
        let (mut graph, optimum) = recipe.graph(|units| units);
        graph.hooks.action_score = scores.map(|seed| Box::new(move |state, (_, to, _)| (scramble(seed ^ state << 8 ^ to) % 4) as f64) as _);
        let mut engine = width.into_iter().fold(Beam::new(&graph, &graph), Beam::with_width);
        for limits in [NONE.with_nodes(nodes), NONE] {
            let report = engine.solve(&0, &limits).unwrap();
            graph.check_paths(&report);
            if report.status() == Status::Stopped(StopReason::Width) {
                prop_assert!(width.is_some() && optimum.is_none_or(|optimum| f64::from(report.lower_bound()) <= optimum));
            } else {
                check_report(&report, optimum, &Options::NONE, 1.0);
                prop_assert!(limits != NONE || !matches!(report.status(), Status::Stopped(_)));
            }
        }
    }

    #[test]
    fn lazy_children_give_the_optimum(recipe in recipes(), table in prop_oneof![Just(0), Just(1 << 20)], threads in 1..3_usize, nodes in 0..30_u64) {
        let (mut graph, optimum) = recipe.graph(|units| units);
        let truth = bellman_ford(STATES, &recipe.edges, &recipe.goals);
        graph.hooks.action_bound = Some(Box::new(move |state, (_, to, step)|  (step + truth[to as usize].unwrap_or(9)) * ((state + to) as u32 % 5) / 4));
        let mut engine = DepthFirst::new(&graph, &graph).with_lazy_children(true).with_table_size(table).with_threads(threads);
        for limits in [NONE.with_nodes(nodes), NONE] {
            let report = engine.solve(&0, &limits).unwrap();
            graph.check_paths(&report);
            check_report(&report, optimum, &Options::NONE, 1.0);
            prop_assert!(limits != NONE || matches!(report.status(), Status::Optimal | Status::Unsolvable));
        }
    }
}

/// Ten layers of a hundred choices, of which the last costs nothing.
fn layers() -> Graph<u32> {
    let mut graph = Graph::new(0, |state| {
        (0..100)
            .map(|choice| {
                (scramble(state ^ choice << 8) << 8 | ((state & 0xff) + 1), 99 - choice as u32)
            })
            .collect()
    });
    graph.is_goal = Box::new(|state| state & 0xff == 10);
    graph
}

#[test]
fn only_the_children_whose_turn_comes_are_built() {
    let mut graph = layers();
    graph.hooks.action_score = Some(Box::new(|_, (_, _, cost)| -f64::from(cost)));
    graph.hooks.action_bound = Some(Box::new(|_, (_, _, cost)| cost));
    let beam = Beam::new(&graph, &graph).with_width(1).solve(&0, &NONE).unwrap();
    let lazy = DepthFirst::new(&graph, &graph).with_lazy_children(true).solve(&0, &NONE).unwrap();
    for report in [beam, lazy] {
        assert!(
            report.solution().unwrap().cost() == 0 && report.stats().generated() <= 20,
            "{}",
            report.stats()
        );
    }
}

#[test]
fn no_width_and_a_score_that_is_no_number_are_errors() {
    let mut graph = layers();
    assert!(
        Beam::new(&graph, &graph)
            .with_width(0)
            .solve(&0, &NONE)
            .unwrap_err()
            .to_string()
            .contains("with_width")
    );
    graph.hooks.action_score = Some(Box::new(|_, _| f64::NAN));
    assert!(
        Beam::new(&graph, &graph)
            .solve(&0, &NONE)
            .unwrap_err()
            .to_string()
            .contains("action_score")
    );
    let findings = spielbaum::check::heuristic(&graph, Zero, &0, 10);
    assert!(
        findings
            .failures()
            .iter()
            .any(|failure| failure.rule() == spielbaum::check::Rule::WrongActionScore)
    );
}
