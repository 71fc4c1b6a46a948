//! Routes of a game that leave its world alone: who plays, how they stand, what they have entered, and trying an entry out.

use std::collections::BTreeMap;

use axum::extract::State;
use flockd_protocol::api::{Cost, Players, RoomSummary};
use flockd_protocol::play::{Entries, EntryReview, Scores};
use flockd_room::{Query, Read};
use flockd_scenario::{Entry, input, limits};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::App;
use super::extract::RawBody;
use super::extract::{Body, InRoom, Name, Params, Who};
use super::openapi::Api;
use super::reader::Reader;
use super::reply::{CSV, File, Json, Result};
use crate::rooms::random_seed;

pub fn routes(api: &mut Api) {
    api.tag = "Playing";
    api.add("GET /rooms/{room}/scores", "get_scores", "How the players stand, best first", scores);
    api.add("GET /rooms/{room}/scores.csv", "get_scores_csv", "The same as a table", table)
        .gives("text/csv", json!({}));
    api.add("GET /rooms/{room}/players", "list_players", "Everyone who has a boid or a score", players);
    api.add("GET /rooms/{room}/species/{name}/cost", "get_cost", "What some traits would cost", cost);
    api.add("GET /rooms/{room}/entries", "list_entries", "The entries whose rules the asker may read", entries);
    api.add("GET /rooms/{room}/entries.csv", "get_entries_csv", "The same as a table", entries_table)
        .gives("text/csv", json!({}));
    let example = json!({ "rules": [{ "when": "distance(predator) < 120", "do": ["evade"] }, { "do": ["cohesion"] }] });
    let mut check =
        api.add("POST /rooms/{room}/entries/check", "check_entry", "Check a file of rules, and enter nothing", check);
    let schema = check.schema::<Entry>();
    check
        .takes("application/json", schema)
        .takes("application/toml", json!({ "type": "string" }))
        .example(example.clone());
    api.add("POST /rooms/{room}/practice", "practice", "Try rules in a room of your own", practice)
        .needs_key()
        .example(example);
}

#[derive(Deserialize, JsonSchema)]
struct ScoresQuery {
    /// List only this many of the best, and the asker.
    top: Option<u32>,
}

async fn scores(reader: Reader, Params(query): Params<ScoresQuery>) -> Result<Json<Scores>> {
    reader.json(Query::Scores { top: query.top }).await
}

async fn table(reader: Reader) -> Result<File> {
    reader.download(Query::ScoresTable, CSV).await
}

async fn players(room: InRoom, Who(actor): Who) -> Result<Json<Players>> {
    room.json(&actor, Read::Players).await
}

async fn entries(reader: Reader) -> Result<Json<Entries>> {
    reader.json(Query::Entries).await
}

async fn entries_table(reader: Reader) -> Result<File> {
    reader.download(Query::EntriesTable, CSV).await
}

async fn check(reader: Reader, RawBody(body): RawBody) -> Result<Json<EntryReview>> {
    reader.json(Query::Review(input::from_file("rules", &body, input::conform)?)).await
}

#[derive(Deserialize, JsonSchema)]
struct PracticeQuery {
    /// The seed of this try. A random one if left out.
    #[schemars(range(max = limits::WHOLE))]
    seed: Option<u64>,
}

async fn practice(
    State(app): State<App>,
    InRoom(home): InRoom,
    reader: Reader,
    Params(query): Params<PracticeQuery>,
    Body(entry): Body<Entry>,
) -> Result<Json<RoomSummary>> {
    let practice = reader.value(Query::Practice { entry, seed: query.seed.unwrap_or_else(random_seed) }).await?;
    Ok(app.detached(|app| async move { app.rooms.practice.start(&home, practice).await }).await?.into())
}

#[derive(Deserialize, JsonSchema)]
struct CostQuery {
    /// The traits by name, as JSON. One that is left out is taken at the middle of its `start`.
    #[serde(default)]
    traits: BTreeMap<String, f64>,
}

async fn cost(
    room: InRoom,
    Who(actor): Who,
    Name(species): Name,
    Params(query): Params<CostQuery>,
) -> Result<Json<Cost>> {
    room.json(&actor, Read::Cost { species, traits: query.traits }).await
}
