//! What users describe (problems, games, estimates) and the values these speak in.

mod cost;
mod fn_problem;
mod gain;
mod game;
mod heuristic;
mod multiplayer;
mod problem;
mod score;

pub use cost::Cost;
pub(crate) use cost::{
    is_gain, is_nan, is_nearer, is_valid_step, relative_rounding, rounded_over, sum_at_least,
};
pub use fn_problem::FnProblem;
pub use gain::Gain;
pub(crate) use game::Sided;
pub use game::{Game, Player};
pub use heuristic::{Heuristic, Zero};
pub use multiplayer::{MultiplayerGame, Paranoid};
#[cfg(feature = "mpi")]
pub(crate) use problem::Portable;
pub use problem::{Problem, Reversible};
pub use score::Score;
