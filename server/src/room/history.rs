//! Writing a room's history, and going back into it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::api::{Applied, Bookmark, Moment, NewBookmark, Run, Timeline};
use flockd_protocol::{Command, Problem};
use flockd_sim::recording::{Origin, Player, Record, Recording};
use flockd_sim::{ENGINE, World};

use super::catalog::Segment;
use super::{Room, slots};
use crate::store::{Store, StoreError};

/// A checkpoint is due after this many ticks, this many records or this much work, so that any replay is short.
const CHECKPOINT_TICKS: u64 = 1_800;
const CHECKPOINT_RECORDS: u64 = 300;
const CHECKPOINT_WORK: Duration = Duration::from_secs(15);

/// How to get to a moment. It is carried out off the room's thread.
pub struct Route {
    room: String,
    store: Arc<dyn Store>,
    /// Oldest first: records to read, and the last tick of them that counts.
    legs: Vec<(Range<u64>, u64)>,
    pub moment: Moment,
}

/// A world of the past.
pub struct Past {
    pub world: World,
    pub origin: Origin,
    /// What the user should know about it.
    pub note: Option<String>,
}

impl Route {
    fn leg(&self, (records, until): &(Range<u64>, u64)) -> Result<Vec<Record>, Problem> {
        let found = self.store.read(&self.room, records.clone())?;
        if found.first().is_none_or(|(seq, _)| *seq != records.start) {
            return Err(Problem::conflict("Retention has just thinned that part of the history. Try again."));
        }
        let counts = |record: &Record| record.place().map_or(true, |(tick, _)| tick <= *until);
        Ok(found.into_iter().map(|(_, record)| record).take_while(counts).collect())
    }

    /// The world at the route's moment.
    pub fn travel(&self) -> Result<Past, Problem> {
        let records = self.legs.iter().map(|leg| self.leg(leg)).collect::<Result<Vec<_>, _>>()?.concat();
        Ok(replay(records, self.moment.tick)?)
    }

    /// The way to `end` as a recording, with no checkpoints in between but where the engine changes.
    pub fn recording(&self, end: &World, origin: &Origin) -> Result<Recording, Problem> {
        let (mut records, mut engine) = (Vec::new(), None);
        for leg in &self.legs {
            for record in self.leg(leg)? {
                let by = record.place().map_err(damaged)?.1;
                if by.is_none() || by != std::mem::replace(&mut engine, by) {
                    records.push(record);
                }
            }
        }
        records.push(Record::checkpoint(end, origin));
        Ok(Recording { records })
    }
}

pub(super) fn damaged(error: impl ToString) -> StoreError {
    StoreError::Damaged(error.to_string())
}

pub(super) fn other_engine(engine: u32) -> String {
    format!(
        "Engine {engine} made this history, and this is engine {ENGINE}. Checkpoints and commands are whole, but the \
         ticks between checkpoints may differ from what was seen."
    )
}

/// Plays stored records up to `tick`.
pub(super) fn replay(records: Vec<Record>, tick: u64) -> Result<Past, StoreError> {
    let mut player = Player::new(records).map_err(damaged)?;
    player.play_to(tick).map_err(damaged)?;
    let note = player.other_engine().map(other_engine);
    let (world, origin) = player.finish();
    Ok(Past { world, origin, note })
}

impl Room {
    pub(super) fn log(&mut self, command: &Command) {
        self.append(Record::commands(self.tick(), std::slice::from_ref(command)));
    }

    fn append(&mut self, record: Record) {
        let bytes = record.0.len();
        self.journal.record(record);
        self.catalog.extend(self.tick(), self.journal.next(), bytes);
    }

    /// Ticks and records since the last checkpoint.
    fn since_checkpoint(&self) -> (u64, u64) {
        let since = |open: &Segment| (self.tick() - open.first_tick, open.records.end - open.records.start - 1);
        self.catalog.open_segment().map_or((0, 0), since)
    }

    pub(super) fn checkpoint_if_due(&mut self) {
        let (ticks, records) = self.since_checkpoint();
        // Under a flood of commands, a huge world would do nothing but write itself out.
        let crowded = records >= CHECKPOINT_RECORDS.max(self.state.world.population() as u64 / 100);
        if (ticks >= CHECKPOINT_TICKS || crowded || self.work >= CHECKPOINT_WORK) && self.journal.failure().is_none() {
            self.checkpoint();
        }
    }

    /// Ends the open segment with a hash, which outlives thinning, and starts another, unless nothing has happened.
    pub(super) fn checkpoint(&mut self) {
        let same_engine = self.catalog.open_segment().is_some_and(|open| open.engine == ENGINE);
        if same_engine && self.since_checkpoint() == (0, 0) {
            return;
        }
        if same_engine {
            self.append(Record::hash(&self.state.world));
        }
        self.begin_segment(Record::checkpoint(&self.state.world, &self.state.origin), self.tick(), ENGINE);
        self.save_catalog();
    }

    fn begin_segment(&mut self, checkpoint: Record, tick: u64, engine: u32) {
        self.catalog.add_segment(Segment {
            run: self.catalog.run(),
            records: self.journal.next()..self.journal.next() + 1,
            first_tick: tick,
            last_tick: tick,
            checkpoint_bytes: checkpoint.0.len() as u64,
            log_bytes: 0,
            boids: self.state.world.population() as u64,
            engine,
        });
        self.journal.record(checkpoint);
        self.work = Duration::ZERO;
    }

    fn save_catalog(&mut self) {
        for records in self.catalog.retain(self.site.history_bytes) {
            self.journal.forget(records);
        }
        self.journal.slot(slots::CATALOG, &self.catalog);
        self.save_clock();
    }

    pub(super) fn save_clock(&mut self) {
        self.saved_tick = self.tick();
        self.journal.slot(slots::CLOCK, &self.saved_tick);
    }

    /// Starts a run from the world as it now is, with `past` as the records that led there.
    pub(super) fn begin_run(&mut self, from: Option<Moment>, past: Vec<Record>) {
        let (world, origin) = (&self.state.world, &self.state.origin);
        let checkpoint = Record::checkpoint(world, origin);
        if let Some(records) = self.catalog.begin_run(from, &origin.name, world.seed()) {
            self.journal.forget(records);
        }
        for record in past {
            let Ok((tick, engine)) = record.place() else { continue };
            let bytes = if engine.is_some() { 0 } else { record.0.len() };
            self.catalog.extend(tick, self.journal.next() + u64::from(engine.is_none()), bytes);
            match engine {
                Some(engine) => self.begin_segment(record, tick, engine),
                None => self.journal.record(record),
            }
        }
        self.begin_segment(checkpoint, self.tick(), ENGINE);
        self.save_catalog();
        self.cancel_steps("a new run began");
        self.schedule.clear();
        self.journal.clear_slot(slots::SCHEDULE);
        self.class.let_go();
        self.notice = None;
        self.chronicle.turn_to(&self.catalog, &self.state.world);
        self.changed();
    }

    /// The way to a moment: of the present run, and its last tick, unless they are given.
    pub fn route_to(&self, run: Option<u32>, tick: Option<u64>) -> Result<Route, Problem> {
        let asked = self.catalog.moment(run, tick)?;
        let segment = self.catalog.locate(asked)?;
        Ok(self.route(vec![(segment.records.clone(), asked.tick)], Moment { run: segment.run, ..asked }))
    }

    /// The way through all that is kept of the present run.
    pub fn whole_route(&self) -> Route {
        let (run, tick) = (self.catalog.run(), self.tick());
        let legs = self.catalog.trail(run).into_iter().rev().map(|(segment, until)| (segment.records.clone(), until));
        self.route(legs.collect(), Moment { run, tick })
    }

    fn route(&self, legs: Vec<(Range<u64>, u64)>, moment: Moment) -> Route {
        Route { room: self.name.clone(), store: self.site.store.clone(), legs, moment }
    }

    /// Goes on from `past`, in a new run: the moment `from` of this room, or else the end of these records.
    pub fn adopt(&mut self, past: Past, from: Option<Moment>, records: Vec<Record>) -> Result<Applied, Problem> {
        self.check_storage()?;
        self.site.census.check(self.share.held(), past.world.population())?;
        (self.state.world, self.state.origin) = (past.world, past.origin);
        self.begin_run(from, records);
        let mut applied = self.applied();
        self.notice.clone_from(&past.note);
        applied.notes.extend(past.note);
        Ok(applied)
    }

    pub fn runs(&self) -> Vec<Run> {
        self.catalog.runs()
    }

    pub fn timeline(&self, run: Option<u32>) -> Result<Timeline, Problem> {
        let (run, mut timeline) = (run.unwrap_or(self.catalog.run()), Timeline::default());
        (timeline.run, timeline.bookmarks) = (self.catalog.describe(run)?, self.catalog.bookmarks.clone());
        timeline.events = self.chronicle.events(&self.catalog.lineage(run));
        Ok(timeline)
    }

    pub fn add_bookmark(&mut self, new: NewBookmark) -> Result<Bookmark, Problem> {
        self.check_storage()?;
        let bookmark = self.catalog.add_bookmark(new.name, self.catalog.moment(new.run, new.tick)?)?;
        self.save_catalog();
        Ok(bookmark)
    }

    pub fn remove_bookmark(&mut self, id: u32) -> Result<Applied, Problem> {
        self.check_storage()?;
        let at = self.catalog.bookmarks.iter().position(|bookmark| bookmark.id == id);
        let at =
            at.ok_or_else(|| Problem::not_found(format!("id: there is no bookmark {id}. The timeline lists them.")))?;
        self.catalog.bookmarks.remove(at);
        self.save_catalog();
        Ok(self.applied())
    }
}
