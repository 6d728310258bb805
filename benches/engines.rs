//! `cargo bench`: each family of engines on the crate's own puzzle and game, to see what a change
//! does. The races against peers are in `yardstick/`.

use criterion::{Criterion, criterion_group, criterion_main};
use spielbaum::fifteen::{self, Manhattan, Puzzle};
use spielbaum::tictactoe::{self, OpenLines, Shape, TicTacToe};
use spielbaum::{AlphaBeta, Beam, IdaStar, LeastCost, Limits, Mcts, Solver};

fn problems(criterion: &mut Criterion) {
    let goal = fifteen::Board::default();
    let board = "15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse().expect("a board");
    let limits = Limits::none().with_nodes(100_000);
    macro_rules! time {
        ($($engine:ident),*) => {$(
            criterion.bench_function(stringify!($engine), |bencher| {
                bencher.iter(|| $engine::new(Puzzle::new(goal), Manhattan::new(goal)).solve(&board, &limits));
            });
        )*};
    }
    time!(LeastCost, IdaStar, Beam);
}

fn games(criterion: &mut Criterion) {
    let shape = Shape::new(7, 7).and_then(|shape| shape.with_in_a_row(5)).expect("a shape");
    let board = tictactoe::Board::empty(shape);
    let limits = Limits::none().with_nodes(10_000);
    criterion.bench_function("AlphaBeta", |bencher| {
        bencher.iter(|| AlphaBeta::new(TicTacToe, OpenLines).search(&board, &limits));
    });
    criterion.bench_function("Solver", |bencher| {
        bencher.iter(|| Solver::new(TicTacToe).solve(&board, &limits))
    });
    criterion.bench_function("Mcts", |bencher| {
        bencher.iter(|| Mcts::new(TicTacToe).search(&board, &limits))
    });
}

criterion_group!(engines, problems, games);
criterion_main!(engines);
