//! Routes that change a room. Each turns its request into commands, and sends them down the one path.

use axum::extract::State;
use flockd_protocol::api::{Applied, Batch, Policy, Scheduled, Step, Stepped};
use flockd_protocol::input::{self, Fault, Faults};
use flockd_protocol::{Command, Scenario, limits};
use flockd_sim::recording::Origin;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use super::app::{App, wait_for};
use super::extract::{Body, Host, Id, InRoom, Name, Query, Who};
use super::gate::RawBody;
use super::openapi::{Api, Operation};
use super::reply::{Accepted, Json, Result};
use crate::access::Actor;
use crate::room::{Beginning, Needs, Room, Witness};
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
    ("POST species/{name}/boids", "spawn", true, r#"{"x": 100, "y": 200}"#),
    ("PUT boids/{id}", "move_boid", false, r#"{"x": 100, "y": 200}"#),
    ("DELETE boids/{id}", "remove_boid", false, ""),
    ("PUT boids/{id}/goal", "steer", false, r#"{"x": 100, "y": 200}"#),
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
    let commands = schemars::schema_for!(Command).to_value();
    PLAIN.iter().for_each(|&route| add_plain(api, route, &commands));
    api.add("DELETE /rooms/{room}/boids/{id}/goal", "clear_goal", "Take a boid's goal away", clear_goal).needs_key();
    api.add("POST /rooms/{room}/step", "step", "Apply commands, run ticks, and read the state", step)
        .example(json!({ "ticks": 60 }));
    api.add("PATCH /rooms/{room}/species/{name}", "patch_species", "Change a species by a merge patch", patch_species)
        .example(json!({ "max_speed": 5 }));
    api.add("PATCH /rooms/{room}/scenario", "patch_scenario", "Change the scenario by a merge patch", patch_scenario)
        .example(json!({ "species": { "prey": { "sight": 80 } } }));
    api.add("PUT /rooms/{room}/scenario", "load", "Start a new run from a scenario file or a built-in name", load)
        .takes("application/json", json!({ "anyOf": [Operation::scenario(), { "type": "string" }] }))
        .takes("application/toml", json!({ "type": "string" }))
        .example(json!("worksheet"));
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
        let from_path = [("{id}", "id", id), ("{name}", "species", name)]
            .into_iter()
            .filter(move |(part, ..)| route.contains(part));
        from_path.map(|(_, field, value)| (field, value)).chain([("type", kind.into())])
    };
    let handler = move |InRoom(room): InRoom, Who(actor): Who, Id(id): Id, Name(name): Name, RawBody(body): RawBody| async move {
        let mut fields: Map<String, Value> = input::from_json(&body)?;
        for (field, value) in given(id.into(), name.into()) {
            if fields.insert(field.into(), value.clone()).is_some_and(|written| written != value) {
                return Err(
                    Faults::from(Fault::new(field, format!("this route makes it {value}. Leave it out."))).into()
                );
            }
        }
        change(&room, actor, input::conform(fields.into())?).await
    };

    let variant =
        commands["oneOf"].as_array().and_then(|all| all.iter().find(|it| it["properties"]["type"]["const"] == kind));
    let mut schema = variant.cloned().expect("each route names a command");
    for (field, _) in given(Value::Null, Value::Null) {
        schema["properties"].as_object_mut().map(|fields| fields.shift_remove(field));
        schema["required"].as_array_mut().into_iter().for_each(|fields| fields.retain(|it| it != field));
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

async fn change(room: &RoomHandle, actor: Actor, command: Command) -> Result<Json<Applied>> {
    Ok(room.change(actor, command.into()).await?.into())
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
    let Step { ticks, commands, state, .. } = body.step;
    let (show, seen) = oneshot::channel();
    let witness = state.then(|| Box::new(|world| _ = show.send(world)) as Witness);
    let batch = Batch { commands, at_tick: None };
    let needs = Needs::of(&Actor::Host, &batch);
    let mut stepped = Stepped::default();
    stepped.applied =
        room.request(needs, move |room, reply, now| room.step(&batch.commands, ticks, witness, reply, now)).await?;
    if state {
        // The retry of a step that is long done has only the present to show.
        let world = match seen.await {
            Ok(world) => world,
            Err(_) => room.read_world(Room::world).await?,
        };
        stepped.state = Some(match world.is_large() {
            true => app.work(wait_for(&room.host_turns).await, move |_| Ok(world.state())).await?,
            false => world.state(),
        });
    }
    Ok(stepped.into())
}

type Patch = Body<Map<String, Value>>;

async fn patch_species(
    InRoom(room): InRoom,
    Who(actor): Who,
    Name(name): Name,
    Body(patch): Patch,
) -> Result<Json<Applied>> {
    let wanted = name.clone();
    room.read_world(move |room| room.find_species(&wanted)).await??;
    change(&room, actor, Command::Patch { patch: Map::from_iter([("species".into(), json!({ name: patch }))]) }).await
}

async fn patch_scenario(InRoom(room): InRoom, Who(actor): Who, Body(patch): Patch) -> Result<Json<Applied>> {
    change(&room, actor, Command::Patch { patch }).await
}

async fn set_policy(_: Host, InRoom(room): InRoom, Body(policy): Patch) -> Result<Json<Applied>> {
    change(&room, Actor::Host, Command::SetPolicy { policy }).await
}

#[derive(Deserialize, JsonSchema)]
struct LoadQuery {
    /// The seed of the new run. The same as before if left out.
    #[schemars(range(max = limits::WHOLE))]
    seed: Option<u64>,
    /// What to call the scenario in a file, such as the file's name. `custom` if left out.
    #[schemars(length(min = 1, max = 255))]
    name: Option<String>,
}

async fn load(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Query(query): Query<LoadQuery>,
    RawBody(body): RawBody,
) -> Result<Json<Applied>> {
    if let Ok(name) = serde_json::from_slice::<String>(&body) {
        return change(&room, Actor::Host, Command::Load { scenario: name.into(), seed: query.seed }).await;
    }
    let seed = query.seed.unwrap_or(room.read(|room, now| room.summary(now).status.seed).await?);
    let name = query.name.clone().unwrap_or("custom".into());
    let read = move |_: &_| {
        let (scenario, warnings) = Scenario::read("scenario", &body)?;
        Ok((Beginning::new(Origin { name, scenario: scenario.into() }, Some(seed)), warnings))
    };
    let (beginning, warnings) = app.work(wait_for(&app.turns.making).await, read).await?;
    let mut applied = room.write(move |room, now| room.load(beginning, query.name.as_deref(), now)).await?;
    applied.notes.extend(warnings.list().iter().map(Fault::to_string));
    Ok(applied.into())
}

async fn send(InRoom(room): InRoom, Who(actor): Who, Body(batch): Body<Batch>) -> Result<Accepted> {
    Ok(Accepted(room.change(actor, batch).await?))
}

async fn scheduled(InRoom(room): InRoom) -> Result<Json<Vec<Scheduled>>> {
    Ok(room.read(|room, _| room.scheduled()).await?.into())
}

async fn cancel(_: Host, InRoom(room): InRoom, Id(id): Id) -> Result<Json<Applied>> {
    Ok(room.write(move |room, _| room.cancel(id)).await?.into())
}
