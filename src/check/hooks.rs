//! Checks of the optional methods of a problem.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::part::Part;
use super::{Findings, Rule};
use crate::model::{is_nan, is_valid_step};
use crate::{Cost, Problem, Reversible, Zero};

/// A state is compared with so many others of its key at most.
const MAX_RIVALS: usize = 100;

/// So many suspicions at most are followed up by a search.
const MAX_SEARCHES: usize = 20;

/// Checks, on the `max_states` states nearest to `start`, that `predecessors` gives every step and
/// no other. [`Bidirectional`](crate::Bidirectional) has an example of the trait.
pub fn predecessors<P: Reversible>(
    problem: P,
    start: &P::State,
    max_states: usize,
) -> Findings<P::State, P::Action> {
    let mut part = Part::explore(&problem, &Zero, start, max_states);
    let ties = |a: P::Cost, b: P::Cost| a <= b.tie_limit() && b <= a.tie_limit();
    for index in 0..part.visits.len() {
        let visit = &part.visits[index];
        let claimed: Vec<_> = problem.predecessors(&visit.state).into_iter().collect();
        let is_taken = |(from, cost): &(P::State, P::Cost)| {
            let mut steps =
                problem.actions(from).into_iter().map(|action| problem.apply(from, &action));
            *cost >= P::Cost::INFINITY
                || steps.any(|(to, step)| to == visit.state && ties(step, *cost))
        };
        let is_claimed = |&(from, step): &(usize, P::Cost)| {
            claimed
                .iter()
                .any(|(state, cost)| *state == part.visits[from].state && ties(step, *cost))
        };
        let invented = claimed.iter().position(|step| !is_taken(step));
        let detail = match (invented, visit.steps_in.iter().find(|step| !is_claimed(step))) {
            (Some(at), _) => {
                format!("no action takes the step at index {at}, of cost {:?}", claimed[at].1)
            }
            (_, Some((_, step))) => format!("a step to here, of cost {step:?}, is left out"),
            _ => continue,
        };
        part.note(Rule::WrongPredecessor, index, None, || detail);
    }
    part.findings
}

impl<P: Problem> Part<P> {
    pub fn check_hooks(&mut self, problem: &P) {
        let cost = self.visits[0].rest.0;
        if cost < P::Cost::INFINITY && problem.is_unsolvable(&self.visits[0].state) {
            self.note(Rule::WrongUnsolvable, 0, None, || format!("there is one at {cost:?}"));
        }
        for (rule, found) in [
            (Rule::WrongIndex, self.find_wrong_index(problem)),
            (Rule::WrongDominance, self.find_wrong_dominance(problem)),
            (Rule::WrongActionBound, self.find_wrong_action_bound(problem)),
            (Rule::WrongActionScore, self.find_wrong_action_score(problem)),
            (Rule::WrongStateClass, self.find_wrong_class(problem)),
        ] {
            if let Some((index, detail)) = found {
                self.note(rule, index, None, || detail);
            }
        }
    }

    fn find_wrong_index(&self, problem: &P) -> Option<(usize, String)> {
        let has_index = problem.state_index(&self.visits[0].state).is_some();
        let mut owners = HashMap::<_, _, FixedState>::default();
        self.visits.iter().enumerate().find_map(|(index, visit)| {
            match problem.state_index(&visit.state) {
                number if number.is_some() != has_index => {
                    Some((index, "only one of this state and the start has an index".to_owned()))
                }
                number => {
                    let owner = owners.insert(number?, index)?;
                    let number = number?;
                    Some((
                        index,
                        format!("the index is {number}, as is that of {}", self.describe(owner)),
                    ))
                }
            }
        })
    }

    fn find_wrong_dominance(&self, problem: &P) -> Option<(usize, String)> {
        let has_key = problem.state_key(&self.visits[0].state).is_some();
        let mut groups = HashMap::<_, Vec<usize>, FixedState>::default();
        let mut searches = 0;
        for (index, visit) in self.visits.iter().enumerate() {
            let key = problem.state_key(&visit.state);
            if key.is_some() != has_key {
                return Some((index, "only one of this state and the start has a key".to_owned()));
            }
            let group = groups.entry(key?).or_default();
            let rivals =
                group.iter().rev().take(MAX_RIVALS).map(|&rival| [(index, rival), (rival, index)]);
            // The engines never compare a goal.
            for (a, b) in rivals
                .flatten()
                .filter(|&(a, b)| !self.visits[a].is_goal && !self.visits[b].is_goal)
            {
                let (cost, steps) = self.visits[a].rest;
                let (easier, fewer) = self.visits[b].rest;
                let is_dearer = cost > self.visits[b].rest_limit();
                let is_longer =
                    self.is_whole && cost >= easier && cost < P::Cost::INFINITY && steps > fewer;
                if !(is_dearer || is_longer)
                    || !problem.dominates(&self.visits[a].state, &self.visits[b].state)
                {
                    continue;
                }
                // A cheaper way from `a` may lead through states beyond the part.
                searches += 1;
                let is_proved = || {
                    self.true_cost(problem, a, easier)
                        .is_some_and(|truth| truth > easier.tie_limit())
                };
                if self.is_whole || (searches <= MAX_SEARCHES && is_proved()) {
                    let other = self.describe(b);
                    return Some((
                        a,
                        format!(
                            "the state is said to dominate {other}, but has no solution to match that one's, \
                         of cost {easier:?} in {fewer} steps"
                        ),
                    ));
                }
            }
            group.push(index);
        }
        None
    }

    fn find_wrong_action_score(&self, problem: &P) -> Option<(usize, String)> {
        let mut has_scores = None;
        for (index, visit) in self.visits.iter().enumerate().filter(|(_, visit)| !visit.is_goal) {
            for (place, action) in problem.actions(&visit.state).into_iter().enumerate() {
                let score = problem.action_score(&visit.state, &action);
                if *has_scores.get_or_insert(score.is_some()) != score.is_some()
                    || score.is_some_and(f64::is_nan)
                {
                    return Some((
                        index,
                        format!("the action at index {place} has the score {score:?}"),
                    ));
                }
            }
        }
        None
    }

    fn find_wrong_action_bound(&self, problem: &P) -> Option<(usize, String)> {
        let mut open = self.visits.iter().enumerate().filter(|(_, visit)| !visit.is_goal);
        open.find_map(|(index, visit)| {
            problem.actions(&visit.state).into_iter().enumerate().find_map(|(place, action)| {
                let bound = problem.action_bound(&visit.state, &action);
                let (child, step) = problem.apply(&visit.state, &action);
                let rest = self.indices.get(&child).map_or(P::Cost::INFINITY, |&child| self.visits[child].rest_limit());
                let cost = rest.checked_add(step).filter(|_| is_valid_step(step)).unwrap_or(P::Cost::INFINITY);
                (is_nan(bound) || bound > cost.tie_limit()).then(|| {
                    (index, format!("the action at index {place} has the bound {bound:?}, but the cost is at most {cost:?}"))
                })
            })
        })
    }
}
