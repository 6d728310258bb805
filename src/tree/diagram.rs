//! A tree of labelled cards: all that the renderings need to know.

use std::fmt;

use super::Tree;

/// A label beyond these is cut, and ends in `…`.
const MAX_LINES: usize = 64;
const MAX_COLUMNS: usize = 200;

/// The picture of a [`Tree`], ready to be written as text, Graphviz DOT or SVG. It prints as text.
///
/// Labels stay text whatever they hold; a control character is shown by its escape. The exact
/// look may change between releases.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagram {
    pub(super) title: String,
    pub(super) legend: Vec<String>,
    /// A parent comes before its children.
    pub(super) cards: Vec<Card>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Card {
    /// On the line from the parent.
    pub(super) edge: String,
    /// The state's lines, whose spaces matter.
    pub(super) label: Vec<String>,
    pub(super) facts: Vec<String>,
    pub(super) outline: Outline,
    pub(super) look: Look,
    pub(super) is_chosen: bool,
    pub(super) children: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outline {
    Square,
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Searched,
    Waiting,
    Dropped,
}

pub(super) const INK: &str = "#1f2328";
pub(super) const FAINT_INK: &str = "#59636e";
pub(super) const CHOSEN_INK: &str = "#0550ae";
pub(super) const PAPER: &str = "#ffffff";

impl Card {
    pub(super) fn new(facts: Vec<String>, outline: Outline, look: Look) -> Self {
        let facts = facts.iter().map(|fact| printable(fact)).collect();
        Self {
            edge: String::new(),
            label: Vec::new(),
            facts,
            outline,
            look,
            is_chosen: false,
            children: Vec::new(),
        }
    }

    pub(super) fn fill(&self) -> &'static str {
        match (self.look, self.outline) {
            (Look::Searched, Outline::Square) => "#ddf0ff",
            (Look::Searched, Outline::Round) => "#fff1d6",
            (Look::Waiting, _) => PAPER,
            (Look::Dropped, _) => "#f0f1f3",
        }
    }

    /// The colour and width of its outline, and of the line that leads to it.
    pub(super) fn pen(&self) -> (&'static str, u32) {
        if self.is_chosen { (CHOSEN_INK, 3) } else { (FAINT_INK, 1) }
    }
}

impl Diagram {
    /// `describe` gives a node's card, and perhaps one more to hang after its children.
    pub(super) fn of<State, Step, Note>(
        tree: &Tree<State, Step, Note>,
        legend: &[&str],
        mut state_label: impl FnMut(&State) -> String,
        mut step_label: impl FnMut(&Step) -> String,
        describe: impl Fn(&Note, &mut dyn FnMut(&Step) -> String) -> (Card, Option<Card>),
    ) -> Self {
        let mut cards = Vec::new();
        let mut extras = Vec::new();
        for node in &tree.nodes {
            let (mut card, last) = describe(&node.note, &mut step_label);
            card.label = lines_of(&state_label(&node.state));
            card.edge =
                node.step.as_ref().map_or(String::new(), |step| printable(&step_label(step)));
            // A node that is named by its step, or by its value, need not say so twice.
            if let [name] = &card.label[..] {
                card.facts.retain(|fact| fact.strip_prefix("= ") != Some(name));
                if card.edge == *name {
                    card.edge.clear();
                }
            }
            card.is_chosen = node.is_chosen;
            card.children = node.children.clone();
            let left_out = vec![format!("{} more", node.left_out), "not shown".to_owned()];
            let left_out =
                (node.left_out > 0).then(|| Card::new(left_out, Outline::Square, Look::Dropped));
            for extra in left_out.into_iter().chain(last) {
                card.children.push(tree.nodes.len() + extras.len());
                extras.push(extra);
            }
            cards.push(card);
        }
        cards.append(&mut extras);

        let mut legend: Vec<String> = legend.iter().map(|&line| line.to_owned()).collect();
        if tree.left_out > 0 {
            let shown = tree.nodes.len();
            let left_out = tree.left_out;
            legend.push(format!(
                "Shown: {shown} nodes. Left out by the recording's caps: {left_out} nodes."
            ));
        }
        Self { title: printable(&tree.summary), legend, cards }
    }

    /// An indented outline, for a terminal.
    #[must_use]
    pub fn to_text(&self) -> String {
        self.to_string()
    }

    /// A graph in the DOT language, for Graphviz.
    #[must_use]
    pub fn to_dot(&self) -> String {
        Rendering(self, super::dot::write).to_string()
    }

    /// A picture that needs no other program or file, and reads on light and dark pages.
    #[must_use]
    pub fn to_svg(&self) -> String {
        Rendering(self, super::svg::write).to_string()
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::text::write(self, f)
    }
}

struct Rendering<'a>(&'a Diagram, fn(&Diagram, &mut fmt::Formatter<'_>) -> fmt::Result);

impl fmt::Display for Rendering<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1(self.0, f)
    }
}

fn lines_of(label: &str) -> Vec<String> {
    let mut lines: Vec<_> = label.lines().take(MAX_LINES + 1).map(printable).collect();
    if let Some(last) = lines.get_mut(MAX_LINES) {
        "…".clone_into(last);
    }
    lines
}

/// One line that neither a terminal nor an XML parser would act on.
fn printable(text: &str) -> String {
    let mut line = String::new();
    for (column, letter) in text.chars().enumerate() {
        match letter {
            _ if column == MAX_COLUMNS => return line + "…",
            '\t' => line.push_str(&" ".repeat(8 - columns(&line) % 8)),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                line.extend(letter.escape_default());
            }
            _ => line.push(letter),
        }
    }
    line
}

/// The width of `text` in a monospace font. In doubt it is too wide, so that nothing overlaps.
pub(super) fn columns(text: &str) -> usize {
    let width = |letter| match letter {
        '\u{1100}'..='\u{115f}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'.. => 2,
        _ => 1,
    };
    text.chars().map(width).sum()
}

pub(super) fn widest(lines: &[String]) -> usize {
    lines.iter().map(|line| columns(line)).max().unwrap_or(0)
}
