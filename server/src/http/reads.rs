//! Routes that read a world. Each works on a copy, off the tick's thread.

use std::sync::Arc;

use axum::extract::State;
use flockd_protocol::api::{Event, MetricsReport};
use flockd_protocol::explanation::Explanation;
use flockd_protocol::metrics::{Columns, Sample, Table};
use flockd_protocol::{Problem, state};
use flockd_sim::World;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::extract::{Id, InRoom, Query, Who};
use super::openapi::{Api, Operation};
use super::reply::{File, Json, Result};
use super::{App, Lane};
use crate::feed::PUBLIC_BOIDS;
use crate::room::{Actor, Room, RoomHandle, host_only};

/// Changes named in one cell of the CSV.
const CHANGES_IN_A_CELL: usize = 20;

pub fn routes(api: &mut Api) {
    api.tag = "Reading";
    api.add("GET /rooms/{room}/state", "get_state", "The exact state", exact_state);
    api.add("GET /rooms/{room}/boids/{id}", "explain_boid", "A boid, and why it steers as it does", explain);
    api.add("GET /rooms/{room}/metrics", "get_metrics", "The metrics now, and their history", metrics);
    api.add("GET /rooms/{room}/metrics.csv", "get_metrics_csv", "That history as a table", table)
        .gives("text/csv", json!({}));
    api.add("GET /rooms/{room}/scenario", "get_scenario", "The scenario as it now is", scenario)
        .gives("application/json", Operation::scenario())
        .gives("application/toml", json!({}));
}

/// Runs `work` on a copy of the room's world and whatever else `take` takes from the room at the same moment.
///
/// The copy is made once it is the request's turn, so waiting requests hold no memory.
async fn on_copy<E: Send + 'static, T: Send + 'static>(
    app: &App,
    room: &RoomHandle,
    actor: &Actor,
    take: impl FnOnce(&mut Room) -> E + Send + 'static,
    work: impl FnOnce(&World, E) -> std::result::Result<T, Problem> + Send + 'static,
) -> Result<T> {
    let lane = match actor {
        Actor::Host => Lane::Host,
        _ if room.feed.audience.population() > PUBLIC_BOIDS => Lane::Heavy,
        _ => Lane::Light,
    };
    let turn = app.turn(lane).await;
    let (world, extra) = room.read(|room, _| (room.world(), take(room))).await?;
    Ok(crate::blocking(move || (work(&world, extra), turn).0).await?)
}

async fn exact_state(State(app): State<App>, InRoom(room): InRoom, Who(actor): Who) -> Result<Json<state::State>> {
    if actor != Actor::Host && room.feed.audience.population() > PUBLIC_BOIDS {
        return Err(host_only(&format!("read the state of over {PUBLIC_BOIDS} boids")).into());
    }
    on_copy(&app, &room, &actor, |_| (), |world, ()| Ok(world.state().into())).await
}

async fn explain(
    State(app): State<App>,
    InRoom(room): InRoom,
    Who(actor): Who,
    Id(id): Id,
) -> Result<Json<Explanation>> {
    on_copy(&app, &room, &actor, |_| (), move |world, ()| Ok(world.explain(id)?.into())).await
}

#[derive(Deserialize, JsonSchema)]
struct MetricsQuery {
    /// Leave out the history and changes up to this tick.
    since: Option<u64>,
}

fn story(room: &mut Room) -> (u32, (Vec<Event>, Vec<Arc<Sample>>)) {
    (room.run(), room.story(room.run(), u64::MAX))
}

async fn metrics(
    State(app): State<App>,
    InRoom(room): InRoom,
    Who(actor): Who,
    Query(query): Query<MetricsQuery>,
) -> Result<Json<MetricsReport>> {
    on_copy(&app, &room, &actor, story, move |world, (run, (mut changes, samples))| {
        changes.retain(|event| Some(event.tick) > query.since);
        let history =
            samples.iter().filter(|sample| Some(sample.tick) > query.since).map(|sample| Sample::clone(sample));
        let mut report = MetricsReport::default();
        (report.run, report.now, report.history, report.changes) = (run, world.measure(), history.collect(), changes);
        Ok(report.into())
    })
    .await
}

async fn table(State(app): State<App>, InRoom(room): InRoom, Who(actor): Who) -> Result<File> {
    let name = Some(format!("{}-metrics.csv", room.name));
    on_copy(&app, &room, &actor, story, |world, (_, (events, mut samples))| {
        samples.retain(|sample| sample.tick < world.tick());
        samples.push(world.measure().into());
        let mut columns = Columns::of(world.scenario());
        let rules = samples.iter().flat_map(|sample| sample.species.values()).flat_map(|metrics| metrics.rules.keys());
        rules.for_each(|rule| columns.add_rule(rule));
        let mut events = events.iter().peekable();
        let written = Table::new(Vec::new(), columns, &["changes"]).and_then(|mut table| {
            for sample in &samples {
                let since = std::iter::from_fn(|| events.next_if(|event| event.tick <= sample.tick));
                let said: Vec<_> =
                    since.map(|event| format!("tick {}: {} {}", event.tick, event.who, event.what)).collect();
                let more = if said.len() > CHANGES_IN_A_CELL { "; …" } else { "" };
                table.add(sample, &[&(said[..said.len().min(CHANGES_IN_A_CELL)].join("; ") + more)])?;
            }
            table.finish()
        });
        Ok(File {
            media_type: "text/csv; charset=utf-8",
            name,
            bytes: written.expect("writing to memory does not fail"),
        })
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct ScenarioQuery {
    /// The syntax of the reply.
    #[serde(default)]
    format: Syntax,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Syntax {
    #[default]
    Json,
    Toml,
}

async fn scenario(State(app): State<App>, InRoom(room): InRoom, Query(query): Query<ScenarioQuery>) -> Result<File> {
    let (scenario, name) = (room.read(|room, _| room.scenario()).await?, Some(format!("{}.toml", room.name)));
    let write = move || match query.format {
        Syntax::Json => {
            File { media_type: "application/json", name: None, bytes: format!("{}\n", scenario.to_value()).into() }
        }
        Syntax::Toml => File { media_type: "application/toml", name, bytes: scenario.to_toml().into() },
    };
    Ok(app.in_turn(Lane::Light, write).await)
}
