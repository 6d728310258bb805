//! What the game engines return.

mod analysis;
mod decision;
mod expectation;
mod solved;
#[cfg(feature = "serde")]
mod stored;
mod strength;
mod verdict;
mod won_positions;

pub use analysis::{Analysis, ScoredMove};
pub use decision::Decision;
pub(super) use expectation::Line;
pub use expectation::{Expectation, MoveValue};
pub use solved::{Payoffs, Variation};
pub use strength::Strength;
pub use verdict::{Outcome, Verdict};
pub(super) use won_positions::WonPositions;
