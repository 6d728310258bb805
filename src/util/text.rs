//! What the parsers have in common: decoding, lines, limits, errors, and quoting the input safely.

use std::borrow::Cow;

/// The most text that a parser takes: some 400,000 boards.
const MAX_BYTES: usize = 16 << 20;

/// After this many bad boards a text is surely something else, and the rest goes unread.
const MAX_ERRORS: usize = 10_000;

/// What can be wrong with a text as a whole, whichever kind of board it holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TextFault {
    #[error("there is no board in the text")]
    NoBoard,
    #[error("the text holds {0} boards where one was expected")]
    SeveralBoards(usize),
    #[error("the text is longer than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLong,
    #[error("the rest was not read, after {MAX_ERRORS} bad boards")]
    TooManyErrors,
}

/// Defines a module's public `BoardError`: its private `Fault`, and perhaps a line. It is a macro
/// because a generic type would make each `Fault` public.
macro_rules! board_error {
    ($(#[$about_error:meta])* BoardError, $(#[$about_line:meta])* line) => {
        $(#[$about_error])*
        #[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
        #[error("{}{}", $crate::util::text::line_prefix(.line), .fault)]
        pub struct BoardError {
            line: Option<usize>,
            fault: Fault,
        }

        impl BoardError {
            $(#[$about_line])*
            #[must_use]
            pub fn line(&self) -> Option<usize> {
                self.line
            }

            pub(super) fn on_line(self, line: usize) -> Self {
                Self { line: Some(line), ..self }
            }
        }

        impl From<Fault> for BoardError {
            fn from(fault: Fault) -> Self {
                Self { line: None, fault }
            }
        }

        impl From<$crate::util::text::TextFault> for BoardError {
            fn from(fault: $crate::util::text::TextFault) -> Self {
                Fault::Text(fault).into()
            }
        }
    };
}
pub(crate) use board_error;

/// Reads UTF-8, or UTF-16 with a byte-order mark. What is neither becomes U+FFFD or NUL, and so an
/// error where it matters.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextFault> {
    if bytes.len() > MAX_BYTES {
        return Err(TextFault::TooLong);
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}

/// Collects the boards and their errors, and gives up after too many errors.
pub(crate) fn collect_boards<Board, Error: From<TextFault>>(
    boards: impl Iterator<Item = Result<Board, Error>>,
) -> Vec<Result<Board, Error>> {
    let mut collected = Vec::new();
    let mut errors = 0;
    for board in boards {
        errors += usize::from(board.is_err());
        if errors > MAX_ERRORS {
            collected.push(Err(TextFault::TooManyErrors.into()));
            break;
        }
        collected.push(board);
    }
    collected
}

/// The board of a text that should hold just one.
pub(crate) fn only_board<Board: Copy, Error: From<TextFault>>(
    boards: Vec<Result<Board, Error>>,
) -> Result<Board, Error> {
    match boards.into_iter().collect::<Result<Vec<_>, _>>()?[..] {
        [board] => Ok(board),
        [] => Err(TextFault::NoBoard.into()),
        ref several => Err(TextFault::SeveralBoards(several.len()).into()),
    }
}

/// The lines and their numbers, from 1, whatever ends them, and without byte-order marks.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|line| line.trim_start_matches('\u{feff}')))
}

/// The start of `text` in quotes, fit for a message however long or strange it is.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(24).collect();
    // Between backticks, quotes need no escape.
    let escaped = start.escape_debug().to_string().replace("\\'", "'").replace("\\\"", "\"");
    format!("`{escaped}{}`", if start.len() < text.len() { "…" } else { "" })
}

/// As in `1 tile` and `2 tiles`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a message about line `line`.
pub(crate) fn line_prefix(line: &Option<usize>) -> String {
    line.map_or_else(String::new, |line| format!("line {line}: "))
}
