//! Whether the differences between an experiment's combinations are larger than chance, and saying so plainly.
//!
//! It is a permutation test: the runs are dealt out to the combinations at random, many times, and the spread of the
//! means is compared with the real one. That assumes no bell curve, which survivors that are often 0 do not follow, and
//! it is one test however many combinations there are, so more values do not make a false alarm likelier.

use flockd_protocol::api::Verdict;
use flockd_render::plot::Estimate;

use crate::labels::Label;

const SHUFFLES: u32 = 1_999;
/// A difference counts as larger than chance if shuffling gives one as large less often than this.
const LEVEL: f64 = 0.05;
/// With fewer runs in each of two groups, no shuffle can be that rare.
const FEWEST: usize = 4;

/// The verdict on `groups`: each combination's label and values. `missing` runs had no value.
pub fn verdict(measured: &Label, groups: &[(String, Vec<f64>)], missing: usize) -> Verdict {
    let mut verdict = Verdict::default();
    let what = measured.in_sentence();
    let estimates = groups.iter().enumerate().filter_map(|(at, (_, values))| Some((at, Estimate::of(values)?)));
    let mut ranked: Vec<_> = estimates.collect();
    ranked.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
    let values: Vec<&[f64]> = ranked.iter().map(|&(at, _)| &groups[at].1[..]).collect();
    verdict.sentence = match ranked[..] {
        [] => format!("No run has a value for the {what}."),
        [(_, only)] if values[0].len() == 1 => {
            format!(
                "The {what} was {} in one run. It takes more to tell how much chance moves it.",
                short(only.mean, 0)
            )
        }
        [(_, only)] => {
            let [low, high] = apart(only.interval());
            format!("The mean {what} was {}, with a 95% interval from {low} to {high}.", short(only.mean, 0))
        }
        [(_, top), .., (_, bottom)] if top.mean == bottom.mean => {
            verdict.answer = values.iter().all(|it| it.len() >= FEWEST).then_some(groups.len() as u32);
            format!("The mean {what} was {} for each, so this shows no effect.", short(top.mean, 0))
        }
        [(highest, top), .., (lowest, bottom)] => {
            let [high, low] = apart([top.mean, bottom.mean]);
            let (best, worst) = (&groups[highest].0, &groups[lowest].0);
            let found =
                format!("The mean {what} was highest with “{best}” ({high}) and lowest with “{worst}” ({low}).");
            if values.iter().filter(|it| it.len() >= FEWEST).count() < 2 {
                format!("{found} These are too few runs to tell that from chance. Try 10 repeats or more.")
            } else {
                let p = chance_of(&values);
                verdict.p = Some(p);
                let mut sentence = format!("{found} {}", in_words(p, &values));
                if p >= LEVEL {
                    verdict.answer = Some(groups.len() as u32);
                } else if values.len() > 2 && chance_of(&values[..2]) >= LEVEL {
                    let second = &groups[ranked[1].0].0;
                    sentence += &format!(" The top two, “{best}” and “{second}”, are too close to tell apart.");
                } else {
                    verdict.answer = Some(highest as u32);
                }
                sentence
            }
        }
    };
    if missing > 0 && !ranked.is_empty() {
        let runs = if missing == 1 {
            "1 run has no value and is".into()
        } else {
            format!("{missing} runs have no value and are")
        };
        verdict.sentence += &format!(" {runs} left out, which can bend the result.");
    }
    verdict
}

/// What a chance of `p` means for groups with these values.
fn in_words(p: f64, values: &[&[f64]]) -> String {
    let often = match p {
        ..0.01 => "less than 1 time".into(),
        ..0.015 => "about 1 time".into(),
        _ => format!("about {:.0} times", 100.0 * p),
    };
    let chance = format!("Chance alone gives differences this large {often} in 100");
    if values.iter().all(|group| group.iter().all(|value| *value == group[0])) {
        "The repeats did not differ at all, so chance played no part in these runs.".into()
    } else if p < LEVEL {
        format!("{chance}, so this is probably more than chance.")
    } else {
        format!("{chance}, so this could be chance. More repeats might still show a small effect.")
    }
}

/// The share of shuffles, the real order among them, in which the groups' means lie at least as far apart.
fn chance_of(groups: &[&[f64]]) -> f64 {
    let mut all = groups.concat();
    let mean = all.iter().sum::<f64>() / all.len() as f64;
    all.iter_mut().for_each(|value| *value -= mean);
    let spread = |mut all: &[f64]| -> f64 {
        let parts = groups.iter().filter_map(|group| all.split_off(..group.len()));
        parts.map(|part| part.iter().sum::<f64>().powi(2) / part.len() as f64).sum()
    };
    // The same sum in another order may round a little lower.
    let real = spread(&all) * (1.0 - 1e-9);
    let mut dice = Dice(1);
    let as_large = (0..SHUFFLES).filter(|_| {
        (1..all.len()).for_each(|at| all.swap(at, dice.below(at + 1)));
        spread(&all) >= real
    });
    (as_large.count() + 1) as f64 / f64::from(SHUFFLES + 1)
}

/// Knuth's 64-bit generator, so that a table has the same verdict on every node and in every release.
struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }
}

/// Three digits and `more`, but all of those before the point.
fn short(value: f64, more: i32) -> String {
    let decimals = (2 + more - value.abs().max(1e-6).log10().floor() as i32).max(0);
    let steps = 10_f64.powi(decimals);
    ((value * steps).round() / steps + 0.0).to_string()
}

/// Two numbers, with as many digits as it takes to tell them apart.
fn apart(pair: [f64; 2]) -> [String; 2] {
    let mut tries = (0..6).map(|more| pair.map(|value| short(value, more)));
    tries.find(|[one, other]| one != other).unwrap_or_else(|| pair.map(|value| short(value, 0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::metric_label;

    fn judge(groups: &[&[f64]]) -> Verdict {
        let named: Vec<_> =
            ["a", "b", "c"].iter().zip(groups).map(|(name, it)| (name.to_string(), it.to_vec())).collect();
        verdict(&metric_label("population").of("prey"), &named, 0)
    }

    #[test]
    fn the_chance_is_that_of_counting_every_order() {
        // Of the 70 ways to deal eight values to two groups, 2 part them this far, and 34 as far as the second pair.
        assert!((chance_of(&[&[1.0, 2.0, 3.0, 4.0], &[5.0, 6.0, 7.0, 8.0]]) - 2.0 / 70.0).abs() < 0.012);
        assert!((chance_of(&[&[1.0, 2.0, 5.0, 7.0], &[3.0, 4.0, 6.0, 8.0]]) - 34.0 / 70.0).abs() < 0.035);
    }

    #[test]
    fn where_nothing_differs_one_experiment_in_twenty_says_that_something_does() {
        let mut dice = Dice(7);
        // Mostly 0 with a long tail, as survivors often are.
        let mut group = || Vec::from_iter((0..6).map(|_| (dice.below(100) as f64 - 40.0).max(0.0).powi(2)));
        let alarms = (0..200).filter(|_| chance_of(&[&group(), &group(), &group()]) < LEVEL).count();
        assert!((2..=18).contains(&alarms), "{alarms}");
    }

    #[test]
    fn the_sentence_claims_no_more_than_the_runs_show() {
        let low: &[f64] = &[40.0, 44.0, 47.0, 45.0, 44.0];
        let near: &[f64] = &[41.0, 49.0, 44.0, 46.0, 45.0];
        let high: &[f64] = &[70.0, 74.0, 77.0, 75.0, 74.0];
        let cases: [(&[&[f64]], _, _); 8] = [
            (
                &[low, high],
                "highest with “b” (74) and lowest with “a” (44). Chance alone gives differences this large",
                Some(1),
            ),
            (&[low, near], "times in 100, so this could be chance", Some(2)),
            (&[low, &[10.0, 11.0, 9.0, 12.0, 8.0], near], "“c” and “a”, are too close", None),
            (&[&[45.0], &[44.0]], "too few runs", None),
            (&[&[1.0001; 4], &[1.0002; 4]], "(1.0002) and lowest with “a” (1.0001). The repeats did not", Some(1)),
            (&[&[3.0; 4], &[3.0; 4]], "was 3 for each", Some(2)),
            (&[&[1.0, 2.0, 3.0]], "was 2, with a 95% interval from -0.484 to 4.48", None),
            (&[&[], &[]], "No run has a value for the population of prey", None),
        ];
        for (groups, words, answer) in cases {
            let verdict = judge(groups);
            assert!(verdict.sentence.contains(words) && verdict.answer == answer, "{verdict:?}");
        }
    }
}
