//! What a snapshot is made from.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use flockd_protocol::frame::{Decoder, Legend, Prop, RawBoid, Scale};
use flockd_protocol::state::Wall;
use flockd_scenario::Scenario;
use flockd_scenario::columns::Column;
use flockd_sim::World;

use super::field::FieldGrid;
use super::grass::GrassGrid;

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
    boids: OnceLock<Vec<Vec<RawBoid>>>,
    traits: OnceLock<Vec<Vec<Vec<f32>>>>,
    owners: OnceLock<Vec<Vec<f32>>>,
    variables: OnceLock<Vec<BTreeMap<String, Vec<f32>>>>,
}

impl Relayed {
    pub fn new(frame: Bytes, decoder: Decoder, scenario: Arc<Scenario>) -> Self {
        let (boids, traits, owners, variables) = Default::default();
        Self { frame, decoder, scenario, boids, traits, owners, variables }
    }

    fn boids(&self, species: usize) -> &[RawBoid] {
        &self
            .boids
            .get_or_init(|| (0..self.scenario.species.len()).map(|it| self.decoder.raw_boids(it).collect()).collect())
            [species]
    }

    fn traits(&self, species: usize) -> &[Vec<f32>] {
        let all = || (0..self.scenario.species.len()).map(|it| self.decoder.trait_values(it)).collect();
        &self.traits.get_or_init(all)[species]
    }

    fn variable(&self, species: usize, name: &str) -> Option<&[f32]> {
        let of_species = |species| {
            let names = self.decoder.legend().variable_names(species);
            names.map(|name| (name.into(), self.decoder.variable_values(species, name))).collect()
        };
        let all = self.variables.get_or_init(|| (0..self.scenario.species.len()).map(of_species).collect());
        all[species].get(name).map(Vec::as_slice)
    }

    /// Empty if none of the species has one.
    fn owners(&self, species: usize) -> &[f32] {
        let column = |species| match self.decoder.owners(species).any(|owner| owner != 0) {
            true => self.decoder.owners(species).map(|owner| owner as f32).collect(),
            false => Vec::new(),
        };
        &self.owners.get_or_init(|| (0..self.scenario.species.len()).map(column).collect())[species]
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
                world.obstacles().map(|it| (it.id, [it.x, it.y, it.radius])).collect(),
            ],
            Self::Relayed(relayed) => relayed.decoder.props(),
        }
    }

    pub fn walls(&self) -> Vec<Wall> {
        match self {
            Self::World(world) => world.walls().collect(),
            Self::Relayed(relayed) => relayed.decoder.walls(),
        }
    }

    pub fn grass(&self) -> Option<GrassGrid<'_>> {
        match self {
            Self::World(world) => {
                world.grass().map(|it| GrassGrid { cell: it.cell, size: [it.columns, it.rows], bare: &it.bare })
            }
            Self::Relayed(relayed) => relayed.decoder.grass().map(|it| GrassGrid {
                cell: it.cell,
                size: [it.columns, it.rows],
                bare: &it.bare,
            }),
        }
    }

    /// The fields that are drawn, by name. `before` gives a field's scale in the last frame, if it is to follow on from that.
    pub fn fields(&self, before: impl Fn(&str) -> Option<Scale>) -> BTreeMap<String, FieldGrid> {
        match self {
            Self::World(world) => {
                let grids = world.scenario().drawn_fields().map(|(at, name, field)| {
                    let cells = world.field(at);
                    (name.clone(), FieldGrid { scale: Scale::of(field, &cells.values, before(name)), cells })
                });
                grids.collect()
            }
            Self::Relayed(relayed) => {
                relayed.decoder.fields().iter().map(|(name, seen)| (name.clone(), FieldGrid::from_seen(seen))).collect()
            }
        }
    }

    /// A column for each trait of a species, in the order of [`Source::boids`].
    pub fn traits(&self, species: usize) -> Vec<&[f32]> {
        match self {
            Self::World(world) => {
                let traits = world.columns(species).filter(|(column, _)| matches!(column, Column::Trait(_)));
                traits.map(|(_, values)| values).collect()
            }
            Self::Relayed(relayed) => relayed.traits(species).iter().map(Vec::as_slice).collect(),
        }
    }

    /// The values of a variable by which a species is drawn, in the order of [`Source::boids`].
    pub fn variable(&self, species: usize, name: &str) -> Option<&[f32]> {
        match self {
            Self::World(world) => world.column(species, &Column::Variable(name.into())),
            Self::Relayed(relayed) => relayed.variable(species, name),
        }
    }

    /// Its legend. A range that follows the boids only widens from that of the legend `before`, so that a color keeps its
    /// meaning.
    pub fn legend(&self, run: u32, before: Option<(&Legend, &Scenario)>) -> Legend {
        let scenario = self.scenario();
        Legend::new(run, scenario).with_variables(scenario, |species, name, is_color| {
            let (owner, written) = scenario.species.iter().nth(species).expect("it is a species' index");
            let variable = &written.variables[name];
            let [low, high] = match self {
                Self::World(_) => {
                    variable.drawn_range(name, is_color, self.variable(species, name).unwrap_or_default())
                }
                Self::Relayed(relayed) => {
                    return relayed.decoder.legend().variable_range(species, name).unwrap_or_default();
                }
            };
            let is_unchanged = |(_, old): &(&Legend, &Scenario)| {
                old.species.keys().eq(scenario.species.keys())
                    && old.species[owner].color == written.color
                    && old.species[owner].variables.get(name) == Some(variable)
            };
            let earlier = before.filter(is_unchanged).and_then(|(legend, _)| legend.variable_range(species, name));
            earlier.map_or([low, high], |[lowest, highest]| [low.min(lowest), high.max(highest)])
        })
    }

    /// The owner of each boid of a species or 0, in the order of [`Source::boids`]. It may be empty if none has one.
    pub fn owners(&self, species: usize) -> &[f32] {
        match self {
            Self::World(world) => world.owners(species).unwrap_or_default(),
            Self::Relayed(relayed) => relayed.owners(species),
        }
    }

    pub fn boids(&self, species: usize) -> impl ExactSizeIterator<Item = RawBoid> {
        let count = match self {
            Self::World(world) => world.boids(species).len(),
            Self::Relayed(relayed) => relayed.boids(species).len(),
        };
        (0..count).map(move |at| self.boid(species, at))
    }

    /// The boid at one index of [`Source::boids`].
    #[inline]
    pub fn boid(&self, species: usize, at: usize) -> RawBoid {
        match self {
            Self::World(world) => world.boid(species, at),
            Self::Relayed(relayed) => relayed.boids(species)[at],
        }
    }
}
