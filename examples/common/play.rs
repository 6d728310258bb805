//! A game in the terminal, between a person and the engine.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal, Read, Write};

use spielbaum::{AlphaBeta, Game, Heuristic, Limits, Player, Score, Strength};

use super::cli::Fallible;
use crate::say;

/// What it takes, beside the rules, to play a game in a terminal.
pub trait Playable: Game<Move: Copy> {
    /// The names of Max and of Min.
    const SIDES: [&str; 2];
    /// What a person types to move, as in "Type a cell's number".
    const MOVE_WORD: &str;

    fn draw(&self, state: &Self::State) -> String;
    fn name_of(&self, mv: Self::Move) -> String;
    /// The legal move that `word` names, or why there is none.
    fn read_move(&self, state: &Self::State, word: &str) -> Result<Self::Move, String>;

    fn side(player: Player) -> &'static str {
        Self::SIDES[usize::from(player == Player::Min)]
    }

    /// The words for a win's margin, in a game that is played for one.
    fn margin(_payoff: i32) -> String {
        String::new()
    }

    fn describe(score: Score, is_exact: bool) -> String {
        match score.winner().zip(score.plies()) {
            Some((winner, plies)) => {
                let unit = if plies == 1 { "ply" } else { "plies" };
                format!(
                    "{} wins{} in {plies} {unit}",
                    Self::side(winner),
                    Self::margin(score.value())
                )
            }
            None if is_exact => "0, a draw".to_owned(),
            None => format!("{score} for {}, by the estimate", Self::side(Player::Max)),
        }
    }
}

/// The values of `--play`, for games whose sides have no names of their own.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Turns {
    First,
    Second,
    /// Watch the engine play itself
    None,
}

impl Turns {
    pub fn player(self) -> Option<Player> {
        match self {
            Self::First => Some(Player::Max),
            Self::Second => Some(Player::Min),
            Self::None => None,
        }
    }
}

pub struct Match<G: Game, H> {
    /// It also gives the hints.
    pub engine: AlphaBeta<G, H>,
    pub limits: Limits,
    /// An engine and a way to pick from its analysis, to play with instead of the best move.
    pub handicap: Option<(AlphaBeta<G, H>, Strength)>,
}

impl<G: Playable, H: Heuristic<G::State, i32>> Match<G, H> {
    /// Plays from `start`. The engine takes both sides if `person` is `None`, or there turns out
    /// to be no input at all.
    pub fn play(
        mut self,
        start: G::State,
        mut person: Option<Player>,
        words: &mut Words,
    ) -> Fallible {
        let mut history = vec![start];
        if person.is_some() {
            say!("Type {}, or hint, undo or quit.", G::MOVE_WORD);
        }
        while let Some(state) = history.last().cloned() {
            let game = self.engine.game();
            say!("\n{}\n", game.draw(&state));
            if let Some(payoff) = game.payoff(&state) {
                match payoff {
                    0 => say!("A draw."),
                    1.. => say!("{} wins{}.", G::side(Player::Max), G::margin(payoff)),
                    _ => say!("{} wins{}.", G::side(Player::Min), G::margin(payoff)),
                }
                break;
            }
            let turn = match person == Some(game.to_move(&state)) {
                true => self.ask(&state, words)?,
                false => Turn::Move(self.reply(&state)?),
            };
            match turn {
                Turn::Move(mv) => history.push(self.engine.game().play(&state, &mv)),
                Turn::Undo => {
                    let was_persons =
                        |state: &G::State| person == Some(self.engine.game().to_move(state));
                    match history[..history.len() - 1].iter().rposition(was_persons) {
                        Some(last) => history.truncate(last + 1),
                        None => say!("There is no move of yours to undo."),
                    }
                }
                Turn::NobodyThere => {
                    say!("There is no input, so the engine plays both sides.");
                    person = None;
                }
                Turn::Quit => break,
            }
        }
        Ok(())
    }

    fn ask(&mut self, state: &G::State, words: &mut Words) -> Fallible<Turn<G::Move>> {
        loop {
            let side = G::side(self.engine.game().to_move(state));
            match words.next(&format!("Your move as {side}: "))?.as_deref() {
                None if words.has_had_none() => return Ok(Turn::NobodyThere),
                None | Some("quit" | "q" | "exit") => {
                    say!("The game is left unfinished.");
                    return Ok(Turn::Quit);
                }
                Some("undo" | "u") => return Ok(Turn::Undo),
                Some("hint" | "h" | "?") => {
                    let (mv, score) = self.best_move(state)?;
                    say!("Hint: play {} ({score}).", self.engine.game().name_of(mv));
                }
                Some(word) => match self.engine.game().read_move(state, word) {
                    Ok(mv) => return Ok(Turn::Move(mv)),
                    Err(reason) => {
                        say!("Try again: {reason}. Type {}, or hint, undo or quit.", G::MOVE_WORD)
                    }
                },
            }
        }
    }

    fn reply(&mut self, state: &G::State) -> Fallible<G::Move> {
        let (mv, score) = match &mut self.handicap {
            None => self.best_move(state)?,
            Some((engine, strength)) => {
                let analysis = engine.analyse(state, &self.limits)?;
                let pick = strength.pick(&analysis).ok_or("the game is over")?;
                (*pick.mv(), G::describe(pick.score(), pick.is_exact()))
            }
        };
        let game = self.engine.game();
        say!("{} plays {} (score: {score}).", G::side(game.to_move(state)), game.name_of(mv));
        Ok(mv)
    }

    fn best_move(&mut self, state: &G::State) -> Fallible<(G::Move, String)> {
        let decision = self.engine.search(state, &self.limits)?;
        let mv = *decision.best_move().ok_or("the game is over")?;
        Ok((mv, G::describe(decision.score(), decision.is_exact())))
    }
}

enum Turn<Move> {
    Move(Move),
    Undo,
    Quit,
    NobodyThere,
}

/// The words of stdin in lower case. Piped, there may be many to a line. Typed, a line is one
/// word, since "2 3" is then more likely a row and a column than two moves.
#[derive(Default)]
pub struct Words {
    waiting: VecDeque<String>,
    has_had_any: bool,
    has_ended: bool,
}

impl Words {
    const MAX_LINE_BYTES: u64 = 1 << 16;

    /// The next word, or `None` at the end of the input.
    pub fn next(&mut self, prompt: &str) -> Fallible<Option<String>> {
        let mut was_typed = false;
        while self.waiting.is_empty() && !self.has_ended {
            if io::stdin().is_terminal() {
                write!(io::stdout(), "{prompt}")?;
                io::stdout().flush()?;
                was_typed = true;
            }
            self.read_line()?;
        }
        let word = self.waiting.pop_front();
        match &word {
            Some(word) if !was_typed => {
                say!("{prompt}{}", word.chars().take(24).collect::<String>().escape_debug())
            }
            None if was_typed => say!(),
            _ => {}
        }
        Ok(word)
    }

    /// Takes the next word only if it is one of `choices`, and gives its place among them.
    pub fn next_among(&mut self, choices: &[&str]) -> Fallible<Option<usize>> {
        if self.waiting.is_empty() {
            self.read_line()?;
        }
        let choice =
            self.waiting.front().and_then(|word| choices.iter().position(|choice| choice == word));
        Ok(choice.inspect(|_| drop(self.waiting.pop_front())))
    }

    fn read_line(&mut self) -> Fallible {
        let mut line = Vec::new();
        let length = io::stdin().lock().take(Self::MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        if length as u64 == Self::MAX_LINE_BYTES {
            return Err(
                format!("a line of input is longer than the limit of {length} bytes").into()
            );
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        let is_piped = !io::stdin().is_terminal();
        let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, ',' | '\u{feff}');
        let words = line.trim_matches(is_gap).split(|letter| is_piped && is_gap(letter));
        self.waiting.extend(words.filter(|word| !word.is_empty()).map(String::from));
        self.has_ended = length == 0;
        self.has_had_any |= !self.waiting.is_empty();
        Ok(())
    }

    fn has_had_none(&self) -> bool {
        !self.has_had_any
    }
}
