use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::playout_methods::PlayoutMethods;
use super::playouts::MAX_REMEMBERED;
use super::{Findings, Playouts, Rule};
use crate::SeededRng;
use crate::games::roll;
use crate::multiplayer::{MultiplayerGame, Paranoid};

/// How often each position is dealt anew.
const REDEALS: usize = 4;

/// Checks a game of many players by random play from `start`. Above all it looks for what lets a
/// bot cheat in silence: a `view` that holds something hidden, and a `redeal` that changes what the
/// player to move can see, or changes nothing at all.
///
/// It cannot know what your rules hide, so it misses a `redeal` that draws some hidden things anew
/// and forgets others. [`Rule::NothingRedealt`] is a suspicion; every other failure is certain. The
/// [guide](crate::guide::cards) has an example.
pub fn multiplayer_game<G: MultiplayerGame>(
    game: G,
    start: &G::State,
    playouts: Playouts,
) -> Findings<G::State, G::Move> {
    let mut checker = Checker {
        game,
        findings: Findings::new(),
        rng: SeededRng::new(playouts.seed),
        playout_methods: PlayoutMethods::default(),
        views: HashMap::default(),
        has_redealt: false,
    };
    for _ in 0..playouts.count {
        checker.play_out(start, playouts.max_plies);
    }
    if checker.has_redealt {
        checker.findings.allowing(Rule::NothingRedealt)
    } else {
        checker.findings
    }
}

struct Checker<G: MultiplayerGame> {
    game: G,
    findings: Findings<G::State, G::Move>,
    rng: SeededRng,
    playout_methods: PlayoutMethods,
    /// For the hash of each view, that of the first position which had it.
    views: HashMap<u64, u64, FixedState>,
    has_redealt: bool,
}

type Broken = (Rule, String);

impl<G: MultiplayerGame> Checker<G> {
    fn play_out(&mut self, start: &G::State, max_plies: usize) {
        let mut state = start.clone();
        let mut path = Vec::new();
        while !self.game.is_over(&state) && path.len() < max_plies {
            self.findings.visited += 1;
            let mut broken = Vec::new();
            let mv =
                self.check_position(&state, &mut broken).map_err(|failure| broken.push(failure));
            for (rule, detail) in broken {
                self.findings.note(rule, path.len(), || (path.clone(), state.clone(), detail));
            }
            let Ok(mv) = mv else { return };
            state = self.game.play(&state, &mv);
            path.push(mv);
        }
        self.findings.unfinished += usize::from(!self.game.is_over(&state));
    }

    /// Gives the move to go on with, or the failure that leaves none. Others go to `broken`.
    fn check_position(
        &mut self,
        state: &G::State,
        broken: &mut Vec<Broken>,
    ) -> Result<G::Move, Broken> {
        let mut legal: Vec<_> = self.game.moves(state).into_iter().collect();
        if legal.is_empty() {
            return Err((Rule::NoMoves, "`moves` is empty, but `is_over` is false".to_owned()));
        }
        let rules = Paranoid::new(&self.game, 0);
        broken.extend(self.playout_methods.check(&rules, state, &legal, &mut self.rng));
        if self.game.is_chance(state) {
            return roll(&rules, state, &mut self.rng, 0)
                .map_err(|error| (Rule::BadOdds, error.to_string()));
        }
        let player = self.game.to_move(state);
        let players = self.game.players();
        if player >= players {
            return Err((
                Rule::NoSuchPlayer,
                format!("`to_move` gives {player}, but `players` is {players}"),
            ));
        }
        broken.extend((0..REDEALS).find_map(|_| self.check_redeal(state, &legal)));
        broken.extend(self.compare_views(state));
        Ok(legal.swap_remove(self.rng.below(legal.len())))
    }

    fn check_redeal(&mut self, state: &G::State, legal: &[G::Move]) -> Option<Broken> {
        let game = &self.game;
        let dealt = game.redeal(state, &mut self.rng);
        self.has_redealt |= dealt != *state;
        let player = game.to_move(state);
        if game.is_over(&dealt) || game.is_chance(&dealt) || game.to_move(&dealt) != player {
            return Some((
                Rule::WrongRedeal,
                format!("it is no longer the turn of player {player} after a redeal"),
            ));
        }
        let moves: Vec<_> = game.moves(&dealt).into_iter().collect();
        if moves.len() != legal.len()
            || (moves != legal && !moves.iter().all(|mv| legal.contains(mv)))
        {
            return Some((
                Rule::WrongRedeal,
                format!("player {player} has other moves after a redeal"),
            ));
        }
        (self.view_hash(&dealt) != self.view_hash(state)).then(|| {
            let detail = format!(
                "the view of player {player} differs after a redeal, so it holds something hidden, or \
                 `redeal` changes something that they see"
            );
            (Rule::LeakingView, detail)
        })
    }

    fn compare_views(&mut self, state: &G::State) -> Option<Broken> {
        let view = self.view_hash(state);
        let whole = FixedState::default().hash_one(state);
        if self.views.len() < MAX_REMEMBERED {
            self.views.entry(view).or_insert(whole);
        }
        let detail = "another position has the same view, and yet `redeal` never changed one";
        self.views
            .get(&view)
            .filter(|&&first| first != whole)
            .map(|_| (Rule::NothingRedealt, detail.to_owned()))
    }

    fn view_hash(&self, state: &G::State) -> u64 {
        FixedState::default().hash_one((self.game.to_move(state), self.game.view(state)))
    }
}
