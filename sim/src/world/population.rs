//! Boids coming into the world and leaving it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use flockd_scenario::Species;
use flockd_scenario::columns::Column;

use super::flock::{NewBoid, RowValues};
use super::state::{Visit, World};
use super::variables::UNSTARTED;
use crate::index::particles::Particle;
use crate::math::random::Purpose;

/// Points that are drawn for a boid, until one is outside every obstacle.
const ATTEMPTS: u32 = 32;

/// Where a boid appears, if its species has no `start_area`.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    /// In its species' starting disc, if there is one.
    Start,
    Anywhere,
}

impl World {
    /// The column values of the boid with the next id, which takes after the `parent` in that slot if it has one.
    pub(crate) fn inherited(&self, species: usize, parent: Option<usize>) -> RowValues {
        let compiled = &self.model.species[species];
        let mut values = RowValues::default();
        for (index, column) in compiled.columns.iter().enumerate() {
            values[index] = match (column, parent.map(|slot| self.flocks[species].columns[index][slot])) {
                (Column::Trait(_), Some(parents)) => {
                    let draw = self.rng().draws(Purpose::Mutation, index as u32).uniform(self.next_boid);
                    let inherited = &compiled.traits[index];
                    inherited.within_range(parents + (2.0 * draw - 1.0) * inherited.mutation)
                }
                (_, Some(parents)) if column.info().inherited => parents,
                _ => self.initial_value(species, index, self.next_boid),
            };
        }
        values
    }

    /// What a boid with no parent starts with in one of its species' columns.
    pub(crate) fn initial_value(&self, species: usize, column: usize, id: u32) -> f32 {
        let compiled = &self.model.species[species];
        let draw = |[low, high]: [f32; 2], purpose, nth: usize| {
            low + (high - low) * self.rng().draws(purpose, nth as u32).uniform(id)
        };
        match (&compiled.columns[column], &compiled.feeding) {
            (Column::Trait(_), _) => {
                let drawn = &compiled.traits[column];
                drawn.within_range(draw(drawn.start, Purpose::Trait, column))
            }
            (Column::Variable(_), _) => UNSTARTED,
            (Column::Energy, Some(feeding)) => draw(feeding.start, Purpose::Energy, 0),
            (other, _) => other.info().blank,
        }
    }

    /// The columns of the boid with the next id: the traits that are `given`, and drawn ones.
    pub(crate) fn with_traits(&self, species: usize, given: &BTreeMap<String, f64>) -> RowValues {
        let mut columns = self.inherited(species, None);
        for (value, it) in columns.iter_mut().zip(&self.model.species[species].traits) {
            *value = given.get(&it.name).map_or(*value, |&given| it.within_range(given as f32));
        }
        columns
    }

    /// The point that is drawn for a boid at one attempt.
    pub(crate) fn drawn_position(&self, written: &Species, site: Site, id: u32, attempt: u32) -> [f32; 2] {
        let (rng, space) = (self.rng(), self.model.space);
        let draws = |nth: usize| rng.draws(Purpose::Position, 2 * attempt + nth as u32);
        space.inside(match (written.start_area, written.start_radius.filter(|_| site == Site::Start)) {
            (None, None) => [0, 1].map(|axis| draws(axis).uniform(id) * space.size[axis]),
            (Some(area), _) => {
                [0, 1].map(|axis| area[axis] as f32 + draws(axis).uniform(id) * (area[axis + 2] - area[axis]) as f32)
            }
            (None, Some(radius)) => {
                let (way, far) = (draws(0).direction(id), draws(1).uniform(id).sqrt());
                [0, 1].map(|axis| space.size[axis] / 2.0 + way[axis] * far * radius as f32)
            }
        })
    }

    /// A boid with the next id, at the coordinates that are `given` and for the others at random ones.
    pub(crate) fn new_boid(
        &mut self,
        species: usize,
        site: Site,
        given: [Option<f32>; 2],
        columns: RowValues,
    ) -> NewBoid {
        let id = self.next_boid;
        let rng = self.rng();
        self.next_boid += 1;
        let compiled = &self.model.species[species];
        let written = &self.scenario.species[&compiled.name];
        let drawn = |attempt| {
            let drawn = self.drawn_position(written, site, id, attempt);
            [0, 1].map(|axis| given[axis].unwrap_or(drawn[axis]))
        };
        let position = match self.arithmetic.starts_clear && !self.obstacles.is_empty() && given.contains(&None) {
            true => self.solids().first_clear(drawn(0), (1..ATTEMPTS).map(drawn)),
            false => drawn(0),
        };
        let draw = |purpose, nth: usize| rng.draws(purpose, nth as u32).uniform(id);
        let [vx, vy] = [0, 1].map(|axis| (2.0 * draw(Purpose::Velocity, axis) - 1.0) * written.start_speed as f32);
        let speed = (vx * vx + vy * vy).sqrt();
        let own_limit = compiled.max_speed.column.map(|column| columns[column]).filter(|limit| !limit.is_nan());
        let max_speed = own_limit.unwrap_or(compiled.max_speed.most);
        let min_speed = compiled.min_speed.min(max_speed);
        let velocity = if speed > 1e-15 {
            [vx, vy].map(|v| v * (speed.clamp(min_speed, max_speed) / speed))
        } else {
            rng.draws(Purpose::Heading, 0).direction(id).map(|way| way * min_speed)
        };
        NewBoid { particle: Particle { id, position, velocity: velocity.map(|v| v + 0.0) }, columns }
    }

    /// Fills a species that is new: its placed boids, then random ones.
    pub(crate) fn populate(&mut self, species: usize, written: &Species) {
        self.flocks[species].added = 0;
        for placed in written.boids.iter() {
            let drawn = self.model.space.inside([placed.x as f32, placed.y as f32]);
            let mut columns = self.with_traits(species, &placed.traits);
            for (name, value) in &placed.variables {
                if let Ok((column, value)) = self.variable_value(species, name, value) {
                    columns[column] = value;
                }
            }
            let mut boid = self.new_boid(species, Site::Start, drawn.map(Some), columns);
            boid.particle.velocity = [placed.vx as f32, placed.vy as f32];
            if let (Some(energy), Some(column)) = (placed.energy, self.model.species[species].energy) {
                boid.columns[column] = energy as f32;
            }
            self.flocks[species].push(&boid);
        }
        self.resize(species, written.population() as usize);
    }

    /// Brings a species to `count` boids in all. The newest of those that its `count` is of go first.
    pub(crate) fn resize(&mut self, species: usize, count: usize) {
        while self.flocks[species].len() < count {
            let boid = self.new_boid(species, Site::Start, [None; 2], self.inherited(species, None));
            self.flocks[species].push(&boid);
        }
        let excess = self.flocks[species].len() - count;
        if excess > 0 {
            let ids = &self.flocks[species].boids.id;
            let mut slots =
                Vec::from_iter((0..ids.len() as u32).filter(|&slot| !self.is_uncounted(species, slot as usize)));
            if slots.len() > excess {
                slots.select_nth_unstable_by_key(excess, |&slot| Reverse(ids[slot as usize]));
                slots.truncate(excess);
                slots.sort_unstable();
            }
            self.flocks[species].remove(&slots);
        }
    }

    /// Whether a boid is a player's, and so comes on top of its species' `count`.
    pub(crate) fn is_uncounted(&self, species: usize, slot: usize) -> bool {
        self.arithmetic.spares_players
            && self.owner_at(species, slot).is_some_and(|id| self.game.place_of(id).is_some())
    }

    /// How many of a species' boids come on top of its `count`.
    pub(crate) fn uncounted(&self, species: usize) -> usize {
        let slots = if self.game.players.is_empty() { 0 } else { self.flocks[species].len() };
        (0..slots).filter(|&slot| self.is_uncounted(species, slot)).count()
    }

    /// Removes the boids in these slots, which rise.
    pub(crate) fn remove_boids(&mut self, species: usize, slots: &[u32]) {
        if !self.visits.is_empty() {
            slots.iter().for_each(|&slot| self.transfer_visit(self.flocks[species].boids.id[slot as usize], None));
        }
        self.flocks[species].remove(slots);
    }

    /// The most boids that it may come to by breeding, and as players come back.
    pub(crate) fn most_by_breeding(&self) -> usize {
        let bred = self.flocks.iter().zip(&self.model.species).map(|(flock, species)| species.most(flock.len()));
        bred.sum::<usize>() + self.boids_to_come_back()
    }

    /// Whether every id has been used, so that no more boids are born or respawn.
    pub fn is_out_of_ids(&self) -> bool {
        self.next_boid == u32::MAX
    }

    /// For each boid that a guest spawned, the tick at which it will leave, if it will.
    pub fn visitors(&self) -> impl ExactSizeIterator<Item = Option<u64>> {
        self.visits.iter().map(|visit| Some(visit.until).filter(|&until| until < u64::MAX))
    }

    /// Whether a guest spawned this boid.
    pub fn is_visitor(&self, id: u32) -> bool {
        self.visits.binary_search_by_key(&id, |visit| visit.id).is_ok()
    }

    /// Removes the visitors whose time is up.
    pub(crate) fn end_visits(&mut self) {
        self.expire_visitors(self.tick);
    }

    /// Removes the visitors that were to leave by `tick`.
    pub(crate) fn expire_visitors(&mut self, tick: u64) {
        if self.visits.iter().any(|visit| visit.until <= tick) {
            let visits = &self.visits;
            let leaves =
                |id| visits.binary_search_by_key(&id, |visit| visit.id).is_ok_and(|at| visits[at].until <= tick);
            self.flocks.iter_mut().for_each(|flock| flock.retain(|id| !leaves(id)));
            self.visits.retain(|visit| visit.until > tick);
        }
    }

    /// Ends a boid's visit, if it was on one. The boid that respawns in its place stays out the rest.
    pub(crate) fn transfer_visit(&mut self, id: u32, successor: Option<u32>) {
        if let Ok(at) = self.visits.binary_search_by_key(&id, |visit| visit.id) {
            let until = self.visits.remove(at).until;
            self.visits.extend(successor.map(|id| Visit { id, until }));
        }
    }

    /// Forgets the visits of boids that are gone.
    pub(crate) fn prune_visits(&mut self) {
        if !self.visits.is_empty() {
            let all = self.flocks.iter().flat_map(|flock| &flock.boids.id);
            let mut kept: Vec<_> =
                all.filter_map(|id| self.visits.binary_search_by_key(id, |visit| visit.id).ok()).collect();
            kept.sort_unstable();
            self.visits = kept.into_iter().map(|at| self.visits[at]).collect();
        }
    }
}
