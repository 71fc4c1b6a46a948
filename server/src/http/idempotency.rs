//! `Idempotency-Key`: a change that is sent again gets its first answer, and is not made twice.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::response::Parts;
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use flockd_protocol::Problem;

use super::App;
use super::gate::RawBody;
use super::reply::Result;
use crate::access::digest;
use crate::lock;
use crate::room::Actor;

pub const HEADER: HeaderName = HeaderName::from_static("idempotency-key");
/// Keys remembered, for the host and as many again for guests, so that no guest can push out the host's.
const KEYS: usize = 5_000;

/// A digest of the request that first succeeded with a key, and its answer. It is locked while one is under way.
type Slot = Arc<tokio::sync::Mutex<Option<(String, Parts, Bytes)>>>;

#[derive(Default)]
pub struct Answers([Mutex<Recent>; 2]);

#[derive(Default)]
struct Recent {
    slots: HashMap<String, Slot>,
    order: VecDeque<String>,
}

impl Answers {
    fn slot(&self, actor: &Actor, key: &HeaderValue) -> Slot {
        let name = digest(format!("{actor:?} {key:?}").as_bytes());
        let Recent { slots, order } = &mut *lock(&self.0[usize::from(*actor == Actor::Host)]);
        if !slots.contains_key(&name) {
            order.push_back(name.clone());
            order.drain(..order.len().saturating_sub(KEYS)).for_each(|oldest| _ = slots.remove(&oldest));
        }
        slots.entry(name).or_default().clone()
    }
}

pub async fn remember(State(app): State<App>, request: Request, next: Next) -> Result<Response> {
    // Guests who have not joined share their keys, so a remembered join would hand one's token to another.
    let changes = !request.method().is_safe() && !request.uri().path().ends_with("/join");
    let Some(key) = request.headers().get(HEADER).filter(|_| changes) else {
        return Ok(next.run(request).await);
    };
    let slot = app.answers.slot(&app.config.key.actor(request.headers()), key);
    let RawBody(body) = request.extensions().get().cloned().unwrap_or_default();
    let asked = digest(&[format!("{} {} ", request.method(), request.uri()).as_bytes(), &body].concat());
    let answered = app.detached(|_| async move {
        let mut slot = slot.lock().await;
        if let Some((first, parts, body)) = &*slot {
            let detail = "Idempotency-Key: this key was used for another request. Use a new one.";
            let reused = || Problem::new(422, "key_reused", detail);
            return (*first == asked)
                .then(|| Response::from_parts(parts.clone(), body.clone().into()))
                .ok_or_else(reused);
        }
        let (parts, body) = next.run(request).await.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        // A refusal changed nothing, so a retry may try again.
        *slot = parts.status.is_success().then(|| (asked, parts.clone(), body.clone()));
        Ok(Response::from_parts(parts, Body::from(body)))
    });
    Ok(answered.await?)
}
