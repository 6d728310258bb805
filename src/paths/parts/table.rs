//! The transposition table of a depth-first pass: a [`Registry`] of the states that were expanded,
//! which starts afresh when it is full.

use super::registry::{Node, Registry};
use super::search::Search;
use crate::control::Halt;
use crate::model::Problem;

pub(crate) struct Table<P: Problem> {
    expanded: Registry<P>,
    max_bytes: usize,
    bytes: usize,
}

impl<P: Problem> Table<P> {
    pub(crate) fn new() -> Self {
        Self { expanded: Registry::new(), max_bytes: 0, bytes: 0 }
    }

    /// Empties it, as far as the limits allow, and gives it a new size. With 0 there is no table.
    pub(crate) fn reset<H>(
        &mut self,
        max_bytes: usize,
        search: &mut Search<'_, P, H>,
    ) -> Result<(), Halt> {
        let held = search.meter.memory.used();
        self.expanded.clear(&search.model.problem, &mut search.meter)?;
        self.bytes = self.bytes.saturating_sub(held - search.meter.memory.used());
        self.max_bytes = max_bytes;
        Ok(())
    }

    /// Whether `state` has been expanded at a cost of `g` or less; if not, notes that it now is.
    #[inline]
    pub(crate) fn is_transposition<H>(
        &mut self,
        (state, g): (&P::State, P::Cost),
        search: &mut Search<'_, P, H>,
    ) -> Result<bool, Halt> {
        if self.max_bytes == 0 {
            return Ok(false);
        }
        // The table is only a cache: it leaves half the memory to the stack, and a refusal to let
        // it grow stops nothing.
        if self.bytes >= self.max_bytes.min(search.meter.memory.available()) {
            self.reset(self.max_bytes, search)?;
        }
        let (memory, node) =
            (&mut search.meter.memory, Node { state: state.clone(), g, parent: 0 });
        let held = memory.used();
        let added = self.expanded.insert_if_cheaper(&search.model.problem, node, None, memory);
        self.bytes = (self.bytes + memory.used()).saturating_sub(held);
        if added.is_err() {
            self.max_bytes = self.bytes / 2;
        }
        Ok(added == Ok(None))
    }
}
