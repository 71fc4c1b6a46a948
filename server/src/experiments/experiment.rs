//! One experiment as far as it has come, and what can be read of it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flockd_lab::experiment::{Ending, Group, Row, Summary, verdict};
use flockd_lab::table::{encoded, mark, rounded};
use flockd_protocol::api::{Experiment, ExperimentState, ExperimentSummary, Participant, Point, Verdict};
use flockd_render::Drawing;
use flockd_render::plot::Estimate;
use flockd_sim::CancelToken;

use super::limits::Limits;
use super::queue::Ticket;
use super::setup::Setup;
use crate::store::KeyedRecord;

/// What happens to an experiment after its design. The keys and bodies of these records are stored.
pub enum Entry {
    /// A participant's id, or 0 for the host, and their choice.
    Vote(u32, u32),
    Start,
    Run(u32, Vec<Row>),
    /// With the reason, unless someone asked for it.
    Cancel(Option<String>),
    /// Its room is gone.
    Detach,
}

impl Entry {
    pub(super) fn record(&self, experiment: u32) -> KeyedRecord {
        let (key, body) = match self {
            Self::Vote(voter, choice) => (format!("vote-{voter}"), serde_json::json!(choice)),
            Self::Start => ("start".into(), serde_json::Value::Null),
            Self::Run(run, rows) => (format!("run-{run}"), serde_json::json!(rows)),
            Self::Cancel(why) => ("cancel".into(), serde_json::json!(why)),
            Self::Detach => ("detach".into(), serde_json::Value::Null),
        };
        KeyedRecord { id: experiment, key, body: body.to_string().into() }
    }

    fn read(KeyedRecord { key, body, .. }: &KeyedRecord) -> Option<Self> {
        Some(match key.split_once('-').unwrap_or((key, "")) {
            ("vote", voter) => Self::Vote(voter.parse().ok()?, serde_json::from_slice(body).ok()?),
            ("start", _) => Self::Start,
            ("run", run) => Self::Run(run.parse().ok()?, serde_json::from_slice(body).ok()?),
            ("cancel", _) => Self::Cancel(serde_json::from_slice(body).unwrap_or_default()),
            ("detach", _) => Self::Detach,
            _ => return None,
        })
    }
}

#[derive(Clone)]
struct Run {
    value: Option<f64>,
    ending: Ending,
    /// Its rows as JSON, which takes a fraction of the memory.
    rows: Arc<[u8]>,
}

#[derive(Clone)]
pub struct Progress {
    pub id: u32,
    pub setup: Arc<Setup>,
    pub state: ExperimentState,
    /// Set once none of its runs is wanted any more.
    pub(super) cancel: CancelToken,
    pub(super) notice: Option<String>,
    /// Whether its room is gone.
    pub(super) is_detached: bool,
    runs: BTreeMap<u32, Run>,
    votes: BTreeMap<u32, u32>,
    verdict: Arc<OnceLock<Verdict>>,
}

impl Progress {
    pub(super) fn new(id: u32, setup: Setup) -> Self {
        Self {
            id,
            state: if setup.design.predict { ExperimentState::Predicting } else { ExperimentState::Running },
            setup: setup.into(),
            cancel: CancelToken::default(),
            notice: None,
            is_detached: false,
            runs: BTreeMap::new(),
            votes: BTreeMap::new(),
            verdict: Arc::default(),
        }
    }

    /// Takes in a record. One that is unreadable, or comes too late, changes nothing.
    pub(super) fn take(&mut self, record: &KeyedRecord) {
        use ExperimentState::{Canceled, Done, Predicting, Running};
        match (Entry::read(record), self.state) {
            (Some(Entry::Vote(voter, choice)), Predicting) => _ = self.votes.insert(voter, choice),
            (Some(Entry::Detach), _) => {
                self.is_detached = true;
                if !self.has_ended() {
                    (self.state, self.notice) = (Canceled, Some("Its room was removed.".into()));
                }
            }
            (Some(Entry::Start), Predicting) => self.state = Running,
            (Some(Entry::Cancel(why)), Predicting | Running) => (self.state, self.notice) = (Canceled, why),
            (Some(Entry::Run(run, rows)), Running) if run < self.setup.runs() => {
                let Setup { plan, species, cell, .. } = &*self.setup;
                let row =
                    species.iter().find_map(|shown| plan.species_of(run.into()).iter().position(|it| it == shown));
                let row = row.and_then(|at| rows.get(at));
                let value = row.and_then(|row| row.get(*cell)?.parse().ok());
                let ending = row.map(|row| plan.ending_of(row)).unwrap_or_default();
                self.runs.insert(run, Run { value, ending, rows: record.body[..].into() });
                self.notice = None;
                self.state = if self.done() == self.setup.runs() { Done } else { Running };
            }
            _ => {}
        }
        if self.has_ended() {
            self.cancel.cancel();
        }
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.state, ExperimentState::Predicting | ExperimentState::Running)
    }

    pub fn is_by(&self, participant: &Participant) -> bool {
        !self.is_detached && self.setup.design.author().as_ref() == Some(participant)
    }

    /// Whether it is of the room that has this name now.
    pub fn belongs_to(&self, room: &str) -> bool {
        !self.is_detached && self.setup.design.room == room
    }

    pub(super) fn done(&self) -> u32 {
        self.runs.len() as u32
    }

    pub(super) fn needs(&self, run: u32) -> bool {
        self.state == ExperimentState::Running && run < self.setup.runs() && !self.runs.contains_key(&run)
    }

    /// The first run that is still needed in the lane of this one.
    ///
    /// An experiment's runs are dealt out to a few lanes, and only the first of each waits in the queue. The next joins
    /// at the back when that is done, so experiments take turns however many runs they have.
    pub(super) fn next_in_lane(&self, run: u32) -> Option<Ticket> {
        let lanes = Limits::of(&self.setup.design).lanes;
        let mut lane = (run % lanes..self.setup.runs()).step_by(lanes as usize);
        lane.find(|&run| self.needs(run)).map(|run| Ticket { experiment: self.id, run })
    }

    /// The runs that should be in the queue.
    pub(super) fn tickets(&self) -> Vec<Ticket> {
        let mut tickets: Vec<_> =
            (0..Limits::of(&self.setup.design).lanes).filter_map(|lane| self.next_in_lane(lane)).collect();
        tickets.sort_unstable();
        tickets
    }

    pub fn choices(&self) -> u32 {
        self.setup.blank.predictions.as_ref().map_or(0, |it| it.choices.len() as u32)
    }

    pub fn summary(&self) -> ExperimentSummary {
        ExperimentSummary { id: self.id, state: self.state, done: self.done(), ..self.setup.blank.summary.clone() }
    }

    pub fn view(&self) -> Experiment {
        let Setup { plan, measured, blank, .. } = &*self.setup;
        let mut view = Experiment { summary: self.summary(), notice: self.notice.clone(), ..blank.clone() };
        for (&run, Run { value, ending, .. }) in &self.runs {
            let seed = plan.seed_of(run.into()) as u32;
            let point = Point { run, seed, value: *value, died_at: ending.died_at, at_limit: ending.at_limit };
            view.outcomes[plan.combination_of(run.into())].points.push(point);
        }
        let mut groups = Vec::new();
        for outcome in &mut view.outcomes {
            let values: Vec<f64> = outcome.points.iter().filter_map(|point| point.value).collect();
            let estimate = Estimate::of(&values);
            outcome.mean = estimate.map(|it| rounded(it.mean, 6));
            let interval = estimate.filter(|_| values.len() > 1).map(|it| it.interval().map(|end| rounded(end, 6)));
            [outcome.low, outcome.high] = interval.map_or([None; 2], |ends| ends.map(Some));
            groups.push(Group {
                setting: outcome.setting.clone(),
                values: outcome.points.iter().map(|point| point.value).collect(),
            });
        }
        if self.state == ExperimentState::Canceled {
            view.method =
                format!("Stopped after {} of {} runs. The plan was {}", self.done(), self.setup.runs(), view.method);
        }
        // No verdict comes earlier, since stopping when it looks good would make chance look like an effect.
        if self.state == ExperimentState::Done {
            let judge = || verdict(measured, &groups, &self.means().remarks());
            view.verdict = Some(self.verdict.get_or_init(judge).clone());
        }
        if let Some(predictions) = &mut view.predictions {
            predictions.voters = self.votes.len() as u32;
            let count = |choice| self.votes.values().filter(|&&chosen| chosen == choice).count() as u32;
            if self.state != ExperimentState::Predicting {
                predictions.votes = (0..self.choices()).map(count).collect();
            }
        }
        view
    }

    fn rows(&self) -> impl Iterator<Item = (u32, Vec<Row>)> {
        self.runs.iter().map(|(&run, Run { rows, .. })| (run, serde_json::from_slice(rows).unwrap_or_default()))
    }

    /// The file that `flockd sweep --out` writes, with the runs that are done.
    pub fn table(&self) -> Vec<u8> {
        let plan = &self.setup.plan;
        let rows: Vec<_> = [plan.header()].into_iter().chain(self.rows().flat_map(|(_, rows)| rows)).collect();
        [mark(plan.texts()), &encoded(&rows).unwrap_or_default()].concat()
    }

    /// The figure that `flockd sweep --plot` draws.
    pub fn figure(&self) -> Drawing {
        self.setup.figure().draw(&self.means())
    }

    fn means(&self) -> Summary<'_> {
        let mut summary = self.setup.summary();
        self.rows().for_each(|(run, rows)| summary.add(run.into(), &rows));
        summary
    }
}
