//! Finding a new root, and dropping what is no longer below it.
//!
//! The subtree is copied breadth first, as by Cheney's garbage collector. That is done only once
//! the present call has made about as many simulations as there are to copy, so no short call pays
//! for a long one. The old store stays whole until the copy is, so a limit that breaks it off loses
//! nothing.

use std::cmp::Reverse;
use std::hash::Hash;

use super::tree::{Edge, EdgeId, NO_NODE, Node, SearchTree, Store, Turn};
use crate::control::{Halt, Meter};
use crate::util::OutOfMemory;

/// A smaller tree is not worth tidying.
const SMALL_BYTES: usize = 1 << 20;

impl<Move: Clone + Eq + Hash> SearchTree<Move> {
    /// Makes the root the position with this `signature`, `turn` and `moves`, which are not none.
    /// Of several nodes for it, that is the one with the tightest and shortest proof, or the most
    /// visits.
    pub fn move_root(
        &mut self,
        signature: u64,
        turn: Turn,
        moves: &[Move],
    ) -> Result<(), OutOfMemory> {
        let is_same = |node: &&Node| {
            node.turn == turn && self.edges(node).iter().map(|edge| &edge.mv).eq(moves)
        };
        let worth = |node: &&Node| {
            let is_won = node.bounds.lower > 0.0 || node.bounds.upper < 0.0;
            let margin =
                if is_won { node.bounds.lower.max(-node.bounds.upper).to_bits() } else { 0 };
            (
                margin,
                Reverse(if is_won { node.plies } else { 0 }),
                node.bounds.is_point(),
                self[node.edge].visits,
            )
        };
        let found =
            self.nodes_with(signature).map(|id| self.node(id)).filter(is_same).max_by_key(worth);
        if let Some(node) = found {
            self.root = node.edge;
            return Ok(());
        }
        // Nothing that the tree has is of use, so a root and its moves must not fail for want of
        // room.
        let needed = 4 * (moves.len() * size_of::<Edge<Move>>() + size_of::<Node>());
        if self.spare.chunks.is_empty() && self.budget.used() + needed > self.growth_limit / 2 {
            self.clear();
        }
        self.plant_root(moves[0].clone())
    }

    /// Call between simulations, of which this call has made `own`.
    #[inline(always)]
    pub fn tidy(&mut self, own: u64, meter: &mut Meter) -> Result<(), Halt> {
        let kept = u64::from(self[self.root].visits);
        let is_mostly_garbage =
            self.simulations / 2 > kept || (self.is_full && self.simulations / 8 * 7 > kept);
        if is_mostly_garbage && own >= kept / 4 && own > 0 { self.compact(meter) } else { Ok(()) }
    }

    #[cold]
    fn compact(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        // Most trees are small, and this comes after each of their simulations.
        if !self.is_full && self.store.nodes.len() * 4 * size_of::<Node>() < SMALL_BYTES {
            return Ok(());
        }
        let empty = Store { chunks: Vec::new(), nodes: std::mem::take(&mut self.spare.nodes) };
        let mut other = std::mem::replace(&mut self.store, empty);
        let copied = self.copy_from(&other, meter);
        match copied {
            Ok(Some(root)) => {
                self.root = root;
                self.is_full = false;
                self.link_all();
            }
            _ => std::mem::swap(&mut self.store, &mut other),
        }
        self.listed.clear();
        self.spare.chunks.append(&mut other.chunks);
        other.nodes.clear();
        self.spare.nodes = other.nodes;
        copied.map(|_| self.simulations = self[self.root].visits.into())
    }

    /// Copies as much of the root's subtree as there is room for, and gives the new root.
    fn copy_from(&mut self, old: &Store<Move>, meter: &mut Meter) -> Result<Option<EdgeId>, Halt> {
        let root = old[self.root].clone();
        let Ok(new_root) = self.list(root).and_then(|()| self.place_listed(usize::MAX)) else {
            return Ok(None);
        };
        // Until its turn comes, a copied edge still names its old node.
        let mut has_room = self.copy_node_after(new_root, old).is_ok();
        if !has_room {
            return Ok(None);
        }
        for parent in 0.. {
            let Some(node) = self.store.nodes.get(parent) else { break };
            meter.step()?;
            for edge in node.children() {
                has_room = has_room && self.copy_node_after(edge, old).is_ok();
                if !has_room {
                    self[edge].node = NO_NODE;
                }
            }
        }
        Ok(Some(new_root))
    }

    fn copy_node_after(&mut self, edge: EdgeId, old: &Store<Move>) -> Result<(), OutOfMemory> {
        let Some(&node) = old.nodes.get(self[edge].node as usize) else { return Ok(()) };
        self.budget.reserve(&mut self.store.nodes, 1)?;
        node.children().try_for_each(|child| self.list(old[child].clone()))?;
        let first = if node.count > 0 { self.place_listed(usize::MAX)? } else { EdgeId::default() };
        self[edge].node = self.store.nodes.len() as u32;
        self.store.nodes.push(Node { first, edge, ..node });
        Ok(())
    }
}
