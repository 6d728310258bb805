//! Selective search may misjudge an estimate, but never fakes a proof, whatever its hints say.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use proptest::prelude::*;
use spielbaum::{AlphaBeta, Game, Limits, Player, Score};

use super::oracle::{FOR_EVER, Links, Oracle, Rank, games, rank_of};
use super::{Rules, Spot, end, max, min, turn};
use crate::paths::scramble;
use crate::seeded;

/// A game whose hints are noise: any position may be threatened, and skipping leads anywhere.
#[derive(Clone, Copy)]
struct Misleading<'a> {
    spots: &'a [Spot],
    seed: u64,
}

impl Game for Misleading<'_> {
    type State = u64;
    type Move = u64;

    fn to_move(&self, &state: &u64) -> Player {
        self.spots[state as usize].to_move
    }

    fn moves(&self, &state: &u64) -> impl IntoIterator<Item = u64> {
        self.spots[state as usize].moves.clone()
    }

    fn play(&self, _: &u64, &next: &u64) -> u64 {
        next
    }

    fn payoff(&self, &state: &u64) -> Option<i32> {
        self.spots[state as usize].payoff
    }

    fn payoff_range(&self, &state: &u64) -> RangeInclusive<i32> {
        self.spots[state as usize].range.clone()
    }

    fn noisy_moves(&self, &state: &u64) -> impl IntoIterator<Item = u64> {
        self.spots[state as usize]
            .noisy
            .iter()
            .copied()
            .filter(move |next| (next ^ self.seed).is_multiple_of(3))
    }

    fn is_threatened(&self, &state: &u64) -> bool {
        assert!(self.payoff(&state).is_none(), "a finished game was asked for a threat");
        scramble(state ^ self.seed) % 4 < self.seed % 5
    }
}

/// With quiescence, a margin and threads as `seed` has it.
fn engine(spots: &[Spot], seed: u64) -> AlphaBeta<Misleading<'_>, impl Fn(&u64) -> i32 + Sync> {
    let engine =
        AlphaBeta::new(Misleading { spots, seed }, |&state: &u64| spots[state as usize].estimate)
            .with_selective_search(true)
            .with_quiescence((seed >> 8) as u32 % 3)
            .with_threads(1 + usize::from(seed >> 16 & 3 == 0));
    [None, Some(0), Some(1), Some(i32::MAX)][(seed >> 24) as usize % 4]
        .into_iter()
        .fold(engine, AlphaBeta::with_futility_margin)
}

/// Whether `score` promises its winner, if it has one, no more than `truth` does.
fn is_forced(score: Score, truth: Rank) -> bool {
    match score.winner() {
        Some(Player::Max) => truth >= rank_of(score),
        Some(Player::Min) => truth <= rank_of(score),
        None => true,
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn wins_are_forced_and_exact_scores_exact_at_every_depth_and_budget(
        spots in games(Links::Forward, 14, 5),
        seed: u64,
        calls in prop::collection::vec((0..20_u64, 1..25_u32, 0..400_u64), 1..12),
    ) {
        let (mut engine, mut oracle) = (engine(&spots, seed), Oracle(&spots, HashMap::new()));
        for (state, depth, nodes) in calls.into_iter().filter(|call| spots[call.0 as usize].payoff.is_none()) {
            let (limits, mover) = (Limits::none().with_nodes(nodes), spots[state as usize].to_move);
            engine.set_depth(Some(depth));
            let decision = engine.search(&state, &limits).unwrap();
            let (truth, chosen) = (oracle.score(state, FOR_EVER), oracle.after(decision.line()[0], FOR_EVER));
            prop_assert!(spots[state as usize].moves.contains(&decision.line()[0]));
            prop_assert!(is_forced(decision.score(), truth));
            prop_assert!(decision.score().winner() != Some(mover) || is_forced(decision.score(), chosen));
            prop_assert!(!decision.is_exact() || [truth, chosen] == [rank_of(decision.score()); 2]);
            for scored in engine.analyse_best(&state, 2, None, &limits).unwrap().moves() {
                let truth = oracle.after(*scored.mv(), FOR_EVER);
                prop_assert!(is_forced(scored.score(), truth) && (!scored.is_exact() || truth == rank_of(scored.score())));
            }
        }
        engine.set_depth(None);
        let whole = engine.search(&0, &Limits::none()).unwrap();
        prop_assert_eq!((rank_of(whole.score()), whole.is_exact()), (oracle.score(0, FOR_EVER), true));
    }

    #[test]
    fn with_cycles_a_win_is_forced_and_is_brought_home_at_any_depth(
        spots in games(Links::Anywhere, 6, 5),
        (seed, replies, draws) in any::<(u64, [u8; 32], bool)>(),
    ) {
        let mut engine = engine(&spots, seed & !(3 << 16) | 1 << 16).with_depth(9).with_repetition_draws(draws);
        let announced = engine.search(&0, &Limits::none()).unwrap().score();
        prop_assert!(is_forced(announced, Oracle(&spots, HashMap::new()).score(0, FOR_EVER)));
        let (Some(winner), Some(plies)) = (announced.winner(), announced.plies()) else { return Ok(()) };
        // Deep enough for the last ply and for quiescence, which the table does not hold. Nor does
        // it hold a run of threats at the horizon, or any proof under a new history.
        engine.set_depth(Some(if draws || !seed.is_multiple_of(5) { 9 } else { 3 }));
        let mut state = 0;
        for reply in replies.into_iter().take(plies as usize) {
            let Spot { to_move, ref moves, payoff: None, .. } = spots[state as usize] else { break };
            if to_move != winner {
                state = moves[usize::from(reply) % moves.len()];
                continue;
            }
            let decision = engine.search(&state, &Limits::none()).unwrap();
            prop_assert_eq!(decision.score().winner(), Some(winner));
            if decision.score().value().abs() > announced.value().abs() {
                return Ok(());
            }
            state = decision.line()[0];
        }
        // Asked about the loser's position, an engine may fall back on an estimate.
        let Spot { to_move, payoff, .. } = spots[state as usize];
        let last = engine.search(&state, &Limits::none()).unwrap().score();
        prop_assert!(last.winner() == Some(winner) || (payoff.is_none() && to_move != winner));
    }
}

/// Twenty moves at each position, whose estimates wander. The low byte of a position is its ply.
fn wide() -> Rules {
    Rules::new(|state| {
        let (ply, value) = (state & 0xff, (state >> 8) as i16);
        let step =
            |mv: u64| value.wrapping_add((scramble(state ^ mv << 56) % 21) as i16 - 10) as u16;
        let moves: Vec<_> = (0..20)
            .map(|mv| scramble(state ^ mv << 48) << 24 | u64::from(step(mv)) << 8 | (ply + 1))
            .collect();
        Spot {
            estimate: value.into(),
            ..turn([Player::Max, Player::Min][ply as usize % 2], &moves)
        }
    })
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs 64-bit hashes")]
fn it_gets_deeper_on_the_same_budget_and_deeper_still_with_a_margin() {
    let game = wide();
    let depth = |mut engine: AlphaBeta<_, _>| {
        engine.search(&0, &Limits::none().with_nodes(20_000)).unwrap().depth()
    };
    let selective = || game.alpha_beta().with_selective_search(true);
    let depths =
        [depth(game.alpha_beta()), depth(selective()), depth(selective().with_futility_margin(3))];
    assert!(depths.is_sorted_by(|a, b| a < b), "{depths:?}");
}

#[test]
fn a_better_move_from_an_unfinished_depth_is_taken() {
    // One ply deep the first move looks best, and two deep the second is.
    let guess = |estimate, spot| Spot { estimate, ..spot };
    let game = Rules::new(move |state| match state {
        0 => max(&[1, 2, 3]),
        1..4 => guess(10 - state as i32, min(&[state + 10])),
        12 => guess(50, max(&[99])),
        _ => max(&[99]),
    });
    let choice = |is_selective| {
        let mut engine = game.alpha_beta().with_selective_search(is_selective);
        let decision = engine.search(&0, &Limits::none().with_nodes(5)).unwrap();
        (decision.line()[0], decision.score().value(), decision.depth())
    };
    assert_eq!([false, true].map(choice), [(2, 9, 1), (2, 50, 1)]);
}

#[test]
fn a_win_in_the_table_is_kept_by_a_search_too_shallow_to_see_it() {
    let game = || {
        Rules::listed([
            max(&[1]),
            min(&[2]),
            max(&[7, 3]),
            min(&[4]),
            max(&[7, 5]),
            min(&[6]),
            end(1),
            end(0),
        ])
    };
    for (game, draws) in [(game(), false), (game(), true), (game().mirrored(), true)] {
        let mut engine = game.alpha_beta().with_repetition_draws(draws);
        assert_eq!(engine.search(&0, &Limits::none()).unwrap().score().plies(), Some(6));
        engine.set_depth(Some(2));
        let decision = engine.search(&2, &Limits::none()).unwrap();
        assert_eq!((decision.best_move(), decision.score().plies()), (Some(&3), Some(4)));
    }
}

#[test]
fn a_win_is_kept_where_the_loser_has_a_longer_way_to_lose_by_more() {
    let game =
        Rules::listed([min(&[1]), max(&[2]), min(&[6, 3]), max(&[4]), max(&[5]), end(2), end(1)]);
    let mut engine = game.alpha_beta().with_repetition_draws(true);
    assert_eq!(engine.search(&0, &Limits::none()).unwrap().score().plies(), Some(3));
    engine.set_depth(Some(1));
    assert_eq!(engine.search(&1, &Limits::none()).unwrap().score().plies(), Some(2));
}
