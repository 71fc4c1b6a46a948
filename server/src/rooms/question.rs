//! What can be asked of a room from any node.

use flockd_protocol::{Command, Problem};
use flockd_sim::recording::{Record, Recording};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::handle::RoomHandle;
use crate::access::Actor;
use crate::room::{RetryKey, Room};
use crate::threads::blocking;

/// Nodes send these to one another as JSON, so a variant keeps its name and shape.
#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Gives a `RoomSummary`.
    Summary,
    /// Gives the `Participant` whose token this is.
    Identify(String),
    /// Applies a command, and gives an `Applied`.
    Change(Actor, Command),
    /// Gives the answer that a request with this key has had there, or null.
    Receipt(RetryKey),
    /// Gives the name that its scenario was loaded by, and bytes: the scenario as JSON, or a recording of this `moment`.
    Source { moment: bool, most_boids: usize },
}

/// Answers for a room that runs on this node.
pub async fn answer(room: &RoomHandle, question: Question) -> Result<Value, Problem> {
    Ok(match question {
        Question::Summary => json!(room.read(|room, now| room.summary(now)).await?),
        Question::Identify(token) => json!(room.read(move |room, _| room.identify(&token)).await??),
        Question::Receipt(key) => json!(room.read(move |room, _| room.receipt(&key)).await??),
        Question::Source { moment, most_boids } => json!(source(room, moment, most_boids).await?),
        Question::Change(actor, command) => json!(room.change(actor, command.into()).await?),
    })
}

async fn source(room: &RoomHandle, moment: bool, most_boids: usize) -> Result<(String, Vec<u8>), Problem> {
    let read = move |room: &Room| (room.origin().clone(), room.scenario(), moment.then(|| room.world()));
    let (origin, scenario, world) = room.read_world(read).await?;
    let boids = world.as_ref().map_or(scenario.population() as usize, |world| world.population());
    if boids > most_boids {
        let detail = format!(
            "`{}` has {boids} boids, and an experiment can start from {most_boids}. Use `flockd sweep`.",
            room.name
        );
        return Err(Problem::new(400, "too_large", detail));
    }
    let write = move || match world {
        Some(world) => (String::new(), Recording { records: vec![Record::checkpoint(&world, &origin)] }.write()),
        None => (origin.name, scenario.to_value().to_string().into()),
    };
    Ok(blocking(write).await)
}
