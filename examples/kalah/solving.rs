//! Kalah for the solver: the same rules, but a `payoff_range` that is exact once few seeds are
//! left in play, and `candidate_moves` that look ahead while there are many.
//!
//! What such an ending adds to the lead does not depend on the stores. The solver's table cannot
//! know that, and would solve each ending again for every lead.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicI8, Ordering::Relaxed};

use spielbaum::{Game, Player};

use crate::rules::{Kalah, MAX_HOLES, Position};

const MAX_ENDINGS: usize = 1 << 27;
const UNKNOWN: i8 = i8::MIN;

pub struct SolversKalah {
    kalah: Kalah,
    /// `ways[pits][seeds]`: the ways to put fewer than `seeds` seeds into `pits + 1` pits.
    ways: Vec<Vec<usize>>,
    /// What best play gains for the side to move, found when it is first asked for.
    gains: Vec<AtomicI8>,
}

impl SolversKalah {
    /// Knows the endings with at most `seeds` in play, as far as they fit.
    pub fn new(kalah: Kalah, seeds: usize) -> Self {
        let running_sums = |row: &Vec<usize>| {
            Some((0..row.len()).map(|seeds| row[..=seeds].iter().sum()).collect())
        };
        let mut ways: Vec<Vec<usize>> =
            std::iter::successors(Some((0..=seeds + 1).collect()), running_sums)
                .take(2 * kalah.holes)
                .collect();
        let fitting = ways[2 * kalah.holes - 1].partition_point(|&count| count <= MAX_ENDINGS) - 1;
        let gains =
            (0..ways[2 * kalah.holes - 1][fitting]).map(|_| AtomicI8::new(UNKNOWN)).collect();
        ways.iter_mut().for_each(|row| row.truncate(fitting));
        Self { kalah, ways, gains }
    }

    /// The pay-off of best play, if the position is one of the endings.
    fn exact_payoff(&self, position: &Position) -> Option<i32> {
        let (sign, [own, other]) = match (position.to_move, &position.pits) {
            (Player::Max, [max, min]) => (1, [max, min]),
            (Player::Min, [max, min]) => (-1, [min, max]),
        };
        // Numbers the endings without gaps, by the seeds in the first pit, the first two, and so
        // on.
        let mut seeds = 0;
        let mut number = 0;
        for (&pit, ways) in own[..self.kalah.holes].iter().chain(other).zip(&self.ways) {
            seeds += usize::from(pit);
            number += ways.get(seeds)?;
        }
        let mut gain = self.gains[number].load(Relaxed);
        if gain == UNKNOWN {
            let children = self.moves(position).into_iter().map(|pit| self.play(position, &pit));
            let payoffs = children
                .filter_map(|child| self.payoff(&child).or_else(|| self.exact_payoff(&child)));
            gain = payoffs.map(|payoff| sign * (payoff - position.lead())).max()? as i8;
            self.gains[number].store(gain, Relaxed);
        }
        Some(position.lead() + sign * i32::from(gain))
    }
}

impl Game for SolversKalah {
    type State = Position;
    type Move = usize;

    fn payoff_range(&self, position: &Position) -> RangeInclusive<i32> {
        self.exact_payoff(position)
            .map_or_else(|| self.kalah.payoff_range(position), |payoff| payoff..=payoff)
    }

    fn to_move(&self, position: &Position) -> Player {
        self.kalah.to_move(position)
    }

    fn moves(&self, position: &Position) -> impl IntoIterator<Item = usize> {
        self.kalah.moves(position)
    }

    fn play(&self, position: &Position, pit: &usize) -> Position {
        self.kalah.play(position, pit)
    }

    fn payoff(&self, position: &Position) -> Option<i32> {
        self.kalah.payoff(position)
    }

    /// The more seeds are in play, the larger the tree below, and the more a good order is worth.
    fn candidate_moves(&self, position: &Position) -> impl IntoIterator<Item = usize> {
        // No limit can break into this call, so it must stay short.
        let plies = ((position.seeds_in_play() - self.ways[0].len() as i32) / 4).min(7);
        let sign = if position.to_move == Player::Max { -1 } else { 1 };
        let mut ranked = [(0, 0); MAX_HOLES];
        let mut count = 0;
        for pit in self.kalah.candidate_moves(position) {
            let look = || self.look_ahead(&self.play(position, &pit), plies, i32::MIN, i32::MAX);
            (ranked[count], count) = ((if plies > 0 { sign * look() } else { 0 }, pit), count + 1);
        }
        ranked[..count].sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().take(count).map(|(_, pit)| pit)
    }
}

impl SolversKalah {
    /// A small alpha-beta search, in which moving again costs no ply.
    fn look_ahead(&self, position: &Position, plies: i32, mut alpha: i32, mut beta: i32) -> i32 {
        if let Some(payoff) = self.payoff(position) {
            return 4 * payoff;
        }
        if plies == 0 {
            return 4 * position.lead() + position.seeds_on(0) - position.seeds_on(1);
        }
        for pit in self.moves(position) {
            let child = self.play(position, &pit);
            let value = self.look_ahead(
                &child,
                plies - i32::from(child.to_move != position.to_move),
                alpha,
                beta,
            );
            match position.to_move {
                Player::Max => alpha = alpha.max(value),
                Player::Min => beta = beta.min(value),
            }
            if alpha >= beta {
                break;
            }
        }
        if position.to_move == Player::Max { alpha } else { beta }
    }
}
