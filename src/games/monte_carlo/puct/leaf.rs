//! What the caller's closure gets, and gives back.

use crate::control::Error;

/// A position that [`Puct`](crate::Puct) wants judged: it is not over, and a player is to move.
#[derive(Clone, Debug)]
pub struct PuctLeaf<State, Move> {
    pub(super) state: State,
    pub(super) moves: Vec<Move>,
    pub(super) priors: Vec<f32>,
    pub(super) value: f64,
    /// One that `set_prior` was given, and that is out of range.
    pub(super) wrong_index: Option<usize>,
}

impl<State, Move> PuctLeaf<State, Move> {
    /// The position.
    #[must_use]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Its legal moves, in the game's order.
    #[must_use]
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Predicts the pay-off, **from Max's side** whoever is to move. It is 0 until it is set.
    #[inline]
    pub fn set_value(&mut self, value: f64) {
        self.value = value;
    }

    /// Says how promising the move at `index` of [`moves`](Self::moves) is, relative to the others.
    /// Each is 1 until it is set, and weights that are all 0 count alike.
    #[inline]
    pub fn set_prior(&mut self, index: usize, weight: f32) {
        match self.priors.get_mut(index) {
            Some(prior) => *prior = weight,
            None => self.wrong_index = Some(index),
        }
    }

    /// The sum of the priors, if the closure has given nothing wrong.
    #[inline]
    pub(super) fn checked_total(&self) -> Result<f64, Error> {
        let is_weight = |prior: &f32| (0.0..f32::INFINITY).contains(prior);
        if let Some(index) = self.wrong_index {
            let reason = format!(
                "was given the index {index}, but the position has {} moves",
                self.moves.len()
            );
            Err(Error::invalid_answer("set_prior", reason))
        } else if let Some(prior) = self.priors.iter().find(|prior| !is_weight(prior)) {
            let reason = format!(
                "was given {prior}; give a finite weight of 0 or more, such as the exponential of a logit"
            );
            Err(Error::invalid_answer("set_prior", reason))
        } else if self.value.is_nan() {
            Err(Error::invalid_answer(
                "set_value",
                "was given NaN; give a number that predicts the pay-off",
            ))
        } else {
            Ok(self.priors.iter().copied().map(f64::from).sum())
        }
    }
}
