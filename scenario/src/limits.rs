//! The bounds on what people may write. `docs/scenarios.md` and `docs/security.md` list them for users.

/// Bytes in a scenario file, or in the body of a host's request.
pub const DOCUMENT_BYTES: usize = 4 << 20;
/// Levels of lists and tables inside one another.
pub const DOCUMENT_DEPTH: usize = 16;
/// Boids in one world.
pub const BOIDS: u32 = 2_000_000;
/// Boids that one species places by hand.
pub const PLACED_BOIDS: usize = 10_000;
/// Species in a scenario, and also its groups.
pub const SPECIES: usize = 32;
/// Rules of a species.
pub const RULES: usize = 32;
/// Behaviors of a species.
pub const BEHAVIORS: usize = 32;
/// Foods in a world.
pub const FOOD: usize = 10_000;
/// Obstacles in a world.
pub const OBSTACLES: usize = 10_000;
/// Sliders in a scenario, and also its named parameters, its definitions, its formulas and its charts.
pub const SLIDERS: usize = 64;
/// Characters in a name.
pub const NAME_LENGTH: usize = 64;
/// Characters in a description.
pub const DESCRIPTION_LENGTH: usize = 500;
/// Characters in an expression.
pub const CONDITION_LENGTH: usize = 1_000;
/// Parentheses, leading minuses and `not`s inside one another in an expression.
pub const CONDITION_DEPTH: usize = 32;
/// Times that one expression has `neighbors(X, R)`.
pub(crate) const NEIGHBOR_COUNTS: usize = 8;
/// Totals over neighbors in one expression, counting each place at which one is written once.
pub const TOTALS: usize = 16;
/// The same, in all expressions of a species.
pub const TOTALS_OF_SPECIES: usize = 64;
/// Numbers, names, calls and operators that definitions and fields' formulas bring into one expression, once they are written out.
pub const EXPANDED_PARTS: usize = 2_000;
/// The same, in all expressions of a species.
pub const EXPANDED_PARTS_OF_SPECIES: usize = 10_000;
/// Levels of such parts inside one another.
pub const EXPANDED_DEPTH: usize = 256;
/// The largest number in an expression.
pub(crate) const NUMBER: f64 = 1e30;
/// Traits of a species.
pub const TRAITS: usize = 8;
/// Variables of a species, and also its own metrics.
pub const VARIABLES: usize = 16;
/// States of a variable, and also the `colors` of a species.
pub const STATES: usize = 32;
/// Cells of grass.
pub const GRASS_CELLS: usize = 1_000_000;
/// Fields in a scenario.
pub const FIELDS: usize = 8;
/// Cells of all fields together.
pub const FIELD_CELLS: u64 = 4_000_000;
/// Values in one `set_field`.
pub const FIELD_VALUES: usize = 200_000;
/// Bytes in the file of a field's `picture`.
pub const PICTURE_BYTES: usize = 64 << 20;
/// Characters in a field's `text`.
pub const LETTERING: usize = 200;
/// Straight pieces of all walls together.
pub const WALL_SEGMENTS: usize = 10_000;
/// The most neighbors that `nearest` can ask for.
pub const NEAREST: u32 = 32;
/// The longest side of a world, in world units.
pub const SIDE: f64 = 1e6;
/// The largest radius, speed, force or amount. Sums of their squares stay finite in 32 bits.
pub const MAGNITUDE: f64 = 1e7;
/// The largest weight or factor.
pub const WEIGHT: f64 = 1e3;
/// The largest seed or tick: JavaScript reads every whole number up to this one exactly.
pub const WHOLE: u64 = (1 << 53) - 1;
/// Commands in one change.
pub const BATCH: usize = 1_000;
/// Ticks in one `step`.
pub const STEP: u32 = 1_000_000;
/// The ticks for which a room's limits and prices look ahead at its formulas: an hour.
pub const HORIZON: u64 = 216_000;
/// Boids in one `spawn`. A species' `count` adds more at once.
pub const SPAWN: u32 = 100_000;
/// Players in one world.
pub const PLAYERS: usize = 1_000;
/// Characters in all expressions of one player's rules.
pub const ENTRY_LENGTH: usize = 4_000;
/// Expressions in `play.observe`.
pub const OBSERVATIONS: usize = 64;
/// The highest id of a player. Every whole number up to it is exact in 32 bits.
pub const PLAYER_ID: u32 = 1 << 24;
