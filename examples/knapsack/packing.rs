//! The 0/1 knapsack as a `Problem`, and so how to pose a maximisation.
//!
//! The cost type is a `Gain`: each step gives what it gains, and the heuristic an upper bound on
//! what is still to be gained.

use spielbaum::{Gain, Heuristic, Problem};

#[derive(Clone, Copy)]
pub struct Item {
    /// Its place in the input, from 1.
    pub number: usize,
    pub value: u64,
    pub weight: u64,
}

/// What is packed makes no difference to the rest, but only how much room is left.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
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

    /// Takes each item that still fits.
    pub fn greedy(&self) -> Vec<bool> {
        let mut room = self.capacity;
        let decide = |item: &Item| room.checked_sub(item.weight).map(|left| room = left).is_some();
        self.items.iter().map(decide).collect()
    }
}

impl Problem for Knapsack {
    type State = Packing;
    /// Whether to take the next item.
    type Action = bool;
    type Cost = Gain<i64>;

    fn actions(&self, packing: &Packing) -> impl IntoIterator<Item = bool> {
        let fits = self.items[packing.decided].weight <= packing.room;
        [true, false].into_iter().filter(move |&takes| fits || !takes)
    }

    fn apply(&self, &Packing { decided, room }: &Packing, &takes: &bool) -> (Packing, Gain<i64>) {
        let Item { value, weight, .. } = self.items[decided];
        let (room, value) = if takes { (room - weight, value) } else { (room, 0) };
        (Packing { decided: decided + 1, room }, Gain(value as i64))
    }

    fn is_goal(&self, packing: &Packing) -> bool {
        packing.decided == self.items.len()
    }
}

/// Dantzig's bound: if items could be cut, the best would be to take them in order and cut the
/// first that does not fit. Whole items can do no better.
impl Heuristic<Packing, Gain<i64>> for &Knapsack {
    fn estimate(&self, packing: &Packing) -> Gain<i64> {
        let full = self.sums[packing.decided].1 + packing.room;
        let cut = self.sums.partition_point(|&(_, weight)| weight <= full) - 1;
        let (value, weight) = self.sums[cut];
        let piece = |item: &Item| {
            u128::from(full - weight) * u128::from(item.value) / u128::from(item.weight)
        };
        Gain(
            (value - self.sums[packing.decided].0) as i64
                + self.items.get(cut).map_or(0, piece) as i64,
        )
    }
}
