use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use foldhash::fast::FixedState;

use super::{Findings, Rule};
use crate::{Cost, Heuristic, LeastCost, Limits, Problem, Status, Zero};

/// Checks a heuristic on the `max_states` states nearest to `start`: that it never estimates too
/// high, that it is consistent, and that `update` equals `estimate`.
///
/// An estimate can be tested only where a goal can be reached within those states, so use a small
/// instance or a start near a goal, and see [`Findings::solved`]. A failure is never a false alarm.
///
/// ```
/// use spielbaum::check::{self, Rule};
/// use spielbaum::fifteen::{Board, Puzzle};
///
/// let goal: Board = "1 2 3/4 5 0".parse()?;
/// let counts_the_blank = |board: &Board| board.tiles().zip(goal.tiles()).filter(|(a, b)| a != b).count() as u32;
/// let findings = check::heuristic(Puzzle::new(goal), counts_the_blank, &"4 5 0/1 2 3".parse()?, 1000);
/// let failure = findings.failures().iter().find(|failure| failure.rule() == Rule::Overestimate);
/// assert!(failure.is_some_and(|failure| failure.detail().contains("the true cost is")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn heuristic<P: Problem>(
    problem: P,
    heuristic: impl Heuristic<P::State, P::Cost>,
    start: &P::State,
    max_states: usize,
) -> Findings<P::State, P::Action> {
    let mut part = Part { visits: Vec::new(), findings: Findings::new() };
    part.explore(&problem, &heuristic, start, max_states);
    let costs = part.costs_to_goals();
    for (index, &cost) in costs.iter().enumerate() {
        let Visit { ref state, estimate, .. } = part.visits[index];
        if estimate > cost.tie_limit() {
            // A cheaper way may lead through states beyond the part.
            let limits = Limits::none().with_nodes((max_states as u64).saturating_mul(4));
            let detail = match LeastCost::new(&problem, Zero).solve(state, &limits) {
                Ok(report) if report.status() == Status::Optimal => {
                    format!("{:?}", report.lower_bound())
                }
                _ => format!("at most {cost:?}"),
            };
            part.note(Rule::Overestimate, index, None, || {
                format!("the estimate is {estimate:?}, but the true cost is {detail}")
            });
            break;
        }
    }
    part.findings.visited = costs.len();
    part.findings.solved = costs.iter().filter(|&&cost| cost < P::Cost::INFINITY).count();
    part.findings
}

/// The states nearest to the start, in breadth-first order.
struct Part<P: Problem> {
    visits: Vec<Visit<P>>,
    findings: Findings<P::State, P::Action>,
}

struct Visit<P: Problem> {
    state: P::State,
    estimate: P::Cost,
    is_goal: bool,
    depth: usize,
    first_way: Option<(usize, P::Action)>,
    /// Every step that leads here: where from, and its cost.
    steps_in: Vec<(usize, P::Cost)>,
}

impl<P: Problem> Visit<P> {
    fn new(problem: &P, heuristic: &impl Heuristic<P::State, P::Cost>, state: P::State) -> Self {
        let is_goal = problem.is_goal(&state);
        let estimate = if is_goal { P::Cost::ZERO } else { heuristic.estimate(&state) };
        Self { state, estimate, is_goal, depth: 0, first_way: None, steps_in: Vec::new() }
    }
}

impl<P: Problem> Part<P> {
    fn explore(
        &mut self,
        problem: &P,
        heuristic: &impl Heuristic<P::State, P::Cost>,
        start: &P::State,
        max_states: usize,
    ) {
        let mut indices = HashMap::with_hasher(FixedState::default());
        indices.insert(start.clone(), 0);
        self.visits.push(Visit::new(problem, heuristic, start.clone()));
        for index in 0.. {
            let Some(&Visit { ref state, estimate, is_goal, depth, .. }) = self.visits.get(index)
            else {
                break;
            };
            let state = state.clone();
            if estimate.partial_cmp(&estimate).is_none() {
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
                        Some(*indices.entry(child.state.clone()).or_insert(next))
                    } else {
                        indices.get(&child.state).copied()
                    };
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
        if !(P::Cost::ZERO..P::Cost::INFINITY).contains(&step) {
            if step != P::Cost::INFINITY {
                self.note(Rule::BadNumber, index, Some(child), || {
                    format!("the last step costs {step:?}")
                });
            }
            return false;
        }
        let (before, after) = (self.visits[index].estimate, child.estimate);
        let counted = if after > P::Cost::ZERO { after } else { P::Cost::ZERO };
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
            if updated != after
                && !(..=low.tie_limit()).contains(&high)
                && after.partial_cmp(&after).is_some()
            {
                self.note(Rule::WrongUpdate, index, Some(child), || {
                    format!("`update` gives {updated:?}, but `estimate` gives {after:?}")
                });
            }
        }
        true
    }

    /// For each state, the least cost to a goal that stays within the part (Dijkstra, backwards).
    fn costs_to_goals(&self) -> Vec<P::Cost> {
        let mut costs = vec![P::Cost::INFINITY; self.visits.len()];
        let goals = (0..costs.len()).filter(|&index| self.visits[index].is_goal);
        let mut queue: BinaryHeap<_> = goals.map(|index| Cheapest(P::Cost::ZERO, index)).collect();
        while let Some(Cheapest(cost, index)) = queue.pop() {
            if cost < costs[index] {
                costs[index] = cost;
                let steps_in = self.visits[index].steps_in.iter();
                queue.extend(
                    steps_in
                        .filter_map(|&(from, step)| Some(Cheapest(cost.checked_add(step)?, from))),
                );
            }
        }
        costs
    }

    /// Notes a failure at the visit `index`, or at a `child` of it.
    fn note(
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
struct Cheapest<C>(C, usize);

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
