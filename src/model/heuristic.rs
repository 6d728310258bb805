use std::sync::Arc;

use super::Cost;

/// An estimate of type `V` for states of type `S`.
///
/// - For a [`Problem`](crate::Problem) it is a lower bound on the cost still to pay. It must
///   never be too high, but need not be consistent. [`Cost::INFINITY`] marks a dead end, and a
///   negative estimate counts as zero. For a [`Gain`](crate::Gain) it is an upper bound.
/// - For a [`Game`](crate::Game) it is an `i32` that says how good a position looks **for Max**.
///   No estimate, however large, passes for a win.
/// - For [`Expectimax`](crate::Expectimax) and [`Mcts`](crate::Mcts) it is an `f64` that predicts
///   the pay-off.
///
/// Engines never ask for the estimate of a goal or of a finished game.
///
/// # Closures
///
/// Every `Fn(&S) -> V` is a heuristic. A closure needs its argument's type:
///
/// ```
/// use spielbaum::fifteen::{Board, Puzzle};
/// use spielbaum::{LeastCost, Limits};
///
/// let board: Board = "1 2 3/4 5 6/0 7 8".parse()?;
/// let puzzle = Puzzle::new(Board::blank_last(board.shape()));
/// let blank_to_corner = |board: &Board| (8 - board.blank() as u32).min(1);
/// let report = LeastCost::new(puzzle, blank_to_corner).solve(&board, &Limits::none())?;
/// assert_eq!(report.lower_bound(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Written as `|board| ...`, it gives one of these two errors:
///
/// ```text
/// error[E0282]: type annotations needed
/// error: implementation of `Fn` is not general enough
/// ```
///
/// To share a heuristic or choose one at run time, pass an `Arc<H>`, a `&dyn Heuristic<S, V>` or
/// a `Box<dyn Heuristic<S, V>>`. A plain `&H` would clash with closures, and is not one.
#[diagnostic::on_unimplemented(
    note = "a heuristic is a closure such as `|state: &{S}| ...` that returns `{V}`, or `Zero`",
    note = "pass a heuristic by value, in an `Arc` or as `&dyn Heuristic<_, _>`, not as `&H`"
)]
pub trait Heuristic<S, V> {
    /// The estimate for `state`.
    fn estimate(&self, state: &S) -> V;

    /// The estimate for `child`, one step from `parent`. It must equal `estimate(child)`.
    ///
    /// Provide it where correcting the parent's estimate is quicker than starting again.
    #[inline]
    fn update(&self, parent: &S, parent_estimate: V, child: &S) -> V {
        let _ = (parent, parent_estimate);
        self.estimate(child)
    }
}

/// The estimate that knows nothing: zero for every state, or for a [`Gain`](crate::Gain), no bound.
///
/// With it [`LeastCost`](crate::LeastCost) is Dijkstra's algorithm, and a game search sees only
/// wins, losses and draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Zero;

impl<S, V: Cost> Heuristic<S, V> for Zero {
    #[inline]
    fn estimate(&self, _: &S) -> V {
        V::LEAST
    }
}

impl<S, V, F: Fn(&S) -> V> Heuristic<S, V> for F {
    #[inline]
    fn estimate(&self, state: &S) -> V {
        self(state)
    }
}

macro_rules! forward_heuristic {
    ($($pointer:ty $(where $pointee:ident)?),*) => {$(
        impl<S, V $(, $pointee: Heuristic<S, V> + ?Sized)?> Heuristic<S, V> for $pointer {
            #[inline]
            fn estimate(&self, state: &S) -> V {
                (**self).estimate(state)
            }

            #[inline]
            fn update(&self, parent: &S, parent_estimate: V, child: &S) -> V {
                (**self).update(parent, parent_estimate, child)
            }
        }
    )*};
}

forward_heuristic!(
    Arc<H> where H,
    &(dyn Heuristic<S, V> + '_),
    &(dyn Heuristic<S, V> + Send + '_),
    &(dyn Heuristic<S, V> + Sync + '_),
    &(dyn Heuristic<S, V> + Send + Sync + '_),
    Box<dyn Heuristic<S, V> + '_>,
    Box<dyn Heuristic<S, V> + Send + '_>,
    Box<dyn Heuristic<S, V> + Send + Sync + '_>
);
