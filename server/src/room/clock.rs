//! When a room ticks and when it streams, on a time that the caller supplies.

use std::time::{Duration, Instant};

use flockd_protocol::{FRAMES_PER_SECOND, TICKS_PER_SECOND};

/// At full speed there is one tick to a beat.
pub const BEAT: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// Lateness that is made up. More is written off, so a heavy room or a laptop that slept never races.
const GRACE: Duration = Duration::from_millis(100);
/// How often the tick is saved. A crash sets the clock back by this and one commit at most.
const SAVING: Duration = Duration::from_secs(1);
/// Beats between frames: 20 a second, and the lower rates for a crowd that the server cannot keep up with.
const FRAME_BEATS: [u32; 4] = [TICKS_PER_SECOND / FRAMES_PER_SECOND, 4, 6, 12];
/// Frames in a row that must be late, or quick, before the rate changes.
const LATE_FRAMES: i32 = 3;
const QUICK_FRAMES: i32 = 40;

pub struct Clock {
    next_beat: Instant,
    /// The fraction of a tick that slow motion has saved up.
    owed: f64,
    beats_since_frame: u32,
    last_frame: Instant,
    /// An index into [`FRAME_BEATS`].
    gear: usize,
    streak: i32,
    /// When the rate was last measured, and the ticks run since.
    window: (Instant, u64),
    /// The ticks a second reached, while that is short of what was asked.
    pub slowed: Option<f64>,
    /// How long the last tick took.
    pub last_tick: Duration,
    /// The work done in this turn.
    spent: Duration,
    /// When the tick was last saved.
    saved: Instant,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self {
            next_beat: now,
            owed: 0.0,
            beats_since_frame: 0,
            last_frame: now,
            gear: 0,
            streak: 0,
            window: (now, 0),
            slowed: None,
            last_tick: Duration::ZERO,
            spent: Duration::ZERO,
            saved: now,
        }
    }

    pub fn next_beat(&self) -> Instant {
        self.next_beat
    }

    pub fn begin_turn(&mut self) {
        self.spent = Duration::ZERO;
    }

    pub fn spend(&mut self, work: Duration) {
        self.spent += work;
    }

    /// Whether this turn may go on. After a beat of work, requests get theirs.
    pub fn has_time(&self) -> bool {
        self.spent < BEAT
    }

    /// Whether it is time to save the tick again. If so, it is taken to be saved now.
    pub fn is_save_due(&mut self, now: Instant) -> bool {
        let is_due = now - self.saved >= SAVING;
        if is_due {
            self.saved = now;
        }
        is_due
    }

    /// The ticks to run, if a beat has come.
    pub fn beat(&mut self, speed: f64, now: Instant) -> Option<u64> {
        if now < self.next_beat {
            return None;
        }
        self.next_beat = if now - self.next_beat > GRACE { now } else { self.next_beat } + BEAT;
        self.beats_since_frame += 1;
        let ticks = (self.owed + speed).floor();
        self.owed += speed - ticks;
        Some(ticks as u64)
    }

    /// Notes the ticks that a beat ran, and once a second judges the pace.
    pub fn ran(&mut self, ticks: u64, speed: f64, now: Instant) {
        self.window.1 += ticks;
        let seconds = (now - self.window.0).as_secs_f64();
        if seconds >= 1.0 {
            let short = (self.window.1 + 2) as f64 / seconds < 0.9 * speed * f64::from(TICKS_PER_SECOND);
            self.slowed = short.then(|| (self.window.1.max(1) as f64 / seconds * 10.0).round() / 10.0);
            // A tick that takes seconds is measured over all of them.
            if self.window.1 > 0 {
                self.window = (now, 0);
            }
        }
    }

    /// Lets time pass without owing ticks for it.
    pub fn pause(&mut self, now: Instant) {
        self.next_beat = now + BEAT;
        self.window = (now, 0);
        self.slowed = None;
    }

    pub fn frame_interval(&self) -> Duration {
        BEAT * FRAME_BEATS[self.gear]
    }

    /// Counting beats keeps frames evenly spaced in ticks. Time takes over when beats are long or paused.
    pub fn frame_is_due(&self, now: Instant) -> bool {
        let waited = now - self.last_frame;
        let counted = self.beats_since_frame >= FRAME_BEATS[self.gear] && waited >= self.frame_interval() / 2;
        counted || waited >= self.frame_interval() + BEAT
    }

    /// Notes a frame, and how long the one before took to reach the last viewer who was ready for it.
    pub fn framed(&mut self, fan_out: Duration, now: Instant) {
        self.beats_since_frame = 0;
        self.last_frame = now;
        self.streak = if fan_out > self.frame_interval() * 9 / 10 {
            self.streak.min(0) - 1
        } else if fan_out < BEAT * FRAME_BEATS[self.gear.saturating_sub(1)] * 2 / 3 {
            self.streak.max(0) + 1
        } else {
            0
        };
        if [-LATE_FRAMES, QUICK_FRAMES].contains(&self.streak) {
            let gear = if self.streak < 0 { self.gear + 1 } else { self.gear.saturating_sub(1) };
            self.gear = gear.min(FRAME_BEATS.len() - 1);
            self.streak = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ticks and frames of `seconds`, with the clock asked every millisecond.
    fn run(clock: &mut Clock, start: Instant, seconds: u64, speed: f64, fan_out: Duration) -> (u64, u64) {
        let mut ticks = 0;
        let mut frames = 0;
        for now in (0..seconds * 1_000).map(|ms| start + Duration::from_millis(ms)) {
            ticks += clock.beat(speed, now).unwrap_or(0);
            if clock.frame_is_due(now) {
                clock.framed(fan_out, now);
                frames += 1;
            }
        }
        (ticks, frames)
    }

    #[test]
    fn it_ticks_sixty_times_and_streams_twenty_frames_a_second() {
        let start = Instant::now();
        assert_eq!(run(&mut Clock::new(start), start, 10, 1.0, Duration::ZERO), (600, 200));
        assert_eq!(run(&mut Clock::new(start), start, 10, 0.25, Duration::ZERO).0, 150);
        assert_eq!(run(&mut Clock::new(start), start, 10, 4.0, Duration::ZERO), (2_400, 200));
    }

    #[test]
    fn it_does_not_catch_up_after_sleeping() {
        let start = Instant::now();
        assert_eq!(run(&mut Clock::new(start), start + Duration::from_secs(3_600), 1, 1.0, Duration::ZERO).0, 60);
    }

    #[test]
    fn a_crowd_lowers_the_frame_rate_to_five_at_least_and_the_ticks_hold() {
        let start = Instant::now();
        let slow = Duration::from_secs(1);
        let mut clock = Clock::new(start);
        run(&mut clock, start, 2, 1.0, slow);
        assert_eq!(run(&mut clock, start + 2 * slow, 10, 1.0, slow), (600, 50));
        run(&mut clock, start + 12 * slow, 20, 1.0, Duration::ZERO);
        assert_eq!(clock.frame_interval(), 3 * BEAT);
    }
}
