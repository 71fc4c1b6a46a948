use crate::Problem;
use crate::input::{excerpt, suggest};

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),*] };
}

/// In the order of the menu.
const BUILT_IN: &[(&str, &str)] = files![
    "meadow",
    "murmuration",
    "starlings",
    "worksheet",
    "hawks",
    "survive",
    "herding",
    "designers",
    "ecosystem",
    "evolution",
    "safety",
    "arms_race",
    "wolves",
    "classic",
    "natural",
    "canvas",
    "crystal",
    "vicsek",
    "mill",
    "zones",
    "leaders",
    "doorway",
    "benchmark",
    "million"
];

/// The names of the built-in scenarios.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}

/// The TOML text of a built-in scenario.
pub fn built_in(name: &str) -> Result<&'static str, Problem> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text).ok_or_else(|| {
        Problem::invalid(format!("`{}` is not a built-in scenario. {}", excerpt(name), suggest(name, built_in_names())))
    })
}

impl super::Scenario {
    /// The built-in scenario of that name.
    pub fn built_in(name: &str) -> Result<Self, Problem> {
        Ok(Self::read(name, built_in(name)?.as_bytes())?.0)
    }
}
