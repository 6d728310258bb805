//! The exact solver, as callers see it: it narrows the range of the pay-off, one [`probe`] at a time.

mod probe;

use std::fmt;

use self::probe::{Bounds, Probe, Runner};
use super::table::{Table, signature};
use crate::control::{Halt, Listener, Meter, thread_count};
use crate::{Error, Game, Limits, Player, Progress, Stats, Verdict};

const DEFAULT_TABLE_SIZE: usize = 256 << 20;

/// Finds the exact pay-off of a game that always ends, and a move that keeps it.
///
/// It asks "is the pay-off at least *t*?" until the range has closed, since that question allows
/// the most cuts. [`Game::candidate_moves`] and [`Game::payoff_range`] are what make it fast.
///
/// When a limit stops it, the next call carries on from its table.
///
/// ```
/// use spielbaum::tictactoe::{Board, TicTacToe};
/// use spielbaum::{Limits, Solver};
///
/// let mut solver = Solver::new(TicTacToe);
/// let a_little = Limits::none().with_nodes(100);
/// let mut verdict = solver.solve(&Board::default(), &a_little)?;
/// while verdict.stopped().is_some() {
///     println!("somewhere in {:?}", verdict.range());
///     verdict = solver.solve(&Board::default(), &a_little)?;
/// }
/// assert_eq!(verdict.payoff(), Some(0));
/// # Ok::<(), spielbaum::Error>(())
/// ```
pub struct Solver<G: Game> {
    game: G,
    threads: usize,
    runner: Runner<G>,
    table: Table<1>,
    last_root: Option<Root>,
}

/// What has been proved of the position that a call is about.
#[derive(Clone, Copy)]
struct Root {
    signature: u64,
    bounds: Bounds,
    /// The best known move, as a place among the candidates.
    best: usize,
    /// The pay-off that it is proved to reach or better.
    secures: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Payoff,
    Outcome,
}

impl<G: Game> Solver<G> {
    /// A solver for `game`. Pass `&game` to keep it.
    pub fn new(game: G) -> Self {
        let table = Table::new(DEFAULT_TABLE_SIZE);
        Self { game, threads: 1, runner: probe::run_alone, table, last_root: None }
    }

    /// Lets the table grow to at most `bytes`; the default is 256 MiB. It starts at 16 KiB and
    /// grows with the work. With less than that there is no table.
    #[must_use]
    pub fn with_table_size(self, bytes: usize) -> Self {
        Self { table: Table::new(bytes), ..self }
    }

    /// Searches on `threads` threads, the caller's among them; 0 asks for one on each core.
    ///
    /// The pay-off is the same as on one thread. The counts, and which of several equally good
    /// moves comes back, vary from run to run.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self
    where
        G: Game<State: Send + Sync, Move: Send + Sync> + Sync,
    {
        let threads = thread_count(threads);
        let runner = if threads > 1 { probe::run_together } else { probe::run_alone };
        Self { threads, runner, ..self }
    }

    /// Forgets all that earlier calls found out.
    pub fn clear(&mut self) {
        self.table.clear();
        self.last_root = None;
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Finds the pay-off that best play reaches from `state`.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`], [`Error::EndlessGame`] and [`Error::WrongPayoffRange`].
    pub fn solve(&mut self, state: &G::State, limits: &Limits) -> Result<Verdict<G::Move>, Error> {
        self.answer(Question::Payoff, state, limits, Listener::none())
    }

    /// [`solve`](Self::solve), telling `progress` each time that the range narrows.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Verdict<G::Move>, Error> {
        self.answer(Question::Payoff, state, limits, Listener::new(&mut progress))
    }

    /// Finds only who wins, which is cheaper than by how much: see [`Verdict::outcome`].
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_outcome(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Verdict<G::Move>, Error> {
        self.answer(Question::Outcome, state, limits, Listener::none())
    }

    /// [`solve_outcome`](Self::solve_outcome), telling `progress` each time that the range narrows.
    ///
    /// # Errors
    ///
    /// Those of [`solve`](Self::solve).
    pub fn solve_outcome_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Verdict<G::Move>>),
    ) -> Result<Verdict<G::Move>, Error> {
        self.answer(Question::Outcome, state, limits, Listener::new(&mut progress))
    }

    fn answer(
        &mut self,
        question: Question,
        state: &G::State,
        limits: &Limits,
        mut listener: Listener<'_, Verdict<G::Move>>,
    ) -> Result<Verdict<G::Move>, Error> {
        let mut meter = Meter::new(limits);
        if let Some(payoff) = self.game.payoff(state) {
            let stats = meter.stats();
            return Ok(Verdict {
                lowest: payoff,
                highest: payoff,
                best_move: None,
                stopped: None,
                stats,
            });
        }
        let moves: Vec<_> = self.game.candidate_moves(state).into_iter().collect();
        if moves.is_empty() {
            return Err(Error::NoMoves { ply: 0 });
        }
        self.table.begin_call(&mut meter);
        let mover = self.game.to_move(state);
        let mut root = self.recall(state, mover);
        let verdict = |root: &Root| Verdict {
            lowest: root.bounds.lowest,
            highest: root.bounds.highest,
            best_move: moves.get(root.best).or(moves.first()).cloned(),
            stopped: None,
            stats: Stats::default(),
        };

        let mut progress = Progress::new(verdict(&root));
        let mut probes = 0;
        let end = loop {
            if root.bounds.lowest > root.bounds.highest {
                self.clear();
                return Err(Error::WrongPayoffRange);
            }
            let Some(threshold) = root.next_threshold(question, mover, probes) else {
                break Ok(());
            };
            let probe = Probe { game: &self.game, root: state, threshold, threads: self.threads };
            let found = self.table.run(&mut meter, u64::MAX, |table, meter| {
                (self.runner)(&probe, table, meter, &mut |meter| {
                    listener.beat(&mut progress, meter)
                })
            });
            match found {
                Ok((bound, index)) => root.learn(threshold, bound, index, mover),
                Err(halt) => break Err::<(), Halt>(halt),
            }
            probes += 1;
            progress.so_far = verdict(&root);
            listener.improved(&mut progress, &mut meter);
        };
        self.last_root = Some(root);
        Ok(Verdict { stopped: meter.stop_reason(end)?, stats: meter.stats(), ..progress.so_far })
    }

    fn recall(&self, state: &G::State, mover: Player) -> Root {
        let signature = signature(state);
        self.last_root.filter(|root| root.signature == signature).unwrap_or_else(|| {
            let bounds =
                Bounds::of(self.game.payoff_range(state)).narrowed(self.table.get(signature));
            let secures = if mover == Player::Max { i32::MIN } else { i32::MAX };
            Root { signature, bounds, best: 0, secures }
        })
    }
}

impl Root {
    /// Takes in that the pay-off is at least `bound` if that reaches `threshold`, else at most.
    fn learn(&mut self, threshold: i32, bound: i32, index: usize, mover: Player) {
        let is_reached = bound >= threshold;
        self.bounds = self.bounds.with(bound, is_reached);
        if is_reached == (mover == Player::Max) {
            (self.best, self.secures) = (index, bound);
        }
    }

    /// The next *t* to ask "is the pay-off at least *t*?" of, if `question` is still open.
    fn next_threshold(&self, question: Question, mover: Player, probes: u32) -> Option<i32> {
        let Bounds { lowest, highest } = self.bounds;
        let (lowest, highest) = match question {
            Question::Payoff => (lowest, highest),
            Question::Outcome => (lowest.signum(), highest.signum()),
        };
        if lowest < highest {
            return Some(split(lowest, highest, probes));
        }
        // The range may have closed without showing a move that gets there.
        let is_lost =
            question == Question::Outcome && lowest == if mover == Player::Max { -1 } else { 1 };
        match mover {
            Player::Max => (!is_lost && self.secures < lowest).then_some(lowest),
            Player::Min => (!is_lost && self.secures > highest).then(|| highest + 1),
        }
    }
}

/// A threshold above `lowest` and at most `highest`.
fn split(lowest: i32, highest: i32, probes: u32) -> i32 {
    let (low, high) = (i64::from(lowest), i64::from(highest));
    let gallop = 1 << probes.saturating_sub(1).min(32);
    let threshold = match (lowest, highest) {
        // With no word from `payoff_range`, the middle is far from any real pay-off.
        (i32::MIN, i32::MAX) => 1,
        (_, i32::MAX) => low + gallop,
        (i32::MIN, _) => high + 1 - gallop,
        // Far from a draw `payoff_range` cuts most lines short, so such probes are the cheapest.
        _ => match (low + high).div_euclid(2) {
            middle @ ..=0 => middle.min(low / 2) + 1,
            middle => middle.max(high / 2) + 1,
        },
    };
    threshold.clamp(low + 1, high) as i32
}

/// A clone has the same game and options, and an empty table.
impl<G: Game + Clone> Clone for Solver<G> {
    fn clone(&self) -> Self {
        let table = Table::new(self.table.most_bytes());
        Self { game: self.game.clone(), table, last_root: None, ..*self }
    }
}

impl<G: Game> fmt::Debug for Solver<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Solver").field("table_size", &self.table.most_bytes()))
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
