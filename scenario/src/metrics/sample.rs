//! The values of the metrics at one tick, and their JSON, which rooms and recordings also store.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::table::{METRICS, Metric, MetricInfo, Unit};

/// The measurements of every species at one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    /// Ticks completed.
    pub tick: u64,
    /// By name.
    pub species: BTreeMap<String, Metrics>,
}

/// The measurements of one species, by name. In JSON, `rules.flee` is the key `flee` of the object `rules`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metrics(Vec<(Cow<'static, str>, Option<f64>)>);

impl Metrics {
    /// The value of a metric, if it is there and defined.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(known, _)| known == name)?.1
    }

    /// Each name, with its value if that is defined.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Option<f64>)> {
        self.0.iter().map(|(name, value)| (&**name, *value))
    }
}

impl FromIterator<(Cow<'static, str>, Option<f64>)> for Metrics {
    fn from_iter<I: IntoIterator<Item = (Cow<'static, str>, Option<f64>)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.shrink_to_fit();
        Self(entries)
    }
}

fn is_whole(info: &MetricInfo) -> bool {
    matches!(info.unit, Unit::Count | Unit::Boids)
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = json!({});
        for (name, value) in self.iter() {
            match name.split_once('.') {
                Some((group, key)) => json[group][key] = value.into(),
                None if METRICS.iter().any(|info| info.name == name && is_whole(info)) => {
                    json[name] = value.map(|count| count as u64).into();
                }
                None => json[name] = value.into(),
            }
        }
        if json["rules"].is_null() {
            json["rules"] = json!({});
        }
        json.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Metrics {
    /// A name with a dot that the table lacks is skipped: a later flockd wrote it.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let flat = Map::deserialize(deserializer)?.into_iter().flat_map(|(name, value)| match value {
            Value::Object(group) => group.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect(),
            value => vec![(name, value)],
        });
        let known = flat.filter_map(|(name, value)| {
            let name = Metric::parse(&name).map(|(metric, subject)| metric.name(subject))?;
            Some(Option::deserialize(value).map(|value| (name, value)).map_err(D::Error::custom))
        });
        known.collect()
    }
}

impl JsonSchema for Metrics {
    fn schema_name() -> Cow<'static, str> {
        "Metrics".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut properties = Map::new();
        for info in METRICS.iter().filter(|info| info.metric != Metric::Own) {
            let mut schema = json!({ "type": [if is_whole(info) { "integer" } else { "number" }, "null"] });
            let group = info.name.split_once('.').map(|(group, _)| group);
            if group.is_some() {
                schema = json!({ "type": "object", "additionalProperties": schema });
            }
            schema["description"] = info.help.into();
            properties.entry(group.unwrap_or(info.name)).or_insert(schema);
        }
        properties["population"]["type"] = "integer".into();
        json_schema!({
            "description": "The measurements of one species, with its own `metrics` by their names. One that is undefined is null, or left out.",
            "type": "object",
            "properties": properties,
            "required": ["population", "rules"],
        })
    }
}
