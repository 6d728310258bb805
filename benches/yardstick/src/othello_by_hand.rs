//! A hand-written Othello solver: PVS with a table above 7 empties, and the same move order.
use crate::othello_rules::{Board, PASS, mobility, squares};

#[derive(Clone, Copy, Default)]
struct Entry {
    own: u64,
    other: u64,
    lower: i8,
    upper: i8,
    best: u8,
}

pub struct Hand(Vec<Entry>);

/// Plain alpha-beta, for the last few empties.
pub fn shallow(b: &Board, mut alpha: i32, beta: i32) -> i32 {
    if b.empties() == 0 {
        return b.margin();
    }
    let legal = mobility(b.own, b.other);
    if legal == 0 {
        return if mobility(b.other, b.own) == 0 {
            b.margin()
        } else {
            -shallow(&b.played(PASS), -beta, -alpha)
        };
    }
    let mut best = -64;
    let mut cuts = |square| {
        best = best.max(-shallow(&b.played(square), -beta, -alpha));
        alpha = alpha.max(best);
        best >= beta
    };
    let _ = if b.empties() <= 2 {
        squares(legal).any(&mut cuts)
    } else {
        b.ordered(legal).into_iter().any(&mut cuts)
    };
    best
}

impl Hand {
    pub fn new(bits: u32) -> Self {
        Self(vec![Entry::default(); 1 << bits])
    }

    /// The margin for the mover.
    pub fn solve(&mut self, b: &Board, mut alpha: i32, beta: i32) -> i32 {
        let legal = mobility(b.own, b.other);
        if b.empties() <= 7 {
            return shallow(b, alpha, beta);
        } else if legal == 0 {
            return if mobility(b.other, b.own) == 0 {
                b.margin()
            } else {
                -self.solve(&b.played(PASS), -beta, -alpha)
            };
        }
        let hash = (b.own.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) ^ b.other)
            .wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        let slot = (hash >> (64 - self.0.len().ilog2())) as usize;
        let mut entry = self.0[slot];
        if (entry.own, entry.other) != (b.own, b.other) {
            entry = Entry { own: b.own, other: b.other, lower: -64, upper: 64, best: PASS };
        }
        if i32::from(entry.lower) >= beta || entry.lower == entry.upper {
            return entry.lower.into();
        } else if i32::from(entry.upper) <= alpha {
            return entry.upper.into();
        }
        let mut moves = b.ordered(legal);
        if let Some(at) = moves.iter().position(|&square| square == entry.best) {
            moves[..=at].rotate_right(1);
        }
        let (first_alpha, mut best) = (alpha, -65);
        for (i, square) in moves.into_iter().enumerate() {
            let next = b.played(square);
            let mut score = -self.solve(&next, if i == 0 { -beta } else { -alpha - 1 }, -alpha);
            if i > 0 && alpha < score && score < beta {
                score = -self.solve(&next, -beta, -score);
            }
            best = best.max(score);
            if score > alpha {
                (alpha, entry.best) = (score, square);
            }
            if best >= beta {
                break;
            }
        }
        if best > first_alpha {
            entry.lower = best as i8;
        }
        if best < beta {
            entry.upper = best as i8;
        }
        self.0[slot] = entry;
        best
    }
}
