//! Every route of the server.

mod commands;
mod extract;
mod gate;
mod history;
mod idempotency;
mod link;
mod openapi;
mod page;
mod poll;
mod reads;
mod reply;
mod rooms;
mod socket;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, Method, header};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use flockd_protocol::Problem;
use flockd_protocol::api::Address;
use flockd_protocol::input::excerpt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_http::compression::predicate::{Predicate, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::cors::{AllowOrigin, CorsLayer};

pub use self::gate::RawBody;
pub use self::reply::Refusal;

use self::extract::Who;
use self::openapi::Api;
use self::reply::Result;
use crate::access::Gate;
use crate::room::{Actor, host_only};
use crate::rooms::Rooms;
use crate::stats::Stats;
use crate::{Config, addresses, blocking, connections};

const PREFIX: &str = "/api/v1";
/// Connections beyond the viewers' own, for pages that are loading and for REST.
const SPARE_CONNECTIONS: usize = 4_000;

pub type App = Arc<Shared>;

/// What every handler can reach.
pub struct Shared {
    pub config: Config,
    pub rooms: Arc<Rooms>,
    pub port: u16,
    pub max_connections: usize,
    /// Whether another device has ever connected.
    pub reached: AtomicBool,
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
    saved: bool,
    max_viewers: usize,
    gate: Gate,
    page: page::Page,
    sessions: poll::Sessions,
    answers: idempotency::Answers,
    /// By [`Lane`].
    turns: [Arc<Semaphore>; 3],
}

/// Which turn a piece of work off the tick's thread waits for: on a small world, on a large one, or the host's.
#[derive(Clone, Copy)]
enum Lane {
    Light,
    Heavy,
    Host,
}

impl Shared {
    pub fn new(config: Config, rooms: Arc<Rooms>, tasks: TaskTracker, port: u16, saved: bool) -> Self {
        let max_connections = connections::capacity(config.max_viewers + SPARE_CONNECTIONS);
        Self {
            // Some connections stay free, so that those inside can still send requests.
            max_viewers: config.max_viewers.min(max_connections - max_connections / 6),
            gate: Gate::new(config.public_url.clone(), &config.allow_origins),
            config,
            rooms,
            port,
            max_connections,
            reached: AtomicBool::default(),
            stopping: CancellationToken::new(),
            tasks,
            saved,
            page: page::Page::new(),
            sessions: poll::Sessions::default(),
            answers: idempotency::Answers::default(),
            turns: [2, 1, 2].map(|turns| Semaphore::new(turns).into()),
        }
    }

    pub fn stats(&self) -> &Arc<Stats> {
        &self.rooms.site().stats
    }

    pub fn addresses(&self) -> Vec<Address> {
        let public =
            self.config.public_url.iter().map(|url| Address { url: url.to_string(), network: "Public address".into() });
        public.chain(if self.config.share { addresses::of_this_computer(self.port) } else { Vec::new() }).collect()
    }

    /// Waits for a turn at heavy work, so that readers cannot take every core from the rooms.
    async fn turn(&self, lane: Lane) -> Option<OwnedSemaphorePermit> {
        self.turns[lane as usize].clone().acquire_owned().await.ok()
    }

    /// Runs `work` on a thread that may block, in turn.
    async fn in_turn<T: Send + 'static>(&self, lane: Lane, work: impl FnOnce() -> T + Send + 'static) -> T {
        let turn = self.turn(lane).await;
        blocking(|| (work(), turn).0).await
    }

    /// Runs `work` to its end even if the sender hangs up, for what must not be left half done.
    async fn detached<T: Send + 'static, F>(
        self: &Arc<Self>,
        work: impl FnOnce(App) -> F,
    ) -> std::result::Result<T, Problem>
    where
        F: Future<Output = std::result::Result<T, Problem>> + Send + 'static,
    {
        let failed = |_| Err(Problem::new(503, "stopped", "The request failed inside the server."));
        self.tasks.spawn(work(self.clone())).await.unwrap_or_else(failed)
    }
}

pub fn router(app: App) -> Router {
    app.tasks.spawn(poll::sweep(app.clone()));
    let mut api = Api::new();
    rooms::routes(&mut api);
    reads::routes(&mut api);
    commands::routes(&mut api);
    history::routes(&mut api);
    socket::routes(&mut api);
    poll::routes(&mut api);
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
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(metrics))
        .route("/docs", get(page::explorer))
        .route("/docs/", get(page::explorer))
        .route("/docs/{*file}", get(page::explorer))
        .method_not_allowed_fallback(wrong_method)
        .fallback(page::serve)
        .with_state(app.clone());
    // Around the routes rather than on them, since the gate may take a prefix off the path.
    Router::new()
        .fallback_service(routes)
        .layer(from_fn_with_state(app.clone(), idempotency::remember))
        .layer(from_fn_with_state(app.clone(), crate::cluster::forward))
        .layer(from_fn_with_state(app.clone(), gate::read_body))
        .layer(compression)
        .layer(cors)
        .layer(from_fn_with_state(app, gate::check))
}

async fn wrong_method(request: Request) -> Refusal {
    let detail =
        format!("`{}` does not take {}. /docs lists every route.", excerpt(request.uri().path()), request.method());
    Problem::new(405, "method_not_allowed", detail).into()
}

async fn metrics(State(app): State<App>, Who(actor): Who) -> Result<([(HeaderName, &'static str); 1], String)> {
    if actor != Actor::Host && app.config.is_public() {
        return Err(host_only("read a shared server's metrics").into());
    }
    let stats = app.stats();
    stats.rooms.set(app.rooms.all().len() as i64);
    stats.boids.set(app.rooms.site().census.total() as i64);
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], stats.render()))
}
