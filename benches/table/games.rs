//! The rows about games. Every run checks its answer.

#[path = "../../examples/connect_four/rules.rs"]
#[allow(dead_code)]
mod rules;

use std::time::{Duration, Instant};

use minimax::IterativeOptions;
use rules::{ConnectFour, Position};
use spielbaum::{Game, Player, Solver};

use crate::workloads::connect_four::{alpha_beta, openings, peer, play_match, tuned_peer_options};
use crate::{data, print_row, print_speed_up, race};

/// The time of the solving alone, from a cleared table.
fn time_solver(lines: &[Vec<String>], threads: usize) -> f64 {
    let mut solver = Solver::new(ConnectFour).with_threads(threads);
    let started = Instant::now();
    for line in lines {
        let position = line[0].bytes().fold(Position::default(), |position, digit| {
            ConnectFour.play(&position, &(digit - b'1'))
        });
        solver.clear();
        let payoff = solver.solve(&position, &crate::workloads::LIMITS).unwrap().payoff().unwrap();
        assert_eq!(position.for_max(payoff).to_string(), line[1]);
    }
    started.elapsed().as_secs_f64()
}

pub fn threads() {
    let lines = &data("connect4/Test_L1_R2")[..100];
    let times = [time_solver(lines, 2), time_solver(lines, 1)];
    print_speed_up("`Solver` on two threads, the first 100 of `Test_L1_R2`", times, "one thread");
}

pub fn fixed_depth() {
    let scores =
        |score: &dyn Fn(_) -> Option<i32>| openings().into_iter().map(score).collect::<Vec<_>>();
    let (mut ours, mut plain, mut tuned) = (Vec::new(), Vec::new(), Vec::new());
    let [our_time, plain_time, tuned_time] = race(
        2,
        [
            &mut || ours = scores(&|board| alpha_beta(board, 14)),
            &mut || plain = scores(&|board| peer(board, 14, IterativeOptions::new())),
            &mut || tuned = scores(&|board| peer(board, 14, tuned_peer_options())),
        ],
    );
    assert!(ours == plain && ours == tuned, "the scores differ:\n{ours:?}\n{plain:?}\n{tuned:?}");
    let work = "`AlphaBeta` to depth 14, 49 Connect Four openings";
    print_speed_up(work, [our_time, plain_time], "`minimax`, default options,");
    print_speed_up("… the same", [our_time, tuned_time], "`minimax`, tuned,");
}

pub fn equal_time() {
    let games =
        openings().into_iter().flat_map(|board| [(board, Player::Max), (board, Player::Min)]);
    let points: f64 = games
        .map(|(board, side)| {
            play_match(board, side, Duration::from_millis(20), IterativeOptions::new())
        })
        .sum();
    let work = "`AlphaBeta` at 20 ms a move, both colours of each opening";
    let share = format!("{:.0}% of the points", points / 0.98);
    print_row(
        work,
        format!("{points} points"),
        format!("`minimax`, default options, {}", 98.0 - points),
        share,
    );
}
