//! The engines that judge moves by many simulations.
//!
//! | Part | Job |
//! |---|---|
//! | [`tree`], [`compaction`] | what is known of each move, kept from call to call |
//! | [`proofs`] | bounds on the true value, from the ends of the game that the tree has reached |
//! | [`scale`] | how far apart the results lie |
//! | [`playout`] | playing on at random |
//! | [`choice`] | the answer that a tree gives |

mod choice;
mod compaction;
mod mcts;
mod multiplayer;
mod playout;
mod proofs;
mod puct;
mod scale;
mod tree;

pub use mcts::Mcts;
pub use multiplayer::MultiplayerMcts;
pub use puct::{Puct, PuctLeaf};
pub(crate) use tree::{EdgeId, SearchTree};
