//! Routes for the host's own worlds: the library, and building in a room. Any node of a cluster answers the library's.

use std::sync::Arc;

use axum::extract::State;
use flockd_protocol::Problem;
use flockd_protocol::api::{self, EditApplied, HandoutOptions, Library, LibraryEntry, RoomSummary, Undone};
use flockd_render::thumbnail;
use flockd_room::people::Actor;
use flockd_room::{Change, Direction, Read, SavedWorld};
use flockd_scenario::{Edit, Scenario};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::{App, acquire};
use super::extract::RawBody;
use super::extract::{Body, Host, InRoom, Name, Params};
use super::openapi::{Api, Operation};
use super::reads::{Syntax, scenario_file};
use super::reply::{File, Json, Result};
use crate::handout::Handout;
use crate::messages as msg;

pub fn routes(api: &mut Api) {
    api.tag = "Library";
    api.add("GET /library", "list_worlds", "The host's own worlds", list);
    api.add("PUT /library/{name}", "put_world", "Keep a scenario under a name", put)
        .takes("application/json", Operation::scenario())
        .takes("application/toml", json!({ "type": "string" }))
        .example(json!({ "title": "Pond", "world": { "width": 800, "height": 600 } }));
    api.add("GET /library/{name}", "get_world", "One of them, as a scenario", get)
        .gives("application/json", Operation::scenario())
        .gives("application/toml", json!({}));
    api.add("GET /library/{name}/picture.png", "get_world_picture", "A small picture of it", picture)
        .gives("image/png", json!({}));
    api.add("DELETE /library/{name}", "remove_world", "Remove one", remove);
    api.add("POST /rooms/{room}/handout", "make_handout", "A room's scenario and seed, for a link", handout)
        .example(json!({ "question": "What keeps the flock together?", "only_sliders": true }));
    api.tag = "Changing";
    api.add("POST /rooms/{room}/edits", "edit", "Take one step of building a world", edit)
        .example(json!({ "type": "add_species", "name": "red fox" }));
    api.add("DELETE /rooms/{room}/species/{name}", "remove_species", "Remove a species with its uses", remove_species);
    api.add("POST /rooms/{room}/undo", "undo", "Take back the host's last change to the scenario", undo);
    api.add("POST /rooms/{room}/redo", "redo", "Put it back", redo);
}

async fn list(State(app): State<App>, _: Host) -> Result<Json<Library>> {
    let outcome = app.library().sync().await;
    let worlds = app.library().worlds.list();
    // On a full disk the worlds can still be seen and downloaded. But none must not be taken for all there are.
    if worlds.is_empty() {
        outcome?;
    }
    Ok(Library { worlds }.into())
}

async fn find(app: &App, name: &str) -> Result<SavedWorld> {
    app.library().refresh().await;
    Ok(app.library().worlds.find(name)?)
}

#[derive(Deserialize, JsonSchema)]
struct WorldQuery {
    /// The syntax of the reply.
    #[serde(default)]
    format: Syntax,
}

async fn get(State(app): State<App>, _: Host, Name(name): Name, Params(query): Params<WorldQuery>) -> Result<File> {
    let SavedWorld { scenario, .. } = find(&app, &name).await?;
    let title = scenario.title_or(&name);
    scenario_file(&app, scenario, title, query.format, true).await
}

async fn picture(State(app): State<App>, _: Host, Name(name): Name) -> Result<File> {
    let SavedWorld { scenario, .. } = find(&app, &name).await?;
    let stopped = || Problem::new(503, "stopped", msg::server_stopping());
    let draw = move |cancel: &_| thumbnail(&scenario, cancel).ok_or_else(stopped);
    Ok(File { media_type: "image/png", name: None, bytes: app.work(acquire(&app.permits.small).await, draw).await? })
}

async fn put(State(app): State<App>, _: Host, Name(name): Name, RawBody(body): RawBody) -> Result<Json<LibraryEntry>> {
    let read = move |_: &_| Ok(Scenario::read("scenario", &body)?.0);
    let scenario = app.work(acquire(&app.permits.making).await, read).await?;
    let old = app.library().worlds.get(&name);
    let entry = app.library().worlds.put(&name, Arc::new(scenario))?.entry(&name);
    store(&app, name, old).await.map(|()| entry.into())
}

async fn remove(State(app): State<App>, _: Host, Name(name): Name) -> Result<Json<LibraryEntry>> {
    let old = find(&app, &name).await?;
    let entry = old.entry(&name);
    app.library().worlds.remove(&name);
    store(&app, name, Some(old)).await.map(|()| entry.into())
}

/// Stores a change to the world `name`. If that fails, the world is the `old` one again.
async fn store(app: &App, name: String, old: Option<SavedWorld>) -> Result<()> {
    let store =
        |app: App| async move { app.library().sync().await.inspect_err(|_| app.library().worlds.revert(&name, old)) };
    Ok(app.detached(store).await?)
}

async fn handout(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Body(options): Body<HandoutOptions>,
) -> Result<Json<api::Handout>> {
    let scenario: Arc<Scenario> = room.ask(&Actor::Host, Read::Scenario { live: false }).await?;
    let RoomSummary { status, .. } = room.ask(&Actor::Host, Read::Summary).await?;
    let scenario = Scenario { title: status.title, ..Arc::unwrap_or_clone(scenario) };
    let handout =
        Handout { name: status.saved_as.unwrap_or(status.scenario_name), scenario, seed: status.seed, options };
    let write = move |_: &_| Ok(api::Handout { world: handout.write()? }.into());
    Ok(app.work(acquire(&app.permits.making).await, write).await?)
}

async fn edit(_: Host, room: InRoom, Body(edit): Body<Edit>) -> Result<Json<EditApplied>> {
    room.json(&Actor::Host, Change::Edit(edit)).await
}

async fn remove_species(_: Host, room: InRoom, Name(name): Name) -> Result<Json<EditApplied>> {
    room.0.ask::<()>(&Actor::Host, Read::FindSpecies(name.clone())).await?;
    room.json(&Actor::Host, Change::Edit(Edit::Remove { path: format!("species.{name}") })).await
}

async fn undo(_: Host, room: InRoom) -> Result<Json<Undone>> {
    room.json(&Actor::Host, Change::Undo(Direction::Undo)).await
}

async fn redo(_: Host, room: InRoom) -> Result<Json<Undone>> {
    room.json(&Actor::Host, Change::Undo(Direction::Redo)).await
}
