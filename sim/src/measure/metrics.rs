//! The function of each metric. Their names and labels are in the table of `flockd_scenario::metrics`.

use std::cell::OnceCell;

use flockd_scenario::columns::Column;
use flockd_scenario::metrics::{METRICS, Metric, Metrics, Sample};

use super::flock::group_of;
use super::group::{Group, length};
use super::own_metrics::own_metric;
use crate::model::Species;
use crate::steer::Scene;
use crate::world::flock::Flock;
use crate::world::scratch::{Scratch, TickContext};
use crate::{CancelToken, World};

/// The value of a metric, or None where it is undefined. `subject` is what a `*` in its name stands for.
///
/// `group` may have to search, so it is called only by the metrics that need it. Tracks of animals have no `flock`.
fn value<'a>(metric: Metric, subject: &str, group: impl Fn() -> &'a Group, flock: Option<FlockView>) -> Option<f64> {
    let per_member = |total: f64| ratio(total, group().members);
    let has_pairs = || group().members > 1;
    match metric {
        Metric::Population => Some(flock.map_or_else(|| group().members, |flock| flock.stored().len()) as f64),
        Metric::Speed => group().speeds.mean(),
        Metric::SpeedSd => group().speeds.standard_deviation(),
        Metric::Polarization => ratio(length(group().heading), group().moving),
        Metric::Milling => ratio(length(group().spin), group().moving).filter(|_| has_pairs()),
        Metric::Nearest => per_member(group().nearest).filter(|_| has_pairs()),
        Metric::Neighbors => per_member(group().neighbors as f64),
        Metric::Flocks => Some(group().flocks.into()),
        Metric::ToCenter => per_member(group().to_center).filter(|_| has_pairs()),
        Metric::Elongation => group().elongation(),
        Metric::Bearing => ratio(group().degrees, group().bearings),
        Metric::Beside => ratio(group().beside as f64, group().bearings),
        Metric::Hungry => mean(flock?.values(Column::Energy)?.map(|energy| f64::from(energy <= 0.0))),
        Metric::Energy => mean(flock?.values(Column::Energy)?),
        Metric::Age => mean(flock?.values(Column::Age)?),
        Metric::Trait => mean(flock?.values(Column::Trait(subject.into()))?),
        Metric::TraitSd => standard_deviation(flock?.values(Column::Trait(subject.into()))?),
        Metric::Variable => mean(flock?.values(Column::Variable(subject.into()))?),
        Metric::VariableSd => standard_deviation(flock?.values(Column::Variable(subject.into()))?),
        Metric::State => flock?.share_in_state(subject),
        Metric::Own => {
            own_metric(flock?.world, &flock?.measurer.scene(), flock?.species, subject, flock?.measurer.cancel)
        }
        Metric::Rule => flock?.share_following(subject),
        Metric::Bites => Some(flock?.stored().bites as f64),
        Metric::Catches => Some(flock?.stored().catches as f64),
        Metric::Births => flock?.total(flock?.stored().births, |species| species.breeding.is_some()),
        Metric::Deaths => flock?.total(flock?.stored().deaths, |species| species.death.is_some()),
        Metric::Caught => flock?.total(flock?.stored().caught, |species| species.catching.is_some()),
        Metric::Field => flock?.measurer.field_mean(subject),
        Metric::Grass => mean(flock?.world.grass.as_ref()?.bare.iter().map(|&ticks| f64::from(ticks == 0))),
    }
}

fn ratio(total: f64, count: usize) -> Option<f64> {
    (count > 0).then(|| total / count as f64)
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let count = values.len();
    ratio(values.sum(), count)
}

/// Of the whole population, so it divides by n.
fn standard_deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> Option<f64> {
    let middle = mean(values.clone())?;
    mean(values.map(|value| (value - middle) * (value - middle))).map(f64::sqrt)
}

/// Every metric of one species. An optional one is left out where it is undefined.
fn all_values<'a>(group: impl Fn() -> &'a Group, flock: Option<FlockView>) -> Metrics {
    let mut entries = Vec::new();
    let named = flock.map_or(Vec::new(), |flock| flock.world.scenario.named_metrics(flock.written()));
    for info in METRICS {
        let subjects = match info.name.contains('*') {
            true => named.iter().filter(|(metric, _)| *metric == info.metric).map(|(_, subject)| &**subject).collect(),
            false => vec![""],
        };
        let values =
            subjects.into_iter().map(|subject| (info.metric.name(subject), value(info.metric, subject, &group, flock)));
        entries.extend(values.filter(|(_, value)| value.is_some() || !info.optional));
    }
    entries.into_iter().collect()
}

impl Group {
    /// The metrics of a group of animals.
    pub fn metrics(&self) -> Metrics {
        all_values(|| self, None)
    }
}

/// One species of a world.
#[derive(Clone, Copy)]
struct FlockView<'a> {
    measurer: &'a Measurer<'a>,
    world: &'a World,
    species: usize,
}

impl<'a> FlockView<'a> {
    fn stored(self) -> &'a Flock {
        &self.world.flocks[self.species]
    }

    fn compiled(self) -> &'a Species {
        &self.world.model.species[self.species]
    }

    fn written(self) -> &'a flockd_scenario::Species {
        &self.world.scenario.species[&self.compiled().name]
    }

    /// `subject` is `VARIABLE.STATE`.
    fn share_in_state(self, subject: &str) -> Option<f64> {
        let (name, state) = subject.split_once('.')?;
        let number = self.written().variables.get(name)?.states.iter().position(|known| known == state)? as f64;
        mean(self.values(Column::Variable(name.into()))?.map(|value| f64::from(value == number)))
    }

    fn values(self, column: Column) -> Option<impl ExactSizeIterator<Item = f64> + Clone> {
        Some(self.world.column(self.species, &column)?.iter().map(|&value| value.into()))
    }

    fn share_following(self, rule: &str) -> Option<f64> {
        let rule = self.compiled().rules.iter().position(|known| known.name == rule).filter(|_| self.world.tick > 0)?;
        let chosen = &self.stored().rule;
        ratio(chosen.iter().filter(|&&chosen| usize::from(chosen) == rule).count() as f64, chosen.len())
    }

    /// A running total, if it has begun to count or some species can add to it.
    fn total(self, count: u64, can_add: fn(&Species) -> bool) -> Option<f64> {
        (count > 0 || self.world.model.species.iter().any(can_add)).then_some(count as f64)
    }
}

/// Measures one world. It builds indexes of its own when they are first needed, so measuring never changes a run.
pub struct Measurer<'a> {
    world: &'a World,
    cancel: &'a CancelToken,
    scratch: OnceCell<Scratch>,
    groups: Vec<OnceCell<Group>>,
    field_means: Vec<OnceCell<f64>>,
}

impl<'a> Measurer<'a> {
    pub fn new(world: &'a World, cancel: &'a CancelToken) -> Self {
        let groups = world.flocks.iter().map(|_| OnceCell::new()).collect();
        Self { world, cancel, scratch: OnceCell::new(), groups, field_means: vec![OnceCell::new(); world.fields.len()] }
    }

    /// One metric of one species, if both exist and it is defined.
    pub fn by_name(&self, species: &str, metric: &str) -> Option<f64> {
        let species = self.world.model.species.iter().position(|known| known.name == species)?;
        let (metric, subject) = Metric::parse(metric)?;
        value(metric, subject, || self.group(species), Some(FlockView { measurer: self, world: self.world, species }))
    }

    fn sample(&self) -> Sample {
        let species = self.world.model.species.iter().enumerate().map(|(species, compiled)| {
            (
                compiled.name.clone(),
                all_values(|| self.group(species), Some(FlockView { measurer: self, world: self.world, species })),
            )
        });
        Sample { tick: self.world.tick, species: species.collect() }
    }

    fn field_mean(&self, name: &str) -> Option<f64> {
        let field = self.world.scenario.field_at(name)?;
        Some(*self.field_means[field].get_or_init(|| {
            let values = self.world.field(field).values;
            // Eight sums do not wait for one another.
            let mut sums = [0.0; 8];
            values.chunks(8).for_each(|some| sums.iter_mut().zip(some).for_each(|(sum, &it)| *sum += f64::from(it)));
            sums.iter().sum::<f64>() / values.len() as f64
        }))
    }

    fn group(&self, species: usize) -> &Group {
        self.groups[species].get_or_init(|| group_of(self.world, &self.scene(), species, self.cancel))
    }

    fn scene(&self) -> Scene<'_> {
        let world = self.world;
        let scratch = self.scratch.get_or_init(|| Scratch::of(&world.contents()));
        // Ties go by id, so that a measurement does not depend on the seed.
        scratch.scene(&world.model, world.grass.as_ref(), &world.fields, TickContext { ties: None, ..world.context() })
    }
}

impl World {
    /// The metrics of every species.
    pub fn measure(&self) -> Sample {
        Measurer::new(self, &CancelToken::NEVER).sample()
    }

    /// The same, or None if it is canceled.
    pub fn try_measure(&self, cancel: &CancelToken) -> Option<Sample> {
        Some(Measurer::new(self, cancel).sample()).filter(|_| !cancel.is_canceled())
    }
}
