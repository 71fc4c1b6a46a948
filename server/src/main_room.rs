//! The room `main`, which the command line opens.

use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::api::{Applied, RoomSummary};
use flockd_protocol::{Problem, RoomCommand};
use flockd_room::people::{Actor, digest};
use flockd_room::{Cause, Change, Read, RoomArgs, RunStart};
use flockd_scenario::Scenario;
use flockd_sim::recording::{Origin, Recording};

use flockd_service::rooms::{Rooms, random_seed};
use flockd_service::runtime::blocking;

const NAME: &str = "main";
/// How often, and how long apart, a node looks for the room that another is making at the same moment.
const LOOKS: u32 = 100;
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// What the command line asks the room to show.
pub enum Opening {
    /// A scenario, with a seed or else a random one.
    Scenario(Origin, Option<u64>),
    /// The end of a recording, with all of it as the past.
    Recording(Recording),
}

/// What became of the room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opened {
    /// There was none before.
    Created,
    /// It goes on where it was.
    Resumed,
    /// It is on a new run. The one before can still be reached.
    Restarted,
}

/// A handle on the room `main`.
#[derive(Clone)]
pub struct MainRoom(pub(crate) Arc<Rooms>);

impl Opening {
    fn digest(&self) -> String {
        match self {
            Self::Scenario(origin, seed) => digest(format!("{seed:?} {}", origin.scenario.to_value()).as_bytes()),
            Self::Recording(recording) => digest(recording.records.last().map_or(&[], |record| &record.0)),
        }
    }

    /// The digests that it had in earlier releases, if it is a built-in scenario that has changed since.
    fn earlier_digests(&self) -> Vec<String> {
        match self {
            Self::Scenario(Origin { name, scenario }, seed) => {
                let earlier =
                    scenario.as_in_earlier_releases(name).map(|it| Origin { name: name.clone(), scenario: it.into() });
                earlier.map(|origin| Self::Scenario(origin, *seed).digest()).collect()
            }
            Self::Recording(_) => Vec::new(),
        }
    }

    fn begin(self) -> Result<RunStart, Problem> {
        match self {
            Self::Scenario(origin, seed) => Ok(RunStart::new(origin, seed.unwrap_or_else(random_seed))),
            Self::Recording(recording) => RunStart::recorded(recording),
        }
    }
}

impl MainRoom {
    /// Goes on with the room as it was stored, if there is one.
    pub async fn resume(&self, pause: bool) -> Result<Option<RoomSummary>, Problem> {
        if self.0.peers.is_some() {
            return Ok(self.summary().await);
        }
        let Ok(room) = self.0.get(NAME) else { return Ok(None) };
        // A room that has stopped says why in its summary, and the other rooms are served all the same.
        if pause {
            _ = room.apply(&Actor::Host, RoomCommand::Pause {}).await;
        }
        Ok(self.summary().await)
    }

    async fn summary(&self) -> Option<RoomSummary> {
        self.0.summaries().await.into_iter().find(|room| room.status.name == NAME)
    }

    /// The room, once the node that has just taken its name has made it.
    async fn made_elsewhere(&self) -> Option<RoomSummary> {
        for _ in 0..LOOKS {
            if let Some(summary) = self.summary().await {
                return Some(summary);
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        None
    }

    /// Resumes the room if the same `opening` started its last run, unless `fresh`. Else starts a run from it.
    /// In a cluster, only the node that finds no such room gets to choose.
    pub async fn open(&self, opening: Opening, paused: bool, fresh: bool) -> Result<(Opened, RoomSummary), Problem> {
        let digest = opening.digest();
        let Some(room) = self.0.get(NAME).ok().filter(|_| self.0.peers.is_none()) else {
            let start = blocking(|| opening.begin()).await?;
            return match self
                .0
                .create(NAME, RoomArgs { command_line: Some(digest), ..RoomArgs::new(start, paused) })
                .await
            {
                Err(taken) if taken.status == 409 => Ok((Opened::Resumed, self.made_elsewhere().await.ok_or(taken)?)),
                made => Ok((Opened::Created, made?)),
            };
        };
        let last = room.ask::<Option<String>>(&Actor::Host, Read::CommandLine).await;
        let is_same = |last: String| last == digest || opening.earlier_digests().contains(&last);
        if last.map_or(true, |last| !fresh && last.is_some_and(is_same))
            && let Some(summary) = self.resume(paused).await?
        {
            return Ok((Opened::Resumed, summary));
        }
        let start = blocking(|| opening.begin()).await?;
        room.ask::<Applied>(&Actor::Host, Change::StartRun(start.into(), Cause::CommandLine { digest, paused }))
            .await?;
        Ok((Opened::Restarted, room.ask(&Actor::Host, Read::Summary).await?))
    }

    /// Starts a new run, on the same seed, from the file called `name` as it has just been saved. If it is wrong,
    /// tells every viewer instead. Does nothing, and returns false, if the room has moved on to another scenario.
    pub async fn reload(
        &self,
        name: String,
        saved: Result<Scenario, String>,
        seed: Option<u64>,
    ) -> Result<bool, Problem> {
        let saved = saved.map(|scenario| {
            let origin = Origin { name: name.clone(), scenario: scenario.clone().into() };
            (scenario.into(), Opening::Scenario(origin, seed).digest())
        });
        self.0.get(NAME)?.ask(&Actor::Host, Change::Reload { name, saved }).await
    }
}
