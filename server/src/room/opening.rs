//! A room coming to life: new, or as it was stored.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flockd_protocol::Problem;
use flockd_protocol::api::Event;
use flockd_protocol::metrics::Sample;
use flockd_sim::recording::{self, Origin, Player, Record, Recording};
use flockd_sim::{ENGINE, World};
use serde::de::DeserializeOwned;

use super::catalog::Catalog;
use super::history::{Past, damaged, other_engine, replay};
use super::state::{Settings, State, policy_of};
use super::{Budget, Chores, Chronicle, Class, Clock, Journal, Publisher, Room, Site, slots};
use crate::store::{StoreError, Stored};

/// What a new room or run starts from.
pub struct Beginning {
    pub past: Past,
    /// The records that led there, from a recording.
    pub records: Vec<Record>,
    /// The events and samples that led there, from the room that it is a fork of.
    pub story: (Vec<Event>, Vec<Arc<Sample>>),
}

impl Beginning {
    /// A scenario at tick 0, with a seed or else a random one that is short enough to type.
    pub fn new(origin: Origin, seed: Option<u64>) -> Self {
        let seed = seed.unwrap_or_else(|| rand::random_range(1..1_000_000));
        Past { world: World::new(origin.scenario.clone(), seed), origin, note: None }.into()
    }

    /// The end of a recording, with all of it as the past.
    pub fn recorded(Recording { records }: Recording) -> Result<Self, Problem> {
        let bad = |error: recording::Error| Problem::invalid(format!("cannot open the recording: {error}."));
        let (world, origin) = Player::new(records.last().cloned().into_iter().collect()).map_err(bad)?.finish();
        let engines = records.iter().filter_map(|record| record.place().ok()?.1);
        let note = engines.into_iter().find(|&engine| engine != ENGINE).map(other_engine);
        Ok(Self { records, ..Past { world, origin, note }.into() })
    }
}

impl From<Past> for Beginning {
    fn from(past: Past) -> Self {
        Self { past, records: Vec::new(), story: Default::default() }
    }
}

impl Room {
    /// A new room. Its first writes wait in its journal.
    pub fn create(
        name: &str,
        code: String,
        paused: bool,
        site: Arc<Site>,
        beginning: Beginning,
    ) -> Result<Self, Problem> {
        let Beginning { past: Past { world, origin, note }, records, story: (events, samples) } = beginning;
        site.census.check(0, world.population())?;
        let state = State { world, origin, settings: Settings::new(code, paused), policy: site.policy.clone() };
        let mut room = Self::assemble(name, site, state, Catalog::default(), 0);
        room.journal.slot(slots::SETTINGS, &room.state.settings);
        room.begin_run(None, records);
        room.chronicle.inherit(room.run(), events, samples);
        room.notice = note;
        Ok(room)
    }

    /// The room as it was stored: its last checkpoint, with every later command applied again.
    pub fn recover(name: &str, site: Arc<Site>, stored: Stored) -> Result<Self, StoreError> {
        let slot = |key: &str| stored.slots.get(key).map(String::as_str);
        let (settings, mut catalog): (Settings, Catalog) =
            (parse(slot(slots::SETTINGS))?, parse(slot(slots::CATALOG))?);
        let first = catalog.open_segment().ok_or_else(|| damaged("a room has no history"))?.records.start;
        let records: Vec<_> =
            site.store.read(name, first..stored.next)?.into_iter().map(|(_, record)| record).collect();
        let last = records.last().filter(|_| first + records.len() as u64 == stored.next);
        let last_command = last.ok_or_else(|| damaged("records are missing"))?.place().map_err(damaged)?.0;
        let tick = last_command.max(parse(slot(slots::CLOCK))?);
        catalog.extend(tick, stored.next, records.iter().skip(1).map(|record| record.0.len()).sum());
        let Past { world, origin, note } = replay(records, tick)?;
        let policy = policy_of(&site.policy, &settings.policy).map_err(damaged)?;

        let mut room = Self::assemble(name, site, State { world, origin, settings, policy }, catalog, stored.next);
        room.schedule = parse(slot(slots::SCHEDULE).or(Some("[]")))?;
        room.chronicle.entries = parse(slot(slots::EVENTS).or(Some("[]")))?;
        for (_, member) in stored.slots.iter().filter(|(key, _)| key.starts_with(slots::MEMBER)) {
            room.class.enroll(parse(Some(member))?);
        }
        note.iter().for_each(|note| tracing::warn!(room = name, "{note}"));
        room.notice = note;
        room.checkpoint();
        room.changed();
        Ok(room)
    }

    fn assemble(name: &str, site: Arc<Site>, state: State, catalog: Catalog, next: u64) -> Self {
        let now = Instant::now();
        Self {
            name: name.into(),
            share: site.census.share(),
            journal: Journal::new(site.store.clone(), name, next),
            publisher: Publisher::new(),
            saved_tick: state.world.tick(),
            site,
            state,
            catalog,
            snapshot: None,
            class: Class::default(),
            chronicle: Chronicle::default(),
            clock: Clock::new(now),
            schedule: Vec::new(),
            steps: VecDeque::new(),
            notice: None,
            work: Duration::ZERO,
            unseen: true,
            still_frames: Budget::default(),
            saved_revision: 0,
            head_count: (0, 0),
            due: Chores { clock: now, events: now, news: now },
        }
    }

    /// The digest of the command line that last started a run here.
    pub fn opening(&self) -> Option<&str> {
        self.state.settings.opening.as_deref()
    }

    /// Notes which command line the room now answers to, and whether its clock stands.
    pub fn set_opening(&mut self, opening: Option<String>, paused: Option<bool>) {
        let settings = &mut self.state.settings;
        (settings.opening, settings.paused) = (opening, paused.unwrap_or(settings.paused));
        self.journal.slot(slots::SETTINGS, settings);
    }

    pub fn code(&self) -> &str {
        &self.state.settings.code
    }
}

fn parse<T: DeserializeOwned>(slot: Option<&str>) -> Result<T, StoreError> {
    serde_json::from_str(slot.ok_or_else(|| damaged("a room's settings are missing"))?).map_err(damaged)
}
