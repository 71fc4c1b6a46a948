//! Routes for experiments. Any node of a cluster answers them itself.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use flockd_lab::experiment::Start;
use flockd_lab::tournament::entries_table;
use flockd_protocol::api::{
    Applied, Batch, Experiment, ExperimentState, ExperimentSummary, Experiments, Forecast, NewExperiment,
    NewTournament, Participant, Policy, RoomStatus, RoomSummary, RunAsRoom, Vote,
};
use flockd_protocol::play::Entries;
use flockd_protocol::{Problem, RoomCommand};
use flockd_render::Drawing;
use flockd_room::people::{Actor, host_only};
use flockd_room::{Change, Query, Read, Restored, RoomArgs, RunStart};
use flockd_sim::ENGINE;
use flockd_sim::recording::Origin;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::{App, Permit, acquire};
use super::extract::{Body, Host, Id, InRoom, Params, Retry, Who};
use super::history::RECORDING;
use super::openapi::Api;
use super::reply::{CSV, Created, File, Json, Result};
use crate::experiments::{Design, ENTRIES, Progress, Setup, Work};
use crate::runtime::{blocking, cores, on_one_thread};
use crate::{experiments, messages as msg};

const SVG: &str = "image/svg+xml";
const PNG: &str = "image/png";
const TOML: &str = "application/toml";
/// For a source in JSON. If the route named that type, a generated client would read each of its files as JSON.
const BYTES: &str = "application/octet-stream";

pub fn routes(api: &mut Api) {
    api.tag = "Experiments";
    let example = json!({
        "vary": [{ "path": "species.prey.max_speed", "values": [2, 4] }],
        "seeds": 5, "ticks": 100, "metric": "population", "last": true,
    });
    api.add("GET /experiments", "list_experiments", "List the experiments", list);
    api.add("POST /experiments", "create_experiment", "Make an experiment", create)
        .needs_key()
        .example(example.clone());
    api.add("POST /experiments/forecast", "forecast_experiment", "Check an experiment, and time it", forecast)
        .needs_key()
        .example(example);
    api.add("POST /rooms/{room}/tournaments", "create_tournament", "Play a room's entries over many seeds", tournament)
        .example(json!({ "seeds": 10, "ticks": 100 }));
    api.add("GET /experiments/{id}", "get_experiment", "An experiment and its results so far", get);
    api.add("DELETE /experiments/{id}", "remove_experiment", "Remove an experiment", remove).needs_key();
    api.add("PUT /experiments/{id}/vote", "vote", "Predict the outcome", vote)
        .needs_key()
        .example(json!({ "choice": 0 }));
    api.add("POST /experiments/{id}/start", "start_experiment", "Close the vote and begin the runs", start);
    api.add("POST /experiments/{id}/cancel", "cancel_experiment", "Stop an experiment", cancel).needs_key();
    api.add("POST /experiments/{id}/rooms", "open_run", "Open one run as a room", open_run)
        .example(json!({ "run": 0 }));
    api.add("GET /experiments/{id}/table.csv", "get_experiment_table", "A row for each run and species", table)
        .gives("text/csv", json!({}));
    api.add("GET /experiments/{id}/entries.csv", "get_tournament_entries", "A tournament's rules and scores", entries)
        .gives("text/csv", json!({}));
    api.add("GET /experiments/{id}/figure.svg", "get_figure_svg", "The figure", figure_svg).gives(SVG, json!({}));
    api.add("GET /experiments/{id}/figure.png", "get_figure_png", "The figure", figure_png).gives(PNG, json!({}));
    api.add("GET /experiments/{id}/source", "get_experiment_source", "A file that its command reads", source)
        .gives(TOML, json!({}))
        .gives(RECORDING, json!({}))
        .gives(BYTES, json!({}));
}

#[derive(Deserialize, JsonSchema)]
struct ListQuery {
    /// Only those of this room.
    room: Option<String>,
}

async fn list(State(app): State<App>, Params(query): Params<ListQuery>) -> Result<Json<Experiments>> {
    let all = app.lab.all().await?;
    let wanted = all.iter().rev().filter(|it| query.room.as_ref().is_none_or(|room| it.belongs_to(room)));
    Ok(Experiments { experiments: wanted.map(|progress| progress.summary()).collect() }.into())
}

/// The participant of a room who has sent a request, and the room's status. None for the host.
async fn participant(app: &App, actor: &Actor, room: &str) -> Result<Option<(Participant, RoomStatus)>> {
    match actor {
        Actor::Host => return Ok(None),
        Actor::Guest(Some(_)) => {}
        Actor::Guest(None) => {
            let detail = msg::only_host_and_participants();
            return Err(Problem::new(403, "not_allowed", detail).into());
        }
    }
    let room = app.rooms.find(room).await?;
    let participant = room.ask::<Option<Participant>>(actor, Read::Identify).await?.unwrap_or_default();
    let RoomSummary { status, .. } = room.ask(actor, Read::Summary).await?;
    if status.removed.contains(&participant.id) {
        return Err(Problem::new(403, "removed", flockd_room::messages::you_were_removed()).into());
    }
    Ok(Some((participant, status)))
}

/// The design that a request asks for, and a permit to work it out.
async fn design(app: &App, actor: &Actor, new: NewExperiment) -> Result<(Design, Permit)> {
    let author = match participant(app, actor, &new.room).await? {
        Some((_, status)) if !status.policy.experiments => {
            return Err(Problem::new(403, "not_allowed", msg::student_experiments_off()).into());
        }
        Some((_, status)) if status.policy.frozen => {
            return Err(Problem::new(403, "frozen", flockd_room::messages::controls_frozen()).into());
        }
        found => found.map(|(author, _)| author),
    };
    if new.against.is_some() && new.against_room.is_some() {
        return Err(Problem::invalid(msg::two_opponents()).into());
    }
    let permit = acquire(if author.is_some() { &app.permits.large } else { &app.permits.making }).await;
    let mut files = Vec::new();
    for room in [&new.room].into_iter().chain(&new.against_room) {
        let query = Query::ExperimentSource { moment: new.from_moment, most_boids: experiments::BOIDS };
        let source = app.rooms.find(room).await?.ask(&Actor::Host, Read::Query(query)).await?;
        let (room, new) = (room.clone(), new.clone());
        files.push(blocking(move || experiments::File::of_room(&room, source, &new)).await);
    }
    if let Some(name) = &new.against {
        app.library().refresh().await;
        // The library is the host's, and anyone may download what an experiment starts from.
        if author.is_some() {
            flockd_scenario::built_in(name).map_err(Problem::from)?;
        }
        files.push(experiments::File::named(name, &app.library().worlds)?);
    }
    Ok((Design::new(new, author, files)?, permit))
}

async fn create(
    State(app): State<App>,
    Who(actor): Who,
    Body(new): Body<NewExperiment>,
) -> Result<Created<Experiment>> {
    let (design, permit) = design(&app, &actor, new).await?;
    let setup = app.work(permit, |_| Setup::new(design)).await?;
    let shown = shown_in(&app, &setup.design.room).await;
    Ok(view(app.detached(|app| async move { app.lab.create(&setup, shown).await }).await?).await)
}

async fn tournament(
    State(app): State<App>,
    _: Host,
    InRoom(room): InRoom,
    Body(new): Body<NewTournament>,
) -> Result<Created<Experiment>> {
    let permit = acquire(&app.permits.making).await;
    let query = Query::ExperimentSource { moment: false, most_boids: experiments::BOIDS };
    let source = room.resolve(&Actor::Host, Read::Query(query).into()).await?.try_into()?;
    let setup = app.work(permit, move |_| Setup::new(Design::of_tournament(room.name, new, source)?)).await?;
    let shown = shown_in(&app, &setup.design.room).await;
    Ok(view(app.detached(|app| async move { app.lab.create(&setup, shown).await }).await?).await)
}

/// The policy of a room, if it answers.
async fn policy_of(app: &App, room: &str) -> Option<Policy> {
    let summary: RoomSummary = app.rooms.find(room).await.ok()?.ask(&Actor::Host, Read::Summary).await.ok()?;
    Some(summary.status.policy)
}

/// An experiment whose results the sender may read. A guest reads a tournament's while they may read the room's scores,
/// or the host shows it.
async fn readable(app: &App, actor: &Actor, id: u32) -> Result<Arc<Progress>> {
    let progress = app.lab.get(id).await?;
    let Design { room, entrants, .. } = &progress.setup.design;
    let is_open =
        |policy: Policy| progress.belongs_to(room) && (policy.leaderboard || policy.shown_experiment == Some(id));
    match *actor == Actor::Host || entrants.is_none() || policy_of(app, room).await.is_some_and(is_open) {
        true => Ok(progress),
        false => Err(host_only(msg::to_read_hidden_ranking()).into()),
    }
}

/// The experiment that a room's class is shown.
async fn shown_in(app: &App, room: &str) -> Option<u32> {
    policy_of(app, room).await?.shown_experiment
}

async fn forecast(State(app): State<App>, Who(actor): Who, Body(new): Body<NewExperiment>) -> Result<Json<Forecast>> {
    let (design, permit) = design(&app, &actor, new).await?;
    let trial = |cancel: &_| {
        let setup = Setup::new(design)?;
        let time =
            |cores| if let Work::Sweep(sweep) = &setup.work { sweep.time(&setup.design, cores, cancel) } else { None };
        // A run has one thread, however large its world is.
        let time = on_one_thread(|| time(cores()));
        Ok((setup.runs(), time.ok_or_else(|| Problem::new(503, "stopped", msg::trial_canceled()))?))
    };
    let (runs, time) = app.work(permit, trial).await?;
    let others = app.lab.all().await?.iter().filter(|it| it.state == ExperimentState::Running).count() as u32;
    Ok(Forecast { runs, seconds: (time.as_secs_f64() * 10.0).ceil() / 10.0, others }.into())
}

async fn view<const STATUS: u16>(progress: Arc<Progress>) -> Json<Experiment, STATUS> {
    blocking(move || progress.view().into()).await
}

async fn get(State(app): State<App>, Who(actor): Who, Id(id): Id) -> Result<Json<Experiment>> {
    Ok(view(readable(&app, &actor, id).await?).await)
}

/// An experiment that the sender may stop or remove: any for the host, and a participant's own.
async fn own(app: &App, actor: &Actor, id: u32) -> Result<Arc<Progress>> {
    let progress = app.lab.get(id).await?;
    match participant(app, actor, &progress.setup.design.room).await? {
        Some((participant, _)) if !progress.is_by(&participant) => {
            Err(host_only(msg::to_change_others_experiment()).into())
        }
        _ => Ok(progress),
    }
}

async fn remove(State(app): State<App>, Who(actor): Who, Id(id): Id) -> Result<Json<ExperimentSummary>> {
    let progress = own(&app, &actor, id).await?;
    let room = &progress.setup.design.room;
    if shown_in(&app, room).await == Some(id) {
        if actor != Actor::Host {
            return Err(Problem::conflict(msg::experiment_on_show()).into());
        }
        let policy = ["shown_experiment", "hide_verdict"].map(|key| (key.into(), json!(null))).into_iter().collect();
        let take_off = Change::Commands(RoomCommand::SetPolicy { policy }.into());
        // On a full disk this fails, and removing is the way out.
        _ = app.rooms.find(room).await?.ask::<Applied>(&actor, take_off).await;
    }
    app.detached(|app| async move { app.lab.remove(id).await }).await?;
    Ok(progress.summary().into())
}

async fn vote(State(app): State<App>, Who(actor): Who, Id(id): Id, Body(vote): Body<Vote>) -> Result<Json<Experiment>> {
    let progress = app.lab.get(id).await?;
    let voter = participant(&app, &actor, &progress.setup.design.room).await?.map_or(0, |(voter, _)| voter.id);
    Ok(view(app.lab.vote(&progress, voter, vote.choice).await?).await)
}

async fn start(State(app): State<App>, _: Host, Id(id): Id) -> Result<Json<Experiment>> {
    let progress = app.lab.get(id).await?;
    Ok(view(app.lab.start(&progress).await?).await)
}

async fn cancel(State(app): State<App>, Who(actor): Who, Id(id): Id) -> Result<Json<Experiment>> {
    own(&app, &actor, id).await?;
    Ok(view(app.lab.cancel(id).await?).await)
}

async fn open_run(
    State(app): State<App>,
    _: Host,
    Id(id): Id,
    Retry(retry_key): Retry,
    Body(RunAsRoom { run, name, paused, .. }): Body<RunAsRoom>,
) -> Result<Created<RoomSummary>> {
    let setup = app.lab.get(id).await?.setup.clone();
    if run >= setup.runs() {
        return Err(Problem::invalid(msg::no_such_experiment_run(run, setup.runs() - 1)).into());
    }
    let usual = format!("experiment-{id}-run-{run}");
    if let Some(made) = app.rooms.made_with(retry_key.as_ref(), name.as_ref().unwrap_or(&usual)).await? {
        return Ok(made.into());
    }
    let name = match name {
        Some(name) => name,
        None if app.rooms.find(&usual).await.is_ok() => app.rooms.name_after(&usual).await,
        None => usual,
    };
    app.rooms.check_name(&name).await?;
    let begin = move |_: &_| {
        let world = setup.world(run);
        let end = world.tick() + u64::from(setup.design.ticks);
        let name = setup.source_of(run).stem().into();
        let origin = Origin { name, scenario: world.scenario().clone() };
        let note = (setup.design.engine != ENGINE).then(msg::earlier_engine);
        Ok((RunStart::from(Restored { world, origin, note }), end))
    };
    let (start, end) = app.work(acquire(&app.permits.making).await, begin).await?;
    let open = move |app: App| async move {
        // It stands still until its pause is scheduled, which it could otherwise run past.
        let made = app.create_room(&name, RoomArgs { retry_key, is_trial: true, ..RoomArgs::new(start, true) }).await?;
        let room = app.rooms.get(&made.status.name)?;
        room.apply(
            &Actor::Host,
            Batch { commands: vec![RoomCommand::Pause {}.into()], at_tick: Some(end), drag: None },
        )
        .await?;
        if !paused {
            room.apply(&Actor::Host, RoomCommand::Resume {}).await?;
        }
        room.ask::<RoomSummary>(&Actor::Host, Read::Summary).await
    };
    Ok(app.detached(open).await?.into())
}

/// A file that is made from an experiment, off the async threads.
async fn download(
    app: &App,
    progress: Arc<Progress>,
    make: impl FnOnce(&Progress) -> File + Send + 'static,
) -> Result<File> {
    Ok(app.work(acquire(&app.permits.small).await, move |_| Ok(make(&progress))).await?)
}

async fn table(State(app): State<App>, Who(actor): Who, Id(id): Id) -> Result<File> {
    let (name, progress) = (Some(format!("experiment-{id}.csv")), readable(&app, &actor, id).await?);
    download(&app, progress, |progress| File { media_type: CSV, name, bytes: progress.table() }).await
}

async fn entries(State(app): State<App>, _: Host, Id(id): Id) -> Result<File> {
    let progress = app.lab.get(id).await?;
    let entries =
        blocking(move || progress.entries()).await.ok_or_else(|| Problem::conflict(msg::not_a_tournament()))?;
    Ok(File { media_type: CSV, name: Some(format!("experiment-{id}-entries.csv")), bytes: entries_table(&entries) })
}

type Write = fn(&Drawing, &mut Vec<u8>) -> std::io::Result<()>;

async fn figure(
    app: &App,
    progress: Arc<Progress>,
    media_type: &'static str,
    ending: &str,
    write: Write,
) -> Result<File> {
    let name = Some(format!("experiment-{}.{ending}", progress.id));
    let draw = move |progress: &Progress| {
        let mut bytes = Vec::new();
        write(&progress.figure(), &mut bytes).expect("writing to memory does not fail");
        File { media_type, name, bytes }
    };
    download(app, progress, draw).await
}

#[derive(Deserialize, JsonSchema)]
struct FigureQuery {
    /// Lets a browser show it, in place of saving it.
    #[serde(default)]
    inline: bool,
}

async fn figure_svg(
    State(app): State<App>,
    Who(actor): Who,
    Id(id): Id,
    Params(query): Params<FigureQuery>,
) -> Result<Response> {
    let file =
        figure(&app, readable(&app, &actor, id).await?, SVG, "svg", |drawing, bytes| drawing.write_svg(bytes)).await?;
    // Its background is a style, which the page's own policy would block.
    let policy = [(header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'")];
    Ok((policy, File { name: file.name.filter(|_| !query.inline), ..file }).into_response())
}

async fn figure_png(State(app): State<App>, Who(actor): Who, Id(id): Id) -> Result<File> {
    figure(&app, readable(&app, &actor, id).await?, PNG, "png", |drawing, bytes| drawing.write_png(bytes)).await
}

#[derive(Deserialize, JsonSchema)]
struct SourceQuery {
    /// An index in the experiment's `files`, from 0.
    #[serde(default)]
    file: u32,
}

async fn source(
    State(app): State<App>,
    Who(actor): Who,
    Id(id): Id,
    Params(query): Params<SourceQuery>,
) -> Result<File> {
    let progress = app.lab.get(id).await?;
    let setup = progress.setup.clone();
    let files = Vec::from_iter(setup.design.files.iter().zip(setup.sources()).filter(|(file, _)| !file.is_built_in()));
    let for_host = || if actor == Actor::Host { Ok(()) } else { Err(host_only(msg::to_read_rules())) };
    if setup.design.entrants.is_some() && query.file as usize == files.len() {
        for_host()?;
        let write = |progress: &Progress| {
            let json = json!(Entries { entries: progress.entries().unwrap_or_default() });
            File { media_type: BYTES, name: Some(ENTRIES.into()), bytes: format!("{json:#}\n").into() }
        };
        return download(&app, progress, write).await;
    }
    let missing = || Problem::not_found(msg::no_such_file(query.file));
    let (file, source) = files.get(query.file as usize).ok_or_else(missing)?;
    let (media_type, bytes) = match &source.start {
        Start::World(world) if world.has_players_rules() => for_host().map(|()| (RECORDING, file.bytes.clone()))?,
        Start::World(_) => (RECORDING, file.bytes.clone()),
        Start::Scenario(scenario) => (TOML, scenario.to_toml().into()),
    };
    Ok(File { media_type, name: Some(file.name.clone()), bytes })
}
