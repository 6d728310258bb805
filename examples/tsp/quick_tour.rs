//! A good tour with no proof, for the search to start from.

use crate::tours::Distances;

pub fn length(distances: &Distances, tour: &[usize]) -> u64 {
    tour.iter().zip(tour.iter().cycle().skip(1)).map(|(&from, &to)| distances[from][to]).sum()
}

/// The best of some greedy tours with their crossings undone. It begins at city 0.
pub fn find(distances: &Distances) -> Vec<usize> {
    let tours = (0..distances.len())
        .map(|first| untangled(distances, nearest_neighbours(distances, first)));
    let mut best = tours.min_by_key(|tour| length(distances, tour)).unwrap_or_default();
    let home = best.iter().position(|&city| city == 0).unwrap_or(0);
    best.rotate_left(home);
    best
}

fn nearest_neighbours(distances: &Distances, first: usize) -> Vec<usize> {
    let mut tour: Vec<usize> = (0..distances.len()).collect();
    tour.swap(0, first);
    for next in 1..tour.len() {
        let nearest =
            (next..tour.len()).min_by_key(|&index| distances[tour[next - 1]][tour[index]]);
        tour.swap(next, nearest.unwrap_or(next));
    }
    tour
}

/// Reverses stretches of the tour for as long as that shortens it ("2-opt").
fn untangled(distances: &Distances, mut tour: Vec<usize>) -> Vec<usize> {
    let count = tour.len();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (first, last) in
            (1..count).flat_map(|first| (first + 1..count).map(move |last| (first, last)))
        {
            let [before, start, end, after] =
                [first - 1, first, last, (last + 1) % count].map(|index| tour[index]);
            if distances[before][end] + distances[start][after]
                < distances[before][start] + distances[end][after]
            {
                tour[first..=last].reverse();
                has_changed = true;
            }
        }
    }
    tour
}
