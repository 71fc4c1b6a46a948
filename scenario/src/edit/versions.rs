//! Telling how two versions of a scenario differ, and carrying one's changes over to another.
//!
//! *Tuning* is what a class may do to a scenario: moving the steering values and parameters. The rest is its *build*.

use serde_json::Value;

use super::draft::outline;
use super::path::find;
use super::{Checks, Formulas};
use crate::{Scenario, merge_patch};

impl Scenario {
    /// The scenario with what its formulas come to at tick 0.
    pub fn at_start(&self) -> Self {
        Formulas::of(self).applied(self, 0).unwrap_or_else(|| self.clone())
    }

    /// Whether the two differ only in their tuning, their titles and their descriptions.
    pub fn has_same_build(&self, other: &Self) -> bool {
        let tuned = self.with_values(self.tuning_in(other));
        Self { title: other.title.clone(), description: other.description.clone(), ..tuned }.at_start()
            == other.at_start()
    }

    /// This scenario, which was changed from `base`, with the tuning that `other` has had since `base` too. Where both
    /// have changed a value, this one's stays.
    pub fn with_tuning(&self, base: &Self, other: &Self) -> Self {
        let own = base.changed_values(self);
        let mut tuning = base.tuning_in(other);
        tuning.retain(|(path, _)| own.iter().all(|(changed, _)| changed != path));
        self.with_values(tuning)
    }

    /// Whether this is `before` with no other change than its sliders moved, or its food.
    pub fn only_slides(&self, before: &Self) -> bool {
        let paths = Vec::from_iter(before.sliders.iter().map(|slider| slider.path.as_str()));
        let mut value = outline(self, &paths);
        let now =
            paths.iter().filter_map(|path| Some((path.to_string(), find(&mut value, path, false).ok()?.value.clone())));
        let mut slid = before.with_values(now.collect());
        if slid.food.len() == self.food.len() {
            slid.food = self.food.clone();
        }
        slid.at_start() == self.at_start()
    }

    /// Each path at which `other` has another value, with that value. A list counts as one value.
    fn changed_values(&self, other: &Self) -> Vec<(String, Value)> {
        let [mut old, mut new] = Self::without_common_lists([self, other]);
        // No value in these lists is tuning, and they can be long.
        for scenario in [&mut old, &mut new] {
            (scenario.food, scenario.obstacles, scenario.walls) = Default::default();
        }
        let patch = merge_patch::between(&old.to_value(), &new.to_value());
        let changes = patch.iter().filter_map(Value::as_object).flat_map(merge_patch::leaves);
        changes.map(|(path, value)| (path, value.clone())).collect()
    }

    /// The values that guests may set and that no formula sets, where `other` has other ones.
    fn tuning_in(&self, other: &Self) -> Vec<(String, Value)> {
        let mut changes = self.changed_values(other);
        if !changes.is_empty() {
            let (formulas, mut value) = (Formulas::of(self), outline(self, &[]));
            changes.retain(|(path, new)| {
                let is_opened = self.sliders.iter().any(|it| it.guests && it.path == *path);
                let is_free = (is_opened || path.starts_with("parameters.")) && new.is_number();
                let is_for_guests =
                    find(&mut value, path, false).is_ok_and(|it| is_free || it.schema.0["x-guest"] == true);
                is_for_guests && !formulas.governs(path)
            });
        }
        changes
    }

    /// This scenario with those of the values for which it has a place.
    fn with_values(&self, mut values: Vec<(String, Value)>) -> Self {
        if values.is_empty() {
            return self.clone();
        }
        let mut own = outline(self, &Vec::from_iter(values.iter().map(|(path, _)| path.as_str())));
        values.retain(|(path, value)| find(&mut own, path, false).is_ok_and(|place| place.value != value));
        let changes = Vec::from_iter(values.iter().map(|(path, value)| (path.as_str(), value.clone())));
        let changed = (!changes.is_empty()).then(|| self.set_with(Checks::Stored, changes).ok()).flatten();
        changed.unwrap_or_else(|| self.clone())
    }
}
