use std::io::ErrorKind;
use std::path::PathBuf;

/// Why an engine could give no answer: something in the problem, the game or the options has to
/// change.
///
/// Reaching a limit is no error, and neither is a problem without a solution: see
/// [`Status`](crate::Status).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Problem::apply`](crate::Problem::apply) gave a cost below zero.
    #[error(
        "a step costs {cost}, but costs must not be negative; to maximise, \
         make the cost type a `Gain`"
    )]
    #[non_exhaustive]
    NegativeStep {
        /// The cost, as `Debug` prints it.
        cost: String,
    },

    /// [`Problem::apply`](crate::Problem::apply) gave a cost that is not a number.
    #[error(
        "a step costs NaN; make `apply` return a number, or `INFINITY` for a step that is barred"
    )]
    NanStep,

    /// A [`Heuristic`](crate::Heuristic) gave an estimate that is not a number.
    #[error(
        "an estimate is NaN; make the heuristic return a number: zero if it knows nothing, \
         `INFINITY` for a dead end"
    )]
    NanEstimate,

    /// A path was dropped because its cost did not fit the cost type, and it may have been the
    /// best.
    #[error(
        "the cost of a path overflowed `{cost_type}`, which may have hidden the best solution; \
         use a wider cost type"
    )]
    #[non_exhaustive]
    CostOverflow {
        /// The name of [`Problem::Cost`](crate::Problem::Cost).
        cost_type: &'static str,
    },

    /// A `with_*` builder or a call was given a value that it cannot work with.
    #[error("`{option}` {reason}")]
    #[non_exhaustive]
    InvalidOption {
        /// The name of the builder, the call or its argument.
        option: &'static str,
        /// What is wrong, and what would be right.
        reason: String,
    },

    /// [`LeastCost::resume`](crate::LeastCost::resume) or
    /// [`AlphaBeta::resume`](crate::AlphaBeta::resume) was called with no stopped search.
    #[error("there is no stopped search to resume; call `solve` or `search` first")]
    NothingToResume,

    /// A position has neither a move nor a pay-off.
    #[error(
        "a position at ply {ply} of the search has no moves and no pay-off; make `payoff` return \
         `Some`, or `is_over` true, when the game is over, or offer a pass as a move"
    )]
    #[non_exhaustive]
    NoMoves {
        /// How far the position is from the one that the engine was given.
        ply: u32,
    },

    /// [`Solver`](crate::Solver) came back to a position that it was still searching.
    #[error(
        "the game can go round in a circle, but `Solver` needs one that always ends; count the \
         moves in the state and end the game at a limit, or use `AlphaBeta`"
    )]
    EndlessGame,

    /// [`Game::payoff_range`](crate::Game::payoff_range) is empty, or rules out a pay-off that a
    /// search has proved.
    #[error(
        "`payoff_range` leaves out the pay-off that best play reaches; widen it, \
         and let `check::game` find the position"
    )]
    WrongPayoffRange,

    /// In a [`Match`](crate::arena::Match), a bot gave a move that is not legal, or none.
    #[error("the bot `{bot}` gave no legal move, {ply} plies after the opening at index {opening}")]
    #[non_exhaustive]
    IllegalMove {
        /// The bot's name.
        bot: String,
        /// The opening's place among those of the match, from 0.
        opening: usize,
        /// The plies that had been played since.
        ply: usize,
    },

    /// [`Reversible::predecessors`](crate::Reversible::predecessors) gave a step that no action
    /// takes.
    #[error(
        "`predecessors` gives a step of cost {cost} that no action takes; make it the reverse of \
         `apply`, and let `check::predecessors` find the state"
    )]
    #[non_exhaustive]
    WrongPredecessor {
        /// The cost, as `Debug` prints it.
        cost: String,
    },

    /// An engine that cannot weigh chance met a position where
    /// [`Game::is_chance`](crate::Game::is_chance) holds.
    #[error(
        "chance is to move in a position, which this engine cannot weigh; use `Expectimax` or `Mcts`"
    )]
    ChancePosition,

    /// [`Game::odds`](crate::Game::odds), or the weights of a playout, cannot be made
    /// probabilities.
    #[error("`{source_name}` {fault}; give finite numbers of zero or more, and one above zero")]
    #[non_exhaustive]
    BadOdds {
        /// What gave them.
        source_name: &'static str,
        /// What is wrong with them.
        fault: &'static str,
    },

    /// A Monte Carlo search had no limit that could end it, and found no proof.
    #[error(
        "the search found no proof, and nothing else would ever end it; set a limit on time or \
         nodes, or a cancel token"
    )]
    NeedsLimit,

    /// Another rank of a [`Cluster`](crate::Cluster) met an error, panicked or left.
    #[cfg(feature = "mpi")]
    #[error("on rank {rank}: {reason}")]
    #[non_exhaustive]
    RankFailed {
        /// The first such rank.
        rank: usize,
        /// Its own message.
        reason: String,
    },

    /// The ranks of a [`Cluster`](crate::Cluster) were not given the same search.
    #[cfg(feature = "mpi")]
    #[error("rank {rank} has {difference} than rank 0; give every rank the same search")]
    #[non_exhaustive]
    RanksDiffer {
        /// The first rank that differs.
        rank: usize,
        /// What is different, such as `another start`.
        difference: &'static str,
    },

    /// A state, an action or a cost could not be sent to another rank, or not be read there.
    #[cfg(feature = "mpi")]
    #[error(
        "a value cannot travel between ranks ({reason}); its `serde` form must read back whole, \
         and without field names, which rules out `skip`, `skip_serializing_if`, `untagged`, `tag` \
         and `flatten`"
    )]
    #[non_exhaustive]
    NotPortable {
        /// What the format says.
        reason: String,
    },

    /// [`Cluster::join`](crate::Cluster::join) was called a second time, or after MPI had ended.
    #[cfg(feature = "mpi")]
    #[error("a process can join the cluster only once; keep the first `Cluster` for every search")]
    JoinedTwice,

    /// The program started MPI itself, and with less support for threads than a
    /// [`Cluster`](crate::Cluster) needs.
    #[cfg(feature = "mpi")]
    #[error(
        "MPI allows no threads beside it, but a search has some; start it with \
         `MPI_THREAD_FUNNELED` or more"
    )]
    NoThreadSupport,

    /// A game search met two positions that are not equal, and yet hash alike. Its table would take
    /// one for the other.
    #[error(
        "two different positions have the same hash; make `Hash` and `Eq` cover the same fields, \
         whose turn it is and the score so far among them"
    )]
    HashDiffersFromEq,

    /// Two states of one [`state_class`](crate::Problem::state_class) do not behave alike.
    #[error(
        "two states of class {class} differ in their actions, in their costs or in the classes \
         that they lead to; make `state_class` tell them apart, and let `check::heuristic` find them"
    )]
    #[non_exhaustive]
    WrongStateClass {
        /// What `state_class` gave for both.
        class: usize,
    },

    /// A method or a closure of yours gave what an engine cannot work with.
    #[error("`{method}` {reason}")]
    #[non_exhaustive]
    InvalidAnswer {
        /// Its name.
        method: &'static str,
        /// What is wrong, and what would be right.
        reason: String,
    },

    /// The file of a [`DistanceTable`](crate::DistanceTable) could not be read or written.
    #[error("{}: {reason}", .path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What kind of failure it was, such as `NotFound`.
        kind: ErrorKind,
        /// What the system says.
        reason: String,
    },

    /// A file is not the [`DistanceTable`](crate::DistanceTable) that was asked for: it is cut off,
    /// damaged, from a later release, or something else.
    #[error("{}: {reason}", .path.display())]
    #[non_exhaustive]
    WrongFile {
        /// The file.
        path: PathBuf,
        /// What gave it away.
        reason: String,
    },
}

impl Error {
    #[cold]
    pub(crate) fn no_such_player(player: usize, players: usize) -> Self {
        let reason = format!("gave {player}, but `players` is {players}; count the players from 0");
        Self::invalid_answer("to_move", reason)
    }

    #[cold]
    pub(crate) fn invalid_answer(method: &'static str, reason: impl Into<String>) -> Self {
        Self::InvalidAnswer { method, reason: reason.into() }
    }
}

/// An [`Error::InvalidOption`] unless `is_valid`.
pub(crate) fn require(
    is_valid: bool,
    option: &'static str,
    reason: impl FnOnce() -> String,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::InvalidOption { option, reason: reason() }) }
}
