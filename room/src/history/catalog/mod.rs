//! What a room's stored history holds.
//!
//! A room writes to one run at a time and never returns to one, so its log is a row of segments: each a checkpoint
//! and the commands after it. Any tick of a segment is reached by replaying that segment alone.

use std::collections::BTreeSet;
use std::ops::Range;

use flockd_protocol::api::Moment;
use flockd_protocol::{Problem, api};

use crate::messages as msg;
use crate::storage::stored::{Imported, Slot};
use crate::storage::{StorageError, Stored, Write, stored};

mod retention;

pub const BOOKMARKS: usize = 50;

/// A moment: the world of a run at a tick, with the records before `record`. Many records can share a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogPosition {
    pub run: u32,
    pub tick: u64,
    pub record: u64,
}

#[derive(Default)]
pub struct Catalog {
    /// Oldest first. The last is the present run.
    runs: Vec<Run>,
    /// Oldest first. The last is being written.
    segments: Vec<Segment>,
    bookmarks: Vec<Bookmark>,
    next_bookmark: u32,
    /// The runs other than the present one that have changed since they were last written.
    unsaved: BTreeSet<u32>,
}

struct Run {
    id: u32,
    from: Option<LogPosition>,
    scenario_name: String,
    seed: u64,
    last_tick: u64,
    /// Whether it was left just as a rewind made it, and so is no more than `from`.
    empty: bool,
    /// Whether a command has changed its world.
    changes: bool,
    /// The number of its first record.
    start: Option<u64>,
    /// Whether it holds the host's own work, so that retention never takes its last moment.
    kept: bool,
    imported: Option<Imported>,
    label: stored::RunLabel,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub run: u32,
    /// The first is the checkpoint.
    pub records: Range<u64>,
    pub first_tick: u64,
    pub last_tick: u64,
    pub checkpoint_bytes: u64,
    pub log_bytes: u64,
    pub boids: u64,
    pub engine: u32,
    pub seed: u64,
}

#[derive(Clone)]
pub struct Bookmark {
    pub id: u32,
    pub name: String,
    pub position: LogPosition,
}

/// The past of a position: for its own run and each one before, the position at which that run ends for it.
pub struct Lineage(Vec<LogPosition>);

impl LogPosition {
    /// The end of a run, wherever that is.
    pub fn end_of(run: u32) -> Self {
        Self { run, tick: u64::MAX, record: u64::MAX }
    }

    fn moment(self) -> Moment {
        Moment { run: self.run, tick: self.tick }
    }
}

impl Lineage {
    pub fn contains(&self, position: LogPosition) -> bool {
        let end = self.0.get(self.0.partition_point(|end| end.run > position.run));
        end.is_some_and(|end| end.run == position.run && (position.tick, position.record) <= (end.tick, end.record))
    }
}

impl Segment {
    /// Whether a replay of this comes to the checkpoint of `later`, which is then not needed.
    pub fn leads_to(&self, later: &Self) -> bool {
        (self.engine, self.seed) == (later.engine, later.seed)
    }

    /// The part of it that comes before `end`.
    fn until(&self, end: LogPosition) -> Option<Self> {
        (self.run == end.run && self.first_tick <= end.tick && self.records.start < end.record).then(|| Self {
            records: self.records.start..self.records.end.min(end.record),
            last_tick: self.last_tick.min(end.tick),
            ..*self
        })
    }

    /// The position at which it ends.
    pub fn end(&self) -> LogPosition {
        LogPosition { run: self.run, tick: self.last_tick, record: self.records.end }
    }
}

impl Bookmark {
    pub fn stored(&self) -> stored::Bookmark {
        stored::Bookmark { id: self.id, name: self.name.clone(), position: self.position.into() }
    }

    pub fn describe(&self) -> api::Bookmark {
        api::Bookmark { id: self.id, name: self.name.clone(), moment: self.position.moment() }
    }
}

impl Catalog {
    pub fn run(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.id)
    }

    pub fn open_segment(&self) -> Option<&Segment> {
        self.segments.last().filter(|segment| segment.run == self.run())
    }

    /// Notes that the present run has come to this tick and record number, and grown by `bytes`.
    pub fn extend(&mut self, tick: u64, next: u64, bytes: usize) {
        let Some(run) = self.runs.last_mut() else { return };
        run.last_tick = tick;
        if let Some(segment) = self.segments.last_mut().filter(|segment| segment.run == run.id) {
            segment.last_tick = tick;
            segment.records.end = next;
            segment.log_bytes += bytes as u64;
        }
    }

    /// Notes that a command has changed the present run.
    pub fn mark_changed(&mut self) {
        if let Some(run) = self.runs.last_mut() {
            run.changes = true;
        }
    }

    /// Notes that the present run holds the host's own work. Returns whether that is new.
    pub fn mark_kept(&mut self) -> bool {
        self.runs.last_mut().is_some_and(|run| !std::mem::replace(&mut run.kept, true))
    }

    pub fn label(&self, run: u32) -> Option<&stored::RunLabel> {
        self.entry(run).ok().map(|run| &run.label)
    }

    /// Labels the present run. Returns whether that is new.
    pub fn set_label(&mut self, label: stored::RunLabel) -> bool {
        self.runs.last_mut().is_some_and(|run| std::mem::replace(&mut run.label, label) != run.label)
    }

    /// Notes that the present run, as far as it goes now, comes from another room.
    pub fn mark_imported(&mut self) {
        if let (Some(run), Some(segment)) = (self.runs.last_mut(), self.segments.last()) {
            run.imported = Some(Imported { end: (segment.last_tick, segment.records.end), known_up_to: 0 });
        }
    }

    /// The highest player's id at a position that is sure to be the id of this room's participant.
    pub fn known_players_at(&self, position: LogPosition) -> u32 {
        let imported = self.entry(position.run).ok().and_then(|run| run.imported);
        imported.filter(|it| (position.tick, position.record) <= it.end).map_or(u32::MAX, |it| it.known_up_to)
    }

    /// Whether any of the way to a position has players who need not be this room's participants.
    pub fn has_imports_before(&self, position: LogPosition) -> bool {
        self.ancestry(position).any(|end| self.entry(end.run).is_ok_and(|run| run.imported.is_some()))
    }

    pub fn add_segment(&mut self, segment: Segment) {
        if let Some(run) = self.runs.last_mut() {
            run.last_tick = segment.last_tick;
            run.start.get_or_insert(segment.records.start);
        }
        self.segments.push(segment);
    }

    /// Starts a run, which needs a segment next. Returns the records to forget if the last run turned out empty.
    pub fn begin_run(&mut self, mut from: Option<LogPosition>, scenario_name: &str, seed: u64) -> Option<Range<u64>> {
        let id = self.run() + 1;
        self.unsaved.extend(self.runs.last().map(|left| left.id));
        let mut forgotten = None;
        if let (Some(left), Some(segment)) = (self.runs.last_mut(), self.segments.last())
            && left.from.is_some_and(|start| start.tick == segment.last_tick)
            && !left.changes
            && !self.bookmarks.iter().any(|bookmark| bookmark.position.run == left.id)
            && self.segments.iter().rev().take_while(|other| other.run == left.id).count() == 1
        {
            left.empty = true;
            from = from.and_then(|position| if position.run == left.id { left.from } else { Some(position) });
            forgotten = self.segments.pop().map(|segment| segment.records);
        }
        let scenario_name = scenario_name.into();
        self.runs.push(Run {
            id,
            from,
            scenario_name,
            seed,
            last_tick: 0,
            empty: false,
            changes: false,
            start: None,
            kept: false,
            imported: None,
            label: stored::RunLabel::default(),
        });
        forgotten
    }

    fn entry(&self, run: u32) -> Result<&Run, Problem> {
        self.runs
            .binary_search_by_key(&run, |entry| entry.id)
            .map(|at| &self.runs[at])
            .map_err(|_| Problem::not_found(msg::no_such_run(run)))
    }

    /// Where a run's segments are in the list.
    fn places_of(&self, run: u32) -> Range<usize> {
        self.segments.partition_point(|it| it.run < run)..self.segments.partition_point(|it| it.run <= run)
    }

    /// The segments of a run up to a position, newest first, each cut off there.
    fn segments_until(&self, end: LogPosition) -> impl Iterator<Item = Segment> {
        self.segments[self.places_of(end.run)].iter().rev().filter_map(move |segment| segment.until(end))
    }

    /// A position, and then the one that each run before it began from.
    fn ancestry(&self, position: LogPosition) -> impl Iterator<Item = LogPosition> {
        std::iter::successors(Some(position), |end| self.entry(end.run).ok()?.from)
    }

    /// The position after all of a tick's commands: of the present run, and its last tick, unless they are given.
    pub fn after(&self, run: Option<u32>, tick: Option<u64>) -> Result<LogPosition, Problem> {
        let entry = self.entry(run.unwrap_or(self.run()))?;
        Ok(LogPosition { tick: tick.unwrap_or(entry.last_tick), ..LogPosition::end_of(entry.id) })
    }

    /// What must be replayed to reach a position: one segment, cut off there. It may be of an earlier run, whose past
    /// the position's run shares.
    pub fn locate(&self, asked: LogPosition) -> Result<Segment, Problem> {
        let last = self.entry(asked.run)?.last_tick;
        let mut position = asked;
        while let Some(run) = self.entry(position.run).ok().filter(|_| asked.tick <= last) {
            let mut own = self.segments_until(position);
            match (own.find(|segment| segment.last_tick == position.tick), run.from) {
                (Some(segment), _) => return Ok(segment),
                (None, Some(from)) if position.tick < from.tick || run.empty => {
                    position = LogPosition { tick: position.tick, ..from }
                }
                (None, _) => break,
            }
        }
        let LogPosition { run, tick, .. } = asked;
        let first = self.first_tick(run);
        Err(Problem::conflict(msg::tick_not_on_record(run, tick, first, last)))
    }

    pub fn lineage(&self, position: LogPosition) -> Lineage {
        Lineage(self.ancestry(position).collect())
    }

    /// The unbroken row of segments that leads to a position, newest first, each cut off where it stops counting.
    pub fn chain(&self, position: LogPosition) -> Vec<Segment> {
        let mut chain: Vec<Segment> = Vec::new();
        for end in self.ancestry(position) {
            let Ok(run) = self.entry(end.run) else { break };
            let mut reached = end.tick.min(run.last_tick);
            for segment in self.segments_until(end) {
                let adjoins = |later: &Segment| later.run != end.run || later.records.start == segment.records.end;
                if segment.last_tick < reached || !chain.last().is_none_or(adjoins) {
                    return chain;
                }
                reached = segment.first_tick;
                chain.push(segment);
            }
            // If retention has taken the start of this run, the run before does not lead to what is left.
            if !run.empty && chain.last().map(|earliest| earliest.records.start) != run.start {
                break;
            }
        }
        chain
    }

    fn first_tick(&self, run: u32) -> u64 {
        let last_tick = self.entry(run).map_or(0, |entry| entry.last_tick);
        self.chain(LogPosition::end_of(run)).last().map_or(last_tick, |segment| segment.first_tick)
    }

    pub fn describe(&self, run: u32) -> Result<api::Run, Problem> {
        let entry = self.entry(run)?;
        Ok(api::Run {
            run,
            from: entry.from.map(LogPosition::moment),
            scenario_name: entry.scenario_name.clone(),
            title: entry.label.title.clone(),
            began: entry.label.began,
            seed: entry.seed,
            first_tick: self.first_tick(run),
            last_tick: entry.last_tick,
            current: run == self.run(),
            changes: entry.changes,
        })
    }

    pub fn runs(&self) -> Vec<api::Run> {
        self.runs.iter().filter_map(|run| self.describe(run.id).ok()).collect()
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.bookmarks
    }

    pub fn bookmark(&self, field: &str, id: u32) -> Result<&Bookmark, Problem> {
        let unknown = || Problem::not_found(msg::no_such_bookmark(field, id));
        self.bookmarks.iter().find(|bookmark| bookmark.id == id).ok_or_else(unknown)
    }

    pub fn add_bookmark(&mut self, name: String, position: LogPosition) -> Result<Bookmark, Problem> {
        if self.bookmarks.len() >= BOOKMARKS {
            return Err(Problem::conflict(msg::too_many_bookmarks(BOOKMARKS)));
        }
        let position = self.locate(position)?.end();
        self.next_bookmark += 1;
        let bookmark = Bookmark { id: self.next_bookmark, name, position };
        self.bookmarks.push(bookmark.clone());
        Ok(bookmark)
    }

    /// Adds a bookmark that a recording has brought into the present run. One that this room has already, by its name,
    /// tick, seed and scenario, is not doubled. If the recording `is_own`, its id tells which it is, and it moves here.
    pub fn import_bookmark(&mut self, Bookmark { id, name, position }: Bookmark, is_own: bool) -> Result<(), Problem> {
        let kind = |at: LogPosition| self.entry(at.run).ok().map(|run| (at.tick, run.seed, &run.scenario_name));
        let is_same = |it: &Bookmark| {
            (it.id == id || !is_own)
                && it.name == name
                && it.position.run != position.run
                && kind(it.position) == kind(position)
        };
        match self.bookmarks.iter().position(is_same) {
            Some(at) if is_own => self.bookmarks[at].position = self.locate(position)?.end(),
            Some(_) => {}
            None => _ = self.add_bookmark(name, position)?,
        }
        Ok(())
    }

    pub fn remove_bookmark(&mut self, id: u32) -> Result<(), Problem> {
        self.bookmark("id", id)?;
        self.bookmarks.retain(|bookmark| bookmark.id != id);
        Ok(())
    }
}

impl From<stored::LogPosition> for LogPosition {
    fn from(stored::LogPosition { run, tick, record }: stored::LogPosition) -> Self {
        Self { run, tick, record }
    }
}

impl From<LogPosition> for stored::LogPosition {
    fn from(LogPosition { run, tick, record }: LogPosition) -> Self {
        Self { run, tick, record }
    }
}

impl From<stored::Bookmark> for Bookmark {
    fn from(stored::Bookmark { id, name, position }: stored::Bookmark) -> Self {
        Self { id, name, position: position.into() }
    }
}

/// Storing.
impl Catalog {
    pub fn open(stored: &Stored) -> Result<Self, StorageError> {
        let stored::Bookmarks { bookmarks, next_bookmark } = stored::Bookmarks::read(stored)?;
        let bookmarks = bookmarks.into_iter().map(Bookmark::from).collect();
        let mut catalog = Self { bookmarks, next_bookmark, ..Self::default() };
        let mut runs = stored::Run::read_all(stored)?;
        runs.sort_by_key(|run| run.id);
        for run in runs {
            let stored::Run {
                id,
                from,
                scenario_name,
                seed,
                last_tick,
                empty,
                changes,
                start,
                kept,
                imported,
                segments,
                label,
            } = run;
            let from = from.map(LogPosition::from);
            catalog.runs.push(Run {
                id,
                from,
                scenario_name,
                seed,
                last_tick,
                empty,
                changes,
                start,
                kept,
                imported,
                label,
            });
            catalog.segments.extend(segments.into_iter().map(|segment| {
                let stored::Segment { run, records, ticks, checkpoint_bytes, log_bytes, boids, engine, seed } = segment;
                let [first_tick, last_tick] = ticks;
                let records = records[0]..records[1];
                Segment { run, records, first_tick, last_tick, checkpoint_bytes, log_bytes, boids, engine, seed }
            }));
        }
        Ok(catalog)
    }

    /// The writes that save what has changed since the last call.
    pub fn take_writes(&mut self) -> Vec<Write> {
        self.unsaved.insert(self.run());
        let write = |id| self.entry(id).map_or_else(|_| stored::Run::erase(id), |run| self.stored(run).write_as(id));
        let mut writes = Vec::from_iter(self.unsaved.iter().copied().map(write));
        self.unsaved.clear();
        let bookmarks = self.bookmarks.iter().map(Bookmark::stored).collect();
        writes.push(stored::Bookmarks { bookmarks, next_bookmark: self.next_bookmark }.write());
        writes
    }

    fn stored(&self, run: &Run) -> stored::Run {
        let segments = self.segments[self.places_of(run.id)].iter().map(|segment| {
            let &Segment { run, checkpoint_bytes, log_bytes, boids, engine, seed, .. } = segment;
            let records = [segment.records.start, segment.records.end];
            let ticks = [segment.first_tick, segment.last_tick];
            stored::Segment { run, records, ticks, checkpoint_bytes, log_bytes, boids, engine, seed }
        });
        let &Run { id, from, seed, last_tick, empty, changes, start, kept, imported, .. } = run;
        let (from, scenario_name, segments) = (from.map(Into::into), run.scenario_name.clone(), segments.collect());
        stored::Run {
            id,
            from,
            scenario_name,
            seed,
            last_tick,
            empty,
            changes,
            start,
            kept,
            imported,
            segments,
            label: run.label.clone(),
        }
    }
}
