//! Recording a search over information sets.
//!
//! Its nodes stand for many deals, and hold none. So a sample of deals is played down the tree, and
//! each node shows the first of them in which the moves to it are legal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::mcts::MctsNote;
use super::recorded::{Recording, Tree};
use crate::control::{Error, Limits};
use crate::games::{Expectation, MultiplayerMcts, roll};
use crate::model::{MultiplayerGame, Paranoid};
use crate::util::SeededRng;

const DEALS: usize = 64;

impl<G: MultiplayerGame> MultiplayerMcts<G> {
    /// [`search`](Self::search), and the most visited nodes of its [`Tree`], to draw or to walk.
    ///
    /// The positions are from sample [redeals](MultiplayerGame::redeal), and so give nothing hidden
    /// away. Of each move of chance it follows one outcome.
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn record(
        &mut self,
        state: &G::State,
        limits: &Limits,
        recording: Recording,
    ) -> Result<(Expectation<G::Move>, Tree<G::State, G::Move, MctsNote>), Error> {
        let found = self.search(state, limits)?;
        let game = self.game();
        let mut rng = SeededRng::new(0);
        let deal =
            |_| if game.is_over(state) { state.clone() } else { game.redeal(state, &mut rng) };
        // For each recorded node, the deals that lead there.
        let mut deals = vec![Vec::from_iter((0..DEALS).map(deal))];
        let visits = found.moves().iter().map(|mv| mv.visits()).sum();
        let mut tree =
            Tree::new(deals[0][0].clone(), note_of(game, &deals[0][0], visits, found.value()));
        let mut steps = Vec::new();
        let mut open = BinaryHeap::new();
        let mut newest = Some(0);
        loop {
            if let Some(parent) = newest {
                for (mv, visits, value) in
                    self.steps_from(&tree.nodes[parent].state, tree.nodes[parent].note, &mut rng)
                {
                    open.push((visits, Reverse(steps.len()), parent));
                    steps.push((mv, value));
                }
            }
            let Some((visits, Reverse(step), parent)) = open.pop() else { break };
            let (mv, value) = &steps[step];
            let above = &tree.nodes[parent];
            let is_legal = |state: &&G::State| {
                !game.is_over(state) && game.moves(state).into_iter().any(|legal| legal == *mv)
            };
            let after: Vec<_> =
                deals[parent].iter().filter(is_legal).map(|state| game.play(state, mv)).collect();
            let is_first =
                if parent == 0 { Some(mv) == found.best_move() } else { above.children.is_empty() };
            let is_chosen = above.is_chosen && is_first && !above.note.is_chance;
            newest = after.first().and_then(|state| {
                tree.add(Some(parent), recording, || {
                    (mv.clone(), state.clone(), note_of(game, state, visits, *value))
                })
            });
            if let Some(index) = newest {
                tree.nodes[index].is_chosen = is_chosen;
                deals.push(after);
            }
        }
        tree.summary =
            format!("Information-set search: {found}; {} playouts", found.stats().expanded());
        Ok((found, tree))
    }

    /// The moves to show after a node, each with its visits and its value.
    fn steps_from(
        &self,
        state: &G::State,
        note: MctsNote,
        rng: &mut SeededRng,
    ) -> Vec<(G::Move, u64, f64)> {
        let game = self.game();
        if game.is_over(state) || note.visits <= 1 {
            return Vec::new();
        }
        let only = match game.is_chance(state) {
            true => roll(&Paranoid::new(game, 0), state, rng, 0).ok(),
            false => Some(Vec::from_iter(game.moves(state)))
                .filter(|moves| moves.len() == 1)
                .and_then(|mut moves| moves.pop()),
        };
        // A view can come up on other ways too, and again on this one. Ever fewer visits end that.
        match only {
            Some(mv) => vec![(mv, note.visits - 1, note.value)],
            None => self
                .tried_moves(state)
                .map(|(mv, visits, value)| (mv.clone(), visits.min(note.visits - 1), value))
                .collect(),
        }
    }
}

fn note_of<G: MultiplayerGame>(game: &G, state: &G::State, visits: u64, value: f64) -> MctsNote {
    let is_chance = !game.is_over(state) && game.is_chance(state);
    let player = (!game.is_over(state) && !is_chance).then(|| game.to_move(state));
    MctsNote {
        to_move: None,
        player,
        is_chance,
        visits,
        value,
        range: (i32::MIN.into(), i32::MAX.into()),
        prior: None,
    }
}
