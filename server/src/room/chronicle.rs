//! What a room remembers for people to read: who did what, and the metrics over time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use flockd_protocol::Command;
use flockd_protocol::api::Event;
use flockd_protocol::input::excerpt;
use flockd_protocol::metrics::Sample;
use flockd_sim::World;
use serde::{Deserialize, Serialize};

use super::catalog::{Catalog, Lineage};
use super::class::IDLE;
use super::rights::{Action, edits};

const EVENTS: usize = 500;
/// Samples of one run at most. When they are reached, every other one goes.
const SAMPLES: u64 = 1_200;
/// Ticks between samples at first.
const INTERVAL: u64 = 15;
/// A larger world is sampled less often, and on another thread.
const LARGE: usize = 5_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    run: u32,
    event: Event,
    /// What a drag acts on, and when it last moved.
    #[serde(skip)]
    drag: Option<(String, Instant)>,
}

#[derive(Default)]
pub struct Chronicle {
    pub entries: VecDeque<Entry>,
    /// Goes up whenever the present run's events change.
    pub revision: u64,
    /// With their runs, oldest first.
    samples: Vec<(u32, Arc<Sample>)>,
    measuring: Option<(u32, JoinHandle<Sample>)>,
}

impl Chronicle {
    /// Notes a command that has applied. The steps of a drag make one event.
    pub fn note(
        &mut self,
        run: u32,
        (who, color): (String, Option<String>),
        command: &Command,
        world: &World,
        now: Instant,
    ) {
        let Some(what) = in_words(command, world) else { return };
        let subject = match command {
            Command::MoveBoid { id, .. } | Command::MoveObstacle { id, .. } => Some(id.to_string()),
            _ => Action::of(command).filter(|(action, _)| *action != Action::Spawn).map(|(_, subject)| subject),
        };
        let mut event = Event::default();
        (event.tick, event.who, event.color, event.kind, event.what) = (world.tick(), who, color, command.kind(), what);
        let continues = |entry: &&mut Entry| {
            let same = (entry.run, &entry.event.who, &entry.event.kind) == (run, &event.who, &event.kind);
            same && entry.drag.as_ref().is_some_and(|(last, then)| Some(last) == subject.as_ref() && now - *then < IDLE)
        };
        match self.entries.iter_mut().rev().find(continues) {
            Some(entry) => {
                self.revision += u64::from(entry.event.what != event.what);
                (entry.event.what, entry.drag) = (event.what, subject.map(|subject| (subject, now)));
            }
            None => {
                self.revision += 1;
                self.entries.drain(..self.entries.len().saturating_sub(EVENTS - 1));
                self.entries.push_back(Entry { run, event, drag: subject.map(|subject| (subject, now)) });
            }
        }
    }

    pub fn events(&self, lineage: &Lineage) -> Vec<Event> {
        let shared = self.entries.iter().filter(|entry| lineage.contains(entry.run, entry.event.tick));
        shared.map(|entry| entry.event.clone()).collect()
    }

    pub fn samples(&self, lineage: &Lineage) -> Vec<Arc<Sample>> {
        let shared = self.samples.iter().filter(|(run, sample)| lineage.contains(*run, sample.tick));
        let mut samples: Vec<_> = shared.map(|(_, sample)| sample.clone()).collect();
        samples.dedup_by_key(|sample| sample.tick);
        samples
    }

    /// Takes the past of another room as that of `run`.
    pub fn inherit(&mut self, run: u32, events: Vec<Event>, samples: Vec<Arc<Sample>>) {
        self.entries = events.into_iter().map(|event| Entry { run, event, drag: None }).collect();
        self.samples.splice(..0, samples.into_iter().map(|sample| (run, sample)));
        self.revision += 1;
    }

    /// Starts on the catalog's present run.
    pub fn turn_to(&mut self, catalog: &Catalog, world: &World) {
        self.revision += 1;
        self.sample(catalog, world);
    }

    /// Samples the world if this tick is one for it.
    pub fn sample(&mut self, catalog: &Catalog, world: &World) {
        if let Some((run, job)) = self.measuring.take_if(|(_, job)| job.is_finished()) {
            self.samples.extend(job.join().map(|sample| (run, sample.into())));
        }
        let (tick, large) = (world.tick(), world.population() > LARGE);
        let interval = INTERVAL * (tick / (INTERVAL * SAMPLES) + 1).next_power_of_two();
        let sparser =
            if large { (world.population() as u64 / LARGE as u64).next_power_of_two().clamp(4, 16) } else { 1 };
        if !tick.is_multiple_of(interval.max(INTERVAL * sparser)) || self.measuring.is_some() {
            return;
        }
        if large {
            let world = world.clone();
            self.measuring = Some((catalog.run(), std::thread::spawn(move || world.measure())));
        } else {
            self.samples.push((catalog.run(), world.measure().into()));
        }
        // Runs that were left keep their samples for a rewind to them, until the present one needs the room.
        let lineage = catalog.lineage(catalog.run());
        let crowded = self.samples.len() as u64 > 2 * SAMPLES;
        self.samples.retain(
            |(run, it)| if lineage.contains(*run, it.tick) { it.tick.is_multiple_of(interval) } else { !crowded },
        );
    }
}

/// What a command did, to follow a name. Commands that leave the world alone make no event.
fn in_words(command: &Command, world: &World) -> Option<String> {
    Some(match command {
        Command::MoveFood { .. } => "moved the food".into(),
        Command::AddFood { .. } => "added food".into(),
        Command::RemoveFood { .. } => "removed a food".into(),
        Command::AddObstacle { .. } => "added an obstacle".into(),
        Command::MoveObstacle { .. } => "moved an obstacle".into(),
        Command::RemoveObstacle { .. } => "removed an obstacle".into(),
        Command::Spawn { species, count: Some(count @ 2..), .. } => format!("added {count} × {species}"),
        Command::Spawn { species, .. } => format!("added one {species}"),
        Command::MoveBoid { id, .. } => format!("moved boid {id}"),
        Command::RemoveBoid { id } => format!("removed boid {id}"),
        Command::ClearPredators {} => "cleared the guests' predators".into(),
        Command::Reset { .. } => "reset the world".into(),
        Command::Load { scenario, .. } => format!("loaded {}", scenario.as_str().unwrap_or("a scenario")),
        Command::Set { .. } | Command::Patch { .. } => match &edits(command)[..] {
            [(path, value)] => {
                let slider = world.scenario().sliders.iter().find(|slider| slider.path == *path);
                let steps = path.split('.').filter(|step| !["species", "behaviors", "parameters"].contains(step));
                let name =
                    slider.map_or_else(|| steps.collect::<Vec<_>>().join(" ").replace('_', " "), |it| it.label.clone());
                match (value.as_f64(), value.as_str()) {
                    (Some(number), _) => format!("set {name} to {}", (number * 1e4).round() / 1e4),
                    (_, Some(text)) => format!("set {name} to {}", excerpt(text)),
                    _ => format!("changed {name}"),
                }
            }
            _ => "changed the scenario".into(),
        },
        _ => return None,
    })
}
