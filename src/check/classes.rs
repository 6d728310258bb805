//! Checks `state_class`: what holds for one state of a class must hold for the others.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use foldhash::fast::FixedState;

use super::part::Part;
use crate::{Cost, Problem};

/// From so many states of a class, sequences that meet are looked for, with so many steps from
/// each.
const MAX_SOURCES: usize = 4;
const MAX_TRIALS: usize = 4000;

/// Each such pair is then followed from so many states of the class, spread over the part.
const MAX_WITNESSES: usize = 24;

/// Actions, by their places in the lists that `actions` gives.
type Sequence = Vec<usize>;

impl<P: Problem> Part<P> {
    pub fn find_wrong_class(&self, problem: &P) -> Option<(usize, String)> {
        let has_class = problem.state_class(&self.visits[0].state).is_some();
        let mut classes = BTreeMap::<usize, Vec<usize>>::new();
        for (index, visit) in self.visits.iter().enumerate() {
            let class = problem.state_class(&visit.state);
            if class.is_some() != has_class {
                return Some((
                    index,
                    "only one of this state and the start has a class".to_owned(),
                ));
            }
            classes.entry(class?).or_default().push(index);
        }
        let unlike = classes.values().find_map(|members| self.find_unlike_steps(problem, members));
        unlike.or_else(|| classes.values().find_map(|members| self.find_parting(problem, members)))
    }

    fn find_unlike_steps(&self, problem: &P, members: &[usize]) -> Option<(usize, String)> {
        let steps = |index: usize| -> Vec<_> {
            let state = &self.visits[index].state;
            let children =
                problem.actions(state).into_iter().map(|action| problem.apply(state, &action));
            children
                .map(|(child, cost)| {
                    (cost < P::Cost::INFINITY).then(|| (cost, problem.state_class(&child)))
                })
                .collect()
        };
        let first = steps(members[0]);
        members.iter().find_map(|&index| {
            let own = steps(index);
            let other = self.describe(members[0]);
            let detail = match own.iter().zip(&first).position(|(own, first)| own != first) {
                _ if own.len() != first.len() => format!("there are {} actions, but {} in {other}", own.len(), first.len()),
                Some(place) => format!("the action at index {place} has another cost, or leads to another class, than in {other}"),
                None => return None,
            };
            Some((index, format!("{detail}, which is of the same class")))
        })
    }

    /// Two sequences that meet from one of `members`, and not from another.
    fn find_parting(&self, problem: &P, members: &[usize]) -> Option<(usize, String)> {
        let spread = |count: usize| members.iter().step_by(members.len().div_ceil(count)).copied();
        for source in spread(MAX_SOURCES) {
            for [first, second] in meetings(problem, &self.visits[source].state) {
                let parts = |&witness: &usize| {
                    let state = &self.visits[witness].state;
                    follow(problem, state, &first) != follow(problem, state, &second)
                };
                if let Some(witness) = spread(MAX_WITNESSES).find(parts) {
                    let other = self.describe(source);
                    let detail = format!(
                        "the actions at the indices {first:?} and those at {second:?} lead to different \
                         states, but to the same one from {other}, which is of the same class"
                    );
                    return Some((witness, detail));
                }
            }
        }
        None
    }
}

/// Pairs of sequences that lead from `start` to the same state, the shortest first.
fn meetings<P: Problem>(problem: &P, start: &P::State) -> Vec<[Sequence; 2]> {
    let mut reached = vec![(start.clone(), Sequence::new())];
    let mut places = HashMap::with_hasher(FixedState::default());
    places.insert(start.clone(), 0);
    let mut pairs = Vec::new();
    let mut next = 0;
    while let Some((state, way)) =
        reached.get(next).filter(|_| reached.len() + pairs.len() < MAX_TRIALS).cloned()
    {
        next += 1;
        for (place, action) in problem.actions(&state).into_iter().enumerate() {
            let (child, cost) = problem.apply(&state, &action);
            let way = [&way[..], &[place]].concat();
            match places.entry(child) {
                _ if cost >= P::Cost::INFINITY => {}
                Entry::Occupied(known) => pairs.push([reached[*known.get()].1.clone(), way]),
                Entry::Vacant(new) => {
                    reached.push((new.key().clone(), way));
                    new.insert(reached.len() - 1);
                }
            }
        }
    }
    pairs
}

fn follow<P: Problem>(problem: &P, start: &P::State, way: &[usize]) -> Option<P::State> {
    way.iter().try_fold(start.clone(), |state, &place| {
        let action = problem.actions(&state).into_iter().nth(place)?;
        Some(problem.apply(&state, &action).0)
    })
}
