use crate::{Decision, Error, Expectation};

/// What a bot may return: a move, or an engine's result as it comes.
pub trait Reply<Move> {
    /// The move, if there is one.
    ///
    /// # Errors
    ///
    /// The engine's own.
    fn into_move(self) -> Result<Option<Move>, Error>;
}

impl<Move> Reply<Move> for Move {
    fn into_move(self) -> Result<Option<Move>, Error> {
        Ok(Some(self))
    }
}

impl<Move: Clone> Reply<Move> for Result<Decision<Move>, Error> {
    fn into_move(self) -> Result<Option<Move>, Error> {
        Ok(self?.best_move().cloned())
    }
}

impl<Move: Clone> Reply<Move> for Result<Expectation<Move>, Error> {
    fn into_move(self) -> Result<Option<Move>, Error> {
        Ok(self?.best_move().cloned())
    }
}
