//! How many boids of a huge world one viewer's link can take in a frame.

use flockd_protocol::frame::Channel;
use flockd_protocol::message::WINDOW;

use super::tiles::Atlas;

/// Boids in a frame: the fewest, the first (under 2 Mbit/s), and the most.
const BOIDS: [usize; 3] = [500, 10_000, 40_000];
/// A boid takes about ten times the bytes in a keyframe. So a view that has just moved gets this much of a sample.
const GLIMPSE: usize = 4;
/// The frames for which it does, since it will likely move on.
const GLIMPSES: u8 = 5;

#[derive(Clone, Copy)]
pub struct Allowance {
    boids: usize,
    /// The frame after which it may change again.
    settled: u64,
    /// Frames still to come as a glimpse.
    glimpses: u8,
}

impl Allowance {
    pub fn new() -> Self {
        Self { boids: BOIDS[1], settled: 0, glimpses: 0 }
    }

    /// Halves when the window is all but full, and grows slowly while the link keeps up with the `held` channels.
    pub fn adapt(&mut self, sent: u64, acked: u64, held: &[Channel]) {
        if acked < self.settled {
            return;
        }
        // Keeping up with a few boids says nothing about many.
        let is_tried = self.boids < BOIDS[1] || self.glimpses == 0 && held.iter().any(|it| it.thinning > 0);
        if sent - acked >= WINDOW - 2 {
            (self.boids, self.settled) = ((self.boids / 2).max(BOIDS[0]), sent + WINDOW);
        } else if sent - acked <= WINDOW / 2 && is_tried {
            self.boids = (self.boids + self.boids / 200 + 5).min(BOIDS[2]);
        }
    }

    /// The channels of the next frame. If the world is `still`, no later frame will fill a glimpse in.
    pub fn choose(&mut self, atlas: &Atlas, area: [f64; 4], held: &[Channel], still: bool) -> Vec<Channel> {
        let full = atlas.choose(area, self.boids, held);
        let unseen =
            full.iter().filter(|new| !held.iter().any(|old| (old.species, old.part) == (new.species, new.part)));
        self.glimpses = match unseen.map(|&channel| atlas.count(channel)).sum::<usize>() {
            _ if still || held.is_empty() => 0,
            boids if boids > self.boids / GLIMPSE => GLIMPSES,
            _ => self.glimpses.saturating_sub(1),
        };
        if self.glimpses == 0 { full } else { atlas.choose(area, self.boids / GLIMPSE, held) }
    }
}

#[cfg(test)]
mod tests {
    use flockd_protocol::Scenario;
    use flockd_sim::World;

    use super::*;
    use crate::feed::Source;

    const SPOT: [f64; 4] = [100.0, 100.0, 200.0, 200.0];
    const ALL: [f64; 4] = [0.0, 0.0, 2_000.0, 2_000.0];

    /// The boids in each frame, for a viewer of 64,000 who looks at these areas and acks at once.
    fn frames(areas: impl IntoIterator<Item = [f64; 4]>, still: bool) -> Vec<usize> {
        let scenario = Scenario::built_in("benchmark").unwrap().set("species.birds.count", 64_000.into()).unwrap();
        let atlas = Atlas::new(&Source::World(World::new(scenario, 1).into()));
        let (mut allowance, mut held) = (Allowance::new(), Vec::new());
        let frame = |(area, sent)| {
            allowance.adapt(sent, sent, &held);
            held = allowance.choose(&atlas, area, &held, still);
            held.iter().map(|&channel| atlas.count(channel)).sum::<usize>()
        };
        areas.into_iter().zip(0..).map(frame).collect()
    }

    fn thousands(frames: &[usize]) -> Vec<usize> {
        frames.iter().map(|boids| (boids + 500) / 1_000).collect()
    }

    #[test]
    fn a_new_view_comes_as_a_glimpse_first_unless_the_world_stands() {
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
    fn a_full_window_halves_the_allowance_once() {
        let mut allowance = Allowance::new();
        (0..3).for_each(|acked| allowance.adapt(acked + WINDOW - 1, acked, &[]));
        assert_eq!(allowance.boids, BOIDS[1] / 2);
    }
}
