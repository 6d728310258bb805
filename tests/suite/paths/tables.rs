//! `tabulate` against Bellman-Ford, and its files.

use proptest::prelude::*;
use spielbaum::{Dijkstra, DistanceTable, Error, Limits, StopReason};

use super::Graph;
use super::oracle::bellman_ford;
use crate::seeded;

const NONE: Limits = Limits::none();

fn indexed(mut graph: Graph<u8>) -> Graph<u8> {
    graph.hooks.index = Some(Box::new(|state| state as usize));
    graph
}

fn tabulate(
    graph: &Graph<u8>,
    start: u64,
    len: usize,
    limits: &Limits,
) -> Result<DistanceTable, Error> {
    Dijkstra::new(graph).tabulate([start], len, |index| index as u64, limits)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_entry_is_the_distance_or_a_true_bound(
        edges in prop::collection::vec((0..150_u64, 0..150_u64, prop_oneof![Just(0_u32), Just(1), 1..9_u32]), 0..500),
        starts in prop::collection::vec(0..150_u64, 1..3),
        nodes in prop_oneof![0..150_u64, Just(u64::MAX)],
    ) {
        let reversed: Vec<_> = edges.iter().map(|&(from, to, cost)| (to, from, cost)).collect();
        let truth = bellman_ford(150, &reversed, &starts);
        let graph = indexed(Graph::listed(0, &edges.iter().map(|&(from, to, cost)| (from, to, cost as u8)).collect::<Vec<_>>()));
        let state_at = |index: usize| truth[index].map(|_| index as u64).expect("only what is reached is asked for");
        let table = Dijkstra::new(&graph).tabulate(starts, 150, state_at, &NONE.with_nodes(nodes)).unwrap();
        prop_assert!(table.stopped().is_none() || nodes < u64::MAX);
        let horizon = (0..150).map(|index| table.get(index)).max().filter(|_| table.stopped().is_some()).unwrap_or(255);
        for (index, truth) in truth.iter().enumerate() {
            prop_assert_eq!(table.get(index), truth.map_or(255, |cost| cost as u8).min(horizon));
        }
        prop_assert_eq!(table.get(150), 0);
    }
}

#[test]
fn a_long_chain_of_free_steps_is_linear_and_mistakes_are_named() {
    let down =
        indexed(Graph::new(0, |state| Vec::from_iter(state.checked_sub(1).map(|next| (next, 0)))));
    let table = tabulate(&down, 999_999, 1_000_000, &NONE.with_nodes(1_000_000)).unwrap();
    assert_eq!((table.get(0), table.stopped()), (0, None));

    let up = || Graph::new(0, |state| Vec::from_iter((state < 300).then_some((state + 1, 1))));
    for (result, words) in [
        (tabulate(&up(), 0, 400, &NONE), "state_index"),
        (tabulate(&indexed(up()), 0, 100, &NONE), "100"),
        (tabulate(&indexed(up()), 0, 400, &NONE), "above 254"),
        (Dijkstra::new(indexed(up())).tabulate([1], 400, |_| 0, &NONE), "inverse"),
        (
            Dijkstra::new(indexed(up())).with_ceiling(5).tabulate(
                [0],
                400,
                |index| index as u64,
                &NONE,
            ),
            "ceiling",
        ),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let cramped = tabulate(&indexed(up()), 0, 1 << 30, &NONE.with_memory(1 << 20)).unwrap();
    assert_eq!((cramped.stopped(), cramped.get(5)), (Some(StopReason::Memory), 0));
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_file_reads_back_whole_or_not_at_all() {
    let line =
        indexed(Graph::new(0, |state| Vec::from_iter((state < 20).then_some((state + 1, 2)))));
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("line.table");
    let table = tabulate(&line, 0, 30, &NONE.with_nodes(9)).unwrap();
    table.save(&file, "a line").unwrap();
    let bytes = std::fs::read(&file).unwrap();
    let first_format =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/distances-v1.bin");
    for file in [&file, &first_format] {
        let read = DistanceTable::load(file, "a line").unwrap();
        assert_eq!((read.stopped(), read.get(8), read.get(29)), (Some(StopReason::Nodes), 16, 18));
    }
    assert!(DistanceTable::load(&file, "a ring").unwrap_err().to_string().contains("a line"));
    assert!(matches!(
        DistanceTable::load(file.with_extension("none"), "a line"),
        Err(Error::Io { .. })
    ));
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x40;
        for bytes in [&damaged, &bytes[..at], &[&bytes[..], &[0]].concat()] {
            std::fs::write(&file, bytes).unwrap();
            assert!(
                matches!(DistanceTable::load(&file, "a line"), Err(Error::WrongFile { .. })),
                "at {at}"
            );
        }
    }
}
