//! Each check, on a game or heuristic that is broken on purpose.

use std::hash::{Hash, Hasher};

use spielbaum::check::{self, Findings, Playouts, Rule};
use spielbaum::tictactoe::{Board, Mark, OpenLines, TicTacToe};
use spielbaum::{Game, Heuristic, Player, Zero};

use crate::games::{Rules, Spot, end, max, min};
use crate::paths::Graph;

fn broken<State, Step>(findings: &Findings<State, Step>) -> Vec<(Rule, usize)> {
    findings.failures().iter().map(|failure| (failure.rule(), failure.path().len())).collect()
}

struct Drifting;

impl<S, V: From<u8> + std::ops::Add<Output = V>> Heuristic<S, V> for Drifting {
    fn estimate(&self, _: &S) -> V {
        0.into()
    }

    fn update(&self, _: &S, parent_estimate: V, _: &S) -> V {
        parent_estimate + 1.into()
    }
}

#[test]
fn heuristics() {
    // The short way to state 3 is the dear one.
    let graph = Graph::listed(
        4,
        &[(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0), (0, 3, 9.0), (3, 4, 2.0), (3, 0, 1.0)],
    );
    let with = |estimates: [f64; 5]| {
        check::heuristic(&graph, move |&state: &u64| estimates[state as usize], &0, 100)
    };

    let sound = with([5.0, 4.0, 3.0, 2.0, 99.0]);
    assert_eq!((sound.is_ok(), sound.visited(), sound.solved()), (true, 5, 5));
    assert_eq!(broken(&with([5.0, 4.0, 0.0, 0.0, 0.0])), [(Rule::Inconsistent, 2)]);
    let too_high = with([0.0, 0.0, 3.5, 2.5, 0.0]).allowing(Rule::Inconsistent);
    assert_eq!(
        (broken(&too_high), too_high.failures()[0].state()),
        (vec![(Rule::Overestimate, 1)], &3)
    );
    assert!(
        too_high
            .to_string()
            .contains("after [(1, 3, 9.0)], the estimate is 2.5, but the true cost is 2.0")
    );
    assert_eq!(broken(&with([0.0, 0.0, f64::NAN, 0.0, 0.0])), [(Rule::BadNumber, 2)]);
    assert_eq!(broken(&check::heuristic(&graph, Drifting, &0, 100)), [(Rule::WrongUpdate, 1)]);
    assert_eq!(
        broken(&check::heuristic(&Graph::listed(1, &[(0, 1, -1.0)]), Zero, &0, 100)),
        [(Rule::BadNumber, 1)]
    );

    let endless = check::heuristic(&crate::paths::endless(), |_: &u64| 1000, &0, 50);
    assert_eq!(
        (broken(&endless), endless.visited(), endless.solved()),
        (vec![(Rule::NothingTested, 0)], 50, 0)
    );
    assert!(endless.to_string().contains("start nearer a goal"));
}

#[test]
fn rules() {
    let with = |spot: Spot| {
        // Position 2 can be reached in one move or in two.
        let game = Rules::listed([max(&[1, 2]), min(&[2]), spot, end(1), end(-1)]);
        broken(&check::game(&game, Zero, &0, Playouts::new(50)))
    };
    let sound = || max(&[3, 4]);
    assert_eq!(with(Spot { range: 1..=1, candidates: Some(vec![3]), ..sound() }), []);
    assert_eq!(with(max(&[])), [(Rule::NoMoves, 1)]);
    assert_eq!(with(Spot { candidates: Some(vec![]), ..sound() }), [(Rule::NoMoves, 1)]);
    assert_eq!(with(Spot { candidates: Some(vec![3, 0]), ..sound() }), [(Rule::IllegalMove, 1)]);
    assert_eq!(with(Spot { noisy: vec![0], ..sound() }), [(Rule::IllegalMove, 1)]);
    assert_eq!(with(Spot { range: -1..=0, ..sound() }), [(Rule::WrongPayoffRange, 1)]);
    assert_eq!(with(Spot { candidates: Some(vec![4]), ..sound() }), [(Rule::BestMoveLeftOut, 1)]);
}

#[test]
fn estimates() {
    let with = |heuristic: &dyn Heuristic<Board, i32>| {
        let findings =
            check::game(TicTacToe, heuristic, &Board::default(), Playouts::default().with_seed(3));
        findings.failures().iter().map(|failure| failure.rule()).collect::<Vec<_>>()
    };
    assert_eq!(with(&OpenLines), []);
    assert_eq!(with(&|board: &Board| -OpenLines.estimate(board)), [Rule::ReversedEstimate]);
    assert_eq!(
        with(&|board: &Board| OpenLines.estimate(board)
            * if board.to_move() == Mark::X { 1 } else { -1 }),
        [Rule::ReversedEstimate]
    );
    assert_eq!(with(&Drifting), [Rule::WrongUpdate]);
}

/// Take one or two stones. `Hash` forgets whose turn it is, and so may `Eq`.
struct Stones<const EQ_FORGETS: bool>;

#[derive(Clone)]
struct Heap<const EQ_FORGETS: bool>(u8, Player);

impl<const EQ_FORGETS: bool> PartialEq for Heap<EQ_FORGETS> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && (EQ_FORGETS || self.1 == other.1)
    }
}

impl<const EQ_FORGETS: bool> Eq for Heap<EQ_FORGETS> {}

impl<const EQ_FORGETS: bool> Hash for Heap<EQ_FORGETS> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<const EQ_FORGETS: bool> Game for Stones<EQ_FORGETS> {
    type State = Heap<EQ_FORGETS>;
    type Move = u8;

    fn to_move(&self, heap: &Self::State) -> Player {
        heap.1
    }

    fn moves(&self, heap: &Self::State) -> impl IntoIterator<Item = u8> {
        1..=heap.0.min(2)
    }

    fn play(&self, heap: &Self::State, taken: &u8) -> Self::State {
        Heap(heap.0 - taken, heap.1.opponent())
    }

    fn payoff(&self, heap: &Self::State) -> Option<i32> {
        (heap.0 == 0).then_some(if heap.1 == Player::Max { -1 } else { 1 })
    }
}

#[test]
fn merged_positions() {
    assert!(matches!(
        broken(&check::game(Stones::<false>, Zero, &Heap(9, Player::Max), Playouts::new(50)))[..],
        [(Rule::HashMerges, 1 | 2)]
    ));
    assert!(matches!(
        broken(&check::game(Stones::<true>, Zero, &Heap(9, Player::Max), Playouts::new(50)))[..],
        [(Rule::EqMerges, 1 | 2)]
    ));
}

#[test]
#[should_panic(expected = "a game that is not over must have a move: after [1], `moves` is empty")]
fn assert_ok_names_the_rule_and_the_way() {
    check::game(&Rules::listed([max(&[1]), min(&[])]), Zero, &0, Playouts::new(1)).assert_ok();
}

#[test]
fn playouts_that_never_end_are_counted() {
    let passing = check::game(
        Rules::listed([max(&[1]), min(&[0])]),
        Zero,
        &0,
        Playouts::new(3).with_max_plies(9),
    );
    assert_eq!((passing.is_ok(), passing.unfinished(), passing.visited()), (true, 3, 30));
    assert!(passing.to_string().contains("did not end: 3"));
    assert_eq!(
        check::game(TicTacToe, Zero, &Board::default(), Playouts::new(50).with_max_plies(9))
            .unfinished(),
        0
    );
}

/// Counts up to 6 by ones and twos, with one of its hints wrong.
struct Hinted(Option<Rule>);

impl Game for Hinted {
    type State = (u8, Player);
    type Move = u8;

    fn to_move(&self, state: &(u8, Player)) -> Player {
        state.1
    }

    fn moves(&self, _: &(u8, Player)) -> impl IntoIterator<Item = u8> {
        [1, 2]
    }

    fn play(&self, state: &(u8, Player), step: &u8) -> (u8, Player) {
        (state.0 + step, state.1.opponent())
    }

    fn payoff(&self, state: &(u8, Player)) -> Option<i32> {
        (state.0 >= 6).then_some(0)
    }

    fn is_threatened(&self, state: &(u8, Player)) -> bool {
        state.0 == 5 || self.0 == Some(Rule::AlwaysThreatened)
    }

    fn skip_turn(&self, state: &(u8, Player)) -> Option<(u8, Player)> {
        Some(if self.0 == Some(Rule::WrongSkip) { *state } else { self.play(state, &0) })
    }

    fn repetition_key(&self, state: &(u8, Player)) -> Option<u64> {
        let side = if self.0 == Some(Rule::WrongRepetitionKey) { 0 } else { state.1 as u64 };
        Some(2 * u64::from(state.0) + side)
    }
}

#[test]
fn hints_are_checked_also_through_a_reference() {
    for rule in
        [None, Some(Rule::AlwaysThreatened), Some(Rule::WrongSkip), Some(Rule::WrongRepetitionKey)]
    {
        let findings = check::game(&Hinted(rule), Zero, &(0, Player::Max), Playouts::new(100));
        assert_eq!(
            findings.failures().iter().map(|failure| failure.rule()).collect::<Vec<_>>(),
            Vec::from_iter(rule)
        );
    }
}

#[test]
fn a_false_claim_of_no_solution_and_an_empty_range_are_found_and_told_briefly() {
    use crate::games::{Rules, Spot, max};

    struct Gloomy;
    impl spielbaum::Problem for Gloomy {
        type State = u8;
        type Action = ();
        type Cost = u8;
        fn actions(&self, _: &u8) -> impl IntoIterator<Item = ()> {
            [()]
        }
        fn apply(&self, state: &u8, (): &()) -> (u8, u8) {
            (state + 1, 1)
        }
        fn is_goal(&self, &state: &u8) -> bool {
            state == 3
        }
        fn is_unsolvable(&self, _: &u8) -> bool {
            true
        }
    }
    assert_eq!(check::heuristic(Gloomy, Zero, &0, 9).failures()[0].rule(), Rule::WrongUnsolvable);
    for at in [0, 400] {
        let game = Rules::new(move |state| Spot {
            range: i32::from(state == at)..=0,
            ..max(&[state + 1])
        });
        let findings = check::game(game, Zero, &0, Playouts::new(1));
        assert!(
            findings.failures()[0].rule() == Rule::WrongPayoffRange
                && findings.to_string().len() < 400
        );
    }
}

/// A die that falls on 1 three times in four, with playout methods of its own.
struct Die(fn(&mut spielbaum::SeededRng) -> u8, u8);

impl Game for Die {
    type State = u8;
    type Move = u8;

    fn to_move(&self, _: &u8) -> Player {
        Player::Max
    }

    fn is_chance(&self, _: &u8) -> bool {
        true
    }

    fn moves(&self, _: &u8) -> impl IntoIterator<Item = u8> {
        [1, 2]
    }

    fn odds(&self, _: &u8, &pips: &u8) -> f64 {
        if pips == 1 { 3.0 } else { 1.0 }
    }

    fn play(&self, sum: &u8, pips: &u8) -> u8 {
        sum + pips
    }

    fn payoff(&self, &sum: &u8) -> Option<i32> {
        (sum > 20).then_some(0)
    }

    fn random_move(&self, _: &u8, rng: &mut spielbaum::SeededRng) -> Option<u8> {
        Some(self.0(rng))
    }

    fn play_in_place(&self, sum: &mut u8, pips: &u8) {
        *sum += pips + self.1;
    }
}

#[test]
fn playout_methods() {
    let rules = |die| {
        Vec::from_iter(
            broken(&check::game(&die, Zero, &0, Playouts::new(100)))
                .into_iter()
                .map(|(rule, _)| rule),
        )
    };
    assert_eq!(rules(Die(|rng| 1 + u8::from(rng.below(4) == 0), 0)), []);
    assert_eq!(rules(Die(|rng| 1 + rng.below(2) as u8, 0)), [Rule::WrongRandomMove]);
    assert_eq!(rules(Die(|_| 3, 0)), [Rule::WrongRandomMove]);
    assert_eq!(rules(Die(|_| 1, 1)), [Rule::WrongPlayInPlace]);
}
