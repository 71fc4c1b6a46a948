//! Paths, such as `species.prey.max_speed`, and looking them up.

use serde_json::Value;

use super::draft::outline;
use crate::input::{Fault, Faults, Schema, american, excerpt, suggest};
use crate::message::{Arg, Message};
use crate::{Scenario, messages as msg};

/// What a path leads to.
pub struct PathTarget<'a> {
    pub value: &'a mut Value,
    pub schema: Schema,
    /// The path in its usual spelling.
    pub path: String,
}

impl Scenario {
    /// The value at `path`, written or defaulted. `null` stands for a limit or part that is left out.
    pub fn get(&self, path: &str) -> Result<Value, Faults> {
        let mut value = outline(self, &[path]);
        let PathTarget { value: found, schema, .. } = find(&mut value, path, false)?;
        let steps: Vec<&str> = path.split('.').collect();
        Ok(match (found.take(), &steps[..]) {
            (Value::Null, _) if schema.0["default"].is_number() => schema.0["default"].clone(),
            (Value::Null, ["species", name, "behaviors", behavior, key]) => {
                match (*key, schema.0["x-follows"].as_str()) {
                    (_, Some(key)) => value["species"][name][key].take(),
                    ("with", _) => vec![*name].into(),
                    ("falloff", _) => serde_json::json!(self.species[*name].behaviors[*behavior].falloff()),
                    _ => Value::Null,
                }
            }
            (found, _) => found,
        })
    }

    /// The one spelling that all paths to the same value share: American keys, rules by name, and plain numbers.
    /// A path that leads nowhere stays as it is.
    pub fn usual_spelling(&self, path: &str) -> String {
        find(&mut outline(self, &[path]), path, true).map_or_else(|_| path.into(), |place| place.path)
    }

    /// The unit of the number at `path`, if it has one.
    pub fn unit_of(&self, path: &str) -> Option<String> {
        find(&mut outline(self, &[path]), path, false).ok()?.schema.0["x-unit"].as_str().map(String::from)
    }

    /// The values that a guest may set at `path`, if any: the usual span, widened to the scenario's own slider.
    pub fn guest_range(&self, path: &str) -> Result<Option<[f64; 2]>, Faults> {
        let PathTarget { schema, path, .. } = find(&mut outline(self, &[path]), path, false)?;
        if schema.0["x-guest"] != true && !path.starts_with("parameters.") {
            let opened = self.sliders.iter().filter(|it| it.guests && self.usual_spelling(&it.path) == path);
            return Ok(opened.map(|it| it.range).reduce(widest));
        }
        let usual = serde_json::from_value::<[f64; 2]>(schema.0["x-usual"].clone()).ok();
        Ok(Sliders::of(self).ranges(&path).chain(usual).reduce(widest))
    }
}

/// The range of each of a scenario's sliders, with its path in the usual spelling.
pub struct Sliders(Vec<(String, [f64; 2])>);

impl Sliders {
    /// It leaves out those that move a placed boid, which neither a guest nor a rule has to do with.
    pub fn of(scenario: &Scenario) -> Self {
        let mut value = outline(scenario, &[]);
        let found =
            scenario.sliders.iter().map(|it| Ok::<_, Fault>((find(&mut value, &it.path, false)?.path, it.range)));
        Self(found.flatten().collect())
    }

    /// Also counts these values as moving within these ranges.
    pub fn and(mut self, others: impl IntoIterator<Item = (String, [f64; 2])>) -> Self {
        self.0.extend(others);
        self
    }

    fn ranges(&self, path: &str) -> impl Iterator<Item = [f64; 2]> {
        self.0.iter().filter(move |(known, _)| known == path).map(|(_, range)| *range)
    }

    /// The lowest and the highest value that sliders can give the number at `path`, which is `now` at present.
    pub fn span(&self, path: &str, now: f64) -> [f64; 2] {
        self.ranges(path).fold([now; 2], widest)
    }
}

fn widest([low, high]: [f64; 2], [other_low, other_high]: [f64; 2]) -> [f64; 2] {
    [low.min(other_low), high.max(other_high)]
}

/// The place that `path` names in a scenario's JSON. A key that is left out becomes `null`.
pub fn find<'a>(root: &'a mut Value, path: &str, may_add: bool) -> Result<PathTarget<'a>, Fault> {
    let mut value = root;
    let mut schema = Schema::of::<Scenario>();
    let mut spelling = Vec::new();
    // The key of a formula is itself a path.
    let steps: Vec<&str> = path.splitn(if path.starts_with("formulas.") { 2 } else { usize::MAX }, '.').collect();
    for (depth, &step) in steps.iter().enumerate() {
        let parent = if depth == 0 { msg::a_scenario() } else { msg::quoted(steps[..depth].join(".")) };
        let unknown = |hint: Message| Fault::new(excerpt(path), msg::no_such_key(&parent, excerpt(step), &hint));
        let fields: Option<Vec<_>> = schema.keys(value).map(Iterator::collect);
        let key = if fields.is_some() { american(step) } else { step.into() };
        let child = schema.child(value, &key);
        if value.is_null() && schema.allows("object") && fields.is_none() {
            *value = serde_json::json!({});
        }
        (value, schema) = match (value, child) {
            (Value::Array(items), Some(child)) => {
                let label =
                    |(index, item): (usize, &Value)| item["name"].as_str().map_or(index.to_string(), String::from);
                let named = items.iter().position(|item| item["name"] == step);
                let Some(index) = named.or(step.parse().ok()).filter(|&index| index < items.len()) else {
                    return Err(unknown(suggest(step, items.iter().enumerate().map(label))));
                };
                spelling.push(label((index, &items[index])));
                (&mut items[index], child)
            }
            (Value::Object(table), child) => {
                spelling.push(key.clone());
                let may_be_new = fields.is_some() || may_add && depth + 1 == steps.len();
                match child.filter(|_| may_be_new || table.contains_key(&key)) {
                    Some(child) => (table.entry(key).or_insert(Value::Null), child),
                    None => return Err(unknown(suggest(step, fields.unwrap_or_else(|| table.keys().collect())))),
                }
            }
            (Value::Null, Some(_)) => return Err(unknown(msg::parent_left_out(&parent))),
            _ => return Err(unknown(msg::path_too_long())),
        };
    }
    Ok(PathTarget { value, schema, path: spelling.join(".") })
}

/// If the path at fault is only the end of some that exist, a fault that names those.
pub fn with_whole_paths(scenario: &Scenario, fault: Fault) -> Fault {
    let mut open = vec![(String::new(), outline(scenario, &[]))];
    let mut whole = Vec::new();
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
        whole.extend(path.ends_with(&end).then(|| msg::quoted(&path[1..])));
    }
    match &whole[..whole.len().min(4)] {
        [] => fault,
        some => Fault::new(fault.path, msg::give_whole_path(Arg::list(some, " or "))),
    }
}
