//! When a room's viewers get a new picture, and new head counts, captions and rosters.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::clock::Clock;
use crate::feed::Audience;
use crate::limits::{Budget, Rate};

/// How often head counts, captions and the roster go out.
const NEWS: Duration = Duration::from_millis(250);
/// Frames of a paused world: one after each change, until the changes come faster than frames do.
const PAUSED_FRAMES: Rate = Rate { per_second: 20.0, burst: 10.0 };

#[derive(Clone, Copy, Default)]
pub struct HeadCount {
    pub viewers: u32,
    /// Participants who are connected.
    pub present: u32,
}

pub struct Screen {
    pub audience: Arc<Audience>,
    /// Whether the world has changed since the last picture.
    pub unseen: bool,
    /// As last announced.
    pub head_count: HeadCount,
    paused_frames: Budget,
    pub news_due: Instant,
}

impl Screen {
    pub fn new(audience: Arc<Audience>, now: Instant) -> Self {
        Self {
            audience,
            unseen: true,
            head_count: HeadCount::default(),
            paused_frames: Budget::default(),
            news_due: now,
        }
    }

    pub fn count_heads(&self, removed: &[u32]) -> HeadCount {
        let present = self.audience.present().iter().filter(|id| !removed.contains(id)).count() as u32;
        HeadCount { viewers: self.audience.viewers(), present }
    }

    /// Counts heads if that is due, and tells whether captions and the roster are to go out.
    pub fn is_news_due(&mut self, removed: &[u32], now: Instant) -> bool {
        if now < self.news_due {
            return false;
        }
        self.head_count = self.count_heads(removed);
        // Every viewer is told each new head count, so a crowd hears it less often.
        self.news_due = now + NEWS * (1 + self.head_count.viewers / 250).min(8);
        self.audience.wants_news()
    }

    /// Whether a viewer has yet to see the world as it is.
    pub fn owes_picture(&self) -> bool {
        self.audience.viewers() > 0 && (self.unseen || !self.audience.has_picture())
    }

    /// If a frame is due: whether it needs a new picture of the world, and not only the room's status.
    pub fn next_frame(&mut self, is_paused: bool, clock: &mut Clock, now: Instant) -> Option<bool> {
        let is_owed = self.owes_picture();
        let is_due = match is_paused {
            _ if is_owed && !self.audience.has_picture() => true,
            true => self.paused_frames.spend(PAUSED_FRAMES, is_owed.into(), now).is_ok(),
            false => clock.frame_is_due(now),
        };
        is_due.then(|| {
            clock.framed(self.audience.take_fan_out(), now);
            self.unseen &= !is_owed;
            is_owed
        })
    }
}
