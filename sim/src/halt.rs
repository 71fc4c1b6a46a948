//! Giving up work that is under way on another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A flag that long work looks at after each few boids. Its clones are the same flag.
#[derive(Clone, Debug)]
pub struct Halt(Option<Arc<AtomicBool>>);

impl Halt {
    /// For work that always runs to its end.
    pub const NEVER: Self = Self(None);

    /// Tells the work to stop.
    pub fn set(&self) {
        self.0.iter().for_each(|flag| flag.store(true, Relaxed));
    }

    /// Whether the work was told to stop.
    #[inline(always)]
    pub fn is_set(&self) -> bool {
        self.0.as_ref().is_some_and(|flag| flag.load(Relaxed))
    }
}

impl Default for Halt {
    fn default() -> Self {
        Self(Some(Arc::default()))
    }
}
