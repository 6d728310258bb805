//! Finding a state by its hash: at once, or in a large search, only when its node comes up.

use super::hash_index::Tag;
use super::{Admission, Home, LARGE, Node, NodeId, Registry};
use crate::model::{Cost, Problem};
use crate::util::platform::prefetch;
use crate::util::{Memory, OutOfMemory};

/// Up to this many nodes, looking every child up costs next to nothing.
const NODES_IN_CACHE: NodeId = 1 << 9;
const RECENT: usize = 1 << 14;

impl<P: Problem> Registry<P> {
    /// Turns on *delayed duplicate detection* for states like `root`, until the next call. The
    /// engine must then confirm each node before expanding it.
    ///
    /// In a large search a look-up misses the cache. So a small child is only compared with the
    /// `recent` nodes, which finds most duplicates, and the real look-up waits for `confirm`:
    /// many nodes never get there, and for the others it can be started in advance. A large child
    /// is looked up at once, since a duplicate of it would waste more memory.
    pub fn delay_look_ups(&mut self, problem: &P, root: &P::State) {
        let has_key = self.uses_keys && problem.state_key(root).is_some();
        if size_of::<P::State>() <= 32
            && !std::mem::needs_drop::<P::State>()
            && !has_key
            && problem.state_index(root).is_none()
        {
            self.delayed_from = NODES_IN_CACHE;
        }
    }

    #[inline(always)]
    pub(super) fn admit_by_hash(
        &mut self,
        state: &P::State,
        g: P::Cost,
        memory: &mut Memory,
    ) -> Result<Option<Admission>, OutOfMemory> {
        let slot = Tag::quickly(state) & self.recent.len().wrapping_sub(1);
        if let Some((known, known_g, id)) = self.recent.get(slot) {
            let dearer = (known == state).then_some(*id);
            if dearer.is_some() & (*known_g <= g.tie_limit()) {
                self.recent_hits += 1;
                return Ok(None);
            }
            return Ok(Some(Admission { dearer, home: Home::Recent(slot) }));
        } else if self.is_delaying() {
            self.begin_delaying(memory)?;
            return Ok(Some(Admission { dearer: None, home: Home::Recent(slot % RECENT) }));
        }
        let nodes = &self.nodes;
        let place =
            self.index.look_up(Tag::of(state), |id| nodes[id as usize].state == *state, memory)?;
        let dearer = place.known;
        let home = Home::Hashed(place);
        Ok(dearer.is_none_or(|id| !self.is_as_cheap(id, g)).then_some(Admission { dearer, home }))
    }

    /// Where `recent` finds few duplicates, most of it is not worth its room in the cache: on the
    /// 15-puzzle, giving that up saves a tenth of the time.
    #[inline(always)]
    pub(super) fn note_recent(&mut self, slot: usize, node: &Node<P::State, P::Cost>, id: NodeId) {
        self.recent[slot] = (node.state.clone(), node.g, id);
        if id == LARGE && self.recent_hits < u64::from(LARGE / 4) {
            self.recent.truncate(RECENT / 16);
        }
    }

    #[cold]
    #[inline(never)]
    fn begin_delaying(&mut self, memory: &mut Memory) -> Result<(), OutOfMemory> {
        self.recent = memory.allocate(RECENT)?;
        self.recent.resize(RECENT, (self.node(0).state.clone(), P::Cost::ZERO, 0));
        Ok(())
    }

    /// Whether an open node is the cheapest for its state. Asking again gives the same answer.
    #[inline(always)]
    pub fn confirm(&mut self, id: NodeId, memory: &mut Memory) -> Result<bool, OutOfMemory> {
        if self.is_superseded(id) || id < self.delayed_from {
            return Ok(!self.is_superseded(id));
        }
        let nodes = &self.nodes;
        let Node { state, g, .. } = &self.nodes[id as usize];
        let is_match = |id| nodes[id as usize].state == *state;
        let place = self.index.look_up(Tag::of(state), is_match, memory)?;
        if let Some(known) = place.known.filter(|&known| self.is_as_cheap(known, *g)) {
            return Ok(known == id);
        }
        self.supersede(place.known);
        self.index.set(place, id);
        Ok(true)
    }

    /// Whether the next look-up will be a delayed one.
    pub fn is_delaying(&self) -> bool {
        self.next_id() >= self.delayed_from
    }

    /// [`is_superseded`](Self::is_superseded), for a node that is about to be confirmed.
    #[inline(always)]
    pub fn is_stale(&self, id: NodeId) -> bool {
        if id >= self.delayed_from {
            self.index.prefetch(Tag::of(&self.node(id).state));
        }
        self.is_superseded(id)
    }

    /// Confirming and expanding a node takes loads that miss the cache, the second found through
    /// the first. This starts the second for a node that comes `soon`, and the first for one
    /// `later`.
    #[inline(always)]
    pub fn prefetch(&self, soon: NodeId, later: NodeId, needs_parent: bool) {
        prefetch(self.node(later));
        let soon = self.node(soon);
        self.index.prefetch(Tag::of(&soon.state));
        if needs_parent {
            prefetch(self.node(soon.parent));
        }
    }
}
