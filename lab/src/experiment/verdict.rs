//! Whether the differences between an experiment's combinations are larger than chance, and saying so plainly.
//!
//! It is a paired permutation test (Fisher, 1935; the p-value is that of Phipson and Smyth, 2010). Every combination runs on the same seeds, so each seed's values are dealt out to
//! the combinations at random, many times, and the spread of the means is compared with the real one. That assumes no
//! bell curve, which survivors that are often 0 do not follow, and it is one test however many combinations there are,
//! so more values do not make a false alarm likelier.

use flockd_protocol::api::Verdict;
use flockd_render::plot::Estimate;
use flockd_scenario::message::Message;

use super::labels::Label;
use crate::messages as msg;

const SHUFFLES: u32 = 9_999;
/// A difference counts as larger than chance if shuffling gives one as large less often than this.
const LEVEL: f64 = 0.05;

/// The runs of one combination.
pub struct Group {
    /// What is set in it, in words.
    pub setting: String,
    /// For each seed, its value if it has one.
    pub values: Vec<Option<f64>>,
}

impl Group {
    fn defined(&self) -> Vec<f64> {
        self.values.iter().flatten().copied().collect()
    }
}

/// The verdict on `groups`. It ends with the `remarks` on runs that are counted apart.
pub fn verdict(measured: &Label, groups: &[Group], remarks: &[Message]) -> Verdict {
    let what = measured.in_sentence();
    let estimates = groups.iter().enumerate().filter_map(|(at, group)| Some((at, Estimate::of(&group.defined())?)));
    let mut ranked = Vec::from_iter(estimates);
    ranked.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
    let compared = Vec::from_iter(ranked.iter().map(|&(at, _)| &groups[at]));
    let with = |at: usize| (groups.len() > 1).then(|| msg::with_setting(&groups[at].setting));
    let none_stands_out = groups.len();
    let (mut findings, mut p, mut answer) = (Vec::new(), None, None);
    match ranked[..] {
        [] => findings.push(msg::no_values(what)),
        [(at, only)] if compared[0].defined().len() == 1 => {
            findings.push(msg::one_value(what, with(at), short(only.mean, 0)))
        }
        [(at, only)] => {
            let [low, high] = apart(only.interval());
            findings.push(msg::one_mean(what, with(at), short(only.mean, 0), low, high));
        }
        [(_, top), .., (_, bottom)] if top.mean == bottom.mean => {
            answer = can_tell(&compared).then_some(none_stands_out);
            let equal = if compared.len() == groups.len() { msg::equal_means } else { msg::equal_where_defined };
            findings.push(equal(what, short(top.mean, 0)));
        }
        [(highest, top), .., (lowest, bottom)] => {
            let [high, low] = apart([top.mean, bottom.mean]);
            findings.push(msg::highest_and_lowest(what, &groups[highest].setting, high, &groups[lowest].setting, low));
            p = can_tell(&compared).then(|| p_value(&compared));
            findings.push(p.map_or_else(msg::too_few_runs, |p| significance(p, &compared)));
            match p {
                None => {}
                Some(LEVEL..) => answer = Some(none_stands_out),
                Some(_) if compared.len() > 2 && p_value(&compared[..2]) >= LEVEL => {
                    let tie = if can_tell(&compared[..2]) { msg::top_two_too_close } else { msg::top_two_too_few_runs };
                    findings.push(tie(&compared[0].setting, &compared[1].setting));
                }
                Some(_) => answer = Some(highest),
            }
        }
    }
    findings.extend_from_slice(remarks);
    let missing = groups.iter().flat_map(|group| &group.values).filter(|value| value.is_none()).count();
    if missing > 0 && !ranked.is_empty() {
        findings.push(msg::runs_without_value(missing));
    }
    Verdict {
        sentence: Vec::from_iter(findings.iter().map(Message::to_string)).join(" "),
        findings: findings.iter().map(Message::coded).collect(),
        p,
        answer: answer.map(|choice| choice as u32),
    }
}

/// What a p-value means for these groups.
fn significance(p: f64, groups: &[&Group]) -> Message {
    let often = if p < 0.01 { msg::under_once() } else { msg::about_times((100.0 * p).round_ties_even()) };
    if groups.iter().all(|group| group.defined().windows(2).all(|pair| pair[0] == pair[1])) {
        msg::repeats_identical()
    } else if p < LEVEL {
        msg::more_than_chance(often)
    } else {
        msg::could_be_chance(often)
    }
}

/// The values of one seed, each less their mean, and the group that each is of.
struct Block {
    groups: Vec<usize>,
    values: Vec<f64>,
}

/// A block for each seed that has a value in two groups or more.
fn blocks(groups: &[&Group]) -> Vec<Block> {
    let block = |seed: usize| {
        let defined = groups.iter().enumerate().filter_map(|(at, group)| Some((at, (*group.values.get(seed)?)?)));
        let (groups, values): (Vec<_>, Vec<f64>) = defined.unzip();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        (values.len() > 1).then(|| Block { groups, values: values.iter().map(|value| value - mean).collect() })
    };
    (0..groups.iter().map(|group| group.values.len()).max().unwrap_or(0)).filter_map(block).collect()
}

/// Whether the seeds are enough for any outcome to be rare. Dealing every seed's values out in the same other order
/// gives the same spread, so the largest block counts for nothing.
fn can_tell(groups: &[&Group]) -> bool {
    let orders =
        Vec::from_iter(blocks(groups).iter().map(|block| (1..=block.values.len()).map(|n| n as f64).product::<f64>()));
    orders.iter().product::<f64>() * LEVEL > orders.iter().copied().fold(1.0, f64::max)
}

/// The share of shuffles, the real order among them, in which the groups' means lie at least as far apart.
fn p_value(groups: &[&Group]) -> f64 {
    let mut blocks = blocks(groups);
    let mut counts = vec![0.0_f64; groups.len()];
    blocks.iter().flat_map(|block| &block.groups).for_each(|&group| counts[group] += 1.0);
    let spread = |blocks: &[Block]| -> f64 {
        let mut sums = vec![0.0; groups.len()];
        blocks
            .iter()
            .flat_map(|block| block.groups.iter().zip(&block.values))
            .for_each(|(&group, value)| sums[group] += value);
        sums.iter().zip(&counts).map(|(sum, count)| sum * sum / count.max(1.0)).sum()
    };
    // The same sum in another order may round a little lower.
    let real = spread(&blocks) * (1.0 - 1e-9);
    let mut rng = Lcg(1);
    let as_large = (0..SHUFFLES).filter(|_| {
        for Block { values, .. } in &mut blocks {
            (1..values.len()).for_each(|at| values.swap(at, rng.below(at + 1)));
        }
        spread(&blocks) >= real
    });
    (as_large.count() + 1) as f64 / f64::from(SHUFFLES + 1)
}

/// Knuth's 64-bit linear congruential generator, so that a table has the same verdict  on every node.
struct Lcg(u64);

impl Lcg {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }
}

/// Three digits and `more`, but all of those before the point.
pub(crate) fn short(value: f64, more: i32) -> f64 {
    let decimals = (2 + more - value.abs().max(1e-6).log10().floor() as i32).max(0);
    let steps = 10_f64.powi(decimals);
    (value * steps).round() / steps + 0.0
}

/// Two numbers, with as many digits as it takes to tell them apart.
fn apart(pair: [f64; 2]) -> [f64; 2] {
    let mut tries = (0..6).map(|more| pair.map(|value| short(value, more)));
    tries.find(|[one, other]| one != other).unwrap_or_else(|| pair.map(|value| short(value, 0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::labels::metric_label;

    /// NaN stands for a run with no value.
    fn groups(values: &[&[f64]]) -> Vec<Group> {
        let group = |(name, values): (&str, &&[f64])| Group {
            setting: name.into(),
            values: values.iter().map(|&value| Some(value).filter(|it| !it.is_nan())).collect(),
        };
        ["a", "b", "c"].into_iter().zip(values).map(group).collect()
    }

    fn chance(values: &[&[f64]]) -> f64 {
        p_value(&Vec::from_iter(&groups(values)))
    }

    #[test]
    fn the_chance_is_that_of_scipy_s_paired_permutation_test() {
        // The seeds differ far more than the values do. The figures are of `permutation_type="samples"`, which counts
        // every order: for two groups on the mean difference, and for three on the variance of the means.
        let plain: &[f64] = &[10.0, 52.0, 31.0, 88.0, 47.0, 69.0, 23.0, 75.0];
        let higher: &[f64] = &[13.0, 54.0, 35.0, 87.0, 50.0, 71.0, 28.0, 79.0];
        let mixed: &[f64] = &[12.0, 49.0, 33.0, 90.0, 44.0, 70.0, 25.0, 74.0];
        let cases: [(&[&[f64]], f64); 3] = [
            (&[plain, higher], 0.0156),
            (&[plain, mixed], 0.8672),
            (&[&plain[..5], &higher[..5], &mixed[..5]], 0.2176),
        ];
        for (values, p) in cases {
            assert!((chance(values) - p).abs() < 3.0 * (p * (1.0 - p) / 1e4).sqrt(), "{} for {p}", chance(values));
        }
    }

    #[test]
    fn where_nothing_differs_one_experiment_in_twenty_says_that_something_does() {
        let mut rng = Lcg(7);
        // Mostly 0 with a long tail, as survivors often are, and now and then no value.
        let mut value = || if rng.below(10) == 0 { f64::NAN } else { (rng.below(100) as f64 - 40.0).max(0.0).powi(2) };
        let mut group = || [(); 6].map(|()| value());
        let alarms = (0..100).filter(|_| chance(&[&group(), &group(), &group()]) < LEVEL).count();
        assert!((1..=10).contains(&alarms), "{alarms}");
    }

    #[test]
    fn the_sentence_claims_no_more_than_the_runs_show() {
        let low: &[f64] = &[40.0, 44.0, 47.0, 45.0, 44.0, 44.0];
        let near: &[f64] = &[41.0, 49.0, 44.0, 46.0, 45.0, 45.0];
        let high: &[f64] = &[70.0, 74.0, 77.0, 75.0, 74.0, 74.0];
        let cases: [(&[&[f64]], _, _); 10] = [
            (&[low, high], "highest with “b”, at 74, and lowest with “a”, at 44. Chance alone gives", Some(1)),
            (&[low, near], "times in 100, so this could be chance", Some(2)),
            (&[low, &[10.0, 11.0, 9.0, 12.0, 8.0, 9.0], near], "“c” and “a”, are too close", None),
            (&[&low[..5], &high[..5]], "too few runs", None),
            (&[&[1.0001; 6], &[1.0002; 6]], "at 1.0002, and lowest with “a”, at 1.0001. The repeats did not", Some(1)),
            (&[&[3.0; 6], &[3.0; 6]], "was 3 for each", Some(2)),
            (&[&[1.0, 2.0, 3.0]], "prey was 2, with a 95% interval from -0.484 to 4.48", None),
            (&[&[f64::NAN; 3], &[1.0, 2.0, 3.0]], "prey with “b” was 2, with", None),
            (&[&[f64::NAN, 5.0], &[1.0, 2.0]], "1 run has no value", None),
            (&[&[], &[]], "No run has a value for the population of prey", None),
        ];
        for (values, words, answer) in cases {
            let verdict = verdict(&metric_label("population").of("prey"), &groups(values), &[]);
            assert!(verdict.sentence.contains(words) && verdict.answer == answer, "{verdict:?}");
        }
    }
}
