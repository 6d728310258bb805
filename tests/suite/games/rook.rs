//! King and rook against king on a board of 4×4: a real game full of cycles.

use spielbaum::Limits;

use super::safety::{bots, bring_home};
use super::{Rules, Spot, end, max, min};

const KING: u64 = 2;
const ROOK: u64 = 3;
const LONE_KING: u64 = 10;

/// The squares count along the ranks, from a1.
fn position(king: u64, rook: u64, lone_king: u64, is_lone_kings_turn: bool) -> u64 {
    // Tests begin at 0, which so stands for Kc1 Rd1 kc3.
    (king ^ KING)
        | (rook ^ ROOK) << 4
        | (lone_king ^ LONE_KING) << 8
        | u64::from(is_lone_kings_turn) << 12
}

fn touches(a: u64, b: u64) -> bool {
    (a % 4).abs_diff(b % 4) <= 1 && (a / 4).abs_diff(b / 4) <= 1
}

fn rook_reaches(from: u64, to: u64, blockers: &[u64]) -> bool {
    let stride = if from / 4 == to / 4 { 1 } else { 4 };
    let mut between = (from.min(to)..from.max(to)).step_by(stride).skip(1);
    from != to
        && (from / 4 == to / 4 || from % 4 == to % 4)
        && !between.any(|square| blockers.contains(&square))
}

fn spot(state: u64) -> Spot {
    let king = state & 15 ^ KING;
    let rook = state >> 4 & 15 ^ ROOK;
    let lone = state >> 8 & 15 ^ LONE_KING;
    if rook == lone {
        return end(0);
    } else if state >> 12 == 0 {
        let walks = (0..16)
            .filter(|&to| touches(king, to) && !touches(lone, to) && to != king && to != rook);
        let slides =
            (0..16).filter(|&to| rook_reaches(rook, to, &[king, lone]) && to != king && to != lone);
        let moves: Vec<_> = (walks.map(|to| position(to, rook, lone, true)))
            .chain(slides.map(|to| position(king, to, lone, true)))
            .collect();
        return Spot { range: 0..=1, ..max(&moves) };
    }
    let is_attacked = |square| touches(king, square) || rook_reaches(rook, square, &[king]);
    let flights = (0..16).filter(|&to| touches(lone, to) && to != lone && !is_attacked(to));
    let moves: Vec<_> = flights.map(|to| position(king, rook, to, false)).collect();
    if moves.is_empty() {
        end(is_attacked(lone).into())
    } else {
        Spot { range: 0..=1, ..min(&moves) }
    }
}

#[test]
fn the_mate_is_brought_home() {
    let game = Rules::new(spot);
    let mate = game.alpha_beta().search(&0, &Limits::none()).unwrap().score();
    assert_eq!(mate.to_string(), "Max wins by 1 in 9 plies");
    bots(&game).iter_mut().for_each(|bot| bring_home(&game, bot, 1000, 0));
}
