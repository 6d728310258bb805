//! The rows about problems. Every run checks its answer.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::process::Command;

use spielbaum::IdaStar;
use spielbaum::fifteen::{Board, PatternDatabase, PatternSize, Puzzle, Shape};

use crate::workloads::small;
use crate::workloads::tiles::{BOARD_2, Usual};
use crate::{data, print_row, race, seconds};

/// The boards, each with its optimal length.
fn korfs_hundred() -> Vec<([u8; 16], u32)> {
    let boards = data("fifteen/korf100.txt").into_iter().zip(data("fifteen/korf100.answers"));
    let read = |(board, answer): (Vec<String>, Vec<String>)| {
        (std::array::from_fn(|cell| board[cell + 1].parse().unwrap()), answer[1].parse().unwrap())
    };
    boards.map(read).collect()
}

pub fn memory() {
    let (ours, peers) = (peak_memory_of("least-cost"), peak_memory_of("astar"));
    print_row(
        "`LeastCost`, Manhattan, Korf's board 2: peak memory",
        format!("{ours:.0} MB"),
        format!("`pathfinding::astar` {peers:.0} MB"),
        format!("{:.2}", ours / peers),
    );
}

/// In MB, from a process that does nothing else.
fn peak_memory_of(work: &str) -> f64 {
    let output =
        Command::new(std::env::current_exe().unwrap()).args(["--peak-of", work]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap_or(f64::NAN)
}

pub fn print_peak_memory_of(work: &str) {
    let fifteen = Usual::new();
    match work {
        "least-cost" => drop(fifteen.least_cost(fifteen.state(BOARD_2))),
        "astar" => drop(fifteen.peer_astar(fifteen.state(BOARD_2))),
        _ => drop(tables(PatternSize::Large)),
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status
        .split("VmHWM:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next()?.parse::<f64>().ok());
    println!("{}", kibibytes.unwrap_or(f64::NAN) * 1024e-6);
}

fn tables(size: PatternSize) -> PatternDatabase {
    PatternDatabase::build(
        Board::blank_first(Shape::default()),
        size,
        |_| ControlFlow::Continue(()),
    )
    .unwrap()
}

/// Gives the time of the peer on board 2.
fn race_korfs_hundred(work: &str, tables: PatternDatabase) -> f64 {
    let (boards, fifteen) = (korfs_hundred(), Usual::new());
    let mut engine = IdaStar::new(Puzzle::new(tables.goal()), tables);
    let mut solve_all = || {
        for (tiles, length) in &boards {
            let board = Board::new(Shape::default(), tiles).unwrap();
            assert_eq!(
                engine.solve(&board, &crate::workloads::LIMITS).unwrap().lower_bound(),
                *length
            );
        }
    };
    let [ours, peers] = race(
        5,
        [&mut solve_all, &mut || {
            assert_eq!(fifteen.peer_idastar(fifteen.state(BOARD_2)).length, 55)
        }],
    );
    let peer = format!("`pathfinding::idastar` on board 2 alone {}", seconds(peers));
    print_row(work, seconds(ours), peer, format!("{:.2} of the time", ours / peers));
    peers
}

pub fn standard_tables() {
    race_korfs_hundred("All of Korf's 100, 6-6-3 tables", tables(PatternSize::Standard));
}

pub fn large_tables() {
    let mut built = None;
    let [ours] = race(1, [&mut || built = Some(tables(PatternSize::Large))]);
    let peers = race_korfs_hundred("All of Korf's 100, 7-8 tables", built.unwrap());
    let cost = format!("{}, {:.0} MB", seconds(ours), peak_memory_of("tables"));
    print_row(
        "… building them",
        cost,
        "the same".to_owned(),
        format!("{:.0}× the time", ours / peers),
    );
}

pub fn small_searches() {
    const RUNS: u32 = 100_000;
    let repeat =
        |solve: fn() -> u32| move || (0..RUNS).for_each(|_| assert_eq!(black_box(solve)(), 18));
    for (work, ours, peer_name, peer) in [
        (
            "A new `LeastCost` on ten nodes",
            small::least_cost as fn() -> u32,
            "astar",
            small::peer_astar as fn() -> u32,
        ),
        ("A new `IdaStar` on ten nodes", small::ida_star, "idastar", small::peer_idastar),
    ] {
        let [ours, peers] =
            race(9, [&mut repeat(ours), &mut repeat(peer)]).map(|time| time / f64::from(RUNS));
        let peer = format!("`pathfinding::{peer_name}` {}", seconds(peers));
        print_row(work, seconds(ours), peer, format!("{:.1}× the time", ours / peers));
    }
}
