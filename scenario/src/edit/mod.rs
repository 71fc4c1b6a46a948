//! Changing a scenario by path, or by merge patch. Each change gives a new, checked scenario.

pub(crate) mod draft;
pub(crate) mod formulas;
mod numbers;
pub(crate) mod path;
mod relations;
mod removal;
mod renaming;
mod scaled;
mod steps;
mod versions;

use draft::{DetachedBoids, Draft, touches_boids};
pub use formulas::Formulas;
use path::{find, with_whole_paths};
pub use relations::Relation;
use serde_json::{Value, json};
pub use steps::{Edit, Edited};

use crate::input::{Document, Fault, Faults, Format, Schema, american, excerpt, join};
use crate::message::Message;
use crate::metrics::is_built_in_column;
use crate::read::{checked, fill_in_max_speeds};
use crate::{OpenPicture, Scenario, merge_patch, messages as msg};

/// What a changed scenario is held to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checks {
    /// Every check, for a change that someone asks for now.
    All,
    /// Only what the engine needs, for a change that was accepted once and is being played again.
    Stored,
}

/// Reads a value as it is typed on a command line: JSON, TOML, or else plain text that needs no quotes.
pub fn parse_value(text: &str) -> Value {
    let toml = || {
        let line = format!("value = {text}");
        Some(Document::parse("", &line, Some(Format::Toml)).ok()?.value().ok()?["value"].take())
    };
    let number = || text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::from);
    serde_json::from_str(text).ok().or_else(toml).or_else(number).unwrap_or_else(|| text.into())
}

impl Scenario {
    /// This scenario with `new` at `path`. `null` brings back the default, or removes an entry.
    pub fn set(&self, path: &str, new: Value) -> Result<Self, Faults> {
        self.set_all([(path, new)])
    }

    /// Like [`Scenario::set`] for several paths, checked together.
    pub fn set_all<'a>(&self, changes: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Self, Faults> {
        self.set_with(Checks::All, changes.into_iter().collect())
    }

    /// Like [`Scenario::set_all`], where a `picture` may name a file.
    pub fn set_opening(&self, changes: Vec<(&str, Value)>, open: OpenPicture) -> Result<Self, Faults> {
        self.set_paths(Checks::All, changes, Some(open))
    }

    /// This scenario with a JSON merge patch laid over it.
    pub fn patch(&self, patch: &Value) -> Result<Self, Faults> {
        self.patch_with(Checks::All, patch)
    }
    /// Like [`Scenario::set_all`], held to these `checks`.
    pub fn set_with(&self, checks: Checks, changes: Vec<(&str, Value)>) -> Result<Self, Faults> {
        self.set_paths(checks, changes, None)
    }

    fn set_paths(
        &self,
        checks: Checks,
        changes: Vec<(&str, Value)>,
        open: Option<OpenPicture>,
    ) -> Result<Self, Faults> {
        let mut draft = self.draft(|species| changes.iter().any(|(path, _)| touches_boids(path, species)));
        let formulas = Formulas::of(self);
        let mut by_hand = Vec::new();
        for (path, new) in changes {
            if let ["species", name, "rules", _, ..] = path.split('.').collect::<Vec<_>>()[..]
                && let Some(species) = self.species.get(name)
                && let Some(Value::Object(written)) = draft.value.get_mut("species").and_then(|all| all.get_mut(name))
            {
                written.entry("rules").or_insert_with(|| json!(species.rules()));
            }
            // Only a table can be a new species, behavior, trait or variable: anything else under a new name is a typo.
            let is_open = matches!(
                path.split('.').collect::<Vec<_>>()[..],
                ["groups" | "formulas" | "definitions", ..]
                    | ["species", _, "metrics", _]
                    | ["species", _, "rules", _, "set" | "add", _]
            );
            let may_add = new.is_object() || new.is_null() || is_open;
            let place = find(&mut draft.value, path, may_add).map_err(|fault| with_whole_paths(self, fault))?;
            by_hand.extend(formulas.key_for(&place.path));
            // A shell cannot tell the lettering 2027 from the number.
            let is_lettering = place.path.starts_with("fields.") && place.path.ends_with(".text");
            let new = if is_lettering && new.is_number() { new.to_string().into() } else { new };
            *place.value = if place.schema.allows("array") { bare_list(&new).unwrap_or(new) } else { new };
            // Another file may have the same name.
            if let (["fields", name, "picture"], Some(_)) = (&Vec::from_iter(path.split('.'))[..], open)
                && self.fields.get(*name).is_some_and(|field| field.picture.is_some())
            {
                draft.value["fields"][name]["pixels"] = Value::Null;
            }
        }
        remove_nulls(&mut draft.value);
        self.edited(draft, checks, &by_hand, open)
    }
    /// Like [`Scenario::patch`], held to these `checks`.
    pub fn patch_with(&self, checks: Checks, patch: &Value) -> Result<Self, Faults> {
        let mut draft = self.draft(|species| {
            let steps = ["species", species, "boids"];
            // Anything but a table replaces all that lies under it.
            steps.iter().try_fold(patch, |part, step| part.as_object().map_or(Some(part), |it| it.get(*step))).is_some()
        });
        let mut repeats = Vec::new();
        let patch = respelled(patch, &draft.value, Schema::of::<Self>(), "", &mut repeats);
        if checks == Checks::All && !repeats.is_empty() {
            return Err(repeats.into());
        }
        merge_patch::apply(&mut draft.value, &patch);
        self.edited(draft, checks, &[], None)
    }

    /// The whole scenario `new`, as a change of this one that is held to these `checks`.
    pub fn replace_with(&self, checks: Checks, new: Value) -> Result<Self, Faults> {
        self.settled(Draft { value: new, detached: DetachedBoids::default() }, checks, None)
    }

    /// A draft with the placed boids of the species that a change `touches`, and those that a slider moves.
    fn draft(&self, touches: impl Fn(&str) -> bool) -> Draft {
        Draft::of(self, |species| touches(species) || self.sliders.iter().any(|it| touches_boids(&it.path, species)))
    }

    /// Checks an edited copy. `by_hand` has the keys of the formulas whose very paths were set.
    fn edited(
        &self,
        draft: Draft,
        checks: Checks,
        by_hand: &[&str],
        open: Option<OpenPicture>,
    ) -> Result<Self, Faults> {
        let new = self.settled(draft, checks, open)?;
        if checks == Checks::Stored || self.formulas.is_empty() {
            return Ok(new);
        }
        let formulas = [Formulas::of(self), Formulas::of(&new)];
        let mut overridden = by_hand.iter().copied().chain(formulas[0].overridden_in(&formulas[1]));
        match overridden.find(|&path| new.formulas.get(path) == self.formulas.get(path)) {
            Some(path) => {
                let formula = excerpt(&self.formulas[path].text());
                let message = msg::follows_formula(&formula);
                Err(Fault::new(path, message).into())
            }
            None => Ok(new),
        }
    }

    /// The scenario that an edited copy comes to. A slider or chart whose value the edit removed goes with it.
    fn settled(&self, mut draft: Draft, checks: Checks, open: Option<OpenPicture>) -> Result<Self, Faults> {
        let has_own_charts = self.charts.iter().any(|chart| chart.contains('.') || !is_built_in_column(chart));
        if has_own_charts && draft.value["charts"] == json!(self.charts) {
            let mut rest = draft.value.clone();
            rest["charts"] = json!([]);
            let known =
                converted(Draft { value: rest, detached: DetachedBoids::default() }).map(|it| it.known_charts());
            let kept = self.charts.iter().filter(|chart| known.as_ref().ok().is_none_or(|known| known.contains(chart)));
            draft.value["charts"] = json!(kept.collect::<Vec<_>>());
        }
        if draft.value["sliders"] == json!(self.sliders) {
            let mut probe = draft.value.clone();
            let kept = self.sliders.iter().filter(|slider| find(&mut probe, &slider.path, false).is_ok());
            draft.value["sliders"] = json!(kept.collect::<Vec<_>>());
        }
        if checks == Checks::All {
            let mut faults = match checked(draft.clone(), Some(self), open) {
                Ok(scenario) => return Ok(scenario),
                Err(faults) => faults,
            };
            // A stored scenario may fail a check that came after it. That is not this change's doing.
            let inherited = checked(Draft::of(self, |_| false), None, None).err().unwrap_or_default();
            faults.retain(|fault| !inherited.contains(fault));
            if !faults.is_empty() {
                return Err(faults.into());
            }
        }
        self.runnable(draft)
    }

    /// Holds an edited copy only to what the engine needs.
    fn runnable(&self, draft: Draft) -> Result<Self, Faults> {
        let mut scenario = converted(draft)?;
        let faults = scenario.make_pixels(Some(self), None);
        if faults.is_empty() { scenario.if_runnable() } else { Err(faults.into()) }
    }
}

/// The scenario in a draft, unchecked.
fn converted(Draft { mut value, detached }: Draft) -> Result<Scenario, Faults> {
    if let Some(table) = value.as_object_mut() {
        table.shift_remove("$schema");
    }
    fill_in_max_speeds(&mut value);
    // The walk is here for what it fixes, such as a British key or a `kind` that is left out.
    Schema::of::<Scenario>().check(&mut value, "", &mut Vec::new());
    let mut scenario = serde_json::from_value(value).map_err(|error| Fault::new("", Message::verbatim(error)))?;
    detached.put_back(&mut scenario);
    Ok(scenario)
}

/// The list that text such as `[separation, cohesion]` stands for. Shells take away the quotes around names.
fn bare_list(typed: &Value) -> Option<Value> {
    let items = typed.as_str()?.strip_prefix('[')?.strip_suffix(']').filter(|items| !items.contains(['[', '{']))?;
    Some(items.split(',').map(str::trim).filter(|item| !item.is_empty()).map(parse_value).collect())
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(remove_nulls);
        }
        Value::Object(table) => {
            table.retain(|_, entry| !entry.is_null());
            table.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

/// `patch` with its keys spelled as in `target`, so that they merge. Notes the keys that it has in two spellings.
fn respelled(patch: &Value, target: &Value, schema: Schema, path: &str, repeats: &mut Vec<Fault>) -> Value {
    let Value::Object(changes) = patch else { return patch.clone() };
    let fixed = schema.keys(target).is_some();
    let mut table = serde_json::Map::new();
    for (key, change) in changes {
        let key = if fixed { american(key) } else { key.clone() };
        let path = join(path, &key);
        let change = match schema.child(target, &key) {
            Some(child) => respelled(change, &target[&key], child, &path, repeats),
            None => change.clone(),
        };
        if table.insert(key, change).is_some() {
            repeats.push(Fault::key(path, msg::two_spellings()));
        }
    }
    table.into()
}
