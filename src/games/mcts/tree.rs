//! The tree of a Monte Carlo search: what is known of each move, as a mean and as proven bounds.
//!
//! A node stands for a move, and holds no position, since a descent plays its way down. A
//! position's moves lie side by side. Only a node that is expanded or over has a [`Branch`].
//!
//! A node's value is its mean, clamped to its bounds, and a parent counts all of a child's visits
//! at that value. So a proof also corrects what the playouts before it had suggested.

use std::collections::VecDeque;
use std::ops::Range;

use crate::control::{Halt, Meter, StopReason};
use crate::model::{Game, Player};
use crate::util::{Memory, OutOfMemory};

pub const ROOT: usize = 0;
const NO_BRANCH: u32 = u32::MAX;

/// Every pay-off lies within these.
pub const UNBOUNDED: (f64, f64) = (i32::MIN as f64, i32::MAX as f64);

#[derive(Clone)]
pub struct Node<Move> {
    pub mv: Move,
    pub visits: u64,
    sum: f64,
    /// The playouts in which the move came at any later time, and their mean result.
    pub rave_visits: f32,
    pub rave_mean: f32,
    branch: u32,
}

impl<Move> Node<Move> {
    pub fn new(mv: Move, rave_visits: f32, rave_mean: f32) -> Self {
        Self { mv, visits: 0, sum: 0.0, rave_visits, rave_mean, branch: NO_BRANCH }
    }
}

#[derive(Clone, Copy)]
pub struct Branch {
    /// `None` for chance. It means nothing if there are no children, and so the game is over.
    pub mover: Option<Player>,
    pub bounds: (f64, f64),
    first: u32,
    count: u32,
    /// With chance to move, where the outcomes' odds begin.
    first_odds: u32,
}

impl Branch {
    pub fn children(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

pub struct SearchTree<G: Game> {
    /// The root's position. Its node has some move, which means nothing.
    pub root: Option<G::State>,
    pub nodes: Vec<Node<G::Move>>,
    branches: Vec<Branch>,
    odds: Vec<f64>,
    /// The tree is only a cache, so it has a budget of its own, and stops growing at that.
    budget: Memory,
    pub is_full: bool,
}

impl<G: Game> SearchTree<G> {
    pub fn new(max_bytes: usize) -> Self {
        let budget = Memory::new(max_bytes);
        Self {
            root: None,
            nodes: Vec::new(),
            branches: Vec::new(),
            odds: Vec::new(),
            budget,
            is_full: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.budget.used()
    }

    /// Makes it grow by at most `bytes` more.
    pub fn restrict(&mut self, bytes: usize) {
        self.budget.lend(self.budget.available().saturating_sub(bytes));
    }

    #[inline(always)]
    pub fn branch(&self, node: usize) -> Option<&Branch> {
        self.branches.get(self.nodes[node].branch as usize)
    }

    pub fn children(&self, node: usize) -> Range<usize> {
        self.branch(node).map_or(0..0, Branch::children)
    }

    #[inline(always)]
    pub fn bounds(&self, node: usize) -> (f64, f64) {
        self.branch(node).map_or(UNBOUNDED, |branch| branch.bounds)
    }

    #[inline(always)]
    pub fn is_solved(&self, node: usize) -> bool {
        self.branch(node).is_some_and(|branch| branch.bounds.0 == branch.bounds.1)
    }

    /// `None` if nothing is known of it.
    #[inline(always)]
    pub fn value(&self, node: usize) -> Option<f64> {
        let (Node { sum, visits, .. }, (lower, upper)) = (&self.nodes[node], self.bounds(node));
        (*visits > 0 || lower == upper).then(|| (sum / (*visits).max(1) as f64).clamp(lower, upper))
    }

    /// The outcomes of a chance position, with their odds.
    pub fn outcomes(&self, branch: &Branch) -> impl Iterator<Item = (usize, f64)> + Clone {
        branch.children().zip(self.odds[branch.first_odds as usize..].iter().copied())
    }

    /// Adds a node, which is over if it has a `payoff`, and an outcome if it has `odds`.
    pub fn push(
        &mut self,
        mut node: Node<G::Move>,
        payoff: Option<f64>,
        odds: Option<f64>,
    ) -> Result<(), OutOfMemory> {
        if self.nodes.len() >= NO_BRANCH as usize - 1 {
            return Err(OutOfMemory);
        } else if let Some(payoff) = payoff {
            node.branch = self.branches.len() as u32;
            let over =
                Branch { mover: None, bounds: (payoff, payoff), first: 0, count: 0, first_odds: 0 };
            self.budget.push(&mut self.branches, over)?;
        }
        odds.map_or(Ok(()), |odds| self.budget.push(&mut self.odds, odds))?;
        self.budget.push(&mut self.nodes, node)
    }

    /// Where the next children will begin.
    pub fn mark(&self) -> [usize; 3] {
        [self.nodes.len(), self.branches.len(), self.odds.len()]
    }

    pub fn drop_since(&mut self, [nodes, branches, odds]: [usize; 3]) {
        self.nodes.truncate(nodes);
        self.branches.truncate(branches);
        self.odds.truncate(odds);
    }

    /// Makes the nodes since `mark` the children of `node`, whose value lies in `bounds`.
    pub fn adopt_since(
        &mut self,
        [first, _, first_odds]: [usize; 3],
        node: usize,
        mover: Option<Player>,
        bounds: (f64, f64),
    ) -> Result<(), OutOfMemory> {
        let largest = self.odds[first_odds..].iter().copied().fold(0.0, f64::max);
        self.odds[first_odds..]
            .iter_mut()
            .for_each(|odds| *odds = (*odds / largest).max(f64::MIN_POSITIVE));
        let (first, count, first_odds) =
            (first as u32, (self.nodes.len() - first) as u32, first_odds as u32);
        self.budget.push(&mut self.branches, Branch { mover, bounds, first, count, first_odds })?;
        self.nodes[node].branch = self.branches.len() as u32 - 1;
        Ok(())
    }

    /// Forgets what the range of the root promises the side to move, so that a move has to show it.
    pub fn demand_a_move(&mut self) {
        if let Some(branch) = self.branches.get_mut(self.nodes[ROOT].branch as usize) {
            match branch.mover {
                Some(Player::Max) => branch.bounds.0 = UNBOUNDED.0,
                Some(Player::Min) => branch.bounds.1 = UNBOUNDED.1,
                None => {}
            }
        }
        self.tighten(ROOT);
    }

    /// Narrows the bounds of `node` to what its children prove, and says whether they changed.
    pub fn tighten(&mut self, node: usize) -> bool {
        let Some(branch) = self.branch(node).filter(|branch| branch.count > 0) else {
            return false;
        };
        let all = branch.children().map(|child| self.bounds(child));
        let (lower, upper) = match branch.mover {
            Some(Player::Max) => {
                all.fold((f64::MIN, f64::MIN), |a, b| (a.0.max(b.0), a.1.max(b.1)))
            }
            Some(Player::Min) => {
                all.fold((f64::MAX, f64::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)))
            }
            None => {
                let side = |end: fn((f64, f64)) -> f64| {
                    self.average(branch, |child| Some(end(self.bounds(child))))
                };
                (side(|bounds| bounds.0), side(|bounds| bounds.1))
            }
        };
        let (old, number) = (branch.bounds, self.nodes[node].branch as usize);
        self.branches[number].bounds = (lower.clamp(old.0, old.1), upper.clamp(old.0, old.1));
        self.branches[number].bounds != old
    }

    /// The average, by their odds, of the outcomes that have a value.
    fn average(&self, branch: &Branch, value: impl Fn(usize) -> Option<f64>) -> f64 {
        let known =
            self.outcomes(branch).filter_map(|(child, odds)| Some((odds * value(child)?, odds)));
        let (sum, total) = known.fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        sum / total
    }

    /// What the node adds to its parent's sum.
    #[inline(always)]
    pub fn share(&self, node: usize) -> f64 {
        self.nodes[node].visits as f64 * self.value(node).unwrap_or(0.0)
    }

    /// Counts a visit that adds `change` to the sum. At a chance position the odds count instead of
    /// the visits, so that a solved outcome needs no more of them.
    #[inline(always)]
    pub fn visit(&mut self, node: usize, change: f64) {
        let average =
            (self.branch(node).filter(|branch| branch.mover.is_none() && branch.count > 0))
                .map(|branch| self.average(branch, |child| self.value(child)));
        let Node { visits, sum, .. } = &mut self.nodes[node];
        *visits += 1;
        *sum = average
            .filter(|average| !average.is_nan())
            .map_or(*sum + change, |average| average * *visits as f64);
    }

    /// A tree of at most `max_bytes` for the position `root`, with all that this one knows of it.
    pub fn moved_to(
        mut self,
        (game, root): (&G, &G::State),
        max_bytes: usize,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        // The old tree and the new are held together.
        let found = self.find(game, root, meter)?.filter(|_| self.bytes() <= max_bytes);
        if let Some(node) = found.filter(|&node| node != ROOT) {
            let mut new = Self::new(max_bytes - self.bytes());
            match self.copy_into(&mut new, node, meter) {
                Ok(()) => self = new,
                Err(Halt::Stopped(StopReason::Memory)) => return Ok(Self::new(max_bytes)),
                Err(halt) => return Err(halt),
            }
        } else if found.is_none() {
            return Ok(Self::new(max_bytes));
        }
        let held = std::mem::replace(&mut self.budget, Memory::new(max_bytes)).used();
        self.budget.adopt(held);
        Ok(Self { root: Some(root.clone()), is_full: false, ..self })
    }

    /// The most visited node for `wanted` that is expanded, among those worth the search.
    fn find(&self, game: &G, wanted: &G::State, meter: &mut Meter) -> Result<Option<usize>, Halt> {
        let Some(root) = &self.root else { return Ok(None) };
        let (mut open, mut found) = (vec![(ROOT, root.clone())], None);
        let mut least_visits = self.nodes[ROOT].visits / 1024;
        while let Some((node, state)) = open.pop() {
            if state == *wanted && self.nodes[node].visits >= least_visits {
                (found, least_visits) = (Some(node), self.nodes[node].visits + 1);
            }
            for child in
                self.children(node).filter(|&child| self.nodes[child].visits >= least_visits)
            {
                if !self.children(child).is_empty() {
                    meter.step()?;
                    open.push((child, game.play(&state, &self.nodes[child].mv)));
                }
            }
        }
        Ok(found)
    }

    /// Copies the subtree of `top`, breadth first, and as far as there is room.
    fn copy_into(&self, new: &mut Self, top: usize, meter: &mut Meter) -> Result<(), Halt> {
        let copy = |new: &mut Self, old: usize, odds| {
            let payoff =
                self.branch(old).filter(|branch| branch.count == 0).map(|over| over.bounds.0);
            new.push(Node { branch: NO_BRANCH, ..self.nodes[old].clone() }, payoff, odds)
        };
        copy(new, top, None)?;
        let mut open = VecDeque::from([(top, ROOT)]);
        while let Some((old, node)) = open.pop_front()
            && let Some(branch) = self.branch(old)
        {
            meter.step()?;
            let (mark, mut places) =
                (new.mark(), branch.children().zip(branch.first_odds as usize..));
            let copied = places.try_for_each(|(child, place)| {
                copy(new, child, branch.mover.is_none().then(|| self.odds[place]))
            });
            if copied
                .and_then(|()| new.adopt_since(mark, node, branch.mover, branch.bounds))
                .is_err()
            {
                new.drop_since(mark);
                break;
            }
            open.extend(
                branch
                    .children()
                    .zip(mark[0]..)
                    .filter(|&(child, _)| !self.children(child).is_empty()),
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_node_with_a_small_move_takes_32_bytes() {
        assert_eq!(size_of::<super::Node<u32>>(), 32);
    }
}
