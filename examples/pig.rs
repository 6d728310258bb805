//! A game with dice: Pig. Roll as often as you dare, then hold to bank the pips. A 1 loses them,
//! and the first to 100 wins.

use spielbaum::arena::Match;
use spielbaum::{Error, Expectimax, Game, Limits, Player};

#[derive(Clone, Copy)]
pub(crate) struct Pig;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    /// Of the side to move, and of the other.
    banked: [u8; 2],
    pot: u8,
    to_move: Player,
    is_rolling: bool,
}

pub(crate) const START: Position =
    Position { banked: [0, 0], pot: 0, to_move: Player::Max, is_rolling: true };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Move {
    Roll,
    Hold,
    Pips(u8),
}

impl Game for Pig {
    type State = Position;
    type Move = Move;

    fn to_move(&self, position: &Position) -> Player {
        position.to_move
    }

    // All faces are equally likely, so there is no need for `odds`.
    fn is_chance(&self, position: &Position) -> bool {
        position.is_rolling
    }

    fn moves(&self, position: &Position) -> impl IntoIterator<Item = Move> {
        let faces = (1..=6).map(Move::Pips).filter(|_| position.is_rolling);
        faces.chain([Move::Roll, Move::Hold].into_iter().filter(|_| !position.is_rolling))
    }

    fn play(&self, &position: &Position, mv: &Move) -> Position {
        let Position { banked: [own, other], pot, to_move, .. } = position;
        let pass_the_die =
            |own| Position { banked: [other, own], to_move: to_move.opponent(), ..START };
        match mv {
            Move::Roll => Position { is_rolling: true, ..position },
            Move::Hold => pass_the_die(own + pot),
            Move::Pips(1) => pass_the_die(own),
            Move::Pips(pips) => Position { pot: pot + pips, is_rolling: false, ..position },
        }
    }

    fn payoff(&self, position: &Position) -> Option<i32> {
        (position.banked[0] + position.pot >= 100).then_some(if position.to_move == Player::Max {
            1
        } else {
            -1
        })
    }

    // The tighter this is, the more can be cut at a chance position.
    fn payoff_range(&self, _: &Position) -> std::ops::RangeInclusive<i32> {
        -1..=1
    }
}

/// Predicts the pay-off from the lead, which counts for more as the goal comes nearer.
pub(crate) fn estimate(
    &Position { banked: [own, other], pot, to_move, is_rolling }: &Position,
) -> f64 {
    // Rolling on is worth more than the pot while that is small, and less once it is large.
    let pot = f64::from(pot);
    let rolled_on = 8.0 + 0.6 * pot;
    let own = f64::from(own)
        + if is_rolling { rolled_on.max(pot * 5.0 / 6.0 + 3.3) } else { rolled_on.max(pot) };
    let lead = own - f64::from(other) - 4.0;
    let to_go = 215.0 - own - f64::from(other);
    (0.32 * lead / to_go.sqrt()).tanh() * if to_move == Player::Max { 1.0 } else { -1.0 }
}

pub(crate) fn hold_at_20(position: &Position, _: &[Position]) -> Move {
    if position.pot < 20 { Move::Roll } else { Move::Hold }
}

fn main() -> Result<(), Error> {
    let mut bot = Expectimax::new(Pig, estimate).with_depth(8);
    let results = Match::new(Pig, [START; 1000]).play(
        ("expectimax", |position, _| bot.search(position, &Limits::none())),
        ("hold at 20", hold_at_20),
    )?;
    let text = format!("Expectimax against \"hold at 20\": {results}\n");
    // Unlike `print!`, this does not panic when the reader has gone.
    let _ = std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
    Ok(())
}
