//! Routes that read a world. Each works on a copy, off the tick's thread.

use std::sync::Arc;

use axum::extract::State;
use flockd_protocol::api::{MetricsReport, RoomSummary};
use flockd_protocol::explanation::Explanation;
use flockd_protocol::state;
use flockd_room::{Query, Read};
use flockd_scenario::Scenario;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::{App, acquire};
use super::extract::{Id, InRoom, Name, Params, Who};
use super::openapi::{Api, Operation};
use super::reader::Reader;
use super::reply::{CSV, File, Json, Result};

pub fn routes(api: &mut Api) {
    api.tag = "Reading";
    api.add("GET /rooms/{room}/state", "get_state", "The exact state", exact_state);
    api.add("GET /rooms/{room}/fields/{name}", "get_field", "The values of a field", field);
    api.add("GET /rooms/{room}/boids/{id}", "explain_boid", "A boid, and why it steers as it does", explain);
    api.add("GET /rooms/{room}/metrics", "get_metrics", "The metrics now, and their history", metrics);
    api.add("GET /rooms/{room}/metrics.csv", "get_metrics_csv", "That history as a table", table)
        .gives("text/csv", json!({}));
    api.add("GET /rooms/{room}/scenario", "get_scenario", "The scenario as it now is", scenario)
        .gives("application/json", Operation::scenario())
        .gives("application/toml", json!({}));
}

async fn exact_state(reader: Reader) -> Result<Json<state::State>> {
    reader.json(Query::State).await
}

async fn field(reader: Reader, Name(name): Name) -> Result<Json<state::FieldCells>> {
    reader.json(Query::Field(name)).await
}

async fn explain(reader: Reader, Id(id): Id) -> Result<Json<Explanation>> {
    reader.json(Query::Explain(id)).await
}

#[derive(Deserialize, JsonSchema)]
struct MetricsQuery {
    /// Leave out the history and changes up to this tick.
    since: Option<u64>,
}

async fn metrics(reader: Reader, Params(query): Params<MetricsQuery>) -> Result<Json<MetricsReport>> {
    reader.json(Query::Metrics { since: query.since }).await
}

async fn table(reader: Reader) -> Result<File> {
    reader.download(Query::MetricsTable, CSV).await
}

#[derive(Deserialize, JsonSchema)]
struct ScenarioQuery {
    /// The syntax of the reply.
    #[serde(default)]
    format: Syntax,
    /// Lists the food and obstacles as they now stand, in place of those that the run began with.
    #[serde(default)]
    live: bool,
    /// With `false`, a TOML file leaves out each value that is the default.
    defaults: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Json,
    Toml,
}

async fn scenario(
    State(app): State<App>,
    InRoom(room): InRoom,
    Who(actor): Who,
    Params(query): Params<ScenarioQuery>,
) -> Result<File> {
    let scenario: Arc<Scenario> = room.ask(&actor, Read::Scenario { live: query.live }).await?;
    let RoomSummary { status, .. } = room.ask(&actor, Read::Summary).await?;
    let file_stem = || status.scenario_name.split('.').next().unwrap_or_default().into();
    scenario_file(
        &app,
        scenario,
        status.title.clone().unwrap_or_else(file_stem),
        query.format,
        query.defaults != Some(false),
    )
    .await
}

/// A scenario as JSON, or as a TOML file that is named after its `title`.
pub async fn scenario_file(
    app: &App,
    scenario: Arc<Scenario>,
    title: String,
    format: Syntax,
    has_defaults: bool,
) -> Result<File> {
    let write = move |_: &_| {
        Ok(match format {
            Syntax::Json => {
                let text = serde_json::to_string(&scenario).expect("a scenario has only text keys") + "\n";
                File { media_type: "application/json", name: None, bytes: text.into() }
            }
            Syntax::Toml => {
                let stem = title.replace(|letter: char| !letter.is_alphanumeric() && !" _-".contains(letter), "_");
                File {
                    media_type: "application/toml",
                    name: Some(format!("{stem}.toml")),
                    bytes: if has_defaults { scenario.to_toml() } else { scenario.to_brief_toml() }.into(),
                }
            }
        })
    };
    Ok(app.work(acquire(&app.permits.small).await, write).await?)
}
