//! Recording and describing a Monte Carlo search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::diagram::{Card, Look, Outline};
use super::game::to_move;
use super::{Diagram, Recording, Tree};
use crate::control::{Error, Limits};
use crate::games::{Expectation, Mcts, SearchTree};
use crate::model::{Game, Heuristic, Player};

/// What a Monte Carlo search made of one node of its [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MctsNote {
    to_move: Option<Player>,
    is_chance: bool,
    visits: u64,
    value: f64,
    range: (f64, f64),
}

impl MctsNote {
    /// Whose turn it is, or `None` if the game is over or chance is to move.
    #[must_use]
    pub fn to_move(&self) -> Option<Player> {
        self.to_move
    }

    /// Whether chance is to move.
    #[must_use]
    pub fn is_chance(&self) -> bool {
        self.is_chance
    }

    /// The playouts through it.
    #[must_use]
    pub fn visits(&self) -> u64 {
        self.visits
    }

    /// Their mean result for Max, within what is proved.
    #[must_use]
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Where the value under best play is proved to lie.
    #[must_use]
    pub fn range(&self) -> RangeInclusive<f64> {
        self.range.0..=self.range.1
    }

    fn new<G: Game>(
        game: &G,
        state: &G::State,
        (visits, value, range): (u64, f64, (f64, f64)),
    ) -> Self {
        let is_chance = game.payoff(state).is_none() && game.is_chance(state);
        Self { to_move: to_move(game, state), is_chance, visits, value, range }
    }
}

type MctsTree<G> = Tree<<G as Game>::State, <G as Game>::Move, MctsNote>;

impl<G: Game, H: Heuristic<G::State, f64>> Mcts<G, H> {
    /// [`search`](Self::search), and the most visited nodes of its [`Tree`], to draw or to walk.
    ///
    /// ```
    /// use spielbaum::tictactoe::{Board, TicTacToe};
    /// use spielbaum::{Limits, Mcts, Recording};
    ///
    /// let (limits, recording) = (Limits::none().with_nodes(500), Recording::new().with_max_nodes(20));
    /// let (_, tree) = Mcts::new(TicTacToe).record(&Board::default(), &limits, recording)?;
    /// assert_eq!((tree.nodes().len(), tree.root().note().visits()), (20, 500));
    /// println!("{}", tree.diagram());
    /// # Ok::<(), spielbaum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`search`](Self::search).
    pub fn record(
        &mut self,
        state: &G::State,
        limits: &Limits,
        recording: Recording,
    ) -> Result<(Expectation<G::Move>, MctsTree<G>), Error> {
        let found = self.search(state, limits)?;
        let visits = self.tree_of(state).map_or(0, |searched| searched.nodes[0].visits);
        let note =
            MctsNote::new(self.game(), state, (visits, found.value(), found.range().into_inner()));
        let mut tree = Tree::new(state.clone(), note);
        if let Some(searched) = self.tree_of(state) {
            copy_most_visited(self.game(), searched, (&mut tree, recording), found.best_move());
        }
        tree.summary =
            format!("Monte Carlo tree search: {found}; {} playouts", found.stats().expanded());
        Ok((found, tree))
    }
}

fn copy_most_visited<G: Game>(
    game: &G,
    searched: &SearchTree<G>,
    (tree, caps): (&mut MctsTree<G>, Recording),
    best_move: Option<&G::Move>,
) {
    let known_children = |node, index: Option<usize>| {
        let known = searched.children(node).filter(|&child| searched.value(child).is_some());
        known.map(move |child| (searched.nodes[child].visits, Reverse(child), index))
    };
    let mut open: BinaryHeap<_> = known_children(0, Some(0)).collect();
    while let Some((visits, Reverse(node), parent)) = open.pop() {
        let (mv, value) = (&searched.nodes[node].mv, searched.value(node).unwrap_or(0.0));
        let before = tree.nodes[parent.unwrap_or(0)].state.clone();
        let index = tree.add(parent, caps, || {
            let state = game.play(&before, mv);
            (
                mv.clone(),
                state.clone(),
                MctsNote::new(game, &state, (visits, value, searched.bounds(node))),
            )
        });
        if let Some((index, parent)) = index.zip(parent) {
            let above = &tree.nodes[parent];
            let is_first =
                if parent == 0 { Some(mv) == best_move } else { above.children.len() == 1 };
            tree.nodes[index].is_chosen = above.is_chosen && is_first && !above.note.is_chance;
        }
        open.extend(known_children(node, index));
    }
}

impl<State, Move> Tree<State, Move, MctsNote> {
    /// The picture, with positions and moves as they print.
    pub fn diagram(&self) -> Diagram
    where
        State: Display,
        Move: Display,
    {
        self.diagram_with(State::to_string, Move::to_string)
    }

    /// The picture, with labels of your own. A label may have several lines, or be empty.
    pub fn diagram_with(
        &self,
        state_label: impl FnMut(&State) -> String,
        move_label: impl FnMut(&Move) -> String,
    ) -> Diagram {
        let legend = [
            "Each node shows who moves, the mean result for Max (≈) or the proved value (=), and its playouts.",
            "The most visited moves come first. Thick lines (* in text): the chosen move, and the likeliest line.",
        ];
        Diagram::of(self, &legend, state_label, move_label, |note, _| {
            let value = format!(
                "{} {:+.2}",
                if note.range.0 == note.range.1 { '=' } else { '≈' },
                note.value
            );
            let visits = format!("{} playouts", note.visits);
            let card = match note.to_move {
                Some(Player::Max) => {
                    Card::new(vec![format!("Max {value}"), visits], Outline::Square, Look::Searched)
                }
                Some(Player::Min) => {
                    Card::new(vec![format!("Min {value}"), visits], Outline::Round, Look::Searched)
                }
                None if note.is_chance => Card::new(
                    vec![format!("Chance {value}"), visits],
                    Outline::Round,
                    Look::Waiting,
                ),
                None => Card::new(vec![value], Outline::Square, Look::Waiting),
            };
            (card, None)
        })
    }
}
