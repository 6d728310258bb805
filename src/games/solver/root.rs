//! What has been proved of the position that a call is about, and what to ask of it next.

use super::bounds::Bounds;
use crate::model::Player;

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// With a move that keeps it, and perhaps from a first guess.
    Payoff(Option<i32>),
    PayoffAlone,
    Outcome,
}

#[derive(Clone, Copy)]
pub struct Root {
    pub signature: u64,
    mover: Player,
    pub bounds: Bounds,
    /// The best known move, as a place among the candidates.
    pub best_move: usize,
    /// The pay-off that it is proved to reach or better.
    secures: i32,
    /// Whether `payoff_range` narrows as the game goes on, and so can cut lines short.
    has_narrowing_range: bool,
}

impl Root {
    pub fn new(signature: u64, mover: Player, bounds: Bounds, has_narrowing_range: bool) -> Self {
        let secures = if mover == Player::Max { i32::MIN } else { i32::MAX };
        Self { signature, mover, bounds, best_move: 0, secures, has_narrowing_range }
    }

    /// Takes in that the pay-off is at least `bound` if that reaches `threshold`, else at most.
    pub fn learn(&mut self, threshold: i32, bound: i32, best_move: usize) {
        let is_reached = bound >= threshold;
        self.bounds = self.bounds.with(bound, is_reached);
        if is_reached == (self.mover == Player::Max) {
            self.best_move = best_move;
            self.secures = bound;
        }
    }

    /// Takes the candidate at `place` if its `bounds` secure more than the best move does.
    pub fn consider(&mut self, place: usize, bounds: Bounds) {
        let (secures, is_better) = match self.mover {
            Player::Max => (bounds.lower, bounds.lower > self.secures),
            Player::Min => (bounds.upper, bounds.upper < self.secures),
        };
        if is_better {
            self.best_move = place;
            self.secures = secures;
        }
    }

    /// The next *t* to ask "is the pay-off at least *t*?" of, if `question` is still open.
    pub fn next_threshold(&self, question: Question) -> Option<i32> {
        let (lower, upper) = match (question, self.bounds) {
            (Question::Outcome, Bounds { lower, upper }) => (lower.signum(), upper.signum()),
            (_, Bounds { lower, upper }) => (lower, upper),
        };
        if lower < upper {
            let guess = if let Question::Payoff(guess) = question { guess } else { None };
            let is_narrowing = self.has_narrowing_range && guess.is_none();
            return Some(split(lower, upper, guess.unwrap_or(0), is_narrowing));
        } else if question == Question::PayoffAlone {
            return None;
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

/// A threshold above `lower` and at most `upper`. The closer one is to the pay-off, the more its
/// search costs, so a plain bisection would waste half the work.
fn split(lower: i32, upper: i32, guess: i32, has_narrowing_range: bool) -> i32 {
    let [low, high] = [lower, upper].map(|bound| i64::from(bound) - i64::from(guess));
    let middle = (low + high).div_euclid(2);
    let is_bounded = lower > i32::MIN && upper < i32::MAX;
    let last_below = match has_narrowing_range && is_bounded {
        // Far from a draw the range cuts most lines short, so those searches come first.
        true if middle <= 0 => middle.min(low / 2),
        true => middle.max(high / 2),
        // Otherwise, as in MTD(f), begin at the guess, and move away from it in growing steps.
        false if low >= 0 => middle.min(low + low / 2),
        false if high <= 0 => middle.max(high + high / 2 - 1),
        false => 0,
    };
    ((last_below + 1).clamp(low + 1, high) + i64::from(guess)) as i32
}
