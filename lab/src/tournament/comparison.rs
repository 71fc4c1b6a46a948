//! Which entries are ahead of which by more than chance.
//!
//! Each pair is compared by a paired t-test over the seeds, since both played in the same rounds. Holm's method (1979) then
//! keeps the chance of any false claim, among all pairs together, under 5%. The pairs that remain bound each entry's true
//! place, as in Mogstad et al. (2024).

use std::f64::consts::FRAC_2_PI;

const LEVEL: f64 = 0.05;
/// With fewer rounds, a few lucky ones could pass for a small spread.
pub const FEWEST_ROUNDS: usize = 10;

/// Each pair of which the first is clearly ahead of the second. `scores` has each entry's, round by round.
pub fn clear_leads(scores: &[Vec<f64>]) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for (one, ours) in scores.iter().enumerate().filter(|(_, ours)| ours.len() >= FEWEST_ROUNDS) {
        for (other, theirs) in scores.iter().enumerate().skip(one + 1) {
            let differences = Vec::from_iter(ours.iter().zip(theirs).map(|(a, b)| a - b));
            let is_ahead = differences.iter().sum::<f64>() > 0.0;
            pairs.push((p_value(&differences), if is_ahead { [one, other] } else { [other, one] }));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let tests = pairs.len();
    let clear = pairs.into_iter().enumerate().take_while(|(nth, (p, _))| *p < LEVEL / (tests - nth) as f64);
    clear.map(|(_, (_, pair))| pair).collect()
}

/// The chance of a mean this far from 0, either way, if the true one is 0.
fn p_value(differences: &[f64]) -> f64 {
    let count = differences.len() as f64;
    let mean = differences.iter().sum::<f64>() / count;
    let variance = differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / (count - 1.0);
    match mean {
        0.0 => 1.0,
        _ => 1.0 - within((mean.abs() / (variance / count).sqrt()).min(1e9), differences.len() - 1),
    }
}

/// The share of Student's distribution between -t and t: the finite series 26.7.3 and 26.7.4 of Abramowitz and Stegun.
fn within(t: f64, freedom: usize) -> f64 {
    let angle = (t / (freedom as f64).sqrt()).atan();
    let (sine, cosine) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let (mut term, mut sum) = (if is_odd { cosine } else { 1.0 }, 0.0);
    for power in (usize::from(is_odd)..freedom.saturating_sub(1)).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { FRAC_2_PI * (angle + sine * sum) } else { sine * sum }
}

#[cfg(test)]
mod tests {
    use flockd_sim::mix;

    use super::*;

    #[test]
    fn the_distribution_has_the_published_quantiles() {
        let table = [(1, 12.706, 0.95), (9, 2.262, 0.95), (10, 4.587, 0.999), (29, 2.756, 0.99), (120, 3.373, 0.999)];
        for (freedom, t, share) in table {
            assert!((within(t, freedom) - share).abs() < 2e-5, "{freedom}");
        }
    }

    /// Counts of successes in 20 tries, as catches are, with each entry's chance.
    fn scores(trial: u64, chances: &[f64], rounds: u64) -> Vec<Vec<f64>> {
        let of_entry = |(entry, chance): (u64, &f64)| {
            let draw =
                |round: u64, nth: u64| mix(mix(trial << 32 | entry << 16 | round) ^ nth) as f64 / u64::MAX as f64;
            (0..rounds).map(|round| (0..20).filter(|&nth| draw(round, nth) < *chance).count() as f64).collect()
        };
        (0..).zip(chances).map(of_entry).collect()
    }

    #[test]
    fn among_equal_entries_a_lead_is_claimed_in_about_one_tournament_of_twenty_at_most() {
        for rounds in [10, 40] {
            let claims = (0..400).filter(|&trial| !clear_leads(&scores(trial, &[0.2; 30], rounds)).is_empty()).count();
            assert!((2..=30).contains(&claims), "{claims} of 400 with {rounds} rounds");
        }
    }

    #[test]
    fn a_real_lead_is_found_but_not_in_too_few_rounds() {
        let leads = clear_leads(&scores(1, &[0.2, 0.4, 0.2], 40));
        assert!(leads.len() == 2 && leads.iter().all(|[ahead, _]| *ahead == 1), "{leads:?}");
        assert!(clear_leads(&scores(1, &[0.0, 1.0], 9)).is_empty());
        assert_eq!(clear_leads(&scores(1, &[0.0, 1.0, 0.0], 10)).len(), 2);
    }
}
