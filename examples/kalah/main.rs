//! Kalah, a game of extra turns and margins: play against the engine, or solve the start exactly.
//! The game is in `rules.rs`.

#[path = "../common/mod.rs"]
mod common;
mod rules;
mod solving;

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, value_parser};
use common::cli::{self, Exit, Fallible};
use common::input::quoted;
use common::play::{Match, Playable, Turns, Words};
use indicatif::HumanCount;
use rules::{Kalah, MAX_HOLES, MAX_SEEDS, Position};
use serde_json::json;
use solving::SolversKalah;
use spielbaum::{AlphaBeta, Solver};

/// Plays Kalah against you, or finds the first player's margin with best play.
///
/// Sowing skips the other's store. Ending in your own store moves again. Ending in your own empty
/// pit captures it and the pit opposite. When a side is empty, each keeps their own seeds.
#[derive(Parser)]
#[command(name = "kalah", allow_negative_numbers = true)]
struct Options {
    /// Pits on each side
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u8).range(1..=MAX_HOLES as i64))]
    holes: u8,

    /// Seeds in each pit at the start
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=i64::from(MAX_SEEDS)))]
    seeds: u8,

    /// Find the first player's margin
    #[arg(long)]
    solve: bool,

    /// Print the margin as JSON
    #[arg(long, requires = "solve")]
    json: bool,

    /// When you move
    #[arg(long, value_enum, default_value = "first", conflicts_with = "solve")]
    play: Turns,

    /// Think this long for each move [default: 1], or at most this long to solve
    #[arg(long, value_name = "SECONDS", value_parser = cli::parse_seconds)]
    time_limit: Option<Duration>,

    /// Threads to think with; 0 for one on each core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = cli::parse_threads)]
    threads: usize,
}

fn main() -> ExitCode {
    cli::main(|| {
        let options = Options::parse();
        let kalah = Kalah { holes: options.holes.into() };
        if options.solve {
            return solve(kalah, &options);
        }
        let engine = AlphaBeta::new(kalah, Position::lead).with_threads(options.threads);
        let limits = cli::time_limit(options.time_limit.or(Some(Duration::from_secs(1))));
        let game = Match { engine, limits, handicap: None };
        game.play(kalah.start(options.seeds), options.play.player(), &mut Words::default())?;
        Ok(Exit::Solved)
    })
}

fn solve(kalah: Kalah, options: &Options) -> Fallible<Exit> {
    let limits = cli::time_limit(options.time_limit).with_cancel(cli::cancel_on_interrupt()?);
    // Knowing the last 3/8 of the seeds is a good trade between filling the endings and searching.
    let game = SolversKalah::new(kalah, 2 * kalah.holes * usize::from(options.seeds) * 3 / 8);
    let mut solver = Solver::new(game).with_threads(options.threads).with_table_size(1 << 30);
    let spinner = cli::spinner();
    let verdict = solver.solve_with(&kalah.start(options.seeds), &limits, |progress| {
        let range = progress.range();
        let nodes = HumanCount(progress.stats().expanded());
        spinner.set_message(format!("the margin is in {range:?}, {nodes} nodes (Ctrl-C stops)"));
    })?;
    drop(spinner);

    let (lowest, highest) = verdict.range().into_inner();
    let best = verdict.best_move().map_or(0, |pit| pit + 1);
    let stats = verdict.stats();
    match verdict.stopped() {
        _ if options.json => say!(
            "{}",
            json!({
                "holes": options.holes,
                "seeds": options.seeds,
                "margin": verdict.payoff(),
                "range": [lowest, highest],
                "best": best,
                "expanded": stats.expanded(),
                "seconds": stats.elapsed().as_secs_f64(),
            })
        ),
        None => say!("The first player's margin is {lowest}, starting with pit {best} ({stats})."),
        Some(reason) => {
            say!("Stopped ({reason}): the margin is from {lowest} to {highest} ({stats}).")
        }
    }
    Ok(if verdict.stopped().is_none() { Exit::Solved } else { Exit::NotSolved })
}

impl Playable for Kalah {
    const SIDES: [&str; 2] = ["South", "North"];
    const MOVE_WORD: &str = "a pit's number";

    fn draw(&self, position: &Position) -> String {
        let row = |cell: &dyn Fn(usize) -> String| (0..self.holes).map(cell).collect::<String>();
        let Position { pits: [south, north], stores, .. } = position;
        [
            format!("North {}", row(&|place| format!("{:>4} ", self.holes - place))),
            format!("      {}", row(&|place| format!(" [{:>2}]", north[self.holes - 1 - place]))),
            format!("[{:>3}] {} [{:>3}]", stores[1], row(&|_| " ".repeat(5)), stores[0]),
            format!("      {}", row(&|pit| format!(" [{:>2}]", south[pit]))),
            format!("      {} South", row(&|pit| format!("{:>4} ", pit + 1))),
        ]
        .join("\n")
    }

    fn name_of(&self, pit: usize) -> String {
        (pit + 1).to_string()
    }

    fn read_move(&self, position: &Position, word: &str) -> Result<usize, String> {
        match word.parse::<usize>().ok().filter(|number| (1..=self.holes).contains(number)) {
            Some(number) if position.own_pits()[number - 1] > 0 => Ok(number - 1),
            Some(number) => Err(format!("pit {number} is empty")),
            None => Err(format!("{} is not a pit from 1 to {}", quoted(word), self.holes)),
        }
    }

    fn margin(payoff: i32) -> String {
        format!(" by {}", payoff.unsigned_abs())
    }
}
