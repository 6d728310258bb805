//! Soft times, root moves, the best few moves, and what the solver gives beyond a pay-off.

use std::collections::HashMap;
use std::time::Duration;

use proptest::prelude::*;
use spielbaum::{Error, Game, Limits, Minimax, Player, Solver, StopReason};

use super::oracle::{FOR_EVER, Links, Oracle, check_line, choose, games, rank_of};
use super::pins::lattice;
use super::{Rules, Spot, alternating, end, max};
use crate::seeded;

const NONE: Limits = Limits::none();

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn some_root_moves_and_the_best_few(
        spots in games(Links::NextLayer, 6, 5),
        picks in prop::collection::vec(0..4_usize, 1..6),
        (depth, count, threads) in (1..8_u32, 1..4_usize, 1..3_usize),
    ) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        let (all, mover) = (game.legal_moves(&0), spots[0].to_move);
        let some: Vec<_> = picks.iter().map(|pick| all[pick % all.len()]).collect();
        let engine = || game.alpha_beta().with_depth(depth).with_threads(threads);

        let mut reused = engine();
        let decision = reused.search_among(&0, &some, &NONE).unwrap();
        prop_assert!(some.contains(&decision.line()[0]));
        prop_assert_eq!(rank_of(decision.score()), choose(mover, some.iter().map(|&mv| oracle.after(mv, depth))));
        check_line(&spots, 0, decision.line(), decision.score());
        prop_assert_eq!(rank_of(reused.search(&0, &NONE).unwrap().score()), oracle.score(0, depth));
        prop_assert!(some.contains(&engine().search_among(&0, &some, &NONE.with_nodes(0)).unwrap().line()[0]));

        for among in [None, Some(&some[..])] {
            let mut truth: Vec<_> = all.iter().filter(|mv| among.is_none_or(|some| some.contains(mv))).map(|&mv| oracle.after(mv, depth)).collect();
            truth.sort_by(|a, b| if mover == Player::Max { b.cmp(a) } else { a.cmp(b) });
            truth.truncate(count);
            let analysis = engine().analyse_best(&0, count, among, &NONE).unwrap();
            prop_assert_eq!(analysis.moves().iter().map(|scored| rank_of(scored.score())).collect::<Vec<_>>(), truth);
            for scored in analysis.moves() {
                prop_assert_eq!(rank_of(scored.score()), oracle.after(*scored.mv(), depth));
            }
        }
    }

    #[test]
    fn the_solvers_line_moves_and_guess(spots in games(Links::Forward, 9, 4), guess in prop_oneof![-5..5, Just(i32::MIN), Just(i32::MAX)], nodes in 0..60_u64) {
        let (game, mut oracle) = (Rules::listed(spots.clone()), Oracle(&spots, HashMap::new()));
        let mut payoff_of = |state| oracle.score(state, FOR_EVER).1;
        let (truth, each) = (payoff_of(0), spots[0].moves.iter().map(|&mv| (mv, payoff_of(mv))).collect::<Vec<_>>());
        let verdict = Solver::new(&game).solve_near(&0, guess, &NONE).unwrap();
        prop_assert_eq!([verdict.payoff(), verdict.best_move().map(|&mv| payoff_of(mv))], [Some(truth); 2]);

        let mut solver = Solver::new(&game);
        for limits in [NONE.with_nodes(nodes), NONE] {
            let (variation, payoffs) = (solver.solve_line(&0, &limits).unwrap(), solver.analyse(&0, &limits).unwrap());
            let mut state = 0;
            for &next in variation.line() {
                prop_assert!(spots[state as usize].moves.contains(&next) && payoff_of(next) == truth);
                state = next;
            }
            prop_assert!(variation.verdict().range().contains(&truth));
            prop_assert_eq!(variation.stopped().is_none(), spots[state as usize].payoff.is_some());
            prop_assert!(each.starts_with(payoffs.moves()));
            prop_assert_eq!(payoffs.stopped().is_none(), payoffs.moves() == each);
            prop_assert!(limits != NONE || (variation.stopped(), payoffs.stopped()) == (None, None));
        }
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs 64-bit hashes")]
fn the_best_two_cost_far_less_than_all_and_a_good_guess_less_than_none() {
    let game = lattice(30, 24, 100_000);
    let engine = || game.alpha_beta().with_depth(5);
    let [two, all] = [engine().analyse_best(&0, 2, None, &NONE), engine().analyse(&0, &NONE)]
        .map(|analysis| analysis.unwrap().stats().generated());
    assert!(3 * two < all, "{two} {all}");

    let game = lattice(18, 4, 100_000);
    let plain = Solver::new(&game).solve(&0, &NONE).unwrap();
    let guessed = Solver::new(&game).solve_near(&0, plain.payoff().unwrap(), &NONE).unwrap();
    assert!(guessed.stats().expanded() < plain.stats().expanded());
}

#[test]
fn root_moves_must_be_legal() {
    let game = Rules::listed([max(&[1]), end(0)]);
    let refusal =
        |moves: &[u64]| game.alpha_beta().search_among(&0, moves, &NONE).unwrap_err().to_string();
    assert!(refusal(&[1, 7]).contains("index 1") && refusal(&[]).contains("empty"));
    assert!(matches!(
        game.alpha_beta().analyse_best(&0, 0, None, &NONE),
        Err(Error::InvalidOption { .. })
    ));
}

#[test]
fn a_line_that_goes_round_is_an_error() {
    let game =
        Rules::new(|state| super::Spot { range: 0..=0, ..alternating(state, &[(state + 1) % 6]) });
    assert_eq!(Solver::new(&game).solve_line(&0, &NONE), Err(Error::EndlessGame));
}

#[test]
fn a_soft_time_answers_a_forced_move_at_once_and_never_cuts_a_depth_short() {
    let hour = NONE.with_soft_time(Duration::from_secs(3600));
    let forced = Rules::new(|state| alternating(state, &[state + 1]));
    let decision = forced.alpha_beta().search(&0, &hour).unwrap();
    assert_eq!((decision.depth(), decision.stopped()), (1, Some(StopReason::Time)));

    let (game, mut last) = (lattice(200, 4, 100_000), 0);
    let decision =
        game.alpha_beta().search_with(&0, &NONE.with_soft_time(Duration::from_millis(20)), |now| {
            last = if now.is_improvement() { now.stats().expanded() } else { last };
        });
    assert!(
        decision.is_ok_and(
            |end| end.stopped() == Some(StopReason::Time) && end.stats().expanded() == last
        )
    );

    let none = NONE.with_soft_time(Duration::ZERO);
    assert_eq!(game.alpha_beta().search(&0, &none).unwrap().stats().expanded(), 0);
    assert_eq!(
        Minimax::new(&game, game.estimate()).search(&0, &none).unwrap().stopped(),
        Some(StopReason::Time)
    );
}

#[test]
fn the_depth_can_be_set_and_cleared() {
    let game = lattice(6, 3, 1000);
    let mut engine = game.alpha_beta();
    let found = [Some(2), Some(3), None].map(|depth| {
        engine.set_depth(depth);
        let decision = engine.search(&0, &NONE).unwrap();
        (decision.depth(), decision.is_exact())
    });
    assert_eq!(found, [(2, false), (3, false), (6, true)]);
}

#[test]
fn an_analysis_does_not_put_a_gain_off() {
    let game = Rules::listed([max(&[0, 1]), Spot { estimate: 100, ..max(&[1]) }]);
    let analysis = game.alpha_beta().with_depth(4).analyse(&0, &Limits::none()).unwrap();
    assert_eq!((analysis.best_move(), analysis.moves()[0].score().value()), (Some(&1), 100));
}

#[test]
fn the_moves_of_an_analysis_count_as_memory() {
    let game =
        Rules::new(|state| if state == 0 { max(&Vec::from_iter(1..20_000)) } else { end(0) });
    let analysis = game.alpha_beta().analyse(&0, &Limits::none().with_memory(1 << 20)).unwrap();
    assert_eq!(analysis.stopped(), Some(spielbaum::StopReason::Memory));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a deep stack")]
fn a_small_drawn_game_with_cycles_takes_little_memory() {
    let game = Rules::new(|state| super::alternating(state, &[(state + 1) % 60, (state + 7) % 60]));
    let decision = game.alpha_beta().search(&0, &Limits::none().with_nodes(20_000_000)).unwrap();
    assert!(decision.stopped().is_none() && !decision.is_exact() && decision.line().len() < 5000);
    assert!(decision.stats().peak_memory() < 16 << 20);
}
