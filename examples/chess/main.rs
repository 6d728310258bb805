//! A chess engine that speaks UCI, so that a chess program can play against it or analyse with it.
//!
//! The lesson is in `rules.rs`, `estimate.rs` and `bot` in `think.rs`. The rest is the protocol.

#[path = "../common/mod.rs"]
mod common;
mod estimate;
mod rules;
mod think;
mod uci;

use std::io::BufRead as _;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use clap::Parser;
use common::input::quoted;
use rules::Position;
use spielbaum::CancelToken;
use think::{Bot, send, think};
use uci::Go;

/// A chess engine that speaks UCI on stdin and stdout.
///
/// Build it with `cargo build --release --example chess`, and give the program to a chess GUI. Or
/// type `position startpos moves e2e4`, then `go movetime 1000`, and at last `quit`.
#[derive(Parser)]
#[command(name = "chess")]
struct Options {}

/// Each option's name, default and greatest value. The least is 1.
const OPTIONS: [(&str, usize, usize); 3] =
    [("Hash", 64, 65_536), ("Threads", 1, 1024), ("MultiPV", 1, 256)];

fn main() {
    Options::parse();
    let mut engine = Engine { bot: None, search: None, game: vec![Position::default()], lines: 1 };
    for line in std::io::stdin().lock().split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match line.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..] {
            ["quit", ..] => {
                engine.stop();
                break;
            }
            [command, ref words @ ..] => engine.obey(command, words).unwrap_or_else(complain),
            [] => {}
        }
    }
    engine.idle_bot();
}

fn complain(reason: String) {
    send(format!("info string error: {reason}"));
}

struct Engine {
    /// `None` while a search has it.
    bot: Option<Bot>,
    search: Option<Search>,
    game: Vec<Position>,
    lines: usize,
}

/// A search runs on a thread of its own, so that `stop` and `isready` are heard meanwhile.
struct Search {
    thread: JoinHandle<Bot>,
    token: CancelToken,
    /// Dropping this lets a search that has ended send its move.
    hold: Option<mpsc::Sender<()>>,
    needs_stop: bool,
}

impl Engine {
    fn obey(&mut self, command: &str, words: &[&str]) -> Result<(), String> {
        match command {
            "uci" => {
                send(concat!(
                    "id name spielbaum ",
                    env!("CARGO_PKG_VERSION"),
                    "\nid author the spielbaum project"
                ));
                for (name, default, max) in OPTIONS {
                    send(format!("option name {name} type spin default {default} min 1 max {max}"));
                }
                send("uciok");
            }
            "isready" => send("readyok"),
            "setoption" => self.set_option(words)?,
            "ucinewgame" => {
                let mut bot = self.idle_bot();
                bot.clear();
                self.bot = Some(bot);
                self.game = vec![Position::default()];
            }
            "position" => self.game = uci::read_position(words)?,
            "go" => self.go(words),
            "stop" | "ponderhit" => self.stop(),
            "debug" | "register" => {}
            _ => return Err(format!("{} is not a UCI command", quoted(command))),
        }
        Ok(())
    }

    fn set_option(&mut self, words: &[&str]) -> Result<(), String> {
        let ["name", name, "value", value] = *words else {
            return Err("an option is set as in `setoption name Hash value 64`".to_owned());
        };
        let known = OPTIONS.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let (name, _, max) = known.ok_or_else(|| format!("there is no option {}", quoted(name)))?;
        let value = Some(uci::number(name, value)?).filter(|value| (1..=max).contains(value));
        let value: usize = value.ok_or_else(|| format!("{name} needs a number from 1 to {max}"))?;
        match name {
            "Hash" => {
                self.bot = Some(self.idle_bot().with_table_size(value.saturating_mul(1 << 20)))
            }
            "Threads" => self.bot = Some(self.idle_bot().with_threads(value)),
            _ => self.lines = value,
        }
        Ok(())
    }

    fn go(&mut self, words: &[&str]) {
        let mut bot = self.idle_bot();
        let game = self.game.clone();
        let lines = self.lines;
        let go = Go::read(words, &game[game.len() - 1].0, complain);
        let token = CancelToken::new();
        let (hold, released) = mpsc::channel();
        let stop = token.clone();
        let hold = go.is_infinite.then_some(hold);
        let needs_stop = go.needs_stop();
        let thread = thread::spawn(move || {
            let answer = think(&mut bot, &game, (&go, lines), &stop);
            let _ = released.recv();
            send(
                answer.unwrap_or_else(|error| format!("info string error: {error}\nbestmove 0000")),
            );
            bot
        });
        self.search = Some(Search { thread, token, hold, needs_stop });
    }

    fn stop(&mut self) {
        if let Some(search) = &mut self.search {
            search.token.cancel();
            search.hold = None;
        }
    }

    /// Waits for a search that ends by itself, and stops any other.
    fn idle_bot(&mut self) -> Bot {
        if self.search.as_ref().is_some_and(|search| search.needs_stop) {
            self.stop();
        }
        let returned = self.search.take().and_then(|search| search.thread.join().ok());
        returned.or(self.bot.take()).unwrap_or_else(think::bot)
    }
}
