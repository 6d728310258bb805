//! Solves sliding puzzles optimally. Run it with no arguments for a tour, or with `--help`.

#[path = "../common/mod.rs"]
mod common;
mod options;
mod output;
mod solver;
mod tour;

use std::process::ExitCode;

use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::{cluster, input};
use options::{Goal, Options};
use solver::Solver;
use spielbaum::fifteen::{Board, BoardError};

fn main() -> ExitCode {
    cli::main(|| run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<Exit> {
    if options.cluster {
        cluster::join()?;
    }
    options.check()?;
    if let Some(boards) = given_boards(options)? {
        let may_be_a_pair = matches!((&boards[..], options.goal), ([Ok(a), Ok(b)], Goal::Named(_)) if a.shape() == b.shape());
        let exit = solve_all(options, boards)?;
        if may_be_a_pair && !options.json {
            say!(
                "\nThese were read as two puzzles. If the second is the goal, pass --goal second."
            );
        }
        return Ok(exit);
    }
    let is_tour = !options.random && options.seed.is_none() && !options.json;
    if is_tour {
        tour::walk_through()?;
    }
    let seed = cluster::shared(|| Ok(options.seed.unwrap_or_else(cli::fresh_seed)))?;
    if !options.json {
        say!("A random board (--random --seed {seed}):");
    }
    let board = Board::random(options.goal.for_random_board()?, seed);
    let exit = solve_all(options, vec![Ok(board)])?;
    if is_tour {
        tour::invite()?;
    }
    Ok(exit)
}

fn given_boards(options: &Options) -> Fallible<Option<Vec<Result<Board, BoardError>>>> {
    let boards = match (options.board(), &options.file) {
        (Some(text), _) => Board::parse_many(text),
        (None, Some(path)) => Board::parse_many(input::read_bytes(path)?),
        (None, None) => return Ok(None),
    };
    match boards.len() {
        0 => Err("there is no board in the input".into()),
        count if options.tree.is_some() && count > options.goal.boards_per_puzzle() => {
            Err(format!("--tree draws one board, but there are {count}").into())
        }
        _ => Ok(Some(boards)),
    }
}

fn solve_all(options: &Options, boards: Vec<Result<Board, BoardError>>) -> Fallible<Exit> {
    let mut solver = Solver::new(options, cli::cancel_on_interrupt()?);
    let mut worst = Exit::Solved;
    let pair_up = |boards: &[Result<Board, BoardError>]| -> Fallible<_> {
        let board = boards[0].clone()?;
        let given = boards.get(1).cloned().transpose()?;
        Ok((board, given.map_or(options.goal, Goal::Given).for_board(board)?))
    };
    for (index, boards) in boards.chunks(options.goal.boards_per_puzzle()).enumerate() {
        let exit = match pair_up(boards) {
            Ok((board, goal)) => {
                if index > 0 && !options.json {
                    say!();
                }
                output::show(options, board, goal, &solver.solve(board, goal)?)?
            }
            Err(error) => cli::complain(error),
        };
        worst = worst.max(exit);
    }
    Ok(worst)
}
