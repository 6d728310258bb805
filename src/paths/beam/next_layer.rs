//! The next layer of a beam search: the best `width` of the children that are built, each state
//! once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::links::{LinkId, Links};
use super::repeats::{Keeps, Repeats};
use crate::control::Halt;
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::parts::{
    Admission, Child, ChunkedVec, Node, OpenNode, Parent, Registry, Search, Trail, lesser,
};

pub struct NextLayer<P: Problem> {
    pub width: usize,
    /// The lowest `f` that found no room in this pass.
    pub lowest_left_out: P::Cost,
    /// Their parents are links.
    pub children: Registry<P>,
    /// The best of them, with the worst on top.
    pub best: BinaryHeap<Reverse<OpenNode<P::Cost>>>,
    /// How many of those a cheaper way to their state may have superseded.
    pub superseded: usize,
    pub links: Links<P>,
    pub repeats: Repeats<P>,
    /// Where the last step led, if its cost was too high for its type.
    overflowed: Vec<P::State>,
}

impl<P: Problem> NextLayer<P> {
    pub fn new() -> Self {
        Self {
            width: 1,
            lowest_left_out: P::Cost::INFINITY,
            children: Registry::new(),
            best: BinaryHeap::new(),
            superseded: 0,
            links: Links(ChunkedVec::new()),
            repeats: Repeats::new(),
            overflowed: Vec::new(),
        }
    }

    /// Makes a child of `parent`, which has this `link`, and says whether it is a goal. Any other
    /// joins the next layer if it is new and among the best.
    #[inline(always)]
    pub fn build<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        parent: &Parent<P>,
        link: LinkId,
        action: P::Action,
        start: &P::State,
        search: &mut Search<P, H>,
    ) -> Result<bool, Halt> {
        let problem = search.problem();
        search.meter.step()?;
        let applied = problem.apply(parent.state, &action);
        let Some(child) =
            search.child_noting(parent, &action, &applied, None, Some(&mut self.overflowed))?
        else {
            return self.judge_overflow(start, search).map(|()| false);
        };
        if problem.is_goal(child.state) {
            if search.bounds.wants_solution(child.g) {
                let way = self.links.replay(link, parent.state, start, Trail::Solution, search)?;
                search.reach_goal(|| self.links.ancestors(&way), child.to_owned(), parent.f())?;
            }
            return Ok(true);
        }
        if self.repeats.keeps != Keeps::Samples {
            let earlier = match self.repeats.keeps {
                Keeps::All => &mut self.repeats.seen,
                _ => &mut self.repeats.last_layer,
            };
            if earlier.admit(child.state, child.g, problem, &mut search.meter.memory)?.is_none() {
                self.repeats.has_found_one = true;
                return Ok(false);
            }
        }
        let h = search.estimate(parent, &child)?;
        let Ok(f) = search.priority(child.g, h) else { return Ok(false) };
        if h < search.incumbent.nearest {
            let way = self.links.replay(link, parent.state, start, Trail::PartialPath, search)?;
            let ancestors = || self.links.ancestors(&way);
            let memory = &mut search.meter.memory;
            search.incumbent.trace_partial_path(ancestors, child.to_owned(), h, problem, memory)?;
        }
        let g = child.g;
        if let Some(admission) = self.admit(&child, f, search)? {
            let open = OpenNode { priority: f, h, id: self.children.next_id() };
            self.keep(admission, Node { state: applied.0, g, parent: link }, action, open, search)?;
        }
        Ok(false)
    }

    /// A step whose cost has overflowed hides nothing if it leads back to a known state.
    #[cold]
    fn judge_overflow<H>(
        &mut self,
        start: &P::State,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let Some(state) = self.overflowed.pop() else { return Ok(()) };
        search.meter.memory.release(search.heap_bytes(&state));
        if state != *start
            && !self.repeats.seen.knows(&state, search.problem(), &mut search.meter.memory)?
        {
            search.bounds.note_overflow(P::Cost::INFINITY);
        }
        Ok(())
    }

    /// `None` for a child that is too poor for the next layer, or is in it already.
    #[inline(always)]
    fn admit<H>(
        &mut self,
        child: &Child<P>,
        f: P::Cost,
        search: &mut Search<P, H>,
    ) -> Result<Option<Admission>, Halt> {
        let is_full = self.best.len() >= self.width.saturating_add(self.superseded);
        let is_too_poor =
            is_full && self.best.peek().is_some_and(|Reverse(worst)| worst.priority < f);
        // Then it makes no difference whether it is a duplicate.
        if is_too_poor && self.lowest_left_out <= f {
            return Ok(None);
        }
        let admission = self.children.admit(
            child.state,
            child.g,
            search.problem(),
            &mut search.meter.memory,
        )?;
        if is_too_poor && admission.is_some() {
            self.lowest_left_out = f;
        }
        Ok(admission.filter(|_| !is_too_poor))
    }

    #[inline(always)]
    fn keep<H>(
        &mut self,
        admission: Admission,
        child: Node<P::State, P::Cost>,
        action: P::Action,
        open: OpenNode<P::Cost>,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let problem = search.problem();
        let memory = &mut search.meter.memory;
        let superseded_before = self.children.superseded;
        memory.reserve(&mut self.best, 1)?;
        self.children.insert(admission, child, Some(action), problem, memory, |_, _| Ok(()))?;
        self.superseded += self.children.superseded - superseded_before;
        self.best.push(Reverse(open));
        if self.best.len() > self.width.saturating_add(self.superseded)
            && let Some(Reverse(worst)) = self.best.pop()
        {
            if self.children.is_superseded(worst.id) {
                self.superseded = self.superseded.saturating_sub(1);
            } else {
                self.lowest_left_out = lesser(self.lowest_left_out, worst.priority);
            }
        }
        Ok(())
    }
}
