//! Starting the service on a workspace, with the world that the page's address asks for.

use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::api::{Applied, HandoutOptions, Policy, RoomSummary};
use flockd_protocol::{Problem, RoomCommand};
use flockd_room::people::Actor;
use flockd_room::{BoidQuota, Cause, Change, Defaults, Read, RoomArgs, RunStart};
use flockd_service::experiments::{self, Lab, LocalQueue};
use flockd_service::handout::{BROWSER_BOIDS, Handout};
use flockd_service::library::StoredLibrary;
use flockd_service::rooms::{Rooms, Services};
use flockd_service::routes::{self, App, Shared};
use flockd_service::runtime;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::runs::OtherWorker;
use crate::{ROUTES, stores};

const MAIN: &str = "main";
/// What is shown first in an empty workspace.
const FIRST_SCENARIO: &str = "meadow";
/// A built-in scenario opens the same run for everyone, which is that of `flockd run`.
const SEED: u64 = 1;
const ROOMS: usize = 20;
const VIEWERS: usize = 100;
/// What retention leaves of one room's history.
const HISTORY_BYTES: u64 = 32 << 20;
/// A world whose ticks are priced above this opens paused.
const SLOW: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub struct Opening {
    /// What follows `#world=` in a link.
    handout: Option<String>,
    /// The name of a built-in scenario.
    scenario: Option<String>,
    /// Whether a stored room goes on, in place of a new run from either of those.
    resumes: bool,
    /// Whether all rooms are paused before their first tick.
    paused: bool,
}

async fn start_service() -> App {
    let library = StoredLibrary::new(Box::new(stores::Library), true);
    // Each route of the library tries again, and says why it cannot be read.
    _ = library.sync().await;
    let services = Services {
        store: Arc::new(stores::Rooms),
        library,
        defaults: tokio::sync::watch::Sender::new(Defaults { policy: Policy::default(), history_bytes: HISTORY_BYTES }),
        quota: BoidQuota::new(BROWSER_BOIDS),
        stats: Arc::default(),
    };
    let lab = Lab::new(Box::new(stores::Experiments), Box::new(LocalQueue::default()));
    let app = Shared::start(Rooms::new(services, ROOMS, None), lab, VIEWERS, String::new());
    _ = ROUTES.set(routes::api().router().with_state(app.clone()));
    let own = app.clone();
    runtime::spawn_thread(async move {
        experiments::run(&own.lab, (0..runtime::cores()).map(|_| OtherWorker).collect(), &own.stopping).await;
    });
    app
}

/// Returns the handout's name and options, whether the new run has an earlier one behind it, and whether it is too slow
/// to begin.
pub async fn open(Opening { handout, scenario, resumes, paused }: Opening) -> Result<Value, Problem> {
    let handout = handout.as_deref().map(Handout::read).transpose()?;
    let options = handout.as_ref().map_or_else(HandoutOptions::default, |it| it.options.clone());
    let shared = handout.map(|it| (it.origin(), it.seed));
    let name = shared.as_ref().map(|(origin, _)| origin.name.clone()).unwrap_or_default();
    let app = start_service().await;
    let is_stored = stores::Rooms::has(MAIN);
    let start = match (shared, scenario.as_deref()) {
        _ if resumes && is_stored => None,
        (Some((origin, seed)), _) => Some(RunStart::new(origin, seed)),
        (None, name) => {
            Some(RunStart::new(app.library().worlds.origin_of(&name.unwrap_or(FIRST_SCENARIO).into())?, SEED))
        }
    };
    app.rooms.recover(paused || start.is_some()).await?;
    let is_slow = start.as_ref().is_some_and(|start| start.restored.world.price().time() > SLOW);
    let answer =
        json!({ "name": name, "options": options, "has_past": is_stored && start.is_some(), "is_slow": is_slow });
    let paused = paused || is_slow || options.paused;
    match start {
        None => _ = app.rooms.get(MAIN)?.ask::<RoomSummary>(&Actor::Host, Read::Summary).await?,
        Some(start) if !is_stored => _ = app.rooms.create(MAIN, RoomArgs::new(start, paused)).await?,
        Some(start) => {
            let room = app.rooms.get(MAIN)?;
            let speed = start.restored.world.scenario().speed.unwrap_or(1.0);
            let cause = Cause::File(Some(start.restored.origin.name.clone()));
            room.ask::<Applied>(&Actor::Host, Change::StartRun(start.into(), cause)).await?;
            room.apply(&Actor::Host, RoomCommand::SetSpeed { speed }).await?;
            let shown = ["shown_room", "compared_room", "shown_experiment", "shown_entry"];
            let policy = shown.into_iter().map(|key| (key.into(), Value::Null)).collect();
            room.apply(&Actor::Host, RoomCommand::SetPolicy { policy }).await?;
            if !paused {
                room.apply(&Actor::Host, RoomCommand::Resume {}).await?;
            }
        }
    }
    Ok(answer)
}
