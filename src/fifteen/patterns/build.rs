//! Fills one group's table, by a breadth-first search backwards from the goal.
//!
//! The other tiles move for free, so all that matters of the blank is the region of free spots
//! that it is in. Which moves are possible then depends only on the set of taken spots and that
//! region: a *situation*. The search handles all orders of the tiles in a situation at once, as a
//! bit set. A move along the snake keeps the order, and is a word-wide OR; any other takes one
//! tile past a few, which a table looks up.

use std::collections::HashMap;

use super::layout::{Layout, map_nibbles, spot};
use super::table_with_capacity;
use crate::fifteen::{Board, Direction, Shape};

struct Situation {
    set: usize,
    /// The free spots that the blank can reach.
    region: u16,
    moves: Vec<Move>,
}

struct Move {
    target: usize,
    /// The tile's rank along the snake, before and after.
    ranks: (usize, usize),
}

/// The moves that each placement needs at least, wherever the blank is. `progress` is told how
/// many entries are filled.
pub(super) fn distances<E>(
    goal: Board,
    group: &[u8],
    layout: &Layout,
    mut progress: impl FnMut(usize) -> Result<(), E>,
) -> Result<Vec<u8>, E> {
    let shape = goal.shape();
    let situations = situations(shape, layout);
    let rotations = rotations(&situations, layout);
    let words = layout.orders.div_ceil(64);
    let [mut seen, mut current, mut next] = [(); 3].map(|()| vec![0_u64; situations.len() * words]);
    let [mut is_current, mut is_next] = [(); 2].map(|()| vec![false; situations.len()]);
    let mut is_filled = vec![0_u64; layout.sets.len() * words];
    let mut filled = 0;
    let mut table = table_with_capacity(layout.len());
    for _ in &layout.sets {
        progress(0)?;
        table.resize(table.len() + layout.orders, 0);
    }

    let home = group
        .iter()
        .rev()
        .fold(0, |all, &tile| all << 4 | spot(shape, goal.cell(tile.into())) as u64);
    let (mask, order) = layout.set_and_order(home);
    let start = find(&situations, layout.set_number(mask), spot(shape, goal.blank()));
    current[start * words + order / 64] = 1 << (order % 64);
    is_current[start] = true;

    let mut fresh = vec![0; words];
    let mut orders = Vec::new();
    for distance in 0..=u8::MAX {
        for (number, situation) in situations.iter().enumerate() {
            if !std::mem::take(&mut is_current[number]) {
                continue;
            }
            let own = number * words..(number + 1) * words;
            for ((fresh, reached), seen) in
                fresh.iter_mut().zip(&mut current[own.clone()]).zip(&mut seen[own])
            {
                *fresh = std::mem::take(reached) & !*seen;
                *seen |= *fresh;
            }
            orders.clear();
            let entries = &mut table[situation.set * layout.orders..][..layout.orders];
            for (word, (&fresh, is_filled)) in
                fresh.iter().zip(&mut is_filled[situation.set * words..]).enumerate()
            {
                orders.extend(bits(fresh).map(|bit| (64 * word + bit) as u16));
                for bit in bits(fresh & !*is_filled) {
                    entries[64 * word + bit] = distance;
                    filled += 1;
                }
                *is_filled |= fresh;
            }
            for Move { target, ranks } in situation.moves.iter().filter(|_| !orders.is_empty()) {
                is_next[*target] = true;
                spread(&mut next[target * words..][..words], &fresh, &orders, rotations.get(ranks));
            }
            if number % 64 == 0 {
                progress(filled)?;
            }
        }
        if !is_next.contains(&true) {
            break;
        }
        (current, next, is_current, is_next) = (next, current, is_next, is_current);
    }
    Ok(table)
}

/// Adds to `target` what one move makes of some orders, given both as a bit set and as a list.
#[inline]
fn spread(target: &mut [u64], set: &[u64], list: &[u16], rotation: Option<&Vec<u16>>) {
    match rotation {
        None => target.iter_mut().zip(set).for_each(|(target, word)| *target |= word),
        Some(rotation) => {
            for order in list.iter().map(|&order| usize::from(rotation[usize::from(order)])) {
                target[order / 64] |= 1 << (order % 64);
            }
        }
    }
}

#[inline]
fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    (0..word.count_ones()).map(move |_| {
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        bit
    })
}

/// All situations, in the order of their sets.
fn situations(shape: Shape, layout: &Layout) -> Vec<Situation> {
    let neighbours_of = |from| {
        let cells =
            Direction::ALL.into_iter().filter_map(|way| shape.neighbour(spot(shape, from), way));
        cells.map(|cell| 1 << spot(shape, cell)).sum()
    };
    let neighbours: Vec<u16> = (0..shape.cells()).map(neighbours_of).collect();
    let grown = |spots: u16| bits(spots.into()).fold(spots, |all, spot| all | neighbours[spot]);

    let mut situations = Vec::new();
    for (set, taken) in layout.sets.iter().enumerate() {
        let mut free = !taken & (u16::MAX >> (16 - shape.cells()));
        while free != 0 {
            let mut region = 1 << free.trailing_zeros();
            while grown(region) & free != region {
                region = grown(region) & free;
            }
            situations.push(Situation { set, region, moves: Vec::new() });
            free &= !region;
        }
    }

    let rank = |mask: u16, spot: usize| (mask & ((1 << spot) - 1)).count_ones() as usize;
    for number in 0..situations.len() {
        let taken = layout.sets[situations[number].set];
        let region = situations[number].region;
        for from in bits(taken.into()) {
            for to in bits((neighbours[from] & region).into()) {
                let after = taken ^ 1 << from ^ 1 << to;
                let target = find(&situations, layout.set_number(after), from);
                situations[number]
                    .moves
                    .push(Move { target, ranks: (rank(taken, from), rank(after, to)) });
            }
        }
    }
    situations
}

fn find(situations: &[Situation], set: usize, blank: usize) -> usize {
    let first = situations.partition_point(|situation| situation.set < set);
    first
        + situations[first..]
            .iter()
            .take_while(|situation| situation.region >> blank & 1 == 0)
            .count()
}

/// For each change of a tile's rank, what becomes of each order.
fn rotations(
    situations: &[Situation],
    layout: &Layout,
) -> HashMap<(usize, usize), Vec<u16>, foldhash::fast::FixedState> {
    let all_ranks = layout.ranks_by_order();
    let mut rotations = HashMap::default();
    for &Move { ranks: (from, to), .. } in situations.iter().flat_map(|situation| &situation.moves)
    {
        let rotate = |rank| {
            let without = rank - usize::from(rank > from);
            if rank == from { to } else { without + usize::from(without >= to) }
        };
        let order_after =
            |ranks: &u64| layout.set_and_order(map_nibbles(*ranks, layout.tiles, rotate)).1 as u16;
        if from != to {
            rotations
                .entry((from, to))
                .or_insert_with(|| all_ranks.iter().map(order_after).collect());
        }
    }
    rotations
}
