use std::fmt::{self, Debug};

/// A rule that a check found broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// An estimate is above the true cost, so an engine may call a dearer solution optimal.
    Overestimate,
    /// An estimate falls by more than a step costs. The answers are still right, but states may
    /// be searched again and again.
    Inconsistent,
    /// `update` differs from `estimate`.
    WrongUpdate,
    /// A step is negative or NaN, or an estimate is NaN.
    BadNumber,
    /// A game is not over, yet has no moves or no candidate moves.
    NoMoves,
    /// A candidate move or a noisy move is not among the legal ones.
    IllegalMove,
    /// `payoff_range` leaves out the pay-off that best play reaches.
    WrongPayoffRange,
    /// `candidate_moves` leaves out every move that keeps the best pay-off.
    BestMoveLeftOut,
    /// Positions that are `Eq` play differently.
    EqMerges,
    /// Positions that are not `Eq` have the same 64-bit hash.
    HashMerges,
    /// The estimate falls as Max's results rise, so it is probably not from Max's side.
    ReversedEstimate,
    /// `skip_turn` leaves the same side to move.
    WrongSkip,
    /// Positions with the same `repetition_key` have different moves, or only some have a key.
    WrongRepetitionKey,
    /// `is_threatened` holds in every position, which makes the search far slower.
    AlwaysThreatened,
    /// Two states have the same `state_index`, or only some have one.
    WrongIndex,
    /// A state is said to dominate one that has a cheaper or shorter solution, or only some states
    /// have a `state_key`.
    WrongDominance,
    /// `action_bound` is above the cost of a solution that begins with the action.
    WrongActionBound,
    /// `is_unsolvable` holds for a start that has a solution.
    WrongUnsolvable,
    /// `predecessors` gives a step that no action takes, or leaves one out.
    WrongPredecessor,
    /// A cycle of steps gains something, so no solution is the best.
    GainingCycle,
    /// The odds of a chance position are negative, not a number, or all zero.
    BadOdds,
    /// No goal was met, so no estimate could be tested against the truth.
    NothingTested,
    /// Two states of one `state_class` do not behave alike, or only some states have a class.
    WrongStateClass,
    /// An `action_score` is NaN, or only some actions have one.
    WrongActionScore,
    /// `random_move` gives a move that is not legal, or does not follow the odds.
    WrongRandomMove,
    /// `play_in_place` differs from `play`.
    WrongPlayInPlace,
    /// `to_move` gives a number that is not below `players`.
    NoSuchPlayer,
    /// `redeal` changes whose turn it is, or their moves.
    WrongRedeal,
    /// `view` changes with a `redeal`, so a bot can go by what is hidden from it.
    LeakingView,
    /// `view` hides something, but `redeal` changes nothing, so every simulation knows it.
    NothingRedealt,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Overestimate => "an estimate must not exceed the true cost",
            Self::Inconsistent => "an estimate should not fall by more than a step costs",
            Self::WrongUpdate => "`update` must equal `estimate`",
            Self::BadNumber => "steps must be zero or more, and nothing may be NaN",
            Self::NoMoves => "a game that is not over must have a move",
            Self::IllegalMove => "candidate moves and noisy moves must be legal",
            Self::WrongPayoffRange => "`payoff_range` must hold the pay-off of best play",
            Self::BestMoveLeftOut => "`candidate_moves` must keep a best move",
            Self::EqMerges => "`Eq` must cover the whole position",
            Self::HashMerges => "`Hash` must cover the whole position",
            Self::ReversedEstimate => "an estimate must be from Max's side, whoever is to move",
            Self::WrongSkip => "`skip_turn` must give the turn to the other side",
            Self::WrongRepetitionKey => "positions with the same `repetition_key` must play alike",
            Self::AlwaysThreatened => "`is_threatened` should hold in only a few positions",
            Self::WrongIndex => "every state must have a `state_index` of its own, or none may",
            Self::WrongDominance => {
                "a state that dominates another must be at least as easy to solve"
            }
            Self::WrongActionBound => "`action_bound` must not exceed the true cost",
            Self::WrongUnsolvable => "`is_unsolvable` must hold only where there is no solution",
            Self::WrongPredecessor => "`predecessors` must be the reverse of the actions",
            Self::GainingCycle => "a cycle of steps must not gain anything",
            Self::BadOdds => "odds must make probabilities",
            Self::NothingTested => "a goal must lie within reach of the check",
            Self::WrongStateClass => "states of one `state_class` must behave alike",
            Self::WrongActionScore => {
                "every action must have a number as its `action_score`, or none may"
            }
            Self::WrongRandomMove => "`random_move` must be legal, and follow the odds",
            Self::WrongPlayInPlace => "`play_in_place` must equal `play`",
            Self::NoSuchPlayer => "players are counted from 0",
            Self::WrongRedeal => "`redeal` must keep all that the player to move can see",
            Self::LeakingView => "`view` must hold nothing that `redeal` draws anew",
            Self::NothingRedealt => "`redeal` should draw anew what `view` hides",
        })
    }
}

/// One broken rule, and where it is broken. `Step` is an action or a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure<State, Step> {
    rule: Rule,
    detail: String,
    path: Vec<Step>,
    state: State,
}

impl<State, Step> Failure<State, Step> {
    /// The rule that is broken.
    #[must_use]
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The numbers that show it, in words.
    #[must_use]
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// The way from the start to [`state`](Self::state).
    #[must_use]
    pub fn path(&self) -> &[Step] {
        &self.path
    }

    /// The state that breaks the rule.
    #[must_use]
    pub fn state(&self) -> &State {
        &self.state
    }
}

impl<State, Step: Debug> fmt::Display for Failure<State, Step> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 12;
        match self.path.len().saturating_sub(2 * SHOWN) {
            0 => write!(f, "{}: after {:?}, {}", self.rule, self.path, self.detail),
            more => {
                let first = &self.path[..SHOWN];
                let last = &self.path[SHOWN + more..];
                write!(
                    f,
                    "{}: after {first:?}, {more} more and {last:?}, {}",
                    self.rule, self.detail
                )
            }
        }
    }
}

/// What a check found: at most one [`Failure`] for each [`Rule`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "call `assert_ok`, or look at the failures"]
pub struct Findings<State, Step> {
    failures: Vec<Failure<State, Step>>,
    pub(super) visited: usize,
    pub(super) solved: usize,
    pub(super) unfinished: usize,
}

impl<State, Step> Findings<State, Step> {
    /// The broken rules.
    #[must_use]
    pub fn failures(&self) -> &[Failure<State, Step>] {
        &self.failures
    }

    /// Whether no rule was found broken.
    #[must_use]
    pub fn is_ok(&self) -> bool {
        self.failures.is_empty()
    }

    /// Drops the failure of a rule that you break on purpose, such as [`Rule::Inconsistent`].
    pub fn allowing(mut self, rule: Rule) -> Self {
        self.failures.retain(|failure| failure.rule != rule);
        self
    }

    /// How many states the check looked at.
    #[must_use]
    pub fn visited(&self) -> usize {
        self.visited
    }

    /// For how many of them it knew a way to a goal, or the exact pay-off. Only there could it
    /// test an estimate, a range or the candidates against the truth.
    #[must_use]
    pub fn solved(&self) -> usize {
        self.solved
    }

    /// How many playouts were given up before the game ended. If yours should always end, that
    /// points to a missing case in `payoff`, such as both players having to pass.
    #[must_use]
    pub fn unfinished(&self) -> usize {
        self.unfinished
    }

    /// For use in a test.
    ///
    /// # Panics
    ///
    /// If a rule is broken, with all the failures as the message.
    #[track_caller]
    pub fn assert_ok(&self)
    where
        Step: Debug,
    {
        assert!(self.is_ok(), "{self}");
    }

    pub(super) fn new() -> Self {
        Self { failures: Vec::new(), visited: 0, solved: 0, unfinished: 0 }
    }

    /// Notes a failure `steps` from the start, unless the rule has one that is no further.
    pub(super) fn note(
        &mut self,
        rule: Rule,
        steps: usize,
        failure: impl FnOnce() -> (Vec<Step>, State, String),
    ) {
        if !self.failures.iter().any(|known| known.rule == rule && known.path.len() <= steps) {
            let (path, state, detail) = failure();
            self.failures.retain(|known| known.rule != rule);
            self.failures.push(Failure { rule, detail, path, state });
        }
    }
}

impl<State, Step: Debug> fmt::Display for Findings<State, Step> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { failures, visited, solved, unfinished } = self;
        write!(f, "broken rules: {}; states visited: {visited}", failures.len())?;
        if *solved > 0 {
            write!(f, ", solved: {solved}")?;
        }
        if *unfinished > 0 {
            write!(f, "; playouts that did not end: {unfinished}")?;
        }
        failures.iter().try_for_each(|failure| write!(f, "\n- {failure}"))
    }
}
