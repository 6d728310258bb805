//! Recording and describing a minimax search.

use std::fmt::Display;

use super::diagram::{Card, Look, Outline};
use super::{Diagram, Recording, Tree};
use crate::control::{Error, Limits, Listener};
use crate::games::{Decision, GameObserver, Minimax};
use crate::model::{Game, Heuristic, Player, Score};

/// How a node's true value relates to the score that was backed up to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// It is the score.
    Exact,
    /// A cut left it open, but it is no higher.
    AtMost,
    /// A cut left it open, but it is no lower.
    AtLeast,
}

/// The kind of a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cut {
    /// Drops the remaining children of a Min node, whose value has fallen to alpha.
    Alpha,
    /// Drops the remaining children of a Max node, whose value has risen to beta.
    Beta,
}

/// What a minimax search made of one node of its [`Tree`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameNote<Move> {
    to_move: Option<Player>,
    is_leaf: bool,
    value: Option<(Score, Relation)>,
    window: (Score, Score),
    skipped: Vec<Move>,
}

impl<Move> GameNote<Move> {
    /// Whose turn it is, or `None` if the game is over.
    #[must_use]
    pub fn to_move(&self) -> Option<Player> {
        self.to_move
    }

    /// Whether the score is a pay-off or an estimate, and not backed up from children.
    #[must_use]
    pub fn is_leaf(&self) -> bool {
        self.is_leaf
    }

    /// The score, with plies counted from the root; `None` if a limit stopped the search first.
    #[must_use]
    pub fn score(&self) -> Option<Score> {
        self.value.map(|(score, _)| score)
    }

    /// Whether the [`score`](Self::score) is the node's value, or only a bound on it.
    #[must_use]
    pub fn relation(&self) -> Option<Relation> {
        self.value.map(|(_, relation)| relation)
    }

    /// What Max was already sure of when the search came here, if anything.
    #[must_use]
    pub fn alpha(&self) -> Option<Score> {
        Some(self.window.0).filter(|&alpha| alpha > Score::LOWEST)
    }

    /// What Min was already sure of when the search came here, if anything.
    #[must_use]
    pub fn beta(&self) -> Option<Score> {
        Some(self.window.1).filter(|&beta| beta < Score::HIGHEST)
    }

    /// The cut made here, if it skipped a move.
    #[must_use]
    pub fn cut(&self) -> Option<Cut> {
        self.to_move.filter(|_| !self.skipped.is_empty()).map(cut_below)
    }

    /// The moves that the cut skipped.
    #[must_use]
    pub fn skipped(&self) -> &[Move] {
        &self.skipped
    }
}

fn cut_below(player: Player) -> Cut {
    if player == Player::Min { Cut::Alpha } else { Cut::Beta }
}

impl<G: Game, H: Heuristic<G::State, i32>> Minimax<G, H> {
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
        let mut recorder = GameRecorder::new(self.game(), state, self.is_pruning(), recording);
        let decision = self.run(state, limits, Listener::none(), &mut recorder)?;
        let tree = recorder.finish(&decision);
        Ok((decision, tree))
    }
}

struct GameRecorder<'a, G: Game> {
    game: &'a G,
    caps: Recording,
    tree: Tree<G::State, G::Move, GameNote<G::Move>>,
    /// The positions from the root to the one being searched.
    open: Vec<Open>,
}

struct Open {
    index: Option<usize>,
    player: Player,
    /// The range that the children so far prove the value to lie in.
    proved: Option<(Score, Score)>,
}

impl<'a, G: Game> GameRecorder<'a, G> {
    fn new(game: &'a G, root: &G::State, is_pruning: bool, caps: Recording) -> Self {
        let mut tree = Tree::new(root.clone(), note(game, root, (Score::LOWEST, Score::HIGHEST)));
        tree.cuts = is_pruning.then_some([0, 0]);
        Self {
            game,
            caps,
            tree,
            open: vec![Open {
                index: Some(0),
                player: to_move(game, root).unwrap_or(Player::Max),
                proved: None,
            }],
        }
    }

    fn finish(
        mut self,
        decision: &Decision<G::Move>,
    ) -> Tree<G::State, G::Move, GameNote<G::Move>> {
        if decision.stopped().is_none() {
            self.leave(decision.score());
        }
        self.keep_whole_plies();
        let mut tree = self.tree;
        let mut index = 0;
        for mv in decision.line() {
            let mut children = tree.nodes[index].children.iter().copied();
            let Some(child) = children.find(|&child| tree.nodes[child].step.as_ref() == Some(mv))
            else {
                break;
            };
            tree.nodes[child].is_chosen = true;
            index = child;
        }
        let result = match decision.stopped() {
            Some(reason) => format!("stopped ({reason})"),
            None => format!("value {}", show(decision.score())),
        };
        let generated = decision.stats().generated();
        tree.summary = match tree.cuts {
            Some([alpha, beta]) => format!(
                "Alpha-beta: {result}; {generated} generated; cuts: {alpha} alpha, {beta} beta"
            ),
            None => format!("Minimax: {result}; {generated} generated"),
        };
        tree
    }

    /// The first nodes of a depth-first search would show only one corner of the tree. So it keeps
    /// as many whole plies as fit, or else the first nodes of the first.
    fn keep_whole_plies(&mut self) {
        let mut depths: Vec<_> = self.tree.nodes.iter().map(|node| node.depth).collect();
        if depths.len() <= self.caps.max_nodes.max(1) {
            return;
        }
        let first_too_many = *depths.select_nth_unstable(self.caps.max_nodes.max(1)).1;
        self.caps.max_depth = self.caps.max_depth.min((first_too_many - 1).max(1));
        let mut new_indices: Vec<Option<usize>> = Vec::new();
        for mut node in std::mem::take(&mut self.tree.nodes) {
            let index = self.tree.nodes.len();
            let parent = node.parent.and_then(|parent| new_indices[parent]);
            let is_kept =
                index == 0 || (node.depth <= self.caps.max_depth && index < self.caps.max_nodes);
            new_indices.push(is_kept.then_some(index));
            match parent.map(|parent| &mut self.tree.nodes[parent]) {
                Some(parent) if is_kept => parent.children.push(index),
                Some(parent) => parent.left_out += 1,
                None => {}
            }
            self.tree.left_out += u64::from(!is_kept);
            node.parent = parent;
            node.children = Vec::new();
            self.tree.nodes.extend(is_kept.then_some(node));
        }
        for open in self.open.iter_mut().take_while(|open| open.index.is_some()) {
            open.index = open.index.and_then(|index| new_indices[index]);
        }
    }
}

/// Engines never ask whose turn it is in a finished game or a chance position, and so neither does
/// this.
pub(super) fn to_move<G: Game>(game: &G, state: &G::State) -> Option<Player> {
    (game.payoff(state).is_none() && !game.is_chance(state)).then(|| game.to_move(state))
}

fn note<G: Game>(game: &G, state: &G::State, window: (Score, Score)) -> GameNote<G::Move> {
    let to_move = to_move(game, state);
    GameNote { to_move, is_leaf: false, value: None, window, skipped: Vec::new() }
}

impl<G: Game> GameObserver<G> for GameRecorder<'_, G> {
    fn enter(&mut self, mv: &G::Move, child: &G::State, alpha: Score, beta: Score) {
        // Twice the nodes are let in, so that thinning them out takes linear time in all.
        if self.tree.nodes.len() / 2 > self.caps.max_nodes {
            self.keep_whole_plies();
        }
        let parent = self.open.last().and_then(|open| open.index);
        let index = self.tree.add(parent, self.caps.with_max_nodes(usize::MAX), || {
            (mv.clone(), child.clone(), note(self.game, child, (alpha, beta)))
        });
        let player = to_move(self.game, child).unwrap_or(Player::Max);
        self.open.push(Open { index, player, proved: None });
    }

    fn cut(&mut self, skipped: impl Iterator<Item = G::Move>) {
        let mut skipped = skipped.peekable();
        let (Some(open), Some(cuts), Some(_)) =
            (self.open.last_mut(), &mut self.tree.cuts, skipped.peek())
        else {
            return;
        };
        cuts[cut_below(open.player) as usize] += 1;
        open.proved = open.proved.map(|(lowest, highest)| match open.player {
            Player::Max => (lowest, Score::HIGHEST),
            Player::Min => (Score::LOWEST, highest),
        });
        if let Some(index) = open.index {
            self.tree.nodes[index].note.skipped = skipped.collect();
        }
    }

    fn leave(&mut self, score: Score) {
        let Some(open) = self.open.pop() else { return };
        let (lowest, highest) = open.proved.unwrap_or((score, score));
        if let Some(index) = open.index {
            let relation = match (lowest == score, highest == score) {
                (true, true) => Relation::Exact,
                (true, false) => Relation::AtLeast,
                (false, _) => Relation::AtMost,
            };
            let note = &mut self.tree.nodes[index].note;
            note.value = Some((score, relation));
            note.is_leaf = open.proved.is_none();
        }
        if let Some(parent) = self.open.last_mut() {
            let choose = if parent.player == Player::Max { Score::max } else { Score::min };
            let so_far = parent.proved.unwrap_or((lowest, highest));
            parent.proved = Some((choose(so_far.0, lowest), choose(so_far.1, highest)));
        }
    }
}

impl<State, Move> Tree<State, Move, GameNote<Move>> {
    /// The cuts of this kind that skipped a move, those among the nodes left out included.
    #[must_use]
    pub fn cuts(&self, kind: Cut) -> u64 {
        self.cuts.map_or(0, |cuts| cuts[kind as usize])
    }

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
        let mut legend = vec![
            "Max takes the highest of its children, Min (round box) the lowest. Thick lines (* in text): the chosen line.",
        ];
        if self.cuts.is_some() {
            legend.push(
                "[α, β] is the window on arrival. ≤ and ≥ mark a value that a cut left as a bound.",
            );
            legend.push("An alpha cut drops the remaining children of a Min node, a beta cut those of a Max node.");
        }
        if self.nodes.iter().any(|node| node.note.score().and_then(Score::winner).is_some()) {
            legend.push("1@3 is a pay-off of 1, reached 3 plies below the root; it outranks every estimate.");
        }
        Diagram::of(self, &legend, state_label, move_label, |note, move_label| {
            (
                card(note, self.cuts.is_some()),
                note.cut().map(|cut| cut_card(cut, &note.skipped, move_label)),
            )
        })
    }
}

fn card<Move>(note: &GameNote<Move>, shows_window: bool) -> Card {
    let value = match note.value {
        Some((score, Relation::Exact)) => format!("= {}", show(score)),
        Some((score, Relation::AtMost)) => format!("≤ {}", show(score)),
        Some((score, Relation::AtLeast)) => format!("≥ {}", show(score)),
        None => "unfinished".to_owned(),
    };
    match note.to_move.filter(|_| !note.is_leaf) {
        None => Card::new(vec![value], Outline::Square, Look::Waiting),
        Some(player) => {
            let window = format!("[{}, {}]", show(note.window.0), show(note.window.1));
            let facts =
                [format!("{player} {value}")].into_iter().chain(shows_window.then_some(window));
            Card::new(
                facts.collect(),
                if player == Player::Max { Outline::Square } else { Outline::Round },
                Look::Searched,
            )
        }
    }
}

fn cut_card<Move>(cut: Cut, skipped: &[Move], move_label: &mut dyn FnMut(&Move) -> String) -> Card {
    const MAX_NAMED: usize = 64;
    let names: Vec<_> = skipped.iter().take(MAX_NAMED).map(move_label).collect();
    let mut facts = vec![if cut == Cut::Alpha { "alpha cut" } else { "beta cut" }.to_owned()];
    facts.extend(names.chunks(4).map(|some| some.join(", ") + ","));
    facts[1].insert_str(0, "skips ");
    match skipped.len() - names.len() {
        0 => drop(facts.last_mut().map(String::pop)),
        more => facts.push(format!("and {more} more")),
    }
    Card::new(facts, Outline::Square, Look::Dropped)
}

fn show(score: Score) -> String {
    match (score, score.plies()) {
        (Score::LOWEST, _) => "-∞".to_owned(),
        (Score::HIGHEST, _) => "∞".to_owned(),
        (_, Some(plies)) => format!("{}@{plies}", score.value()),
        (_, None) => score.value().to_string(),
    }
}
