//! How good a position looks for White, in hundredths of a pawn: material and where it stands,
//! blended from the middle game into the ending as pieces come off.

use cozy_chess::{Color, Piece};

use super::rules::Position;

/// What one quiet move seldom gains.
pub const FUTILITY_MARGIN: i32 = 80;

/// How much each kind of piece makes a position a middle game, which all of them together do.
const PHASE: [i32; 6] = [0, 1, 1, 2, 4, 0];
const FULL_PHASE: i32 = 24;

/// The worth in the middle game and in the ending, by piece and by square as White sees it.
static WORTH: [[(i32, i32); 64]; 6] = {
    let mut table = [[(0, 0); 64]; 6];
    let mut at = 0;
    while at < 6 * 64 {
        table[at / 64][at % 64] = worth(Piece::ALL[at / 64], at as i32 % 8, at as i32 % 64 / 8);
        at += 1;
    }
    table
};

const fn worth(piece: Piece, file: i32, rank: i32) -> (i32, i32) {
    let inward = if file < 4 { file } else { 7 - file };
    let centre = inward + if rank < 4 { rank } else { 7 - rank };
    let is_home = (rank == 0) as i32;
    let is_seventh = (rank == 6) as i32;
    match piece {
        Piece::Pawn => (95 + (rank - 1) * (1 + inward * inward), 95 + 3 * rank * rank),
        Piece::Knight => (280 + 11 * centre, 285 + 9 * centre),
        Piece::Bishop => (322 + 4 * centre - 10 * is_home, 320 + 4 * centre),
        Piece::Rook => (500 + 3 * inward + 18 * is_seventh, 500 + 10 * is_seventh),
        Piece::Queen => (897 + centre, 888 + 5 * centre),
        Piece::King => ([20, 30, 8, -5][inward as usize] - 22 * rank, 11 * centre - 35),
    }
}

pub fn estimate(Position(board): &Position) -> i32 {
    let mut middle = 0;
    let mut ending = 0;
    let mut phase = 0;
    for piece in Piece::ALL {
        phase += PHASE[piece as usize] * board.pieces(piece).len() as i32;
        for (color, sign) in [(Color::White, 1), (Color::Black, -1)] {
            for square in board.colored_pieces(color, piece) {
                let worth = WORTH[piece as usize][square.relative_to(color) as usize];
                middle += sign * worth.0;
                ending += sign * worth.1;
            }
        }
    }
    // A lone knight or bishop cannot mate.
    if phase <= 1 && board.pieces(Piece::Pawn).is_empty() {
        return 0;
    }
    let phase = phase.min(FULL_PHASE);
    (middle * phase + ending * (FULL_PHASE - phase)) / FULL_PHASE
}
