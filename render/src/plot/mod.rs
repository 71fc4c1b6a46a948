//! Figures for a report.

mod axis;
pub(crate) mod frame;
mod heat_map;
mod lines;
mod ranking;

pub use heat_map::HeatMap;
pub use lines::{Lines, Series};
pub use ranking::Ranking;

/// A mean, and how well it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of its 95% confidence interval. It is 0 for a single value.
    pub margin: f64,
}

impl Estimate {
    /// From independent measurements, by Student's t. None if there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        let freedom = values.len().checked_sub(1)?;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / freedom.max(1) as f64;
        Some(Self { mean, margin: critical_t(freedom) * (variance / count).sqrt() })
    }

    /// The low and the high end of the interval.
    pub fn interval(&self) -> [f64; 2] {
        [self.mean - self.margin, self.mean + self.margin]
    }
}

/// The 97.5th percentile of Student's t: from a table, and then from its series in the degrees of freedom.
fn critical_t(freedom: usize) -> f64 {
    let n = freedom as f64;
    let series = || 1.959_964 + 2.372_27 / n + 2.822_5 / n.powi(2) + 2.555_8 / n.powi(3) + 1.589_5 / n.powi(4);
    [0.0, 12.706_2, 4.302_7, 3.182_4, 2.776_4].get(freedom).copied().unwrap_or_else(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_follow_students_t() {
        for (freedom, t) in [(5, 2.571), (9, 2.262), (19, 2.093), (1_000, 1.962)] {
            assert!((critical_t(freedom) - t).abs() < 0.001, "{freedom}");
        }
        let Estimate { mean, margin } = Estimate::of(&[1.0, 2.0, 3.0]).unwrap();
        assert!(mean == 2.0 && (margin - 2.484).abs() < 0.001);
        assert_eq!((Estimate::of(&[]), Estimate::of(&[7.0])), (None, Some(Estimate { mean: 7.0, margin: 0.0 })));
    }
}
