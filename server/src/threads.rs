//! Locks, blocking work and priorities, as the whole server uses them.

use std::cell::OnceCell;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Locks a mutex. What ours guard stays usable after a panic, and one room's must not spread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
