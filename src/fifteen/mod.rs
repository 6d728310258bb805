//! The 15-puzzle, and every other sliding puzzle from 2×2 to 16 cells, with any goal.
//!
//! ```
//! use spielbaum::fifteen::{Board, LinearConflict, Puzzle};
//! use spielbaum::{IdaStar, Limits};
//!
//! let board: Board = "1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12".parse()?;
//! let goal = Board::blank_last(board.shape());
//! let report = IdaStar::new(Puzzle::new(goal), LinearConflict::new(goal)).solve(&board, &Limits::none())?;
//! let blank_moves: String = report.solution().unwrap().actions().iter().map(|way| way.letter()).collect();
//! assert_eq!(blank_moves, "DRD");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! One move slides one tile, and a [`Direction`] says where the **blank** goes. Give the puzzle
//! and its heuristic the same goal. From weakest to strongest, the heuristics are
//! [`MisplacedTiles`], [`Manhattan`], [`LinearConflict`] and [`PatternDatabase`]; none ever
//! estimates too high.

mod board;
mod error;
mod heuristics;
mod parse;
mod patterns;
mod puzzle;
mod shape;

pub use board::Board;
pub use error::BoardError;
pub use heuristics::{LinearConflict, Manhattan, MisplacedTiles};
pub use patterns::{PatternDatabase, PatternSize, TableError};
pub use puzzle::Puzzle;
pub use shape::{Direction, Shape};
