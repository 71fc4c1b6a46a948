//! Addresses for people: the page, a room's short address, and the API explorer.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use axum::Extension;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Redirect, Response};
use flate2::read::GzDecoder;
use flockd_protocol::Problem;
use flockd_room::people::names::CODE_LENGTH;
use flockd_scenario::input::excerpt;
use flockd_service::routes::extract::Host;
use flockd_service::runtime::blocking;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use utoipa_swagger_ui::Config;

use super::assets::INDEX;
use super::state::App;
use crate::messages as msg;
use flockd_service::routes::reply::Result;

/// The explorer styles its elements inline.
const EXPLORER_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'self'";

/// Whatever no route takes: a file of the page, or a room's short address.
pub async fn serve(Extension(app): Extension<App>, request: Request) -> Result<Response> {
    let (request, _) = request.into_parts();
    let name = request.uri.path().trim_start_matches('/');
    if [Method::GET, Method::HEAD].contains(&request.method) {
        if let Some(response) = app.assets.respond(if name.is_empty() { INDEX } else { name }, &request.headers) {
            return Ok(response);
        }
        if let Some(target) = short_address(&app, &request).await {
            return Ok(Redirect::to(&target).into_response());
        }
    }
    Err(unknown(&request.method, request.uri.path()).into())
}

/// The page that runs with no server, before a world is put into it: that of the site in `FLOCKD_SITE`, or else the one
/// that this program was built with.
pub fn blank_web_page() -> std::result::Result<Cow<'static, str>, Problem> {
    let Some(site) = std::env::var_os("FLOCKD_SITE") else {
        let built_in = Some(flockd_page::BLANK_WEB_PAGE).filter(|page| !page.is_empty());
        return built_in.map(Cow::from).ok_or_else(|| Problem::not_found(msg::no_web_part()));
    };
    let path = Path::new(&site).join("flockd.html");
    let unreadable = |error: std::io::Error| msg::cannot_read_site(path.display().to_string(), error.to_string());
    std::fs::read_to_string(&path).map(Cow::from).map_err(|error| Problem::not_found(unreadable(error)))
}

/// The host's page puts a world into it. It goes as text, so that nothing runs it beside the host's key.
pub async fn blank(_: Host) -> Result<Cow<'static, str>> {
    Ok(blocking(blank_web_page).await?)
}

/// Where a path of one word leads. The answer is relative, so that it holds under a proxy's sub-path.
async fn short_address(app: &App, request: &Parts) -> Option<String> {
    let path = request.uri.path();
    let word = Some(path.trim_matches('/')).filter(|word| !word.contains('/'))?;
    let typed = percent_decode_str(word).decode_utf8_lossy();
    let typed = typed.trim();
    let depth = path.matches('/').count().saturating_sub(1);
    let front = if depth == 0 { "./".into() } else { "../".repeat(depth) };
    let rooms = if typed.len() == CODE_LENGTH { app.rooms.directory().await } else { Vec::new() };
    if let Some((room, _)) = rooms.iter().find(|(_, code)| code.eq_ignore_ascii_case(typed)) {
        return Some(format!("{front}?room={}", utf8_percent_encode(room, NON_ALPHANUMERIC)));
    }
    // This is the front page without its slash, from a proxy that passes its sub-path on.
    if path == app.gate.prefix() {
        return Some(format!("./{word}/"));
    }
    let mut accepted = request.headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let is_browser = accepted.any(|value| value.contains("text/html"));
    is_browser.then(|| format!("{front}?code={}", utf8_percent_encode(typed, NON_ALPHANUMERIC)))
}

fn unknown(method: &Method, path: &str) -> Problem {
    Problem::not_found(msg::no_such_route(method.as_str(), excerpt(path)))
}

pub async fn explorer(request: Request) -> Result<Response> {
    let Some(name) = request.uri().path().strip_prefix("/docs/") else {
        return Ok(Redirect::to("docs/").into_response());
    };
    let missing = || unknown(request.method(), request.uri().path());
    let config = Config::from("../openapi.json").validator_url("none").use_base_layout();
    let file =
        (!name.contains("..")).then(|| utoipa_swagger_ui::serve(name, Arc::new(config)).ok()).flatten().flatten();
    let file = file.ok_or_else(missing)?;
    let mut bytes = Vec::new();
    match file.gzpipped {
        true => _ = GzDecoder::new(&file.bytes[..]).read_to_end(&mut bytes).map_err(|_| missing())?,
        false => bytes = file.bytes.into_owned(),
    }
    Ok(([(header::CONTENT_TYPE, &file.content_type[..]), (header::CONTENT_SECURITY_POLICY, EXPLORER_POLICY)], bytes)
        .into_response())
}
