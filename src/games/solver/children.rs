//! The children that wait for their turn, of every position on the search path.
//!
//! On one thread they simply come in order. With more, one that another thread is searching is
//! postponed, once, and none comes in a subtree that has been given up.

use crate::control::Halt;
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::context::Context;
use crate::model::Game;

pub struct Child<State> {
    pub state: State,
    pub signature: u64,
    /// Its place among the candidate moves.
    pub index: u32,
}

/// Each position's come after its parent's. A state is taken when its turn comes.
pub struct Children<State>(Vec<Child<Option<State>>>);

/// Whose turn it is, among the children of one position.
pub struct Turn {
    first: usize,
    next: usize,
    /// Those from here on have been postponed.
    end: usize,
}

impl<State> Children<State> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn from(&self, first: usize) -> &[Child<Option<State>>] {
        &self.0[first..]
    }

    #[inline(always)]
    pub fn turns_from(&self, first: usize) -> Turn {
        Turn { first, next: first, end: self.len() }
    }

    #[inline(always)]
    pub fn push<G: Game<State = State>>(
        &mut self,
        child: Child<State>,
        context: &mut Context<G>,
    ) -> Result<(), Halt> {
        let Child { state, signature, index } = child;
        context.meter.memory.claim(context.heap_bytes(&state))?;
        Ok(context
            .meter
            .memory
            .push(&mut self.0, Child { state: Some(state), signature, index })?)
    }

    #[inline(always)]
    pub fn next<G: Game<State = State>>(
        &mut self,
        turn: &mut Turn,
        path: &SearchPath,
        context: &mut Context<G>,
    ) -> Result<Option<Child<State>>, Halt> {
        while let Some(&mut Child { ref mut state, signature, index }) = self.0.get_mut(turn.next)
            && let Some(state) = state.take()
        {
            context.meter.memory.release(context.heap_bytes(&state));
            // The first child's result may make the others needless, so it never waits.
            let may_wait = turn.first < turn.next && turn.next < turn.end;
            turn.next += 1;
            let child = Child { state, signature, index };
            if !path.is_shared() {
                return Ok(Some(child));
            } else if path.is_abandoned() {
                break;
            } else if !(may_wait && path.is_in_progress(signature)) {
                return Ok(Some(child));
            }
            self.push(child, context)?;
        }
        Ok(None)
    }

    #[inline(always)]
    pub fn truncate<G: Game<State = State>>(&mut self, length: usize, context: &mut Context<G>) {
        let left = self.0[length..].iter().filter_map(|child| child.state.as_ref());
        context.meter.memory.release(left.map(|state| context.heap_bytes(state)).sum());
        self.0.truncate(length);
    }
}
