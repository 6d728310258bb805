//! Matches between bots.

use spielbaum::arena::{self, Match};
use spielbaum::tictactoe::{Board, TicTacToe};
use spielbaum::{Error, Game, Limits};

use crate::games::{Rules, alternating, end, max, min};

/// Max picks the pay-off at 0, and Min at 1: position 2 is a win for Max, 3 a draw, 4 a loss.
fn choice() -> Rules {
    Rules::listed([max(&[2, 3, 4]), min(&[2, 3, 4]), end(5), end(0), end(-1)])
}

#[test]
fn each_opening_is_played_from_both_sides() {
    let winning = |&state: &u64, _: &[u64]| if state == 0 { 2 } else { 4 };
    let (game, mut told) = (Match::new(choice(), [0, 1]), Vec::new());
    let results = game
        .play_with(("wins", winning), ("draws", |_, _| 3), |now| told.push(now.wins()))
        .unwrap();
    assert_eq!(
        (results.wins(), results.draws(), results.losses(), results.share()),
        (2, 2, 0, 0.75)
    );
    assert_eq!((told, results.elo().round()), (vec![1, 2], 191.0));
    let reversed = game.play(("draws", |_, _| 3), ("wins", winning)).unwrap();
    assert_eq!((reversed.losses(), reversed.elo().round()), (2, -191.0));
}

#[test]
fn the_interval_holds_the_truth_about_19_times_in_20() {
    let (mut own, mut other) = (fastrand::Rng::with_seed(1), fastrand::Rng::with_seed(2));
    let game = Match::new(choice(), [0; 60]);
    // As Max, one bot wins 7 games in 10 and the other 4: a share of 65%, or 107.5 Elo.
    let holds = |_: &u32| {
        let first = |_: &u64, _: &[u64]| if own.f64() < 0.7 { 2 } else { 4 };
        let second = |_: &u64, _: &[u64]| if other.f64() < 0.4 { 2 } else { 4 };
        game.play(("a", first), ("b", second)).unwrap().elo_interval().contains(&107.5)
    };
    let held = (0..1000).filter(holds).count();
    assert!((930..985).contains(&held), "{held}");
}

#[test]
fn a_clean_sweep_is_infinite_but_not_certain() {
    let results = Match::new(choice(), [0; 10]).play(("a", |_, _| 2), ("b", |_, _| 4)).unwrap();
    assert_eq!(results.to_string(), "+20 =0 -0, +inf Elo (+255 to +inf)");
}

#[test]
fn a_game_is_drawn_by_repetition_or_for_its_length() {
    let game = || Match::new(Rules::new(|state| alternating(state, &[(state + 1) % 4])), [0]);
    let play = |game: Match<Rules>| {
        let mut longest = 0;
        let next = |state: &u64, past: &[u64]| {
            assert_eq!(past.last(), Some(state));
            longest = longest.max(past.len());
            (state + 1) % 4
        };
        let results = game.play(("a", next), ("b", |state, _| (state + 1) % 4)).unwrap();
        (results.draws(), results.unfinished(), longest)
    };
    assert_eq!(play(game()), (2, 0, 8));
    assert_eq!(play(game().with_repetition_limit(2)), (2, 0, 4));
    assert_eq!(play(game().with_max_plies(5)), (2, 2, 5));
}

#[test]
fn an_illegal_move_names_its_bot_and_an_engines_error_comes_through() {
    let error =
        Match::new(choice(), [0]).play(("fair", |_, _| 3), ("cheat", |_, _| 9)).unwrap_err();
    assert!(matches!(&error, Error::IllegalMove { bot, ply: 0, .. } if bot == "cheat"), "{error}");
    let game = choice();
    let mut broken = game.alpha_beta().with_repetition_limit(0);
    let result = Match::new(&game, [0])
        .play(("a", |state, _| broken.search(state, &Limits::none())), ("b", |_, _| 3));
    assert!(result.unwrap_err().to_string().contains("with_repetition_limit"));
    assert!(Match::new(&game, []).play(("a", |_, _| 3), ("b", |_, _| 3)).is_err());
}

#[test]
fn openings_are_seeded_different_and_not_over() {
    let openings =
        |plies, count, seed| arena::openings(TicTacToe, &Board::default(), plies, count, seed);
    assert!(openings(6, 50, 1) == openings(6, 50, 1) && openings(6, 50, 1) != openings(6, 50, 2));
    assert!(openings(6, 50, 1).iter().all(|board| TicTacToe.payoff(board).is_none()));
    assert_eq!([0, 2, 9].map(|plies| openings(plies, 100, 1).len()), [1, 72, 0]);
}
