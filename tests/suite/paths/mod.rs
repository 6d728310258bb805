//! The engines for problems, all driven through one kind of graph.

mod cases;
mod costs;
mod hooks;
mod ida_star;
pub mod limits;
mod narrow;
mod options;
pub mod oracle;
mod pins;
pub mod pruning;
mod questions;
mod reuse;
mod safety;
#[cfg(not(target_family = "wasm"))]
mod stack;
mod tables;

use std::sync::{Arc, Mutex};

use spielbaum::{
    Beam, CancelToken, Cost, DepthFirst, Error, IdaStar, LeastCost, Limits, Problem, Progress,
    Report,
};

pub trait TestCost: Cost + Send + Sync + 'static {}
impl<C: Cost + Send + Sync + 'static> TestCost for C {}

/// An edge's place among those of its state, where it leads, and its cost.
pub type Edge<C> = (usize, u64, C);
pub type Found<C> = Report<u64, Edge<C>, C>;
type Rule<T> = Box<dyn Fn(u64) -> T + Send + Sync>;

/// A graph given by rules, so that it can be endless. The start is 0.
pub struct Graph<C> {
    pub edges: Rule<Vec<(u64, C)>>,
    pub estimate: Rule<C>,
    pub is_goal: Rule<bool>,
    pub heap_bytes: usize,
    pub hooks: Hooks<C>,
}

/// The optional methods of a [`Graph`].
pub struct Hooks<C> {
    pub index: Option<Rule<usize>>,
    pub key: Option<Rule<u64>>,
    pub dominates: Box<dyn Fn(u64, u64) -> bool + Send + Sync>,
    pub action_bound: Option<Box<dyn Fn(u64, Edge<C>) -> C + Send + Sync>>,
    pub action_score: Option<Box<dyn Fn(u64, Edge<C>) -> f64 + Send + Sync>>,
}

impl<C: TestCost> Graph<C> {
    pub fn new(goal: u64, edges: impl Fn(u64) -> Vec<(u64, C)> + Send + Sync + 'static) -> Self {
        let (estimate, is_goal) = (Box::new(|_| C::LEAST), Box::new(move |state| state == goal));
        let hooks = Hooks {
            index: None,
            key: None,
            dominates: Box::new(|_, _| true),
            action_bound: None,
            action_score: None,
        };
        Self { edges: Box::new(edges), estimate, is_goal, heap_bytes: 0, hooks }
    }

    pub fn listed(goal: u64, edges: &[(u64, u64, C)]) -> Self {
        let edges = edges.to_vec();
        Self::new(goal, move |state| {
            edges.iter().filter(|edge| edge.0 == state).map(|&(_, to, cost)| (to, cost)).collect()
        })
    }

    pub fn estimated(self, estimate: impl Fn(u64) -> C + Send + Sync + 'static) -> Self {
        Self { estimate: Box::new(estimate), ..self }
    }

    /// Panics unless `actions` can be taken from the start; gives the states and the cost.
    pub fn replay(&self, actions: &[Edge<C>]) -> (Vec<u64>, C) {
        let (mut states, mut cost) = (vec![0], C::ZERO);
        for &(index, to, step) in actions {
            let here = states[states.len() - 1];
            assert!(!(self.is_goal)(here), "a goal was expanded");
            assert_eq!((self.edges)(here)[index], (to, step));
            states.push(to);
            cost = cost.checked_add(step).unwrap();
        }
        (states, cost)
    }

    /// Panics unless the report's paths are what they claim to be.
    pub fn check_paths(&self, report: &Found<C>) {
        if let Some(solution) = report.solution() {
            assert_eq!(
                self.replay(solution.actions()),
                (solution.states().to_vec(), solution.cost())
            );
            assert!((self.is_goal)(*solution.states().last().unwrap()));
            assert!(report.lower_bound() <= solution.cost());
        }
        if let Some(path) = report.partial_path() {
            assert!(report.solution().is_none());
            let (states, cost) = self.replay(path.actions());
            assert_eq!((states.last(), cost), (Some(path.end()), path.cost()));
            assert!(!path.actions().is_empty() && !(self.is_goal)(*path.end()));
        }
    }
}

impl<C: Cost> Problem for Graph<C> {
    type State = u64;
    type Action = Edge<C>;
    type Cost = C;

    fn actions(&self, &state: &u64) -> impl IntoIterator<Item = Edge<C>> {
        (self.edges)(state).into_iter().enumerate().map(|(index, (to, cost))| (index, to, cost))
    }

    fn apply(&self, _: &u64, &(_, to, cost): &Edge<C>) -> (u64, C) {
        (to, cost)
    }

    fn is_goal(&self, &state: &u64) -> bool {
        (self.is_goal)(state)
    }

    fn heap_bytes(&self, _: &u64) -> usize {
        self.heap_bytes
    }

    fn state_index(&self, &state: &u64) -> Option<usize> {
        self.hooks.index.as_ref().map(|index| index(state))
    }

    fn state_key(&self, &state: &u64) -> Option<impl Eq + std::hash::Hash> {
        self.hooks.key.as_ref().map(|key| key(state))
    }

    fn dominates(&self, &a: &u64, &b: &u64) -> bool {
        (self.hooks.dominates)(a, b)
    }

    fn action_bound(&self, &state: &u64, &edge: &Edge<C>) -> C {
        self.hooks.action_bound.as_ref().map_or(C::LEAST, |bound| bound(state, edge))
    }

    fn action_score(&self, &state: &u64, &edge: &Edge<C>) -> Option<f64> {
        self.hooks.action_score.as_ref().map(|score| score(state, edge))
    }
}

/// Each new pair of problem and heuristic types takes seconds to compile. So the tests search
/// `(&graph, &graph)` wherever the types are not what they test.
impl<C: Cost> spielbaum::Heuristic<u64, C> for &Graph<C> {
    fn estimate(&self, &state: &u64) -> C {
        (self.estimate)(state)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    LeastCost,
    IdaStar { threads: usize },
    IdaStarWithTable { threads: usize, table: usize },
    DepthFirst { threads: usize, table: usize },
    Beam,
}

pub const ENGINES: [Engine; 10] = [
    Engine::LeastCost,
    Engine::IdaStar { threads: 1 },
    Engine::IdaStarWithTable { threads: 1, table: 1 << 20 },
    Engine::DepthFirst { threads: 1, table: 0 },
    Engine::DepthFirst { threads: 1, table: 1 << 20 },
    Engine::Beam,
    Engine::IdaStar { threads: 3 },
    Engine::IdaStarWithTable { threads: 2, table: 400 },
    Engine::DepthFirst { threads: 2, table: 0 },
    Engine::DepthFirst { threads: 3, table: 3000 },
];

#[derive(Clone, Debug)]
pub struct Options<C> {
    pub ceiling: Option<C>,
    pub known: Option<Vec<Edge<C>>>,
    pub absolute_gap: Option<C>,
    pub relative_gap: Option<f64>,
    /// Ignored by engines that have none.
    pub weight: Option<f64>,
}

impl<C> Options<C> {
    pub const NONE: Self =
        Self { ceiling: None, known: None, absolute_gap: None, relative_gap: None, weight: None };
}

impl Engine {
    pub fn threads(self) -> usize {
        match self {
            Self::IdaStar { threads }
            | Self::IdaStarWithTable { threads, .. }
            | Self::DepthFirst { threads, .. } => threads,
            _ => 1,
        }
    }

    pub fn has_weight(self) -> bool {
        matches!(self, Self::LeastCost | Self::IdaStar { .. } | Self::IdaStarWithTable { .. })
    }

    pub fn solve<C: TestCost>(self, graph: &Graph<C>, limits: &Limits) -> Result<Found<C>, Error> {
        self.solve_with(graph, &Options::NONE, limits, &mut |_| {})
    }

    pub fn solve_with<C: TestCost>(
        self,
        graph: &Graph<C>,
        options: &Options<C>,
        limits: &Limits,
        progress: &mut dyn FnMut(&Progress<Found<C>>),
    ) -> Result<Found<C>, Error> {
        macro_rules! solve {
            ($engine:expr $(, $option:ident => $builder:ident)*) => {{
                let mut engine = $engine;
                solve!(@set engine, ceiling => with_ceiling, known => with_known_solution,
                    absolute_gap => with_absolute_gap, relative_gap => with_relative_gap $(, $option => $builder)*);
                engine.solve_with(&0, limits, progress)
            }};
            (@set $engine:ident $(, $option:ident => $builder:ident)*) => {
                $(if let Some(value) = options.$option.clone() {
                    $engine = $engine.$builder(value);
                })*
            };
        }
        let report = match self {
            Self::LeastCost => solve!(LeastCost::new(graph, graph), weight => with_weight),
            Self::IdaStar { threads } => {
                solve!(IdaStar::new(graph, graph).with_threads(threads), weight => with_weight)
            }
            Self::IdaStarWithTable { threads, table } => {
                let engine = IdaStar::new(graph, graph).with_threads(threads);
                solve!(engine.with_table_size(table), weight => with_weight)
            }
            Self::DepthFirst { threads, table } => {
                solve!(DepthFirst::new(graph, graph).with_threads(threads).with_table_size(table))
            }
            Self::Beam => solve!(Beam::new(graph, graph)),
        }?;
        graph.check_paths(&report);
        Ok(report)
    }
}

/// The token of the present call, for a graph that cancels its own search.
#[derive(Clone, Default)]
pub struct SharedToken(Arc<Mutex<CancelToken>>);

impl SharedToken {
    pub fn cancel(&self) {
        self.0.lock().unwrap().cancel();
    }

    pub fn renew(&self) -> CancelToken {
        let token = CancelToken::new();
        *self.0.lock().unwrap() = token.clone();
        token
    }
}

/// Steps of 1 from each number to the next, and no goal.
pub fn endless() -> Graph<u32> {
    Graph::new(u64::MAX, |state| vec![(state + 1, 1)])
}

/// An endless binary tree with no goal.
pub fn bushy() -> Graph<u32> {
    Graph::new(u64::MAX, |state| {
        [1, 2].map(|branch| (scramble(state.wrapping_add(branch)), 1)).to_vec()
    })
}

pub fn scramble(number: u64) -> u64 {
    fastrand::Rng::with_seed(number).u64(..)
}
