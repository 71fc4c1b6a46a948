//! Why one boid steers as it does. It runs the tick's own code on a block of that boid alone, so the two agree.

use std::collections::BTreeSet;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::explanation::{Evaluation, Explanation, Force, LISTED_NEIGHBORS, NextValue, RuleCheck};
use flockd_protocol::state::Boid;
use flockd_protocol::{Problem, explanation};
use flockd_scenario::{Flocking, Rule, Species};

use super::probe::Probe;
use crate::cancel::CancelToken;
use crate::life::CHANCE;
use crate::math::simd::Ints;
use crate::model::compile::Compiler;
use crate::model::passes::{Pass, Role};
use crate::model::{Behavior, LifeEvent, Target};
use crate::solid::Point;
use crate::steer;
use crate::steer::{Block, COST, Choice, Evaluator, SCALE, Scene, SensorCache};
use crate::world::World;
use crate::world::flock::PLAYERS_RULE;
use crate::world::scratch::{Attack, BoidSlot, Scratch};

impl World {
    /// A boid, and what it will do in the coming tick if nothing is changed first.
    pub fn explain(&self, id: u32) -> Result<Explanation, Problem> {
        self.boid_at(id)?;
        // The coming tick begins with its formulas, unless one of them is about to remove this very boid.
        let coming = self.formulas.are_timed().then(|| {
            let mut coming = self.clone();
            coming.follow_formulas();
            coming
        });
        coming.as_ref().filter(|coming| coming.contains(id)).unwrap_or(self).explain_now(id)
    }

    fn explain_now(&self, id: u32) -> Result<Explanation, Problem> {
        let (species, at) = self.boid_at(id)?;
        let mut scratch = Scratch::of(&self.contents());
        self.claim_grass(&scratch, &CancelToken::NEVER);
        self.feed_first(&mut scratch, &CancelToken::NEVER);
        let scene = scratch.scene(&self.model, self.grass.as_ref(), &self.fields, self.context());
        let fed_scene = Scene { fed_energies: self.feeds_first().then_some(&scratch.fed_energies), ..scene };
        let slot = scene.flocks[species].items.id.iter().position(|&other| other == id).unwrap_or_default();
        Ok(dispatch!(self.vectors.0, simd => explain(simd, self, [&scene, &fed_scene], species, [slot, at])))
    }

    /// The same for someone who may not read the rules of the boid's player. It has nothing that comes of those.
    pub fn explain_without_rules(&self, id: u32) -> Result<Explanation, Problem> {
        let Explanation { tick, id, species, x, y, vx, vy, columns, expressions, sight, view_angle, .. } =
            self.explain(id)?;
        let rest = Explanation { private: true, ..Explanation::default() };
        Ok(Explanation { tick, id, species, x, y, vx, vy, columns, expressions, sight, view_angle, ..rest })
    }
}

/// `slot` is the boid's place in its index, and `at` that in its flock.
#[inline(never)]
#[simd]
fn explain<S: Simd>(
    simd: S,
    world: &World,
    scenes: [&Scene; 2],
    species: usize,
    [slot, at]: [usize; 2],
) -> Explanation {
    let [scene, fed_scene] = scenes;
    let mut block = Block::load(simd, scene, species, slot, 1);
    let cache = &mut SensorCache::new(&block);
    let compiled = block.species;
    let mut boid = world.exact(species, at);
    let player = world.owner_at(species, at).and_then(|id| world.game.place_of(id)).map(|at| &world.game.players[at]);
    let entry = world.program_at(species, at).zip(player.and_then(|player| player.rules.as_ref()));
    let under_rules = entry.map(|(_, rules)| world.scenario.under_rules(&compiled.name, rules).0);
    let written = under_rules.as_ref().unwrap_or(&world.scenario.species[&compiled.name]);
    let (rules, program, first_rule) = match entry {
        Some((player, _)) => (&player.rules, &player.program, PLAYERS_RULE.into()),
        None => (&compiled.rules, &compiled.steering_program, 0),
    };
    let place_of = |rule: u32| rule.checked_sub(first_rule).map(|place| place as usize).filter(|&it| it < rules.len());
    boid.rule = place_of(world.flocks[species].rule[at].into()).map(|place| rules[place].name.clone());
    block.fed = false;
    let expressions = life(&block, cache, world, written);
    block.fed = true;
    steer::feed(&mut block, cache, &mut Evaluator::new(&compiled.feeding_program), |_, _| {});
    block.scene = fed_scene;
    let (block, evaluator) = (&block, &mut Evaluator::new(&compiled.steering_program));
    let Choice { rule, matched, sum } = steer::choose(block, cache, evaluator, &world.game);
    let sum = world.forces.added_to(block, sum);
    let force = sum.limit(block.max_force);

    let next_velocity = steer::new_velocity(block, force).lane(0);
    let all_columns = &world.model.columns();
    let compiler = Compiler::new(&world.scenario, all_columns, species);
    let probe = Probe { block, compiler, scenario: &world.scenario, species: written };
    let mut conditions = Vec::new();
    let mut of_rules = Evaluator::new(program);
    for (rule, written) in rules.iter().zip(written.rules().iter()) {
        let holds = rule.when.as_ref().is_none_or(|when| of_rules.holds(block, cache, when, block.live).any_true());
        let sensors = written.when.iter().flat_map(|when| probe.readings(&format!("rules.{}.when", rule.name), when));
        let sensors = sensors.collect();
        conditions.push(RuleCheck { rule: rule.name.clone(), when: written.when.clone(), holds, sensors });
    }
    let rule = place_of(rule[0]).map(|place| &rules[place]);
    let matched = (matched, place_of(matched[0]).and_then(|place| written.rules.iter().flatten().nth(place)));
    let to_goal = compiled.goal_behavior.iter().filter(|_| entry.is_none() && block.goal().1.test(0));
    let behaviors = rule.iter().flat_map(|rule| &rule.behaviors).chain(to_goal);
    let mut forces = Vec::from_iter(behaviors.map(|&it| contribution(block, cache, evaluator, world, written, it)));
    forces.extend(world.forces.on(boid.id).map(added));
    let totals = probe.totals();
    let in_zones = forces.iter().flat_map(|force| &force.zone).flat_map(|zone| &zone.neighbors);
    let neighbors = BTreeSet::from_iter(in_zones.chain(totals.iter().flat_map(|total| &total.neighbors)));
    let neighbors = neighbors.into_iter().copied().collect();
    let Boid { id, species, x, y, vx, vy, rule: last_rule, columns } = boid;
    Explanation {
        tick: world.tick,
        id,
        species,
        x,
        y,
        vx,
        vy,
        columns,
        expressions,
        next_variables: next_values(block, cache, evaluator, world, written, matched),
        definitions: probe.definitions(),
        totals,
        fields: probe.fields(),
        adds: adds(block, cache, evaluator, matched),
        sight: block.sight[0],
        view_angle: written.view_angle as f32,
        rule: rule.map(|rule| rule.name.clone()),
        last_rule,
        private: false,
        conditions,
        neighbors,
        forces,
        sum: sum.lane(0),
        force: force.lane(0),
        next_velocity,
    }
}

/// What each of a boid's variables becomes, given the rule that it has `matched`.
fn next_values<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    world: &World,
    written: &Species,
    (matched, rule): (Ints<S>, Option<&Rule>),
) -> Vec<NextValue> {
    let values = written.variables.iter().enumerate().map(|(variable, (name, written))| {
        let set = rule.and_then(|rule| rule.set.get(name));
        NextValue {
            name: name.clone(),
            value: steer::next_value(block, cache, evaluator, &world.game, variable, matched)[0],
            rule: set.and(rule).map(|rule| rule.name.clone()),
            expression: set.or(written.next.as_ref()).map(|expression| expression.text().into()),
        }
    });
    values.collect()
}

/// What a boid adds to fields, given the rule that it has `matched`.
fn adds<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    (matched, rule): (Ints<S>, Option<&Rule>),
) -> Vec<Evaluation> {
    let adds = block.species.deposits.iter().filter_map(|deposit| {
        let key = block.scene.model.fields[deposit.field].name.clone();
        let expression = rule?.add.get(&key)?.text().into();
        Some(Evaluation {
            key,
            expression,
            value: Some(steer::deposited(block, cache, evaluator, deposit, matched)[0]),
        })
    });
    adds.collect()
}

/// What `add_forces` has handed in, as if it were a behavior.
fn added(force: [f32; 2]) -> Force {
    Force { behavior: "added".into(), kind: "drift".into(), weight: 1.0, force, ..Force::default() }
}

/// The expressions of a boid's cost, attacks, death and breeding, with their values.
fn life<S: Simd>(block: &Block<S>, cache: &mut SensorCache<S>, world: &World, written: &Species) -> Vec<Evaluation> {
    let species = block.species;
    let mut of_event = |event: &LifeEvent| {
        let mut evaluator = Evaluator::new(&event.program);
        let holds = event.when.as_ref().map(|when| evaluator.holds(block, cache, when, block.live).any_true());
        let chance = evaluator.within(block, cache, &event.chance, block.live, CHANCE)[0];
        holds.map(f32::from).into_iter().chain([chance]).map(Some)
    };
    let events: Vec<_> =
        species.death.iter().chain(species.breeding.iter().map(|it| &it.event)).flat_map(&mut of_event).collect();
    let cost = species.feeding.iter().flat_map(|feeding| &feeding.cost);
    let mut evaluator = Evaluator::new(&species.feeding_program);
    let cost = cost.map(|cost| Some(evaluator.within(block, cache, cost, block.live, COST)[0]));
    let success = written.catching.iter().flat_map(|it| &it.success).map(|_| next_attack(block, world));
    let evaluations = written.expressions_of_life().into_iter().zip(cost.chain(success).chain(events));
    evaluations
        .map(|((key, written), value)| Evaluation { key: key.into(), expression: written.text().into(), value })
        .collect()
}

/// The chance of an attack on its nearest target, if there is one.
fn next_attack<S: Simd>(block: &Block<S>, world: &World) -> Option<f32> {
    let prey = block.species.catching.iter().flat_map(|it| &it.prey).fold(0, |bits, prey| bits | 1 << prey.species);
    let aim = steer::aim(block, &mut SensorCache::new(block), Target::Boids(prey), false, block.live);
    let (hunter, victim) = aim.found.any_true().then(|| (block.id[0], aim.id[0]))?;
    let place = |id| world.locate(id).map(|(species, slot)| BoidSlot { species, slot });
    let attack =
        Attack { victim, rank: 0, hunter, hunter_at: place(hunter)?, victim_at: place(victim)?, missed: false };
    Some(world.success(block.scene, &attack))
}

fn contribution<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    world: &World,
    species: &Species,
    behavior: usize,
) -> Force {
    // The one that was not written is that of flying to a goal.
    let (name, written) = species.behaviors.iter().nth(behavior).unzip();
    let compiled = &block.species.behaviors[behavior];
    let mut force = Force {
        behavior: name.map_or("goal", String::as_str).into(),
        kind: serde_json::json!(written)["kind"].as_str().unwrap_or("arrive").into(),
        weight: compiled.weight,
        scale: compiled.scale.as_ref().map(|scale| evaluator.within(block, cache, scale, block.live, SCALE)[0]),
        force: steer::weighted(block, cache, evaluator, behavior, block.live).lane(0),
        zone: None,
        target: None,
    };
    let target = |kind: &str, id: u32, offset: [f32; 2]| explanation::Target { kind: kind.into(), id, offset };
    match compiled.behavior {
        Behavior::Flock { pass, role, .. } => {
            force.zone = written
                .and_then(|it| it.flocking())
                .map(|it| zone(block, species, it, &block.species.passes[pass], role));
        }
        Behavior::Chase { target: wanted, in_sight, .. } => {
            let aim = steer::aim(block, cache, wanted, in_sight, block.live);
            force.target = aim.found.any_true().then(|| match wanted {
                Target::Food => target("food", world.food[aim.id[0] as usize].id, aim.offset.lane(0)),
                Target::Goal => target("goal", 0, aim.offset.lane(0)),
                Target::Grass => target("grass", aim.id[0], aim.offset.lane(0)),
                Target::Boids(_) => target("boid", aim.id[0], aim.offset.lane(0)),
            });
        }
        Behavior::Avoid { obstacles, .. } if cache.threat(block, obstacles).exists().test(0) => {
            let id = cache.threat(block, obstacles).id[0];
            let flock = &world.flocks[block.species_at];
            force.target = if obstacles && id & steer::WALL != 0 {
                wall_of(block, world, id & !steer::WALL).map(|(id, offset)| target("wall", id, offset))
            } else if obstacles {
                let obstacle = world.obstacles[id as usize];
                Some(target("obstacle", obstacle.id, block.offset_to([obstacle.x, obstacle.y]).lane(0)))
            } else {
                flock.find(id).map(|at| target("boid", id, block.offset_to(flock.boids.position(at)).lane(0)))
            };
        }
        _ => {}
    }
    force
}

/// The id of the wall that a segment belongs to, and the offset to that segment's nearest point.
fn wall_of<S: Simd>(block: &Block<S>, world: &World, segment: u32) -> Option<(u32, [f32; 2])> {
    let wall = world.walls.iter().flat_map(|wall| wall.points[1..].iter().map(|_| wall.id)).nth(segment as usize)?;
    let point = Point::of(block.p.lane(0));
    let world_around = Point::of(block.scene.model.space.size);
    let mut offsets = Vec::new();
    block.scene.solids.walls.within([point - world_around, point + world_around], |it, shift| {
        offsets.extend((it.number == segment).then(|| it.away(point - shift) * -1.0));
    });
    offsets.into_iter().min_by(|a, b| a.length().total_cmp(&b.length())).map(|offset| (wall, offset.rounded()))
}

fn zone<S: Simd>(
    block: &Block<S>,
    species: &Species,
    flocking: &Flocking,
    pass: &Pass,
    role: Role,
) -> explanation::Zone {
    let mut neighbors = steer::neighbors_of(block, pass, role);
    let neighbor_count = neighbors.len() as u32;
    neighbors.sort_unstable();
    neighbors.truncate(LISTED_NEIGHBORS);
    explanation::Zone {
        radius: flocking.radius.map_or(block.sight[0], |radius| radius as f32),
        inner_radius: flocking.inner_radius as f32,
        view_angle: flocking.view_angle.unwrap_or(species.view_angle) as f32,
        neighbor_count,
        neighbors,
    }
}
