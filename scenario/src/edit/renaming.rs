//! Giving a species another name, wherever a scenario names it.

use serde_json::Value;

use super::Checks;
use super::path::find;
use crate::format::titled;
use crate::input::Faults;
use crate::{Scenario, limits};

impl Scenario {
    pub(super) fn with_species_renamed(&self, old: &str, new: &str) -> Result<Self, Faults> {
        let rename = |name: &mut String| {
            if name == old {
                *name = new.into();
            }
        };
        let moved = |path: &str| match path.strip_prefix(&format!("species.{old}.")) {
            Some(rest) => format!("species.{new}.{rest}"),
            None => path.into(),
        };
        let mut draft = self.clone();
        if let Some(species) = draft.species.remove(old) {
            draft.species.insert(new.into(), species);
        }
        draft.groups.values_mut().flatten().for_each(rename);
        draft.play.iter_mut().flat_map(|play| &mut play.species).for_each(rename);
        for slider in &mut draft.sliders {
            if moved(&slider.path) != slider.path
                && let Some(rest) = slider.label.strip_prefix(&titled(old)).filter(|rest| rest.starts_with(':'))
            {
                slider.label = titled(new).chars().chain(rest.chars()).take(limits::NAME_LENGTH).collect();
            }
            slider.path = moved(&slider.path);
        }
        draft.formulas = self.formulas.iter().map(|(path, formula)| (moved(path), formula.clone())).collect();
        for species in draft.species.values_mut() {
            species.catching.iter_mut().for_each(|catching| rename(&mut catching.target));
            for behavior in species.behaviors.values_mut() {
                if let Some(target) = behavior.target_mut() {
                    rename(target);
                }
                if let Some(with) = behavior.flocking_mut().and_then(|flocking| flocking.with.as_mut()) {
                    with.iter_mut().for_each(rename);
                }
            }
        }

        let of_species = draft.species.iter().flat_map(|(name, species)| {
            species.expressions().into_iter().map(move |(key, _)| format!("species.{name}.{key}"))
        });
        let mut value = draft.to_value();
        let definitions = draft.definitions.keys().map(|name| format!("definitions.{name}"));
        let of_game =
            draft.play.iter().flat_map(|it| it.expressions_of_boids().map(|it| it.0).chain(["play.score".into()]));
        for path in of_species.chain(definitions).chain(of_game) {
            if let Value::String(text) = find(&mut value, &path, false)?.value {
                *text = self.with_subject_renamed(text, old, new);
            }
        }
        self.replace_with(Checks::Stored, value)
    }

    /// An expression with `new` wherever it senses `old`, or reads a metric of it.
    pub(super) fn with_subject_renamed(&self, expression: &str, old: &str, new: &str) -> String {
        let mut text = expression.to_owned();
        let Ok(tree) = self.parse(expression) else { return text };
        let starts = tree.leaves().filter_map(|leaf| match &leaf.subject {
            Some(subject) => (subject.text == old).then_some(subject.span.start),
            None => {
                let (species, metric) = leaf.name.text.split_once('.')?;
                (species == old && species != "other" && !matches!(metric, "x" | "y")).then_some(leaf.name.span.start)
            }
        });
        for start in Vec::from_iter(starts).into_iter().rev() {
            text.replace_range(start..start + old.len(), new);
        }
        text
    }
}
