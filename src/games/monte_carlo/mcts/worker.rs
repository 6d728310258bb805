//! One thread's part in a call, and the answer that all give together.
//!
//! Threads share nothing but the limits: each grows a tree of its own (*root parallelisation*).

use super::uct::{Config, Kept, Uct};
use crate::control::{Error, Halt, Meter};
use crate::games::monte_carlo::choice::{Movers, Stance, conclude};
use crate::games::monte_carlo::playout::MAX_PLIES_WITHOUT_LIMIT;
use crate::games::monte_carlo::proofs::turn_in;
use crate::games::monte_carlo::tree::{NO_NODE, SearchTree};
use crate::games::parts::rules::ply_bytes;
use crate::games::parts::sample::StateSample;
use crate::games::parts::table::signature;
use crate::games::results::Expectation;
use crate::model::{Game, Heuristic};
use crate::util::stack::with_stack_room;
use crate::util::{OutOfMemory, SeededRng};

pub struct Worker<G: Game> {
    pub kept: Kept<G>,
    /// The longest way down the tree in this call; 0 until the root is that of this call.
    pub depth: u32,
    /// What the next call asks.
    pub job: Option<Box<Job<G>>>,
}

pub struct Job<G: Game> {
    pub root: G::State,
    pub moves: Vec<G::Move>,
    pub tree_size: usize,
    pub has_limit: bool,
}

/// Tells of a poll, with what the thread has found and its depth.
pub type OnPoll<'a, G> = &'a mut dyn FnMut(&Kept<G>, u32, &mut Meter);

impl<G: Game> Worker<G> {
    pub fn new(seed: u64) -> Self {
        let kept = Kept {
            tree: SearchTree::new(),
            rng: SeededRng::new(seed),
            sample: StateSample::new(),
            has_moved: Movers::default(),
            best_line: None,
        };
        Self { kept, depth: 0, job: None }
    }

    pub fn run<H: Heuristic<G::State, f64>>(
        &mut self,
        config: &Config<G, H>,
        meter: &mut Meter,
        on_poll: OnPoll<'_, G>,
    ) -> Result<(), Halt> {
        let job = self.job.take().ok_or(Halt::Done)?;
        self.kept.tree.begin_call(job.tree_size, meter);
        let end = with_stack_room(ply_bytes(&config.game, &job.root), || {
            self.search(&job, config, meter, on_poll)
        });
        self.kept.tree.end_call(meter);
        end
    }

    /// Simulates until the root is solved or a limit is reached.
    fn search<H: Heuristic<G::State, f64>>(
        &mut self,
        &Job { ref root, ref moves, has_limit, .. }: &Job<G>,
        config: &Config<G, H>,
        meter: &mut Meter,
        on_poll: OnPoll<'_, G>,
    ) -> Result<(), Halt> {
        let game = &config.game;
        let kept = &mut self.kept;
        let turn = turn_in(game, root);
        let signature = signature(root);
        kept.best_line =
            kept.best_line.take().and_then(|line| line.continued_from(signature, moves));
        kept.tree.move_root(signature, turn, moves)?;
        let top = kept.tree.root;
        let is_known = kept.tree[top].node != NO_NODE;
        if is_known {
            self.depth = 1;
            kept.tree.prepare_root(game, root, meter)?;
        }
        let mut uct = Uct::new(config, kept, turn, meter)?;
        if !is_known {
            uct.expand(top, root)?.then_some(()).ok_or(OutOfMemory)?;
            self.depth = 1;
            uct.kept.tree.prepare_root(game, root, uct.meter)?;
        }
        while !is_answered(uct.kept) {
            if !has_limit
                && (uct.kept.tree.is_full || uct.meter.generated() > MAX_PLIES_WITHOUT_LIMIT)
                && uct.meter.expanded() > uct.kept.tree.simulations / 4
            {
                return Err(uct.meter.fail(Error::NeedsLimit));
            } else if uct.meter.expand()? {
                on_poll(uct.kept, self.depth, uct.meter);
            }
            uct.simulate(root)?;
            self.depth = uct.depth;
            uct.kept.tree.tidy(uct.meter.expanded(), uct.meter)?;
        }
        Ok(())
    }
}

#[inline(always)]
fn is_answered<G: Game>(Kept { tree, best_line, .. }: &Kept<G>) -> bool {
    let bounds = tree.bounds(&tree[tree.root]);
    bounds.is_point() || best_line.as_ref().is_some_and(|line| line.is_best_possible(bounds))
}

/// Puts into `found` what these threads know, each of which has come to the root at some depth.
pub fn answer<'a, G: Game + 'a>(
    threads: impl Iterator<Item = (&'a Kept<G>, u32)> + Clone,
    found: &mut Expectation<G::Move>,
) {
    let trees: Vec<_> =
        threads.clone().filter(|&(_, depth)| depth > 0).map(|(kept, _)| &kept.tree).collect();
    let has_rival = threads.clone().any(|(kept, _)| kept.has_moved.both());
    conclude(&trees, Stance { has_rival, has_priors: false }, found);
    found.depth = threads.clone().map(|(_, depth)| depth).max().unwrap_or(0);
    // Against an opponent the tree judges better, unless a line settles what it has left open.
    let lines = (threads.filter_map(|(kept, _)| kept.best_line.as_ref()))
        .filter(|line| !has_rival || (!found.is_exact && line.is_best_possible(found.interval())));
    if let Some(line) = lines.reduce(|a, b| if b.is_better_than(a) { b } else { a }) {
        line.put_into(found);
    }
}
