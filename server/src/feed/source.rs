//! What a picture is made from.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use flockd_protocol::Scenario;
use flockd_protocol::frame::{Decoder, Prop, Sighting};
use flockd_sim::World;

pub enum Source {
    World(Arc<World>),
    /// In a cluster: a frame of a room that another node runs.
    Relayed(Box<Relayed>),
}

pub struct Relayed {
    /// As it came. It continues from the frame before.
    pub frame: Bytes,
    pub decoder: Decoder,
    scenario: Arc<Scenario>,
    /// By species, once tiles are to be cut from them.
    boids: OnceLock<Vec<Vec<Sighting>>>,
}

impl Relayed {
    pub fn new(frame: Bytes, decoder: Decoder, scenario: Arc<Scenario>) -> Self {
        Self { frame, decoder, scenario, boids: OnceLock::new() }
    }

    fn boids(&self, species: usize) -> &[Sighting] {
        &self
            .boids
            .get_or_init(|| (0..self.scenario.species.len()).map(|it| self.decoder.sightings(it).collect()).collect())
            [species]
    }
}

impl Source {
    pub fn tick(&self) -> u64 {
        match self {
            Self::World(world) => world.tick(),
            Self::Relayed(relayed) => relayed.decoder.tick(),
        }
    }

    pub fn population(&self) -> usize {
        match self {
            Self::World(world) => world.population(),
            Self::Relayed(relayed) => relayed.decoder.population(),
        }
    }

    pub fn scenario(&self) -> &Scenario {
        match self {
            Self::World(world) => world.scenario(),
            Self::Relayed(relayed) => &relayed.scenario,
        }
    }

    /// The food, and the obstacles.
    pub fn props(&self) -> [Vec<Prop>; 2] {
        match self {
            Self::World(world) => [
                world.food().map(|food| (food.id, [food.x, food.y, food.amount])).collect(),
                world.obstacles().map(|rock| (rock.id, [rock.x, rock.y, rock.radius])).collect(),
            ],
            Self::Relayed(relayed) => relayed.decoder.props(),
        }
    }

    pub fn boids(&self, species: usize) -> impl ExactSizeIterator<Item = Sighting> {
        let count = match self {
            Self::World(world) => world.boids(species).len(),
            Self::Relayed(relayed) => relayed.boids(species).len(),
        };
        (0..count).map(move |at| self.boid(species, at))
    }

    /// The boid at one place of [`Source::boids`].
    #[inline]
    pub fn boid(&self, species: usize, at: usize) -> Sighting {
        match self {
            Self::World(world) => world.boid(species, at),
            Self::Relayed(relayed) => relayed.boids(species)[at],
        }
    }
}
