//! The routes that measure tracks from elsewhere, and give a sample of some. They keep nothing.

use std::convert::Infallible;

use axum::body::Bytes;
use axum::extract::State;
use flockd_lab::tracks::{Options, Tracks};
use flockd_protocol::Problem;
use flockd_protocol::tracks::TracksReport;
use flockd_scenario::message::Syntax;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::{App, acquire};
use super::extract::RawBody;
use super::extract::{Host, MediaType, Params};
use super::openapi::Api;
use super::reply::{File, Json, Result};
use crate::messages as msg;
use crate::runtime::LowPriority;

/// The most files in one request.
const FILES: usize = 10_000;

pub fn routes(api: &mut Api) {
    api.tag = "Reading";
    api.add("POST /tracks", "measure_tracks", "The metrics of a table of animals' positions", measure)
        .takes("application/octet-stream", json!({ "type": "string", "format": "binary" }));
    api.add("GET /tracks/sample.csv", "get_sample_tracks", "A table of simulated fish, to try that with", sample)
        .gives("text/csv", json!({}));
}

#[derive(Deserialize, JsonSchema)]
struct TracksQuery {
    /// Animals nearer than this are neighbors, and of one flock. In the table's own unit. If it is left out, it is three
    /// times the median distance to the nearest.
    #[schemars(range(min = 0))]
    sight: Option<f64>,
    /// Which columns hold what, by name or number and with commas between, as in `id=track,time=1`.
    #[serde(default)]
    column: String,
    /// The body part that stands for an animal.
    part: Option<String>,
    /// The samples over which each track is smoothed.
    smooth: Option<usize>,
    /// The step of a grid that all times are put on.
    step: Option<f64>,
    /// The size of a simulated world whose edges wrap, as in `1600x900`, or `none`.
    wrap: Option<String>,
    /// The decimal mark: `point` or `comma`.
    decimal: Option<String>,
    /// How times are written: `day/month`, `month/day`, `hours:minutes` or `minutes:seconds`.
    times: Option<String>,
    /// Answer a table that could mean two things with its `questions` and no samples, instead of refusing it.
    #[serde(default)]
    ask: bool,
}

async fn measure(
    State(app): State<App>,
    _: Host,
    Params(query): Params<TracksQuery>,
    MediaType(media_type): MediaType,
    RawBody(body): RawBody,
) -> Result<Json<TracksReport>> {
    let TracksQuery { sight, column, part, smooth, step, wrap, decimal, times, ask } = query;
    let columns = column.split(',').filter(|it| !it.trim().is_empty()).map(String::from).collect();
    let options = Options { columns, decimal, times, part, frame_rate: None, smooth, step, wrap, syntax: Syntax::Api };
    let files = match multer::parse_boundary(media_type) {
        Ok(boundary) => parts(body, boundary).await?,
        Err(_) => vec![(String::new(), body)],
    };
    let work = move |cancel: &_| {
        LowPriority::default().run(|| {
            let files = Vec::from_iter(files.iter().map(|(name, bytes)| flockd_lab::tracks::File { name, bytes }));
            let report = match Tracks::read(&files, &options) {
                Ok(tracks) => tracks.report(sight, cancel),
                Err(doubt) if ask && !doubt.questions.is_empty() => {
                    Some(TracksReport::noting(&[doubt.text], doubt.questions))
                }
                Err(why) => return Err(Problem::invalid(why.as_refusal(Syntax::Api))),
            };
            Ok(report.ok_or_else(|| Problem::new(503, "stopped", msg::measuring_canceled()))?.into())
        })
    };
    Ok(app.work(acquire(&app.permits.making).await, work).await?)
}

/// The name and the bytes of each file in a form.
async fn parts(body: Bytes, boundary: String) -> Result<Vec<(String, Bytes)>> {
    let damaged = |error: multer::Error| Problem::invalid(msg::not_a_form(error.to_string()));
    let mut form = multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let mut files = Vec::new();
    while let Some(field) = form.next_field().await.map_err(damaged)? {
        if files.len() == FILES {
            return Err(Problem::invalid(msg::too_many_files(FILES)).into());
        }
        files.push((field.file_name().unwrap_or_default().to_owned(), field.bytes().await.map_err(damaged)?));
    }
    Ok(files)
}

async fn sample(State(app): State<App>, _: Host) -> Result<File> {
    let table = app.work(acquire(&app.permits.making).await, |_| Ok(flockd_lab::tracks::sample())).await?;
    Ok(File { media_type: "text/csv; charset=utf-8", name: Some("sample-fish.csv".into()), bytes: table.into_bytes() })
}
