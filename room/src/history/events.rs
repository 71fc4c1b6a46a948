//! Who did what, in words: for the timeline, the captions and the table of metrics.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use flockd_protocol::api::{Event, EventAuthor, Participant};
use flockd_protocol::{AnyCommand, Command, RoomCommand};
use flockd_scenario::Scenario;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;
use flockd_sim::World;
use serde_json::Value;

use super::catalog::{Lineage, LogPosition};
use crate::commands::rights::edits;
use crate::people::guests::{Author, IDLE};
use crate::storage::journal::Journal;
use crate::storage::migrate::author_of;
use crate::storage::stored::Slot;
use crate::storage::{StorageError, Stored, stored};
use crate::{Time, messages as msg};

/// Events of each [`Group`] on a timeline.
const SHOWN: usize = 500;

/// Events that push out only one another, so that a class dragging food does not push out the changes that matter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Host,
    /// Guests moving food, painting, and entering or leaving a game.
    Frequent,
    OtherGuests,
}

impl Group {
    fn of(event: &Event) -> Self {
        match (event.by, &event.kind[..]) {
            (EventAuthor::Host, _) => Self::Host,
            (_, "move_food" | "paint" | "play" | "leave") => Self::Frequent,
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
        // The position just after it.
        let record = self.event.record.map_or(0, |record| record + 1);
        lineage.contains(LogPosition { run: self.run, tick: self.event.tick, record })
    }
}

/// An event that its author may still be going on with.
struct Drag {
    id: u64,
    moved: Time,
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
    let Event { tick, record, by, who, color, kind, what, action, inherited } = event.clone();
    let by = serde_json::json!(by).as_str().map(String::from);
    stored::Event { id, run, tick, record, by, who, color, kind, what, action, inherited }
}

pub fn from_stored(event: stored::Event) -> Event {
    let by = author_of(&event);
    let stored::Event { tick, record, who, color, kind, what, action, inherited, .. } = event;
    Event { tick, record, by, who, color, kind, what, action, inherited }
}

/// The event of a command that has applied, if it is one that people are told of. `record` is its number in the log.
pub fn event_of(
    command: &AnyCommand,
    author: Author,
    participant: Option<&Participant>,
    world: &World,
    record: Option<u64>,
) -> Option<Event> {
    let action = match command {
        AnyCommand::World(command) => describe(command, world)?,
        AnyCommand::Room(command) => describe_room_command(command)?,
    };
    let (by, who) = match (author, participant) {
        (_, Some(participant)) => (EventAuthor::Participant, participant.name.clone()),
        (Author::Host, None) => (EventAuthor::Host, msg::the_host().to_string()),
        (_, None) => (EventAuthor::Guest, msg::a_guest().to_string()),
    };
    let color = participant.map(|participant| participant.color.clone());
    let (what, action) = (action.to_string(), Some(action.coded()));
    Some(Event { tick: world.tick(), record, by, who, color, kind: command.kind(), what, action, inherited: false })
}

impl Events {
    pub fn open(stored: &Stored) -> Result<Self, StorageError> {
        let mut all = stored::Event::read_all(stored)?;
        all.sort_by_key(|event| event.id);
        let mut events = Self::default();
        for event in all {
            events.insert(event.id, event.run, from_stored(event));
        }
        Ok(events)
    }

    /// Returns the id that it has pushed out.
    fn insert(&mut self, id: u64, run: u32, event: Event) -> Option<u64> {
        let group = Group::of(&event);
        self.by_id.insert(id, Entry { run, group, event: event.into() });
        let ids = self.groups.entry(group).or_default();
        ids.push_back(id);
        let is_full = ids.len() > group.limit();
        ids.pop_front_if(|_| is_full).inspect(|oldest| _ = self.by_id.remove(oldest))
    }

    /// Returns its id.
    pub fn add(&mut self, run: u32, event: Event, journal: &mut Journal) -> u64 {
        let id = self.by_id.last_key_value().map_or(0, |(id, _)| id + 1);
        journal.write(to_stored(&event, id, run).write_as(id));
        if let Some(oldest) = self.insert(id, run, event) {
            journal.write(stored::Event::erase(oldest));
        }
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
        now: Time,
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
                let latest = Arc::make_mut(&mut entry.event);
                (latest.what, latest.action) = (event.what, event.action);
                journal.write(to_stored(&entry.event, drag.id, run).write_as(drag.id));
            }
            return;
        }
        self.drags.retain(|_, drag| now - drag.moved < IDLE);
        let id = self.add(run, event, journal);
        self.drags.insert(key, Drag { id, moved: now });
    }

    /// The position just before the event that begins with this record.
    pub fn before(&self, record: u64) -> Option<LogPosition> {
        let entry = self.by_id.values().rfind(|entry| entry.event.record == Some(record))?;
        Some(LogPosition { run: entry.run, tick: entry.event.tick, record })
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
fn describe(command: &Command, world: &World) -> Option<Message> {
    Some(match command {
        Command::MoveFood { .. } | Command::PlaceFood { .. } => msg::moved_food(),
        Command::AddFood { .. } => msg::added_food(),
        Command::RemoveFood { .. } => msg::removed_food(),
        Command::AddObstacle { .. } => msg::added_obstacle(),
        Command::MoveObstacle { .. } => msg::moved_obstacle(),
        Command::RemoveObstacle { .. } => msg::removed_obstacle(),
        Command::AddWall { .. } => msg::added_wall(),
        Command::MoveWall { .. } => msg::moved_wall(),
        Command::RemoveWall { .. } => msg::removed_wall(),
        Command::Paint { field, amount: ..0.0, .. } => msg::erased(field),
        Command::Paint { field, .. } => msg::painted(field),
        Command::SetField { field, .. } => msg::changed_value(field),
        Command::Spawn { species, count, traits: Some(_), .. } => {
            msg::added_boids_with_traits(count.unwrap_or(1), species)
        }
        Command::Spawn { species, count: Some(count @ 2..), .. } => msg::added_boids(count, species),
        Command::Spawn { species, .. } => msg::added_boid(species),
        Command::MoveBoid { id, .. } => msg::moved_boid(id),
        Command::SetVariables { id, .. } => msg::set_variables(id),
        Command::RemoveBoid { id } => msg::removed_boid(id),
        Command::Play { rules: Some(_), .. } => msg::entered_rules(),
        Command::Play { traits, .. } if !traits.is_empty() => msg::released_design(),
        Command::Play { .. } => msg::entered_game(),
        Command::Leave { .. } => msg::left_game(),
        Command::StartRound { .. } => msg::started_round(world.round()?.number),
        Command::EndRound {} => msg::ended_round(world.round()?.number),
        Command::ClearPredators {} => msg::cleared_predators(),
        Command::Set { .. } | Command::Patch { .. } => match &edits(command)[..] {
            [(path, value)] => describe_edit(path, value, world.scenario()),
            _ => msg::changed_scenario(),
        },
        Command::Replace { .. } => msg::changed_scenario(),
        Command::Steer { .. }
        | Command::SteerMany { .. }
        | Command::AddForces { .. }
        | Command::SetVariablesOfMany { .. }
        | Command::SetOwner { .. }
        | Command::RenumberPlayers { .. } => return None,
    })
}

fn describe_room_command(command: &RoomCommand) -> Option<Message> {
    match command {
        RoomCommand::Reset { .. } => Some(msg::reset_world()),
        RoomCommand::Load { scenario, .. } => Some(scenario.as_str().map_or_else(msg::loaded_custom, msg::loaded)),
        RoomCommand::ReleaseFood { .. }
        | RoomCommand::Pause {}
        | RoomCommand::Resume {}
        | RoomCommand::Step { .. }
        | RoomCommand::SetSpeed { .. }
        | RoomCommand::SetPolicy { .. }
        | RoomCommand::Spotlight { .. }
        | RoomCommand::RemoveParticipant { .. }
        | RoomCommand::Readmit { .. } => None,
    }
}

/// What these commands did as a whole, for a step of undo. It names no value, since a drag goes on to others.
pub fn summary_of(commands: &[AnyCommand], world: &World) -> Message {
    let of_run = commands.iter().find_map(|command| match command {
        AnyCommand::Room(command) => describe_room_command(command),
        AnyCommand::World(_) => None,
    });
    let of_only = || match commands {
        [AnyCommand::World(command)] => match &edits(command)[..] {
            [(path, _)] => Some(msg::changed_value(name_of(path, world.scenario()))),
            _ => describe(command, world),
        },
        _ => None,
    };
    of_run.or_else(of_only).unwrap_or_else(msg::changed_scenario)
}

/// What people call the value at a path: its slider's label, or else the telling steps of the path.
pub fn name_of(path: &str, scenario: &Scenario) -> String {
    let usual = scenario.usual_spelling(path);
    let slider = scenario.sliders.iter().find(|slider| slider.path == path || slider.path == usual);
    let steps = usual.split('.').filter(|step| !["species", "behaviors", "parameters"].contains(step));
    slider.map_or_else(|| Vec::from_iter(steps).join(" ").replace('_', " "), |slider| slider.label.clone())
}

fn describe_edit(path: &str, value: &Value, scenario: &Scenario) -> Message {
    let name = name_of(path, scenario);
    match (value.as_f64(), value.as_str()) {
        (Some(number), _) => msg::set_value(name, (number * 1e4).round() / 1e4),
        (_, Some(text)) => msg::set_value(name, excerpt(text)),
        _ => msg::changed_value(name),
    }
}
