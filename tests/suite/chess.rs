//! Someone else's game plugs in: chess, by the `cozy-chess` crate.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use cozy_chess::{Board, Color, Move};
use spielbaum::{AlphaBeta, Game, Limits, Player, Zero, check};

struct Chess;

/// The board without its move counters, which have no bearing on a short mate.
#[derive(Clone)]
struct Position(Board);

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.0.hash() == other.0.hash() && self.0.same_position(&other.0)
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.hash());
    }
}

impl Game for Chess {
    type State = Position;
    type Move = Move;

    fn to_move(&self, position: &Position) -> Player {
        if position.0.side_to_move() == Color::White { Player::Max } else { Player::Min }
    }

    fn moves(&self, position: &Position) -> impl IntoIterator<Item = Move> {
        let mut moves = Vec::new();
        position.0.generate_moves(|of_one_piece| {
            moves.extend(of_one_piece);
            false
        });
        moves
    }

    fn play(&self, position: &Position, &mv: &Move) -> Position {
        let mut board = position.0.clone();
        board.play_unchecked(mv);
        Position(board)
    }

    fn payoff(&self, position: &Position) -> Option<i32> {
        let mated = if self.to_move(position) == Player::Max { -1 } else { 1 };
        (!position.0.generate_moves(|_| true)).then_some(if position.0.checkers().is_empty() {
            0
        } else {
            mated
        })
    }

    fn payoff_range(&self, _: &Position) -> RangeInclusive<i32> {
        -1..=1
    }
}

#[test]
fn the_rules_pass_perft() {
    assert_eq!(check::perft(Chess, &Position(Board::default()), 4), 197_281);
}

#[test]
#[ignore = "needs SPIELBAUM_DATA"]
fn mates_come_at_the_exact_distance() {
    let mut engine = AlphaBeta::new(Chess, Zero);
    for (file, distances) in
        [("chess/matetrack_1to5.epd", 1..=3), ("chess/matedtrack_1to4.epd", -2..=-1)]
    {
        let mut tested = 0;
        for words in crate::data(file) {
            let mate: i32 = words[5].trim_matches(['#', ';']).parse().unwrap();
            if distances.contains(&mate) {
                let position = Position(format!("{} 0 1", words[..4].join(" ")).parse().unwrap());
                let mover = Chess.to_move(&position);
                let (winner, plies) =
                    if mate > 0 { (mover, 2 * mate - 1) } else { (mover.opponent(), -2 * mate) };
                let decision = engine.search(&position, &Limits::none()).unwrap();
                assert_eq!(
                    (decision.score().winner(), decision.score().plies()),
                    (Some(winner), Some(plies as u32)),
                    "{words:?}"
                );
                assert!(decision.is_exact() && decision.line().len() == plies as usize);
                tested += 1;
            }
        }
        assert!(tested >= 10, "only {tested} positions in {file}");
    }
}
