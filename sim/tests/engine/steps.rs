//! The steps of a tick that draw, against the twin: grazing, attacks, death and birth.
//!
//! The twin gives chances. What is certain must happen, and the rest must happen about as often as it should. The state
//! between two steps is that of a copy of the world in which the later steps do nothing.

use std::collections::BTreeMap;

use flockd_protocol::Command;
use flockd_protocol::state::{Boid, State};
use flockd_scenario::Species;
use flockd_sim::World;
use rand::prelude::*;

use crate::HasColumns;
use crate::plane::{Vector, ZERO};
use crate::twin::Twin;

/// How often each thing came up, which shows that the random cases reach it.
#[derive(Debug, Default)]
pub struct Tally {
    counts: BTreeMap<String, usize>,
    /// For each sort of draw, how much more often it came true than it should have, and the variance of that.
    surprise: BTreeMap<&'static str, [f64; 2]>,
}

impl Tally {
    pub fn add(&mut self, what: &str, times: usize) {
        *self.counts.entry(what.into()).or_default() += times;
    }

    pub fn of(&self, what: &str) -> usize {
        self.counts.get(what).copied().unwrap_or(0)
    }

    /// Notes whether something `happened`, to which the twin gives some chance.
    #[track_caller]
    fn draw(&mut self, what: &'static str, happened: bool, twin: &Twin, chance: impl Fn(&Twin) -> f64) {
        let is_possible = |chance: f64| if happened { chance > 0.0 } else { chance < 1.0 };
        let chance_now = chance(twin);
        if is_possible(chance_now) {
            let [excess, variance] = self.surprise.entry(what).or_default();
            *excess += f64::from(happened) - chance_now;
            *variance += chance_now * (1.0 - chance_now);
        } else {
            let fickle = (0..40).any(|seed| is_possible(chance(&nudged(twin, seed))));
            assert!(fickle, "{what}: {happened} at a chance of {chance_now} in {}", twin.scenario.to_value());
            self.add("too close to call", 1);
        }
    }

    pub fn assert_fair(&self, draws: impl IntoIterator<Item = &'static str>) {
        for what in draws {
            let [excess, variance] = self.surprise[what];
            assert!(variance > 10.0 && excess.abs() < 4.0 * variance.sqrt(), "{what}: {self:?}");
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Step {
    Moving,
    Catching,
    Death,
    Birth,
}

/// The world after a tick in which no boid is caught, dies or is born after the `last` step.
pub fn ticked(world: &World, last: Step) -> World {
    let mut copy = world.clone();
    for (name, species) in &world.scenario().species {
        let later = [
            (Step::Catching, "catching.reach", species.catching.is_some()),
            (Step::Death, "death.chance", species.death.is_some()),
            (Step::Birth, "breeding.chance", species.breeding.is_some()),
        ];
        for (_, key, _) in later.into_iter().filter(|&(step, _, applies)| applies && step > last) {
            let path = format!("species.{name}.{key}");
            // A species that no longer names its goal would be flown to it.
            let names_goal = world.scenario().get(&path).unwrap().to_string().contains("goal");
            copy.apply(&Command::set(&path, if names_goal { "0 * sees(goal)".into() } else { serde_json::json!(0) }))
                .unwrap();
        }
    }
    copy.advance(1);
    copy
}

/// The twin, told who has won each cell: of those that want it, the one whose energy `after` moving shows that best.
pub fn with_grazers<'a>(mut twin: Twin<'a>, after: &State, tally: &mut Tally) -> Twin<'a> {
    let mut rivals: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for at in (0..twin.things.len()).filter(|&at| twin.things[at].species != "food") {
        twin.wanted_cell(at).into_iter().for_each(|cell| rivals.entry(cell).or_default().push(at));
    }
    let misfit = |at: usize| {
        let energy = find(after, twin.things[at].id).and_then(|boid| boid.energy());
        energy.map_or(0.0, |it| {
            (f64::from(it) - twin.energy(at, true)).abs() - (f64::from(it) - twin.energy(at, false)).abs()
        })
    };
    let winner = |rivals: &[usize]| {
        rivals.iter().min_by(|&&a, &&b| misfit(a).total_cmp(&misfit(b))).map(|&at| twin.things[at].id)
    };
    twin.grazers = rivals.iter().map(|(&cell, rivals)| (cell, winner(rivals).unwrap())).collect();
    tally.add("graze", rivals.len());
    tally.add("contest for grass", rivals.values().filter(|rivals| rivals.len() > 1).count());
    twin
}

fn find(state: &State, id: u32) -> Option<&Boid> {
    state.boids.binary_search_by_key(&id, |boid| boid.id).ok().map(|at| &state.boids[at])
}

/// Holds steps 4 to 6 of the coming tick to the twin. `first` is the twin at its start, and `moved` the end of step 3.
pub fn check_life(world: &World, first: &Twin, moved: &World, tally: &mut Tally) {
    let [caught, died, bred] = [Step::Catching, Step::Death, Step::Birth].map(|step| ticked(world, step));
    // Food that has run out moves only in step 7, and the grass and the fields change only then.
    let twin_of = |state: &State| {
        let mut twin = Twin::new(&bred, state);
        twin.things.truncate(state.boids.len());
        twin.things.extend(first.things.iter().filter(|it| it.species == "food").cloned());
        (twin.green, twin.grazers, twin.tick) = (first.green.clone(), first.grazers.clone(), first.tick);
        twin.fields = first.fields.clone();
        twin
    };
    let (start, counted) = (moved.state(), moved.measure().species);
    let mut twin = twin_of(&start);
    for ((item, earlier), boid) in twin.things.iter_mut().zip(&first.things).zip(&start.boids) {
        assert!(boid.age().is_none_or(|age| age == earlier.age + 1) && boid.traits() == earlier.traits, "{boid:?}");
        (item.age, item.rest) = (earlier.age, earlier.rest);
    }
    let [catches, losses] = check_attacks(&twin, &start, &caught.state(), tally);
    let deaths = check_deaths(&twin_of(&caught.state()), &caught.state(), &died.state(), tally);
    let births = check_births(&twin_of(&died.state()), &died.state(), &bred.state(), tally);
    let mut unexplained = catches.get(ANY).copied().unwrap_or(0);
    for (name, now) in &bred.measure().species {
        let rise = |metric| (now.get(metric).unwrap_or(0.0) - counted[name].get(metric).unwrap_or(0.0)) as u64;
        let expected = [&losses, &deaths, &births].map(|counts| counts.get(name).copied().unwrap_or(0));
        assert_eq!(["caught", "deaths", "births"].map(rise), expected, "{name}");
        unexplained -= rise("catches") - catches.get(name).copied().unwrap_or(0);
    }
    assert_eq!(unexplained, 0);
}

/// A number for each species.
type Counts = BTreeMap<String, u64>;
/// Stands for the hunter's species where a draw decides which hunter it is.
const ANY: &str = "";

fn count(counts: &mut Counts, species: &str) {
    *counts.entry(species.into()).or_default() += 1;
}

/// Returns the catches and the losses.
fn check_attacks(twin: &Twin, before: &State, after: &State, tally: &mut Tally) -> [Counts; 2] {
    let attacks = |twin: &Twin| Vec::from_iter((0..before.boids.len()).map(|at| twin.attack(at)));
    let planned = attacks(twin);
    let (mut catches, mut losses) = (Counts::new(), Counts::new());
    let mut respawns = [0, 0];
    let mut fed = BTreeMap::new();
    for victim in &before.boids {
        let on_it = |attacks: &[Option<(u32, f64)>]| {
            let theirs = before
                .boids
                .iter()
                .zip(attacks)
                .filter_map(|(hunter, it)| Some((hunter, it.filter(|it| it.0 == victim.id)?.1)));
            Vec::from_iter(theirs)
        };
        let chance = |attacks: &[_]| 1.0 - on_it(attacks).iter().map(|(_, chance)| 1.0 - chance).product::<f64>();
        let is_caught = find(after, victim.id).is_none();
        tally.draw("attack", is_caught, twin, |it| {
            if std::ptr::eq(it, twin) { chance(&planned) } else { chance(&attacks(it)) }
        });
        let mut hunters = on_it(&planned);
        tally.add(if is_caught { "catch" } else { "miss" }, usize::from(!hunters.is_empty()));
        hunters.retain(|(_, chance)| *chance > 0.0 && is_caught);

        let does_respawn =
            |(it, _): &(&Boid, f64)| twin.scenario.species[&it.species].catching.as_ref().unwrap().respawn;
        fed.extend(hunters.iter().map(|(hunter, _)| (hunter.id, hunters.len() == 1)));
        if is_caught {
            count(&mut losses, &victim.species);
            count(&mut catches, if let [(hunter, _)] = hunters[..] { &hunter.species } else { ANY });
            respawns[0] += usize::from(!hunters.is_empty() && hunters.iter().all(does_respawn));
            respawns[1] += usize::from(hunters.is_empty() || hunters.iter().any(does_respawn));
        }
    }
    for (at, (old, attack)) in before.boids.iter().zip(&planned).enumerate() {
        let (Some(new), Some(catching)) = (find(after, old.id), &twin.scenario.species[&old.species].catching) else {
            continue;
        };
        let rest = if attack.is_some() { catching.rest } else { twin.things[at].rest.saturating_sub(1) };
        assert_eq!(new.rest().unwrap_or(0), rest, "{new:?}");
        let gained = old.energy().map(|energy| energy + catching.gain as f32);
        match fed.get(&old.id) {
            Some(true) => assert_eq!(new.energy(), gained),
            Some(false) => assert!([old.energy(), gained].contains(&new.energy())),
            None => assert_eq!(new.energy(), old.energy()),
        }
    }
    let heirs = Vec::from_iter(after.boids.iter().filter(|boid| find(before, boid.id).is_none()));
    assert!((respawns[0]..=respawns[1]).contains(&heirs.len()), "{} respawned, not {respawns:?}", heirs.len());
    for heir in heirs {
        let mut survivors =
            before.boids.iter().filter(|it| it.species == heir.species && find(after, it.id).is_some()).peekable();
        let species = &twin.scenario.species[&heir.species];
        assert!(survivors.peek().is_none() || survivors.any(|parent| takes_after(heir, parent, species)), "{heir:?}");
        tally.add("heir", usize::from(!heir.traits().is_empty()));
    }
    [catches, losses]
}

fn takes_after(child: &Boid, parent: &Boid, species: &Species) -> bool {
    species.traits.iter().all(|(name, it)| {
        let [low, high] = it.span().map(|end| end as f32);
        let value = child.traits()[name];
        (low..=high).contains(&value) && f64::from(value - parent.traits()[name]).abs() <= it.mutation + 1e-4
    })
}

fn check_deaths(twin: &Twin, before: &State, after: &State, tally: &mut Tally) -> Counts {
    let mut deaths = Counts::new();
    for (at, boid) in before.boids.iter().enumerate() {
        let death = twin.scenario.species[&boid.species].death.as_ref();
        let alive = find(after, boid.id);
        tally.draw("death", alive.is_none(), twin, |it| {
            death.map_or(0.0, |death| it.chance(at, death.when.as_ref(), &death.chance))
        });
        assert!(alive.is_none_or(|alive| alive == boid));
        if alive.is_none() {
            count(&mut deaths, &boid.species);
            tally.add("death", 1);
        }
    }
    deaths
}

fn check_births(twin: &Twin, before: &State, after: &State, tally: &mut Tally) -> Counts {
    let mut births = Counts::new();
    let population = |state: &State, name: &str| state.boids.iter().filter(|boid| boid.species == name).count() as u32;
    let mut children = after.boids[before.boids.len()..].iter().peekable();
    for (at, parent) in before.boids.iter().enumerate() {
        let species = &twin.scenario.species[&parent.species];
        let Some(breeding) = &species.breeding else { continue };
        let chance = |twin: &Twin| twin.chance(at, breeding.when.as_ref(), &breeding.chance);
        let is_twin =
            |it: &&Boid| it.id != parent.id && (it.x, it.y, &it.species) == (parent.x, parent.y, &parent.species);
        if before.boids.iter().any(|it| is_twin(&it)) {
            // Whose child is whose cannot be told.
            return after.boids[before.boids.len()..]
                .iter()
                .fold(Counts::new(), |mut all, it| (count(&mut all, &it.species), all).1);
        }
        let child = children.next_if(is_twin);
        let now = population(after, &parent.species);
        assert!(now <= breeding.limit.max(population(before, &parent.species)));
        if now < breeding.limit {
            tally.draw("birth", child.is_some(), twin, chance);
        } else if child.is_some() {
            tally.draw("birth at the limit", true, twin, chance);
            tally.add("birth at the limit", 1);
        }
        let given = parent.energy().map(|energy| if child.is_some() { energy * breeding.share as f32 } else { 0.0 });
        assert_eq!(after.boids[at].energy(), parent.energy().zip(given).map(|(energy, given)| energy - given));
        let Some(child) = child else { continue };
        let speeds = [parent, child].map(|it| it.vx.hypot(it.vy));
        let speed = child.variables().get("max_speed").map_or(speeds[0], |own| own.min(speeds[0]));
        assert!(takes_after(child, parent, species) && (speed - speeds[1]).abs() < 1e-4, "{child:?} of {parent:?}");
        assert_eq!((child.energy(), child.age(), child.rest().unwrap_or(0), &child.rule), (given, Some(0), 0, &None));
        assert_eq!((child.owner(), child.goal()), (parent.owner(), None));
        count(&mut births, &child.species);
        tally.add("birth", 1);
    }
    assert_eq!(children.next(), None, "ids go to children in the order of their parents'");
    births
}

/// The twin with every position, velocity, energy and variable off by about as much as 32 bits round them.
pub fn nudged<'a>(twin: &Twin<'a>, seed: u64) -> Twin<'a> {
    let (mut twin, mut rng) = (twin.clone(), StdRng::seed_from_u64(seed));
    let side = twin.scenario.world.width.max(twin.scenario.world.height);
    let mut error = |size: f64| Vector(rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)) * (size * 3e-7);
    twin.gap_error = error(side);
    for item in &mut twin.things {
        item.p = item.p + error(side);
        item.v = if item.v == ZERO { ZERO } else { item.v + error(item.v.length()) };
        item.hunger += error(item.hunger).0;
        for value in item.variables.values_mut().filter(|value| value.fract() != 0.0) {
            *value += error((*value).into()).0 as f32;
        }
    }
    twin
}
