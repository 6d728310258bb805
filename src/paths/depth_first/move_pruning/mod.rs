//! Move pruning that the engine derives (Taylor and Korf 1993; Burch and Holte 2012).
//!
//! Put all sequences of actions in order: by their length, and then by the places of their actions.
//! A sequence is *redundant* if an earlier one, no dearer, leads to the same state. The first
//! optimal path contains no redundant sequence, since swapping that out would give an earlier one.
//! So an [`Automaton`] may skip every path that does.
//!
//! Whatever else drops a path must also spare that first one. Bounds and the cycle check do, and so
//! does the table, by its [`Precedence`](super::table::Precedence). Threads may then search the
//! tree in any order, and with automata of any depths.

mod automaton;
mod sequences;

pub use self::automaton::{Automaton, History, Transitions};
use self::sequences::{Obstacle, Sequences};
use crate::control::{Error, Halt};
use crate::model::{Problem, is_gain};
use crate::paths::parts::Search;

/// Trying a sequence takes as long as making dozens of children. So one is tried for so many that
/// the searches have made: few at first, when each prunes much; more while longer sequences go on
/// proving redundant; and else many.
const FIRST_TRIALS: u64 = 2048;
const CHILDREN_PER_FIRST_TRIAL: u64 = 8;
const CHILDREN_PER_FRUITFUL_TRIAL: u64 = 64;
const CHILDREN_PER_TRIAL: u64 = 512;

/// Some lengths add nothing, so it gives up hope only at so many times the trials that last did.
const FRUITFUL_REACH: u64 = 16;

/// Of those children, so many must be the present call's own, so that no short call pays for
/// others.
const OWN_CHILDREN_PER_TRIAL: u64 = 8;

/// A deeper automaton no longer fits the cache, and costs more than it saves.
const MAX_TRIALS: u64 = 1 << 20;

/// What an engine has derived, and keeps from call to call.
#[derive(Default)]
pub struct MovePruning {
    pub automaton: Automaton,
    /// The sequences to try for an automaton that is a step deeper.
    trials_needed: u64,
    /// The budget of the last deepening that found more to prune.
    fruitful_budget: u64,
    /// The children that earlier calls made.
    earlier_children: u64,
    /// Whether this call has found that it cannot afford more.
    has_given_up: bool,
}

impl MovePruning {
    pub fn begin_call<P: Problem, H>(&mut self, start: &P::State, search: &mut Search<P, H>) {
        self.has_given_up = false;
        let class = search.problem().state_class(start);
        let memory = &mut search.meter.memory;
        let is_usable = class.is_some_and(|class| self.automaton.knows(class))
            && self.automaton.bytes() <= memory.available() / 4;
        if is_usable {
            memory.adopt(self.automaton.bytes());
        } else if !self.automaton.is_empty() {
            *self = Self::default();
        }
    }

    pub fn end_call<P: Problem, H>(&mut self, search: &Search<P, H>) {
        self.earlier_children = self.earlier_children.saturating_add(search.meter.generated());
    }

    /// Call between passes. Makes the automaton deeper once the searches have paid for that.
    ///
    /// A limit only ends the deriving, and is left for the next pass to meet.
    pub fn deepen<P: Problem, H>(
        &mut self,
        start: &P::State,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let own = search.meter.generated();
        let all = self.earlier_children.saturating_add(own);
        let is_fruitful = self.trials_needed <= FRUITFUL_REACH * self.fruitful_budget;
        let price = if is_fruitful { CHILDREN_PER_FRUITFUL_TRIAL } else { CHILDREN_PER_TRIAL };
        let earned = FIRST_TRIALS.min(all / CHILDREN_PER_FIRST_TRIAL).max(all / price);
        let budget = earned.min(own / OWN_CHILDREN_PER_TRIAL).min(MAX_TRIALS);
        // Where a longer way can be the better one, the first optimal path may not exist.
        let is_possible = !is_gain::<P::Cost>() && search.problem().state_class(start).is_some();
        if !is_possible || self.has_given_up || budget < self.trials_needed.max(8) {
            return Ok(());
        }
        let held = search.meter.memory.used();
        search.meter.pause_after(u64::MAX);
        let derived = Sequences::derive(start, budget, search).and_then(|sequences| {
            let automaton = Automaton::of(&sequences.table(), &mut search.meter)?;
            Ok((automaton, sequences.trials_for_next_length()))
        });
        search.meter.memory.release(search.meter.memory.used() - held);
        match derived {
            Ok((automaton, trials_needed)) => {
                if automaton.bytes() > self.automaton.bytes() {
                    self.fruitful_budget = budget;
                }
                search.meter.memory.release(self.automaton.bytes());
                search.meter.memory.adopt(automaton.bytes());
                self.automaton = automaton;
                self.trials_needed = trials_needed;
            }
            Err(Obstacle::TooSoon) => self.trials_needed = 2 * budget,
            Err(Obstacle::Unfit) => self.trials_needed = u64::MAX,
            Err(Obstacle::Limit) => self.has_given_up = true,
            Err(Obstacle::WrongClass(class)) => {
                return Err(search.meter.fail(Error::WrongStateClass { class }));
            }
        }
        Ok(())
    }
}

/// A clone has derived nothing, and so searches as a new engine does.
impl Clone for MovePruning {
    fn clone(&self) -> Self {
        Self::default()
    }
}
