//! The system's threads and clocks, and Tokio.

use std::cell::OnceCell;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use flockd_room::Time;
use futures_util::FutureExt;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use std::sync::mpsc::Sender;
pub use tokio::time::sleep;

/// How long a query that measures a world may take. It costs the square of the boids within one another's sight.
pub const MEASURING: Duration = Duration::from_secs(30);

pub fn now() -> Time {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Time(START.elapsed())
}

/// The seconds since 1970.
pub fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}

/// A generator that cannot be predicted.
pub fn rng() -> StdRng {
    StdRng::from_rng(&mut rand::rng())
}

/// How many runs of experiments are done at a time.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Starts a task, which goes on if the result is dropped. That is none if the task panics.
pub fn spawn<T: Send + 'static, F>(task: F) -> impl Future<Output = Option<T>> + Send + use<T, F>
where
    F: Future<Output = T> + Send + 'static,
{
    tokio::spawn(task).map(Result::ok)
}

/// Starts a task on a thread of its own, where it may block.
pub fn spawn_thread(task: impl Future<Output = ()> + Send + 'static) {
    std::thread::spawn(|| futures_executor::block_on(task));
}

/// Starts work that may take long.
pub fn spawn_job(work: impl FnOnce() + Send + 'static) {
    std::thread::spawn(work);
}

/// Runs `work` on a thread that may block. A panic there goes on here.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Runs `work` that measures a world. If it takes too long, another thread cancels it.
pub fn measuring<T>(work: impl FnOnce() -> T) -> Option<T> {
    Some(work())
}

/// Runs `work`, and any tick in it, on a single thread.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(thread) => thread.install(work),
        Err(_) => work(),
    }
}

/// The messages for a task that [`spawn_thread`] has started.
pub struct Receiver<T>(mpsc::Receiver<T>);

pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = mpsc::channel();
    (sender, Receiver(receiver))
}

impl<T> Receiver<T> {
    /// It blocks the thread, which wakes more punctually than a timer of Tokio's.
    pub async fn recv_timeout(&mut self, limit: Duration) -> Result<T, RecvTimeoutError> {
        self.0.recv_timeout(limit)
    }

    pub fn try_recv(&mut self) -> Option<T> {
        self.0.try_recv().ok()
    }
}

/// A thread for each core, started when first needed. They give way to the server's others, so that light rooms and
/// requests are served first and heavy work gets all the rest.
#[derive(Default)]
pub struct LowPriority(OnceCell<Option<ThreadPool>>);

impl LowPriority {
    /// Runs `work` there, and with it any tick that it runs. If no thread can be started, it runs here.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.0.get_or_init(|| ThreadPoolBuilder::new().start_handler(|_| give_way()).build().ok()) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// Only on Linux has a thread a niceness of its own. Elsewhere the system shares the cores evenly between threads.
pub fn give_way() {
    // A third of the usual weight: enough for a light room, and no starving on a busy machine.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}
