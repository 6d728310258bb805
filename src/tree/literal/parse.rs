//! Reads a [`LiteralTree`] from nested lists.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::{LiteralNode, LiteralTree};
use crate::Player;
use crate::util::text::{numbered_lines, quoted};

const MAX_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 1000;
/// Bounds the look ahead for a closing quote, so that reading stays linear.
const MAX_NAME_BYTES: usize = 1024;
const QUOTES: [char; 2] = ['\'', '"'];
const BRACKETS: [char; 4] = ['[', ']', '(', ')'];
const EXAMPLE: &str = "write a tree like [[3,12],[2,4]], or with names like ['A',('b',3),('c',2)]";

/// Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Location {
    line: usize,
    column: usize,
}

/// Why a text is no [`LiteralTree`]. Its message names the cause, the line and the column.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{reason}", place_prefix(.place))]
pub struct LiteralError {
    place: Option<Location>,
    reason: String,
}

impl LiteralError {
    /// The line of the text, from 1, if the error is about one.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.place.map(|place| place.line)
    }
}

fn place_prefix(place: &Option<Location>) -> String {
    place.map_or_else(String::new, |Location { line, column }| {
        format!("line {line}, column {column}: ")
    })
}

impl FromStr for LiteralTree {
    type Err = LiteralError;

    fn from_str(text: &str) -> Result<Self, LiteralError> {
        let refuse = |place, reason: &str| Err(LiteralError { place, reason: reason.to_owned() });
        if text.len() > MAX_BYTES {
            return refuse(None, "the text is longer than the limit of 1 MiB");
        }
        let mut reader = Reader::default();
        for (line, text) in numbered_lines(text) {
            let text = text.replace('−', "-").replace(['‘', '’'], "'").replace(['“', '”'], "\"");
            reader.take_line(line, &text)?;
        }
        match reader.open.last() {
            Some(&(_, place)) => refuse(Some(place), "a list that opens here is never closed"),
            None if reader.levels.is_empty() => {
                refuse(None, "there is no tree; write one like [[3,12],[2,4]]")
            }
            None => Ok(reader.into_tree()),
        }
    }
}

/// The length of the bracket, comma, space or word with which `text` begins.
fn word_length(text: &str) -> usize {
    let is_break = |letter: char| letter.is_whitespace() || "[](),#".contains(letter);
    let first = text.chars().next().map_or(0, char::len_utf8);
    text.find(is_break).unwrap_or(text.len()).max(first)
}

/// The length of the name in quotes with which `text` begins, if it does. A name may hold anything,
/// even its own quote, so what closes it is a quote that the next item could follow.
pub(super) fn name_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
    let inside = Some(&text[1..]).filter(|inside| !inside.starts_with(char::is_whitespace))?;
    let closes = |at: usize| match inside[at + 1..].chars().next() {
        // In Lisp's `('(1 2) '(3 4))`, neither quote belongs to a name.
        Some('[' | '(') => !inside[..at].contains(BRACKETS),
        Some(next) => next == ',' || next.is_whitespace(),
        None => true,
    };
    let mut letters = inside.char_indices().take_while(|&(at, _)| at <= MAX_NAME_BYTES);
    letters.find(|&(at, letter)| letter == quote && closes(at)).map(|(at, _)| at + 2)
}

#[derive(Default)]
struct Reader {
    /// By depth, each node's value, number of children and name.
    levels: Vec<Vec<(Option<i32>, u32, Option<String>)>>,
    /// The bracket that will close each open list, and where it opened.
    open: Vec<(&'static str, Location)>,
    is_after_item: bool,
}

impl Reader {
    fn take_line(&mut self, line: usize, mut rest: &str) -> Result<(), LiteralError> {
        let mut place = Location { line, column: 1 };
        while !rest.is_empty() && !rest.starts_with('#') {
            // Outside the lists there are no names, but there may be quotes around the whole tree.
            let name = name_length(rest).filter(|_| !self.open.is_empty());
            let (word, after) = rest.split_at(name.unwrap_or_else(|| word_length(rest)));
            // A lone quote is punctuation, as before a list in Lisp.
            if !matches!(word.trim(), "" | "'" | "\"") {
                self.take(word, place)
                    .map_err(|reason| LiteralError { place: Some(place), reason })?;
            }
            place.column += word.chars().count();
            rest = after;
        }
        Ok(())
    }

    fn take(&mut self, word: &str, place: Location) -> Result<(), String> {
        let was_after_item =
            std::mem::replace(&mut self.is_after_item, !matches!(word, "[" | "(" | ","));
        match word {
            "," if was_after_item && !self.open.is_empty() => Ok(()),
            "," => Err("a comma must follow an item of a list".to_owned()),
            "]" | ")" => match self.open.pop() {
                Some((closer, _)) if closer != word => {
                    Err(format!("expected `{closer}`, but found `{word}`"))
                }
                Some(_) if self.levels[self.open.len()].last().is_some_and(|node| node.1 > 0) => {
                    self.make_named_leaf();
                    Ok(())
                }
                Some(_) => {
                    Err("a list is empty, but every node needs a value or a child".to_owned())
                }
                None => Err(format!("`{word}` closes no list")),
            },
            _ if self.open.is_empty() && !self.levels.is_empty() => Err(format!(
                "{} comes after the end of the tree; put brackets around it all",
                quoted(word)
            )),
            _ if word.len() > 2 && word.starts_with(QUOTES) && word.ends_with(QUOTES) => {
                match self.open.len().checked_sub(1).and_then(|depth| self.levels[depth].last_mut())
                {
                    Some((None, 0, name @ None)) => {
                        *name = Some(word[1..word.len() - 1].to_owned())
                    }
                    _ => {
                        return Err(format!(
                            "the name {} does not come first in a list; {EXAMPLE}",
                            quoted(word)
                        ));
                    }
                }
                Ok(())
            }
            "[" | "(" if self.open.len() == MAX_NESTING => {
                Err(format!("the nesting is deeper than the limit of {MAX_NESTING}"))
            }
            "[" | "(" => {
                self.add(None);
                self.open.push((if word == "[" { "]" } else { ")" }, place));
                Ok(())
            }
            _ => {
                let value = word.parse().map_err(|_| {
                    format!("{} is not a whole number that fits 32 bits; {EXAMPLE}", quoted(word))
                })?;
                self.add(Some(value));
                Ok(())
            }
        }
    }

    /// A name and one number, in the list that has just closed, are a leaf.
    fn make_named_leaf(&mut self) {
        if let [above, below, ..] = &mut self.levels[self.open.len()..]
            && let Some((value, children @ 1, Some(_))) = above.last_mut()
            && let Some((leaf, ..)) = below.pop_if(|child| child.0.is_some() && child.2.is_none())
        {
            *value = leaf;
            *children = 0;
        }
    }

    fn add(&mut self, value: Option<i32>) {
        let depth = self.open.len();
        self.levels.resize(self.levels.len().max(depth + 1), Vec::new());
        self.levels[depth].push((value, 0, None));
        if let Some(parent) = depth.checked_sub(1).and_then(|above| self.levels[above].last_mut()) {
            parent.1 += 1;
        }
    }

    fn into_tree(self) -> LiteralTree {
        let mut tree = LiteralTree {
            nodes: Vec::new(),
            first_child: vec![1],
            names: BTreeMap::new(),
            first: Player::Max,
        };
        let mut name = 0;
        for (depth, level) in self.levels.into_iter().enumerate() {
            for (value, children, given_name) in level {
                let index = tree.nodes.len();
                tree.nodes.push(LiteralNode {
                    index: index as u32,
                    name,
                    is_first_players: depth % 2 == 0,
                    value,
                });
                tree.first_child.push(tree.first_child[index] + children);
                tree.names.extend(given_name.map(|name| (index as u32, name)));
                name += u32::from(value.is_none());
            }
        }
        tree
    }
}
