//! Boids coming into the world and leaving it.

use flockd_protocol::scenario::Species;

use super::{Visit, World};
use crate::chance::Purpose;
use crate::columns::Row;

impl World {
    /// A boid with the next id: anywhere, or with `at_start` in its species' starting disc if it has one.
    pub(crate) fn newborn(&mut self, species: usize, at_start: bool) -> Row {
        let (id, chance) = (self.next_boid, self.chance());
        self.next_boid += 1;
        let (kind, space) = (&self.model.kinds[species], self.model.space);
        let written = &self.scenario.species[&kind.name];
        let draw = |purpose, nth: usize| chance.draws(purpose, nth as u32).uniform(id);
        let spot = match written.start_radius.filter(|_| at_start) {
            None => [0, 1].map(|axis| draw(Purpose::Place, axis) * space.size[axis]),
            Some(radius) => {
                let (way, far) = (chance.draws(Purpose::Place, 0).direction(id), draw(Purpose::Place, 1).sqrt());
                [0, 1].map(|axis| space.size[axis] / 2.0 + way[axis] * far * radius as f32)
            }
        };
        let [vx, vy] = [0, 1].map(|axis| (2.0 * draw(Purpose::Velocity, axis) - 1.0) * written.start_speed as f32);
        let speed = (vx * vx + vy * vy).sqrt();
        let velocity = if speed > 1e-15 {
            [vx, vy].map(|v| v * (speed.clamp(kind.min_speed, kind.max_speed) / speed))
        } else {
            chance.draws(Purpose::Heading, 0).direction(id).map(|way| way * kind.min_speed)
        };
        Row {
            id,
            position: space.inside(spot),
            velocity: velocity.map(|v| v + 0.0),
            level: self.first_hunger(written, id),
        }
    }

    pub(super) fn first_hunger(&self, written: &Species, id: u32) -> f32 {
        let Some([low, high]) = written.feeding.as_ref().map(|feeding| feeding.start.map(|end| end as f32)) else {
            return 0.0;
        };
        low + (high - low) * self.chance().draws(Purpose::Hunger, 0).uniform(id)
    }

    /// Fills a species that is new: its placed boids, then random ones.
    pub(super) fn populate(&mut self, species: usize, written: &Species) {
        for placed in &written.boids {
            let mut boid = self.newborn(species, true);
            boid.position = self.model.space.inside([placed.x as f32, placed.y as f32]);
            boid.velocity = [placed.vx as f32, placed.vy as f32];
            if let (Some(hunger), Some(_)) = (placed.hunger, &written.feeding) {
                boid.level = hunger as f32;
            }
            self.flocks[species].push(boid);
        }
        self.resize(species, written.population() as usize);
    }

    /// Brings a species to `count` boids. The newest go first.
    pub(super) fn resize(&mut self, species: usize, count: usize) {
        while self.flocks[species].len() < count {
            let boid = self.newborn(species, true);
            self.flocks[species].push(boid);
        }
        if self.flocks[species].len() > count {
            let first_to_go = *self.flocks[species].boids.id.clone().select_nth_unstable(count).1;
            self.flocks[species].retain(|id| id < first_to_go);
        }
    }

    /// For each boid that a guest spawned, the tick at which it will leave, if it will.
    pub fn visitors(&self) -> impl ExactSizeIterator<Item = Option<u64>> {
        self.visits.iter().map(|visit| Some(visit.until).filter(|&until| until < u64::MAX))
    }

    /// Removes the visitors whose time is up.
    pub(crate) fn end_visits(&mut self) {
        self.send_away(self.tick);
    }

    /// Removes the visitors that were to leave by `tick`.
    pub(super) fn send_away(&mut self, tick: u64) {
        if self.visits.iter().any(|visit| visit.until <= tick) {
            let visits = &self.visits;
            let leaves =
                |id| visits.binary_search_by_key(&id, |visit| visit.id).is_ok_and(|at| visits[at].until <= tick);
            self.flocks.iter_mut().for_each(|flock| flock.retain(|id| !leaves(id)));
            self.visits.retain(|visit| visit.until > tick);
        }
    }

    /// Ends a boid's visit, if it was on one. The boid that respawns in its place stays out the rest.
    pub(crate) fn pass_on_visit(&mut self, id: u32, successor: Option<u32>) {
        if let Ok(at) = self.visits.binary_search_by_key(&id, |visit| visit.id) {
            let until = self.visits.remove(at).until;
            self.visits.extend(successor.map(|id| Visit { id, until }));
        }
    }

    /// Forgets the visits of boids that are gone.
    pub(super) fn tidy_visits(&mut self) {
        if !self.visits.is_empty() {
            let all = self.flocks.iter().flat_map(|flock| &flock.boids.id);
            let mut kept: Vec<_> =
                all.filter_map(|id| self.visits.binary_search_by_key(id, |visit| visit.id).ok()).collect();
            kept.sort_unstable();
            self.visits = kept.into_iter().map(|at| self.visits[at]).collect();
        }
    }
}
