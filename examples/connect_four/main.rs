//! Connect Four: play against the engine, or solve positions exactly. The game is in `rules.rs`.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::input::{self, quoted};
use common::play::{Match, Playable, Turns, Words};
use rules::{ConnectFour, HEIGHT, Position, WIDTH};
use spielbaum::{AlphaBeta, Game, Solver};

/// Plays Connect Four against you, or solves positions exactly.
#[derive(Parser)]
#[command(name = "connect_four", allow_negative_numbers = true)]
struct Options {
    /// Solve a position a line, from a file or from stdin for `-`, and print `moves score`.
    ///
    /// A position is the columns played, from 1 to 7; anything after the first word is ignored,
    /// and `#` starts a comment. The score is for the side to move: 0 for a draw, else 22 minus the
    /// winner's stones, and negative for a loss.
    #[arg(long, value_name = "FILE")]
    solve: Option<PathBuf>,

    /// When you move
    #[arg(long, value_enum, default_value = "first", conflicts_with = "solve")]
    play: Turns,

    /// Think this long for each move [default: 1], or at most this long for each position
    #[arg(long, value_name = "SECONDS", value_parser = cli::parse_seconds)]
    time_limit: Option<Duration>,

    /// Threads to think with; 0 for one on each core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = cli::parse_threads)]
    threads: usize,
}

/// After this many bad lines a file is surely something else.
const MAX_ERRORS: usize = 10_000;

fn main() -> ExitCode {
    cli::main(|| {
        let options = Options::parse();
        if let Some(path) = &options.solve {
            return solve_all(path, &options);
        }
        let engine = AlphaBeta::new(ConnectFour, Position::estimate).with_threads(options.threads);
        let limits = cli::time_limit(options.time_limit.or(Some(Duration::from_secs(1))));
        let game = Match { engine, limits, handicap: None };
        game.play(Position::default(), options.play.player(), &mut Words::default())?;
        Ok(Exit::Solved)
    })
}

fn solve_all(path: &Path, options: &Options) -> Fallible<Exit> {
    let mut solver = Solver::new(ConnectFour).with_threads(options.threads);
    let mut worst = Exit::Solved;
    let mut errors = 0;
    let text = input::read_text(path)?;
    let first_words = input::numbered_lines(&text).filter_map(|(number, line)| {
        Some((number, line.split('#').next()?.split_whitespace().next()?))
    });
    if first_words.clone().next().is_none() {
        return Err("there is no position in the input".into());
    }
    for (number, moves) in first_words {
        let position = match position_after(moves) {
            Ok(position) => position,
            Err(_) if errors == MAX_ERRORS => {
                return Err(format!("the rest was not read, after {MAX_ERRORS} bad lines").into());
            }
            Err(reason) => {
                errors += 1;
                worst = cli::complain(format!("line {number}: {}: {reason}", quoted(moves)));
                continue;
            }
        };
        // Unrelated positions share next to nothing, and a small table is a faster one.
        solver.clear();
        let verdict = solver.solve(&position, &cli::time_limit(options.time_limit))?;
        if let Some(payoff) = verdict.payoff() {
            say!("{moves} {}", position.for_max(payoff));
        } else {
            let ends =
                [*verdict.range().start(), *verdict.range().end()].map(|end| position.for_max(end));
            say!("{moves} {}..{}", ends[0].min(ends[1]), ends[0].max(ends[1]));
            worst = worst.max(Exit::NotSolved);
        }
    }
    Ok(worst)
}

fn position_after(moves: &str) -> Result<Position, String> {
    let mut digits = (1..).zip(moves.split_inclusive(|_| true));
    digits.try_fold(Position::default(), |position, (number, digit)| {
        let column = ConnectFour
            .read_move(&position, digit)
            .map_err(|why| format!("at move {number}, {why}"))?;
        Ok(ConnectFour.play(&position, &column))
    })
}

impl Playable for ConnectFour {
    const SIDES: [&str; 2] = ["X", "O"];
    const MOVE_WORD: &str = "a column from 1 to 7";

    fn draw(&self, position: &Position) -> String {
        let stone = |column, row| position.stone_at(column, row).map_or(".", Self::side);
        let row = |row| {
            (0..WIDTH).map(|column| format!(" {}", stone(column, row))).collect::<String>() + "\n"
        };
        (0..HEIGHT).rev().map(row).collect::<String>() + " 1 2 3 4 5 6 7"
    }

    fn name_of(&self, column: u8) -> String {
        (column + 1).to_string()
    }

    fn read_move(&self, position: &Position, word: &str) -> Result<u8, String> {
        match word.parse() {
            Ok(1..=WIDTH) if self.payoff(position).is_some() => {
                Err("the game is already over".to_owned())
            }
            Ok(number @ 1..=WIDTH) if position.has_room(number - 1) => Ok(number - 1),
            Ok(1..=WIDTH) => Err(format!("column {word} is full")),
            _ => Err(format!("{} is not a column from 1 to 7", quoted(word))),
        }
    }
}
