//! The options that say which solutions a caller will take.

use crate::control::Error;
use crate::model::{
    Cost, Problem, is_gain, is_nan, is_valid_step, relative_rounding, rounded_over, sum_at_least,
};
use crate::paths::report::Solution;

const MAX_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

pub struct Config<P: Problem> {
    pub options: Options<P::Cost>,
    pub known: Option<KnownSolution<P::Action>>,
}

impl<P: Problem> Default for Config<P> {
    fn default() -> Self {
        let options = Options {
            ceiling: None,
            absolute_gap: None,
            relative_gap: None,
            weight: None,
            reopens: true,
            steps: 0,
            cancelled: 0.0,
            purpose: Purpose::Solution,
        };
        Self { options, known: None }
    }
}

impl<P: Problem> Clone for Config<P> {
    fn clone(&self) -> Self {
        Self { options: self.options, known: self.known.clone() }
    }
}

/// What a search is for, which decides what it may drop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub enum Purpose {
    Solution,
    /// Ties are kept, and dominance is ignored.
    EverySolution,
    /// A solution, or else the nearest state. What speaks only of goals is ignored.
    Nearest,
    /// Any state's node can be looked up at any time.
    Distances,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Options<C> {
    pub ceiling: Option<C>,
    pub absolute_gap: Option<C>,
    pub relative_gap: Option<f64>,
    /// `None` for a weight of one.
    pub weight: Option<f64>,
    /// Whether a cheaper way to an expanded state has it expanded again.
    pub reopens: bool,
    pub purpose: Purpose,
    /// Those of the incumbent, whose rounding decides what ties with it.
    pub steps: u32,
    /// The most that a gain and a loss have taken from each other. A sum keeps the rounding of its
    /// terms, however small it is itself.
    pub cancelled: f64,
}

impl<C: Cost> Options<C> {
    pub fn validate(&self) -> Result<(), Error> {
        for (option, cost) in
            [("with_ceiling", self.ceiling), ("with_absolute_gap", self.absolute_gap)]
        {
            if let Some(cost) = cost.filter(|&cost| is_nan(cost) || cost < C::LEAST) {
                return Err(invalid(option, format!("needs a cost of zero or more, not {cost:?}")));
            }
        }
        for (option, factor, least) in
            [("with_relative_gap", self.relative_gap, 0.0), ("with_weight", self.weight, 1.0)]
        {
            let Some(factor) = factor else { continue };
            if !(least..f64::INFINITY).contains(&factor) {
                let reason = format!("needs a finite number of {least} or more, not {factor}");
                return Err(invalid(option, reason));
            }
            if C::ZERO.to_f64().and_then(C::from_f64).is_none() {
                let reason = "needs a cost type that has `Cost::to_f64` and `Cost::from_f64`";
                return Err(invalid(option, reason.to_owned()));
            }
        }
        let nearest = (self.purpose == Purpose::Nearest).then_some("with_nearest");
        if let Some(option) = self.weight.map(|_| "with_weight").or(nearest)
            && is_gain::<C>()
        {
            return Err(invalid(option, "needs costs, and cannot work with a `Gain`".to_owned()));
        }
        Ok(())
    }

    /// Call with the terms of a sum.
    #[inline(always)]
    pub fn note_terms(&mut self, a: C, b: C) {
        if is_gain::<C>()
            && relative_rounding::<C>() > 0.0
            && let Some((a, b)) = a.to_f64().zip(b.to_f64())
            && (a < 0.0) != (b < 0.0)
        {
            self.cancelled = self.cancelled.max(a.abs().min(b.abs()));
        }
    }

    /// The most that ties with `cost`, if that is a sum of so many `steps`.
    #[inline]
    pub fn tie_limit(&self, cost: C, steps: u32) -> C {
        let limit = rounded_over(cost, steps.into());
        if !is_gain::<C>() || self.cancelled == 0.0 {
            return limit;
        }
        let rounding =
            self.cancelled * relative_rounding::<C>() * f64::from(steps.div_ceil(16).max(1));
        limit.to_f64().and_then(|limit| C::from_f64(limit + rounding)).unwrap_or(limit)
    }

    pub fn has_gap(&self) -> bool {
        self.absolute_gap.is_some_and(|gap| gap != C::ZERO)
            || self.relative_gap.is_some_and(|gap| gap > 0.0)
    }

    /// Whether nothing that costs `bound` or more could be wanted beside the `incumbent`.
    #[inline]
    pub fn settles(&self, incumbent: C, bound: C) -> bool {
        match self.purpose {
            Purpose::EverySolution => self.tie_limit(incumbent, self.steps) < bound,
            _ => incumbent <= rounded_over(bound, self.steps.into()),
        }
    }

    pub fn is_above_ceiling(&self, cost: C) -> bool {
        self.ceiling.is_some_and(|ceiling| cost > self.tie_limit(ceiling, 0))
    }

    /// Whether a solution that costs `incumbent` is good enough, if no other costs less than
    /// `bound`.
    #[inline]
    pub fn accepts(&self, incumbent: C, bound: C) -> bool {
        let within_absolute = |gap| match gap < C::ZERO {
            true => incumbent.checked_add(gap).is_some_and(|reach| reach <= bound),
            false => incumbent <= sum_at_least(bound, gap),
        };
        let within_relative = |gap: f64| {
            incumbent.to_f64().zip(bound.to_f64()).is_some_and(|(incumbent, bound)| {
                // Large whole numbers are rounded on their way to a float.
                let size = incumbent.abs().max(bound.abs());
                let rounding = if size < MAX_EXACT { 0.0 } else { 2.0 * f64::EPSILON * size };
                gap > 0.0 && incumbent - bound + rounding <= gap * incumbent.abs().min(bound.abs())
            })
        };
        self.settles(incumbent, bound)
            || self.absolute_gap.filter(|&gap| gap != C::ZERO).is_some_and(within_absolute)
            || self.relative_gap.is_some_and(within_relative)
    }

    /// A node's place in the order of expansion: `g` + weight × `h`.
    ///
    /// Any value from `f` to weight × `f` keeps the promise, so about the highest cost stands in
    /// for one that overflows.
    #[inline(always)]
    pub fn priority(&self, g: C, h: C, f: C) -> C {
        let Some(weight) = self.weight else { return f };
        (h.to_f64().and_then(|h| g.checked_add(C::from_f64(h * weight)?)))
            .filter(|priority| *priority < C::INFINITY)
            .or_else(|| C::from_f64(C::INFINITY.to_f64()? * 0.99))
            .filter(|priority| *priority > f && f < C::INFINITY)
            .unwrap_or(f)
    }

    /// Lowers the weight, which keeps its promise, until estimates like `h` can be told apart by
    /// it.
    pub fn fit_weight(&mut self, h: C) {
        let highest = C::INFINITY.to_f64().map_or(f64::MAX, |highest| highest.min(f32::MAX.into()));
        let fitting = h.to_f64().map_or(f64::MAX, |h| highest / (2.0 * h.max(1.0)));
        self.weight = self.weight.map(|weight| weight.min(fitting.max(1.0)));
    }

    /// The least that a solution can cost if it leads through a node of this priority or more.
    pub fn bound_from(&self, priority: C) -> C {
        let Some(weight) = self.weight.filter(|_| priority < C::INFINITY) else { return priority };
        let scaled = priority.to_f64().and_then(|priority| {
            // Shaved, so that rounding in the division cannot lift the bound past the truth.
            let bound = priority / weight * (1.0 - 4.0 * f64::EPSILON);
            C::from_f64(if C::ZERO.to_index().is_some() { bound.ceil() } else { bound })
        });
        scaled.unwrap_or(C::ZERO)
    }
}

#[derive(Clone)]
pub struct KnownSolution<A> {
    pub actions: Vec<A>,
    /// Captured by the builder, so that only its callers need `Action: PartialEq`.
    pub is_same: fn(&A, &A) -> bool,
}

impl<A: Clone> KnownSolution<A> {
    /// Follows the actions as far as the first goal, and trusts none of them.
    pub fn replay<P: Problem<Action = A>>(
        &self,
        problem: &P,
        start: &P::State,
        options: &mut Options<P::Cost>,
    ) -> Result<Solution<P::State, A, P::Cost>, Error> {
        let refuse = |reason: String| invalid("with_known_solution", reason);
        let mut path = Solution { actions: Vec::new(), states: Vec::new(), cost: P::Cost::ZERO };
        let mut state = start.clone();
        for (index, action) in self.actions.iter().enumerate() {
            if !problem.actions(&state).into_iter().any(|open| (self.is_same)(&open, action)) {
                return Err(refuse(format!(
                    "has an action, at index {index}, that is not open there"
                )));
            }
            let (next, step) = problem.apply(&state, action);
            check_step(step)?;
            options.note_terms(path.cost, step);
            path.cost = (path.cost.checked_add(step).filter(|cost| *cost < P::Cost::INFINITY))
                .ok_or_else(|| refuse(format!("reaches an infinite cost at index {index}")))?;
            path.actions.push(action.clone());
            path.states.push(std::mem::replace(&mut state, next));
            if problem.is_goal(&state) {
                path.states.push(state);
                return Ok(path);
            }
        }
        Err(refuse("has actions that do not lead from this start to a goal".to_owned()))
    }
}

pub fn check_step<C: Cost>(step: C) -> Result<(), Error> {
    match step {
        _ if is_valid_step(step) => Ok(()),
        _ if is_nan(step) => Err(Error::NanStep),
        _ if is_gain::<C>() => Err(Error::CostOverflow { cost_type: std::any::type_name::<C>() }),
        _ => Err(Error::NegativeStep { cost: format!("{step:?}") }),
    }
}

/// `Ord::min` for costs, which are never NaN by the time they are compared.
#[inline]
pub fn lesser<C: PartialOrd>(a: C, b: C) -> C {
    if b < a { b } else { a }
}

fn invalid(option: &'static str, reason: String) -> Error {
    Error::InvalidOption { option, reason }
}
