//! The rules of Kalah, as Irving, Donkers and Uiterwijk (2000) solved it.
//!
//! Sowing skips the other's store, and may lap into the starting pit. Ending in your own store
//! moves again. Ending in your own empty pit captures it and the pit opposite, even when that is
//! empty. When either side is empty, each keeps the seeds on their own side.

use std::ops::RangeInclusive;

use spielbaum::{Game, Player};

pub const MAX_HOLES: usize = 8;
/// So that all the seeds fit in a byte.
pub const MAX_SEEDS: u8 = 15;

/// Max's side, then Min's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    /// In the order of sowing, so the last is next to the store.
    pub pits: [[u8; MAX_HOLES]; 2],
    pub stores: [u8; 2],
    pub to_move: Player,
}

impl Position {
    /// The seeds that Max has in store, minus Min's. It is also the estimate.
    pub fn lead(&self) -> i32 {
        i32::from(self.stores[0]) - i32::from(self.stores[1])
    }

    pub fn own_pits(&self) -> &[u8; MAX_HOLES] {
        &self.pits[self.side()]
    }

    fn side(&self) -> usize {
        usize::from(self.to_move == Player::Min)
    }

    pub fn seeds_in_play(&self) -> i32 {
        self.seeds_on(0) + self.seeds_on(1)
    }

    pub fn seeds_on(&self, side: usize) -> i32 {
        self.pits[side].iter().map(|&seeds| i32::from(seeds)).sum()
    }
}

/// The first player is Max, and the pay-off is the margin in seeds.
#[derive(Clone, Copy)]
pub struct Kalah {
    pub holes: usize,
}

impl Kalah {
    pub fn start(&self, seeds: u8) -> Position {
        let side = std::array::from_fn(|pit| if pit < self.holes { seeds } else { 0 });
        Position { pits: [side; 2], stores: [0; 2], to_move: Player::Max }
    }
}

impl Game for Kalah {
    type State = Position;
    /// A pit on the mover's side, from 0.
    type Move = usize;

    fn to_move(&self, position: &Position) -> Player {
        position.to_move
    }

    /// Those that move again come first, and of the others those nearest to the store.
    fn moves(&self, position: &Position) -> impl IntoIterator<Item = usize> {
        let pits = position.own_pits();
        let full = (0..self.holes).rev().filter(|&pit| pits[pit] > 0);
        let moves_again = |&pit: &usize| pit + usize::from(pits[pit]) == self.holes;
        full.clone().filter(moves_again).chain(full.filter(move |pit| !moves_again(pit)))
    }

    fn play(&self, position: &Position, &pit: &usize) -> Position {
        let own = position.side();
        let other = 1 - position.side();
        let holes = self.holes;
        let mut next = *position;
        // Round the board from the mover's first pit: own pits, own store, the other's pits.
        let mut place = pit;
        for _ in 0..std::mem::take(&mut next.pits[own][pit]) {
            place = if place == 2 * holes { 0 } else { place + 1 };
            match place.checked_sub(holes) {
                None => next.pits[own][place] += 1,
                Some(0) => next.stores[own] += 1,
                Some(beyond) => next.pits[other][beyond - 1] += 1,
            }
        }
        if place < holes && next.pits[own][place] == 1 {
            next.pits[own][place] = 0;
            next.stores[own] += 1 + std::mem::take(&mut next.pits[other][holes - 1 - place]);
        }
        if place != holes {
            next.to_move = position.to_move.opponent();
        }
        next
    }

    fn payoff(&self, position: &Position) -> Option<i32> {
        let is_over = position.pits.contains(&[0; MAX_HOLES]);
        is_over.then(|| position.lead() + position.seeds_on(0) - position.seeds_on(1))
    }

    /// At best, one side gets all the seeds that are still in play.
    fn payoff_range(&self, position: &Position) -> RangeInclusive<i32> {
        let in_play = position.seeds_in_play();
        position.lead() - in_play..=position.lead() + in_play
    }

    /// Every move: first those that move again, then those that store the most and give the
    /// other side the least.
    fn candidate_moves(&self, position: &Position) -> impl IntoIterator<Item = usize> {
        let own = position.side();
        let mut ranked = [(0, 0); MAX_HOLES];
        let mut count = 0;
        for pit in self.moves(position) {
            let next = self.play(position, &pit);
            let gain = 2 * i32::from(next.stores[own]) + next.seeds_on(own);
            ranked[count] = (if next.to_move == position.to_move { i32::MAX } else { gain }, pit);
            count += 1;
        }
        ranked[..count].sort_unstable_by(|a, b| b.cmp(a));
        ranked.into_iter().take(count).map(|(_, pit)| pit)
    }
}
