//! Small games with known answers, each of which stands for a kind of fault.

use spielbaum::{AlphaBeta, Error, Game, Limits, Minimax, Outcome, Player, Solver, Zero};

use super::{ENGINES, Rules, Spot, alternating, end, max, min};

const NONE: Limits = Limits::none();

fn is_best_for_every_engine(game: &Rules, best: u64, payoff: i32) {
    for engine in ENGINES {
        let decision = engine.search(game, None, &NONE).unwrap();
        assert_eq!(
            (decision.best_move(), decision.score().value()),
            (Some(&best), payoff),
            "{engine:?}"
        );
        assert!(decision.is_exact() && decision.stopped().is_none());
    }
    for threads in [1, 3] {
        let verdict = Solver::new(game).with_threads(threads).solve(&0, &NONE).unwrap();
        assert_eq!((verdict.best_move(), verdict.payoff()), (Some(&best), Some(payoff)));
    }
}

#[test]
fn a_player_may_move_twice() {
    let game =
        Rules::listed([max(&[1, 2]), max(&[3, 4]), min(&[5, 6]), end(1), end(8), end(3), end(5)]);
    is_best_for_every_engine(&game, 1, 8);
}

#[test]
fn a_bound_is_not_taken_for_a_score() {
    let game = Rules::listed([max(&[1, 2]), min(&[3]), min(&[3, 4]), end(4), end(-9)]);
    is_best_for_every_engine(&game, 1, 4);
    for threads in [1, 2] {
        let analysis = game.alpha_beta().with_threads(threads).analyse(&0, &NONE).unwrap();
        let scores: Vec<_> = analysis
            .moves()
            .iter()
            .map(|scored| (*scored.mv(), scored.score().value(), scored.line()))
            .collect();
        assert_eq!(scores, [(1, 4, &[1, 3][..]), (2, -9, &[2, 4])]);
        assert_eq!(analysis.best_move(), Some(&1));
    }
}

fn transposed() -> Rules {
    Rules::listed([max(&[1, 2]), min(&[4, 3]), min(&[3]), max(&[5, 6]), end(3), end(4), end(9)])
}

#[test]
fn a_cut_off_is_not_stored_as_a_value() {
    is_best_for_every_engine(&transposed(), 2, 9);
}

#[test]
fn an_interrupted_engine_stays_right() {
    let game = transposed();
    for (nodes, threads) in (0..30).flat_map(|nodes| [(nodes, 1), (nodes, 2)]) {
        let limits = NONE.with_nodes(nodes);
        let (mut engine, mut solver) =
            (game.alpha_beta().with_threads(threads), Solver::new(&game).with_threads(threads));
        assert!(engine.search(&0, &limits).unwrap().best_move().is_some());
        assert!(solver.solve(&0, &limits).unwrap().range().contains(&9));
        assert_eq!(engine.search(&0, &NONE).unwrap().score().value(), 9);
        assert_eq!(solver.solve(&0, &NONE).unwrap().payoff(), Some(9));
    }
}

#[test]
fn a_game_that_is_over_has_no_move_and_its_true_payoff() {
    let (game, nothing) = (Rules::listed([end(-7)]), NONE.with_nodes(0).with_memory(0));
    for engine in ENGINES {
        let decision = engine.search(&game, Some(3), &nothing).unwrap();
        let score = decision.score();
        assert_eq!((decision.best_move(), score.value(), score.plies()), (None, -7, Some(0)));
        assert!(decision.is_exact() && decision.stopped().is_none());
    }
    let verdict = Solver::new(&game).solve(&0, &nothing).unwrap();
    assert_eq!(
        (verdict.best_move(), verdict.payoff(), verdict.outcome()),
        (None, Some(-7), Some(Outcome::Win(Player::Min)))
    );
    assert!(game.alpha_beta().analyse(&0, &nothing).unwrap().best().is_none());
}

#[test]
fn the_most_extreme_numbers_do_not_overflow() {
    let leaves = [end(i32::MIN), end(i32::MAX), end(i32::MAX - 1), end(i32::MIN + 1)];
    for (root, best, payoff) in [
        (max(&[1, 3, 2]), 2, i32::MAX),
        (min(&[2, 4, 1]), 1, i32::MIN),
        (max(&[1]), 1, i32::MIN),
        (min(&[2]), 2, i32::MAX),
    ] {
        is_best_for_every_engine(&Rules::listed([&[root][..], &leaves].concat()), best, payoff);
    }
    let guess = |estimate| Spot { estimate, ..max(&[3]) };
    for (root, best, value) in
        [(min(&[2, 1]), 1, i32::MIN), (max(&[1, 2]), 2, i32::MAX), (max(&[2, 3]), 3, 1)]
    {
        let game = Rules::listed([root, guess(i32::MIN), guess(i32::MAX), end(1)]);
        for engine in ENGINES {
            let decision = engine.search(&game, Some(1), &NONE).unwrap();
            assert_eq!((decision.best_move(), decision.score().value()), (Some(&best), value));
            assert_eq!(decision.score().winner().is_some(), best == 3);
        }
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a deep stack")]
fn depth_has_no_cap() {
    for plies in [300, 50_000] {
        let game =
            Rules::new(
                move |state| if state == plies { end(1) } else { alternating(state, &[state + 1]) },
            );
        is_best_for_every_engine(&game, 1, 1);
        for engine in ENGINES {
            let decision = engine.search(&game, None, &NONE).unwrap();
            assert_eq!(
                (decision.score().plies(), decision.line().len()),
                (Some(plies as u32), plies as usize)
            );
            assert!(decision.stats().expanded() < 40 * plies, "{engine:?}: {}", decision.stats());
        }
    }
}

#[test]
fn moves_have_no_cap() {
    let moves: Vec<u64> = (1..=100_000).collect();
    let game = Rules::new(
        move |state| if state == 0 { max(&moves) } else { end(i32::from(state == 99_999)) },
    );
    is_best_for_every_engine(&game, 99_999, 1);
}

#[test]
fn a_position_with_no_moves_and_no_payoff_is_an_error() {
    for (game, depth) in [
        (Rules::listed([max(&[])]), 0),
        (Rules::listed([max(&[1, 2]), min(&[3]), min(&[]), end(0)]), 1),
    ] {
        let is_no_moves = |error| matches!(error, Error::NoMoves { ply, .. } if ply == depth);
        for engine in ENGINES {
            assert!(is_no_moves(engine.search(&game, None, &NONE).unwrap_err()));
        }
        assert!(is_no_moves(game.alpha_beta().analyse(&0, &NONE).unwrap_err()));
        assert!(is_no_moves(Solver::new(&game).solve(&0, &NONE).unwrap_err()));
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a deep stack")]
fn the_solver_does_not_hang_on_a_circle() {
    for (length, threads) in [(2, 1), (1000, 1), (2, 3)] {
        let game = Rules::new(move |state| alternating(state, &[(state + 1) % length]));
        let error = Solver::new(&game).with_threads(threads).solve(&0, &NONE).unwrap_err();
        assert!(error == Error::EndlessGame && error.to_string().contains("circle"));
    }
    let way_out = Rules::listed([alternating(0, &[1, 2]), alternating(1, &[0]), end(1)]);
    assert_eq!(Solver::new(&way_out).solve(&0, &NONE).unwrap().payoff(), Some(1));
}

#[test]
fn a_payoff_range_that_the_solver_disproves_is_an_error() {
    for range in [5..=9, -9..=-5] {
        let game = Rules::listed([Spot { range, ..max(&[1]) }, end(2)]);
        assert_eq!(Solver::new(&game).solve(&0, &NONE), Err(Error::WrongPayoffRange));
    }
}

#[test]
fn a_reference_to_a_game_forwards_every_method() {
    fn provided<G: Game<State = u64, Move = u64>>(game: G) -> [Vec<u64>; 3] {
        assert_eq!(game.payoff_range(&0), 2..=3);
        [
            game.legal_moves(&0),
            game.candidate_moves(&0).into_iter().collect(),
            game.noisy_moves(&0).into_iter().collect(),
        ]
    }
    let game = Rules::listed([Spot {
        candidates: Some(vec![1]),
        noisy: vec![2],
        range: 2..=3,
        ..max(&[1, 2])
    }]);
    assert_eq!(provided(&game), [vec![1, 2], vec![1], vec![2]]);
}

/// A single line of 200 plies, whose positions are far larger than a usual stack frame.
struct Bulky;

impl Game for Bulky {
    type State = [u8; 30_000];
    type Move = ();

    fn to_move(&self, _: &Self::State) -> Player {
        Player::Max
    }

    fn moves(&self, _: &Self::State) -> impl IntoIterator<Item = ()> {
        [()]
    }

    fn play(&self, state: &Self::State, (): &()) -> Self::State {
        [state[0] + 1; 30_000]
    }

    fn payoff(&self, state: &Self::State) -> Option<i32> {
        (state[0] == 200).then_some(1)
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn large_positions_do_not_overflow_a_small_stack() {
    let search = || {
        let start = Box::new([0; 30_000]);
        let decisions = [
            Minimax::new(Bulky, Zero).search(&start, &NONE),
            AlphaBeta::new(Bulky, Zero).search(&start, &NONE),
        ];
        assert_eq!(decisions.map(|decision| decision.unwrap().score().plies()), [Some(200); 2]);
        let outcome = Solver::new(Bulky).solve(&start, &NONE).unwrap().outcome();
        assert_eq!(outcome.unwrap().to_string(), "Max wins");
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(search).unwrap().join().unwrap();
}
