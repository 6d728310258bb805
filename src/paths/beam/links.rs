//! What a beam search keeps of its finished layers: for each node, its parent and the action from
//! there. The states of a path are made again when it is wanted.

use crate::control::Halt;
use crate::model::Problem;
use crate::paths::parts::{Ancestor, Ancestors, ChunkedVec, Search, Trail};
use crate::util::{Memory, OutOfMemory};

/// The number of a node that has been in the beam. The root has 0.
pub type LinkId = u32;

pub struct Links<P: Problem>(pub ChunkedVec<(LinkId, P::Action)>);

/// The last nodes of a way, with their states.
pub struct Replay<State>(Vec<(LinkId, State)>);

impl<P: Problem> Links<P> {
    pub fn next_id(&self) -> LinkId {
        self.0.len() as LinkId + 1
    }

    #[inline(always)]
    pub fn push(
        &mut self,
        parent: LinkId,
        action: P::Action,
        memory: &mut Memory,
    ) -> Result<(), OutOfMemory> {
        if self.next_id() == LinkId::MAX {
            return Err(OutOfMemory);
        }
        self.0.make_room(memory)?;
        self.0.push((parent, action));
        Ok(())
    }

    fn get(&self, id: LinkId) -> Option<&(LinkId, P::Action)> {
        Some(&self.0[id.checked_sub(1)? as usize])
    }

    /// The way to the node `id`, whose state is `end`, from where it parts with `trail`.
    pub fn replay<H>(
        &self,
        id: LinkId,
        end: &P::State,
        start: &P::State,
        trail: Trail,
        search: &mut Search<P, H>,
    ) -> Result<Replay<P::State>, Halt> {
        let mut missing = Vec::new();
        let mut first = id;
        let first_state = loop {
            match (search.incumbent.state_on(trail, first.into()), self.get(first)) {
                (None, Some(link)) => {
                    missing.push((std::mem::replace(&mut first, link.0), &link.1))
                }
                (known, _) => break known.unwrap_or(start).clone(),
            }
        };
        let mut nodes = vec![(first, first_state)];
        // The trail will need as much again.
        let bytes =
            missing.len().saturating_mul(size_of::<(LinkId, P::State)>() + search.heap_bytes(end));
        if bytes > search.meter.memory.available_for(bytes) / 2 {
            return Err(OutOfMemory.into());
        }
        nodes.try_reserve_exact(missing.len()).map_err(|_| OutOfMemory)?;
        for (node, action) in missing.into_iter().rev() {
            let state = if node == id {
                end.clone()
            } else {
                search.meter.step()?;
                search.problem().apply(&nodes[nodes.len() - 1].1, action).0
            };
            nodes.push((node, state));
        }
        Ok(Replay(nodes))
    }

    pub fn ancestors<'a>(&'a self, replay: &'a Replay<P::State>) -> impl Ancestors<'a, P> {
        replay.0.iter().rev().map(|&(id, ref state)| Ancestor {
            stamp: id.into(),
            action: self.get(id).map(|link| &link.1),
            state,
        })
    }
}
