//! A search on many ranks. Every rank runs this program: see `.ci/mpi`.

mod endings;
mod oracle;
// Without a harness, the suite's own tests are left out.
#[allow(unused)]
#[path = "../suite/paths/mod.rs"]
mod paths;
#[path = "../suite/seeded.rs"]
mod seeded;

use paths::{Found, Graph, Options, TestCost};
use seeded::seeded;
use serde::Serialize;
use serde::de::DeserializeOwned;
use spielbaum::{Cluster, DepthFirst, Error, IdaStar, Limits, Progress};

trait SentCost: TestCost + Serialize + DeserializeOwned {}
impl<C: TestCost + Serialize + DeserializeOwned> SentCost for C {}

#[derive(Clone, Copy, Debug)]
struct Engine {
    is_ida_star: bool,
    threads: usize,
    table: usize,
}

const ENGINES: [Engine; 4] = [
    Engine { is_ida_star: true, threads: 1, table: 0 },
    Engine { is_ida_star: true, threads: 2, table: 1 << 16 },
    Engine { is_ida_star: false, threads: 1, table: 1 << 16 },
    Engine { is_ida_star: false, threads: 2, table: 0 },
];

impl Engine {
    fn solve<C: SentCost>(
        self,
        cluster: &mut Cluster,
        graph: &Graph<C>,
        limits: &Limits,
    ) -> Result<Found<C>, Error> {
        self.solve_with(cluster, (graph, &Options::NONE), limits, &mut |_| {})
    }

    /// Also makes sure that the paths are real, and that every rank has the same report.
    fn solve_with<C: SentCost>(
        self,
        cluster: &mut Cluster,
        (graph, options): (&Graph<C>, &Options<C>),
        limits: &Limits,
        progress: &mut dyn FnMut(&Progress<Found<C>>),
    ) -> Result<Found<C>, Error> {
        let estimate = |&state: &u64| (graph.estimate)(state);
        macro_rules! solve {
            ($engine:expr) => {{
                let mut engine = $engine.with_threads(self.threads).with_table_size(self.table);
                if let Some(ceiling) = options.ceiling {
                    engine = engine.with_ceiling(ceiling);
                }
                if let Some(actions) = options.known.clone() {
                    engine = engine.with_known_solution(actions);
                }
                (engine.with_absolute_gap(options.absolute_gap.unwrap_or(C::ZERO)))
                    .with_relative_gap(options.relative_gap.unwrap_or(0.0))
                    .solve_on_with(cluster, &0, limits, progress)?
            }};
        }
        let report = match self.is_ida_star {
            true => {
                solve!(IdaStar::new(graph, estimate).with_weight(options.weight.unwrap_or(1.0)))
            }
            false => solve!(DepthFirst::new(graph, estimate)),
        };
        graph.check_paths(&report);
        assert_eq!(cluster.broadcast(|| report.clone())?, report, "{self:?}");
        Ok(report)
    }
}

macro_rules! run {
    ($cluster:ident: $($test:path),*) => {$(
        $test(&mut $cluster);
        if $cluster.rank() == 0 {
            println!("{} ranks: {} ... ok", $cluster.ranks(), stringify!($test));
        }
    )*};
}

fn main() {
    let mut cluster = Cluster::join().unwrap();
    assert_eq!(Cluster::join().unwrap_err(), Error::JoinedTwice);
    run!(cluster:
            oracle::small_graphs_with_every_option,
            oracle::large_graphs_stopped_at_any_point,
            oracle::every_rank_works_and_no_node_is_made_twice,
            oracle::one_rank_may_spend_all_the_nodes,
            oracle::large_states_travel,
    oracle::derived_pruning_and_lazy_children_keep_the_optimum,
            endings::a_limit_on_one_rank_stops_all,
            endings::a_solution_on_one_rank_reaches_all,
            endings::an_error_on_one_rank_ends_all,
            endings::a_panic_on_one_rank_ends_all
        );
    if cluster.ranks() > 1 {
        run!(cluster: 
            endings::a_rank_that_falls_idle_sends_its_long_solution,
            endings::different_searches_are_an_error,
            endings::unreadable_states_are_an_error);
        endings::a_rank_that_leaves_ends_all_later_calls(cluster);
    }
}
