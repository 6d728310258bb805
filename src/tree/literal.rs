//! A game that is just a tree of numbers, as in an exercise.

use std::fmt;
use std::str::FromStr;

use crate::text::{numbered_lines, quoted};
use crate::{Decision, Error, Game, GameNote, Limits, Minimax, Player, Recording, Tree, Zero};

const MOST_BYTES: usize = 1 << 20;
const MOST_NESTING: usize = 1000;

/// A [`Game`] given as nested lists of leaf values. Max moves at the root, and the sides take
/// turns.
///
/// ```
/// use spielbaum::{LiteralTree, Recording};
///
/// let homework: LiteralTree = "[[3,12,8],[2,4,6],[14,5,2]]".parse()?;
/// let (decision, tree) = homework.record_alpha_beta(Recording::new())?;
/// assert_eq!(decision.score().value(), 3);
/// let skipped = tree.nodes().iter().flat_map(|node| node.note().skipped());
/// assert!(skipped.filter_map(|node| node.value()).eq([4, 6]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Lists are in `[ ]` or `( )`, with commas or spaces between their items; leaves are whole
/// numbers, and `#` starts a comment. A text may have up to 1 MiB, nested up to 1,000 deep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiteralTree {
    /// Level by level, so that a node's children are a run.
    nodes: Vec<LiteralNode>,
    /// Where each node's children begin, and after the last, the end.
    first_child: Vec<u32>,
    first: Player,
}

/// A node of a [`LiteralTree`], and the move that leads to it. A leaf prints as its value, and the
/// others as `A`, `B`, … level by level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LiteralNode {
    index: u32,
    /// How many inner nodes come before it.
    name: u32,
    is_first_players: bool,
    value: Option<i32>,
}

impl LiteralNode {
    /// The value, if it is a leaf.
    #[must_use]
    pub fn value(self) -> Option<i32> {
        self.value
    }
}

impl fmt::Display for LiteralNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = char::from(b'A' + (self.name % 26) as u8);
        match (self.value, self.name / 26) {
            (Some(value), _) => value.fmt(f),
            (None, 0) => letter.fmt(f),
            (None, round) => write!(f, "{letter}{round}"),
        }
    }
}

type Searched = (Decision<LiteralNode>, Tree<LiteralNode, LiteralNode, GameNote<LiteralNode>>);

impl LiteralTree {
    /// Lets `player` move at the root.
    #[must_use]
    pub fn with_first(self, player: Player) -> Self {
        Self { first: player, ..self }
    }

    /// The position to start from.
    #[must_use]
    pub fn root(&self) -> LiteralNode {
        self.nodes[0]
    }

    /// Searches the whole tree by minimax, and records it.
    ///
    /// As in an exercise, the leaves are plain numbers here: equal ones tie at any depth. To an
    /// engine they are pay-offs, of which the winner prefers the sooner.
    ///
    /// # Errors
    ///
    /// None at present; it returns what [`Minimax::record`] does.
    pub fn record_minimax(&self, recording: Recording) -> Result<Searched, Error> {
        Minimax::new(self, Zero).with_plain_payoffs().record(
            &self.root(),
            &Limits::none(),
            recording,
        )
    }

    /// [`record_minimax`](Self::record_minimax), with textbook alpha-beta from left to right.
    ///
    /// # Errors
    ///
    /// Those of [`record_minimax`](Self::record_minimax).
    pub fn record_alpha_beta(&self, recording: Recording) -> Result<Searched, Error> {
        Minimax::new(self, Zero).with_plain_payoffs().with_pruning(true).record(
            &self.root(),
            &Limits::none(),
            recording,
        )
    }

    fn children(&self, node: LiteralNode) -> &[LiteralNode] {
        match self.first_child.get(node.index as usize..) {
            Some(&[first, end, ..]) => &self.nodes[first as usize..end as usize],
            _ => &[],
        }
    }
}

impl Game for LiteralTree {
    type State = LiteralNode;
    type Move = LiteralNode;

    fn to_move(&self, node: &LiteralNode) -> Player {
        if node.is_first_players { self.first } else { self.first.opponent() }
    }

    fn moves(&self, &node: &LiteralNode) -> impl IntoIterator<Item = LiteralNode> {
        self.children(node).iter().copied()
    }

    fn play(&self, _: &LiteralNode, &child: &LiteralNode) -> LiteralNode {
        child
    }

    fn payoff(&self, node: &LiteralNode) -> Option<i32> {
        node.value
    }
}

impl fmt::Display for LiteralTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut open = vec![self.nodes[..1].iter().enumerate()];
        while let Some(siblings) = open.last_mut() {
            let Some((place, &node)) = siblings.next() else {
                open.pop();
                f.write_str(if open.is_empty() { "" } else { "]" })?;
                continue;
            };
            f.write_str(if place > 0 { "," } else { "" })?;
            match node.value {
                Some(value) => write!(f, "{value}")?,
                None => {
                    f.write_str("[")?;
                    open.push(self.children(node).iter().enumerate());
                }
            }
        }
        Ok(())
    }
}

/// Why a text is no [`LiteralTree`]. Its message names the cause, and the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct LiteralError {
    line: usize,
    reason: String,
}

impl LiteralError {
    /// The line of the text, from 1.
    #[must_use]
    pub fn line(&self) -> usize {
        self.line
    }
}

impl FromStr for LiteralTree {
    type Err = LiteralError;

    fn from_str(text: &str) -> Result<Self, LiteralError> {
        if text.len() > MOST_BYTES {
            return Err(LiteralError {
                line: 1,
                reason: "the text is longer than the limit of 1 MiB".to_owned(),
            });
        }
        let mut reader = Reader::default();
        for (line, text) in numbered_lines(text) {
            let text = text.split('#').next().unwrap_or_default().replace('−', "-");
            let spaced = ["[", "]", "(", ")", ","]
                .iter()
                .fold(text, |text, sign| text.replace(sign, &format!(" {sign} ")));
            for word in spaced.split_whitespace() {
                reader.take(word, line).map_err(|reason| LiteralError { line, reason })?;
            }
        }
        match reader.open.last() {
            Some(&(_, line)) => Err(LiteralError {
                line,
                reason: "a list that opens here is never closed".to_owned(),
            }),
            None if reader.levels.is_empty() => Err(LiteralError {
                line: 1,
                reason: "there is no tree; write one like [[3,12],[2,4]]".to_owned(),
            }),
            None => Ok(reader.into_tree()),
        }
    }
}

#[derive(Default)]
struct Reader {
    /// By depth, each node's value and number of children.
    levels: Vec<Vec<(Option<i32>, u32)>>,
    /// The bracket that will close each open list, and the line that opened it.
    open: Vec<(&'static str, usize)>,
    is_after_item: bool,
}

impl Reader {
    fn take(&mut self, word: &str, line: usize) -> Result<(), String> {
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
            "[" | "(" if self.open.len() == MOST_NESTING => {
                Err(format!("the nesting is deeper than the limit of {MOST_NESTING}"))
            }
            "[" | "(" => {
                self.add(None);
                self.open.push((if word == "[" { "]" } else { ")" }, line));
                Ok(())
            }
            _ => {
                let value = word.parse().map_err(|_| {
                    format!("{} is not a whole number that fits 32 bits", quoted(word))
                })?;
                self.add(Some(value));
                Ok(())
            }
        }
    }

    fn add(&mut self, value: Option<i32>) {
        let depth = self.open.len();
        self.levels.resize(self.levels.len().max(depth + 1), Vec::new());
        self.levels[depth].push((value, 0));
        if let Some(parent) = depth.checked_sub(1).and_then(|above| self.levels[above].last_mut()) {
            parent.1 += 1;
        }
    }

    fn into_tree(self) -> LiteralTree {
        let mut tree = LiteralTree { nodes: Vec::new(), first_child: vec![1], first: Player::Max };
        let mut name = 0;
        for (depth, level) in self.levels.into_iter().enumerate() {
            for (value, children) in level {
                let index = tree.nodes.len();
                tree.nodes.push(LiteralNode {
                    index: index as u32,
                    name,
                    is_first_players: depth % 2 == 0,
                    value,
                });
                tree.first_child.push(tree.first_child[index] + children);
                name += u32::from(value.is_none());
            }
        }
        tree
    }
}
