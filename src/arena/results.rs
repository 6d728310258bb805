use std::fmt;
use std::ops::RangeInclusive;

/// How a [`Match`](super::Match) went, from the first bot's side.
///
/// It prints as `+61 =20 -19, +156 Elo (+92 to +231)`, and says so if games were unfinished or
/// repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Results {
    wins: u32,
    draws: u32,
    losses: u32,
    unfinished: u32,
    /// How many of the openings that count as evidence brought 0, ½, 1, 1½ and 2 points.
    pairs: [u32; 5],
}

impl Results {
    /// The games that the first bot won.
    #[must_use]
    pub fn wins(&self) -> u32 {
        self.wins
    }

    /// The drawn games, the [unfinished](Self::unfinished) ones among them.
    #[must_use]
    pub fn draws(&self) -> u32 {
        self.draws
    }

    /// The games that the first bot lost.
    #[must_use]
    pub fn losses(&self) -> u32 {
        self.losses
    }

    /// The games that were called a draw for their length.
    #[must_use]
    pub fn unfinished(&self) -> u32 {
        self.unfinished
    }

    /// The first bot's share of the points, from 0 to 1. A draw is half a point.
    #[must_use]
    pub fn share(&self) -> f64 {
        let [wins, draws, losses] = [self.wins, self.draws, self.losses].map(f64::from);
        0.5 + (wins - losses) / (2.0 * (wins + draws + losses).max(1.0))
    }

    /// How much stronger the first bot played. It is infinite if one bot won every game.
    #[must_use]
    pub fn elo(&self) -> f64 {
        elo(self.share())
    }

    /// Where the true difference lies, with a confidence of 95%. If that includes 0, the match has
    /// not shown which bot is stronger; four times the games halve its width.
    ///
    /// An opening's two games count as one sample, since a lopsided opening sways both.
    /// [Repeated](Self::repeated) games do not count, and unfinished ones are allowed any result.
    #[must_use]
    pub fn elo_interval(&self) -> RangeInclusive<f64> {
        let PairStatistics { count, mean, variance } = self.pair_statistics();
        let reach = 1.96 * (variance / count).sqrt() + self.unfinished_share();
        elo((mean - reach).min(self.share()))..=elo((mean + reach).max(self.share()))
    }

    /// The games that were no new evidence, since their pair repeated an earlier one move for move.
    /// Bots without randomness need different openings.
    #[must_use]
    pub fn repeated(&self) -> u32 {
        (self.games() - 2.0 * self.pair_statistics().count) as u32
    }

    fn games(&self) -> f64 {
        [self.wins, self.draws, self.losses].map(f64::from).iter().sum()
    }

    /// By how much the unfinished games could move the share of the points, either way.
    pub(super) fn unfinished_share(&self) -> f64 {
        f64::from(self.unfinished) / (2.0 * self.games().max(1.0))
    }

    /// Two more samples, one won and one lost, count towards the variance, so that a few equal
    /// results do not pass for certainty.
    pub(super) fn pair_statistics(&self) -> PairStatistics {
        let sum = |of: &dyn Fn(f64) -> f64| -> f64 {
            (0..5_u8)
                .zip(self.pairs)
                .map(|(quarters, count)| f64::from(count) * of(f64::from(quarters) / 4.0))
                .sum()
        };
        let count = sum(&|_| 1.0);
        let mean = if count > 0.0 { sum(&|share| share) / count } else { 0.5 };
        let square = |share: f64| (share - mean).powi(2);
        PairStatistics {
            count,
            mean,
            variance: (sum(&square) + square(0.0) + square(1.0)) / (count + 1.0),
        }
    }

    /// Counts an opening's two games: 1 for a win, -1 for a loss, and `None` if it was unfinished.
    /// Gives their half points.
    pub(super) fn add_games(&mut self, signs: [Option<i32>; 2]) -> usize {
        for sign in signs {
            self.unfinished += u32::from(sign.is_none());
            *match sign {
                Some(1) => &mut self.wins,
                Some(-1) => &mut self.losses,
                _ => &mut self.draws,
            } += 1;
        }
        (2 + signs.into_iter().flatten().sum::<i32>()) as usize
    }

    pub(super) fn weigh_pair(&mut self, half_points: usize, times: i32) {
        self.pairs[half_points] = self.pairs[half_points].saturating_add_signed(times);
    }
}

/// Of the first bot's share of the points in each pair that counts.
pub(super) struct PairStatistics {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
}

fn elo(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    400.0 * (share / (1.0 - share)).log10()
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wins, draws, losses, .. } = self;
        let (low, high) = self.elo_interval().into_inner();
        write!(f, "+{wins} ={draws} -{losses}, {:+.0} Elo ({low:+.0} to {high:+.0})", self.elo())?;
        for (count, kind) in [(self.unfinished, "unfinished"), (self.repeated(), "repeated")] {
            if count > 0 {
                write!(f, ", {count} {kind}")?;
            }
        }
        Ok(())
    }
}
