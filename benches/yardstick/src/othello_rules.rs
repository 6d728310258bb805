//! Othello on bitboards, as a `spielbaum::Game`. A pass is a move.
use arrayvec::ArrayVec;
use spielbaum::{Game, Player};
use std::ops::RangeInclusive;

pub const PASS: u8 = 64;
const CORNERS: u64 = 0x8100_0000_0000_0081;
const INNER: u64 = 0x7e7e_7e7e_7e7e_7e7e;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Board {
    pub own: u64,
    pub other: u64,
    pub mover: Player,
}

#[inline(always)]
fn runs(from: u64, through: u64, step: u32) -> (u64, u64) {
    let (mut up, mut down) = (through & (from << step), through & (from >> step));
    up |= through & (up << step);
    down |= through & (down >> step);
    let (pairs_up, pairs_down) = (through & (through << step), through & (through >> step));
    for _ in 0..2 {
        up |= pairs_up & (up << (2 * step));
        down |= pairs_down & (down >> (2 * step));
    }
    (up, down)
}

#[inline]
pub fn mobility(own: u64, other: u64) -> u64 {
    let mut moves = 0;
    for (step, mask) in [(1, INNER), (7, INNER), (9, INNER), (8, !0)] {
        let (up, down) = runs(own, other & mask, step);
        moves |= up << step | down >> step;
    }
    moves & !(own | other)
}

#[inline]
fn flips(own: u64, other: u64, square: u8) -> u64 {
    let mut flips = 0;
    for (step, mask) in [(1, INNER), (7, INNER), (9, INNER), (8, !0)] {
        let (up, down) = runs(1 << square, other & mask, step);
        flips |= if (up << step) & own != 0 { up } else { 0 }
            | if (down >> step) & own != 0 { down } else { 0 };
    }
    flips
}

pub fn squares(mut set: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let square = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        square
    })
}

impl Board {
    pub const START: Self = Self { own: 0x8_1000_0000, other: 0x10_0800_0000, mover: Player::Max };

    /// For Max: mobility, corners, and the squares that give an empty corner away.
    pub fn estimate(&self) -> i32 {
        let empty = CORNERS & !(self.own | self.other);
        let risky = (empty << 9 | empty << 7 | empty >> 7 | empty >> 9) & 0x0042_0000_0000_4200;
        let count = |set: u64| set.count_ones() as i32;
        let worth = |own, other| {
            10 * count(mobility(own, other)) + 80 * count(own & CORNERS) - 40 * count(own & risky)
        };
        self.sign() * (worth(self.own, self.other) - worth(self.other, self.own))
    }
    #[inline]
    pub fn played(&self, square: u8) -> Self {
        let mover = self.mover.opponent();
        if square == PASS {
            return Self { own: self.other, other: self.own, mover };
        }
        let flips = flips(self.own, self.other, square);
        Self { own: self.other ^ flips, other: self.own | flips | 1 << square, mover }
    }
    pub fn empties(&self) -> u32 {
        (self.own | self.other).count_zeros()
    }
    /// The final margin for the mover. Empty squares go to the winner.
    pub fn margin(&self) -> i32 {
        let lead = self.own.count_ones() as i32 - self.other.count_ones() as i32;
        lead + lead.signum() * self.empties() as i32
    }
    pub fn sign(&self) -> i32 {
        if self.mover == Player::Max { 1 } else { -1 }
    }
    /// Fewest replies first; near the end, squares in odd quadrants first.
    #[inline]
    pub fn ordered(&self, legal: u64) -> ArrayVec<u8, 34> {
        if self.empties() <= 6 || legal.count_ones() == 1 {
            let empty = !(self.own | self.other);
            let quadrants = [0x0f0f_0f0f_u64, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];
            let odd = quadrants
                .iter()
                .fold(0, |odd, q| odd | if (empty & q).count_ones() % 2 == 1 { *q } else { 0 });
            return squares(legal & odd).chain(squares(legal & !odd)).collect();
        }
        let mut keys: ArrayVec<u32, 34> = squares(legal)
            .map(|square| {
                let flips = flips(self.own, self.other, square);
                let replies = mobility(self.other ^ flips, self.own | flips | 1 << square);
                let key = 4 * (replies.count_ones() + (replies & CORNERS).count_ones())
                    + 3 * u32::from(1 << square & CORNERS == 0);
                key << 8 | u32::from(square)
            })
            .collect();
        keys.sort_unstable();
        keys.iter().map(|&key| key as u8).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Othello;

impl Game for Othello {
    type State = Board;
    type Move = u8;

    fn to_move(&self, b: &Board) -> Player {
        b.mover
    }
    fn moves(&self, b: &Board) -> impl IntoIterator<Item = u8> {
        let legal = mobility(b.own, b.other);
        squares(legal & CORNERS)
            .chain(squares(legal & !CORNERS))
            .chain((legal == 0).then_some(PASS))
    }
    fn play(&self, b: &Board, &square: &u8) -> Board {
        b.played(square)
    }
    fn payoff(&self, b: &Board) -> Option<i32> {
        (b.empties() == 0 || (mobility(b.own, b.other) == 0 && mobility(b.other, b.own) == 0))
            .then(|| b.sign() * b.margin())
    }
    fn candidate_moves(&self, b: &Board) -> impl IntoIterator<Item = u8> {
        let legal = mobility(b.own, b.other);
        if legal == 0 { self.moves(b).into_iter().collect() } else { b.ordered(legal) }
    }
    fn payoff_range(&self, _: &Board) -> RangeInclusive<i32> {
        -64..=64
    }
}

pub struct Problem {
    pub board: Board,
    pub scores: Vec<(u8, i32)>,
}

/// Reads an OBF file. The scores are for the mover, the best first.
pub fn read(text: &str) -> Vec<Problem> {
    text.lines()
        .filter(|line| line.len() > 66)
        .map(|line| {
            let discs = |of| {
                line.bytes()
                    .take(64)
                    .enumerate()
                    .fold(0, |set, (i, c)| set | u64::from(c == of) << i)
            };
            let board = match line.as_bytes()[65] {
                b'X' => Board { own: discs(b'X'), other: discs(b'O'), mover: Player::Max },
                _ => Board { own: discs(b'O'), other: discs(b'X'), mover: Player::Min },
            };
            let scores = line[67..].split(';').filter_map(|item| {
                let (name, score) = item.trim().split_once(':')?;
                Some((
                    name.as_bytes()[0] - b'A' + 8 * (name.as_bytes()[1] - b'1'),
                    score.parse().unwrap(),
                ))
            });
            Problem { board, scores: scores.collect() }
        })
        .collect()
}
