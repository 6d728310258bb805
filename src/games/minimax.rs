//! Minimax and alpha-beta as the textbook has them. The algorithm is [`Walk::value`].

use std::fmt;

use super::conceivable_scores;
use super::stack::{Recursion, Stack};
use crate::control::{Halt, Listener, Meter};
use crate::tree::{GameRecorder, GameWitness};
use crate::{
    Decision, Error, Game, GameNote, Heuristic, Limits, Player, Progress, Recording, Score, Tree,
};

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
    /// [`Error::NoMoves`] for a position with no moves and no pay-off.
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

    /// [`search`](Self::search), and the [`Tree`] that it searched, to draw or to walk.
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn record(
        &mut self,
        state: &G::State,
        limits: &Limits,
        recording: Recording,
    ) -> Result<(Decision<G::Move>, Tree<G::State, G::Move, GameNote<G::Move>>), Error> {
        let mut recorder = GameRecorder::new(&self.game, state, self.is_pruning, recording);
        let decision = self.run(state, limits, Listener::none(), &mut recorder)?;
        let tree = recorder.finish(&decision);
        Ok((decision, tree))
    }

    fn run(
        &self,
        state: &G::State,
        limits: &Limits,
        listener: Listener<'_, Decision<G::Move>>,
        witness: &mut impl GameWitness<G>,
    ) -> Result<Decision<G::Move>, Error> {
        let meter = Meter::new(limits);
        // The textbook estimates only leaves, so the root is asked only if its estimate may be shown.
        let may_show_root = meter.is_limited() || listener.is_listening() || self.depth == Some(0);
        let estimate = || if may_show_root { self.heuristic.estimate(state) } else { 0 };
        let mut fallback = Decision::unsearched(&self.game, state, estimate)?;
        if fallback.is_exact {
            fallback.score = (self.score_of)(fallback.score.value(), 0);
        }
        let is_searchable = !fallback.is_exact && self.depth != Some(0);
        let (stack, progress) = (Stack::for_states::<G::State>(), Progress::new(fallback));
        let mut walk = Walk { engine: self, meter, stack, listener, progress, witness, deepest: 0 };
        let end = if is_searchable { walk.decide(state) } else { Ok(()) };
        if matches!(end, Err(Halt::Stopped(_))) && !may_show_root {
            walk.progress.so_far.score = Score::from_estimate(self.heuristic.estimate(state));
        }
        walk.progress.so_far.concluded(end, &mut walk.meter)
    }
}

impl<G, H> fmt::Debug for Minimax<G, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Minimax").field("depth", &self.depth))
            .field("is_pruning", &self.is_pruning)
            .finish_non_exhaustive()
    }
}

/// One call of [`Minimax::search`].
struct Walk<'a, 'closure, G: Game, H, W> {
    engine: &'a Minimax<G, H>,
    meter: Meter<'a>,
    stack: Stack,
    listener: Listener<'closure, Decision<G::Move>>,
    progress: Progress<Decision<G::Move>>,
    witness: &'a mut W,
    deepest: u32,
}

impl<G: Game, H: Heuristic<G::State, i32>, W: GameWitness<G>> Walk<'_, '_, G, H, W> {
    /// What `state` is worth, `ply` moves below the root.
    ///
    /// Higher up, Max is already sure of `alpha` and Min of `beta`. Once they meet, one of the two
    /// would never let the game come here, so the remaining moves cannot matter.
    fn value(
        &mut self,
        state: &G::State,
        ply: u32,
        mut alpha: Score,
        mut beta: Score,
    ) -> Result<Value<G::Move>, Halt> {
        if self.stack.is_low() {
            return self.with_more_stack(|walk| walk.value(state, ply, alpha, beta));
        }
        let Minimax { game, heuristic, depth, is_pruning, score_of } = self.engine;
        if let Some(payoff) = game.payoff(state) {
            return Ok(Value::certain(score_of(payoff, ply)));
        }
        if Some(ply) == *depth {
            let truth = conceivable_scores(game.payoff_range(state), ply);
            return Ok(Value {
                truth,
                ..Value::certain(Score::from_estimate(heuristic.estimate(state)))
            });
        }

        self.expand(ply)?;
        let player = game.to_move(state);
        let mut best = Value::certain(Score::LOWEST.seen_by(player));
        let mut moves = game.moves(state).into_iter();
        while let Some(mv) = moves.next() {
            self.meter.generate()?;
            let child = game.play(state, &mv);
            self.witness.enter(&mv, &child, alpha, beta);
            let value = self.value(&child, ply + 1, alpha, beta)?;
            self.witness.leave(value.score);
            best.consider(player, mv, value);
            match player {
                Player::Max => alpha = alpha.max(best.score),
                Player::Min => beta = beta.min(best.score),
            }
            if *is_pruning && alpha >= beta {
                self.witness.cut(moves);
                best.allow_for_unseen_moves(player);
                break;
            }
            if ply == 0 {
                self.progress.so_far.line = best.line.last().cloned().into_iter().collect();
            }
        }
        if best.line.is_empty() { Err(self.meter.fail(Error::NoMoves { ply })) } else { Ok(best) }
    }

    fn expand(&mut self, ply: u32) -> Result<(), Halt> {
        self.deepest = self.deepest.max(ply + 1);
        if self.meter.take_beat() {
            self.listener.beat(&mut self.progress, &mut self.meter);
        }
        self.meter.expand()
    }

    fn decide(&mut self, state: &G::State) -> Result<(), Halt> {
        let Value { score, mut line, truth } =
            self.with_more_stack(|walk| walk.value(state, 0, Score::LOWEST, Score::HIGHEST))?;
        line.reverse();
        let (depth, is_exact) =
            (self.engine.depth.unwrap_or(self.deepest), truth == (score, score));
        self.progress.so_far = Decision { line, score, depth, is_exact, ..self.progress.so_far };
        self.listener.improved(&mut self.progress, &mut self.meter);
        Ok(())
    }
}

impl<'a, G: Game, H, W> Recursion<'a> for Walk<'a, '_, G, H, W> {
    fn stack(&mut self) -> (&mut Stack, &mut Meter<'a>) {
        (&mut self.stack, &mut self.meter)
    }
}

/// A backed-up value.
struct Value<Move> {
    score: Score,
    /// The moves that lead to the score, the last first.
    line: Vec<Move>,
    /// The range that the score would lie in if the search went on to the end of the game.
    truth: (Score, Score),
}

impl<Move> Value<Move> {
    fn certain(score: Score) -> Self {
        Self { score, line: Vec::new(), truth: (score, score) }
    }

    /// Takes `mv`, which leads to `child`, if `player` prefers it to the moves so far.
    fn consider(&mut self, player: Player, mv: Move, child: Self) {
        let choose = match player {
            Player::Max => Score::max,
            Player::Min => Score::min,
        };
        self.truth = (choose(self.truth.0, child.truth.0), choose(self.truth.1, child.truth.1));
        if choose(self.score, child.score) != self.score {
            (self.score, self.line) = (child.score, child.line);
            self.line.push(mv);
        }
    }

    fn allow_for_unseen_moves(&mut self, player: Player) {
        match player {
            Player::Max => self.truth.1 = Score::HIGHEST,
            Player::Min => self.truth.0 = Score::LOWEST,
        }
    }
}
