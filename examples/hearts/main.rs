//! A card game: play a deal of Hearts against three bots that cannot see your hand.

mod cards;
#[path = "../common/mod.rs"]
mod common;
mod rules;

use std::process::ExitCode;
use std::time::Duration;

use cards::Card;
use clap::Parser;
use common::cli::{self, Exit, Fallible};
use common::input::quoted;
use common::play::Words;
use rules::{Deal, Hearts};
use spielbaum::multiplayer::{MultiplayerGame, MultiplayerMcts};
use spielbaum::{Limits, SeededRng};

/// Hearts, without passing. Each heart costs a point and the queen of spades 13, unless one player
/// takes them all. You are South.
#[derive(Parser)]
struct Options {
    /// Let a bot play your hand too.
    #[arg(long)]
    watch: bool,

    /// The deal. The default is a new one.
    #[arg(long)]
    seed: Option<u64>,

    /// How long a bot thinks about a card.
    #[arg(long, value_name = "SECONDS", default_value = "0.1", value_parser = cli::parse_seconds, allow_negative_numbers = true)]
    time_limit: Duration,
}

const SEATS: [&str; 4] = ["South", "West", "North", "East"];

fn main() -> ExitCode {
    cli::main(|| run(&Options::parse()))
}

fn run(options: &Options) -> Fallible<Exit> {
    let seed = options.seed.unwrap_or_else(cli::fresh_seed);
    let mut deal = Deal::new(&mut SeededRng::new(seed));
    let mut bot = MultiplayerMcts::new(Hearts).with_seed(seed);
    let limits = Limits::none().with_time(options.time_limit);
    let mut words = Words::default();
    say!("Deal {seed}. South holds {}.", cards::names(deal.hands[0]));
    while !Hearts.is_over(&deal) {
        let card = if deal.mover == 0 && !options.watch {
            let Some(card) = ask(&deal, &mut words)? else {
                say!("The deal is left unfinished. To see the bots play it, use --watch.");
                return Ok(Exit::Solved);
            };
            card
        } else {
            *bot.search(&deal, &limits)?.best_move().ok_or("the deal is over")?
        };
        say!("{} plays {}.", SEATS[usize::from(deal.mover)], cards::name(card));
        deal = Hearts.play(&deal, &card);
        if deal.is_lead() {
            say!("{} takes the trick. {}\n", SEATS[usize::from(deal.mover)], scores(deal.points));
        }
    }
    if deal.penalties() != deal.points {
        say!("That shoots the moon.");
    }
    say!("Result: {}", scores(deal.penalties()));
    Ok(Exit::Solved)
}

fn scores(points: [u8; 4]) -> String {
    [0, 1, 2, 3].map(|seat| format!("{} {}", SEATS[seat], points[seat])).join(", ") + "."
}

/// A legal card, or `None` if the player has left.
fn ask(deal: &Deal, words: &mut Words) -> Fallible<Option<Card>> {
    say!("You hold {}.", cards::names(deal.hands[0]));
    loop {
        let word = match words.next("Your card: ")? {
            Some(word) if !matches!(word.as_str(), "quit" | "exit") => word,
            _ => return Ok(None),
        };
        let objection = match cards::parse(&word).map(|card| (card, deal.objection(card))) {
            Some((card, None)) => return Ok(Some(card)),
            Some((_, Some(objection))) => objection,
            None => {
                format!("{} is no card; write a rank and a suit, such as QS or 10h", quoted(&word))
            }
        };
        say!("Try again: {objection}. You may play {}, or quit.", cards::names(deal.legal()));
    }
}
