//! Minimax and alpha-beta as the textbook has them.

mod backup;

use std::fmt;

use self::backup::Backup;
use crate::control::{Error, Halt, Limits, Listener, Meter, Progress};
use crate::games::parts::context::{Context, Recursion};
use crate::games::parts::rules::{mate_distance_bounds, ply_bytes};
use crate::games::results::Decision;
use crate::model::{Game, Heuristic, Player, Score};
use crate::util::stack::with_stack_room;

impl<G: Game, H: Heuristic<G::State, i32>, O: GameObserver<G>> Search<'_, '_, G, H, O> {
    /// The algorithm: what `state` is worth, `ply` moves below the root.
    ///
    /// Higher up, Max is already sure of `alpha` and Min of `beta`. Once they meet, one of the two
    /// would never let the game come here, so the remaining moves cannot matter.
    fn minimax(
        &mut self,
        state: &G::State,
        ply: u32,
        mut alpha: Score,
        mut beta: Score,
    ) -> Result<Score, Halt> {
        let Minimax { game, depth, is_pruning, .. } = self.engine;
        if let Some(payoff) = game.payoff(state) {
            return Ok(self.score_payoff(payoff, ply));
        }
        self.context.refuse_chance(state)?;
        if Some(ply) == *depth {
            return Ok(self.score_estimate(state, ply));
        }

        let player = game.to_move(state);
        self.expand(player, ply)?;
        let mut best = if player == Player::Max { Score::LOWEST } else { Score::HIGHEST };
        let mut moves = game.moves(state).into_iter();
        while let Some(mv) = moves.next() {
            let score = self.after_move(state, mv, alpha, beta, |search, child| {
                search.minimax(child, ply + 1, alpha, beta)
            })?;
            match player {
                Player::Max => {
                    best = best.max(score);
                    alpha = alpha.max(score);
                }
                Player::Min => {
                    best = best.min(score);
                    beta = beta.min(score);
                }
            }
            if *is_pruning && alpha >= beta {
                self.cut(moves);
                break;
            }
        }
        self.require_move(ply).map(|()| best)
    }
}

/// The textbook algorithm: Max takes the highest of its children's values and Min the lowest,
/// down to a fixed depth, in the game's own move order.
///
/// It is for learning, and for checking. To play, use [`AlphaBeta`](crate::AlphaBeta).
///
/// ```
/// use spielbaum::tictactoe::{Board, OpenLines, TicTacToe};
/// use spielbaum::{Limits, Minimax};
///
/// let mut plain = Minimax::new(TicTacToe, OpenLines).with_depth(2);
/// let decision = plain.search(&Board::default(), &Limits::none())?;
/// assert_eq!(decision.best_move().map(|cell| cell.number()), Some(5));
/// assert_eq!((decision.score().value(), decision.stats().generated()), (1, 81));
///
/// let decision = plain.with_pruning(true).search(&Board::default(), &Limits::none())?;
/// assert_eq!((decision.score().value(), decision.stats().generated()), (1, 35));
/// # Ok::<(), spielbaum::Error>(())
/// ```
#[doc(alias = "alpha-beta pruning")]
#[derive(Clone)]
pub struct Minimax<G, H> {
    game: G,
    heuristic: H,
    depth: Option<u32>,
    is_pruning: bool,
    /// What a pay-off at some ply scores.
    score_of: fn(i32, u32) -> Score,
}

impl<G: Game, H: Heuristic<G::State, i32>> Minimax<G, H> {
    /// An engine for `game`, which asks `heuristic` where it has to stop short of the end.
    pub fn new(game: G, heuristic: H) -> Self {
        Self { game, heuristic, depth: None, is_pruning: false, score_of: Score::from_payoff }
    }

    /// Looks `plies` moves ahead. Without this it goes on to the end of the game or to a limit.
    #[must_use]
    pub fn with_depth(self, plies: u32) -> Self {
        Self { depth: Some(plies), ..self }
    }

    /// Makes it textbook alpha-beta: the same move and score, without the moves that cannot
    /// change them.
    #[must_use]
    pub fn with_pruning(self, is_pruning: bool) -> Self {
        Self { is_pruning, ..self }
    }

    /// Takes pay-offs as plain numbers, with no win better for being sooner.
    pub(crate) fn with_plain_payoffs(self) -> Self {
        Self { score_of: |payoff, _| Score::from_estimate(payoff), ..self }
    }

    /// [`with_depth`](Self::with_depth) between calls; `None` takes the limit away.
    pub fn set_depth(&mut self, plies: Option<u32>) {
        self.depth = plies;
    }

    /// The heuristic, to change it between calls.
    pub fn heuristic_mut(&mut self) -> &mut H {
        &mut self.heuristic
    }

    /// The game that this engine was given.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Chooses a move, in one pass.
    ///
    /// If a limit stops that pass, the move is the best of those that it finished (else the
    /// first), the score is the estimate of `state`, and the depth is 0.
    ///
    /// # Errors
    ///
    /// [`Error::NoMoves`] for a position with no moves and no pay-off, and
    /// [`Error::ChancePosition`].
    pub fn search(
        &mut self,
        state: &G::State,
        limits: &Limits,
    ) -> Result<Decision<G::Move>, Error> {
        self.run(state, limits, Listener::none(), &mut ())
    }

    /// [`search`](Self::search), telling `progress` how it goes.
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn search_with(
        &mut self,
        state: &G::State,
        limits: &Limits,
        mut progress: impl FnMut(&Progress<Decision<G::Move>>),
    ) -> Result<Decision<G::Move>, Error> {
        self.run(state, limits, Listener::new(&mut progress), &mut ())
    }

    pub(crate) fn is_pruning(&self) -> bool {
        self.is_pruning
    }

    pub(crate) fn run(
        &self,
        state: &G::State,
        limits: &Limits,
        listener: Listener<'_, Decision<G::Move>>,
        observer: &mut impl GameObserver<G>,
    ) -> Result<Decision<G::Move>, Error> {
        let mut meter = Meter::new(limits);
        let ply_bytes = ply_bytes(&self.game, state);
        // The textbook estimates only leaves, so the root is asked only if its estimate may be
        // shown.
        let may_show_root = meter.is_limited() || listener.is_listening() || self.depth == Some(0);
        let estimate = || if may_show_root { self.heuristic.estimate(state) } else { 0 };
        let mut fallback =
            with_stack_room(ply_bytes, || Decision::unsearched(&self.game, state, estimate))?;
        if fallback.is_exact {
            fallback.score = (self.score_of)(fallback.score.value(), 0);
        }
        let is_searchable = !fallback.is_exact && self.depth != Some(0);
        let mut search = Search {
            engine: self,
            context: Context::new(&self.game, state, &mut meter, None),
            listener,
            progress: Progress::new(fallback),
            observer,
            backups: Vec::new(),
            deepest: 0,
        };
        let end = if is_searchable { search.decide(state) } else { Ok(()) };
        if matches!(end, Err(Halt::Stopped(_))) && !may_show_root {
            search.progress.so_far.score = Score::from_estimate(self.heuristic.estimate(state));
        }
        search.progress.so_far.concluded(end, search.context.meter)
    }
}

impl<G, H> fmt::Debug for Minimax<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Minimax").field("depth", &self.depth))
            .field("is_pruning", &self.is_pruning)
            .finish_non_exhaustive()
    }
}

/// Is told what a minimax search does. The usual observer is `()`, which compiles to nothing.
pub(crate) trait GameObserver<G: Game> {
    /// The search goes down `mv` to `child`, with this window.
    fn enter(&mut self, _mv: &G::Move, _child: &G::State, _alpha: Score, _beta: Score) {}

    /// The position being searched drops the rest of its moves.
    fn cut(&mut self, _skipped: impl Iterator<Item = G::Move>) {}

    /// The position being searched has its score.
    fn leave(&mut self, _score: Score) {}
}

impl<G: Game> GameObserver<G> for () {}

/// One call of [`Minimax::search`].
struct Search<'a, 'closure, G: Game, H, O> {
    engine: &'a Minimax<G, H>,
    context: Context<'a, G>,
    listener: Listener<'closure, Decision<G::Move>>,
    progress: Progress<Decision<G::Move>>,
    observer: &'a mut O,
    /// For each position from the root to the one being searched.
    backups: Vec<Backup<G::Move>>,
    deepest: u32,
}

/// All that the textbook leaves out: limits, progress, the line and the proof.
impl<G: Game, H: Heuristic<G::State, i32>, O: GameObserver<G>> Search<'_, '_, G, H, O> {
    fn decide(&mut self, state: &G::State) -> Result<(), Halt> {
        let score = self.on_guarded_stack(|search| {
            search.context.meter.memory.reserve(&mut search.backups, 1)?;
            search.minimax(state, 0, Score::LOWEST, Score::HIGHEST)
        })?;
        let Backup { mut line, truth, .. } = self.backups.swap_remove(0);
        line.reverse();
        let depth = self.engine.depth.unwrap_or(self.deepest);
        let is_exact = truth == (score, score);
        self.progress.so_far = Decision { line, score, depth, is_exact, ..self.progress.so_far };
        self.listener.improved(&mut self.progress, self.context.meter);
        Ok(())
    }

    fn score_payoff(&mut self, payoff: i32, ply: u32) -> Score {
        let score = (self.engine.score_of)(payoff, ply);
        self.backups.push(Backup::leaf(score, (score, score)));
        score
    }

    fn score_estimate(&mut self, state: &G::State, ply: u32) -> Score {
        let truth = mate_distance_bounds(self.engine.game.payoff_range(state), ply);
        let score = Score::from_estimate(self.engine.heuristic.estimate(state));
        self.backups.push(Backup::leaf(score, truth));
        score
    }

    fn expand(&mut self, player: Player, ply: u32) -> Result<(), Halt> {
        self.deepest = self.deepest.max(ply + 1);
        self.backups.push(Backup::before_any_move(player));
        self.context.meter.memory.reserve(&mut self.backups, 1)?;
        if self.context.expand()? {
            self.listener.poll(&mut self.progress, self.context.meter);
        }
        Ok(())
    }

    /// Plays `mv`, and gives what `search` makes of the position after it.
    #[inline(always)]
    fn after_move(
        &mut self,
        state: &G::State,
        mv: G::Move,
        alpha: Score,
        beta: Score,
        search: impl FnOnce(&mut Self, &G::State) -> Result<Score, Halt>,
    ) -> Result<Score, Halt> {
        let child = self.context.play(state, &mv)?;
        self.observer.enter(&mv, &child, alpha, beta);
        let score = match self.context.is_stack_full(&child, self.backups.len() as u32 - 1)? {
            true => self.on_new_segment(|this| search(this, &child))?,
            false => search(self, &child)?,
        };
        self.observer.leave(score);
        if let (Some(child), Some(parent)) = (self.backups.pop(), self.backups.last_mut()) {
            parent.consider(mv, child);
        }
        if let [root] = &self.backups[..] {
            self.progress.so_far.line = root.line.last().cloned().into_iter().collect();
        }
        Ok(score)
    }

    fn cut(&mut self, skipped: impl Iterator<Item = G::Move>) {
        self.observer.cut(skipped);
        self.backups.last_mut().into_iter().for_each(Backup::allow_for_unseen_moves);
    }

    fn require_move(&mut self, ply: u32) -> Result<(), Halt> {
        match self.backups[ply as usize].line.is_empty() {
            true => Err(self.context.meter.fail(Error::NoMoves { ply })),
            false => Ok(()),
        }
    }
}

impl<'a, G: Game, H, O> Recursion<'a, G> for Search<'a, '_, G, H, O> {
    fn context(&mut self) -> &mut Context<'a, G> {
        &mut self.context
    }
}
