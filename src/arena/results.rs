use std::fmt;
use std::ops::RangeInclusive;

/// How a [`Match`](super::Match) went, from the first bot's side.
///
/// It prints as `+61 =20 -19, +156 Elo (+92 to +231)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Results {
    wins: u32,
    draws: u32,
    losses: u32,
    unfinished: u32,
    /// How many openings brought 0, ½, 1, 1½ and 2 points.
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
    /// An opening's two games count as one sample, since a lopsided opening sways both. Two more
    /// samples, one won and one lost, count towards the spread, so that a few equal results do not
    /// pass for certainty.
    #[must_use]
    pub fn elo_interval(&self) -> RangeInclusive<f64> {
        let mean = self.share();
        let counts = self.pairs.map(f64::from);
        let square = |quarters: u8| (f64::from(quarters) / 4.0 - mean).powi(2);
        let squares: f64 =
            (0..).zip(counts).map(|(quarters, count)| count * square(quarters)).sum();
        let samples: f64 = counts.iter().sum();
        let reach = 1.96 * ((squares + square(0) + square(4)) / (samples + 1.0) / samples).sqrt();
        elo(mean - reach)..=elo(mean + reach)
    }

    /// Counts an opening's two games: 1 for a win, -1 for a loss, and `None` if it was unfinished.
    pub(super) fn add(&mut self, signs: [Option<i32>; 2]) {
        for sign in signs {
            self.unfinished += u32::from(sign.is_none());
            *match sign {
                Some(1) => &mut self.wins,
                Some(-1) => &mut self.losses,
                _ => &mut self.draws,
            } += 1;
        }
        self.pairs[(2 + signs.into_iter().flatten().sum::<i32>()) as usize] += 1;
    }
}

fn elo(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    400.0 * (share / (1.0 - share)).log10()
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wins, draws, losses, .. } = self;
        let (low, high) = self.elo_interval().into_inner();
        write!(f, "+{wins} ={draws} -{losses}, {:+.0} Elo ({low:+.0} to {high:+.0})", self.elo())
    }
}
