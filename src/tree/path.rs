//! Recording and describing a least-cost search.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::diagram::{Card, Look, Outline};
use super::{Diagram, Recording, Tree};
use crate::control::{Error, Limits, Listener};
use crate::model::{Cost, Heuristic, Problem, sum_at_least};
use crate::paths::{Child, Fate, LeastCost, PathObserver, Report};

/// What a least-cost search made of one node of its [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathNote<C> {
    cost: C,
    estimate: C,
    fate: Fate,
}

impl<C: Cost> PathNote<C> {
    /// The cost from the start to here.
    #[must_use]
    pub fn cost(&self) -> C {
        self.cost
    }

    /// The estimate of the cost still to pay.
    #[must_use]
    pub fn estimate(&self) -> C {
        self.estimate
    }

    /// The sum of the two, by which the search orders nodes unless it has a weight.
    #[must_use]
    pub fn total(&self) -> C {
        sum_at_least(self.cost, self.estimate)
    }

    /// What became of the node.
    #[must_use]
    pub fn fate(&self) -> Fate {
        self.fate
    }
}

impl<P: Problem, H: Heuristic<P::State, P::Cost>> LeastCost<P, H> {
    /// [`solve`](Self::solve), and the [`Tree`] that it searched, to draw or to walk.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn record(
        &mut self,
        start: &P::State,
        limits: &Limits,
        recording: Recording,
    ) -> Result<
        (Report<P::State, P::Action, P::Cost>, Tree<P::State, P::Action, PathNote<P::Cost>>),
        Error,
    > {
        let mut recorder = PathRecorder::new(self.problem(), self.heuristic(), start, recording);
        let report =
            self.call(Some(std::slice::from_ref(start)), limits, Listener::none(), &mut recorder)?;
        let tree = recorder.finish(&report, |id| self.is_superseded(id));
        Ok((report, tree))
    }
}

struct PathRecorder<P: Problem> {
    caps: Recording,
    tree: Tree<P::State, P::Action, PathNote<P::Cost>>,
    /// From the engine's ids to the tree's indices.
    indices: BTreeMap<u32, usize>,
}

impl<P: Problem> PathRecorder<P> {
    fn new(
        problem: &P,
        heuristic: &impl Heuristic<P::State, P::Cost>,
        start: &P::State,
        caps: Recording,
    ) -> Self {
        let fate = if problem.is_goal(start) { Fate::Goal } else { Fate::Live };
        let tree = Tree::new(start.clone(), note(heuristic, start, P::Cost::ZERO, fate));
        Self { caps, tree, indices: BTreeMap::from([(0, 0)]) }
    }

    /// `is_superseded` tells of a node that a cheaper way to its state was found.
    fn finish(
        self,
        report: &Report<P::State, P::Action, P::Cost>,
        is_superseded: impl Fn(u32) -> bool,
    ) -> Tree<P::State, P::Action, PathNote<P::Cost>> {
        let Self { mut tree, indices, .. } = self;
        for (id, index) in indices.into_iter().skip(1) {
            if tree.nodes[index].note.fate == Fate::Live && is_superseded(id) {
                tree.nodes[index].note.fate = Fate::Duplicate;
            }
        }
        if tree.nodes[0].note.fate == Fate::Live && report.lower_bound() >= P::Cost::INFINITY {
            tree.nodes[0].note.fate = Fate::DeadEnd;
        }

        let states = report.solution().map_or(&[][..], |solution| solution.states());
        tree.nodes[0].is_chosen = !states.is_empty();
        let mut index = 0;
        for state in states.iter().skip(1) {
            // Of parallel steps to the same state, the cheapest is the one that was taken.
            let cost = |child: usize| tree.nodes[child].note.cost;
            let ways = tree.nodes[index]
                .children
                .iter()
                .copied()
                .filter(|&child| tree.nodes[child].state == *state);
            let Some(child) =
                ways.reduce(|best, child| if cost(child) < cost(best) { child } else { best })
            else {
                break;
            };
            tree.nodes[child].is_chosen = true;
            index = child;
        }

        let cost = report
            .solution()
            .map_or(String::new(), |solution| format!(", cost {}", show(solution.cost())));
        let status = report.status();
        let stats = report.stats();
        tree.summary = format!(
            "Least-cost search: {status}{cost}; {} expanded, {} generated",
            stats.expanded(),
            stats.generated()
        );
        tree
    }
}

/// The engine spares itself the estimate of a duplicate, so the recorder asks for its own.
fn note<S, C: Cost>(
    heuristic: &impl Heuristic<S, C>,
    state: &S,
    cost: C,
    fate: Fate,
) -> PathNote<C> {
    let estimate = (fate != Fate::Goal).then(|| heuristic.estimate(state));
    PathNote {
        cost,
        estimate: estimate.map_or(C::ZERO, |h| if h > C::LEAST { h } else { C::LEAST }),
        fate,
    }
}

impl<P: Problem> PathObserver<P> for PathRecorder<P> {
    fn is_watching(&self) -> bool {
        true
    }

    fn generated(
        &mut self,
        parent: u32,
        &Child { action, state, g: cost, .. }: &Child<P>,
        outcome: Result<u32, Fate>,
        heuristic: &impl Heuristic<P::State, P::Cost>,
    ) {
        let fate = outcome.err().unwrap_or(Fate::Live);
        let child = || (action.clone(), state.clone(), note(heuristic, state, cost, fate));
        let index = self.tree.add(self.indices.get(&parent).copied(), self.caps, child);
        self.indices.extend(outcome.ok().zip(index));
    }

    fn closed(&mut self, id: u32, fate: Fate) {
        if let Some(&index) = self.indices.get(&id) {
            self.tree.nodes[index].note.fate = fate;
        }
    }
}

impl<State, Action, C: Cost> Tree<State, Action, PathNote<C>> {
    /// The picture, with states and actions as they print.
    pub fn diagram(&self) -> Diagram
    where
        State: Display,
        Action: Display,
    {
        self.diagram_with(State::to_string, Action::to_string)
    }

    /// The picture, with labels of your own. A label may have several lines, or be empty.
    pub fn diagram_with(
        &self,
        state_label: impl FnMut(&State) -> String,
        action_label: impl FnMut(&Action) -> String,
    ) -> Diagram {
        let legend = [
            "Each node shows cost so far + estimate = total; the lowest total is expanded next.",
            "#n: the order of expansion. live: still waiting. Thick lines (* in text): the solution.",
            "Dashed nodes were dropped: a duplicate was reached at no higher cost another way,",
            "and a bounded node cannot beat the best solution. Steps straight back are not made.",
        ];
        Diagram::of(self, &legend, state_label, action_label, |note, _| {
            let (fate, look) = match note.fate {
                Fate::Live => ("live".to_owned(), Look::Waiting),
                Fate::Expanded(order) => (format!("expanded #{order}"), Look::Searched),
                Fate::Goal => ("goal".to_owned(), Look::Searched),
                Fate::Duplicate => ("duplicate".to_owned(), Look::Dropped),
                Fate::Bounded => ("bounded".to_owned(), Look::Dropped),
                Fate::DeadEnd => ("dead end".to_owned(), Look::Dropped),
            };
            let sum =
                format!("{} + {} = {}", show(note.cost), show(note.estimate), show(note.total()));
            (Card::new(vec![sum, fate], Outline::Square, look), None)
        })
    }
}

fn show<C: Cost>(cost: C) -> String {
    let exact = format!("{cost:?}");
    match exact.parse::<f64>() {
        _ if cost >= C::INFINITY => "∞".to_owned(),
        // Rounding noise, such as 0.30000000000000004, would only hide the point.
        Ok(float) if exact.contains('.') && exact.len() > 8 => {
            format!("{float:.5e}").parse().map_or(exact, |short: f64| format!("{short:?}"))
        }
        _ => exact,
    }
}
