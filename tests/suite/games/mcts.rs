//! `Mcts`: its proofs are true at any budget, and its means lead to the best move.

use std::collections::HashMap;
use std::time::Duration;

use proptest::prelude::*;
use spielbaum::tictactoe::{Board, Shape, TicTacToe};
use spielbaum::{CancelToken, Error, Game, Limits, Mcts, Player, Recording, StopReason};

use super::chance::{Definition, games_of_chance, is_near};
use super::oracle::{FOR_EVER, Links};
use super::{Estimate, Rules, Spot, dice, end, max, min};
use crate::paths::scramble;
use crate::seeded;

const NONE: Limits = Limits::none();

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn bounds_are_true_through_a_whole_game_and_meet_in_the_end(
        spots in games_of_chance(Links::Forward, 6, 4),
        budgets in prop::collection::vec((0..80_u64, prop_oneof![0..4000_usize, Just(1 << 20), Just(1 << 20)]), 6),
        (seed, has_rave, threads) in (any::<u64>(), any::<bool>(), 1..3_usize),
    ) {
        let (game, mut truth) = (Rules::listed(spots.clone()), Definition(&spots, HashMap::new()));
        let (mut engine, mut state) = (Mcts::new(&game).with_seed(seed).with_rave(has_rave).with_threads(threads), 0);
        for (nodes, bytes) in budgets {
            let (spot, value) = (&spots[state as usize], truth.value(state, FOR_EVER));
            let found = engine.search(&state, &NONE.with_nodes(nodes).with_memory(bytes)).unwrap();
            prop_assert!(found.stats().expanded() <= nodes && found.stats().peak_memory() <= bytes);
            prop_assert!(found.range().start() - 1e-6 <= value && value <= found.range().end() + 1e-6);
            prop_assert!(found.range().contains(&found.value()) && found.is_exact() == found.stopped().is_none());
            prop_assert_eq!(found.best_move().is_some(), spot.payoff.is_none() && spot.odds.is_none());
            for mv in found.moves().iter().filter(|mv| mv.is_exact()) {
                prop_assert!(is_near(mv.value(), truth.value(*mv.mv(), FOR_EVER)));
            }
            let whole = if nodes % 3 == 0 { engine.search(&state, &NONE).unwrap() } else { found };
            prop_assert!(nodes % 3 > 0 || whole.is_exact());
            if whole.is_exact() {
                prop_assert!(is_near(whole.value(), value), "{whole}, not {value}");
                prop_assert!(whole.best_move().is_none_or(|&best| is_near(truth.value(best, FOR_EVER), value)));
            }
            let Some(next) = whole.moves().get((seed >> (nodes % 64)) as usize % 2).or(whole.moves().first()) else { break };
            state = *next.mv();
        }
    }

    #[test]
    fn nothing_worse_than_a_win_in_one_is_played(mut spots in games_of_chance(Links::Forward, 6, 4), nodes in 0..40_u64, margin in 1..3) {
        spots.iter_mut().for_each(|spot| spot.range = i32::MIN..=i32::MAX);
        spots.extend([end(margin), min(&[0]), max(&[26, 25])]);
        let found = Mcts::new(&Rules::listed(spots.clone())).search(&27, &NONE.with_nodes(nodes)).unwrap();
        prop_assert!(Definition(&spots, HashMap::new()).value(*found.best_move().unwrap(), FOR_EVER) > f64::from(margin) - 1e-9);
    }
}

#[test]
fn a_line_in_which_the_opponent_never_moves_is_a_proof() {
    // Playouts find the line and meet Min before the tree learns that nothing beats the line.
    let fork = Spot { range: 0..=1, ..max(&[3, 4]) };
    let spots = [max(&[1]), max(&[2]), fork, min(&[6]), max(&[5]), max(&[7]), end(0), end(1)];
    let game = Rules::listed(spots);
    for (seed, threads) in (0..20).zip([1, 2].into_iter().cycle()) {
        let mut engine = Mcts::new(&game).with_seed(seed).with_threads(threads);
        let found = engine.search(&0, &NONE).unwrap();
        assert_eq!((found.value(), found.is_exact()), (1.0, true));
    }
}

/// Max picks a bag, and then chance draws for longer than a tree can follow. Bag `n` wins `scale`
/// with a chance of `n` in ten.
fn bags(scale: i32) -> Rules {
    Rules::new(move |state| match (state >> 8, state & 0xff) {
        (0, 0) => max(&[3, 7, 5, 6, 1]),
        (_, 200) => end(scale),
        (_, 201) => end(0),
        (12, bag) => dice(&[(200, bag as f64), (201, 10.0 - bag as f64)]),
        (draws, bag) => dice(
            &[16, 32, 64]
                .map(|noise| ((draws + 1) << 8 | (bag % 16 + noise * u64::from(draws < 11)), 1.0)),
        ),
    })
}

#[test]
fn means_lead_to_the_best_move_on_any_scale_and_with_a_full_tree() {
    for (scale, bytes, threads) in
        [(1, usize::MAX, 1), (1_000_000, usize::MAX, 1), (1, 3000, 1), (7, usize::MAX, 2)]
    {
        let found = Mcts::new(&bags(scale))
            .with_threads(threads)
            .search(&0, &NONE.with_nodes(4000).with_memory(bytes))
            .unwrap();
        assert_eq!((found.best_move(), found.stopped()), (Some(&7), Some(StopReason::Nodes)));
        assert!(
            (found.value() / f64::from(scale) - 0.7).abs() < 0.05
                && found.stats().peak_memory() <= bytes,
            "{found}"
        );
        let visits: u64 = found.moves().iter().map(|mv| mv.visits()).sum();
        assert!(found.stats().expanded() - visits < threads as u64, "only a helper is broken off");
    }
}

#[test]
fn a_seed_repeats_and_the_subtree_is_kept() {
    let start = Board::empty(Shape::new(5, 5).unwrap().with_in_a_row(4).unwrap());
    let search = |seed| {
        Mcts::new(TicTacToe)
            .with_seed(seed)
            .search(&start, &NONE.with_nodes(3000))
            .unwrap()
            .moves()
            .to_vec()
    };
    assert!(search(1) == search(1) && search(1) != search(2));

    let mut engine = Mcts::new(TicTacToe);
    let (_, tree) = engine
        .record(&start, &NONE.with_nodes(20_000), Recording::new().with_max_nodes(60))
        .unwrap();
    let reply = tree.nodes().iter().rfind(|node| node.is_chosen() && node.depth() == 2).unwrap();
    let (kept, again) =
        engine.record(reply.state(), &NONE.with_nodes(0), Recording::new()).unwrap();
    assert!(again.root().note().visits() == reply.note().visits() && reply.note().visits() > 100);
    assert!(TicTacToe.legal_moves(reply.state()).iter().eq(kept.moves().iter().map(|mv| mv.mv())));
    let picture = tree.diagram().to_text();
    assert!(
        picture.contains("20000 playouts") && picture.contains("Min ≈") && tree.left_out() > 0,
        "{picture}"
    );
}

#[test]
fn playouts_that_do_not_end_are_cut_off_and_a_search_that_cannot_end_asks_for_a_limit() {
    let endless = Rules::new(|state| Spot {
        to_move: [Player::Max, Player::Min][state as usize % 2],
        ..max(&[1, 2].map(|branch| scramble(state ^ branch)))
    });
    let estimate: Estimate<f64> = &|_: &u64| 0.25;
    let mut engine = Mcts::with_heuristic(&endless, estimate).with_playout_plies(5);
    let found = engine.search(&0, &NONE.with_nodes(100)).unwrap();
    assert_eq!((found.value(), found.stopped()), (0.25, Some(StopReason::Nodes)));
    assert_eq!(engine.search(&0, &NONE.with_memory(100_000)).err(), Some(Error::NeedsLimit));

    let token = CancelToken::new();
    token.cancel();
    for (limits, reason) in [
        (NONE.with_cancel(token), StopReason::Cancelled),
        (NONE.with_time(Duration::ZERO), StopReason::Time),
        (NONE.with_memory(0), StopReason::Memory),
    ] {
        let found = engine.search(&0, &limits).unwrap();
        assert!(
            found.stopped() == Some(reason)
                && found.best_move().is_some()
                && found.stats().expanded() == 0
        );
    }
}

#[test]
fn weights_guide_the_playouts() {
    // Each of forty steps may be a fall, which a playout with no guide cannot escape.
    let game = Rules::new(|state| match state {
        40 => end(1),
        99 => end(-1),
        _ => max(&[99, state + 1]),
    });
    let value = |mut engine: Mcts<&Rules>| {
        engine.search(&0, &NONE.with_nodes(5)).map(|found| found.value())
    };
    assert_eq!(value(Mcts::new(&game)), Ok(-1.0));
    assert_eq!(
        value(Mcts::new(&game).with_playout_weights(|_, _, &next| f64::from(next != 99))),
        Ok(1.0)
    );
    assert!(
        value(Mcts::new(&game).with_playout_weights(|_, _, _| 0.0))
            .unwrap_err()
            .to_string()
            .contains("with_playout_weights")
    );
    assert!(
        value(Mcts::new(&game).with_exploration(f64::NAN))
            .unwrap_err()
            .to_string()
            .contains("with_exploration")
    );
}

#[test]
fn the_move_is_the_proved_one_and_not_one_that_looks_as_good() {
    let game =
        Rules::listed([Spot { range: -5..=-1, ..max(&[1, 2]) }, min(&[3]), end(-1), end(-5)]);
    assert_eq!(Mcts::new(&game).search(&0, &NONE).unwrap().best_move(), Some(&2));

    let game = Rules::listed([max(&[1, 2]), min(&[3]), end(1), end(-1)]);
    let estimate: Estimate<f64> = &|_: &u64| 5.0;
    let mut hopeful = Mcts::with_heuristic(&game, estimate).with_playout_plies(0).with_rave(true);
    let found = hopeful.search(&0, &NONE.with_nodes(1).with_memory(16 << 10)).unwrap();
    assert_eq!((found.best_move(), found.stats().expanded()), (Some(&2), 1));
}

#[test]
fn a_full_tree_keeps_what_fits_of_its_subtree() {
    let game = bags(1);
    let mut engine = Mcts::new(&game).with_tree_size(10_000);
    let before = engine.search(&0, &NONE.with_nodes(3000)).unwrap().moves()[1].visits();
    let kept = engine.search(&7, &NONE.with_nodes(0)).unwrap();
    assert!(kept.moves().iter().map(|mv| mv.visits()).sum::<u64>() > before * 9 / 10);
}
