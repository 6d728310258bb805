//! State-space and game-tree search.

pub mod fifteen;
pub mod tictactoe;

mod control;
mod games;
mod model;
mod paths;
mod platform;
mod text;

pub use control::{CancelToken, Error, Limits, Progress, Stats, StopReason};
pub use games::{AlphaBeta, Analysis, Decision, Minimax, Outcome, ScoredMove, Solver, Strength, Verdict};
pub use model::{Cost, Game, Heuristic, Player, Problem, Score, Zero};
pub use paths::{Beam, DepthFirst, IdaStar, LeastCost, PartialPath, Report, Solution, Status};
