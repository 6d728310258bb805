//! Tells what became of a board, in words or as JSON.

use indicatif::HumanCount;
use serde_json::json;
use spielbaum::fifteen::{Board, Direction};
use spielbaum::{Solution, Status};

use crate::common::cli::{self, Exit, Fallible};
use crate::options::{NAMED_GOALS, Options};
use crate::say;
use crate::solver::Solved;

type Moves = Solution<Board, Direction, u32>;

pub fn show(options: &Options, board: Board, goal: Board, report: &Solved) -> Fallible<Exit> {
    if options.json {
        say!("{}", as_json(board, goal, report));
    } else {
        in_words(options, board, goal, report)?;
    }
    Ok(Exit::after(report.status()))
}

fn as_json(board: Board, goal: Board, report: &Solved) -> serde_json::Value {
    json!({
        "board": format!("{board:#}"),
        "goal": format!("{goal:#}"),
        "status": cli::status_word(report.status()),
        "length": report.solution().map(Moves::cost),
        "tiles": report.solution().map(tiles),
        "blank_moves": report.solution().map(blank_moves),
        "lower_bound": (report.status() != Status::Unsolvable).then_some(report.lower_bound()),
        "expanded": report.stats().expanded(),
        "generated": report.stats().generated(),
        "seconds": report.stats().elapsed().as_secs_f64(),
    })
}

fn in_words(options: &Options, board: Board, goal: Board, report: &Solved) -> Fallible {
    let goal_name = NAMED_GOALS.iter().find(|(_, named)| named(goal.shape()) == goal);
    say!("{board}");
    say!("Goal: {goal:#}{}", goal_name.map_or(String::new(), |(name, _)| format!(" ({name})")));

    let bound = moves(report.lower_bound());
    match (report.status(), report.solution().map(|solution| moves(solution.cost()))) {
        (Status::Unsolvable, _) => return explain_unsolvable(board),
        (Status::Optimal, Some(length)) => say!("Optimal: {length}."),
        (Status::Stopped(reason), None) => say!("Stopped ({reason}): it needs at least {bound}."),
        (Status::Stopped(reason), Some(length)) => {
            say!("Stopped ({reason}): found {length}, and it needs at least {bound}.");
        }
        (_, length) => say!(
            "Within the weight: {}, and it needs at least {bound}.",
            length.unwrap_or_default()
        ),
    }
    if let Some(solution) = report.solution().filter(|solution| solution.cost() > 0) {
        let tiles = tiles(solution);
        say!("Slide the tiles: {}", tiles.iter().map(u8::to_string).collect::<Vec<_>>().join(" "));
        say!("Or move the blank: {}", blank_moves(solution));
        for (index, board) in solution.states().iter().skip(1).enumerate().filter(|_| options.steps)
        {
            let tile = tiles[index];
            let way = solution.actions()[index];
            say!("\nMove {}: tile {tile} (blank {way})\n{board}", index + 1);
        }
    }
    let stats = report.stats();
    let expanded = HumanCount(stats.expanded());
    let generated = HumanCount(stats.generated());
    say!("Searched: {expanded} expanded, {generated} generated, {:.1?}", stats.elapsed());
    Ok(())
}

fn explain_unsolvable(board: Board) -> Fallible {
    say!("Unsolvable, by parity: each move swaps two cells and takes the blank one step, so the");
    say!("swaps that would sort a board and the blank's distance from its place must be both");
    say!("even or both odd. Here they are not, as in half of all boards.");
    match NAMED_GOALS.iter().find(|(_, goal)| board.can_reach(goal(board.shape()))) {
        Some((name, goal)) => {
            say!("It can reach the goal {:#}: try --goal {name}", goal(board.shape()))
        }
        None => say!("Swapping any two tiles would make it solvable."),
    }
    Ok(())
}

fn moves(count: u32) -> String {
    format!("{count} {}", if count == 1 { "move" } else { "moves" })
}

/// Each move's tile ends up where the blank was.
pub fn tiles(solution: &Moves) -> Vec<u8> {
    solution.states().windows(2).filter_map(|pair| pair[1].tile_at(pair[0].blank())).collect()
}

fn blank_moves(solution: &Moves) -> String {
    solution.actions().iter().map(|way| way.letter()).collect()
}
