//! All routes together, and the layers that a request passes on its way to one.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, Method, header};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Extension, Router};
use flockd_protocol::Problem;
use flockd_room::people::{Actor, host_only};
use flockd_scenario::input::excerpt;
use tower_http::compression::predicate::{Predicate, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::state::App;
use super::{forward, gate, idempotency, page, server, socket};
use crate::messages as msg;
use flockd_service::routes::extract::Who;
use flockd_service::routes::reply::{Refusal, Result};
use flockd_service::routes::{self, poll};

pub fn router(app: App) -> Router {
    let mut api = routes::api();
    server::routes(&mut api);
    socket::routes(&mut api);
    let allowing = app.clone();
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| {
            origin.to_str().is_ok_and(|it| allowing.gate.lets_in(it))
        }))
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, idempotency::HEADER])
        .expose_headers([header::RETRY_AFTER, HeaderName::from_static(poll::SESSION)]);
    // Frames do not compress, and the page's files are compressed already.
    let worth_it =
        |_, _, headers: &HeaderMap, _: &_| !headers.contains_key(poll::SESSION) && !headers.contains_key(header::ETAG);
    let compression =
        CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(SizeAbove::new(2_048).and(worth_it));
    let routes = api
        .finish()
        .route(gate::HEALTH, get(health))
        .route("/metrics", get(metrics))
        .route("/flockd.html", get(page::blank))
        .route("/docs", get(page::explorer))
        .route("/docs/", get(page::explorer))
        .route("/docs/{*file}", get(page::explorer))
        .method_not_allowed_fallback(wrong_method)
        .fallback(page::serve)
        .with_state(app.service.clone());
    // Around the routes rather than on them, since the gate may take a prefix off the path.
    Router::new()
        .fallback_service(routes)
        .layer(Extension(app.clone()))
        .layer(from_fn_with_state((app.clone(), Arc::default()), idempotency::remember))
        .layer(from_fn_with_state(app.clone(), forward::to_owner))
        .layer(from_fn_with_state(app.clone(), gate::read_body))
        .layer(compression)
        .layer(cors)
        .layer(from_fn_with_state(app, gate::check))
}

async fn wrong_method(request: Request) -> Refusal {
    let detail = msg::wrong_method(excerpt(request.uri().path()), request.method().as_str());
    Problem::new(405, "method_not_allowed", detail).into()
}

async fn health(Extension(app): Extension<App>) -> Result<&'static str> {
    app.rooms.peers.as_ref().map_or(Ok(()), |peers| peers.health())?;
    Ok("ok\n")
}

async fn metrics(Extension(app): Extension<App>, Who(actor): Who) -> Result<([(HeaderName, &'static str); 1], String)> {
    if actor != Actor::Host && app.is_public() {
        return Err(host_only(msg::to_read_server_metrics()).into());
    }
    let stats = app.stats();
    stats.rooms.set(app.rooms.all().len() as i64);
    stats.boids.set(app.rooms.services.quota.total() as i64);
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], stats.render()))
}
