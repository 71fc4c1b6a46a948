//! Limits: token buckets on a clock that the caller supplies, and how much the server can hold.

use std::time::Instant;

use flockd_protocol::Problem;

/// Open files that are not connections, or are being refused.
const SPARE_FILES: usize = 64;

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

/// The refusal of a server that is at one of its caps.
pub fn full(detail: String) -> Problem {
    Problem::new(503, "full", detail).retry_after(5.0)
}

/// Raises the limit on open files as far as the system lets it, and gives how many connections then fit.
pub fn connection_capacity(wanted: usize) -> usize {
    let files = rlimit::increase_nofile_limit((wanted + SPARE_FILES) as u64).unwrap_or(256);
    (files.min(1 << 30) as usize).saturating_sub(SPARE_FILES).clamp(8, wanted)
}
