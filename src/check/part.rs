//! The part of a problem that a check looks at, and the true costs within it.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use foldhash::fast::FixedState;

use super::{Findings, Rule};
use crate::model::{is_nan, is_valid_step, rounded_over};
use crate::{Cost, FnProblem, Heuristic, LeastCost, Limits, Problem, Status, Zero};

/// The states nearest to the start, in breadth-first order.
pub struct Part<P: Problem> {
    pub visits: Vec<Visit<P>>,
    pub indices: HashMap<P::State, usize, FixedState>,
    /// Whether no step leads out of it.
    pub is_whole: bool,
    pub findings: Findings<P::State, P::Action>,
}

pub struct Visit<P: Problem> {
    pub state: P::State,
    pub estimate: P::Cost,
    pub is_goal: bool,
    /// The least cost to a goal that stays within the part, and the fewest steps at that cost.
    pub rest: (P::Cost, usize),
    depth: usize,
    first_way: Option<(usize, P::Action)>,
    /// Every step that leads here: where from, and its cost.
    pub steps_in: Vec<(usize, P::Cost)>,
}

impl<P: Problem> Visit<P> {
    /// The most that still ties with the cost to a goal.
    pub fn rest_limit(&self) -> P::Cost {
        rounded_over(self.rest.0, self.rest.1 as f64)
    }

    fn new(problem: &P, heuristic: &impl Heuristic<P::State, P::Cost>, state: P::State) -> Self {
        let is_goal = problem.is_goal(&state);
        let estimate = if is_goal { P::Cost::ZERO } else { heuristic.estimate(&state) };
        let rest = (P::Cost::INFINITY, 0);
        Self { state, estimate, is_goal, rest, depth: 0, first_way: None, steps_in: Vec::new() }
    }
}

impl<P: Problem> Part<P> {
    pub fn explore(
        problem: &P,
        heuristic: &impl Heuristic<P::State, P::Cost>,
        start: &P::State,
        max_states: usize,
    ) -> Self {
        let visits = Vec::new();
        let indices = HashMap::default();
        let mut part = Self { visits, indices, is_whole: true, findings: Findings::new() };
        part.visit_all(problem, heuristic, start, max_states);
        part.find_costs_to_goals();
        part.findings.visited = part.visits.len();
        part.findings.solved =
            part.visits.iter().filter(|visit| visit.rest.0 < P::Cost::INFINITY).count();
        part
    }

    /// The true cost from a state, or a bound above `ceiling`, if a short search can tell. It
    /// trusts nothing but the rules, and may leave the part.
    pub fn true_cost(&self, problem: &P, index: usize, ceiling: P::Cost) -> Option<P::Cost> {
        let steps = |state: &P::State| {
            problem
                .actions(state)
                .into_iter()
                .map(|action| problem.apply(state, &action))
                .collect::<Vec<_>>()
        };
        let engine = LeastCost::new(FnProblem::new(steps, |state| problem.is_goal(state)), Zero);
        let limits = Limits::none().with_nodes(4 * self.visits.len() as u64 + 100);
        let report = engine.with_ceiling(ceiling).solve(&self.visits[index].state, &limits).ok()?;
        (!matches!(report.status(), Status::Stopped(_))).then(|| report.lower_bound())
    }

    fn visit_all(
        &mut self,
        problem: &P,
        heuristic: &impl Heuristic<P::State, P::Cost>,
        start: &P::State,
        max_states: usize,
    ) {
        self.indices.insert(start.clone(), 0);
        self.visits.push(Visit::new(problem, heuristic, start.clone()));
        for index in 0.. {
            let Some(&Visit { ref state, estimate, is_goal, depth, .. }) = self.visits.get(index)
            else {
                break;
            };
            let state = state.clone();
            if is_nan(estimate) {
                self.is_whole = false;
                self.note(Rule::BadNumber, index, None, || "the estimate is NaN".to_owned());
            } else if !is_goal {
                for action in problem.actions(&state) {
                    let (child, step) = problem.apply(&state, &action);
                    let child = Visit {
                        depth: depth + 1,
                        first_way: Some((index, action)),
                        ..Visit::new(problem, heuristic, child)
                    };
                    if !self.check_step(heuristic, index, step, &child) {
                        continue;
                    }
                    let next = self.visits.len();
                    let known = if next < max_states {
                        Some(*self.indices.entry(child.state.clone()).or_insert(next))
                    } else {
                        self.indices.get(&child.state).copied()
                    };
                    self.is_whole &= known.is_some();
                    self.visits.extend((known == Some(next)).then_some(child));
                    if let Some(known) = known {
                        self.visits[known].steps_in.push((index, step));
                    }
                }
            }
        }
    }

    /// Gives whether it is a step that an engine would take.
    fn check_step(
        &mut self,
        heuristic: &impl Heuristic<P::State, P::Cost>,
        index: usize,
        step: P::Cost,
        child: &Visit<P>,
    ) -> bool {
        if !is_valid_step(step) || step >= P::Cost::INFINITY {
            if step != P::Cost::INFINITY {
                self.note(Rule::BadNumber, index, Some(child), || {
                    format!("the last step costs {step:?}")
                });
            }
            return false;
        }
        let before = self.visits[index].estimate;
        let after = child.estimate;
        let counted = if after > P::Cost::LEAST { after } else { P::Cost::LEAST };
        if step.checked_add(counted).is_some_and(|reach| before > reach.tie_limit()) {
            let detail = || {
                format!(
                    "the last step costs {step:?}, but the estimate falls from {before:?} to {after:?}"
                )
            };
            self.note(Rule::Inconsistent, index, Some(child), detail);
        }
        // No engine goes on from a dead end.
        if !child.is_goal && before < P::Cost::INFINITY {
            let updated = heuristic.update(&self.visits[index].state, before, &child.state);
            let (low, high) = if updated < after { (updated, after) } else { (after, updated) };
            if updated != after && !(..=low.tie_limit()).contains(&high) && !is_nan(after) {
                self.note(Rule::WrongUpdate, index, Some(child), || {
                    format!("`update` gives {updated:?}, but `estimate` gives {after:?}")
                });
            }
        }
        true
    }

    /// Dijkstra's algorithm, backwards. With gains a state can come up again.
    fn find_costs_to_goals(&mut self) {
        let goals = (0..self.visits.len()).filter(|&index| self.visits[index].is_goal);
        let mut queue: BinaryHeap<_> =
            goals.map(|index| Cheapest((P::Cost::ZERO, 0), index)).collect();
        while let Some(Cheapest((cost, steps), index)) = queue.pop() {
            let (known, known_steps) = self.visits[index].rest;
            if cost.tie_limit() < known || (cost <= known.tie_limit() && steps < known_steps) {
                if steps >= self.visits.len() {
                    let detail = || "going round makes a solution from here ever better".to_owned();
                    self.is_whole = false;
                    return self.note(Rule::GainingCycle, index, None, detail);
                }
                self.visits[index].rest = (cost, steps);
                let further = |&(from, step): &(usize, P::Cost)| {
                    Some(Cheapest((cost.checked_add(step)?, steps + 1), from))
                };
                queue.extend(self.visits[index].steps_in.iter().filter_map(further));
            }
        }
    }

    /// Names a second state in a message, as well as can be done when it need not print.
    pub fn describe(&self, index: usize) -> String {
        match self.visits[index].depth {
            0 => "the start".to_owned(),
            depth => format!("another state at depth {depth}"),
        }
    }

    /// Notes a failure at the visit `index`, or at a `child` of it.
    pub fn note(
        &mut self,
        rule: Rule,
        index: usize,
        child: Option<&Visit<P>>,
        detail: impl FnOnce() -> String,
    ) {
        let last = child.unwrap_or(&self.visits[index]);
        self.findings.note(rule, last.depth, || {
            let ways = std::iter::successors(last.first_way.as_ref(), |(parent, _)| {
                self.visits[*parent].first_way.as_ref()
            });
            let mut path: Vec<_> = ways.map(|(_, action)| action.clone()).collect();
            path.reverse();
            (path, last.state.clone(), detail())
        });
    }
}

#[derive(PartialEq)]
struct Cheapest<C>((C, usize), usize);

impl<C: Cost> Eq for Cheapest<C> {}

impl<C: Cost> Ord for Cheapest<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.0, other.1).partial_cmp(&(self.0, self.1)).unwrap_or(Ordering::Equal)
    }
}

impl<C: Cost> PartialOrd for Cheapest<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
