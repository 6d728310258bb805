//! Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse 2012).
//!
//! A node is a player and a view, found by its signature, and its values are that player's. Its
//! legal moves differ from deal to deal, so each edge counts in its prior how often it was
//! *available*.

use std::hash::Hash;

use crate::control::{Error, Halt, Meter};
use crate::games::monte_carlo::playout::{Playouts, Policy};
use crate::games::monte_carlo::scale::{Scale, rough_ln};
use crate::games::monte_carlo::tree::{Edge, Node, NodeId, SearchTree, Turn};
use crate::games::parts::chance::Interval;
use crate::games::parts::table::signature;
use crate::model::{MultiplayerGame, Paranoid, Player};
use crate::util::SeededRng;

/// After so many moves with no choice, a descent leaves it to a playout to find the end.
const MAX_IDLE_PLIES: u32 = 256;

/// After so many visits for each move, a player is taken to know which is best.
const SETTLED_VISITS: f64 = 4.0;

/// From about so many results on, the early ones fade.
const FADING_RESULTS: f32 = 128.0;

impl<G: MultiplayerGame> Ismcts<'_, G> {
    /// The algorithm: deal what is hidden anew, go down by what each player sees, play on at
    /// random, and give each decision its own player's pay-off.
    #[inline(never)]
    pub fn simulate(&mut self, root: &G::State) -> Result<(), Halt> {
        let game = self.game;
        let mut state = game.redeal(root, self.rng);
        self.buffers.path.clear();
        let mut ply = 0;
        let mut idle_plies = 0;
        let mut is_in_tree = true;
        while is_in_tree && idle_plies < MAX_IDLE_PLIES && (ply == 0 || !game.is_over(&state)) {
            self.meter.generate()?;
            idle_plies += 1;
            let mv = if ply > 0 && game.is_chance(&state) {
                self.roll(&state, ply)?
            } else {
                let player = self.list_moves(&state, ply)?;
                let mut choice = 0;
                if self.buffers.legal.len() > 1 || ply == 0 {
                    let Some(node) = self.node_of(&state, player, ply)? else { break };
                    (choice, is_in_tree) = self.select(node, player)?;
                    idle_plies = 0;
                }
                self.buffers.legal.swap_remove(choice)
            };
            game.play_in_place(&mut state, &mv);
            ply += 1;
        }
        self.depth = self.depth.max(ply);
        let policy = Policy { game: &Paranoid::new(game, 0), weights: None, rng: self.rng };
        let is_over = game.is_over(&state)
            || self.playouts.run(policy, &mut state, ply, self.meter, |_, _| {})?.is_some();
        self.back_up(is_over.then_some(&state));
        Ok(())
    }

    /// Selection by UCB1 among the legal moves, each judged by how often it was available. Gives a
    /// place among them, and whether that move has been tried before.
    #[inline(always)]
    fn select(&mut self, node: NodeId, player: usize) -> Result<(usize, bool), Halt> {
        let bonus = self.exploration * self.scales[player].spread();
        let edges = self.tree.edges_mut(node);
        let mut best = 0;
        let mut highest = f64::MIN;
        let mut untried = 0;
        let mut best_mean = f64::MIN;
        for (choice, &place) in self.buffers.places.iter().enumerate() {
            let edge = &mut edges[place as usize];
            edge.prior += 1.0;
            if edge.visits == 0 {
                untried += 1;
                best = if self.rng.below(untried) == 0 { choice } else { best };
            } else if untried == 0 {
                // The second term revives a move that looked bad only before the play after it was
                // learnt.
                let available = edge.prior as f32;
                let doubt = rough_ln(available) + (available / 200.0).min(150.0);
                let urgency = edge.value + bonus * f64::from((doubt / edge.visits as f32).sqrt());
                best_mean = if edge.value > best_mean { edge.value } else { best_mean };
                if urgency > highest {
                    best = choice;
                    highest = urgency;
                }
            }
        }
        let place = self.buffers.places[best];
        let chosen = &edges[place as usize];
        let is_experiment = chosen.value < best_mean
            && chosen.prior >= SETTLED_VISITS * self.buffers.places.len() as f64;
        let decision = Decision { node, place, player, is_experiment };
        self.meter.memory.push(&mut self.buffers.path, decision)?;
        Ok((best, untried == 0))
    }

    /// A move is worth what it brings if the others then play their best. So a result says nothing
    /// of the decisions above an experiment, and later results, from better play, weigh more. An
    /// edge's tally is the results in its mean. A playout that was cut short counts 0 for everyone.
    #[inline(always)]
    fn back_up(&mut self, end: Option<&G::State>) {
        self.buffers.payoffs.clear();
        for (player, scale) in self.scales.iter_mut().enumerate() {
            let payoff = end.map(|state| f64::from(self.game.payoff(state, player)));
            payoff.into_iter().for_each(|payoff| scale.note(payoff));
            self.buffers.payoffs.push(payoff.unwrap_or(0.0));
        }
        let mut is_telling = true;
        for &Decision { node, place, player, is_experiment } in self.buffers.path.iter().rev() {
            let edge = &mut self.tree.edges_mut(node)[place as usize];
            edge.visits = edge.visits.saturating_add(1);
            if is_telling || edge.tally == 0.0 {
                edge.tally += 1.0;
                let weight = (1.0 + (edge.tally / FADING_RESULTS).min(2.0)) / edge.tally;
                edge.value +=
                    (self.buffers.payoffs[player] - edge.value) * f64::from(weight.min(1.0));
            }
            is_telling &= !is_experiment;
        }
    }

    fn roll(&mut self, state: &G::State, ply: u32) -> Result<G::Move, Halt> {
        if let Some(outcome) = self.game.random_move(state, self.rng) {
            return Ok(outcome);
        }
        let policy = Policy { game: &Paranoid::new(self.game, 0), weights: None, rng: self.rng };
        self.playouts.draw(policy, state, ply, self.meter)
    }

    /// Fills `legal`, and gives the player to move.
    #[inline(always)]
    fn list_moves(&mut self, state: &G::State, ply: u32) -> Result<usize, Halt> {
        if ply == 0 && (self.game.is_over(state) || self.game.is_chance(state)) {
            return Err(self.meter.fail(changed("whose turn it is")));
        }
        let player = player_to_move(self.game, state).map_err(|error| self.meter.fail(error))?;
        self.buffers.legal.clear();
        self.game
            .moves(state)
            .into_iter()
            .try_for_each(|mv| self.meter.memory.push(&mut self.buffers.legal, mv))?;
        // Code that sees a cancel may list too few moves.
        self.meter.step()?;
        match self.buffers.legal.len() {
            _ if ply == 0 && player != self.root.player => {
                Err(self.meter.fail(changed("whose turn it is")))
            }
            count if ply == 0 && count != self.root.moves.len() => {
                Err(self.meter.fail(changed("their moves")))
            }
            0 => Err(self.meter.fail(Error::NoMoves { ply })),
            _ => Ok(player),
        }
    }

    /// The node of what `player` sees, with an edge for each legal move at its place in `places`.
    /// `None` if there is no room for it, or if this descent has been there: it might go round for
    /// ever.
    #[inline(always)]
    fn node_of(
        &mut self,
        state: &G::State,
        player: usize,
        ply: u32,
    ) -> Result<Option<NodeId>, Halt> {
        let signature = view_signature(self.game, state, player);
        if ply == 0 && signature != self.root.signature {
            return Err(self
                .meter
                .fail(changed("their `view`, which may hold what is hidden from them")));
        }
        self.buffers.places.clear();
        self.meter.memory.reserve(&mut self.buffers.places, self.buffers.legal.len())?;
        let Some(node) = self.tree.nodes_with(signature).next() else {
            self.buffers.places.extend(0..self.buffers.legal.len() as u32);
            return Ok(add_node(self.tree, signature, &self.buffers.legal));
        };
        if self
            .buffers
            .path
            .iter()
            .rev()
            .take(MAX_IDLE_PLIES as usize)
            .any(|decision| decision.node == node)
            || self.buffers.path.len() >= self.tree.node_count()
        {
            return Ok(None);
        }
        let known = self.tree.edges(self.tree.node(node));
        let used = self.tree.node(node).plies as usize;
        let known = &known[..used];
        let mut next = 0;
        let mut new = used;
        for mv in &self.buffers.legal {
            // Moves mostly come in the order in which they came before.
            let is_it = |edge: &Edge<G::Move>| edge.mv == *mv;
            let found = known[next..].iter().position(is_it).map(|offset| next + offset);
            match found.or_else(|| known[..next].iter().position(is_it)) {
                Some(place) => next = place + 1,
                None => {
                    self.buffers.places.push(new as u32);
                    new += 1;
                    continue;
                }
            }
            self.buffers.places.push(next as u32 - 1);
        }
        if new > used && ply == 0 {
            return Err(self.meter.fail(changed("their moves")));
        }
        Ok((new == used || self.add_edges(node, new)).then_some(node))
    }

    /// Gives `node` the legal moves that are new to it, which make `count` in all, if there is
    /// room.
    ///
    /// Its `plies` are how many of its edges are in use. The others are room to grow.
    fn add_edges(&mut self, id: NodeId, count: usize) -> bool {
        let node = *self.tree.node(id);
        if count > node.count as usize {
            let filler = Edge::new(self.buffers.legal[0].clone(), 0.0);
            let listed = (0..count + count / 2).try_for_each(|place| {
                self.tree.list(self.tree.edges(&node).get(place).unwrap_or(&filler).clone())
            });
            if listed.and_then(|()| self.tree.replace_edges(id)).is_err() {
                self.tree.listed.clear();
                return false;
            }
        }
        for (mv, &place) in self
            .buffers
            .legal
            .iter()
            .zip(&self.buffers.places)
            .filter(|&(_, &place)| place >= node.plies)
        {
            self.tree.edges_mut(id)[place as usize] = Edge::new(mv.clone(), 0.0);
        }
        self.tree.node_mut(id).plies = count as u32;
        true
    }
}

pub fn add_node<Move: Clone + Hash>(
    tree: &mut SearchTree<Move>,
    signature: u64,
    moves: &[Move],
) -> Option<NodeId> {
    if tree.is_full
        || moves.iter().try_for_each(|mv| tree.list(Edge::new(mv.clone(), 0.0))).is_err()
    {
        tree.listed.clear();
        return None;
    }
    let mut node = Node::new(Turn::Of(Player::Max), Interval::ANY, signature);
    node.plies = moves.len() as u32;
    tree.add_node(None, node)
}

/// The edges of the decision with this `signature`.
pub fn edges_of<Move>(tree: &SearchTree<Move>, signature: u64) -> &[Edge<Move>] {
    let node = tree.nodes_with(signature).next().map(|id| tree.node(id));
    node.map_or(&[], |node| &tree.edges(node)[..node.plies as usize])
}

#[inline(always)]
pub fn view_signature<G: MultiplayerGame>(game: &G, state: &G::State, player: usize) -> u64 {
    signature(&(player, game.view(state)))
}

#[inline(always)]
pub fn player_to_move<G: MultiplayerGame>(game: &G, state: &G::State) -> Result<usize, Error> {
    match (game.to_move(state), game.players()) {
        (player, players) if player < players => Ok(player),
        (player, players) => Err(Error::no_such_player(player, players)),
    }
}

#[cold]
fn changed(what: &str) -> Error {
    let reason = format!(
        "changed {what}; keep all that the player to move can see, and draw anew only the rest"
    );
    Error::invalid_answer("redeal", reason)
}

/// All that is asked of the position that the caller gave, but for its redeals.
#[derive(Clone, PartialEq)]
pub struct Root<Move> {
    pub player: usize,
    pub signature: u64,
    pub moves: Vec<Move>,
}

#[derive(Clone, Copy)]
struct Decision {
    node: NodeId,
    place: u32,
    player: usize,
    /// Whether a player who knows better tried a worse move, to learn more of it.
    is_experiment: bool,
}

/// One call on one thread.
pub struct Ismcts<'a, G: MultiplayerGame> {
    pub game: &'a G,
    pub root: &'a Root<G::Move>,
    pub tree: &'a mut SearchTree<G::Move>,
    pub rng: &'a mut SeededRng,
    pub meter: &'a mut Meter,
    pub exploration: f64,
    pub playouts: Playouts,
    /// For each player.
    pub scales: Vec<Scale>,
    /// The longest way down the tree.
    pub depth: u32,
    pub buffers: Buffers<G::Move>,
}

pub struct Buffers<Move> {
    /// The decisions of the present simulation.
    path: Vec<Decision>,
    /// The moves of the present position, and their places among the edges of its node.
    legal: Vec<Move>,
    places: Vec<u32>,
    /// What each player got in it.
    payoffs: Vec<f64>,
}

impl<Move> Buffers<Move> {
    pub fn new() -> Self {
        Self { path: Vec::new(), legal: Vec::new(), places: Vec::new(), payoffs: Vec::new() }
    }
}
