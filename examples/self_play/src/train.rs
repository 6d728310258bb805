//! The rounds: self-play, training on the replay buffer, and a match.

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use candle_nn::{AdamW, Optimizer};
use spielbaum::{Game, Limits, SeededRng};

use crate::game::{Board, ConnectFour, MOVES};
use crate::network::{Example, Network};
use crate::{curve, measure};

const SIMULATIONS: u64 = 100;

/// So many moves are drawn by their visits, so that the games differ. Later ones are the best.
const EXPLORING_PLIES: usize = 12;

const BUFFER: usize = 300_000;
const BATCH: usize = 256;

/// How often a new example is trained on, on average.
const PASSES: usize = 3;

/// Plays rounds of so many `games` until the `time` is over, and at least one.
pub fn train(weights: &Path, time: Duration, games: usize) -> Result<()> {
    let began = Instant::now();
    let mut network =
        if weights.exists() { Network::load(weights)? } else { Network::untrained()? };
    let mut optimiser = AdamW::new_lr(network.variables(), 2e-3)?;
    let mut rng = SeededRng::new(network.elo.len() as u64);
    let mut buffer = VecDeque::new();
    println!("Starting with round {}.", network.elo.len() + 1);
    loop {
        let examples = play_on_all_cores(&network, games, &mut rng)?;
        let steps = (PASSES * examples.len()).div_ceil(BATCH);
        buffer.extend(examples);
        buffer.drain(..buffer.len().saturating_sub(BUFFER));

        let mut total_loss = 0.0;
        for _ in 0..steps {
            let batch: Vec<Example> = (0..BATCH).map(|_| buffer[rng.below(buffer.len())]).collect();
            let loss = network.loss(&batch)?;
            optimiser.backward_step(&loss)?;
            total_loss += loss.to_scalar::<f32>()?;
        }

        let results = measure::against_mcts(&network, 1000, games.div_ceil(32), rng.bits())?;
        // A clean sweep has no finite Elo.
        network.elo.push(results.elo().clamp(-800.0, 800.0));
        network.save(weights).with_context(|| format!("cannot write {}", weights.display()))?;
        std::fs::write(weights.with_file_name("elo.svg"), curve::svg(&network.elo))?;
        println!(
            "Round {}, after {:.0} s: loss {:.3}; against Mcts at 1,000 playouts {results}",
            network.elo.len(),
            began.elapsed().as_secs_f64(),
            total_loss / steps as f32,
        );
        if began.elapsed() >= time {
            return Ok(());
        }
    }
}

fn play_on_all_cores(network: &Network, games: usize, rng: &mut SeededRng) -> Result<Vec<Example>> {
    let cores = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| {
        let spawn = |seed| scope.spawn(move || play(network, games.div_ceil(cores), seed));
        let threads: Vec<_> = (0..cores).map(|_| spawn(rng.bits())).collect();
        let examples = threads.into_iter().map(|thread| thread.join().expect("no game panics"));
        Ok(examples.collect::<Result<Vec<_>>>()?.concat())
    })
}

fn play(network: &Network, games: usize, seed: u64) -> Result<Vec<Example>> {
    let mut rng = SeededRng::new(seed);
    let mut engine = network.engine().with_root_noise(1.0, 0.25).with_seed(rng.bits());
    let limits = Limits::none().with_nodes(SIMULATIONS);
    let mut examples = Vec::new();
    for _ in 0..games {
        let mut board = Board::default();
        let mut searched = Vec::new();
        let payoff = loop {
            if let Some(payoff) = ConnectFour.payoff(&board) {
                break payoff as f32;
            }
            let found = engine.search(&board, &limits)?;
            let mut policy = [0.0; MOVES];
            found
                .moves()
                .iter()
                .zip(found.policy())
                .for_each(|(mv, share)| policy[*mv.mv()] = share as f32);
            searched.push(Example { board, policy, value: found.value() as f32 });
            let temperature = if searched.len() <= EXPLORING_PLIES { 1.0 } else { 0.0 };
            board = ConnectFour
                .play(&board, found.sample_move(temperature, &mut rng).context("no move")?);
        };
        for Example { board, policy, value } in searched {
            // The result is noisy, and the search's value is biased, so their mean teaches best.
            let value = board.sign() * (payoff + value) / 2.0;
            examples.extend(
                [(board, policy), board.mirrored(policy)].map(|(board, policy)| Example {
                    board,
                    policy,
                    value,
                }),
            );
        }
    }
    Ok(examples)
}
