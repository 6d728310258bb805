use std::fmt;
use std::hash::Hash;
use std::iter::Map;
use std::marker::PhantomData;

use super::{Cost, Problem};
use crate::util::{allocated_bytes, estimated_heap_bytes};

/// A [`Problem`] from two closures, for a search that needs no type of its own.
///
/// Its action is a successor and the cost of the step to it.
///
/// ```
/// use spielbaum::{FnProblem, LeastCost, Limits, Zero};
///
/// let problem = FnProblem::new(|&n: &u32| [(n + 1, 1), (n * 2, 3)], |&n| n == 20);
/// let report = LeastCost::new(problem, Zero).solve(&1, &Limits::none())?;
/// assert_eq!(report.solution().map(|solution| solution.states()), Some(&[1, 2, 3, 4, 5, 10, 20][..]));
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct FnProblem<State, Successors, IsGoal, HeapBytes = fn(&State) -> usize> {
    successors: Successors,
    is_goal: IsGoal,
    heap_bytes: Option<HeapBytes>,
    state: PhantomData<fn(&State)>,
}

impl<S, F, G: Fn(&S) -> bool> FnProblem<S, F, G> {
    /// `successors` gives the states that follow one, each with the cost of the step, and in the
    /// same order each time. What it returns cannot borrow that state: copy it, or return a `Vec`.
    pub fn new<C: Cost, I: IntoIterator<Item = (S, C)>>(successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
    {
        Self { successors, is_goal, heap_bytes: None, state: PhantomData }
    }

    /// [`new`](Self::new), where every step costs 1.
    ///
    /// ```
    /// use spielbaum::{FnProblem, LeastCost, Limits, Zero};
    ///
    /// let problem = FnProblem::unit_cost(|&n: &u32| [n + 1, n * 2], |&n| n == 100);
    /// assert_eq!(LeastCost::new(problem, Zero).solve(&1, &Limits::none())?.lower_bound(), 8);
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    pub fn unit_cost<I: IntoIterator<Item = S>>(
        successors: F,
        is_goal: G,
    ) -> FnProblem<S, impl Fn(&S) -> Map<I::IntoIter, fn(S) -> (S, u32)>, G>
    where
        F: Fn(&S) -> I,
    {
        FnProblem::new(
            move |state: &S| successors(state).into_iter().map((|next| (next, 1)) as fn(S) -> _),
            is_goal,
        )
    }

    /// Says exactly what a state owns on the heap: see [`Problem::heap_bytes`].
    ///
    /// ```
    /// use spielbaum::{FnProblem, LeastCost, Limits, Status, StopReason, Zero};
    ///
    /// let longer = |word: &String| ["a", "b"].map(|letter| word.clone() + letter);
    /// let problem = FnProblem::unit_cost(longer, |_| false).with_heap_bytes(String::capacity);
    /// let report = LeastCost::new(problem, Zero).solve(&String::new(), &Limits::none().with_memory(1 << 20))?;
    /// assert_eq!(report.status(), Status::Stopped(StopReason::Memory));
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    pub fn with_heap_bytes<B: Fn(&S) -> usize>(self, heap_bytes: B) -> FnProblem<S, F, G, B> {
        let Self { successors, is_goal, state, .. } = self;
        FnProblem { successors, is_goal, heap_bytes: Some(heap_bytes), state }
    }
}

impl<S, C, I, F, G, B> Problem for FnProblem<S, F, G, B>
where
    S: Clone + Eq + Hash,
    C: Cost,
    I: IntoIterator<Item = (S, C)>,
    F: Fn(&S) -> I,
    G: Fn(&S) -> bool,
    B: Fn(&S) -> usize,
{
    type State = S;
    type Action = (S, C);
    type Cost = C;

    #[inline]
    fn actions(&self, state: &S) -> impl IntoIterator<Item = (S, C)> {
        (self.successors)(state)
    }

    #[inline]
    fn apply(&self, _: &S, step: &(S, C)) -> (S, C) {
        step.clone()
    }

    #[inline]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }

    /// A node holds the state twice, once in its action.
    #[inline]
    fn heap_bytes(&self, state: &S) -> usize {
        if self.heap_bytes.is_none() && !std::mem::needs_drop::<S>() {
            return 0;
        }
        let bytes =
            self.heap_bytes.as_ref().map_or_else(|| estimated_heap_bytes(state), |of| of(state));
        bytes.saturating_add(allocated_bytes(bytes))
    }
}

impl<S, F, G, B> fmt::Debug for FnProblem<S, F, G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnProblem").finish_non_exhaustive()
    }
}
