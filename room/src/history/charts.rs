//! The metrics over time, which the charts and the table show.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flockd_scenario::metrics::Sample;

use super::catalog::{Lineage, LogPosition};
use crate::storage::journal::Journal;
use crate::storage::stored::Slot;
use crate::storage::{StorageError, Stored, stored};

/// Samples of one run at most. When they are reached, every other one goes.
pub const SAMPLES: u64 = 1_200;
/// Ticks between samples at first.
const INTERVAL: u64 = 15;
/// A larger world is sampled less often, and as a job.
pub const LARGE: usize = 5_000;

/// A run and a tick.
type Key = (u32, u64);

#[derive(Default)]
pub struct Charts {
    samples: BTreeMap<Key, Arc<Sample>>,
    /// Those that have yet to be written, and those that have yet to be erased.
    added: BTreeSet<Key>,
    dropped: Vec<Key>,
}

/// A species' own metrics that take longer than this are measured as a job, as those of a large world are.
pub const QUICK: std::time::Duration = std::time::Duration::from_millis(10);

/// Ticks between the samples of a run that has come this far.
fn interval(tick: u64) -> u64 {
    INTERVAL * (tick / (INTERVAL * SAMPLES) + 1).next_power_of_two()
}

/// Whether a world of this many boids is sampled at this tick.
pub fn is_due(tick: u64, boids: usize) -> bool {
    let sparser = if boids > LARGE { (boids / LARGE).next_power_of_two().clamp(4, 16) } else { 1 };
    tick.is_multiple_of(interval(tick).max(INTERVAL * sparser as u64))
}

/// A sample is taken before the commands of its tick.
fn place_of(&(run, tick): &Key) -> LogPosition {
    LogPosition { run, tick, record: 0 }
}

impl Charts {
    pub fn open(stored: &Stored) -> Result<Self, StorageError> {
        let samples = stored::Sample::read_all(stored)?.into_iter().map(|it| ((it.run, it.tick), sample_of(it)));
        Ok(Self { samples: samples.collect(), ..Self::default() })
    }

    /// Adds samples of the present run, whose past is `lineage`, and thins the earlier ones.
    pub fn add(&mut self, run: u32, samples: impl IntoIterator<Item = Arc<Sample>>, lineage: &Lineage) {
        let mut latest = 0;
        for sample in samples {
            latest = sample.tick;
            self.added.insert((run, latest));
            self.samples.insert((run, latest), sample);
        }
        // Runs that were left keep their samples for a rewind to them, until the present one needs the room.
        let is_crowded = self.samples.len() as u64 > 2 * SAMPLES;
        let interval = interval(latest);
        self.samples.retain(|key, _| {
            let stays = if lineage.contains(place_of(key)) { key.1.is_multiple_of(interval) } else { !is_crowded };
            if !stays && !self.added.remove(key) {
                self.dropped.push(*key);
            }
            stays
        });
    }

    /// The samples of a past, oldest first.
    pub fn within(&self, lineage: &Lineage) -> Vec<Arc<Sample>> {
        let shared = self.samples.iter().filter(|(key, _)| lineage.contains(place_of(key)));
        let mut samples: Vec<_> = shared.map(|(_, sample)| sample.clone()).collect();
        samples.dedup_by_key(|sample| sample.tick);
        samples
    }

    pub fn is_saved(&self) -> bool {
        self.added.is_empty()
    }

    /// Writes what has changed since the last call.
    pub fn save(&mut self, journal: &mut Journal) {
        for (run, tick) in self.dropped.drain(..) {
            journal.write(stored::Sample::erase(format_args!("{run}.{tick}")));
        }
        for (run, tick) in std::mem::take(&mut self.added) {
            journal.write(stored_sample(&self.samples[&(run, tick)], run).write_as(format_args!("{run}.{tick}")));
        }
    }
}

/// A sample as it is stored, and as a recording's notes hold it.
pub fn stored_sample(Sample { tick, species }: &Sample, run: u32) -> stored::Sample {
    stored::Sample { run, tick: *tick, species: species.clone() }
}

pub fn sample_of(stored::Sample { tick, species, .. }: stored::Sample) -> Arc<Sample> {
    Sample { tick, species }.into()
}
