//! What the ranks tell each other in a search: a [`RankStatus`] in each round.
//!
//! A rank begins a round when it has news, and the others join in at their next poll. A pass is
//! complete when no status holds work. It ends, complete or not, in the first round in which every
//! status has an end; from those alone each rank makes the same bounds, and so the same next pass.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::holdings::Holdings;
use super::rounds::{News, Rounds, decode, encode, not_portable, require_same};
use crate::control::{Error, Halt, Limits, Listener, Meter, Progress, StopReason, precedence};
use crate::model::{Cost, Heuristic, Portable};
use crate::paths::depth_first::stack::Task;
use crate::paths::depth_first::work_sharing::{PoolLink, Remote};
use crate::paths::depth_first::workers::{Team, Workers};
use crate::paths::parts::{Bounds, Config, Model, Search, lesser};
use crate::paths::report::{Report, ReportOf, SolutionOf};

/// With no news, a round comes this often, for the sake of the lower bound and the counts.
const HEARTBEAT: Duration = Duration::from_millis(10);

/// A round costs a rank more the more ranks there are. So a busy one first searches for this long
/// for each of them.
const SEARCH_PER_RANK: Duration = Duration::from_micros(10);

/// Between two solutions that it sends, a rank searches for this long for each of their states.
/// That keeps a run of ever better ones linear.
const SEARCH_PER_STATE: Duration = Duration::from_micros(1);

/// What one rank brings to a search.
pub struct Call<'c, P: Portable, H> {
    pub model: &'c Model<P, H>,
    pub config: &'c Config<P>,
    pub workers: &'c mut Workers<P, H>,
    pub start: &'c P::State,
    pub limits: &'c Limits,
    pub progress: &'c mut dyn FnMut(&Progress<ReportOf<P>>),
}

pub fn search_on<P: Portable, H: Heuristic<P::State, P::Cost>>(
    rounds: &mut Rounds,
    Call { model, config, workers, start, limits, progress }: Call<P, H>,
    algorithm: impl FnOnce(&mut Search<P, H>, Team<P, H>) -> Result<(), Halt>,
) -> Result<ReportOf<P>, Error> {
    // Only a search with limits keeps a partial path, and any rank's limit may stop this one.
    let is_limited = rounds.gather(&(*limits != Limits::none()))?.contains(&true);
    let endless = Limits::none().with_nodes(u64::MAX);
    let limits = if is_limited && *limits == Limits::none() { &endless } else { limits };

    let bounds = Bounds::new(config.options);
    let mut search = Search::new(model, Meter::new(limits), bounds, Listener::new(progress));
    let h = search.begin_at(config, start)?;
    let mut link = Link::new(rounds);
    link.compare_searches(start, h, config, &mut search)?;
    let mut end = link.start_together(&mut search);
    if let Some(h) = h.filter(|_| end.is_ok() && !search.bounds.is_solved()) {
        end = algorithm(&mut search, workers.begin_call(start, h, Some(&mut link)));
    }
    same_report(&model.problem, search.report(end, false)?, link.rounds)
}

/// The ranks' reports differ only in their times and peaks, among equally good solutions, and in
/// their partial paths.
fn same_report<P: Portable>(
    problem: &P,
    mut own: ReportOf<P>,
    rounds: &mut Rounds,
) -> Result<ReportOf<P>, Error> {
    own.solution.take_if(|_| rounds.transport.rank > 0);
    own.solution.iter().try_for_each(|solution| require_portable_way(problem, solution))?;
    // The stored form of a partial path has only its last state.
    let states = own.partial_path.as_ref().map_or(Vec::new(), |path| path.states().to_vec());
    let all = rounds.gather(&(own, states))?.into_iter().map(|(mut report, states)| {
        report.partial_path.iter_mut().for_each(|path| path.way.states.clone_from(&states));
        report
    });
    let merged = all.reduce(|mut report, other| {
        let paths = report.partial_path.into_iter().chain(other.partial_path);
        let partial_path = paths.reduce(|a, b| if b.estimate < a.estimate { b } else { a });
        report.stats.elapsed = report.stats.elapsed.max(other.stats.elapsed);
        report.stats.peak_memory = report.stats.peak_memory.max(other.stats.peak_memory);
        Report { partial_path, ..report }
    });
    merged.ok_or_else(|| not_portable("it is missing"))
}

/// A `serde` form that skips a field would have other ranks search other states.
fn require_equal(is_equal: bool) -> Result<(), Error> {
    if is_equal { Ok(()) } else { Err(not_portable("what is read back is not what was written")) }
}

fn require_portable_way<P: Portable>(problem: &P, way: &SolutionOf<P>) -> Result<(), Error> {
    let read: SolutionOf<P> = decode(&encode(way)?)?;
    // Actions cannot be compared, but where they lead can.
    let leads_on = |(pair, action): (&[P::State], _)| problem.apply(&pair[0], action).0 == pair[1];
    let has_same_states = read.states == way.states && read.cost == way.cost;
    require_equal(has_same_states && way.states.windows(2).zip(&read.actions).all(leads_on))
}

fn encode_task<P: Portable>(problem: &P, task: &Task<P>) -> Result<Vec<u8>, Error> {
    let bytes = encode(task)?;
    let read: Task<P> = decode(&bytes)?;
    let has_same_path = task.ancestors.iter().zip(&read.ancestors).all(|(a, b)| a.state == b.state);
    let parent = task.ancestors.first().map(|step| &step.state);
    let has_same_nodes = task.nodes.iter().zip(&read.nodes).all(|(a, b)| {
        let child = |action: &Option<_>| Some(problem.apply(parent?, action.as_ref()?));
        (&a.state, a.g, a.h) == (&b.state, b.g, b.h)
            && (a.state.is_some() || child(&a.action) == child(&b.action))
    });
    require_equal(has_same_path && has_same_nodes).map(|()| bytes)
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct RankStatus<P: Portable> {
    holdings: Holdings<P::Cost>,
    /// If it is better than any that was sent before.
    solution: Option<SolutionOf<P>>,
    /// How the pass ended on this rank, once it has.
    end: Option<Result<(), Halt>>,
    /// Expanded and generated.
    counts: [u64; 2],
    /// A part of this rank's node limit, to be shared out anew.
    nodes: u64,
}

struct Link<'r, P: Portable> {
    rounds: &'r mut Rounds,
    /// From the first pass on.
    pool: Option<PoolLink<P>>,
    /// What all ranks know: the incumbent's cost, and that of the best solution that was sent.
    known_upper: P::Cost,
    sent_cost: P::Cost,
    /// Whether the others know that this rank has no work.
    is_known_idle: bool,
    /// Whether the last round left a rank without work.
    is_task_wanted: bool,
    /// When the last round ended, and when this rank last sent a solution.
    last_round: Duration,
    last_solution: Duration,
}

impl<'r, P: Portable> Link<'r, P> {
    fn new(rounds: &'r mut Rounds) -> Self {
        Self {
            rounds,
            pool: None,
            known_upper: P::Cost::INFINITY,
            sent_cost: P::Cost::INFINITY,
            is_known_idle: false,
            is_task_wanted: false,
            last_round: Duration::ZERO,
            last_solution: Duration::ZERO,
        }
    }

    fn rank(&self) -> usize {
        self.rounds.transport.rank
    }

    /// Makes sure that all ranks have the same search, and leaves rank 0 with the lowest of their
    /// node limits, and the others with no nodes.
    fn compare_searches<H>(
        &mut self,
        start: &P::State,
        h: Option<P::Cost>,
        config: &Config<P>,
        search: &mut Search<P, H>,
    ) -> Result<(), Error> {
        require_equal(decode::<P::State>(&encode(start)?)? == *start)?;
        let nodes = search.meter.take_nodes(|left| left);
        let all = self.rounds.gather(&(start.clone(), h, config.options, nodes))?;
        require_same(&all, "another start", |a, b| a.0 == b.0)?;
        require_same(&all, "another estimate of the start", |a, b| a.1 == b.1)?;
        require_same(&all, "another ceiling, gap or weight", |a, b| a.2 == b.2)?;
        if self.rank() == 0 {
            search.meter.add_nodes(all.iter().map(|(.., nodes)| *nodes).fold(nodes, u64::min));
        }
        Ok(())
    }

    /// Shares out the nodes and the best of the known solutions, as the end of a pass does.
    fn start_together<H>(&mut self, search: &mut Search<P, H>) -> Result<(), Halt> {
        search.meter.poll_at_once();
        match self.end_pass(Err(Halt::Paused), search) {
            Err(Halt::Paused) => Ok(()),
            end => end,
        }
    }

    fn holdings<H>(&self, search: &Search<P, H>) -> Holdings<P::Cost> {
        let bounds = search.bounds;
        let lowest_f = Some(P::Cost::LEAST);
        let before_any_pass =
            Holdings { bounds, lowest_f, has_spare_task: false, is_starved: false };
        self.pool.as_ref().map_or(before_any_pass, PoolLink::holdings)
    }

    fn is_round_due<H>(&self, search: &Search<P, H>) -> bool {
        let Holdings { bounds, lowest_f, has_spare_task, is_starved } = self.holdings(search);
        let since = search.meter.elapsed() - self.last_round;
        if lowest_f.is_some() && since < SEARCH_PER_RANK * self.rounds.transport.ranks as u32 {
            return false;
        }
        is_starved
            || bounds.upper() < self.known_upper
            || (lowest_f.is_none() && !self.is_known_idle)
            || (has_spare_task && self.is_task_wanted)
            || since >= HEARTBEAT
            || self.rounds.transport.has_mail()
    }

    fn begin_round<H>(
        &mut self,
        end: Option<Result<(), Halt>>,
        search: &mut Search<P, H>,
    ) -> Result<(), Error> {
        // First the holdings, so that they cover the task that is offered.
        let holdings = self.holdings(search);
        self.is_known_idle = holdings.lowest_f.is_none();
        let may_offer = end.is_none() && !self.is_known_idle;
        let task = self.pool.as_ref().filter(|_| may_offer).and_then(PoolLink::take_spare_task);
        let offer = task
            .map(|task| {
                encode_task(search.problem(), &task).map(|bytes| (task.ancestors.len(), bytes))
            })
            .transpose()?;

        let since = search.meter.elapsed() - self.last_solution;
        let solution = search.incumbent.progress.solution().filter(|solution| {
            let is_paid = since >= SEARCH_PER_STATE * solution.states.len() as u32;
            solution.cost < self.sent_cost && (is_paid || end.is_some())
        });
        let solution = solution.cloned();
        if let Some(solution) = &solution {
            require_portable_way(search.problem(), solution)?;
            self.last_solution += since;
        }
        // A busy rank keeps half, to go on with during the round.
        let nodes = match self.is_known_idle {
            true => search.meter.take_nodes(|left| left),
            false => search.meter.take_nodes(|left| left.div_ceil(2)),
        };
        let all = search.meter.stats();
        let elsewhere = search.meter.other_work();
        let counts = [all.expanded - elsewhere.expanded, all.generated - elsewhere.generated];
        let status = RankStatus::<P> { holdings, solution, end, counts, nodes };
        self.rounds.begin(encode(&status)?, self.is_known_idle && end.is_none(), offer)
    }

    /// Takes in all that a round has brought, and gives the statuses without their solutions.
    fn absorb<H>(
        &mut self,
        news: &News,
        search: &mut Search<P, H>,
    ) -> Result<Vec<RankStatus<P>>, Error> {
        let mut all: Vec<RankStatus<P>> = news.read()?;
        let others = || all.iter().enumerate().filter(|(rank, _)| *rank != self.rank());
        let counts = [0, 1].map(|kind| others().map(|(_, status)| status.counts[kind]).sum());
        let elsewhere = search.meter.other_work();
        [elsewhere.expanded, elsewhere.generated] = counts;
        search.meter.add_nodes(share_of_nodes(&all, self.rank()));

        let (bounds, lowest_f) = merged(&all);
        if let Some(pool) = &self.pool {
            let task: Option<Task<P>> = news.task.as_deref().map(decode).transpose()?;
            self.is_known_idle &= task.is_none();
            task.into_iter().for_each(|task| pool.add_task(task));
            pool.update(bounds, lowest_f);
        }
        for solution in all.iter_mut().filter_map(|status| status.solution.take()) {
            self.sent_cost = lesser(self.sent_cost, solution.cost);
            search.adopt(solution);
        }
        self.known_upper = bounds.upper();
        self.is_task_wanted = news.is_task_still_wanted;
        self.last_round = search.meter.elapsed();
        Ok(all)
    }

    /// Goes on with the rounds, and gives the statuses of one that has ended.
    fn advance<H>(
        &mut self,
        search: &mut Search<P, H>,
    ) -> Result<Option<Vec<RankStatus<P>>>, Error> {
        if !self.rounds.is_open() && self.is_round_due(search) {
            self.begin_round(None, search)?;
        }
        self.rounds.advance()?.map(|news| self.absorb(&news, search)).transpose()
    }

    /// Says that the pass has come to `end` here, until every rank has said how it has there.
    fn last_statuses<H>(
        &mut self,
        end: Result<(), Halt>,
        search: &mut Search<P, H>,
    ) -> Result<Vec<RankStatus<P>>, Error> {
        loop {
            if let Some(news) = self.rounds.finish()? {
                let all = self.absorb(&news, search)?;
                if all.iter().all(|status| status.end.is_some()) {
                    return Ok(all);
                }
            }
            self.begin_round(Some(end), search)?;
        }
    }
}

impl<P: Portable, H> Remote<P, H> for Link<'_, P> {
    fn begin_pass(&mut self, pool: PoolLink<P>) -> bool {
        self.pool = Some(pool);
        self.is_known_idle = false;
        self.is_task_wanted = false;
        self.rank() == 0
    }

    fn talk(&mut self, is_idle: bool, search: &mut Search<P, H>) -> Result<(), Halt> {
        let all = self.advance(search).map_err(|error| search.meter.fail(error))?;
        if !is_idle {
            search.meter.prolong_poll();
        } else if all.is_none() {
            self.rounds.transport.sleep();
        }
        let Some(all) = all else { return Ok(()) };
        if all.iter().any(|status| status.end.is_some()) {
            Err(Halt::Done)
        } else if all.iter().all(|status| status.nodes == 0)
            && all.iter().any(|status| status.holdings.is_starved)
        {
            Err(Halt::Stopped(StopReason::Nodes))
        } else {
            Ok(())
        }
    }

    fn end_pass(&mut self, end: Result<(), Halt>, search: &mut Search<P, H>) -> Result<(), Halt> {
        if end == Err(Halt::Failed) {
            return end;
        }
        let all = self.last_statuses(end, search).map_err(|error| search.meter.fail(error))?;
        let (mut bounds, lowest_f) = merged(&all);
        all.iter().for_each(|status| bounds.raise_to(&status.holdings.bounds));
        if !bounds.has_threshold {
            bounds.raise_lowest_open(lowest_f.unwrap_or(P::Cost::INFINITY));
        }
        search.bounds = bounds;
        all.iter().filter_map(|status| status.end).min_by_key(precedence).unwrap_or(end)
    }
}

/// The bounds of all ranks, and the lowest `f` of all their work.
fn merged<P: Portable>(all: &[RankStatus<P>]) -> (Bounds<P::Cost>, Option<P::Cost>) {
    let mut bounds = all[0].holdings.bounds;
    all.iter().for_each(|status| bounds.merge(&status.holdings.bounds));
    (bounds, all.iter().filter_map(|status| status.holdings.lowest_f).reduce(lesser))
}

/// An equal share of the nodes that were given up. The odd ones go first to the ranks that wait.
fn share_of_nodes<P: Portable>(all: &[RankStatus<P>], rank: usize) -> u64 {
    let total = all.iter().map(|status| status.nodes).sum::<u64>();
    let ranks = all.len() as u64;
    let turn = |rank: usize| (!all[rank].holdings.is_starved, rank);
    let place = (0..all.len()).filter(|&other| turn(other) < turn(rank)).count() as u64;
    total / ranks + u64::from(place < total % ranks)
}
