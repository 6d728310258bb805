//! The steps of a search that deal with the table and the search path.

use super::entry::Entry;
use super::pass::{Node, Searcher};
use super::value::{Value, Window};
use crate::control::Halt;
use crate::games::parts::move_picker::Place;
use crate::games::parts::repetition::repetition_key;
use crate::games::parts::table::signature;
use crate::model::Game;

/// What [`Searcher::leave_and_store`] needs to know of the way in.
pub struct Visit {
    signature: u64,
    expanded_before: u64,
    repeated_outside: u32,
}

impl<G: Game, H> Searcher<'_, G, H> {
    /// What is stored of a position speaks of all its moves, and so not of a restricted root.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn probe(&self, node: &Node<G::State>) -> (u64, Entry) {
        let signature = signature(node.state);
        let stored = self.table.get(signature).filter(|_| !self.is_restricted(node));
        (signature, stored.map_or(Entry::UNKNOWN, Entry::unpack).in_epoch(self.rules.epoch))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn table_cut_off(
        &self,
        node: &Node<G::State>,
        entry: Entry,
        window: Window,
    ) -> Option<Value> {
        entry.cut_off(window, if self.pass.needs_proof { u32::MAX } else { node.depth }, node.ply)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&mut self, node: &Node<G::State>, signature: u64) -> Result<Visit, Halt> {
        self.path.enter(signature, &mut self.meter.memory)?;
        let repeated_outside = self.enter_repetitions(node)?;
        Ok(Visit { signature, expanded_before: self.meter.expanded(), repeated_outside })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter_repetitions(&mut self, node: &Node<G::State>) -> Result<u32, Halt> {
        let Some(path) = self.repetitions.as_mut().filter(|_| node.ply > 0) else { return Ok(0) };
        Ok(path.enter(repetition_key(&self.rules.game, node.state), &mut self.meter.memory)?)
    }

    /// Whether what was found of the position holds for every way to it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave_repetitions(&mut self, node: &Node<G::State>, repeated_outside: u32) -> bool {
        let path = self.repetitions.as_mut().filter(|_| node.ply > 0);
        path.is_none_or(|path| path.leave(repeated_outside))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave_and_store(
        &mut self,
        node: &Node<G::State>,
        Visit { signature, expanded_before, repeated_outside }: Visit,
        mut entry: Entry,
        (value, best_move, window): (Value, Option<Place>, Window),
    ) {
        self.path.leave();
        let holds_anywhere = self.leave_repetitions(node, repeated_outside);
        if !self.is_restricted(node) {
            entry.store((value, best_move), window, (node.depth, node.ply), holds_anywhere);
            self.table.put(signature, entry.pack(), self.meter.expanded() - expanded_before);
        }
    }
}
