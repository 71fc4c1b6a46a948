//! What handlers answer with. Each kind also describes itself for the OpenAPI document.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use flockd_protocol::Problem;
use flockd_protocol::api::Applied;
use flockd_scenario::input::Faults;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;

use super::openapi::{Describe, Operation};

pub type Result<T> = std::result::Result<T, Refusal>;

pub const CSV: &str = "text/csv; charset=utf-8";

/// A problem on its way out.
pub struct Refusal(Box<Problem>);

/// Marks a reply as a refusal, with its code.
#[derive(Clone)]
pub struct Refused(pub String);

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem.into())
    }
}

impl From<Faults> for Refusal {
    fn from(faults: Faults) -> Self {
        Problem::from(faults).into()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], line(&self.0)).into_response();
        if let Some(seconds) = self.0.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, (seconds.ceil() as u64).into());
        }
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(Refused(self.0.code));
        response
    }
}

impl<T: Describe> Describe for Result<T> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

/// JSON that ends its line, for the sake of terminals.
fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a reply has only text keys") + "\n"
}

/// A `T` as JSON. It is written when it is made, so a large one can be made off the async threads.
pub struct Json<T, const STATUS: u16 = 200>(String, std::marker::PhantomData<fn() -> T>);

pub type Created<T> = Json<T, 201>;

impl<T: Serialize, const STATUS: u16> From<T> for Json<T, STATUS> {
    fn from(value: T) -> Self {
        Self(line(&value), std::marker::PhantomData)
    }
}

impl<T, const STATUS: u16> IntoResponse for Json<T, STATUS> {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(STATUS).unwrap_or(StatusCode::OK);
        (status, [(header::CONTENT_TYPE, "application/json")], self.0).into_response()
    }
}

impl<T: JsonSchema, const STATUS: u16> Describe for Json<T, STATUS> {
    fn describe(operation: &mut Operation) {
        operation.answers::<T>(STATUS, "Done.");
    }
}

/// The answer to commands: 200 once they have applied, or 202 if they wait for their tick.
pub struct Accepted(pub Applied);

impl IntoResponse for Accepted {
    fn into_response(self) -> Response {
        let status = if self.0.scheduled.is_some() { StatusCode::ACCEPTED } else { StatusCode::OK };
        (status, Json::<Applied>::from(self.0)).into_response()
    }
}

impl Describe for Accepted {
    fn describe(operation: &mut Operation) {
        operation.answers::<Applied>(200, "Applied.");
        operation.answers::<Applied>(202, "Scheduled.");
    }
}

/// A file, with the name to save it under if it is a download. The route says which media types it gives.
pub struct File {
    pub media_type: &'static str,
    pub name: Option<String>,
    pub bytes: Vec<u8>,
}

impl IntoResponse for File {
    fn into_response(self) -> Response {
        let saved_as = self.name.map(|name| {
            let plain: String =
                name.chars().map(|c| if c.is_ascii_alphanumeric() || "-.".contains(c) { c } else { '_' }).collect();
            let exact = utf8_percent_encode(&name, NON_ALPHANUMERIC);
            [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}"))]
        });
        ([(header::CONTENT_TYPE, self.media_type)], saved_as, self.bytes).into_response()
    }
}

impl Describe for File {}
impl Describe for Response {}
