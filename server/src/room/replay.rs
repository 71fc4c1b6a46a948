//! Getting to a moment of the past, by replaying one segment. It may take long, so it is never done in the room.

use std::ops::Range;

use flockd_protocol::Problem;
use flockd_sim::recording::{Origin, Player, Record};
use flockd_sim::{ENGINE, Halt, World};

use super::catalog::Segment;
use crate::store::StoreError;

/// A room's records, those that have yet to be saved included.
pub trait Log: Sync {
    /// Those in `range` that have not been forgotten, with their numbers.
    fn read(&self, range: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError>;
}

/// A world, with what a room needs to go on from it.
pub struct Arrival {
    pub world: World,
    pub origin: Origin,
    /// What the user should know about it.
    pub note: Option<String>,
}

pub fn unplayable(why: impl std::fmt::Display) -> Problem {
    Problem::conflict(format!("That part of the history cannot be played: {why}."))
}

pub fn halted() -> Problem {
    Problem::new(503, "stopped", "The work was given up, since the room or the server is stopping.")
}

pub fn other_engine(engine: u32) -> String {
    format!(
        "Engine {engine} made this history, and this is engine {ENGINE}. Checkpoints and commands are whole, but the \
         ticks between checkpoints may differ from what was seen."
    )
}

/// The records of a segment that has been cut off at some place.
pub fn records_of(segment: &Segment, log: &dyn Log) -> Result<Vec<(u64, Record)>, Problem> {
    let mut found = log.read(segment.records.clone())?;
    if found.first().is_none_or(|(number, _)| *number != segment.records.start) {
        return Err(Problem::conflict("Retention has just thinned that part of the history. Try again."));
    }
    // One that cannot be read stays, for the player to name.
    let counts = |(_, record): &(u64, Record)| record.place().map_or(true, |(tick, _)| tick <= segment.last_tick);
    found.truncate(1 + found[1..].partition_point(counts));
    Ok(found)
}

/// The world at the end of a segment.
pub fn replay(segment: &Segment, log: &dyn Log, halt: &Halt) -> Result<Arrival, Problem> {
    play(records_of(segment, log)?, segment.last_tick, halt)
}

/// The world at `tick`, from a checkpoint and the records after it.
pub fn play(records: Vec<(u64, Record)>, tick: u64, halt: &Halt) -> Result<Arrival, Problem> {
    let player = Player::new(records.into_iter().map(|(_, record)| record).collect()).map_err(unplayable)?;
    let player = player.try_play_to(tick, halt).map_err(unplayable)?.ok_or_else(halted)?;
    let note = player.other_engine().map(other_engine);
    let (world, origin) = player.finish();
    Ok(Arrival { world, origin, note })
}
