//! Tic-tac-toe, on any board up to 8×8 and with any number in a row (the m,n,k-game).
//!
//! X moves first and is Max. Cells are numbered from 1, row by row from the top left.
//!
//! ```
//! use spielbaum::tictactoe::{Board, OpenLines, Shape, TicTacToe};
//! use spielbaum::{AlphaBeta, Limits, Player};
//!
//! let mut bot = AlphaBeta::new(TicTacToe, OpenLines);
//! let usual = bot.search(&Board::default(), &Limits::none())?;
//! assert_eq!((usual.score().winner(), usual.is_exact()), (None, true));
//!
//! let wider = bot.search(&Board::empty(Shape::new(4, 3)?), &Limits::none())?;
//! assert_eq!(wider.score().winner(), Some(Player::Max));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod error;
mod game;
mod parse;
mod shape;

pub use board::{Board, Cell, Mark};
pub use error::BoardError;
pub use game::{OpenLines, TicTacToe};
pub use shape::Shape;
