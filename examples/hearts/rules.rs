//! The rules of Hearts for four, without passing, and what a player can know of the other hands.

use std::hash::Hash;

use spielbaum::SeededRng;
use spielbaum::multiplayer::MultiplayerGame;

use super::cards::{self, Card, Cards, DECK, HEARTS, QUEEN_OF_SPADES, TWO_OF_CLUBS, suit_of};

const PENALTIES: Cards = HEARTS | 1 << QUEEN_OF_SPADES;
const ALL_POINTS: u8 = 26;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Deal {
    pub hands: [Cards; 4],
    /// The cards that each player has shown not to hold.
    pub lacks: [Cards; 4],
    pub points: [u8; 4],
    pub mover: u8,
    pub played: u8,
    /// A hash of the cards played so far, in their order.
    history: u64,
    trick: Cards,
    /// The card that takes the trick so far, and who played it.
    top: Card,
    taker: u8,
    are_hearts_broken: bool,
}

impl Deal {
    pub fn new(rng: &mut SeededRng) -> Self {
        let mut deck: Vec<Card> = cards::each(DECK).collect();
        rng.shuffle(&mut deck);
        let hands =
            [0, 13, 26, 39].map(|first| deck[first..][..13].iter().map(|card| 1 << card).sum());
        let mover = deck.iter().take_while(|&&card| card != TWO_OF_CLUBS).count() / 13;
        Self { hands, mover: mover as u8, ..Self::default() }
    }

    pub fn is_lead(&self) -> bool {
        self.played.is_multiple_of(4)
    }

    /// The sets that the card must come from, each if the hand allows it.
    fn duties(&self) -> [Cards; 2] {
        match self.played {
            0 => [1 << TWO_OF_CLUBS, DECK],
            1..4 => [suit_of(self.top), !PENALTIES],
            _ if !self.is_lead() => [suit_of(self.top), DECK],
            _ if self.are_hearts_broken => [DECK, DECK],
            _ => [!HEARTS, DECK],
        }
    }

    pub fn legal(&self) -> Cards {
        let narrow = |hand: Cards, duty: Cards| if hand & duty == 0 { hand } else { hand & duty };
        self.duties().into_iter().fold(self.hands[usize::from(self.mover)], narrow)
    }

    /// Why the player to move may not play `card`.
    pub fn objection(&self, card: Card) -> Option<String> {
        let hand = self.hands[usize::from(self.mover)];
        Some(match self.played {
            _ if self.legal() >> card & 1 == 1 => return None,
            _ if hand >> card & 1 == 0 => format!("you do not hold {}", cards::name(card)),
            0 => "the two of clubs leads".to_owned(),
            _ if self.is_lead() => "hearts are not broken yet".to_owned(),
            _ if hand & suit_of(self.top) != 0 => {
                format!("you must follow suit with {}", cards::suit_name(self.top))
            }
            _ => "no points may fall in the first trick".to_owned(),
        })
    }

    /// The points that count: whoever takes them all shoots the moon, and the others get them.
    pub fn penalties(&self) -> [u8; 4] {
        if self.points.contains(&ALL_POINTS) {
            self.points.map(|points| ALL_POINTS - points)
        } else {
            self.points
        }
    }
}

#[derive(Clone, Copy)]
pub struct Hearts;

impl MultiplayerGame for Hearts {
    type State = Deal;
    type Move = Card;

    fn players(&self) -> usize {
        4
    }

    fn to_move(&self, deal: &Deal) -> usize {
        deal.mover.into()
    }

    fn moves(&self, deal: &Deal) -> impl IntoIterator<Item = Card> {
        cards::each(deal.legal())
    }

    fn play(&self, before: &Deal, &card: &Card) -> Deal {
        let mut deal = *before;
        let mover = usize::from(deal.mover);
        for duty in before.duties().into_iter().filter(|duty| duty >> card & 1 == 0) {
            deal.lacks[mover] |= duty;
        }
        if deal.is_lead() || (suit_of(card) == suit_of(deal.top) && card > deal.top) {
            deal.top = card;
            deal.taker = deal.mover;
        }
        deal.hands[mover] ^= 1 << card;
        deal.trick |= 1 << card;
        deal.are_hearts_broken |= suit_of(card) == HEARTS;
        deal.history =
            (deal.history.rotate_left(7) ^ u64::from(card + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        deal.played += 1;
        deal.mover = (deal.mover + 1) % 4;
        if deal.is_lead() {
            let points = (deal.trick & HEARTS).count_ones() as u8
                + 13 * (deal.trick >> QUEEN_OF_SPADES & 1) as u8;
            deal.points[usize::from(deal.taker)] += points;
            deal.trick = 0;
            deal.mover = deal.taker;
        }
        deal
    }

    fn is_over(&self, deal: &Deal) -> bool {
        deal.played == 52
    }

    fn payoff(&self, deal: &Deal, player: usize) -> i32 {
        -i32::from(deal.penalties()[player])
    }

    fn view(&self, deal: &Deal) -> impl Hash {
        deal.history
    }

    /// Each hidden card goes to a player who may hold it, the likelier the more room they have.
    fn redeal(&self, deal: &Deal, rng: &mut SeededRng) -> Deal {
        let others = [1, 2, 3].map(|offset| (usize::from(deal.mover) + offset) % 4);
        let mut rest: Cards = others.iter().map(|&seat| deal.hands[seat]).sum();
        let mut room = others.map(|seat| deal.hands[seat].count_ones());
        let allowed = others.map(|seat| !deal.lacks[seat]);
        let mut dealt = *deal;
        others.iter().for_each(|&seat| dealt.hands[seat] = 0);
        for card in cards::each(rest) {
            rest ^= 1 << card;
            let weights = [0, 1, 2].map(|other| {
                let mut later = room;
                later[other] = later[other].saturating_sub(1);
                room[other]
                    * u32::from(
                        allowed[other] >> card & 1 == 1 && can_be_dealt(rest, allowed, later),
                    )
            });
            let draw = rng.below(weights.iter().sum::<u32>() as usize) as u32;
            let other =
                usize::from(draw >= weights[0]) + usize::from(draw >= weights[0] + weights[1]);
            room[other] -= 1;
            dealt.hands[others[other]] |= 1 << card;
        }
        dealt
    }

    fn random_move(&self, deal: &Deal, rng: &mut SeededRng) -> Option<Card> {
        let legal = deal.legal();
        cards::each(legal).nth(rng.below(legal.count_ones() as usize))
    }
}

/// Hall's condition: each player, and each pair, has cards enough to choose from.
fn can_be_dealt(cards: Cards, allowed: [Cards; 3], room: [u32; 3]) -> bool {
    [(0, 1), (1, 2), (2, 0)].into_iter().all(|(one, other)| {
        (cards & allowed[one]).count_ones() >= room[one]
            && (cards & (allowed[one] | allowed[other])).count_ones() >= room[one] + room[other]
    })
}
