//! Reading and changing a scenario by path, or by merge patch. Each change gives a new, checked scenario.

use serde_json::Value;

use super::Scenario;
use crate::input::{Document, Fault, Faults, Format, Schema, american, excerpt, suggest};
use crate::merge_patch;

/// Reads a value as it is typed on a command line: JSON, TOML, or else plain text that needs no quotes.
pub fn parse_value(text: &str) -> Value {
    let toml = || {
        let document = Document::parse("", format!("value = {text}").as_bytes(), Some(Format::Toml)).ok()?;
        Some(document.into_value()["value"].take())
    };
    let number = || text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::from);
    serde_json::from_str(text).ok().or_else(toml).or_else(number).unwrap_or_else(|| text.into())
}

impl Scenario {
    /// The value at `path`, written or defaulted. `null` stands for a limit or part that is left out.
    pub fn get(&self, path: &str) -> Result<Value, Faults> {
        let mut value = self.with_rules_written();
        let (found, schema) = find(&mut value, path, false)?;
        let steps: Vec<&str> = path.split('.').collect();
        Ok(match (found.take(), &steps[..]) {
            (Value::Null, ["species", name, _, behavior, key]) => match (*key, schema.0["x-follows"].as_str()) {
                (_, Some(key)) => value["species"][name][key].take(),
                ("with", _) => vec![*name].into(),
                ("falloff", _) => serde_json::json!(self.species[*name].behaviors[*behavior].falloff()),
                _ => Value::Null,
            },
            (found, _) => found,
        })
    }

    /// This scenario with `new` at `path`. `null` brings back the default, or removes an entry.
    pub fn set(&self, path: &str, new: Value) -> Result<Self, Faults> {
        self.set_all([(path, new)])
    }

    /// Like [`Scenario::set`] for several paths, checked together.
    pub fn set_all<'a>(&self, changes: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Self, Faults> {
        let mut value = self.to_value();
        for (path, new) in changes {
            if let ["species", name, "rules", _, ..] = path.split('.').collect::<Vec<_>>()[..]
                && let Some(species) = self.species.get(name)
                && let Some(written) = value["species"][name].as_object_mut()
            {
                written.entry("rules").or_insert_with(|| serde_json::json!(species.rules()));
            }
            // Only a table can be a new species or behavior: anything else under a new name is a typo.
            let may_add = new.is_object() || new.is_null();
            *find(&mut value, path, may_add).map_err(|fault| self.with_whole_paths(fault))?.0 = new;
        }
        remove_nulls(&mut value);
        self.edited(value)
    }

    /// If the path at fault is only the end of some that exist, a fault that names those.
    fn with_whole_paths(&self, fault: Fault) -> Fault {
        let (mut open, mut whole) = (vec![(String::new(), self.with_rules_written())], Vec::new());
        let end = format!(".{}", american(&fault.path));
        while let Some((path, value)) = open.pop() {
            let inner: Vec<(String, Value)> = match value {
                Value::Object(table) => table.into_iter().collect(),
                Value::Array(items) => {
                    items.into_iter().filter_map(|item| Some((item["name"].as_str()?.into(), item))).collect()
                }
                _ => Vec::new(),
            };
            open.extend(inner.into_iter().rev().map(|(step, value)| (format!("{path}.{step}"), value)));
            whole.extend(path.ends_with(&end).then(|| format!("`{}`", &path[1..])));
        }
        match &whole[..whole.len().min(4)] {
            [] => fault,
            some => Fault::new(fault.path, format!("give the whole path. Did you mean {}?", some.join(" or "))),
        }
    }

    /// This scenario with a JSON merge patch laid over it.
    pub fn patch(&self, patch: &Value) -> Result<Self, Faults> {
        let mut value = self.to_value();
        let patch = respelled(patch, &value, Schema::of::<Self>());
        merge_patch::apply(&mut value, &patch);
        self.edited(value)
    }

    /// Checks an edited copy. A slider whose value the edit removed goes with it.
    fn edited(&self, mut value: Value) -> Result<Self, Faults> {
        if value["sliders"] == serde_json::json!(self.sliders) {
            let mut probe = value.clone();
            let kept = self.sliders.iter().filter(|slider| find(&mut probe, &slider.path, false).is_ok());
            value["sliders"] = serde_json::json!(kept.collect::<Vec<_>>());
        }
        Self::from_value(value)
    }

    /// The values that a guest may set at `path`, if any: the usual span, widened to the scenario's own slider.
    pub fn guest_range(&self, path: &str) -> Result<Option<[f64; 2]>, Faults> {
        let (_, schema) = find(&mut self.with_rules_written(), path, false)?;
        if schema.0["x-guest"] != true && !path.starts_with("parameters.") {
            return Ok(None);
        }
        let usual = serde_json::from_value::<[f64; 2]>(schema.0["x-usual"].clone()).ok();
        let sliders = self.sliders.iter().filter(|slider| american(&slider.path) == american(path));
        Ok(sliders.map(|slider| slider.range).chain(usual).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    }

    pub(super) fn with_rules_written(&self) -> Value {
        let mut value = self.to_value();
        for (name, species) in &self.species {
            value["species"][name]["rules"] = serde_json::json!(species.rules());
        }
        value
    }
}

/// The place that `path` names in a scenario's JSON, and its schema. A key that is left out becomes `null`.
pub(super) fn find<'a>(root: &'a mut Value, path: &str, may_add: bool) -> Result<(&'a mut Value, Schema), Fault> {
    let (mut value, mut schema) = (root, Schema::of::<Scenario>());
    let steps: Vec<&str> = path.split('.').collect();
    for (depth, &step) in steps.iter().enumerate() {
        let parent = if depth == 0 { "a scenario".into() } else { format!("`{}`", steps[..depth].join(".")) };
        let unknown = |hint: String| Fault::new(excerpt(path), format!("{parent} has no `{}`. {hint}", excerpt(step)));
        let fields: Option<Vec<_>> = schema.keys(value).map(Iterator::collect);
        let key = if fields.is_some() { american(step) } else { step.into() };
        let child = schema.child(value, &key);
        if value.is_null() && schema.allows("object") && fields.is_none() {
            *value = serde_json::json!({});
        }
        (value, schema) = match (value, child) {
            (Value::Array(items), Some(child)) => {
                let named = items.iter().position(|item| item["name"] == step);
                let Some(index) = named.or(step.parse().ok()).filter(|&index| index < items.len()) else {
                    let label =
                        |(index, item): (usize, &Value)| item["name"].as_str().map_or(index.to_string(), String::from);
                    return Err(unknown(suggest(step, items.iter().enumerate().map(label))));
                };
                (&mut items[index], child)
            }
            (Value::Object(table), child) => {
                let may_be_new = fields.is_some() || may_add && depth + 1 == steps.len();
                match child.filter(|_| may_be_new || table.contains_key(&key)) {
                    Some(child) => (table.entry(key).or_insert(Value::Null), child),
                    None => return Err(unknown(suggest(step, fields.unwrap_or_else(|| table.keys().collect())))),
                }
            }
            (Value::Null, Some(_)) => return Err(unknown(format!("Set {parent} first: it is left out."))),
            _ => return Err(unknown("End the path before it.".into())),
        };
    }
    Ok((value, schema))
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

/// `patch` with its keys spelled as in `target`, so that they merge.
fn respelled(patch: &Value, target: &Value, schema: Schema) -> Value {
    let Value::Object(changes) = patch else { return patch.clone() };
    let fixed = schema.keys(target).is_some();
    let respell = |(key, change): (&String, &Value)| {
        let key = if fixed { american(key) } else { key.clone() };
        let change = schema.child(target, &key).map_or(change.clone(), |child| respelled(change, &target[&key], child));
        (key, change)
    };
    changes.iter().map(respell).collect()
}
