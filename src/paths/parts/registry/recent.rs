//! The latest node for each of a few thousand tags: small enough to stay in the cache.

use crate::util::{Memory, OutOfMemory, Tag};

const SLOTS: usize = 1 << 15;

pub(super) struct Recent(Vec<(Tag, u32)>);

impl Recent {
    pub(super) const fn new() -> Self {
        Self(Vec::new())
    }

    /// A node that may have the state with this tag. There is then room to insert one.
    #[inline(always)]
    pub(super) fn look_up(
        &mut self,
        tag: Tag,
        memory: &mut Memory,
    ) -> Result<Option<u32>, OutOfMemory> {
        match self.0.get(tag.0 as usize % SLOTS) {
            Some(&(known, id)) => Ok((known == tag).then_some(id)),
            None => self.allocate(memory).map(|()| None),
        }
    }

    #[cold]
    fn allocate(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        self.0 = memory.allocate(SLOTS)?;
        self.0.resize(SLOTS, (Tag(0), 0));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, tag: Tag, id: u32) {
        self.0[tag.0 as usize % SLOTS] = (tag, id);
    }
}
