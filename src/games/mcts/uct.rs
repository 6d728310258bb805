//! Upper confidence bounds applied to trees (UCT): the four steps of one simulation.

use super::Rules;
use super::rave::{self, PRIOR_VISITS, Played};
use super::tree::{Branch, Node, ROOT, SearchTree};
use crate::control::{Error, Halt, Meter};
use crate::games::parts::chance::{Odds, roll, value_range, within};
use crate::games::parts::move_history::MoveKey;
use crate::model::{Game, Heuristic, Player};
use crate::util::{OutOfMemory, Random};

/// A node is expanded after one visit, and one more for so many siblings. Most of a wide tree's
/// nodes would never be visited, and so this keeps its memory in step with the playouts.
const SIBLINGS_PER_VISIT: usize = 16;

impl<G: Game, H: Heuristic<G::State, f64>> Simulator<'_, G, H> {
    /// The algorithm: select a way down the tree, expand its end, play on at random, and back the
    /// result up. No way leads into what is already proved.
    pub fn simulate(&mut self, root: &G::State) -> Result<(), Halt> {
        let (mut node, mut state, mut siblings) = (ROOT, root.clone(), 0);
        self.path.clear();
        loop {
            let visits = self.tree.nodes[node].visits;
            self.meter.memory.push(&mut self.path, (node, self.tree.share(node)))?;
            if self.tree.branch(node).is_none() && visits > (siblings / SIBLINGS_PER_VISIT) as u64 {
                self.expand(node, &state)?;
            }
            let Some(&branch) = self.tree.branch(node).filter(|_| !self.tree.is_solved(node))
            else {
                break;
            };
            (node, siblings) = (self.select(&branch, visits), branch.children().len());
            self.meter.generate()?;
            state = self.rules.game.play(&state, &self.tree.nodes[node].mv);
        }
        self.played.clear();
        let result = match self.tree.is_solved(node) {
            true => self.tree.bounds(node).0,
            false => self.play_out(state)?,
        };
        self.back_up(result);
        Ok(())
    }

    /// The child to go down to: by the odds, or else the best by its mean plus a bonus for being
    /// little tried, of those that could still beat what the side to move is sure of.
    fn select(&mut self, branch: &Branch, visits: u64) -> usize {
        let (tree, first) = (&*self.tree, branch.children().start);
        let Some(mover) = branch.mover else {
            let open = tree.outcomes(branch).filter(|&(child, _)| !tree.is_solved(child));
            return Odds::OF_CHANCE
                .draw(open, |outcome| outcome.1, (&mut self.habits.random, 0))
                .map_or(first, |outcome| outcome.0);
        };
        let (sign, sure) =
            if mover == Player::Max { (1.0, branch.bounds.0) } else { (-1.0, -branch.bounds.1) };
        let bonus =
            self.rules.exploration() * self.habits.spread() * ((visits + 1) as f64).ln().sqrt();
        let (mut best, mut highest) = (first, f64::MIN);
        for child in branch.children() {
            let (Node { visits, rave_visits, rave_mean, .. }, (lower, upper)) =
                (&tree.nodes[child], tree.bounds(child));
            let (visits, is_open) =
                (*visits as f64, (sign * lower).max(sign * upper) > sure && lower < upper);
            let urgency = match tree.value(child) {
                _ if !is_open => continue,
                None if !self.played.is_on() => return child,
                Some(mean) if !self.played.is_on() => sign * mean + bonus / visits.sqrt(),
                mean => {
                    let share = rave::share(visits, (*rave_visits).into());
                    let mean = share * f64::from(*rave_mean) + (1.0 - share) * mean.unwrap_or(0.0);
                    sign * mean + bonus / (visits + 1.0).sqrt()
                }
            };
            if urgency > highest {
                (best, highest) = (child, urgency);
            }
        }
        best
    }

    /// Gives `node` its children, and sees which of them end the game. A full tree stays as it is.
    pub fn expand(&mut self, node: usize, state: &G::State) -> Result<(), Halt> {
        if self.tree.is_full {
            return Ok(());
        }
        self.tree.restrict(self.meter.memory.available());
        let (mark, bytes_before) = (self.tree.mark(), self.tree.bytes());
        let end = self.add_children(node, state).inspect_err(|_| self.tree.drop_since(mark));
        self.meter.memory.adopt(self.tree.bytes() - bytes_before);
        self.tree.is_full = end == Err(OutOfMemory.into());
        if self.tree.is_full { Ok(()) } else { end }
    }

    fn add_children(&mut self, node: usize, state: &G::State) -> Result<(), Halt> {
        let (game, mark, mut checked) = (&self.rules.game, self.tree.mark(), Odds::OF_CHANCE);
        let mover = (!game.is_chance(state)).then(|| game.to_move(state));
        let prior = self.tree.value(node).unwrap_or(0.0) as f32;
        for mv in game.moves(state) {
            self.meter.step()?;
            let odds = mover.is_none().then(|| game.odds(state, &mv));
            if checked.add(odds.unwrap_or(1.0)).map_err(|error| self.meter.fail(error))? {
                self.meter.count_child();
                let payoff = game.payoff(&game.play(state, &mv)).map(f64::from);
                self.tree.push(Node::new(mv, PRIOR_VISITS, prior), payoff, odds)?;
            }
        }
        // Code that sees a cancel may list too few moves.
        self.meter.step()?;
        checked.total(self.ply()).map_err(|error| self.meter.fail(error))?;
        mover.into_iter().for_each(|mover| self.habits.has_moved[mover as usize] = true);
        self.tree.adopt_since(mark, node, mover, value_range(game, state, self.meter)?)?;
        // The root's range must not pass for a proof before a move has shown it.
        if node == ROOT {
            self.tree.demand_a_move();
        }
        self.tree.tighten(node);
        self.path.iter().rev().skip(1).all(|&(above, _)| self.tree.tighten(above));
        Ok(())
    }

    /// Plays at random until the game ends or the plies run out, and gives the pay-off or the
    /// estimate.
    fn play_out(&mut self, mut state: G::State) -> Result<f64, Halt> {
        let Rules { game, heuristic, playout_plies, .. } = self.rules;
        for played in 0..*playout_plies {
            self.meter.generate()?;
            let mv = self.random_move(&state, self.ply().saturating_add(played))?;
            state = game.play(&state, &mv);
            if let Some(payoff) = game.payoff(&state) {
                return Ok(payoff.into());
            }
        }
        if !game.is_chance(&state) {
            self.habits.has_moved[game.to_move(&state) as usize] = true;
        }
        within(value_range(game, &state, self.meter)?, heuristic.estimate(&state), self.meter)
    }

    #[inline(always)]
    fn random_move(&mut self, state: &G::State, ply: u32) -> Result<G::Move, Halt> {
        let (game, random) = (&self.rules.game, &mut self.habits.random);
        if game.is_chance(state) {
            return roll(game, state, random, ply).map_err(|error| self.meter.fail(error));
        }
        let mv = if let Some(weight) = self.rules.playout_weights {
            Odds::from("with_playout_weights").draw(
                game.moves(state),
                |mv| weight(game, state, mv),
                (random, ply),
            )
        } else {
            self.moves.clear();
            game.moves(state)
                .into_iter()
                .try_for_each(|mv| self.meter.memory.push(&mut self.moves, mv))?;
            match self.moves.len() {
                0 => Err(Error::NoMoves { ply }),
                count => Ok(self.moves.swap_remove(random.below(count))),
            }
        };
        let (mv, mover) = (mv.map_err(|error| self.meter.fail(error))?, game.to_move(state));
        self.habits.has_moved[mover as usize] = true;
        if self.played.is_on() {
            self.played.insert(MoveKey::of(&mv, mover));
        }
        Ok(mv)
    }

    fn back_up(&mut self, result: f64) {
        self.habits.results =
            (self.habits.results.0.min(result), self.habits.results.1.max(result));
        self.depth = self.depth.max(self.ply());
        let (mut change, mut below) = (result, None::<usize>);
        for &(node, share_before) in self.path.iter().rev() {
            self.tree.visit(node, change);
            change = self.tree.share(node) - share_before;
            if let Some((child, Some(mover))) =
                below.replace(node).zip(self.tree.branch(node).map(|branch| branch.mover))
                && self.played.is_on()
            {
                self.played.insert(MoveKey::of(&self.tree.nodes[child].mv, mover));
                let children = self.tree.children(node);
                for sibling in &mut self.tree.nodes[children] {
                    let is_played =
                        f32::from(self.played.contains(MoveKey::of(&sibling.mv, mover)));
                    sibling.rave_visits += is_played;
                    sibling.rave_mean +=
                        is_played * (result as f32 - sibling.rave_mean) / sibling.rave_visits;
                }
            }
        }
    }

    fn ply(&self) -> u32 {
        self.path.len().saturating_sub(1) as u32
    }
}

/// What a thread has learnt of the game as a whole, and keeps from call to call.
pub struct Habits {
    pub random: Random,
    /// The lowest and the highest result, which give the scale of the pay-offs.
    results: (f64, f64),
    /// By each player.
    pub has_moved: [bool; 2],
}

impl Habits {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), results: (f64::MAX, f64::MIN), has_moved: [false; 2] }
    }

    fn spread(&self) -> f64 {
        if self.results.0 < self.results.1 { self.results.1 - self.results.0 } else { 1.0 }
    }
}

/// One call on one thread.
pub struct Simulator<'a, G: Game, H> {
    rules: &'a Rules<G, H>,
    pub tree: &'a mut SearchTree<G>,
    pub habits: &'a mut Habits,
    pub meter: &'a mut Meter,
    /// The longest way down the tree.
    pub depth: u32,
    /// The nodes of the present simulation, each with what it added to its parent's sum before.
    path: Vec<(usize, f64)>,
    moves: Vec<G::Move>,
    played: Played,
}

impl<'a, G: Game, H> Simulator<'a, G, H> {
    pub fn new(
        rules: &'a Rules<G, H>,
        (tree, habits): (&'a mut SearchTree<G>, &'a mut Habits),
        meter: &'a mut Meter,
    ) -> Self {
        let played = rules
            .has_rave
            .then(|| Played::new(&mut meter.memory).ok())
            .flatten()
            .unwrap_or_default();
        let (path, moves) = (Vec::new(), Vec::new());
        Self { rules, tree, habits, meter, depth: 1, path, moves, played }
    }
}
