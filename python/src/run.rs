//! A world, and the log that makes a recording of it.

use std::sync::Arc;

use flockd_protocol::{Command, Problem};
use flockd_scenario::limits;
use flockd_sim::recording::{Origin, Record, Recording, Replay};
use flockd_sim::{ENGINE, Outcome, World, recording};

/// A stretch of the log ends once its commands take about this much as JSON. The latest two stretches are kept.
const STRETCH_BYTES: usize = 32 << 20;
/// About what a record takes besides its commands, and what one boid's goal or force takes in it.
const RECORD_BYTES: usize = 64;
const VECTOR_BYTES: usize = 48;

#[derive(Clone)]
enum Entry {
    Record(Arc<Record>),
    /// Turning these into JSON takes longer than a tick does, so it waits until a recording is asked for.
    Unwritten(u64, Arc<Command>),
}

#[derive(Clone)]
pub struct Run {
    pub world: World,
    pub origin: Origin,
    /// Each begins with a checkpoint, but for a first `earlier`, which is empty.
    earlier: Vec<Entry>,
    recent: Vec<Entry>,
    recent_bytes: usize,
    /// Whether the log has lost its beginning.
    pub is_cut: bool,
}

impl Run {
    pub fn new(world: World, origin: Origin) -> Self {
        let recent = vec![Entry::Record(Record::checkpoint(&world, &origin).into())];
        Self { world, origin, earlier: Vec::new(), recent, recent_bytes: 0, is_cut: false }
    }

    /// Goes on from the end of a recording.
    pub fn after(Recording { mut records }: Recording) -> Result<Self, recording::Error> {
        let (world, origin) = Replay::new(Vec::from_iter(records.pop()))?.finish();
        let ticks_and_engines: Vec<_> = records.iter().map(Record::tick_and_engine).collect::<Result<_, _>>()?;
        let last_checkpoint = ticks_and_engines.iter().rposition(|(_, engine)| engine.is_some());
        // A stretch that this engine ran simply goes on, so that a world does not grow each time that it is pickled.
        let open = last_checkpoint.filter(|&at| ticks_and_engines[at].1 == Some(ENGINE));
        let recent = open.map_or_else(|| vec![Record::checkpoint(&world, &origin)], |at| records.split_off(at));
        let recent_bytes = recent[1..].iter().map(|record| RECORD_BYTES + record.0.len()).sum();
        let [earlier, recent] =
            [records, recent].map(|it| it.into_iter().map(|record| Entry::Record(record.into())).collect());
        Ok(Self { world, origin, earlier, recent, recent_bytes, is_cut: false })
    }

    /// Applies all of these, or none.
    pub fn apply(&mut self, commands: Vec<Command>) -> Result<Vec<Outcome>, Problem> {
        let before = (commands.len() > 1).then(|| self.world.clone());
        let outcomes = commands.iter().map(|command| self.world.apply(command)).collect::<Result<Vec<_>, _>>();
        match (&outcomes, before) {
            (Ok(outcomes), _) => {
                self.log(commands.into_iter().zip(outcomes).map(|(given, it)| it.with_pixels.clone().unwrap_or(given)))
            }
            (Err(_), Some(before)) => self.world = before,
            (Err(_), None) => {}
        }
        outcomes
    }

    fn log(&mut self, commands: impl Iterator<Item = Command>) {
        let tick = self.world.tick();
        for command in commands {
            let (bytes, entry) = match &command {
                Command::SteerMany { goals, clear } => {
                    (VECTOR_BYTES * (goals.len() + clear.len()), Entry::Unwritten(tick, command.into()))
                }
                Command::AddForces { forces } => (VECTOR_BYTES * forces.len(), Entry::Unwritten(tick, command.into())),
                Command::SetField { values, .. } => (size_of_val(&values[..]), Entry::Unwritten(tick, command.into())),
                _ => {
                    let record = Record::commands(tick, &[command]);
                    (record.0.len(), Entry::Record(record.into()))
                }
            };
            self.recent.push(entry);
            self.recent_bytes += RECORD_BYTES + bytes;
        }
        if self.recent_bytes > STRETCH_BYTES {
            let fresh = vec![Entry::Record(Record::checkpoint(&self.world, &self.origin).into())];
            self.is_cut |= !self.earlier.is_empty();
            self.earlier = std::mem::replace(&mut self.recent, fresh);
            self.recent_bytes = 0;
        }
    }

    pub fn recording(&self) -> Recording {
        let mut records = Vec::new();
        for entry in self.earlier.iter().chain(&self.recent) {
            match entry {
                Entry::Record(record) => records.push(Record::clone(record)),
                Entry::Unwritten(tick, command) => {
                    records.extend(pieces(command).into_iter().map(|piece| Record::commands(*tick, &[piece])))
                }
            }
        }
        records.push(Record::checkpoint(&self.world, &self.origin));
        Recording { records }
    }
}

/// Commands that together do the same, each within the limit that a recording is held to.
fn pieces(command: &Command) -> Vec<Command> {
    let most = limits::SPAWN as usize;
    match command {
        Command::SteerMany { goals, clear } => {
            let cleared = clear.chunks(most).map(|it| Command::SteerMany { goals: Vec::new(), clear: it.into() });
            cleared
                .chain(goals.chunks(most).map(|it| Command::SteerMany { goals: it.into(), clear: Vec::new() }))
                .collect()
        }
        Command::AddForces { forces } => {
            forces.chunks(most).map(|it| Command::AddForces { forces: it.into() }).collect()
        }
        other => vec![other.clone()],
    }
}
