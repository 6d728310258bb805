//! `Dijkstra` on all 3,674,160 states of the 2×2×2 cube, against a breadth-first search on arrays.
use spielbaum::{Dijkstra, Problem};
use yardstick::*;

const TWISTS: usize = 729;
const PLACEMENTS: usize = 5040;

/// For U, R and F: the place that each corner comes from, and how it is twisted on the way.
const FACES: [([usize; 7], [u8; 7]); 3] = [
    ([3, 0, 1, 2, 4, 5, 6], [0; 7]),
    ([4, 1, 2, 0, 6, 5, 3], [2, 0, 0, 1, 1, 0, 2]),
    ([1, 5, 2, 3, 0, 4, 6], [1, 2, 0, 0, 2, 1, 0]),
];

/// Numbers all that turns can make of `solved`, and gives each number after each of the nine turns.
fn move_table(solved: [u8; 7], turned: impl Fn([u8; 7], usize) -> [u8; 7]) -> Vec<[u16; 9]> {
    let (mut all, mut table) = (vec![solved], Vec::new());
    while let Some(&corners) = all.get(table.len()) {
        table.push(std::array::from_fn(|turn| {
            let next = (0..=turn % 3).fold(corners, |corners, _| turned(corners, turn / 3));
            let known = all.iter().position(|known| *known == next);
            all.extend(known.is_none().then_some(next));
            known.unwrap_or(all.len() - 1) as u16
        }));
    }
    table
}

struct Cube {
    placements: Vec<[u16; 9]>,
    twists: Vec<[u16; 9]>,
}

fn index((placement, twist): (u16, u16)) -> usize {
    usize::from(placement) * TWISTS + usize::from(twist)
}

impl Problem for Cube {
    type State = (u16, u16);
    type Action = u8;
    type Cost = u32;
    fn actions(&self, _: &(u16, u16)) -> impl IntoIterator<Item = u8> {
        0..9
    }
    #[inline]
    fn apply(&self, &(placement, twist): &(u16, u16), &turn: &u8) -> ((u16, u16), u32) {
        let after = |table: &[[u16; 9]], number| table[usize::from(number)][usize::from(turn)];
        ((after(&self.placements, placement), after(&self.twists, twist)), 1)
    }
    fn is_goal(&self, _: &(u16, u16)) -> bool {
        false
    }
    fn state_index(&self, &state: &(u16, u16)) -> Option<usize> {
        Some(index(state))
    }
}

/// The sum of all distances.
fn breadth_first(cube: &Cube) -> u64 {
    let (mut depths, mut queue, mut done) = (vec![u8::MAX; PLACEMENTS * TWISTS], vec![(0, 0)], 0);
    depths[0] = 0;
    while let Some(&state) = queue.get(done) {
        let depth = depths[index(state)];
        for turn in 0..9 {
            let next = cube.apply(&state, &turn).0;
            if depths[index(next)] == u8::MAX {
                depths[index(next)] = depth + 1;
                queue.push(next);
            }
        }
        done += 1;
    }
    depths.into_iter().map(u64::from).sum()
}

fn main() {
    let cube = Cube {
        placements: move_table([0, 1, 2, 3, 4, 5, 6], |corners, face| {
            FACES[face].0.map(|from| corners[from])
        }),
        twists: move_table([0; 7], |twists, face| {
            std::array::from_fn(|to| (twists[FACES[face].0[to]] + FACES[face].1[to]) % 3)
        }),
    };
    let mut megabytes = 0;
    let [ours, hand] = race(
        5,
        [
            &mut || {
                let distances = Dijkstra::new(&cube).explore([(0, 0)], &limits()).unwrap();
                megabytes = distances.stats().peak_memory() / 1_000_000;
                distances.iter().map(|(_, cost)| u64::from(cost)).sum()
            },
            &mut || breadth_first(&cube),
        ],
    );
    finish(
        ours / hand <= 3.0 && megabytes < 150,
        format!(
            "Dijkstra on the pocket cube: {:.2} of the arrays' time (target 3), in {megabytes} MB (150)",
            ours / hand
        ),
    )
}
