//! Quiescence, draws by repetition, and strength.

use std::collections::BTreeMap;

use proptest::prelude::*;
use spielbaum::{Error, Limits, Strength};

use super::oracle::{Links, Rank, choose, ended, games, rank_of};
use super::{Rules, Spot, end, max, min};
use crate::seeded;

fn with_quiescence(spots: &[Spot], state: u64, ply: u32, depth: u32, extra: u32) -> Rank {
    let spot = &spots[state as usize];
    let deeper = |next: &u64| with_quiescence(spots, *next, ply + 1, depth, extra);
    match spot.payoff {
        Some(payoff) => ended(payoff, ply),
        None if ply < depth => choose(spot.to_move, spot.moves.iter().map(deeper)),
        None => choose(
            spot.to_move,
            spot.noisy.iter().filter(|_| ply < depth + extra).map(deeper).chain([(
                0,
                spot.estimate,
                0,
            )]),
        ),
    }
}

/// The last of `path` is the position, and the first `played` came before the search.
fn with_repetition(spots: &[Spot], path: &mut Vec<u64>, played: usize) -> Rank {
    let (&state, before) = path.split_last().unwrap();
    let (spot, ply) = (&spots[state as usize], before.len() - played);
    match spot.payoff {
        Some(payoff) => ended(payoff, ply as u32),
        None if ply > 0 && before.contains(&state) => ended(0, 0),
        None => choose(
            spot.to_move,
            spot.moves.iter().map(|&next| {
                path.push(next);
                let rank = with_repetition(spots, path, played);
                path.pop();
                rank
            }),
        ),
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn quiescence_follows_noisy_moves(spots in games(Links::NextLayer, 8, 4), depth in 1..5_u32, extra in 0..5_u32) {
        let game = Rules::listed(spots.clone());
        let decision = game.alpha_beta().with_depth(depth).with_quiescence(extra).search(&0, &Limits::none()).unwrap();
        prop_assert_eq!(rank_of(decision.score()), with_quiescence(&spots, 0, 0, depth, extra));
    }

    #[test]
    fn repetitions_are_draws_under_each_history_and_poison_nothing(
        spots in games(Links::Anywhere, 4, 3),
        calls in prop::collection::vec((0..10_u64, prop::collection::vec(0..10_u64, 0..3)), 1..8),
        threads in 1..3_usize,
    ) {
        let game = Rules::listed(spots.clone());
        let mut engine = game.alpha_beta().with_threads(threads);
        for (state, history) in calls {
            engine.set_history(&history);
            let decision = engine.search(&state, &Limits::none()).unwrap();
            let truth = with_repetition(&spots, &mut [&history[..], &[state]].concat(), history.len());
            prop_assert_eq!((decision.score().value(), decision.is_exact()), (truth.1, true));
            prop_assert!(truth.1.abs() > 1 || spots.iter().any(|spot| spot.payoff.is_some_and(|payoff| payoff.abs() > 1)) || rank_of(decision.score()) == truth);
        }
    }
}

#[test]
fn a_loser_steers_for_a_repetition_only_when_that_is_turned_on() {
    let game = Rules::listed([max(&[1, 2]), min(&[3]), min(&[3]), end(-1)]);
    let mut engine = game.alpha_beta();
    let value = |engine: &mut spielbaum::AlphaBeta<_, _>| {
        engine.search(&0, &Limits::none()).unwrap().score().value()
    };
    assert_eq!(value(&mut engine), -1);
    engine.set_history(&[2, 0]);
    assert_eq!(value(&mut engine), 0);
    let analysis = engine.analyse(&0, &Limits::none()).unwrap();
    assert_eq!(
        analysis.moves().iter().map(|scored| scored.score().value()).collect::<Vec<_>>(),
        [-1, 0]
    );
    assert_eq!(value(&mut engine.with_repetition_draws(false)), -1);
}

#[test]
fn strength_runs_from_perfect_with_variety_to_random() {
    let game = Rules::listed([min(&[1, 2, 3, 4]), end(0), end(-2), end(5), end(-2)]);
    let analysis = game.alpha_beta().analyse(&0, &Limits::none()).unwrap();
    let shares = |mut strength: Strength| {
        let mut counts = BTreeMap::from([(1, 0), (2, 0), (3, 0), (4, 0)]);
        (0..11_000)
            .for_each(|_| *counts.get_mut(strength.pick(&analysis).unwrap().mv()).unwrap() += 1);
        counts.into_values().map(|count: u32| (count + 125) / 250).collect::<Vec<_>>()
    };
    assert_eq!(shares(Strength::perfect(1)), [0, 22, 0, 22]);
    assert_eq!(shares(Strength::new(0.5, 1).unwrap()), [8, 16, 4, 16]);
    assert_eq!(shares(Strength::new(0.0, 1).unwrap()), [11, 11, 11, 11]);

    let picks = |seed| {
        let mut strength = Strength::perfect(seed);
        (0..30).map(|_| *strength.pick(&analysis).unwrap().mv()).collect::<Vec<_>>()
    };
    assert!(picks(1) == picks(1) && picks(1) != picks(2));
    for skill in [-0.1, 1.1, f64::NAN] {
        assert!(matches!(Strength::new(skill, 0), Err(Error::InvalidOption { .. })));
    }
}

#[test]
fn what_the_table_learnt_under_one_history_is_not_used_under_another() {
    let mut spots = vec![max(&[1, 2]), end(-1)];
    spots.extend((3..=8).map(|next| min(&[next % 8 + next / 8])));
    let game = Rules::listed(spots);
    let mut engine = game.alpha_beta();
    for (history, value) in [(99, -1), (7, 0), (98, -1)] {
        engine.set_history(&[history]);
        assert_eq!(engine.search(&0, &Limits::none()).unwrap().score().value(), value);
    }
}

#[test]
fn the_positions_that_could_repeat_count_as_memory() {
    let game = Rules::new(|state| if state == 4000 { end(0) } else { max(&[state + 1]) });
    let [without, with] = [false, true].map(|is_draw| {
        let mut engine = game.alpha_beta().with_table_size(0).with_repetition_draws(is_draw);
        engine.search(&0, &Limits::none()).unwrap().stats().peak_memory()
    });
    assert!((16 * 4000..64 * 4000).contains(&(with - without)), "{with} {without}");
}
