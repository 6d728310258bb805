//! The 0/1 knapsack as a `Problem`, and so how to pose a maximisation.
//!
//! The engines minimise, and no step may cost less than nothing. So count the value that is
//! *given up*: leaving an item costs its value, and taking it is free. The most valuable packing
//! is the one that gives up least, and `value = total − cost` turns a cost back, as it turns a
//! lower bound on the cost into an upper bound on the value.

use spielbaum::{Heuristic, Problem};

#[derive(Clone, Copy)]
pub struct Item {
    /// Its place in the input, from 1.
    pub number: usize,
    pub value: u64,
    pub weight: u64,
}

/// What is packed makes no difference to the rest, but only how much room is left.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Packing {
    decided: usize,
    room: u64,
}

pub struct Knapsack {
    /// The most value for its weight first.
    pub items: Vec<Item>,
    capacity: u64,
    /// The value and the weight of the items before each, and of all.
    sums: Vec<(u64, u64)>,
}

impl Knapsack {
    pub fn new(mut items: Vec<Item>, capacity: u64) -> Self {
        items.retain(|item| item.weight <= capacity && item.value > 0);
        let product = |a: &Item, b: &Item| u128::from(a.value) * u128::from(b.weight);
        items.sort_by(|a, b| product(b, a).cmp(&product(a, b)));
        let mut sums = vec![(0, 0)];
        for (index, item) in items.iter().enumerate() {
            sums.push((sums[index].0 + item.value, sums[index].1 + item.weight));
        }
        Self { items, capacity, sums }
    }

    pub fn start(&self) -> Packing {
        Packing { decided: 0, room: self.capacity }
    }

    /// The value of all the items but those that `cost` gives up.
    pub fn value_at(&self, cost: u64) -> u64 {
        self.sums[self.items.len()].0 - cost
    }

    /// Takes each item that still fits; gives the decisions and their value.
    pub fn greedy(&self) -> (Vec<bool>, u64) {
        let (mut room, mut value) = (self.capacity, 0);
        let decide = |item: &Item| {
            room.checked_sub(item.weight)
                .map(|left| (room, value) = (left, value + item.value))
                .is_some()
        };
        (self.items.iter().map(decide).collect(), value)
    }
}

impl Problem for Knapsack {
    type State = Packing;
    /// Whether to take the next item.
    type Action = bool;
    type Cost = u64;

    fn actions(&self, packing: &Packing) -> impl IntoIterator<Item = bool> {
        let fits = self.items[packing.decided].weight <= packing.room;
        [true, false].into_iter().filter(move |&takes| fits || !takes)
    }

    fn apply(&self, &Packing { decided, room }: &Packing, &takes: &bool) -> (Packing, u64) {
        let Item { value, weight, .. } = self.items[decided];
        let (room, given_up) = if takes { (room - weight, 0) } else { (room, value) };
        (Packing { decided: decided + 1, room }, given_up)
    }

    fn is_goal(&self, packing: &Packing) -> bool {
        packing.decided == self.items.len()
    }
}

/// Dantzig's bound: if items could be cut, the best would be to take them in order and cut the
/// first that does not fit. Whole items can do no better, so at least the rest is given up.
impl Heuristic<Packing, u64> for &Knapsack {
    fn estimate(&self, packing: &Packing) -> u64 {
        let full = self.sums[packing.decided].1 + packing.room;
        let cut = self.sums.partition_point(|&(_, weight)| weight <= full) - 1;
        let (value, weight) = self.sums[cut];
        let piece = |item: &Item| {
            u128::from(full - weight) * u128::from(item.value) / u128::from(item.weight)
        };
        self.value_at(value) - self.items.get(cut).map_or(0, piece) as u64
    }
}
