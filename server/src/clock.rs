//! The wall clock, as rooms are given it.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use flockd_room::Time;

pub fn now() -> Time {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Time(START.elapsed())
}

/// The seconds since 1970.
pub fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
