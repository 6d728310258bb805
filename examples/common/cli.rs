//! Flags, errors, exit codes, Ctrl-C and progress.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, SystemTime};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use spielbaum::{CancelToken, Limits, Status};

use super::cluster;

pub type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// How a run went. Of several, the greatest is the exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Solved = 0,
    NotSolved = 1,
    BadInput = 2,
}

impl Exit {
    pub fn after(status: Status) -> Self {
        if matches!(status, Status::Optimal | Status::WithinGap) {
            Self::Solved
        } else {
            Self::NotSolved
        }
    }
}

/// The `status` in JSON.
pub fn status_word(status: Status) -> &'static str {
    match status {
        Status::Optimal => "optimal",
        Status::WithinGap => "within-gap",
        Status::Unsolvable => "unsolvable",
        _ => "stopped",
    }
}

/// Runs an example: an error is a plain message and exit 2, and a closed pipe is a quiet end.
pub fn main(run: impl FnOnce() -> Fallible<Exit>) -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    let end = run();
    let exit = match &end {
        Ok(exit) => *exit,
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => Exit::Solved,
        Err(error) => complain(error),
    };
    // Last, since `mpirun` ends all ranks as soon as one has left with an error.
    cluster::leave(end.err());
    ExitCode::from(exit as u8)
}

pub fn complain(error: impl Display) -> Exit {
    // If stderr is closed too, the exit code is all that is left to say it with.
    if !cluster::is_silent() {
        let _ = writeln!(io::stderr(), "error: {error}");
    }
    Exit::BadInput
}

/// `println!` that hands its error to the caller, so that a closed pipe is no panic.
#[macro_export]
macro_rules! say {
    ($($words:tt)*) => {{
        use std::io::Write as _;
        if !$crate::common::cluster::is_silent() {
            writeln!(std::io::stdout(), $($words)*)?
        }
    }};
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 1e9".into())
}

/// Gives bytes.
pub fn parse_mebibytes(text: &str) -> Result<usize, String> {
    let bytes = text.parse::<usize>().ok().and_then(|mebibytes| mebibytes.checked_mul(1 << 20));
    bytes.ok_or(format!("expected a whole number of MiB from 0 to {}", usize::MAX >> 20))
}

pub fn parse_threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|&threads| threads <= 1024);
    threads.ok_or("expected a number of threads up to 1024, or 0 for one on each core".into())
}

pub fn time_limit(time: Option<Duration>) -> Limits {
    time.map_or(Limits::none(), |time| Limits::none().with_time(time))
}

/// A token that the first Ctrl-C cancels; the second ends the program. SIGTERM cancels it too,
/// since `mpirun` passes Ctrl-C on as that. Call it once the input is read, so that Ctrl-C still
/// breaks off a wait for input.
pub fn cancel_on_interrupt() -> Fallible<CancelToken> {
    let token = CancelToken::new();
    let was_signalled = Arc::new(AtomicBool::new(false));
    flag::register_conditional_shutdown(SIGINT, 130, was_signalled.clone())?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, was_signalled.clone())?;
    }
    // A flag is all that a handler can safely set on every platform, so a thread passes it on.
    let watchers_token = token.clone();
    thread::spawn(move || {
        while !was_signalled.load(Relaxed) {
            thread::sleep(Duration::from_millis(20));
        }
        watchers_token.cancel();
    });
    Ok(token)
}

/// A line on stderr that shows up with its first message, only on a terminal, and goes when
/// it is dropped.
pub fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
}

/// A seed that is short enough to type again.
pub fn fresh_seed() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.subsec_micros().into())
}
