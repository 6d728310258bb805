//! A game that is just a tree of numbers, as in an exercise.

mod parse;

use std::collections::BTreeMap;
use std::fmt;

pub use self::parse::LiteralError;
use crate::{Decision, Game, GameNote, Limits, Minimax, Player, Recording, Tree, Zero};

/// A [`Game`] given as nested lists of leaf values. Max moves at the root, and the sides take
/// turns.
///
/// ```
/// use spielbaum::{LiteralTree, Recording};
///
/// let homework: LiteralTree = "[[3,12,8],[2,4,6],[14,5,2]]".parse()?;
/// let (decision, tree) = homework.record_alpha_beta(Recording::new());
/// assert_eq!(decision.score().value(), 3);
/// let skipped = tree.nodes().iter().flat_map(|node| node.note().skipped());
/// assert!(skipped.filter_map(|node| node.value()).eq([4, 6]));
/// # Ok::<(), spielbaum::LiteralError>(())
/// ```
///
/// Lists are in `[ ]` or `( )`, with commas or spaces between their items; leaves are whole
/// numbers, and `#` starts a comment. A list may begin with a name in quotes, and `('a', 2)` is a
/// named leaf. A text may have up to 1 MiB, nested up to 1,000 deep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiteralTree {
    /// Level by level, so that a node's children are a run.
    nodes: Vec<LiteralNode>,
    /// Where each node's children begin, and after the last, the end.
    first_child: Vec<u32>,
    names: BTreeMap<u32, String>,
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

    /// The name that the text gave the node, or else the node as it prints.
    #[must_use]
    pub fn name_of(&self, node: LiteralNode) -> String {
        self.names.get(&node.index).cloned().unwrap_or_else(|| node.to_string())
    }

    /// Searches the whole tree by minimax, and records it.
    ///
    /// As in an exercise, the leaves are plain numbers here: equal ones tie at any depth. To an
    /// engine they are pay-offs, of which the winner prefers the sooner.
    pub fn record_minimax(&self, recording: Recording) -> Searched {
        self.record(false, recording)
    }

    /// [`record_minimax`](Self::record_minimax), with textbook alpha-beta from left to right.
    pub fn record_alpha_beta(&self, recording: Recording) -> Searched {
        self.record(true, recording)
    }

    fn record(&self, is_pruning: bool, recording: Recording) -> Searched {
        let mut engine = Minimax::new(self, Zero).with_plain_payoffs().with_pruning(is_pruning);
        let searched = engine.record(&self.root(), &Limits::none(), recording);
        searched.expect("the parser lets no node be without a value or a child")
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
            match (node.value, self.names.get(&node.index)) {
                (Some(value), Some(name)) => write!(f, "({},{value})", in_quotes(name))?,
                (Some(value), None) => write!(f, "{value}")?,
                (None, name) => {
                    f.write_str("[")?;
                    name.map_or(Ok(()), |name| write!(f, "{},", in_quotes(name)))?;
                    open.push(self.children(node).iter().enumerate());
                }
            }
        }
        Ok(())
    }
}

/// In double quotes, if a single one inside would be read as the name's end.
fn in_quotes(name: &str) -> String {
    let single = format!("'{name}'");
    if parse::name_length(&single) == Some(single.len()) { single } else { format!("\"{name}\"") }
}
