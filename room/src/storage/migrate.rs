//! From the named values of earlier database formats to those of today's.

use std::ops::Range;

use flockd_protocol::api::EventAuthor;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::stored::{Slot, parse};
use super::{Stored, Write, stored};
use crate::library::CUSTOM;
use crate::storage::StorageError;

#[derive(Deserialize)]
struct Catalog {
    runs: Vec<Run>,
    segments: Vec<Segment>,
    bookmarks: Vec<Bookmark>,
    next_bookmark: u32,
}

#[derive(Deserialize)]
struct Moment {
    run: u32,
    tick: u64,
}

#[derive(Deserialize)]
struct Run {
    id: u32,
    from: Option<Moment>,
    scenario_name: String,
    seed: u64,
    last_tick: u64,
    empty: bool,
}

#[derive(Deserialize)]
struct Segment {
    run: u32,
    records: Range<u64>,
    first_tick: u64,
    last_tick: u64,
    checkpoint_bytes: u64,
    log_bytes: u64,
    boids: u64,
    engine: u32,
}

#[derive(Deserialize)]
struct Bookmark {
    id: u32,
    name: String,
    #[serde(flatten)]
    moment: Moment,
}

#[derive(Deserialize)]
struct Entry {
    run: u32,
    event: Event,
}

#[derive(Deserialize)]
struct Event {
    tick: u64,
    who: String,
    color: Option<String>,
    kind: String,
    what: String,
}

/// Format 2 has all of this in one value.
#[derive(Serialize, Deserialize)]
struct History {
    runs: Vec<stored::Run>,
    segments: Vec<stored::Segment>,
    bookmarks: Vec<stored::Bookmark>,
    next_bookmark: u32,
}

impl Slot for History {
    const NAME: &str = "history";
}

/// Brings `stored` to today's format, and returns the writes that do the same to the store.
pub fn migrate(stored: &mut Stored) -> Result<Vec<Write>, StorageError> {
    let mut all = Vec::new();
    for step in [from_format_1, from_format_2] {
        let writes = step(stored)?;
        for write in &writes {
            if let Write::Slot(name, Some(value)) = write {
                stored.slots.insert(name.clone(), value.clone());
            }
        }
        all.extend(writes);
    }
    Ok(all)
}

/// Format 2 does not say who changed a run, and gave ids out again once the roster had forgotten them.
fn from_format_2(stored: &mut Stored) -> Result<Vec<Write>, StorageError> {
    let Some(History { mut runs, segments, bookmarks, next_bookmark }) = take(stored, History::NAME)? else {
        return Ok(Vec::new());
    };
    let last_id = stored::Member::read_all(stored)?.iter().map(|member| member.participant.id).max().unwrap_or(0);
    let present = runs.last().map(|run| run.id);
    for segment in segments {
        runs.iter_mut()
            .find(|run| run.id == segment.run)
            .into_iter()
            .zip([segment])
            .for_each(|(run, it)| run.segments.push(it));
    }
    let mut writes = vec![
        Write::Slot(History::NAME.into(), None),
        stored::Bookmarks { bookmarks, next_bookmark }.write(),
        stored::Roster { last_id }.write(),
    ];
    for mut run in runs {
        // The present run's latest commands are not noted in it yet.
        let has_more = Some(run.id) == present && run.segments.last().is_some_and(|it| it.records[1] < stored.next);
        run.kept = run.changes || has_more || run.scenario_name == CUSTOM;
        run.imported = Some(stored::Imported { end: (run.last_tick, stored.next), known_up_to: last_id });
        writes.push(run.write_as(run.id));
    }
    Ok(writes)
}

fn from_format_1(stored: &mut Stored) -> Result<Vec<Write>, StorageError> {
    let Some(catalog) = take::<Catalog>(stored, "catalog")? else { return Ok(Vec::new()) };
    let mut writes = Vec::from(["catalog", "schedule", "events"].map(|name| Write::Slot(name.into(), None)));
    writes.push(catalog.migrated(stored.next).write());
    let batches: Vec<stored::Batch> = take(stored, "schedule")?.unwrap_or_default();
    writes.extend(batches.iter().map(|batch| batch.write_as(batch.id)));
    let entries: Vec<Entry> = take(stored, "events")?.unwrap_or_default();
    for (Entry { run, event: Event { tick, who, color, kind, what } }, id) in entries.into_iter().zip(0..) {
        writes.push(
            stored::Event {
                id,
                run,
                tick,
                record: None,
                who,
                color,
                kind,
                what,
                by: None,
                action: None,
                inherited: false,
            }
            .write_as(id),
        );
    }
    Ok(writes)
}

/// Who did what a stored event tells of. Before format 3, and in recordings of that time, only its text says so.
pub fn author_of(event: &stored::Event) -> EventAuthor {
    match (event.by.as_deref(), &*event.who) {
        (Some("host"), _) | (None, "The host") => EventAuthor::Host,
        (Some("guest"), _) | (None, "A guest") => EventAuthor::Guest,
        _ => EventAuthor::Participant,
    }
}

fn take<T: DeserializeOwned>(stored: &mut Stored, name: &str) -> Result<Option<T>, StorageError> {
    stored.slots.remove(name).map(|text| parse(name, &text)).transpose()
}

impl Catalog {
    /// `next` is the number of the next record. A moment of format 1 came after all of its tick's records.
    fn migrated(self, next: u64) -> History {
        let position = |&Moment { run, tick }: &Moment| stored::LogPosition { run, tick, record: next };
        let segments = self.segments.iter().enumerate().map(|(at, segment)| {
            let run = self.runs.iter().find(|run| run.id == segment.run);
            // Opening a recording overwrote the last tick of the segment before it. The run's own is still right.
            let ends_run = |later: &Segment| later.run != segment.run && later.records.start == segment.records.end;
            let last_of_run = run.filter(|_| self.segments.get(at + 1).is_some_and(ends_run)).map(|run| run.last_tick);
            stored::Segment {
                run: segment.run,
                records: [segment.records.start, segment.records.end],
                ticks: [segment.first_tick, last_of_run.unwrap_or(segment.last_tick)],
                checkpoint_bytes: segment.checkpoint_bytes,
                log_bytes: segment.log_bytes,
                boids: segment.boids,
                engine: segment.engine,
                seed: run.map_or(0, |run| run.seed),
            }
        });
        let runs = self.runs.iter().map(|run| {
            let own = self.segments.iter().filter(|segment| segment.run == run.id);
            // Besides commands, a segment holds its checkpoint, and all but a run's last hold a hash.
            let commands = own.clone().map(|it| (it.records.end - it.records.start) as i64 - 2).sum::<i64>() + 1;
            let is_start = |first: &&Segment| run.from.as_ref().is_none_or(|from| from.tick == first.first_tick);
            stored::Run {
                label: stored::RunLabel::default(),
                id: run.id,
                from: run.from.as_ref().map(position),
                scenario_name: run.scenario_name.clone(),
                seed: run.seed,
                last_tick: run.last_tick,
                empty: run.empty,
                changes: commands > 0 && !run.empty,
                start: own.clone().next().filter(is_start).map(|segment| segment.records.start),
                kept: false,
                imported: None,
                segments: Vec::new(),
            }
        });
        let bookmarks = self.bookmarks.iter().map(|it| stored::Bookmark {
            id: it.id,
            name: it.name.clone(),
            position: position(&it.moment),
        });
        History {
            runs: runs.collect(),
            segments: segments.collect(),
            bookmarks: bookmarks.collect(),
            next_bookmark: self.next_bookmark,
        }
    }
}
