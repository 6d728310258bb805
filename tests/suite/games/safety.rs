//! What a user who skips the fine print is still owed.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use proptest::prelude::*;
use spielbaum::tictactoe::{Board, TicTacToe};
use spielbaum::{
    AlphaBeta, CancelToken, Error, Expectimax, Game, Limits, Mcts, Minimax, Player, Puct,
    SeededRng, Solver, Strength, Zero,
};

use super::chance::{Definition, games_of_chance, is_near};
use super::oracle::{FOR_EVER, Links, Oracle, games};
use super::puct::{Leaves, Network};
use super::{Estimate, Rules, Spot, alternating, dice, end, max, min};
use crate::paths::scramble;
use crate::seeded;

const NONE: Limits = Limits::none();

pub type Bot<'a> = Box<dyn FnMut(u64, &Limits) -> (u64, Option<f64>) + 'a>;

/// The engines that give an `Expectation`: each one's move, and its value if that is exact.
pub fn bots(game: &Rules) -> [Bot<'_>; 3] {
    macro_rules! bot {
        ($engine:expr) => {{
            let mut engine = $engine;
            Box::new(move |state, limits| {
                let found = engine.search(&state, limits).unwrap();
                (*found.best_move().unwrap(), found.is_exact().then(|| found.value()))
            })
        }};
    }
    [
        bot!(Expectimax::new(game, Zero)),
        bot!(Mcts::new(game)),
        bot!(Puct::new(game, &(|_: &mut Leaves| {}) as Network)),
    ]
}

#[test]
fn a_move_outside_the_range_is_not_clamped_into_a_tie() {
    let game = Rules::listed([Spot { range: 0..=1, ..max(&[1, 2]) }, end(-1), end(0)]);
    assert!(bots(&game).iter_mut().all(|bot| bot(0, &NONE) == (2, Some(0.0))));
}

#[test]
fn a_loss_is_put_off() {
    let game = Rules::listed([max(&[1, 3]), min(&[2, 3]), end(1), end(-1)]);
    assert!(bots(&game).iter_mut().all(|bot| bot(0, &NONE).0 == 1));
    let board: Board = "XO..X....".parse().unwrap();
    assert_eq!(
        Expectimax::new(TicTacToe, Zero)
            .search(&board, &NONE)
            .unwrap()
            .best_move()
            .unwrap()
            .number(),
        9
    );
}

/// Plays from 0, where the bot proves a win, with so many `nodes` for its later moves.
pub fn bring_home(game: &Rules, bot: &mut Bot, nodes: u64, seed: u64) {
    let mut rng = SeededRng::new(seed);
    let mut state = 0;
    for ply in 0..200 {
        let spot = game.0(state);
        if let Some(payoff) = spot.payoff {
            return assert!(payoff > 0, "the win was lost");
        }
        let limits = NONE.with_nodes(if ply == 0 { 200_000 } else { nodes });
        state = if spot.to_move == Player::Max {
            bot(state, &limits).0
        } else {
            spot.moves[rng.below(spot.moves.len())]
        };
    }
    panic!("it goes round for ever");
}

#[test]
fn a_proved_win_does_not_go_round() {
    let spots = [
        max(&[5, 7]),
        min(&[0, 6]),
        max(&[3, 5]),
        min(&[6, 4]),
        max(&[6, 1, 5]),
        min(&[2]),
        end(1),
        end(-1),
    ];
    let game = Rules::listed(spots.map(|spot| Spot { range: -1..=1, ..spot }));
    for seed in 0..20 {
        bots(&game).iter_mut().for_each(|bot| bring_home(&game, bot, 1000, seed));
    }
}

/// A tree in which about half of the starts are won.
pub fn tree(seed: u64, branches: u64, plies: u64) -> Rules {
    Rules::new(move |state| {
        let random = scramble(state ^ seed << 40);
        let moves: Vec<_> =
            (0..branches).map(|mv| scramble(random ^ mv) << 8 | ((state & 0xff) + 1)).collect();
        let share_won = [0, 0, 38, 32, 28][branches as usize];
        if state & 0xff == plies {
            end(if random % 100 < share_won { 1 } else { -1 })
        } else {
            alternating(state, &moves)
        }
    })
}

#[test]
fn a_proved_win_is_kept_on_a_small_budget() {
    let mut won = 0;
    for seed in 0..30 {
        let game = tree(seed, 3, 11);
        if Solver::new(&game).solve(&0, &NONE).unwrap().payoff() == Some(1) {
            won += 1;
            bots(&game)[..2].iter_mut().for_each(|bot| bring_home(&game, bot, 20, seed));
            let mut engine = game.alpha_beta();
            let mut bot: Bot = Box::new(|state, limits| {
                engine.set_history([&state]);
                (*engine.search(&state, limits).unwrap().best_move().unwrap(), None)
            });
            bring_home(&game, &mut bot, 20, seed);
        }
    }
    assert!(won >= 5, "{won}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn wins_in_games_with_cycles_are_true_and_brought_home(mut spots in games(Links::Anywhere, 4, 4), seed: u64) {
        spots.iter_mut().for_each(|spot| *spot = Spot { range: -1..=1, payoff: spot.payoff.map(i32::signum), ..spot.clone() });
        spots[0].to_move = Player::Max;
        let game = Rules::listed(spots.clone());
        let is_won = Oracle(&spots, HashMap::new()).score(0, FOR_EVER).0 > 0;
        for bot in &mut bots(&game) {
            if bot(0, &NONE.with_nodes(if is_won { 300 } else { 30 })).1 == Some(1.0) {
                prop_assert!(is_won);
                bring_home(&game, bot, 50, seed);
            }
        }
    }

    #[test]
    fn the_tightest_range_and_an_offset_change_no_proof(mut spots in games_of_chance(Links::Forward, 5, 4), offset in prop_oneof![Just(0), Just(1000), Just(-7)]) {
        spots.iter_mut().for_each(|spot| *spot = Spot { range: i32::MIN..=i32::MAX, payoff: spot.payoff.map(|payoff| payoff + offset), ..spot.clone() });
        spots[0].odds = None;
        let mut truth = Definition(&spots, HashMap::new());
        let values: Vec<_> = (0..spots.len() as u64).map(|state| truth.value(state, FOR_EVER)).collect();
        let tight = spots.iter().zip(&values).map(|(spot, value)| Spot { range: value.floor() as i32..=value.ceil() as i32, ..spot.clone() });
        let game = Rules::listed(tight.collect::<Vec<_>>());
        for bot in &mut bots(&game) {
            let (best, value) = bot(0, &NONE);
            prop_assert!(is_near(value.unwrap(), values[0]) && is_near(values[best as usize], values[0]));
        }
    }

    #[test]
    fn a_cut_off_leaves_the_proofs_true(spots in games_of_chance(Links::Forward, 7, 4), cut_off in 0.0..1.0, starts in prop::collection::vec(0..12_u64, 1..6)) {
        let game = Rules::listed(spots.clone());
        let mut truth = Definition(&spots, HashMap::new());
        let estimate: Estimate<f64> = &|state: &u64| f64::from(game.estimate().estimate(state));
        let mut engine = Expectimax::new(&game, estimate).with_min_probability(cut_off);
        for start in starts {
            let found = engine.search(&start, &NONE).unwrap();
            let value = truth.value(start, FOR_EVER);
            prop_assert!(found.stopped().is_none() && found.range().start() - 1e-9 <= value && value <= found.range().end() + 1e-9);
            prop_assert!(!found.is_exact() || is_near(found.value(), value));
            prop_assert!(found.moves().iter().all(|mv| !mv.is_exact() || is_near(mv.value(), truth.value(*mv.mv(), FOR_EVER))));
        }
    }
}

#[test]
fn an_unlikely_line_ends_in_its_estimate() {
    let game =
        || Rules::listed([max(&[1]), dice(&[(2, 1.0), (3, 9.0)]), max(&[4]), max(&[4]), end(10)]);
    let search = |cut_off| {
        Expectimax::new(&game(), Zero)
            .with_min_probability(cut_off)
            .search(&0, &NONE)
            .map(|found| (found.value().round(), found.is_exact()))
    };
    assert_eq!([0.05, 0.2].map(search), [Ok((10.0, true)), Ok((9.0, false))]);
    assert!(
        [-0.1, 1.5, f64::NAN]
            .map(search)
            .iter()
            .all(|error| format!("{error:?}").contains("with_min_probability"))
    );
}

/// Each of two moves is followed by so many coin throws, and then pays its own sum.
fn throws(count: u64, payoffs: [i32; 2]) -> Rules {
    Rules::new(move |state| match (state >> 2 & 0xffff, state % 2) {
        (0, _) => max(&[4, 5]),
        (thrown, side) if thrown > count => end(payoffs[side as usize]),
        _ => dice(
            &[0, 1].map(|coin| (scramble(state ^ coin << 20) << 20 | ((state & 0x3ffff) + 4), 1.0)),
        ),
    })
}

#[test]
fn the_better_move_is_found_at_any_scale_offset_and_length() {
    for (count, payoffs) in
        [(30, [1, 2]), (30, [1001, 1002]), (30, [-20_000, -10_000]), (1200, [0, 500])]
    {
        for has_rave in [false, true] {
            let found = Mcts::new(&throws(count, payoffs))
                .with_rave(has_rave)
                .search(&0, &NONE.with_nodes(200))
                .unwrap();
            assert!(
                found.best_move() == Some(&5)
                    && (found.value() - f64::from(payoffs[1])).abs() < 30.0,
                "{found} for {payoffs:?}"
            );
        }
    }
}

/// Take one to three stones. Its hash leaves out the turn.
struct CarelessNim;

#[derive(Clone, PartialEq, Eq)]
struct Heap(u32, Player);

impl Hash for Heap {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl Game for CarelessNim {
    type State = Heap;
    type Move = u32;

    fn to_move(&self, heap: &Heap) -> Player {
        heap.1
    }

    fn moves(&self, heap: &Heap) -> impl IntoIterator<Item = u32> {
        1..=heap.0.min(3)
    }

    fn play(&self, heap: &Heap, taken: &u32) -> Heap {
        Heap(heap.0 - taken, heap.1.opponent())
    }

    fn payoff(&self, heap: &Heap) -> Option<i32> {
        (heap.0 == 0).then_some(if heap.1 == Player::Max { -1 } else { 1 })
    }
}

#[test]
fn a_hash_that_leaves_out_the_turn_gives_no_false_proof() {
    for stones in 1..=40 {
        let start = Heap(stones, Player::Max);
        for result in [
            Solver::new(CarelessNim).solve(&start, &NONE).map(|verdict| verdict.payoff().unwrap()),
            AlphaBeta::new(CarelessNim, Zero)
                .search(&start, &NONE)
                .map(|decision| decision.score().value()),
            Expectimax::new(CarelessNim, Zero)
                .search(&start, &NONE)
                .map(|found| found.value() as i32),
        ] {
            assert!(
                [Ok(if stones % 4 == 0 { -1 } else { 1 }), Err(Error::HashDiffersFromEq)]
                    .contains(&result),
                "{stones}: {result:?}"
            );
        }
    }
}

#[test]
fn a_soft_time_alone_ends_a_depth_and_a_margin_alone_prunes() {
    let wide = Rules::new(|state| Spot {
        estimate: (scramble(state) % 100) as i32,
        ..tree(0, 4, 200).0(state)
    });
    let stopped =
        wide.alpha_beta().search(&0, &NONE.with_soft_time(std::time::Duration::ZERO)).unwrap();
    assert_eq!(stopped.stats().expanded(), 0);
    let work = |engine: AlphaBeta<_, _>| {
        engine.with_depth(6).search(&0, &NONE).unwrap().stats().generated()
    };
    assert!(work(wide.alpha_beta().with_futility_margin(1)) < work(wide.alpha_beta()));
}

#[test]
fn a_cancel_is_heard_between_two_weights_or_odds() {
    thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
    let token = CancelToken::new();
    let limits = NONE.with_cancel(token.clone());
    let wide = Rules::new(|state| max(&Vec::from_iter((1..=200).map(|mv| scramble(state ^ mv)))));
    let weight = move |_: &&Rules, _: &u64, _: &u64| {
        CALLS.set(CALLS.get() + 1);
        token.cancel();
        1.0
    };
    assert!(
        Mcts::new(&wide)
            .with_playout_weights(weight)
            .search(&0, &limits)
            .unwrap()
            .stopped()
            .is_some()
    );
    assert_eq!(CALLS.get(), 1);
}

#[test]
fn rolling_until_a_six_takes_memory_in_step_with_the_game() {
    let game = Rules::listed([max(&[1]), dice(&[(2, 1.0), (3, 5.0)]), end(1), max(&[1])]);
    let found = Expectimax::new(&game, Zero).search(&0, &NONE.with_nodes(5_000_000)).unwrap();
    assert!(
        found.stats().peak_memory() < 8 << 20
            && (cfg!(target_family = "wasm") || is_near(found.value(), 1.0)),
        "{}",
        found.stats()
    );
}

#[test]
fn a_lone_players_best_line_is_never_lost() {
    // One line in 2^12 wins, and nothing else tells the moves apart.
    for seed in 0..10 {
        let met = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        let flag = met.clone();
        let game = Rules::new(move |state| match state {
            0..4095 => max(&[2 * state + 1, 2 * state + 2]),
            _ => end(i32::from(
                state == 6000 && (flag.swap(true, std::sync::atomic::Ordering::Relaxed) | true),
            )),
        });
        let mut engine = Mcts::new(&game).with_seed(seed).with_tree_size(2000);
        let mut found = engine.search(&0, &NONE.with_nodes(20_000)).unwrap();
        assert_eq!(
            found.line().last() == Some(&6000),
            met.load(std::sync::atomic::Ordering::Relaxed)
        );
        let was_met = found.line().last() == Some(&6000);
        let mut state = 0;
        while let Some(&next) = found.best_move() {
            state = next;
            found = engine.search(&state, &NONE.with_nodes(3)).unwrap();
        }
        assert!(!was_met || state == 6000);
    }
}

#[test]
fn the_engines_share_their_setters_and_a_strength_takes_any_result() {
    let game = Rules::listed([
        max(&[1, 2]),
        Spot { estimate: 5, ..min(&[3]) },
        min(&[4]),
        end(-1),
        end(1),
    ]);
    let mut minimax = Minimax::new(&game, game.estimate());
    let moves = [Some(1), None].map(|depth| {
        minimax.set_depth(depth);
        *minimax.search(&0, &NONE).unwrap().best_move().unwrap()
    });
    assert_eq!(moves, [1, 2]);
    let mut engine =
        AlphaBeta::new(&game, &(|&state: &u64| state as i32) as Estimate).with_depth(1);
    assert_eq!(engine.search(&0, &NONE).unwrap().best_move(), Some(&2));
    *engine.heuristic_mut() = &|&state: &u64| -(state as i32);
    assert_eq!(engine.search(&0, &NONE).unwrap().best_move(), Some(&1));
    assert_eq!(Solver::new(&game).analyse(&0, &NONE).unwrap().best_move(), Some(&2));
    for found in [
        Expectimax::new(&game, Zero).search(&0, &NONE).unwrap(),
        Mcts::new(&game).search(&0, &NONE).unwrap(),
    ] {
        assert_eq!(Strength::perfect(1).pick(&found).map(|choice| *choice.mv()), Some(2));
    }
}
