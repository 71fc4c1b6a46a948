//! What a room's stored history holds, and what retention takes from it.
//!
//! A room writes to one run at a time and never returns to one, so its log is a row of segments: each a checkpoint
//! and the commands after it. Any tick of a segment is reached by replaying that segment alone.

use std::ops::Range;

use flockd_protocol::Problem;
use flockd_protocol::api::{self, Bookmark, Moment};
use serde::{Deserialize, Serialize};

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
const BOOKMARKS: usize = 50;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    /// Oldest first. The last is the present run.
    runs: Vec<Run>,
    /// Oldest first. The last is being written.
    segments: Vec<Segment>,
    pub bookmarks: Vec<Bookmark>,
    next_bookmark: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Run {
    id: u32,
    from: Option<Moment>,
    scenario_name: String,
    seed: u64,
    last_tick: u64,
    /// Whether it was left just as a rewind made it, and so is no more than `from`.
    empty: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Segment {
    pub run: u32,
    /// Sequence numbers. The first is the checkpoint's.
    pub records: Range<u64>,
    pub first_tick: u64,
    pub last_tick: u64,
    pub checkpoint_bytes: u64,
    pub log_bytes: u64,
    pub boids: u64,
    pub engine: u32,
}

/// The runs whose past a run shares, itself first, each with the last tick that it shares.
pub struct Lineage(Vec<Moment>);

impl Lineage {
    pub fn contains(&self, run: u32, tick: u64) -> bool {
        self.0.iter().any(|piece| piece.run == run && tick <= piece.tick)
    }
}

impl Catalog {
    pub fn run(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.id)
    }

    pub fn open_segment(&self) -> Option<&Segment> {
        self.segments.last()
    }

    /// Notes that the open segment has come to this tick and sequence number, and grown by `bytes`.
    pub fn extend(&mut self, tick: u64, next: u64, bytes: usize) {
        if let (Some(segment), Some(run)) = (self.segments.last_mut(), self.runs.last_mut()) {
            (segment.last_tick, segment.records.end, run.last_tick) = (tick, next, tick);
            segment.log_bytes += bytes as u64;
        }
    }

    pub fn add_segment(&mut self, segment: Segment) {
        self.runs.last_mut().into_iter().for_each(|run| run.last_tick = segment.last_tick);
        self.segments.push(segment);
    }

    /// Starts a run, which needs a segment next. Gives the records to forget if the last run turned out empty.
    pub fn begin_run(&mut self, mut from: Option<Moment>, scenario_name: &str, seed: u64) -> Option<Range<u64>> {
        let (id, mut forgotten) = (self.run() + 1, None);
        if let (Some(left), Some(segment)) = (self.runs.last_mut(), self.segments.last())
            && left.from.is_some_and(|start| start.tick == segment.last_tick)
            && segment.records.end - segment.records.start == 1
            && !self.bookmarks.iter().any(|bookmark| bookmark.moment.run == left.id)
            && self.segments.iter().filter(|other| other.run == left.id).count() == 1
        {
            left.empty = true;
            from = from.and_then(|moment| if moment.run == left.id { left.from } else { Some(moment) });
            forgotten = self.segments.pop().map(|segment| segment.records);
        }
        self.runs.push(Run { id, from, scenario_name: scenario_name.into(), seed, last_tick: 0, empty: false });
        forgotten
    }

    fn entry(&self, run: u32) -> Result<&Run, Problem> {
        self.runs.iter().find(|entry| entry.id == run).ok_or_else(|| {
            Problem::not_found(format!("run: there is no run {run}, or no longer. `runs` lists those that are kept."))
        })
    }

    /// The moment that a request means: of the present run, and its last tick, unless they are given.
    pub fn moment(&self, run: Option<u32>, tick: Option<u64>) -> Result<Moment, Problem> {
        let entry = self.entry(run.unwrap_or(self.run()))?;
        Ok(Moment { run: entry.id, tick: tick.unwrap_or(entry.last_tick) })
    }

    /// The segment that holds a moment. Its run may be an earlier one, whose past the moment's run shares.
    pub fn locate(&self, Moment { run, tick }: Moment) -> Result<&Segment, Problem> {
        let asked = self.entry(run)?;
        let mut entry = Some(asked).filter(|entry| tick <= entry.last_tick);
        while let Some(Run { id, from, empty, .. }) = entry {
            let holds =
                |segment: &&Segment| segment.run == *id && (segment.first_tick..=segment.last_tick).contains(&tick);
            if let Some(segment) = self.segments.iter().rfind(holds) {
                return Ok(segment);
            }
            entry = from.filter(|from| tick < from.tick || *empty).and_then(|from| self.entry(from.run).ok());
        }
        let (first, last) = (self.first_tick(run), asked.last_tick);
        Err(Problem::conflict(format!("tick: run {run} has no tick {tick} on record. Give {first} to {last}.")))
    }

    pub fn lineage(&self, run: u32) -> Lineage {
        let parent = |piece: &Moment| self.entry(piece.run).ok()?.from;
        Lineage(std::iter::successors(Some(Moment { run, tick: u64::MAX }), parent).collect())
    }

    /// The unbroken row of segments that ends a run, newest first, each with the last tick that counts.
    pub fn trail(&self, run: u32) -> Vec<(&Segment, u64)> {
        let mut trail: Vec<(&Segment, u64)> = Vec::new();
        for Moment { run, tick: until } in self.lineage(run).0 {
            let Ok(entry) = self.entry(run) else { break };
            let mut reached = until.min(entry.last_tick);
            for segment in self.segments.iter().rev().filter(|it| it.run == run && it.first_tick <= until) {
                let adjoins =
                    |(later, _): &(&Segment, u64)| later.run != run || later.records.start == segment.records.end;
                if segment.last_tick < reached || !trail.last().is_none_or(adjoins) {
                    return trail;
                }
                trail.push((segment, reached));
                reached = segment.first_tick;
            }
            if entry.from.is_some_and(|from| from.tick != reached) {
                break;
            }
        }
        trail
    }

    fn first_tick(&self, run: u32) -> u64 {
        let last_tick = self.entry(run).map_or(0, |entry| entry.last_tick);
        self.trail(run).last().map_or(last_tick, |(segment, _)| segment.first_tick)
    }

    pub fn describe(&self, run: u32) -> Result<api::Run, Problem> {
        let Run { from, scenario_name, seed, last_tick, .. } = self.entry(run)?.clone();
        let mut it = api::Run::default();
        (it.run, it.from, it.scenario_name, it.seed) = (run, from, scenario_name, seed);
        (it.first_tick, it.last_tick, it.current) = (self.first_tick(run), last_tick, run == self.run());
        Ok(it)
    }

    pub fn runs(&self) -> Vec<api::Run> {
        self.runs.iter().filter_map(|run| self.describe(run.id).ok()).collect()
    }

    pub fn add_bookmark(&mut self, name: String, moment: Moment) -> Result<Bookmark, Problem> {
        if self.bookmarks.len() >= BOOKMARKS {
            return Err(Problem::conflict(format!("A room keeps {BOOKMARKS} bookmarks at most. Remove one first.")));
        }
        let moment = Moment { run: self.locate(moment)?.run, ..moment };
        self.next_bookmark += 1;
        let bookmark = Bookmark { id: self.next_bookmark, name, moment };
        self.bookmarks.push(bookmark.clone());
        Ok(bookmark)
    }

    /// Brings the history within `budget` bytes, first by thinning old checkpoints and then by dropping the oldest
    /// segments. Gives the records to forget.
    pub fn retain(&mut self, budget: u64) -> Vec<Range<u64>> {
        let marked: Vec<u64> =
            self.bookmarks.iter().filter_map(|it| Some(self.locate(it.moment).ok()?.records.start)).collect();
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
                (earlier.records.end, earlier.last_tick) = (later.records.end, later.last_tick);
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
    (earlier.run, earlier.engine, earlier.records.end) == (later.run, later.engine, later.records.start)
        && ticks <= THINNED_TICKS
        && ticks * later.boids.max(earlier.boids) <= THINNED_UPDATES
        && later.records.end - earlier.records.start <= THINNED_RECORDS
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: u64 = 256 << 20;

    /// Runs on for `count` checkpoints of half a minute each.
    fn run_on(catalog: &mut Catalog, count: u64, boids: u64) {
        for _ in 0..count {
            let (tick, next) = catalog.open_segment().map_or((0, 0), |it| (it.last_tick, it.records.end));
            let (run, records, checkpoint_bytes) = (catalog.run(), next..next + 1, 25 * boids + 5_000);
            let segment = Segment {
                run,
                records,
                first_tick: tick,
                last_tick: tick,
                checkpoint_bytes,
                log_bytes: 0,
                boids,
                engine: 1,
            };
            catalog.add_segment(segment);
            catalog.retain(BUDGET);
            catalog.extend(tick + 1_800, next + 3, 200);
        }
    }

    fn bytes(catalog: &Catalog) -> u64 {
        catalog.segments.iter().map(|it| it.checkpoint_bytes + it.log_bytes).sum()
    }

    #[test]
    fn a_room_left_running_keeps_a_dense_hour_a_thinned_day_and_its_bookmarks() {
        let mut catalog = Catalog::default();
        catalog.begin_run(None, "meadow", 1);
        run_on(&mut catalog, 3, 400);
        let marked = catalog.add_bookmark("early".into(), Moment { run: 1, tick: 2_000 }).unwrap().moment;
        // Past 5,150 checkpoints, which is under two days, it drops as fast as it adds.
        run_on(&mut catalog, 6_000, 400);
        let (settled, run) = (bytes(&catalog), catalog.describe(1).unwrap());
        run_on(&mut catalog, 500, 400);
        assert!(catalog.segments.len() <= SEGMENTS + 1 && bytes(&catalog) <= settled + 50_000 && settled < 10 << 20);
        assert!(run.last_tick - run.first_tick > 24 * 216_000);
        let hour_ago =
            catalog.locate(Moment { run: 1, tick: catalog.moment(None, None).unwrap().tick - 216_000 }).unwrap();
        assert_eq!(hour_ago.last_tick - hour_ago.first_tick, 1_800);
        assert_eq!(catalog.locate(marked).unwrap().first_tick, 1_800);
        assert_eq!(catalog.locate(Moment { run: 1, tick: 100_000 }).unwrap_err().status, 409);
    }

    #[test]
    fn a_million_boids_stay_within_the_budget() {
        let mut catalog = Catalog::default();
        catalog.begin_run(None, "million", 1);
        run_on(&mut catalog, 100, 1_000_000);
        assert!((BUDGET / 2..=BUDGET).contains(&bytes(&catalog)));
    }
}
