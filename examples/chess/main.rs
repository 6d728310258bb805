//! A chess engine that speaks UCI, so that a chess program can play against it or analyse with it.
//!
//! The lesson is in `rules.rs`, `estimate.rs` and `bot` in `think.rs`. The rest is the protocol.

#[path = "../common/mod.rs"]
mod common;
mod estimate;
mod options;
mod rules;
mod think;
mod uci;

use std::io::Read as _;
use std::sync::mpsc;
use std::thread;

use clap::Parser;
use common::input::quoted;
use options::Options;
use rules::Position;
use spielbaum::CancelToken;
use think::{Bot, Question, send, think};
use uci::Go;

/// A chess engine that speaks UCI on stdin and stdout.
///
/// Build it with `cargo build --release --example chess`, and give the program to a chess GUI. Or
/// type `position startpos moves e2e4`, then `go movetime 1000`, and at last `quit`.
#[derive(Parser)]
#[command(name = "chess")]
struct Flags {}

fn main() {
    Flags::parse();
    // The bot has a thread of its own, so that `stop`, `isready` and `quit` are always heard.
    let (jobs, queue) = mpsc::channel::<Job>();
    let worker = thread::spawn(|| queue.into_iter().fold(think::bot(), |bot, job| job(bot)));
    let mut engine = Engine {
        jobs,
        searches: Vec::new(),
        game: Some(vec![Position::default()]),
        options: Options::default(),
        is_debugging: false,
    };
    let mut bytes = std::io::stdin().lock().bytes().map_while(Result::ok).peekable();
    while bytes.peek().is_some() {
        // UCI lets a command end in a line feed, a carriage return, or both.
        let line = Vec::from_iter(bytes.by_ref().take_while(|byte| !b"\r\n".contains(byte)));
        let line = String::from_utf8_lossy(&line);
        match line.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..] {
            ["quit", ..] => {
                engine.stop_if(|_| true);
                break;
            }
            [command, ref words @ ..] => engine.obey(command, words).unwrap_or_else(complain),
            [] => {}
        }
    }
    engine.stop_if(Go::needs_stop);
    drop(engine);
    // A panic has printed its own message.
    let _ = worker.join();
}

fn complain(reason: String) {
    send(format!("info string error: {reason}"));
}

type Job = Box<dyn FnOnce(Bot) -> Bot + Send>;

struct Engine {
    jobs: mpsc::Sender<Job>,
    /// Those that may be running or waiting for their turn, the latest last.
    searches: Vec<Search>,
    /// `None` after a refused `position`, since a move for the board before would be illegal.
    game: Option<Vec<Position>>,
    options: Options,
    is_debugging: bool,
}

struct Search {
    question: Question,
    token: CancelToken,
    /// While this exists, a search that has ended keeps its move back. A message discards the move.
    hold: Option<mpsc::Sender<()>>,
}

impl Engine {
    fn obey(&mut self, command: &str, words: &[&str]) -> Result<(), String> {
        match command {
            "uci" => {
                send(concat!("id name spielbaum ", env!("CARGO_PKG_VERSION")));
                send("id author the spielbaum project");
                Options::announce();
                send("uciok");
            }
            "isready" => send("readyok"),
            "setoption" => self.set_option(words)?,
            "ucinewgame" => {
                self.game = Some(vec![Position::default()]);
                self.enqueue(|mut bot| {
                    bot.clear();
                    bot
                });
            }
            "position" => {
                self.game = None;
                self.game = Some(uci::read_position(words)?);
            }
            "go" => self.go(words),
            "ponderhit" => self.ponderhit(),
            "stop" => self.stop_if(|_| true),
            "debug" => self.is_debugging = words == ["on"],
            "register" => {}
            _ => return Err(format!("{} is not a UCI command", quoted(command))),
        }
        Ok(())
    }

    fn set_option(&mut self, words: &[&str]) -> Result<(), String> {
        let old = self.options;
        self.options.set(words)?;
        let new = self.options;
        if new.table_mebibytes != old.table_mebibytes || new.threads != old.threads {
            self.enqueue(move |bot| think::sized(bot, &new));
        }
        Ok(())
    }

    fn go(&mut self, words: &[&str]) {
        let root = self.game.as_ref().and_then(|game| game.last()).cloned().unwrap_or_default();
        let go = Go::read(words, &root.0, &self.options, complain);
        if let Some(time) = go.max_time.filter(|_| self.is_debugging) {
            send(format!("info string at most {} ms for this move", time.as_millis()));
        }
        self.start(Question { game: self.game.clone(), go, options: self.options });
    }

    /// The clock starts now, so the search starts again with its limits. The bot's table takes it
    /// quickly back to the depth that pondering had reached.
    fn ponderhit(&mut self) {
        if let Some(mut search) = self.searches.pop_if(|search| search.question.go.is_pondering) {
            let _ = search.hold.map(|hold| hold.send(()));
            search.token.cancel();
            search.question.go.is_pondering = false;
            self.start(search.question);
        }
    }

    fn start(&mut self, question: Question) {
        let token = CancelToken::new();
        let (hold, released) = mpsc::channel();
        let hold = question.go.holds_its_move().then_some(hold);
        let search = Search { question: question.clone(), token: token.clone(), hold };
        self.enqueue(move |mut bot| {
            let answer = think(&mut bot, &question, &token).unwrap_or_else(|error| {
                complain(error.to_string());
                think::NO_MOVE.to_owned()
            });
            if released.recv().is_err() {
                send(answer);
            }
            // This marks the search as one that can be forgotten.
            token.cancel();
            bot
        });
        self.searches.push(search);
    }

    /// The job waits for the searches that end by themselves, and stops any other.
    fn enqueue(&mut self, job: impl FnOnce(Bot) -> Bot + Send + 'static) {
        self.stop_if(Go::needs_stop);
        self.searches.retain(|search| !search.token.is_cancelled());
        self.jobs.send(Box::new(job)).expect("the bot's thread should outlive the input");
    }

    fn stop_if(&mut self, is_meant: impl Fn(&Go) -> bool) {
        for search in self.searches.extract_if(.., |search| is_meant(&search.question.go)) {
            search.token.cancel();
        }
    }
}
