//! An experiment as it was asked for, and as it is stored. A field that is added needs a default.

use flockd_lab::experiment::{Source, Start, Vary, differences};
use flockd_lab::tournament::{Entrant, Tournament};
use flockd_protocol::Problem;
use flockd_protocol::api::{NewExperiment, NewTournament, Participant};
use flockd_room::{ExperimentSource, Library};
use flockd_scenario::input::{Fault, excerpt};
use flockd_scenario::message::Message;
use flockd_scenario::{Entry, Scenario};
use flockd_sim::ENGINE;
use flockd_sim::recording::{Recording, Replay};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{messages as msg, runtime};

/// The name of the file of a tournament's entries.
pub const ENTRIES: &str = "entries.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Design {
    pub room: String,
    /// A participant's id, name and color.
    pub author: Option<(u32, String, String)>,
    pub files: Vec<File>,
    pub vary: Vec<(String, Vec<String>)>,
    pub seeds: u32,
    pub ticks: u32,
    pub skip: u32,
    pub every: Option<u32>,
    pub last: bool,
    pub metric: String,
    pub species: Option<String>,
    pub title: Option<String>,
    pub predict: bool,
    /// The arithmetic and the metrics of the flockd that began it, which all its runs keep to.
    pub engine: u32,
    pub columns: Option<Vec<String>>,
    /// In seconds since 1970.
    #[serde(default)]
    pub created: Option<u64>,
    /// Those who play, if it is a tournament.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entrants: Option<Vec<StoredEntrant>>,
}

/// A player's id, name and color, and what they have entered.
type StoredEntrant = (u32, String, String, Entry);

/// What runs begin from: a scenario as JSON, or a recording of one moment.
#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    /// What `flockd sweep` is given: a built-in's name, or a file's.
    pub name: String,
    length: usize,
    /// How it differs from the scenario that its room loaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl File {
    fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, length: bytes.len(), note: None, bytes }
    }

    /// A built-in scenario, or a world of the library, which `flockd sweep` needs as a file.
    pub fn named(name: &str, library: &Library) -> Result<Self, Problem> {
        let bytes = library.origin_of(&name.into())?.scenario.to_value().to_string().into();
        let front = if name.starts_with('-') { "world" } else { "" };
        Ok(Self::new(library.get(name).map_or(name.into(), |_| format!("{front}{name}.toml")), bytes))
    }

    /// What a room has given for a `new` experiment. A scenario that is still the built-in that the room loaded goes by
    /// that name.
    pub fn of_room(
        room: &str,
        ExperimentSource { origin: (loaded, original), edited, moment, .. }: ExperimentSource,
        new: &NewExperiment,
    ) -> Self {
        let ending = if moment.is_some() { "flock" } else { "toml" };
        // Two that are compared need names of their own.
        let may_take_name = moment.is_none() && new.against_room.is_none() && new.against.as_ref() != Some(&loaded);
        let built_in = Scenario::built_in(&loaded).ok().filter(|_| may_take_name);
        if let Some(scenario) = built_in.filter(|it| it.at_start() == edited) {
            return Self::new(loaded, scenario.to_value().to_string().into());
        }
        let varied = Vec::from_iter(new.vary.iter().map(|varied| varied.path.as_str()));
        let note = differences(&format!("In {room}, changed from {loaded}"), &original, &edited, &varied);
        // On a command line, a name with a dash in front would read as a flag.
        let front = if room.starts_with('-') { "room" } else { "" };
        let bytes = moment.unwrap_or_else(|| edited.to_value().to_string().into());
        Self { note, ..Self::new(format!("{front}{room}.{ending}"), bytes) }
    }

    pub fn is_built_in(&self) -> bool {
        !self.name.contains('.')
    }

    /// A change to a world that it holds may bring that to `capacity` boids.
    pub(super) fn open(&self, capacity: usize) -> Result<Source, Message> {
        let start = if Recording::is_one(&self.bytes) {
            let replay = Recording::read(&self.bytes).and_then(|recording| Replay::new(recording.records));
            let (mut world, _) = replay.map_err(Message::verbatim)?.finish();
            world.set_capacity(capacity);
            Start::World(world.into())
        } else {
            let scenario = Scenario::from_stored(&mut serde_json::Deserializer::from_slice(&self.bytes));
            Start::Scenario(scenario.map_err(Message::verbatim)?.into())
        };
        Ok(Source { name: self.name.clone(), start })
    }
}

impl Design {
    pub fn new(new: NewExperiment, author: Option<Participant>, files: Vec<File>) -> Result<Self, Problem> {
        // The values go through the command line's own reader, so that the command which repeats them means the same.
        let vary = new.vary.iter().enumerate().map(|(at, varied)| {
            let typed = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
            let values = Vec::from_iter(varied.values.iter().map(typed)).join(",");
            match Vary::parse(&format!("{}={values}", varied.path)) {
                Ok(Vary { path, values }) => Ok((path, values)),
                Err(why) => Err(Fault::new(format!("vary.{at}.values"), msg::bad_values(excerpt(&values), why))),
            }
        });
        Ok(Self {
            vary: vary.collect::<Result<_, _>>()?,
            room: new.room,
            author: author.map(|it| (it.id, it.name, it.color)),
            files,
            seeds: new.seeds,
            ticks: new.ticks,
            skip: new.skip,
            every: new.every,
            last: new.last,
            metric: new.metric,
            species: new.species,
            title: new.title.map(|title| title.replace(char::is_control, " ")),
            predict: new.predict,
            engine: ENGINE,
            columns: None,
            created: Some(runtime::unix_time()),
            entrants: None,
        })
    }

    /// A tournament of the entries of a room that have rules.
    pub fn of_tournament(room: String, new: NewTournament, mut source: ExperimentSource) -> Result<Self, Problem> {
        let entrants = Vec::from_iter(source.entries.drain(..).filter_map(Entrant::of));
        let stored = entrants.iter().cloned().map(|it| (it.player.id, it.player.name, it.player.color, it.entry));
        let stored = Some(stored.collect());
        let tournament = Tournament::new(source.edited.clone().into(), entrants, new.seeds, new.ticks, ENGINE);
        let Tournament { seeds, ticks, .. } = tournament.map_err(Problem::conflict)?;
        let new = NewExperiment { room, seeds, ticks, metric: "score".into(), ..NewExperiment::default() };
        let files = vec![File::of_room(&new.room, source, &new)];
        Ok(Self { entrants: stored, ..Self::new(new, None, files)? })
    }

    pub(super) fn entrants(&self) -> Option<Vec<Entrant>> {
        let entrant = |(id, name, color, entry)| Entrant { player: Participant { id, name, color }, entry };
        Some(self.entrants.clone()?.into_iter().map(entrant).collect())
    }

    /// The `flockd tournament` command that gives the same table and figure.
    pub(super) fn command_of_tournament(&self) -> String {
        let Self { files, seeds, ticks, .. } = self;
        let scenario = quoted(&files[0].name);
        format!(
            "flockd tournament {scenario} {ENTRIES} --seeds {seeds} --ticks {ticks} --out table.csv --plot figure.svg"
        )
    }

    pub fn author(&self) -> Option<Participant> {
        self.author.clone().map(|(id, name, color)| Participant { id, name, color })
    }

    /// How its files differ from the scenarios that their rooms loaded.
    pub(super) fn notes(&self) -> Vec<String> {
        self.files.iter().filter_map(|file| file.note.clone()).collect()
    }

    /// A line of JSON, and then the files.
    pub fn write(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(self).expect("a design has no maps");
        bytes.push(b'\n');
        self.files.iter().for_each(|file| bytes.extend(&file.bytes));
        bytes
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let end = bytes.iter().position(|&byte| byte == b'\n')?;
        let mut design: Self = serde_json::from_slice(&bytes[..end]).ok()?;
        let mut rest = &bytes[end + 1..];
        for file in &mut design.files {
            file.bytes = rest.split_off(..file.length)?.into();
        }
        Some(design)
    }

    /// The `flockd sweep` command that gives the same table and figure.
    pub(super) fn command(&self, species: &[String]) -> String {
        let mut words = vec!["flockd sweep".into(), quoted(&self.files[0].name)];
        let mut add = |flag: &str, value: &dyn ToString| {
            let value = value.to_string();
            words.push(format!("--{flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(&value)));
        };
        self.files[1..].iter().for_each(|file| add("against", &file.name));
        self.vary.iter().for_each(|(path, values)| add("vary", &format!("{path}={}", values.join(","))));
        add("seeds", &self.seeds);
        add("ticks", &self.ticks);
        if self.skip > 0 {
            add("skip", &self.skip);
        }
        if let Some(every) = &self.every {
            add("every", every);
        }
        add("metric", &self.metric);
        add("species", &species.join(","));
        if let Some(title) = &self.title {
            add("title", title);
        }
        self.notes().iter().for_each(|note| add("note", note));
        words.extend(self.last.then(|| "--last".into()));
        words.join(" ") + " --out table.csv --plot figure.svg"
    }
}

/// A word as a shell must be given it. Double quotes work on Windows too, so they are taken where they are safe.
fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter)) {
        word.into()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}
