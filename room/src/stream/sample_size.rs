//! How many boids of a huge world one viewer's link can take in a frame.

use flockd_protocol::frame::Channel;
use flockd_protocol::message::WINDOW;

use super::tiles::Tiles;

/// Boids in a frame: the fewest, the first (under 2 Mbit/s), and the most.
const FEWEST: usize = 500;
const FIRST: usize = 10_000;
const MOST: usize = 40_000;
/// A boid takes about ten times the bytes in a keyframe. So a view that has just moved gets this much of a sample.
const PREVIEW: usize = 4;
/// The frames for which it does, since it will likely move on.
const PREVIEWS: u8 = 5;

#[derive(Clone, Copy)]
pub struct SampleSize {
    boids: usize,
    /// The frame after which it may change again.
    settled: u64,
    /// Frames still to come as a preview.
    previews: u8,
}

pub(super) fn is_lagging(behind: u64) -> bool {
    behind >= WINDOW - 2
}

pub(super) fn keeps_up(behind: u64) -> bool {
    behind <= WINDOW / 2
}

impl Default for SampleSize {
    fn default() -> Self {
        Self::new()
    }
}

impl SampleSize {
    pub fn new() -> Self {
        Self { boids: FIRST, settled: 0, previews: 0 }
    }

    /// Halves when the viewer is almost a window `behind`, and grows slowly while it keeps up with the `held` channels.
    /// After halving it waits until the frames that were on their way have been `acked`.
    pub fn adapt(&mut self, sent: u64, acked: u64, behind: u64, held: &[Channel]) {
        if acked < self.settled {
            return;
        }
        // Keeping up with a few boids says nothing about many.
        let is_tried = self.boids < FIRST || self.previews == 0 && held.iter().any(|it| it.thinning > 0);
        if is_lagging(behind) {
            self.boids = (self.boids / 2).max(FEWEST);
            self.settled = sent + if sent > acked { WINDOW } else { 1 };
        } else if keeps_up(behind) && is_tried {
            self.boids = (self.boids + self.boids / 200 + 5).min(MOST);
        }
    }

    /// Goes back to the size of a first frame if it was less, and tells whether it was. A paused world sends no frames
    /// by which it could grow, and its link is idle.
    pub fn recover(&mut self, behind: u64) -> bool {
        let recovers = keeps_up(behind) && self.boids < FIRST;
        if recovers {
            self.boids = FIRST;
        }
        recovers
    }

    /// The channels of the next frame. If the world is `paused`, no later frame will fill a preview in.
    pub fn choose(&mut self, tiles: &Tiles, area: [f64; 4], held: &[Channel], paused: bool) -> Vec<Channel> {
        let full = tiles.choose(area, self.boids, held);
        let unseen =
            full.iter().filter(|new| !held.iter().any(|old| (old.species, old.part) == (new.species, new.part)));
        self.previews = match unseen.map(|&channel| tiles.count(channel)).sum::<usize>() {
            _ if paused || held.is_empty() => 0,
            boids if boids > self.boids / PREVIEW => PREVIEWS,
            _ => self.previews.saturating_sub(1),
        };
        if self.previews == 0 { full } else { tiles.choose(area, self.boids / PREVIEW, held) }
    }
}

#[cfg(test)]
mod tests {
    use flockd_scenario::Scenario;
    use flockd_sim::World;

    use super::*;
    use crate::stream::source::Source;

    const SPOT: [f64; 4] = [100.0, 100.0, 200.0, 200.0];
    const ALL: [f64; 4] = [0.0, 0.0, 2_000.0, 2_000.0];

    /// The boids in each frame, for a viewer of 64,000 who looks at these areas and acks at once.
    fn frames(areas: impl IntoIterator<Item = [f64; 4]>, paused: bool) -> Vec<usize> {
        let scenario = Scenario::built_in("benchmark").unwrap().set("species.birds.count", 64_000.into()).unwrap();
        let tiles = Tiles::new(&Source::World(World::new(scenario, 1).into()));
        let mut sample_size = SampleSize::new();
        let mut held = Vec::new();
        let frame = |(area, sent)| {
            sample_size.adapt(sent, sent, 0, &held);
            held = sample_size.choose(&tiles, area, &held, paused);
            held.iter().map(|&channel| tiles.count(channel)).sum::<usize>()
        };
        areas.into_iter().zip(0..).map(frame).collect()
    }

    fn thousands(frames: &[usize]) -> Vec<usize> {
        frames.iter().map(|boids| (boids + 500) / 1_000).collect()
    }

    #[test]
    fn a_new_view_comes_as_a_preview_first_unless_the_world_is_paused() {
        let areas = [SPOT; 300].into_iter().chain([ALL; 7]);
        assert_eq!(thousands(&frames(areas.clone(), false)[300..]), [2, 2, 2, 2, 2, 8, 8]);
        assert_eq!(thousands(&frames(areas, true)[300..]), [8; 7]);
    }

    #[test]
    fn the_sample_grows_while_the_link_keeps_up_with_it() {
        let frames = thousands(&frames([ALL; 200], false));
        assert!(frames.is_sorted() && (frames[0], frames[199]) == (8, 16), "{frames:?}");
    }

    #[test]
    fn a_full_window_halves_the_sample_once() {
        let mut sample_size = SampleSize::new();
        (0..3).for_each(|acked| sample_size.adapt(acked + WINDOW - 1, acked, WINDOW - 1, &[]));
        assert_eq!(sample_size.boids, FIRST / 2);
    }
}
