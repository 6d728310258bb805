//! Limits, cancelling, progress and threads. How promptly they are met is for the benchmarks;
//! here the user's calls are counted instead.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use spielbaum::{CancelToken, Limits, Status, StopReason};

use super::{ENGINES, Engine, Graph, Options, bushy, endless};

pub fn cancelled() -> Limits {
    let token = CancelToken::new();
    token.cancel();
    Limits::none().with_cancel(token)
}

#[test]
fn an_endless_search_stops_at_any_limit() {
    for (limits, reason) in [
        (Limits::none().with_nodes(1000), StopReason::Nodes),
        (Limits::none().with_time(Duration::from_millis(5)), StopReason::Time),
        (Limits::none().with_memory(1 << 20), StopReason::Memory),
        (cancelled(), StopReason::Cancelled),
    ] {
        for engine in ENGINES {
            let report = engine.solve(&endless(), &limits).unwrap();
            assert_eq!(report.status(), Status::Stopped(reason), "{engine:?}");
        }
    }
}

#[test]
fn zero_means_zero() {
    let none = Limits::none;
    for limits in
        [none().with_nodes(0), none().with_time(Duration::ZERO), none().with_memory(0), cancelled()]
    {
        for engine in ENGINES {
            let report = engine.solve(&endless().estimated(|_| 44), &limits).unwrap();
            assert!(matches!(report.status(), Status::Stopped(_)));
            assert_eq!(
                (report.stats().expanded(), report.stats().generated(), report.lower_bound()),
                (0, 0, 44)
            );
        }
    }
}

#[test]
fn the_largest_limits_are_none() {
    let limits =
        Limits::none().with_nodes(u64::MAX).with_time(Duration::MAX).with_memory(usize::MAX);
    for engine in ENGINES {
        let graph = Graph::new(500, |state| vec![(state + 1, 1_u32)]);
        assert_eq!(engine.solve(&graph, &limits).unwrap().status(), Status::Optimal);
    }
}

#[test]
fn what_states_own_counts_against_the_memory_limit() {
    let graph = Graph { heap_bytes: 100_000, ..endless() };
    for engine in ENGINES.into_iter().filter(|engine| engine.threads() == 1) {
        let report = engine.solve(&graph, &Limits::none().with_memory(200_000_000)).unwrap();
        assert_eq!(report.status(), Status::Stopped(StopReason::Memory));
        assert!((180_000_000..=200_000_000).contains(&report.stats().peak_memory()), "{engine:?}");
        assert!(report.stats().expanded() > 1000);
    }
}

#[test]
fn a_time_limit_is_met_within_one_call_that_turns_slow() {
    for engine in ENGINES {
        let slow_calls = Arc::new(AtomicU64::new(0));
        let (calls, counter) = (AtomicU64::new(0), Arc::clone(&slow_calls));
        let graph = bushy().estimated(move |_| {
            if calls.fetch_add(1, Relaxed) > 5_000 {
                counter.fetch_add(1, Relaxed);
                thread::sleep(Duration::from_millis(30));
            }
            0
        });
        let report =
            engine.solve(&graph, &Limits::none().with_time(Duration::from_millis(100))).unwrap();
        assert_eq!(report.status(), Status::Stopped(StopReason::Time));
        assert!(slow_calls.load(Relaxed) <= 4 * engine.threads() as u64, "{engine:?}");
    }
}

#[test]
fn a_cancel_is_met_within_one_call() {
    let engines = ENGINES.into_iter().filter(|engine| engine.threads() == 1);
    // At a first child and at a last one.
    for (engine, last_call) in engines.flat_map(|engine| [(engine, 5_000), (engine, 5_001)]) {
        let (token, calls) = (CancelToken::new(), Arc::new(AtomicU64::new(0)));
        let (switch, counter) = (token.clone(), Arc::clone(&calls));
        let graph = bushy().estimated(move |_| {
            if counter.fetch_add(1, Relaxed) + 1 == last_call {
                switch.cancel();
            }
            0
        });
        let report = engine.solve(&graph, &Limits::none().with_cancel(token)).unwrap();
        assert_eq!(
            (report.status(), calls.load(Relaxed)),
            (Status::Stopped(StopReason::Cancelled), last_call)
        );
    }
}

fn slow_and_bushy() -> Graph<u32> {
    bushy().estimated(|_| {
        thread::sleep(Duration::from_micros(100));
        0
    })
}

#[test]
fn progress_gives_signs_of_life_on_the_calling_thread() {
    for engine in ENGINES {
        let (token, caller, mut seen) = (CancelToken::new(), thread::current().id(), 0);
        let limits = Limits::none().with_cancel(token.clone());
        let report =
            engine.solve_with(&slow_and_bushy(), &Options::NONE, &limits, &mut |progress| {
                assert!(thread::current().id() == caller && !progress.is_improvement());
                seen = progress.stats().expanded();
                token.cancel();
            });
        assert!((1..=report.unwrap().stats().expanded()).contains(&seen), "{engine:?}");
    }
}

#[test]
fn every_thread_gets_work_and_a_panic_on_any_reaches_the_caller() {
    for engine in ENGINES.into_iter().filter(|engine| engine.threads() > 1) {
        let (caller, helpers) = (thread::current().id(), Mutex::new(HashSet::new()));
        let graph = bushy().estimated(move |_| {
            let mut helpers = helpers.lock().unwrap();
            helpers.insert(thread::current().id());
            let all_have_come = helpers.len() >= engine.threads();
            drop(helpers);
            if all_have_come && thread::current().id() != caller {
                std::panic::resume_unwind(Box::new("from the heuristic"));
            }
            0
        });
        let options = Options { ceiling: Some(60), ..Options::NONE };
        let panic = catch_unwind(AssertUnwindSafe(|| {
            engine.solve_with(&graph, &options, &Limits::none(), &mut |_| {})
        }));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"from the heuristic"));
    }
}

#[test]
fn threads_share_out_the_work_and_do_none_twice() {
    let options = Options { ceiling: Some(16), ..Options::NONE };
    for threads in [1, 2, 7] {
        let engine = Engine::DepthFirst { threads, table: 0 };
        let report = engine.solve_with(&bushy(), &options, &Limits::none(), &mut |_| {}).unwrap();
        assert_eq!((report.status(), report.lower_bound()), (Status::AboveCeiling, 17));
        assert_eq!(
            (report.stats().expanded(), report.stats().generated()),
            ((1 << 17) - 1, (1 << 18) - 2)
        );
        let stopped = engine
            .solve_with(&bushy(), &options, &Limits::none().with_nodes(100_000), &mut |_| {})
            .unwrap();
        assert!((75_000..=100_000).contains(&stopped.stats().expanded()));
    }
}

#[test]
fn clones_of_a_token_are_one_switch() {
    let (token, other) = (CancelToken::new(), CancelToken::new());
    let clone = token.clone();
    token.cancel();
    assert!(clone == token && clone.is_cancelled() && other != token && !other.is_cancelled());
}

#[test]
fn progress_counts_the_work_of_every_thread_and_is_told_seldom() {
    let (token, mut told) = (CancelToken::new(), Vec::new());
    let (limits, engine) =
        (Limits::none().with_cancel(token.clone()), Engine::DepthFirst { threads: 4, table: 0 });
    let options = Options { ceiling: Some(40), ..Options::NONE };
    let report = engine.solve_with(&slow_and_bushy(), &options, &limits, &mut |progress| {
        told.push(*progress.stats());
        if told.len() == 2 {
            token.cancel();
        }
    });
    let (last, all) = (told[1], *report.unwrap().stats());
    assert!(last.elapsed() >= Duration::from_millis(200));
    assert!((all.expanded() / 2..=all.expanded()).contains(&last.expanded()));
    assert!((all.generated() / 2..=all.generated()).contains(&last.generated()));
}
