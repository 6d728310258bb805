//! One null-window search: is the pay-off at least the threshold?
//!
//! The answer is a bound ("fail-soft"). One that reaches the threshold is a lower bound on the
//! pay-off; one below it is an upper bound. Everything is from Max's side, so a player who moves
//! twice needs no special care.

use std::ops::RangeInclusive;

use crate::control::{Halt, Meter, work_together};
use crate::games::crew::{Busy, Trail};
use crate::games::stack::{Recursion, Stack};
use crate::games::table::{Table, signature};
use crate::{Error, Game, Player};

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) lowest: i32,
    pub(super) highest: i32,
}

impl Bounds {
    const UNKNOWN: Self = Self { lowest: i32::MIN, highest: i32::MAX };

    #[inline(always)]
    pub(super) fn of(range: RangeInclusive<i32>) -> Self {
        Self { lowest: *range.start(), highest: *range.end() }
    }

    #[inline(always)]
    pub(super) fn narrowed(self, entry: Option<[u64; 1]>) -> Self {
        entry.map_or(self, |[packed]| {
            self.with(packed as i32, true).with((packed >> 32) as i32, false)
        })
    }

    #[inline(always)]
    pub(super) fn with(self, bound: i32, is_lower: bool) -> Self {
        match is_lower {
            true => Self { lowest: self.lowest.max(bound), ..self },
            false => Self { highest: self.highest.min(bound), ..self },
        }
    }

    #[inline(always)]
    fn pack(self) -> [u64; 1] {
        [u64::from(self.lowest as u32) | u64::from(self.highest as u32) << 32]
    }

    /// The bound that answers the question, if one does.
    #[inline(always)]
    fn answer(self, threshold: i32) -> Option<i32> {
        if self.lowest >= threshold {
            Some(self.lowest)
        } else {
            (self.highest < threshold).then_some(self.highest)
        }
    }
}

pub(super) struct Probe<'a, G: Game> {
    pub(super) game: &'a G,
    pub(super) root: &'a G::State,
    pub(super) threshold: i32,
    pub(super) threads: usize,
}

/// The bound and, if it is the one that the side to move wanted, the candidate that gives it.
type Found = Result<(i32, usize), Halt>;
type OnBeat<'a> = &'a mut dyn FnMut(&mut Meter<'_>);
pub(super) type Runner<G> = fn(&Probe<'_, G>, &Table<1>, &mut Meter<'_>, OnBeat<'_>) -> Found;

pub(super) fn run_alone<G: Game>(
    probe: &Probe<'_, G>,
    table: &Table<1>,
    meter: &mut Meter<'_>,
    on_beat: OnBeat<'_>,
) -> Found {
    Prober::run(probe, table, None, meter, on_beat)
}

pub(super) fn run_together<G>(
    probe: &Probe<'_, G>,
    table: &Table<1>,
    meter: &mut Meter<'_>,
    on_beat: OnBeat<'_>,
) -> Found
where
    G: Game<State: Sync> + Sync,
{
    let busy = Busy::new(probe.threads);
    work_together(
        probe.threads,
        meter,
        |meter| Prober::run(probe, table, Some(&busy), meter, on_beat),
        |meter| Prober::run(probe, table, Some(&busy), meter, &mut |_| {}),
    )
}

/// A child that the rules alone do not settle.
struct Child<State> {
    state: State,
    signature: u64,
    index: u32,
    may_wait: bool,
}

struct Prober<'a, 'limits, G: Game> {
    game: &'a G,
    table: &'a Table<1>,
    meter: &'a mut Meter<'limits>,
    on_beat: OnBeat<'a>,
    threshold: i32,
    /// The children still to search of every position on the trail, the next last.
    children: Vec<Child<G::State>>,
    /// The candidate that made the latest cut.
    cutting_move: u32,
    trail: Trail<'a>,
    /// The length of the trail at which to look for a circle in it.
    circle_check_at: usize,
    /// The ply of a position that another thread has settled, while unwinding to it.
    overtaken_at: Option<usize>,
    stack: Stack,
}

impl<'a, 'limits, G: Game> Prober<'a, 'limits, G> {
    fn run(
        probe: &Probe<'a, G>,
        table: &'a Table<1>,
        busy: Option<&'a Busy>,
        meter: &'a mut Meter<'limits>,
        on_beat: OnBeat<'a>,
    ) -> Found {
        let mut prober = Self {
            game: probe.game,
            table,
            meter,
            on_beat,
            threshold: probe.threshold,
            children: Vec::new(),
            cutting_move: 0,
            trail: Trail::new(busy),
            circle_check_at: 128,
            overtaken_at: None,
            stack: Stack::for_states::<G::State>(),
        };
        let signature = signature(probe.root);
        let known = Bounds::UNKNOWN.narrowed(table.get(signature));
        let bound = prober.with_more_stack(|prober| prober.search(probe.root, signature, known));
        prober.meter.memory.free(prober.children);
        prober.trail.free(&mut prober.meter.memory);
        Ok((bound?, prober.cutting_move as usize))
    }

    /// Searches a position that is not over, and adds the result to what is `known` of it.
    fn search(&mut self, state: &G::State, signature: u64, known: Bounds) -> Result<i32, Halt> {
        if self.stack.is_low() {
            return self.with_more_stack(|prober| prober.search(state, signature, known));
        }
        let (expanded_before, first_child) = (self.meter.expanded(), self.children.len());
        self.meter.expand()?;
        self.trail.enter(signature, &mut self.meter.memory)?;
        let bound = match self.game.to_move(state) {
            Player::Max => self.search_moves::<true>(state),
            Player::Min => self.search_moves::<false>(state),
        };
        self.children.truncate(first_child);
        self.trail.leave();
        let bound = bound?;
        let known = known.with(bound, bound >= self.threshold);
        self.table.put(signature, known.pack(), self.meter.expanded() - expanded_before);
        Ok(bound)
    }

    #[inline(always)]
    fn search_moves<const IS_MAX: bool>(&mut self, state: &G::State) -> Result<i32, Halt> {
        let (game, threshold, first_child) = (self.game, self.threshold, self.children.len());
        let cuts = |bound: i32| (bound >= threshold) == IS_MAX;
        let better = |a: i32, b: i32| if IS_MAX { a.max(b) } else { a.min(b) };
        let mut best = if IS_MAX { i32::MIN } else { i32::MAX };

        // First all that costs no search: any child may cut by the rules, or by the table.
        let mut index = 0;
        for mv in game.candidate_moves(state) {
            self.meter.generate()?;
            let state = game.play(state, &mv);
            match game
                .payoff(&state)
                .or_else(|| Bounds::of(game.payoff_range(&state)).answer(threshold))
            {
                Some(bound) if cuts(bound) => return Ok(self.cut(index, bound)),
                Some(bound) => best = better(best, bound),
                None => {
                    let signature = signature(&state);
                    self.table.prefetch(signature);
                    let may_wait = self.children.len() > first_child;
                    self.meter
                        .memory
                        .push(&mut self.children, Child { state, signature, index, may_wait })?;
                }
            }
            index += 1;
        }
        if index == 0
            || self.meter.take_beat()
            || self.trail.signatures().len() >= self.circle_check_at
        {
            self.look_around(index == 0)?;
        }
        for child in self.children.iter().skip(first_child + 1) {
            let known = Bounds::UNKNOWN.narrowed(self.table.get(child.signature));
            if let Some(bound) = known.answer(threshold).filter(|&bound| cuts(bound)) {
                return Ok(self.cut(child.index, bound));
            }
        }

        self.children[first_child..].reverse();
        while self.children.len() > first_child
            && let Some(child) = self.children.pop()
        {
            let known = Bounds::UNKNOWN.narrowed(self.table.get(child.signature));
            let bound = match known.answer(threshold) {
                Some(bound) => bound,
                None if child.may_wait && self.trail.is_busy(child.signature) => {
                    self.children.insert(first_child, Child { may_wait: false, ..child });
                    continue;
                }
                None => match self.search(&child.state, child.signature, known) {
                    Ok(bound) => bound,
                    Err(halt) => {
                        self.recover(halt, child)?;
                        continue;
                    }
                },
            };
            if cuts(bound) {
                return Ok(self.cut(child.index, bound));
            }
            best = better(best, bound);
        }
        Ok(best)
    }

    #[inline(always)]
    fn cut(&mut self, index: u32, bound: i32) -> i32 {
        self.cutting_move = index;
        bound
    }

    /// All that is rare: errors, and the chores of a beat.
    #[cold]
    fn look_around(&mut self, has_no_moves: bool) -> Result<(), Halt> {
        let trail = self.trail.signatures();
        if has_no_moves {
            return Err(self.meter.fail(Error::NoMoves { ply: trail.len() as u32 - 1 }));
        }
        // A search that is caught in a circle goes ever deeper, so it is enough to look each time
        // that the trail has doubled.
        if trail.len() >= self.circle_check_at {
            self.circle_check_at *= 2;
            if self.trail.has_circle(self.meter)? {
                return Err(self.meter.fail(Error::EndlessGame));
            }
        }
        (self.on_beat)(self.meter);
        if self.trail.is_shared() {
            let is_settled = |ply: &usize| {
                Bounds::UNKNOWN
                    .narrowed(self.table.get(trail[*ply]))
                    .answer(self.threshold)
                    .is_some()
            };
            self.overtaken_at = (1..trail.len().min(64)).find(is_settled);
            self.trail.announce();
        }
        if self.overtaken_at.is_some() { Err(Halt::Done) } else { Ok(()) }
    }

    /// Stops the unwinding if it was for `child`, which then goes back to be looked up again.
    #[cold]
    fn recover(&mut self, halt: Halt, child: Child<G::State>) -> Result<(), Halt> {
        let ply_of_child = self.trail.signatures().len();
        self.overtaken_at.take_if(|ply| *ply == ply_of_child).ok_or(halt)?;
        self.children.push(child);
        Ok(())
    }
}

impl<'limits, G: Game> Recursion<'limits> for Prober<'_, 'limits, G> {
    fn stack(&mut self) -> (&mut Stack, &mut Meter<'limits>) {
        (&mut self.stack, self.meter)
    }
}
