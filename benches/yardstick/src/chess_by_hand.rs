//! A hand-written chess search: PVS, a table, killers, history, null move, late-move reductions,
//! reverse futility pruning and check extensions.
use crate::chess_rules::{QUIESCENCE, captures, for_mover, is_capture, ordered, played};
use cozy_chess::{Board, Move, Piece};
use std::time::{Duration, Instant};

const MATE: i32 = 30_000;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u64,
    mv: Option<Move>,
    score: i16,
    depth: i8,
    is_lower: bool,
    is_upper: bool,
}

pub struct Hand {
    table: Vec<Entry>,
    killers: [[Option<Move>; 2]; 128],
    history: Vec<[i32; 64]>,
    path: Vec<u64>,
    best: Option<Move>,
    deadline: Instant,
    ticks: u32,
}

impl Default for Hand {
    fn default() -> Self {
        let (table, history) = (vec![Entry::default(); 1 << 20], vec![[0; 64]; 128]);
        Self {
            table,
            killers: [[None; 2]; 128],
            history,
            path: vec![],
            best: None,
            deadline: Instant::now(),
            ticks: 0,
        }
    }
}

impl Hand {
    /// The move and its score for the mover.
    pub fn search(
        &mut self,
        board: &Board,
        earlier: &[u64],
        depth: i32,
        time: Duration,
    ) -> (Move, i32) {
        (self.deadline, self.path) = (Instant::now() + time, earlier.to_vec());
        self.history.iter_mut().flatten().for_each(|h| *h /= 4);
        let mut result = (ordered(board)[0], 0);
        for depth in 1..=depth.min(60) {
            self.best = None;
            let Some(score) = self.negamax(board, depth, 0, -MATE, MATE, false) else {
                return (self.best.unwrap_or(result.0), result.1);
            };
            result = (self.best.unwrap(), score);
        }
        result
    }

    fn tick(&mut self) -> Option<()> {
        self.ticks = self.ticks.wrapping_add(1);
        (!self.ticks.is_multiple_of(256) || Instant::now() < self.deadline).then_some(())
    }

    fn quiesce(
        &mut self,
        board: &Board,
        left: u32,
        ply: usize,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        self.tick()?;
        let must_evade = left > 0 && !board.checkers().is_empty();
        let mut best = if must_evade { ply as i32 - MATE } else { for_mover(board) };
        if best >= beta || left == 0 {
            return Some(best);
        }
        for mv in if must_evade { ordered(board) } else { captures(board) } {
            alpha = alpha.max(best);
            best = best.max(-self.quiesce(&played(board, mv), left - 1, ply + 1, -beta, -alpha)?);
            if best >= beta {
                break;
            }
        }
        Some(best)
    }

    fn negamax(
        &mut self,
        board: &Board,
        mut depth: i32,
        ply: usize,
        mut alpha: i32,
        beta: i32,
        may_pass: bool,
    ) -> Option<i32> {
        let (hash, clock) = (board.hash(), board.halfmove_clock() as usize);
        if ply > 0 && (clock >= 100 || self.path.iter().rev().take(clock).any(|&h| h == hash)) {
            return Some(0);
        }
        let (in_check, is_pv) = (!board.checkers().is_empty(), beta - alpha > 1);
        depth += i32::from(in_check);
        if depth <= 0 || ply >= 120 {
            return self.quiesce(board, QUIESCENCE, ply, alpha, beta);
        }
        self.tick()?;
        let (key, slot) = (hash, hash as usize % (1 << 20));
        let entry = Some(self.table[slot]).filter(|e| e.key == key).unwrap_or_default();
        let mate_shift =
            |score: i32| if score.abs() > MATE - 500 { score.signum() * ply as i32 } else { 0 };
        let stored = i32::from(entry.score) - mate_shift(entry.score.into());
        if !is_pv
            && i32::from(entry.depth) >= depth
            && ((entry.is_lower && stored >= beta) || (entry.is_upper && stored <= alpha))
        {
            return Some(stored);
        }
        let side = board.side_to_move();
        if !is_pv && !in_check && beta.abs() < MATE - 500 {
            let estimate = for_mover(board);
            if depth <= 5 && estimate - 80 * depth >= beta {
                return Some(estimate);
            }
            let has_pieces =
                !(board.colors(side) & !board.pieces(Piece::Pawn) & !board.pieces(Piece::King))
                    .is_empty();
            if may_pass && depth >= 3 && has_pieces && estimate >= beta {
                let mut passed = board.null_move().unwrap();
                passed.set_halfmove_clock(0);
                if -self.negamax(&passed, depth - 3 - depth / 6, ply + 1, -beta, 1 - beta, false)?
                    >= beta
                {
                    return Some(beta);
                }
            }
        }

        let mut moves = ordered(board);
        if moves.is_empty() {
            return Some(if in_check { ply as i32 - MATE } else { 0 });
        }
        let row = |mv: Move| side as usize * 64 + mv.from as usize;
        let mut ranks = [0; 218];
        for (i, &mv) in moves.iter().enumerate() {
            ranks[i] = match () {
                _ if Some(mv) == entry.mv => 1 << 30,
                _ if is_capture(board, mv) => (1 << 29) - i as i32,
                _ if self.killers[ply].contains(&Some(mv)) => {
                    (1 << 28) + i32::from(self.killers[ply][0] == Some(mv))
                }
                _ => self.history[row(mv)][mv.to as usize],
            };
        }
        let (first_alpha, mut best, mut best_move) = (alpha, -MATE, entry.mv);
        self.path.push(hash);
        for i in 0..moves.len() {
            let pick = (i..moves.len()).rev().max_by_key(|&j| ranks[j]).unwrap();
            moves.swap(i, pick);
            ranks.swap(i, pick);
            let (mv, next) = (moves[i], played(board, moves[i]));
            let is_quiet = !is_capture(board, mv) && mv.promotion.is_none();
            let is_late =
                depth >= 3 && i >= 3 && is_quiet && !in_check && next.checkers().is_empty();
            let reduction = if is_late {
                ((0.75 + (depth as f32).ln() * (i as f32).ln() / 2.25) as i32).min(depth - 2)
            } else {
                0
            };
            let mut score = alpha + 1;
            if reduction > 0 {
                score = -self.negamax(
                    &next,
                    depth - 1 - reduction,
                    ply + 1,
                    -alpha - 1,
                    -alpha,
                    true,
                )?;
            }
            if score > alpha && (i > 0 || !is_pv) {
                score = -self.negamax(&next, depth - 1, ply + 1, -alpha - 1, -alpha, true)?;
            }
            if is_pv && (i == 0 || (score > alpha && score < beta)) {
                score = -self.negamax(&next, depth - 1, ply + 1, -beta, -alpha, true)?;
            }
            best = best.max(score);
            if score > alpha {
                (alpha, best_move) = (score, Some(mv));
                if ply == 0 {
                    self.best = best_move;
                }
            }
            if score >= beta {
                if is_quiet && self.killers[ply][0] != Some(mv) {
                    self.killers[ply] = [Some(mv), self.killers[ply][0]];
                }
                if is_quiet {
                    self.history[row(mv)][mv.to as usize] += depth * depth;
                }
                break;
            }
        }
        self.path.pop();
        let score = (best + mate_shift(best)) as i16;
        self.table[slot] = Entry {
            key,
            mv: best_move,
            score,
            depth: depth as i8,
            is_lower: best > first_alpha,
            is_upper: best < beta,
        };
        Some(best)
    }
}
