//! Dirichlet noise, which makes self-play try moves that the network thinks little of.

use crate::util::SeededRng;

/// `count` shares that add up to 1. The lower `alpha` is, the more of it goes to a few.
pub fn dirichlet(alpha: f64, count: usize, rng: &mut SeededRng) -> Vec<f64> {
    // As logarithms, since for a small `alpha` all might round to 0.
    let logs: Vec<f64> = (0..count)
        .map(|_| gamma(alpha + 1.0, rng).ln() + (positive(rng).ln() / alpha).max(f64::MIN))
        .collect();
    let largest = logs.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = logs.iter().map(|log| (log - largest).exp()).sum();
    logs.into_iter().map(|log| (log - largest).exp() / total).collect()
}

/// By Marsaglia and Tsang's method, for a `shape` of 1 or more.
fn gamma(shape: f64, rng: &mut SeededRng) -> f64 {
    let centre = shape - 1.0 / 3.0;
    loop {
        let normal =
            (-2.0 * positive(rng).ln()).sqrt() * (std::f64::consts::TAU * rng.fraction()).cos();
        let cube = (1.0 + normal / (3.0 * centre.sqrt())).powi(3);
        if cube > 0.0
            && positive(rng).ln() < normal * normal / 2.0 + centre * (1.0 - cube + cube.ln())
        {
            return centre * cube;
        }
    }
}

fn positive(rng: &mut SeededRng) -> f64 {
    1.0 - rng.fraction()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_have_the_mean_and_the_variance_of_the_distribution() {
        let mut rng = SeededRng::new(1);
        for alpha in [1e-300, 0.03, 0.3, 5.0] {
            let firsts: Vec<f64> = (0..40_000).map(|_| dirichlet(alpha, 4, &mut rng)[0]).collect();
            let mean = firsts.iter().sum::<f64>() / 40_000.0;
            let variance =
                firsts.iter().map(|share| (share - mean).powi(2)).sum::<f64>() / 40_000.0;
            let expected = 0.25 * 0.75 / (4.0 * alpha + 1.0);
            assert!(
                (mean - 0.25).abs() < 0.01 && (variance / expected - 1.0).abs() < 0.05,
                "{alpha}"
            );
        }
    }
}
