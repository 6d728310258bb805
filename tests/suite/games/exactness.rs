//! When a score is exact in a game that has no end: for either winner, and either side to move.

use spielbaum::{Limits, Player};

use super::{ENGINES, Engine, Rules, Spot, alternating, end, max, min};

const NONE: Limits = Limits::none();

fn for_either_winner(game: impl Fn() -> Rules) -> [Rules; 2] {
    [game(), game().mirrored()]
}

#[test]
fn a_win_that_cannot_be_bettered_ends_the_deepening() {
    let game = || {
        Rules::new(|state| match state {
            0 => alternating(0, &[3, 1]),
            1 => end(1),
            _ => alternating(state, &[state + 1, state + 3]),
        })
    };
    for (game, engine) in
        for_either_winner(game).iter().flat_map(|game| ENGINES.map(|engine| (game, engine)))
    {
        let depth = matches!(engine, Engine::Minimax { .. }).then_some(1);
        let decision = engine.search(game, depth, &NONE).unwrap();
        assert_eq!((decision.line(), decision.is_exact(), decision.depth()), (&[1][..], true, 1));
    }
}

/// Min is to move and loses in 2 plies by move 2, or in 4 by move 4. Max could play on for ever.
fn lost_position() -> Rules {
    Rules::new(|state| {
        let spot = match state {
            0 => min(&[2, 4]),
            1 => end(1),
            2 | 6 => max(&[10, 1]),
            4 => max(&[10, 5]),
            5 => min(&[6]),
            _ => alternating(state, &[state + 1, state + 3]),
        };
        Spot { range: -1..=1, ..spot }
    })
}

#[test]
fn a_loss_that_cannot_be_put_off_ends_the_deepening() {
    for game in for_either_winner(lost_position) {
        for engine in ENGINES {
            let depth = matches!(engine, Engine::Minimax { .. }).then_some(4);
            let decision = engine.search(&game, depth, &NONE.with_nodes(10_000)).unwrap();
            let found = (decision.line(), decision.is_exact(), decision.depth());
            assert_eq!(found, (&[4, 5, 6, 1][..], true, 4), "{engine:?}");
        }
    }
}

#[test]
fn each_analysed_move_is_exact_as_soon_as_it_can_be() {
    for game in for_either_winner(lost_position) {
        let mut told = Vec::new();
        let analysis = game.alpha_beta().analyse_with(&0, &NONE.with_nodes(10_000), |progress| {
            let exact = progress.moves().iter().filter(|scored| scored.is_exact());
            told.extend(progress.is_improvement().then(|| (progress.depth(), exact.count())));
        });
        assert_eq!(told, [(1, 0), (2, 1), (3, 1), (4, 2)]);
        let analysis = analysis.unwrap();
        assert_eq!(
            (analysis.depth(), analysis.is_exact(), analysis.best_move()),
            (4, true, Some(&4))
        );
    }
}

#[test]
fn the_largest_margin_is_not_exact_while_a_sooner_win_may_hide() {
    for loser_starts in [false, true] {
        // Move 1 wins by 1 in 3. Move 2 wins by 1 in 2, or by 5 much later if Min prefers that.
        let game = || {
            Rules::new(move |state| match state {
                0 if loser_starts => Spot { range: 1..=1, ..min(&[5]) },
                0 | 5 => Spot { range: 1..=1, ..max(&[1, 2]) },
                1 => min(&[3]),
                2 => min(&[4, 10]),
                3 => max(&[4]),
                4 => end(1),
                20 => end(5),
                _ => min(&[state + 1]),
            })
        };
        for game in for_either_winner(game) {
            for engine in ENGINES {
                assert!(!engine.search(&game, Some(6), &NONE).unwrap().is_exact(), "{engine:?}");
                let plies = engine.search(&game, None, &NONE).unwrap().score().plies();
                assert_eq!(plies, Some(2 + u32::from(loser_starts)));
            }
        }
    }
}

#[test]
fn minimax_without_a_depth_tells_how_far_it_looked() {
    let game = Rules::listed([max(&[3, 1]), min(&[2]), max(&[3]), end(2)]);
    let decision = Engine::Minimax { is_pruning: false }.search(&game, None, &NONE).unwrap();
    assert_eq!((decision.depth(), decision.score().winner()), (3, Some(Player::Max)));
}

#[test]
fn at_depth_zero_the_score_is_the_estimate() {
    let game = Rules::listed([Spot { estimate: 7, ..max(&[1]) }, end(2)]);
    for engine in ENGINES {
        let decision = engine.search(&game, Some(0), &NONE).unwrap();
        assert_eq!((decision.score().value(), decision.is_exact()), (7, false));
    }
}

#[test]
fn an_exact_score_comes_with_a_move_that_keeps_it() {
    // After move 1 Min can draw at once, so it soon looks no better than move 2. But Min can also
    // win.
    let tie = |payoff: i32| {
        Rules::new(move |state| {
            let spot = match state {
                0 => max(&[1, 2]),
                1 => min(&[3, 10]),
                2 => min(&[3]),
                3 => end(payoff),
                15 => end(payoff - 1),
                _ => min(&[state + 1]),
            };
            if state == 0 { Spot { range: payoff..=payoff, ..spot } } else { spot }
        })
    };
    // The same where both moves lose, the first by more.
    for game in [0, -1].into_iter().flat_map(|payoff| for_either_winner(|| tie(payoff))) {
        for engine in ENGINES {
            let decision = engine.search(&game, None, &NONE).unwrap();
            assert_eq!((decision.line(), decision.is_exact()), (&[2, 3][..], true), "{engine:?}");
        }
    }
}
