//! The flags and the run of an optimisation, with whichever engine they name.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use spielbaum::{Beam, DepthFirst, Heuristic, IdaStar, LeastCost, Problem, Progress, Report};

use super::cli::{self, Fallible};
use super::cluster::{self, Sent};
use crate::{say, solve_anywhere};

#[derive(Args)]
pub struct Options {
    /// The instance, or `-` for stdin [default: a built-in one]
    pub file: Option<PathBuf>,

    /// [default: the one that suits the problem]
    #[arg(long, value_enum)]
    engine: Option<Engine>,

    /// Stop after this long, with the best solution and bound so far
    #[arg(long, value_name = "SECONDS", value_parser = cli::parse_seconds)]
    time_limit: Option<Duration>,

    /// Stop a search that needs more memory than this
    #[arg(long, value_name = "MIB", default_value = "2048", value_parser = cli::parse_mebibytes)]
    memory_limit: usize,

    /// Stop at a solution that is proved to be within this share of the best: 0.01 is 1%
    #[arg(long, value_name = "G", default_value_t = 0.0, value_parser = parse_gap)]
    gap: f64,

    /// Threads for depth-first and ida-star; 0 for one on each core
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = cli::parse_threads)]
    threads: usize,

    /// Search on all the ranks that mpirun has started; needs --features mpi
    #[arg(long)]
    cluster: bool,

    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    /// Call before the input is read.
    pub fn join_cluster(&self) -> Fallible {
        if self.cluster { cluster::join() } else { Ok(()) }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Engine {
    LeastCost,
    IdaStar,
    DepthFirst,
    Beam,
}

fn parse_gap(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|gap| (0.0..=1e6).contains(gap))
        .ok_or("expected a share from 0 to 1e6, such as 0.01")
}

pub type Solved<P> = Report<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;

/// How an example poses its problem.
pub struct Job<P: Problem, H> {
    pub problem: P,
    pub heuristic: H,
    pub start: P::State,
    pub usual_engine: Engine,
    /// A quick solution to start from.
    pub known: Vec<P::Action>,
}

impl<P, H> Job<P, H>
where
    P: Problem<State: Send + Sync, Action: PartialEq + Send + Sync, Cost: Send + Sync> + Sync,
    P: Problem<State: Sent, Action: Sent, Cost: Sent>,
    H: Heuristic<P::State, P::Cost> + Sync,
{
    /// Shows the solution and the bound closing in. `describe` puts a cost and a lower bound into
    /// the user's own terms.
    pub fn run(
        self,
        options: &Options,
        describe: impl Fn(P::Cost, P::Cost) -> String,
    ) -> Fallible<Solved<P>> {
        let parallel = [(options.cluster, "--cluster"), (options.threads != 1, "--threads")];
        let parallel = parallel.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag));
        let engine =
            options.engine.or(parallel.map(|_| Engine::DepthFirst)).unwrap_or(self.usual_engine);
        if let Some(flag) =
            parallel.filter(|_| !matches!(engine, Engine::DepthFirst | Engine::IdaStar))
        {
            return Err(format!("{flag} needs --engine depth-first or ida-star").into());
        }
        let limits = cli::time_limit(options.time_limit).with_memory(options.memory_limit);
        let cancel = cli::cancel_on_interrupt()?;
        let limits = limits.with_cancel(cancel.clone());

        let mut shown = None;
        let mut printed: Fallible = Ok(());
        let mut show = |progress: &Progress<Solved<P>>| -> Fallible {
            let now = progress.solution().map(|solution| (solution.cost(), progress.lower_bound()));
            if let Some((cost, bound)) =
                now.filter(|_| !options.json && std::mem::replace(&mut shown, now) != now)
            {
                say!(
                    "{:>9.3} s  {}",
                    progress.stats().elapsed().as_secs_f64(),
                    describe(cost, bound)
                );
            }
            Ok(())
        };
        let progress = |progress: &Progress<Solved<P>>| {
            printed = std::mem::replace(&mut printed, Ok(())).and_then(|()| show(progress));
            // Nobody is reading any more.
            if printed.is_err() {
                cancel.cancel();
            }
        };

        let Self { problem, heuristic, start, known, .. } = self;
        macro_rules! posed {
            ($engine:ident) => {
                $engine::new(problem, heuristic)
                    .with_known_solution(known)
                    .with_relative_gap(options.gap)
            };
        }
        let report = match engine {
            Engine::LeastCost => posed!(LeastCost).solve_with(&start, &limits, progress)?,
            Engine::Beam => posed!(Beam).solve_with(&start, &limits, progress)?,
            Engine::IdaStar => {
                let mut engine = posed!(IdaStar).with_threads(options.threads);
                solve_anywhere!(engine, &start, &limits, progress)?
            }
            Engine::DepthFirst => {
                let mut engine =
                    posed!(DepthFirst).with_threads(options.threads).with_table_size(1 << 30);
                solve_anywhere!(engine, &start, &limits, progress)?
            }
        };
        printed.map(|()| report)
    }
}
