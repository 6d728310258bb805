//! The engines that search a [`Game`](crate::Game).
//!
//! Each family's folder has its own recursion. What several have in common is in [`parts`], and
//! what they return in [`results`].

mod alpha_beta;
mod expectimax;
mod minimax;
mod monte_carlo;
mod parts;
mod results;
mod solver;

pub use alpha_beta::AlphaBeta;
pub use expectimax::Expectimax;
pub(crate) use minimax::GameObserver;
pub use minimax::Minimax;
pub(crate) use monte_carlo::{EdgeId, SearchTree};
pub use monte_carlo::{Mcts, MultiplayerMcts, Puct, PuctLeaf};
pub(crate) use parts::chance::roll;
pub use results::{
    Analysis, Decision, Expectation, MoveValue, Outcome, Payoffs, ScoredMove, Strength, Variation,
    Verdict,
};
pub use solver::Solver;
