//! Finding the states that come up again in a later layer.
//!
//! Most problems for a beam have none, since each step decides one more thing. Keeping every state
//! just in case would take most of the memory, so it begins only once a repeat has been seen.

use crate::control::Halt;
use crate::model::Problem;
use crate::paths::parts::{Node, Registry, Search};

/// From this depth on, one state of each layer is kept. Each has to be new, or cheaper than before,
/// so a pass ends on a finite graph.
const GUARDED_DEPTH: usize = 64;

/// What is kept of earlier layers.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeps {
    Samples,
    /// That is enough where steps can be taken back and all cost the same.
    LastLayer,
    All,
}

pub struct Repeats<P: Problem> {
    pub keeps: Keeps,
    pub seen: Registry<P>,
    pub last_layer: Registry<P>,
    /// Whether one has been found in this pass.
    pub has_found_one: bool,
    /// A state of each of the last two layers, the older first.
    recent: Vec<P::State>,
    depth: usize,
}

impl<P: Problem> Repeats<P> {
    pub fn new() -> Self {
        Self {
            keeps: Keeps::All,
            seen: Registry::new(),
            last_layer: Registry::new(),
            has_found_one: false,
            recent: Vec::new(),
            depth: 0,
        }
    }

    pub fn begin_pass<H>(&mut self, keeps: Keeps, search: &mut Search<P, H>) -> Result<(), Halt> {
        self.keeps = keeps;
        self.has_found_one = false;
        self.recent.clear();
        self.depth = 0;
        self.last_layer.clear(search.problem(), &mut search.meter)?;
        self.seen.clear(search.problem(), &mut search.meter)
    }

    /// Call for each new `layer`, with its first node, before asking whether to
    /// [keep](Self::admits) any. A repeat of the last two layers makes it keep `more`.
    pub fn begin_layer(&mut self, layer: &Registry<P>, first: &P::State, more: Keeps, problem: &P) {
        self.depth += 1;
        if self.keeps == Keeps::Samples {
            if self.recent.iter().any(|state| layer.has(problem, state)) {
                self.keeps = more;
                self.has_found_one = true;
            }
            self.recent.drain(..self.recent.len() / 2);
            self.recent.push(first.clone());
        }
    }

    /// Whether a node may join the beam, which it `is_first` to do in its layer.
    #[inline(always)]
    pub fn admits<H>(
        &mut self,
        node: &Node<P::State, P::Cost>,
        is_first: bool,
        search: &mut Search<P, H>,
    ) -> Result<bool, Halt> {
        if self.keeps != Keeps::All && !(is_first && self.depth >= GUARDED_DEPTH) {
            return Ok(true);
        }
        search.meter.step()?;
        let memory = &mut search.meter.memory;
        let is_new = self
            .seen
            .insert_if_cheaper(node.clone(), None, &search.model.problem, memory)?
            .is_some();
        if !is_new {
            self.keeps = Keeps::All;
            self.has_found_one = true;
        }
        Ok(is_new)
    }
}
