//! Card games, three or more players, and simultaneous moves.
//!
//! | You want | Use |
//! |---|---|
//! | to describe the game | [`MultiplayerGame`] |
//! | a bot that goes only by what it may see | [`MultiplayerMcts`] |
//! | the engines of two sides, where nothing is hidden | [`Paranoid`] |
//! | to test the rules, and that no bot can peek | [`check::multiplayer_game`](crate::check::multiplayer_game) |
//! | to know whether a change helps | [`arena::MultiplayerMatch`](crate::arena::MultiplayerMatch) |
//!
//! The [guide](crate::guide::cards) goes from a card game's rules to a bot.

pub use crate::games::MultiplayerMcts;
pub use crate::model::{MultiplayerGame, Paranoid};
