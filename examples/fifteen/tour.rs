//! What the example shows when it is given no board.

use spielbaum::fifteen::{Board, MisplacedTiles, Puzzle};
use spielbaum::{LeastCost, Limits, Problem};

use crate::common::cli::Fallible;
use crate::solver::AnyHeuristic;
use crate::{output, say};

/// Solves a small board by least cost, and shows the choice at each step.
pub fn walk_through() -> Fallible {
    let start: Board = "1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12".parse()?;
    let goal = Board::blank_last(start.shape());
    let puzzle = Puzzle::new(goal);
    let misplaced: AnyHeuristic = &MisplacedTiles::new(goal);
    let report = LeastCost::new(puzzle, misplaced).solve(&start, &Limits::none())?;
    let solution = report.solution().ok_or("the tour's board has no solution")?;
    let sum = |depth: usize, board: &Board| {
        let misplaced = misplaced.estimate(board) as usize;
        format!("depth {depth} + {misplaced} misplaced = {}", depth + misplaced)
    };

    say!("Least-cost search always expands the board with the lowest depth + misplaced tiles.");
    say!("Goal: {goal:#} (blank-last)");
    let boards = solution.states();
    for (depth, board) in boards.iter().enumerate() {
        say!("\n{board}    {}", sum(depth, board));
        let Some(chosen) = boards.get(depth + 1) else { break };
        for way in puzzle.actions(board) {
            let (child, _) = puzzle.apply(board, &way);
            let tile = child.tile_at(board.blank()).unwrap_or_default();
            if !boards[..depth].contains(&child) {
                let mark = if child == *chosen { "  <- lowest" } else { "" };
                say!("    slide {tile:>2} (blank {way}): {}{mark}", sum(depth + 1, &child));
            }
        }
    }
    let tiles = output::tiles(solution);
    let expanded = report.stats().expanded();
    say!(
        "\nSolved in {} moves by sliding {tiles:?}, with {expanded} boards expanded.",
        solution.cost()
    );
    say!("Harder boards need a sharper estimate: pattern databases.\n");
    Ok(())
}

pub fn invite() -> Fallible {
    say!("\nTo solve your own board, give its rows, with 0 for the blank (or see --help):");
    say!("  cargo run --example fifteen -- \"15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2\"");
    Ok(())
}
