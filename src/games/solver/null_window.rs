//! One null-window search: is the pay-off at least the threshold?
//!
//! The answer is a bound (*fail-soft*). One that reaches the threshold is a lower bound on the
//! pay-off; one below it is an upper bound. Bounds are passed and stored from Max's side, and each
//! position weighs them from the side to move (*negamax*), so a player who moves twice needs no
//! special care.

use super::bounds::Bounds;
use super::children::{Child, Children};
use super::table_use::TableUse;
use crate::control::{Error, Halt, Meter};
use crate::games::parts::abdada::SearchPath;
use crate::games::parts::context::{Context, Lead, Recursion};
use crate::games::parts::passes::Shared;
use crate::games::parts::table::Table;
use crate::model::{Game, Player, Sided};

impl<G: Game> NullWindow<'_, G> {
    /// The algorithm: generate the children, try the table's cut-offs, and search. The first child
    /// on the mover's side of the threshold makes a cut.
    fn search(&mut self, state: &G::State, ply: u32) -> Result<i32, Halt> {
        if self.context.is_stack_full(state, ply)? {
            return self.on_new_segment(|this| this.search(state, ply));
        }
        let expanded_before = self.context.meter.expanded();
        if self.context.expand()? && self.path.is_shared() {
            self.look_at_other_threads();
        }
        let mut best = Best::new(self.context.game.to_move(state), self.threshold);
        let first = self.children.len();
        self.generate(state, ply, &mut best)?;
        if self.children.len() > first {
            self.try_table_cut_offs(first, &mut best);
            self.search_children(first, ply + 1, &mut best)?;
        } else if best.index.is_none() {
            return Err(self.context.meter.fail(Error::NoMoves { ply }));
        }
        self.table_use.note_subtree(ply, self.context.meter.expanded() - expanded_before);
        self.best_move = best.index.unwrap_or(0);
        Ok(best.bound())
    }

    /// Makes the children, and lists those that the rules alone do not answer for. So near the end
    /// that the table does not pay, each is searched at once instead, and a cut spares making the
    /// rest.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn generate(&mut self, state: &G::State, ply: u32, best: &mut Best) -> Result<(), Halt> {
        let game = self.context.game;
        let uses_table = self.table_use.pays_at(ply + 1);
        for (mv, index) in game.candidate_moves(state).into_iter().zip(0..) {
            self.context.meter.generate()?;
            let child = game.play(state, &mv);
            match self.bound_by_the_rules(&child)? {
                Some(bound) => best.consider(bound, index),
                None if uses_table => {
                    let signature = self.context.signature(&child)?;
                    self.table.prefetch(signature);
                    self.children
                        .push(Child { state: child, signature, index }, &mut self.context)?;
                }
                None => best.consider(self.search(&child, ply + 1)?, index),
            }
            if best.cuts() {
                break;
            }
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bound_by_the_rules(&mut self, state: &G::State) -> Result<Option<i32>, Halt> {
        if let Some(payoff) = self.context.game.payoff(state) {
            return Ok(Some(payoff));
        }
        self.context.refuse_chance(state)?;
        Ok(Bounds::of(self.context.game.payoff_range(state)).answer(self.threshold))
    }

    /// What is stored of any child may cut before one is searched (an *enhanced transposition
    /// cut-off*). The first is left out: it is looked up next anyway.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_table_cut_offs(&mut self, first: usize, best: &mut Best) {
        for child in self.children.from(first + 1) {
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
        let mut turn = self.children.turns_from(first);
        while !best.cuts()
            && let Some(child) = self.children.next(&mut turn, &self.path, &mut self.context)?
        {
            let known = self.probe(child.signature);
            if let Some(bound) = known.answer(self.threshold) {
                self.table_use.note_hit(true);
                best.consider(bound, child.index);
            } else if let Some(bound) =
                self.search_and_store(&child.state, child.signature, known, ply)?
            {
                best.consider(bound, child.index);
            } else {
                // Another thread has finished it first. At its next turn the table has the answer.
                self.children.push(child, &mut self.context)?;
            }
        }
        self.children.truncate(first, &mut self.context);
        Ok(())
    }

    fn probe(&self, signature: u64) -> Bounds {
        Bounds::UNKNOWN.narrowed(self.table.get(signature))
    }

    /// Stores the result with what is `known`. It is `None` if another thread had it first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn search_and_store(
        &mut self,
        state: &G::State,
        signature: u64,
        known: Bounds,
        ply: u32,
    ) -> Result<Option<i32>, Halt> {
        let expanded_before = self.context.meter.expanded();
        self.path.enter(signature, &mut self.context.meter.memory)?;
        if self.is_in_cycle() {
            return Err(self.context.meter.fail(Error::EndlessGame));
        }
        let bound = self.search(state, ply)?;
        if !self.path.leave() {
            return Ok(None);
        }
        let known = known.with(bound, bound >= self.threshold);
        self.table.put(signature, known.pack(), self.context.meter.expanded() - expanded_before);
        self.table_use.note_store();
        Ok(Some(bound))
    }

    /// A search that is caught in a cycle goes ever deeper. So, as in Brent's algorithm, it is
    /// enough to compare each position with the last one whose depth is a power of two.
    fn is_in_cycle(&self) -> bool {
        let path = self.path.signatures();
        let last = path.len() - 1;
        last > 128 && path[last] == path[1 << (last - 1).ilog2()]
    }

    /// Tells them where this one is, and gives up a subtree that one of them has answered
    /// meanwhile.
    #[cold]
    fn look_at_other_threads(&mut self) {
        let table = self.table;
        let threshold = self.threshold;
        self.path.abandon_if(|signature| {
            Bounds::UNKNOWN.narrowed(table.get(signature)).answer(threshold).is_some()
        });
        self.path.mark();
    }
}

/// The best of a position's children so far. Its numbers are from the side to move.
struct Best {
    mover: Player,
    value: i64,
    /// The lowest value that cuts.
    beta: i64,
    /// It is right once the position cuts.
    index: Option<u32>,
}

impl Best {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(mover: Player, threshold: i32) -> Self {
        // Min wants less than the threshold.
        let beta = i64::from(threshold).seen_by(mover) + i64::from(mover == Player::Min);
        Self { mover, value: -i64::MAX, beta, index: None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn consider(&mut self, bound: i32, index: u32) {
        self.value = self.value.max(i64::from(bound).seen_by(self.mover));
        self.index = Some(index);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cuts(&self) -> bool {
        self.value >= self.beta
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bound(&self) -> i32 {
        self.value.seen_by(self.mover) as i32
    }
}

/// One search on one thread.
struct NullWindow<'a, G: Game> {
    context: Context<'a, G>,
    table: &'a Table<1>,
    threshold: i32,
    children: Children<G::State>,
    /// The candidate that made the cut in the position that was last searched, if one did.
    best_move: u32,
    path: SearchPath<'a>,
    table_use: TableUse,
}

impl<'a, G: Game> Recursion<'a, G> for NullWindow<'a, G> {
    fn context(&mut self) -> &mut Context<'a, G> {
        &mut self.context
    }
}

#[derive(Clone)]
pub struct Probe<State> {
    pub root: State,
    pub threshold: i32,
}

/// The bound and, if it is the one that the side to move wanted, the candidate that gives it.
pub fn search_probe<G: Game>(
    Shared { config: game, table, in_progress }: &Shared<G, 1>,
    &Probe { ref root, threshold }: &Probe<G::State>,
    meter: &mut Meter,
    lead: Option<Lead<'_, G::State>>,
) -> Result<(i32, usize), Halt> {
    let mut search = NullWindow {
        context: Context::new(game, root, meter, lead.map(Lead::shortened)),
        table,
        threshold,
        children: Children::new(),
        best_move: 0,
        path: SearchPath::new(in_progress),
        table_use: TableUse::new(),
    };
    let signature = search.context.signature(root)?;
    let known = search.probe(signature);
    let bound =
        search.on_guarded_stack(|search| search.search_and_store(root, signature, known, 0))?;
    Ok((bound.ok_or(Halt::Done)?, search.best_move as usize))
}
