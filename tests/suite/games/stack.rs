//! Positions, moves and rules that need much stack.

use std::cell::Cell;
use std::hint::black_box;

use spielbaum::{AlphaBeta, Game, Limits, Minimax, Player, Solver, StopReason, Zero};

/// A single line that Max wins. Its moves take `MOVE` bytes each, and come in an array of `LIST`.
#[derive(Default)]
struct Line<const MOVE: usize, const LIST: usize> {
    plies: u32,
    /// How much of the stack `play` uses for itself, in KiB.
    scratch: usize,
    /// The stack between one call of `play` and the next, a ply deeper.
    ply_bytes: Cell<usize>,
    last_address: Cell<(u32, usize)>,
}

fn use_stack(kibibytes: usize) {
    let block = black_box([0_u8; 1000]);
    if kibibytes > 0 {
        use_stack(kibibytes - 1);
    }
    black_box(&block);
}

impl<const MOVE: usize, const LIST: usize> Game for Line<MOVE, LIST> {
    type State = u32;
    type Move = [u8; MOVE];

    fn to_move(&self, _: &u32) -> Player {
        Player::Max
    }

    fn moves(&self, _: &u32) -> impl IntoIterator<Item = [u8; MOVE]> {
        black_box([[1; MOVE]; LIST].into_iter().take(1))
    }

    #[inline(never)]
    fn play(&self, &ply: &u32, _: &[u8; MOVE]) -> u32 {
        let here = black_box(&raw const ply).addr();
        let (last_ply, last) = self.last_address.replace((ply, here));
        if (last_ply, ply) == (5, 6) {
            self.ply_bytes.set(last.abs_diff(here));
        }
        use_stack(self.scratch);
        ply + 1
    }

    fn payoff(&self, &ply: &u32) -> Option<i32> {
        (ply == self.plies).then_some(1)
    }
}

fn every_engine_wins<const MOVE: usize, const LIST: usize>(plies: u32, scratch: usize) {
    let search = move || {
        let (game, none) =
            (Line::<MOVE, LIST> { plies, scratch, ..Line::default() }, Limits::none());
        let decisions = [
            Minimax::new(&game, Zero).search(&0, &none),
            AlphaBeta::new(&game, Zero).search(&0, &none),
        ];
        assert_eq!(decisions.map(|decision| decision.unwrap().score().plies()), [Some(plies); 2]);
        assert_eq!(Solver::new(&game).solve(&0, &none).unwrap().range(), 1..=1);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(search).unwrap().join().unwrap();
}

#[test]
fn large_moves_do_not_overflow_the_stack_of_a_thread() {
    every_engine_wins::<{ 32 << 10 }, 1>(200, 0);
}

#[test]
fn the_rules_may_use_the_promised_stack_at_any_depth() {
    every_engine_wins::<1, 1>(20_000, 230);
}

#[test]
fn large_lists_of_moves_count_against_the_memory_limit() {
    const LIMIT: usize = 8 << 20;
    type Wide = Line<1, { 16 << 10 }>;
    let limits = Limits::none().with_memory(LIMIT);
    let searches: [&dyn Fn(&Wide) -> Option<StopReason>; 3] = [
        &|game| Minimax::new(game, Zero).search(&0, &limits).unwrap().stopped(),
        &|game| AlphaBeta::new(game, Zero).search(&0, &limits).unwrap().stopped(),
        &|game| Solver::new(game).solve(&0, &limits).unwrap().stopped(),
    ];
    for search in searches {
        let game = Wide { plies: u32::MAX, ..Wide::default() };
        assert_eq!(search(&game), Some(StopReason::Memory));
        let used = game.ply_bytes.get() * game.last_address.get().0 as usize;
        assert!((LIMIT / 4..=LIMIT + game.ply_bytes.get()).contains(&used), "{used}");
    }
}
