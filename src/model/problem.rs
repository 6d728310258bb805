use std::hash::Hash;

use super::Cost;
use crate::util::estimated_heap_bytes;

/// A puzzle or an optimisation problem: states, the actions between them, and goals.
///
/// The type that implements this holds what never changes, such as a map. A
/// [`State`](Self::State) holds what does, and is best kept small.
///
/// Three methods are required: [`actions`](Self::actions), [`apply`](Self::apply) and
/// [`is_goal`](Self::is_goal). The others cost nothing when they are left out:
///
/// | Optional method | Says | Used by |
/// |---|---|---|
/// | [`is_unsolvable`](Self::is_unsolvable) | no goal can be reached | `LeastCost`, `IdaStar`, `DepthFirst`, `Beam` |
/// | [`action_bound`](Self::action_bound) | what an action costs at least | the same |
/// | [`state_key`](Self::state_key), [`dominates`](Self::dominates) | one state is as good as another | the same |
/// | [`state_index`](Self::state_index) | each state has a number | `LeastCost`, `Beam`, `Dijkstra`, `Bidirectional` |
/// | [`state_class`](Self::state_class) | actions work alike everywhere | `IdaStar` |
/// | [`action_score`](Self::action_score) | how promising a child is | `Beam` |
/// | [`heap_bytes`](Self::heap_bytes) | exactly what a state owns | all |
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

    /// The bytes that `state` owns on the heap, for a memory limit to count.
    ///
    /// The default is an estimate from what `Hash` reads, which for `Vec`s, nested `Vec`s and
    /// `String`s keeps a search within 1.5 times its limit. Give the exact figure where `Hash`
    /// reads less than the state owns, or more, as behind an `Rc` that states share.
    #[inline]
    fn heap_bytes(&self, state: &Self::State) -> usize {
        estimated_heap_bytes(state)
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
    /// [`IdaStar`](crate::IdaStar) and [`DepthFirst`](crate::DepthFirst) keep a table for this.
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

    /// How promising the child is, told before [`apply`](Self::apply); higher is better. Give one
    /// for every action or for none.
    ///
    /// [`Beam`](crate::Beam) then builds only the children that it keeps. It compares those of one
    /// layer, so a score judges the whole way to the child, and the state carries the score so far.
    /// A score never prunes or proves; the heuristic still does both.
    #[inline]
    fn action_score(&self, state: &Self::State, action: &Self::Action) -> Option<f64> {
        let _ = (state, action);
        None
    }

    /// States of one class have the same actions, in the same order and at the same costs, and
    /// those lead to the same classes. Two sequences of actions that meet from one state of a class
    /// meet from all. That is `Some(0)` for a Rubik's cube, and the blank's cell for sliding tiles.
    ///
    /// [`IdaStar`](crate::IdaStar) then works out which sequences are redundant, and never searches
    /// them. List every action, also one that takes back the last, and keep the last out of the
    /// state. [`check::heuristic`](crate::check::heuristic) tests the classes.
    #[inline]
    #[doc(alias = "move pruning")]
    fn state_class(&self, state: &Self::State) -> Option<usize> {
        let _ = state;
        None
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

    #[inline(always)]
    fn actions(&self, state: &P::State) -> impl IntoIterator<Item = P::Action> {
        (**self).actions(state)
    }

    #[inline(always)]
    fn apply(&self, state: &P::State, action: &P::Action) -> (P::State, P::Cost) {
        (**self).apply(state, action)
    }

    #[inline(always)]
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

    #[inline]
    fn action_score(&self, state: &P::State, action: &P::Action) -> Option<f64> {
        (**self).action_score(state, action)
    }

    #[inline]
    fn state_class(&self, state: &P::State) -> Option<usize> {
        (**self).state_class(state)
    }
}

/// A problem whose values can be sent to another process.
#[cfg(feature = "mpi")]
pub trait Portable: Problem<State: Wire, Action: Wire, Cost: Wire> {}
#[cfg(feature = "mpi")]
impl<P: Problem<State: Wire, Action: Wire, Cost: Wire>> Portable for P {}

#[cfg(feature = "mpi")]
pub trait Wire: serde::Serialize + serde::de::DeserializeOwned {}
#[cfg(feature = "mpi")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Wire for T {}
