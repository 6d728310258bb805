//! What the engines really allocate. This is a program of its own, since it replaces the allocator.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use spielbaum::fifteen::{Board, Manhattan, Puzzle};
use spielbaum::tictactoe::{self, OpenLines, TicTacToe};
use spielbaum::{
    AlphaBeta, Beam, DepthFirst, IdaStar, LeastCost, Limits, Mcts, Problem, Solver, Status,
    StopReason, Zero,
};

#[derive(Clone, Copy)]
struct Usage {
    calls: u64,
    held: isize,
    peak: isize,
    refused_above: usize,
}

const UNUSED: Usage = Usage { calls: 0, held: 0, peak: 0, refused_above: usize::MAX };

thread_local!(static USAGE: Cell<Usage> = const { Cell::new(UNUSED) });

/// With no `realloc` of its own it copies on every growth, as the least kind allocator would.
struct Counting;

// SAFETY: every call is passed on to `System` unchanged, or refused with a null pointer.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Usage { calls, held, peak, refused_above } = USAGE.get();
        if layout.size() > refused_above {
            return std::ptr::null_mut();
        }
        let held = held + layout.size() as isize;
        USAGE.set(Usage { calls: calls + 1, held, peak: peak.max(held), refused_above });
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        USAGE.set(Usage { held: USAGE.get().held - layout.size() as isize, ..USAGE.get() });
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn measured<T>(refused_above: usize, work: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(Usage { refused_above, ..UNUSED });
    (work(), USAGE.replace(UNUSED))
}

#[test]
fn nothing_is_allocated_per_node() {
    let (start, goal): (Board, _) =
        ("15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse().unwrap(), Board::default());
    let (puzzle, manhattan, limits) =
        (Puzzle::new(goal), Manhattan::new(goal), Limits::none().with_nodes(300_000));
    let (report, usage) =
        measured(usize::MAX, || IdaStar::new(puzzle, manhattan).solve(&start, &limits).unwrap());
    // One for a hundred nodes is allowed. Nearly all of these are for deriving the move pruning.
    assert!(report.stats().expanded() == 300_000 && usage.calls < 3000, "{}", usage.calls);
    let (report, usage) =
        measured(usize::MAX, || LeastCost::new(puzzle, manhattan).solve(&start, &limits).unwrap());
    assert!(report.stats().expanded() == 300_000 && usage.calls < 3000, "{}", usage.calls);
}

#[test]
fn nothing_is_allocated_per_playout() {
    let board = tictactoe::Board::empty(tictactoe::Shape::new(6, 6).unwrap());
    let search =
        || Mcts::new(TicTacToe).with_rave(true).search(&board, &Limits::none().with_nodes(20_000));
    let (expectation, usage) = measured(usize::MAX, || search().unwrap());
    assert!(expectation.stats().expanded() == 20_000 && usage.calls < 100, "{}", usage.calls);
    assert_eq!(measured(50_000, || search().unwrap()).0.stopped(), Some(StopReason::Nodes));
}

/// Endless, with states that own so many bytes.
struct Owning(usize);

impl Problem for Owning {
    type State = (u64, Vec<u8>);
    type Action = u64;
    type Cost = u32;

    fn actions(&self, _: &Self::State) -> impl IntoIterator<Item = u64> {
        [1, 2]
    }

    fn apply(&self, state: &Self::State, branch: &u64) -> (Self::State, u32) {
        ((fastrand::Rng::with_seed(state.0 ^ branch).u64(..), vec![0; self.0]), 1)
    }

    fn is_goal(&self, _: &Self::State) -> bool {
        false
    }

    fn heap_bytes(&self, state: &Self::State) -> usize {
        state.1.capacity()
    }
}

fn engines(problem: &Owning, limits: Limits) -> [Box<dyn Fn() -> Status + '_>; 3] {
    let (start, [a, b, c]) = (|| (0, Vec::new()), [(); 3].map(|()| limits.clone()));
    [
        Box::new(move || LeastCost::new(problem, Zero).solve(&start(), &a).unwrap().status()),
        Box::new(move || {
            DepthFirst::new(problem, Zero)
                .with_table_size(usize::MAX)
                .solve(&start(), &b)
                .unwrap()
                .status()
        }),
        Box::new(move || Beam::new(problem, Zero).solve(&start(), &c).unwrap().status()),
    ]
}

#[test]
fn a_memory_limit_holds_with_growth_spikes() {
    for (owned, limit, least) in [(1000, 200_000_000, 180_000_000), (0, 20_000_000, 10_000_000)] {
        for solve in engines(&Owning(owned), Limits::none().with_memory(limit)) {
            let (status, usage) = measured(usize::MAX, solve);
            assert_eq!(status, Status::Stopped(StopReason::Memory));
            assert!(
                (least..limit + 10_000).contains(&(usage.peak as usize)),
                "{} of {limit}",
                usage.peak
            );
        }
    }
}

#[test]
fn a_refusal_by_the_system_is_a_stop_and_no_abort() {
    for solve in engines(&Owning(0), Limits::none()) {
        assert_eq!(measured(100_000, solve).0, Status::Stopped(StopReason::Memory));
    }
    let board = tictactoe::Board::default();
    let (decision, _) = measured(10_000, || {
        AlphaBeta::new(TicTacToe, OpenLines).search(&board, &Limits::none()).unwrap()
    });
    let (verdict, _) =
        measured(10_000, || Solver::new(TicTacToe).solve(&board, &Limits::none()).unwrap());
    assert!(decision.is_exact() && verdict.payoff() == Some(0), "a game table is only a cache");
}
