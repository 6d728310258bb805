//! The two kinds of path that a search returns.

use std::hash::{Hash, Hasher};

use crate::model::Cost;

/// A way from the start to a goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Solution<State, Action, C> {
    pub(in crate::paths) actions: Vec<Action>,
    pub(in crate::paths) states: Vec<State>,
    pub(in crate::paths) cost: C,
}

impl<State, Action, C: Cost> Solution<State, Action, C> {
    /// The way of no steps.
    pub(in crate::paths) fn at(state: State) -> Self {
        Self { actions: Vec::new(), states: vec![state], cost: C::ZERO }
    }

    /// The actions to take, in order.
    #[must_use]
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The states from the start to the goal: one more than there are actions.
    #[must_use]
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The sum of the steps' costs.
    #[must_use]
    pub fn cost(&self) -> C {
        self.cost
    }
}

/// A way from the start to the state that looked nearest to a goal. It is **not** a solution.
#[derive(Clone, Debug)]
pub struct PartialPath<State, Action, C> {
    /// It has at least one state.
    pub(in crate::paths) way: Solution<State, Action, C>,
    pub(in crate::paths) estimate: C,
}

impl<State, Action, C: Cost> PartialPath<State, Action, C> {
    /// The actions to take, in order: at least one.
    #[must_use]
    pub fn actions(&self) -> &[Action] {
        &self.way.actions
    }

    /// The states from the start to the [`end`](Self::end): one more than there are actions. They
    /// are no part of the `serde` form, so a path that was stored has only the last.
    #[must_use]
    pub fn states(&self) -> &[State] {
        &self.way.states
    }

    /// The state that the actions lead to.
    #[must_use]
    pub fn end(&self) -> &State {
        self.form().end
    }

    /// The sum of the steps' costs.
    #[must_use]
    pub fn cost(&self) -> C {
        self.way.cost
    }

    /// The estimate of [`end`](Self::end): the lowest that the search met after the start.
    #[must_use]
    pub fn estimate(&self) -> C {
        self.estimate
    }
}

/// What is stored and compared of a partial path.
#[derive(PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "PartialPath"))]
struct Form<Actions, State, C> {
    actions: Actions,
    end: State,
    cost: C,
    estimate: C,
}

impl<State, Action, C> PartialPath<State, Action, C> {
    fn form(&self) -> Form<&[Action], &State, &C> {
        let Solution { actions, states, cost } = &self.way;
        Form { actions, end: &states[states.len() - 1], cost, estimate: &self.estimate }
    }
}

impl<State: PartialEq, Action: PartialEq, C: PartialEq> PartialEq
    for PartialPath<State, Action, C>
{
    fn eq(&self, other: &Self) -> bool {
        self.form() == other.form()
    }
}

impl<State: Eq, Action: Eq, C: Eq> Eq for PartialPath<State, Action, C> {}

impl<State: Hash, Action: Hash, C: Hash> Hash for PartialPath<State, Action, C> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.form().hash(hasher);
    }
}

#[cfg(feature = "serde")]
mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Form, PartialPath, Solution};

    impl<State: Serialize, Action: Serialize, C: Serialize> Serialize
        for PartialPath<State, Action, C>
    {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.form().serialize(serializer)
        }
    }

    impl<'de, State: Deserialize<'de>, Action: Deserialize<'de>, C: Deserialize<'de>>
        Deserialize<'de> for PartialPath<State, Action, C>
    {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let Form { actions, end, cost, estimate } = Form::deserialize(deserializer)?;
            Ok(Self { way: Solution { actions, states: vec![end], cost }, estimate })
        }
    }
}
