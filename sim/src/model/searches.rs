//! All that a boid of a species may look at in a tick, from which a tick is priced.

use super::passes::Cone;
use super::program::Program;
use super::{Behavior, Extremes, IndexId, Search, Sensor, Species, Target};

/// A pair in a loop that takes one boid at a time, against one in the short loop.
pub const SCALAR: f32 = 10.0;
/// An addition in an expression, and one for a neighbor in a total, in pairs.
const STEP: f32 = 1.0;
const STEP_OF_TOTAL: f32 = 0.25;
/// The steps of expressions that are part of the price of every boid.
const FREE_STEPS: f32 = 16.0;

/// The searches of one species, while they are listed.
struct Listing<'a> {
    species: &'a Species,
    own: usize,
    extremes: Extremes,
    searches: Vec<Search>,
}

impl Species {
    /// `own` is its index among `all`.
    pub fn list_searches(&self, own: usize, all: &[Species], extremes: Extremes) -> Vec<Search> {
        let searches = vec![Search::Obstacles(extremes.speed), Search::Walls(extremes.speed)];
        let mut listing = Listing { species: self, own, extremes, searches };
        listing.add_behaviors();
        let events = self.death.iter().chain(self.breeding.iter().map(|breeding| &breeding.event));
        let mut steps = 0.0;
        let others = events.map(|it| &it.program).chain(self.reward.iter().map(|it| &it.program));
        for program in [&self.steering_program, &self.feeding_program].into_iter().chain(others) {
            listing.add_program(program);
            steps += program.effort;
        }
        let mut searches = listing.searches;
        for (catching, prey) in self.catching.iter().flat_map(|it| it.prey.iter().map(move |prey| (it, prey))) {
            searches.push(Search::Around { species: prey.species, radius: catching.reach, effort: SCALAR });
            let Some(success) = &prey.success else { continue };
            let hunted = &all[prey.species];
            let of_prey = Extremes { sight: hunted.sight.most, speed: hunted.max_speed.most };
            let mut victim = Listing { species: hunted, own: prey.species, extremes: of_prey, searches: Vec::new() };
            let mut hunter = Listing { species: self, own, extremes, searches: Vec::new() };
            hunter.add_program(&success.program);
            for sensor in &success.program.sensors {
                if let Sensor::OfTarget(sensor) = sensor {
                    victim.add_sensor(sensor);
                }
            }
            // An attack is worked out for one boid at a time.
            searches.extend(hunter.searches.into_iter().chain(victim.searches).map(|search| match search {
                Search::Around { species, radius, effort } => {
                    Search::Around { species, radius, effort: effort * SCALAR }
                }
                other => other,
            }));
            steps += SCALAR * success.program.effort;
        }
        searches.extend((steps > FREE_STEPS).then_some(Search::Arithmetic(steps * STEP)));
        searches
    }

    /// Those of some other `programs` of this species.
    pub fn list_searches_of(&self, own: usize, programs: &[Program], extremes: Option<Extremes>) -> Vec<Search> {
        let extremes = extremes.unwrap_or(Extremes { sight: self.sight.most, speed: self.max_speed.most });
        let searches = programs.iter().map(|program| Search::Arithmetic(program.effort * STEP + SCALAR)).collect();
        let mut listing = Listing { species: self, own, extremes, searches };
        programs.iter().for_each(|program| listing.add_program(program));
        listing.searches
    }
}

impl Listing<'_> {
    fn add_behaviors(&mut self) {
        let species = self.species;
        for pass in &species.passes {
            let radius = pass.fixed_reach(self.extremes.sight) + species.anticipation * self.extremes.speed;
            let effort = pass.effort();
            for (zone, _) in &pass.rankings {
                let ranked = pass.with.iter().map(|&species| Search::Ranked { species, candidates: zone.candidates() });
                self.searches.extend(ranked);
            }
            self.searches.extend(pass.with.iter().map(|&species| Search::Around { species, radius, effort }));
        }
        self.searches.extend(species.feeding.iter().map(|_| Search::Nearest(IndexId::Food)));
        for weighted in &species.behaviors {
            match weighted.behavior {
                Behavior::Chase { target, in_sight, .. } => self.add_nearest(target, in_sight),
                Behavior::Avoid { obstacles, .. } => self.add_sensor(&Sensor::Threat { obstacles }),
                Behavior::Flock { .. } | Behavior::Wander { .. } | Behavior::StayInside { .. } => {}
                Behavior::Drift(_) | Behavior::Force(_) => {}
            }
        }
    }

    fn add_program(&mut self, program: &Program) {
        program.sensors_in_use().for_each(|sensor| self.add_sensor(sensor));
        for pass in &program.passes {
            self.add_around(pass.among, pass.radius.at_most(self.extremes.sight), pass.effort * STEP_OF_TOTAL);
        }
    }

    /// Adds what one of its boids looks at to read a sensor.
    fn add_sensor(&mut self, sensor: &Sensor) {
        let Extremes { sight, speed } = self.extremes;
        let in_sight = |effort| Search::Around { species: self.own, radius: sight, effort };
        // These are found once for a block, however often they are needed.
        let found_once = match *sensor {
            Sensor::Neighbors => vec![in_sight(1.0)],
            Sensor::Threat { obstacles: false } => vec![in_sight(2.0)],
            Sensor::Threat { obstacles: true } => {
                let ahead = speed * self.species.lookahead + self.species.clearance;
                vec![Search::Walls(ahead), Search::Obstacles(ahead)]
            }
            Sensor::Distance(target, _) | Sensor::Offset(target, _) => return self.add_nearest(target, false),
            Sensor::Sees(target) => return self.add_nearest(target, true),
            Sensor::Within(Target::Grass, radius) => return self.searches.push(Search::Grass(radius.at_most(sight))),
            Sensor::Within(target, radius) => return self.add_around(target, radius.at_most(sight), 1.0),
            _ => return,
        };
        for search in found_once {
            if !self.searches.contains(&search) {
                self.searches.push(search);
            }
        }
    }

    fn add_around(&mut self, target: Target, radius: f32, effort: f32) {
        self.searches.extend(target.items().map(|items| match items {
            IndexId::Species(species) => Search::Around { species, radius, effort },
            IndexId::Food => Search::NearestSeen { target: items, sight: radius },
        }));
    }

    fn add_nearest(&mut self, target: Target, in_sight: bool) {
        let (sight, has_cone) = (self.extremes.sight, self.species.cone != Cone::ALL_ROUND);
        self.searches.extend((target == Target::Grass).then_some(Search::Grass(sight)));
        self.searches.extend(target.items().map(|target| match in_sight && has_cone {
            true => Search::NearestSeen { target, sight },
            false => Search::Nearest(target),
        }));
    }
}
