//! Canceling work that is under way on another thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[cfg(target_family = "wasm")]
pub use deadline::with_deadline;

/// A flag that long work looks at after each few boids. Its clones are the same flag.
#[derive(Clone, Debug)]
pub struct CancelToken(Option<Arc<AtomicBool>>);

impl CancelToken {
    /// For work that always runs to its end.
    pub const NEVER: Self = Self(None);

    /// Tells the work to stop.
    pub fn cancel(&self) {
        if let Some(flag) = &self.0 {
            flag.store(true, Relaxed);
        }
    }

    /// Whether the work was told to stop.
    #[inline(always)]
    pub fn is_canceled(&self) -> bool {
        self.0.as_ref().is_some_and(|flag| flag.load(Relaxed) || deadline::has_passed())
    }
}

impl Default for CancelToken {
    fn default() -> Self {
        Self(Some(Arc::default()))
    }
}

/// In a browser there is no other thread, so work asks the clock itself.
#[cfg(target_family = "wasm")]
mod deadline {
    use std::cell::{Cell, RefCell};

    thread_local! {
        static IS_LATE: RefCell<Option<Box<dyn Fn() -> bool>>> = const { RefCell::new(None) };
        static HAS_PASSED: Cell<bool> = const { Cell::new(false) };
        static LOOKS: Cell<u32> = const { Cell::new(0) };
    }
    /// Reading the clock takes as long as a few boids do.
    const LOOKS_PER_READING: u32 = 32;

    /// Runs `work`, in which every token counts as canceled once `is_late` has said so. The result is then dropped.
    pub fn with_deadline<T>(is_late: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> Option<T> {
        IS_LATE.set(Some(Box::new(is_late)));
        let result = work();
        IS_LATE.set(None);
        (!HAS_PASSED.take()).then_some(result)
    }

    pub fn has_passed() -> bool {
        let looks = LOOKS.replace(LOOKS.get().wrapping_add(1));
        if looks.is_multiple_of(LOOKS_PER_READING)
            && IS_LATE.with_borrow(|it| it.as_ref().is_some_and(|is_late| is_late()))
        {
            HAS_PASSED.set(true);
        }
        HAS_PASSED.get()
    }
}

#[cfg(not(target_family = "wasm"))]
mod deadline {
    #[inline(always)]
    pub fn has_passed() -> bool {
        false
    }
}
