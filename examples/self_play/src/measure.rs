//! How strong a network is, at 200 simulations a move.

use anyhow::{Context, Result};
use spielbaum::arena::{self, Match, Results};
use spielbaum::{Game, Limits, Mcts, Puct, Solver};

use crate::game::{Board, ConnectFour};
use crate::network::{Leaf, Network};

fn simulations() -> Limits {
    Limits::none().with_nodes(200)
}

/// Two games from each of so many openings of three plies.
fn games(openings: usize, seed: u64) -> Match<ConnectFour> {
    Match::new(ConnectFour, arena::openings(ConnectFour, &Board::default(), 3, openings, seed))
}

pub fn against_mcts(
    network: &Network,
    playouts: u64,
    openings: usize,
    seed: u64,
) -> Result<Results> {
    let mut engine = network.engine();
    let mut rival = Mcts::new(ConnectFour).with_seed(seed);
    Ok(games(openings, seed).play(
        ("network", |board, _| engine.search(board, &simulations())),
        ("mcts", |board, _| rival.search(board, &Limits::none().with_nodes(playouts))),
    )?)
}

/// The rival is the same search, with even priors and no values.
pub fn against_no_network(network: &Network, openings: usize) -> Result<Results> {
    let mut engine = network.engine();
    let mut rival = Puct::new(ConnectFour, |_: &mut [Leaf]| {}).with_batch_size(8);
    Ok(games(openings, 0).play(
        ("network", |board, _| engine.search(board, &simulations())),
        ("no network", |board, _| rival.search(board, &simulations())),
    )?)
}

/// The share of positions in which the move keeps the result of best play. Each line of `text`
/// begins with the columns played, from 1.
pub fn share_of_sound_moves(network: &Network, text: &str) -> Result<f64> {
    let mut solver = Solver::new(ConnectFour);
    let mut result =
        |board: &Board| solver.solve(board, &Limits::none()).map(|verdict| verdict.payoff());
    let mut engine = network.engine();
    let mut sound = 0;
    let mut count = 0;
    for (number, line) in (1..).zip(text.lines()) {
        let Some(columns) = line.split_whitespace().next() else { continue };
        let board = columns
            .chars()
            .try_fold(Board::default(), |board, digit| crate::after(&board, &digit.to_string()));
        let board = board
            .with_context(|| format!("line {number} does not begin with the columns of a game"))?;
        let column = *engine
            .search(&board, &simulations())?
            .best_move()
            .with_context(|| format!("the game in line {number} is over"))?;
        sound += u32::from(result(&ConnectFour.play(&board, &column))? == result(&board)?);
        count += 1;
    }
    anyhow::ensure!(count > 0, "the file has no positions");
    Ok(f64::from(sound) / f64::from(count))
}
