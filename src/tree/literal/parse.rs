//! Reads a [`LiteralTree`] from nested lists.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::{LiteralNode, LiteralTree};
use crate::Player;
use crate::util::text::{numbered_lines, quoted};

const MAX_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 1000;
const QUOTES: [char; 2] = ['\'', '"'];
const EXAMPLE: &str = "write a tree like [[3,12],[2,4]], or with names like ['A',('b',3),('c',2)]";

/// A line and a column, from 1.
type Place = (usize, usize);

/// Why a text is no [`LiteralTree`]. Its message names the cause, the line and the column.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{reason}", place_prefix(.place))]
pub struct LiteralError {
    place: Option<Place>,
    reason: String,
}

impl LiteralError {
    /// The line of the text, from 1, if the error is about one.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.place.map(|(line, _)| line)
    }
}

fn place_prefix(place: &Option<Place>) -> String {
    place.map_or_else(String::new, |(line, column)| format!("line {line}, column {column}: "))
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
            let text = text.split('#').next().unwrap_or_default().replace('−', "-");
            let text = text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
            for (column, word) in words(&text) {
                if let Err(reason) = reader.take(word, (line, column)) {
                    return refuse(Some((line, column)), &reason);
                }
            }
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

/// The brackets, the commas and what lies between them and spaces, each with its column.
fn words(mut rest: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_break = |letter: char| letter.is_whitespace() || "[](),".contains(letter);
    let mut next_column = 1;
    let pieces = std::iter::from_fn(move || {
        let first = rest.chars().next()?.len_utf8();
        let piece;
        let end = end_of_name(rest).or_else(|| rest.find(is_break));
        (piece, rest) = rest.split_at(end.unwrap_or(rest.len()).max(first));
        let column = next_column;
        next_column += piece.chars().count();
        Some((column, piece))
    });
    // A lone quote is punctuation, as before a list in Lisp.
    pieces.filter(|(_, piece)| !matches!(piece.trim(), "" | "'" | "\""))
}

/// Where the name in quotes ends with which `text` begins, if it does. A name may have spaces.
fn end_of_name(text: &str) -> Option<usize> {
    let inside =
        text.strip_prefix(QUOTES).filter(|inside| !inside.starts_with(char::is_whitespace))?;
    let mut end = 1;
    for word in inside.split(['[', ']', '(', ')', ',']).next()?.split(' ') {
        end += word.len();
        if word.ends_with(QUOTES) {
            return Some(end);
        }
        end += 1;
    }
    None
}

#[derive(Default)]
struct Reader {
    /// By depth, each node's value, number of children and name.
    levels: Vec<Vec<(Option<i32>, u32, Option<String>)>>,
    /// The bracket that will close each open list, and where it opened.
    open: Vec<(&'static str, Place)>,
    is_after_item: bool,
}

impl Reader {
    fn take(&mut self, word: &str, place: Place) -> Result<(), String> {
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
