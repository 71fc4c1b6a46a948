//! How the scenario of an experiment differs from the one that it is named after, in words.

use flockd_scenario::Scenario;
use serde_json::Value;

use super::labels::name_of;

/// Past this many, differences are only counted.
const NAMED: usize = 12;
/// The keys that do not bear on a run.
const LOOKS: [&str; 11] =
    ["title", "signs", "description", "sliders", "charts", "speed", "color", "colors", "metrics", "size", "trail"];

/// A sentence that begins with `opening` and lists what `changed` has that `original` has not, unless that is nothing.
/// The `varied` paths are left out, since the experiment sets those itself.
pub fn differences(opening: &str, original: &Scenario, changed: &Scenario, varied: &[&str]) -> Option<String> {
    let [before, now] =
        Scenario::without_common_lists([&original.at_start(), &changed.at_start()]).map(|it| it.to_value());
    let follows = changed.formulas.keys().map(String::as_str);
    let skipped = Vec::from_iter(varied.iter().copied().chain(follows).map(|path| changed.usual_spelling(path)));
    let mut found = Vec::new();
    Comparison { scenario: changed, skipped: &skipped, found: &mut found }.walk("", &before, &now);
    let more = found.len().saturating_sub(NAMED);
    found.truncate(NAMED);
    found.extend((more > 0).then(|| format!("and {more} more")));
    (!found.is_empty()).then(|| format!("{opening}: {}.", found.join("; ")))
}

struct Comparison<'a> {
    scenario: &'a Scenario,
    skipped: &'a [String],
    found: &'a mut Vec<String>,
}

impl Comparison<'_> {
    fn walk(&mut self, path: &str, before: &Value, now: &Value) {
        let steps = Vec::from_iter(path.split('.'));
        let is_look = matches!(steps[..], [key] | ["species" | "fields", _, key] if LOOKS.contains(&key));
        let is_derived = matches!(steps[..], ["fields", _, "pixels"]) && before["of"] != now["of"];
        if before == now || is_look || is_derived || self.skipped.iter().any(|skipped| skipped == path) {
            return;
        }
        let inner = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
        let length = |list: &Value| list.as_array().map_or(0, Vec::len);
        let names = |list: &Value| Vec::from_iter(list.as_array().into_iter().flatten().map(|it| it["name"].clone()));
        let name = || name_of(path, self.scenario);
        let words = match (before, now) {
            (Value::Object(old), Value::Object(new)) => {
                let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
                return keys.for_each(|key| self.walk(&inner(key), &before[key], &now[key]));
            }
            _ if matches!(path, "food" | "obstacles" | "walls") && length(before) != length(now) => {
                let (count, one) = (length(now).abs_diff(length(before)), path.trim_end_matches('s'));
                let way = if length(now) > length(before) { "more" } else { "fewer" };
                format!("{count} {way} {one}{}", if count == 1 { "" } else { "s" })
            }
            (Value::Array(old), Value::Array(new)) if names(before) == names(now) => {
                let (already, is_named) = (self.found.len(), steps.last() == Some(&"rules"));
                for (at, (old, new)) in old.iter().zip(new).enumerate() {
                    if is_named || self.found.len() == already {
                        self.walk(&inner(&new["name"].as_str().map_or(at.to_string(), String::from)), old, new);
                    }
                }
                // A moved wall is one difference, however many numbers it has.
                if self.found.len() == already || is_named {
                    return;
                }
                self.found.truncate(already);
                format!("{} changed", name_of(path, self.scenario))
            }
            (Value::Number(old), Value::Number(new)) => format!("{} = {} (was {})", name(), plain(new), plain(old)),
            (Value::Null, Value::Number(new)) => format!("{} = {}", name(), plain(new)),
            (Value::Null, _) => format!("{} added", name()),
            (_, Value::Null) => format!("{} removed", name()),
            _ => format!("{} changed", name()),
        };
        self.found.push(words);
    }
}

fn plain(number: &serde_json::Number) -> String {
    crate::table::number_cell(number.as_f64())
}
