//! One depth-first search on all the ranks of an MPI job.
//!
//! There is no search loop here. Each rank runs the engine's own, and to its workers the other
//! ranks are one more worker at the pool through which threads share work.
//!
//! | Part | Job |
//! |---|---|
//! | [`transport`] | bytes from one rank to another: all that touches MPI |
//! | [`rounds`] | each rank tells all the others something, and idle ranks are handed tasks |
//! | [`holdings`] | what the workers of one rank hold |
//! | [`link`] | what the ranks tell each other in a search |

mod holdings;
mod link;
mod rounds;
mod transport;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::link::Call;
use self::link::search_on;
use self::rounds::Rounds;
use self::transport::Transport;
use super::workers::Team;
use crate::control::{Error, Halt};
use crate::model::{Heuristic, Portable};
use crate::paths::parts::Search;
use crate::paths::report::ReportOf;

/// This process's place in an MPI job, for [`IdaStar::solve_on`](crate::IdaStar::solve_on) and
/// [`DepthFirst::solve_on`](crate::DepthFirst::solve_on). It needs the feature `mpi`.
///
/// Every process, or *rank*, runs the same program and makes the same calls in the same order. A
/// program that is started without `mpirun` is a cluster of one. The
/// [guide](crate::guide::limits#clusters) has the rest.
///
/// ```no_run
/// use spielbaum::fifteen::{Board, Manhattan, Puzzle};
/// use spielbaum::{Cluster, IdaStar, Limits};
///
/// let mut cluster = Cluster::join()?;
/// let (board, goal) = ("15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".parse()?, Board::default());
/// let mut engine = IdaStar::new(Puzzle::new(goal), Manhattan::new(goal));
/// let report = engine.solve_on(&mut cluster, &board, &Limits::none())?;
/// if cluster.rank() == 0 {
///     println!("{report} on {} ranks", cluster.ranks());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "mpi", alias = "distributed")]
pub struct Cluster {
    rounds: Rounds,
}

impl Cluster {
    /// Starts MPI, and waits for the other ranks. Dropping the cluster waits for them too, and ends
    /// MPI. If your program has started MPI itself, it must end it itself, after that drop. It
    /// joins on the thread that started MPI, and a cluster never leaves that.
    ///
    /// # Errors
    ///
    /// [`Error::JoinedTwice`], since MPI cannot be started again, and [`Error::NoThreadSupport`].
    pub fn join() -> Result<Self, Error> {
        Ok(Self { rounds: Rounds::new(Transport::open()?) })
    }

    /// The number of this process, from 0.
    #[must_use]
    pub fn rank(&self) -> usize {
        self.rounds.transport.rank
    }

    /// How many processes there are.
    #[must_use]
    pub fn ranks(&self) -> usize {
        self.rounds.transport.ranks
    }

    /// Gives every rank the value of rank 0, such as an input or a seed. Only there is `value`
    /// called.
    ///
    /// # Errors
    ///
    /// [`Error::NotPortable`], [`Error::RankFailed`] and [`Error::RanksDiffer`].
    pub fn broadcast<T: Serialize + DeserializeOwned>(
        &mut self,
        value: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        self.together("broadcast", |rounds| {
            let own = (rounds.transport.rank == 0).then(value);
            let all: Vec<Option<T>> = rounds.gather(&own)?;
            all.into_iter().flatten().next().ok_or_else(|| rounds::not_portable("it is missing"))
        })
    }

    /// Drops the cluster, and gives `reason` to the ranks that wait for this one in a call, in
    /// their [`Error::RankFailed`].
    pub fn leave(mut self, reason: impl fmt::Display) {
        self.rounds.leave(reason.to_string());
    }

    /// The messages that this rank has sent since it joined.
    #[must_use]
    pub fn messages_sent(&self) -> u64 {
        self.rounds.transport.messages_sent
    }

    /// The bytes in those messages.
    #[must_use]
    pub fn bytes_sent(&self) -> u64 {
        self.rounds.transport.bytes_sent
    }

    /// One call of the `engine` with that name, on every rank.
    pub(super) fn search<P: Portable, H: Heuristic<P::State, P::Cost>>(
        &mut self,
        engine: &str,
        call: Call<P, H>,
        algorithm: impl FnOnce(&mut Search<P, H>, Team<P, H>) -> Result<(), Halt>,
    ) -> Result<ReportOf<P>, Error> {
        let model = call.model;
        self.together(engine, |rounds| model.with_stack_room(|| search_on(rounds, call, algorithm)))
    }

    /// Runs a call that all ranks make. However it ends here, no other is left waiting.
    fn together<T>(
        &mut self,
        name: &str,
        call: impl FnOnce(&mut Rounds) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let rounds = &mut self.rounds;
        rounds.begin_call(name)?;
        let end = catch_unwind(AssertUnwindSafe(|| call(rounds)));
        let agreed = rounds.end_call(match &end {
            Ok(Ok(_)) => None,
            Ok(Err(error)) => Some(error.to_string()),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref().copied()).unwrap_or("no message");
                Some(format!("a panic: {text}"))
            }
        });
        let value = end.unwrap_or_else(|payload| resume_unwind(payload))?;
        agreed.map(|()| value)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let reason = if std::thread::panicking() { "a panic" } else { "it has left the cluster" };
        self.rounds.leave(reason.to_owned());
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Cluster").field("rank", &self.rank()).field("ranks", &self.ranks()))
            .finish_non_exhaustive()
    }
}

/// The public methods of an engine whose `$algorithm` takes its field `$own`, the search and the
/// team.
macro_rules! solve_on {
    ($engine:ident, $algorithm:ident, $own:ident) => {
        /// [`solve`](Self::solve), on all the ranks of a [`Cluster`](crate::Cluster), and on each
        /// with the threads of [`with_threads`](Self::with_threads). It needs the feature `mpi`.
        ///
        /// Every rank must make this call, with the same problem, heuristic, start and options, and
        /// waits until all have. Each gets the same report. The limits on time and nodes cover the
        /// whole search; that on memory, and the table, are for each rank.
        ///
        /// # Errors
        ///
        /// Those of [`solve`](Self::solve), which the other ranks get as [`Error::RankFailed`], as
        /// they do a panic; [`Error::RanksDiffer`] and [`Error::NotPortable`].
        pub fn solve_on(
            &mut self,
            cluster: &mut crate::Cluster,
            start: &P::State,
            limits: &Limits,
        ) -> Result<ReportOf<P>, Error>
        where
            P::State: serde::Serialize + serde::de::DeserializeOwned,
            P::Action: serde::Serialize + serde::de::DeserializeOwned,
            P::Cost: serde::Serialize + serde::de::DeserializeOwned,
        {
            self.solve_on_with(cluster, start, limits, |_| {})
        }

        /// [`solve_on`](Self::solve_on), telling `progress` of the solutions, the bound and the
        /// counts of all ranks.
        ///
        /// # Errors
        ///
        /// Those of [`solve_on`](Self::solve_on).
        pub fn solve_on_with(
            &mut self,
            cluster: &mut crate::Cluster,
            start: &P::State,
            limits: &Limits,
            mut progress: impl FnMut(&Progress<ReportOf<P>>),
        ) -> Result<ReportOf<P>, Error>
        where
            P::State: serde::Serialize + serde::de::DeserializeOwned,
            P::Action: serde::Serialize + serde::de::DeserializeOwned,
            P::Cost: serde::Serialize + serde::de::DeserializeOwned,
        {
            if cluster.ranks() == 1 {
                return self.solve_with(start, limits, progress);
            }
            let Self { model, config, workers, $own } = self;
            let call = super::cluster::Call {
                model,
                config,
                workers,
                start,
                limits,
                progress: &mut progress,
            };
            cluster.search(stringify!($engine), call, |search, team| $algorithm($own, search, team))
        }
    };
}

pub(super) use solve_on;
