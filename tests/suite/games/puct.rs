//! `Puct`: its proofs, its batches, and what self-play takes from it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use spielbaum::{CancelToken, Limits, Player, Puct, PuctLeaf, Recording, SeededRng, StopReason};

use super::chance::{Definition, games_of_chance, is_near};
use super::oracle::{FOR_EVER, Links};
use super::{Rules, Spot, turn};
use crate::paths::scramble;
use crate::seeded;

const NONE: Limits = Limits::none();

pub type Leaves = [PuctLeaf<u64, u64>];
pub type Network<'a> = &'a dyn Fn(&mut Leaves);

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn bounds_are_true_whatever_the_network_says(
        spots in games_of_chance(Links::Forward, 6, 4),
        budgets in prop::collection::vec((0..60_u64, prop_oneof![0..6000_usize, Just(1 << 20), Just(1 << 20)]), 6),
        seed: u64,
        batch in 1..9_usize,
        noise in prop_oneof![Just(0.0), Just(0.25)],
    ) {
        let game = Rules::listed(spots.clone());
        let mut truth = Definition(&spots, HashMap::new());
        let network: Network = &|leaves: &mut Leaves| {
            assert!((1..=batch).contains(&leaves.len()));
            assert_eq!(leaves.iter().map(|leaf| *leaf.state()).collect::<HashSet<_>>().len(), leaves.len());
            for leaf in leaves {
                let spot = &spots[*leaf.state() as usize];
                assert!(spot.payoff.is_none() && spot.odds.is_none() && spot.moves == leaf.moves());
                leaf.set_value(spot.estimate.into());
                (0..spot.moves.len()).for_each(|index| leaf.set_prior(index, (scramble(seed ^ spot.moves[index]) % 3) as f32));
            }
        };
        let mut engine = Puct::new(&game, network).with_batch_size(batch).with_root_noise(0.5, noise).with_seed(seed);
        let mut state = 0;
        for (nodes, bytes) in budgets {
            let value = truth.value(state, FOR_EVER);
            let found = engine.search(&state, &NONE.with_nodes(nodes).with_memory(bytes)).unwrap();
            prop_assert!(found.stats().expanded() <= nodes && found.stats().peak_memory() <= bytes);
            prop_assert!(found.range().start() - 1e-6 <= value && value <= found.range().end() + 1e-6);
            let whole = if nodes % 3 == 0 { engine.search(&state, &NONE).unwrap() } else { found };
            prop_assert!(nodes % 3 > 0 || whole.is_exact());
            if whole.is_exact() {
                prop_assert!(is_near(whole.value(), value));
                prop_assert!(whole.best_move().is_none_or(|&best| is_near(truth.value(best, FOR_EVER), value)));
            }
            let Some(next) = whole.moves().get(nodes as usize % 2).or(whole.moves().first()) else { break };
            state = *next.mv();
        }
    }
}

/// It never ends, and the sides move as they fall. A position holds its first move in its two
/// lowest bits.
fn endless(first: Player) -> Rules {
    Rules::new(move |state| -> Spot {
        let mover = [Player::Max, Player::Min][scramble(state) as usize % 2];
        let moves = [1, 2, 3]
            .map(|mv| scramble(state ^ mv << 2) << 2 | if state == 0 { mv } else { state % 4 });
        turn(if state == 0 { first } else { mover }, &moves)
    })
}

#[test]
fn values_lead_to_the_best_move_at_any_scale_and_offset_with_extra_turns() {
    for (scale, offset, batch) in
        [(0.1, 0.0, 1), (1000.0, 0.0, 8), (1.0, -500.0, 8), (1.0, 500.0, 1)]
    {
        for (player, best) in [(Player::Max, 2), (Player::Min, 3)] {
            let network: Network = &|leaves: &mut Leaves| {
                leaves.iter_mut().for_each(|leaf| {
                    leaf.set_value(
                        offset + scale * [0.0, 0.0, 1.0, -1.0][*leaf.state() as usize % 4],
                    )
                })
            };
            let found = Puct::new(&endless(player), network)
                .with_batch_size(batch)
                .search(&0, &NONE.with_nodes(300))
                .unwrap();
            assert!(
                found.best_move().unwrap() % 4 == best && found.policy()[best as usize - 1] > 0.7,
                "{:?}",
                found.policy()
            );
        }
    }
}

#[test]
fn batches_are_full_and_no_position_is_sent_twice() {
    let sent = RefCell::new(HashSet::new());
    let calls = Cell::new(0);
    let network: Network = &|leaves: &mut Leaves| {
        calls.set(calls.get() + 1);
        assert!(leaves.iter().all(|leaf| sent.borrow_mut().insert(*leaf.state())));
    };
    let game = endless(Player::Max);
    let mut engine = Puct::new(&game, network).with_batch_size(16);
    let mut state = 0;
    for _ in 0..5 {
        state = *engine.search(&state, &NONE.with_nodes(400)).unwrap().best_move().unwrap();
    }
    assert!(sent.borrow().len() == 2000 && calls.get() < 2000 / 13, "{} calls", calls.get());
}

#[test]
fn a_bad_or_cancelled_batch_leaves_the_tree_sound() {
    let fault = Cell::new(0);
    let token = CancelToken::new();
    let network: Network = &|leaves: &mut Leaves| match fault.replace(0) {
        1 => leaves[0].set_value(f64::NAN),
        2 => leaves[0].set_prior(0, -1.0),
        3 => leaves[0].set_prior(3, 1.0),
        4 => token.cancel(),
        _ => {}
    };
    let game = endless(Player::Max);
    let mut engine = Puct::new(&game, network).with_batch_size(4);
    let visits = |found: spielbaum::Expectation<u64>| {
        found.moves().iter().map(|mv| mv.visits()).sum::<u64>()
    };
    let mut total = visits(engine.search(&0, &NONE.with_nodes(50)).unwrap());
    for (kind, word) in [(1, "set_value"), (2, "set_prior"), (3, "set_prior")] {
        fault.set(kind);
        assert!(engine.search(&0, &NONE.with_nodes(50)).unwrap_err().to_string().contains(word));
        total += 20;
        assert_eq!(visits(engine.search(&0, &NONE.with_nodes(20)).unwrap()), total);
    }
    fault.set(4);
    let found = engine.search(&0, &NONE.with_cancel(token.clone())).unwrap();
    assert!(found.stopped() == Some(StopReason::Cancelled) && visits(found) <= total + 4);
}

#[test]
fn noise_reaches_each_new_root_and_moves_are_drawn_by_their_visits() {
    let narrow: Network =
        &|leaves: &mut Leaves| leaves.iter_mut().for_each(|leaf| leaf.set_prior(0, 1e6));
    let game = endless(Player::Max);
    let second_policy = |share, seed| {
        let mut engine = Puct::new(&game, narrow).with_root_noise(1.0, share).with_seed(seed);
        let first = *engine.search(&0, &NONE.with_nodes(50)).unwrap().moves()[0].mv();
        engine.search(&first, &NONE.with_nodes(300)).unwrap()
    };
    let found = second_policy(0.75, 1);
    assert!(second_policy(0.0, 1).policy()[0] > 0.99 && found.policy()[0] < 0.95);
    assert!(
        found.policy() == second_policy(0.75, 1).policy()
            && found.policy() != second_policy(0.75, 2).policy()
    );

    let mut rng = SeededRng::new(1);
    let firsts = (0..4000)
        .filter(|_| found.sample_move(1.0, &mut rng) == Some(found.moves()[0].mv()))
        .count();
    assert!((firsts as f64 / 4000.0 - found.policy()[0]).abs() < 0.03);
    assert_eq!(found.sample_move(0.0, &mut rng), found.best_move());

    let (_, tree) = Puct::new(&game, &(|_: &mut Leaves| {}) as Network)
        .record(&0, &NONE.with_nodes(9), Recording::new())
        .unwrap();
    assert!(
        tree.nodes()[1].note().prior().is_some_and(|prior| is_near(prior, 1.0 / 3.0))
            && tree.diagram().to_text().contains("33%")
    );
}
