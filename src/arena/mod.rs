//! Matches between bots, to measure whether a change makes one stronger.
//!
//! A bot is a name and a closure. Each opening is played twice, so that both have each side. An
//! [`Sprt`] stops the match once it is decided, and a [`MultiplayerMatch`] has any number of seats.
//!
//! ```
//! use spielbaum::arena::{self, Match};
//! use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
//! use spielbaum::{AlphaBeta, Game, Limits};
//!
//! let mut engine = AlphaBeta::new(TicTacToe, OpenLines);
//! let openings = arena::openings(TicTacToe, &Board::default(), 1, 9, 42);
//! let results = Match::new(TicTacToe, openings).play(
//!     ("search", |board, _| engine.search(board, &Limits::none())),
//!     ("first free cell", |board, _| TicTacToe.legal_moves(board)[0]),
//! )?;
//! assert!(results.losses() == 0 && *results.elo_interval().start() > 0.0);
//! println!("{results}");
//! # Ok::<(), spielbaum::Error>(())
//! ```

mod evidence;
mod multiplayer;
mod openings;
mod reply;
mod results;
mod sprt;
mod standings;
mod two_players;

pub use multiplayer::MultiplayerMatch;
pub use openings::openings;
pub use reply::Reply;
pub use results::Results;
pub use sprt::{Hypothesis, Sprt};
pub use standings::{Standing, Standings};
pub use two_players::Match;
