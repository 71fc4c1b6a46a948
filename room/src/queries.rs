//! Reads that may take long. The room copies what each needs, and a [`QueryJob`] works out the answer elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flockd_lab::table::{MetricsTable, encoded, marked, number_cell, text_cell};
use flockd_lab::tournament::entries_table;
use flockd_protocol::Problem;
use flockd_protocol::api::{Destination, Event, MetricsReport};
use flockd_protocol::play::{Entries, PlayerEntry, Score, Scores, Standing};
use flockd_scenario::metrics::{MetricColumns, Sample};
use flockd_scenario::{Entry, Scenario};
use flockd_sim::recording::{Origin, Record, Recording};
use flockd_sim::{CancelToken, World};
use serde::{Deserialize, Serialize};

use crate::history::replay::canceled;
use crate::history::transfer::HistorySlice;
use crate::people::entries::Readable;
use crate::people::guests::Author;
use crate::people::{Actor, host_only};
use crate::practice::PracticeTask;
use crate::stream::{PUBLIC_BOIDS, PUBLIC_CELLS};
use crate::{Log, Query, Response, Room, messages as msg};

/// Changes named in one cell of the metrics' table: moves of food too while they are few, and else others up to what a
/// spreadsheet's cell holds.
const FEW_CHANGES: usize = 20;
const CHANGES_IN_A_CELL: usize = 200;

/// A file, and the name to save it under.
pub struct Download {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What an experiment takes from a room.
#[derive(Serialize, Deserialize)]
pub struct ExperimentSource {
    /// The name that its scenario was loaded by, and that scenario.
    pub origin: (String, Scenario),
    /// The scenario with all that people have done to the world.
    pub edited: Scenario,
    /// A recording of the present moment, if that was asked for.
    pub moment: Option<Vec<u8>>,
    /// What its players have entered.
    pub entries: Vec<PlayerEntry>,
}

/// A query, with all that it reads of its room at one moment.
pub struct QueryJob {
    room: String,
    run: u32,
    origin: Origin,
    world: Arc<World>,
    task: Task,
}

enum Task {
    State,
    Field(usize),
    Explain { id: u32, has_rules: bool },
    Metrics { history: Vec<Arc<Sample>>, changes: Vec<Event> },
    MetricsTable(HistorySlice),
    Scores(Leaderboard),
    ScoresTable(Leaderboard),
    Entries(EntryList),
    EntriesTable(EntryList),
    Review(Entry),
    Practice(PracticeTask),
    Checkpoint,
    Recording { slice: HistorySlice, is_for_host: bool },
    ExperimentSource { moment: bool, most_boids: usize, entries: EntryList },
}

/// What turns a world's scores into those that one asker may see.
struct Leaderboard {
    asker: Author,
    top: usize,
    is_hidden: bool,
    names: BTreeMap<u32, String>,
}

/// The same for its entries.
struct EntryList {
    readable: Readable,
    leaderboard: Leaderboard,
}

impl Room {
    /// Refuses a query that is the host's alone in this room as it now is.
    pub(crate) fn permit(&self, actor: &Actor, query: &Query) -> Result<(), Problem> {
        let is_large = self.state.world.population() > PUBLIC_BOIDS;
        match query {
            _ if *actor == Actor::Host => Ok(()),
            Query::State if is_large => Err(host_only(msg::read_large_state(PUBLIC_BOIDS))),
            Query::Checkpoint | Query::Recording if is_large => {
                Err(host_only(msg::download_large_recording(PUBLIC_BOIDS)))
            }
            Query::State | Query::Field(_) | Query::Checkpoint | Query::Recording
                if self.state.world.cells() > PUBLIC_CELLS =>
            {
                Err(host_only(msg::read_many_cells(PUBLIC_CELLS)))
            }
            Query::Recording if self.state.world.has_players_rules() => Err(host_only(msg::download_with_rules())),
            Query::Recording if !self.state.policy.leaderboard => Err(host_only(msg::download_while_hidden())),
            _ => Ok(()),
        }
    }

    pub(crate) fn query_job(&self, actor: &Actor, query: Query) -> Result<QueryJob, Problem> {
        self.permit(actor, &query)?;
        let present = || self.slice(&Destination::default());
        let (world, task) = match query {
            Query::State => (self.world_for(actor), Task::State),
            Query::Field(name) => (self.world(), Task::Field(self.state.world.field_at(&name)?)),
            Query::Explain(id) => (self.world(), Task::Explain { id, has_rules: self.may_explain(actor, id)? }),
            Query::Metrics { since } => {
                let lineage = self.history.lineage();
                let mut history = self.history.charts.within(&lineage);
                history.retain(|sample| Some(sample.tick) > since);
                (self.world(), Task::Metrics { history, changes: self.history.events.shown(&lineage, since) })
            }
            Query::MetricsTable => (self.world(), Task::MetricsTable(present()?)),
            Query::Scores { top } => (self.world(), Task::Scores(self.leaderboard(actor, top)?)),
            Query::ScoresTable => (self.world(), Task::ScoresTable(self.leaderboard(actor, None)?)),
            Query::Entries => (self.world(), Task::Entries(self.entry_list(actor)?)),
            Query::EntriesTable => (self.world(), Task::EntriesTable(self.entry_list(actor)?)),
            Query::Review(entry) => (self.world(), Task::Review(entry)),
            Query::Practice { entry, seed } => (self.world(), Task::Practice(self.practice_task(actor, entry, seed)?)),
            Query::Checkpoint => (self.world_for(actor), Task::Checkpoint),
            Query::Recording => {
                (self.world(), Task::Recording { slice: present()?, is_for_host: *actor == Actor::Host })
            }
            Query::ExperimentSource { moment, most_boids } => {
                // Anyone may download what an experiment starts from, unless that holds players' rules.
                let reader = if self.state.world.has_players_rules() { actor } else { &Actor::Guest(None) };
                (
                    self.world_for(reader),
                    Task::ExperimentSource { moment, most_boids, entries: self.entry_list(actor)? },
                )
            }
        };
        Ok(QueryJob {
            room: self.name.clone(),
            run: self.history.run(),
            origin: self.state.origin.clone(),
            world,
            task,
        })
    }

    fn entry_list(&self, actor: &Actor) -> Result<EntryList, Problem> {
        Ok(EntryList { readable: self.readable_by(actor), leaderboard: self.leaderboard(actor, None)? })
    }

    fn leaderboard(&self, actor: &Actor, top: Option<u32>) -> Result<Leaderboard, Problem> {
        Ok(Leaderboard {
            asker: self.author(actor)?,
            top: top.map_or(usize::MAX, |top| top as usize),
            is_hidden: !self.state.policy.leaderboard,
            names: self.state.world.known_players().into_iter().map(|id| (id, self.player(id).name)).collect(),
        })
    }
}

impl QueryJob {
    pub fn run(self, log: &dyn Log, cancel: &CancelToken) -> Result<Response, Problem> {
        let Self { room, run, origin, world, task } = self;
        let measure = || world.try_measure(cancel).ok_or_else(canceled);
        let checkpoint = || Recording { records: vec![Record::checkpoint(&world, &origin)] }.write();
        Ok(match task {
            Task::State => world.state().into(),
            Task::Field(field) => world.field(field).into(),
            Task::Explain { id, has_rules: true } => world.explain(id)?.into(),
            Task::Explain { id, has_rules: false } => world.explain_without_rules(id)?.into(),
            Task::Metrics { history, changes } => {
                let history = history.iter().map(|sample| Sample::clone(sample)).collect();
                MetricsReport { run, now: measure()?, history, changes }.into()
            }
            Task::MetricsTable(slice) => Download {
                name: format!("{room}-metrics.csv"),
                bytes: metrics_table(slice, measure()?, world.scenario()),
            }
            .into(),
            Task::Scores(leaderboard) => {
                Scores { now: leaderboard.own(&world), ..leaderboard.visible(world.try_scores(cancel)) }.into()
            }
            Task::ScoresTable(leaderboard) => {
                let Scores { scores, round, .. } = leaderboard.visible(world.try_scores(cancel));
                let name =
                    round.map_or(format!("{room}-scores.csv"), |round| format!("{room}-round-{}.csv", round.number));
                Download { name, bytes: scores_table(&scores, world.scenario()) }.into()
            }
            Task::Entries(list) => Entries { entries: list.of(&world, cancel) }.into(),
            Task::EntriesTable(list) => {
                Download { name: format!("{room}-entries.csv"), bytes: entries_table(&list.of(&world, cancel)) }.into()
            }
            Task::Review(entry) => world.review(entry)?.into(),
            Task::Practice(task) => task.run(&world, origin.clone())?.into(),
            Task::Checkpoint => {
                Download { name: format!("{room}-tick-{}.flock", world.tick()), bytes: checkpoint() }.into()
            }
            Task::Recording { slice, is_for_host } => {
                let recording = slice.recording(&world, &origin, log)?;
                if !is_for_host && recording.records.iter().any(|record| record.has_players_rules() != Ok(false)) {
                    return Err(host_only(msg::download_with_rules()));
                }
                Download { name: format!("{room}-run-{run}.flock"), bytes: recording.write() }.into()
            }
            Task::ExperimentSource { moment, most_boids, entries } => {
                let edited = world.edited_scenario();
                let boids = if moment { world.population() } else { edited.population() as usize };
                if boids > most_boids {
                    return Err(Problem::new(
                        400,
                        "too_large",
                        msg::too_large_for_experiment(&room, boids, most_boids),
                    ));
                }
                let moment = moment.then(checkpoint);
                let (origin, entries) = ((origin.name, Scenario::clone(&origin.scenario)), entries.of(&world, cancel));
                ExperimentSource { origin, edited, moment, entries }.into()
            }
        })
    }
}

impl EntryList {
    fn of(&self, world: &World, cancel: &CancelToken) -> Vec<PlayerEntry> {
        let Leaderboard { asker, is_hidden, names, .. } = &self.leaderboard;
        let mut entries = world.entries(cancel);
        entries.retain(|entry| self.readable.includes(entry.player.id));
        for PlayerEntry { player, score, tallies, .. } in &mut entries {
            player.name = names.get(&player.id).cloned().unwrap_or_default();
            if *is_hidden && ![Author::Host, Author::Participant(player.id)].contains(asker) {
                (*score, *tallies) = (None, Vec::new());
            }
        }
        entries
    }
}

impl Leaderboard {
    fn own(&self, world: &World) -> Option<Standing> {
        let Author::Participant(id) = self.asker else { return None };
        let mut standing = world.standing(id)?;
        if let Some(hunter) = &mut standing.caught_by_player {
            hunter.name = self.names.get(&hunter.id).cloned().unwrap_or_default();
        }
        Some(standing)
    }

    /// The best few and the asker's own, with names.
    fn visible(&self, scores: Scores) -> Scores {
        let is_blind = self.is_hidden && self.asker != Author::Host;
        let is_shown =
            |index: usize, score: &Score| index < self.top && !is_blind || self.asker == Author::Participant(score.id);
        let name = |id: u32| self.names.get(&id).cloned().unwrap_or_default();
        let shown = scores.scores.into_iter().enumerate().filter(|(index, score)| is_shown(*index, score)).map(
            |(_, mut score)| {
                if let (Some(species), Some(id)) = (&mut score.caught_by, score.caught_by_player) {
                    *species += &format!(" ({})", name(id));
                }
                Score { name: name(score.id), place: if is_blind { 0 } else { score.place }, ..score }
            },
        );
        Scores { hidden: self.is_hidden, scores: shown.collect(), ..scores }
    }
}

fn scores_table(scores: &[Score], scenario: &Scenario) -> Vec<u8> {
    let has_points = scenario.play.as_ref().is_some_and(|play| play.reward.is_some());
    let traits = BTreeSet::from_iter(scores.iter().flat_map(|score| score.traits.keys()));
    let always =
        ["place", "id", "name", "species", "score", "alive", "lifetime", "catches", "bites", "births", "caught"];
    let header = always.map(String::from).into_iter().chain(traits.iter().map(|name| format!("traits.{name}")));
    let mut rows = vec![Vec::from_iter(header.chain(["steered".into()]).chain(has_points.then(|| "points".into())))];
    for score in scores {
        let who = [
            score.place.to_string(),
            score.id.to_string(),
            text_cell(&score.name).into(),
            text_cell(&score.species).into(),
        ];
        let totals = [score.alive.into(), score.lifetime, score.catches, score.bites, score.births, score.caught];
        let numbers = [score.score].into_iter().chain(totals.map(|total| total as f64)).map(Some);
        let numbers = numbers.chain(traits.iter().map(|name| score.traits.get(*name).copied()));
        let numbers = numbers.chain([Some(score.steered as f64)]).chain(has_points.then_some(Some(score.points)));
        rows.push(who.into_iter().chain(numbers.map(number_cell)).collect());
    }
    marked(encoded(&rows).expect("writing to memory does not fail"))
}

fn metrics_table(HistorySlice { events, mut samples, .. }: HistorySlice, now: Sample, scenario: &Scenario) -> Vec<u8> {
    samples.retain(|sample| sample.tick < now.tick);
    samples.push(now.into());
    let mut columns = MetricColumns::of(scenario);
    samples.iter().for_each(|sample| columns.add_sample(sample));
    let mut events = &events[..];
    let written = MetricsTable::new(Vec::new(), columns, &["changes"]).and_then(|mut table| {
        for sample in &samples {
            let (since, later) = events.split_at(events.partition_point(|event| event.tick <= sample.tick));
            events = later;
            table.add(sample, &[&changes_cell(since)])?;
        }
        table.finish()
    });
    marked(written.expect("writing to memory does not fail"))
}

/// What was done between two rows of the table. Where that is a lot, moves of food and painting are only counted.
fn changes_cell(events: &[Arc<Event>]) -> String {
    let is_named = |event: &&Arc<Event>| events.len() <= FEW_CHANGES || !matches!(&*event.kind, "move_food" | "paint");
    let named = events.iter().filter(is_named).take(CHANGES_IN_A_CELL);
    let mut said = Vec::from_iter(named.map(|event| format!("tick {}: {} {}", event.tick, event.who, event.what)));
    if said.len() < events.len() {
        said.push(format!("{} more", events.len() - said.len()));
    }
    said.join("; ")
}
