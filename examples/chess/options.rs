//! The options that `setoption` sets.

use crate::common::input::quoted;
use crate::think::send;
use crate::uci::number;

/// An option that is a whole number.
struct Spin {
    name: &'static str,
    default: usize,
    min: usize,
    max: usize,
}

const HASH: Spin = Spin { name: "Hash", default: 64, min: 1, max: 65_536 };
const THREADS: Spin = Spin { name: "Threads", default: 1, min: 1, max: 1024 };
const MULTI_PV: Spin = Spin { name: "MultiPV", default: 1, min: 1, max: 256 };
const OVERHEAD: Spin = Spin { name: "Move Overhead", default: 20, min: 0, max: 60_000 };

impl Spin {
    fn read(&self, word: &str) -> Result<usize, String> {
        let Self { name, min, max, .. } = *self;
        let value = Some(number(name, word)?).filter(|value| (min..=max).contains(value));
        value.ok_or_else(|| format!("{name} needs a number from {min} to {max}"))
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub table_mebibytes: usize,
    pub threads: usize,
    pub lines: usize,
    /// The milliseconds that a move loses on its way to the other program's clock.
    pub overhead: u64,
    pub may_ponder: bool,
    pub shows_wdl: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            table_mebibytes: HASH.default,
            threads: THREADS.default,
            lines: MULTI_PV.default,
            overhead: OVERHEAD.default as u64,
            may_ponder: false,
            shows_wdl: false,
        }
    }
}

impl Options {
    pub fn announce() {
        for Spin { name, default, min, max } in [HASH, THREADS, MULTI_PV, OVERHEAD] {
            send(format!("option name {name} type spin default {default} min {min} max {max}"));
        }
        send("option name Ponder type check default false");
        // lichess-bot sets these two, and refuses an engine that lacks an option that it sets.
        send("option name UCI_ShowWDL type check default false");
        send("option name SyzygyPath type string default <empty>");
    }

    /// The words after `setoption`. A name and a value may have spaces.
    pub fn set(&mut self, words: &[&str]) -> Result<(), String> {
        let parts: Vec<_> = words.splitn(2, |word| *word == "value").collect();
        let [["name", name @ ..], value] = parts[..] else {
            return Err("an option is set as in `setoption name Hash value 64`".to_owned());
        };
        let name = name.join(" ");
        let value = value.join(" ");
        let check = || {
            let is_on = value.to_lowercase().parse();
            is_on.map_err(|_| format!("{name} needs true or false, not {}", quoted(&value)))
        };
        match name.to_lowercase().as_str() {
            "hash" => self.table_mebibytes = HASH.read(&value)?,
            "threads" => self.threads = THREADS.read(&value)?,
            "multipv" => self.lines = MULTI_PV.read(&value)?,
            "move overhead" => self.overhead = OVERHEAD.read(&value)? as u64,
            "ponder" => self.may_ponder = check()?,
            "uci_showwdl" => self.shows_wdl = check()?,
            "syzygypath" => send("info string this engine reads no tablebases"),
            _ => return Err(format!("there is no option {}", quoted(&name))),
        }
        Ok(())
    }
}
