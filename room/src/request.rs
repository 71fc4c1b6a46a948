//! Everything that can be asked of a room. Each variant names the type that answers it.

use std::collections::BTreeMap;

use flockd_protocol::api::{Batch, Destination, NewBookmark, NewFork, Step};
use flockd_protocol::{AnyCommand, RoomCommand};
use flockd_scenario::{Edit, Entry, Scenario};
use serde::{Deserialize, Serialize};

use crate::people::Actor;
use crate::storage::RetryKey;
use crate::{Direction, RunStart};

/// Pairs an answer with its call. The driver chooses it.
pub type CallId = u64;

/// A request, and who sends it.
pub struct Call {
    pub id: CallId,
    pub actor: Actor,
    /// Makes a change safe to send again.
    pub retry_key: Option<RetryKey>,
    pub request: Request,
}

/// The nodes of a cluster send these to one another as JSON, apart from those that hold a world.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Read(Read),
    Change(Change),
}

/// It changes nothing, and is answered at once.
#[derive(Serialize, Deserialize)]
pub enum Read {
    /// `RoomSummary`.
    Summary,
    /// `Option<Participant>`: the one whose token the sender has.
    Identify,
    /// `Vec<RosterEntry>`.
    Roster,
    /// `Players`.
    Players,
    /// `Vec<Scheduled>`.
    Scheduled,
    /// `Vec<Run>`.
    Runs,
    /// `Timeline`, of the present run unless one is given.
    Timeline { run: Option<u32> },
    /// `Arc<Scenario>`. With `live`, the food, obstacles and walls are as they now stand.
    Scenario { live: bool },
    /// `()`, if there is a species of this name.
    FindSpecies(String),
    /// `Cost`: the energy that a boid with these traits would use.
    Cost { species: String, traits: BTreeMap<String, f64> },
    /// `Option<RoomSummary>`: the answer to the request with this key, if that made this room.
    CreatedWith(RetryKey),
    /// `Option<String>`: the digest of the command line that last started a run.
    CommandLine,
    /// `()`, once the room has caught up, if the sender may ask this. It is cheap, and copies nothing.
    Permit(Query),
    /// `QueryJob`, which works out the answer on any thread.
    Query(Query),
    /// `ForkJob`, which makes the new room's arguments on any thread.
    Fork(NewFork),
}

/// It is answered once it is stored. If it is refused, nothing has changed.
#[derive(Serialize, Deserialize)]
pub enum Change {
    /// `Applied`.
    Commands(Batch),
    /// `StepResult` if the state is asked for, and else `Applied`.
    Step(Step),
    /// `EditApplied`.
    Edit(Edit),
    /// `Undone`.
    Undo(Direction),
    /// `Applied`.
    CancelScheduled(u32),
    /// `Applied`. The present run goes on until a job has replayed the way there.
    Rewind(Destination),
    /// `Bookmark`.
    AddBookmark(NewBookmark),
    /// `Applied`.
    RemoveBookmark(u32),
    /// `Joined`: the participant that the sender's token stands for, or else a new one.
    Join,
    /// `Applied`.
    ClearRoster,
    /// `()`, once all that the room has written is stored.
    Save,
    /// `Applied`.
    #[serde(skip)]
    StartRun(Box<RunStart>, Cause),
    /// `bool`: whether the room is still on the watched file `name`. If so, it starts a run on the same seed from the
    /// scenario as it was saved, which comes with the digest of the command line, or else shows everyone the mistake.
    #[serde(skip)]
    Reload { name: String, saved: Result<(Box<Scenario>, String), String> },
}

/// Why a run is started from a world that was made elsewhere.
pub enum Cause {
    /// The host has opened a recording.
    Recording,
    /// The host has sent a scenario file, and perhaps its name.
    File(Option<String>),
    /// The participant of a practice room is trying again.
    Practice,
    /// The server was started with another command line.
    CommandLine { digest: String, paused: bool },
}

/// A read that may take long, and so works on a copy of the world.
#[derive(Clone, Serialize, Deserialize)]
pub enum Query {
    /// `State`.
    State,
    /// `FieldCells`.
    Field(String),
    /// `Explanation`.
    Explain(u32),
    /// `MetricsReport`, without the history up to the tick `since`.
    Metrics { since: Option<u64> },
    /// `Download`.
    MetricsTable,
    /// `Scores`: the best few, and the sender's own.
    Scores { top: Option<u32> },
    /// `Download`.
    ScoresTable,
    /// `Entries`: those that the sender may read.
    Entries,
    /// `Download`.
    EntriesTable,
    /// `EntryReview`.
    Review(Entry),
    /// `Practice`: a try of the sender's with this entry.
    Practice { entry: Entry, seed: u64 },
    /// `Download`: the present moment as a recording.
    Checkpoint,
    /// `Download`: the present run.
    Recording,
    /// `ExperimentSource`.
    ExperimentSource { moment: bool, most_boids: usize },
}

impl Request {
    /// Whether it may load a world from the library.
    pub fn reads_library(&self) -> bool {
        let commands = match self {
            Self::Change(Change::Commands(Batch { commands, .. }) | Change::Step(Step { commands, .. })) => commands,
            _ => return false,
        };
        commands.iter().any(|command| matches!(command, AnyCommand::Room(RoomCommand::Load { .. })))
    }
}

impl From<Read> for Request {
    fn from(read: Read) -> Self {
        Self::Read(read)
    }
}

impl From<Change> for Request {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}
