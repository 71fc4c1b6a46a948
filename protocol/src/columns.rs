//! One boid's values in its species' columns, as JSON. The keys follow from the table in `flockd_scenario::columns`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use flockd_scenario::columns::{Column, Kind};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

/// The values that one boid has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnValues(pub Vec<(Column, f32)>);

impl ColumnValues {
    /// Its value in a column, if it has one.
    pub fn get(&self, column: &Column) -> Option<f32> {
        self.0.iter().find(|(known, _)| known == column).map(|(_, value)| *value)
    }

    /// Its traits, by name.
    pub fn traits(&self) -> BTreeMap<&str, f32> {
        self.table("traits")
    }

    /// Its variables, by name.
    pub fn variables(&self) -> BTreeMap<&str, f32> {
        self.table("variables")
    }

    fn table(&self, key: &str) -> BTreeMap<&str, f32> {
        let columns = self.0.iter().filter(|(column, _)| column.info().name == key);
        columns.filter_map(|(column, value)| Some((column.property()?, *value))).collect()
    }
}

/// The columns that go by a name. The JSON has a table for each kind.
const NAMED: [fn(Arc<str>) -> Column; 2] = [Column::Trait, Column::Variable];

/// Each key of the JSON but those tables, with its one column, or the two of a point.
fn keys() -> impl Iterator<Item = (&'static str, &'static [Column])> {
    let key = |column: &Column| match column.info() {
        info if info.kind == Kind::Coordinate => &info.name[..info.name.len() - "_x".len()],
        info => info.name,
    };
    Column::FIXED.chunk_by(move |a, b| key(a) == key(b)).map(move |columns| (key(&columns[0]), columns))
}

impl Serialize for ColumnValues {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_map(None)?;
        for (key, columns) in keys() {
            match (self.get(&columns[0]), columns[0].info().kind) {
                (Some(value), Kind::Real) => json.serialize_entry(key, &value)?,
                (Some(value), Kind::Whole) => json.serialize_entry(key, &(value as u32))?,
                (Some(x), Kind::Coordinate) => json.serialize_entry(key, &(x, self.get(&columns[1])))?,
                (None, _) if columns[0] == Column::Energy => json.serialize_entry(key, &())?,
                (None, _) => {}
            }
        }
        for key in ["traits", "variables"] {
            let table = self.table(key);
            if !table.is_empty() {
                json.serialize_entry(key, &table)?;
            }
        }
        json.end()
    }
}

impl<'de> Deserialize<'de> for ColumnValues {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::from(Map::deserialize(deserializer)?);
        let named = NAMED.into_iter().flat_map(|column| {
            let table = json[column("".into()).info().name].as_object().into_iter().flatten();
            table.map(move |(name, value)| (column(name.as_str().into()), value))
        });
        let others = keys().flat_map(|(key, columns)| {
            let parts = json[key].as_array().map_or(std::slice::from_ref(&json[key]), Vec::as_slice);
            columns.iter().cloned().zip(parts).filter(|(_, value)| !value.is_null())
        });
        let values =
            named.chain(others).map(|(column, value)| Ok((column, f32::deserialize(value).map_err(D::Error::custom)?)));
        values.collect::<Result<_, _>>().map(Self)
    }
}

impl JsonSchema for ColumnValues {
    fn schema_name() -> Cow<'static, str> {
        "ColumnValues".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let number = json!({ "type": "number" });
        let mut properties = Map::new();
        for (key, columns) in keys() {
            let mut schema = match columns[0].info().kind {
                Kind::Real => json!({ "type": ["number", "null"] }),
                Kind::Whole => json!({ "type": ["integer", "null"] }),
                Kind::Coordinate => json!({ "type": ["array", "null"], "items": number, "minItems": 2, "maxItems": 2 }),
            };
            schema["description"] = columns[0].info().help.into();
            properties.insert(key.into(), schema);
        }
        for info in NAMED.map(|column| column("".into()).info()) {
            let schema = json!({ "type": "object", "additionalProperties": number, "description": info.help });
            properties.insert(info.name.into(), schema);
        }
        json_schema!({ "type": "object", "properties": properties })
    }
}
