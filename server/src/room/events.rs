//! Who did what, in words: for the timeline, the captions and the table of metrics.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use flockd_protocol::Command;
use flockd_protocol::api::{Event, Participant};
use flockd_protocol::input::excerpt;
use flockd_sim::World;

use super::catalog::{Lineage, Place};
use super::class::{Author, IDLE};
use super::journal::Journal;
use super::rights::edits;
use super::stored::{self, Slot};
use crate::store::{StoreError, Stored};

const HOST: &str = "The host";
/// Events of each [`Group`] on a timeline.
const SHOWN: usize = 500;

/// Events that push out only one another, so that a class dragging food does not bury the changes that matter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Host,
    /// Guests moving food, and entering or leaving a game.
    Frequent,
    OtherGuests,
}

impl Group {
    fn of(event: &Event) -> Self {
        match (&event.who[..], &event.kind[..]) {
            (HOST, _) => Self::Host,
            (_, "move_food" | "play" | "leave") => Self::Frequent,
            _ => Self::OtherGuests,
        }
    }

    /// How many a room keeps.
    fn limit(self) -> usize {
        match self {
            Self::Host => 5_000,
            Self::Frequent => 1_000,
            Self::OtherGuests => 20_000,
        }
    }
}

struct Entry {
    run: u32,
    group: Group,
    event: Arc<Event>,
}

impl Entry {
    fn is_in(&self, lineage: &Lineage) -> bool {
        // The place just after it.
        let record = self.event.record.map_or(0, |record| record + 1);
        lineage.contains(Place { run: self.run, tick: self.event.tick, record })
    }
}

/// An event that its author may still be going on with.
struct Drag {
    id: u64,
    moved: Instant,
}

#[derive(Default)]
pub struct Events {
    by_id: BTreeMap<u64, Entry>,
    /// Ids, oldest first.
    groups: HashMap<Group, VecDeque<u64>>,
    /// By who it is, the command's `type`, and what it acts on.
    drags: HashMap<(Author, String, String), Drag>,
}

/// An event as it is stored, and as a recording's notes hold it.
pub fn to_stored(event: &Event, id: u64, run: u32) -> stored::Event {
    let Event { tick, record, who, color, kind, what, inherited, .. } = event.clone();
    stored::Event { id, run, tick, record, who, color, kind, what, inherited }
}

pub fn from_stored(stored: stored::Event) -> Event {
    let mut event = Event::default();
    stored::Event {
        tick: event.tick,
        record: event.record,
        who: event.who,
        color: event.color,
        kind: event.kind,
        what: event.what,
        inherited: event.inherited,
        ..
    } = stored;
    event
}

/// The event of a command that has applied. Commands that leave the world alone make none.
pub fn event_of(command: &Command, author: Author, participant: Option<&Participant>, world: &World) -> Option<Event> {
    let mut event = Event::default();
    event.what = in_words(command, world)?;
    event.tick = world.tick();
    event.kind = command.kind();
    event.who = participant.map_or(if author == Author::Host { HOST } else { "A guest" }, |it| &it.name).into();
    event.color = participant.map(|it| it.color.clone());
    Some(event)
}

impl Events {
    pub fn open(stored: &Stored) -> Result<Self, StoreError> {
        let mut all = stored::Event::read_all(stored)?;
        all.sort_by_key(|event| event.id);
        let mut events = Self::default();
        for event in all {
            events.insert(event.id, event.run, from_stored(event));
        }
        Ok(events)
    }

    /// Gives the id that it has pushed out.
    fn insert(&mut self, id: u64, run: u32, event: Event) -> Option<u64> {
        let group = Group::of(&event);
        self.by_id.insert(id, Entry { run, group, event: event.into() });
        let ids = self.groups.entry(group).or_default();
        ids.push_back(id);
        let is_full = ids.len() > group.limit();
        ids.pop_front_if(|_| is_full).inspect(|oldest| _ = self.by_id.remove(oldest))
    }

    /// Gives its id.
    pub fn add(&mut self, run: u32, event: Event, journal: &mut Journal) -> u64 {
        let id = self.by_id.last_key_value().map_or(0, |(id, _)| id + 1);
        journal.write(to_stored(&event, id, run).write_as(id));
        self.insert(id, run, event).into_iter().for_each(|oldest| journal.write(stored::Event::erase(oldest)));
        id
    }

    /// Adds the event of a command, unless that is one more step of a drag.
    pub fn note(
        &mut self,
        run: u32,
        author: Author,
        dragged: Option<String>,
        event: Event,
        journal: &mut Journal,
        now: Instant,
    ) {
        let Some(key) = dragged.map(|subject| (author, event.kind.clone(), subject)) else {
            self.add(run, event, journal);
            return;
        };
        if let Some(drag) = self.drags.get_mut(&key).filter(|drag| now - drag.moved < IDLE)
            && let Some(entry) = self.by_id.get_mut(&drag.id).filter(|entry| entry.run == run)
        {
            drag.moved = now;
            if entry.event.what != event.what {
                Arc::make_mut(&mut entry.event).what = event.what;
                journal.write(to_stored(&entry.event, drag.id, run).write_as(drag.id));
            }
            return;
        }
        self.drags.retain(|_, drag| now - drag.moved < IDLE);
        let id = self.add(run, event, journal);
        self.drags.insert(key, Drag { id, moved: now });
    }

    /// The place just before the event that begins with this record.
    pub fn before(&self, record: u64) -> Option<Place> {
        let entry = self.by_id.values().rfind(|entry| entry.event.record == Some(record))?;
        Some(Place { run: entry.run, tick: entry.event.tick, record })
    }

    /// All that are kept of a past, oldest first.
    pub fn within(&self, lineage: &Lineage) -> impl DoubleEndedIterator<Item = &Arc<Event>> {
        self.by_id.values().filter(|entry| entry.is_in(lineage)).map(|entry| &entry.event)
    }

    /// Those that a timeline shows, after a tick if one is given.
    pub fn shown(&self, lineage: &Lineage, since: Option<u64>) -> Vec<Event> {
        let mut counts = HashMap::<Group, usize>::new();
        let latest = self.by_id.values().rev().filter(|entry| Some(entry.event.tick) > since && entry.is_in(lineage));
        let latest = latest.filter(|entry| *counts.entry(entry.group).and_modify(|it| *it += 1).or_default() < SHOWN);
        let mut shown: Vec<_> = latest.map(|entry| Event::clone(&entry.event)).collect();
        shown.reverse();
        shown
    }
}

/// What a command did, to follow a name.
fn in_words(command: &Command, world: &World) -> Option<String> {
    Some(match command {
        Command::MoveFood { .. } => "moved the food".into(),
        Command::AddFood { .. } => "added food".into(),
        Command::RemoveFood { .. } => "removed a food".into(),
        Command::AddObstacle { .. } => "added an obstacle".into(),
        Command::MoveObstacle { .. } => "moved an obstacle".into(),
        Command::RemoveObstacle { .. } => "removed an obstacle".into(),
        Command::AddWall { .. } => "added a wall".into(),
        Command::MoveWall { .. } => "moved a wall".into(),
        Command::RemoveWall { .. } => "removed a wall".into(),
        Command::Spawn { species, count: Some(count @ 2..), .. } => format!("added {count} x {species}"),
        Command::Spawn { species, .. } => format!("added one {species}"),
        Command::SpawnWithTraits(spawn) => {
            format!("added {} x {} with chosen traits", spawn.count.unwrap_or(1), spawn.species)
        }
        Command::Play { traits, .. } if !traits.is_empty() => "released a design".into(),
        Command::Play { .. } => "entered the game".into(),
        Command::Leave { .. } => "left the game".into(),
        Command::StartRound { .. } => format!("started round {}", world.round()?.number),
        Command::EndRound {} => format!("ended round {}", world.round()?.number),
        Command::MoveBoid { id, .. } => format!("moved boid {id}"),
        Command::RemoveBoid { id } => format!("removed boid {id}"),
        Command::ClearPredators {} => "cleared the guests' predators".into(),
        Command::Reset { .. } => "reset the world".into(),
        Command::Load { scenario, .. } => format!("loaded {}", scenario.as_str().unwrap_or("a scenario")),
        Command::Set { .. } | Command::Patch { .. } => match &edits(command)[..] {
            [(path, value)] => {
                let usual = world.scenario().usual_spelling(path);
                let slider = world.scenario().sliders.iter().find(|slider| [path, &usual].contains(&&slider.path));
                let steps = usual.split('.').filter(|step| !["species", "behaviors", "parameters"].contains(step));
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
