//! Puts together the engine and the heuristic that the flags ask for.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::ops::ControlFlow;

use indicatif::HumanCount;
use spielbaum::fifteen::{
    Board, Direction, LinearConflict, Manhattan, MisplacedTiles, PatternDatabase, PatternSize,
    Puzzle, TableError,
};
use spielbaum::{CancelToken, Heuristic, IdaStar, LeastCost, Limits, Progress, Recording, Report};

use crate::common::cli::{self, Fallible};
use crate::options::{Engine, Estimate, Options};
use crate::solve_anywhere;

pub type Solved = Report<Board, Direction, u32>;

/// An engine is compiled for each type of heuristic, which takes a second or two. Where a call
/// through a pointer is a small part of a node's time, one copy serves several.
pub type AnyHeuristic<'a> = &'a (dyn Heuristic<Board, u32> + Sync);

pub struct Solver<'a> {
    options: &'a Options,
    interrupt: CancelToken,
    limits: Limits,
    /// By goal, since a file may mix shapes.
    tables: HashMap<Board, PatternDatabase>,
}

impl<'a> Solver<'a> {
    pub fn new(options: &'a Options, interrupt: CancelToken) -> Self {
        let limits = cli::time_limit(options.time_limit).with_memory(options.memory_limit);
        Self {
            options,
            limits: limits.with_cancel(interrupt.clone()),
            interrupt,
            tables: HashMap::new(),
        }
    }

    pub fn solve(&mut self, board: Board, goal: Board) -> Fallible<Solved> {
        let size = match self.options.heuristic {
            Estimate::Misplaced => {
                return self.search(board, goal, &MisplacedTiles::new(goal) as AnyHeuristic);
            }
            Estimate::Manhattan => return self.search(board, goal, Manhattan::new(goal)),
            Estimate::LinearConflict => {
                return self.search(board, goal, &LinearConflict::new(goal) as AnyHeuristic);
            }
            Estimate::Pdb => PatternSize::Standard,
            Estimate::PdbLarge => PatternSize::Large,
        };
        let needs_tables =
            self.options.tables.is_some() || (board != goal && board.can_reach(goal));
        if needs_tables
            && !self.tables.contains_key(&goal)
            && let Some(tables) = self.load_or_build(goal, size)?
        {
            self.tables.insert(goal, tables);
        }
        match self.tables.get(&goal) {
            Some(tables) => self.search(board, goal, tables.clone()),
            // There will be no search, or Ctrl-C has come: a plainer estimate still proves a bound.
            None => self.search(board, goal, &LinearConflict::new(goal) as AnyHeuristic),
        }
    }

    fn search(
        &self,
        board: Board,
        goal: Board,
        heuristic: impl Heuristic<Board, u32> + Sync,
    ) -> Fallible<Solved> {
        let spinner = cli::spinner();
        let progress = |progress: &Progress<Solved>| {
            let bound = progress.lower_bound();
            let nodes = HumanCount(progress.stats().generated());
            if !progress.is_improvement() {
                spinner
                    .set_message(format!("at least {bound} moves, {nodes} nodes (Ctrl-C stops)"));
            }
        };
        let puzzle = Puzzle::new(goal);
        let Options { weight, threads, .. } = self.options;
        let any: AnyHeuristic = &heuristic;
        if let Some(picture) = &self.options.tree {
            let mut engine = LeastCost::new(puzzle, any).with_weight(*weight);
            let (report, tree) =
                engine.record(&board, &self.limits, Recording::new().with_max_nodes(300))?;
            picture.draw(&tree.diagram_with(Board::to_string, |way| format!("blank {way}")))?;
            return Ok(report);
        }
        Ok(match self.options.engine() {
            Engine::LeastCost => LeastCost::new(puzzle, any).with_weight(*weight).solve_with(
                &board,
                &self.limits,
                progress,
            )?,
            Engine::IdaStar => {
                let mut engine =
                    IdaStar::new(puzzle, heuristic).with_weight(*weight).with_threads(*threads);
                solve_anywhere!(engine, &board, &self.limits, progress)?
            }
        })
    }

    /// `None` after Ctrl-C.
    fn load_or_build(&self, goal: Board, size: PatternSize) -> Fallible<Option<PatternDatabase>> {
        let Some(path) = &self.options.tables else { return self.build(goal, size) };
        let name = path.display();
        match PatternDatabase::load(path, goal, size) {
            Ok(tables) => Ok(Some(tables)),
            Err(TableError::Io(error)) if error.kind() == ErrorKind::NotFound => {
                let tables = self.build(goal, size)?;
                if let Some(tables) = &tables {
                    tables.save(path).map_err(|error| format!("cannot write {name}: {error}"))?;
                }
                Ok(tables)
            }
            Err(error) => Err(format!("cannot use {name}: {error}. It is left as it is").into()),
        }
    }

    fn build(&self, goal: Board, size: PatternSize) -> Fallible<Option<PatternDatabase>> {
        let spinner = cli::spinner();
        let built = PatternDatabase::build(goal, size, |done| {
            spinner.set_message(format!("building the pattern tables: {:.0}%", 100.0 * done));
            if self.interrupt.is_cancelled() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        match built {
            Err(TableError::Cancelled) => Ok(None),
            built => Ok(Some(built?)),
        }
    }
}
