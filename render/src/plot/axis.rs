//! Axes: their span, and where their labels go.

/// Labeled steps on an axis of numbers, roughly.
const STEPS: f64 = 5.0;

pub struct Axis {
    span: [f64; 2],
    /// Each labeled value.
    pub labels: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that takes in all `values`, with labels at round numbers. With `rounded` it also ends on two of them.
    pub fn of_numbers(values: impl Iterator<Item = f64>, rounded: bool) -> Self {
        let span = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [mut low, mut high] = span.unwrap_or([0.0, 1.0]);
        if high - low <= 1e-6 * high.abs() {
            // A small value gets little room around it, or it would read as 0.
            let room = if low == 0.0 { 0.5 } else { high.abs().min(1.0) / 2.0 };
            (low, high) = (low - f64::from(low != 0.0) * room, high + room);
        }
        let exponent = ((high - low) / STEPS).log10().floor();
        let steps = [1.0, 2.0, 5.0, 10.0].map(|multiple| multiple * 10_f64.powf(exponent));
        let step = steps.into_iter().find(|step| (high - low) / step <= 1.6 * STEPS).unwrap_or(steps[3]);
        if rounded {
            (low, high) = ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        }
        let decimals = (-(step * 1.001).log10().floor()).max(0.0) as usize;
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let labels = multiples.map(|nth| nth as f64 * step).map(|value| (value, format!("{value:.decimals$}")));
        Self { span: [low, high], labels: labels.collect() }
    }

    /// An axis with a slot for each name, at 0, 1, 2 and so on.
    pub fn of_names(names: &[String]) -> Self {
        let label = |(nth, name): (usize, &String)| match name.char_indices().nth(24) {
            Some((end, _)) => (nth as f64, format!("{}…", &name[..end])),
            None => (nth as f64, name.clone()),
        };
        let labels = names.iter().enumerate().step_by(names.len().div_ceil(16).max(1)).map(label);
        Self { span: [-0.5, names.len() as f64 - 0.5], labels: labels.collect() }
    }

    /// This axis with a little room at both ends.
    pub fn padded(self) -> Self {
        let room = 0.03 * (self.span[1] - self.span[0]);
        Self { span: [self.span[0] - room, self.span[1] + room], ..self }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f32 {
        ((value - self.span[0]) / (self.span[1] - self.span[0])) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> Vec<String> {
        Axis::of_numbers(values.iter().copied(), true).labels.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn labels_are_round_numbers_that_enclose_the_values() {
        assert_eq!(labels(&[0.04, 0.98]), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        assert_eq!(labels(&[-12.0, 310.0]), ["-50", "0", "50", "100", "150", "200", "250", "300", "350"]);
    }

    #[test]
    fn small_values_do_not_read_as_zero() {
        assert!(labels(&[0.0004]).iter().any(|label| label.starts_with("0.0004")));
        assert!(labels(&[1e-7, 9e-7]).contains(&"0.0000004".into()));
    }

    #[test]
    fn one_value_or_none_still_makes_an_axis() {
        assert!([&[][..], &[0.0], &[1e7, 1e7]].iter().all(|values| labels(values).len() > 1));
    }
}
