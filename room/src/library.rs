//! The host's own worlds, by name, as all the rooms of a server share them.
//!
//! It is all in memory, so a room reads and writes it without waiting. The driver stores what [`Library::take_unsaved`]
//! returns, and passes in what it has stored with [`Library::insert_stored`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flockd_protocol::Problem;
use flockd_protocol::api::LibraryEntry;
use flockd_scenario::input::{Fault, excerpt, suggest};
use flockd_scenario::message::Message;
use flockd_scenario::{Scenario, built_in, built_in_names, first_free, limits, name_fault};
use flockd_sim::recording::Origin;
use serde_json::Value;

use crate::messages as msg;

/// The name of a scenario that was sent whole.
pub const CUSTOM: &str = "custom";
const WORLDS: usize = 500;
/// The boids, food, obstacles and points of walls that one world may list. Compressed, they fit in a message of NATS.
const LISTED: usize = 20_000;

#[derive(Clone)]
pub struct SavedWorld {
    pub scenario: Arc<Scenario>,
    /// In seconds since 1970.
    pub saved: u64,
}

pub struct Library {
    contents: Mutex<Contents>,
    /// Gives the seconds since 1970.
    pub(crate) calendar: fn() -> u64,
    changed: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Contents {
    /// Each with the number of its last change.
    worlds: BTreeMap<String, (SavedWorld, u64)>,
    changes: u64,
    unsaved: BTreeSet<String>,
    failure: Option<Message>,
}

impl Contents {
    fn set(&mut self, name: &str, world: Option<SavedWorld>) {
        self.changes += 1;
        match world {
            Some(world) => self.worlds.insert(name.into(), (world, self.changes)),
            None => self.worlds.remove(name),
        };
    }
}

/// A title without a number at its end, and short enough to take one.
pub(crate) fn title_stem(title: &str) -> String {
    let stem = title
        .rsplit_once(' ')
        .filter(|(_, last)| last.parse::<usize>().is_ok_and(|it| it <= WORLDS))
        .map_or(title, |(stem, _)| stem);
    stem.chars().take(limits::NAME_LENGTH - 4).collect()
}

impl SavedWorld {
    pub fn entry(&self, name: &str) -> LibraryEntry {
        let Self { scenario, saved } = self;
        LibraryEntry {
            name: name.into(),
            title: scenario.title_or(name),
            description: scenario.description.clone(),
            saved: *saved,
        }
    }
}

impl Library {
    /// `changed` is called whenever there is something to store.
    pub fn new(calendar: fn() -> u64, changed: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { contents: Mutex::default(), calendar, changed: Box::new(changed) })
    }

    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, name: &str) -> Option<SavedWorld> {
        self.lock().worlds.get(name).map(|(world, _)| world.clone())
    }

    /// Like [`Library::get`], with a refusal that suggests a name.
    pub fn find(&self, name: &str) -> Result<SavedWorld, Problem> {
        let unknown =
            || Problem::not_found(msg::no_such_world(excerpt(name), suggest(name, self.lock().worlds.keys())));
        self.get(name).ok_or_else(unknown)
    }

    /// The one that was saved last comes first.
    pub fn list(&self) -> Vec<LibraryEntry> {
        let contents = self.lock();
        let mut all = Vec::from_iter(&contents.worlds);
        all.sort_by_key(|(_, (world, change))| std::cmp::Reverse((world.saved, *change)));
        all.into_iter().map(|(name, (world, _))| world.entry(name)).collect()
    }

    /// The scenario that a request names or holds. A world here goes before a built-in that a later release has named
    /// like it.
    pub fn origin_of(&self, scenario: &Value) -> Result<Origin, Problem> {
        let Value::String(name) = scenario else {
            return Ok(Origin { name: CUSTOM.into(), scenario: Scenario::from_value(scenario.clone())?.into() });
        };
        let scenario = match (self.get(name), Scenario::built_in(name)) {
            (Some(world), _) => world.scenario,
            (None, Err(_)) if !self.lock().worlds.is_empty() => {
                let known =
                    Vec::from_iter(self.lock().worlds.keys().cloned().chain(built_in_names().map(String::from)));
                return Err(Fault::new("", msg::no_such_scenario(excerpt(name), suggest(name, &known))).into());
            }
            (None, built_in) => built_in?.into(),
        };
        Ok(Origin { name: name.clone(), scenario })
    }

    /// Adds a world, or replaces the one of that name.
    pub fn put(&self, name: &str, scenario: Arc<Scenario>) -> Result<SavedWorld, Problem> {
        self.put_in(&mut self.lock(), name, scenario)
    }

    /// Adds a world under a free name that is made from `words`, and returns that name. A title that is taken gets a
    /// number.
    pub(crate) fn add(&self, words: &str, mut scenario: Scenario) -> Result<String, Problem> {
        let parts = words.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|it| !it.is_empty());
        let stem =
            String::from_iter(Vec::from_iter(parts).join("-").to_lowercase().chars().take(limits::NAME_LENGTH - 5));
        let stem = stem.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches('-');
        let stem = if name_fault(stem, false).is_some() { "world" } else { stem };
        let contents = &mut self.lock();
        let is_taken = |name: &str| contents.worlds.contains_key(name) || built_in(name).is_ok();
        let name = first_free(stem, &format!("{stem}-"), is_taken);
        if let Some(title) = &mut scenario.title {
            let taken = BTreeSet::from_iter(contents.worlds.iter().map(|(name, (it, _))| it.scenario.title_or(name)));
            *title = first_free(title, &format!("{} ", title_stem(title)), |title| taken.contains(title));
        }
        self.put_in(contents, &name, scenario.into()).map(|_| name)
    }

    fn put_in(&self, contents: &mut Contents, name: &str, scenario: Arc<Scenario>) -> Result<SavedWorld, Problem> {
        if !contents.worlds.contains_key(name) {
            let taken = || built_in(name).ok().map(|_| msg::name_is_built_in(name));
            if let Some(message) = name_fault(name, true).or_else(taken) {
                return Err(Fault::new("name", message).into());
            } else if contents.worlds.len() >= WORLDS {
                return Err(Problem::conflict(msg::library_is_full(WORLDS)));
            }
        }
        if scenario.listed() > LISTED {
            return Err(Problem::new(413, "too_large", msg::too_large_for_library(scenario.listed(), LISTED)));
        }
        let world = SavedWorld { scenario, saved: (self.calendar)() };
        self.change(contents, name, Some(world.clone()));
        Ok(world)
    }

    pub fn remove(&self, name: &str) {
        self.change(&mut self.lock(), name, None);
    }

    /// Takes back a change that could not be stored.
    pub fn revert(&self, name: &str, old: Option<SavedWorld>) {
        self.change(&mut self.lock(), name, old);
    }

    fn change(&self, contents: &mut Contents, name: &str, world: Option<SavedWorld>) {
        contents.set(name, world);
        contents.unsaved.insert(name.into());
        (self.changed)();
    }

    /// Why the last changes could not be stored, if that is so.
    pub(crate) fn failure(&self) -> Option<Message> {
        self.lock().failure.clone()
    }
}

/// For the driver.
impl Library {
    /// The worlds that have changed since the last call. None stands for one that was removed.
    pub fn take_unsaved(&self) -> Vec<(String, Option<SavedWorld>)> {
        let Contents { worlds, unsaved, failure, .. } = &mut *self.lock();
        *failure = None;
        let now = |name: String| (worlds.get(&name).map(|(world, _)| world.clone()), name);
        std::mem::take(unsaved).into_iter().map(now).map(|(world, name)| (name, world)).collect()
    }

    /// Notes that a world which was taken has not been stored, and why.
    pub fn put_back(&self, name: String, why: Message) {
        let contents = &mut self.lock();
        contents.unsaved.insert(name);
        contents.failure = Some(why);
    }

    /// Takes in a world as it is stored, unless it has been changed here since.
    pub fn insert_stored(&self, name: &str, world: Option<SavedWorld>) {
        let contents = &mut self.lock();
        if !contents.unsaved.contains(name) {
            contents.set(name, world);
        }
    }
}
