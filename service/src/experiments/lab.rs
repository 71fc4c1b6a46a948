//! All experiments of a server or a cluster: reading them from the store, and every change to them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use flockd_protocol::Problem;
use flockd_protocol::api::ExperimentState;
use flockd_room::Time;
use flockd_room::limits::full;
use flockd_scenario::message::Message;

use super::design::Design;
use super::experiment::{Entry, Progress};
use super::limits::{OF_HOST, OF_ONE_PARTICIPANT, OF_PARTICIPANTS};
use super::queue::Queue;
use super::setup::Setup;
use crate::messages as msg;
use crate::runtime::{blocking, lock, now};
use crate::store::{KeyedRecord, RecordStore, StoreError};

/// The key of an experiment's first record.
const DESIGN: &str = "design";
/// The key of the record that is left of a removed one. It tells other nodes, and keeps the id from being used again.
const REMOVED: &str = "removed";

pub struct Lab {
    store: Box<dyn RecordStore>,
    pub(super) queue: Box<dyn Queue>,
    known: Mutex<Known>,
    /// When the last reading of the store began. It is held during one.
    reading: tokio::sync::Mutex<Option<Time>>,
    /// Held while an experiment is made, so that two requests do not both get the last place.
    making: tokio::sync::Mutex<()>,
}

/// What the records so far come to.
#[derive(Default)]
struct Known {
    records: u64,
    highest_id: u32,
    experiments: BTreeMap<u32, Arc<Progress>>,
}

fn not_saved(error: StoreError) -> Problem {
    Problem::new(503, "not_saved", msg::experiment_storage_failed(&error))
}

impl Lab {
    pub fn new(store: Box<dyn RecordStore>, queue: Box<dyn Queue>) -> Self {
        Self { store, queue, known: Mutex::default(), reading: None.into(), making: ().into() }
    }

    /// Takes in every record that has been written by now. Those who ask at the same time share one reading.
    async fn catch_up(&self) -> Result<(), Problem> {
        let asked = now();
        let mut reading = self.reading.lock().await;
        if reading.is_some_and(|began| began > asked) {
            return Ok(());
        }
        let began = now();
        let after = lock(&self.known).records;
        for (number, record) in self.store.since(after).await.map_err(not_saved)? {
            let made = if record.key == DESIGN { open(record.clone()).await } else { None };
            let Known { records, highest_id, experiments } = &mut *lock(&self.known);
            *records = number;
            *highest_id = record.id.max(*highest_id);
            experiments.extend(made.map(|progress| (progress.id, progress.into())));
            if record.key == REMOVED {
                if let Some(progress) = experiments.remove(&record.id) {
                    progress.cancel.cancel();
                }
            } else if let Some(progress) = experiments.get_mut(&record.id) {
                Arc::make_mut(progress).take(&record);
            }
        }
        *reading = Some(began);
        Ok(())
    }

    /// The experiments as they were last read, the oldest first.
    pub fn known(&self) -> Vec<Arc<Progress>> {
        lock(&self.known).experiments.values().cloned().collect()
    }

    /// The oldest first.
    pub async fn all(&self) -> Result<Vec<Arc<Progress>>, Problem> {
        self.catch_up().await.map(|()| self.known())
    }

    pub async fn get(&self, id: u32) -> Result<Arc<Progress>, Problem> {
        self.catch_up().await?;
        let unknown = || Problem::not_found(msg::no_such_experiment(id));
        lock(&self.known).experiments.get(&id).cloned().ok_or_else(unknown)
    }

    /// The experiment that is `shown` to its class never makes way for it.
    pub async fn create(&self, setup: &Setup, shown: Option<u32>) -> Result<Arc<Progress>, Problem> {
        let _making = self.making.lock().await;
        let displaced = displaced_by(&setup.design, &self.all().await?, shown)?;
        let body = setup.design.write();
        let mut id = lock(&self.known).highest_id + 1;
        // Another node may have just taken that id.
        while !self.write(KeyedRecord { id, key: DESIGN.into(), body: body.clone() }, false).await? {
            id += 1;
        }
        if let Some(old) = displaced {
            _ = self.remove(old).await;
        }
        self.enqueue(&*self.get(id).await?).await;
        self.get(id).await
    }

    pub async fn vote(&self, progress: &Progress, voter: u32, choice: u32) -> Result<Arc<Progress>, Problem> {
        if progress.state != ExperimentState::Predicting {
            return Err(Problem::conflict(msg::too_late_to_predict()));
        } else if choice >= progress.choices() {
            return Err(Problem::invalid(msg::no_such_choice(choice, progress.choices() - 1)));
        }
        self.note(progress.id, Entry::Vote(voter, choice)).await
    }

    /// Closes the vote and begins the runs.
    pub async fn start(&self, progress: &Progress) -> Result<Arc<Progress>, Problem> {
        if progress.state == ExperimentState::Canceled {
            return Err(Problem::conflict(msg::experiment_canceled()));
        }
        let progress = self.note(progress.id, Entry::Start).await?;
        self.enqueue(&progress).await;
        Ok(progress)
    }

    pub async fn cancel(&self, id: u32) -> Result<Arc<Progress>, Problem> {
        self.note(id, Entry::Cancel(None)).await
    }

    /// Detaches the experiments of a room that is gone from its name. They stop, and can still be read.
    pub async fn detach(&self, room: &str) -> Result<(), Problem> {
        for progress in self.all().await?.iter().filter(|progress| progress.belongs_to(room)) {
            self.note(progress.id, Entry::Detach).await?;
        }
        Ok(())
    }

    pub async fn remove(&self, id: u32) -> Result<(), Problem> {
        // Erasing comes first, since a full store has no room for another record until then.
        self.store.erase(id).await.map_err(not_saved)?;
        self.write(KeyedRecord { id, key: REMOVED.into(), body: Vec::new() }, true).await?;
        self.catch_up().await
    }

    async fn write(&self, record: KeyedRecord, replace: bool) -> Result<bool, Problem> {
        self.store.write(record, replace).await.map_err(not_saved)
    }

    /// Writes an entry, and returns the experiment with it.
    pub(super) async fn note(&self, id: u32, entry: Entry) -> Result<Arc<Progress>, Problem> {
        // A second start or cancel must not move the first past the records that followed it.
        self.write(entry.record(id), matches!(entry, Entry::Vote(..) | Entry::Run(..))).await?;
        self.get(id).await
    }

    /// Says on this node why an experiment is held up, until its next run is saved.
    pub(super) fn set_notice(&self, id: u32, why: Message) {
        if let Some(progress) = lock(&self.known).experiments.get_mut(&id).filter(|progress| !progress.has_ended()) {
            Arc::make_mut(progress).notice = Some(why.to_string());
        }
    }

    pub(super) async fn enqueue(&self, progress: &Progress) {
        for ticket in progress.tickets() {
            if let Err(error) = self.queue.push(ticket).await {
                return self.set_notice(progress.id, msg::cannot_queue_runs(&error));
            }
        }
    }
}

/// The experiment that a first record describes. One that is damaged is passed over, and left as it is.
async fn open(KeyedRecord { id: experiment, body, .. }: KeyedRecord) -> Option<Progress> {
    let setup =
        blocking(move || Setup::of(Design::read(&body).ok_or_else(|| Message::verbatim("it is damaged"))?)).await;
    let setup = setup.inspect_err(|why| tracing::error!(experiment, "cannot open the experiment: {why}"));
    setup.ok().map(|setup| Progress::new(experiment, setup))
}

/// Refuses a new experiment for which there is no place among `all`, or gives the one that must make way for it.
fn displaced_by(new: &Design, all: &[Arc<Progress>], shown: Option<u32>) -> Result<Option<u32>, Problem> {
    let peers = all.iter().filter(|it| it.setup.design.author.is_some() == new.author.is_some());
    let Some(author) = new.author() else {
        let refusal = || Problem::conflict(msg::too_many_experiments(OF_HOST));
        let orphan = peers.clone().find(|it| it.is_detached).map(|it| Some(it.id));
        return if peers.count() < OF_HOST { Ok(None) } else { orphan.ok_or_else(refusal) };
    };
    let own: Vec<_> = peers.clone().filter(|it| it.belongs_to(&new.room) && it.is_by(&author)).collect();
    if own.iter().any(|it| !it.has_ended()) {
        Err(Problem::conflict(msg::one_experiment_at_a_time()))
    } else if own.len() >= OF_ONE_PARTICIPANT {
        Ok(own.iter().map(|it| it.id).find(|&id| Some(id) != shown))
    } else if peers.clone().count() >= OF_PARTICIPANTS {
        let oldest = peers.clone().find(|it| it.has_ended() && Some(it.id) != shown).map(|it| Some(it.id));
        oldest.ok_or_else(|| full(msg::too_many_waiting_experiments(OF_PARTICIPANTS)))
    } else {
        Ok(None)
    }
}
