//! A run as checkpoints and the commands between them. `docs/history.md` gives the formats.
//!
//! A server's history, a rewind, recovery after a crash and a recording file are all a sequence of [`Record`]s, played
//! by one [`Replay`].

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use flockd_protocol::Command;
use flockd_scenario::{Checks, Scenario, input, limits};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::cancel::CancelToken;
use crate::model::arithmetic::{ENGINE, knows_engine};
use crate::world::{World, has_players_rules, seed_of};

const MAGIC: &[u8; 4] = b"FLKR";
const FORMAT: u32 = 1;
/// The most that a recording may unpack to.
pub const UNPACKED_BYTES: usize = 512 << 20;
/// The most that the JSON of one record may be: a host's largest request, with room to spare.
const JSON_BYTES: usize = 4 * limits::DOCUMENT_BYTES;
/// The most records in a recording.
const RECORDS: usize = 4_000_000;

/// Why a recording cannot be read or played.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The bytes are not what flockd wrote.
    #[error("it is cut off or damaged: {0}")]
    Damaged(String),
    /// A later flockd wrote it.
    #[error("it has format {0}, which needs a newer flockd")]
    Newer(u32),
    /// The same engine did not come to the same state.
    #[error("at tick {tick} the replay has the hash {found:016x}, but the recording has {expected:016x}")]
    #[allow(missing_docs)]
    Diverged { tick: u64, expected: u64, found: u64 },
}

fn damaged(why: impl ToString) -> Error {
    Error::Damaged(why.to_string())
}

/// The scenario that a run was loaded from, before any `set`.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// Its built-in name or file name, or `custom`.
    pub name: String,
    /// What a reset with `restore` goes back to.
    pub scenario: Arc<Scenario>,
}

/// One step of a history: a JSON head, and for a checkpoint a line break and the world's bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Record(pub Vec<u8>);

#[derive(Default, Serialize, Deserialize)]
struct Head {
    tick: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    commands: Vec<Value>,
    /// The state's hash, after the commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checkpoint: Option<CheckpointHead>,
    /// What people did and marked. Playing takes no notice of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    notes: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
struct CheckpointHead {
    /// The engine that ran on from here.
    engine: u32,
    scenario_name: String,
    scenario: Box<RawValue>,
}

/// What a record is, without all that it holds.
#[allow(missing_docs)]
#[derive(Clone, Debug)]
pub enum Outline {
    Checkpoint { engine: u32, seed: u64 },
    Commands,
    Hash,
    Notes(Box<RawValue>),
}

impl Record {
    fn new(head: &Head) -> Self {
        Self(serde_json::to_vec(head).expect("a head has only text keys"))
    }

    /// Commands that applied together after `tick` ticks.
    pub fn commands(tick: u64, commands: &[Command]) -> Self {
        Self::new(&Head {
            tick,
            commands: commands.iter().map(|it| serde_json::json!(it)).collect(),
            ..Head::default()
        })
    }

    /// The hash that a replay must have here.
    pub fn hash(world: &World) -> Self {
        Self::new(&Head { tick: world.tick(), hash: Some(format!("{:016x}", world.hash())), ..Head::default() })
    }

    /// A whole world, from which a replay can start.
    pub fn checkpoint(world: &World, origin: &Origin) -> Self {
        let scenario = to_raw_value(&origin.scenario).expect("a scenario has only text keys");
        let head = CheckpointHead { engine: ENGINE, scenario_name: origin.name.clone(), scenario };
        let head = Self::new(&Head { tick: world.tick(), checkpoint: Some(head), ..Head::default() });
        Self([&head.0[..], b"\n", &world.save()].concat())
    }

    /// The tick that it belongs to, and for a checkpoint the version of the engine that wrote it.
    pub fn tick_and_engine(&self) -> Result<(u64, Option<u32>), Error> {
        let (head, _) = self.parts()?;
        Ok((head.tick, head.checkpoint.map(|checkpoint| checkpoint.engine)))
    }

    /// Notes on the recording that it is part of.
    pub fn notes(tick: u64, notes: Box<RawValue>) -> Self {
        Self::new(&Head { tick, notes: Some(notes), ..Head::default() })
    }

    /// The tick that it belongs to, and what it is.
    pub fn outline(&self) -> Result<(u64, Outline), Error> {
        let (head, bytes) = self.parts()?;
        let outline = match (head.checkpoint, head.notes) {
            (Some(it), _) => Outline::Checkpoint { engine: it.engine, seed: seed_of(bytes).map_err(damaged)? },
            _ if !head.commands.is_empty() => Outline::Commands,
            (None, Some(notes)) => Outline::Notes(notes),
            (None, None) => Outline::Hash,
        };
        Ok((head.tick, outline))
    }

    /// Whether it holds the rules of any player.
    pub fn has_players_rules(&self) -> Result<bool, Error> {
        let (head, bytes) = self.parts()?;
        let enters_rules = head.commands.iter().any(|command| command["type"] == "play" && !command["rules"].is_null());
        Ok(enters_rules || head.checkpoint.is_some() && has_players_rules(bytes).map_err(damaged)?)
    }

    fn parts(&self) -> Result<(Head, &[u8]), Error> {
        let end = self.0.iter().position(|&byte| byte == b'\n').unwrap_or(self.0.len());
        let json =
            self.0.get(..end).filter(|json| json.len() <= JSON_BYTES).ok_or_else(|| damaged("a record is too long"))?;
        let head: Head = serde_json::from_slice(json).map_err(damaged)?;
        if head.tick > limits::WHOLE {
            return Err(damaged("a tick is out of range"));
        }
        Ok((head, self.0.get(end + 1..).unwrap_or_default()))
    }
}

/// A run from a checkpoint to its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// In order. The first and the last are checkpoints.
    pub records: Vec<Record>,
}

impl Recording {
    /// Whether a file that begins with these bytes is meant to be a recording.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// The file.
    pub fn write(&self) -> Vec<u8> {
        let start = [*MAGIC, FORMAT.to_le_bytes(), ENGINE.to_le_bytes()].concat();
        let mut packer = GzEncoder::new(start, Compression::default());
        let packed = self.records.iter().try_for_each(|Record(bytes)| {
            packer.write_all(&(bytes.len() as u32).to_le_bytes())?;
            packer.write_all(bytes)
        });
        packed.and_then(|()| packer.finish()).expect("writing to memory does not fail")
    }

    /// Reads a file, and checks that its records are in order.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not begin as a recording does"))?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it ends too soon"))?;
        if u32::from_le_bytes(*format) != FORMAT {
            return Err(Error::Newer(u32::from_le_bytes(*format)));
        }
        let mut unpacker = GzDecoder::new(rest.get(4..).unwrap_or_default());
        let mut next = |count: usize| {
            let mut bytes = Vec::new();
            (&mut unpacker).take(count as u64).read_to_end(&mut bytes).map_err(damaged).map(|_| bytes)
        };
        let mut records = Vec::new();
        let mut total = 0;
        let mut last = (0, None);
        while let Ok(length) = next(4)?.try_into().map(|bytes| u32::from_le_bytes(bytes) as usize) {
            total += length;
            if total > UNPACKED_BYTES || records.len() == RECORDS {
                return Err(damaged(format!("it unpacks to more than the limit of {} MiB", UNPACKED_BYTES >> 20)));
            }
            let record = Record(next(length)?);
            let place = record.tick_and_engine()?;
            if record.0.len() < length || place.0 < last.0 || records.is_empty() && place.1.is_none() {
                return Err(damaged("its records are out of order"));
            }
            last = place;
            records.push(record);
        }
        if last.1.is_some() { Ok(Self { records }) } else { Err(damaged("it does not end with a checkpoint")) }
    }
}

/// Plays records forward from a checkpoint.
pub struct Replay {
    world: World,
    origin: Origin,
    /// The engine that made the stretch being played.
    engine: u32,
    ahead: VecDeque<Record>,
    last_tick: u64,
    checked: usize,
    foreign: Option<u32>,
    cancel: CancelToken,
}

impl Replay {
    /// Stands at the first record, which must be a checkpoint.
    pub fn new(records: Vec<Record>) -> Result<Self, Error> {
        let mut ahead = VecDeque::from(records);
        let last_tick = ahead.back().ok_or_else(|| damaged("there are no records"))?.tick_and_engine()?.0;
        let first = ahead.pop_front().unwrap_or(Record(Vec::new()));
        let (head, bytes) = first.parts()?;
        let (world, origin, engine) = open(head, bytes)?;
        Ok(Self { world, origin, engine, ahead, last_tick, checked: 0, foreign: None, cancel: CancelToken::NEVER })
    }

    /// The world as far as it has been played.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The tick of the last record.
    pub fn last_tick(&self) -> u64 {
        self.last_tick
    }

    /// Hashes that have been compared, and found equal.
    pub fn checked(&self) -> usize {
        self.checked
    }

    /// The version of an unknown engine, if ticks that it made have been played. They may have come out differently,
    /// up to the next checkpoint. Those of an earlier engine are played by its own arithmetic.
    pub fn other_engine(&self) -> Option<u32> {
        self.foreign
    }

    /// The world, and the scenario that it was loaded from. It goes on by today's arithmetic.
    pub fn finish(mut self) -> (World, Origin) {
        self.world.use_engine(ENGINE);
        (self.world, self.origin)
    }

    /// Plays on to the moment after the commands of `tick`. Past the last record the world simply runs on.
    pub fn play_to(&mut self, tick: u64) -> Result<(), Error> {
        while let Some(record) = self.ahead.pop_front() {
            let (head, bytes) = record.parts()?;
            if head.tick > tick {
                self.ahead.push_front(record);
                break;
            }
            self.run_to(head.tick);
            if self.cancel.is_canceled() {
                break;
            }
            self.take_in(head, bytes)?;
        }
        self.run_to(tick);
        Ok(())
    }

    /// Plays on to `tick`, unless it is canceled first.
    pub fn try_play_to(mut self, tick: u64, cancel: &CancelToken) -> Result<Option<Self>, Error> {
        self.cancel = cancel.clone();
        self.play_to(tick)?;
        Ok(Some(self).filter(|_| !cancel.is_canceled()))
    }

    fn run_to(&mut self, tick: u64) {
        if tick > self.world.tick() && !knows_engine(self.engine) {
            self.foreign = Some(self.engine);
        }
        self.world.run_ticks(tick.saturating_sub(self.world.tick()), &self.cancel, &mut |_| {});
    }

    fn take_in(&mut self, mut head: Head, bytes: &[u8]) -> Result<(), Error> {
        for command in std::mem::take(&mut head.commands) {
            let command: Command = input::conform(command).map_err(damaged)?;
            // Under other arithmetic, the boid that a command names may have been caught by now.
            if let (Err(problem), true) = (self.world.apply_with(Checks::Stored, &command), knows_engine(self.engine)) {
                return Err(damaged(format!("a command at tick {} does not apply: {problem}", head.tick)));
            }
        }
        if let Some(hash) = &head.hash {
            self.compare(u64::from_str_radix(hash, 16).map_err(damaged)?)?;
        }
        if head.checkpoint.is_some() {
            let (world, origin, engine) = open(head, bytes)?;
            // An engine that did not know the one before it may have finished that one's stretch differently.
            if knows_engine(engine) && engine >= self.engine {
                self.compare(world.hash())?;
            }
            self.world = world;
            self.origin = origin;
            self.engine = engine;
        }
        Ok(())
    }

    fn compare(&mut self, expected: u64) -> Result<(), Error> {
        if knows_engine(self.engine) {
            let found = self.world.hash();
            if found != expected {
                return Err(Error::Diverged { tick: self.world.tick(), expected, found });
            }
            self.checked += 1;
        }
        Ok(())
    }
}

fn open(head: Head, bytes: &[u8]) -> Result<(World, Origin, u32), Error> {
    let CheckpointHead { engine, scenario_name, scenario } =
        head.checkpoint.ok_or_else(|| damaged("a checkpoint is missing"))?;
    // Read as a checkpoint's is, so that only one reader is compiled.
    let mut json = serde_json::Deserializer::from_slice(scenario.get().as_bytes());
    let origin = Origin { name: scenario_name, scenario: Scenario::from_stored(&mut json).map_err(damaged)?.into() };
    let mut world = World::load(bytes).map_err(damaged)?;
    world.use_engine(engine);
    if world.tick() == head.tick { Ok((world, origin, engine)) } else { Err(damaged("a checkpoint is out of place")) }
}
