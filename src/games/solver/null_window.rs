//! One null-window search: is the pay-off at least the threshold?
//!
//! The answer is a bound (*fail-soft*). One that reaches the threshold is a lower bound on the
//! pay-off; one below it is an upper bound. Everything is from Max's side, so a player who moves
//! twice needs no special care.

use super::bounds::Bounds;
use crate::control::{Error, Halt, Meter, OnPoll, Recursion, StackGuard};
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::passes::Shared;
use crate::games::parts::ply_bytes;
use crate::games::parts::table::{Table, signature};
use crate::model::{Game, Player};

impl<G: Game> Searcher<'_, G> {
    /// Searches a position that is not over, and stores the result with what is `known` of it.
    fn search(&mut self, state: &G::State, signature: u64, known: Bounds) -> Result<i32, Halt> {
        if self.is_stack_full()? {
            return self.on_new_segment(|this| this.search(state, signature, known));
        }
        let (expanded_before, first_child) = (self.meter.expanded(), self.children.len());
        self.path.enter(signature, &mut self.meter.memory)?;
        let bound = match self.game.to_move(state) {
            Player::Max => self.search_moves::<true>(state),
            Player::Min => self.search_moves::<false>(state),
        };
        self.children.truncate(first_child);
        self.path.leave();
        let bound = bound?;
        let known = known.with(bound, bound >= self.threshold);
        self.table.put(signature, known.pack(), self.meter.expanded() - expanded_before);
        Ok(bound)
    }

    /// The algorithm: the first child on the mover's side of the threshold makes a cut.
    #[inline(always)]
    fn search_moves<const MAX: bool>(&mut self, state: &G::State) -> Result<i32, Halt> {
        let (game, threshold, first_child) = (self.game, self.threshold, self.children.len());
        let cuts = |bound: i32| (bound >= threshold) == MAX;
        let better = |a: i32, b: i32| if MAX { a.max(b) } else { a.min(b) };
        let mut best = if MAX { i32::MIN } else { i32::MAX };

        // First all that costs no search: any child may cut by the rules.
        self.expand()?;
        let mut index = 0;
        for mv in game.candidate_moves(state) {
            self.meter.generate()?;
            let child = game.play(state, &mv);
            match self.bound_by_the_rules(&child) {
                Some(bound) if cuts(bound) => return Ok(self.cut(index, bound)),
                Some(bound) => best = better(best, bound),
                None => self.push_child(child, index, first_child)?,
            }
            index += 1;
        }
        self.check_position(index)?;
        // Or by the table: an *enhanced transposition cut-off*.
        for child in self.children.iter().skip(first_child + 1) {
            if let Some(bound) =
                self.probe(child.signature).answer(threshold).filter(|&bound| cuts(bound))
            {
                return Ok(self.cut(child.index, bound));
            }
        }

        self.children[first_child..].reverse();
        while let Some((index, bound)) = self.search_next_child(first_child)? {
            if cuts(bound) {
                return Ok(self.cut(index, bound));
            }
            best = better(best, bound);
        }
        Ok(best)
    }

    /// The bound that answers for `state`, if the game itself gives one.
    #[inline(always)]
    fn bound_by_the_rules(&self, state: &G::State) -> Option<i32> {
        (self.game.payoff(state))
            .or_else(|| Bounds::of(self.game.payoff_range(state)).answer(self.threshold))
    }

    #[inline(always)]
    fn probe(&self, signature: u64) -> Bounds {
        Bounds::UNKNOWN.narrowed(self.table.get(signature))
    }

    #[inline(always)]
    fn push_child(&mut self, state: G::State, index: u32, first_child: usize) -> Result<(), Halt> {
        let (signature, may_wait) = (signature(&state), self.children.len() > first_child);
        self.table.prefetch(signature);
        Ok(self
            .meter
            .memory
            .push(&mut self.children, Child { state, signature, index, may_wait })?)
    }

    /// The index and the bound of the next of the children from `first_child` on.
    #[inline(always)]
    fn search_next_child(&mut self, first_child: usize) -> Result<Option<(u32, i32)>, Halt> {
        while self.children.len() > first_child
            && let Some(child) = self.children.pop()
        {
            let known = self.probe(child.signature);
            if let Some(bound) = known.answer(self.threshold) {
                return Ok(Some((child.index, bound)));
            }
            if child.may_wait && self.path.is_in_progress(child.signature) {
                self.children.insert(first_child, Child { may_wait: false, ..child });
                continue;
            }
            match self.search(&child.state, child.signature, known) {
                Ok(bound) => return Ok(Some((child.index, bound))),
                Err(halt) => self.recover(halt, child)?,
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn cut(&mut self, index: u32, bound: i32) -> i32 {
        self.cutting_move = index;
        bound
    }

    /// Fails for a position with no moves, and for a game that goes round in a cycle.
    ///
    /// A search that is caught in a cycle goes ever deeper. So, as in Brent's algorithm, it is
    /// enough to compare each position with the one at the last ply that is a power of two.
    #[inline(always)]
    fn check_position(&mut self, moves: u32) -> Result<(), Halt> {
        let path = self.path.signatures();
        let ply = path.len() - 1;
        if moves == 0 {
            Err(self.meter.fail(Error::NoMoves { ply: ply as u32 }))
        } else if ply > 128 && path[ply] == path[1 << (ply - 1).ilog2()] {
            Err(self.meter.fail(Error::EndlessGame))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn expand(&mut self) -> Result<(), Halt> {
        if self.meter.expand()? { self.poll() } else { Ok(()) }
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

    /// Stops the unwinding if it was for `child`, which then goes back to be looked up again.
    #[cold]
    fn recover(&mut self, halt: Halt, child: Child<G::State>) -> Result<(), Halt> {
        let ply_of_child = self.path.signatures().len();
        self.overtaken_at.take_if(|ply| *ply == ply_of_child).ok_or(halt)?;
        self.children.push(child);
        Ok(())
    }
}

/// A child that the rules alone do not answer for.
struct Child<State> {
    state: State,
    signature: u64,
    /// Its place among the candidate moves.
    index: u32,
    /// Whether it may be left until last if another thread is in it.
    may_wait: bool,
}

/// One search on one thread.
struct Searcher<'a, G: Game> {
    game: &'a G,
    table: &'a Table<1>,
    meter: &'a mut Meter,
    on_poll: OnPoll<'a>,
    threshold: i32,
    /// The children still to search of every position on the path, the next last.
    children: Vec<Child<G::State>>,
    /// The candidate that made the latest cut.
    cutting_move: u32,
    path: SearchPath<'a>,
    /// The ply of a position that another thread has answered, while unwinding to it.
    overtaken_at: Option<usize>,
    stack: StackGuard,
}

impl<G: Game> Recursion for Searcher<'_, G> {
    #[inline(always)]
    fn guard(&mut self) -> (&mut StackGuard, &mut Meter) {
        (&mut self.stack, self.meter)
    }
}

#[derive(Clone)]
pub(super) struct Probe<State> {
    pub(super) root: State,
    pub(super) threshold: i32,
}

/// The bound and, if it is the one that the side to move wanted, the candidate that gives it.
pub(super) fn search_probe<G: Game>(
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
        cutting_move: 0,
        path: SearchPath::new(in_progress),
        overtaken_at: None,
        stack: StackGuard::new(ply_bytes(game, root)),
    };
    let signature = signature(root);
    let known = searcher.probe(signature);
    let bound = searcher.on_guarded_stack(|searcher| searcher.search(root, signature, known));
    searcher.meter.memory.free(searcher.children);
    searcher.path.free(&mut searcher.meter.memory);
    Ok((bound?, searcher.cutting_move as usize))
}
