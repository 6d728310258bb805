//! What an engine holds between calls, and what a clone takes along.

use std::sync::Arc;

use spielbaum::{Beam, DepthFirst, IdaStar, LeastCost, Limits, Problem, Status, StopReason, Zero};

use super::limits::cancelled;

/// An endless binary tree. Every state holds a share of one `Arc`, which so counts them.
struct Counted;

impl Problem for Counted {
    type State = (u64, Arc<()>);
    type Action = u64;
    type Cost = u32;

    fn actions(&self, _: &Self::State) -> impl IntoIterator<Item = u64> {
        [1, 2]
    }

    fn apply(&self, (number, share): &Self::State, branch: &u64) -> (Self::State, u32) {
        ((super::scramble(number.wrapping_add(*branch)), Arc::clone(share)), 1)
    }

    fn is_goal(&self, _: &Self::State) -> bool {
        false
    }
}

macro_rules! on_every_engine {
    (|$engine:ident| $test:expr) => {
        on_every_engine!($engine, $test, LeastCost::new(&Counted, Zero), IdaStar::new(&Counted, Zero),
            DepthFirst::new(&Counted, Zero).with_table_size(1 << 30), Beam::new(&Counted, Zero))
    };
    ($engine:ident, $test:expr, $($made:expr),*) => {$({
        let $engine = $made;
        $test;
    })*};
}

#[test]
fn clear_frees_every_state() {
    on_every_engine!(|engine| {
        let (mut engine, start) = (engine, (0, Arc::new(())));
        drop(engine.solve(&start, &Limits::none().with_nodes(100)).unwrap());
        assert!(Arc::strong_count(&start.1) > 1);
        engine.clear();
        assert_eq!(Arc::strong_count(&start.1), 1);
    });
}

#[test]
fn the_last_search_is_freed_in_step_with_the_work_of_later_ones() {
    let mut engine = LeastCost::new(&Counted, Zero);
    let start = (0, Arc::new(()));
    drop(engine.solve(&start, &Limits::none().with_nodes(20_000)).unwrap());
    let report = engine.solve(&start, &cancelled()).unwrap();
    assert_eq!(report.status(), Status::Stopped(StopReason::Cancelled));
    let mut held = vec![Arc::strong_count(&start.1)];
    while held.len() < 200 && held[held.len() - 1] > 1000 {
        assert_eq!(
            engine.solve(&start, &Limits::none().with_nodes(50)).unwrap().stats().expanded(),
            50
        );
        held.push(Arc::strong_count(&start.1));
    }
    assert!(held[0] > 40_000 && held.len() < 200, "{held:?}");
    assert!(held.windows(2).all(|pair| pair[0] < pair[1] + 1000), "{held:?}");
}

#[test]
fn a_beam_keeps_no_states_of_finished_layers() {
    let most = std::cell::Cell::new(0);
    let watch = |state: &(u64, Arc<()>)| {
        most.set(most.get().max(Arc::strong_count(&state.1)));
        0
    };
    let mut engine = Beam::new(&Counted, watch).with_width(50);
    let report = engine.solve(&(0, Arc::new(())), &Limits::none().with_nodes(2000)).unwrap();
    assert!(report.stats().expanded() == 2000 && most.get() < 400, "{most:?}");
}

#[test]
fn a_clone_has_the_same_options() {
    on_every_engine!(|engine| {
        let mut clone = engine.with_ceiling(3).clone();
        let report = clone.solve(&(0, Arc::new(())), &Limits::none().with_nodes(1000)).unwrap();
        assert_eq!((report.status(), report.lower_bound()), (Status::AboveCeiling, 4));
    });
}

#[test]
fn no_thread_delays_the_answer_by_freeing_its_table() {
    let engine = DepthFirst::new(&Counted, Zero).with_table_size(1 << 30).with_threads(4);
    let (mut engine, start) = (engine.with_ceiling(16), (0, Arc::new(())));
    let expanded = engine.solve(&start, &Limits::none()).unwrap().stats().expanded();
    assert!(Arc::strong_count(&start.1) as u64 > expanded);
}

#[test]
fn a_known_solution_counts_as_memory_and_progress_prints_nothing_false() {
    let line = super::Graph::new(9999, |state| vec![(state + 1, 1_u32)]);
    let engine = IdaStar::new(&line, &line).with_known_solution((1..10_000).map(|to| (0, to, 1)));
    let mut printed = String::new();
    let limits = Limits::none().with_memory(100_000).with_nodes(50);
    let report =
        { engine }.solve_with(&0, &limits, |progress| printed += &format!("{progress:?}")).unwrap();
    assert!(report.status() == Status::Stopped(StopReason::Memory) && report.solution().is_some());
    assert!(printed.contains("Progress") && !printed.contains("Unsolvable"));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn a_panic_leaves_no_solution_behind_for_the_next_search() {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    // Only a helper sees goals, and the calling thread panics when it hears of one.
    let (caller, mut graph) = (std::thread::current().id(), super::bushy());
    graph.is_goal = Box::new(move |state| state % 64 == 1 && std::thread::current().id() != caller);
    let mut engine = DepthFirst::new(&graph, &graph).with_threads(2).with_ceiling(60);
    let on_progress = |progress: &spielbaum::Progress<super::Found<u32>>| {
        if progress.solution().is_some() {
            resume_unwind(Box::new(()));
        }
    };
    let search = || engine.solve_with(&0, &Limits::none(), on_progress);
    assert!(catch_unwind(AssertUnwindSafe(search)).is_err());
    assert_eq!(engine.solve(&2, &Limits::none().with_memory(0)).unwrap().solution(), None);
}
