use std::hash::Hash;

use super::Cost;

/// A puzzle or an optimisation problem: states, the actions between them, and goals.
///
/// The type that implements this holds what never changes, such as a map. A
/// [`State`](Self::State) holds what does, and is best kept small.
///
/// ```
/// use spielbaum::{LeastCost, Limits, Problem, Zero};
///
/// /// Reach a number by adding one and by doubling.
/// struct Reach(u32);
///
/// impl Problem for Reach {
///     type State = u32;
///     type Action = &'static str;
///     type Cost = u32;
///
///     fn actions(&self, &number: &u32) -> impl IntoIterator<Item = &'static str> {
///         ["+1", "×2"].into_iter().filter(move |_| number < self.0)
///     }
///
///     fn apply(&self, number: &u32, action: &&'static str) -> (u32, u32) {
///         (if *action == "+1" { number + 1 } else { number * 2 }, 1)
///     }
///
///     fn is_goal(&self, number: &u32) -> bool {
///         *number == self.0
///     }
/// }
///
/// let report = LeastCost::new(Reach(100), Zero).solve(&1, &Limits::none())?;
/// assert_eq!(report.solution().map(|solution| solution.cost()), Some(8));
/// # Ok::<(), spielbaum::Error>(())
/// ```
pub trait Problem {
    /// Everything that decides what can happen next. Equal states are searched once.
    type State: Clone + Eq + Hash;

    /// One step from a state to the next.
    type Action: Clone;

    /// What steps cost.
    type Cost: Cost;

    /// The actions open in `state`, in the same order each time it is asked.
    ///
    /// An array, a `Vec` or any iterator will do. Those that allocate nothing are the fastest.
    fn actions(&self, state: &Self::State) -> impl IntoIterator<Item = Self::Action>;

    /// The state that `action` leads to, and the cost of that step.
    ///
    /// `action` is always one of [`actions`](Self::actions). The cost may be zero but not
    /// negative; a step that costs [`Cost::INFINITY`] is no step.
    fn apply(&self, state: &Self::State, action: &Self::Action) -> (Self::State, Self::Cost);

    /// Whether `state` solves the problem. A goal is never expanded.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// A cheap proof that no goal can be reached from `start`, such as a parity argument.
    ///
    /// It is asked once, before the search. `false` means "not known".
    fn is_unsolvable(&self, start: &Self::State) -> bool {
        let _ = start;
        false
    }

    /// The bytes that `state` owns on the heap, such as the capacity of a `Vec` in it, so that
    /// a memory limit can count them.
    fn heap_bytes(&self, state: &Self::State) -> usize {
        let _ = state;
        0
    }
}

impl<P: Problem + ?Sized> Problem for &P {
    type State = P::State;
    type Action = P::Action;
    type Cost = P::Cost;

    #[inline]
    fn actions(&self, state: &P::State) -> impl IntoIterator<Item = P::Action> {
        (**self).actions(state)
    }

    #[inline]
    fn apply(&self, state: &P::State, action: &P::Action) -> (P::State, P::Cost) {
        (**self).apply(state, action)
    }

    #[inline]
    fn is_goal(&self, state: &P::State) -> bool {
        (**self).is_goal(state)
    }

    fn is_unsolvable(&self, start: &P::State) -> bool {
        (**self).is_unsolvable(start)
    }

    #[inline]
    fn heap_bytes(&self, state: &P::State) -> usize {
        (**self).heap_bytes(state)
    }
}
