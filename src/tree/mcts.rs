//! Recording and describing a Monte Carlo search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::diagram::{Card, Look, Outline};
use super::game::to_move;
use super::{Diagram, Recording, Tree};
use crate::control::{Error, Limits};
use crate::games::{EdgeId, Expectation, Mcts, Puct, PuctLeaf, SearchTree};
use crate::model::{Game, Heuristic, Player};

/// What a Monte Carlo search made of one node of its [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MctsNote {
    pub(super) to_move: Option<Player>,
    pub(super) player: Option<usize>,
    pub(super) is_chance: bool,
    pub(super) visits: u64,
    pub(super) value: f64,
    pub(super) range: (f64, f64),
    pub(super) prior: Option<f64>,
}

impl MctsNote {
    /// Whose turn it is, or `None` if the game is over or chance is to move. A game of many has a
    /// [`player`](Self::player) instead.
    #[must_use]
    pub fn to_move(&self) -> Option<Player> {
        self.to_move
    }

    /// Whose turn it is in a [`MultiplayerGame`](crate::multiplayer::MultiplayerGame).
    #[must_use]
    pub fn player(&self) -> Option<usize> {
        self.player
    }

    /// In a tree of [`Puct`], the prior of the move that leads here, without noise.
    #[must_use]
    pub fn prior(&self) -> Option<f64> {
        self.prior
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

    /// Their mean result for Max, within what is proved; in a game of many, for the player who
    /// moved here.
    #[must_use]
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Where the value under best play is proved to lie.
    #[must_use]
    pub fn range(&self) -> RangeInclusive<f64> {
        self.range.0..=self.range.1
    }

    /// Of a position that has not been searched.
    fn of<G: Game>(game: &G, state: &G::State) -> Self {
        let is_chance = game.payoff(state).is_none() && game.is_chance(state);
        let range = (i32::MIN.into(), i32::MAX.into());
        Self {
            to_move: to_move(game, state),
            player: None,
            is_chance,
            visits: 0,
            value: 0.0,
            range,
            prior: None,
        }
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
        let mut tree = most_visited(self.game(), state, &found, self.tree(), false, recording);
        tree.summary =
            format!("Monte Carlo tree search: {found}; {} playouts", found.stats().expanded());
        Ok((found, tree))
    }
}

impl<G: Game, F: FnMut(&mut [PuctLeaf<G::State, G::Move>])> Puct<G, F> {
    /// [`search`](Self::search), and the most visited nodes of its [`Tree`], with their priors.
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
        let mut tree = most_visited(self.game(), state, &found, self.tree(), true, recording);
        tree.summary = format!("PUCT search: {found}; {} simulations", found.stats().expanded());
        Ok((found, tree))
    }
}

fn most_visited<G: Game>(
    game: &G,
    root: &G::State,
    found: &Expectation<G::Move>,
    searched: Option<&SearchTree<G::Move>>,
    has_priors: bool,
    caps: Recording,
) -> MctsTree<G> {
    let visits = searched.map_or(0, |searched| searched[searched.root].visits.into());
    let note = MctsNote {
        visits,
        value: found.value(),
        range: found.range().into_inner(),
        ..MctsNote::of(game, root)
    };
    let mut tree = Tree::new(root.clone(), note);
    let Some(searched) = searched else { return tree };
    let known_children = |edge: EdgeId, index: Option<usize>| {
        let all = searched.node_after(&searched[edge]).into_iter().flat_map(|node| node.children());
        let known = all.filter(|&child| searched.value(&searched[child]).is_some());
        known.map(move |child| (searched[child].visits, Reverse(child), index))
    };
    let mut open: BinaryHeap<_> = known_children(searched.root, Some(0)).collect();
    while let Some((visits, Reverse(id), parent)) = open.pop() {
        let edge = &searched[id];
        let above = &tree.nodes[parent.unwrap_or(0)];
        let is_first = if parent == Some(0) {
            Some(&edge.mv) == found.best_move()
        } else {
            above.children.is_empty()
        };
        let is_chosen = above.is_chosen && is_first && !above.note.is_chance;
        let prior = (has_priors && !above.note.is_chance).then_some(edge.prior);
        let before = above.state.clone();
        let index = tree.add(parent, caps, || {
            let state = game.play(&before, &edge.mv);
            let bounds = searched.bounds(edge);
            let value = bounds.clamp(edge.value);
            let range = (bounds.lower, bounds.upper);
            let note = MctsNote {
                visits: visits.into(),
                value,
                range,
                prior,
                ..MctsNote::of(game, &state)
            };
            (edge.mv.clone(), state, note)
        });
        index.into_iter().for_each(|index| tree.nodes[index].is_chosen = is_chosen);
        open.extend(known_children(id, index));
    }
    tree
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
        let nodes = match self.root().note.player {
            Some(_) => {
                "Each node shows who moves, the mean pay-off of the player who moved there, and its playouts. Hidden things are from sample deals."
            }
            None => {
                "Each node shows who moves, the mean result for Max (≈) or the proved value (=), and its playouts."
            }
        };
        let legend = [
            nodes,
            "The most visited moves come first. Thick lines (* in text): the chosen move, and the likeliest line.",
        ];
        Diagram::of(self, &legend, state_label, move_label, |note, _| (card_of(note), None))
    }
}

fn card_of(note: &MctsNote) -> Card {
    let value =
        format!("{} {:+.2}", if note.range.0 == note.range.1 { '=' } else { '≈' }, note.value);
    let (mover, outline, look) = match (note.to_move, note.player) {
        (Some(Player::Max), _) => ("Max".to_owned(), Outline::Square, Look::Searched),
        (Some(Player::Min), _) => ("Min".to_owned(), Outline::Round, Look::Searched),
        (None, Some(player)) => (format!("Player {player}"), Outline::Square, Look::Searched),
        (None, None) if note.is_chance => ("Chance".to_owned(), Outline::Round, Look::Waiting),
        (None, None) => (String::new(), Outline::Square, Look::Waiting),
    };
    let mut lines = match mover.is_empty() {
        true => vec![value],
        false => vec![format!("{mover} {value}"), format!("{} playouts", note.visits)],
    };
    lines.extend(note.prior.map(|prior| format!("prior {:.0}%", 100.0 * prior)));
    Card::new(lines, outline, look)
}
