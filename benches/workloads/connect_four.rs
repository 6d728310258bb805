//! A plain bitboard Connect Four: all legal moves, the middle first, and one estimate for both
//! engines. Columns have seven bits, of which the top one stays empty.

use std::time::Duration;

use minimax::{IterativeOptions, IterativeSearch, Strategy, Winner};
use spielbaum::{AlphaBeta, Game, Limits, Player};

const BOTTOM: u64 = 0x0408_1020_4081;
const BOARD: u64 = BOTTOM * 0x3f;
const MIDDLE: u64 = 0x3f << 21;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Board {
    /// The stones of the side to move.
    own: u64,
    taken: u64,
    stones: u8,
}

impl Board {
    fn columns(self) -> impl Iterator<Item = u8> {
        [3, 2, 4, 1, 5, 0, 6]
            .into_iter()
            .filter(move |column| self.taken >> (7 * column + 5) & 1 == 0)
    }

    fn with_stone_in(self, column: u8) -> Self {
        let taken = self.taken | (self.taken + (1 << (7 * column)));
        Self { own: self.own ^ self.taken, taken, stones: self.stones + 1 }
    }

    fn is_lost(self) -> bool {
        let other = self.own ^ self.taken;
        [1, 6, 7, 8]
            .into_iter()
            .map(|step| (other & other >> step, 2 * step))
            .any(|(pairs, step)| pairs & pairs >> step != 0)
    }

    /// For the side to move: free cells that would complete a line, and stones in the middle.
    fn estimate(self) -> i32 {
        let worth = |stones: u64| {
            let mut threats = stones << 1 & stones << 2 & stones << 3;
            for step in [6, 7, 8] {
                let (before, after) = (stones << step, stones >> step);
                threats |= before & before << step & (stones << (3 * step) | after);
                threats |= after & after >> step & (stones >> (3 * step) | before);
            }
            (4 * (threats & BOARD & !self.taken).count_ones() + (stones & MIDDLE).count_ones())
                as i32
        };
        worth(self.own) - worth(self.own ^ self.taken)
    }

    fn for_max(self, value: i32) -> i32 {
        if self.stones.is_multiple_of(2) { value } else { -value }
    }
}

/// The 49 positions after two plies.
pub fn openings() -> Vec<Board> {
    (0..49)
        .map(|index| Board::default().with_stone_in(index / 7).with_stone_in(index % 7))
        .collect()
}

pub struct Plain;

impl Game for Plain {
    type State = Board;
    type Move = u8;

    fn to_move(&self, board: &Board) -> Player {
        if board.stones.is_multiple_of(2) { Player::Max } else { Player::Min }
    }

    fn moves(&self, board: &Board) -> impl IntoIterator<Item = u8> {
        board.columns()
    }

    fn play(&self, board: &Board, &column: &u8) -> Board {
        board.with_stone_in(column)
    }

    fn payoff(&self, board: &Board) -> Option<i32> {
        if board.is_lost() { Some(board.for_max(-1)) } else { (board.stones == 42).then_some(0) }
    }

    fn payoff_range(&self, _: &Board) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
}

impl minimax::Game for Plain {
    type S = Board;
    type M = u8;

    fn generate_moves(board: &Board, moves: &mut Vec<u8>) -> Option<Winner> {
        let winner = Self::get_winner(board);
        if winner.is_none() {
            moves.extend(board.columns());
        }
        winner
    }

    fn apply(board: &mut Board, column: u8) -> Option<Board> {
        Some(board.with_stone_in(column))
    }

    fn get_winner(board: &Board) -> Option<Winner> {
        if board.is_lost() {
            Some(Winner::PlayerJustMoved)
        } else {
            (board.stones == 42).then_some(Winner::Draw)
        }
    }

    /// The peer uses the bits as they come, so they have to be mixed here.
    fn zobrist_hash(board: &Board) -> u64 {
        let product = u128::from(board.own + board.taken + BOTTOM) * 0x9e37_79b9_7f4a_7c15;
        (product as u64).swap_bytes() ^ (product >> 64) as u64
    }

    fn table_index(column: u8) -> u16 {
        column.into()
    }

    fn max_table_index() -> u16 {
        6
    }
}

impl minimax::Evaluator for Plain {
    type G = Self;

    fn evaluate(&self, board: &Board) -> minimax::Evaluation {
        board.estimate() as i16
    }
}

pub fn engine() -> AlphaBeta<Plain, impl Fn(&Board) -> i32> {
    AlphaBeta::new(Plain, |board: &Board| board.for_max(board.estimate()))
}

/// The score of a new engine at this depth, or `None` for a forced win.
pub fn alpha_beta(board: Board, depth: u8) -> Option<i32> {
    let score = engine()
        .with_depth(depth.into())
        .search(&board, &crate::workloads::LIMITS)
        .unwrap()
        .score();
    score.winner().is_none().then_some(score.value())
}

pub fn peer(board: Board, depth: u8, options: IterativeOptions) -> Option<i32> {
    let mut peer = IterativeSearch::new(Plain, options);
    peer.set_max_depth(depth);
    peer.choose_move(&board);
    Some(board.for_max(peer.root_value().into())).filter(|value| value.abs() < 10_000)
}

/// The peer's fastest settings that we found for this work.
pub fn tuned_peer_options() -> IterativeOptions {
    IterativeOptions::new().with_double_step_increment()
}

/// The points (1, ½ or 0) that `AlphaBeta` wins against the peer, playing `side`.
pub fn play_match(
    mut board: Board,
    side: Player,
    time: Duration,
    options: IterativeOptions,
) -> f64 {
    let (mut ours, mut peer) = (engine(), IterativeSearch::new(Plain, options));
    peer.set_timeout(time);
    loop {
        if let Some(payoff) = Plain.payoff(&board) {
            return f64::from(1 + if side == Player::Max { payoff } else { -payoff }) / 2.0;
        }
        let column = if Plain.to_move(&board) == side {
            ours.search(&board, &Limits::none().with_time(time)).unwrap().best_move().copied()
        } else {
            // It has no move if its first pass was cut short.
            peer.choose_move(&board).or(board.columns().next())
        };
        board = board.with_stone_in(column.unwrap());
    }
}
