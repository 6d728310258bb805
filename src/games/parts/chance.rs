//! Positions where chance moves: their odds, and the range of an expected pay-off.

use crate::control::{Error, Halt, Meter};
use crate::model::{Game, Sided};
use crate::util::SeededRng;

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
        self.count += 1;
        self.total += odds;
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
        random: &mut SeededRng,
        ply: u32,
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
    random: &mut SeededRng,
    ply: u32,
) -> Result<G::Move, Error> {
    Odds::OF_CHANCE.draw(game.moves(state), |mv| game.odds(state, mv), random, ply)
}

/// Where a value is known to lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    /// Every pay-off lies within it.
    pub const ANY: Self = Self { lower: i32::MIN as f64, upper: i32::MAX as f64 };

    #[inline(always)]
    pub fn point(value: f64) -> Self {
        Self { lower: value, upper: value }
    }

    /// The range of a position that is not over.
    #[inline(always)]
    pub fn of<G: Game>(game: &G, state: &G::State, meter: &mut Meter) -> Result<Self, Halt> {
        match game.payoff_range(state).into_inner() {
            (lowest, highest) if lowest <= highest => {
                Ok(Self { lower: lowest.into(), upper: highest.into() })
            }
            _ => Err(meter.fail(Error::WrongPayoffRange)),
        }
    }

    #[inline(always)]
    pub fn is_point(self) -> bool {
        self.lower == self.upper
    }

    #[inline(always)]
    pub fn clamp(self, value: f64) -> f64 {
        let at_least = if value > self.lower { value } else { self.lower };
        if at_least < self.upper { at_least } else { self.upper }
    }

    /// What both say together. Where they disagree, this one is believed.
    pub fn narrowed_by(self, other: Self) -> Self {
        Self { lower: self.clamp(other.lower), upper: self.clamp(other.upper) }
    }

    /// An estimate as it counts: within the range of its position.
    #[inline(always)]
    pub fn admit(self, estimate: f64, meter: &mut Meter) -> Result<f64, Halt> {
        if self.lower <= estimate && estimate <= self.upper {
            Ok(estimate)
        } else if estimate.is_nan() {
            Err(meter.fail(Error::NanEstimate))
        } else {
            Ok(self.clamp(estimate))
        }
    }
}

impl Sided for Interval {
    #[inline(always)]
    fn negated(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower }
    }
}
