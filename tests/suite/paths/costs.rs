//! Costs beyond plain numbers: tuples, types of one's own, and gains.

use proptest::prelude::*;
use spielbaum::check::{self, Rule};
use spielbaum::{Cost, Dijkstra, Error, Gain, LeastCost, Limits, Status};

use super::oracle::{STATES, bellman_ford, recipes};
use super::{ENGINES, Graph, Options, TestCost};
use crate::seeded;

/// Holds every engine, at every budget, to `optimum`, with a cost that `is_close` enough to a
/// bound.
fn check_engines<C: TestCost>(
    graph: &Graph<C>,
    optimum: Option<C>,
    options: &Options<C>,
    is_close: impl Fn(C, C) -> bool,
) {
    let at_most = |a: C, b: C| a <= b.tie_limit().tie_limit().tie_limit();
    for engine in ENGINES {
        for budget in 0.. {
            let report = engine
                .solve_with(graph, options, &Limits::none().with_nodes(budget), &mut |_| {})
                .unwrap();
            let (bound, cost) =
                (report.lower_bound(), report.solution().map(|solution| solution.cost()));
            assert!(optimum.is_none_or(|optimum| at_most(bound, optimum)), "{engine:?}: {report}");
            match report.status() {
                Status::Stopped(_) => continue,
                Status::Optimal => {
                    assert!(at_most(cost.unwrap(), optimum.unwrap()), "{engine:?}: {report}")
                }
                Status::WithinGap => {
                    assert!(is_close(cost.unwrap(), bound), "{engine:?}: {report}")
                }
                Status::AboveCeiling => {
                    assert!(optimum.is_none_or(|optimum| Some(optimum) > options.ceiling))
                }
                status => assert_eq!((status, optimum), (Status::Unsolvable, None), "{engine:?}"),
            }
            break;
        }
    }
}

/// The recipe's graph with each cost taken from a difference of heights, so that steps gain and
/// lose, and no cycle gains. Also gives the most that can be gained from each state.
fn with_gains(
    edges: &[(u64, u64, u32)],
    goals: &[u64],
    heights: &[i32],
) -> (Vec<(u64, u64, i32)>, Vec<Option<i32>>) {
    let height = |state: u64| if goals.contains(&state) { 0 } else { heights[state as usize] };
    let open: Vec<_> = edges.iter().copied().filter(|edge| !goals.contains(&edge.0)).collect();
    let gains =
        open.iter().map(|&(from, to, cost)| (from, to, height(from) - height(to) - cost as i32));
    let costs = bellman_ford(STATES, &open, goals).into_iter().zip(0..);
    (
        gains.collect(),
        costs.map(|(cost, state)| cost.map(|cost| height(state) - cost as i32)).collect(),
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn tuples_are_compared_in_order(recipe in recipes()) {
        // A thousand outweighs any sum of the second fields.
        let weighted: Vec<_> = recipe.edges.iter().map(|&(from, to, cost)| (from, to, cost % 2 * 1000 + cost / 2)).collect();
        let split = |cost: u32| ((cost / 1000) as u8, f64::from(cost % 1000) * 0.1);
        let truth = bellman_ford(STATES, &weighted, &recipe.goals);
        let (optimum, shares, goals) = (truth[0].map(split), recipe.shares.clone(), recipe.goals.clone());
        let edges: Vec<_> = weighted.iter().map(|&(from, to, cost)| (from, to, split(cost))).collect();
        let mut graph = Graph::listed(0, &edges).estimated(move |state| split(truth[state as usize].unwrap_or(0) * shares[state as usize] / 4));
        graph.is_goal = Box::new(move |state| goals.contains(&state));
        check_engines(&graph, optimum, &Options::NONE, |_, _| false);
    }

    #[test]
    fn gains_are_maximised_and_gaps_are_in_their_terms(recipe in recipes(), heights in prop::collection::vec(-20..60, STATES as usize), gap in 0..9, share in 0.0..0.5) {
        fn check<V: Copy + Send + Sync + 'static>(recipe: &super::oracle::Recipe, heights: &[i32], gain: fn(i32) -> Gain<V>, (gap, share): (i32, f64))
        where
            Gain<V>: TestCost,
        {
            let ((edges, best), shares, goals) = (with_gains(&recipe.edges, &recipe.goals, heights), recipe.shares.clone(), recipe.goals.clone());
            let (optimum, edges) = (best[0].map(gain), edges.into_iter().map(|(from, to, step)| (from, to, gain(step))).collect::<Vec<_>>());
            let mut graph = Graph::listed(0, &edges).estimated(move |state| match (best[state as usize], shares[state as usize]) {
                (_, 0) => Gain::LEAST,
                (Some(most), share) => gain(most + 3 * (4 - share as i32)),
                (None, _) => Gain::INFINITY,
            });
            graph.is_goal = Box::new(move |state| goals.contains(&state));
            let value = |gain: Gain<V>| -gain.to_f64().unwrap();
            check_engines(&graph, optimum, &Options::NONE, |_, _| false);
            check_engines(&graph, optimum, &Options { ceiling: Some(gain(4 * gap)), ..Options::NONE }, |_, _| false);
            check_engines(&graph, optimum, &Options { absolute_gap: Some(gain(gap)), ..Options::NONE }, |found, bound| value(bound) - value(found) <= value(gain(gap)) + 1e-9);
            check_engines(&graph, optimum, &Options { relative_gap: Some(share), ..Options::NONE }, |found, bound| value(bound) - value(found) <= share * value(found).abs() + 1e-9);
            check::heuristic(&graph, &graph, &0, 100).allowing(Rule::Inconsistent).assert_ok();
        }
        check(&recipe, &heights, Gain, (gap, share));
        check(&recipe, &heights, |units| Gain(f64::from(units) / 8.0), (gap, share));
    }
}

#[test]
fn float_gains_need_no_subtraction_and_so_meet_no_step_below_zero() {
    let values = [0.1, 0.2, 0.3, 0.7];
    let graph = Graph::new(4, move |item| {
        vec![(item + 1, Gain(values[item as usize])), (item + 1, Gain(0.0))]
    })
    .estimated(move |item| Gain(values[item as usize..].iter().rev().sum::<f64>()));
    for engine in ENGINES {
        let report = engine.solve(&graph, &Limits::none()).unwrap();
        assert_eq!((report.status(), report.value()), (Status::Optimal, Some(values.iter().sum())));
    }
}

#[test]
fn what_cannot_maximise_says_so() {
    let graph = Graph::listed(2, &[(0, 1, Gain(100)), (1, 0, Gain(-99)), (1, 2, Gain(1))]);
    let error =
        LeastCost::new(&graph, &graph).with_weight(2.0).solve(&0, &Limits::none()).unwrap_err();
    assert!(error.to_string().contains("with_weight"));
    assert!(
        Dijkstra::new(&graph)
            .explore([0], &Limits::none())
            .unwrap_err()
            .to_string()
            .contains("Gain")
    );
    assert_eq!(check::heuristic(&graph, &graph, &0, 9).failures()[0].rule(), Rule::GainingCycle);

    let much = Gain(i32::MAX - 27);
    let too_much = Graph::listed(2, &[(0, 2, Gain(1)), (0, 1, much), (1, 2, much)]);
    for engine in ENGINES {
        assert!(matches!(
            engine.solve(&too_much, &Limits::none()),
            Err(Error::CostOverflow { .. })
        ));
    }
}

#[test]
fn a_sum_of_tuples_that_overflows_need_not_be_dearer_than_all() {
    let none = Limits::none();
    let lost = [(0, 1, (0_u8, 200_u8, 0.0_f32)), (1, 2, (0, 200, 0.0)), (0, 2, (3, 0, 0.0))];
    let lost = Graph::listed(2, &lost);
    let edges = [(0, 1, (0_u8, 100_u8, 0.0_f32)), (1, 2, (1, 10, 0.0)), (0, 2, (3, 0, 0.0))];
    let graph = Graph::listed(2, &edges).estimated(|state| (0, state as u8 * 200, 0.0));
    for engine in ENGINES {
        for absolute_gap in [None, Some((0, 255, 0.0))] {
            let report = engine.solve_with(
                &graph,
                &Options { absolute_gap, ..Options::NONE },
                &none,
                &mut |_| {},
            );
            assert_eq!(report.unwrap().solution().unwrap().cost(), (1, 110, 0.0), "{engine:?}");
        }
        assert!(
            matches!(engine.solve(&lost, &none), Err(Error::CostOverflow { .. })),
            "{engine:?}"
        );
    }
}

#[test]
fn nan_in_any_field_is_an_error() {
    let step = Graph::listed(1, &[(0, 1, (1_u8, 2_u8, f32::NAN))]);
    let estimate = Graph::listed(2, &[(0, 1, (1_u8, 0.0)), (1, 2, (1, 0.0))])
        .estimated(|state| (1, [0.0, f64::NAN][state as usize]));
    for engine in ENGINES {
        assert_eq!(engine.solve(&step, &Limits::none()).err(), Some(Error::NanStep));
        assert_eq!(engine.solve(&estimate, &Limits::none()).err(), Some(Error::NanEstimate));
    }
}

#[test]
fn a_cost_that_is_a_number_only_in_part_keeps_its_order() {
    /// Rules broken, and minutes.
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Trip(u32, u32);

    impl Cost for Trip {
        const ZERO: Self = Self(0, 0);
        const INFINITY: Self = Self(u32::MAX, u32::MAX);

        fn checked_add(self, other: Self) -> Option<Self> {
            Some(Self(self.0.checked_add(other.0)?, self.1.checked_add(other.1)?))
        }

        fn to_f64(self) -> Option<f64> {
            (self.0 == 0).then_some(self.1.into())
        }
    }

    let graph = Graph::new(400, |at| {
        [(at + 1, Trip(0, 1))]
            .into_iter()
            .chain((at == 300).then_some((400, Trip(1, 0))))
            .chain((at == 299).then_some((500, Trip(1, 0))))
            .filter(|_| at < 400)
            .collect()
    });
    assert_eq!(
        LeastCost::new(&graph, &graph).solve(&0, &Limits::none()).unwrap().lower_bound(),
        Trip(0, 400)
    );
}

#[test]
fn a_relative_gap_is_not_met_by_rounding() {
    let graph = Graph::listed(2, &[(0, 2, (1_u64 << 60) + 100), (0, 1, 1 << 60), (1, 2, 0)]);
    for (engine, gap) in ENGINES.into_iter().flat_map(|engine| [(engine, 0.0), (engine, 1e-18)]) {
        let options = Options { relative_gap: Some(gap), ..Options::NONE };
        let report = engine.solve_with(&graph, &options, &Limits::none(), &mut |_| {}).unwrap();
        assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 1 << 60));
    }
}

#[test]
fn the_rounding_of_a_long_path_is_no_reason_to_search_on() {
    let field = |side: u64| {
        let edges = move |cell| {
            [
                (cell % side + 1 < side).then_some(cell + 1),
                (cell / side + 1 < side).then_some(cell + side),
            ]
        };
        Graph::new(side * side - 1, move |cell| {
            edges(cell).into_iter().flatten().map(|to| (to, 0.1_f32)).collect()
        })
        .estimated(move |cell| (2 * side - 2 - cell % side - cell / side) as f32 * 0.1)
    };
    for engine in ENGINES.into_iter().filter(|engine| engine.threads() == 1) {
        let report = engine.solve(&field(70), &Limits::none().with_nodes(300)).unwrap();
        assert_eq!(report.status(), Status::Optimal, "{engine:?}");
    }
    let large = field(300);
    check::heuristic(&large, &large, &0, 100_000).assert_ok();
}

#[test]
fn however_large_a_weight_the_search_is_greedy() {
    use spielbaum::fifteen::{Board, Manhattan, Puzzle};
    let (start, goal) =
        ("15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse().unwrap(), Board::default());
    for weight in [1e8, 1e9, 1e300] {
        let mut engine =
            LeastCost::new(Puzzle::new(goal), Manhattan::new(goal)).with_weight(weight);
        assert_eq!(
            engine.solve(&start, &Limits::none().with_nodes(10_000)).unwrap().status(),
            Status::WithinGap
        );
    }
}
