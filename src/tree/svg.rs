//! A diagram as a self-contained SVG. It brings its own paper, so that it reads on any page.

use std::fmt;

use super::diagram::{Card, Diagram, FAINT_INK, INK, Look, Outline, PAPER, columns, widest};
use super::layout::centres;

/// In pixels. A letter of a 13-pixel monospace font is a little under 8 wide.
const LETTER: i64 = 8;
const LINE: i64 = 16;
const PADDING: i64 = 7;
const MARGIN: i64 = 16;
const GAP: i64 = 10;
/// Between two levels, and from the rail that joins siblings down to their cards.
const DROP: i64 = 48;
const STEM: i64 = 28;

/// The title and the legend are wrapped to the tree's width, or to this, which fits a phone.
const MIN_TEXT_COLUMNS: usize = 38;

/// Where a line of text is anchored, and its top edge.
struct Point {
    x: i64,
    y: i64,
}

/// A card's centre line, top edge and size.
#[derive(Clone, Copy)]
struct Frame {
    x: i64,
    y: i64,
    width: i64,
    height: i64,
}

pub(super) fn write(diagram: &Diagram, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Diagram { title, legend, cards } = diagram;
    let (mut frames, tree_width) = frames(cards);
    let limit = MIN_TEXT_COLUMNS.max((tree_width / LETTER) as usize);
    let heading = wrapped(title, limit);
    let legend: Vec<_> = legend.iter().flat_map(|line| wrapped(line, limit)).collect();
    let text_width = LETTER * widest(&legend).max(widest(&heading)) as i64;
    for frame in &mut frames {
        frame.x += MARGIN + (text_width - tree_width).max(0) / 2;
        frame.y += MARGIN + LINE * (heading.len() as i64 + 1);
    }
    let legend_top = frames.iter().map(|frame| frame.y + frame.height).max().unwrap_or(0) + LINE;
    let width = tree_width.max(text_width) + 2 * MARGIN;
    let height = legend_top + LINE * legend.len() as i64 + MARGIN;

    write!(
        f,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#
    )?;
    writeln!(
        f,
        r#" role="img" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="13" fill="{INK}">"#
    )?;
    writeln!(f, "<title>{}</title>", escaped(title))?;
    writeln!(f, r#"<rect width="{width}" height="{height}" rx="6" fill="{PAPER}"/>"#)?;
    for (line, row) in heading.iter().zip(0..) {
        write_text(f, Point { x: MARGIN, y: MARGIN + row * LINE }, r#" font-weight="bold""#, line)?;
    }
    // The chosen line goes last, on top of the rails that it shares.
    for is_chosen in [false, true] {
        for (card, frame) in cards.iter().zip(&frames) {
            for &child in card.children.iter().filter(|&&child| cards[child].is_chosen == is_chosen)
            {
                write_edge(f, *frame, &cards[child], frames[child])?;
            }
        }
    }
    for (card, frame) in cards.iter().zip(&frames) {
        write_card(f, card, *frame)?;
    }
    for (line, row) in legend.iter().zip(0..) {
        write_text(
            f,
            Point { x: MARGIN, y: legend_top + row * LINE },
            &format!(r#" fill="{FAINT_INK}""#),
            line,
        )?;
    }
    writeln!(f, "</svg>")
}

/// Breaks `text` at spaces into lines of at most `limit` columns, but for a longer word.
fn wrapped(text: &str, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if columns(line) + 1 + columns(word) <= limit => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The frames, with the tree's top left corner at zero, and the width that they take together.
fn frames(cards: &[Card]) -> (Vec<Frame>, i64) {
    let width =
        |card: &Card| LETTER * widest(&card.label).max(widest(&card.facts)) as i64 + 2 * PADDING;
    let height = |card: &Card| LINE * (card.label.len() + card.facts.len()) as i64 + 2 * PADDING;
    // An edge's label stands to the right of the centre line.
    let room: Vec<i64> = cards
        .iter()
        .map(|card| width(card).max(2 * LETTER * columns(&card.edge) as i64 + PADDING))
        .collect();
    let centres = centres(cards, &room, GAP);
    let total =
        centres.iter().zip(&room).map(|(centre, room)| centre + room / 2).max().unwrap_or(0);

    let mut levels = vec![0; cards.len()];
    let mut tops = vec![0; cards.len() + 1];
    for (index, card) in cards.iter().enumerate() {
        card.children.iter().for_each(|&child| levels[child] = levels[index] + 1);
        tops[levels[index] + 1] = tops[levels[index] + 1].max(height(card) + DROP);
    }
    (1..tops.len()).for_each(|level| tops[level] += tops[level - 1]);

    let frame = |(index, card)| Frame {
        x: centres[index],
        y: tops[levels[index]],
        width: width(card),
        height: height(card),
    };
    (cards.iter().enumerate().map(frame).collect(), total)
}

fn stroke(card: &Card) -> String {
    let (ink, pen) = card.pen();
    let dashes = if card.look == Look::Dropped { r#" stroke-dasharray="4 3""# } else { "" };
    format!(r#"stroke="{ink}" stroke-width="{pen}"{dashes}"#)
}

fn write_edge(f: &mut fmt::Formatter<'_>, from: Frame, card: &Card, to: Frame) -> fmt::Result {
    let x = from.x;
    let y = from.y + from.height;
    let rail = to.y - STEM;
    writeln!(f, r#"<path d="M{x} {y}V{rail}H{}V{}" fill="none" {}/>"#, to.x, to.y, stroke(card))?;
    write_text(f, Point { x: to.x + 5, y: rail + 5 }, "", &card.edge)
}

fn write_card(
    f: &mut fmt::Formatter<'_>,
    card: &Card,
    Frame { x, y, width, height }: Frame,
) -> fmt::Result {
    let left = x - width / 2;
    let radius = if card.outline == Outline::Round { 14 } else { 0 };
    let fill = card.fill();
    writeln!(
        f,
        r#"<rect x="{left}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" {}/>"#,
        stroke(card)
    )?;
    let mut rows = (0..).map(|row| y + PADDING + row * LINE);
    let label_left = x - LETTER * widest(&card.label) as i64 / 2;
    for (line, top) in card.label.iter().zip(&mut rows) {
        write_text(f, Point { x: label_left, y: top }, "", line)?;
    }
    let first_style = if card.look == Look::Dropped { "" } else { r#" font-weight="bold""# };
    for ((fact, top), style) in
        card.facts.iter().zip(rows).zip([first_style].into_iter().chain(std::iter::repeat("")))
    {
        write_text(f, Point { x, y: top }, &format!(r#" text-anchor="middle"{style}"#), fact)?;
    }
    Ok(())
}

fn write_text(
    f: &mut fmt::Formatter<'_>,
    Point { x, y }: Point,
    style: &str,
    text: &str,
) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    writeln!(
        f,
        r#"<text x="{x}" y="{}"{style} xml:space="preserve">{}</text>"#,
        y + 12,
        escaped(text)
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
