//! Routes for the server, its rooms and their people.

use std::sync::LazyLock;

use axum::extract::State;
use flockd_protocol::api::{Applied, Joined, NewRoom, RoomSummary, Rooms, RosterEntry, ScenarioEntry};
use flockd_room::people::Actor;
use flockd_room::{Change, Read, RoomArgs, RunStart};
use flockd_scenario::metrics::{METRICS, MetricInfo};
use flockd_scenario::{Scenario, built_in_names};
use serde_json::{Value, json};

use super::app::{App, acquire};
use super::extract::{Body, Host, InRoom, Retry, Who};
use super::openapi::Api;
use super::reply::{Created, Json, Result};
use crate::rooms::random_seed;

pub fn routes(api: &mut Api) {
    api.tag = "Rooms";
    api.add("GET /rooms", "list_rooms", "List the rooms", list);
    api.add("POST /rooms", "create_room", "Create a room", create)
        .example(json!({ "name": "group-1", "scenario": "worksheet", "seed": 7 }));
    api.add("GET /rooms/{room}", "get_room", "A room at a glance", summary);
    api.add("DELETE /rooms/{room}", "remove_room", "Remove a room and its history", remove);
    api.add("POST /rooms/{room}/join", "join", "Get a name and a budget of your own", join);
    api.add("GET /rooms/{room}/participants", "get_roster", "Everyone who has joined", roster);
    api.add(
        "DELETE /rooms/{room}/participants",
        "clear_roster",
        "Forget all who are neither connected nor removed",
        clear_roster,
    );
    api.tag = "Server";
    api.add("GET /scenarios", "list_scenarios", "The built-in scenarios", scenarios);
    api.add("GET /metrics", "list_metrics", "What each metric is", metrics);
    api.add("GET /scenario.schema.json", "get_schema", "The JSON Schema of a scenario", schema);
}

async fn list(State(app): State<App>) -> Json<Rooms> {
    Rooms { rooms: app.rooms.summaries().await }.into()
}

async fn create(
    State(app): State<App>,
    _: Host,
    Retry(key): Retry,
    Body(new): Body<NewRoom>,
) -> Result<Created<RoomSummary>> {
    if let Some(made) = app.rooms.made_with(key.as_ref(), &new.name).await? {
        return Ok(made.into());
    }
    app.rooms.check_name(&new.name).await?;
    let scenario = if new.scenario.is_null() { "meadow".into() } else { new.scenario };
    app.library().refresh().await;
    let worlds = app.library().worlds.clone();
    let begin = move |_: &_| Ok(RunStart::new(worlds.origin_of(&scenario)?, new.seed.unwrap_or_else(random_seed)));
    let start = app.work(acquire(&app.permits.making).await, begin).await?;
    let args = RoomArgs { retry_key: key, ..RoomArgs::new(start, new.paused) };
    Ok(app.detached(|app| async move { app.create_room(&new.name, args).await }).await?.into())
}

async fn summary(room: InRoom, Who(actor): Who) -> Result<Json<RoomSummary>> {
    room.json(&actor, Read::Summary).await
}

async fn remove(State(app): State<App>, _: Host, InRoom(room): InRoom) -> Result<Json<Applied>> {
    Ok(app.detached(|app| async move { app.remove_room(&room.name).await }).await?.into())
}

async fn join(room: InRoom, Who(actor): Who) -> Result<Json<Joined>> {
    room.json(&actor, Change::Join).await
}

async fn roster(_: Host, room: InRoom) -> Result<Json<Vec<RosterEntry>>> {
    room.json(&Actor::Host, Read::Roster).await
}

async fn clear_roster(_: Host, room: InRoom) -> Result<Json<Applied>> {
    room.json(&Actor::Host, Change::ClearRoster).await
}

async fn scenarios() -> Json<Vec<ScenarioEntry>> {
    static ALL: LazyLock<Vec<ScenarioEntry>> = LazyLock::new(|| {
        let entry = |name: &str| {
            Some(ScenarioEntry { name: name.into(), description: Scenario::built_in(name).ok()?.description })
        };
        built_in_names().filter_map(entry).collect()
    });
    ALL.clone().into()
}

async fn schema() -> Json<Value> {
    Scenario::schema().into()
}

async fn metrics() -> Json<&'static [MetricInfo]> {
    METRICS.into()
}
