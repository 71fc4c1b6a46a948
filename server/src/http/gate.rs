//! What every request passes through first.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use flockd_protocol::Problem;
use flockd_room::people::Actor;
use flockd_scenario::limits;
use flockd_service::routes::RawBody;
use http_body_util::LengthLimitError;

use super::state::App;
use crate::messages as msg;
use flockd_service::routes::reply::{Refusal, Refused, Result};

pub const HEALTH: &str = "/healthz";
/// Bytes in a guest's request, and in any message on a socket.
pub const MESSAGE_BYTES: usize = 64 << 10;
/// Bytes in a recording or a table of tracks that the host sends.
const FILE_BYTES: usize = 128 << 20;
/// How long a body may take to arrive.
const BODY_TIME: Duration = Duration::from_secs(20);

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; connect-src 'self' ws: wss:; object-src 'none'; \
    base-uri 'none'; frame-ancestors 'self'";

/// As in the page's `main.js`.
const PUBLIC_VIEWS: [&str; 4] = ["projector", "wall", "student", "play"];

/// Checks `Host` and `Origin`, and sets the headers that every reply has.
pub async fn check(State(app): State<App>, mut request: Request, next: Next) -> Response {
    let path = request.uri().path_and_query().map_or("", |path| path.as_str());
    if let Some(uri) =
        path.strip_prefix(app.gate.prefix()).filter(|rest| rest.starts_with('/')).and_then(|it| it.parse().ok())
    {
        *request.uri_mut() = uri;
    }
    // Only to reassure a teacher, so a proxy's header is enough.
    if request.headers().contains_key("x-forwarded-for") {
        app.sharing.note_reached();
    }
    // A load balancer's check has no `Host`, or a container's name, and its answer gives nothing away.
    let verdict = if request.uri().path() == HEALTH { Ok(()) } else { app.gate.check(request.headers()) };
    let may_be_framed = is_for_guests(request.uri());
    let mut response = match verdict {
        Ok(()) => next.run(request).await,
        Err(problem) => Refusal::from(problem).into_response(),
    };
    if let Some(Refused(code)) = response.extensions().get() {
        app.stats().refused(code);
    }
    if may_be_framed {
        let policy = Vec::from_iter([POLICY].into_iter().chain(app.gate.other_origins())).join(" ");
        response
            .headers_mut()
            .extend(HeaderValue::try_from(policy).ok().map(|policy| (header::CONTENT_SECURITY_POLICY, policy)));
    }
    if !response.status().is_informational() {
        let standard = [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        for (name, value) in standard {
            response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
        }
    }
    response
}

/// Whether this is the page, in a view that never reads the host's key. The page too goes by the first `view`.
fn is_for_guests(uri: &Uri) -> bool {
    if !["/", "/index.html"].contains(&uri.path()) {
        return false;
    }
    let pairs: Vec<(String, String)> = serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap_or_default();
    pairs.iter().find(|(key, _)| key == "view").is_some_and(|(_, view)| PUBLIC_VIEWS.contains(&&**view))
}

/// Reads the body within its limits, and who has sent it, for handlers to find as a [`RawBody`] and an [`Actor`].
pub async fn read_body(State(app): State<App>, request: Request, next: Next) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let actor = app.settings.key.actor(&parts.headers);
    let is_host = actor == Actor::Host;
    let limit = match is_host {
        true if ["/recording", "/v1/tracks"].iter().any(|end| parts.uri.path().ends_with(end)) => FILE_BYTES,
        true if parts.uri.path().ends_with("/picture") => limits::PICTURE_BYTES,
        true => limits::DOCUMENT_BYTES,
        false => MESSAGE_BYTES,
    };
    let too_large = || {
        let whose = if is_host { msg::for_the_host() } else { msg::for_a_guest() };
        Problem::new(413, "too_large", msg::body_too_large(limit >> 10, &whose))
    };
    let bytes = match tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, limit)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(error)) => match error.into_inner().is::<LengthLimitError>() {
            true => Err(too_large()),
            false => Err(Problem::invalid(msg::body_broke_off())),
        },
        Err(_) => Err(Problem::new(408, "too_slow", msg::body_too_slow(BODY_TIME.as_secs()))),
    };
    parts.extensions.insert(RawBody(bytes?));
    parts.extensions.insert(actor);
    Ok(next.run(Request::from_parts(parts, Body::empty())).await)
}
