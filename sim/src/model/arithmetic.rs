//! What differs between versions of the engine, so that stored history replays as it was seen.

/// The version of the arithmetic. It goes up with any change that makes some run come out differently.
pub const ENGINE: u32 = 3;

/// Whether this engine has the arithmetic of a version, and so plays what that recorded bit for bit.
pub fn knows_engine(version: u32) -> bool {
    (1..=ENGINE).contains(&version)
}

/// The rules of one version. Today's has them all.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    /// No boid slips between obstacles that overlap, or jumps through one.
    pub closes_seams: bool,
    /// A draw, and not the lower id, settles a tie between boids.
    pub draws_ties: bool,
    /// A boid that appears at a random point appears outside obstacles.
    pub starts_clear: bool,
    /// Nothing solid is bitten or attacked through, and food refills on its own side of a fence.
    pub fences_reach: bool,
    /// A species' `count` leaves out its players' boids.
    pub spares_players: bool,
    /// A player who leaves or enters again keeps their totals, their wait and their rest.
    pub remembers_players: bool,
    /// A formula for a coordinate gives one in the world.
    pub confines_formulas: bool,
    /// An index leaves out the empty stretches between flocks, which changes the order of sums.
    pub skips_gaps: bool,
    /// `neighbors` and `flocks` go by each boid's own `sight`.
    pub measures_own_sight: bool,
    /// A command that adds, moves or removes food, an obstacle or a wall changes the scenario too.
    pub lists_places: bool,
}

impl Arithmetic {
    /// That of a version, or today's for an unknown one.
    pub fn of(version: u32) -> Self {
        let since = |first: u32| version >= first || !knows_engine(version);
        Self {
            closes_seams: since(2),
            draws_ties: since(3),
            starts_clear: since(3),
            fences_reach: since(3),
            spares_players: since(3),
            remembers_players: since(3),
            confines_formulas: since(3),
            skips_gaps: since(3),
            measures_own_sight: since(3),
            lists_places: since(3),
        }
    }
}
