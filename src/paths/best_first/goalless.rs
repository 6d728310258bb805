//! A problem without its goals, and without all that speaks of them.

use crate::control::{Error, require};
use crate::model::{Problem, is_gain};

#[derive(Clone)]
pub struct Goalless<P>(pub P);

impl<P: Problem> Goalless<P> {
    /// With no estimate, a node is final when it is selected only if paths never get cheaper.
    pub fn require_costs(engine: &'static str) -> Result<(), Error> {
        require(!is_gain::<P::Cost>(), engine, || {
            "needs costs of zero or more, and cannot maximise a `Gain`; use `LeastCost`".to_owned()
        })
    }
}

impl<P: Problem> Problem for Goalless<P> {
    type State = P::State;
    type Action = P::Action;
    type Cost = P::Cost;

    #[inline]
    fn actions(&self, state: &P::State) -> impl IntoIterator<Item = P::Action> {
        self.0.actions(state)
    }

    #[inline]
    fn apply(&self, state: &P::State, action: &P::Action) -> (P::State, P::Cost) {
        self.0.apply(state, action)
    }

    #[inline]
    fn is_goal(&self, _: &P::State) -> bool {
        false
    }

    #[inline]
    fn heap_bytes(&self, state: &P::State) -> usize {
        self.0.heap_bytes(state)
    }

    #[inline]
    fn state_index(&self, state: &P::State) -> Option<usize> {
        self.0.state_index(state)
    }
}
