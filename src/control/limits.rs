use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::signal::Signal;

/// When one call of an engine must stop.
///
/// An engine that reaches a limit returns what it has proved so far, and says that it was
/// stopped. Zero means zero.
///
/// ```
/// use spielbaum::Limits;
/// use std::time::Duration;
///
/// let limits = Limits::none().with_time(Duration::from_millis(100)).with_memory(1 << 30);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(super) time: Option<Duration>,
    pub(crate) soft_time: Option<Duration>,
    pub(super) nodes: Option<u64>,
    pub(super) memory: Option<usize>,
    pub(super) cancel: Option<CancelToken>,
}

impl Limits {
    /// No limit: the search runs to its end, or to that of the memory.
    pub const fn none() -> Self {
        Self { time: None, soft_time: None, nodes: None, memory: None, cancel: None }
    }

    /// Stops once `time` has passed since the call began.
    ///
    /// The engine checks between calls of your code, and cannot break into one. A game
    /// search that is tens of thousands of plies deep stops a little sooner, to be back in time.
    pub fn with_time(mut self, time: Duration) -> Self {
        self.time = Some(time);
        self
    }

    /// Aims to use about `time`, for a bot that plays on a clock and can save what is left.
    ///
    /// An engine that deepens begins no depth that is unlikely to end within `time`, and gives a
    /// forced move after one ply. It reports either as [`StopReason::Time`]. A depth that it has
    /// begun runs on to the [time limit](Self::with_time), which is three times `time` if none is
    /// set. To other engines this is the same as `with_time`.
    pub fn with_soft_time(mut self, time: Duration) -> Self {
        self.soft_time = Some(time);
        self
    }

    /// Stops rather than expand more than `expansions` states, or in [`Mcts`](crate::Mcts), make
    /// more playouts. Unlike a time limit, this gives the same result on every run.
    pub fn with_nodes(mut self, expansions: u64) -> Self {
        self.nodes = Some(expansions);
        self
    }

    /// Stops rather than hold more than `bytes`.
    ///
    /// That counts the engine's buffers, tables and stack, and what its states own: see
    /// [`Problem::heap_bytes`](crate::Problem::heap_bytes). It does not count the heuristic's own
    /// tables, or what actions own. A game table is only a cache, so it stays small instead of
    /// stopping the search.
    ///
    /// With or without this limit, on Linux a search stops before it outgrows the machine or its
    /// container.
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Stops once `token`, or any clone of it, is cancelled.
    pub fn with_cancel(mut self, token: CancelToken) -> Self {
        self.cancel = Some(token);
        self
    }

    /// Whether the soft time forbids another depth, which takes about as long as all before it
    /// together, and often longer.
    pub(crate) fn is_too_late_to_deepen(&self, elapsed: Duration, is_forced: bool) -> bool {
        self.soft_time.is_some_and(|soft_time| is_forced || elapsed >= soft_time / 2)
    }

    /// Whether they can end a search that needs no more memory.
    pub(crate) fn can_end(&self) -> bool {
        *self != Self { memory: self.memory, ..Self::none() }
    }
}

/// A switch that stops searches from another thread, a signal handler or a progress closure.
///
/// Clones share the switch, and are equal. It cannot be switched back: make a new one.
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{AlphaBeta, CancelToken, Limits, StopReason};
///
/// let token = CancelToken::new();
/// let limits = Limits::none().with_cancel(token.clone());
/// let mut bot = AlphaBeta::new(TicTacToe, OpenLines);
/// let decision = bot.search_with(&Board::default(), &limits, |_| token.cancel())?;
/// assert_eq!(decision.stopped(), Some(StopReason::Cancelled));
/// assert!(decision.best_move().is_some());
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct CancelToken(pub(super) Arc<Signal>);

impl CancelToken {
    /// A token that is not yet cancelled.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every search, running or yet to start, whose [`Limits`] hold this token.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.0.read().is_none()
    }
}

impl fmt::Debug for CancelToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CancelToken").field(&self.is_cancelled()).finish()
    }
}

impl PartialEq for CancelToken {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CancelToken {}

/// The limit that stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum StopReason {
    /// [`Limits::with_time`].
    Time,
    /// [`Limits::with_nodes`].
    Nodes,
    /// [`Limits::with_memory`], or the system has no more memory to give.
    Memory,
    /// [`Limits::with_cancel`].
    Cancelled,
    /// [`Beam::with_width`](crate::Beam::with_width): the one pass has ended, and it cut off a node
    /// that might have mattered.
    Width,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Time => "out of time",
            Self::Nodes => "out of nodes",
            Self::Memory => "out of memory",
            Self::Cancelled => "cancelled",
            Self::Width => "out of width",
        })
    }
}
