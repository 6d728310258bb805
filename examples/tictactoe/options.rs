use std::time::Duration;

use clap::{Parser, ValueEnum};
use spielbaum::tictactoe::{Board, OpenLines, Shape, TicTacToe};
use spielbaum::{AlphaBeta, Limits};

use crate::common::cli::{self, Fallible};
use crate::common::picture::Picture;

/// Plays tic-tac-toe against you, or analyses a board.
///
/// Cells are numbered from 1, row by row. Moves can be typed or piped; with no input at all it
/// plays itself.
#[derive(Parser)]
#[command(name = "tictactoe", allow_negative_numbers = true)]
pub struct Options {
    /// Width and height, up to 8x8 [default: 3x3, or that of the board to analyse]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<Shape>,

    /// How many in a row win [default: the shorter side, at most 5]
    #[arg(long, value_name = "K")]
    in_a_row: Option<usize>,

    /// Your side; X starts [default: ask]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "analyse")]
    pub play: Option<Side>,

    /// How well the engine plays
    #[arg(long, value_enum, default_value = "perfect", conflicts_with = "analyse")]
    pub level: Level,

    /// Make the engine's choices repeatable; at level perfect, vary among equally good moves
    #[arg(long, value_name = "N", conflicts_with = "analyse")]
    pub seed: Option<u64>,

    /// Look this many plies ahead [default: to the end]
    #[arg(long, value_name = "N")]
    pub depth: Option<u32>,

    /// Think this long for each move [default: 1 on boards above 12 cells with no --depth]
    #[arg(long, value_name = "SECONDS", value_parser = cli::parse_seconds)]
    time_limit: Option<Duration>,

    /// Threads to think with; 0 for one on each core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = cli::parse_threads)]
    threads: usize,

    /// Score every move of a board such as "XO..X...."
    #[arg(long, alias = "analyze", value_name = "BOARD", allow_hyphen_values = true)]
    pub analyse: Option<String>,

    /// Who began the game to analyse
    #[arg(long, value_enum, ignore_case = true, requires = "analyse")]
    first: Option<First>,

    /// Draw the search: to a .txt, .dot or .svg file, or to the terminal for `-`
    #[arg(long, value_name = "FILE", value_parser = Picture::parse, requires = "analyse")]
    pub tree: Option<Picture>,

    /// Print the analysis as JSON
    #[arg(long, requires = "analyse")]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Side {
    X,
    O,
    /// Watch the engine play itself
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum First {
    X,
    O,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    /// Looks one ply ahead, and often slips
    Easy,
    /// Looks two plies ahead, and seldom slips
    Medium,
    /// Always plays the best move that it finds
    Perfect,
}

impl Options {
    pub fn shape(&self) -> Fallible<Shape> {
        self.with_run_length(self.size.unwrap_or_default())
    }

    fn with_run_length(&self, shape: Shape) -> Fallible<Shape> {
        Ok(self.in_a_row.map_or(Ok(shape), |in_a_row| shape.with_in_a_row(in_a_row))?)
    }

    /// In the library X always begins, so a game that O began has its marks swapped going in and
    /// out.
    pub fn is_swapped(&self) -> bool {
        self.first == Some(First::O)
    }

    pub fn shown(&self, text: impl ToString) -> String {
        if self.is_swapped() { swapped(&text.to_string(), "XO") } else { text.to_string() }
    }

    pub fn read_board(&self, text: &str) -> Fallible<Board> {
        let [as_given, other_way] = [text, &swapped(text, "XOxo0")].map(|text| self.parse(text));
        match (as_given, other_way) {
            (_, board) if self.is_swapped() => board.map_err(|error| self.shown(error).into()),
            (Err(error), Ok(_)) => Err(format!("{error}; if O began, pass --first o").into()),
            (board, _) => board,
        }
    }

    fn parse(&self, text: &str) -> Fallible<Board> {
        let board = match (self.size, self.in_a_row) {
            (None, None) => text.parse()?,
            (Some(size), None) => match text.parse::<Board>() {
                // The board may name a run length of its own.
                Ok(board)
                    if Shape::new(board.shape().width(), board.shape().height()) == Ok(size) =>
                {
                    board
                }
                _ => Board::parse_with_shape(text, size)?,
            },
            (Some(size), Some(_)) => Board::parse_with_shape(text, self.with_run_length(size)?)?,
            (None, Some(in_a_row)) => Board::parse_with_in_a_row(text, in_a_row)?,
        };
        Ok(board)
    }

    pub fn engine(&self) -> AlphaBeta<TicTacToe, OpenLines> {
        let engine = AlphaBeta::new(TicTacToe, OpenLines).with_threads(self.threads);
        match self.depth {
            Some(plies) => engine.with_depth(plies),
            None => engine,
        }
    }

    pub fn limits(&self, shape: Shape) -> Limits {
        let could_take_for_ever = shape.cells() > 12 && self.depth.is_none();
        cli::time_limit(self.time_limit.or(could_take_for_ever.then_some(Duration::from_secs(1))))
    }
}

/// `text` with X for O and O for X, in the words that have `marks` and no other letters. A size
/// such as `5x4`, and a number such as `10`, stay.
fn swapped(text: &str, marks: &str) -> String {
    let swap = |word: &str| {
        let has_other_letters = word.contains(|letter: char| {
            letter.is_alphabetic() && letter != 'b' && !marks.contains(letter)
        });
        let bare = word.trim_end_matches(|sign: char| !sign.is_alphanumeric());
        let is_number = bare.len() <= 3
            && bare.split('x').all(|part| part.parse::<u8>().is_ok_and(|number| number > 0));
        let other = |sign| match sign {
            _ if has_other_letters || is_number || !marks.contains(sign) => sign,
            'X' | 'x' => 'O',
            _ => 'X',
        };
        word.chars().map(other).collect::<String>()
    };
    text.split_inclusive(|sign: char| !sign.is_alphanumeric()).map(swap).collect()
}

fn parse_size(text: &str) -> Result<Shape, String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    let (width, height) = sides.ok_or("expected a width and a height, such as 5x4")?;
    Shape::new(width, height).map_err(|error| error.to_string())
}
