//! Ceilings, known solutions, gaps, weights, partial paths and resuming.

use spielbaum::{DepthFirst, Error, Heuristic, LeastCost, Limits, Status, StopReason};

use super::cases::Coins;
use super::{ENGINES, Engine, Found, Graph, Options, SharedToken, TestCost, endless};

fn solve<C: TestCost>(
    engine: Engine,
    graph: &Graph<C>,
    options: &Options<C>,
) -> Result<Found<C>, Error> {
    engine.solve_with(graph, options, &Limits::none(), &mut |_| {})
}

#[test]
fn nothing_at_or_below_the_ceiling() {
    let ceiling = |cost| Options { ceiling: Some(cost), ..Options::NONE };
    let one_step = Graph::listed(1, &[(0, 1, 1)]);
    let overflowing = Graph::listed(2, &[(0, 1, 3), (1, 2, u32::MAX - 1)]);
    for engine in ENGINES {
        let outcome = |graph, cost| {
            solve(engine, graph, &ceiling(cost))
                .map(|report| (report.status(), report.lower_bound()))
        };
        assert_eq!(outcome(&one_step, 0), Ok((Status::AboveCeiling, 1)));
        assert_eq!(outcome(&one_step, 1), Ok((Status::Optimal, 1)));
        assert_eq!(outcome(&overflowing, 5), Ok((Status::AboveCeiling, u32::MAX)));
        let report = solve(engine, &endless(), &ceiling(5)).unwrap();
        assert!(report.status() == Status::AboveCeiling && report.lower_bound() > 5);
    }
}

/// A dear way that looks good, a cheap one that is long, and estimates of half the truth.
fn two_ways() -> Graph<u32> {
    let graph = Graph::new(99, |state| match state {
        0 => vec![(99, 110), (1, 2)],
        _ => vec![(state + 1, 1)],
    });
    graph.estimated(|state| (99 - state as u32) / 2)
}

#[test]
fn a_gap_or_a_weight_ends_the_search_early_and_is_not_called_optimal() {
    for engine in ENGINES {
        let whole = solve(engine, &two_ways(), &Options::NONE).unwrap();
        assert_eq!((whole.status(), whole.lower_bound()), (Status::Optimal, 100));
        let weighted =
            engine.has_weight().then_some(Options { weight: Some(2.5), ..Options::NONE });
        let gaps = [
            Options { absolute_gap: Some(61), ..Options::NONE },
            Options { relative_gap: Some(1.25), ..Options::NONE },
        ];
        for options in gaps.into_iter().chain(weighted) {
            let report = solve(engine, &two_ways(), &options).unwrap();
            assert_eq!(
                (report.status(), report.solution().unwrap().cost()),
                (Status::WithinGap, 110)
            );
            assert!(
                report.stats().expanded() == 1 && (49..=51).contains(&report.lower_bound()),
                "{engine:?} {options:?}"
            );
        }
    }
}

#[test]
fn a_known_solution_is_there_on_a_budget_of_zero_and_is_bettered() {
    let options = Options { known: Some(vec![(0, 99, 110)]), ..Options::NONE };
    for engine in ENGINES {
        let stopped = engine
            .solve_with(&two_ways(), &options, &Limits::none().with_nodes(0), &mut |_| {})
            .unwrap();
        assert_eq!(
            (stopped.status(), stopped.solution().unwrap().cost()),
            (Status::Stopped(StopReason::Nodes), 110)
        );
        assert_eq!(
            solve(engine, &two_ways(), &options).unwrap().into_solution().unwrap().cost(),
            100
        );
    }
}

#[test]
fn a_bad_option_is_an_error_that_names_it() {
    let graph = Graph::listed(2, &[(0, 1, 1.0), (1, 2, 1.0), (0, 2, f64::INFINITY)]);
    let none = || Options::NONE;
    for (options, words) in [
        (
            Options { ceiling: Some(f64::NAN), ..none() },
            "`with_ceiling` needs a cost of zero or more",
        ),
        (
            Options { absolute_gap: Some(-1.0), ..none() },
            "`with_absolute_gap` needs a cost of zero or more",
        ),
        (
            Options { relative_gap: Some(-0.1), ..none() },
            "`with_relative_gap` needs a finite number of 0 or more",
        ),
        (
            Options { weight: Some(0.5), ..none() },
            "`with_weight` needs a finite number of 1 or more",
        ),
        (Options { weight: Some(f64::INFINITY), ..none() }, "`with_weight`"),
        (
            Options { known: Some(vec![(0, 1, 1.0)]), ..none() },
            "do not lead from this start to a goal",
        ),
        (Options { known: Some(vec![(0, 2, 0.5)]), ..none() }, "at index 0, that is not open"),
        (Options { known: Some(vec![(1, 2, f64::INFINITY)]), ..none() }, "infinite cost"),
    ] {
        for engine in
            ENGINES.into_iter().filter(|engine| engine.has_weight() || options.weight.is_none())
        {
            let error = solve(engine, &graph, &options).unwrap_err();
            assert!(
                matches!(error, Error::InvalidOption { .. }) && error.to_string().contains(words),
                "{error}"
            );
        }
    }
    let coins = Graph::listed(1, &[(0, 1, Coins(1))]);
    for options in [
        Options { weight: Some(2.0), ..Options::NONE },
        Options { relative_gap: Some(0.1), ..Options::NONE },
    ] {
        assert!(
            solve(Engine::LeastCost, &coins, &options)
                .unwrap_err()
                .to_string()
                .contains("Cost::to_f64")
        );
    }
}

#[test]
fn a_weight_that_overflows_the_cost_type_still_keeps_its_promise() {
    let graph = Graph::listed(2, &[(0, 1, 100_u8), (1, 2, 100), (0, 2, 250)]).estimated(|_| 100);
    for engine in ENGINES {
        let report =
            solve(engine, &graph, &Options { weight: Some(1e300), ..Options::NONE }).unwrap();
        assert!(report.solution().is_some() && report.lower_bound() <= 200);
    }
}

#[test]
fn a_stopped_search_offers_the_path_that_came_nearest() {
    let graph = Graph::new(1000, |state| vec![(5000 + state, 1), (state + 1, 1)]);
    let graph = graph.estimated(|state| 1000_u32.checked_sub(state as u32).unwrap_or(2000));
    for engine in ENGINES.into_iter().filter(|engine| engine.threads() == 1) {
        let report = engine.solve(&graph, &Limits::none().with_nodes(10)).unwrap();
        let path = report.partial_path().unwrap();
        assert_eq!(
            (*path.end(), path.cost(), path.estimate(), path.actions().len()),
            (10, 10, 990, 10)
        );
        assert!(
            engine.solve(&graph, &Limits::none().with_nodes(0)).unwrap().partial_path().is_none()
        );
    }
}

#[test]
fn only_a_stopped_search_can_be_resumed() {
    let graph = two_ways();
    let mut engine = LeastCost::new(&graph, &graph);
    let (none, a_little) = (Limits::none(), Limits::none().with_nodes(5));
    assert_eq!(engine.resume(&none), Err(Error::NothingToResume));
    let _ = engine.solve(&0, &a_little).unwrap();
    assert_eq!(engine.clone().resume(&none), Err(Error::NothingToResume));
    let mut told = Vec::new();
    let report = engine
        .resume_with(&none, |progress| told.extend(progress.solution().map(|best| best.cost())));
    assert_eq!((report.unwrap().status(), told.last()), (Status::Optimal, Some(&100)));
    assert_eq!(engine.resume(&none), Err(Error::NothingToResume));
    let _ = engine.solve(&0, &a_little).unwrap();
    engine.clear();
    assert_eq!(engine.resume(&none), Err(Error::NothingToResume));
}

#[test]
fn a_search_resumes_in_the_middle_of_an_expansion() {
    let graph = Graph::new(99, |state| {
        if state == 0 { (1..50).map(|to| (to, 1)).collect() } else { vec![(99, 99 - state as u32)] }
    });
    let token = SharedToken::default();
    let own = token.clone();
    let graph = graph.estimated(move |_| {
        own.cancel();
        0
    });
    let mut engine = LeastCost::new(&graph, &graph);
    let fresh_limits = || Limits::none().with_cancel(token.renew());
    let (mut report, mut calls) = (engine.solve(&0, &fresh_limits()).unwrap(), 0);
    while report.status() != Status::Optimal {
        (report, calls) = (engine.resume(&fresh_limits()).unwrap(), calls + 1);
    }
    assert_eq!(
        (report.lower_bound(), report.stats().expanded(), report.stats().generated(), calls),
        (51, 50, 98, 50)
    );
}

#[test]
fn a_table_spares_depth_first_the_many_ways_to_each_state() {
    let lattice = Graph::new(u64::MAX, |state| {
        if state % 100 + state / 100 < 16 {
            vec![(state + 1, 1_u32), (state + 100, 1)]
        } else {
            Vec::new()
        }
    });
    let stats = |bytes| {
        *DepthFirst::new(&lattice, &lattice)
            .with_table_size(bytes)
            .solve(&0, &Limits::none())
            .unwrap()
            .stats()
    };
    assert_eq!((stats(0).expanded(), stats(1 << 20).expanded()), ((1 << 17) - 1, 17 * 18 / 2));
    assert!(stats(2000).peak_memory() < stats(0).peak_memory() + 4500);
}

#[test]
fn a_weight_leaves_the_highest_bound_that_is_true() {
    // One expansion leaves a node of priority 10 + 2 × 5, through which the optimum costs 15.
    let graph = Graph::listed(2, &[(0, 1, 10_u32), (1, 2, 5)]).estimated(|state| 5 * state as u32);
    let options = Options { weight: Some(2.0), ..Options::NONE };
    for engine in [Engine::LeastCost, Engine::IdaStar { threads: 1 }] {
        let report =
            engine.solve_with(&graph, &options, &Limits::none().with_nodes(1), &mut |_| {});
        assert_eq!(report.unwrap().lower_bound(), 10, "{engine:?}");
    }
}

#[test]
fn the_largest_cost_is_no_ceiling_and_no_solution() {
    let graph = Graph::listed(2, &[(0, 1, 200_u8), (1, 2, 55)]);
    let known = Some(vec![(0, 1, 200), (0, 2, 55)]);
    for engine in ENGINES {
        let unbounded = solve(engine, &graph, &Options { ceiling: Some(u8::MAX), ..Options::NONE });
        assert!(matches!(unbounded, Err(Error::CostOverflow { .. })));
        let refusal = solve(engine, &graph, &Options { known: known.clone(), ..Options::NONE });
        assert!(refusal.unwrap_err().to_string().contains("an infinite cost at index 1"));
    }
}

/// Falls by one a step, through zero and on below it.
struct Countdown;

impl Heuristic<u64, i32> for Countdown {
    fn estimate(&self, &state: &u64) -> i32 {
        assert!(state == 0 || state > 3, "`update` would have been cheaper");
        3 - state as i32
    }

    fn update(&self, &parent: &u64, parent_estimate: i32, _: &u64) -> i32 {
        assert_eq!(parent_estimate, 3 - parent as i32);
        parent_estimate - 1
    }
}

#[test]
fn update_is_given_the_parents_own_estimate_and_never_a_stand_in() {
    let graph = Graph::new(7, |state| vec![(state + 1, 1)]);
    let report = LeastCost::new(graph, Countdown).solve(&0, &Limits::none()).unwrap();
    assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, 7));
}

#[test]
fn a_weighted_priority_that_reaches_infinity_hides_no_solution() {
    let graph =
        Graph::listed(2, &[(0, 1, 55_u8), (1, 2, 100)]).estimated(|state| 100 * state as u8);
    for engine in ENGINES {
        let report = solve(engine, &graph, &Options { weight: Some(2.0), ..Options::NONE });
        assert_eq!(report.unwrap().solution().map(|solution| solution.cost()), Some(155));
    }
}

#[test]
fn every_engine_has_a_partial_path_on_any_number_of_threads() {
    let graph = endless().estimated(|state| 1000 - state as u32);
    for engine in ENGINES {
        let report = engine.solve(&graph, &Limits::none().with_nodes(100)).unwrap();
        assert!(report.partial_path().is_some_and(|path| path.estimate() < 1000), "{engine:?}");
    }
}
