//! The estimate and the move order that both chess engines share.
use arrayvec::ArrayVec;
use cozy_chess::{BitBoard, Board, Color, Move, Piece};

pub const VALUE: [i32; 6] = [100, 320, 330, 500, 900, 0];
pub const QUIESCENCE: u32 = 16;

/// Middle game and ending, by piece and by square as White sees it.
static TABLES: [[(i32, i32); 64]; 6] = {
    let mut tables = [[(0, 0); 64]; 6];
    let mut square = 0;
    while square < 64 {
        let (file, rank) = (square as i32 % 8, square as i32 / 8);
        let f = if file < 4 { file } else { 7 - file };
        let centre = f + if rank < 4 { rank } else { 7 - rank };
        let home = (rank == 0) as i32;
        let bonus = [
            ((rank - 1) * (1 + f * f) - 5, rank * rank * 3 - 5),
            (centre * 11 - 40, centre * 9 - 35),
            (centre * 4 - 8 - 10 * home, centre * 4 - 10),
            (f * 3 + 18 * (rank == 6) as i32, 10 * (rank == 6) as i32),
            (centre - 3, centre * 5 - 12),
            ([20, 30, 8, -5][f as usize] - rank * 22, centre * 11 - 35),
        ];
        let mut piece = 0;
        while piece < 6 {
            tables[piece][square] = (VALUE[piece] + bonus[piece].0, VALUE[piece] + bonus[piece].1);
            piece += 1;
        }
        square += 1;
    }
    tables
};

/// Tapered material and piece-square tables, for White.
pub fn evaluate(board: &Board) -> i32 {
    let (mut middle, mut end, mut phase) = (0, 0, 0);
    for piece in Piece::ALL {
        phase += [0, 1, 1, 2, 4, 0][piece as usize] * board.pieces(piece).len() as i32;
        for (color, sign, flip) in [(Color::White, 1, 0), (Color::Black, -1, 56)] {
            for square in board.colored_pieces(color, piece) {
                let (m, e) = TABLES[piece as usize][square as usize ^ flip];
                (middle, end) = (middle + sign * m, end + sign * e);
            }
        }
    }
    let phase = phase.min(24);
    (middle * phase + end * (24 - phase)) / 24
}

pub fn for_mover(board: &Board) -> i32 {
    if board.side_to_move() == Color::White { evaluate(board) } else { -evaluate(board) }
}

pub type Moves = ArrayVec<Move, 218>;

pub fn is_capture(board: &Board, mv: Move) -> bool {
    board.colors(!board.side_to_move()).has(mv.to)
}

/// Captures, the most valuable victim first and then the least valuable attacker.
pub fn captures(board: &Board) -> Moves {
    let mut moves = Moves::new();
    push_moves(board, board.colors(!board.side_to_move()), &mut moves);
    moves.sort_by_key(|mv| {
        board.piece_on(mv.from).unwrap() as i32 - 8 * board.piece_on(mv.to).unwrap() as i32
    });
    moves
}

/// [`captures`], then the rest.
pub fn ordered(board: &Board) -> Moves {
    let mut moves = captures(board);
    push_moves(board, !board.colors(!board.side_to_move()), &mut moves);
    moves
}

fn push_moves(board: &Board, targets: BitBoard, moves: &mut Moves) {
    board.generate_moves(|mut of_piece| {
        of_piece.to &= targets;
        moves.extend(of_piece);
        false
    });
}

#[inline]
pub fn played(board: &Board, mv: Move) -> Board {
    let mut next = board.clone();
    next.play_unchecked(mv);
    next
}
