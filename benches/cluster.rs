//! Korf's first ten boards with Manhattan, on however many ranks it is started: the nodes a
//! second, and what a rank sends.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use spielbaum::fifteen::{Board, Manhattan, Puzzle};
use spielbaum::{Cluster, IdaStar, Limits, Status};

const LENGTHS: [u32; 10] = [57, 55, 59, 56, 56, 52, 52, 50, 46, 59];

fn main() -> Result<(), Box<dyn Error>> {
    let data =
        std::env::var_os("SPIELBAUM_DATA").ok_or("SPIELBAUM_DATA should name the data folder")?;
    let boards = Board::parse_many(std::fs::read(PathBuf::from(data).join("fifteen/korf100.txt"))?);
    let goal = Board::blank_first(Default::default());
    let mut engine = IdaStar::new(Puzzle::new(goal), Manhattan::new(goal));
    let limits = Limits::none().with_time(Duration::from_secs(3600)).with_nodes(1 << 50);

    let mut cluster = Cluster::join()?;
    let (started, mut generated) = (Instant::now(), 0);
    for (board, length) in boards.into_iter().zip(LENGTHS) {
        let report = engine.solve_on(&mut cluster, &board?, &limits)?;
        assert_eq!((report.status(), report.lower_bound()), (Status::Optimal, length));
        generated += report.stats().generated();
    }
    let (seconds, millions) = (started.elapsed().as_secs_f64(), generated as f64 / 1e6);
    let (rank, messages, bytes) = (cluster.rank(), cluster.messages_sent(), cluster.bytes_sent());
    println!("rank {rank} sent {messages} messages, {bytes} bytes");
    if rank == 0 {
        println!("{millions:.0} M nodes in {seconds:.1} s: {:.1} M a second", millions / seconds);
    }
    Ok(())
}
