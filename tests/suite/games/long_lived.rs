//! What an engine has kept from earlier calls helps the next one, and never harms it.

use spielbaum::tictactoe::{Board, OpenLines, Shape, TicTacToe};
use spielbaum::{AlphaBeta, CancelToken, Error, Expectimax, Game, Limits, Mcts, Zero};

use super::safety::tree;
use super::{Rules, alternating, end, max};

const NONE: Limits = Limits::none();

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a deep stack")]
fn an_unlike_call_steers_no_later_one() {
    let game = Rules::new(|state| match state {
        1 => max(&[2, 3]),
        2 => end(-100),
        3 => end(100),
        _ => tree(1, 3, 40).0(state),
    });
    let visits =
        |engine: &mut Mcts<&Rules>| engine.search(&0, &NONE.with_nodes(3000)).unwrap().depth();
    let mut reused = Mcts::new(&game);
    assert!(reused.search(&1, &NONE).unwrap().is_exact());
    assert!(visits(&mut reused) + 1 >= visits(&mut Mcts::new(&game)));

    let game = Rules::new(|state| {
        if state < 4 { alternating(state, &[(state + 1) % 4]) } else { tree(1, 4, 60).0(state) }
    });
    let mut reused = game.alpha_beta();
    assert!(reused.search(&256, &NONE.with_nodes(100_000)).unwrap().stopped().is_some());
    let [reused, fresh] = [reused, game.alpha_beta()]
        .map(|mut engine| engine.search(&0, &NONE.with_nodes(100_000)).unwrap());
    assert!(
        reused.stopped().is_none() && reused.stats().expanded() <= 2 * fresh.stats().expanded()
    );
}

fn five_by_five() -> Board {
    Board::empty(Shape::new(5, 5).unwrap().with_in_a_row(4).unwrap())
}

#[test]
fn a_kept_subtree_answers_even_a_cancelled_call() {
    let mut engine = Mcts::new(TicTacToe);
    let line = engine.search(&five_by_five(), &NONE.with_nodes(30_000)).unwrap().line().to_vec();
    let next = line[..2].iter().fold(five_by_five(), |board, cell| TicTacToe.play(&board, cell));
    let token = CancelToken::new();
    token.cancel();
    let kept = engine.search(&next, &NONE.with_cancel(token)).unwrap();
    let visits =
        |found: &spielbaum::Expectation<_>| found.moves().iter().map(|mv| mv.visits()).sum::<u64>();
    assert!(kept.best_move() == Some(&line[2]) && visits(&kept) > 50);
    assert_eq!(visits(&engine.search(&next, &NONE.with_nodes(10)).unwrap()), visits(&kept) + 10);
}

#[test]
fn the_same_position_again_keeps_its_move_and_slices_add_up() {
    let board = Board::empty(Shape::new(7, 7).unwrap().with_in_a_row(5).unwrap());
    let mut engine = AlphaBeta::new(TicTacToe, OpenLines);
    assert_eq!(engine.resume(&NONE).err(), Some(Error::NothingToResume));
    let long = engine.search(&board, &NONE.with_nodes(100_000)).unwrap();
    for nodes in [0, 200] {
        let again = engine.search(&board, &NONE.with_nodes(nodes)).unwrap();
        assert!(again.best_move() == long.best_move() && again.depth() >= long.depth());
    }
    engine.clear();
    let mut depth = engine.search(&board, &NONE.with_nodes(1000)).unwrap().depth();
    for _ in 1..100 {
        let slice = engine.resume(&NONE.with_nodes(1000)).unwrap();
        assert!(slice.depth() >= depth && slice.stats().expanded() <= 1000);
        depth = slice.depth();
    }
    assert!(depth >= long.depth(), "{depth} against {}", long.depth());
}

#[test]
fn the_table_grows_with_the_work_of_many_short_calls() {
    let game = tree(1, 3, 40);
    let mut engine = Expectimax::new(&game, Zero).with_depth(5);
    let mut round = || -> u64 {
        (0..200).map(|start| engine.search(&(start << 8), &NONE).unwrap().stats().expanded()).sum()
    };
    let [first, _, third] = [round(), round(), round()];
    assert!(third < first / 4, "{first} and then {third}");
}
