//! A Connect Four bot that teaches itself, as AlphaZero did. See `README.md` here.

mod curve;
mod game;
mod measure;
mod network;
mod train;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use game::{Board, ConnectFour};
use network::Network;
use spielbaum::{Game, Limits, Player};

/// A Connect Four bot that teaches itself.
#[derive(Parser)]
struct Options {
    #[command(subcommand)]
    command: Command,

    /// Where the weights and the Elo curve are kept.
    #[arg(long, global = true, default_value = "run")]
    folder: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Learn by self-play, from nothing or from the saved weights.
    Train {
        /// Begin no round after so long.
        #[arg(long, default_value_t = 15)]
        minutes: u32,
        /// The games of a round.
        #[arg(long, default_value_t = 640, value_parser = clap::value_parser!(u32).range(1..))]
        games: u32,
    },
    /// Play against the saved weights.
    Play {
        /// Let the bot begin.
        #[arg(long)]
        second: bool,
    },
    /// Measure the saved weights, and an untrained network beside them.
    Exam {
        /// Test positions: a line for each, which begins with the columns played.
        positions: Option<PathBuf>,
    },
}

fn main() -> Result<()> {
    let Options { command, folder } = Options::parse();
    let weights = folder.join("weights.safetensors");
    match command {
        Command::Train { minutes, games } => {
            std::fs::create_dir_all(&folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
            train::train(&weights, Duration::from_secs(60) * minutes, games as usize)
        }
        Command::Play { second } => {
            play(&trained(&weights)?, if second { Player::Min } else { Player::Max })
        }
        Command::Exam { positions } => exam(&trained(&weights)?, positions.as_deref()),
    }
}

fn trained(weights: &Path) -> Result<Network> {
    ensure!(weights.exists(), "there is no {} yet; run `train` first", weights.display());
    Network::load(weights)
}

/// The board after a `column` as people write it, if that is a legal move.
fn after(board: &Board, column: &str) -> Option<Board> {
    let column = column.trim().parse::<usize>().ok()?.checked_sub(1)?;
    let is_legal =
        ConnectFour.payoff(board).is_none() && ConnectFour.legal_moves(board).contains(&column);
    is_legal.then(|| ConnectFour.play(board, &column))
}

fn play(network: &Network, human: Player) -> Result<()> {
    let mut engine = network.engine();
    let limits = Limits::none().with_time(Duration::from_millis(300));
    let mut board = Board::default();
    let mut lines = std::io::stdin().lines();
    while ConnectFour.payoff(&board).is_none() {
        if ConnectFour.to_move(&board) != human {
            let column = *engine.search(&board, &limits)?.best_move().context("no move")?;
            println!("The bot plays {}.", column + 1);
            board = ConnectFour.play(&board, &column);
            continue;
        }
        println!("{board}\nYour column:");
        let Some(line) = lines.next() else { return Ok(()) };
        match after(&board, &line?) {
            Some(next) => board = next,
            None => println!("Type a column from 1 to 7 that has room."),
        }
    }
    let ending = match ConnectFour.payoff(&board) {
        Some(0) => "A draw.",
        _ if ConnectFour.to_move(&board) == human => "The bot wins.",
        _ => "You win.",
    };
    println!("{board}\n{ending}");
    Ok(())
}

fn exam(trained: &Network, positions: Option<&Path>) -> Result<()> {
    let read = |file: &Path| {
        std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))
    };
    let positions = positions.map(read).transpose()?;
    for (name, network) in [("Untrained", &Network::untrained()?), ("Trained", trained)] {
        println!("{name}, at 200 simulations:");
        for (rival, results) in [
            ("the same search with no network", measure::against_no_network(network, 100)?),
            ("Mcts at 200 playouts", measure::against_mcts(network, 200, 100, 0)?),
        ] {
            println!("  against {rival}: {:.1}% ({results})", 100.0 * results.share());
        }
        if let Some(bytes) = &positions {
            let share =
                measure::share_of_sound_moves(network, &encoding_rs::UTF_8.decode(bytes).0)?;
            println!("  moves that keep the result: {:.1}%", 100.0 * share);
        }
    }
    Ok(())
}
