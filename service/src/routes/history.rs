//! Routes into a room's past. The room says how to get to a moment; the replay happens off its thread.

use axum::extract::State;
use flockd_protocol::api::{Applied, Bookmark, Destination, NewBookmark, NewFork, RoomSummary, Run, Timeline};
use flockd_room::people::Actor;
use flockd_room::{Cause, Change, ForkJob, Query, Read, RoomArgs, RunStart};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::{App, acquire};
use super::extract::RawBody;
use super::extract::{Body, Host, Id, InRoom, Params, Who};
use super::openapi::Api;
use super::reader::Reader;
use super::reply::{Created, File, Json, Result};
use crate::runtime::LowPriority;

pub const RECORDING: &str = "application/vnd.flockd.recording";

pub fn routes(api: &mut Api) {
    api.tag = "History";
    api.add("GET /rooms/{room}/runs", "list_runs", "The runs that can be reached", runs);
    api.add("GET /rooms/{room}/timeline", "get_timeline", "A run's span, events and bookmarks", timeline);
    api.add("POST /rooms/{room}/rewind", "rewind", "Go on from an earlier moment, in a new run", rewind)
        .example(json!({ "tick": 0 }));
    api.add("POST /rooms/{room}/fork", "fork", "Make a new room from a moment", fork)
        .example(json!({ "name": "what-if", "tick": 0 }));
    api.add("POST /rooms/{room}/bookmarks", "add_bookmark", "Name a moment, and keep it", add_bookmark)
        .example(json!({ "name": "Before the hawk" }));
    api.add("DELETE /rooms/{room}/bookmarks/{id}", "remove_bookmark", "Forget a bookmark", remove_bookmark);
    api.add("GET /rooms/{room}/recording", "get_recording", "The present run as one file", recording)
        .gives(RECORDING, json!({}));
    api.add("GET /rooms/{room}/checkpoint", "get_checkpoint", "The present moment as a recording", checkpoint)
        .gives(RECORDING, json!({}));
    api.add(
        "PUT /rooms/{room}/recording",
        "open_recording",
        "Start a new run at the end of a recording",
        open_recording,
    )
    .takes(RECORDING, json!({}));
}

async fn runs(room: InRoom, Who(actor): Who) -> Result<Json<Vec<Run>>> {
    room.json(&actor, Read::Runs).await
}

#[derive(Deserialize, JsonSchema)]
struct TimelineQuery {
    /// The present run if left out.
    run: Option<u32>,
}

async fn timeline(room: InRoom, Who(actor): Who, Params(query): Params<TimelineQuery>) -> Result<Json<Timeline>> {
    room.json(&actor, Read::Timeline { run: query.run }).await
}

async fn rewind(_: Host, room: InRoom, Body(to): Body<Destination>) -> Result<Json<Applied>> {
    room.json(&Actor::Host, Change::Rewind(to)).await
}

async fn fork(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Body(new): Body<NewFork>,
) -> Result<Created<RoomSummary>> {
    let name = new.name.clone();
    let retry_key = room.retry_key.clone();
    if let Some(made) = app.rooms.made_with(retry_key.as_ref(), name.as_ref().unwrap_or(&room.name)).await? {
        return Ok(made.into());
    }
    if let Some(name) = &name {
        app.rooms.check_name(name).await?;
    }
    let permit = acquire(&app.permits.making).await;
    let job: ForkJob = room.ask(&Actor::Host, Read::Fork(new)).await?;
    let log = room.log()?;
    let replay = move |cancel: &_| LowPriority::default().run(|| job.run(&log, cancel));
    let args = RoomArgs { retry_key, ..app.work(permit, replay).await? };
    let name = name.unwrap_or(app.rooms.name_after(&room.name).await);
    Ok(app.detached(|app| async move { app.create_room(&name, args).await }).await?.into())
}

async fn add_bookmark(_: Host, room: InRoom, Body(new): Body<NewBookmark>) -> Result<Created<Bookmark>> {
    room.json(&Actor::Host, Change::AddBookmark(new)).await
}

async fn remove_bookmark(_: Host, room: InRoom, Id(id): Id) -> Result<Json<Applied>> {
    room.json(&Actor::Host, Change::RemoveBookmark(id)).await
}

async fn recording(reader: Reader) -> Result<File> {
    reader.download(Query::Recording, RECORDING).await
}

async fn checkpoint(reader: Reader) -> Result<File> {
    reader.download(Query::Checkpoint, RECORDING).await
}

async fn open_recording(
    State(app): State<App>,
    _: Host,
    room: InRoom,
    RawBody(file): RawBody,
) -> Result<Json<Applied>> {
    let start = app.work(acquire(&app.permits.making).await, move |_| RunStart::from_file(&file)).await?;
    room.json(&Actor::Host, Change::StartRun(start.into(), Cause::Recording)).await
}
