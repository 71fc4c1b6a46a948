//! What the server says about a table of animals' positions.

use std::collections::BTreeMap;

use flockd_scenario::message::{Coded, Message};
use flockd_scenario::metrics::Metrics;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The measurements of tracks from elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TracksReport {
    /// The name of the table's column of times, if it has one.
    pub time_column: Option<String>,
    /// What its times count: `second`, `frame` or `tick`. Null if the table does not tell.
    pub time_unit: Option<String>,
    /// How many of those make a second, if that is known.
    pub frame_rate: Option<f64>,
    /// The unit of its lengths, such as `cm`, if it states one.
    pub length_unit: Option<String>,
    /// The distance under which two animals counted as neighbors.
    pub sight: f64,
    /// Oldest first. Of over 1,200 times, as many as that are picked at even steps.
    pub samples: Vec<TracksSample>,
    /// What you should know about how the table was read.
    pub notes: Vec<String>,
    /// The same, as codes.
    #[serde(default)]
    pub note_reasons: Vec<Coded>,
    /// What was assumed, each with the answer that was taken first. With no samples, what must be answered.
    pub questions: Vec<Question>,
}

impl TracksReport {
    /// A report with only these notes and questions.
    pub fn noting(notes: &[Message], questions: Vec<Question>) -> Self {
        let (notes, note_reasons) = notes.iter().map(|note| (note.to_string(), note.coded())).unzip();
        Self { notes, note_reasons, questions, ..Self::default() }
    }
}

/// The measurements of every species in some tracks at one time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TracksSample {
    /// In the report's `time_unit`. A date counts seconds from 1970, and a time of day from midnight.
    pub time: f64,
    /// By name.
    pub species: BTreeMap<String, Metrics>,
}

/// Something about a table that only its owner can tell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// The question, in words for people.
    pub prompt: String,
    /// The same, as a code.
    #[serde(default)]
    pub reason: Coded,
    /// Its answers, with the likeliest first.
    pub choices: Vec<Choice>,
}

impl Question {
    /// A question with these answers.
    pub fn new(prompt: Message, choices: impl IntoIterator<Item = Choice>) -> Self {
        Self { prompt: prompt.to_string(), reason: prompt.coded(), choices: choices.into_iter().collect() }
    }
}

/// One answer to a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    /// The parameter of the query that gives this answer, such as `column`.
    pub option: String,
    /// That parameter's value, such as `id=track`.
    pub value: String,
    /// The answer, in words for people.
    pub label: String,
    /// The same, as a code.
    #[serde(default)]
    pub reason: Coded,
}

impl Choice {
    /// The answer that sets `option` to `value`.
    pub fn new(option: &str, value: impl Into<String>, label: Message) -> Self {
        Self { option: option.into(), value: value.into(), label: label.to_string(), reason: label.coded() }
    }
}
