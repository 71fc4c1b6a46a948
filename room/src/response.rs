//! What a room answers with.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::{
    Applied, Bookmark, Cost, EditApplied, Joined, MetricsReport, Participant, Players, RoomSummary, RosterEntry, Run,
    Scheduled, Timeline, Undone,
};
use flockd_protocol::explanation::Explanation;
use flockd_protocol::play::{Entries, EntryReview, Scores};
use flockd_protocol::state::{FieldCells, State};
use flockd_scenario::Scenario;
use flockd_sim::World;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{CallId, Download, ExperimentSource, ForkJob, Practice, QueryJob, messages as msg};

/// The response to the call with this id, or why it was refused.
pub type Answer = (CallId, Result<Response, Problem>);

/// The end of a step whose state was asked for. As JSON it is its `applied`.
#[derive(Serialize)]
pub struct StepResult {
    #[serde(flatten)]
    pub applied: Applied,
    #[serde(skip)]
    pub world: Arc<World>,
}

/// Declares [`Response`], and conversions to and from the type of each variant.
macro_rules! responses {
    (json { $($variant:ident($type:ty),)* } other { $($(#[$attribute:meta])* $other:ident($other_type:ty),)* }) => {
        /// A value of the type that the request names. Convert it with `try_into`.
        #[derive(Serialize)]
        #[serde(untagged)]
        pub enum Response {
            /// Any of the others as JSON: from the receipt of an earlier try, or from another node.
            Json(Value),
            $($variant(Box<$type>),)*
            $($(#[$attribute])* $other(Box<$other_type>),)*
        }

        $(responses!(@convert $variant($type), from_json);)*
        $(responses!(@convert $other($other_type), |_| None);)*
    };
    (@convert $variant:ident($type:ty), $from_json:expr) => {
        impl From<$type> for Response {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }

        impl TryFrom<Response> for $type {
            type Error = Problem;

            fn try_from(response: Response) -> Result<Self, Problem> {
                match response {
                    Response::$variant(value) => Ok(*value),
                    Response::Json(json) => ($from_json)(json).ok_or_else(mismatch),
                    _ => Err(mismatch()),
                }
            }
        }
    };
}

responses! {
    json {
        FieldCells(FieldCells),
        Done(()),
        Flag(bool),
        Digest(Option<String>),
        Applied(Applied),
        Edited(EditApplied),
        Undone(Undone),
        Summary(RoomSummary),
        Created(Option<RoomSummary>),
        Participant(Option<Participant>),
        Joined(Joined),
        Roster(Vec<RosterEntry>),
        Players(Players),
        Scheduled(Vec<Scheduled>),
        Runs(Vec<Run>),
        Timeline(Timeline),
        Bookmark(Bookmark),
        Scenario(Arc<Scenario>),
        Cost(Cost),
        State(State),
        Explanation(Explanation),
        Metrics(MetricsReport),
        Scores(Scores),
        Entries(Entries),
        Review(EntryReview),
        ExperimentSource(ExperimentSource),
    }
    other {
        Step(StepResult),
        #[serde(skip)] Download(Download),
        #[serde(skip)] Query(QueryJob),
        #[serde(skip)] Fork(ForkJob),
        #[serde(skip)] Practice(Practice),
    }
}

/// A browser has neither other nodes nor retries, and is spared the code that reads their answers.
fn from_json<T: DeserializeOwned>(json: Value) -> Option<T> {
    if cfg!(target_family = "wasm") { None } else { serde_json::from_value(json).ok() }
}

fn mismatch() -> Problem {
    Problem::new(503, "stopped", msg::answer_unreadable())
}
