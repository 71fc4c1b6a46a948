//! Experiments: many runs from one room's scenario or present moment, and what they show.

use flockd_scenario::limits;
use flockd_scenario::message::Coded;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::class::Participant;

/// An experiment to make. Its fields are the flags of `flockd sweep`, where that has one of the name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewExperiment {
    /// The room that it starts from, and whose class it belongs to.
    pub room: String,
    /// Start each run from the room's world as it stands now. Otherwise it starts at tick 0, with the room's values,
    /// obstacles, walls and food, and with the boids that have been added.
    pub from_moment: bool,
    /// A built-in scenario or a world in the library to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// Another room to compare with, such as a fork.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against_room: Option<String>,
    /// What to change. Every combination is run.
    #[schemars(length(max = 2))]
    pub vary: Vec<Varied>,
    /// Repeats of each combination, with the seeds from 1.
    #[schemars(range(min = 1, max = 1_000))]
    pub seeds: u32,
    /// Ticks in each run, the skipped ones included.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub ticks: u32,
    /// Warm-up ticks to leave out of the results.
    pub skip: u32,
    /// Ticks between samples. 10 if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub every: Option<u32>,
    /// Take each metric at the last tick, in place of its mean over time.
    pub last: bool,
    /// The metric to show. The table has all of them.
    pub metric: String,
    /// The species to show it for. The most numerous if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub species: Option<String>,
    /// The figure's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 120))]
    pub title: Option<String>,
    /// Take the class's predictions first, and run only once the host starts it.
    pub predict: bool,
}

impl Default for NewExperiment {
    fn default() -> Self {
        Self {
            room: "main".into(),
            from_moment: false,
            against: None,
            against_room: None,
            vary: Vec::new(),
            seeds: 10,
            ticks: 600,
            skip: 0,
            every: None,
            last: false,
            metric: "polarization".into(),
            species: None,
            title: None,
            predict: false,
        }
    }
}

/// A tournament to make: an experiment in which all of a room's entries play one round together for each seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewTournament {
    /// The rounds, with the seeds from 1.
    #[schemars(range(min = 1, max = 1_000))]
    pub seeds: u32,
    /// The length of a round: the scenario's `play.round` if left out, or else a minute.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = limits::STEP))]
    pub ticks: Option<u32>,
}

impl Default for NewTournament {
    fn default() -> Self {
        Self { seeds: 30, ticks: None }
    }
}

/// How one entry has done in a tournament.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ranked {
    /// Whose it is.
    #[serde(flatten)]
    pub player: Participant,
    /// By its mean, from 1, and the same for those that tie.
    pub place: u32,
    /// Its mean score.
    pub mean: f64,
    /// The low end of that mean's 95% confidence interval, from two rounds on.
    pub low: Option<f64>,
    /// Its high end.
    pub high: Option<f64>,
    /// The best place that it could have, given those that are clearly ahead of it. Null until every round is done.
    pub best_place: Option<u32>,
    /// The worst, given those that it is clearly ahead of. With 95% confidence, every entry's true place is in its range.
    pub worst_place: Option<u32>,
    /// The rounds in which no other scored more.
    pub wins: u32,
}

/// One thing that an experiment changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Varied {
    /// A path of the scenario, such as `species.prey.max_speed`.
    #[schemars(length(max = 300))]
    pub path: String,
    /// The values that it takes in turn. The text `from:to:step` stands for a range.
    #[schemars(length(min = 1, max = 100))]
    pub values: Vec<Value>,
}

impl Varied {
    /// A path and its values.
    pub fn new(path: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { path: path.into(), values: values.into_iter().map(Into::into).collect() }
    }
}

/// What an experiment would take.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Forecast {
    /// Its runs.
    pub runs: u32,
    /// About how long they take on this server's cores, judged by a short trial.
    pub seconds: f64,
    /// Experiments that it would take turns with.
    pub others: u32,
}

/// How far an experiment has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExperimentState {
    /// The class may vote, and nothing has run.
    #[default]
    Predicting,
    /// Its runs take turns with those of the others.
    Running,
    /// Every run is done.
    Done,
    /// It was stopped, and keeps the runs that were done.
    Canceled,
}

/// An experiment at a glance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExperimentSummary {
    /// Unique on the server.
    pub id: u32,
    /// The room whose class it belongs to.
    pub room: String,
    /// The figure's title.
    pub title: String,
    /// The participant who made it. Left out for the host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Participant>,
    /// How far it has come.
    pub state: ExperimentState,
    /// Its runs.
    pub runs: u32,
    /// Those that are done.
    pub done: u32,
    /// When it was made, in seconds since 1970. Left out if an earlier flockd made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created: Option<u64>,
    /// What it changes and measures, for a front end that words that itself.
    #[serde(default)]
    pub design: ExperimentDesign,
}

/// What an experiment changes and measures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExperimentDesign {
    /// Whether its author gave it its title.
    pub has_title: bool,
    /// The metric that is shown.
    pub metric: String,
    /// The species that it is shown for.
    pub species: Vec<String>,
    /// What is changed. The outcomes go through the last one's values first.
    pub factors: Vec<Factor>,
    /// Repeats of each combination.
    pub seeds: u32,
    /// Ticks in each run.
    pub ticks: u32,
    /// Warm-up ticks that are left out.
    pub skip: u32,
    /// Whether the metric is taken at the last tick.
    pub last: bool,
    /// The tick of its room at which each run starts.
    pub from_tick: u64,
    /// For a tournament, how many entries play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entries: Option<u32>,
}

/// One thing that an experiment changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Factor {
    /// A path of the scenario. Null if it is the scenario itself.
    pub path: Option<String>,
    /// The label of its slider, if it has one.
    pub slider: Option<String>,
    /// Its values. A rule is `on` or `off`.
    pub values: Vec<String>,
}

/// Experiments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Experiments {
    /// The newest first.
    pub experiments: Vec<ExperimentSummary>,
}

/// An experiment, with its results so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Experiment {
    /// What it is, and how far it has come.
    #[serde(flatten)]
    pub summary: ExperimentSummary,
    /// What is changed, in words and with its unit.
    pub changed: String,
    /// What is measured, in words and with its unit.
    pub measured: String,
    /// Where the runs start and when they are measured, in words.
    pub method: String,
    /// How each world that it starts from differs from the scenario that its room loaded.
    #[serde(default)]
    pub notes: Vec<String>,
    /// One for each combination of values.
    pub outcomes: Vec<Outcome>,
    /// In a tournament these take the place of the outcomes, the best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranking: Vec<Ranked>,
    /// Whether the differences are larger than chance, once every run is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The class's votes, if it was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predictions: Option<Predictions>,
    /// The `flockd sweep` or `flockd tournament` command that gives the same table.
    pub command: String,
    /// The files that the command reads. The route `source?file=N` gives each, counted from 0.
    pub files: Vec<String>,
    /// Why it is held up or has stopped, such as a full disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// The runs of one combination of values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    /// Its values, in words.
    pub label: String,
    /// The same as the verdict quotes it, with the name of what has each value.
    #[serde(default)]
    pub setting: String,
    /// Its value, if the experiment changes one number and nothing else.
    pub x: Option<f64>,
    /// The mean of the runs that have a value.
    pub mean: Option<f64>,
    /// The low end of that mean's 95% confidence interval, from two values on.
    pub low: Option<f64>,
    /// Its high end.
    pub high: Option<f64>,
    /// The runs that are done, by seed.
    pub points: Vec<Point>,
}

/// One run of an experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    /// Its number, by which it opens as a room.
    pub run: u32,
    /// Its seed.
    pub seed: u32,
    /// The metric. Null where that is undefined, as for a species that died out.
    pub value: Option<f64>,
    /// The tick of the run at which the species died out, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub died_at: Option<u64>,
    /// Whether it stood at its `breeding.limit`.
    #[serde(default)]
    pub at_limit: bool,
}

/// What an experiment shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// In plain words.
    pub sentence: String,
    /// Each of its sentences as a code.
    #[serde(default)]
    pub findings: Vec<Coded>,
    /// How often shuffling each seed's runs gives differences as large. Null if there is nothing to test.
    pub p: Option<f64>,
    /// The choice of a prediction that it bears out, if the runs are enough to tell.
    pub answer: Option<u32>,
}

/// What a class expects of an experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Predictions {
    /// What the class is asked.
    pub question: String,
    /// Each outcome's label, and last that none stands out.
    pub choices: Vec<String>,
    /// People who have voted.
    pub voters: u32,
    /// The votes for each choice. Empty while voting is open, so that nobody follows the crowd.
    pub votes: Vec<u32>,
}

/// A prediction. A later one replaces it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vote {
    /// A place in the `choices`, from 0.
    pub choice: u32,
}

/// A room to make from one run of an experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunAsRoom {
    /// The point's `run`.
    pub run: u32,
    /// The new room's name. One is made up if it is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::NAME_LENGTH))]
    pub name: Option<String>,
    /// Whether it starts paused. Either way it pauses at the run's last tick.
    #[serde(default)]
    pub paused: bool,
}
