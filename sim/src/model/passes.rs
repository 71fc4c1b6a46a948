//! Flocking behaviors, compiled into as few walks over neighbors as they can share.

use flockd_scenario::{Falloff, Flocking, Response, Species};

/// A view cone, as c × |c| for the cosine c of its angle. Comparing against that needs no root.
#[derive(Clone, Copy, PartialEq)]
pub struct Cone(pub f32);

impl Cone {
    /// Below any cosine, so that everything passes.
    pub const ALL_ROUND: Self = Self(-2.0);

    pub fn new(degrees: f64) -> Self {
        // The sine of the complement is exactly 0 at a right angle, where the cosine is not.
        let cosine = libm::sin((90.0 - degrees).to_radians());
        if degrees < 180.0 { Self((cosine * cosine.abs()) as f32) } else { Self::ALL_ROUND }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Separation,
    Alignment,
    Cohesion,
}

/// One search for neighbors, which feeds up to one behavior of each [`Role`].
pub struct Pass {
    pub with: Vec<usize>,
    /// By role.
    parts: [Option<Part>; 3],
    /// The widest radius that any boid can have.
    pub reach: f32,
    pub loops: Vec<Loop>,
    /// The zones in which the k-th nearest is looked for, each with the roles that go by it.
    pub rankings: Vec<(Zone, Vec<Role>)>,
}

/// Where a flocking behavior looks.
#[derive(Clone, Copy, PartialEq)]
pub struct Zone {
    pub inner: f32,
    /// The widest that it is for any boid.
    pub outer: f32,
    /// Whether `outer` is each boid's own sight, and that is a trait.
    pub by_sight: bool,
    pub cone: Cone,
    /// How many of the nearest count, if not all.
    pub nearest: Option<u32>,
}

impl Zone {
    /// About how many candidates a boid weighs to find the nearest. A narrow view has to look farther.
    pub fn candidates(&self) -> f32 {
        let cosine = self.cone.0.abs().sqrt().copysign(self.cone.0).max(-1.0);
        let in_view = (cosine.acos() / std::f32::consts::PI).max(1e-9);
        (60.0 + 10.0 * self.nearest.unwrap_or(0) as f32) / in_view
    }
}

/// The flocking behavior that plays one role of a pass.
#[derive(Clone, Copy)]
struct Part {
    zone: Zone,
    falloff: Falloff,
    /// Whether its force depends on how many neighbors there are.
    counts: bool,
}

/// One loop over a pass's candidates, for roles that have the same cone.
#[derive(Clone, Copy)]
pub struct Loop {
    pub cone: Cone,
    /// The role whose offsets fall off inversely.
    pub inverse: Option<Role>,
    /// Alignment, if it is served here.
    pub velocities: Option<Role>,
    /// The role whose offsets are linear, or are `unit` long.
    pub offsets: Option<Role>,
    pub unit: bool,
    /// Whether there is no inner radius, and nothing to count.
    pub bare: bool,
    /// Whether one test serves for velocities and offsets.
    pub shared_test: bool,
}

impl Loop {
    #[inline(always)]
    pub fn roles(&self) -> impl Iterator<Item = Role> + use<> {
        [self.inverse, self.velocities, self.offsets].into_iter().flatten()
    }

    /// Takes on a role, if it has a place for it. A root and two divisions are too slow to share a loop.
    fn take(&mut self, role: Role, part: &Part) -> bool {
        let (place, fits) = match part.falloff {
            _ if role == Role::Alignment => (&mut self.velocities, true),
            Falloff::Inverse => (&mut self.inverse, !self.unit),
            Falloff::Linear => (&mut self.offsets, true),
            Falloff::Unit => (&mut self.offsets, self.inverse.is_none()),
        };
        let taken = fits && place.is_none() && self.cone == part.zone.cone;
        if taken {
            *place = Some(role);
            self.unit |= role != Role::Alignment && part.falloff == Falloff::Unit;
        }
        taken
    }
}

impl Pass {
    #[inline(always)]
    pub fn zone(&self, role: Role) -> Option<&Zone> {
        self.parts[role as usize].as_ref().map(|part| &part.zone)
    }

    /// The widest radius within which every boid is looked at, however many there are, for the widest `sight`.
    pub fn fixed_reach(&self, sight: f32) -> f32 {
        let zones = self.parts.iter().flatten().map(|part| &part.zone);
        let outer = |zone: &Zone| if zone.by_sight { sight } else { zone.outer };
        zones.map(|zone| if zone.nearest.is_some() { zone.inner } else { outer(zone) }).fold(0.0, f32::max)
    }

    /// About the work of one candidate, where that of Reynolds' three rules with their defaults is 1.
    pub fn effort(&self) -> f32 {
        let of_loop = |it: &Loop| {
            let terms = if it.unit {
                2.0
            } else {
                1.0 + 0.3 * f32::from(!it.bare) + 0.3 * f32::from(it.cone != Cone::ALL_ROUND)
            };
            terms * self.reach_of(it) / self.reach.max(f32::MIN_POSITIVE)
        };
        self.loops.iter().map(of_loop).sum::<f32>().max(1.0)
    }

    fn reach_of(&self, it: &Loop) -> f32 {
        it.roles().filter_map(|role| self.zone(role)).map(|zone| zone.outer).fold(0.0, f32::max)
    }

    /// Zones that differ only in their radius share one: the k-th nearest in the wider is that of the narrower too,
    /// or else lies beyond it.
    fn plan_ranking(&mut self, zone: Zone, role: Role) {
        let alike = |it: &Zone| (it.inner, it.cone, it.nearest) == (zone.inner, zone.cone, zone.nearest);
        if let Some((shared, roles)) = self.rankings.iter_mut().find(|(it, _)| alike(it)) {
            shared.outer = shared.outer.max(zone.outer);
            roles.push(role);
        } else if zone.nearest.is_some() {
            self.rankings.push((zone, vec![role]));
        }
    }

    fn plan_loops(&mut self) {
        let mut loops: Vec<Loop> = Vec::new();
        // An inverse loop that serves more than one role keeps no count for that one.
        let counts_inverse =
            |role: &Role| self.parts[*role as usize].is_some_and(|it| it.counts && it.falloff == Falloff::Inverse);
        for role in [Role::Cohesion, Role::Alignment, Role::Separation] {
            let Some(part) = &self.parts[role as usize] else { continue };
            // A root is not worth taking for the candidates of a wider zone, nor its loop lengthening for a narrow one.
            let near = |it: &&mut Loop| match it.unit {
                true => part.zone.outer > self.reach_of(it) / 2.0,
                false => part.falloff != Falloff::Unit,
            };
            if !loops
                .iter_mut()
                .filter(near)
                .filter(|it| !it.inverse.as_ref().is_some_and(counts_inverse))
                .any(|it| it.take(role, part))
            {
                let cone = part.zone.cone;
                let mut new = Loop {
                    cone,
                    inverse: None,
                    velocities: None,
                    offsets: None,
                    unit: false,
                    bare: false,
                    shared_test: false,
                };
                new.take(role, part);
                loops.push(new);
            }
        }
        for it in &mut loops {
            let zone = |role: Option<Role>| role.and_then(|role| self.zone(role));
            let mut parts = it.roles().filter_map(|role| self.parts[role as usize]);
            it.bare = parts.all(|part| part.zone.inner == 0.0 && !part.counts);
            it.shared_test = zone(it.velocities).zip(zone(it.offsets)).is_none_or(|(one, other)| one == other);
        }
        self.reach = loops.iter().map(|it| self.reach_of(it)).fold(0.0, f32::max);
        self.loops = loops;
    }
}

/// What a species' flocking behaviors take from the species.
pub struct FlockingDefaults<'a> {
    species: &'a Species,
    widest_sight: f64,
    sight_is_trait: bool,
}

impl<'a> FlockingDefaults<'a> {
    /// `widest_sight` is the species' `sight`, or the top of its range where it is a trait.
    pub fn of(species: &'a Species, widest_sight: f64, sight_is_trait: bool) -> Self {
        Self { species, widest_sight, sight_is_trait }
    }

    /// Gives a flocking behavior a place in the first pass that has room for it, and says which that is.
    pub fn join(
        &self,
        passes: &mut Vec<Pass>,
        flocking: &Flocking,
        with: Vec<usize>,
        role: Role,
        falloff: Falloff,
    ) -> usize {
        let zone = Zone {
            inner: flocking.inner_radius as f32,
            outer: flocking.radius.unwrap_or(self.widest_sight) as f32,
            by_sight: flocking.radius.is_none() && self.sight_is_trait,
            cone: Cone::new(flocking.view_angle.unwrap_or(self.species.view_angle)),
            nearest: flocking.nearest,
        };
        let free = passes.iter().position(|pass| pass.with == with && pass.parts[role as usize].is_none());
        let index = free.unwrap_or_else(|| {
            passes.push(Pass { with, parts: [None; 3], reach: 0.0, loops: Vec::new(), rankings: Vec::new() });
            passes.len() - 1
        });
        let counts = role != Role::Separation && flocking.response != Response::Steer;
        passes[index].parts[role as usize] = Some(Part { zone, falloff, counts });
        passes[index].plan_loops();
        passes[index].plan_ranking(zone, role);
        index
    }
}
