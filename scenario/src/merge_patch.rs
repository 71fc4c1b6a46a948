//! JSON merge patches (RFC 7396).

use serde_json::{Map, Value};

/// Lays `patch` over `target`: tables merge, `null` removes a key, and anything else replaces.
pub fn apply(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else {
        return target.clone_from(patch);
    };
    if !target.is_object() {
        *target = Map::new().into();
    }
    let Value::Object(table) = target else { return };
    for (key, change) in changes {
        if change.is_null() {
            table.shift_remove(key);
        } else {
            apply(table.entry(key).or_insert(Value::Null), change);
        }
    }
}

/// The smallest patch that turns `old` into `new`, or none if they are equal. A `null` in `new` reads as absent.
pub fn between(old: &Value, new: &Value) -> Option<Value> {
    let (Value::Object(old), Value::Object(new)) = (old, new) else {
        return (old != new).then(|| new.clone());
    };
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let changed = new
        .iter()
        .filter_map(|(key, value)| Some((key.clone(), between(old.get(key).unwrap_or(&Value::Null), value)?)));
    let patch: Map<_, _> = removed.chain(changed).collect();
    (!patch.is_empty()).then(|| patch.into())
}

/// Each path that a patch writes, with its value.
pub fn leaves(patch: &Map<String, Value>) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (key, value) in patch {
        match value.as_object().filter(|table| !table.is_empty()) {
            Some(table) => {
                found.extend(leaves(table).into_iter().map(|(path, value)| (format!("{key}.{path}"), value)))
            }
            None => found.push((key.clone(), value)),
        }
    }
    found
}
