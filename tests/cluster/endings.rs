//! What happens on one rank, and how it ends the search on all.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use spielbaum::{
    CancelToken, Cluster, DepthFirst, Error, FnProblem, IdaStar, Limits, Status, StopReason, Zero,
};

use crate::paths::{Found, Graph, Options, bushy, scramble};
use crate::{ENGINES, Engine};

/// High enough that a search of [`bushy`] never ends.
const CEILING: Options<u32> = Options { ceiling: Some(60), ..Options::NONE };

fn search(
    (cluster, engine): (&mut Cluster, Engine),
    graph: &Graph<u32>,
    limits: &Limits,
) -> Result<Found<u32>, Error> {
    engine.solve_with(cluster, (graph, &CEILING), limits, &mut |_| {})
}

/// Each engine, with the first and with the last rank as the odd one out.
fn odd_ranks(cluster: &Cluster) -> impl Iterator<Item = (Engine, usize)> + use<> {
    let last = cluster.ranks() - 1;
    ENGINES.into_iter().flat_map(move |engine| [(engine, 0), (engine, last)])
}

/// A [`bushy`] tree whose estimate calls `event` the so-manieth time, if `is_here`.
fn eventful(is_here: bool, call: u64, event: impl Fn() + Send + Sync + 'static) -> Graph<u32> {
    let calls = AtomicU64::new(0);
    bushy().estimated(move |_| {
        if calls.fetch_add(1, Relaxed) == call && is_here {
            event();
        }
        0
    })
}

fn assert_failed(error: &Error, odd: usize, words: &str) {
    let Error::RankFailed { rank, reason, .. } = error else { panic!("{error}") };
    assert!(*rank == odd && reason.contains(words), "{error}");
}

pub fn a_limit_on_one_rank_stops_all(cluster: &mut Cluster) {
    for (engine, odd) in odd_ranks(cluster) {
        let (is_odd, token, none) = (cluster.rank() == odd, CancelToken::new(), Limits::none);
        let switch = token.clone();
        let graph = eventful(is_odd, 3000, move || switch.cancel());
        // The second search finds the token cancelled already.
        for (limits, reason) in [
            (none().with_cancel(token.clone()), StopReason::Cancelled),
            (none().with_cancel(token), StopReason::Cancelled),
            (none().with_time(Duration::from_millis(30)), StopReason::Time),
            (none().with_time(Duration::ZERO), StopReason::Time),
            (none().with_memory(0), StopReason::Memory),
            (none().with_nodes(0), StopReason::Nodes),
        ] {
            let limits = if is_odd { limits } else { none() };
            let report = search((cluster, engine), &graph, &limits).unwrap();
            assert_eq!(report.status(), Status::Stopped(reason), "{engine:?}");
            assert!(report.lower_bound() < 30);
        }
    }
}

pub fn a_solution_on_one_rank_reaches_all(cluster: &mut Cluster) {
    // Only the last rank sees goals, and only rank 0 can end the search, once it has heard of one.
    let last = cluster.ranks() - 1;
    let (is_last, calls, token) = (cluster.rank() == last, AtomicU64::new(0), CancelToken::new());
    let mut graph = bushy();
    graph.is_goal =
        Box::new(move |_| is_last && (3000..3020).contains(&calls.fetch_add(1, Relaxed)));
    let mut engine = DepthFirst::new(&graph, Zero).with_ceiling(60);
    let (limits, is_first) = (Limits::none().with_cancel(token.clone()), cluster.rank() == 0);
    let report = engine.solve_on_with(cluster, &0, &limits, |progress| {
        if is_first && progress.solution().is_some() {
            token.cancel();
        }
    });
    assert!(report.is_ok_and(|report| report.solution().is_some()));

    // And one that is known from the start, on one rank alone.
    let graph = Graph::listed(2, &[(0, 1, 1), (1, 2, 1_u32)]).estimated(|at| 2 - at as u32);
    let options = Options { known: is_last.then(|| vec![(0, 1, 1), (0, 2, 1)]), ..Options::NONE };
    for engine in ENGINES {
        let report =
            engine.solve_with(cluster, (&graph, &options), &Limits::none(), &mut |_| {}).unwrap();
        assert_eq!((report.status(), report.stats().expanded()), (Status::Optimal, 0));
    }
}

/// A corridor ends in a fork: one way is endless, and the other, which is given away, is a goal's.
pub fn a_rank_that_falls_idle_sends_its_long_solution(cluster: &mut Cluster) {
    const FORK: u64 = 1000;
    let graph = Graph::new(FORK + 2, |state| match state {
        ..FORK => vec![(state + 1, 1_u32)],
        FORK => vec![(1 << 40, 0), (FORK + 1, 1)],
        _ if state == FORK + 1 => vec![(FORK + 2, 1)],
        _ => vec![(state + 1, 0)],
    });
    let graph = graph.estimated(|state| {
        std::thread::sleep(Duration::from_micros(u64::from(state > FORK)));
        0
    });
    let (token, is_first) = (CancelToken::new(), cluster.rank() == 0);
    let limits = Limits::none().with_cancel(token.clone()).with_nodes(200_000);
    let report =
        ENGINES[2].solve_with(cluster, (&graph, &Options::NONE), &limits, &mut |progress| {
            if is_first && progress.solution().is_some() {
                token.cancel();
            }
        });
    assert_eq!(report.unwrap().status(), Status::Stopped(StopReason::Cancelled));
}

pub fn an_error_on_one_rank_ends_all(cluster: &mut Cluster) {
    for ((engine, odd), call) in odd_ranks(cluster).flat_map(|case| [(case, 0), (case, 3000)]) {
        let (is_odd, calls) = (cluster.rank() == odd, AtomicU64::new(0));
        let children =
            |state: u64| [1, 2].map(|branch| (scramble(state.wrapping_add(branch)), 1.0));
        let graph =
            Graph::new(u64::MAX, move |state| children(state).to_vec()).estimated(move |_| {
                if is_odd && calls.fetch_add(1, Relaxed) == call { f64::NAN } else { 0.0 }
            });
        let options = Options { ceiling: Some(60.0), ..Options::NONE };
        let error = engine
            .solve_with(cluster, (&graph, &options), &Limits::none(), &mut |_| {})
            .unwrap_err();
        if is_odd {
            assert_eq!(error, Error::NanEstimate);
        } else {
            assert_failed(&error, odd, "an estimate is NaN");
        }
    }
}

pub fn a_panic_on_one_rank_ends_all(cluster: &mut Cluster) {
    // In the estimate of the start, in that of a later node, and in the progress closure.
    for ((engine, odd), call) in
        odd_ranks(cluster).flat_map(|case| [0, 3000, u64::MAX].map(|call| (case, call)))
    {
        let is_odd = cluster.rank() == odd;
        let graph = eventful(is_odd, call, || resume_unwind(Box::new("on purpose")));
        let end = catch_unwind(AssertUnwindSafe(|| {
            engine.solve_with(cluster, (&graph, &CEILING), &Limits::none(), &mut |_| {
                if is_odd && call == u64::MAX {
                    resume_unwind(Box::new("on purpose"));
                }
            })
        }));
        if is_odd {
            assert_eq!(end.unwrap_err().downcast_ref(), Some(&"on purpose"));
        } else {
            assert_failed(&end.unwrap().unwrap_err(), odd, "a panic: on purpose");
        }
    }
}

pub fn different_searches_are_an_error(cluster: &mut Cluster) {
    let (last, none) = (cluster.ranks() - 1, Limits::none());
    let oddness = u32::from(cluster.rank() == last);
    let ceiling = Options { ceiling: Some(oddness), ..Options::NONE };
    for (end, words) in [
        (IdaStar::new(bushy(), Zero).solve_on(cluster, &oddness.into(), &none), "another start"),
        (
            ENGINES[0].solve(cluster, &bushy().estimated(move |_| oddness), &none),
            "another estimate",
        ),
        (
            ENGINES[0].solve_with(cluster, (&bushy(), &ceiling), &none, &mut |_| {}),
            "another ceiling",
        ),
        (ENGINES[2 * oddness as usize].solve(cluster, &bushy(), &none), "another call"),
    ] {
        let error = end.unwrap_err();
        assert!(matches!(error, Error::RanksDiffer { rank, .. } if rank == last), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

pub fn unreadable_states_are_an_error(cluster: &mut Cluster) {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Number {
        Whole(u32),
    }
    let problem =
        FnProblem::unit_cost(|Number::Whole(n): &Number| [Number::Whole(n + 1)], |_| false);
    let end = IdaStar::new(problem, Zero).solve_on(cluster, &Number::Whole(0), &Limits::none());
    assert!(matches!(end, Err(Error::NotPortable { .. })));

    // This one reads back, but as another value.
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Forgetful(u32, #[serde(skip)] u32);
    let problem = FnProblem::unit_cost(|state: &Forgetful| [Forgetful(state.0 + 1, 1)], |_| false);
    let end = IdaStar::new(problem, Zero).solve_on(cluster, &Forgetful(0, 1), &Limits::none());
    assert!(matches!(end, Err(Error::NotPortable { .. })));
}

pub fn a_rank_that_leaves_ends_all_later_calls(mut cluster: Cluster) {
    if cluster.rank() == 1 {
        return cluster.leave("no input");
    }
    for engine in ENGINES {
        let error = search((&mut cluster, engine), &bushy(), &Limits::none()).unwrap_err();
        assert_failed(&error, 1, "no input");
    }
}
