//! Counts that are pinned, so that a loss of pruning or a leak in the count of memory shows without
//! timing anything. A change that lowers them may move the pins.

use std::ops::RangeInclusive;
use std::time::Duration;

use spielbaum::{AlphaBeta, CancelToken, Limits, Minimax, Player, Solver, Stats};

use super::{Rules, Spot, end, turn};
use crate::paths::scramble;

/// A game of `plies` with up to `width` positions at each, so that lines often meet. The low byte
/// of a position is its ply, and its estimate drifts with the rest.
pub fn lattice(plies: u64, moves: u64, width: u64) -> Rules {
    Rules::new(move |state| {
        let (ply, place) = (state & 0xff, state >> 8);
        let value = (place % width) as i32 - width as i32 / 2 + (scramble(state) % 5) as i32 - 2;
        let step = |mv: u64| place + width + scramble(state ^ mv << 56) % 41 - 20;
        let start = if ply == 0 { width / 2 } else { 0 };
        let moves: Vec<_> =
            (0..moves).map(|mv| ((step(mv) + start) % width) << 8 | (ply + 1)).collect();
        let (to_move, reach) =
            ([Player::Max, Player::Min][ply as usize % 2], 24 * (plies - ply) as i32);
        let (range, noisy) = (value - reach..=value + reach, moves[..1].to_vec());
        match ply {
            0 => turn(to_move, &moves),
            _ if ply == plies => end(value),
            _ => Spot { estimate: value, range, noisy, ..turn(to_move, &moves) },
        }
    })
}

fn counts(stats: &Stats) -> [u64; 2] {
    [stats.expanded(), stats.generated()]
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs 64-bit hashes")]
fn alpha_beta_makes_so_many_nodes() {
    let (narrow, wide, none) = (lattice(14, 4, 1000), lattice(10, 14, 1000), Limits::none());
    let search = |mut engine: AlphaBeta<_, _>| counts(engine.search(&0, &none).unwrap().stats());
    let mut reused = narrow.alpha_beta().with_depth(7);
    let to_depth = |plies| narrow.alpha_beta().with_depth(plies);
    let analysis = reused.analyse(&0, &none.clone().with_nodes(1 << 30)).unwrap();
    let rows = [
        ("to the end", search(narrow.alpha_beta()), [5885, 15817]),
        ("to depth 7", search(to_depth(7)), [334, 900]),
        ("with no table", search(to_depth(7).with_table_size(0)), [546, 1424]),
        ("with quiescence", search(to_depth(5).with_quiescence(2)), [155, 335]),
        ("with repetition draws", search(to_depth(7).with_repetition_draws(true)), [291, 810]),
        ("with enough moves for killers", search(wide.alpha_beta().with_depth(5)), [391, 2287]),
        ("an analysis under a limit", counts(analysis.stats()), [659, 1651]),
        ("a search after that", search(reused), [48, 165]),
    ];
    assert_eq!(
        rows.map(|(name, found, _)| (name, found)),
        rows.map(|(name, _, pinned)| (name, pinned))
    );
}

#[test]
fn a_limit_that_is_not_reached_changes_no_count() {
    let game = lattice(14, 4, 1000);
    let limits = Limits::none().with_nodes(1 << 30).with_cancel(CancelToken::new());
    let found = [Limits::none(), limits.with_time(Duration::from_secs(3600))].map(|limits| {
        let decision = game.alpha_beta().with_depth(7).search(&0, &limits).unwrap();
        (counts(decision.stats()), counts(Solver::new(&game).solve(&0, &limits).unwrap().stats()))
    });
    assert_eq!(found[0], found[1]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs 64-bit hashes")]
fn the_solver_makes_so_many_nodes() {
    let (game, none) = (lattice(18, 4, 100_000), Limits::none());
    let mut solver = Solver::new(&game);
    let mut small = Solver::new(&game).with_table_size(1 << 14);
    let verdicts = [
        solver.solve_outcome(&0, &none),
        solver.solve(&0, &none),
        solver.solve(&0, &none),
        solver.solve(&game.0(0).moves[1], &none),
        small.solve(&0, &none),
    ];
    assert_eq!(
        verdicts.map(|verdict| counts(verdict.unwrap().stats())),
        [[1084, 4029], [2322, 8886], [0, 0], [0, 0], [3406, 12915]],
        "the outcome; the pay-off; the same again; a child; afresh, with a small table"
    );
}

#[test]
fn the_solver_closes_in_on_a_pay_off_from_either_side() {
    let narrowings = |payoff: i32, range: RangeInclusive<i32>| {
        // One move for each lower pay-off, so that no probe proves more than it asks.
        let moves: Vec<u64> = (1..=200).collect();
        let game = Rules::new(move |state| match state {
            0 => Spot { range: range.clone(), ..turn(Player::Max, &moves) },
            _ => end(payoff - 200 + state as i32),
        });
        let mut count = 0;
        let game = if payoff < 0 { game } else { game.mirrored() };
        let verdict = Solver::new(&game).solve_with(&0, &Limits::none(), |progress| {
            count += u32::from(progress.is_improvement() && progress.best_move().is_some());
        });
        assert_eq!(verdict.unwrap().payoff(), Some(-payoff.abs()));
        count
    };
    let unknown = || i32::MIN..=i32::MAX;
    let found = [narrowings(100, unknown()), narrowings(100, -20..=150), narrowings(-3, -99..=99)];
    assert_eq!(found, [16, 16, 3], "searches: with no range, far from a draw, and near one");
}

#[test]
fn a_cleared_or_cloned_engine_starts_afresh_with_the_same_options() {
    let (game, none) = (lattice(14, 4, 1000), Limits::none());
    macro_rules! starts_afresh {
        ($engine:expr, $call:ident) => {
            let mut engine = $engine.with_table_size(1 << 14);
            let first = counts(engine.$call(&0, &none).unwrap().stats());
            assert_eq!(counts(engine.clone().$call(&0, &none).unwrap().stats()), first);
            assert!(counts(engine.$call(&0, &none).unwrap().stats()) < first);
            engine.clear();
            assert_eq!(counts(engine.$call(&0, &none).unwrap().stats()), first);
            assert!(format!("{engine:?}").contains("table_size: 16384"));
        };
    }
    starts_afresh!(game.alpha_beta().with_depth(9), search);
    starts_afresh!(Solver::new(&game), solve);
}

#[test]
fn a_long_search_gives_back_all_that_it_claims() {
    let (game, limits) =
        (lattice(200, 4, 1000), Limits::none().with_memory(1 << 20).with_nodes(20_000));
    let mut engine = game.alpha_beta().with_repetition_draws(true).with_table_size(0);
    let peak = engine.search(&0, &limits).unwrap().stats().peak_memory();
    assert!(peak < 100_000, "{peak}");
}

#[test]
fn results_print_what_was_proved() {
    let (game, nodes) = (lattice(2, 3, 1000), |nodes| Limits::none().with_nodes(nodes));
    let mut minimax = Minimax::new(&game, game.estimate());
    let mut solver = Solver::new(&game);
    let found = [
        minimax.search(&0, &nodes(0)).unwrap().to_string(),
        minimax.search(&0, &nodes(9)).unwrap().to_string(),
        minimax.with_depth(1).search(&0, &nodes(9)).unwrap().to_string(),
        solver.solve(&0, &nodes(0)).unwrap().to_string(),
        solver.solve_outcome(&0, &nodes(99)).unwrap().to_string(),
        solver.solve(&0, &nodes(99)).unwrap().to_string(),
        solver.solve(&game.0(0).moves[0], &nodes(0)).unwrap().to_string(),
    ];
    assert_eq!(
        found,
        [
            "0 at depth 0, stopped (out of nodes)",
            "Min wins by 4 in 2 plies, exact",
            "+17 at depth 1",
            "pay-off unknown, stopped (out of nodes)",
            "pay-off at most -4",
            "pay-off -4",
            "pay-off from -44 to -31, stopped (out of nodes)"
        ]
    );
}
