//! Upper confidence bounds applied to trees (UCT): the four steps of one simulation.

use std::sync::Arc;

use super::best_line::BestLine;
use super::rave::{self, Played};
use crate::control::{Halt, Meter};
use crate::games::monte_carlo::choice::Movers;
use crate::games::monte_carlo::playout::{Playouts, Policy, Weights};
use crate::games::monte_carlo::proofs::turn_in;
use crate::games::monte_carlo::scale::{Scale, rough_ln};
use crate::games::monte_carlo::tree::{Edge, EdgeId, Node, SearchTree, Turn};
use crate::games::parts::chance::Interval;

use crate::games::parts::sample::StateSample;
use crate::model::{Game, Heuristic, Player, Sided};
use crate::util::SeededRng;

/// A position is expanded after one visit, and one more for so many siblings. Most of a wide tree's
/// edges would never be visited, and so this keeps its memory in step with the playouts.
const SIBLINGS_PER_VISIT: u32 = 16;

impl<G: Game, H: Heuristic<G::State, f64>> Uct<'_, G, H> {
    /// The algorithm: select a way down the tree, expand its end, play on at random, and back the
    /// result up. No way leads into what is already proved.
    #[inline(never)]
    pub fn simulate(&mut self, root: &G::State) -> Result<(), Halt> {
        let mut state = root.clone();
        let mut edge = self.kept.tree.root;
        let mut siblings = 0;
        self.path.clear();
        let result = loop {
            self.meter.memory.push(&mut self.path, edge)?;
            let tree = &self.kept.tree;
            let Some(node) = tree.node_after(&tree[edge]) else {
                if let Some(payoff) = self.config.game.payoff(&state) {
                    self.kept.tree.add_ending(edge, payoff);
                    break self.end_in_tree(root, payoff.into())?;
                } else if tree[edge].visits > siblings / SIBLINGS_PER_VISIT
                    && self.expand(edge, &state)?
                {
                    // The same edge again, which now has a node to select from.
                    self.path.pop();
                    continue;
                }
                break self.play_out(root, &mut state)?;
            };
            if node.bounds.is_point() {
                let value = node.bounds.lower;
                self.played.iter_mut().for_each(Played::clear);
                break value;
            }
            siblings = node.count;
            edge = match node.turn {
                Turn::Of(mover) => {
                    node.first.sibling(self.select(&tree[edge], tree.edges(node), mover))
                }
                _ => tree.draw_outcome(node, &mut self.kept.rng),
            };
            self.meter.generate()?;
            self.config.game.play_in_place(&mut state, &tree[edge].mv);
        };
        self.back_up(result);
        Ok(())
    }

    /// Selection by UCB1: the move with the best mean plus a bonus for being little tried, of those
    /// that could still beat what `mover` is sure of.
    #[inline(always)]
    fn select(&self, position: &Edge<G::Move>, moves: &[Edge<G::Move>], mover: Player) -> usize {
        let doubt = rough_ln(position.visits as f32 + 1.0).sqrt();
        let bonus = self.exploration * self.scale.spread() * f64::from(doubt);
        let sign = 1.0.seen_by(mover);
        let mut best = 0;
        let mut highest = f64::MIN;
        for (place, edge) in moves.iter().enumerate().filter(|(_, edge)| !edge.is_closed) {
            let urgency = if self.config.has_rave {
                sign * rave::value(edge, position.value)
                    + bonus / f64::from(rave::samples(edge, position.visits).sqrt())
            } else if edge.visits > 0 {
                // Without RAVE, the tally is one over the root of the visits.
                sign * edge.value + bonus * f64::from(edge.tally)
            } else {
                return place;
            };
            if urgency > highest {
                best = place;
                highest = urgency;
            }
        }
        best
    }

    /// Gives the position after `edge` its moves, and says whether there was room. None is played
    /// yet, unless the tree has reached the end of the game: a win in one is then worth looking for.
    pub fn expand(&mut self, edge: EdgeId, state: &G::State) -> Result<bool, Halt> {
        let game = &self.config.game;
        let ply = self.ply();
        let Kept { tree, sample, has_moved, .. } = &mut *self.kept;
        if tree.is_full || !tree.list_moves(game, state, ply, self.meter)? {
            return Ok(false);
        }
        let turn = turn_in(game, state);
        has_moved.note(turn);
        let node = Node::new(
            turn,
            Interval::of(game, state, self.meter)?,
            sample.signature_of(game, state, self.meter)?,
        );
        let Some(id) = tree.add_node(Some(edge), node) else { return Ok(false) };
        if self.has_met_ending && has_moved.both() && turn != Turn::Chance {
            tree.find_endings(id, game, state, self.meter)?;
        }
        Ok(true)
    }

    /// Plays at random until the game ends or the plies run out, and gives the pay-off or the
    /// estimate.
    #[inline(always)]
    fn play_out(&mut self, root: &G::State, state: &mut G::State) -> Result<f64, Halt> {
        let Config { game, heuristic, playout_weights, .. } = self.config;
        let ply = self.ply();
        let is_alone = self.begin_line();
        let Kept { rng, has_moved, .. } = &mut *self.kept;
        let policy = Policy { game, weights: playout_weights.as_deref(), rng };
        let payoff = if self.played.is_none() && has_moved.both() && policy.weights.is_none() {
            // With nothing that looks at the state from outside, it can stay in registers.
            self.playouts.run(
                Policy { weights: None, ..policy },
                state,
                ply,
                self.meter,
                |_, _| {},
            )?
        } else {
            self.played.iter_mut().for_each(Played::clear);
            let played = &mut self.played;
            let line = &mut self.line;
            let mut is_alone = is_alone;
            let payoff = self.playouts.run(policy, state, ply, self.meter, |state, mv| {
                let turn = turn_in(game, state);
                has_moved.note(turn);
                is_alone &= turn == self.root_turn;
                if is_alone {
                    line.push(mv.clone());
                }
                if let (Some(played), Turn::Of(mover)) = (&mut *played, turn) {
                    played.insert(mv, mover);
                }
            })?;
            if let Some(payoff) = payoff.filter(|_| is_alone) {
                self.consider_line(root, payoff.into())?;
            }
            payoff
        };
        match payoff {
            Some(payoff) => Ok(payoff.into()),
            None => {
                self.kept.has_moved.note(turn_in(game, state));
                Interval::of(game, state, self.meter)?.admit(heuristic.estimate(state), self.meter)
            }
        }
    }

    /// For a simulation that reaches the end of the game with no playout.
    fn end_in_tree(&mut self, root: &G::State, payoff: f64) -> Result<f64, Halt> {
        self.has_met_ending = true;
        self.played.iter_mut().for_each(Played::clear);
        if self.begin_line() {
            self.consider_line(root, payoff)?;
        }
        Ok(payoff)
    }

    /// Whether this may be a game of one player, and only that one has moved on the path. If so,
    /// the `line` is its moves.
    #[inline(always)]
    fn begin_line(&mut self) -> bool {
        let tree = &self.kept.tree;
        let is_own = |edge: &EdgeId| tree.node(tree[*edge].node).turn == self.root_turn;
        let is_alone = !self.kept.has_moved.both()
            && self.root_turn != Turn::Chance
            && self.path.iter().rev().skip(1).all(is_own);
        if is_alone {
            self.line.clear();
            self.line.extend(self.path[1..].iter().map(|&edge| tree[edge].mv.clone()));
        }
        is_alone
    }

    fn consider_line(&mut self, root: &G::State, payoff: f64) -> Result<(), Halt> {
        if self
            .kept
            .best_line
            .as_ref()
            .is_none_or(|best| best.is_beaten_by(payoff, self.line.len()))
        {
            self.kept.best_line =
                Some(BestLine::new(&self.config.game, root, &self.line, payoff, self.meter)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn back_up(&mut self, result: f64) {
        self.scale.note(result);
        self.depth = self.depth.max(self.ply());
        let tree = &mut self.kept.tree;
        // This also passes proofs up, and closes the edges that they settle.
        tree.back_up(&self.path, result);
        match &mut self.played {
            Some(played) => played.back_up(tree, &self.path, result),
            // Selection needs this of every sibling, and it changes only here.
            None => self
                .path
                .iter()
                .for_each(|&edge| tree[edge].tally = (tree[edge].visits as f32).sqrt().recip()),
        }
    }

    fn ply(&self) -> u32 {
        self.path.len().saturating_sub(1) as u32
    }
}

/// All that decides how a simulation goes.
#[derive(Clone)]
pub struct Config<G: Game, H> {
    pub game: G,
    pub heuristic: H,
    pub has_rave: bool,
    pub exploration: Option<f64>,
    pub playout_plies: Option<u32>,
    pub playout_weights: Option<Arc<Weights<G>>>,
}

impl<G: Game, H> Config<G, H> {
    pub fn exploration(&self) -> f64 {
        self.exploration.unwrap_or(if self.has_rave { 0.02 } else { 0.5 })
    }
}

/// What a thread keeps from call to call.
pub struct Kept<G: Game> {
    pub tree: SearchTree<G::Move>,
    pub rng: SeededRng,
    pub sample: StateSample<G::State>,
    pub has_moved: Movers,
    pub best_line: Option<BestLine<G::Move>>,
}

/// One call on one thread.
pub struct Uct<'a, G: Game, H> {
    config: &'a Config<G, H>,
    exploration: f64,
    pub kept: &'a mut Kept<G>,
    pub meter: &'a mut Meter,
    root_turn: Turn,
    scale: Scale,
    /// The longest way down the tree.
    pub depth: u32,
    /// Whether a simulation has come to the end of the game within the tree.
    has_met_ending: bool,
    /// The edges of the present simulation, from the root's on.
    path: Vec<EdgeId>,
    /// Its moves, in a game of one player.
    line: Vec<G::Move>,
    playouts: Playouts,
    /// With RAVE.
    played: Option<Played>,
}

impl<'a, G: Game, H> Uct<'a, G, H> {
    pub fn new(
        config: &'a Config<G, H>,
        kept: &'a mut Kept<G>,
        root_turn: Turn,
        meter: &'a mut Meter,
    ) -> Result<Self, Halt> {
        Ok(Self {
            config,
            exploration: config.exploration(),
            kept,
            root_turn,
            scale: Scale::UNKNOWN,
            depth: 1,
            has_met_ending: false,
            path: Vec::new(),
            line: Vec::new(),
            playouts: Playouts::new(config.playout_plies),
            played: config.has_rave.then(|| Played::new(&mut meter.memory)).transpose()?,
            meter,
        })
    }
}
