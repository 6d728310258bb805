//! Cards and sets of cards, and how people write them.

/// Sixteen times the suit, plus the rank: 0 is the two, and 12 the ace.
pub type Card = u8;

/// A bit for each card.
pub type Cards = u64;

pub const TWO_OF_CLUBS: Card = 0;
pub const QUEEN_OF_SPADES: Card = 42;
pub const HEARTS: Cards = 0x1fff << 48;
pub const DECK: Cards = 0x1fff_1fff_1fff_1fff;

const RANKS: [&str; 13] = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];
const SUITS: [(&str, [char; 3]); 4] = [
    ("clubs", ['♣', '♧', 'C']),
    ("diamonds", ['♦', '♢', 'D']),
    ("spades", ['♠', '♤', 'S']),
    ("hearts", ['♥', '♡', 'H']),
];

pub fn suit_of(card: Card) -> Cards {
    0x1fff << (card & 48)
}

pub fn each(mut cards: Cards) -> impl Iterator<Item = Card> {
    std::iter::from_fn(move || {
        let card = (cards != 0).then(|| cards.trailing_zeros() as Card);
        cards &= cards.wrapping_sub(1);
        card
    })
}

pub fn name(card: Card) -> String {
    format!("{}{}", RANKS[usize::from(card & 15)], SUITS[usize::from(card >> 4)].1[0])
}

pub fn names(cards: Cards) -> String {
    each(cards).map(name).collect::<Vec<_>>().join(" ")
}

pub fn suit_name(card: Card) -> &'static str {
    SUITS[usize::from(card >> 4)].0
}

/// Reads `QS`, `qs`, `Q♠`, `10h` or `Th`, with the suit before or after the rank.
pub fn parse(word: &str) -> Option<Card> {
    // Phones put a variation selector after a suit.
    let word = word.to_uppercase().replace([' ', '\u{fe0e}', '\u{fe0f}'], "");
    (0..).zip(SUITS).find_map(|(suit, (_, signs))| {
        let rank = word.strip_suffix(signs).or(word.strip_prefix(signs))?;
        let rank =
            RANKS.iter().position(|&known| known == if rank == "T" { "10" } else { rank })?;
        Some(16 * suit + rank as Card)
    })
}
