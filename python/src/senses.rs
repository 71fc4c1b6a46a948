//! What a learning agent observes, and where its action sends it. `docs/python.md` lists the features.
//!
//! A boid in a live room gets both from this same code, so a policy meets there what it was trained on.

use flockd_protocol::state::GrassCells;
use flockd_scenario::columns::Column;
use flockd_scenario::{Scenario, Species};
use flockd_sim::World;
use pyo3::prelude::*;

const OWN: [&str; 6] = ["x", "y", "vx", "vy", "energy", "resting"];
const OF_BOID: [&str; 5] = ["seen", "dx", "dy", "vx", "vy"];
const OBJECTS: [&str; 4] = ["food", "obstacle", "wall", "grass"];
const OF_OBJECT: [&str; 3] = ["seen", "dx", "dy"];
/// A whole direction puts the goal at least this many ticks of flight away, which is beyond where most boids slow down.
const AHEAD: u64 = 60;

/// A boid's species, and its index in that species.
pub type Location = (usize, usize);

/// How much an agent notices.
#[derive(Clone, Copy, FromPyObject)]
pub struct Senses(
    /// The nearest boids of each species.
    pub usize,
    /// How far: a quarter of the world's longer side if it is left out.
    pub Option<f32>,
);

impl Senses {
    /// The name of each number in an observation: those of the game's `observe`, or else the usual ones.
    pub fn features(self, world: &World) -> Vec<String> {
        if !world.observed().is_empty() {
            return world.observed().into();
        }
        let species = world.scenario().species.keys();
        let boids = species.flat_map(|name| (0..self.0).map(move |nth| format!("{name}.{nth}")));
        let boids = boids.flat_map(|boid| OF_BOID.map(|part| format!("{boid}.{part}")));
        let objects = OBJECTS.into_iter().flat_map(|object| OF_OBJECT.map(|part| format!("{object}.{part}")));
        OWN.map(String::from).into_iter().chain(boids).chain(objects).collect()
    }

    fn size(self, world: &World) -> usize {
        match world.observed().len() {
            0 => OWN.len() + world.scenario().species.len() * self.0 * OF_BOID.len() + OBJECTS.len() * OF_OBJECT.len(),
            written => written,
        }
    }

    /// Fills in `observations` that are all zeros. Each agent has its row of those, and its location.
    pub fn observe(self, world: &mut World, agents: &mut [(usize, Location)], observations: &mut [f32]) {
        if world.observed().is_empty() {
            return View::of(world, self).observe(agents, observations);
        }
        let size = self.size(world);
        agents.sort_unstable_by_key(|&(_, location)| location);
        world.observe(|location, values| {
            if let Ok(nth) = agents.binary_search_by_key(&location, |&(_, location)| location) {
                observations[agents[nth].0 * size..].iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
            }
        });
    }

    /// The ids of a player's boids, rising, and their observations.
    pub fn of_player(self, world: &mut World, player: u32) -> (Vec<u32>, Vec<f32>) {
        let mut boids = Vec::from_iter(owned(world).filter(|(owner, ..)| *owner == player));
        boids.sort_unstable();
        let mut observations = vec![0.0; self.size(world) * boids.len()];
        let mut agents = Vec::from_iter(boids.iter().map(|&(.., location)| location).enumerate());
        self.observe(world, &mut agents, &mut observations);
        (boids.into_iter().map(|(_, id, _)| id).collect(), observations)
    }
}

/// Each boid that has an owner: that owner, its id and its location.
pub fn owned(world: &World) -> impl Iterator<Item = (u32, u32, Location)> {
    (0..world.scenario().species.len()).flat_map(move |species| {
        let owners = world.owners(species).unwrap_or_default().iter().enumerate().filter(|(_, owner)| **owner != 0.0);
        owners.map(move |(at, &owner)| (owner as u32, world.boid(species, at).id, (species, at)))
    })
}

/// The location of a boid that has an owner.
pub fn find(world: &World, id: u32) -> Option<Location> {
    owned(world).find(|(_, other, _)| *other == id).map(|(.., location)| location)
}

fn written(world: &World, species: usize) -> &Species {
    world.scenario().species.values().nth(species).expect("it has a flock")
}

/// The goal of a boid that is to fly in a direction for `ticks`. A direction longer than 1 counts as 1.
pub fn goal_of(world: &World, (species, at): Location, [x, y]: [f32; 2], ticks: u64) -> [f32; 2] {
    let terrain = &world.scenario().world;
    // In a world that wraps, a goal over halfway around would lie behind.
    let reach =
        (written(world, species).max_speed * ticks.max(AHEAD) as f64).min(0.45 * terrain.width.min(terrain.height));
    let [x, y] = [f64::from(x), f64::from(y)];
    let scale = reach / (x * x + y * y).sqrt().max(1.0);
    let from = world.boid(species, at).position;
    world.inside([from[0] + (x * scale) as f32, from[1] + (y * scale) as f32])
}

/// What the usual features of all agents of a world share at one tick.
struct View<'a> {
    world: &'a World,
    senses: Senses,
    radius: f32,
    /// For each species, 1 over its top speed and 1 over the energy at which it is full.
    scales: Vec<[f32; 2]>,
    /// The middle of each straight piece of wall, and the way from there to an end.
    walls: Vec<[[f32; 2]; 2]>,
}

fn square([x, y]: [f32; 2]) -> f32 {
    x * x + y * y
}

impl<'a> View<'a> {
    fn of(world: &'a World, senses: Senses) -> Self {
        let Scenario { world: terrain, species, .. } = &**world.scenario();
        let per = |most: f64| 1.0 / (most as f32).max(1e-6);
        let scales = |it: &Species| [per(it.max_speed), it.feeding.as_ref().map_or(0.0, |feeding| per(feeding.full))];
        let halves =
            |ends: &[[f32; 2]]| [1.0, -1.0].map(|sign| [0, 1].map(|at| (ends[1][at] + sign * ends[0][at]) / 2.0));
        let mut walls = Vec::new();
        world.walls().for_each(|wall| walls.extend(wall.points.windows(2).map(halves)));
        let radius = senses.1.unwrap_or(terrain.width.max(terrain.height) as f32 / 4.0);
        Self { world, senses, radius, scales: species.values().map(scales).collect(), walls }
    }

    fn observe(&self, agents: &[(usize, Location)], observations: &mut [f32]) {
        let Self { world, senses, radius, .. } = *self;
        let size = senses.size(world);
        let terrain = &world.scenario().world;
        let boids = Vec::from_iter(agents.iter().map(|&(_, (species, at))| world.boid(species, at)));
        let mut found = vec![0; agents.len() * senses.0];
        for (species, &[per_speed, _]) in self.scales.iter().enumerate() {
            let (_, [x, y, vx, vy]) = world.motion(species);
            world.nearest_to(&boids, species, radius, &mut found);
            for ((&(row, _), boid), found) in agents.iter().zip(&boids).zip(found.chunks(senses.0.max(1))) {
                let entries = &mut observations[row * size + OWN.len() + species * senses.0 * OF_BOID.len()..];
                let found = found.iter().take_while(|&&at| at != u32::MAX).map(|&at| at as usize);
                for (entry, at) in entries.as_chunks_mut().0.iter_mut().zip(found) {
                    let [dx, dy] = world.offset(boid.position, [x[at], y[at]]);
                    *entry = [1.0, dx / radius, dy / radius, vx[at] * per_speed, vy[at] * per_speed];
                }
            }
        }
        for (&(row, (species, at)), boid) in agents.iter().zip(&boids) {
            let observation = &mut observations[row * size..][..size];
            let [per_speed, per_energy] = self.scales[species];
            observation[..OWN.len()].copy_from_slice(&[
                2.0 * boid.position[0] / terrain.width as f32 - 1.0,
                2.0 * boid.position[1] / terrain.height as f32 - 1.0,
                boid.velocity[0] * per_speed,
                boid.velocity[1] * per_speed,
                boid.energy * per_energy,
                world.column(species, &Column::Rest).map_or(0.0, |rests| rests[at]),
            ]);
            let objects = observation[size - OBJECTS.len() * OF_OBJECT.len()..].as_chunks_mut().0;
            for (entry, offset) in objects.iter_mut().zip(self.nearest_objects(boid.position)) {
                if let Some([x, y]) = offset.filter(|&offset| square(offset) < radius * radius) {
                    *entry = [1.0, x / radius, y / radius];
                }
            }
        }
        observations.iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0));
    }

    /// The way to the nearest of each of [`OBJECTS`].
    fn nearest_objects(&self, from: [f32; 2]) -> [Option<[f32; 2]>; OBJECTS.len()] {
        let world = self.world;
        let to_rim = |center: [f32; 2], radius: f32| {
            let offset = world.offset(from, center);
            offset.map(|part| part * (1.0 - radius / square(offset).sqrt().max(radius).max(1e-6)))
        };
        let to_wall = |&[middle, half]: &[[f32; 2]; 2]| {
            let [x, y] = world.offset(from, middle);
            let along = (-(x * half[0] + y * half[1]) / square(half).max(1e-12)).clamp(-1.0, 1.0);
            [x + along * half[0], y + along * half[1]]
        };
        [
            shortest(world.food().map(|food| world.offset(from, [food.x, food.y]))),
            shortest(world.obstacles().map(|obstacle| to_rim([obstacle.x, obstacle.y], obstacle.radius))),
            shortest(self.walls.iter().map(to_wall)),
            world.grass().and_then(|grass| to_grass(world, grass, from, self.radius)),
        ]
    }
}

fn shortest(offsets: impl Iterator<Item = [f32; 2]>) -> Option<[f32; 2]> {
    offsets.min_by_key(|&offset| square(offset).to_bits())
}

/// The way to the middle of the nearest green cell, which it looks for in ever wider rings of cells.
fn to_grass(world: &World, grass: &GrassCells, from: [f32; 2], radius: f32) -> Option<[f32; 2]> {
    let to_green = |steps: [i32; 2]| {
        let position = world.inside([0, 1].map(|axis| from[axis] + steps[axis] as f32 * grass.cell));
        let column = ((position[0] / grass.cell) as u32).min(grass.columns - 1);
        let row = ((position[1] / grass.cell) as u32).min(grass.rows - 1);
        let middle = [column, row].map(|step| (step as f32 + 0.5) * grass.cell);
        (grass.bare[(row * grass.columns + column) as usize] == 0).then(|| world.offset(from, middle))
    };
    let mut best = None;
    // A thousand rings hold more cells than the grass can have.
    for ring in 0..=grass.columns.max(grass.rows).min(1_000) as i32 {
        if (ring as f32 - 0.5) * grass.cell > best.map_or(radius, |best| square(best).sqrt()) {
            break;
        }
        let cells = (-ring..=ring).flat_map(|along| [[along, -ring], [along, ring], [-ring, along], [ring, along]]);
        best = shortest(best.into_iter().chain(cells.filter_map(to_green)));
    }
    best
}
