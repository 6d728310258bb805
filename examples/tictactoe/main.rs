//! Plays and analyses tic-tac-toe, on any board up to 8×8. See `--help`.

mod analyse;
#[path = "../common/mod.rs"]
mod common;
mod options;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::input::quoted;
use common::play::{Match, Playable, Words};
use options::{Level, Options, Side};
use spielbaum::tictactoe::{Board, Cell, OpenLines, TicTacToe};
use spielbaum::{AlphaBeta, Game, Player, Strength};

fn main() -> ExitCode {
    cli::main(|| {
        let options = Options::parse();
        match &options.analyse {
            Some(text) => analyse::run(&options, options.read_board(text)?)?,
            None => play(&options)?,
        }
        Ok(Exit::Solved)
    })
}

fn play(options: &Options) -> Fallible {
    let start = Board::empty(options.shape()?);
    let seed = options.seed.unwrap_or_else(cli::fresh_seed);
    let sees = |plies: u32| options.engine().with_depth(options.depth.unwrap_or(plies));
    let handicap: Option<(AlphaBeta<TicTacToe, OpenLines>, Strength)> = match options.level {
        Level::Easy => Some((sees(1), Strength::new(0.5, seed)?)),
        Level::Medium => Some((sees(2), Strength::new(0.9, seed)?)),
        Level::Perfect => options.seed.map(|seed| (options.engine(), Strength::perfect(seed))),
    };
    let mut words = Words::default();
    let person = match options.play {
        Some(Side::X) => Some(Player::Max),
        Some(Side::O) => Some(Player::Min),
        Some(Side::None) => None,
        None => Some(ask_for_side(&mut words)?),
    };
    Match { engine: options.engine(), limits: options.limits(start.shape()), handicap }
        .play(start, person, &mut words)
}

/// X, unless the input begins with `o`; so piped moves need not name a side.
fn ask_for_side(words: &mut Words) -> Fallible<Player> {
    if io::stdin().is_terminal() {
        write!(io::stdout(), "Play as X, who starts, or as O? [X] ")?;
        io::stdout().flush()?;
    }
    Ok(if words.next_among(&["x", "o"])? == Some(1) { Player::Min } else { Player::Max })
}

impl Playable for TicTacToe {
    const SIDES: [&str; 2] = ["X", "O"];
    const MOVE_WORD: &str = "a cell's number";

    fn draw(&self, board: &Board) -> String {
        format!("{board:#}")
    }

    fn name_of(&self, cell: Cell) -> String {
        cell.to_string()
    }

    fn read_move(&self, board: &Board, word: &str) -> Result<Cell, String> {
        let number =
            word.parse().map_err(|_| format!("{} is not a cell's number", quoted(word)))?;
        let cell = self.moves(board).into_iter().find(|cell| cell.number() == number);
        cell.ok_or_else(|| board.play(number).err().map_or_else(String::new, |why| why.to_string()))
    }
}
