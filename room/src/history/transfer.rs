//! A past that moves from one room to another: in a fork, or in a recording.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::{Event, NewFork};
use flockd_scenario::metrics::{METRICS, Metrics, Sample};
use flockd_scenario::{limits, merge_patch};
use flockd_sim::recording::{Origin, Outline, Record, Recording, Replay};
use flockd_sim::{CancelToken, World, knows_engine};
use serde_json::Value;

use super::catalog::{BOOKMARKS, Bookmark, LogPosition, Segment};
use super::charts::{SAMPLES, sample_of, stored_sample};
use super::events::{from_stored, to_stored};
use super::replay::{Log, Restored, other_engine, records_of, replay, unplayable};
use crate::storage::stored;
use crate::storage::stored::Notes;
use crate::{Room, RoomArgs, messages as msg};

/// A checkpoint on the way is kept once a replay up to it takes this many boid updates: a tenth of a second or two.
const CHECKPOINT_UPDATES: u64 = 2_000_000;
/// What a tick and a record take besides their boids, in boid updates.
const TICK_UPDATES: u64 = 20;
const RECORD_UPDATES: u64 = 500;
/// Such checkpoints are spread out further if they would come to more than this.
const CHECKPOINT_BYTES: u64 = 32 << 20;
/// A fork takes its parent's latest segments, up to this many bytes and records.
const FORK_BYTES: u64 = 32 << 20;
const FORK_RECORDS: u64 = 50_000;
/// Checkpoints in a recording that a room opens: far more than a room keeps.
const CHECKPOINTS: usize = 2_000;
/// Characters in any text of an event that a recording brings.
const EVENT_TEXT: usize = 400;
/// Bytes in its code and arguments.
const EVENT_JSON: usize = 8 * EVENT_TEXT;
/// Few enough that the largest samples fit into one record.
const SAMPLES_IN_A_RECORD: usize = 25;

/// What a new run starts from.
pub struct RunStart {
    pub restored: Restored,
    /// The position in the same room that a rewind went to.
    pub(crate) from: Option<LogPosition>,
    pub(crate) past: Past,
}

/// What led to a world. Its events and bookmarks count its records from 0.
#[derive(Default)]
pub struct Past {
    pub records: Vec<PastRecord>,
    pub events: Vec<Event>,
    pub bookmarks: Vec<Bookmark>,
    pub samples: Vec<Arc<Sample>>,
    /// Whether it comes from another room, whose players are not this one's participants.
    pub is_imported: bool,
    /// For a recording, the digest of the room in which all its players were participants, if there is one.
    pub room: Option<String>,
}

pub struct PastRecord {
    pub record: Record,
    pub tick: u64,
    pub outline: Outline,
}

/// What a room holds of the way to one position. Reading its records may take long, so that is left to its methods.
pub struct HistorySlice {
    /// Newest first.
    pub chain: Vec<Segment>,
    pub events: Vec<Arc<Event>>,
    pub bookmarks: Vec<Bookmark>,
    pub samples: Vec<Arc<Sample>>,
    /// The digest that stands for the room, if all the players on the way were its participants.
    pub room: Option<String>,
}

impl From<Restored> for RunStart {
    fn from(restored: Restored) -> Self {
        Self { restored, from: None, past: Past::default() }
    }
}

impl RunStart {
    /// A scenario at tick 0.
    pub fn new(origin: Origin, seed: u64) -> Self {
        Restored { world: World::new(origin.scenario.clone(), seed), origin, note: None }.into()
    }

    /// The end of a recording file, with all of it as the past.
    pub fn from_file(bytes: &[u8]) -> Result<Self, Problem> {
        Self::recorded(Recording::read(bytes).map_err(unreadable)?)
    }

    pub fn recorded(Recording { mut records }: Recording) -> Result<Self, Problem> {
        let (world, origin) = Replay::new(Vec::from_iter(records.pop())).map_err(unreadable)?.finish();
        let mut past = Past { is_imported: true, ..Past::default() };
        let mut notes = Notes::default();
        let mut note = None;
        for record in records {
            let (tick, outline) = record.outline().map_err(unreadable)?;
            match outline {
                Outline::Notes(json) => {
                    notes = serde_json::from_str(json.get()).map_err(unreadable)?;
                    past.take_samples(std::mem::take(&mut notes.samples), world.tick())?;
                    continue;
                }
                Outline::Checkpoint { engine, .. } if !knows_engine(engine) => note = Some(other_engine(engine)),
                Outline::Checkpoint { .. } | Outline::Commands | Outline::Hash => {}
            }
            past.records.push(PastRecord { record, tick, outline });
        }
        if past.records.iter().filter(|it| matches!(it.outline, Outline::Checkpoint { .. })).count() > CHECKPOINTS {
            return Err(unreadable(format!("it has over {CHECKPOINTS} checkpoints")));
        }
        past.take_notes(notes, world.tick())?;
        Ok(Self { past, ..Restored { world, origin, note }.into() })
    }
}

fn unreadable(why: impl std::fmt::Display) -> Problem {
    Problem::invalid(msg::cannot_open_recording(why.to_string()))
}

/// Notes come from a file, so they are held to what a room itself would have written.
impl Past {
    fn take_samples(&mut self, samples: Vec<stored::Sample>, last_tick: u64) -> Result<(), Problem> {
        let is_short = |name: &str| name.chars().count() <= 2 * limits::NAME_LENGTH + "variables..".len();
        let most = METRICS.len() + limits::RULES + 2 * limits::TRAITS + limits::VARIABLES * (limits::STATES + 1);
        let fits = |(species, metrics): (&String, &Metrics)| {
            is_short(species) && metrics.iter().len() <= most && metrics.iter().all(|(name, _)| is_short(name))
        };
        for sample in samples {
            let is_next = self.samples.last().is_none_or(|last| last.tick < sample.tick) && sample.tick <= last_tick;
            let is_small = sample.species.len() <= limits::SPECIES && sample.species.iter().all(fits);
            if !is_next || !is_small || self.samples.len() as u64 > 2 * SAMPLES {
                return Err(unreadable("its charts are damaged"));
            }
            self.samples.push(sample_of(sample));
        }
        Ok(())
    }

    fn take_notes(&mut self, Notes { events, bookmarks, room, .. }: Notes, last_tick: u64) -> Result<(), Problem> {
        let is_color = |text: &String| {
            text.len() == 7 && text.strip_prefix('#').is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))
        };
        let is_command = |event: &stored::Event, at: u64| {
            self.records
                .get(at as usize)
                .is_some_and(|it| it.tick == event.tick && matches!(it.outline, Outline::Commands))
        };
        let fits = |event: &stored::Event| {
            [&event.who, &event.kind, &event.what].iter().all(|text| text.chars().count() <= EVENT_TEXT)
                && event.action.as_ref().is_none_or(|action| serde_json::json!(action).to_string().len() <= EVENT_JSON)
                && event.color.as_ref().is_none_or(is_color)
                && event.record.is_none_or(|at| is_command(event, at))
                && event.tick <= last_tick
        };
        let is_named = |it: &stored::Bookmark| (1..=limits::NAME_LENGTH).contains(&it.name.chars().count());
        if !events.iter().all(fits)
            || !events.is_sorted_by_key(|event| event.tick)
            || bookmarks.len() > BOOKMARKS
            || !bookmarks.iter().all(is_named)
        {
            return Err(unreadable("its notes are damaged"));
        }
        self.room = room;
        self.events = events.into_iter().map(from_stored).collect();
        self.bookmarks = bookmarks.into_iter().map(Bookmark::from).collect();
        Ok(())
    }
}

/// The work of making a fork, which replays a part of the history.
pub struct ForkJob {
    slice: HistorySlice,
    seed: Option<u64>,
    paused: bool,
    /// The room's name, and what the host has set of its policy.
    parent: (String, Value),
}

impl ForkJob {
    pub fn run(self, log: &dyn Log, cancel: &CancelToken) -> Result<RoomArgs, Problem> {
        let start = self.slice.fork(self.seed, log, cancel)?;
        Ok(RoomArgs { parent: Some(self.parent), is_trial: true, ..RoomArgs::new(start, self.paused) })
    }
}

impl Room {
    pub(crate) fn fork_job(&self, new: &NewFork) -> Result<ForkJob, Problem> {
        let settings = &self.state.settings;
        // What this room's class is shown is not for the fork's.
        let mut policy = settings.policy_patch.clone();
        let shown = ["shown_experiment", "hide_verdict", "compared_room", "shown_room", "shown_entry"];
        merge_patch::apply(&mut policy, &Value::from_iter(shown.map(|key| (key, Value::Null))));
        Ok(ForkJob {
            slice: self.slice(&new.from)?,
            seed: new.seed,
            paused: new.paused.unwrap_or(settings.paused),
            parent: (self.name.clone(), policy),
        })
    }
}

impl HistorySlice {
    /// What a fork starts from, on another `seed` if one is given.
    fn fork(mut self, seed: Option<u64>, log: &dyn Log, cancel: &CancelToken) -> Result<RunStart, Problem> {
        let mut restored = replay(self.chain.first().ok_or_else(|| unplayable("it is empty"))?, log, cancel)?;
        if let Some(seed) = seed {
            restored.world.reseed(seed);
        }
        let mut bytes = 0;
        let mut records = 0;
        let affordable = self.chain.iter().take_while(|segment| {
            bytes += segment.checkpoint_bytes + segment.log_bytes;
            records += segment.records.end - segment.records.start;
            bytes <= FORK_BYTES && records <= FORK_RECORDS
        });
        self.chain.truncate(affordable.count().max(1));
        let mut past = self.read(log)?;
        past.events.iter_mut().for_each(|event| event.inherited = true);
        Ok(RunStart { past, ..restored.into() })
    }

    /// The way to `end`, as records for a file.
    pub fn recording(self, end: &World, origin: &Origin, log: &dyn Log) -> Result<Recording, Problem> {
        let room = self.room.clone();
        let past = self.read(log)?;
        let mut records: Vec<_> = past.records.into_iter().map(|it| it.record).collect();
        let events = past
            .events
            .iter()
            .zip(0..)
            .map(|(event, id)| stored::Event { inherited: false, ..to_stored(event, id, 0) });
        let samples = past.samples.chunks(SAMPLES_IN_A_RECORD).map(|samples| Notes {
            samples: samples.iter().map(|sample| stored_sample(sample, 0)).collect(),
            ..Notes::default()
        });
        let bookmarks = past.bookmarks.iter().map(Bookmark::stored).collect();
        for notes in samples.chain([Notes { events: events.collect(), bookmarks, samples: Vec::new(), room }]) {
            let json = serde_json::value::to_raw_value(&notes).expect("notes have only text keys");
            records.push(Record::notes(end.tick(), json));
        }
        records.push(Record::checkpoint(end, origin));
        Ok(Recording { records })
    }

    /// Its records, with only as many checkpoints as keep a rewind short.
    fn read(self, log: &dyn Log) -> Result<Past, Problem> {
        let updates = |it: &Segment| {
            let ticks = (it.last_tick - it.first_tick).saturating_mul(it.boids + TICK_UPDATES);
            ticks.saturating_add((it.records.end - it.records.start) * RECORD_UPDATES)
        };
        let all_updates = self.chain.iter().map(updates).fold(0, u64::saturating_add);
        let largest = self.chain.iter().map(|it| it.checkpoint_bytes).max().unwrap_or(1);
        let spacing = CHECKPOINT_UPDATES.max(all_updates / (CHECKPOINT_BYTES / largest + 1));

        let mut records = Vec::new();
        let mut numbers = Vec::new();
        let mut since_checkpoint = 0_u64;
        let mut earlier: Option<&Segment> = None;
        for segment in self.chain.iter().rev() {
            let is_spare = since_checkpoint < spacing && earlier.is_some_and(|it| it.leads_to(segment));
            earlier = Some(segment);
            since_checkpoint = updates(segment).saturating_add(if is_spare { since_checkpoint } else { 0 });
            for (number, record) in records_of(segment, log)?.into_iter().skip(is_spare.into()) {
                let (tick, outline) = record.outline().map_err(unplayable)?;
                records.push(PastRecord { record, tick, outline });
                numbers.push(number);
            }
        }
        let renumbered = |event: &Arc<Event>| {
            let mut event = Event::clone(event);
            event.record = event.record.and_then(|number| numbers.binary_search(&number).ok()).map(|at| at as u64);
            event
        };
        let events = self.events.iter().map(renumbered).collect();
        let mut bookmarks = self.bookmarks;
        for Bookmark { position, .. } in &mut bookmarks {
            position.record = numbers.partition_point(|&number| number < position.record) as u64;
        }
        bookmarks.retain(|bookmark| bookmark.position.record > 0 && records[0].tick <= bookmark.position.tick);
        Ok(Past { records, events, bookmarks, samples: self.samples, is_imported: true, room: None })
    }
}
