//! Routes into a room's past. The room says how to get to a moment; the replay happens off its thread.

use axum::extract::State;
use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Bookmark, Fork, NewBookmark, Rewind, RoomSummary, Run, Timeline};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::extract::{Body, Host, Id, InRoom, Query, Who};
use super::openapi::Api;
use super::reply::{Created, File, Json, Result};
use super::{App, Lane};
use crate::feed::PUBLIC_BOIDS;
use crate::room::{Actor, Beginning, host_only};

const RECORDING: &str = "application/vnd.flockd.recording";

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
}

async fn runs(InRoom(room): InRoom) -> Result<Json<Vec<Run>>> {
    Ok(room.read(|room, _| room.runs()).await?.into())
}

#[derive(Deserialize, JsonSchema)]
struct TimelineQuery {
    /// The present run if left out.
    run: Option<u32>,
}

async fn timeline(InRoom(room): InRoom, Query(query): Query<TimelineQuery>) -> Result<Json<Timeline>> {
    Ok(room.read(move |room, _| room.timeline(query.run)).await??.into())
}

async fn rewind(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Body(to): Body<Rewind>,
) -> Result<Json<Applied>> {
    let route = room.write(move |room, _| room.route_to(to.run, Some(to.tick))).await?;
    let from = route.moment;
    let past = app.in_turn(Lane::Host, move || route.travel()).await?;
    Ok(room.write(move |room, _| room.adopt(past, Some(from), Vec::new())).await?.into())
}

async fn fork(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Body(fork): Body<Fork>,
) -> Result<Created<RoomSummary>> {
    let plan = room.write(move |room, now| {
        let route = room.route_to(fork.run, fork.tick)?;
        Ok((room.story(route.moment.run, route.moment.tick), room.summary(now).status.paused, route))
    });
    let (story, paused, route) = plan.await?;
    let past = app.in_turn(Lane::Host, move || route.travel()).await?;
    let (name, paused) = (fork.name.unwrap_or(app.rooms.name_after(&room.name).await), fork.paused.unwrap_or(paused));
    let begin = || Ok(Beginning { story, ..past.into() });
    Ok(app.detached(|app| async move { app.rooms.create(name, paused, begin).await }).await?.into())
}

async fn add_bookmark(_: Host, InRoom(room): InRoom, Body(new): Body<NewBookmark>) -> Result<Created<Bookmark>> {
    Ok(room.write(|room, _| room.add_bookmark(new)).await?.into())
}

async fn remove_bookmark(_: Host, InRoom(room): InRoom, Id(id): Id) -> Result<Json<Applied>> {
    Ok(room.write(move |room, _| room.remove_bookmark(id)).await?.into())
}

async fn recording(State(app): State<App>, InRoom(room): InRoom, Who(actor): Who) -> Result<File> {
    if actor != Actor::Host && room.feed.audience.population() > PUBLIC_BOIDS {
        return Err(host_only(&format!("download a recording of over {PUBLIC_BOIDS} boids")).into());
    }
    let turn = app.turn(if actor == Actor::Host { Lane::Host } else { Lane::Heavy }).await;
    let (route, world, origin) =
        room.write(|room, _| Ok((room.whole_route(), room.world(), room.origin().clone()))).await?;
    let name = Some(format!("{}-run-{}.flock", room.name, route.moment.run));
    let write = move || Ok::<_, Problem>((route.recording(&world, &origin)?.write(), turn).0);
    Ok(File { media_type: RECORDING, name, bytes: crate::blocking(write).await? })
}
