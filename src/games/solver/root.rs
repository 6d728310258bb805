//! What has been proved of the position that a call is about, and what to ask of it next.

use super::bounds::Bounds;
use crate::model::Player;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Payoff,
    Outcome,
}

#[derive(Clone, Copy)]
pub(super) struct Root {
    pub(super) signature: u64,
    mover: Player,
    pub(super) bounds: Bounds,
    /// The best known move, as a place among the candidates.
    pub(super) best_move: usize,
    /// The pay-off that it is proved to reach or better.
    secures: i32,
    probes: u32,
}

impl Root {
    pub(super) fn new(signature: u64, mover: Player, bounds: Bounds) -> Self {
        let secures = if mover == Player::Max { i32::MIN } else { i32::MAX };
        Self { signature, mover, bounds, best_move: 0, secures, probes: 0 }
    }

    /// Takes in that the pay-off is at least `bound` if that reaches `threshold`, else at most.
    pub(super) fn learn(&mut self, threshold: i32, bound: i32, best_move: usize) {
        let is_reached = bound >= threshold;
        self.bounds = self.bounds.with(bound, is_reached);
        self.probes += 1;
        if is_reached == (self.mover == Player::Max) {
            (self.best_move, self.secures) = (best_move, bound);
        }
    }

    /// The next *t* to ask "is the pay-off at least *t*?" of, if `question` is still open.
    pub(super) fn next_threshold(&self, question: Question) -> Option<i32> {
        let (lower, upper) = match (question, self.bounds) {
            (Question::Payoff, Bounds { lower, upper }) => (lower, upper),
            (Question::Outcome, Bounds { lower, upper }) => (lower.signum(), upper.signum()),
        };
        if lower < upper {
            return Some(split(lower, upper, self.probes));
        }
        // The range may have closed without showing a move that gets there.
        let is_lost = question == Question::Outcome
            && lower == if self.mover == Player::Max { -1 } else { 1 };
        match self.mover {
            Player::Max => (!is_lost && self.secures < lower).then_some(lower),
            Player::Min => (!is_lost && self.secures > upper).then(|| upper + 1),
        }
    }
}

/// A threshold above `lower` and at most `upper`.
fn split(lower: i32, upper: i32, probes: u32) -> i32 {
    let (low, high) = (i64::from(lower), i64::from(upper));
    let gallop = 1 << probes.saturating_sub(1).min(32);
    let threshold = match (lower, upper) {
        // With no word from `payoff_range`, the middle is far from any real pay-off.
        (i32::MIN, i32::MAX) => 1,
        (_, i32::MAX) => low + gallop,
        (i32::MIN, _) => high + 1 - gallop,
        // Far from a draw `payoff_range` cuts most lines short, so such probes are the cheapest.
        _ => match (low + high).div_euclid(2) {
            middle @ ..=0 => middle.min(low / 2) + 1,
            middle => middle.max(high / 2) + 1,
        },
    };
    threshold.clamp(low + 1, high) as i32
}
