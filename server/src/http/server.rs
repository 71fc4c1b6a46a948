//! Routes for the server itself: where phones can join, letting them, quitting, and its palettes.

use axum::extract::State;
use flockd_protocol::Problem;
use flockd_protocol::api::{DrawingStyle, NoPhones, Role, ServerInfo, Sharing};
use flockd_render::Style;
use flockd_room::people::Actor;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::App;
use super::extract::{Body, Host, Params, Who};
use super::openapi::Api;
use super::reply::{Json, Result};
use crate::{addresses, messages as msg};

pub fn routes(api: &mut Api) {
    api.tag = "Server";
    api.add("GET /server", "get_server", "The version, and where phones can join", server);
    api.add("PUT /server/sharing", "set_sharing", "Let phones join, or disconnect them", set_sharing)
        .example(json!({ "on": true }));
    api.add("POST /server/quit", "quit_server", "Save every room and stop the server", quit);
    api.add("GET /style", "get_style", "The colors that the choices of `flockd render` come to", style);
}

fn info(app: &App, role: Role) -> ServerInfo {
    let (shared, addresses, reached) = (app.is_public(), app.addresses(), app.sharing.is_reached());
    let no_phones = if !shared {
        Some(NoPhones::NotShared)
    } else if addresses.is_empty() {
        Some(NoPhones::NoNetwork)
    } else if reached {
        None
    } else if addresses.iter().all(addresses::is_unlikely) {
        Some(NoPhones::UnlikelyNetwork)
    } else {
        Some(NoPhones::NotReached)
    };
    ServerInfo {
        version: env!("CARGO_PKG_VERSION").into(),
        shared,
        addresses,
        saved: app.settings.saved,
        reached,
        switchable: app.settings.is_switchable,
        system: (role == Role::Host).then(|| std::env::consts::OS.into()),
        role,
        no_phones,
    }
}

async fn server(State(app): State<App>, Who(actor): Who) -> Json<ServerInfo> {
    info(&app, if actor == Actor::Host { Role::Host } else { Role::Guest }).into()
}

/// Whoever runs a service has chosen where it listens and when it stops. The host's key does not overrule them.
fn check_switchable(app: &App) -> Result<()> {
    let detail = msg::cannot_switch();
    if app.settings.is_switchable { Ok(()) } else { Err(Problem::conflict(detail).into()) }
}

async fn set_sharing(State(app): State<App>, _: Host, Body(sharing): Body<Sharing>) -> Result<Json<ServerInfo>> {
    check_switchable(&app)?;
    app.sharing.switch(sharing.on).await.map_err(|error| {
        let port = app.settings.port;
        Problem::conflict(msg::cannot_listen(port, &error))
    })?;
    Ok(info(&app, Role::Host).into())
}

async fn quit(State(app): State<App>, _: Host) -> Result<Json<ServerInfo, 202>> {
    check_switchable(&app)?;
    app.quitting.cancel();
    Ok(info(&app, Role::Host).into())
}

#[derive(Deserialize, JsonSchema)]
struct StyleQuery {
    /// As `--palette` takes it.
    #[schemars(length(max = 500))]
    palette: Option<String>,
    /// As `--background` takes it.
    #[schemars(length(max = 20))]
    background: Option<String>,
    /// As `--hide` takes it. It is only checked.
    #[schemars(length(max = 200))]
    hide: Option<String>,
}

async fn style(Params(StyleQuery { palette, background, hide }): Params<StyleQuery>) -> Result<Json<DrawingStyle>> {
    let hide = Vec::from_iter(hide.iter().flat_map(|names| names.split(',')));
    Ok(Style::from_value(json!({ "palette": palette, "background": background, "hide": hide }))?.for_a_page().into())
}
