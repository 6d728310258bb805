//! `selective [SEED] [OPENINGS]`: the Elo that selective search gains over the default, at 4 ms a
//! move. Chess gives every hint, and the other two games none.
use spielbaum::arena::{self, Match, Results};
use spielbaum::{AlphaBeta, Game, Heuristic, Limits};
use std::time::Duration;
use yardstick::{chess::Chess, connect_four::Plain, othello_rules::Othello, *};

fn gain<G: Game + Copy, H: Heuristic<G::State, i32>>(
    engine: impl Fn() -> AlphaBeta<G, H>,
    openings: Vec<G::State>,
) -> Results {
    let (game, limits) = (*engine().game(), &Limits::none().with_time(Duration::from_millis(4)));
    let bot = |is_selective| {
        let mut engine = engine().with_selective_search(is_selective);
        move |now: &G::State, past: &[G::State]| {
            if game.repetition_key(now).is_some() {
                engine.set_history(past);
            }
            engine.search(now, limits)
        }
    };
    Match::new(game, openings)
        .with_max_plies(300)
        .play(("selective", bot(true)), ("default", bot(false)))
        .unwrap()
}

fn main() {
    let count = openings(300);
    let chess = gain::<Chess, _>(chess::engine, chess::level_openings(count / 3));
    let othello = gain(
        || AlphaBeta::new(Othello, othello_rules::Board::estimate),
        arena::openings(Othello, &othello_rules::Board::START, 6, count, seed()),
    );
    let connect_four = gain(
        || AlphaBeta::new(Plain, connect_four::Position::estimate),
        arena::openings(Plain, &Default::default(), 5, 2 * count, seed()),
    );
    finish(
        [chess, othello, connect_four].iter().all(|results| results.elo() > 0.0),
        format!(
            "selective search against the default\nchess: {chess}\nOthello: {othello}\nConnect Four: {connect_four}"
        ),
    )
}
