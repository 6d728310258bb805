//! The rows about problems. Every run checks its answer.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::process::Command;

use spielbaum::fifteen::{Board, PatternDatabase, PatternSize, Puzzle, Shape};
use spielbaum::{IdaStar, Limits};

use crate::workloads::grid::Grid;
use crate::workloads::small;
use crate::workloads::tiles::{BOARD_2, Fifteen, Usual};
use crate::{data, print_row, print_speed_up, race, seconds};

/// The boards, each with its optimal length.
fn korfs_hundred() -> Vec<([u8; 16], u32)> {
    let boards = data("fifteen/korf100.txt").into_iter().zip(data("fifteen/korf100.answers"));
    let read = |(board, answer): (Vec<String>, Vec<String>)| {
        (std::array::from_fn(|cell| board[cell + 1].parse().unwrap()), answer[1].parse().unwrap())
    };
    boards.map(read).collect()
}

pub fn ida_star() {
    race_ida_star("`IdaStar`, Manhattan, Korf's board 2", &Usual::new());
    race_ida_star("… with the distance carried in the state", &Fifteen::<true>::new());
}

fn race_ida_star<const CARRIES: bool>(work: &str, fifteen: &Fifteen<CARRIES>) {
    let (start, mut ours, mut peers) = (fifteen.state(BOARD_2), None, None);
    let times = race(
        7,
        [&mut || ours = Some(fifteen.ida_star(start, 1)), &mut || {
            peers = Some(fifteen.peer_idastar(start))
        }],
    );
    let (ours, peers) = (ours.unwrap(), peers.unwrap());
    assert_eq!((ours.length, peers.length), (55, 55));
    let (ours, peers) =
        (ours.expanded as f64 / times[0] / 1e6, peers.expanded as f64 / times[1] / 1e6);
    print_row(
        work,
        format!("{ours:.1} M expansions/s"),
        format!("`pathfinding::idastar` {peers:.1} M/s"),
        format!("{:.1}× the nodes a second", ours / peers),
        "7×",
    );
}

pub fn least_cost() {
    let fifteen = Usual::new();
    let start = fifteen.state(BOARD_2);
    let times = race(
        3,
        [&mut || assert_eq!(fifteen.least_cost(start).length, 55), &mut || {
            assert_eq!(fifteen.peer_astar(start).length, 55)
        }],
    );
    print_speed_up("`LeastCost`, Manhattan, Korf's board 2", times, "`pathfinding::astar`", "5×");
    let (ours, peers) = (peak_memory_of("least-cost"), peak_memory_of("astar"));
    print_row(
        "… its peak memory",
        format!("{ours:.0} MB"),
        format!("{peers:.0} MB"),
        format!("{:.2}", ours / peers),
        "0.5",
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

pub fn grids() {
    let grid = Grid::new();
    let (whole, float) = (grid.peer_whole(), grid.peer_float());
    let times = race(
        9,
        [&mut || assert_eq!(grid.least_cost_whole(), whole), &mut || {
            assert_eq!(grid.peer_whole(), whole)
        }],
    );
    print_speed_up(
        "`LeastCost`, 1024² grid with walls, `u32`",
        times,
        "`pathfinding::astar`",
        "1.5×",
    );
    let times = race(
        9,
        [&mut || assert!((grid.least_cost_float() - float).abs() < 1e-6), &mut || {
            assert_eq!(grid.peer_float(), float)
        }],
    );
    print_speed_up("… with diagonal steps, `f64`", times, "`pathfinding::astar`", "1.5×");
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
fn race_korfs_hundred(work: &str, tables: PatternDatabase, target: &str) -> f64 {
    let (boards, fifteen) = (korfs_hundred(), Usual::new());
    let mut engine = IdaStar::new(Puzzle::new(tables.goal()), tables);
    let mut solve_all = || {
        for (tiles, length) in &boards {
            let board = Board::new(Shape::default(), tiles).unwrap();
            assert_eq!(engine.solve(&board, &Limits::none()).unwrap().lower_bound(), *length);
        }
    };
    let [ours, peers] = race(
        5,
        [&mut solve_all, &mut || {
            assert_eq!(fifteen.peer_idastar(fifteen.state(BOARD_2)).length, 55)
        }],
    );
    let peer = format!("`pathfinding::idastar` on board 2 alone {}", seconds(peers));
    print_row(work, seconds(ours), peer, format!("{:.2} of the time", ours / peers), target);
    peers
}

pub fn standard_tables() {
    race_korfs_hundred("All of Korf's 100, 6-6-3 tables", tables(PatternSize::Standard), "0.8");
}

pub fn large_tables() {
    let mut built = None;
    let [ours] = race(1, [&mut || built = Some(tables(PatternSize::Large))]);
    let peers = race_korfs_hundred("All of Korf's 100, 7-8 tables", built.unwrap(), "0.33");
    let cost = format!("{}, {:.0} MB", seconds(ours), peak_memory_of("tables"));
    print_row(
        "… building them",
        cost,
        "the same".to_owned(),
        format!("{:.0}× the time", ours / peers),
        "40×, 2 GB",
    );
}

pub fn threads() {
    let (boards, fifteen) = (korfs_hundred(), Usual::new());
    let solve_ten = |threads| {
        for &(tiles, length) in &boards[..10] {
            assert_eq!(fifteen.ida_star(fifteen.state(tiles), threads).length, length);
        }
    };
    let times = race(1, [&mut || solve_ten(2), &mut || solve_ten(1)]);
    print_speed_up(
        "`IdaStar` on two threads, Manhattan, Korf's first ten",
        times,
        "one thread",
        "1.7×",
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
        print_row(work, seconds(ours), peer, format!("{:.1}× the time", ours / peers), "2×");
    }
}
