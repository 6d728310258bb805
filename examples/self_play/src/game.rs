//! Connect Four, and how the network sees it.

use std::fmt;
use std::ops::RangeInclusive;

use spielbaum::{Game, Player};

/// The network has an input for each cell and side, and an output for each move.
pub const INPUTS: usize = 2 * 42;
pub const MOVES: usize = 7;

/// Seven bits a column, from the bottom up. The top one stays empty, so no line runs on into the
/// next.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Board {
    /// The stones of the side to move, and of the other.
    own: u64,
    other: u64,
}

#[derive(Clone, Copy)]
pub struct ConnectFour;

impl Game for ConnectFour {
    type State = Board;
    /// A column, which is also its place among the network's outputs.
    type Move = usize;

    fn to_move(&self, board: &Board) -> Player {
        if board.own.count_ones() == board.other.count_ones() { Player::Max } else { Player::Min }
    }

    fn moves(&self, board: &Board) -> impl IntoIterator<Item = usize> {
        [3, 2, 4, 1, 5, 0, 6]
            .into_iter()
            .filter(|column| (board.own | board.other) >> (7 * column + 5) & 1 == 0)
    }

    fn play(&self, board: &Board, column: &usize) -> Board {
        let cell = ((board.own | board.other) + (1 << (7 * column))) & 0x3f << (7 * column);
        Board { own: board.other, other: board.own | cell }
    }

    fn payoff(&self, board: &Board) -> Option<i32> {
        let has_four = |step: u32| {
            let pairs = board.other & board.other >> step;
            pairs & pairs >> (2 * step) != 0
        };
        if [1, 6, 7, 8].into_iter().any(has_four) {
            return Some(-board.sign() as i32);
        }
        ((board.own | board.other).count_ones() == 42).then_some(0)
    }

    fn payoff_range(&self, _: &Board) -> RangeInclusive<i32> {
        -1..=1
    }
}

impl Board {
    /// The network sees all from the side to move, and the engines from Max's. This turns one into
    /// the other.
    pub fn sign(&self) -> f32 {
        if ConnectFour.to_move(self) == Player::Max { 1.0 } else { -1.0 }
    }

    pub fn inputs(&self) -> [f32; INPUTS] {
        std::array::from_fn(|input| {
            let cell = input % 42;
            ([self.own, self.other][input / 42] >> (cell + cell / 6) & 1) as f32
        })
    }

    /// The same position in a mirror, with its `policy`: a second example for nothing.
    pub fn mirrored(&self, mut policy: [f32; MOVES]) -> (Self, [f32; MOVES]) {
        let mirror = |stones: u64| {
            (0..7).map(|column| (stones >> (7 * column) & 0x3f) << (42 - 7 * column)).sum()
        };
        policy.reverse();
        (Self { own: mirror(self.own), other: mirror(self.other) }, policy)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [crosses, noughts] =
            if self.sign() > 0.0 { [self.own, self.other] } else { [self.other, self.own] };
        for row in (0..6).rev() {
            let stone = |cell: u32| {
                [" .", " X", " O"][((crosses >> cell & 1) + 2 * (noughts >> cell & 1)) as usize]
            };
            writeln!(f, "{}", (0..7).map(|column| stone(7 * column + row)).collect::<String>())?;
        }
        write!(f, " 1 2 3 4 5 6 7")
    }
}
