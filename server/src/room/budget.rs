//! Token buckets, on a clock that the caller supplies.

use std::time::Instant;

/// A steady rate a second, and the burst that may be saved up.
#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: f64,
    pub burst: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Budget {
    /// What was owed, and when.
    spent: Option<(f64, Instant)>,
}

impl Budget {
    /// Spends `cost`, or gives the seconds until that is possible. A cost above the burst needs a full bucket.
    pub fn spend(&mut self, rate: Rate, cost: f64, now: Instant) -> Result<(), f64> {
        let owed =
            self.spent.map_or(0.0, |(owed, then)| (owed - (now - then).as_secs_f64() * rate.per_second).max(0.0));
        let excess = owed + cost.min(rate.burst) - rate.burst;
        if excess > 0.0 {
            return Err(excess / rate.per_second);
        }
        self.spent = Some((owed + cost, now));
        Ok(())
    }
}
