//! Hex on 9×9, for both crates.
use minimax::Winner;
use spielbaum::{Game, Player};

/// Nine rows of ten bits. Max joins top and bottom.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board(pub [u128; 2]);
const TOP: u128 = 0x1ff;
const LEFT: u128 = {
    let (mut m, mut i) = (0, 0);
    while i < 9 {
        m |= 1 << (10 * i);
        i += 1
    }
    m
};
const ALL: u128 = TOP * LEFT;
const EDGES: [(u128, u128); 2] = [(TOP, TOP << 80), (LEFT, LEFT << 8)];
fn near(s: u128) -> u128 {
    (s | s << 1 | s >> 1 | s << 10 | s >> 10 | s << 9 | s >> 9) & ALL
}
fn flood(mut from: u128, through: u128) -> u128 {
    loop {
        let more = from | near(from) & through;
        if more == from {
            return from;
        }
        from = more;
    }
}
pub fn joins(stones: u128, side: usize) -> bool {
    flood(stones & EDGES[side].0, stones) & EDGES[side].1 != 0
}
pub fn cells(mut set: u128) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let c = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        c
    })
}
impl Board {
    pub fn mover(&self) -> usize {
        (self.0[0] | self.0[1]).count_ones() as usize % 2
    }
    pub fn free(&self) -> u128 {
        ALL & !self.0[0] & !self.0[1]
    }
    pub fn with(mut self, cell: u8) -> Self {
        self.0[self.mover()] |= 1 << cell;
        self
    }
    pub fn is_over(&self) -> bool {
        joins(self.0[1 - self.mover()], 1 - self.mover())
    }
}
const CENTRE: u128 = 0x1f << 22 | 0x1f << 32 | 0x1f << 42 | 0x1f << 52 | 0x1f << 62;
#[derive(Clone, Copy)]
pub struct Hex;
impl Game for Hex {
    type State = Board;
    type Move = u8;
    fn to_move(&self, b: &Board) -> Player {
        [Player::Max, Player::Min][b.mover()]
    }
    fn moves(&self, b: &Board) -> impl IntoIterator<Item = u8> {
        cells(b.free() & CENTRE).chain(cells(b.free() & !CENTRE))
    }
    fn play(&self, b: &Board, &cell: &u8) -> Board {
        b.with(cell)
    }
    fn payoff(&self, b: &Board) -> Option<i32> {
        b.is_over().then(|| [-1, 1][b.mover()])
    }
    fn payoff_range(&self, _: &Board) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
}
impl minimax::Game for Hex {
    type S = Board;
    type M = u8;
    fn generate_moves(b: &Board, moves: &mut Vec<u8>) -> Option<Winner> {
        Self::get_winner(b).or_else(|| {
            moves.extend(cells(b.free()));
            None
        })
    }
    fn apply(b: &mut Board, cell: u8) -> Option<Board> {
        Some(b.with(cell))
    }
    fn get_winner(b: &Board) -> Option<Winner> {
        b.is_over().then_some(Winner::PlayerJustMoved)
    }
}

pub fn peer() -> minimax::MonteCarloTreeSearch<Hex> {
    minimax::MonteCarloTreeSearch::new(
        minimax::MCTSOptions::default().with_num_threads(1).with_rollouts_before_expanding(5),
    )
}
