//! The table of metrics. Files, charts, the lab, Python and the page all follow from it.
//!
//! To add a metric, add a row here and its function in `sim/src/measure/metrics.rs`.

use schemars::JsonSchema;
use serde::Serialize;

/// What is known about one metric.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct MetricInfo {
    /// The metric that this row describes.
    #[serde(skip)]
    pub metric: Metric,
    /// Its name in tables and in JSON. A `*` stands for the name of a rule, a trait, a variable, a state, a field or a metric.
    pub name: &'static str,
    /// What an axis calls it.
    pub label: &'static str,
    /// The label for one species, whose name replaces `{}`.
    pub label_of: &'static str,
    /// The same in everyday words, or empty if the label needs none.
    pub gloss: &'static str,
    /// Its definition.
    pub help: &'static str,
    /// What it is measured in.
    pub unit: Unit,
    /// How an experiment sums it up over time.
    pub kind: Kind,
    /// What a species must have for it to mean anything. Null for a metric that tracks of animals have too.
    pub needs: Option<Needs>,
    /// Whether only the tables of a scenario that meets `needs` have it.
    pub optional: bool,
    /// Whether its chart has a line for each species, rather than for the chosen one. That of a total always has.
    pub all_species: bool,
}

/// What a metric is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MetricUnit")]
#[allow(missing_docs)]
pub enum Unit {
    Number,
    Count,
    Boids,
    Share,
    Length,
    Speed,
    Degrees,
    Ticks,
    AspectRatio,
    StandardDeviation,
}

/// How an experiment sums a metric up over time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MetricKind")]
pub enum Kind {
    /// A statistic of the living boids. It is averaged, and has no value for a species that died out.
    Statistic,
    /// An amount that still means something with no boids. It is averaged.
    Level,
    /// A running total. The result is how much it grew.
    Total,
}

/// What a species must have for a metric to mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MetricNeeds")]
#[allow(missing_docs)]
pub enum Needs {
    Feeding,
    Catching,
    Breeding,
    Death,
    Hunters,
    Age,
    Grass,
    Fields,
    Rules,
    Traits,
    Variables,
    Metrics,
}

const DEFAULTS: MetricInfo = MetricInfo {
    metric: Metric::Population,
    name: "",
    label: "",
    label_of: "",
    gloss: "",
    help: "",
    unit: Unit::Number,
    kind: Kind::Statistic,
    needs: None,
    optional: false,
    all_species: false,
};

macro_rules! metrics {
    ($(#[doc = $help:literal] $metric:ident($name:literal, $label:literal) { $($field:ident: $value:expr),* })*) => {
        /// Something that is measured of one species.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Metric { $(#[doc = $help] $metric),* }

        /// Every metric, in the order of a table's columns.
        #[allow(clippy::needless_update, reason = "a row may give every field")]
        pub const METRICS: &[MetricInfo] = &[$(MetricInfo {
            metric: Metric::$metric,
            name: $name,
            label: $label,
            help: $help.trim_ascii(),
            $($field: $value,)*
            ..MetricInfo { label_of: concat!($label, " of {}"), ..DEFAULTS }
        }),*];
    };
}

metrics! {
    /// Boids alive.
    Population("population", "Population") { unit: Unit::Boids, kind: Kind::Level, all_species: true }
    /// Mean speed.
    Speed("speed", "Speed") { unit: Unit::Speed, all_species: true }
    /// The length of the mean heading: 1 when all fly one way. It is the order parameter of Vicsek et al. (1995).
    Polarization("polarization", "Polarization") { unit: Unit::Share, gloss: "flying one way" }
    /// How far they circle their center: 1 for a perfect mill. It is the angular momentum of Couzin et al. (2002).
    Milling("milling", "Milling") { unit: Unit::Share, gloss: "circling" }
    /// Mean distance to the nearest of the same species.
    Nearest("nearest", "Nearest-neighbor distance") { unit: Unit::Length }
    /// Mean number of the same species within `sight`, in any direction.
    Neighbors("neighbors", "Neighbors") { label_of: "Number of neighbors among {}" }
    /// Groups of two or more, linked by distances under `sight`.
    Flocks("flocks", "Flocks") { unit: Unit::Count, label_of: "Number of flocks among {}" }
    /// The share with an energy of 0 or less.
    Hungry("hungry", "Hungry share") { unit: Unit::Share, needs: Some(Needs::Feeding) }
    /// The share that followed each rule in the last tick.
    Rule("rules.*", "Share following “*”") {
        unit: Unit::Share, needs: Some(Needs::Rules), label_of: "Share of {} following “*”"
    }
    /// Bites of food so far.
    Bites("bites", "Bites") {
        unit: Unit::Count, kind: Kind::Total, needs: Some(Needs::Feeding), label_of: "Number of bites by {}"
    }
    /// Boids caught by this species so far.
    Catches("catches", "Catches") {
        unit: Unit::Count, kind: Kind::Total, needs: Some(Needs::Catching), label_of: "Number of catches by {}"
    }
    /// Boids born by `breeding` so far.
    Births("births", "Births") {
        unit: Unit::Count, kind: Kind::Total, needs: Some(Needs::Breeding), optional: true,
        label_of: "Number of births among {}"
    }
    /// Boids dead by `death` so far.
    Deaths("deaths", "Deaths") {
        unit: Unit::Count, kind: Kind::Total, needs: Some(Needs::Death), optional: true,
        label_of: "Number of deaths among {}", gloss: "apart from catches"
    }
    /// Boids lost to hunters so far.
    Caught("caught", "Number caught") {
        unit: Unit::Count, kind: Kind::Total, needs: Some(Needs::Hunters), optional: true,
        label_of: "Number of {} caught"
    }
    /// Mean energy.
    Energy("energy", "Energy") { needs: Some(Needs::Feeding), optional: true, all_species: true }
    /// Mean age.
    Age("age", "Age") { unit: Unit::Ticks, needs: Some(Needs::Age), optional: true, all_species: true }
    /// Each trait's mean under its name, and its standard deviation under `NAME.sd`.
    Trait("traits.*", "*") { needs: Some(Needs::Traits) }
    /// A trait's standard deviation.
    TraitSd("traits.*.sd", "* spread") { unit: Unit::StandardDeviation, needs: Some(Needs::Traits) }
    /// Each variable's mean under its name, and its standard deviation under `NAME.sd`. For one with states, the share in each under `NAME.STATE`.
    Variable("variables.*", "*") { needs: Some(Needs::Variables) }
    /// A variable's standard deviation.
    VariableSd("variables.*.sd", "* spread") { unit: Unit::StandardDeviation, needs: Some(Needs::Variables) }
    /// The share of the boids whose variable is in one state.
    State("variables.*.*", "Share in the state “*”") {
        unit: Unit::Share, needs: Some(Needs::Variables), label_of: "Share of {} in the state “*”"
    }
    /// The share of the world's cells of grass that are green.
    Grass("grass", "Green share of the grass") {
        unit: Unit::Share, kind: Kind::Level, needs: Some(Needs::Grass), optional: true,
        label_of: "Green share of the grass"
    }
    /// Each field's mean over its cells.
    Field("fields.*", "*") { kind: Kind::Level, needs: Some(Needs::Fields), label_of: "*" }
    /// Mean distance to their center.
    ToCenter("to_center", "Distance to the center") { unit: Unit::Length }
    /// How far they spread along their mean heading, over how far across it.
    Elongation("elongation", "Elongation") { unit: Unit::AspectRatio, gloss: "length over width" }
    /// Mean angle from the heading to the nearest of the same species: 0 is ahead, and 180 behind.
    Bearing("bearing", "Nearest-neighbor bearing") { unit: Unit::Degrees, gloss: "0° is ahead" }
    /// The share whose nearest of the same species is to one side, rather than ahead or behind.
    Beside("beside", "Side-by-side share") { unit: Unit::Share }
    /// The standard deviation of the speeds.
    SpeedSd("speed_sd", "Speed spread") { unit: Unit::Speed, gloss: "standard deviation", all_species: true }
    /// One of the species' own `metrics`.
    Own("*", "*") { needs: Some(Needs::Metrics) }
}
