//! Quiescence, draws by repetition, and strength.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use proptest::prelude::*;
use spielbaum::{AlphaBeta, Error, Heuristic, Limits, Strength};

use super::oracle::{Links, Rank, choose, ended, games, rank_of};
use super::{Estimate, Rules, Spot, end, max, min};
use crate::seeded;

/// The definition of a score, with quiescence and repetition.
struct Definition<'a> {
    spots: &'a [Spot],
    depth: u32,
    quiescence: u32,
    /// How many positions came before the search.
    played: usize,
}

impl Definition<'_> {
    /// The last of `path` is the position.
    fn rank(&self, path: &mut Vec<u64>) -> Rank {
        let (&state, before) = path.split_last().unwrap();
        let (spot, ply) = (&self.spots[state as usize], (before.len() - self.played) as u32);
        let (moves, stand_pat) = match spot.payoff {
            Some(payoff) => return ended(payoff, ply),
            None if ply > 0 && before.contains(&state) => return ended(0, 0),
            None if ply < self.depth => (&spot.moves[..], None),
            None if ply < self.depth + self.quiescence => (&spot.noisy[..], Some(spot.estimate)),
            None => (&[][..], Some(spot.estimate)),
        };
        let after = |&next: &u64| {
            path.push(next);
            (self.rank(path), path.pop()).0
        };
        choose(
            spot.to_move,
            moves.iter().map(after).chain(stand_pat.map(|estimate| (0, estimate, 0))),
        )
    }
}

/// The estimate of a game, which it corrects step by step, and counts how often.
struct Incremental<'a>(&'a [Spot], &'a AtomicU64);

impl Heuristic<u64, i32> for Incremental<'_> {
    fn estimate(&self, &state: &u64) -> i32 {
        assert!(self.0[state as usize].payoff.is_none(), "a finished game was estimated");
        self.0[state as usize].estimate
    }

    fn update(&self, parent: &u64, parent_estimate: i32, child: &u64) -> i32 {
        assert!(self.0[*parent as usize].moves.contains(child));
        self.1.fetch_add(1, Relaxed);
        parent_estimate + self.estimate(child) - self.estimate(parent)
    }
}

#[test]
fn a_heuristics_own_update_gives_the_same_scores() {
    let updates = AtomicU64::new(0);
    proptest!(seeded(600), |(spots in games(Links::NextLayer, 8, 4), depth in 1..7_u32, quiescence in 0..3_u32, threads in 1..3_usize)| {
        let game = Rules::listed(spots.clone());
        let estimate: Estimate = &Incremental(&spots, &updates);
        let engine = AlphaBeta::new(&game, estimate);
        let mut engine = engine.with_depth(depth).with_quiescence(quiescence).with_threads(threads);
        let truth = Definition { spots: &spots, depth, quiescence, played: 0 }.rank(&mut vec![0]);
        prop_assert_eq!(rank_of(engine.search(&0, &Limits::none()).unwrap().score()), truth);
    });
    assert!(updates.into_inner() > 500);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn quiescence_follows_noisy_moves(spots in games(Links::NextLayer, 8, 4), depth in 1..5_u32, quiescence in 0..5_u32, threads in 1..4_usize) {
        let game = Rules::listed(spots.clone());
        let mut engine = game.alpha_beta().with_depth(depth).with_quiescence(quiescence).with_threads(threads);
        let truth = Definition { spots: &spots, depth, quiescence, played: 0 }.rank(&mut vec![0]);
        prop_assert_eq!(rank_of(engine.search(&0, &Limits::none()).unwrap().score()), truth);
    }

    /// With no table, since in such games that may see beyond the depth.
    #[test]
    fn quiescence_meets_repetitions(
        spots in games(Links::Anywhere, 4, 3),
        history in prop::collection::vec(0..10_u64, 0..3),
        (depth, quiescence, threads) in (1..5_u32, 0..5_u32, 1..3_usize),
    ) {
        let game = Rules::listed(spots.clone());
        let mut engine = game.alpha_beta().with_depth(depth).with_quiescence(quiescence).with_threads(threads).with_table_size(0);
        engine.set_history(&history);
        let truth = Definition { spots: &spots, depth, quiescence, played: history.len() }.rank(&mut [&history[..], &[0]].concat());
        prop_assert_eq!(rank_of(engine.search(&0, &Limits::none()).unwrap().score()), truth);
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
            let definition = Definition { spots: &spots, depth: 99, quiescence: 0, played: history.len() };
            let truth = definition.rank(&mut [&history[..], &[state]].concat());
            prop_assert_eq!((rank_of(decision.score()), decision.is_exact()), (truth, true));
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
#[cfg_attr(target_family = "wasm", ignore = "needs a deep stack")]
fn the_positions_that_could_repeat_count_as_memory() {
    let game = Rules::new(|state| if state == 4000 { end(0) } else { max(&[state + 1]) });
    let [without, with] = [false, true].map(|is_draw| {
        let mut engine = game.alpha_beta().with_table_size(0).with_repetition_draws(is_draw);
        engine.search(&0, &Limits::none()).unwrap().stats().peak_memory()
    });
    assert!((16 * 4000..64 * 4000).contains(&(with - without)), "{with} {without}");
}
