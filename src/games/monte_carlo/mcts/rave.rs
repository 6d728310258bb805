//! Rapid action value estimation (RAVE): a move gets credit for every playout in which its side
//! made it at any later time (*all moves as first*). That says much of a move long before it is
//! tried. An edge keeps the sum of those results as its prior, and their number as its tally.
//!
//! A move that neither side made gets half the credit, as it would if the playout had gone on to
//! fill the board. Otherwise long playouts would count for more than short ones.

use std::hash::Hash;

use crate::games::monte_carlo::tree::{Edge, EdgeId, SearchTree, Turn};
use crate::games::parts::move_key::MoveKey;
use crate::model::Player;
use crate::util::{Memory, OutOfMemory};

const SLOTS: usize = 1 << 12;

/// The visits at which a move's own mean counts as much as its RAVE mean, at the most.
const EQUIVALENCE: f64 = 1000.0;

/// Each move counts as if it also had so many playouts at the value of its position.
const PRIOR_VISITS: f64 = 8.0;

const FADING_VISITS: f32 = 16384.0;

/// Beyond this a float no longer counts by halves.
const MAX_TALLY: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;

/// A move's RAVE mean and its own, mixed by Gelly and Silver's schedule.
#[inline(always)]
pub fn value<Move>(edge: &Edge<Move>, of_position: f64) -> f64 {
    let rave_visits = f64::from(edge.tally) + PRIOR_VISITS;
    let own_weight = f64::from(edge.visits) * (1.0 + rave_visits * (1.0 / EQUIVALENCE));
    (edge.prior + PRIOR_VISITS * of_position + own_weight * edge.value) / (rave_visits + own_weight)
}

/// How well a move is known, for its bonus. At first its RAVE results count, since trying every
/// move costs a wide game half its strength. They fade as its position gets more `visits`, in case
/// they mislead.
#[inline(always)]
pub fn samples<Move>(edge: &Edge<Move>, visits: u32) -> f32 {
    let trust = FADING_VISITS / (FADING_VISITS + visits as f32);
    1.0 + edge.visits as f32 + edge.tally * trust * trust
}

/// The moves of the present simulation: a hash set that is emptied by a new stamp.
pub struct Played {
    slots: Vec<Slot>,
    stamp: u16,
    room: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    key: MoveKey,
    stamp: u16,
    /// For each player.
    has_made_it: [bool; 2],
}

impl Played {
    /// Where memory is short, the set is smaller, and sees less of a long playout.
    pub fn new(memory: &mut Memory) -> Result<Self, OutOfMemory> {
        let affordable = memory.available() / 2 / size_of::<Slot>();
        let count = SLOTS.min(1 << affordable.max(2).ilog2());
        let mut slots = memory.allocate(count)?;
        slots.resize(count, Slot::default());
        Ok(Self { slots, stamp: 0, room: 0 })
    }

    pub fn clear(&mut self) {
        self.stamp = self.stamp.wrapping_add(1);
        self.room = self.slots.len() / 2;
        if self.stamp == 0 {
            self.slots.fill(Slot::default());
            self.stamp = 1;
        }
    }

    /// The place of `mv`, and what is known of it.
    #[inline(always)]
    fn find(&self, mv: &impl Hash) -> (usize, Slot) {
        let key = MoveKey::of(mv, Player::Max);
        let mut place = key.place_among(self.slots.len());
        while (self.slots[place].stamp == self.stamp) & (self.slots[place].key != key) {
            place = (place + 1) & (self.slots.len() - 1);
        }
        let is_current = self.slots[place].stamp == self.stamp;
        let has_made_it = self.slots[place].has_made_it.map(|has| has & is_current);
        (place, Slot { key, stamp: self.stamp, has_made_it })
    }

    /// The end of a very long playout is left out.
    #[inline(always)]
    pub fn insert(&mut self, mv: &impl Hash, mover: Player) {
        if let Some(room) = self.room.checked_sub(1) {
            let (place, slot) = self.find(mv);
            self.slots[place] = slot;
            self.slots[place].has_made_it[mover as usize] = true;
            self.room = room;
        }
    }

    /// Credits `result` to each move along `path` that its side made from there on.
    pub fn back_up<Move: Hash>(
        &mut self,
        tree: &mut SearchTree<Move>,
        path: &[EdgeId],
        result: f64,
    ) {
        for pair in path.windows(2).rev() {
            let node = tree[pair[0]].node;
            let Turn::Of(mover) = tree.node(node).turn else { continue };
            self.insert(&tree[pair[1]].mv, mover);
            for edge in tree.edges_mut(node) {
                let has_made_it = self.find(&edge.mv).1.has_made_it;
                let is_own = has_made_it[mover as usize];
                let is_left = !has_made_it[mover.opponent() as usize];
                let halves = u8::from(is_own) + u8::from(is_own | is_left);
                let credit = 0.5 * f32::from(halves * u8::from(edge.tally < MAX_TALLY));
                edge.tally += credit;
                edge.prior += f64::from(credit) * result;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::{Limits, Meter};
    use crate::games::monte_carlo::tree::Node;
    use crate::games::parts::chance::Interval;

    #[test]
    fn own_moves_get_the_credit_and_those_that_nobody_made_get_half() {
        let mut meter = Meter::new(&Limits::none());
        let mut tree = SearchTree::new();
        tree.begin_call(1 << 20, &mut meter);
        tree.plant_root(0_u8).unwrap();
        tree.listed.extend((0..5).map(|mv| Edge::new(mv, 0.0)));
        let node = Node::new(Turn::Of(Player::Min), Interval::ANY, 1);
        let node = tree.add_node(Some(tree.root), node).unwrap();
        let mut played = Played::new(&mut meter.memory).unwrap();
        played.clear();
        for (mv, mover) in
            [(1_u8, Player::Max), (2, Player::Min), (3, Player::Min), (3, Player::Max)]
        {
            played.insert(&mv, mover);
        }
        let path = [tree.root, tree.node(node).first];
        played.back_up(&mut tree, &path, -4.0);
        let credits: Vec<_> =
            tree.edges_mut(node).iter().map(|edge| (edge.tally, edge.prior)).collect();
        assert_eq!(credits, [(1.0, -4.0), (0.0, 0.0), (1.0, -4.0), (1.0, -4.0), (0.5, -2.0)]);
    }
}
