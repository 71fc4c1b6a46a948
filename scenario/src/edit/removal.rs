//! Removing a part of a scenario with all that uses it.
//!
//! The checker finds the uses: each fault that a removal causes names one. So a new way to refer to a species needs
//! no code here, unless more than the key at fault must go.

use serde_json::Value;

use super::draft::Draft;
use super::path::find;
use super::{Edited, remove_nulls};
use crate::Scenario;
use crate::input::Faults;
use crate::read::checked;

impl Scenario {
    /// This scenario without what is at `paths`, and without all that cannot do without that.
    pub(super) fn without(&self, paths: &[String]) -> Result<Edited, Faults> {
        let inherited = checked(Draft::of(self, |_| false), None, None).err().unwrap_or_default();
        let mut draft = Draft::of(self, |_| true);
        let mut removed = Vec::new();
        for path in paths {
            *find(&mut draft.value, path, false)?.value = Value::Null;
        }
        loop {
            remove_nulls(&mut draft.value);
            let mut faults = checked(draft.clone(), Some(self), None).err().unwrap_or_default();
            faults.retain(|fault| !inherited.contains(fault));
            if faults.is_empty() {
                return Ok(Edited { scenario: self.runnable(draft)?, removed });
            }
            let users = Vec::from_iter(faults.iter().map(|fault| user_of(&fault.path, &draft.value)));
            let before = removed.len();
            for user in users.into_iter().flatten() {
                if let Ok(place) = find(&mut draft.value, &user, false)
                    && !place.value.is_null()
                {
                    let label = place.value["label"].as_str().map(|label| format!("sliders.{label}"));
                    *place.value = Value::Null;
                    removed.push(label.unwrap_or(user));
                }
            }
            if removed.len() == before {
                return Err(faults.into());
            }
        }
    }
}

/// The path of what must go for the fault at `path` to go, if a removal can fix it.
fn user_of(path: &str, scenario: &Value) -> Option<String> {
    let steps = Vec::from_iter(path.split('.'));
    let is_last_item = |list: &[&str]| {
        let mut value = scenario.clone();
        find(&mut value, &list.join("."), false).is_ok_and(|list| list.value.as_array().is_some_and(|it| it.len() == 1))
    };
    let sets_something = |species: &str, rule: &str| {
        let mut rules = scenario["species"][species]["rules"].as_array().into_iter().flatten();
        rules.any(|it| {
            it["name"] == rule
                && [&it["set"], &it["add"]].iter().any(|it| it.as_object().is_some_and(|it| !it.is_empty()))
        })
    };
    let kept_steps = match steps[..] {
        ["species", name, "rules", rule, "do", _] if is_last_item(&steps[..5]) && !sets_something(name, rule) => 4,
        ["species", _, "behaviors", _, "with", _] if is_last_item(&steps[..5]) => 4,
        ["species", _, "behaviors", _, "target" | "formula"] | ["species", _, "rules", _, "when"] => 4,
        // Without its condition or its chance, every boid would die or breed in every tick.
        ["species", _, "catching", "target"] | ["species", _, "death" | "breeding", _] => 3,
        ["groups", _, _] if is_last_item(&steps[..2]) => 2,
        ["play", "species", _] if is_last_item(&steps[..2]) => 1,
        ["sliders", _, ..] | ["fields", _, "formula"] => 2,
        ["species", _, "behaviors", _, "scale"]
        | ["species", _, "behaviors", _, "with", _]
        | ["species", _, "rules", _, "do" | "set" | "add", _]
        | ["fields", _, "start" | "diffuse" | "next"]
        | ["species", _, "variables", _, "start" | "next"]
        | ["species", _, "metrics", _]
        | ["definitions", _]
        | ["species", _, "catching", "success"]
        | ["species", _, "feeding", "cost"]
        | ["species", _, "color"]
        | ["species", _, "boids", _, "traits" | "variables", _]
        | ["play", "species" | "traits" | "observe", _]
        | ["play", "score" | "reward"]
        | ["groups", _, _]
        | ["charts", _]
        | ["formulas", ..] => steps.len(),
        _ => return None,
    };
    Some(steps[..kept_steps].join("."))
}
