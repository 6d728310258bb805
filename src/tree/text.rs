//! A diagram as an indented outline: each state with its facts beside it.

use std::fmt;

use super::diagram::{Diagram, columns, widest};

pub(super) fn write(diagram: &Diagram, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(f, "{}\n", diagram.title)?;
    // Each card with the rails to its left, and whether it is a last child.
    let mut stack = vec![(0, String::new(), None)];
    while let Some((index, rails, is_last)) = stack.pop() {
        let card = &diagram.cards[index];
        let (branch, rail) = match is_last {
            None => ("", ""),
            Some(false) => ("├─", "│ "),
            Some(true) => ("└─", "  "),
        };
        let edge = if card.edge.is_empty() { String::new() } else { format!("{}: ", card.edge) };
        let lead = format!("{} {edge}", if card.is_chosen { "*" } else { "─" });
        let first = card.label.first().map_or("", String::as_str);
        let gap = if card.label.is_empty() { 0 } else { widest(&card.label) - columns(first) + 3 };
        let line = format!("{rails}{branch}{lead}{first}{:gap$}{}", "", card.facts.join("  "));
        writeln!(f, "{}", line.trim_end())?;

        let below = format!("{rails}{rail}");
        let stem = if card.children.is_empty() { " " } else { "│" };
        for line in card.label.iter().skip(1) {
            writeln!(f, "{below}{stem:<0$}{line}", columns(&lead))?;
        }
        let children = card.children.iter().rev().enumerate();
        stack.extend(
            children.map(|(from_last, &child)| (child, below.clone(), Some(from_last == 0))),
        );
    }
    writeln!(f, "\n{}", diagram.legend.join("\n"))
}
