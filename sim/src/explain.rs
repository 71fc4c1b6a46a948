//! Why one boid steers as it does. It runs the tick's own code on a block of that boid alone, so the two agree.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::Problem;
use flockd_protocol::condition::{Comparison, Condition};
use flockd_protocol::explanation::{self, Explanation, Force, LISTED_NEIGHBORS, Reading, RuleCheck};
use flockd_protocol::scenario::{Flocking, Species};

use crate::World;
use crate::model::{Check, Pass, Role, Target, Urge};
use crate::steer::{self, Block, Memo, Scene};
use crate::tick::Scratch;

impl World {
    /// A boid, and what it will do in the coming tick if nothing is changed first.
    pub fn explain(&self, id: u32) -> Result<Explanation, Problem> {
        let (species, at) = self.boid_at(id)?;
        let mut scratch = Scratch::default();
        scratch.index(self);
        let scene = scratch.scene(&self.model, self.chance());
        let slot = scene.flocks[species].things.id.iter().position(|&other| other == id).unwrap_or_default();
        let mut why = dispatch!(self.vectors.0, simd => explain(simd, self, &scene, species, slot));
        let (flock, kind) = (&self.flocks[species], &self.model.kinds[species]);
        let boid = flock.boids.get(at);
        (why.tick, why.id, why.species) = (self.tick, id, kind.name.clone());
        ([why.x, why.y], [why.vx, why.vy]) = (boid.position, boid.velocity);
        why.hunger = kind.feeding.as_ref().map(|_| boid.level);
        (why.sight, why.view_angle) = (kind.sight, self.scenario.species[&kind.name].view_angle as f32);
        why.last_rule = kind.rules.get(usize::from(flock.rule[at])).map(|rule| rule.name.clone());
        why.neighbors =
            why.forces.iter().flat_map(|force| &force.zone).flat_map(|zone| zone.neighbors.clone()).collect();
        why.neighbors.sort_unstable();
        why.neighbors.dedup();
        Ok(why)
    }
}

#[simd]
fn explain<S: Simd>(simd: S, world: &World, scene: &Scene, species: usize, slot: usize) -> Explanation {
    let mut block = Block::load(simd, scene, species, slot, 1);
    steer::feed(&mut block, |_| {});
    let (block, memo) = (&block, &mut Memo::new(&block));
    let (kind, written) = (block.kind, &world.scenario.species[&block.kind.name]);
    let (chosen, sum) = steer::choose(block, memo);
    let force = sum.limit(kind.max_force);

    let mut why = Explanation::default();
    (why.sum, why.force, why.next_velocity) = (sum.lane(0), force.lane(0), steer::new_velocity(block, force).lane(0));
    for (rule, written) in kind.rules.iter().zip(written.rules().iter()) {
        let mut report = RuleCheck::default();
        (report.rule, report.when) = (rule.name.clone(), written.when.clone());
        report.holds = rule.when.as_ref().is_none_or(|when| steer::holds(block, memo, when, block.live).any_true());
        if let (Some(check), Some(Ok(condition))) = (&rule.when, written.when.as_deref().map(Condition::parse)) {
            let tests = leaves(check).into_iter().zip(condition.tests());
            report.sensors = tests.map(|(check, test)| reading(block, memo, check, test.reading())).collect();
        }
        why.conditions.push(report);
    }
    if let Some(rule) = kind.rules.get(chosen[0] as usize) {
        why.rule = Some(rule.name.clone());
        why.forces = rule.urges.iter().map(|&urge| contribution(block, memo, world, written, urge)).collect();
    }
    why
}

/// The tests of a condition, from left to right.
fn leaves(check: &Check) -> Vec<&Check> {
    match check {
        Check::Not(inner) => leaves(inner),
        Check::All(parts) | Check::Any(parts) => parts.iter().flat_map(leaves).collect(),
        test => vec![test],
    }
}

fn reading<S: Simd>(block: &Block<S>, memo: &mut Memo<S>, check: &Check, sensor: String) -> Reading {
    let mut reading = Reading::default();
    reading.holds = steer::holds(block, memo, check, block.live).any_true();
    if let &Check::Compare(gauge, comparison, bound) = check {
        let value = steer::read(block, memo, gauge, block.live, f32::INFINITY)[0];
        let relation = match comparison {
            Comparison::Under => "under",
            Comparison::AtMost => "at most",
            Comparison::Over => "over",
            Comparison::AtLeast => "at least",
        };
        let not = if reading.holds { "" } else { "not " };
        reading.text = format!("{sensor} = {}, {not}{relation} {bound}", rounded(value, bound));
        reading.value = value.to_string().parse::<f64>().ok().into();
    } else {
        reading.text = format!("{sensor}: {}", if reading.holds { "yes" } else { "no" });
        reading.value = reading.holds.into();
    }
    reading.sensor = sensor;
    reading
}

/// A value with few digits, but enough to show which side of `bound` it is on.
fn rounded(value: f32, bound: f32) -> String {
    if value.is_infinite() {
        return "infinite (there is none)".into();
    }
    let fewest = if value.abs() < 10.0 { 2 } else { 0 };
    let mut tries = (fewest..8).filter_map(|digits| format!("{value:.digits$}").parse::<f32>().ok());
    (tries.find(|shown| shown.partial_cmp(&bound) == value.partial_cmp(&bound)).unwrap_or(value) + 0.0).to_string()
}

fn contribution<S: Simd>(block: &Block<S>, memo: &mut Memo<S>, world: &World, species: &Species, urge: usize) -> Force {
    let (name, behavior) = species.behaviors.iter().nth(urge).expect("each urge is a behavior");
    let mut force = Force::default();
    force.behavior = name.clone();
    force.kind = serde_json::json!(behavior)["kind"].as_str().unwrap_or_default().into();
    force.weight = block.kind.urges[urge].1;
    force.force = (steer::force(block, memo, urge, block.live) * force.weight).lane(0);
    let target = |kind: &str, id: u32, offset: [f32; 2]| {
        let mut target = explanation::Target::default();
        (target.kind, target.id, target.offset) = (kind.into(), id, offset);
        target
    };
    match block.kind.urges[urge].0 {
        Urge::Flock { pass, role, .. } => {
            force.zone = behavior.flocking().map(|it| zone(block, species, it, &block.kind.passes[pass], role));
        }
        Urge::Chase { target: wanted, in_sight, .. } => {
            let quarry = steer::quarry(block, wanted, in_sight, block.live);
            force.target = quarry.found.any_true().then(|| match wanted {
                Target::Food => target("food", world.food[quarry.id[0] as usize].id, quarry.offset.lane(0)),
                Target::Species(_) => target("boid", quarry.id[0], quarry.offset.lane(0)),
            });
        }
        Urge::Avoid { obstacles, .. } if memo.threat(block, obstacles).exists().test(0) => {
            let (id, flock) = (memo.threat(block, obstacles).id[0], &world.flocks[block.species]);
            force.target = if obstacles {
                let rock = world.obstacles[id as usize];
                Some(target("obstacle", rock.id, block.offset_to([rock.x, rock.y]).lane(0)))
            } else {
                flock.find(id).map(|at| target("boid", id, block.offset_to(flock.boids.position(at)).lane(0)))
            };
        }
        _ => {}
    }
    force
}

fn zone<S: Simd>(
    block: &Block<S>,
    species: &Species,
    flocking: &Flocking,
    pass: &Pass,
    role: Role,
) -> explanation::Zone {
    let mut zone = explanation::Zone::default();
    (zone.radius, zone.inner_radius) = (flocking.radius.unwrap_or(species.sight) as f32, flocking.inner_radius as f32);
    zone.view_angle = flocking.view_angle.unwrap_or(species.view_angle) as f32;
    for &other in &pass.with {
        let index = &block.scene.flocks[other];
        index.near(&block.area, block.reach(pass, other), |span| {
            let used = span.slots.filter(|&slot| steer::is_neighbor(block, pass, role, other, slot));
            zone.neighbors.extend(used.map(|slot| index.things.id[slot]));
        });
    }
    zone.neighbor_count = zone.neighbors.len() as u32;
    zone.neighbors.sort_unstable();
    zone.neighbors.truncate(LISTED_NEIGHBORS);
    zone
}
