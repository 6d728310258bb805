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

    /// A small number that no other state has, such as `y * width + x`. The engines that keep their
    /// nodes then use arrays instead of hashing. Give `Some` for every state, or for none.
    ///
    /// The arrays are made in pieces as the search reaches them. Numbers for which that would take
    /// too much memory are hashed after all.
    #[inline]
    fn state_index(&self, state: &Self::State) -> Option<usize> {
        let _ = state;
        None
    }

    /// States with equal keys are compared by [`dominates`](Self::dominates). Give `Some` for every
    /// state, or for none. It takes precedence over [`state_index`](Self::state_index).
    ///
    /// A node is dropped when another with the same key, reached at no higher cost, dominates it.
    /// So a key alone merges symmetric states, while the solution stays one that can be played.
    /// [`IdaStar`](crate::IdaStar) and [`DepthFirst`](crate::DepthFirst) need a table for this.
    ///
    /// ```
    /// use spielbaum::{LeastCost, Limits, Problem, Zero};
    /// use std::hash::Hash;
    ///
    /// /// Walk ten miles. A quick mile costs less, but is tiring.
    /// struct Walk;
    ///
    /// impl Problem for Walk {
    ///     type State = (u32, u32); // miles, and energy left
    ///     type Action = u32; // the energy to spend
    ///     type Cost = u32;
    ///
    ///     fn actions(&self, &(_, energy): &(u32, u32)) -> impl IntoIterator<Item = u32> {
    ///         0..=energy.min(3)
    ///     }
    ///     fn apply(&self, &(miles, energy): &(u32, u32), &spent: &u32) -> ((u32, u32), u32) {
    ///         ((miles + 1, energy - spent), [20, 14, 15, 9][spent as usize])
    ///     }
    ///     fn is_goal(&self, &(miles, _): &(u32, u32)) -> bool {
    ///         miles == 10
    ///     }
    ///     // At the same place, more energy never hurts.
    ///     fn state_key(&self, &(miles, _): &(u32, u32)) -> Option<impl Eq + Hash> {
    ///         Some(miles)
    ///     }
    ///     fn dominates(&self, a: &(u32, u32), b: &(u32, u32)) -> bool {
    ///         a.1 >= b.1
    ///     }
    /// }
    ///
    /// assert_eq!(LeastCost::new(Walk, Zero).solve(&(0, 12), &Limits::none())?.lower_bound(), 135);
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "symmetry", alias = "dominance")]
    fn state_key(&self, state: &Self::State) -> Option<impl Eq + Hash> {
        let _ = state;
        None::<()>
    }

    /// Whether every solution from `b` has a counterpart from `a` that is no dearer and has no more
    /// steps. It is asked only of states with the same [`state_key`](Self::state_key).
    #[inline]
    fn dominates(&self, a: &Self::State, b: &Self::State) -> bool {
        let _ = (a, b);
        true
    }

    /// No solution from `state` that begins with `action` costs less. [`Cost::INFINITY`] rules the
    /// action out.
    ///
    /// It is asked before [`apply`](Self::apply), so it pays where the step's cost and the child's
    /// estimate can be had for much less than the child. [`IdaStar`](crate::IdaStar) gains most.
    #[inline]
    fn action_bound(&self, state: &Self::State, action: &Self::Action) -> Self::Cost {
        let _ = (state, action);
        Self::Cost::LEAST
    }
}

/// A [`Problem`] that can be searched backwards, as by [`Bidirectional`](crate::Bidirectional).
pub trait Reversible: Problem {
    /// Every step into `state`: where it comes from, and its cost. One that matches no action is an
    /// error. [`check::predecessors`](crate::check::predecessors) tests this.
    fn predecessors(
        &self,
        state: &Self::State,
    ) -> impl IntoIterator<Item = (Self::State, Self::Cost)>;
}

impl<P: Reversible + ?Sized> Reversible for &P {
    #[inline]
    fn predecessors(&self, state: &P::State) -> impl IntoIterator<Item = (P::State, P::Cost)> {
        (**self).predecessors(state)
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

    #[inline]
    fn state_index(&self, state: &P::State) -> Option<usize> {
        (**self).state_index(state)
    }

    #[inline]
    fn state_key(&self, state: &P::State) -> Option<impl Eq + Hash> {
        (**self).state_key(state)
    }

    #[inline]
    fn dominates(&self, a: &P::State, b: &P::State) -> bool {
        (**self).dominates(a, b)
    }

    #[inline]
    fn action_bound(&self, state: &P::State, action: &P::Action) -> P::Cost {
        (**self).action_bound(state, action)
    }
}
