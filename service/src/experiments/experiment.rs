//! One experiment as far as it has come, and what can be read of it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flockd_lab::experiment::{Ending, Figure, Group, Row, Summary, verdict};
use flockd_lab::table::{encoded, mark, marked, rounded};
use flockd_lab::tournament::{Entrant, Standings, Tournament};
use flockd_protocol::api::{Experiment, ExperimentState, ExperimentSummary, Participant, Point, Ranked, Verdict};
use flockd_protocol::play::PlayerEntry;
use flockd_render::Drawing;
use flockd_render::plot::Estimate;
use flockd_sim::CancelToken;

use super::limits::Limits;
use super::queue::Ticket;
use super::setup::{Setup, Work};
use super::sweep::Sweep;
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
    pub cancel: CancelToken,
    pub(super) notice: Option<String>,
    /// Whether its room is gone.
    pub(super) is_detached: bool,
    runs: BTreeMap<u32, Run>,
    votes: BTreeMap<u32, u32>,
    /// The verdict and the ranking, once it has ended.
    findings: Arc<OnceLock<(Option<Verdict>, Vec<Ranked>)>>,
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
            findings: Arc::default(),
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
                let (value, ending) = match &self.setup.work {
                    Work::Sweep(sweep) => sweep.reading(run, &rows),
                    Work::Tournament(..) => Default::default(),
                };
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
        let mut view = Experiment { summary: self.summary(), notice: self.notice.clone(), ..self.setup.blank.clone() };
        if self.state == ExperimentState::Canceled {
            view.method =
                format!("Stopped after {} of {} runs. The plan was {}", self.done(), self.setup.runs(), view.method);
        }
        match &self.setup.work {
            Work::Sweep(sweep) => self.with_outcomes(view, sweep),
            Work::Tournament(tournament, _) => {
                let ranked = || {
                    let standings = self.standings(tournament);
                    (standings.verdict(), standings.ranking)
                };
                let (verdict, ranking) =
                    if self.has_ended() { self.findings.get_or_init(ranked).clone() } else { ranked() };
                Experiment { verdict, ranking, ..view }
            }
        }
    }

    fn with_outcomes(&self, mut view: Experiment, sweep: &Sweep) -> Experiment {
        let Sweep { plan, measured, .. } = sweep;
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
        // No verdict comes earlier, since stopping when it looks good would make chance look like an effect.
        if self.state == ExperimentState::Done {
            let judge = || (Some(verdict(measured, &groups, &self.means(sweep).remarks())), Vec::new());
            view.verdict.clone_from(&self.findings.get_or_init(judge).0);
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

    /// The file that its command writes for `--out`, with the runs that are done.
    pub fn table(&self) -> Vec<u8> {
        match &self.setup.work {
            Work::Sweep(Sweep { plan, .. }) => {
                let rows: Vec<_> = [plan.header()].into_iter().chain(self.rows().flat_map(|(_, rows)| rows)).collect();
                [mark(plan.texts()), &encoded(&rows).unwrap_or_default()].concat()
            }
            Work::Tournament(tournament, _) => marked(encoded(&self.standings(tournament).rows()).unwrap_or_default()),
        }
    }

    /// The figure that its command draws for `--plot`.
    pub fn figure(&self) -> Drawing {
        let design = &self.setup.design;
        match &self.setup.work {
            Work::Sweep(sweep) => {
                Figure { title: design.title.clone(), heat_map: false, notes: design.notes() }.draw(&self.means(sweep))
            }
            Work::Tournament(tournament, _) => self.standings(tournament).figure(),
        }
    }

    /// A tournament's entries, each with its mean score so far.
    pub fn entries(&self) -> Option<Vec<PlayerEntry>> {
        let Work::Tournament(tournament, _) = &self.setup.work else { return None };
        let ranking = self.standings(tournament).ranking;
        let entry = |Entrant { player, entry }: Entrant| PlayerEntry {
            score: ranking.iter().find(|ranked| ranked.player.id == player.id).map(|ranked| ranked.mean),
            player,
            species: entry.species.unwrap_or_default(),
            traits: entry.traits,
            rules: Some(entry.rules),
            tallies: Vec::new(),
        };
        Some(tournament.entrants.iter().cloned().map(entry).collect())
    }

    fn means<'a>(&self, sweep: &'a Sweep) -> Summary<'a> {
        let mut summary = sweep.summary(&self.setup.design);
        self.rows().for_each(|(run, rows)| summary.add(run.into(), &rows));
        summary
    }

    fn standings<'a>(&self, tournament: &'a Tournament) -> Standings<'a> {
        let scores =
            |(_, rows): (u32, Vec<Row>)| Vec::from_iter(rows.concat().iter().filter_map(|cell| cell.parse().ok()));
        let rounds = self.rows().map(scores).filter(|round| round.len() == tournament.entrants.len());
        Standings::new(tournament, &Vec::from_iter(rounds))
    }
}
