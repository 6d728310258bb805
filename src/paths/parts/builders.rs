//! The public methods that the engines have in common, written once.

/// What the caller is about to change, so that an engine can drop what would no longer hold.
#[derive(PartialEq)]
pub enum Change {
    Problem,
    Heuristic,
}

/// For all engines, and for those that take a weight.
macro_rules! option_builders {
    () => {
        /// Looks only for solutions that cost `ceiling` or less. If there is none, the status is
        /// [`AboveCeiling`](crate::Status::AboveCeiling), or
        /// [`Unsolvable`](crate::Status::Unsolvable) if the ceiling turned out to hide nothing.
        #[must_use]
        pub fn with_ceiling(mut self, ceiling: P::Cost) -> Self {
            self.config.options.ceiling = Some(ceiling);
            self
        }

        /// Starts from a solution that you already have, and searches only for better ones.
        ///
        /// Each call first replays `actions` from its start, whatever the limits. It is an error
        /// if they do not lead to a goal.
        #[must_use]
        pub fn with_known_solution(mut self, actions: impl IntoIterator<Item = P::Action>) -> Self
        where
            P::Action: PartialEq,
        {
            let actions = actions.into_iter().collect();
            self.config.known =
                Some(crate::paths::parts::KnownSolution { actions, is_same: PartialEq::eq });
            self
        }

        /// Stops as [`WithinGap`](crate::Status::WithinGap) once a solution costs at most
        /// `lower_bound + gap`. If the two have met by then, the status is still `Optimal`.
        ///
        /// With several gaps, or a gap and a weight, meeting any one is enough.
        #[must_use]
        pub fn with_absolute_gap(mut self, gap: P::Cost) -> Self {
            self.config.options.absolute_gap = Some(gap);
            self
        }

        /// Like [`with_absolute_gap`](Self::with_absolute_gap), for a cost of at most
        /// `lower_bound × (1 + gap)`: 0.01 asks for a solution within 1% of the optimum.
        #[must_use]
        pub fn with_relative_gap(mut self, gap: f64) -> Self {
            self.config.options.relative_gap = Some(gap);
            self
        }

        /// The problem that this engine was given.
        pub fn problem(&self) -> &P {
            &self.model.problem
        }

        /// The problem, to change it between calls, as for a new goal. The engine keeps its
        /// buffers. An estimate that knows the goal has to change too: see
        /// [`heuristic_mut`](Self::heuristic_mut).
        pub fn problem_mut(&mut self) -> &mut P {
            self.will_change(crate::paths::parts::Change::Problem);
            &mut self.model.problem
        }

        /// The heuristic, to change it between calls.
        pub fn heuristic_mut(&mut self) -> &mut H {
            self.will_change(crate::paths::parts::Change::Heuristic);
            &mut self.model.heuristic
        }
    };
    (weight) => {
        /// Orders nodes by cost so far + `weight` × estimate. That is often far faster, and the
        /// solution costs at most `weight` times the optimum.
        ///
        /// `weight` is 1 or more. The status is [`WithinGap`](crate::Status::WithinGap) unless
        /// the lower bound, which is still true, happens to prove the solution optimal.
        #[must_use]
        pub fn with_weight(mut self, weight: f64) -> Self {
            self.config.options.weight = Some(weight).filter(|weight| *weight != 1.0);
            self
        }
    };
}

pub(crate) use option_builders;
