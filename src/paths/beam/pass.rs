//! One pass of beam search, a layer at a time.

use std::cmp::Reverse;

use super::links::LinkId;
use super::next_layer::NextLayer;
use super::repeats::Keeps;
use crate::control::{Error, Halt};
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::parts::{Leftovers, Node, OpenNode, Parent, Pile, Registry, Search, lesser};
use crate::util::platform::prefetch_all;

/// Duplicates leave room for a few more offers, which are selected too. Then the rest is sorted.
const SELECTIONS: usize = 8;

const LOOK_AHEAD: usize = 3;

/// An action with a score, whose child has not been built.
struct Offer<Action> {
    /// The better the score, the lower.
    rank: i64,
    /// Its place in the beam.
    parent: u32,
    action: Action,
}

impl<Action> Offer<Action> {
    fn best_last(&self) -> Reverse<i64> {
        Reverse(self.rank)
    }
}

pub struct Pass<P: Problem> {
    /// The nodes to expand, whose states are in `layer`.
    beam: Vec<OpenNode<P::Cost>>,
    /// The link of the first. The others' follow.
    first_link: LinkId,
    layer: Registry<P>,
    offers: Vec<Offer<P::Action>>,
    /// Whether the first action had a score.
    has_scores: Option<bool>,
    pub next: NextLayer<P>,
}

impl<P: Problem> Pass<P> {
    pub fn new() -> Self {
        Self {
            beam: Vec::new(),
            first_link: 0,
            layer: Registry::new(),
            offers: Vec::new(),
            has_scores: None,
            next: NextLayer::new(),
        }
    }

    /// Makes `start`, whose estimate is `h`, the whole beam. The pass before must have ended.
    pub fn begin<H>(
        &mut self,
        start: &P::State,
        h: P::Cost,
        width: usize,
        keeps: Keeps,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let problem = search.problem();
        self.next.repeats.begin_pass(keeps, search)?;

        self.layer.clear(problem, &mut search.meter)?;
        while self.next.links.0.empty_chunk(&mut search.meter.memory, |_| 0) {
            search.meter.step()?;
        }
        search.incumbent.forget_stamps();
        self.next.width = width;
        self.next.lowest_left_out = P::Cost::INFINITY;
        self.first_link = 0;
        let root = Node { state: start.clone(), g: P::Cost::ZERO, parent: 0 };
        self.next.repeats.begin_layer(&self.layer, start, keeps, problem);
        self.next.repeats.admits(&root, true, search)?;
        self.layer.insert_if_cheaper(root, None, problem, &mut search.meter.memory)?;
        Ok(search.meter.memory.push(&mut self.beam, OpenNode { priority: h, h, id: 0 })?)
    }

    pub fn has_ended(&self) -> bool {
        self.beam.is_empty()
    }

    /// Expands the beam. A child is built at once and kept for its `f`, unless it has a score.
    pub fn choose_children<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        start: &P::State,
        leftovers: &mut Leftovers<Self>,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let problem = search.problem();
        // The better nodes tend to come later.
        for (&node, place) in self.beam.iter().zip(0..self.beam.len() as u32).rev() {
            if search.bounds.prunes(node.priority) {
                continue;
            }
            leftovers.keep_pace(search.meter.generated());
            search.meter.step()?;
            search.expand()?;
            let parent = parent_in(&self.layer, node);
            for action in problem.actions(parent.state) {
                if search.rules_out(&parent, &action)? {
                    continue;
                }
                let score = problem.action_score(parent.state, &action);
                if *self.has_scores.get_or_insert(score.is_some()) != score.is_some()
                    || score.is_some_and(f64::is_nan)
                {
                    return Err(search.meter.fail(bad_score()));
                } else if let Some(score) = score {
                    search.meter.step()?;
                    search.meter.memory.push(
                        &mut self.offers,
                        Offer { rank: rank_of(score), parent: place, action },
                    )?;
                } else {
                    self.next.build(&parent, self.first_link + place, action, start, search)?;
                }
            }
            if search.bounds.is_solved() {
                return Err(Halt::Done);
            }
        }
        // Code that sees a cancel may list too few actions.
        search.meter.step()?;
        if self.offers.is_empty() { Ok(()) } else { self.build_best_offers(start, search) }
    }

    /// Builds the best-scored children, until the next layer is full of different states and goals.
    fn build_best_offers<H: Heuristic<P::State, P::Cost>>(
        &mut self,
        start: &P::State,
        search: &mut Search<P, H>,
    ) -> Result<(), Halt> {
        let mut goals = 0;
        // The offers from here on are the best, so that a later round need not look at all.
        let mut shortlist = self.offers.len();
        for round in 0.. {
            let room = self.next.width
                - goals
                - (self.next.children.len() - self.next.children.superseded);
            let first = self.offers.len().saturating_sub(room);
            if first == self.offers.len() {
                break;
            } else if first > 0 && round < SELECTIONS {
                if shortlist > first {
                    shortlist = first.saturating_sub(room);
                    self.offers.select_nth_unstable_by_key(shortlist, Offer::best_last);
                }
                self.offers[shortlist..]
                    .select_nth_unstable_by_key(first - shortlist, Offer::best_last);
            } else if round == SELECTIONS {
                self.offers.sort_unstable_by_key(Offer::best_last);
            }
            while self.offers.len() > first
                && let Some(Offer { parent, action, .. }) = self.offers.pop()
            {
                // The parents come in no order, so each would be a wait for memory.
                if let Some(later) = self.offers.get(self.offers.len().wrapping_sub(LOOK_AHEAD)) {
                    prefetch_all(self.layer.node(self.beam[later.parent as usize].id));
                }
                let link = self.first_link + parent;
                let parent = parent_in(&self.layer, self.beam[parent as usize]);
                goals += usize::from(self.next.build(&parent, link, action, start, search)?);
            }
        }
        for Offer { parent, .. } in self.offers.drain(..) {
            self.next.lowest_left_out =
                lesser(self.next.lowest_left_out, self.beam[parent as usize].priority);
        }
        Ok(())
    }

    /// Makes the children that were chosen the beam, and gives their lowest `f`. If they repeat
    /// recent states, it keeps `more` from now on.
    pub fn advance<H>(&mut self, more: Keeps, search: &mut Search<P, H>) -> Result<P::Cost, Halt> {
        let problem = search.problem();
        if self.next.children.len() > 0 {
            self.next.repeats.begin_layer(
                &self.next.children,
                &self.next.children.node(0).state,
                more,
                problem,
            );
        }
        self.beam.clear();
        search.meter.memory.reserve(&mut self.beam, self.next.best.len())?;
        self.first_link = self.next.links.next_id();
        let mut lowest_f = P::Cost::INFINITY;
        for Reverse(open) in self.next.best.drain() {
            let node = self.next.children.node(open.id);
            if !self.next.children.is_superseded(open.id)
                && self.next.repeats.admits(node, self.beam.is_empty(), search)?
                && let Some(action) = self.next.children.action(open.id)
            {
                self.next.links.push(node.parent, action.clone(), &mut search.meter.memory)?;
                self.beam.push(open);
                lowest_f = lesser(lowest_f, open.priority);
            }
        }
        self.next.superseded = 0;
        if self.next.repeats.keeps == Keeps::LastLayer {
            std::mem::swap(&mut self.next.repeats.last_layer, &mut self.layer);
        }
        std::mem::swap(&mut self.layer, &mut self.next.children);
        self.next.children.clear(problem, &mut search.meter).map(|()| lowest_f)
    }

    fn registries(&mut self) -> [&mut Registry<P>; 4] {
        [
            &mut self.layer,
            &mut self.next.children,
            &mut self.next.repeats.last_layer,
            &mut self.next.repeats.seen,
        ]
    }
}

#[inline(always)]
fn parent_in<P: Problem>(layer: &Registry<P>, node: OpenNode<P::Cost>) -> Parent<'_, P> {
    let &Node { ref state, g, .. } = layer.node(node.id);
    Parent { state, g, h: node.h }
}

/// An integer in the reverse order of scores.
#[inline(always)]
fn rank_of(score: f64) -> i64 {
    let bits = (score + 0.0).to_bits() as i64;
    !(bits ^ ((bits >> 63) as u64 >> 1) as i64)
}

#[cold]
fn bad_score() -> Error {
    Error::invalid_answer(
        "action_score",
        "gave NaN, or a score for only some actions; give a number for every action",
    )
}

impl<P: Problem> Pile for Pass<P> {
    fn len(&self) -> usize {
        let states = self.layer.len()
            + self.next.children.len()
            + self.next.repeats.last_layer.len()
            + self.next.repeats.seen.len();
        states + self.next.links.0.len() + self.offers.len()
    }

    fn shrink(&mut self, count: usize) {
        if let Some(registry) = self.registries().into_iter().find(|registry| registry.len() > 0) {
            registry.shrink(count);
        }
        self.next.links.0.shrink(count);
        self.offers.truncate(self.offers.len().saturating_sub(count));
    }

    fn free_buffer(&mut self) -> bool {
        self.registries().into_iter().any(Registry::free_buffer) || self.next.links.0.free_chunk()
    }
}
