//! The answer that a tree gives, or the trees of several threads together.

use super::tree::{Edge, Node, SearchTree, Turn};
use crate::games::parts::chance::Interval;
use crate::games::results::{Expectation, Line};
use crate::model::{Player, Sided};

/// What is known of one move.
#[derive(Clone, Copy)]
struct Judgement {
    visits: u64,
    value: Option<f64>,
    bounds: Interval,
    /// Of the win that the bounds prove.
    plies: u32,
    prior: f64,
}

impl Judgement {
    fn of<Move>(tree: &SearchTree<Move>, edge: &Edge<Move>) -> Self {
        let plies = tree.node_after(edge).map_or(Node::UNSHOWN, |node| node.plies);
        Self {
            visits: edge.visits.into(),
            value: tree.value(edge),
            bounds: tree.bounds(edge),
            plies,
            prior: edge.prior,
        }
    }

    fn with(self, other: Self) -> Self {
        let visits = self.visits + other.visits;
        let bounds = self.bounds.narrowed_by(other.bounds);
        let sum = |side: Self| side.visits as f64 * side.value.unwrap_or(0.0);
        let value = self
            .value
            .or(other.value)
            .map(|_| bounds.clamp((sum(self) + sum(other)) / visits.max(1) as f64));
        let margin = |side: Self| side.bounds.lower.max(-side.bounds.upper);
        let is_better_proof = (margin(other), self.plies) > (margin(self), other.plies);
        Self {
            visits,
            value,
            bounds,
            plies: if is_better_proof { other.plies } else { self.plies },
            ..self
        }
    }
}

/// What the choice of a move depends on, beside the moves.
#[derive(Clone, Copy)]
pub struct Stance {
    /// Whether both sides have been seen to move.
    pub has_rival: bool,
    /// Whether the priors are a policy's, and so break ties.
    pub has_priors: bool,
}

/// Fills in the root's moves from `trees`, whose roots are expanded, and chooses one.
pub fn conclude<Move: Clone>(
    trees: &[&SearchTree<Move>],
    stance: Stance,
    found: &mut Expectation<Move>,
) {
    let roots =
        || trees.iter().filter_map(|tree| Some((*tree, tree.node_after(&tree[tree.root])?)));
    let Some((lead, node)) = roots().next() else { return };
    let merged = |edge_in: &dyn Fn(&SearchTree<Move>, &Node) -> Judgement| {
        roots().skip(1).fold(edge_in(lead, node), |all, (tree, node)| all.with(edge_in(tree, node)))
    };
    let root = merged(&|tree, _| Judgement::of(tree, &tree[tree.root]));
    let judge = |place| merged(&|tree, node| Judgement::of(tree, &tree.edges(node)[place]));
    let moves: Vec<_> = (0..found.moves.len()).map(judge).collect();
    if let Turn::Of(mover) = node.turn {
        let best = choose(&moves, mover, root.bounds, stance);
        found.best = Some(best);
        found.line = Line(line_from(lead, &lead.edges(node)[best], stance));
    }
    let range = found.interval().narrowed_by(root.bounds);
    let value = found.best.and_then(|best| moves[best].value).or(root.value);
    found.value = range.clamp(value.unwrap_or(found.value));
    found.range = (range.lower, range.upper);
    found.is_exact = root.bounds.is_point();
    for (mv, judged) in found.moves.iter_mut().zip(moves) {
        mv.value = judged.value.unwrap_or(found.value);
        mv.visits = judged.visits;
        mv.is_exact = judged.bounds.is_point();
    }
}

/// The move of `first`, and then those that would be chosen, as far as they have been tried.
fn line_from<Move: Clone>(
    tree: &SearchTree<Move>,
    first: &Edge<Move>,
    stance: Stance,
) -> Vec<Move> {
    let next = |edge: &&Edge<Move>| {
        let node = tree.node_after(edge)?;
        let Turn::Of(mover) = node.turn else { return None };
        let moves: Vec<_> = tree.edges(node).iter().map(|edge| Judgement::of(tree, edge)).collect();
        let best = choose(&moves, mover, node.bounds, stance);
        moves[best].value.map(|_| &tree.edges(node)[best])
    };
    std::iter::successors(Some(first), next).map(|edge| edge.mv.clone()).collect()
}

/// The final choice: the most visited of the moves that might beat the surest one, if it looks to;
/// else the surest.
fn choose(moves: &[Judgement], mover: Player, position: Interval, stance: Stance) -> usize {
    let worst = |mv: &Judgement| mv.bounds.seen_by(mover).lower;
    // No move is better than the position allows.
    let best = |mv: &Judgement| mv.bounds.seen_by(mover).upper.min(position.seen_by(mover).upper);
    let mean = |mv: &Judgement| mv.value.map(|value| value.seen_by(mover));
    let first_highest = |rank: &dyn Fn(&Judgement) -> [f64; 3]| {
        (0..moves.len()).fold(0, |a, b| if rank(&moves[b]) > rank(&moves[a]) { b } else { a })
    };

    // The winner wants a short proof, and the loser a long one.
    let surest = first_highest(&|mv| match worst(mv) {
        margin if margin > 0.0 => [margin, -f64::from(mv.plies), mv.visits as f64],
        margin if best(mv) < 0.0 => [margin, f64::from(mv.plies), mv.visits as f64],
        margin => [margin, 0.0, mv.visits as f64],
    });
    let sure = worst(&moves[surest]);
    // Against an opponent, a win that has been shown is given up only for a larger one.
    let shown =
        moves.iter().filter(|mv| stance.has_rival && worst(mv) > 0.0 && mv.plies < Node::UNSHOWN);
    let needed = shown.map(worst).fold(f64::MIN, f64::max);
    let may_beat_it = |mv: &Judgement| best(mv) > sure && worst(mv) > needed;
    let likeliest = first_highest(&|mv| match may_beat_it(mv) {
        true => [
            mv.visits as f64,
            mean(mv).unwrap_or(f64::MIN),
            if stance.has_priors { mv.prior } else { 0.0 },
        ],
        false => [-1.0; 3],
    });
    let looks_better = mean(&moves[likeliest])
        .map_or(sure < 0.0, |mean| mean > sure || (mean == sure && sure <= 0.0));
    if may_beat_it(&moves[likeliest]) && looks_better { likeliest } else { surest }
}

/// The sides that have been seen to move.
#[derive(Clone, Copy, Default)]
pub struct Movers([bool; 2]);

impl Movers {
    #[inline(always)]
    pub fn note(&mut self, turn: Turn) {
        if let Turn::Of(mover) = turn {
            self.0[mover as usize] = true;
        }
    }

    #[inline(always)]
    pub fn both(self) -> bool {
        self.0 == [true; 2]
    }
}
