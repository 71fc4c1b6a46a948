//! What a room's stored history holds, and what retention takes from it.
//!
//! A room writes to one run at a time and never returns to one, so its log is a row of segments: each a checkpoint
//! and the commands after it. Any tick of a segment is reached by replaying that segment alone.

use std::ops::Range;

use flockd_protocol::Problem;
use flockd_protocol::api::{self, Moment};

use super::stored;

/// Segments that a room keeps, bookmarked ones aside.
const SEGMENTS: usize = 400;
/// The latest segments, which are never thinned: over an hour at full speed.
const DENSE: usize = 150;
/// Thinning leaves checkpoints at most this many ticks apart: ten minutes.
const THINNED_TICKS: u64 = 36_000;
/// And at most this many boid updates apart: some ten seconds of work.
const THINNED_UPDATES: u64 = 100_000_000;
/// And at most this many records apart.
const THINNED_RECORDS: u64 = 20_000;
/// Runs that are remembered though they have nothing of their own, as scrubbing leaves them.
const EMPTY_RUNS: usize = 20;
pub const BOOKMARKS: usize = 50;

/// A moment: the world of a run at a tick, with the records before `record`. Many records can share a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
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
}

struct Run {
    id: u32,
    from: Option<Place>,
    scenario_name: String,
    seed: u64,
    last_tick: u64,
    /// Whether it was left just as a rewind made it, and so is no more than `from`.
    empty: bool,
    /// Whether a command has changed its world.
    changes: bool,
    /// The number of its first record.
    start: Option<u64>,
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
    pub place: Place,
}

/// The past of a place: for its own run and each one before, the place at which that run ends for it.
pub struct Lineage(Vec<Place>);

impl Place {
    /// The end of a run, wherever that is.
    pub fn end_of(run: u32) -> Self {
        Self { run, tick: u64::MAX, record: u64::MAX }
    }

    fn moment(self) -> Moment {
        Moment { run: self.run, tick: self.tick }
    }
}

impl Lineage {
    pub fn contains(&self, place: Place) -> bool {
        self.0.iter().any(|end| end.run == place.run && (place.tick, place.record) <= (end.tick, end.record))
    }
}

impl Segment {
    /// Whether a replay of this comes to the checkpoint of `later`, which is then not needed.
    pub fn leads_to(&self, later: &Self) -> bool {
        (self.engine, self.seed) == (later.engine, later.seed)
    }

    /// The part of it that comes before `end`.
    fn until(&self, end: Place) -> Option<Self> {
        (self.run == end.run && self.first_tick <= end.tick && self.records.start < end.record).then(|| Self {
            records: self.records.start..self.records.end.min(end.record),
            last_tick: self.last_tick.min(end.tick),
            ..*self
        })
    }

    /// The place at which it ends.
    pub fn end(&self) -> Place {
        Place { run: self.run, tick: self.last_tick, record: self.records.end }
    }
}

impl Bookmark {
    pub fn stored(&self) -> stored::Bookmark {
        stored::Bookmark { id: self.id, name: self.name.clone(), place: self.place.into() }
    }

    pub fn describe(&self) -> api::Bookmark {
        api::Bookmark { id: self.id, name: self.name.clone(), moment: self.place.moment() }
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
        self.runs.last_mut().into_iter().for_each(|run| run.changes = true);
    }

    pub fn add_segment(&mut self, segment: Segment) {
        if let Some(run) = self.runs.last_mut() {
            run.last_tick = segment.last_tick;
            run.start.get_or_insert(segment.records.start);
        }
        self.segments.push(segment);
    }

    /// Starts a run, which needs a segment next. Gives the records to forget if the last run turned out empty.
    pub fn begin_run(&mut self, mut from: Option<Place>, scenario_name: &str, seed: u64) -> Option<Range<u64>> {
        let id = self.run() + 1;
        let mut forgotten = None;
        if let (Some(left), Some(segment)) = (self.runs.last_mut(), self.segments.last())
            && left.from.is_some_and(|start| start.tick == segment.last_tick)
            && !left.changes
            && !self.bookmarks.iter().any(|bookmark| bookmark.place.run == left.id)
            && self.segments.iter().filter(|other| other.run == left.id).count() == 1
        {
            left.empty = true;
            from = from.and_then(|place| if place.run == left.id { left.from } else { Some(place) });
            forgotten = self.segments.pop().map(|segment| segment.records);
        }
        let scenario_name = scenario_name.into();
        self.runs.push(Run { id, from, scenario_name, seed, last_tick: 0, empty: false, changes: false, start: None });
        forgotten
    }

    fn entry(&self, run: u32) -> Result<&Run, Problem> {
        self.runs.iter().find(|entry| entry.id == run).ok_or_else(|| {
            Problem::not_found(format!("run: there is no run {run}, or no longer. `runs` lists those that are kept."))
        })
    }

    /// The place after all of a tick's commands: of the present run, and its last tick, unless they are given.
    pub fn after(&self, run: Option<u32>, tick: Option<u64>) -> Result<Place, Problem> {
        let entry = self.entry(run.unwrap_or(self.run()))?;
        Ok(Place { tick: tick.unwrap_or(entry.last_tick), ..Place::end_of(entry.id) })
    }

    /// What must be replayed to reach a place: one segment, cut off there. It may be of an earlier run, whose past
    /// the place's run shares.
    pub fn locate(&self, asked: Place) -> Result<Segment, Problem> {
        let last = self.entry(asked.run)?.last_tick;
        let mut place = asked;
        while let Some(run) = self.entry(place.run).ok().filter(|_| asked.tick <= last) {
            let mut own = self.segments.iter().rev().filter_map(|segment| segment.until(place));
            match (own.find(|segment| segment.last_tick == place.tick), run.from) {
                (Some(segment), _) => return Ok(segment),
                (None, Some(from)) if place.tick < from.tick || run.empty => place = Place { tick: place.tick, ..from },
                (None, _) => break,
            }
        }
        let Place { run, tick, .. } = asked;
        let first = self.first_tick(run);
        Err(Problem::conflict(format!("tick: run {run} has no tick {tick} on record. Give {first} to {last}.")))
    }

    pub fn lineage(&self, place: Place) -> Lineage {
        Lineage(std::iter::successors(Some(place), |end| self.entry(end.run).ok()?.from).collect())
    }

    /// The unbroken row of segments that leads to a place, newest first, each cut off where it stops counting.
    pub fn trail(&self, place: Place) -> Vec<Segment> {
        let mut trail: Vec<Segment> = Vec::new();
        for end in self.lineage(place).0 {
            let Ok(run) = self.entry(end.run) else { break };
            let mut reached = end.tick.min(run.last_tick);
            for segment in self.segments.iter().rev().filter_map(|segment| segment.until(end)) {
                let adjoins = |later: &Segment| later.run != end.run || later.records.start == segment.records.end;
                if segment.last_tick < reached || !trail.last().is_none_or(adjoins) {
                    return trail;
                }
                reached = segment.first_tick;
                trail.push(segment);
            }
            // If retention has taken the start of this run, the run before does not lead to what is left.
            if !run.empty && trail.last().map(|earliest| earliest.records.start) != run.start {
                break;
            }
        }
        trail
    }

    fn first_tick(&self, run: u32) -> u64 {
        let last_tick = self.entry(run).map_or(0, |entry| entry.last_tick);
        self.trail(Place::end_of(run)).last().map_or(last_tick, |segment| segment.first_tick)
    }

    pub fn describe(&self, run: u32) -> Result<api::Run, Problem> {
        let entry = self.entry(run)?;
        let mut it = api::Run::default();
        it.run = run;
        it.from = entry.from.map(Place::moment);
        it.scenario_name = entry.scenario_name.clone();
        it.seed = entry.seed;
        it.first_tick = self.first_tick(run);
        it.last_tick = entry.last_tick;
        it.current = run == self.run();
        it.changes = entry.changes;
        Ok(it)
    }

    pub fn runs(&self) -> Vec<api::Run> {
        self.runs.iter().filter_map(|run| self.describe(run.id).ok()).collect()
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.bookmarks
    }

    pub fn bookmark(&self, field: &str, id: u32) -> Result<&Bookmark, Problem> {
        let unknown = || Problem::not_found(format!("{field}: there is no bookmark {id}. The timeline lists them."));
        self.bookmarks.iter().find(|bookmark| bookmark.id == id).ok_or_else(unknown)
    }

    pub fn add_bookmark(&mut self, name: String, place: Place) -> Result<Bookmark, Problem> {
        if self.bookmarks.len() >= BOOKMARKS {
            return Err(Problem::conflict(format!("A room keeps {BOOKMARKS} bookmarks at most. Remove one first.")));
        }
        let place = self.locate(place)?.end();
        self.next_bookmark += 1;
        let bookmark = Bookmark { id: self.next_bookmark, name, place };
        self.bookmarks.push(bookmark.clone());
        Ok(bookmark)
    }

    pub fn remove_bookmark(&mut self, id: u32) -> Result<(), Problem> {
        self.bookmark("id", id)?;
        self.bookmarks.retain(|bookmark| bookmark.id != id);
        Ok(())
    }

    /// Brings the history within `budget` bytes, first by thinning old checkpoints and then by dropping the oldest
    /// segments. Gives the records to forget.
    pub fn retain(&mut self, budget: u64) -> Vec<Range<u64>> {
        let marked: Vec<u64> =
            self.bookmarks.iter().filter_map(|it| Some(self.locate(it.place).ok()?.records.start)).collect();
        let free = |segment: &Segment| !marked.contains(&segment.records.start);
        let mut forgotten = Vec::new();
        loop {
            let counted = self.segments.iter().filter(|segment| free(segment));
            let bytes: u64 = counted.clone().map(|segment| segment.checkpoint_bytes + segment.log_bytes).sum();
            if counted.count() <= SEGMENTS && bytes <= budget {
                break;
            }
            let old = &self.segments[..self.segments.len().saturating_sub(DENSE)];
            if let Some(at) = old.windows(2).position(|pair| free(&pair[1]) && can_merge(&pair[0], &pair[1])) {
                let later = self.segments.remove(at + 1);
                let earlier = &mut self.segments[at];
                earlier.records.end = later.records.end;
                earlier.last_tick = later.last_tick;
                earlier.log_bytes += later.log_bytes;
                forgotten.push(later.records.start..later.records.start + 1);
            } else if let Some(at) = self.segments[..self.segments.len() - 1].iter().position(free) {
                forgotten.push(self.segments.remove(at).records);
            } else {
                break;
            }
        }
        let oldest_empty = self.runs.iter().rev().filter(|run| run.empty).nth(EMPTY_RUNS - 1).map_or(0, |run| run.id);
        let has_segments = |id: u32| self.segments.iter().any(|segment| segment.run == id);
        self.runs.retain(|run| match run.from.filter(|_| run.empty) {
            Some(from) => run.id >= oldest_empty && has_segments(from.run),
            None => has_segments(run.id),
        });
        forgotten
    }
}

fn can_merge(earlier: &Segment, later: &Segment) -> bool {
    let ticks = later.last_tick.saturating_sub(earlier.first_tick);
    (earlier.run, earlier.records.end) == (later.run, later.records.start)
        && earlier.leads_to(later)
        && ticks <= THINNED_TICKS
        && ticks * later.boids.max(earlier.boids) <= THINNED_UPDATES
        && later.records.end - earlier.records.start <= THINNED_RECORDS
}

impl From<stored::Place> for Place {
    fn from(stored::Place { run, tick, record }: stored::Place) -> Self {
        Self { run, tick, record }
    }
}

impl From<Place> for stored::Place {
    fn from(Place { run, tick, record }: Place) -> Self {
        Self { run, tick, record }
    }
}

impl From<stored::Bookmark> for Bookmark {
    fn from(stored::Bookmark { id, name, place }: stored::Bookmark) -> Self {
        Self { id, name, place: place.into() }
    }
}

impl From<stored::Catalog> for Catalog {
    fn from(stored: stored::Catalog) -> Self {
        let runs = stored.runs.into_iter().map(|run| {
            let stored::Run { id, from, scenario_name, seed, last_tick, empty, changes, start } = run;
            Run { id, from: from.map(Place::from), scenario_name, seed, last_tick, empty, changes, start }
        });
        let segments = stored.segments.into_iter().map(|segment| {
            let stored::Segment { run, records, ticks, checkpoint_bytes, log_bytes, boids, engine, seed } = segment;
            let [first_tick, last_tick] = ticks;
            let records = records[0]..records[1];
            Segment { run, records, first_tick, last_tick, checkpoint_bytes, log_bytes, boids, engine, seed }
        });
        let bookmarks = stored.bookmarks.into_iter().map(Bookmark::from);
        let next_bookmark = stored.next_bookmark;
        Self { runs: runs.collect(), segments: segments.collect(), bookmarks: bookmarks.collect(), next_bookmark }
    }
}

impl Catalog {
    pub fn stored(&self) -> stored::Catalog {
        let runs = self.runs.iter().map(|run| {
            let &Run { id, from, seed, last_tick, empty, changes, start, .. } = run;
            let scenario_name = run.scenario_name.clone();
            stored::Run { id, from: from.map(Into::into), scenario_name, seed, last_tick, empty, changes, start }
        });
        let segments = self.segments.iter().map(|segment| {
            let &Segment { run, checkpoint_bytes, log_bytes, boids, engine, seed, .. } = segment;
            let records = [segment.records.start, segment.records.end];
            let ticks = [segment.first_tick, segment.last_tick];
            stored::Segment { run, records, ticks, checkpoint_bytes, log_bytes, boids, engine, seed }
        });
        let bookmarks = self.bookmarks.iter().map(Bookmark::stored);
        let next_bookmark = self.next_bookmark;
        stored::Catalog {
            runs: runs.collect(),
            segments: segments.collect(),
            bookmarks: bookmarks.collect(),
            next_bookmark,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: u64 = 256 << 20;

    /// Runs on for `count` checkpoints of half a minute each.
    fn run_on(catalog: &mut Catalog, count: u64, boids: u64) {
        for _ in 0..count {
            let (tick, next) = catalog.open_segment().map_or((0, 0), |it| (it.last_tick, it.records.end));
            let run = catalog.run();
            let records = next..next + 1;
            let checkpoint_bytes = 25 * boids + 5_000;
            let segment = Segment {
                run,
                records,
                first_tick: tick,
                last_tick: tick,
                checkpoint_bytes,
                log_bytes: 0,
                boids,
                engine: 1,
                seed: 1,
            };
            catalog.add_segment(segment);
            catalog.retain(BUDGET);
            catalog.extend(tick + 1_800, next + 3, 200);
        }
    }

    fn at(tick: u64) -> Place {
        Place { tick, ..Place::end_of(1) }
    }

    fn bytes(catalog: &Catalog) -> u64 {
        catalog.segments.iter().map(|it| it.checkpoint_bytes + it.log_bytes).sum()
    }

    #[test]
    fn a_room_left_running_keeps_a_dense_hour_a_thinned_day_and_its_bookmarks() {
        let mut catalog = Catalog::default();
        catalog.begin_run(None, "meadow", 1);
        run_on(&mut catalog, 3, 400);
        let marked = catalog.add_bookmark("early".into(), at(2_000)).unwrap().place;
        // Past 5,150 checkpoints, which is under two days, it drops as fast as it adds.
        run_on(&mut catalog, 6_000, 400);
        let settled = bytes(&catalog);
        let run = catalog.describe(1).unwrap();
        run_on(&mut catalog, 500, 400);
        assert!(catalog.segments.len() <= SEGMENTS + 1 && bytes(&catalog) <= settled + 50_000 && settled < 10 << 20);
        assert!(run.last_tick - run.first_tick > 24 * 216_000);
        let hour_ago = catalog.locate(at(catalog.after(None, None).unwrap().tick - 216_001)).unwrap();
        assert_eq!(hour_ago.last_tick - hour_ago.first_tick, 1_799);
        assert_eq!(catalog.locate(marked).unwrap().first_tick, 1_800);
        assert_eq!(catalog.locate(at(100_000)).unwrap_err().status, 409);
    }

    #[test]
    fn a_million_boids_stay_within_the_budget() {
        let mut catalog = Catalog::default();
        catalog.begin_run(None, "million", 1);
        run_on(&mut catalog, 100, 1_000_000);
        assert!((BUDGET / 2..=BUDGET).contains(&bytes(&catalog)));
    }
}
