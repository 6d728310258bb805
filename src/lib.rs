//! State-space and game-tree search.

pub mod check;
pub mod fifteen;
pub mod tictactoe;

mod control;
mod games;
mod model;
mod paths;
mod platform;
#[cfg(feature = "serde")]
mod stored;
mod text;
mod tree;

pub use control::{CancelToken, Error, Limits, Progress, Stats, StopReason};
pub use games::{AlphaBeta, Analysis, Decision, Minimax, Outcome, ScoredMove, Solver, Strength, Verdict};
pub use model::{Cost, Game, Heuristic, Player, Problem, Score, Zero};
pub use paths::{Beam, DepthFirst, IdaStar, LeastCost, PartialPath, Report, Solution, Status};
pub use tree::{Cut, Diagram, Fate, GameNote, LiteralError, LiteralNode, LiteralTree, PathNote, Recording, Relation, Tree, TreeNode};
