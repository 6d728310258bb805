//! Connect Four on bitboards.
use spielbaum::{Game, Player};
use std::ops::RangeInclusive;

const BOTTOM: u64 = 0x408_1020_4081;
const CELLS: u64 = BOTTOM * 63;
pub const CENTRE_FIRST: [u8; 7] = [3, 2, 4, 1, 5, 0, 6];

#[inline]
pub fn column(c: u8) -> u64 {
    63 << (7 * c)
}

/// The empty cells that would complete a four for `stones`.
#[inline]
fn threats(stones: u64, taken: u64) -> u64 {
    let p = stones;
    let mut cells = (p << 1) & (p << 2) & (p << 3);
    for d in [6, 7, 8] {
        cells |= (p << d) & (p << (2 * d)) & (p << (3 * d) | p >> d);
        cells |= (p >> d) & (p >> (2 * d)) & (p >> (3 * d) | p << d);
    }
    cells & (CELLS ^ taken)
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub mine: u64,
    pub taken: u64,
}

impl Position {
    pub fn after(moves: &str) -> Self {
        moves.bytes().fold(Self::default(), |p, c| p.drop(c - b'1'))
    }
    #[inline]
    pub fn drop(self, c: u8) -> Self {
        Self { mine: self.mine ^ self.taken, taken: self.taken | (self.taken + (1 << (7 * c))) }
    }
    #[inline]
    pub fn open(&self) -> u64 {
        (self.taken + BOTTOM) & CELLS
    }
    #[inline]
    pub fn lost(&self) -> bool {
        let p = self.mine ^ self.taken;
        [1, 6, 7, 8].iter().any(|d| (p & p >> d) & (p & p >> d) >> (2 * d) != 0)
    }
    #[inline]
    pub fn full(&self) -> bool {
        self.taken == CELLS
    }
    fn for_max(&self, value: i32) -> i32 {
        if self.taken.count_ones().is_multiple_of(2) { value } else { -value }
    }
    /// For Max: free cells that would complete a line, and stones in the middle.
    pub fn estimate(&self) -> i32 {
        let worth = |stones| {
            (4 * threats(stones, self.taken).count_ones() + (stones & column(3)).count_ones())
                as i32
        };
        self.for_max(worth(self.mine) - worth(self.mine ^ self.taken))
    }
}

/// The rules alone.
#[derive(Clone, Copy)]
pub struct Plain;

impl Game for Plain {
    type State = Position;
    type Move = u8;
    fn to_move(&self, p: &Position) -> Player {
        if p.for_max(1) == 1 { Player::Max } else { Player::Min }
    }
    fn moves(&self, p: &Position) -> impl IntoIterator<Item = u8> {
        let open = p.open();
        CENTRE_FIRST.into_iter().filter(move |&c| open & column(c) != 0)
    }
    fn play(&self, p: &Position, &c: &u8) -> Position {
        Position::drop(*p, c)
    }
    fn payoff(&self, p: &Position) -> Option<i32> {
        if p.lost() { Some(p.for_max(-1)) } else { p.full().then_some(0) }
    }
    fn payoff_range(&self, _: &Position) -> RangeInclusive<i32> {
        -1..=1
    }
}

/// A position with what the hooks need, worked out once per move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known {
    at: Position,
    winning: u64,
    safe: u64,
    stones: i32,
    lost: bool,
}

impl std::hash::Hash for Known {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.at.mine + self.at.taken)
    }
}

impl Known {
    #[inline]
    fn with(at: Position, stones: i32, lost: bool) -> Self {
        let theirs = threats(at.mine ^ at.taken, at.taken);
        let forced = at.open() & theirs;
        let choice = if forced == 0 {
            at.open()
        } else if forced & (forced - 1) == 0 {
            forced
        } else {
            0
        };
        Self {
            at,
            winning: threats(at.mine, at.taken) & at.open(),
            safe: choice & !(theirs >> 1),
            stones,
            lost,
        }
    }
    pub fn new(at: Position) -> Self {
        Self::with(at, at.taken.count_ones() as i32, at.lost())
    }
    #[inline]
    pub fn for_max(&self, value: i32) -> i32 {
        if self.stones & 1 == 0 { value } else { -value }
    }
}

/// With the knowledge that Pons's solver has: losing moves dropped, threats first, score bounds.
pub struct Expert;

impl Game for Expert {
    type State = Known;
    type Move = u8;
    #[inline]
    fn to_move(&self, s: &Known) -> Player {
        if s.stones & 1 == 0 { Player::Max } else { Player::Min }
    }
    fn moves(&self, s: &Known) -> impl IntoIterator<Item = u8> {
        let open = s.at.open();
        CENTRE_FIRST.into_iter().filter(move |&c| open & column(c) != 0)
    }
    #[inline]
    fn play(&self, s: &Known, &c: &u8) -> Known {
        Known::with(s.at.drop(c), s.stones + 1, s.winning & column(c) != 0)
    }
    #[inline]
    fn payoff(&self, s: &Known) -> Option<i32> {
        if s.lost { Some(s.for_max((s.stones - 44) / 2)) } else { (s.stones == 42).then_some(0) }
    }
    #[inline]
    fn payoff_range(&self, s: &Known) -> RangeInclusive<i32> {
        let left = 42 - s.stones;
        let (low, high) = match (s.winning, s.safe) {
            (0, 0) => (-left / 2, -left / 2),
            (0, _) => (-(left - 2).max(0) / 2, (left - 1) / 2),
            _ => ((left + 1) / 2, (left + 1) / 2),
        };
        if s.stones & 1 == 0 { low..=high } else { -high..=-low }
    }
    #[inline]
    fn candidate_moves(&self, s: &Known) -> impl IntoIterator<Item = u8> {
        let cells = if s.winning != 0 {
            s.winning
        } else if s.safe != 0 {
            s.safe
        } else {
            s.at.open()
        };
        let (mut list, mut len) = ([(0u8, 0u8); 7], 0);
        for c in CENTRE_FIRST {
            if cells & column(c) != 0 {
                let made = threats(s.at.mine | cells & column(c), s.at.taken).count_ones() as u8;
                let mut i = len;
                while i > 0 && list[i - 1].1 < made {
                    list[i] = list[i - 1];
                    i -= 1;
                }
                list[i] = (c, made);
                len += 1;
            }
        }
        list.into_iter().take(len).map(|(c, _)| c)
    }
}
