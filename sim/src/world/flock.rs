//! The boids of one species, as a world stores them.

use flockd_scenario::columns::Column;
use flockd_scenario::limits;

use crate::index::particles::{Particle, Particles};

/// The `rule` of a boid that followed none.
pub const NO_RULE: u8 = u8::MAX;
/// That of one that followed the first of its player's rules. The others come next, and then one for none of them.
pub const PLAYERS_RULE: u8 = 128;

/// One boid's value in each of its species' columns, and then zeros.
pub type RowValues = [f32; limits::TRAITS + limits::VARIABLES + Column::FIXED.len()];

/// A boid that is about to join a flock.
#[derive(Clone, Copy)]
pub struct NewBoid {
    pub particle: Particle,
    pub columns: RowValues,
}

/// The boids of one species, in the order that the last tick left them. That order decides the order of sums, so it
/// is part of the state.
#[derive(Clone, Default)]
pub struct Flock {
    pub boids: Particles,
    /// One for each of the species' columns, such as energy and traits.
    pub columns: Vec<Vec<f32>>,
    /// Whether any of its boids has ever had a goal or an owner. From then on it has columns for those.
    pub steerable: bool,
    /// The boids that commands have added, less those that they have removed, since its `count` was last set. Visitors
    /// and players' boids are not among them.
    pub added: i32,
    /// Whether some of its boids may have variables that have yet to start. None has between commands or ticks.
    pub has_newcomers: bool,
    pub rule: Vec<u8>,
    pub bites: u64,
    pub catches: u64,
    pub births: u64,
    pub deaths: u64,
    pub caught: u64,
}

impl Flock {
    /// No boids, with this many columns.
    pub fn new(columns: usize) -> Self {
        Self { columns: vec![Vec::new(); columns], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.boids.len()
    }

    pub fn push(&mut self, boid: &NewBoid) {
        self.boids.push(boid.particle);
        self.columns.iter_mut().zip(boid.columns).for_each(|(column, value)| column.push(value));
        self.rule.push(NO_RULE);
        self.has_newcomers = true;
    }

    /// Puts a new boid in another's slot.
    pub fn replace(&mut self, at: usize, boid: &NewBoid) {
        self.boids.set(at, boid.particle);
        self.columns.iter_mut().zip(boid.columns).for_each(|(column, value)| column[at] = value);
        self.rule[at] = NO_RULE;
        self.has_newcomers = true;
    }

    pub fn find(&self, id: u32) -> Option<usize> {
        self.boids.id.iter().position(|&other| other == id)
    }

    /// Keeps the boids whose ids pass, in their order.
    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        let others = self.boids.id.iter().zip(0..).filter(|(id, _)| !keep(**id));
        self.remove(&Vec::from_iter(others.map(|(_, slot)| slot)));
    }

    /// Removes the boids in these slots, which rise. The others keep their order.
    pub fn remove(&mut self, slots: &[u32]) {
        close_gaps(&mut self.boids.id, slots);
        close_gaps(&mut self.rule, slots);
        self.boids.floats_mut().into_iter().chain(&mut self.columns).for_each(|column| close_gaps(column, slots));
    }
}

fn close_gaps<T: Copy>(column: &mut Vec<T>, slots: &[u32]) {
    for (removed, &slot) in slots.iter().enumerate() {
        let end = slots.get(removed + 1).map_or(column.len(), |&next| next as usize);
        column.copy_within(slot as usize + 1..end, slot as usize - removed);
    }
    column.truncate(column.len() - slots.len());
}
