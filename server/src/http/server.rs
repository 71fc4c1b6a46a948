//! Routes for the server itself: where phones can join, letting them, and quitting.

use axum::Extension;
use fast_qr::QRBuilder;
use fast_qr::convert::Builder;
use fast_qr::convert::svg::SvgBuilder;
use flockd_protocol::Problem;
use flockd_protocol::api::{NoPhones, Role, ServerInfo, Sharing};
use flockd_room::people::Actor;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::state::App;
use crate::{addresses, messages as msg};
use flockd_service::routes::extract::{Body, Host, InRoom, Params, Who};
use flockd_service::routes::openapi::Api;
use flockd_service::routes::reply::{File, Json, Result};

pub fn routes(api: &mut Api) {
    api.tag = "Rooms";
    api.add("GET /rooms/{room}/qr.svg", "get_qr_code", "A QR code of the room's address", qr_code)
        .gives("image/svg+xml", json!({}));
    api.tag = "Server";
    api.add("GET /server", "get_server", "The version, and where phones can join", server);
    api.add("PUT /server/sharing", "set_sharing", "Let phones join, or disconnect them", set_sharing)
        .example(json!({ "on": true }));
    api.add("POST /server/quit", "quit_server", "Save every room and stop the server", quit);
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

async fn server(Extension(app): Extension<App>, Who(actor): Who) -> Json<ServerInfo> {
    info(&app, if actor == Actor::Host { Role::Host } else { Role::Guest }).into()
}

/// Whoever runs a service has chosen where it listens and when it stops. The host's key does not overrule them.
fn check_switchable(app: &App) -> Result<()> {
    let detail = msg::cannot_switch();
    if app.settings.is_switchable { Ok(()) } else { Err(Problem::conflict(detail).into()) }
}

async fn set_sharing(
    Extension(app): Extension<App>,
    _: Host,
    Body(sharing): Body<Sharing>,
) -> Result<Json<ServerInfo>> {
    check_switchable(&app)?;
    app.sharing.switch(sharing.on).await.map_err(|error| {
        let port = app.settings.port;
        Problem::conflict(msg::cannot_listen(port, &error))
    })?;
    Ok(info(&app, Role::Host).into())
}

async fn quit(Extension(app): Extension<App>, _: Host) -> Result<Json<ServerInfo, 202>> {
    check_switchable(&app)?;
    app.quitting.cancel();
    Ok(info(&app, Role::Host).into())
}

#[derive(Deserialize, JsonSchema)]
struct QrQuery {
    /// Which of the server's `addresses`, from 0.
    #[serde(default)]
    address: u32,
}

async fn qr_code(Extension(app): Extension<App>, InRoom(room): InRoom, Params(query): Params<QrQuery>) -> Result<File> {
    let addresses = app.addresses();
    let address = addresses.get(query.address as usize).ok_or_else(|| match addresses.len() {
        0 if app.sharing.is_on() => Problem::conflict(msg::no_network()),
        0 => Problem::conflict(msg::not_shared()),
        count => Problem::invalid(msg::no_such_address(query.address, count - 1)),
    })?;
    let code = QRBuilder::new(format!("{}{}", address.url, room.code)).build();
    let code = code.map_err(|_| Problem::conflict(msg::address_too_long()))?;
    Ok(File { media_type: "image/svg+xml", name: None, bytes: SvgBuilder::default().margin(3).to_str(&code).into() })
}
