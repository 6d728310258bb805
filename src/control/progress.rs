use std::fmt;

use super::{Meter, Stats};

/// What a running search knows so far, as its progress closure sees it.
///
/// `T` is what the search will return: a [`Report`](crate::Report), a
/// [`Decision`](crate::Decision), an [`Analysis`](crate::Analysis), a [`Verdict`](crate::Verdict)
/// or an [`Expectation`](crate::Expectation). The closure runs on the calling thread, whenever the
/// answer improves and about ten times a second in between. Its time counts against the limit.
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{AlphaBeta, Limits};
///
/// let mut bot = AlphaBeta::new(TicTacToe, OpenLines);
/// bot.search_with(&Board::default(), &Limits::none(), |progress| {
///     if progress.is_improvement() {
///         println!("depth {}: {} ({})", progress.depth(), progress.score(), progress.stats());
///     }
/// })?;
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[derive(Clone)]
pub struct Progress<T> {
    pub(crate) so_far: T,
    stats: Stats,
    is_improvement: bool,
}

impl<T> Progress<T> {
    pub(crate) fn new(so_far: T) -> Self {
        Self { so_far, stats: Stats::default(), is_improvement: false }
    }

    /// The work done so far.
    #[must_use]
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Whether this call brings a better solution, a newly completed depth or a narrower range,
    /// and is not just one of the regular calls in between.
    #[must_use]
    pub fn is_improvement(&self) -> bool {
        self.is_improvement
    }
}

/// Leaves out the result so far, whose status is not yet known.
impl<T> fmt::Debug for Progress<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Progress").field("stats", &self.stats))
            .field("is_improvement", &self.is_improvement)
            .finish_non_exhaustive()
    }
}

/// What the calling thread of a search does on each poll.
pub(crate) type OnPoll<'a> = &'a mut dyn FnMut(&mut Meter);

/// The caller's progress closure, if there is one.
pub(crate) struct Listener<'closure, T>(Option<&'closure mut dyn FnMut(&Progress<T>)>);

impl<'closure, T> Listener<'closure, T> {
    pub(crate) fn new(closure: &'closure mut dyn FnMut(&Progress<T>)) -> Self {
        Self(Some(closure))
    }

    pub(crate) fn none() -> Self {
        Self(None)
    }

    pub(crate) fn is_listening(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn improved(&mut self, progress: &mut Progress<T>, meter: &mut Meter) {
        self.tell(progress, meter, true);
    }

    /// Call on each poll. Reports progress if that is due.
    pub(crate) fn poll(&mut self, progress: &mut Progress<T>, meter: &mut Meter) {
        self.poll_after(|_| {}, progress, meter);
    }

    /// [`poll`](Self::poll), where it takes work to `update` the progress.
    pub(crate) fn poll_after(
        &mut self,
        update: impl FnOnce(&mut T),
        progress: &mut Progress<T>,
        meter: &mut Meter,
    ) {
        if self.is_listening() && meter.take_progress_turn() {
            update(&mut progress.so_far);
            self.tell(progress, meter, false);
        }
    }

    fn tell(&mut self, progress: &mut Progress<T>, meter: &mut Meter, is_improvement: bool) {
        if let Some(closure) = &mut self.0 {
            progress.stats = meter.stats();
            progress.is_improvement = is_improvement;
            closure(progress);
        }
    }
}
