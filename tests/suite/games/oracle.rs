//! Every engine against a plain recursive definition of the score, on random games with
//! transpositions, extra turns and margins.

use std::collections::HashMap;

use proptest::prelude::*;
use spielbaum::{Game, Limits, Minimax, Outcome, Player, Score, Solver, StopReason};

use super::{ENGINES, Engine, Rules, Spot, end, turn};
use crate::paths::scramble;
use crate::seeded;

/// Orders as scores must: the winner's sign, the margin or estimate, and then the haste.
pub type Rank = (i8, i32, i64);
pub const FOR_EVER: u32 = 40;

pub fn rank_of(score: Score) -> Rank {
    match score.plies() {
        Some(plies) => ended(score.value(), plies),
        None => (0, score.value(), 0),
    }
}

pub fn ended(payoff: i32, plies: u32) -> Rank {
    (payoff.signum() as i8, payoff, -i64::from(payoff.signum()) * i64::from(plies))
}

fn a_ply_earlier((sign, value, haste): Rank) -> Rank {
    (sign, value, haste - i64::from(sign))
}

pub fn choose(player: Player, ranks: impl Iterator<Item = Rank>) -> Rank {
    if player == Player::Max { ranks.max() } else { ranks.min() }.unwrap()
}

pub struct Oracle<'a>(pub &'a [Spot], pub HashMap<(u64, u32), Rank>);

impl Oracle<'_> {
    pub fn score(&mut self, state: u64, depth: u32) -> Rank {
        let spot = &self.0[state as usize];
        match (spot.payoff, self.1.get(&(state, depth))) {
            (Some(payoff), _) => ended(payoff, 0),
            _ if depth == 0 => (0, spot.estimate, 0),
            (_, Some(&known)) => known,
            _ => {
                let rank =
                    choose(spot.to_move, spot.moves.iter().map(|&next| self.after(next, depth)));
                *self.1.entry((state, depth)).or_insert(rank)
            }
        }
    }

    /// The score of the move to `next`, in a search of `depth`.
    pub fn after(&mut self, next: u64, depth: u32) -> Rank {
        a_ply_earlier(self.score(next, depth - 1))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    /// Every position lies at one depth.
    NextLayer,
    Forward,
    Anywhere,
}

/// Position 0, then `layers` of `width` positions, of which the last layer's are all over.
pub fn games(links: Links, layers: u64, width: u64) -> impl Strategy<Value = Vec<Spot>> {
    let count = 1 + layers * width;
    let spot = (
        any::<bool>(),
        prop::collection::vec(any::<u32>(), 1..5),
        prop::option::weighted(0.15, Just(())),
        -3..=3,
        -5..=5,
        0..4_usize,
    );
    (prop::collection::vec(spot, count as usize), 0..3).prop_map(move |(spots, ranges)| {
        let make = |((is_max, picks, ends, payoff, estimate, noisy), state): (
            (bool, Vec<u32>, Option<()>, i32, i32, usize),
            u64,
        )| {
            let next_layer = 1 + state.div_ceil(width) * width;
            if next_layer == count || (ends.is_some() && state > 0) {
                return end(if ranges == 0 { payoff.signum() } else { payoff });
            }
            let targets = match links {
                Links::NextLayer => next_layer..next_layer + width,
                Links::Forward => next_layer..count.min(next_layer + 3 * width),
                Links::Anywhere => 0..count,
            };
            let mut moves: Vec<u64> = Vec::new();
            for next in picks
                .into_iter()
                .map(|pick| targets.start + u64::from(pick) % (targets.end - targets.start))
            {
                moves.extend((!moves.contains(&next)).then_some(next));
            }
            let (noisy, range) = (
                moves.iter().skip(noisy).copied().collect(),
                if ranges == 0 { -1..=1 } else { i32::MIN..=i32::MAX },
            );
            Spot {
                estimate,
                noisy,
                range,
                ..turn(if is_max { Player::Max } else { Player::Min }, &moves)
            }
        };
        let spots: Vec<Spot> = spots.into_iter().zip(0..).map(make).collect();
        if ranges == 2 && links != Links::Anywhere { with_inside_knowledge(&spots) } else { spots }
    })
}

/// Gives each position a tight pay-off range, and leaves out some moves that are no better.
fn with_inside_knowledge(spots: &[Spot]) -> Vec<Spot> {
    let mut oracle = Oracle(spots, HashMap::new());
    let inform = |(spot, state): (&Spot, u64)| {
        let payoff = oracle.score(state, FOR_EVER).1;
        let best = spot.moves.iter().rfind(|&&next| oracle.score(next, FOR_EVER).1 == payoff);
        let candidates =
            spot.moves.iter().filter(|&next| Some(next) == best || next % 3 > 0).copied().collect();
        Spot {
            range: payoff - spot.estimate.rem_euclid(2)..=payoff + (state % 3) as i32,
            candidates: Some(candidates),
            ..spot.clone()
        }
    };
    spots.iter().zip(0..).map(inform).collect()
}

/// Panics unless the line is legal and leads to the score.
pub fn check_line(spots: &[Spot], from: u64, line: &[u64], score: Score) {
    let last = line.iter().fold(from, |state, next| {
        assert!(spots[state as usize].moves.contains(next));
        *next
    });
    let spot = &spots[last as usize];
    assert_eq!(
        rank_of(score),
        spot.payoff.map_or((0, spot.estimate, 0), |payoff| ended(payoff, line.len() as u32))
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn at_a_fixed_depth_and_at_every_budget(spots in games(Links::NextLayer, 6, 4), depth in 1..8_u32) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        for engine in ENGINES {
            let whole = engine.search(&game, Some(depth), &Limits::none()).unwrap();
            prop_assert_eq!(rank_of(whole.score()), oracle.score(0, depth), "{:?}", engine);
            prop_assert_eq!(rank_of(whole.score()), oracle.after(whole.line()[0], depth));
            prop_assert!(whole.stopped().is_none() && (whole.is_exact() || (whole.depth() == depth && depth < 6)));
            prop_assert!(!whole.is_exact() || rank_of(whole.score()) == oracle.score(0, FOR_EVER));
            let has_stopped_deepening = whole.is_exact() && matches!(engine, Engine::AlphaBeta { .. });
            prop_assert!(!has_stopped_deepening || rank_of(whole.score()) == oracle.after(whole.line()[0], FOR_EVER));
            check_line(&spots, 0, whole.line(), whole.score());
            for nodes in 0..whole.stats().expanded() {
                let decision = engine.search(&game, Some(depth), &Limits::none().with_nodes(nodes)).unwrap();
                prop_assert!(decision.stats().expanded() <= nodes && spots[0].moves.contains(&decision.line()[0]));
                prop_assert_eq!(rank_of(decision.score()), oracle.score(0, decision.depth()));
                prop_assert!(decision.depth() == 0 || matches!(engine, Engine::AlphaBeta { .. }), "Minimax makes one pass");
            }
        }
    }

    #[test]
    fn every_memory_limit_is_kept(spots in games(Links::NextLayer, 6, 4), first in 0..700_usize) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        let mut has_finished = [false; 6];
        // From nothing to more than the smallest table and the stacks of three threads.
        for bytes in (0..16).map(|step| first + 700 * step * step) {
            let limits = Limits::none().with_memory(bytes);
            for (engine, has_finished) in ENGINES.into_iter().zip(&mut has_finished) {
                let decision = engine.search(&game, Some(5), &limits).unwrap();
                prop_assert!(decision.stats().peak_memory() <= bytes && spots[0].moves.contains(&decision.line()[0]));
                prop_assert!(decision.stopped().is_none_or(|reason| reason == StopReason::Memory));
                *has_finished = decision.stopped().is_none();
                prop_assert_eq!(rank_of(decision.score()), oracle.score(0, if *has_finished { 5 } else { decision.depth() }));
            }
            let verdict = Solver::new(&game).with_threads(1 + bytes % 2).solve(&0, &limits).unwrap();
            prop_assert!(verdict.stats().peak_memory() <= bytes && verdict.range().contains(&oracle.score(0, FOR_EVER).1));
            has_finished[5] = verdict.payoff().is_some();
        }
        prop_assert_eq!(has_finished, [true; 6]);
    }

    #[test]
    fn analysis_gives_every_move_its_own_score(spots in games(Links::NextLayer, 6, 4), depth in 1..8_u32) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        for nodes in 0.. {
            let analysis = game.alpha_beta().with_depth(depth).analyse(&0, &Limits::none().with_nodes(nodes)).unwrap();
            prop_assert_eq!(analysis.moves().iter().map(|scored| *scored.mv()).collect::<Vec<_>>(), game.legal_moves(&0));
            for scored in analysis.moves().iter().filter(|_| analysis.depth() > 0) {
                prop_assert_eq!(rank_of(scored.score()), oracle.after(*scored.mv(), analysis.depth()));
                prop_assert!(!scored.is_exact() || rank_of(scored.score()) == oracle.after(*scored.mv(), FOR_EVER));
                check_line(&spots, 0, scored.line(), scored.score());
            }
            if analysis.stopped().is_none() {
                prop_assert_eq!(rank_of(analysis.best().unwrap().score()), oracle.score(0, depth));
                break;
            }
        }
    }

    #[test]
    fn a_reused_and_interrupted_engine_is_exact_in_the_end(
        spots in games(Links::Forward, 9, 4),
        calls in prop::collection::vec((0..20_u64, 0..60_u64), 1..8),
        threads in 1..3_usize,
    ) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        let mut engine = game.alpha_beta().with_threads(threads);
        for (state, nodes) in calls {
            let truth = oracle.score(state, FOR_EVER);
            let hasty = engine.search(&state, &Limits::none().with_nodes(nodes)).unwrap();
            let rank = rank_of(hasty.score());
            let is_guaranteed = rank.0 == 0 || (rank.0 > 0) == (rank < truth);
            prop_assert!(rank == truth || (is_guaranteed && !hasty.is_exact()));
            let whole = engine.search(&(state / 2), &Limits::none()).unwrap();
            prop_assert_eq!((rank_of(whole.score()), whole.is_exact()), (oracle.score(state / 2, FOR_EVER), true));
            check_line(&spots, state / 2, whole.line(), whole.score());
        }
    }

    #[test]
    fn a_won_game_with_cycles_is_brought_home(spots in games(Links::Anywhere, 6, 5), depth in 2..9_u32, replies: [u8; 32], draws: bool) {
        let game = Rules::listed(spots.clone());
        let mut engine = game.alpha_beta().with_depth(depth).with_repetition_draws(draws);
        let announced = engine.search(&0, &Limits::none()).unwrap().score();
        let within_reach = Oracle(&spots, HashMap::new()).score(0, depth);
        prop_assert!(within_reach.0 == 0 || announced.winner().is_some());
        let (Some(winner), Some(plies)) = (announced.winner(), announced.plies()) else { return Ok(()) };
        let mut state = 0;
        for reply in replies.into_iter().take(plies as usize) {
            let Spot { to_move, ref moves, payoff: None, .. } = spots[state as usize] else { break };
            let _ = engine.search(&state, &Limits::none().with_nodes(reply.into())).unwrap();
            let decision = engine.search(&state, &Limits::none()).unwrap();
            prop_assert_eq!(decision.score().winner(), Some(winner));
            if decision.score().value().abs() > announced.value().abs() {
                return Ok(());
            }
            state = if to_move == winner { decision.line()[0] } else { moves[usize::from(reply) % moves.len()] };
        }
        let last = engine.search(&state, &Limits::none()).unwrap().score();
        prop_assert_eq!(last.winner(), Some(winner));
        prop_assert!(last.value().abs() > announced.value().abs() || (last.value(), last.plies()) == (announced.value(), Some(0)));
    }

    #[test]
    fn the_solver_at_every_budget(spots in games(Links::Forward, 9, 4), threads in 1..3_usize, table in prop_oneof![Just(0), Just(1 << 20)]) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        let mut payoff_of = |state| oracle.score(state, FOR_EVER).1;
        let fresh = Solver::new(&game).with_threads(threads).with_table_size(table);
        let mut reused = fresh.clone();
        for nodes in 0..=fresh.clone().solve(&0, &Limits::none()).unwrap().stats().expanded() {
            let mut solver = fresh.clone();
            let hasty = solver.solve(&0, &Limits::none().with_nodes(nodes)).unwrap();
            prop_assert!(hasty.range().contains(&payoff_of(0)) && hasty.stats().expanded() <= nodes);
            prop_assert!(hasty.payoff().is_none() == hasty.stopped().is_some() && spots[0].moves.contains(hasty.best_move().unwrap()));
            for (solver, state) in [(&mut solver, 0), (&mut reused, nodes % 30)] {
                let sign = payoff_of(state).signum();
                let outcome = [Outcome::Win(Player::Min), Outcome::Draw, Outcome::Win(Player::Max)][(sign + 1) as usize];
                let cheap = solver.solve_outcome(&state, &Limits::none()).unwrap();
                prop_assert_eq!(cheap.outcome(), Some(outcome));
                prop_assert!(cheap.best_move().is_none_or(|&next| payoff_of(next).signum() == sign));
                let whole = solver.solve(&state, &Limits::none()).unwrap();
                prop_assert_eq!(whole.payoff(), Some(payoff_of(state)));
                prop_assert!(whole.best_move().is_none_or(|&next| payoff_of(next) == payoff_of(state)));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    /// Lines seldom meet, so the solver comes to leave its table out of the last plies.
    #[test]
    fn large_trees(seed: u64, threads in 1..3_usize) {
        let game = Rules::new(move |state| {
            let (ply, random) = (state & 0xff, scramble(state ^ seed));
            let moves: Vec<_> = (0..2 + random % 3).map(|mv| scramble(random ^ mv) << 8 | (ply + 1)).collect();
            let to_move = if (ply % 2 == 0) == (random >> 60 > 1) { Player::Max } else { Player::Min };
            if ply == 12 || (ply > 8 && random >> 56 < 9) { end((random >> 32) as i32 % 40) } else { turn(to_move, &moves) }
        });
        let payoff_of = |state| Minimax::new(&game, game.estimate()).with_pruning(true).search(&state, &Limits::none()).unwrap().score().value();
        let verdict = Solver::new(&game).with_threads(threads).solve(&0, &Limits::none()).unwrap();
        prop_assert_eq!(verdict.payoff(), Some(payoff_of(0)));
        prop_assert_eq!(verdict.payoff(), verdict.best_move().map(|&next| payoff_of(next)));
    }

    /// Large enough for the table to grow and overflow, and for threads to meet.
    #[test]
    fn large_games(spots in games(Links::NextLayer, 30, 600), threads in 1..4_usize) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        for state in 0..40 {
            let decision = game.alpha_beta().with_threads(threads).with_depth(18).search(&state, &Limits::none()).unwrap();
            prop_assert_eq!(rank_of(decision.score()), oracle.score(state, 18));
            let verdict = Solver::new(&game).with_threads(threads).solve(&state, &Limits::none()).unwrap();
            prop_assert_eq!(verdict.payoff(), Some(oracle.score(state, FOR_EVER).1));
        }
    }
}
