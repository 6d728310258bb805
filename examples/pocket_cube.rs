//! A puzzle of your own, solved twice: the 2×2×2 cube, with pattern databases and from both ends.

use std::io::Write;

use spielbaum::{Bidirectional, Dijkstra, IdaStar, Limits, Problem, Reversible};

/// For each place, three times its corner's number, plus its twist. The eighth corner never moves.
type Corners = [u8; 7];
pub(crate) const SOLVED: Corners = [0, 3, 6, 9, 12, 15, 18];

/// A corner that a pattern leaves out.
const UNKNOWN: u8 = 21;

const TURNS: [&str; 9] = ["U", "U2", "U'", "R", "R2", "R'", "F", "F2", "F'"];

/// For U, R and F: the place that each corner comes from, and how it is twisted on the way.
const FACES: [([usize; 7], [u8; 7]); 3] = [
    ([3, 0, 1, 2, 4, 5, 6], [0; 7]),
    ([4, 1, 2, 0, 6, 5, 3], [2, 0, 0, 1, 1, 0, 2]),
    ([1, 5, 2, 3, 0, 4, 6], [1, 2, 0, 0, 2, 1, 0]),
];

pub(crate) fn turned(corners: Corners, turn: usize) -> Corners {
    let (from, twists) = FACES[turn / 3];
    (0..=turn % 3).fold(corners, |corners, _| {
        std::array::from_fn(|place| match corners[from[place]] {
            UNKNOWN => UNKNOWN,
            corner => corner - corner % 3 + (corner + twists[place]) % 3,
        })
    })
}

pub(crate) struct Cube;

impl Problem for Cube {
    type State = Corners;
    /// A place in `TURNS`.
    type Action = usize;
    type Cost = u8;

    fn actions(&self, _: &Corners) -> impl IntoIterator<Item = usize> {
        0..TURNS.len()
    }

    fn apply(&self, &corners: &Corners, &turn: &usize) -> (Corners, u8) {
        (turned(corners, turn), 1)
    }

    fn is_goal(&self, corners: &Corners) -> bool {
        *corners == SOLVED
    }
}

/// Every turn is undone by another.
impl Reversible for Cube {
    fn predecessors(&self, corners: &Corners) -> impl IntoIterator<Item = (Corners, u8)> {
        self.actions(corners).into_iter().map(|turn| self.apply(corners, &turn))
    }
}

/// The cube as it looks if only the corners in `pattern`, a bit for each, have their stickers.
fn blurred(corners: &Corners, pattern: u8) -> Corners {
    corners.map(|corner| if pattern >> (corner / 3) & 1 == 1 { corner } else { UNKNOWN })
}

fn main() -> Result<(), spielbaum::Error> {
    let scramble = [3, 1, 3, 2, 7, 1, 6, 4, 2, 4];
    let start = scramble.into_iter().fold(SOLVED, turned);
    let limits = Limits::none();
    let spelt =
        |turns: &[usize]| turns.iter().map(|&turn| TURNS[turn]).collect::<Vec<_>>().join(" ");
    let mut text = format!("Scramble: {}\n", spelt(&scramble));

    // Turns can be undone, so the distance from the goal is also the distance to it.
    let mut databases = Vec::new();
    for pattern in [0b000_1111, 0b111_1000] {
        let distances = Dijkstra::new(Cube).explore([blurred(&SOLVED, pattern)], &limits)?;
        text += &format!("Pattern {pattern:07b}: {} states\n", distances.len());
        databases.push((pattern, distances));
    }
    // Solving the cube solves every pattern, so it takes at least as many turns as the hardest.
    let hardest = |corners: &Corners| {
        let costs = databases
            .iter()
            .map(|(pattern, distances)| distances.cost(&blurred(corners, *pattern)));
        costs.flatten().max().unwrap_or(0)
    };

    for (method, report) in [
        ("With the patterns", IdaStar::new(Cube, hardest).solve(&start, &limits)?),
        ("From both ends", Bidirectional::new(Cube).solve(&start, &SOLVED, &limits)?),
    ] {
        let turns = spelt(report.solution().map_or(&[], |solution| solution.actions()));
        text += &format!("{method}: {turns}\n  {report} ({})\n", report.stats());
    }
    // Unlike `print!`, this does not panic when the reader has gone.
    let _ = std::io::stdout().write_all(text.as_bytes());
    Ok(())
}
