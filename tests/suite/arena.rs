//! Matches between bots.

use spielbaum::arena::{self, Hypothesis, Match, Sprt};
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
    let game = Rules::new(|state| if state >= 10 { max(&[2, 4]) } else { end(3 - state as i32) });
    let results = Match::new(game, 10..20).play(("a", |_, _| 2), ("b", |_, _| 4)).unwrap();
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

#[test]
fn a_repeated_or_unfinished_game_is_no_evidence() {
    let results = Match::new(choice(), [0; 100]).play(("a", |_, _| 2), ("b", |_, _| 3)).unwrap();
    assert!(
        results.elo_interval().contains(&0.0) && results.to_string().ends_with("198 repeated"),
        "{results}"
    );
    let endless =
        Match::new(Rules::new(|state| alternating(state, &[state + 1])), 0..50).with_max_plies(9);
    let results = endless.play(("a", |state, _| state + 1), ("b", |state, _| state + 1)).unwrap();
    assert_eq!(results.to_string(), "+0 =100 -0, +0 Elo (-inf to +inf), 100 unfinished");
}

#[test]
fn the_sequential_test_keeps_its_error_rates_and_stops_early() {
    let sprt = Sprt::new(0.0, 50.0);
    let games = Match::new(choice(), [0; 5000]).with_sprt(sprt);
    let mut dice = [1, 2].map(fastrand::Rng::with_seed);
    // As Max, one bot wins 14.3 games in 100 more than the other, which makes 50 Elo.
    for (lead, truth) in [(0.0, Hypothesis::Lower), (0.1429, Hypothesis::Upper)] {
        let mut wrong = 0;
        let mut played = 0;
        for _ in 0..500 {
            let [own, other] = &mut dice;
            let first = |_: &u64, _: &[u64]| if own.f64() < 0.4 + lead { 2 } else { 4 };
            let second = |_: &u64, _: &[u64]| if other.f64() < 0.4 { 2 } else { 4 };
            let results = games.play(("a", first), ("b", second)).unwrap();
            wrong += u32::from(sprt.decide(&results).unwrap() != truth);
            played += results.wins() + results.losses();
        }
        assert!((10..38).contains(&wrong) && played < 500 * 350, "{wrong} wrong in {played} games");
    }
    for sprt in [Sprt::new(5.0, 0.0), Sprt::new(0.0, f64::NAN), sprt.with_error_rates(0.0, 0.1)] {
        let result =
            Match::new(choice(), [0]).with_sprt(sprt).play(("a", |_, _| 2), ("b", |_, _| 2));
        assert!(matches!(result, Err(Error::InvalidOption { .. })));
    }
}
