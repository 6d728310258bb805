//! Draws by repetition: with a key, with a limit, and from one history to the next.

use proptest::prelude::*;
use spielbaum::{AlphaBeta, Error, Game, Limits, Player};

use super::oracle::{Links, Rank, choose, ended, games, rank_of};
use super::{Rules, Spot, end, max, min};
use crate::seeded;

const NONE: Limits = Limits::none();

/// A game with a counter beside each position, which draws it at `plies`.
struct Counted<'a> {
    spots: &'a [Spot],
    plies: u32,
}

impl Game for Counted<'_> {
    type State = (u64, u32);
    type Move = u64;

    fn to_move(&self, &(spot, _): &(u64, u32)) -> Player {
        self.spots[spot as usize].to_move
    }

    fn moves(&self, &(spot, _): &(u64, u32)) -> impl IntoIterator<Item = u64> {
        self.spots[spot as usize].moves.clone()
    }

    fn play(&self, &(_, count): &(u64, u32), &next: &u64) -> (u64, u32) {
        (next, count + 1)
    }

    fn payoff(&self, &(spot, count): &(u64, u32)) -> Option<i32> {
        self.spots[spot as usize].payoff.or((count >= self.plies).then_some(0))
    }

    fn repetition_key(&self, &(spot, _): &(u64, u32)) -> Option<u64> {
        Some(spot)
    }
}

impl Counted<'_> {
    /// The definition. `played` leads up to the root, and `path` from the root to `state`.
    fn rank(&self, state: (u64, u32), (played, limit): (&[u64], usize), path: &[u64]) -> Rank {
        let occurrences = 1 + played.iter().filter(|&&spot| spot == state.0).count();
        if let Some(payoff) = self.payoff(&state) {
            return ended(payoff, path.len() as u32);
        } else if !path.is_empty() && (path.contains(&state.0) || occurrences >= limit) {
            return ended(0, 0);
        }
        let path = [path, &[state.0]].concat();
        let after = |mv| self.rank(self.play(&state, &mv), (played, limit), &path);
        choose(self.to_move(&state), self.moves(&state).into_iter().map(after))
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn one_engine_is_exact_under_each_history(
        spots in games(Links::Anywhere, 4, 3),
        calls in prop::collection::vec((0..10_u64, prop::collection::vec(0..10_u64, 0..7), any::<bool>()), 1..6),
        (plies, limit, is_selective, threads) in (6..20_u32, 2..5_usize, any::<bool>(), 1..3_usize),
    ) {
        let game = Counted { spots: &spots, plies };
        let engine = AlphaBeta::new(&game, |&(spot, _): &(u64, u32)| spots[spot as usize].estimate);
        let mut engine = engine.with_repetition_limit(limit as u32).with_selective_search(is_selective).with_threads(threads);
        for (spot, played, ends_in_root) in calls {
            let root = (spot, played.len() as u32);
            let history: Vec<_> = played.iter().copied().zip(0..).chain(ends_in_root.then_some(root)).collect();
            engine.set_history(&history);
            let decision = engine.search(&root, &NONE).unwrap();
            prop_assert_eq!((rank_of(decision.score()), decision.is_exact()), (game.rank(root, (&played, limit), &[]), true));
            for scored in engine.analyse(&root, &NONE).unwrap().moves() {
                let truth = game.rank(game.play(&root, scored.mv()), (&played, limit), &[spot]);
                prop_assert_eq!((rank_of(scored.score()), scored.is_exact()), (truth, true));
            }
        }
    }
}

#[test]
fn a_position_that_was_played_once_is_no_draw_under_a_limit_of_three() {
    let game = Rules::listed([min(&[2, 1]), max(&[0, 3]), end(-1), end(0)]);
    let mut engine = game.alpha_beta().with_repetition_limit(3);
    let mut choice = |history: &[u64]| {
        engine.set_history(history);
        engine.search(&1, &NONE).unwrap().line()[0]
    };
    assert_eq!([choice(&[0, 1]), choice(&[0])], [3, 3]);
    engine.set_history(&[0, 1, 0, 1]);
    assert_eq!(engine.search_among(&1, &[0], &NONE).unwrap().to_string(), "0, exact");
}

#[test]
fn a_win_through_the_new_root_is_no_longer_one() {
    let game = Rules::listed([
        max(&[4, 1]),
        min(&[5, 2]),
        max(&[3]),
        min(&[0]),
        end(1),
        max(&[6]),
        min(&[7]),
        max(&[8]),
        min(&[9]),
        max(&[4]),
    ]);
    let mut engine = game.alpha_beta().with_repetition_draws(true);
    assert_eq!(engine.search(&1, &NONE).unwrap().score().winner(), Some(Player::Max));
    assert_eq!(engine.analyse(&0, &NONE).unwrap().moves()[1].score().to_string(), "0");
}

#[test]
fn a_new_history_keeps_what_guides_the_search() {
    let game = super::pins::lattice(30, 4, 1000);
    let mut engine = game.alpha_beta().with_depth(9);
    let work = [1 << 40, 1 << 41].map(|played| {
        engine.set_history(&[played]);
        engine.search(&0, &NONE).unwrap().stats().expanded()
    });
    assert!(4 * work[1] < work[0], "{work:?}");
}

#[test]
fn bad_options_are_errors_that_name_them() {
    let game = Rules::listed([max(&[1]), end(0)]);
    let engine = || game.alpha_beta();
    for (mut engine, name) in [
        (engine().with_repetition_limit(1), "with_repetition_limit"),
        (engine().with_futility_margin(-1), "with_futility_margin"),
    ] {
        assert!(
            matches!(engine.search(&0, &NONE), Err(Error::InvalidOption { option, .. }) if option == name)
        );
    }
}
