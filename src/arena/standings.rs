use std::fmt;
use std::ops::RangeInclusive;

/// How a [`MultiplayerMatch`](super::MultiplayerMatch) went. Bots are numbered in the order in
/// which they were added.
///
/// It prints a line for each, such as `search: -3.10 (-3.52 to -2.68)`.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Standings {
    bots: Vec<Standing>,
    pub(super) games: u32,
    pub(super) unfinished: u32,
}

/// One bot's part of the [`Standings`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Standing {
    name: String,
    /// The deals that count as evidence, and the sums of its mean pay-off in each and of their
    /// squares.
    deals: f64,
    sum: f64,
    squares: f64,
    has_unfinished: bool,
}

impl Standings {
    /// Each bot's result.
    #[must_use]
    pub fn bots(&self) -> &[Standing] {
        &self.bots
    }

    /// The games played: one for each deal and seat.
    #[must_use]
    pub fn games(&self) -> u32 {
        self.games
    }

    /// The games that were given up for their length. They count 0 in the means.
    #[must_use]
    pub fn unfinished(&self) -> u32 {
        self.unfinished
    }

    pub(super) fn new(names: impl Iterator<Item = String>) -> Self {
        let bots = names.map(|name| Standing {
            name,
            deals: 0.0,
            sum: 0.0,
            squares: 0.0,
            has_unfinished: false,
        });
        Self { bots: bots.collect(), games: 0, unfinished: 0 }
    }

    /// Counts the bots' mean `payoffs` in one deal so many `times` more.
    pub(super) fn weigh(&mut self, payoffs: &[f64], times: i32) {
        let times = f64::from(times);
        for (bot, payoff) in self.bots.iter_mut().zip(payoffs) {
            bot.deals += times;
            bot.sum += times * payoff;
            bot.squares += times * payoff * payoff;
            bot.has_unfinished = self.unfinished > 0;
        }
    }
}

impl Standing {
    /// The name that the bot was given.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its mean pay-off in a game.
    #[must_use]
    pub fn mean(&self) -> f64 {
        self.sum / self.deals.max(1.0)
    }

    /// Where its true mean lies, with a confidence of 95%. A deal's games count as one sample, so
    /// the luck of the cards cancels. With one sample, or an unfinished game, it could be anything.
    #[must_use]
    pub fn interval(&self) -> RangeInclusive<f64> {
        let freedom = self.deals - 1.0;
        if freedom < 1.0 || self.has_unfinished {
            return f64::NEG_INFINITY..=f64::INFINITY;
        }
        // Student's quantile, as a series in the inverse of the degrees of freedom.
        let quantile =
            [3.0, 2.56, 2.82, 2.37, 1.96].iter().fold(0.0, |sum, term| sum / freedom + term);
        let variance = (self.squares - self.sum * self.mean()).max(0.0) / freedom;
        let reach = quantile * (variance / self.deals).sqrt();
        self.mean() - reach..=self.mean() + reach
    }
}

impl fmt::Display for Standings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for bot in &self.bots {
            let (low, high) = bot.interval().into_inner();
            writeln!(f, "{}: {:+.2} ({low:+.2} to {high:+.2})", bot.name, bot.mean())?;
        }
        write!(f, "{} games", self.games)?;
        if self.unfinished > 0 {
            write!(f, ", {} unfinished", self.unfinished)?;
        }
        Ok(())
    }
}
