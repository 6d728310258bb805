//! Reads the commands of the Universal Chess Interface.

use std::str::FromStr;
use std::time::Duration;

use cozy_chess::util::parse_uci_move;
use cozy_chess::{Board, Color, Move, Piece, Square};
use spielbaum::{Game, Limits};

use crate::common::input::quoted;
use crate::options::Options;
use crate::rules::{Chess, Position};

/// The words after `position`. Gives every position of the game, the present one last.
pub fn read_position(words: &[&str]) -> Result<Vec<Position>, String> {
    // The word may also stand in the comment of an EPD operation, which ends with `;`.
    let moves_at = words.iter().rposition(|word| *word == "moves" || word.ends_with(';'));
    let moves_at = moves_at.filter(|&at| words[at] == "moves").unwrap_or(words.len());
    let start = match &words[..moves_at] {
        ["startpos"] => Board::default(),
        ["fen", fields @ ..] => read_fen(fields)?,
        _ => {
            return Err(
                "`position` needs `startpos` or `fen` and a board, and then perhaps `moves`"
                    .to_owned(),
            );
        }
    };
    let mut game = vec![Position(start)];
    for word in words.iter().skip(moves_at + 1) {
        let last = &game[game.len() - 1];
        game.push(Chess.play(last, &read_move(&last.0, word)?));
    }
    // A draw by the fifty-move rule has to be claimed, so the game may go on past it.
    if let Some(Position(board)) = game.last_mut() {
        board.set_halfmove_clock(board.halfmove_clock().min(99));
    }
    Ok(game)
}

/// A FEN or an EPD line. Collections of problems and board editors leave the counters out, append
/// operations, and keep rights that the pieces have lost. None of that makes the board unclear.
fn read_fen(fields: &[&str]) -> Result<Board, String> {
    let refuse =
        |reason: &str| format!("{} is not a position: {reason}", quoted(&fields.join(" ")));
    let fields: Vec<_> = fields.iter().map(|field| field.trim_end_matches(';')).collect();
    let [pieces, side, castling, en_passant, ref rest @ ..] = fields[..] else {
        return Err(refuse("it needs the pieces, the side to move, castling and en passant"));
    };
    let clock = match rest.first() {
        Some(word) if word.starts_with(|letter: char| !letter.is_alphabetic()) => {
            number::<u32>("the halfmove clock", word)?.min(100)
        }
        _ => 0,
    };
    let board_with = |castling: &str, en_passant: &str| {
        Board::from_fen(&format!("{pieces} {side} {castling} {en_passant} {clock} 1"), false)
            .map_err(|error| refuse(&error.to_string()))
    };
    let bare = board_with("-", "-")?;
    if !castling.chars().all(|right| "KQkq-".contains(right)) {
        return Err(refuse("the castling rights must be among KQkq, or -"));
    }
    if en_passant != "-" && en_passant.parse::<Square>().is_err() {
        return Err(refuse("the en passant field must be a square, or -"));
    }
    let castling = rights_left(&bare, castling);
    board_with(&castling, en_passant).or_else(|_| board_with(&castling, "-"))
}

/// Those of the `claimed` castling rights whose king and rook are at home, as a field of a FEN.
fn rights_left(board: &Board, claimed: &str) -> String {
    let mut rights = String::new();
    for (right, color, corner) in [
        ('K', Color::White, Square::H1),
        ('Q', Color::White, Square::A1),
        ('k', Color::Black, Square::H8),
        ('q', Color::Black, Square::A8),
    ] {
        if claimed.contains(right)
            && board.king(color) == Square::E1.relative_to(color)
            && board.colored_pieces(color, Piece::Rook).has(corner)
        {
            rights.push(right);
        }
    }
    if rights.is_empty() { "-".to_owned() } else { rights }
}

/// UCI castles by moving the king two squares, where `cozy-chess` moves it onto the rook.
fn read_move(board: &Board, word: &str) -> Result<Move, String> {
    let mv = (4..=5).contains(&word.len()).then(|| parse_uci_move(board, word).ok()).flatten();
    mv.filter(|&mv| board.is_legal(mv))
        .ok_or_else(|| format!("{} is not a legal move in {board}", quoted(word)))
}

pub fn number<T: FromStr>(name: &str, word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{name} needs a whole number, not {}", quoted(word)))
}

/// A `go` command.
#[derive(Clone, Default)]
pub struct Go {
    pub limits: Limits,
    /// The time limit among `limits`.
    pub max_time: Option<Duration>,
    pub depth: Option<u32>,
    /// Look for a mate in so many moves.
    pub mate: Option<u32>,
    pub moves: Option<Vec<Move>>,
    /// No `bestmove` may be sent before `stop`.
    pub is_infinite: bool,
    /// Until `ponderhit`, `limits` do not count and no `bestmove` may be sent.
    pub is_pondering: bool,
}

impl Go {
    /// Reads the words after `go`. The other program waits for a move, so a bad word is passed to
    /// `complain`, and the rest still counts.
    pub fn read(
        words: &[&str],
        board: &Board,
        options: &Options,
        mut complain: impl FnMut(String),
    ) -> Self {
        let mut go = Self::default();
        let mut words = words.iter().copied().peekable();
        let mut clock = None;
        let mut increment = Duration::ZERO;
        let mut moves_to_go = 25;
        let mut move_time = None;
        let is_white = board.side_to_move() == Color::White;
        while let Some(word) = words.next() {
            match word {
                "infinite" => go.is_infinite = true,
                "ponder" => go.is_pondering = true,
                "searchmoves" => {
                    while let Some(word) =
                        words.next_if(|word| word.contains(|c: char| c.is_ascii_digit()))
                    {
                        match read_move(board, word) {
                            Ok(mv) => go.moves.get_or_insert_default().push(mv),
                            Err(reason) => complain(reason),
                        }
                    }
                }
                "wtime" | "btime" | "winc" | "binc" | "movestogo" | "movetime" | "depth"
                | "nodes" | "mate" => {
                    // A clock that has run out is sent as a negative time.
                    let value = number::<i64>(word, words.next().unwrap_or_default());
                    let Ok(value) =
                        value.map(|value| value.max(0).unsigned_abs()).map_err(&mut complain)
                    else {
                        continue;
                    };
                    let time = Duration::from_millis(value);
                    let count = value.try_into().unwrap_or(u32::MAX);
                    match (word, is_white) {
                        ("wtime", true) | ("btime", false) => clock = Some(time),
                        ("winc", true) | ("binc", false) => increment = time,
                        ("movestogo", _) if count > 0 => moves_to_go = count.min(40),
                        ("movetime", _) => move_time = Some(time),
                        ("depth", _) => go.depth = Some(count.max(1)),
                        ("nodes", _) => go.limits = go.limits.with_nodes(value),
                        ("mate", _) => go.mate = Some(count),
                        _ => {}
                    }
                }
                _ => complain(format!("`go` does not take {}", quoted(word))),
            }
        }
        if move_time.is_some() {
            go.max_time = move_time;
        } else if let Some(clock) = clock {
            // Aim at an even share, allow three times that, and never use most of what is left.
            let overhead = Duration::from_millis(options.overhead);
            let most = clock.saturating_sub(overhead).max(clock / 4) / 4 * 3;
            let share = clock / moves_to_go + increment / 4 * 3;
            // Pondering wins time back, so a bot that may ponder can spend a quarter more.
            let share = if options.may_ponder { share / 4 * 5 } else { share }.min(most);
            go.limits = go.limits.with_soft_time(share);
            go.max_time = Some((3 * share).min(most));
        }
        if let Some(time) = go.max_time {
            go.limits = go.limits.with_time(time);
        }
        go
    }

    pub fn holds_its_move(&self) -> bool {
        self.is_infinite || self.is_pondering
    }

    /// Whether only `stop` is sure to end it.
    pub fn needs_stop(&self) -> bool {
        self.holds_its_move()
            || (self.limits == Limits::none() && self.depth.is_none() && self.mate.is_none())
    }
}
