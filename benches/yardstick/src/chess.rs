//! Chess as a `Game`, with every hint.
use cozy_chess::{Board, Color, Move};
use spielbaum::{AlphaBeta, Game, Player, arena};
use std::time::Duration;

use crate::chess_by_hand::Hand;
use crate::chess_rules::{QUIESCENCE, captures, evaluate, ordered, played};

/// The fifty-move counter decides the result, so it is part of the position.
#[derive(Clone)]
pub struct Position(pub Board);
impl Position {
    fn key(&self) -> (u64, u8) {
        (self.0.hash(), self.0.halfmove_clock())
    }
}
impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}
impl Eq for Position {}
impl std::hash::Hash for Position {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher)
    }
}

#[derive(Clone, Copy)]
pub struct Chess;
impl Game for Chess {
    type State = Position;
    type Move = Move;
    fn to_move(&self, p: &Position) -> Player {
        if p.0.side_to_move() == Color::White { Player::Max } else { Player::Min }
    }
    fn moves(&self, p: &Position) -> impl IntoIterator<Item = Move> {
        ordered(&p.0)
    }
    fn play(&self, p: &Position, &mv: &Move) -> Position {
        Position(played(&p.0, mv))
    }
    fn payoff(&self, p: &Position) -> Option<i32> {
        if p.0.generate_moves(|_| true) {
            return (p.0.halfmove_clock() >= 100).then_some(0);
        }
        Some(i32::from(self.is_threatened(p)) * if self.to_move(p) == Player::Max { -1 } else { 1 })
    }
    fn payoff_range(&self, _: &Position) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
    fn noisy_moves(&self, p: &Position) -> impl IntoIterator<Item = Move> {
        captures(&p.0)
    }
    fn is_threatened(&self, p: &Position) -> bool {
        !p.0.checkers().is_empty()
    }
    fn repetition_key(&self, p: &Position) -> Option<u64> {
        Some(p.0.hash())
    }
}

pub fn engine() -> AlphaBeta<Chess, impl Fn(&Position) -> i32> {
    let engine = AlphaBeta::new(Chess, |p: &Position| evaluate(&p.0)).with_quiescence(QUIESCENCE);
    engine.with_table_size(16 << 20).with_repetition_limit(3).with_futility_margin(80)
}

/// Positions after six random plies in which neither side is half a pawn ahead.
pub fn level_openings(count: usize) -> Vec<Position> {
    let mut judge = Hand::default();
    let is_level = |p: &Position| judge.search(&p.0, &[], 5, Duration::from_secs(9)).1.abs() < 50;
    let all = arena::openings(Chess, &Position(Board::default()), 6, 10 * count, crate::seed());
    all.into_iter().filter(is_level).take(count).collect()
}
