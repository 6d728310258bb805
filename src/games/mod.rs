//! The engines that search a [`Game`](crate::Game).
//!
//! Each engine's file or folder has its own recursion. What they have in common is in [`parts`].

mod alpha_beta;
mod analysis;
mod decision;
mod minimax;
mod parts;
mod solver;
mod strength;
mod verdict;

pub use alpha_beta::AlphaBeta;
pub use analysis::{Analysis, ScoredMove};
pub use decision::Decision;
pub(crate) use minimax::GameObserver;
pub use minimax::Minimax;
pub use solver::{Payoffs, Solver, Variation};
pub use strength::Strength;
pub use verdict::{Outcome, Verdict};
