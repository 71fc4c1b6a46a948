//! flockd for one person: the service, as WebAssembly in a browser's worker. On any other target this crate is empty.
//!
//! It talks with the page in messages of a JSON head and a body of bytes. `page/web/standalone/engine.js` is the other
//! end. The page sends HTTP requests, which the service's own routes answer, and does what the worker asks of it: it
//! stores, and it has further workers do experiments' runs.
#![cfg(target_family = "wasm")]

mod abi;
mod calls;
mod opening;
mod runs;
mod stores;

use std::sync::OnceLock;

use axum::Router;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, Request};
use flockd_room::people::Actor;
use flockd_service::routes::RawBody;
use flockd_service::runtime::{self, Platform};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tower::ServiceExt;

/// There is nobody to keep it from.
const HOST_KEY: &str = "host";

static ROUTES: OnceLock<Router> = OnceLock::new();

/// What the page sends. One with an `id` gets a reply with that id.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Incoming {
    /// The first message. Its body is 32 random bytes.
    Start {
        cores: usize,
    },
    /// One entry of the workspace, before `Open`.
    Entry {
        key: String,
    },
    Open {
        id: u32,
        opening: opening::Opening,
    },
    Request {
        id: u32,
        method: String,
        path: String,
        secret: Option<String>,
        media_type: String,
    },
    /// Does a run of the experiment whose design is the body.
    Perform {
        id: u32,
        run: u32,
    },
    /// The reply to a call of the worker's.
    Reply {
        call: u32,
        value: Value,
    },
}

fn receive(head: &[u8], body: Vec<u8>) {
    match serde_json::from_slice(head).expect("the page and the worker are built together") {
        Incoming::Start { cores } => {
            _ = flockd_imaging::font::FONT_FILE.set(abi::font);
            let seed = body.try_into().expect("the seed has 32 bytes");
            runtime::start(Platform { now: abi::now, unix_time: abi::unix_time, cores, seed });
        }
        Incoming::Entry { key } => stores::WORKSPACE.load(key, body),
        Incoming::Open { id, opening } => runtime::spawn_thread(async move {
            reply(id, opening::open(opening).await.unwrap_or_else(|problem| json!({ "problem": problem })), &[]);
        }),
        Incoming::Request { id, method, path, secret, media_type } => {
            let actor = if secret.as_deref() == Some(HOST_KEY) { Actor::Host } else { Actor::Guest(secret) };
            let request = Request::builder()
                .method(method.parse::<Method>().unwrap_or_default())
                .uri(path)
                .header(CONTENT_TYPE, media_type)
                .extension(actor)
                .extension(RawBody(body.into()));
            runtime::spawn_thread(respond(id, request.body(Body::empty()).unwrap_or_default()));
        }
        Incoming::Perform { id, run } => reply(id, runs::perform(&body, run), &[]),
        Incoming::Reply { call, value } => calls::settle(call, value, body),
    }
}

fn reply(id: u32, value: Value, body: &[u8]) {
    abi::send(&json!({ "type": "reply", "id": id, "value": value }), body);
}

async fn respond(id: u32, request: Request<Body>) {
    let Ok(response) = ROUTES.get().cloned().unwrap_or_default().oneshot(request).await;
    let (parts, body) = response.into_parts();
    let headers =
        parts.headers.iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap_or_default().into()));
    let value = json!({ "status": parts.status.as_u16(), "headers": Map::from_iter(headers) });
    reply(id, value, &axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default());
}
