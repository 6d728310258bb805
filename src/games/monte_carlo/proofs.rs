//! Backing results up a tree of a [`Game`], and the bounds that the ends of the game prove.
//!
//! An edge's value is kept within its bounds, and a parent counts all of a child's visits at that
//! value. So a proof also corrects what the simulations before it had suggested.

use std::hash::Hash;

use super::tree::{Edge, EdgeId, NO_NODE, Node, NodeId, SearchTree, Turn};
use crate::control::{Halt, Meter};
use crate::games::parts::chance::{Interval, Odds};
use crate::model::{Game, Player, Sided};
use crate::util::SeededRng;

pub fn turn_in<G: Game>(game: &G, state: &G::State) -> Turn {
    if game.is_chance(state) { Turn::Chance } else { Turn::Of(game.to_move(state)) }
}

impl<Move: Hash> SearchTree<Move> {
    /// Lists the moves of a position at `ply` that is not over, or the outcomes that can happen,
    /// with their odds. Says whether there was room.
    #[inline(always)]
    pub fn list_moves<G: Game<Move = Move>>(
        &mut self,
        game: &G,
        state: &G::State,
        ply: u32,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        self.listed.clear();
        let is_chance = game.is_chance(state);
        let mut checked = Odds::OF_CHANCE;
        for mv in game.moves(state) {
            meter.step()?;
            let odds = if is_chance { game.odds(state, &mv) } else { 1.0 };
            let can_happen = !is_chance || checked.add(odds).map_err(|error| meter.fail(error))?;
            if can_happen && self.list(Edge::new(mv, if is_chance { odds } else { 0.0 })).is_err() {
                self.listed.clear();
                self.is_full = true;
                return Ok(false);
            }
        }
        // Code that sees a cancel may list too few moves.
        meter.step()?;
        if self.listed.is_empty() {
            checked.total(ply).map_err(|error| meter.fail(error))?;
        } else if is_chance {
            // Scaled, so that no product overflows, and equal odds stay exact.
            let largest = self.listed.iter().map(|edge| edge.prior).fold(0.0, f64::max);
            self.listed
                .iter_mut()
                .for_each(|edge| edge.prior = (edge.prior / largest).max(f64::MIN_POSITIVE));
        }
        Ok(true)
    }

    /// Notes that the game is over after `edge`, if there is room.
    pub fn add_ending(&mut self, edge: EdgeId, payoff: i32) {
        self.listed.clear();
        if !self.is_full {
            self.add_node(Some(edge), Node::new(Turn::Over, Interval::point(payoff.into()), 0));
        }
    }

    /// Makes an expanded root fit to choose a move in: it finds those that end the game, and
    /// forgets what its range promises the side to move, so that a move has to show that.
    pub fn prepare_root<G: Game<Move = Move>>(
        &mut self,
        game: &G,
        root: &G::State,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let id = self[self.root].node;
        let node = self.node_mut(id);
        match node.turn {
            Turn::Of(Player::Max) => node.bounds.lower = Interval::ANY.lower,
            Turn::Of(Player::Min) => node.bounds.upper = Interval::ANY.upper,
            _ => {}
        }
        let end = self.find_endings(id, game, root, meter);
        self.tighten(id);
        end
    }

    /// Plays each move of the node `id`, whose position is `state`, to see which end the game.
    pub fn find_endings<G: Game<Move = Move>>(
        &mut self,
        id: NodeId,
        game: &G,
        state: &G::State,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let known_nodes = self.node_count();
        let end = self.node(id).children().try_for_each(|edge| {
            if self[edge].node == NO_NODE {
                meter.generate()?;
                if let Some(payoff) = game.payoff(&game.play(state, &self[edge].mv)) {
                    self.add_ending(edge, payoff);
                }
            }
            Ok(())
        });
        if self.node_count() > known_nodes {
            self.tighten(id);
        }
        end
    }
}

impl<Move> SearchTree<Move> {
    pub fn is_solved(&self) -> bool {
        self.bounds(&self[self.root]).is_point()
    }

    /// One of the outcomes that are not yet solved, by their odds.
    pub fn draw_outcome(&self, node: &Node, rng: &mut SeededRng) -> EdgeId {
        let odds =
            self.edges(node).iter().map(|edge| if edge.is_closed { 0.0 } else { edge.prior });
        let mut rest = rng.fraction() * odds.clone().sum::<f64>();
        let mut drawn = 0;
        for (place, odds) in odds.enumerate().filter(|&(_, odds)| odds > 0.0) {
            drawn = place;
            rest -= odds;
            if rest < 0.0 {
                break;
            }
        }
        node.first.sibling(drawn)
    }

    /// Counts a simulation that went down `path`, from the root's edge on, and had this `result`.
    #[inline(always)]
    pub fn back_up(&mut self, path: &[EdgeId], result: f64) {
        self.simulations += 1;
        let mut result = result;
        let mut has_news = false;
        let mut below = Interval::ANY;
        for (depth, &id) in path.iter().enumerate().rev() {
            let node = self[id].node;
            if has_news {
                has_news = self.node(node).may_learn_from(below) && self.tighten(node);
            }
            let (bounds, average) = match self.node_after(&self[id]) {
                Some(node) if node.turn == Turn::Chance => {
                    (node.bounds, self.average(node, |edge| self.value(edge)))
                }
                Some(node) => (node.bounds, None),
                None => (Interval::ANY, None),
            };
            below = bounds;
            let edge = &mut self[id];
            // A node that has just been made may bring bounds of its own.
            has_news |= node != NO_NODE && depth + 2 >= path.len();
            let before = edge.value;
            edge.add_result(result);
            // At a chance position the odds count instead of the visits, so that a solved outcome
            // needs no more of them.
            let value = bounds.clamp(average.unwrap_or(edge.value));
            if value != edge.value {
                result = before + f64::from(edge.visits) * (value - before);
                edge.value = value;
            }
        }
    }

    /// The average, by their odds, of the outcomes that have a value.
    fn average(&self, node: &Node, value: impl Fn(&Edge<Move>) -> Option<f64>) -> Option<f64> {
        let known = self
            .edges(node)
            .iter()
            .filter_map(|edge| Some((edge.prior * value(edge)?, edge.prior)));
        known.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(sum, total)| sum / total)
    }

    /// Narrows the bounds of a node to what its children prove, and says whether they changed. It
    /// also closes the edges that cannot matter any more.
    pub fn tighten(&mut self, id: NodeId) -> bool {
        let old = *self.node(id);
        let all = self.edges(&old).iter().map(|edge| self.bounds(edge));
        let shown = match old.turn {
            Turn::Of(mover) => {
                let best = |a: Interval, b: Interval| Interval {
                    lower: a.lower.max(b.lower),
                    upper: a.upper.max(b.upper),
                };
                all.map(|bounds| bounds.seen_by(mover))
                    .fold(Interval::point(f64::MIN), best)
                    .seen_by(mover)
            }
            _ => {
                let side = |end: fn(Interval) -> f64| {
                    self.average(&old, |edge| Some(end(self.bounds(edge))))
                };
                let (lower, upper) = side(|bounds| bounds.lower)
                    .zip(side(|bounds| bounds.upper))
                    .unwrap_or_default();
                Interval { lower, upper }
            }
        };
        let bounds = old.bounds.narrowed_by(shown);
        for edge in old.children() {
            let own = self.bounds(&self[edge]);
            let is_beaten = matches!(old.turn, Turn::Of(mover) if own.seen_by(mover).upper <= bounds.seen_by(mover).lower);
            self[edge].is_closed = own.is_point() || is_beaten;
        }
        let plies = self.plies_of_win(&old, shown, bounds);
        *self.node_mut(id) = Node { bounds, plies, ..old };
        bounds != old.bounds
    }

    /// The winner takes the shortest proof that keeps the margin, and anyone else may take the
    /// longest.
    fn plies_of_win(&self, node: &Node, shown: Interval, bounds: Interval) -> u32 {
        let winner = if bounds.lower > 0.0 { Player::Max } else { Player::Min };
        let margin = bounds.seen_by(winner).lower;
        if margin <= 0.0 || shown.seen_by(winner).lower < margin {
            return Node::UNSHOWN;
        }
        let children = self.edges(node).iter().filter_map(|edge| self.node_after(edge));
        let longest = match node.turn == Turn::Of(winner) {
            true => children
                .filter(|child| child.bounds.seen_by(winner).lower >= margin)
                .map(|child| child.plies)
                .min(),
            false => children.map(|child| child.plies).max(),
        };
        longest.map_or(Node::UNSHOWN, |plies| plies.saturating_add(1))
    }
}
