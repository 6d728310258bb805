//! One thread's tree and its part in a call, and the answer that the trees give together.
//!
//! Threads share nothing but the limits: each grows a tree of its own (*root parallelisation*).

use super::Rules;
use super::tree::{Node, ROOT, SearchTree, UNBOUNDED};
use super::uct::{Habits, Simulator};
use crate::control::{Error, Halt, Meter, with_stack_room};
use crate::games::Expectation;
use crate::games::parts::ply_bytes;
use crate::model::{Game, Heuristic, Player};
use crate::util::OutOfMemory;

/// A search with no limit gives up on its proof after playing so many moves.
const MAX_PLIES_WITHOUT_LIMIT: u64 = 1 << 26;

pub struct Worker<G: Game> {
    pub tree: SearchTree<G>,
    habits: Habits,
    depth: u32,
    /// What the next call asks.
    pub job: Option<Job<G>>,
}

pub struct Job<G: Game> {
    pub root: G::State,
    pub some_move: G::Move,
    pub tree_size: usize,
    pub has_limit: bool,
}

/// Tells of a poll, with the tree and its depth.
pub type OnPoll<'a, G> = &'a mut dyn FnMut(View<'_, G>, &mut Meter);

impl<G: Game> Worker<G> {
    pub fn new(seed: u64) -> Self {
        Self { tree: SearchTree::new(0), habits: Habits::new(seed), depth: 0, job: None }
    }

    /// Simulates until the root is solved or a limit is reached.
    pub fn run<H: Heuristic<G::State, f64>>(
        &mut self,
        rules: &Rules<G, H>,
        meter: &mut Meter,
        on_poll: OnPoll<'_, G>,
    ) -> Result<(), Halt> {
        let Job { root, some_move, tree_size, has_limit } = self.job.take().ok_or(Halt::Done)?;
        // The rest is for the playouts.
        let max_bytes = tree_size.min(meter.memory.available() / 8 * 7);
        let old = std::mem::replace(&mut self.tree, SearchTree::new(0));
        self.depth = 0;
        self.tree = old.moved_to((&rules.game, &root), max_bytes, meter)?;
        if self.tree.root.is_none() {
            self.tree.push(Node::new(some_move, 0.0, 0.0), None, None)?;
            self.tree.root = Some(root.clone());
        }
        meter.memory.adopt(self.tree.bytes());
        with_stack_room(ply_bytes(&rules.game, &root), || {
            let mut simulator = Simulator::new(rules, (&mut self.tree, &mut self.habits), meter);
            match simulator.tree.branch(ROOT) {
                Some(_) => simulator.tree.demand_a_move(),
                None => simulator.expand(ROOT, &root)?,
            }
            simulator.tree.branch(ROOT).ok_or(OutOfMemory)?;
            self.depth = 1;
            while !simulator.tree.is_solved(ROOT) {
                if !has_limit
                    && (simulator.tree.is_full
                        || simulator.meter.generated() > MAX_PLIES_WITHOUT_LIMIT)
                {
                    return Err(simulator.meter.fail(Error::NeedsLimit));
                } else if simulator.meter.expand()? {
                    on_poll(
                        View { tree: simulator.tree, habits: simulator.habits, depth: self.depth },
                        simulator.meter,
                    );
                }
                simulator.simulate(&root)?;
                self.depth = simulator.depth;
            }
            Ok(())
        })
    }

    pub fn view(&self) -> View<'_, G> {
        View { tree: &self.tree, habits: &self.habits, depth: self.depth }
    }
}

/// What one thread has found. At depth 0 it has not come to the position.
pub struct View<'a, G: Game> {
    tree: &'a SearchTree<G>,
    habits: &'a Habits,
    depth: u32,
}

/// What all threads have found of one node.
#[derive(Clone, Copy)]
struct Merged {
    visits: u64,
    value: Option<f64>,
    bounds: (f64, f64),
    is_over: bool,
}

impl Merged {
    fn of<'a, G: Game + 'a>(nodes: impl Iterator<Item = (&'a SearchTree<G>, usize)>) -> Self {
        let (mut merged, mut sum) =
            (Self { visits: 0, value: None, bounds: UNBOUNDED, is_over: false }, 0.0);
        for (tree, node) in nodes {
            let ((lower, upper), known) = (tree.bounds(node), merged.bounds);
            merged.bounds = (lower.clamp(known.0, known.1), upper.clamp(known.0, known.1));
            merged.is_over = tree.branch(node).is_some() && tree.children(node).is_empty();
            (merged.visits, sum) =
                (merged.visits + tree.nodes[node].visits, sum + tree.share(node));
        }
        let (Self { visits, bounds: (lower, upper), .. }, mean) =
            (merged, sum / merged.visits.max(1) as f64);
        Self { value: (visits > 0 || lower == upper).then(|| mean.clamp(lower, upper)), ..merged }
    }
}

/// Fills in the root's moves from the trees, and chooses one.
pub fn conclude<G: Game>(views: &[View<'_, G>], found: &mut Expectation<G::Move>) {
    let count = found.moves.len();
    let views =
        || views.iter().filter(|view| view.depth > 0 && view.tree.children(ROOT).len() == count);
    let Some(mover) =
        views().next().and_then(|view| view.tree.branch(ROOT)).map(|branch| branch.mover)
    else {
        return;
    };
    let root = Merged::of(views().map(|view| (view.tree, ROOT)));
    let child =
        |place| Merged::of(views().map(|view| (view.tree, view.tree.children(ROOT).start + place)));
    let children: Vec<_> = (0..count).map(child).collect();
    let has_rival = mover
        .is_some_and(|mover| views().any(|view| view.habits.has_moved[mover.opponent() as usize]));
    found.best = mover.map(|mover| choose(&children, (mover, root.bounds), has_rival));

    let (lower, upper) = (
        root.bounds.0.clamp(found.range.0, found.range.1),
        root.bounds.1.clamp(found.range.0, found.range.1),
    );
    let value =
        found.best.and_then(|best| children[best].value).or(root.value).unwrap_or(found.value);
    (found.value, found.range, found.is_exact) =
        (value.clamp(lower, upper), (lower, upper), root.bounds.0 == root.bounds.1);
    found.depth = views().map(|view| view.depth).max().unwrap_or(0);
    for (mv, child) in found.moves.iter_mut().zip(children) {
        (mv.value, mv.visits, mv.is_exact) =
            (child.value.unwrap_or(found.value), child.visits, child.bounds.0 == child.bounds.1);
    }
}

/// The most visited of the moves that might beat the surest one, if it looks to; else the surest.
fn choose(children: &[Merged], (mover, root): (Player, (f64, f64)), has_rival: bool) -> usize {
    let sign = if mover == Player::Max { 1.0 } else { -1.0 };
    let worst = |child: &Merged| (sign * child.bounds.0).min(sign * child.bounds.1);
    // No move is better than the position allows.
    let best = |child: &Merged| {
        (sign * child.bounds.0).max(sign * child.bounds.1).min((sign * root.0).max(sign * root.1))
    };
    let first_highest = |rank: &dyn Fn(&Merged) -> (f64, f64)| {
        (0..children.len())
            .fold(0, |a, b| if rank(&children[b]) > rank(&children[a]) { b } else { a })
    };
    // Few visits mean a short proof: the winner wants that, and the loser does not.
    let surest = first_highest(&|child| match worst(child) > 0.0 {
        true => (worst(child), if child.is_over { 1.0 } else { -(child.visits as f64) }),
        false => (worst(child), child.visits as f64),
    });
    let sure = worst(&children[surest]);
    // A win in one is given up only for what is proved to be as good.
    let wins = children
        .iter()
        .filter(|child| child.is_over && has_rival)
        .map(worst)
        .filter(|&win| win > 0.0);
    let needed = wins.fold(f64::MIN, f64::max);
    let is_rival = |child: &Merged| best(child) > sure && worst(child) >= needed;
    let mean = |child: &Merged| child.value.map_or(f64::MIN, |value| sign * value);
    let likeliest = first_highest(&|child| {
        if is_rival(child) { (child.visits as f64, mean(child)) } else { (-1.0, 0.0) }
    });
    let looks_as_good = children[likeliest].value.map_or(sure < 0.0, |value| sign * value >= sure);
    if is_rival(&children[likeliest]) && looks_as_good { likeliest } else { surest }
}
