//! The next layer of a beam search: the best `width` of the children offered, each state once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::control::Halt;
use crate::model::{Cost, Problem};
use crate::paths::parts::{Entry, Evaluation, Node, Registry, Search, lesser};
use crate::util::{Memory, OutOfMemory};

pub struct NextLayer<P: Problem> {
    pub width: usize,
    /// The lowest `f` that found no room in this pass.
    pub lowest_left_out: P::Cost,
    /// Their parents are ids in the registry of the beam.
    candidates: Registry<P>,
    /// The best candidates so far, with the worst of them on top.
    best: BinaryHeap<Reverse<Entry<P::Cost>>>,
    /// Entries of `best` that a cheaper way to their state may have superseded.
    superseded: usize,
}

impl<P: Problem> NextLayer<P> {
    pub fn new() -> Self {
        let (candidates, best) = (Registry::new(), BinaryHeap::new());
        Self { width: 1, lowest_left_out: P::Cost::INFINITY, candidates, best, superseded: 0 }
    }

    pub fn offer(
        &mut self,
        (child, action, open): (Node<P::State, P::Cost>, P::Action, Evaluation<P::Cost>),
        (problem, memory): (&P, &mut Memory),
    ) -> Result<(), OutOfMemory> {
        let Evaluation { h, priority: f } = open;
        let admitted = self.candidates.admit((&child.state, child.g), (problem, memory))?;
        let Some(admission) = admitted else { return Ok(()) };
        let is_full = self.best.len() >= self.width + self.superseded;
        if is_full && self.best.peek().is_some_and(|Reverse(worst)| worst.priority < f) {
            self.lowest_left_out = lesser(self.lowest_left_out, f);
            return Ok(());
        }
        let superseded_before = self.candidates.superseded;
        let (child, room) = ((admission, child, Some(action)), memory.reserve(&mut self.best, 1));
        let id = self.candidates.insert(child, (problem, memory), |_, _| room)?;
        self.superseded += self.candidates.superseded - superseded_before;
        self.best.push(Reverse(Entry { priority: f, h, id }));
        if self.best.len() > self.width + self.superseded
            && let Some(Reverse(worst)) = self.best.pop()
        {
            if self.candidates.is_superseded(worst.id) {
                self.superseded = self.superseded.saturating_sub(1);
            } else {
                self.lowest_left_out = lesser(self.lowest_left_out, worst.priority);
            }
        }
        Ok(())
    }

    /// Makes this layer the `beam`, and begins the next. Gives the lowest `f` in the beam.
    pub fn move_into<H>(
        &mut self,
        registry: &mut Registry<P>,
        beam: &mut Vec<Entry<P::Cost>>,
        search: &mut Search<P, H>,
    ) -> Result<P::Cost, Halt> {
        let mut lowest_f = P::Cost::INFINITY;
        // As they lie in the heap, the better ones come later, and sorting them does not pay.
        for &Reverse(entry) in &self.best {
            search.meter.step()?;
            if self.candidates.is_superseded(entry.id) {
                continue;
            }
            let node = self.candidates.node(entry.id).clone();
            let action = self.candidates.action(entry.id).cloned();
            if let Some(id) = registry.insert_if_cheaper((node, action), search.counting())? {
                search.meter.memory.push(beam, Entry { id, ..entry })?;
                lowest_f = lesser(lowest_f, entry.priority);
            }
        }
        self.superseded = 0;
        self.best.clear();
        self.candidates.clear(&search.model.problem, &mut search.meter).map(|()| lowest_f)
    }

    /// Drops what the last call left, and gives the bytes that it keeps.
    pub fn begin_call<H>(&mut self, search: &mut Search<P, H>) -> Result<usize, Halt> {
        self.candidates.begin_call(&search.model.problem, &mut search.meter)?;
        (self.best, self.superseded) = (BinaryHeap::new(), 0);
        Ok(self.candidates.kept_bytes())
    }
}
