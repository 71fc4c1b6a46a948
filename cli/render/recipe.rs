//! All that a picture is made from. It is stored in the file, so that the picture can be made again.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use base64::prelude::*;
use flockd_render::Style;
use flockd_scenario::input::{Faults, conform};
use flockd_scenario::{Scenario, limits, merge_patch};
use flockd_sim::recording::Recording;
use flockd_sim::{ENGINE, knows_engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::failure::{bad_input, tell};
use crate::source::Changes;
use crate::{files, replay, source};

/// The first engine whose pictures have each species in the very color that its scenario gives it.
const EXACT_COLORS: u32 = 3;

/// The flags that say which part of which runs to show.
#[derive(clap::Args, Default, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "What to show")]
#[serde(default)]
pub struct Framing {
    /// The last tick [default: 600, or the end of a recording]
    #[arg(long, value_name = "N")]
    #[schemars(range(max = limits::WHOLE))]
    pub ticks: Option<u64>,
    /// The tick at which an exposure or an animation begins [default: the first]
    #[arg(long, value_name = "N")]
    #[schemars(range(max = limits::WHOLE))]
    pub from: Option<u64>,
    /// Random seed [default: 1]
    #[arg(long, value_parser = source::seed)]
    #[schemars(range(max = limits::WHOLE))]
    pub seed: Option<u64>,
    /// Make a contact sheet of this many seeds, from --seed up
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 100))]
    pub seeds: Option<u64>,
    /// Pixels, as in 1920x1080, or a print size, as in 24x36in or 210x297mm. A width alone keeps the world's shape [default: 1920 on the long side, 960 for a GIF]
    #[arg(long, value_name = "WxH")]
    pub size: Option<String>,
    /// Pixels per inch of a print [default: 300]
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 10_000))]
    pub dpi: Option<u32>,
}

/// The flags of a [`Style`], which checks them.
#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "How to draw it")]
pub struct StyleFlags {
    /// live: as on the page. exposure: trails that build up [default: live, but exposure for an SVG]
    #[arg(long)]
    look: Option<String>,
    /// page, aurora, ember, ocean, dusk, ink, indigo, moss, or colors such as ff8800,0044cc
    #[arg(long)]
    palette: Option<String>,
    /// identity, heading, speed, species, rule or energy [default: as the scenario says]
    #[arg(long, value_name = "WHAT")]
    color_by: Option<String>,
    /// dark, light, black, white, a color such as 102030, or none for transparent [default: the palette's]
    #[arg(long, value_name = "COLOR")]
    background: Option<String>,
    /// The width of a trail, in world units
    #[arg(long, value_name = "UNITS", value_parser = finite)]
    line_width: Option<f64>,
    /// The opacity of a trail, up to 1 [default: fainter the more trails there are]
    #[arg(long, value_parser = finite)]
    opacity: Option<f64>,
    /// Ticks in which a trail fades away [default: the species' trail, or in an exposure never]
    #[arg(long, value_name = "TICKS")]
    fade: Option<u64>,
    /// contain: the whole world, with margins. cover: cropped to fill the picture [default: contain]
    #[arg(long)]
    fit: Option<String>,
    /// What to leave out: any of food, obstacles, walls, grass, fields and births with commas between, or none
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    hide: Option<Vec<String>>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number, with a decimal point: 0.5")
}

pub enum Subject {
    Scenario(Box<Scenario>),
    Recording(Recording),
}

pub struct Recipe {
    pub subject: Subject,
    pub shot: Framing,
    pub style: Style,
    /// The version of the arithmetic by which a scenario runs: that of the earlier picture, if this shows the same run.
    pub engine: u32,
    /// The style as it was given.
    choices: Value,
}

impl Recipe {
    /// The recipe of a scenario, a recording or an earlier picture, with the flags laid over it.
    pub fn new(source: &str, changes: &Changes, shot: &Framing, style: &StyleFlags, usual_look: &str) -> Result<Self> {
        let (subject, mut stored) = if is_picture(source) {
            match stored_in(source)? {
                (Subject::Scenario(scenario), stored) => (Subject::Scenario(changes.apply(*scenario)?.into()), stored),
                recording => recording,
            }
        } else if source::is_recording(source) {
            (Subject::Recording(source::recording(source)?), json!({ "style": { "look": usual_look } }))
        } else {
            let scenario = (*source::scenario(source, changes)?.scenario).clone();
            (Subject::Scenario(scenario.into()), json!({ "style": { "look": usual_look } }))
        };
        let seeds_before = seeds_in(&stored);
        // A picture that is remade for one seed is no longer a contact sheet.
        if shot.seed.is_some() {
            merge_patch::apply(&mut stored, &json!({ "shot": { "seeds": null } }));
        }
        merge_patch::apply(&mut stored, &json!({ "shot": given(shot), "style": given(style) }));
        let seeds = seeds_in(&stored);
        let is_same_run = changes.is_empty() && seeds_before.start <= seeds.start && seeds.end <= seeds_before.end;
        let shot: Framing = conform(stored["shot"].take()).map_err(as_flags)?;
        let choices = stored["style"].take();
        if matches!(subject, Subject::Recording(_)) && (shot.seed.or(shot.seeds).is_some() || !changes.is_empty()) {
            return Err(bad_input("a recording is drawn as it ran. Leave out --seed, --seeds, --set and --start."));
        }
        let engine = engine_of(&stored).filter(|_| is_same_run).unwrap_or(ENGINE);
        let mut style = Style::from_value(choices.clone()).map_err(as_flags)?;
        style.is_of_engine_2 = engine < EXACT_COLORS;
        Ok(Self { subject, shot, engine, style, choices })
    }

    /// The JSON to store.
    pub fn text(&self) -> String {
        let mut stored = json!({ "engine": self.engine, "shot": given(&self.shot), "style": self.choices });
        match &self.subject {
            Subject::Scenario(scenario) => stored["scenario"] = scenario.to_value(),
            Subject::Recording(recording) => stored["recording"] = BASE64_STANDARD.encode(recording.write()).into(),
        }
        stored.to_string()
    }
}

/// Whether `source` names a picture, which is made again from its recipe.
pub fn is_picture(source: &str) -> bool {
    ["png", "svg"].contains(&&*files::extension(Path::new(source)))
}

/// The seeds that a stored recipe shows.
fn seeds_in(stored: &Value) -> Range<u64> {
    let [first, count] = ["seed", "seeds"].map(|key| stored["shot"][key].as_u64().unwrap_or(1));
    first..first.saturating_add(count)
}

/// The flags that were given.
fn given(flags: &impl Serialize) -> Value {
    let mut table = json!({});
    merge_patch::apply(&mut table, &json!(flags));
    table
}

fn as_flags(faults: Faults) -> anyhow::Error {
    let flag = |path: &str| path.split('.').next().unwrap_or_default().replace('_', "-");
    let lines = faults.list().iter().map(|fault| format!("--{}: {}", flag(&fault.path), fault.message));
    bad_input(lines.collect::<Vec<_>>().join("\n"))
}

/// The engine that a stored recipe names, if this one has its arithmetic.
fn engine_of(stored: &Value) -> Option<u32> {
    stored["engine"].as_u64()?.try_into().ok().filter(|&version| knows_engine(version))
}

fn stored_in(path: &str) -> Result<(Subject, Value)> {
    let refuse = |why: &dyn std::fmt::Display| bad_input(format!("cannot remake {path}: {why}"));
    let text = File::open(path).and_then(|file| flockd_render::recipe_in(BufReader::new(file)));
    let text = text.map_err(|error| refuse(&format!("{error}.")))?.ok_or_else(|| {
        refuse(
            &"it holds no recipe. Editors and chat apps strip it, so start from the file that `flockd render` wrote.",
        )
    })?;
    let damaged = || refuse(&"its recipe is damaged.");
    let mut stored: Value = serde_json::from_str(&text).ok().filter(Value::is_object).ok_or_else(damaged)?;
    // Released versions also took `hunger` for `energy`.
    if let Some(color_by) = stored.pointer_mut("/style/color_by").filter(|by| **by == "hunger") {
        *color_by = "energy".into();
    }
    let subject = if let Some(packed) = stored["recording"].as_str() {
        let bytes = BASE64_STANDARD.decode(packed).map_err(|_| damaged())?;
        Subject::Recording(Recording::read(&bytes).map_err(|error| replay::failure(path, error))?)
    } else {
        if engine_of(&stored).is_none() {
            let other = &stored["engine"];
            tell(format!("warning: engine {other} made {path}, and this is engine {ENGINE}. The picture may differ."));
        }
        Subject::Scenario(Scenario::from_stored(stored["scenario"].take()).map_err(|faults| refuse(&faults))?.into())
    };
    Ok((subject, stored))
}
