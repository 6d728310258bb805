//! The library as WebAssembly: the tests of the engines, and what is different there.
// Each of the suite's modules also has helpers for those that are left out here.
#![allow(dead_code, unused_imports)]

#[macro_use]
extern crate web_tests;

#[path = "../suite/arena.rs"]
mod arena;
#[path = "../suite/games/mod.rs"]
mod games;
#[path = "../suite/paths/mod.rs"]
mod paths;
#[path = "../suite/seeded.rs"]
mod seeded;

use std::time::Duration;

use games::{Rules, Spot, alternating, dice, end};
use seeded::seeded;
use spielbaum::fifteen::{Board, Manhattan, PatternDatabase, PatternSize, Puzzle, TableError};
use spielbaum::{
    Bidirectional, Dijkstra, Expectimax, IdaStar, Limits, LiteralTree, Mcts, Minimax, Recording,
    Solver, Status, StopReason, Zero,
};

/// What the guide promises.
const PLIES: u64 = if cfg!(debug_assertions) { 200 } else { 400 };

/// How each engine that recurses ends on a game that is a single line.
fn ends_on_a_line(plies: u64) -> [Option<StopReason>; 7] {
    let line = |spot: fn(u64) -> Spot| {
        Rules::new(move |ply| if ply == plies { end(1) } else { spot(ply) })
    };
    let plain = line(|ply| alternating(ply, &[ply + 1]));
    let chance = line(|ply| if ply == 0 { alternating(0, &[1]) } else { dice(&[(ply + 1, 1.0)]) });
    // Each side gains by going on.
    let noisy = line(|ply| Spot {
        noisy: vec![ply + 1],
        estimate: if ply % 2 == 0 { -(ply as i32) } else { ply as i32 },
        ..alternating(ply, &[ply + 1])
    });
    let none = Limits::none();
    let decisions = [
        Minimax::new(&plain, Zero).search(&0, &none),
        plain.alpha_beta().search(&0, &none),
        plain.alpha_beta().with_selective_search(true).search(&0, &none),
        noisy.alpha_beta().with_depth(1).with_quiescence(u32::MAX).search(&0, &none),
    ];
    let [minimax, alpha_beta, selective, quiescence] =
        decisions.map(|decision| decision.unwrap().stopped());
    let [choices, chances] = [&plain, &chance]
        .map(|game| Expectimax::new(game, Zero).search(&0, &none).unwrap().stopped());
    let solver = Solver::new(&plain).solve(&0, &none).unwrap().stopped();
    [minimax, alpha_beta, selective, quiescence, choices, chances, solver]
}

#[test]
fn a_search_too_deep_for_the_stack_is_out_of_memory() {
    assert_eq!(ends_on_a_line(PLIES), [None; 7]);
    for plies in [PLIES + 10, 3000, 1_000_000] {
        assert_eq!(ends_on_a_line(plies), [Some(StopReason::Memory); 7], "{plies}");
    }
    let text = format!("{}1{}", "[".repeat(1000), "]".repeat(1000));
    let (decision, tree) = text.parse::<LiteralTree>().unwrap().record_minimax(Recording::new());
    assert_eq!(decision.stopped(), Some(StopReason::Memory));
    assert!(tree.diagram().to_svg().ends_with("</svg>\n"));
}

#[test]
fn every_engine_stops_at_a_time_limit() {
    let limits = Limits::none().with_time(Duration::from_millis(20));
    let game = Rules::new(|state| {
        let moves = [1, 2, 3].map(|branch| paths::scramble(state ^ branch << 60));
        Spot { estimate: (state % 19) as i32, ..alternating(state, &moves) }
    });
    // Only a proof is out of reach, and no line is too long for the stack.
    let wide = Rules::new(|state| {
        let (ply, scrambled) = (state & 0xff, |branch: u64| paths::scramble(state ^ branch << 60));
        let moves = [1, 2, 3].map(|branch| scrambled(branch) << 8 | (ply + 1));
        if ply == 100 { end((scrambled(0) % 3) as i32 - 1) } else { alternating(ply, &moves) }
    });
    let (goal, puzzle) = (Board::default(), Puzzle::default());
    let board: Board = "0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1".parse().unwrap();
    let mut stops = vec![
        game.alpha_beta().with_threads(2).search(&0, &limits).unwrap().stopped(),
        Minimax::new(&wide, Zero).search(&0, &limits).unwrap().stopped(),
        Solver::new(&wide).with_threads(2).solve(&0, &limits).unwrap().stopped(),
        Expectimax::new(&wide, Zero).search(&0, &limits).unwrap().stopped(),
        Mcts::new(&wide).with_threads(2).search(&0, &limits).unwrap().stopped(),
        Dijkstra::new(puzzle).explore([board], &limits).unwrap().stopped(),
    ];
    let meeting = Bidirectional::new(puzzle).solve(&board, &goal, &limits).unwrap().status();
    let others = paths::ENGINES.map(|engine| engine.solve(&paths::bushy(), &limits).unwrap());
    for status in others.iter().map(|report| report.status()).chain([meeting]) {
        stops.push(if let Status::Stopped(reason) = status { Some(reason) } else { None });
    }
    assert_eq!(stops, [Some(StopReason::Time); 17]);
}

#[test]
fn threads_fall_back_to_one() {
    let board: Board = "8 6 7/2 5 4/3 0 1".parse().unwrap();
    let goal = Board::blank_last(board.shape());
    let [one, all, eight] = [1, 0, 8].map(|threads| {
        let mut engine =
            IdaStar::new(Puzzle::new(goal), Manhattan::new(goal)).with_threads(threads);
        let report = engine.solve(&board, &Limits::none()).unwrap();
        (report.lower_bound(), report.stats().expanded(), format!("{engine:?}"))
    });
    assert_eq!((one.0, &all, &eight), (31, &one, &one));
}

#[test]
fn pattern_tables_work_but_files_are_an_error() {
    let board: Board = "8 6 7/2 5 4/3 0 1".parse().unwrap();
    let goal = Board::blank_last(board.shape());
    let tables = PatternDatabase::new(goal);
    assert!(matches!(tables.save("tables.bin"), Err(TableError::Io(_))));
    let loaded = PatternDatabase::load("tables.bin", goal, PatternSize::Standard);
    assert!(matches!(loaded, Err(TableError::Io(_))));
    let report = IdaStar::new(Puzzle::new(goal), tables).solve(&board, &Limits::none());
    assert_eq!(report.unwrap().lower_bound(), 31);
}
