//! Games of many players: max-n on random trees, what is hidden, and the tools.

#[path = "../../../examples/hearts/cards.rs"]
#[allow(dead_code)]
mod cards;
#[path = "../../../examples/hearts/rules.rs"]
#[allow(dead_code)]
mod rules;

use std::hash::Hash;
use std::sync::Arc;

use proptest::prelude::*;
use rules::{Deal, Hearts};
use spielbaum::arena::MultiplayerMatch;
use spielbaum::check::{self, Playouts, Rule};
use spielbaum::multiplayer::{MultiplayerGame, MultiplayerMcts, Paranoid};
use spielbaum::{Error, Limits, Recording, SeededRng, Solver, StopReason};

use crate::paths::scramble;
use crate::seeded;

const NONE: Limits = Limits::none();

/// A game given by closures. A position is a secret and the moves so far, a digit for each.
#[derive(Clone)]
struct Table {
    players: usize,
    plies: u32,
    moves: u64,
    mover: Arc<dyn Fn(u64) -> usize + Send + Sync>,
    payoff: Arc<dyn Fn(Position, usize) -> i32 + Send + Sync>,
    /// Who sees the secret, a bit for each player; and whose redeal keeps it.
    viewers: u8,
    keepers: u8,
}

type Position = (u64, u64);
const START: u64 = 1;

fn table(
    players: usize,
    plies: u32,
    mover: impl Fn(u64) -> usize + Send + Sync + 'static,
    payoff: impl Fn(Position, usize) -> i32 + Send + Sync + 'static,
) -> Table {
    let mover = Arc::new(mover);
    Table {
        players,
        plies,
        moves: 2,
        mover,
        payoff: Arc::new(payoff),
        viewers: 0xff,
        keepers: 0xff,
    }
}

impl MultiplayerGame for Table {
    type State = Position;
    type Move = u64;

    fn players(&self) -> usize {
        self.players
    }

    fn to_move(&self, &(_, moves): &Position) -> usize {
        (self.mover)(moves)
    }

    fn moves(&self, _: &Position) -> impl IntoIterator<Item = u64> {
        0..self.moves
    }

    fn play(&self, &(secret, moves): &Position, mv: &u64) -> Position {
        (secret, if self.plies == u32::MAX { moves } else { 10 * moves + mv })
    }

    fn is_over(&self, &(_, moves): &Position) -> bool {
        moves.ilog10() == self.plies
    }

    fn payoff(&self, &state: &Position, player: usize) -> i32 {
        (self.payoff)(state, player)
    }

    fn view(&self, state: &Position) -> impl Hash {
        (state.1, (self.viewers >> self.to_move(state) & 1 == 1).then_some(state.0))
    }

    fn redeal(&self, state: &Position, rng: &mut SeededRng) -> Position {
        (
            if self.keepers >> self.to_move(state) & 1 == 1 {
                state.0
            } else {
                rng.below(2) as u64
            },
            state.1,
        )
    }
}

/// The last position of max-n play, or of paranoid play by `lone`.
fn best_end<G: MultiplayerGame>(game: &G, state: G::State, lone: Option<usize>) -> G::State {
    if game.is_over(&state) {
        return state;
    }
    let mover = game.to_move(&state);
    let ends =
        game.moves(&state).into_iter().map(|mv| best_end(game, game.play(&state, &mv), lone));
    let worth = |end: &G::State| match lone {
        Some(lone) if lone != mover => -game.payoff(end, lone),
        _ => game.payoff(end, mover),
    };
    ends.max_by_key(worth).unwrap()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn it_finds_the_max_n_move_at_any_scale_and_offset(seed: u64, scale in prop_oneof![Just(1), Just(1000)], offset in -5000..5000, threads in 1..3_usize) {
        // No player is ever torn between two ends.
        let payoff = move |(_, moves): Position, player: usize| {
            let mut ranks: Vec<i32> = (0..8).collect();
            SeededRng::new(seed ^ player as u64).shuffle(&mut ranks);
            offset + scale * ranks[(moves / 100 % 10 * 4 + moves / 10 % 10 * 2 + moves % 10) as usize]
        };
        let game = table(3, 3, move |moves| (scramble(seed ^ moves) % 3) as usize, payoff);
        let found = MultiplayerMcts::new(&game).with_seed(seed).with_threads(threads).search(&(0, START), &NONE.with_nodes(20_000)).unwrap();
        let end = best_end(&game, (0, START), None);
        prop_assert_eq!(found.best_move(), Some(&(end.1 / 100 % 10)));
        prop_assert!((found.value() - f64::from(payoff(end, game.to_move(&(0, START))))).abs() < 0.5 * f64::from(scale) && !found.is_exact());
        for lone in 0..3 {
            let sure = Solver::new(Paranoid::new(&game, lone)).solve(&(0, START), &NONE).unwrap().payoff();
            prop_assert_eq!(sure, Some(payoff(best_end(&game, (0, START), Some(lone)), lone)));
        }
    }
}

/// Player 0 takes a sure pay-off, or lets `guesser` guess a secret that only player 1 sees.
fn guessing(guesser: usize, sure: i32) -> Table {
    let payoff = move |(secret, moves): Position, player: usize| {
        let for_guesser = if moves % 10 == secret { 10 } else { -10 };
        match (moves / 10 % 10, player) {
            (0, 0) => sure,
            (0, _) => -sure,
            _ if player == guesser => for_guesser,
            _ => -for_guesser,
        }
    };
    Table {
        viewers: 0b10,
        keepers: 0b10,
        ..table(2, 2, move |moves| if moves == START { 0 } else { guesser }, payoff)
    }
}

#[test]
fn it_never_peeks_counts_on_no_later_knowledge_and_fears_what_others_see() {
    for (guesser, sure, best) in [(0, 4, 0), (0, -4, 1), (1, -4, 0)] {
        let search = |secret| {
            MultiplayerMcts::new(&guessing(guesser, sure))
                .with_seed(5)
                .search(&(secret, START), &NONE.with_nodes(3000))
                .unwrap()
        };
        assert_eq!(search(0).moves(), search(1).moves());
        assert_eq!(search(0).best_move(), Some(&best));
    }
}

#[test]
fn a_reused_engine_is_as_good_as_a_fresh_one() {
    let game = table(
        3,
        9,
        |moves| moves.ilog10() as usize % 3,
        |(secret, moves), player| (scramble(moves ^ (player as u64) << 40) % 9 * secret) as i32,
    );
    let mut reused = MultiplayerMcts::new(&game);
    assert!(reused.search(&(1000, START), &NONE.with_nodes(20_000)).is_ok());
    let late = (1, 10_000_000);
    let found = reused.search(&late, &NONE.with_nodes(3000)).unwrap();
    let fresh = MultiplayerMcts::new(&game).search(&late, &NONE.with_nodes(3000)).unwrap();
    assert!(
        found.best_move() == fresh.best_move()
            && (found.value() - fresh.value()).abs() < 0.3
            && found.stats().expanded() == 3000
    );
}

#[test]
fn limits_hold_also_where_the_game_never_ends_and_its_view_comes_round() {
    let game = table(3, u32::MAX, |_| 1, |_, _| 0);
    let mut engine = MultiplayerMcts::new(&game);
    for (limits, reason) in [
        (NONE.with_nodes(0), StopReason::Nodes),
        (NONE.with_nodes(50), StopReason::Nodes),
        (NONE.with_time(std::time::Duration::ZERO), StopReason::Time),
        (NONE.with_nodes(50).with_memory(0), StopReason::Memory),
    ] {
        let found = engine.search(&(0, START), &limits).unwrap();
        assert!(found.best_move().is_some() && found.stopped() == Some(reason), "{found:?}");
    }
    assert_eq!(engine.search(&(0, START), &NONE).err(), Some(Error::NeedsLimit));
    let (_, tree) = MultiplayerMcts::new(&guessing(1, 0))
        .record(&(0, START), &NONE.with_nodes(99), Recording::new())
        .unwrap();
    assert!(tree.root().note().player() == Some(0) && tree.nodes().len() > 3);
}

#[test]
fn mistakes_are_errors_and_the_check_finds_them() {
    let sound = table(2, 2, |_| 0, |_, _| 0);
    for (game, words, rule) in [
        (Table { players: 0, ..sound.clone() }, "count the players from 0", Rule::NoSuchPlayer),
        (Table { moves: 0, ..sound.clone() }, "no moves", Rule::NoMoves),
        (Table { keepers: 0, ..sound.clone() }, "`redeal` changed their `view`", Rule::LeakingView),
    ] {
        let error = MultiplayerMcts::new(&game)
            .search(&(0, START), &NONE.with_nodes(50))
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(
            check::multiplayer_game(&game, &(0, START), Playouts::new(9)).failures()[0].rule(),
            rule
        );
    }
    check::multiplayer_game(&guessing(1, 0), &(0, START), Playouts::new(9)).assert_ok();
    assert!(
        Solver::new(Paranoid::new(&sound, 2))
            .solve(&(0, START), &NONE)
            .unwrap_err()
            .to_string()
            .contains("below 2")
    );
}

/// Hearts with a `redeal` and a `view` of its own.
struct Careless(fn(&Deal, &mut SeededRng) -> Deal, fn(&Deal) -> [u64; 4]);

impl MultiplayerGame for Careless {
    type State = Deal;
    type Move = u8;

    fn players(&self) -> usize {
        4
    }

    fn to_move(&self, deal: &Deal) -> usize {
        Hearts.to_move(deal)
    }

    fn moves(&self, deal: &Deal) -> impl IntoIterator<Item = u8> {
        Hearts.moves(deal)
    }

    fn play(&self, deal: &Deal, card: &u8) -> Deal {
        Hearts.play(deal, card)
    }

    fn is_over(&self, deal: &Deal) -> bool {
        Hearts.is_over(deal)
    }

    fn payoff(&self, deal: &Deal, player: usize) -> i32 {
        Hearts.payoff(deal, player)
    }

    fn view(&self, deal: &Deal) -> impl Hash {
        self.1(deal)
    }

    fn redeal(&self, deal: &Deal, rng: &mut SeededRng) -> Deal {
        self.0(deal, rng)
    }
}

#[test]
fn the_check_finds_each_way_to_cheat_at_cards() {
    let start = Deal::new(&mut SeededRng::new(1));
    check::multiplayer_game(Hearts, &start, Playouts::new(50)).assert_ok();
    let all_hands = |deal: &Deal, rng: &mut SeededRng| {
        let mut deal = *deal;
        rng.shuffle(&mut deal.hands);
        deal
    };
    for (game, rule) in [
        (Careless(|deal, rng| Hearts.redeal(deal, rng), |deal| deal.hands), Rule::LeakingView),
        (Careless(all_hands, |_| [0; 4]), Rule::WrongRedeal),
        (Careless(|deal, _| *deal, |_| [0; 4]), Rule::NothingRedealt),
    ] {
        let findings = check::multiplayer_game(&game, &start, Playouts::new(5));
        assert_eq!(
            Vec::from_iter(findings.failures().iter().map(|failure| failure.rule())),
            [rule]
        );
    }
}

#[test]
fn a_redeal_of_hearts_respects_the_suits_that_a_player_lacks() {
    let mut rng = SeededRng::new(2);
    let mut voids = 0;
    for _ in 0..100 {
        let mut deal = Deal::new(&mut rng);
        while !Hearts.is_over(&deal) {
            let dealt = Hearts.redeal(&deal, &mut rng);
            assert_eq!(dealt.hands.map(u64::count_ones), deal.hands.map(u64::count_ones));
            assert!(
                dealt.hands.iter().sum::<u64>() == deal.hands.iter().sum::<u64>()
                    && (0..4).all(|seat| dealt.hands[seat] & deal.lacks[seat] == 0)
            );
            voids += usize::from(deal.lacks != [0; 4]);
            deal = Hearts.play(&deal, &Hearts.random_move(&deal, &mut rng).unwrap());
        }
        assert!([26, 78].contains(&deal.penalties().iter().sum::<u8>()));
    }
    assert!(voids > 2000);
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn at_hearts_it_takes_few_points_from_three_random_players() {
    let mut rng = SeededRng::new(3);
    let mut engine = MultiplayerMcts::new(Hearts);
    let deals = Vec::from_iter((0..40).map(|_| Deal::new(&mut rng)));
    let mut games = MultiplayerMatch::new(Hearts, deals)
        .with_bot("search", |deal| engine.search(deal, &NONE.with_nodes(500)));
    for mut rng in (0..3).map(SeededRng::new) {
        games = games.with_bot("random", move |deal| Hearts.random_move(deal, &mut rng).unwrap());
    }
    let standings = games.play().unwrap();
    let [bot, others @ ..] = standings.bots() else { panic!() };
    let share = bot.mean() / standings.bots().iter().map(|bot| bot.mean()).sum::<f64>();

    assert!(
        share < 0.12 && others.iter().all(|other| other.interval().end() < bot.interval().start()),
        "{standings}"
    );
}

#[test]
fn a_match_rotates_the_seats_and_its_interval_holds_the_truth() {
    // A seat is worth its number, and a bot gains what it plays.
    let game = table(
        3,
        3,
        |moves| moves.ilog10() as usize,
        |(secret, moves), player| {
            (secret + player as u64 + moves / 10_u64.pow(2 - player as u32) % 10) as i32
        },
    );
    let mut rng = SeededRng::new(1);
    let mut play = |deals: Vec<Position>| {
        let games =
            MultiplayerMatch::new(&game, deals).with_bot("low", |_| 0).with_bot("high", |_| 1);
        games.with_bot("coin", |_| rng.below(2) as u64).play().unwrap()
    };
    let all = Vec::from_iter((0..400).map(|_| play(vec![(0, START); 60])));
    assert!(all.iter().all(|standings| is_close(standings.bots()[0].mean(), 1.0)
        && is_close(standings.bots()[1].mean(), 2.0)));
    let held = all.iter().filter(|standings| standings.bots()[2].interval().contains(&1.5)).count();
    assert!((365..395).contains(&held), "{held}");

    let fixed =
        || MultiplayerMatch::new(&game, [(0, START); 50]).with_bot("a", |_| 0).with_bot("b", |_| 0);
    assert!(
        fixed().with_bot("c", |_| 0).play().unwrap().bots()[0].interval().contains(&1e9),
        "one game, fifty times"
    );
    assert!(
        fixed()
            .with_bot("c", |_| 0)
            .with_max_plies(1)
            .play()
            .unwrap()
            .to_string()
            .contains("150 unfinished")
    );
    assert!(fixed().play().unwrap_err().to_string().contains("3 players"));
    assert!(
        matches!(fixed().with_bot("cheat", |_| 7).play(), Err(Error::IllegalMove { bot, .. }) if bot == "cheat")
    );
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-9
}
