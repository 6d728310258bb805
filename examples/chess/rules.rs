//! Chess as a `Game`. The board and its moves come from `cozy-chess`; the rest is what a bot needs
//! to be told. White is Max.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use arrayvec::ArrayVec;
use cozy_chess::{BitBoard, Board, Color, Move, Piece, Rank, Square, get_pawn_attacks};
use spielbaum::{Game, Player};

/// The fifty-move counter can decide the result, so it is part of the position.
#[derive(Clone, Default)]
pub struct Position(pub Board);

impl Position {
    /// The board's hash, which counts an en-passant square only if it can be used, as the
    /// repetition rule does.
    fn placement(&self) -> u64 {
        let board = &self.0;
        let side = self.0.side_to_move();
        let can_take = board.en_passant().is_some_and(|file| {
            let to = Square::new(file, Rank::Sixth.relative_to(side));
            let pawns = get_pawn_attacks(to, !side) & board.colored_pieces(side, Piece::Pawn);
            pawns.into_iter().any(|from| board.is_legal(Move { from, to, promotion: None }))
        });
        if can_take { board.hash() } else { board.hash_without_ep() }
    }

    fn identity(&self) -> (u64, u8) {
        (self.placement(), self.0.halfmove_clock())
    }

    /// The moves of the side to move, each piece's limited to the squares that `targets` gives.
    fn moves_to(&self, targets: impl Fn(Piece) -> BitBoard) -> ArrayVec<Move, 256> {
        let mut moves = ArrayVec::new();
        self.0.generate_moves(|mut of_piece| {
            of_piece.to &= targets(of_piece.piece);
            moves.extend(of_piece.into_iter().take(moves.remaining_capacity()));
            false
        });
        moves
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

#[derive(Clone, Copy)]
pub struct Chess;

impl Game for Chess {
    type State = Position;
    type Move = Move;

    fn to_move(&self, position: &Position) -> Player {
        if position.0.side_to_move() == Color::White { Player::Max } else { Player::Min }
    }

    fn moves(&self, position: &Position) -> impl IntoIterator<Item = Move> {
        position.moves_to(|_| BitBoard::FULL)
    }

    fn play(&self, position: &Position, &mv: &Move) -> Position {
        let mut next = position.clone();
        next.0.play_unchecked(mv);
        next
    }

    fn payoff(&self, position: &Position) -> Option<i32> {
        if position.0.generate_moves(|_| true) {
            return (position.0.halfmove_clock() >= 100).then_some(0);
        }
        let mated = if self.to_move(position) == Player::Max { -1 } else { 1 };
        Some(if self.is_threatened(position) { mated } else { 0 })
    }

    fn payoff_range(&self, _: &Position) -> RangeInclusive<i32> {
        -1..=1
    }

    /// Captures and new queens: the largest gain first, and then the least valuable attacker.
    fn noisy_moves(&self, position: &Position) -> impl IntoIterator<Item = Move> {
        let board = &position.0;
        let side = position.0.side_to_move();
        let enemies = board.colors(!side);
        let last_rank = Rank::Eighth.relative_to(side).bitboard();
        let mut moves = position
            .moves_to(|piece| if piece == Piece::Pawn { enemies | last_rank } else { enemies });
        moves.retain(|mv| mv.promotion.is_none_or(|piece| piece == Piece::Queen));
        let worth = |piece: Option<Piece>| piece.map_or(0, |piece| 1 + piece as i32);
        moves.sort_by_key(|mv| {
            worth(board.piece_on(mv.from))
                - 8 * (worth(board.piece_on(mv.to)) + worth(mv.promotion))
        });
        moves
    }

    fn is_threatened(&self, position: &Position) -> bool {
        !position.0.checkers().is_empty()
    }

    fn repetition_key(&self, position: &Position) -> Option<u64> {
        Some(position.placement())
    }
}
