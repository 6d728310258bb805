//! A diagram in Graphviz's DOT language.

use std::fmt;

use super::diagram::{Diagram, INK, Look, Outline, PAPER, columns, widest};

pub(super) fn write(diagram: &Diagram, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let font = format!("fontname=\"Courier\", fontsize=12, fontcolor=\"{INK}\"");
    let caption: String = [&diagram.title]
        .into_iter()
        .chain(&diagram.legend)
        .map(|line| escaped(line) + "\\l")
        .collect();
    writeln!(f, "digraph search {{")?;
    writeln!(
        f,
        "  graph [ordering=out, bgcolor=\"{PAPER}\", {font}, labeljust=l, label=\"{caption}\"];"
    )?;
    writeln!(f, "  node [shape=box, {font}];\n  edge [arrowhead=none, {font}];")?;
    for (index, card) in diagram.cards.iter().enumerate() {
        // Lines of one length keep a board's shape when they are centred.
        let width = widest(&card.label);
        let state = card.label.iter().map(|line| format!("{line}{:1$}", "", width - columns(line)));
        let lines: Vec<_> =
            state.chain(card.facts.iter().cloned()).map(|line| escaped(&line)).collect();
        // Graphviz has a limit on the length of one string, but none on a sum of them.
        let label = lines.join("\\n\" + \"");
        let round = if card.outline == Outline::Round { ",rounded" } else { "" };
        let dashed = if card.look == Look::Dropped { ",dashed" } else { "" };
        let (ink, pen) = card.pen();
        let fill = card.fill();
        writeln!(
            f,
            "  n{index} [label=\"{label}\", style=\"filled{round}{dashed}\", fillcolor=\"{fill}\", color=\"{ink}\", penwidth={pen}];"
        )?;
        for &child in &card.children {
            let below = &diagram.cards[child];
            let (ink, pen) = below.pen();
            let label = escaped(&below.edge);
            let style = if below.look == Look::Dropped { "dashed" } else { "solid" };
            writeln!(
                f,
                "  n{index} -> n{child} [label=\" {label}\", style={style}, color=\"{ink}\", penwidth={pen}];"
            )?;
        }
    }
    writeln!(f, "}}")
}

/// Graphviz reads HTML entities even in plain strings.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
