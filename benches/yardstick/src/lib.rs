//! A user's programs on spielbaum, each beside the search that they would otherwise write or pick.
pub mod arena;
pub mod chess;
pub mod chess_by_hand;
pub mod chess_rules;
pub mod connect_four;
pub mod hex;
pub mod othello_by_hand;
pub mod othello_rules;
pub mod tiles;

use spielbaum::{CancelToken, Limits};
use std::time::{Duration, Instant};

/// The first argument. It picks the boards, queries and openings.
pub fn seed() -> u64 {
    std::env::args().nth(1).map_or(1, |seed| seed.parse().expect("a seed"))
}

/// The second argument: how many openings a match has.
pub fn openings(default: usize) -> usize {
    std::env::args().nth(2).map_or(default, |count| count.parse().expect("a number of openings"))
}

pub fn data(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/{name}",
        std::env::var("SPIELBAUM_DATA").expect("SPIELBAUM_DATA should name the data folder")
    ))
    .expect(name)
}

/// Limits that are never reached. Real programs set some, so every row does.
pub fn limits() -> Limits {
    Limits::none()
        .with_time(Duration::from_secs(3600))
        .with_memory(12 << 30)
        .with_cancel(CancelToken::new())
}

/// The best seconds of each side, taking turns. All sides must give the same answer.
pub fn race<const N: usize>(rounds: u32, mut sides: [&mut dyn FnMut() -> u64; N]) -> [f64; N] {
    let (mut best, mut answer) = ([f64::MAX; N], None);
    for _ in 0..rounds {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            let began = Instant::now();
            let found = side();
            *best = best.min(began.elapsed().as_secs_f64());
            assert_eq!(found, *answer.get_or_insert(found), "the answers differ");
        }
    }
    best
}

/// Prints the row's figure, and exits with 0 if its target is met.
pub fn finish(is_met: bool, figure: String) -> ! {
    println!("{figure}");
    std::process::exit(i32::from(!is_met))
}
