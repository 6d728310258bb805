//! The sliding puzzle. The page knows a board by its text, and the goal has its blank last.

use std::cell::RefCell;
use std::ops::ControlFlow;

use js_sys::Function;
use serde::Serialize;
use spielbaum::fifteen::{
    Board, LinearConflict, Manhattan, MisplacedTiles, PatternDatabase, PatternSize, Puzzle,
};
use spielbaum::{CancelToken, Heuristic, IdaStar, Limits, Problem};
use wasm_bindgen::prelude::*;

use crate::{Answer, answer, counted, tell, work};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    text: String,
    columns: usize,
    tiles: Vec<u8>,
    /// The cell of each tile that can slide, and the board after it has.
    slides: Vec<(usize, String)>,
    is_solved: bool,
    unsolvable: Option<Unsolvable>,
}

#[derive(Serialize)]
struct Unsolvable {
    reason: String,
    /// The same board with two tiles swapped, which is solvable.
    swapped: String,
}

/// What there is to draw of the board that `text` describes.
#[wasm_bindgen]
pub fn board(text: &str) -> Answer {
    let (board, goal) = read(text)?;
    let puzzle = Puzzle::new(goal);
    let children = puzzle.actions(&board).into_iter().map(|way| puzzle.apply(&board, &way).0);
    answer(View {
        text: format!("{board:#}"),
        columns: board.shape().width(),
        tiles: board.tiles().collect(),
        slides: children.map(|child| (child.blank(), format!("{child:#}"))).collect(),
        is_solved: board == goal,
        unsolvable: (!board.can_reach(goal)).then(|| unsolvable(board, goal)).transpose()?,
    })
}

/// A random solvable board, of the shape of the one that `text` describes.
#[wasm_bindgen]
pub fn shuffled(text: &str, seed: u32) -> Result<String, JsError> {
    Ok(format!("{:#}", Board::random(read(text)?.1, seed.into())))
}

/// A shortest solution, as its boards.
#[wasm_bindgen]
pub fn solve(text: &str, estimate: &str, progress: &Function) -> Answer {
    let (board, goal) = read(text)?;
    match estimate {
        "misplaced" => search(board, goal, MisplacedTiles::new(goal), progress),
        "manhattan" => search(board, goal, Manhattan::new(goal), progress),
        "linear-conflict" => search(board, goal, LinearConflict::new(goal), progress),
        _ => search(board, goal, pattern_database(goal, progress)?, progress),
    }
}

/// A board and its goal.
pub fn read(text: &str) -> Result<(Board, Board), JsError> {
    let board: Board = text.parse()?;
    Ok((board, Board::blank_last(board.shape())))
}

#[derive(Serialize)]
struct Solved {
    boards: Vec<String>,
    summary: String,
}

fn search(
    board: Board,
    goal: Board,
    heuristic: impl Heuristic<Board, u32>,
    progress: &Function,
) -> Answer {
    let mut engine = IdaStar::new(Puzzle::new(goal), heuristic);
    let token = CancelToken::new();
    let report = engine.solve_with(&board, &Limits::none().with_cancel(token.clone()), |now| {
        let bound = counted(now.lower_bound(), "move");
        if tell(progress, format!("It needs at least {bound}: {}.", work(now.stats()))) {
            token.cancel();
        }
    })?;
    let solution = report.solution().ok_or_else(|| JsError::new(&report.to_string()))?;
    let length = counted(solution.cost(), "move");
    answer(Solved {
        boards: solution.states().iter().map(|board| format!("{board:#}")).collect(),
        summary: format!("{length}, and no solution is shorter: {}.", work(report.stats())),
    })
}

/// The tables take a moment to build, so a worker keeps the last ones, and finishes them even if
/// it is asked to stop.
fn pattern_database(goal: Board, progress: &Function) -> Result<PatternDatabase, JsError> {
    thread_local!(static KEPT: RefCell<Option<PatternDatabase>> = const { RefCell::new(None) });
    if let Some(tables) = KEPT.with_borrow(Clone::clone).filter(|tables| tables.goal() == goal) {
        return Ok(tables);
    }
    let tables = PatternDatabase::build(goal, PatternSize::Standard, |done| {
        tell(progress, format!("Building the pattern databases: {:.0}%.", 100.0 * done));
        ControlFlow::Continue(())
    })?;
    KEPT.set(Some(tables.clone()));
    Ok(tables)
}

/// The parity argument, with this board's numbers.
pub fn why_unsolvable(board: Board, goal: Board) -> String {
    let mut tiles = board.tiles().collect::<Vec<_>>();
    let mut swaps = 0_u32;
    for cell in 0..tiles.len() {
        while let Some(home) = goal.cell_of(tiles[cell]).filter(|&home| home != cell) {
            tiles.swap(cell, home);
            swaps += 1;
        }
    }
    let from = board.blank();
    let to = goal.blank();
    let width = board.shape().width();
    let steps = (from / width).abs_diff(to / width) + (from % width).abs_diff(to % width);
    format!(
        "This board is unsolvable, like half of all boards. Each move swaps two cells and takes the \
         blank one step, so in a solvable board the swaps that would sort it and the blank's \
         distance from its place are both even or both odd. Here they are {} and {}.",
        counted(swaps, "swap"),
        counted(steps as u64, "step"),
    )
}

fn unsolvable(board: Board, goal: Board) -> Result<Unsolvable, JsError> {
    let mut tiles: Vec<_> = board.tiles().collect();
    let cells: Vec<_> = (0..tiles.len()).rev().filter(|&cell| cell != board.blank()).collect();
    tiles.swap(cells[0], cells[1]);
    let swapped = format!("{:#}", Board::new(board.shape(), &tiles)?);
    Ok(Unsolvable { reason: why_unsolvable(board, goal), swapped })
}
