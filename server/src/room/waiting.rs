//! Requests that wait for a job to end.

use std::time::{Duration, Instant};

use flockd_protocol::Problem;

use super::jobs::{Jobs, Needs};

/// How long the host's change waits for a slow tick to end, and how long a guest's does before it is refused.
const HOSTS_WAIT: Duration = Duration::from_millis(400);
const GUESTS_WAIT: Duration = Duration::from_secs(5);

/// Oldest first.
pub struct Waiting<R>(Vec<(Needs, Instant, R)>);

impl<R> Default for Waiting<R> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<R> Waiting<R> {
    pub fn add(&mut self, needs: Needs, request: R, now: Instant) {
        self.0.push((needs, now, request));
    }

    /// Whether a slow tick is to be given up.
    pub fn has_host_waited_enough(&self, now: Instant) -> bool {
        self.0.iter().any(|&(needs, since, _)| needs == Needs::HostsTurn && now - since >= HOSTS_WAIT)
    }

    /// Those that can be carried out now, and those that are refused since they have waited too long.
    pub fn take_due(&mut self, jobs: &Jobs, now: Instant) -> Vec<(R, Result<(), Problem>)> {
        let is_overdue = |needs, since| needs == Needs::GuestsTurn && now - since >= GUESTS_WAIT;
        let due = self.0.extract_if(.., |&mut (needs, since, _)| jobs.allow(needs) || is_overdue(needs, since));
        let detail = "This world is too slow to be changed just now. Try again, or ask the host.";
        let refusal = || Problem::new(503, "busy", detail).retry_after(5.0);
        due.map(|(needs, _, request)| (request, jobs.allow(needs).then_some(()).ok_or_else(refusal))).collect()
    }
}
