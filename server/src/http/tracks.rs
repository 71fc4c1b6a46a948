//! The route that measures tracks from elsewhere. It keeps nothing.

use axum::extract::State;
use flockd_protocol::Problem;
use flockd_protocol::metrics::TracksReport;
use flockd_tracks::{Options, Plane, Tracks};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::{App, wait_for};
use super::extract::{Host, Query};
use super::gate::RawBody;
use super::openapi::Api;
use super::reply::{Json, Result};
use crate::threads::LowPriority;

pub fn routes(api: &mut Api) {
    api.tag = "Reading";
    api.add("POST /tracks", "measure_tracks", "The metrics of a table of animals' positions", measure)
        .takes("application/octet-stream", json!({ "type": "string", "format": "binary" }));
}

#[derive(Deserialize, JsonSchema)]
struct TracksQuery {
    /// Animals nearer than this are neighbors, and of one flock. In the table's own unit, and 60 if left out.
    #[schemars(range(min = 0))]
    sight: Option<f64>,
    /// Which columns hold what, with commas between, as in `id=track,time=frame`.
    #[serde(default)]
    column: String,
    /// The decimal mark: `point` or `comma`.
    decimal: Option<String>,
}

async fn measure(
    State(app): State<App>,
    _: Host,
    Query(query): Query<TracksQuery>,
    RawBody(file): RawBody,
) -> Result<Json<TracksReport>> {
    let columns = query.column.split(',').filter(|it| !it.trim().is_empty()).map(String::from).collect();
    let options = Options { columns, decimal: query.decimal, dashes: "" };
    let work = move |halt: &_| {
        LowPriority::default().run(|| {
            let tracks = Tracks::read(&file, &options, Plane(None)).map_err(Problem::invalid)?;
            let report = tracks.report(query.sight.unwrap_or(60.0), halt);
            Ok(report.ok_or_else(|| Problem::new(503, "stopped", "The measuring was given up."))?.into())
        })
    };
    Ok(app.work(wait_for(&app.turns.making).await, work).await?)
}
