//! Holding a value against the JSON Schema of a Rust type.
//!
//! A general validator says only that something fails. This walk knows the few shapes that our types derive,
//! so it can fix what is harmless (`100.0` for `100`, British keys) and say how to fix the rest.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::fault::REPORTED;
use super::{Fault, american, excerpt, suggest};
use crate::message::Message;
use crate::messages as msg;

/// A part of a derived schema, in which nothing is a reference.
#[derive(Clone, Copy)]
pub(crate) struct Schema(pub &'static Value);

impl Schema {
    pub fn of<T: JsonSchema + 'static>() -> Self {
        static DERIVED: Mutex<BTreeMap<TypeId, &'static Value>> = Mutex::new(BTreeMap::new());
        let mut derived = DERIVED.lock().unwrap_or_else(PoisonError::into_inner);
        Self(derived.entry(TypeId::of::<T>()).or_insert_with(|| {
            let generator = SchemaSettings::draft2020_12().with(|s| s.inline_subschemas = true).into_generator();
            Box::leak(Box::new(generator.into_root_schema_for::<T>().to_value()))
        }))
    }

    pub fn allows(self, kind: &str) -> bool {
        let kinds = &self.0["type"];
        kinds == kind || kinds.as_array().is_some_and(|kinds| kinds.iter().any(|k| k == kind))
    }

    pub fn list(self, keyword: &str) -> impl Iterator<Item = &'static Value> {
        self.0[keyword].as_array().into_iter().flatten()
    }

    /// The key that tells the variants of an enum apart.
    fn tag(self) -> Option<&'static str> {
        ["type", "kind"].into_iter().find(|tag| self.0["oneOf"][0]["properties"][tag]["const"].is_string())
    }

    /// The schema without its `null` alternative, and of an enum the variant that `value` names.
    pub fn narrowed(self, value: &Value) -> Self {
        let variant = |tag| self.list("oneOf").find(|variant| variant["properties"][tag]["const"] == value[tag]);
        self.list("anyOf").next().or_else(|| variant(self.tag()?)).map_or(self, Self)
    }

    /// The keys that `value` may have, if they are fixed.
    pub fn keys(self, value: &Value) -> Option<impl Iterator<Item = &'static String>> {
        Some(self.narrowed(value).0["properties"].as_object()?.keys())
    }

    /// The schema of the entry or item `step` of `value`.
    pub fn child(self, value: &Value, step: &str) -> Option<Self> {
        let schema = self.narrowed(value).0;
        [&schema["properties"][step], &schema["additionalProperties"], &schema["items"]]
            .into_iter()
            .find(|child| child.is_object() || **child == true)
            .map(Self)
    }

    /// Takes each key that has its default out of `value`, and the decimal point from each whole number.
    pub fn leave_out_defaults(self, value: &mut Value) {
        let schema = self.narrowed(value);
        let child = |step: &str| schema.child(&Value::Null, step);
        match value {
            Value::Object(table) => table.retain(|key, value| {
                let Some(child) = child(key) else { return true };
                let default = &child.0["default"];
                // A key that may be null says more by being there than its default does.
                let is_default = value == default || value.is_number() && value.as_f64() == default.as_f64();
                child.leave_out_defaults(value);
                !is_default || child.allows("null")
            }),
            Value::Array(items) => {
                child("").into_iter().for_each(|child| items.iter_mut().for_each(|item| child.leave_out_defaults(item)))
            }
            _ => {
                if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                    *value = (whole as i64).into();
                }
            }
        }
    }

    pub fn check(self, value: &mut Value, path: &str, faults: &mut Vec<Fault>) {
        let optional = self.allows("null") || self.list("anyOf").any(|choice| choice["type"] == "null");
        if faults.len() >= REPORTED || value.is_null() && optional {
            return;
        }
        let outcome = if let Some(inner) = self.list("anyOf").next() {
            return Self(inner).check(value, path, faults);
        } else if let Some(tag) = self.tag() {
            self.check_variant(tag, value, path, faults)
        } else if self.0["enum"].is_array() || self.0["oneOf"].is_array() {
            self.check_word(value)
        } else if self.allows("object") {
            self.check_table(value, path, faults)
        } else if self.0["x-expression"] == true && !(value.is_array() && self.allows("array")) {
            self.check_expression(value)
        } else if self.allows("array") && (value.is_array() || !self.allows("number")) {
            self.check_list(value, path, faults)
        } else if self.allows("string") && value.is_string() {
            self.check_text(value)
        } else if self.allows("number") || self.allows("integer") {
            self.check_number(value)
        } else if self.allows("string") {
            self.check_text(value)
        } else if self.allows("boolean") && !value.is_boolean() {
            Err(msg::not_a_boolean(shown(value)))
        } else {
            Ok(())
        };
        faults.extend(outcome.err().map(|message| Fault::new(path, message)));
    }

    fn check_variant(self, tag: &str, value: &mut Value, path: &str, faults: &mut Vec<Fault>) -> Result<(), Message> {
        let table = match table(value) {
            Ok(table) => table,
            Err(message) => {
                faults.push(Fault { stray: true, ..Fault::new(path, message) });
                return Ok(());
            }
        };
        let known = || self.list("oneOf").filter_map(|variant| variant["properties"][tag]["const"].as_str());
        // A behavior's kind defaults to its own name.
        let name = path.rsplit('.').next().unwrap_or(path);
        match table.get(tag) {
            Some(Value::String(word)) if known().any(|k| k == word) => {}
            Some(other) => {
                let hint = suggest(other.as_str().unwrap_or_default(), known());
                faults.push(Fault::new(join(path, tag), msg::unknown_variant(shown(other), tag, &hint)));
                return Ok(());
            }
            None if tag != "kind" => return Err(msg::variant_missing(tag, suggest("", known()))),
            None if known().any(|k| k == name) => drop(table.insert(tag.into(), name.into())),
            None => {
                let hint = suggest(name, known());
                return Err(msg::unknown_behavior_kind(name, &hint));
            }
        }
        self.narrowed(value).check_table(value, path, faults)
    }

    fn check_word(self, value: &Value) -> Result<(), Message> {
        let words = || self.list("enum").chain(self.list("oneOf").map(|choice| &choice["const"]));
        if words().any(|word| word == value) {
            return Ok(());
        }
        let hint = suggest(value.as_str().unwrap_or_default(), words().filter_map(Value::as_str));
        Err(msg::word_not_allowed(shown(value), &hint))
    }

    fn check_table(self, value: &mut Value, path: &str, faults: &mut Vec<Fault>) -> Result<(), Message> {
        let table = table(value)?;
        if self.0["x-paths"] == true {
            flatten(table)?;
        }
        if let Some(most) = self.0["maxProperties"].as_u64().filter(|&most| table.len() as u64 > most) {
            return Err(msg::too_many_entries(table.len(), most));
        }
        let fields = self.0["properties"].as_object();
        let first = faults.len();
        let mut meant = Vec::new();
        for (written, mut entry) in std::mem::take(table) {
            let key = if fields.is_some() { american(&written) } else { written };
            let path = join(path, &key);
            if table.contains_key(&key) {
                faults.push(Fault::key(path, msg::two_spellings()));
                continue;
            }
            match (self.child(&Value::Null, &key), fields) {
                (Some(schema), _) => schema.check(&mut entry, &path, faults),
                (None, Some(fields)) if faults.len() < REPORTED => {
                    let hint = suggest(&key, fields.keys());
                    meant.extend(super::suggest::nearest(&key, &Vec::from_iter(fields.keys().map(String::as_str))));
                    let message = msg::unknown_key(excerpt(&key), &hint);
                    faults.push(Fault { stray: true, ..Fault::key(path, message) });
                }
                _ => {}
            }
            table.insert(key, entry);
        }
        for fault in &mut faults[first..] {
            self.point_out_misplaced(fault, path);
        }
        for key in self.list("required").filter_map(Value::as_str) {
            if !table.contains_key(key) && !meant.contains(&key) {
                let help = self.0["properties"][key]["description"].as_str().unwrap_or_default();
                faults.push(Fault::key(path, msg::key_missing(key, help)));
            }
        }
        Ok(())
    }

    /// In TOML a key falls under whichever header stands above it, so it easily lands a level too deep.
    fn point_out_misplaced(self, fault: &mut Fault, path: &str) {
        let key = fault.path.rsplit('.').next().unwrap_or_default();
        if fault.stray && self.0["properties"][key].is_object() && fault.path != join(path, key) {
            let place = if path.is_empty() { msg::at_the_top() } else { msg::under_header(path) };
            fault.message = msg::key_misplaced(key, &place);
            (fault.stray, fault.on_key) = (false, true);
        }
    }

    fn check_list(self, value: &mut Value, path: &str, faults: &mut Vec<Fault>) -> Result<(), Message> {
        if self.0["x-or-one"] == true && value.is_string() {
            *value = vec![value.take()].into();
        }
        let Value::Array(items) = value else {
            let key = path.rsplit('.').next().unwrap_or(path);
            let fix = if value.is_object() {
                msg::bracket_tables(key)
            } else if opens_with(value, '[') {
                msg::quote_list_items()
            } else {
                msg::bracket_it()
            };
            return Err(msg::not_a_list(shown(value), &fix));
        };
        let count = items.len() as u64;
        let fewest = self.0["minItems"].as_u64().unwrap_or(0);
        match self.0["maxItems"].as_u64() {
            Some(most) if most == fewest && count != most => {
                return Err(msg::wrong_item_count(count, most));
            }
            Some(most) if count > most => return Err(msg::too_many_items(count, most)),
            _ if count < fewest => return Err(msg::too_few_items(fewest)),
            _ => {}
        }
        let schema = Self(&self.0["items"]);
        let numbers = NumberTable::of(schema);
        for (index, item) in items.iter_mut().enumerate() {
            if !numbers.as_ref().is_some_and(|numbers| numbers.admits(item)) {
                let path = item_path(path, index, item);
                schema.check(item, &path, faults);
            }
        }
        Ok(())
    }

    /// The lowest and the highest number that it allows.
    pub fn range(self) -> RangeInclusive<f64> {
        let widest = if self.0["format"] == "uint32" { u32::MAX.into() } else { f64::MAX };
        self.0["minimum"].as_f64().unwrap_or(f64::MIN)..=self.0["maximum"].as_f64().unwrap_or(widest)
    }

    pub fn check_number(self, value: &mut Value) -> Result<(), Message> {
        let whole = self.allows("integer");
        let (low, high) = self.range().into_inner();
        let kind = if whole { msg::a_whole_number() } else { msg::a_number() };
        let wanted = if high == f64::MAX { kind.clone() } else { msg::number_between(&kind, low, high) };
        let Some(number) = value.as_f64() else {
            let cause = match value.as_str().map(|text| (text.contains(','), text.replace(',', ".").parse::<f64>())) {
                Some((true, Ok(_))) => msg::with_decimal_point(),
                Some((false, Ok(number))) if number.is_finite() => msg::without_quotes(),
                _ => Message::default(),
            };
            return Err(msg::not_finite(shown(value), &wanted, &cause));
        };
        if !(low..=high).contains(&number) || whole && number.fract() != 0.0 {
            return Err(msg::number_not_allowed(&*value, &wanted));
        }
        if whole && value.is_f64() {
            *value = (number as i64).into();
        }
        Ok(())
    }

    fn check_expression(self, value: &mut Value) -> Result<(), Message> {
        if value.is_number() && !self.allows("number") {
            *value = value.to_string().into();
        }
        match value {
            Value::Number(_) => self.check_number(value),
            Value::String(_) => self.check_text(value),
            _ => Err(msg::not_an_expression(shown(value))),
        }
    }

    fn check_text(self, value: &Value) -> Result<(), Message> {
        let Some(text) = value.as_str() else {
            return Err(msg::not_text(shown(value)));
        };
        let length = text.chars().count() as u64;
        match (self.0["minLength"].as_u64(), self.0["maxLength"].as_u64()) {
            (Some(_), _) if text.trim().is_empty() => Err(msg::text_empty()),
            (_, Some(most)) if length > most => Err(msg::text_too_long(length, most)),
            _ => Ok(()),
        }
    }
}

/// The numbers in the schema of a table, such as a placed boid. These come by the ten thousand, so their keys
/// are looked up once for the whole list, and only an item that does not fit takes the walk that explains why.
struct NumberTable(Vec<NumberKey>);

struct NumberKey {
    name: &'static str,
    range: RangeInclusive<f64>,
    required: bool,
}

impl NumberTable {
    fn of(schema: Schema) -> Option<Self> {
        let is_required = |name: &String| schema.list("required").any(|key| key == name);
        let keys = schema.0["properties"].as_object()?.iter();
        let keys = keys.filter(|(name, it)| !Schema(it).allows("object") || is_required(name)).map(|(name, number)| {
            let required = is_required(name);
            Schema(number).allows("number").then(|| NumberKey { name, range: Schema(number).range(), required })
        });
        keys.collect::<Option<_>>().map(Self)
    }

    fn admits(&self, item: &Value) -> bool {
        let Some(table) = item.as_object() else { return false };
        let fits = |(name, value): (&String, &Value)| {
            let key = self.0.iter().find(|key| key.name == name);
            key.zip(value.as_f64()).is_some_and(|(key, number)| key.range.contains(&number))
        };
        table.iter().all(fits) && self.0.iter().all(|key| !key.required || table.keys().any(|name| name == key.name))
    }
}

/// In TOML, a path that is not in quotes makes tables inside one another. This makes it one key again.
fn flatten(table: &mut Map<String, Value>) -> Result<(), Message> {
    let mut open: Vec<_> = std::mem::take(table).into_iter().rev().collect();
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Object(inner) => open.extend(inner.into_iter().rev().map(|(key, it)| (format!("{path}.{key}"), it))),
            _ if table.contains_key(&path) => return Err(msg::path_given_twice(excerpt(&path))),
            _ => _ = table.insert(path, value),
        }
    }
    Ok(())
}

/// Whether `value` is text that was meant to be a list or a table.
fn opens_with(value: &Value, bracket: char) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(bracket))
}

fn table(value: &mut Value) -> Result<&mut Map<String, Value>, Message> {
    match value {
        Value::Object(table) => Ok(table),
        other if opens_with(other, '{') => Err(msg::quoted_table(shown(other))),
        other => Err(msg::not_a_table(shown(other))),
    }
}

pub(crate) fn join(path: &str, step: &str) -> String {
    if path.is_empty() { excerpt(step) } else { format!("{path}.{}", excerpt(step)) }
}

/// An item goes by its name if it has one.
pub(crate) fn item_path(path: &str, index: usize, item: &Value) -> String {
    let name = item["name"].as_str().filter(|name| !name.is_empty() && !name.contains('.'));
    join(path, &name.map_or_else(|| index.to_string(), String::from))
}

/// A value as a message quotes it.
fn shown(value: &Value) -> String {
    excerpt(&value.to_string())
}
