//! The latest node for each of a few thousand tags: small enough to stay in the cache.

use crate::control::{Halt, Memory};
use crate::paths::index::Tag;
use crate::paths::store::NodeId;

const SLOTS: usize = 1 << 15;

pub(super) struct Recent(Vec<(Tag, NodeId)>);

impl Recent {
    pub(super) const fn new() -> Self {
        Self(Vec::new())
    }

    /// A node that may have the state with this tag.
    #[inline(always)]
    pub(super) fn find(&self, tag: Tag) -> Option<NodeId> {
        self.0.get(tag.0 as usize % SLOTS).filter(|(known, _)| *known == tag).map(|&(_, id)| id)
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self, memory: &mut Memory) -> Result<(), Halt> {
        if self.0.is_empty() {
            self.0 = memory.allocate(SLOTS)?;
            self.0.resize(SLOTS, (Tag(0), 0));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, tag: Tag, id: NodeId) {
        self.0[tag.0 as usize % SLOTS] = (tag, id);
    }
}
