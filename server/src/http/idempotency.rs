//! `Idempotency-Key`: a change that is sent again gets its first answer, and is not made twice.
//!
//! Here a retry waits for the first try, and recent answers are kept in memory, that to a room's removal too. A room
//! also stores each key with its change, which is what holds after a restart or a takeover.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderName;
use axum::http::response::Parts;
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use flockd_room::people::{Actor, digest};
use flockd_room::storage::{RetryKey, key_reused};

use super::state::App;
use flockd_service::routes::RawBody;
use flockd_service::routes::reply::Result;
use flockd_service::runtime::lock;

pub const HEADER: HeaderName = HeaderName::from_static("idempotency-key");
/// Keys remembered, for the host and as many again for guests, so that no guest can push out the host's.
const KEYS: usize = 5_000;

/// A digest of the request that first succeeded with a key, and its answer. It is locked while one is under way.
type Slot = Arc<tokio::sync::Mutex<Option<(String, Parts, Bytes)>>>;

#[derive(Default)]
pub struct Answers {
    of_host: Mutex<Recent>,
    of_guests: Mutex<Recent>,
}

#[derive(Default)]
struct Recent {
    slots: HashMap<String, Slot>,
    order: VecDeque<String>,
}

impl Answers {
    fn slot(&self, key: &RetryKey) -> Slot {
        let name = key.key.clone();
        let Recent { slots, order } = &mut *lock(if key.from_host { &self.of_host } else { &self.of_guests });
        if !slots.contains_key(&name) {
            order.push_back(name.clone());
            order.drain(..order.len().saturating_sub(KEYS)).for_each(|oldest| _ = slots.remove(&oldest));
        }
        slots.entry(name).or_default().clone()
    }
}

pub async fn remember(
    State((app, answers)): State<(App, Arc<Answers>)>,
    Extension(actor): Extension<Actor>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    // Guests who have not joined share their keys, so a remembered join would hand one's token to another.
    let changes = !request.method().is_safe() && !request.uri().path().ends_with("/join");
    let Some(key) = request.headers().get(HEADER).filter(|_| changes) else {
        return Ok(next.run(request).await);
    };
    // These digests are stored, so what goes into them must stay as it is.
    let sender = match &actor {
        Actor::Host => "host".into(),
        Actor::Guest(token) => format!("guest {}", token.as_deref().unwrap_or_default()),
    };
    let key = digest(&[sender.as_bytes(), b"\n", key.as_bytes()].concat());
    let RawBody(body) = request.extensions().get().cloned().unwrap_or_default();
    let asked = digest(&[format!("{} {} ", request.method(), request.uri()).as_bytes(), &body].concat());
    let key = RetryKey { key, request: asked.clone(), from_host: actor == Actor::Host };
    let slot = answers.slot(&key);
    request.extensions_mut().insert(key);
    let answered = app.detached(|_| async move {
        let mut slot = slot.lock().await;
        if let Some((first, parts, body)) = &*slot {
            return (*first == asked)
                .then(|| Response::from_parts(parts.clone(), body.clone().into()))
                .ok_or_else(key_reused);
        }
        let (parts, body) = next.run(request).await.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        // A refusal changed nothing, so a retry may try again.
        *slot = parts.status.is_success().then(|| (asked, parts.clone(), body.clone()));
        Ok(Response::from_parts(parts, Body::from(body)))
    });
    Ok(answered.await?)
}
