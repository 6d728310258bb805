//! Places a tree's cards from left to right (after Reingold and Tilford): subtrees are pushed
//! together until their outlines touch, and a parent is centred over its children.

use super::diagram::Card;

/// A subtree's leftmost and rightmost extent at each level, the deepest first, plus `shift`.
#[derive(Default)]
struct Contour {
    levels: Vec<(i64, i64)>,
    shift: i64,
}

impl Contour {
    /// Moves `right` clear of this one and takes it in. Gives how far it was moved.
    fn append(&mut self, mut right: Self, gap: i64) -> i64 {
        let common = self.levels.iter().rev().zip(right.levels.iter().rev());
        let overlap = common.map(|(left_level, right_level)| {
            left_level.1 + self.shift + gap - right_level.0 - right.shift
        });
        let moved = overlap.max().unwrap_or(0);
        right.shift += moved;
        // The shorter goes into the longer, which keeps the whole layout linear.
        if right.levels.len() > self.levels.len() {
            std::mem::swap(self, &mut right);
        }
        let offset = right.shift - self.shift;
        for (level, other) in self.levels.iter_mut().rev().zip(right.levels.iter().rev()) {
            *level = (level.0.min(other.0 + offset), level.1.max(other.1 + offset));
        }
        moved
    }
}

/// The centre of each card, given its width, such that the leftmost edge is at zero.
pub(super) fn centres(cards: &[Card], widths: &[i64], gap: i64) -> Vec<i64> {
    let mut contours: Vec<_> = cards.iter().map(|_| Contour::default()).collect();
    let mut centres = vec![0; cards.len()];
    for (index, card) in cards.iter().enumerate().rev() {
        let mut contour = Contour::default();
        for &child in &card.children {
            centres[child] = contour.append(std::mem::take(&mut contours[child]), gap);
        }
        let middle = card.children.last().map_or(0, |&last| centres[last] / 2);
        card.children.iter().for_each(|&child| centres[child] -= middle);
        contour.shift -= middle;
        contour
            .levels
            .push((-widths[index] / 2 - contour.shift, widths[index] / 2 - contour.shift));
        contours[index] = contour;
    }
    centres[0] =
        -contours[0].levels.iter().map(|level| level.0).min().unwrap_or(0) - contours[0].shift;
    for (index, card) in cards.iter().enumerate() {
        card.children.iter().for_each(|&child| centres[child] += centres[index]);
    }
    centres
}
