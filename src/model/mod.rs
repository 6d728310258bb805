//! What users describe (problems, games, estimates) and the values these speak in.

mod cost;
mod game;
mod heuristic;
mod problem;
mod score;

pub use cost::Cost;
pub use game::{Game, Player};
pub use heuristic::{Heuristic, Zero};
pub use problem::Problem;
pub use score::Score;
