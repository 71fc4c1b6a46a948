//! Routes that change a room. Each turns its request into commands, and sends them down the one path.

use std::sync::Arc;

use axum::extract::State;
use flockd_protocol::api::{Applied, Batch, Policy, RoomSummary, Scheduled, Step, Stepped};
use flockd_protocol::{AnyCommand, Command, RoomCommand};
use flockd_room::people::Actor;
use flockd_room::{Cause, Change, Read, RunStart, StepResult};
use flockd_scenario::input::{Fault, Faults};
use flockd_scenario::message::Message;
use flockd_scenario::{Scenario, input, limits};
use flockd_sim::recording::Origin;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::app::{App, acquire};
use super::extract::RawBody;
use super::extract::{Body, Host, Id, InRoom, Name, Params, Who};
use super::openapi::{Api, Operation};
use super::reply::{Accepted, Json, Result};
use crate::messages as msg;
use crate::rooms::RoomHandle;

/// Routes under a room whose body is a command's fields, less what the path gives: the route, the command's `type`,
/// whether it can do without a key or a token, and an example body.
const PLAIN: &[(&str, &str, bool, &str)] = &[
    ("PUT food/{id}", "move_food", true, r#"{"x": 400, "y": 300}"#),
    ("POST food", "add_food", false, r#"{"x": 800, "y": 450}"#),
    ("DELETE food/{id}", "remove_food", false, ""),
    ("POST obstacles", "add_obstacle", false, r#"{"x": 800, "y": 200, "radius": 50}"#),
    ("PUT obstacles/{id}", "move_obstacle", false, r#"{"x": 300, "y": 300}"#),
    ("DELETE obstacles/{id}", "remove_obstacle", false, ""),
    ("POST walls", "add_wall", false, r#"{"points": [[200, 200], [600, 200], [600, 500]]}"#),
    ("PUT walls/{id}", "move_wall", false, r#"{"points": [[200, 300], [600, 300]]}"#),
    ("DELETE walls/{id}", "remove_wall", false, ""),
    ("POST fields/{name}", "paint", true, r#"{"x": 200, "y": 300, "radius": 30, "amount": 1}"#),
    ("PUT fields/{name}", "set_field", false, r#"{"values": [1, 2], "first": 0}"#),
    ("POST species/{name}/boids", "spawn", true, r#"{"x": 100, "y": 200}"#),
    ("PUT boids/{id}", "move_boid", false, r#"{"x": 100, "y": 200}"#),
    ("DELETE boids/{id}", "remove_boid", false, ""),
    ("PUT boids/{id}/goal", "steer", false, r#"{"x": 100, "y": 200}"#),
    ("PUT boids/{id}/variables", "set_variables", false, r#"{"variables": {}}"#),
    ("POST play", "play", false, "{}"),
    ("DELETE play", "leave", false, ""),
    ("POST rounds", "start_round", false, r#"{"ticks": 3600}"#),
    ("DELETE rounds", "end_round", false, ""),
    ("DELETE predators", "clear_predators", false, ""),
    ("POST pause", "pause", false, ""),
    ("POST resume", "resume", false, ""),
    ("PUT speed", "set_speed", false, r#"{"speed": 0.25}"#),
    ("POST reset", "reset", false, r#"{"seed": 7}"#),
    ("PUT spotlight", "spotlight", false, r#"{"id": 0}"#),
    ("DELETE participants/{id}", "remove_participant", false, ""),
    ("POST participants/{id}/readmit", "readmit", false, ""),
];

pub fn routes(api: &mut Api) {
    api.tag = "Changing";
    let commands = schemars::schema_for!(AnyCommand).to_value();
    PLAIN.iter().for_each(|&route| add_plain(api, route, &commands));
    api.add("DELETE /rooms/{room}/boids/{id}/goal", "clear_goal", "Take a boid's goal away", clear_goal).needs_key();
    api.add("POST /rooms/{room}/step", "step", "Apply commands, run ticks, and read the state", step)
        .example(json!({ "ticks": 60 }));
    api.add("PATCH /rooms/{room}/species/{name}", "patch_species", "Change a species by a merge patch", patch_species)
        .example(json!({ "max_speed": 5 }));
    api.add("PATCH /rooms/{room}/scenario", "patch_scenario", "Change the scenario by a merge patch", patch_scenario)
        .example(json!({ "species": { "prey": { "sight": 80 } } }));
    api.add("PUT /rooms/{room}/scenario", "load", "Start a new run from a scenario file or a name", load)
        .takes("application/json", json!({ "anyOf": [Operation::scenario(), { "type": "string" }] }))
        .takes("application/toml", json!({ "type": "string" }))
        .example(json!("worksheet"));
    api.add(
        "PUT /rooms/{room}/fields/{name}/picture",
        "set_picture",
        "Start a field, new or not, from a PNG or a JPEG",
        set_picture,
    )
    .takes("application/octet-stream", json!({ "type": "string", "format": "binary" }));
    let mut policy = api.add("PATCH /rooms/{room}/policy", "set_policy", "Change what guests may do", set_policy);
    let schema = policy.schema::<Policy>();
    policy.takes("application/json", schema).example(json!({ "cooldowns": { "spawn": 10 } }));
    api.add("POST /rooms/{room}/commands", "send_commands", "Apply commands as one change, now or at a tick", send)
        .example(json!({ "commands": [Command::spawn("predator", 100.0, 200.0), Command::set("species.prey.max_speed", 5)] }));
    api.add("GET /rooms/{room}/commands", "list_scheduled", "The batches that wait for their tick", scheduled);
    api.add("DELETE /rooms/{room}/commands/{id}", "cancel_scheduled", "Cancel a batch that waits", cancel);
}

fn add_plain(
    api: &mut Api,
    (route, kind, for_guests, example): (&'static str, &'static str, bool, &str),
    commands: &Value,
) {
    let given = move |id: Value, name: Value| {
        let from_path =
            [("{id}", "id", id), ("species/{name}", "species", name.clone()), ("fields/{name}", "field", name)]
                .into_iter()
                .filter(move |(part, ..)| route.contains(part));
        from_path.map(|(_, field, value)| (field, value)).chain([("type", kind.into())])
    };
    let handler = move |InRoom(room): InRoom, Who(actor): Who, Id(id): Id, Name(name): Name, RawBody(body): RawBody| async move {
        let mut fields: Map<String, Value> = input::from_json(&body)?;
        for (field, value) in given(id.into(), name.into()) {
            if fields.insert(field.into(), value.clone()).is_some_and(|written| written != value) {
                return Err(Faults::from(Fault::new(field, msg::set_by_route(&value))).into());
            }
        }
        change(&room, actor, input::conform::<AnyCommand>(fields.into())?).await
    };

    let variant =
        commands["oneOf"].as_array().and_then(|all| all.iter().find(|it| it["properties"]["type"]["const"] == kind));
    let mut schema = variant.cloned().expect("each route names a command");
    for (field, _) in given(Value::Null, Value::Null) {
        schema["properties"].as_object_mut().map(|fields| fields.shift_remove(field));
        if let Some(required) = schema["required"].as_array_mut() {
            required.retain(|name| name != field);
        }
    }
    let summary = schema["description"].as_str().unwrap_or_default().trim_end_matches('.').to_owned();
    let mut operation = api.add(&route.replace(' ', " /rooms/{room}/"), kind, &summary, handler);
    if !for_guests {
        operation.needs_key();
    }
    if let Ok(example) = serde_json::from_str(example) {
        operation.takes("application/json", schema).example(example);
    }
}

async fn change(room: &RoomHandle, actor: Actor, command: impl Into<AnyCommand>) -> Result<Json<Applied>> {
    Ok(room.apply(&actor, command).await?.into())
}

async fn clear_goal(InRoom(room): InRoom, Who(actor): Who, Id(id): Id) -> Result<Json<Applied>> {
    change(&room, actor, Command::Steer { id, x: None, y: None }).await
}

/// The body of a step may also name the command that it is, as those of the plain routes may.
#[derive(Deserialize, JsonSchema)]
struct StepBody {
    #[serde(flatten)]
    step: Step,
    /// Never needed.
    #[serde(default, rename = "type")]
    #[schemars(extend("enum" = ["step", null]))]
    _kind: Option<String>,
}

async fn step(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Body(body): Body<StepBody>,
) -> Result<Json<Stepped>> {
    if !body.step.state {
        return Ok(Stepped { applied: room.ask(&Actor::Host, Change::Step(body.step)).await?, state: None }.into());
    }
    let StepResult { applied, world } = room.ask(&Actor::Host, Change::Step(body.step)).await?;
    let is_large = world.is_large();
    let answer = move || Stepped { applied, state: Some(world.state()) }.into();
    Ok(if is_large { app.work(acquire(&room.host_permits).await, |_| Ok(answer())).await? } else { answer() })
}

type Patch = Body<Map<String, Value>>;

async fn patch_species(
    InRoom(room): InRoom,
    Who(actor): Who,
    Name(name): Name,
    Body(patch): Patch,
) -> Result<Json<Applied>> {
    room.ask::<()>(&actor, Read::FindSpecies(name.clone())).await?;
    change(&room, actor, Command::Patch { patch: Map::from_iter([("species".into(), json!({ name: patch }))]) }).await
}

async fn patch_scenario(InRoom(room): InRoom, Who(actor): Who, Body(patch): Patch) -> Result<Json<Applied>> {
    change(&room, actor, Command::Patch { patch }).await
}

#[derive(Deserialize, JsonSchema)]
struct PictureQuery {
    /// What to call the picture, such as its file's name. `picture` if left out.
    #[schemars(length(min = 1, max = 255))]
    name: Option<String>,
}

async fn set_picture(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Name(field): Name,
    Params(query): Params<PictureQuery>,
    RawBody(body): RawBody,
) -> Result<Json<Applied>> {
    let before: Arc<Scenario> = room.ask(&Actor::Host, Read::Scenario { live: false }).await?;
    let read = move |_: &_| {
        let edited = before.with_picture(&field, query.name.as_deref().unwrap_or("picture"), &body)?;
        Ok(Command::Patch { patch: Map::new() }.with_fields_of(&edited, &before))
    };
    change(&room, Actor::Host, app.work(acquire(&app.permits.making).await, read).await?).await
}

async fn set_policy(_: Host, InRoom(room): InRoom, Body(policy): Patch) -> Result<Json<Applied>> {
    change(&room, Actor::Host, RoomCommand::SetPolicy { policy }).await
}

#[derive(Deserialize, JsonSchema)]
struct LoadQuery {
    /// The seed of the new run. The same as before if left out.
    #[schemars(range(max = limits::WHOLE))]
    seed: Option<u64>,
    /// What to call the scenario in a file, such as the file's name. `custom` if left out.
    #[schemars(length(min = 1, max = 255))]
    name: Option<String>,
    /// Goes on under the scenario in the file, with the boids that the world has, in place of starting a new run.
    #[serde(default)]
    replace: bool,
}

async fn load(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Params(query): Params<LoadQuery>,
    RawBody(body): RawBody,
) -> Result<Json<Applied>> {
    if query.replace {
        let read = move |_: &_| Ok(Command::replace(&Scenario::read("scenario", &body)?.0));
        return change(&room, Actor::Host, app.work(acquire(&app.permits.making).await, read).await?).await;
    }
    if let Ok(name) = serde_json::from_slice::<String>(&body) {
        return change(&room, Actor::Host, RoomCommand::Load { scenario: name.into(), seed: query.seed }).await;
    }
    let seed = query.seed.unwrap_or(room.ask::<RoomSummary>(&Actor::Host, Read::Summary).await?.status.seed);
    let name = query.name.clone().unwrap_or("custom".into());
    let read = move |_: &_| {
        let (scenario, warnings) = Scenario::read("scenario", &body)?;
        Ok((RunStart::new(Origin { name, scenario: scenario.into() }, seed), warnings))
    };
    let (start, warnings) = app.work(acquire(&app.permits.making).await, read).await?;
    let applied: Applied = room.ask(&Actor::Host, Change::StartRun(start.into(), Cause::File(query.name))).await?;
    Ok(applied.with_notes(warnings.list().iter().map(Message::verbatim)).into())
}

async fn send(InRoom(room): InRoom, Who(actor): Who, Body(batch): Body<Batch>) -> Result<Accepted> {
    Ok(Accepted(room.apply(&actor, batch).await?))
}

async fn scheduled(room: InRoom, Who(actor): Who) -> Result<Json<Vec<Scheduled>>> {
    room.json(&actor, Read::Scheduled).await
}

async fn cancel(_: Host, room: InRoom, Id(id): Id) -> Result<Json<Applied>> {
    room.json(&Actor::Host, Change::CancelScheduled(id)).await
}
