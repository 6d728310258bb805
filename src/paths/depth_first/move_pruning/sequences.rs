//! Finds the redundant sequences of actions, by breadth-first search from one state of each class.
//!
//! The others form a trie. As in Aho and Corasick's algorithm, each knows its *suffix*: itself
//! without its first action. A sequence whose suffix is redundant is so too, and is never tried.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::control::Halt;
use crate::model::{Cost, Problem, is_valid_step};
use crate::paths::parts::{Node, Registry, Search};
use crate::util::OutOfMemory;

/// With more, the classes or the actions are too many for an automaton to pay.
const MAX_CLASSES: usize = 1024;
const MAX_ACTIONS: usize = 1024;

/// In place of the row that a redundant sequence would have.
pub const REDUNDANT: u32 = u32::MAX;

/// Why there is no automaton.
pub enum Obstacle {
    /// The budget does not reach sequences of two actions.
    TooSoon,
    /// The problem can never have one.
    Unfit,
    Limit,
    WrongClass(usize),
}

impl From<Halt> for Obstacle {
    fn from(_: Halt) -> Self {
        Self::Limit
    }
}

impl From<OutOfMemory> for Obstacle {
    fn from(_: OutOfMemory) -> Self {
        Self::Limit
    }
}

/// An automaton that is not yet minimal.
pub struct Table<'a> {
    /// For each row and each place of an action, the next row.
    pub next: &'a [u32],
    pub width: usize,
    /// The class that each of the first rows begins in.
    pub classes: Vec<usize>,
}

struct Class<P: Problem> {
    number: usize,
    /// For each action, its cost and the index of the class that it leads to, if it is a step.
    steps: Vec<Option<(P::Cost, u32)>>,
    /// The states that sequences from its first state have reached.
    reached: Registry<P>,
}

/// A sequence that is not redundant.
#[derive(Clone, Copy)]
struct Sequence {
    /// The indices of the classes that it begins and ends in.
    first_class: u32,
    last_class: u32,
    /// Where it leads, in the registry of its first class.
    node: u32,
    /// The empty sequences are their own.
    suffix: u32,
}

pub struct Sequences<P: Problem> {
    classes: Vec<Class<P>>,
    /// By length. The first are the empty ones, one for each class.
    all: Vec<Sequence>,
    /// The cost of each. The registry forgets it once a longer sequence is cheaper.
    costs: Vec<P::Cost>,
    /// For each that has been extended, a row of the sequences that are one action longer.
    next: Vec<u32>,
    width: usize,
    trials: u64,
    /// What extending the longest would add to that.
    next_trials: u64,
}

impl<P: Problem> Sequences<P> {
    /// All sequences up to the greatest length that takes no more than `budget` trials.
    pub fn derive<H>(
        start: &P::State,
        budget: u64,
        search: &mut Search<P, H>,
    ) -> Result<Self, Obstacle> {
        let mut sequences = Self::empty(start, budget, search)?;
        let mut length = 0;
        while sequences.next_trials > 0 && sequences.trials_for_next_length() <= budget {
            (sequences.extended()..sequences.all.len())
                .try_for_each(|at| sequences.extend(at, search))?;
            sequences.count_next_trials();
            length += 1;
        }
        if length < 2 && sequences.next_trials > 0 {
            return Err(Obstacle::TooSoon);
        }
        // Nothing is known of what follows the longest, but what is known of their suffixes.
        let extended = sequences.extended() as u32;
        for next in sequences.next.iter_mut().filter(|next| (extended..REDUNDANT).contains(next)) {
            *next = sequences.all[*next as usize].suffix;
        }
        Ok(sequences)
    }

    pub fn trials_for_next_length(&self) -> u64 {
        if self.next_trials == 0 { u64::MAX } else { self.trials + self.next_trials }
    }

    pub fn table(&self) -> Table<'_> {
        let classes = self.classes.iter().map(|class| class.number).collect();
        Table { next: &self.next, width: self.width, classes }
    }

    fn extended(&self) -> usize {
        self.next.len() / self.width
    }

    /// Finds the classes that can be reached, with a state of each.
    fn empty<H>(
        start: &P::State,
        budget: u64,
        search: &mut Search<P, H>,
    ) -> Result<Self, Obstacle> {
        let problem = search.problem();
        let class_of = |state: &P::State| problem.state_class(state).ok_or(Obstacle::Unfit);
        let mut indices = HashMap::with_hasher(FixedState::default());
        indices.insert(class_of(start)?, 0);
        let mut states = vec![start.clone()];
        let mut classes = Vec::new();
        let mut trials = 0;
        while let Some(state) = states.get(classes.len()).cloned() {
            search.meter.step()?;
            search.expand()?;
            let mut steps = Vec::new();
            for action in problem.actions(&state) {
                trials += 1;
                if steps.len() == MAX_ACTIONS || states.len() > MAX_CLASSES {
                    return Err(Obstacle::Unfit);
                } else if trials > budget {
                    return Err(Obstacle::TooSoon);
                }
                search.meter.generate()?;
                let (child, cost) = problem.apply(&state, &action);
                if !is_valid_step(cost) {
                    // The search will say so if it comes here.
                    return Err(Obstacle::Unfit);
                } else if cost >= P::Cost::INFINITY {
                    steps.push(None);
                    continue;
                }
                let index = *indices.entry(class_of(&child)?).or_insert(states.len());
                states.extend((index == states.len()).then_some(child));
                search.meter.memory.push(&mut steps, Some((cost, index as u32)))?;
            }
            // Code that sees a cancel may list too few actions.
            search.meter.step()?;
            let mut reached = Registry::by_hash_alone();
            let number = class_of(&state)?;
            let root = Node { state, g: P::Cost::ZERO, parent: 0 };
            reached.insert_if_cheaper(root, None, problem, &mut search.meter.memory)?;
            classes.push(Class { number, steps, reached });
        }
        let empty =
            |index| Sequence { first_class: index, last_class: index, node: 0, suffix: index };
        Ok(Self {
            all: (0..classes.len() as u32).map(empty).collect(),
            costs: vec![P::Cost::ZERO; classes.len()],
            next: Vec::new(),
            width: classes.iter().map(|class| class.steps.len()).fold(1, usize::max),
            classes,
            trials,
            next_trials: trials,
        })
    }

    fn row(&self, sequence: u32) -> &[u32] {
        &self.next[sequence as usize * self.width..][..self.width]
    }

    fn count_next_trials(&mut self) {
        self.trials += self.next_trials;
        let open = |longest: &Sequence| {
            self.row(longest.suffix).iter().filter(|&&next| next != REDUNDANT).count()
        };
        self.next_trials = self.all[self.extended()..].iter().map(open).sum::<usize>() as u64;
    }

    /// Tries each action after the sequence with the index `at`, and so fills its row.
    fn extend<H>(&mut self, at: usize, search: &mut Search<P, H>) -> Result<(), Obstacle> {
        let problem = search.problem();
        let Sequence { first_class, last_class, node, suffix } = self.all[at];
        let state = self.classes[first_class as usize].reached.node(node).state.clone();
        let wrong_class = Obstacle::WrongClass(self.classes[last_class as usize].number);
        search.meter.step()?;
        search.expand()?;
        search.meter.memory.reserve(&mut self.next, self.width)?;
        let row = self.next.len();
        self.next.resize(row + self.width, REDUNDANT);
        let mut count = 0;
        for (place, action) in problem.actions(&state).into_iter().enumerate() {
            count += 1;
            let Some(&expected) = self.classes[last_class as usize].steps.get(place) else { break };
            let Some((expected_cost, class)) = expected else { continue };
            let suffix = if suffix as usize == at { class } else { self.row(suffix)[place] };
            if suffix == REDUNDANT {
                continue;
            }
            search.meter.generate()?;
            let (child, cost) = problem.apply(&state, &action);
            if cost != expected_cost
                || problem.state_class(&child) != Some(self.classes[class as usize].number)
            {
                return Err(wrong_class);
            }
            // No path that a search can keep contains a sequence whose cost overflows, but it has
            // to meet that itself, to know what it has left out.
            let g = self.costs[at].checked_add(cost).filter(|g| *g < P::Cost::INFINITY);
            let Some(g) = g else { return Err(Obstacle::Unfit) };
            let memory = &mut search.meter.memory;
            let reached = &mut self.classes[first_class as usize].reached;
            if let Some(node) = reached.insert_if_cheaper(
                Node { state: child, g, parent: 0 },
                None,
                problem,
                memory,
            )? {
                self.next[row + place] = self.all.len() as u32;
                memory.push(
                    &mut self.all,
                    Sequence { first_class, last_class: class, node, suffix },
                )?;
                memory.push(&mut self.costs, g)?;
            }
        }
        search.meter.step()?;
        if count == self.classes[last_class as usize].steps.len() {
            Ok(())
        } else {
            Err(wrong_class)
        }
    }
}
