//! A room's history as it is written: records, checkpoints and runs, with the events and charts that go with them.

pub mod catalog;
pub mod charts;
pub mod events;
pub mod replay;

pub mod transfer;

use std::time::Duration;

use catalog::{Bookmark, Catalog, Lineage, LogPosition, Segment};
use charts::Charts;
use events::Events;
use flockd_protocol::api::{Destination, NewBookmark, Timeline};
use flockd_protocol::{Command, Problem, api};
use flockd_scenario::input::Fault;
use flockd_scenario::message::Message;
use flockd_sim::recording::{Origin, Outline, Record};
use flockd_sim::{ENGINE, World};
use replay::Log;
use transfer::{HistorySlice, Past, PastRecord};

use crate::messages as msg;
use crate::storage::journal::Journal;
use crate::storage::stored::Slot;
use crate::storage::{StorageError, Stored, Write, stored};

/// A checkpoint is due after this many ticks, this many records or this much work, so that any replay is short.
const CHECKPOINT_TICKS: u64 = 1_800;
const CHECKPOINT_RECORDS: u64 = 300;
const CHECKPOINT_WORK: Duration = Duration::from_secs(15);
/// The cells of a field that are as much work to replay as one boid.
const CELLS_OF_AN_UPDATE: usize = 50;
/// What a record is taken to weigh, where a restart has lost count.
const RECORD_BYTES: usize = 100;

#[derive(Default)]
pub struct History {
    catalog: Catalog,
    pub events: Events,
    pub charts: Charts,
    /// What retention leaves, apart from bookmarks and the last moments of the host's own work.
    budget: u64,
    /// How long a replay from the last checkpoint would take.
    pub work: Duration,
    /// The records since the last checkpoint that only steer. There is one at every tick of a game.
    steering: u64,
    saved_tick: u64,
}

impl History {
    pub fn new(budget: u64) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn open(stored: &Stored, log: &dyn Log, budget: u64) -> Result<Self, StorageError> {
        let damaged = |why: &str| StorageError::Damaged(why.into());
        let mut catalog = Catalog::open(stored)?;
        let open = catalog.open_segment().ok_or_else(|| damaged("it has no history"))?.records.clone();
        // The catalog is written with each checkpoint, and the clock each second, but a command at once.
        let mut saved_tick = stored::Clock::read(stored)?.0;
        if stored.next > open.start + 1 {
            let last = log.read(stored.next - 1..stored.next)?.pop().ok_or_else(|| damaged("records are missing"))?;
            saved_tick = saved_tick.max(last.1.tick_and_engine().map_err(|error| damaged(&error.to_string()))?.0);
            catalog.mark_changed();
        }
        catalog.extend(saved_tick, stored.next, stored.next.saturating_sub(open.end) as usize * RECORD_BYTES);
        Ok(Self {
            catalog,
            events: Events::open(stored)?,
            charts: Charts::open(stored)?,
            saved_tick,
            ..Self::new(budget)
        })
    }

    pub fn run(&self) -> u32 {
        self.catalog.run()
    }

    /// The tick that the present run has reached.
    pub fn tick(&self) -> u64 {
        self.open_segment().last_tick
    }

    /// The last checkpoint, and all since.
    pub fn open_segment(&self) -> &Segment {
        self.catalog.open_segment().expect("a run begins with a checkpoint")
    }

    /// The past of the present run.
    pub fn lineage(&self) -> Lineage {
        self.catalog.lineage(LogPosition::end_of(self.run()))
    }

    pub fn ticked(&mut self, tick: u64, journal: &Journal) {
        self.catalog.extend(tick, journal.next(), 0);
    }

    /// Logs commands that have changed the world, and returns their record's number.
    pub fn log(&mut self, commands: &[Command], journal: &mut Journal) -> u64 {
        self.catalog.mark_changed();
        self.steering += u64::from(commands.iter().all(Command::is_steering));
        self.append(Record::commands(self.tick(), commands), self.tick(), journal);
        journal.next() - 1
    }

    /// Notes that the present run holds the host's own work.
    pub fn keep_run(&mut self, journal: &mut Journal) {
        if self.catalog.mark_kept() {
            self.save_catalog(journal);
        }
    }

    pub fn label(&self, run: u32) -> stored::RunLabel {
        self.catalog.label(run).cloned().unwrap_or_default()
    }

    /// Labels the present run.
    pub fn set_label(&mut self, label: stored::RunLabel, journal: &mut Journal) {
        if self.catalog.set_label(label) {
            self.catalog.take_writes().into_iter().for_each(|write| journal.write(write));
        }
    }

    /// The highest player's id at a position that is sure to be the id of this room's participant.
    pub fn known_players_at(&self, position: LogPosition) -> u32 {
        self.catalog.known_players_at(position)
    }

    fn append(&mut self, record: Record, tick: u64, journal: &mut Journal) {
        self.catalog.extend(tick, journal.next() + 1, record.0.len());
        journal.record(record);
    }

    /// The ticks and the records since the last checkpoint.
    pub fn since_checkpoint(&self) -> (u64, u64) {
        let open = self.open_segment();
        (open.last_tick - open.first_tick, open.records.end - open.records.start - 1)
    }

    pub fn is_checkpoint_due(&self, world: &World) -> bool {
        // A boid takes as many bytes as six cells.
        let boids = world.population() + world.cells() / 6;
        let (ticks, records) = self.since_checkpoint();
        // Under a flood of commands, a huge world would do nothing but write itself out.
        ticks >= CHECKPOINT_TICKS
            || records - self.steering.min(CHECKPOINT_TICKS) >= CHECKPOINT_RECORDS.max(boids as u64 / 100)
            || self.work >= CHECKPOINT_WORK
    }

    /// Ends the open segment with a hash, which outlives thinning, and starts another, unless nothing has happened.
    pub fn checkpoint(&mut self, world: &World, origin: &Origin, journal: &mut Journal) {
        if self.open_segment().engine == ENGINE {
            if self.since_checkpoint() == (0, 0) {
                return;
            }
            self.append(Record::hash(world), world.tick(), journal);
        }
        self.add_record(checkpoint_of(world, origin), world, journal);
        self.save_catalog(journal);
    }

    /// Writes a record of the present run. A checkpoint begins a segment.
    fn add_record(&mut self, PastRecord { record, tick, outline }: PastRecord, world: &World, journal: &mut Journal) {
        let Outline::Checkpoint { engine, seed } = outline else { return self.append(record, tick, journal) };
        self.catalog.extend(tick, journal.next(), 0);
        self.catalog.add_segment(Segment {
            run: self.run(),
            records: journal.next()..journal.next() + 1,
            first_tick: tick,
            last_tick: tick,
            checkpoint_bytes: record.0.len() as u64,
            log_bytes: 0,
            boids: (world.population() + world.cells() / CELLS_OF_AN_UPDATE) as u64,
            engine,
            seed,
        });
        journal.record(record);
        self.work = Duration::ZERO;
        self.steering = 0;
    }

    fn save_catalog(&mut self, journal: &mut Journal) {
        self.catalog.retain(self.budget).into_iter().for_each(|records| journal.write(Write::Forget(records)));
        self.catalog.take_writes().into_iter().for_each(|write| journal.write(write));
        self.save_clock(journal);
    }

    pub fn is_clock_saved(&self) -> bool {
        self.saved_tick == self.tick() && self.charts.is_saved()
    }

    /// Writes the tick, and the charts up to it.
    pub fn save_clock(&mut self, journal: &mut Journal) {
        self.saved_tick = self.tick();
        journal.write(stored::Clock(self.saved_tick).write());
        self.charts.save(journal);
    }

    /// Starts a run at `world`, which a rewind to `from` or else `past` led to. Returns notes on what did not fit.
    pub fn begin_run(
        &mut self,
        world: &World,
        origin: &Origin,
        from: Option<LogPosition>,
        past: Past,
        journal: &mut Journal,
    ) -> Vec<Message> {
        let forgotten = self.catalog.begin_run(from, &origin.name, world.seed());
        if let Some(records) = forgotten {
            journal.write(Write::Forget(records));
        }
        let run = self.run();
        let first = journal.next();
        if past.records.iter().any(|it| matches!(it.outline, Outline::Commands)) {
            self.catalog.mark_changed();
            self.catalog.mark_kept();
        }
        for record in past.records.into_iter().chain([checkpoint_of(world, origin)]) {
            self.add_record(record, world, journal);
        }
        if past.is_imported {
            self.catalog.mark_imported();
        }
        for mut event in past.events {
            event.record = event.record.map(|at| first + at);
            self.events.add(run, event, journal);
        }
        self.charts.add(run, past.samples, &self.lineage());
        let mut notes = Vec::new();
        for bookmark in past.bookmarks {
            let position = LogPosition {
                run,
                tick: bookmark.position.tick,
                record: first.saturating_add(bookmark.position.record),
            };
            let moved = Bookmark { position, ..bookmark.clone() };
            if let Err(problem) = self.catalog.import_bookmark(moved, !past.is_imported) {
                notes = vec![msg::bookmarks_left_out(&bookmark.name, problem.detail)];
            }
        }
        self.save_catalog(journal);
        notes
    }

    /// The segment that ends at a destination, which must name a moment.
    pub fn locate_given(&self, destination: &Destination) -> Result<Segment, Problem> {
        match destination {
            Destination { tick: None, bookmark: None, before: None, .. } => {
                Err(Fault::new("tick", msg::moment_missing()).into())
            }
            _ => self.locate(destination),
        }
    }

    /// The segment that ends at a destination, or at the present if that names none.
    pub fn locate(&self, destination: &Destination) -> Result<Segment, Problem> {
        let position = match *destination {
            Destination { tick, run, bookmark: None, before: None, .. } => self.catalog.after(run, tick)?,
            Destination { tick: None, run: None, bookmark: Some(id), before: None, .. } => {
                self.catalog.bookmark("bookmark", id)?.position
            }
            Destination { tick: None, run: None, bookmark: None, before: Some(record), .. } => {
                let gone = || Problem::not_found(msg::no_such_change(record));
                self.events.before(record).ok_or_else(gone)?
            }
            Destination { bookmark, .. } => {
                let message = msg::several_moments();
                return Err(Fault::new(if bookmark.is_some() { "bookmark" } else { "before" }, message).into());
            }
        };
        self.catalog.locate(position)
    }

    /// The segment that ends at a position.
    pub fn locate_position(&self, position: LogPosition) -> Result<Segment, Problem> {
        self.catalog.locate(position)
    }

    /// All that is kept of the way to a destination. `room` is the digest that stands for the room.
    pub fn slice(&self, destination: &Destination, room: String) -> Result<HistorySlice, Problem> {
        let position = self.locate(destination)?.end();
        let lineage = self.catalog.lineage(position);
        Ok(HistorySlice {
            chain: self.catalog.chain(position),
            events: self.events.within(&lineage).cloned().collect(),
            bookmarks: self.catalog.bookmarks().iter().filter(|it| lineage.contains(it.position)).cloned().collect(),
            samples: self.charts.within(&lineage),
            room: (!self.catalog.has_imports_before(position)).then_some(room),
        })
    }

    pub fn runs(&self) -> Vec<api::Run> {
        self.catalog.runs()
    }

    pub fn timeline(&self, run: Option<u32>) -> Result<Timeline, Problem> {
        let run = run.unwrap_or(self.run());
        let lineage = self.catalog.lineage(LogPosition::end_of(run));
        let bookmarks = self.catalog.bookmarks().iter();
        Ok(Timeline {
            run: self.catalog.describe(run)?,
            events: self.events.shown(&lineage, None),
            bookmarks: bookmarks.clone().map(|bookmark| bookmark.describe()).collect(),
            shared_bookmarks: bookmarks
                .filter(|bookmark| lineage.contains(bookmark.position))
                .map(|bookmark| bookmark.id)
                .collect(),
        })
    }

    pub fn add_bookmark(&mut self, new: NewBookmark, journal: &mut Journal) -> Result<api::Bookmark, Problem> {
        let bookmark = self.catalog.add_bookmark(new.name, self.catalog.after(new.run, new.tick)?)?;
        self.save_catalog(journal);
        Ok(bookmark.describe())
    }

    pub fn remove_bookmark(&mut self, id: u32, journal: &mut Journal) -> Result<(), Problem> {
        self.catalog.remove_bookmark(id)?;
        self.save_catalog(journal);
        Ok(())
    }
}

fn checkpoint_of(world: &World, origin: &Origin) -> PastRecord {
    let outline = Outline::Checkpoint { engine: ENGINE, seed: world.seed() };
    PastRecord { record: Record::checkpoint(world, origin), tick: world.tick(), outline }
}
