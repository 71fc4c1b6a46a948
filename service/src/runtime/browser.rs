//! A browser's worker, in which all tasks take turns on one thread. The worker calls [`start`] once, and [`turn`] after
//! each of its events and when the time that the last turn named has come.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Mutex, OnceLock};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use flockd_room::Time;
use futures_executor::{LocalPool, LocalSpawner};
use futures_util::FutureExt;
use futures_util::task::LocalSpawnExt;
use rand::SeedableRng;
use rand::rngs::StdRng;
pub use tokio::sync::mpsc::UnboundedSender as Sender;
use tokio::sync::{mpsc, oneshot};

use super::{lock, timeout};

/// The pause before a job, in which the page's requests are answered. Nothing is while the job runs.
const BEFORE_JOB: Duration = Duration::from_millis(10);
/// How long measuring a world may hold everything else up.
pub const MEASURING: Duration = Duration::from_secs(2);

/// What the worker supplies.
pub struct Platform {
    pub now: fn() -> Duration,
    /// The seconds since 1970.
    pub unix_time: fn() -> u64,
    pub cores: usize,
    pub seed: [u8; 32],
}

/// A deadline, and a number of its own.
type Timer = (Time, u64);

static PLATFORM: OnceLock<(Platform, Mutex<StdRng>)> = OnceLock::new();
/// Each sleeper, and the last number that was given out.
static TIMERS: Mutex<(BTreeMap<Timer, Waker>, u64)> = Mutex::new((BTreeMap::new(), 0));

thread_local! {
    static TASKS: (RefCell<LocalPool>, LocalSpawner) = {
        let pool = LocalPool::new();
        let spawner = pool.spawner();
        (pool.into(), spawner)
    };
}

pub fn start(platform: Platform) {
    let rng = StdRng::from_seed(platform.seed);
    _ = PLATFORM.set((platform, rng.into()));
}

fn platform() -> &'static (Platform, Mutex<StdRng>) {
    PLATFORM.get().expect("the worker calls `start` first")
}

/// Runs the tasks until all of them wait. Returns how long it is until one of them stops sleeping.
pub fn turn() -> Option<Duration> {
    let due = Vec::from_iter(lock(&TIMERS).0.extract_if(..(now(), u64::MAX), |_, _| true));
    due.into_iter().for_each(|(_, waker)| waker.wake());
    TASKS.with(|(pool, _)| pool.borrow_mut().run_until_stalled());
    lock(&TIMERS).0.first_key_value().map(|((deadline, _), _)| *deadline - now())
}

pub fn now() -> Time {
    Time((platform().0.now)())
}

pub fn unix_time() -> u64 {
    (platform().0.unix_time)()
}

pub fn rng() -> StdRng {
    StdRng::from_rng(&mut *lock(&platform().1))
}

pub fn cores() -> usize {
    platform().0.cores
}

/// It ends in a later turn, however short it is. So a room that is always behind still lets requests in.
pub struct Sleep {
    key: Timer,
    has_begun: bool,
}

pub fn sleep(time: Duration) -> Sleep {
    let last_number = &mut lock(&TIMERS).1;
    *last_number += 1;
    Sleep { key: (now() + time, *last_number), has_begun: false }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        let timers = &mut lock(&TIMERS).0;
        if std::mem::replace(&mut self.has_begun, true) && !timers.contains_key(&self.key) {
            return Poll::Ready(());
        }
        timers.insert(self.key, context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        lock(&TIMERS).0.remove(&self.key);
    }
}

pub fn spawn<T: Send + 'static, F>(task: F) -> impl Future<Output = Option<T>> + Send + use<T, F>
where
    F: Future<Output = T> + Send + 'static,
{
    let (sender, outcome) = oneshot::channel();
    spawn_thread(async { _ = sender.send(task.await) });
    outcome.map(Result::ok)
}

pub fn spawn_thread(task: impl Future<Output = ()> + Send + 'static) {
    TASKS.with(|(_, spawner)| spawner.spawn_local(task)).expect("the pool is never dropped");
}

pub fn spawn_job(work: impl FnOnce() + Send + 'static) {
    spawn_thread(sleep(BEFORE_JOB).map(|()| work()));
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    work()
}

/// No other thread could cancel it, so it stops by itself.
pub fn measuring<T>(work: impl FnOnce() -> T) -> Option<T> {
    let deadline = now() + MEASURING;
    flockd_sim::with_deadline(move || now() > deadline, work)
}

pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

pub struct Receiver<T>(mpsc::UnboundedReceiver<T>);

pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (sender, Receiver(receiver))
}

impl<T> Receiver<T> {
    pub async fn recv_timeout(&mut self, limit: Duration) -> Result<T, RecvTimeoutError> {
        timeout(limit, self.0.recv()).await.ok_or(RecvTimeoutError::Timeout)?.ok_or(RecvTimeoutError::Disconnected)
    }

    pub fn try_recv(&mut self) -> Option<T> {
        self.0.try_recv().ok()
    }
}

#[derive(Default)]
pub struct LowPriority(());

impl LowPriority {
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        work()
    }
}

pub fn give_way() {}
