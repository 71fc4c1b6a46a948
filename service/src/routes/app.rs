//! What every handler can reach.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, RoomSummary};
use flockd_room::RoomArgs;
use flockd_sim::CancelToken;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::poll::Sessions;
use crate::experiments::Lab;
use crate::library::StoredLibrary;
use crate::messages as msg;
use crate::rooms::Rooms;
use crate::runtime::{blocking, spawn};
use crate::stats::Stats;

pub type App = Arc<Shared>;

pub struct Shared {
    pub rooms: Arc<Rooms>,
    pub lab: Lab,
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
    pub(super) max_viewers: usize,
    /// The version of the page, which viewers compare with their own.
    pub(super) page: String,
    pub(super) sessions: Sessions,
    pub(super) permits: Permits,
}

/// Permits for work off the rooms' threads, so that readers cannot take every core. The host's reads have their room's.
pub(super) struct Permits {
    /// Guests' reads of small worlds, and of large ones.
    pub small: Arc<Semaphore>,
    pub large: Arc<Semaphore>,
    /// Making new rooms and runs.
    pub making: Arc<Semaphore>,
}

pub(super) type Permit = Option<OwnedSemaphorePermit>;

pub(super) async fn acquire(permits: &Arc<Semaphore>) -> Permit {
    permits.clone().acquire_owned().await.ok()
}

/// Cancels work whose request has gone away.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Shared {
    /// Also starts the tasks that store the library and tidy up, which end when `stopping` is canceled.
    pub fn start(rooms: Rooms, lab: Lab, max_viewers: usize, page: String) -> App {
        let app = Arc::new(Self {
            rooms: rooms.into(),
            lab,
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            max_viewers,
            page,
            sessions: Sessions::default(),
            permits: Permits {
                small: Semaphore::new(2).into(),
                large: Semaphore::new(1).into(),
                making: Semaphore::new(4).into(),
            },
        });
        let own = app.clone();
        drop(spawn(async move {
            let tidying = async { tokio::join!(own.sessions.sweep(), own.rooms.practice.sweep()) };
            tokio::join!(own.library().clone().run(own.stopping.clone()), own.stopping.run_until_cancelled(tidying));
        }));
        app
    }

    pub fn library(&self) -> &Arc<StoredLibrary> {
        &self.rooms.services.library
    }

    pub fn stats(&self) -> &Arc<Stats> {
        &self.rooms.services.stats
    }

    /// Makes a room, to which no experiment of an earlier room of that name belongs.
    pub(super) async fn create_room(&self, name: &str, args: RoomArgs) -> Result<RoomSummary, Problem> {
        self.rooms.check_name(name).await?;
        self.lab.detach(name.trim()).await?;
        self.rooms.create(name, args).await
    }

    pub(super) async fn remove_room(&self, name: &str) -> Result<Applied, Problem> {
        let removed = self.rooms.remove(name).await?;
        // If this fails, it is done before another room gets the name.
        _ = self.lab.detach(name).await;
        Ok(removed)
    }

    /// Runs `work` on a thread that may block, and then gives up the `permit`. The work is canceled if the request is
    /// dropped or the server stops.
    pub(super) async fn work<T: Send + 'static>(
        &self,
        permit: Permit,
        work: impl FnOnce(&CancelToken) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let guard = CancelOnDrop(CancelToken::default());
        let cancel = guard.0.clone();
        let done = self.stopping.run_until_cancelled(blocking(move || (work(&cancel), permit).0)).await;
        done.unwrap_or_else(|| Err(Problem::new(503, "stopped", msg::server_stopping())))
    }

    /// Runs `work` to its end even if the sender hangs up, for what must not be left half done.
    pub async fn detached<T: Send + 'static, F>(
        self: &Arc<Self>,
        work: impl FnOnce(App) -> F,
    ) -> std::result::Result<T, Problem>
    where
        F: Future<Output = std::result::Result<T, Problem>> + Send + 'static,
    {
        let failed = || Err(Problem::new(503, "stopped", msg::request_failed()));
        spawn(self.tasks.track_future(work(self.clone()))).await.unwrap_or_else(failed)
    }
}
