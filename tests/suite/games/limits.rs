//! Limits, cancelling, progress and threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use spielbaum::{AlphaBeta, CancelToken, Limits, Minimax, Player, Solver, StopReason};

use super::{ENGINES, Engine, Estimate, Rules, Spot, end, max, min, turn};
use crate::paths::limits::TurnsSlow;
use crate::paths::scramble;

/// Three moves a position, for `plies`; the low byte of a position is its ply.
fn bushy(plies: u64) -> impl Fn(u64) -> Spot + Send + Sync {
    move |state| {
        let (ply, value) = (state & 0xff, (scramble(state) % 19) as i32 - 9);
        let moves = [1, 2, 3].map(|branch| scramble(state ^ branch << 60) << 8 | (ply + 1));
        let to_move = if ply % 2 == 0 { Player::Max } else { Player::Min };
        if ply == plies { end(value) } else { Spot { estimate: value, ..turn(to_move, &moves) } }
    }
}

#[test]
fn there_is_a_legal_move_on_a_budget_of_zero() {
    let token = CancelToken::new();
    token.cancel();
    let game = Rules::new(bushy(200));
    let (first, estimate) = (game.0(0).moves[0], game.0(0).estimate);
    for (limits, reason) in [
        (Limits::none().with_nodes(0), StopReason::Nodes),
        (Limits::none().with_time(Duration::ZERO), StopReason::Time),
        (Limits::none().with_memory(0), StopReason::Memory),
        (Limits::none().with_cancel(token), StopReason::Cancelled),
    ] {
        for engine in ENGINES {
            for (depth, stopped) in [(None, Some(reason)), (Some(0), None)] {
                let decision = engine.search(&game, depth, &limits).unwrap();
                assert_eq!(
                    (decision.line(), decision.stopped(), decision.score().value()),
                    (&[first][..], stopped, estimate)
                );
                assert_eq!(
                    (decision.depth(), decision.stats().expanded(), decision.is_exact()),
                    (0, 0, false)
                );
            }
        }
        for threads in [1, 2] {
            let verdict = Solver::new(&game).with_threads(threads).solve(&0, &limits).unwrap();
            assert_eq!(
                (verdict.best_move(), verdict.stopped(), verdict.outcome()),
                (Some(&first), Some(reason), None)
            );
            assert_eq!(verdict.stats().expanded(), 0);
        }
        let analysis = game.alpha_beta().analyse(&0, &limits).unwrap();
        assert_eq!(
            (analysis.best_move(), analysis.stopped(), analysis.moves().len()),
            (Some(&first), Some(reason), 3)
        );
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn an_estimate_slower_than_the_whole_budget_is_asked_once() {
    let (game, calls) = (Rules::new(bushy(200)), AtomicU64::new(0));
    let slow: Estimate = &|_: &u64| {
        thread::sleep(Duration::from_millis(30));
        calls.fetch_add(1, Relaxed) as i32
    };
    let limits = Limits::none().with_time(Duration::from_millis(10));
    for decision in [
        Minimax::new(&game, slow).with_depth(3).search(&0, &limits),
        AlphaBeta::new(&game, slow).search(&0, &limits),
        AlphaBeta::new(&game, slow).with_threads(2).search(&0, &limits),
    ] {
        assert!(decision.is_ok_and(|decision| decision.best_move().is_some()
            && decision.stopped() == Some(StopReason::Time)));
    }
    assert_eq!(calls.load(Relaxed), 3);
    // A soft time alone allows three times as long, which that one call takes too.
    let soft = Limits::none().with_soft_time(Duration::from_millis(10));
    assert_eq!(
        AlphaBeta::new(&game, slow).search(&0, &soft).unwrap().stopped(),
        Some(StopReason::Time)
    );
    assert_eq!(calls.load(Relaxed), 4);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn a_time_limit_is_met_within_one_call_that_turns_slow() {
    let (game, limits) = (&Rules::new(bushy(200)), &Limits::none().with_time(TurnsSlow::LIMIT));
    let run = |threads: usize| {
        let calls = TurnsSlow::default();
        let slow: Estimate = &|_: &u64| {
            calls.call();
            0
        };
        let decision = match threads {
            0 => Minimax::new(game, slow).with_depth(50).search(&0, limits),
            _ => AlphaBeta::new(game, slow).with_threads(threads).search(&0, limits),
        };
        assert_eq!(decision.unwrap().stopped(), Some(StopReason::Time));
        assert!((1..=3 * threads.max(1)).contains(&calls.slow_calls()), "{threads}");
    };
    thread::scope(|scope| (0..3).for_each(|threads| drop(scope.spawn(move || run(threads)))));
}

#[test]
fn no_estimate_is_asked_for_after_a_cancel() {
    let game = &Rules::new(bushy(200));
    for (last_call, variant) in (1..500).flat_map(|call| (0..4).map(move |it| (call, it))) {
        let (token, calls) = (CancelToken::new(), AtomicU64::new(0));
        let limits = &Limits::none().with_cancel(token.clone());
        let estimate: Estimate = &|state: &u64| {
            if calls.fetch_add(1, Relaxed) + 1 == last_call {
                token.cancel();
            }
            game.0(*state).estimate
        };
        let engine = AlphaBeta::new(game, estimate);
        let decision = match variant {
            0 => Minimax::new(game, estimate).with_depth(50).search(&0, limits),
            1 => engine.with_quiescence(0).search(&0, limits),
            2 => engine.with_quiescence(2).search(&0, limits),
            _ => engine.with_selective_search(true).with_futility_margin(3).search(&0, limits),
        };
        assert_eq!(decision.unwrap().stopped(), Some(StopReason::Cancelled));
        assert_eq!(calls.load(Relaxed), last_call, "variant {variant}");
    }
}

#[test]
fn a_stopped_minimax_gives_the_best_move_that_it_finished() {
    let game = Rules::listed([
        Spot { estimate: 7, ..max(&[1, 2, 3]) },
        min(&[4]),
        min(&[5]),
        min(&[6]),
        end(1),
        end(2),
        end(3),
    ]);
    let decision = Engine::Minimax { is_pruning: false }
        .search(&game, None, &Limits::none().with_nodes(3))
        .unwrap();
    assert_eq!((decision.line(), decision.score().value(), decision.depth()), (&[2][..], 7, 0));
}

#[test]
fn the_stack_counts_against_the_memory_limit() {
    let (game, limits) =
        (Rules::new(|state| max(&[state + 1])), Limits::none().with_memory(8 << 20));
    for engine in ENGINES {
        let decision = engine.search(&game, None, &limits).unwrap();
        assert!(
            decision.stopped() == Some(StopReason::Memory)
                && decision.stats().peak_memory() <= 8 << 20
        );
    }
    assert_eq!(Solver::new(&game).solve(&0, &limits).unwrap().stopped(), Some(StopReason::Memory));
}

#[test]
fn a_table_grows_with_the_work_but_not_past_its_size_or_the_memory_limit() {
    let game = Rules::new(bushy(200));
    let peak = |solver: &mut Solver<&Rules>, limits: Limits| {
        let verdict = solver.solve(&0, &limits).unwrap();
        assert_eq!(verdict.stopped(), Some(StopReason::Nodes));
        verdict.stats().peak_memory()
    };
    let (little, much) = (Limits::none().with_nodes(100), Limits::none().with_nodes(100_000));
    let mut solver = Solver::new(&game);
    assert!(peak(&mut solver, little.clone()) < 200_000);
    assert!(peak(&mut solver, much.clone()) > 1 << 20);
    assert!(peak(&mut solver, much.clone().with_memory(400_000)) <= 400_000);
    solver.clear();
    assert!(peak(&mut solver, little) < 200_000);
    assert!(peak(&mut solver.with_table_size(70_000), much) < 300_000);
}

#[test]
fn the_solver_carries_on_from_its_table() {
    let game = Rules::new(bushy(13));
    let whole = Solver::new(&game).solve(&0, &Limits::none()).unwrap();
    let (mut solver, slice) =
        (Solver::new(&game), Limits::none().with_nodes(whole.stats().expanded() / 20));
    let verdicts = (0..30).map(|_| solver.solve(&0, &slice).unwrap().payoff());
    assert_eq!(verdicts.last(), Some(whole.payoff()));
    let cheap = Solver::new(&game).solve_outcome(&0, &Limits::none()).unwrap();
    assert!(
        cheap.outcome() == whole.outcome() && cheap.stats().expanded() < whole.stats().expanded()
    );
}

#[test]
fn progress_tells_of_each_depth_and_each_narrowing() {
    let (game, mut depths, mut ranges) = (Rules::new(bushy(7)), Vec::new(), Vec::new());
    let decision = game.alpha_beta().search_with(&0, &Limits::none(), |progress| {
        assert_eq!(progress.best_move(), progress.line().first());
        depths.extend(progress.is_improvement().then(|| (progress.depth(), progress.score())));
    });
    assert!(
        depths.iter().map(|&(depth, _)| depth).eq(1..=7)
            && depths[6].1 == decision.unwrap().score()
    );
    let verdict = Solver::new(&game)
        .solve_with(&0, &Limits::none(), |progress| ranges.push(progress.range()))
        .unwrap();
    assert!(
        ranges.is_sorted_by(
            |wide, narrow| wide.contains(narrow.start()) && wide.contains(narrow.end())
        )
    );
    assert_eq!(ranges.last(), Some(&verdict.range()));
}

#[test]
fn a_long_search_gives_signs_of_life() {
    let game = Rules::new(bushy(200));
    let run = |search: &dyn Fn(&Limits, &dyn Fn(bool)) -> Option<StopReason>| {
        let token = CancelToken::new();
        let stopped = search(&Limits::none().with_cancel(token.clone()), &|is_improvement| {
            if !is_improvement {
                token.cancel();
            }
        });
        assert_eq!(stopped, Some(StopReason::Cancelled));
    };
    run(&|limits, seen| {
        Minimax::new(&game, game.estimate())
            .search_with(&0, limits, |now| seen(now.is_improvement()))
            .unwrap()
            .stopped()
    });
    run(&|limits, seen| {
        game.alpha_beta()
            .search_with(&0, limits, |now| seen(now.is_improvement()))
            .unwrap()
            .stopped()
    });
    run(&|limits, seen| {
        game.alpha_beta()
            .analyse_with(&0, limits, |now| seen(now.is_improvement()))
            .unwrap()
            .stopped()
    });
    run(&|limits, seen| {
        Solver::new(&game)
            .with_threads(2)
            .solve_outcome_with(&0, limits, |now| seen(now.is_improvement()))
            .unwrap()
            .stopped()
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn a_panic_on_another_thread_reaches_the_caller() {
    let (caller, rule) = (thread::current().id(), Arc::new(bushy(200)));
    let game = Rules::new(move |state| {
        if thread::current().id() != caller {
            std::panic::resume_unwind(Box::new("from the rules"));
        }
        rule(state)
    });
    let searches: [&dyn Fn(); 2] =
        [&|| drop(game.alpha_beta().with_threads(2).search(&0, &Limits::none())), &|| {
            drop(Solver::new(&game).with_threads(2).solve(&0, &Limits::none()))
        }];
    for search in searches {
        assert_eq!(
            catch_unwind(AssertUnwindSafe(search)).unwrap_err().downcast_ref(),
            Some(&"from the rules")
        );
    }
}
