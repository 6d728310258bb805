//! The engines that search a [`Game`](crate::Game).
//!
//! Each engine's file or folder has its own recursion. What they have in common is in [`parts`].

mod alpha_beta;
mod analysis;
mod decision;
mod expectation;
mod expectimax;
mod mcts;
mod minimax;
mod parts;
mod solver;
mod strength;
mod verdict;

pub use alpha_beta::AlphaBeta;
pub use analysis::{Analysis, ScoredMove};
pub use decision::Decision;
pub use expectation::{Expectation, MoveValue};
pub use expectimax::Expectimax;
pub use mcts::Mcts;
pub(crate) use mcts::SearchTree;
pub(crate) use minimax::GameObserver;
pub use minimax::Minimax;
pub(crate) use parts::chance::roll;
pub use solver::{Payoffs, Solver, Variation};
pub use strength::Strength;
pub use verdict::{Outcome, Verdict};
