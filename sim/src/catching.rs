//! Step 4 of a tick: hunters catch their targets.

use crate::World;
use crate::columns::NO_RULE;
use crate::model::Catching;
use crate::tick::Scratch;

/// A hunter that reaches a boid. The order of the fields is the order in which catches count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Catch {
    victim: u32,
    hunter: u32,
    hunter_species: usize,
    victim_slot: usize,
}

impl World {
    pub(crate) fn catch(&mut self, scratch: &mut Scratch) {
        let (model, mut catches) = (self.model.clone(), std::mem::take(&mut scratch.catches));
        catches.clear();
        for (species, kind) in model.kinds.iter().enumerate() {
            let Some(catching) = &kind.catching else { continue };
            catches.reserve(self.flocks[species].len());
            catches
                .extend((0..self.flocks[species].len()).filter_map(|at| self.reached(species, at, catching, scratch)));
        }
        catches.sort_unstable();
        catches.dedup_by_key(|catch| catch.victim);
        // The species that lose a boid for good, as bits.
        let mut thinned = 0_u64;
        for catch in &catches {
            let Some(catching) = &model.kinds[catch.hunter_species].catching else { continue };
            self.flocks[catch.hunter_species].catches += 1;
            let successor =
                (catching.respawn && self.next_boid < u32::MAX).then(|| self.newborn(catching.target, false));
            if let Some(boid) = successor {
                let flock = &mut self.flocks[catching.target];
                flock.boids.set(catch.victim_slot, boid);
                flock.rule[catch.victim_slot] = NO_RULE;
            } else {
                thinned |= 1 << catching.target;
            }
            self.pass_on_visit(catch.victim, successor.map(|boid| boid.id));
        }
        for (_, flock) in self.flocks.iter_mut().enumerate().filter(|(species, _)| thinned & 1 << species != 0) {
            flock.retain(|id| catches.binary_search_by_key(&id, |catch| catch.victim).is_err());
        }
        scratch.catches = catches;
    }

    /// The nearest target within reach of one hunter, now that all have moved.
    ///
    /// The targets are still in the order of their index, and none has moved farther than its species' stride, so
    /// widening the search by that much saves sorting them again.
    fn reached(&self, hunter_species: usize, at: usize, catching: &Catching, scratch: &Scratch) -> Option<Catch> {
        let (hunters, targets) = (&self.flocks[hunter_species].boids, &self.flocks[catching.target].boids);
        let (hunter, spot) = (hunters.id[at], hunters.position(at));
        let (mut best, mut found) = ((catching.reach * catching.reach, 0), None);
        scratch.flocks[catching.target].near(&[spot; 2], catching.reach + scratch.strides[catching.target], |span| {
            for victim_slot in span.slots {
                let ([x, y], victim) =
                    (self.model.space.offset(spot, targets.position(victim_slot)), targets.id[victim_slot]);
                if (x * x + y * y, victim) < best && victim != hunter {
                    best = (x * x + y * y, victim);
                    found = Some(Catch { victim, hunter, hunter_species, victim_slot });
                }
            }
        });
        found
    }
}
