//! `Expectimax` against its definition, and what the other engines and tools make of chance.

#[path = "../../../examples/pig.rs"]
#[allow(dead_code)]
mod pig;

use std::collections::HashMap;

use proptest::prelude::*;
use spielbaum::arena::{self, Match};
use spielbaum::check::{self, Playouts, Rule};
use spielbaum::{
    Error, Expectimax, Limits, Mcts, Minimax, Player, Recording, Solver, StopReason, Zero,
};

use super::oracle::{FOR_EVER, Links, games};
use super::{ENGINES, Estimate, Rules, Spot, dice, end, max, min};
use crate::paths::scramble;
use crate::seeded;

const NONE: Limits = Limits::none();

pub struct Definition<'a>(pub &'a [Spot], pub HashMap<(u64, u32), f64>);

impl Definition<'_> {
    pub fn value(&mut self, state: u64, depth: u32) -> f64 {
        let spot = &self.0[state as usize];
        if let Some(value) = spot.payoff.map(f64::from).or(self.1.get(&(state, depth)).copied()) {
            return value;
        }
        let values = spot.moves.iter().map(|&next| self.value(next, depth - 1));
        let value = match (&spot.odds, spot.to_move) {
            _ if depth == 0 => f64::from(spot.estimate) / 3.0,
            (Some(odds), _) => {
                values.zip(odds).map(|(value, odds)| value * odds).sum::<f64>()
                    / odds.iter().sum::<f64>()
            }
            (None, Player::Max) => values.fold(f64::MIN, f64::max),
            (None, Player::Min) => values.fold(f64::MAX, f64::min),
        };
        *self
            .1
            .entry((state, depth))
            .or_insert(value.clamp((*spot.range.start()).into(), (*spot.range.end()).into()))
    }
}

/// Random games in which chance has a third of the positions. Their ranges are the default, or true
/// and nearly as tight as can be, and so no bounds on the children.
pub fn games_of_chance(links: Links, layers: u64, width: u64) -> impl Strategy<Value = Vec<Spot>> {
    (games(links, layers, width), any::<u64>()).prop_map(|(mut spots, seed)| {
        let noise = |state: usize, salt: u64| scramble(seed ^ state as u64 ^ salt << 32);
        for (state, spot) in spots.iter_mut().enumerate().filter(|(_, spot)| spot.payoff.is_none())
        {
            spot.candidates = None;
            let odds = (0..spot.moves.len() as u64)
                .map(|place| (noise(state, place) % 4 + u64::from(place == 0)) as f64 * 0.3);
            (spot.odds, spot.range) =
                (noise(state, 9).is_multiple_of(3).then(|| odds.collect()), i32::MIN..=i32::MAX);
        }
        let mut truth = Definition(&spots, HashMap::new());
        let values: Vec<_> =
            (0..spots.len() as u64).map(|state| truth.value(state, FOR_EVER)).collect();
        for (state, spot) in
            spots.iter_mut().enumerate().filter(|&(state, _)| noise(state, 10) % 4 < seed % 5)
        {
            let slack = |salt| (noise(state, salt) % 3) as i32;
            spot.range =
                values[state].floor() as i32 - slack(11)..=values[state].ceil() as i32 + slack(12);
        }
        spots
    })
}

pub fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-9
}

fn links() -> impl Strategy<Value = Vec<Spot>> {
    prop_oneof![games_of_chance(Links::Forward, 7, 4), games_of_chance(Links::Anywhere, 5, 4)]
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn expectimax_is_the_definition_at_every_depth_when_interrupted_and_reused(
        spots in links(),
        calls in prop::collection::vec((0..12_u64, 0..9_u32, prop_oneof![0..60_u64, Just(u64::MAX)]), 1..8),
        table in prop_oneof![Just(0), Just(1 << 20)],
    ) {
        let (game, mut truth) = (Rules::listed(spots.clone()), Definition(&spots, HashMap::new()));
        let estimate: Estimate<f64> = &|state: &u64| f64::from(game.estimate().estimate(state)) / 3.0;
        let mut engine = Expectimax::new(&game, estimate).with_table_size(table);
        for (state, depth, nodes) in calls {
            engine.set_depth(Some(depth));
            let (found, spot) = (engine.search(&state, &NONE.with_nodes(nodes)).unwrap(), &spots[state as usize]);
            prop_assert!(found.stats().expanded() <= nodes && (nodes < u64::MAX || found.stopped().is_none()));
            let depth = if found.stopped().is_some() { found.depth() } else { depth };
            prop_assert!(is_near(found.value(), truth.value(state, depth)), "{found} at {depth}");
            prop_assert!(!found.is_exact() || is_near(found.value(), truth.value(state, FOR_EVER)));
            prop_assert_eq!(found.best_move().is_some(), spot.payoff.is_none() && spot.odds.is_none());
            let clamped = |value: f64| value.clamp((*spot.range.start()).into(), (*spot.range.end()).into());
            let chosen = found.best_move().filter(|_| found.is_exact()).map(|&best| truth.value(best, FOR_EVER));
            prop_assert!(chosen.is_none_or(|value| is_near(clamped(value), found.value())));
            for mv in found.moves().iter().filter(|_| depth > 0) {
                prop_assert!(is_near(mv.value(), truth.value(*mv.mv(), depth - 1)));
                prop_assert!(!mv.is_exact() || is_near(mv.value(), truth.value(*mv.mv(), FOR_EVER)));
                let lead = found.best_move().map_or(0.0, |&best| clamped(truth.value(best, depth - 1)) - clamped(mv.value()));
                prop_assert!(is_near(lead, 0.0) || (lead > 0.0) == (spot.to_move == Player::Max));
            }
        }
    }

    #[test]
    fn a_game_that_ends_is_solved_and_passes_its_check(spots in games_of_chance(Links::Forward, 7, 4), bytes in 0..40_000_usize) {
        let (game, truth) = (Rules::listed(spots.clone()), Definition(&spots, HashMap::new()).value(0, FOR_EVER));
        let found = Expectimax::new(&game, Zero).search(&0, &NONE).unwrap();
        prop_assert!(found.is_exact() && is_near(found.value(), truth));
        let cramped = Expectimax::new(&game, Zero).search(&0, &NONE.with_memory(bytes)).unwrap();
        prop_assert!(cramped.stats().peak_memory() <= bytes);
        prop_assert!(cramped.stopped() == Some(StopReason::Memory) || is_near(cramped.value(), truth));
        check::game(&game, Zero, &0, Playouts::new(5)).assert_ok();
    }
}

#[test]
fn a_range_lets_a_chance_position_be_cut() {
    // After its first outcome, the second die cannot reach the sure draw.
    let searched = |range: std::ops::RangeInclusive<i32>| {
        let game = Rules::new(move |state| Spot {
            range: range.clone(),
            ..match state {
                0 => max(&[1]),
                1 => max(&[2, 3]),
                2 => end(0),
                3 => dice(&[(4, 2.0), (5, 1.0)]),
                4 => end(-1),
                5..9 => min(&[state + 1]),
                _ => end(1),
            }
        });
        Expectimax::new(&game, Zero).with_depth(3).search(&0, &NONE).unwrap().to_string()
    };
    assert_eq!([searched(-1..=1), searched(-9..=9)], ["+0.000, exact", "+0.000 at depth 3"]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a deep stack")]
fn a_win_is_not_put_off_and_depth_overflows_no_stack() {
    let waiting = Rules::listed([max(&[0, 1]), max(&[0, 2]), end(1)]);
    assert_eq!(
        Expectimax::new(&waiting, Zero).with_depth(6).search(&0, &NONE).unwrap().best_move(),
        Some(&1)
    );
    let hopeful = Rules::listed([Spot { range: -1..=1, ..max(&[0, 1]) }, end(1)]);
    let found =
        Expectimax::new(&hopeful, &(|_: &u64| 5.0) as Estimate<f64>).search(&0, &NONE).unwrap();
    assert!(found.best_move() == Some(&1) && found.is_exact());
    let line = Rules::new(|state| if state == 50_000 { end(3) } else { dice(&[(state + 1, 0.1)]) });
    let found = Expectimax::new(&line, Zero).search(&0, &NONE).unwrap();
    assert!(found.to_string() == "+3.000, exact" && found.stats().expanded() < 1_000_000);
}

#[test]
fn bad_odds_are_an_error_that_says_so() {
    for (odds, words) in [
        (-1.0, "negative"),
        (f64::NAN, "not a number"),
        (0.0, "zero for all"),
        (f64::MAX, "infinite"),
    ] {
        let game = Rules::listed([max(&[1]), dice(&[(2, odds), (3, odds)]), end(1), end(0)]);
        for state in [0, 1] {
            let errors = [
                Expectimax::new(&game, Zero).search(&state, &NONE).unwrap_err(),
                Mcts::new(&game).search(&state, &NONE).unwrap_err(),
                Match::new(&game, [state]).play(("a", |_, _| 1), ("b", |_, _| 1)).unwrap_err(),
            ];
            assert!(errors.iter().all(|error| error.to_string().contains(words)), "{errors:?}");
        }
        assert_eq!(
            check::game(&game, Zero, &0, Playouts::new(1)).failures()[0].rule(),
            Rule::BadOdds
        );
    }
    let game = Rules::listed([max(&[0])]);
    let nan: Estimate<f64> = &|_: &u64| f64::NAN;
    assert_eq!(Expectimax::new(&game, nan).search(&0, &NONE).err(), Some(Error::NanEstimate));
    assert_eq!(Mcts::with_heuristic(&game, nan).search(&0, &NONE).err(), Some(Error::NanEstimate));
}

#[test]
fn the_other_engines_refuse_chance_at_any_depth_and_name_those_that_take_it() {
    let game = |plies| {
        Rules::new(move |state| match state {
            _ if state < plies => Spot { noisy: vec![state + 1], ..max(&[state + 1]) },
            _ if state == plies => Spot { range: 0..=0, ..dice(&[(98, 1.0), (99, 1.0)]) },
            _ => end(if state == 98 { 1 } else { -1 }),
        })
    };
    for plies in 0..4 {
        let mut errors =
            ENGINES.map(|engine| engine.search(&game(plies), Some(3), &NONE).unwrap_err()).to_vec();
        errors.push(
            game(plies)
                .alpha_beta()
                .with_depth(1)
                .with_quiescence(3)
                .search(&0, &NONE)
                .unwrap_err(),
        );
        errors.push(game(plies).alpha_beta().analyse(&0, &NONE).unwrap_err());
        errors
            .push(Minimax::new(game(plies), Zero).record(&0, &NONE, Recording::new()).unwrap_err());
        errors.push(Solver::new(&game(plies)).solve(&0, &NONE).unwrap_err());
        errors.push(Solver::new(&game(plies)).analyse(&0, &NONE).unwrap_err());
        assert!(errors.iter().all(|error| *error == Error::ChancePosition), "{errors:?}");
    }
    assert!(Error::ChancePosition.to_string().contains("`Expectimax` or `Mcts`"));
}

#[test]
fn the_tools_play_by_the_odds() {
    // Min's only move leads back to the die, which is no draw by repetition.
    let game = Rules::listed([
        dice(&[(1, 3.0), (2, 1.0), (3, 0.0), (4, 16.0)]),
        end(1),
        end(-1),
        end(0),
        min(&[0]),
    ]);
    assert_eq!((check::perft(&game, &0, 1), check::perft(&game, &0, 3)), (3, 3));
    assert_eq!(arena::openings(&game, &0, 1, 5, 0), [4]);
    let turns = |seed| {
        let mut turns = [0, 0];
        let [a, b] = turns.each_mut().map(|count| {
            move |_: &u64, _: &[u64]| {
                *count += 1;
                0
            }
        });
        let results = Match::new(&game, [0; 500]).with_seed(seed).play(("a", a), ("b", b)).unwrap();
        assert_eq!(
            (results.wins(), results.draws(), turns[0]),
            (500, 0, turns[1]),
            "both get the same dice"
        );
        turns[0]
    };
    assert!(turns(1) == turns(1) && turns(1) != turns(2) && (1700..2300).contains(&turns(1)));
}

#[test]
fn pig_beats_holding_at_20() {
    check::game(pig::Pig, Zero, &pig::START, Playouts::new(20)).assert_ok();
    let mut bot = Expectimax::new(pig::Pig, pig::estimate).with_depth(4);
    let games = Match::new(pig::Pig, [pig::START; 1000]);
    let results = games
        .play(
            ("expectimax", |position, _| bot.search(position, &NONE)),
            ("hold at 20", pig::hold_at_20),
        )
        .unwrap();
    assert!(results.wins() >= 1000 && results.draws() == 0, "{results}");
}
