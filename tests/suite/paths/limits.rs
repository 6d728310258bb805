//! Limits, cancelling, progress and threads. How promptly they are met is for the benchmarks;
//! here the user's calls are counted instead.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use spielbaum::{CancelToken, DepthFirst, IdaStar, Limits, Problem, Status, StopReason};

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

/// Turns slow after so many calls that the search has settled into its fastest pace. Three slow
/// calls on a thread pass the [`LIMIT`](Self::LIMIT).
#[derive(Default)]
pub struct TurnsSlow(AtomicU64);

impl TurnsSlow {
    pub const LIMIT: Duration = Duration::from_secs(3);
    const QUICK_CALLS: u64 = 20_000;

    pub fn call(&self) {
        if self.0.fetch_add(1, Relaxed) >= Self::QUICK_CALLS {
            thread::sleep(Self::LIMIT / 3);
        }
    }

    pub fn slow_calls(&self) -> usize {
        self.0.load(Relaxed).saturating_sub(Self::QUICK_CALLS) as usize
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn a_time_limit_is_met_within_one_call_that_turns_slow() {
    let run = |engine: Engine| {
        let calls = Arc::new(TurnsSlow::default());
        let counter = Arc::clone(&calls);
        let graph = bushy().estimated(move |_| {
            counter.call();
            0
        });
        let report = engine.solve(&graph, &Limits::none().with_time(TurnsSlow::LIMIT)).unwrap();
        assert_eq!(report.status(), Status::Stopped(StopReason::Time));
        assert!((1..=3 * engine.threads()).contains(&calls.slow_calls()), "{engine:?}");
    };
    thread::scope(|scope| {
        ENGINES.into_iter().for_each(|engine| drop(scope.spawn(move || run(engine))))
    });
}

#[test]
fn actions_that_a_cancel_cuts_short_prove_nothing() {
    for (engine, has_detour) in
        ENGINES.into_iter().flat_map(|engine| [(engine, false), (engine, true)])
    {
        let token = CancelToken::new();
        let switch = token.clone();
        let graph = Graph::new(9, move |state| match state {
            0 => [(1, 1_u32)].into_iter().chain(has_detour.then_some((9, 10))).collect(),
            _ => {
                switch.cancel();
                Vec::new()
            }
        });
        let report = engine.solve(&graph, &Limits::none().with_cancel(token)).unwrap();
        assert_eq!(report.status(), Status::Stopped(StopReason::Cancelled), "{engine:?}");
        assert!(report.lower_bound() <= 1);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn a_slow_progress_closure_stalls_no_other_worker() {
    let (caller, others_calls) = (thread::current().id(), Arc::new(AtomicU64::new(0)));
    let counter = Arc::clone(&others_calls);
    let graph = bushy().estimated(move |_| {
        counter.fetch_add(u64::from(thread::current().id() != caller), Relaxed);
        0
    });
    // So high that every subtree which is handed over is as good as endless.
    let (token, options) = (CancelToken::new(), Options { ceiling: Some(2000), ..Options::NONE });
    let (engine, mut made) = (Engine::DepthFirst { threads: 2, table: 0 }, 0);
    let limits = Limits::none().with_cancel(token.clone()).with_time(Duration::from_secs(60));
    let _ = engine.solve_with(&graph, &options, &limits, &mut |_| {
        let before = others_calls.load(Relaxed);
        thread::sleep(Duration::from_millis(200));
        made = others_calls.load(Relaxed) - before;
        // A helper that waited for this closure would stop at its next poll.
        if made > 20_000 {
            token.cancel();
        }
    });
    assert!(made > 20_000);
}

/// A corridor that counts how often its steps are copied. `.1` adds ever cheaper ways out.
struct Corridor(AtomicU64, bool);

struct Stride<'a>(&'a AtomicU64, bool);

impl Clone for Stride<'_> {
    fn clone(&self) -> Self {
        self.0.fetch_add(1, Relaxed);
        Self(self.0, self.1)
    }
}

const CORRIDOR: u32 = 80_000;

impl<'a> Problem for &'a Corridor {
    type State = u32;
    type Action = Stride<'a>;
    type Cost = u32;

    fn actions(&self, _: &u32) -> impl IntoIterator<Item = Stride<'a>> {
        self.1.then_some(Stride(&self.0, true)).into_iter().chain([Stride(&self.0, false)])
    }

    fn apply(&self, &at: &u32, &Stride(_, leaves): &Stride) -> (u32, u32) {
        if leaves { (CORRIDOR, 2 * (CORRIDOR - at)) } else { (at + 1, 1) }
    }

    fn is_goal(&self, &at: &u32) -> bool {
        at == CORRIDOR
    }
}

#[test]
fn threads_copy_a_long_path_in_linear_time() {
    let (exact, limits) = (|at: &u32| CORRIDOR - at, Limits::none().with_nodes(1 << 40));
    for has_exits in [false, true] {
        let corridor = Corridor(AtomicU64::new(0), has_exits);
        for report in [
            IdaStar::new(&corridor, exact).with_threads(2).solve(&0, &limits),
            DepthFirst::new(&corridor, exact).with_threads(2).solve(&0, &limits),
        ] {
            assert_eq!(report.unwrap().lower_bound(), CORRIDOR);
        }
        assert!(corridor.0.load(Relaxed) < 200 * u64::from(CORRIDOR), "{:?}", corridor.0);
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
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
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
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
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
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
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
