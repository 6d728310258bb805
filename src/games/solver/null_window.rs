//! One null-window search: is the pay-off at least the threshold?
//!
//! The answer is a bound (*fail-soft*). One that reaches the threshold is a lower bound on the
//! pay-off; one below it is an upper bound. Everything is from Max's side, so a player who moves
//! twice needs no special care.

use super::bounds::Bounds;
use super::table_use::TableUse;
use crate::control::{Error, Halt, Meter, OnPoll, Recursion, StackGuard};
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::chance::refuse_chance;
use crate::games::parts::passes::Shared;
use crate::games::parts::ply_bytes;
use crate::games::parts::table::{Table, signature};
use crate::model::{Game, Player};

impl<G: Game> Searcher<'_, G> {
    /// The algorithm: the first child on the mover's side of the threshold makes a cut.
    fn search(&mut self, state: &G::State, ply: u32) -> Result<i32, Halt> {
        if self.is_stack_full(ply)? {
            return self.on_new_segment(|this| this.search(state, ply));
        }
        let (game, first_child) = (self.game, self.children.len());
        let (expanded_before, uses_table) =
            (self.meter.expanded(), self.table_use.pays_at(ply + 1));
        if self.meter.expand()? {
            self.poll()?;
        }
        let mut best = Best::new(game.to_move(state), self.threshold);

        // With a table, every child is made before any is searched, since one of them may cut by
        // the rules or by what is stored of it (an *enhanced transposition cut-off*).
        for (mv, index) in game.candidate_moves(state).into_iter().zip(0..) {
            self.meter.generate()?;
            let child = game.play(state, &mv);
            match self.bound_by_the_rules(&child)? {
                Some(bound) => best.consider(bound, index),
                None if uses_table => self.push_child(child, index)?,
                None => best.consider(self.search(&child, ply + 1)?, index),
            }
            if best.cuts() {
                break;
            }
        }
        if self.children.len() > first_child {
            self.cut_by_table(first_child, &mut best);
            self.search_children(first_child, ply + 1, &mut best)?;
        }

        self.table_use.note_subtree(ply, self.meter.expanded() - expanded_before);
        self.best_move = best.index.ok_or_else(|| self.meter.fail(Error::NoMoves { ply }))?;
        Ok(best.bound())
    }

    /// The bound that answers for `state`, if the game itself gives one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bound_by_the_rules(&mut self, state: &G::State) -> Result<Option<i32>, Halt> {
        if let Some(payoff) = self.game.payoff(state) {
            return Ok(Some(payoff));
        }
        refuse_chance(self.game, state, self.meter)?;
        Ok(Bounds::of(self.game.payoff_range(state)).answer(self.threshold))
    }

    fn probe(&self, signature: u64) -> Bounds {
        Bounds::UNKNOWN.narrowed(self.table.get(signature))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_child(&mut self, state: G::State, index: u32) -> Result<(), Halt> {
        let signature = signature(&state);
        self.table.prefetch(signature);
        let child = Child { state: Some(state), signature, index };
        Ok(self.meter.memory.push(&mut self.children, child)?)
    }

    /// The first child is left out: it is looked up next anyway.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cut_by_table(&mut self, first_child: usize, best: &mut Best) {
        for child in &self.children[first_child + 1..] {
            if !best.cuts()
                && let Some(bound) = self.probe(child.signature).answer(self.threshold)
            {
                best.consider(bound, child.index);
                self.table_use.note_hit(best.cuts());
            }
        }
    }

    /// Searches the children from `first` on, until one cuts, and then drops them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search_children(&mut self, first: usize, ply: u32, best: &mut Best) -> Result<(), Halt> {
        let (end, mut next) = (self.children.len(), first);
        while !best.cuts()
            && let Some(child) = self.children.get_mut(next)
        {
            let (state, signature, index) = (child.state.take(), child.signature, child.index);
            let (known, may_wait) = (self.probe(signature), first < next && next < end);
            next += 1;
            if let Some(bound) = known.answer(self.threshold) {
                self.table_use.note_hit(true);
                best.consider(bound, index);
            } else if let Some(child) = &state
                && !(may_wait && self.path.is_in_progress(signature))
                && let Some(bound) = self.search_and_store(child, (signature, known), ply)?
            {
                best.consider(bound, index);
            } else {
                // Another thread is in it, or has answered it meanwhile.
                self.meter.memory.push(&mut self.children, Child { state, signature, index })?;
            }
        }
        self.children.truncate(first);
        Ok(())
    }

    /// Stores the result with what is `known`. It is `None` if another thread had it first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search_and_store(
        &mut self,
        state: &G::State,
        (signature, known): (u64, Bounds),
        ply: u32,
    ) -> Result<Option<i32>, Halt> {
        let (expanded_before, children) = (self.meter.expanded(), self.children.len());
        self.path.enter(signature, &mut self.meter.memory)?;
        if self.is_in_cycle() {
            return Err(self.meter.fail(Error::EndlessGame));
        }
        let result = self.search(state, ply);
        self.path.leave();
        let bound = match result {
            Ok(bound) => bound,
            Err(halt) => {
                self.overtaken_at.take_if(|at| *at == self.path.signatures().len()).ok_or(halt)?;
                self.children.truncate(children);
                return Ok(None);
            }
        };
        let known = known.with(bound, bound >= self.threshold);
        self.table.put(signature, known.pack(), self.meter.expanded() - expanded_before);
        self.table_use.note_store();
        Ok(Some(bound))
    }

    /// A search that is caught in a cycle goes ever deeper. So, as in Brent's algorithm, it is
    /// enough to compare each position with the last one whose depth is a power of two.
    fn is_in_cycle(&self) -> bool {
        let (path, last) = (self.path.signatures(), self.path.signatures().len() - 1);
        last > 128 && path[last] == path[1 << (last - 1).ilog2()]
    }

    /// Reports progress, and gives up a subtree that another thread has answered meanwhile.
    #[cold]
    fn poll(&mut self) -> Result<(), Halt> {
        (self.on_poll)(self.meter);
        if self.path.is_shared() {
            let path = self.path.signatures();
            let is_answered = |&ply: &usize| self.probe(path[ply]).answer(self.threshold).is_some();
            self.overtaken_at = (1..path.len().min(64)).find(is_answered);
            self.path.mark();
        }
        if self.overtaken_at.is_some() { Err(Halt::Done) } else { Ok(()) }
    }
}

/// The best of a position's children so far, for the side to move.
struct Best {
    /// All ones for Min. Flipping the bits reverses the order of bounds, and cannot overflow.
    flip: i32,
    flipped_bound: i32,
    /// The lowest flipped bound that cuts.
    cut_from: i64,
    index: Option<u32>,
}

impl Best {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(mover: Player, threshold: i32) -> Self {
        let (flip, cut_from) = match mover {
            Player::Max => (0, i64::from(threshold)),
            Player::Min => (-1, -i64::from(threshold)),
        };
        Self { flip, flipped_bound: i32::MIN, cut_from, index: None }
    }

    /// `index` is right once the position cuts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn consider(&mut self, bound: i32, index: u32) {
        (self.flipped_bound, self.index) = (self.flipped_bound.max(bound ^ self.flip), Some(index));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cuts(&self) -> bool {
        self.index.is_some() && i64::from(self.flipped_bound) >= self.cut_from
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bound(&self) -> i32 {
        self.flipped_bound ^ self.flip
    }
}

/// A child that the rules alone do not answer for.
struct Child<State> {
    /// Taken when its turn comes.
    state: Option<State>,
    signature: u64,
    /// Its place among the candidate moves.
    index: u32,
}

/// One search on one thread.
struct Searcher<'a, G: Game> {
    game: &'a G,
    table: &'a Table<1>,
    meter: &'a mut Meter,
    on_poll: OnPoll<'a>,
    threshold: i32,
    /// The children still to search of every position on the path.
    children: Vec<Child<G::State>>,
    /// The candidate that made the cut in the position that was last searched, if one did.
    best_move: u32,
    path: SearchPath<'a>,
    /// The place on `path` of a position that another thread has answered, while unwinding to it.
    overtaken_at: Option<usize>,
    table_use: TableUse,
    stack: StackGuard,
}

impl<G: Game> Recursion for Searcher<'_, G> {
    fn guard(&mut self) -> (&mut StackGuard, &mut Meter) {
        (&mut self.stack, self.meter)
    }
}

#[derive(Clone)]
pub struct Probe<State> {
    pub root: State,
    pub threshold: i32,
}

/// The bound and, if it is the one that the side to move wanted, the candidate that gives it.
pub fn search_probe<G: Game>(
    Shared { rules: game, table, in_progress }: &Shared<G, 1>,
    &Probe { ref root, threshold }: &Probe<G::State>,
    meter: &mut Meter,
    on_poll: OnPoll<'_>,
) -> Result<(i32, usize), Halt> {
    let mut searcher = Searcher {
        game,
        table,
        meter,
        on_poll,
        threshold,
        children: Vec::new(),
        best_move: 0,
        path: SearchPath::new(in_progress),
        overtaken_at: None,
        table_use: TableUse::new(),
        stack: StackGuard::new(ply_bytes(game, root)),
    };
    let signature = signature(root);
    let known = searcher.probe(signature);
    let bound = searcher
        .on_guarded_stack(|searcher| searcher.search_and_store(root, (signature, known), 0));
    Ok((bound?.ok_or(Halt::Done)?, searcher.best_move as usize))
}
