//! What a tick will cost, known before it runs.
//!
//! Nearly all of it is boids looking at others, so it follows from how many are alive and how close together they
//! are. A small sample of each species tells that. The price never shows in the state.

use std::borrow::Cow;
use std::time::Duration;

use flockd_protocol::TICKS_PER_SECOND;
use flockd_protocol::state::GrassCells;
use flockd_scenario::{Scenario, limits};

use super::entries::outdated;
use super::flock::Flock;
use super::game::Player;
use super::{Projection, Site, World};
use crate::field::SAMPLES;
use crate::index::grid::Grid;
use crate::math::random::{Purpose, mix};
use crate::math::space::Space;
use crate::model::compile::Compiler;
use crate::model::field::{Field, for_cells};
use crate::model::game::PlayerProgram;
use crate::model::searches::SCALAR;
use crate::model::{Extremes, IndexId, Search, Species};
use crate::solid::{Capsule, Point};

/// Sorting and moving one boid, and starting one search, in pairs.
const PER_BOID: f64 = 40.0;
const PER_SEARCH: f64 = 10.0;
/// Diffusing one cell of a field, and an addition in its `next`.
const PER_CELL: f64 = 1.5;
const CELL_STEP: f64 = 0.25;
/// A pair that is ranked by distance and then added up.
const RANKING: f64 = 3.0;
/// Making one boid.
const MAKING: f64 = 450.0;
/// Compiling one character of a player's rules.
const COMPILING: f64 = 500.0;
/// A boid's search for a way out of obstacles.
const WAY_OUT: f64 = 2e4;
/// A tick, at 60 a second.
const TICK: f64 = PAIRS_A_SECOND / TICKS_PER_SECOND as f64;
const PAIRS_A_SECOND: f64 = 3e9;
/// A player's rules run on a whole vector for each of their boids, which takes as long as this many boids in step.
const LANES: f64 = 10.0;
/// How much denser than in an even spread boids are taken to be, for a player's rules.
const CROWDING: f64 = 4.0;
/// The players among whom an entry is priced, so that the answer is the same for the first to enter and the last. All
/// their boids are taken to be in reach, as they are when they crowd at one food.
const CLASS: usize = 40;
/// A next tick that would cost less than this with every boid at one position is not sampled.
const NEGLIGIBLE: f64 = 4e6;
/// The fewest items in a sample. It grows with the root of their number, so a crowd of any size shows in it.
const SAMPLE: usize = 24;
/// Among evenly spread items, fewer than this many of a sample are about as near as the nearest.
const TIES: usize = 8;

/// The work of a tick, in pairs of boids that the short loop would look at.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Price(pub f64);

impl Price {
    /// About how long it takes on one core of an ordinary laptop.
    pub fn time(self) -> Duration {
        Duration::from_secs_f64(self.0 / PAIRS_A_SECOND)
    }
}

impl World {
    /// The price of the next tick, with what its formulas change. For a very cheap one it is an upper bound.
    pub fn price(&self) -> Price {
        let Some(projection) = self.next_projection() else {
            let counts = Vec::from_iter(self.flocks.iter().map(Flock::len));
            return self.price_of(self, &counts, NEGLIGIBLE, &|species, at| self.flocks[species].boids.position(at));
        };
        let made = projection.placed.iter().sum::<usize>().saturating_sub(self.population());
        let World { scenario, model, .. } = &projection.projected;
        let is_outdated = outdated((&self.scenario, &self.model), (scenario, model));
        let again = self.game.players.iter().filter(|player| player.rules.as_deref().is_some_and(&is_outdated));
        let length: usize = again.filter_map(|player| Some(player.program.as_ref()?.length)).sum();
        Price(self.price_in(&projection, NEGLIGIBLE).0 + made as f64 * MAKING + length as f64 * COMPILING)
    }

    /// What compiling all players' rules again adds to each edit of the scenario.
    pub fn price_of_compiling(&self) -> Price {
        Price(self.programs().map(|program| program.length as f64 * COMPILING).sum())
    }

    /// What the fields and the species' own `metrics` add to the price of measuring it.
    pub fn price_of_own_metrics(&self) -> Price {
        let formulas = self.scenario.fields.iter().filter_map(|(name, field)| Some((name, field.formula.as_ref()?)));
        let steps: f32 = formulas.map(|(name, it)| for_cells(&self.scenario, name, "formula", it).program.effort).sum();
        let fields = self.cells() as f64 + SAMPLES as f64 * CELL_STEP * f64::from(steps);
        if self.scenario.species.values().all(|species| species.metrics.is_empty()) {
            return Price(fields);
        }
        let columns = &self.model.columns();
        let searches = Vec::from_iter(self.model.species.iter().enumerate().map(|(own, species)| {
            let programs = Compiler::new(&self.scenario, columns, own).metric_programs();
            Cow::from(species.list_searches_of(own, &programs, self.extremes(own)))
        }));
        let counts = Vec::from_iter(self.flocks.iter().map(Flock::len));
        let position = |species: usize, at| self.flocks[species].boids.position(at);
        Price(fields + self.price_of_searches(self, &searches, &counts, NEGLIGIBLE, &position).0)
    }

    /// The price of the costliest tick that formulas and births can lead to in so many ticks.
    pub fn peak_price(&self, ticks: u64) -> Price {
        self.price_in(&self.peak_projection(None, ticks), 0.0)
    }

    /// That within the [horizon](limits::HORIZON), under another scenario with the same species.
    pub fn peak_price_under(&self, scenario: &Scenario) -> Price {
        self.price_in(&self.peak_projection(Some(scenario), limits::HORIZON), 0.0)
    }

    /// That within the [horizon](limits::HORIZON), with `more` boids of one species.
    pub fn peak_price_with(&self, species: usize, more: usize) -> Price {
        let mut projection = self.peak_projection(None, limits::HORIZON);
        projection.placed[species] += more;
        projection.counts[species] = projection.counts[species].max(projection.placed[species]);
        self.price_in(&projection, 0.0)
    }

    /// Boids that are yet to be placed are taken to be where their species starts, and those yet to be born to spread.
    fn price_in(&self, Projection { projected, placed, counts }: &Projection, negligible: f64) -> Price {
        let written = Vec::from_iter(projected.scenario.species.values());
        projected.price_of(self, counts, negligible, &|species, at| match at {
            _ if at < self.flocks[species].len() => self.flocks[species].boids.position(at),
            _ if at < placed[species] => projected.drawn_position(written[species], Site::Start, at as u32, 0),
            _ => [0, 1].map(|axis| {
                projected.rng().draws(Purpose::Position, axis as u32).uniform(at as u32)
                    * projected.model.space.size[axis]
            }),
        })
    }

    /// The price of a tick in this world's scenario, with `counts` boids of each species that are at these positions.
    /// Under `negligible`, an upper bound will do. The boids' variables are as they are in `living`.
    fn price_of(
        &self,
        living: &Self,
        counts: &[usize],
        negligible: f64,
        position: &dyn Fn(usize, usize) -> [f32; 2],
    ) -> Price {
        let all = &self.model.species;
        let searches = Vec::from_iter(all.iter().enumerate().map(|(own, species)| match living.extremes(own) {
            Some(extremes) => Cow::from(species.list_searches(own, all, extremes)),
            None => Cow::from(&species.searches),
        }));
        Price(self.price_of_searches(living, &searches, counts, negligible, position).0 + living.price_of_rules(None).0)
    }

    /// What the rules of all players add to the price of a tick, apart from those of one.
    pub fn price_of_rules(&self, apart_from: Option<u32>) -> Price {
        let least = self.scenario.play.as_ref().map_or(0, |play| play.boids);
        let others = self.game.players.iter().filter(|player| Some(player.id) != apart_from);
        let count = |species: usize| self.flocks[species].len();
        let price = |player: &Player| {
            Some(f64::from(player.totals.alive.max(least)) * self.price_of_boid(player.program.as_ref()?, &count))
        };
        Price(others.filter_map(price).sum())
    }

    /// The share of a tick that a player's rules take for one boid. It depends on the scenario alone.
    pub(super) fn share_of_tick(&self, program: &PlayerProgram) -> f64 {
        let name = |species: usize| &self.model.species[species].name;
        let spread = |species: usize| self.scenario.species[name(species)].most() as usize;
        let heaped = |species: usize| {
            let played = self.scenario.play.iter().filter(|play| play.species.contains(name(species)));
            played.map(|play| CLASS * play.boids as usize).sum()
        };
        let of_class = |search: &Search| match search {
            Search::Around { .. } | Search::NearestSeen { target: IndexId::Species(_), .. } => {
                self.targets(*search, &heaped, 0.0)
            }
            _ => 0.0,
        };
        (self.price_of_boid(program, &spread) + LANES * program.searches.iter().map(of_class).sum::<f64>()) / TICK
    }

    /// The price of a player's rules for one boid for which every condition is tried, given the `count` of each species.
    fn price_of_boid(&self, program: &PlayerProgram, count: &dyn Fn(usize) -> usize) -> f64 {
        let [width, height] = self.model.space.size.map(f64::from);
        let share = |radius: f32| (CROWDING * 4.0 * f64::from(radius * radius) / (width * height)).min(1.0);
        let of_search = |search: &Search| {
            let share = match *search {
                Search::Around { radius, .. } | Search::NearestSeen { sight: radius, .. } => share(radius),
                Search::Obstacles(radius) | Search::Walls(radius) => share(radius),
                Search::Nearest(_) | Search::Ranked { .. } => 0.0,
                Search::Grass(_) | Search::Arithmetic(_) => 1.0,
            };
            PER_SEARCH + share * self.targets(*search, count, self.obstacles.len() as f64)
        };
        LANES * program.searches.iter().map(of_search).sum::<f64>()
    }

    /// The pairs of a search by one boid that looks at all there is.
    fn targets(&self, search: Search, count: &dyn Fn(usize) -> usize, obstacles: f64) -> f64 {
        match search {
            Search::Around { species, effort, .. } => count(species) as f64 * f64::from(effort),
            Search::Nearest(target) | Search::NearestSeen { target, .. } => match target {
                IndexId::Species(species) => count(species) as f64,
                IndexId::Food => self.food.len() as f64,
            },
            Search::Ranked { species, .. } => count(species) as f64 * RANKING,
            Search::Obstacles(_) => obstacles,
            Search::Walls(_) => self.solids().walls.all().len() as f64 * f64::from(SCALAR),
            Search::Grass(radius) => self.grass_cells_within(radius) * f64::from(SCALAR),
            Search::Arithmetic(steps) => steps.into(),
        }
    }

    fn grass_cells_within(&self, radius: f32) -> f64 {
        let across = |grass: &GrassCells, steps: u32| f64::from(2.0 * radius / grass.cell + 1.0).min(steps.into());
        self.grass.as_ref().map_or(0.0, |grass| across(grass, grass.columns) * across(grass, grass.rows))
    }

    fn extremes(&self, species: usize) -> Option<Extremes> {
        self.model.species[species].extremes(&self.flocks[species].columns)
    }

    /// The same, for these `searches` of each species.
    fn price_of_searches(
        &self,
        living: &Self,
        searches: &[Cow<[Search]>],
        counts: &[usize],
        negligible: f64,
        position: &dyn Fn(usize, usize) -> [f32; 2],
    ) -> Price {
        let (model, space) = (&self.model, self.model.space);
        let trapped = self.trapped(counts, position) * WAY_OUT;
        let ceiling = trapped + self.add_up(counts, searches, |_, _| 1.0);
        if ceiling < negligible {
            return Price(ceiling);
        }
        let of_species = |(own, species): (usize, &Species)| {
            Sample::of_boids(
                counts[own],
                |at| position(own, at),
                species.index_radius(own, living.extremes(own)),
                space,
            )
        };
        let flocks = Vec::from_iter(model.species.iter().enumerate().map(of_species));
        let food = Sample::new(self.food.len(), |at| [self.food[at].x, self.food[at].y]);
        let obstacles = Sample::new(self.obstacles.len(), |at| [self.obstacles[at].x, self.obstacles[at].y]);
        let largest = self.obstacles.iter().map(|obstacle| obstacle.radius).fold(0.0, f32::max);
        let sample_of = |target| if let IndexId::Species(species) = target { &flocks[species] } else { &food };
        let searching = self.add_up(counts, searches, |own, search| match search {
            Search::Around { species, radius, .. } => flocks[species].share_within(&flocks[own], radius, space),
            Search::Ranked { species, candidates } => {
                let share = f64::from(candidates) / counts[species] as f64;
                (share + flocks[species].share_tied(&flocks[own], space)).min(1.0)
            }
            Search::Walls(ahead) => flocks[own].share_of_walls(self.solids().walls.all(), ahead),
            Search::Nearest(target) => sample_of(target).share_tied(&flocks[own], space),
            Search::NearestSeen { target, sight } => sample_of(target).share_within(&flocks[own], sight, space),
            Search::Obstacles(ahead) => obstacles.share_within(&flocks[own], ahead + largest, space),
            Search::Grass(_) | Search::Arithmetic(_) => 1.0,
        });
        Price(trapped + searching)
    }

    /// About how many boids are deep in obstacles, where those are large enough to leave them no way out.
    fn trapped(&self, counts: &[usize], position: &dyn Fn(usize, usize) -> [f32; 2]) -> f64 {
        let space = self.model.space;
        let covered: f32 = self.obstacles.iter().map(|it| std::f32::consts::PI * it.radius * it.radius).sum();
        if covered < space.size[0] * space.size[1] {
            return 0.0;
        }
        let is_buried = |point: &&[f32; 2]| {
            self.obstacles
                .iter()
                .any(|it| Point::of(space.offset(**point, [it.x, it.y])).length() < 0.99 * f64::from(it.radius))
        };
        let of_flock = |(species, &count): (usize, &usize)| {
            let Sample { observers, .. } = Sample::new(count, |at| position(species, at));
            (count * observers.iter().filter(is_buried).count()) as f64 / observers.len().max(1) as f64
        };
        counts.iter().enumerate().map(of_flock).sum()
    }

    /// The pairs of a tick, given the `share` of its targets that a species looks at in each search.
    fn add_up(&self, counts: &[usize], searches: &[Cow<[Search]>], share: impl Fn(usize, Search) -> f64) -> f64 {
        let model = &self.model;
        let count = |species: usize| counts[species] as f64;
        // A boid inside many obstacles is put out of each in turn, and searches again each time.
        let area = f64::from(model.space.size[0] * model.space.size[1]);
        let covers = self.obstacles.iter().map(|it| (4.0 * f64::from(it.radius * it.radius) / area).min(1.0));
        let obstacles = self.obstacles.len() as f64 * (1.0 + covers.sum::<f64>());
        let segments = self.solids().walls.all().len() as f64;
        let of_species = |own: usize| {
            let searches = searches[own].iter().map(|&search| {
                let targets = self.targets(search, &|species| counts[species], obstacles);
                if targets > 0.0 { PER_SEARCH + targets * share(own, search) } else { 0.0 }
            });
            count(own) * (PER_BOID + searches.sum::<f64>())
        };
        // Any food may be eaten up, and then looks for a new point that is clear of every obstacle and fence.
        let is_eaten = model.species.iter().any(|species| species.feeding.is_some());
        let refilling =
            if is_eaten { self.food.len() as f64 * (obstacles + segments.sqrt()) * f64::from(SCALAR) } else { 0.0 };
        let of_field = |(at, field): (usize, &Field)| {
            let steps = field.next.as_ref().map_or(0.0, |next| next.program.effort);
            let is_added_to = model.species.iter().flat_map(|species| &species.deposits).any(|it| it.field == at);
            let changes = is_added_to || field.diffuse.is_some() || field.next.is_some();
            if changes { field.cells() as f64 * (PER_CELL + CELL_STEP * f64::from(steps)) } else { 0.0 }
        };
        let fields: f64 = model.fields.iter().enumerate().map(of_field).sum();
        fields
            + refilling
            + 2.0 * self.grass_cells_within(f32::INFINITY)
            + (0..model.species.len()).map(of_species).sum::<f64>()
    }
}

/// Some items of one sort, picked evenly at random.
struct Sample {
    /// Those that look, and others that are looked at.
    observers: Vec<[f32; 2]>,
    x: Vec<f32>,
    y: Vec<f32>,
    /// Half a cell of their index. A search takes whole cells.
    slack: [f32; 2],
}

impl Sample {
    fn new(count: usize, position: impl Fn(usize) -> [f32; 2]) -> Self {
        let size = count.min(SAMPLE.max(count.isqrt() / 2));
        let pick = |nth: usize| position(if size == count { nth % size } else { mix(nth as u64) as usize % count });
        let (x, y) = (size..2 * size).map(pick).map(<(f32, f32)>::from).unzip();
        Self { observers: (0..size).map(pick).collect(), x, y, slack: [0.0; 2] }
    }

    fn of_boids(count: usize, position: impl Fn(usize) -> [f32; 2], usual_radius: f32, space: Space) -> Self {
        let sample = Self::new(count, &position);
        let ends =
            |pick: fn(f32, f32) -> f32| [&sample.x, &sample.y].map(|it| it.iter().copied().reduce(pick).unwrap_or(0.0));
        let grid = Grid::over(
            count,
            |axis, at| position(at)[axis],
            [ends(f32::min), ends(f32::max)],
            usual_radius,
            space,
            true,
        );
        Self { slack: grid.scale.map(|cells| 0.5 / cells), ..sample }
    }

    /// How far each item is from a point along the axis on which it is farther, less the slack.
    fn gaps(&self, from: [f32; 2], space: Space) -> impl Iterator<Item = f32> + Clone {
        let around = space.size.map(|side| if space.wrap { side } else { f32::INFINITY });
        let gap = move |axis: usize, to: f32| {
            let direct = (to - from[axis]).abs();
            direct.min(around[axis] - direct) - self.slack[axis]
        };
        self.x.iter().zip(&self.y).map(move |(&x, &y)| gap(0, x).max(gap(1, y)))
    }

    /// The share of these items that one of `others` looks at, to find those within `radius`.
    fn share_within(&self, others: &Self, radius: f32, space: Space) -> f64 {
        self.share(others, |from| self.gaps(from, space).filter(|&gap| gap <= radius).count())
    }

    /// The share that it looks at to find the nearest: next to none, unless they are in a heap.
    fn share_tied(&self, others: &Self, space: Space) -> f64 {
        self.share(others, |from| {
            let nearest = self.gaps(from, space).fold(f32::INFINITY, f32::min).max(0.0);
            self.gaps(from, space).filter(|&gap| gap <= 1.5 * nearest).count().saturating_sub(TIES)
        })
    }

    /// The share of the walls' segments that are within `radius` of one of these items.
    fn share_of_walls(&self, all: &[Capsule], radius: f32) -> f64 {
        let picked = all.iter().step_by(all.len() / (4 * SAMPLE) + 1);
        let near = |from: &[f32; 2]| picked.clone().filter(|it| it.gap(Point::of(*from)) <= radius.into()).count();
        self.observers.iter().map(near).sum::<usize>() as f64 / (self.observers.len() * picked.len()).max(1) as f64
    }

    fn share(&self, others: &Self, count: impl Fn([f32; 2]) -> usize) -> f64 {
        let pairs = others.observers.len() * self.x.len();
        others.observers.iter().map(|&from| count(from)).sum::<usize>() as f64 / pairs.max(1) as f64
    }
}
