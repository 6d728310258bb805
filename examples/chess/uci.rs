//! Reads the commands of the Universal Chess Interface.

use std::str::FromStr;
use std::time::Duration;

use cozy_chess::util::parse_uci_move;
use cozy_chess::{Board, Color, Move};
use spielbaum::{Game, Limits};

use crate::common::input::quoted;
use crate::rules::{Chess, Position};

/// What a move loses on its way to the other program's clock.
const OVERHEAD: Duration = Duration::from_millis(20);

/// The words after `position`. Gives every position of the game, the present one last.
pub fn read_position(words: &[&str]) -> Result<Vec<Position>, String> {
    let mut parts = words.splitn(2, |word| *word == "moves");
    let start = match parts.next().unwrap_or_default() {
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
    for word in parts.next().unwrap_or_default() {
        let last = &game[game.len() - 1];
        game.push(Chess.play(last, &read_move(&last.0, word)?));
    }
    // A draw by the fifty-move rule has to be claimed, so the game may go on past it.
    if let Some(Position(board)) = game.last_mut() {
        board.set_halfmove_clock(board.halfmove_clock().min(99));
    }
    Ok(game)
}

/// Collections of problems leave the two counters out, or have values that the board does not take.
fn read_fen(fields: &[&str]) -> Result<Board, String> {
    let (board, counters) = fields.split_at(fields.len().min(4));
    let clock = counters.first().map_or(Ok(0), |word| number::<u32>("the halfmove clock", word))?;
    Board::from_fen(&format!("{} {} 1", board.join(" "), clock.min(100)), false)
        .map_err(|error| format!("{} is not a position: {error}", quoted(&fields.join(" "))))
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
#[derive(Default)]
pub struct Go {
    pub limits: Limits,
    pub depth: Option<u32>,
    /// Stop at a mate in so many moves.
    pub mate: Option<u32>,
    pub moves: Option<Vec<Move>>,
    /// No `bestmove` may be sent before `stop`.
    pub is_infinite: bool,
}

impl Go {
    /// Reads the words after `go`. The other program waits for a move, so a bad word is passed to
    /// `complain`, and the rest still counts.
    pub fn read(words: &[&str], board: &Board, mut complain: impl FnMut(String)) -> Self {
        let mut go = Self::default();
        let mut words = words.iter().copied().peekable();
        let mut clock = None;
        let mut increment = Duration::ZERO;
        let mut moves_to_go = 25;
        let mut move_time = None;
        let is_white = board.side_to_move() == Color::White;
        while let Some(word) = words.next() {
            match word {
                "infinite" | "ponder" => go.is_infinite = true,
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
        if let Some(time) = move_time {
            go.limits = go.limits.with_time(time);
        } else if let Some(clock) = clock {
            // Aim at an even share, allow three times that, and never use most of what is left.
            let most = clock.saturating_sub(OVERHEAD).max(clock / 4) / 4 * 3;
            let share = (clock / moves_to_go + increment / 4 * 3).min(most);
            go.limits = go.limits.with_soft_time(share).with_time((3 * share).min(most));
        }
        go
    }

    /// Whether only `stop` is sure to end it.
    pub fn needs_stop(&self) -> bool {
        self.is_infinite
            || (self.limits == Limits::none() && self.depth.is_none() && self.mate.is_none())
    }
}
