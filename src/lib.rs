//! State-space and game-tree search: describe a puzzle or a game in a few short methods, and get
//! engines that claim only what they have proved, stop when told to, and can draw what they did.
//!
//! | You implement | Engine | What it is |
//! |---|---|---|
//! | [`Problem`] | [`LeastCost`] | A\*: expands the live node with the lowest cost so far + estimate |
//! | | [`IdaStar`] | the same answers, in memory linear in the depth |
//! | | [`DepthFirst`] | a first solution at once, and better ones after |
//! | | [`Beam`] | beam search that widens until it has a proof |
//! | | [`Dijkstra`] | the distance and the way to every state, or a table of distances |
//! | [`Reversible`] | [`Bidirectional`] | from the start and the goal at once, with no estimate |
//! | [`Game`] | [`Minimax`] | the textbook algorithm, with or without alpha-beta cuts |
//! | | [`AlphaBeta`] | the one to play with |
//! | | [`Solver`] | the exact pay-off of a game that always ends |
//! | | [`Expectimax`] | for games with dice, of two players or one |
//! | | [`Mcts`] | Monte Carlo tree search, for games with no good estimate |
//! | | [`Puct`] | AlphaZero's search, for a neural network |
//! | [`MultiplayerGame`](multiplayer::MultiplayerGame) | [`MultiplayerMcts`](multiplayer::MultiplayerMcts) | for cards, three or more players, and simultaneous moves |
//!
//! A [`Heuristic`], which can be a closure, guides them. Every call takes [`Limits`].
//!
//! ```
//! use spielbaum::fifteen::{Board, Manhattan, Puzzle};
//! use spielbaum::{IdaStar, Limits, Status};
//!
//! let (board, goal): (Board, Board) = ("8 6 7/2 5 4/3 0 1".parse()?, "1 2 3/4 5 6/7 8 0".parse()?);
//! let mut engine = IdaStar::new(Puzzle::new(goal), Manhattan::new(goal));
//!
//! let report = engine.solve(&board, &Limits::none().with_nodes(100))?;
//! println!("{}: at least {} moves", report.status(), report.lower_bound());
//!
//! let report = engine.solve(&board, &Limits::none())?;
//! assert_eq!(report.status(), Status::Optimal);
//! assert_eq!(report.solution().map(|solution| solution.actions().len()), Some(31));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start with the [`guide`]: it leads through [a problem](guide::problems) and
//! [a game](guide::games) of your own, and [teaches the methods](guide::learning) from pictures.
//! [`check`] tests your rules and estimates, and [`arena`] measures a bot. The feature `serde`
//! makes boards and results storable, and `mpi` spreads a search over a cluster.
#![warn(missing_debug_implementations)]

pub mod arena;
pub mod check;
pub mod fifteen;
#[cfg(any(doc, doctest))]
pub mod guide;
pub mod multiplayer;
pub mod tictactoe;

mod control;
mod games;
mod model;
mod paths;
#[cfg(feature = "serde")]
mod stored;
mod tree;
mod util;

pub use control::{CancelToken, Error, Limits, Progress, Stats, StopReason};
pub use games::{
    AlphaBeta, Analysis, Decision, Expectation, Expectimax, Mcts, Minimax, MoveValue, Outcome,
    Payoffs, Puct, PuctLeaf, ScoredMove, Solver, Strength, Variation, Verdict,
};
pub use model::{Cost, FnProblem, Gain, Game, Heuristic, Player, Problem, Reversible, Score, Zero};
#[cfg(feature = "mpi")]
pub use paths::Cluster;
pub use paths::{
    AllSolutions, Beam, Bidirectional, DepthFirst, Dijkstra, DistanceTable, Distances, Fate,
    IdaStar, LeastCost, PartialPath, Report, Solution, Status,
};
pub use tree::{
    Cut, Diagram, GameNote, LiteralError, LiteralNode, LiteralTree, MctsNote, PathNote, Recording,
    Relation, Tree, TreeNode,
};

pub use util::SeededRng;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeSamples;
