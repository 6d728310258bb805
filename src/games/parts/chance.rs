//! Positions where chance moves: their odds, and the engines that cannot weigh them.

use crate::control::{Error, Halt, Meter};
use crate::model::Game;
use crate::util::Random;

/// For a position that is not over. In a game without chance it compiles to nothing.
#[inline(always)]
pub fn refuse_chance<G: Game>(game: &G, state: &G::State, meter: &mut Meter) -> Result<(), Halt> {
    if game.is_chance(state) { Err(meter.fail(Error::ChancePosition)) } else { Ok(()) }
}

/// Checks the odds of a position's moves as they come, and adds them up.
pub struct Odds {
    source_name: &'static str,
    count: usize,
    total: f64,
}

impl Odds {
    pub const OF_CHANCE: Self = Self::from("odds");

    pub const fn from(source_name: &'static str) -> Self {
        Self { source_name, count: 0, total: 0.0 }
    }

    /// Gives whether the move can happen.
    #[inline]
    pub fn add(&mut self, odds: f64) -> Result<bool, Error> {
        (self.count, self.total) = (self.count + 1, self.total + odds);
        let fault = match odds {
            _ if odds >= 0.0 && self.total < f64::INFINITY => return Ok(odds > 0.0),
            _ if odds.is_nan() => "gave NaN, which is not a number",
            _ if odds < 0.0 => "gave a negative number",
            _ => "gave numbers whose sum is infinite",
        };
        Err(Error::BadOdds { source_name: self.source_name, fault })
    }

    /// Call after the last move of a position at `ply`.
    pub fn total(&self, ply: u32) -> Result<f64, Error> {
        match self.count {
            _ if self.total > 0.0 => Ok(self.total),
            0 => Err(Error::NoMoves { ply }),
            _ => Err(Error::BadOdds {
                source_name: self.source_name,
                fault: "gave zero for all moves",
            }),
        }
    }

    /// One of `moves`, by their odds. Each in turn replaces the pick, with its share of the odds so
    /// far as the chance, so none has to be stored.
    #[inline]
    pub fn draw<Move>(
        mut self,
        moves: impl IntoIterator<Item = Move>,
        odds_of: impl Fn(&Move) -> f64,
        (random, ply): (&mut Random, u32),
    ) -> Result<Move, Error> {
        let mut pick = None;
        for mv in moves {
            let odds = odds_of(&mv);
            if self.add(odds)? && (pick.is_none() || random.fraction() * self.total < odds) {
                pick = Some(mv);
            }
        }
        self.total(ply)?;
        pick.ok_or(Error::NoMoves { ply })
    }
}

/// What chance does in `state`, at `ply`.
#[inline]
pub fn roll<G: Game>(
    game: &G,
    state: &G::State,
    random: &mut Random,
    ply: u32,
) -> Result<G::Move, Error> {
    Odds::OF_CHANCE.draw(game.moves(state), |mv| game.odds(state, mv), (random, ply))
}

/// The range of a position's value, as floats.
#[inline]
pub fn value_range<G: Game>(
    game: &G,
    state: &G::State,
    meter: &mut Meter,
) -> Result<(f64, f64), Halt> {
    match game.payoff_range(state).into_inner() {
        (lowest, highest) if lowest <= highest => Ok((lowest.into(), highest.into())),
        _ => Err(meter.fail(Error::WrongPayoffRange)),
    }
}

/// An estimate as it counts: within the range of its position.
#[inline]
pub fn within(range: (f64, f64), estimate: f64, meter: &mut Meter) -> Result<f64, Halt> {
    if estimate.is_nan() {
        Err(meter.fail(Error::NanEstimate))
    } else {
        Ok(estimate.clamp(range.0, range.1))
    }
}
