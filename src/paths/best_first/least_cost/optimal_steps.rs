//! The graph of all optimal solutions, from the nodes of an A* search that kept its ties.
//!
//! That search has expanded every state on an optimal solution, at its least `g`. A step is *tight*
//! if it reaches its state at that `g`, and the optimal solutions are the paths of tight steps that
//! end in a goal. They are counted without being walked: a state has as many as its children have.

use crate::control::{Halt, Meter};
use crate::model::{Cost, Heuristic, Problem};
use crate::paths::best_first::frontier::Frontier;
use crate::paths::parts::{Child, Node, NodeId, Parent, Search};
use crate::util::OutOfMemory;

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Step<Action, C> {
    pub action: Action,
    pub cost: C,
    pub to: u32,
    /// The next step from the same state.
    pub sibling: u32,
}

#[derive(Clone, Debug)]
pub struct OptimalSteps<State, Action, C> {
    /// Each with its first step. A goal has none.
    pub states: Vec<(State, u32)>,
    pub steps: Vec<Step<Action, C>>,
    pub start: u32,
    pub count: Option<u128>,
}

/// A tight step, in a list of those into one node.
struct Tight<P: Problem> {
    from: NodeId,
    action: P::Action,
    cost: P::Cost,
    next: u32,
}

/// Every tight step, the first into each node, and the goals.
struct TightSteps<P: Problem> {
    steps: Vec<Tight<P>>,
    first_into: Vec<u32>,
    start: NodeId,
    goals: Vec<NodeId>,
}

impl<State: Clone, Action: Clone, C: Cost> OptimalSteps<State, Action, C> {
    /// No states, and so no solution to give.
    pub fn empty(count: Option<u128>) -> Self {
        Self { states: Vec::new(), steps: Vec::new(), start: NONE, count }
    }

    pub fn at_goal(start: State) -> Self {
        Self { states: vec![(start, NONE)], start: 0, ..Self::empty(Some(1)) }
    }

    pub fn of<P: Problem<State = State, Action = Action, Cost = C>, H: Heuristic<State, C>>(
        nodes: &mut Frontier<P>,
        search: &mut Search<P, H>,
    ) -> Result<Self, Halt> {
        let tight = TightSteps::of(nodes, search)?;
        // Backwards from the goals. `ids` is the queue, and `numbers` its inverse.
        let mut graph = Self::empty(None);
        let mut ids = tight.goals.clone();
        let mut numbers = search.meter.filled(tight.first_into.len(), |_| NONE)?;
        let mut first_steps = search.meter.filled(ids.len(), |_| NONE)?;
        for to in 0.. {
            let Some(&id) = ids.get(to as usize) else { break };
            numbers[id as usize] = to;
            for Tight { from, action, cost, .. } in tight.steps_into(id) {
                search.meter.step()?;
                let memory = &mut search.meter.memory;
                let from_number = &mut numbers[*from as usize];
                if *from_number == NONE {
                    *from_number = ids.len() as u32;
                    memory.push(&mut ids, *from)?;
                    memory.push(&mut first_steps, NONE)?;
                }
                let sibling = std::mem::replace(
                    &mut first_steps[*from_number as usize],
                    graph.steps.len() as u32,
                );
                memory.push(
                    &mut graph.steps,
                    Step { action: action.clone(), cost: *cost, to, sibling },
                )?;
            }
        }
        for (&id, first_step) in ids.iter().zip(first_steps) {
            search.meter.step()?;
            let state = &nodes.registry.node(id).state;
            search.meter.memory.claim(search.heap_bytes(state))?;
            search.meter.memory.push(&mut graph.states, (state.clone(), first_step))?;
        }
        graph.start = numbers[tight.start as usize];
        let parents = |number: u32| {
            tight.steps_into(ids[number as usize]).map(|step| numbers[step.from as usize])
        };
        graph.count_paths(tight.goals.len() as u32, parents, &mut search.meter)?;
        Ok(graph)
    }

    /// The numbers of `first` and of the steps from the same state that follow it.
    fn siblings(&self, first: u32) -> impl Iterator<Item = u32> {
        let some = |step: u32| (step != NONE).then_some(step);
        std::iter::successors(some(first), move |&step| some(self.steps[step as usize].sibling))
    }

    /// Hands each state's count to its `parents`, once all its children have handed in theirs. A
    /// state on a cycle never gets that far.
    fn count_paths<I: Iterator<Item = u32>>(
        &mut self,
        goals: u32,
        parents: impl Fn(u32) -> I,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let length = self.states.len();
        let mut counts =
            meter.filled(length, |number| Some(u128::from((number as u32) < goals)))?;
        let mut awaited =
            meter.filled(length, |number| self.siblings(self.states[number].1).count())?;
        let mut ready = meter.memory.allocate(length)?;
        ready.extend(0..goals);
        while let Some(number) = ready.pop() {
            meter.step()?;
            for parent in parents(number).map(|parent| parent as usize) {
                let both = counts[parent].zip(counts[number as usize]);
                counts[parent] = both.and_then(|(known, more)| known.checked_add(more));
                awaited[parent] -= 1;
                ready.extend((awaited[parent] == 0).then_some(parent as u32));
            }
        }
        let has_cycle = awaited.get(self.start as usize).is_some_and(|&steps| steps > 0);
        self.count = counts.get(self.start as usize).copied().flatten().filter(|_| !has_cycle);
        Ok(())
    }
}

impl<P: Problem> TightSteps<P> {
    /// Expands each closed node once more. The goals get nodes too.
    fn of<H: Heuristic<P::State, P::Cost>>(
        nodes: &mut Frontier<P>,
        search: &mut Search<P, H>,
    ) -> Result<Self, Halt> {
        let problem = &search.model.problem;
        let known = nodes.registry.next_id();
        let optimum = search.bounds.upper();
        let first_into = search.meter.filled(known as usize, |_| NONE)?;
        // With gains, rounding can make a cycle look like a cheaper way to the start.
        let start = nodes.registry.find(problem, &nodes.registry.node(0).state).unwrap_or(0);
        let mut tight = Self { steps: Vec::new(), first_into, start, goals: Vec::new() };
        for from in 0..known {
            search.meter.step()?;
            if !nodes.is_closed(from) || nodes.registry.is_superseded(from) {
                continue;
            }
            search.expand()?;
            let Node { state, g, .. } = nodes.registry.node(from).clone();
            let parent = Parent { state: &state, g, h: P::Cost::LEAST };
            for action in problem.actions(&state) {
                if search.rules_out(&parent, &action)? {
                    continue;
                }
                search.meter.step()?;
                let applied = problem.apply(&state, &action);
                let Some(Child { state: child, step: cost, g, .. }) =
                    search.child(&parent, &action, &applied, Some(&state))?
                else {
                    continue;
                };
                let options = &search.bounds.options;
                let ties = |least| g <= options.tie_limit(least, 0);
                let to = match nodes.registry.find(problem, child) {
                    // No solution comes back to its start.
                    Some(id) if id == start => None,
                    Some(goal) if goal >= known => Some(goal).filter(|_| ties(optimum)),
                    Some(id) => Some(id).filter(|&id| ties(nodes.registry.node(id).g)),
                    None if ties(optimum) && problem.is_goal(child) => {
                        let goal = Node { state: child.clone(), g, parent: from };
                        search.meter.memory.push(&mut tight.goals, nodes.registry.next_id())?;
                        search.meter.memory.push(&mut tight.first_into, NONE)?;
                        nodes.registry.insert_if_cheaper(
                            goal,
                            Some(action.clone()),
                            problem,
                            &mut search.meter.memory,
                        )?
                    }
                    None => None,
                };
                if let Some(to) = to {
                    let number = u32::try_from(tight.steps.len() + 1).map_err(|_| OutOfMemory)? - 1;
                    let next = std::mem::replace(&mut tight.first_into[to as usize], number);
                    let step = Tight { from, action, cost, next };
                    search.meter.memory.push(&mut tight.steps, step)?;
                }
            }
        }
        search.meter.step().map(|()| tight)
    }

    fn steps_into(&self, id: NodeId) -> impl Iterator<Item = &Tight<P>> {
        let first = self.steps.get(self.first_into[id as usize] as usize);
        std::iter::successors(first, |step| self.steps.get(step.next as usize))
    }
}
