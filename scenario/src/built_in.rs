use crate::input::{Fault, Faults, excerpt, suggest};
use crate::{merge_patch, messages as msg};

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../built_in/", $name, ".toml")))),*] };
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
    "worksheet_cup",
    "pack",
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
    "reynolds",
    "vicsek_1995",
    "swarmalators",
    "epidemic",
    "fireflies",
    "startle",
    "lanes",
    "particle_life",
    "ants",
    "slime",
    "shade",
    "wind",
    "portrait",
    "benchmark",
    "million"
];

/// What a release had under a built-in's name, where that has changed since. Each is the name, a hyphen and a number.
const EARLIER: &[(&str, &str)] = files![
    "earlier/canvas-1",
    "earlier/crystal-1",
    "earlier/designers-1",
    "earlier/doorway-1",
    "earlier/hawks-1",
    "earlier/herding-1",
    "earlier/leaders-1",
    "earlier/starlings-1",
    "earlier/survive-1",
    "earlier/wolves-1",
    "earlier/worksheet-1"
];

/// The names of the built-in scenarios.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}

/// The TOML text of a built-in scenario.
pub fn built_in(name: &str) -> Result<&'static str, Fault> {
    BUILT_IN
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, text)| *text)
        .ok_or_else(|| Fault::new("", msg::no_such_built_in(excerpt(name), suggest(name, built_in_names()))))
}

impl super::Scenario {
    /// If this is the built-in `name` with some values changed, what each earlier release's would be with the same changes.
    /// A room or a sweep that began with one of them goes on with it.
    pub fn as_in_earlier_releases(&self, name: &str) -> impl Iterator<Item = Self> {
        let has_name = move |file: &str| file["earlier/".len()..].rsplit_once('-').is_some_and(|(it, _)| it == name);
        EARLIER.iter().filter(move |(file, _)| has_name(file)).filter_map(move |(file, text)| {
            let changes = merge_patch::between(&Self::built_in(name).ok()?.to_value(), &self.to_value());
            let mut earlier = Self::read(file, text.as_bytes()).ok()?.0.to_value();
            if let Some(changes) = changes {
                merge_patch::apply(&mut earlier, &changes);
            }
            Self::from_stored(earlier).ok()
        })
    }

    /// The built-in scenario of that name.
    pub fn built_in(name: &str) -> Result<Self, Faults> {
        Ok(Self::read(name, built_in(name)?.as_bytes())?.0)
    }
}
