//! The names that are built in, as an editor lists and completes them.

use serde_json::{Value, json};

use super::parse::SEARCHES;
use super::symbol::{OF_NEIGHBORS, SENSORS};
use super::{Function, Reduction, Type};

/// Each name with its arguments, by kind.
pub(crate) fn vocabulary() -> Value {
    let is_usual = |name: &&str| *name != "hunger";
    let (vectors, numbers): (Vec<_>, Vec<_>) = Function::named()
        .map(|(_, function)| function.signature())
        .partition(|signature| signature.result == Type::Vector || signature.arguments.contains(&Type::Vector));
    let totals = Reduction::NAMED.into_iter().filter(|(_, reduction)| *reduction != Reduction::StandardDeviation);
    let search = |name| if name == "neighbors" { format!("{name}(X, R)") } else { format!("{name}(X)") };
    json!({
        "sensors": Vec::from_iter(SENSORS.map(|(name, _)| name).into_iter().filter(is_usual)),
        "searches": SEARCHES.map(search),
        "totals": Vec::from_iter(totals.map(|(name, _)| format!("{name}(X, R, e)"))),
        "neighbor": Vec::from_iter(OF_NEIGHBORS.map(|(name, _)| name).into_iter().filter(is_usual).map(|name| format!("other.{name}"))),
        "numbers": Vec::from_iter(numbers.iter().map(|signature| signature.usage).chain(["pi"])),
        "vectors": Vec::from_iter(vectors.iter().map(|signature| signature.usage)),
    })
}
