//! Tests to run on your own problems, games and heuristics.
//!
//! An engine's proofs rest on your rules and estimates. These checks look for the mistakes that
//! would otherwise give wrong answers in silence. Each [`Failure`] names the broken [`Rule`], and
//! gives the shortest way that was found to a state that breaks it.
//!
//! ```
//! use spielbaum::check::{self, Playouts};
//! use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
//!
//! check::game(TicTacToe, OpenLines, &Board::default(), Playouts::new(200)).assert_ok();
//! assert_eq!(check::perft(TicTacToe, &Board::default(), 6), 54_720);
//! ```

mod classes;
mod ending;
mod findings;
mod game;
mod heuristic;
mod hints;
mod hooks;
mod multiplayer;
mod part;
mod perft;
mod playout_methods;
mod playouts;

pub use findings::{Failure, Findings, Rule};
pub use game::game;
pub use heuristic::heuristic;
pub use hooks::predecessors;
pub use multiplayer::multiplayer_game;
pub use perft::perft;
pub use playouts::Playouts;
