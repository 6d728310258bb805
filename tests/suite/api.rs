//! What the public types promise to the compiler.

use std::cell::Cell;
use std::fmt::{Debug, Display};
use std::rc::Rc;
use std::sync::Arc;

use spielbaum::fifteen::{self, Direction, Manhattan, Puzzle};
use spielbaum::tictactoe::{self, OpenLines, TicTacToe};
use spielbaum::*;

fn is_plain<T: Clone + Debug + Send + Sync + 'static>() {}
fn is_value<T: Clone + Debug + PartialEq + Send + Sync + 'static>() {}
fn is_printable<T: Copy + Debug + Display + Eq + std::hash::Hash + Send + Sync>() {}
fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

/// Compiling is the test.
const _: [fn(); 52] = [
    is_plain::<DistanceTable>,
    is_plain::<SeededRng>,
    is_plain::<Puct<TicTacToe, fn(&mut [PuctLeaf<tictactoe::Board, tictactoe::Cell>])>>,
    is_value::<arena::Standings>,
    is_value::<arena::Sprt>,
    is_value::<arena::Hypothesis>,
    is_plain::<LeastCost<Puzzle, Manhattan>>,
    is_plain::<IdaStar<Puzzle, fifteen::PatternDatabase>>,
    is_plain::<DepthFirst<Puzzle, fifteen::LinearConflict>>,
    is_plain::<Beam<Puzzle, Zero>>,
    is_plain::<Minimax<TicTacToe, OpenLines>>,
    is_plain::<AlphaBeta<TicTacToe, OpenLines>>,
    is_plain::<Solver<TicTacToe>>,
    is_plain::<Progress<Decision<u8>>>,
    is_plain::<Dijkstra<Puzzle>>,
    is_plain::<AllSolutions<u8, u8, f64>>,
    is_plain::<Expectimax<TicTacToe, Zero>>,
    is_plain::<Mcts<TicTacToe>>,
    is_value::<Expectation<u8>>,
    is_value::<Tree<u8, u8, MctsNote>>,
    is_value::<Variation<u8>>,
    is_value::<Payoffs<u8>>,
    is_value::<arena::Results>,
    is_value::<Gain<f64>>,
    is_value::<Limits>,
    is_value::<CancelToken>,
    is_value::<Stats>,
    is_value::<Report<u8, u8, f64>>,
    is_value::<Decision<u8>>,
    is_value::<Analysis<u8>>,
    is_value::<Verdict<u8>>,
    is_value::<Strength>,
    is_value::<Tree<u8, u8, PathNote<f64>>>,
    is_value::<Tree<u8, u8, GameNote<u8>>>,
    is_value::<Diagram>,
    is_value::<LiteralTree>,
    is_value::<check::Findings<u8, u8>>,
    is_printable::<Status>,
    is_printable::<StopReason>,
    is_printable::<Score>,
    is_printable::<Player>,
    is_printable::<Outcome>,
    is_printable::<check::Rule>,
    is_printable::<fifteen::Board>,
    is_printable::<Direction>,
    is_printable::<tictactoe::Board>,
    is_printable::<tictactoe::Cell>,
    is_error::<Error>,
    is_error::<LiteralError>,
    is_error::<fifteen::BoardError>,
    is_error::<fifteen::TableError>,
    is_error::<tictactoe::BoardError>,
];

/// Neither `Send` nor `Sync`, and with no `Debug`.
struct Countdown(Rc<Cell<u32>>);

impl Problem for Countdown {
    type State = Rc<u32>;
    type Action = Rc<()>;
    type Cost = u32;

    fn actions(&self, _: &Rc<u32>) -> impl IntoIterator<Item = Rc<()>> {
        self.0.set(self.0.get() + 1);
        [Rc::new(())]
    }

    fn apply(&self, state: &Rc<u32>, _: &Rc<()>) -> (Rc<u32>, u32) {
        (Rc::new(**state - 1), 1)
    }

    fn is_goal(&self, state: &Rc<u32>) -> bool {
        **state == 0
    }
}

impl Game for Countdown {
    type State = Rc<u32>;
    type Move = Rc<()>;

    fn to_move(&self, _: &Rc<u32>) -> Player {
        Player::Max
    }

    fn moves(&self, state: &Rc<u32>) -> impl IntoIterator<Item = Rc<()>> {
        self.actions(state)
    }

    fn play(&self, state: &Rc<u32>, mv: &Rc<()>) -> Rc<u32> {
        self.apply(state, mv).0
    }

    fn payoff(&self, state: &Rc<u32>) -> Option<i32> {
        self.is_goal(state).then_some(1)
    }
}

#[test]
fn one_thread_asks_for_neither_send_nor_sync() -> Result<(), Error> {
    let (rules, start, none) = (Countdown(Rc::default()), Rc::new(3), Limits::none());
    let expanded = [
        LeastCost::new(&rules, Zero).solve(&start, &none)?.stats().expanded(),
        IdaStar::new(&rules, Zero).solve(&start, &none)?.stats().expanded(),
        DepthFirst::new(&rules, Zero).solve(&start, &none)?.stats().expanded(),
        Beam::new(&rules, Zero).solve(&start, &none)?.stats().expanded(),
    ];
    assert_eq!(expanded.iter().sum::<u64>(), u64::from(rules.0.get()));
    assert_eq!(Minimax::new(&rules, Zero).search(&start, &none)?.score().plies(), Some(3));
    assert_eq!(AlphaBeta::new(&rules, Zero).search(&start, &none)?.score().plies(), Some(3));
    assert_eq!(Expectimax::new(&rules, Zero).search(&start, &none)?.value(), 1.0);
    assert_eq!(Mcts::new(&rules).search(&start, &none)?.value(), 1.0);
    assert_eq!(Solver::new(&rules).solve(&start, &none)?.payoff(), Some(1));
    Ok(())
}

struct Exact;

impl Heuristic<Rc<u32>, u32> for Exact {
    fn estimate(&self, _: &Rc<u32>) -> u32 {
        7
    }

    fn update(&self, _: &Rc<u32>, parent_estimate: u32, _: &Rc<u32>) -> u32 {
        parent_estimate - 1
    }
}

#[test]
fn pointers_to_a_heuristic_forward_update() {
    fn forwards(heuristic: impl Heuristic<Rc<u32>, u32>) -> bool {
        (heuristic.estimate(&Rc::new(7)), heuristic.update(&Rc::new(7), 7, &Rc::new(6))) == (7, 6)
    }
    assert!(forwards(Arc::new(Exact)) && forwards(Arc::new(Exact) as Arc<dyn Heuristic<_, _>>));
    assert!(
        forwards(&Exact as &dyn Heuristic<_, _>)
            && forwards(&Exact as &(dyn Heuristic<_, _> + Send + Sync))
    );
    assert!(
        forwards(Box::new(Exact) as Box<dyn Heuristic<_, _>>)
            && forwards(Box::new(Exact) as Box<dyn Heuristic<_, _> + Send + Sync>)
    );
}

/// They are worked out by the formula of wyrand, apart from the crate.
#[test]
fn a_seed_gives_the_same_numbers_in_every_release() {
    let mut rng = SeededRng::new(1_234_567);
    assert_eq!([rng.bits(), rng.bits()], [13_725_641_357_320_173_039, 13_099_500_103_347_697_343]);
    assert_eq!([rng.below(0), rng.below(1)], [0, 0]);
}
