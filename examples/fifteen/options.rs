use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use spielbaum::fifteen::{Board, Shape};

use crate::common::cli::{self, Fallible};
use crate::common::input::quoted;
use crate::common::picture::Picture;

/// Solves sliding puzzles of up to 16 cells optimally.
///
/// With no board it gives a tour. Exits with 0 when every board was solved, 1 when one was
/// unsolvable or stopped, and 2 on an error.
#[derive(Parser)]
#[command(name = "fifteen", allow_negative_numbers = true)]
pub struct Options {
    /// Rows split by `/`, with 0 for the blank: "1 2 3/4 5 6/7 0 8". Most other forms work too
    #[arg(group = "source", allow_hyphen_values = true)]
    board: Option<String>,

    /// The rest of a board that was given without quotes
    #[arg(hide = true, value_name = "TILES")]
    more_tiles: Vec<String>,

    /// Solve every board in a file, or in stdin for `-`
    #[arg(long, group = "source", value_name = "F")]
    pub file: Option<PathBuf>,

    /// Solve a random board: 4x4, or the shape of a --goal BOARD
    #[arg(long, group = "source")]
    pub random: bool,

    /// The seed of the random board
    #[arg(long, value_name = "N", conflicts_with_all = ["board", "file"])]
    pub seed: Option<u64>,

    /// blank-last, blank-first, snail, a board, or `second` if each start is followed by its goal
    #[arg(long, default_value = "blank-last", value_parser = Goal::parse, allow_hyphen_values = true)]
    pub goal: Goal,

    /// [default: ida-star, or least-cost with --tree]
    #[arg(long, value_enum)]
    pub engine: Option<Engine>,

    /// The estimate of the moves still needed
    #[arg(long, value_enum, default_value = "pdb")]
    pub heuristic: Estimate,

    /// Keep the pattern tables in this file; it is built when missing
    #[arg(long, value_name = "FILE")]
    pub tables: Option<PathBuf>,

    /// Trade moves for speed: at most this many times the fewest moves
    #[arg(long, value_name = "W", default_value_t = 1.0, value_parser = parse_weight)]
    pub weight: f64,

    /// Threads for ida-star; 0 for one on each core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = cli::parse_threads)]
    pub threads: usize,

    /// Search on all the ranks that mpirun has started; needs --features mpi
    #[arg(long)]
    pub cluster: bool,

    /// Stop each board's search after this long
    #[arg(long, value_name = "SECONDS", value_parser = cli::parse_seconds)]
    pub time_limit: Option<Duration>,

    /// Stop a search that needs more memory than this, besides the pattern tables
    #[arg(long, value_name = "MIB", default_value = "2048", value_parser = cli::parse_mebibytes)]
    pub memory_limit: usize,

    /// Show the board after each move
    #[arg(long)]
    pub steps: bool,

    /// Draw the search: to a .txt, .dot or .svg file, or to the terminal for `-`
    #[arg(long, value_name = "FILE", value_parser = Picture::parse)]
    pub tree: Option<Picture>,

    /// Print a line of JSON for each board
    #[arg(long)]
    pub json: bool,
}

impl Options {
    /// Refuses what clap cannot see to be wrong.
    pub fn check(&self) -> Fallible {
        // A board may begin with `-`, so a mistyped flag arrives as one.
        let is_flag = |text: &&str| {
            text.starts_with('-') && !text.contains(|letter: char| letter.is_ascii_digit())
        };
        if let Some(flag) = self.board.as_deref().filter(is_flag) {
            return Err(
                format!("{} is neither a flag nor a board; see --help", quoted(flag)).into()
            );
        }
        if self.tables.is_some() && !matches!(self.heuristic, Estimate::Pdb | Estimate::PdbLarge) {
            return Err("--tables needs --heuristic pdb or pdb-large".into());
        }
        if self.threads != 1 && self.engine() == Engine::LeastCost {
            return Err("--threads needs --engine ida-star; least-cost runs on one thread".into());
        }
        if self.cluster && self.engine() == Engine::LeastCost {
            return Err("--cluster needs --engine ida-star, and cannot draw a --tree".into());
        }
        if self.tree.is_some() && self.engine() != Engine::LeastCost {
            return Err("--tree needs --engine least-cost, which can record its search".into());
        }
        Picture::check(self.tree.as_ref(), self.json)
    }

    pub fn board(&self) -> Option<String> {
        let first = self.board.clone()?;
        Some(self.more_tiles.iter().fold(first, |text, tiles| text + " " + tiles))
    }

    pub fn engine(&self) -> Engine {
        self.engine.unwrap_or(if self.tree.is_some() { Engine::LeastCost } else { Engine::IdaStar })
    }
}

fn parse_weight(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|weight| (1.0..=1e6).contains(weight))
        .ok_or("expected a number from 1 to 1e6")
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Engine {
    /// Expands the node with the lowest moves so far + estimate, and keeps every node
    LeastCost,
    /// Searches depth-first to a rising bound: the fastest, and needs next to no memory
    IdaStar,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Estimate {
    /// The tiles that are out of place
    Misplaced,
    /// The tiles' distances from their places
    Manhattan,
    /// Manhattan, and the detours of tiles that block each other
    LinearConflict,
    /// Pattern databases (6-6-3 on 4x4), built in under a second
    Pdb,
    /// Large pattern databases (7-8 on 4x4): 577 MB, best kept with --tables
    PdbLarge,
}

#[derive(Clone, Copy)]
pub enum Goal {
    Named(fn(Shape) -> Board),
    Given(Board),
    Second,
}

const NEEDS_PAIRS: &str = "--goal second needs boards in pairs: a start, and then its goal";

pub const NAMED_GOALS: [(&str, fn(Shape) -> Board); 3] = [
    ("blank-last", Board::blank_last),
    ("blank-first", Board::blank_first),
    ("snail", Board::snail),
];

impl Goal {
    fn parse(text: &str) -> Result<Self, String> {
        match NAMED_GOALS.iter().find(|(name, _)| *name == text) {
            Some(&(_, goal)) => Ok(Self::Named(goal)),
            None if text == "second" => Ok(Self::Second),
            None => (text.parse().map(Self::Given)).map_err(|error| {
                format!("expected blank-last, blank-first, snail, second or a board ({error})")
            }),
        }
    }

    pub fn boards_per_puzzle(self) -> usize {
        if matches!(self, Self::Second) { 2 } else { 1 }
    }

    pub fn for_random_board(self) -> Fallible<Board> {
        match self {
            Self::Named(goal) => Ok(goal(Shape::default())),
            Self::Given(goal) => Ok(goal),
            Self::Second => Err(NEEDS_PAIRS.into()),
        }
    }

    pub fn for_board(self, board: Board) -> Fallible<Board> {
        match self {
            Self::Named(goal) => Ok(goal(board.shape())),
            Self::Second => Err(NEEDS_PAIRS.into()),
            Self::Given(goal) if goal.shape() == board.shape() => Ok(goal),
            Self::Given(goal) => Err(format!(
                "the board {board:#} is {}, but the goal is {}",
                board.shape(),
                goal.shape()
            )
            .into()),
        }
    }
}
