//! The choices that an artist makes, and the color that they give each boid.

use std::f32::consts::TAU;

use flockd_protocol::api::DrawingStyle;
use flockd_protocol::frame::RawBoid;
use flockd_protocol::play;
use flockd_scenario::columns::Column;
use flockd_scenario::input::{Fault, Faults, conform, excerpt, suggest};
use flockd_scenario::{FittedImage, Rule, Scenario, Species, limits};
use flockd_sim::World;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::color::{Color, DARK, LIGHT, PALETTES, Theme, WHITE, gradient};
use crate::messages as msg;

/// The color of a boid with full energy.
const FULL_ENERGY: Color = Color::hex(0xff424d);
/// The golden angle as a fraction of 2³². Multiples of it give consecutive ids very different hues.
const GOLDEN_STEP: u32 = 0x61c8_8647;
/// A color shows on a background whose luma differs from its own by this much.
const LEAST_CONTRAST: f32 = 0.2;
/// The opacity of a field where it is strongest, and how far it has turned white there on a dark background.
const FIELD_OPACITY: f32 = 0.8;
const FIELD_GLOW: f32 = 0.35;
/// The number of hues in an SVG, where each is a plotter pen.
const HUE_STEPS: u8 = 6;

/// How a world is drawn. Lengths are world units, so a picture looks the same at any size.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub(super) look: Look,
    pub(super) fit: Fit,
    color_by: Option<ColorBy>,
    palette: Option<String>,
    background: Option<String>,
    #[schemars(range(min = 0.001, max = 10_000))]
    pub(super) line_width: Option<f64>,
    #[schemars(range(min = 0.001, max = 1))]
    pub(super) opacity: Option<f64>,
    #[schemars(range(max = 1_000_000))]
    fade: Option<u32>,
    pub(super) hide: Vec<Hidden>,
    /// Whether it draws as engines 1 and 2 did: with no legend, and a dark species lightened to show on a dark background.
    #[serde(skip)]
    pub is_of_engine_2: bool,
}

/// What a picture can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hidden {
    Food,
    Obstacles,
    Grass,
    Fields,
    Walls,
    // The marks of deaths go with those of births.
    Births,
    Legend,
    // This lets a flag undo what a recipe hides.
    None,
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    /// One moment, as the page draws it.
    #[default]
    Live,
    /// Only the trails, building up.
    Exposure,
}

/// How a world goes into a picture of another shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// Whole, with margins.
    #[default]
    Contain,
    /// Cropped, with none.
    Cover,
}

/// What a boid's color shows.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColorBy {
    Identity,
    Heading,
    Speed,
    Species,
    Rule,
    Energy,
    // Only a scenario can name a trait or a variable. These are for one with states, one that wraps, and any other.
    #[serde(skip)]
    State,
    #[serde(skip)]
    Wheel,
    #[serde(skip)]
    Ramp,
    // And these for a field with a `picture`, and one with a `text`.
    #[serde(skip)]
    Picture,
    #[serde(skip)]
    Lettering,
}

impl Style {
    /// Checks a table of choices, such as `{"look": "exposure", "palette": "ember"}`.
    pub fn from_value(value: Value) -> Result<Self, Faults> {
        let style: Self = conform(value)?;
        Colors::new(&style)?;
        Ok(style)
    }

    /// This style, on a background that shows all colors which `scenario` names, unless it has a background or a palette.
    pub fn suited_to(mut self, scenario: &Scenario) -> Self {
        if self.background.is_none() && self.colors().stops.is_empty() && !self.is_of_engine_2 {
            // A boid that is colored by its energy is white when it is starving.
            let color = |text: &str| if matches!(text, "energy" | "hunger") { Some(WHITE) } else { Color::parse(text) };
            let written = Vec::from_iter(scenario.species.values().filter_map(|it| color(it.color.as_deref()?)));
            let hard_to_see_on = |(_, background): &(&str, Color)| {
                written.iter().filter(|it| (it.luma() - background.luma()).abs() < LEAST_CONTRAST).count()
            };
            let backgrounds =
                [("dark", DARK.background), ("light", LIGHT.background), ("6b7280", Color::hex(0x6b7280))];
            self.background = backgrounds.into_iter().min_by_key(hard_to_see_on).map(|(name, _)| name.into());
        }
        self
    }

    /// Its colors, for a page.
    pub fn for_a_page(&self) -> DrawingStyle {
        let Colors { stops, background, theme, .. } = self.colors();
        let colors = stops.iter().map(Color::to_string).collect();
        DrawingStyle { colors, background: background.map(|color| color.to_string()), dark: theme.is_dark() }
    }

    /// Ticks that a species' trail takes to fade away: infinite if it stays.
    pub(super) fn lifetime(&self, species: &Species) -> f32 {
        let usual = if self.look == Look::Live { species.trail as f32 } else { f32::INFINITY };
        self.fade.map_or(usual, |ticks| ticks as f32)
    }

    /// Whether `what` is drawn. An exposure has only trails.
    pub(super) fn shows(&self, what: Hidden) -> bool {
        self.look == Look::Live && !self.hide.contains(&what)
    }

    pub(super) fn colors(&self) -> Colors {
        Colors::new(self).expect("a style is checked when it is made")
    }
}

/// A style's colors.
#[derive(Clone)]
pub struct Colors {
    pub background: Option<Color>,
    pub theme: &'static Theme,
    by: Option<ColorBy>,
    /// Empty for the page's own colors.
    stops: Vec<Color>,
    /// Whether there are only a few pens, which do not blend.
    pub pens: bool,
    lightens: bool,
}

impl Colors {
    fn new(style: &Style) -> Result<Self, Fault> {
        let named = |text| PALETTES.iter().find(|(name, ..)| *name == text);
        let (paper, stops) = match style.palette.as_deref().map(|text| (text, named(text))) {
            None | Some(("page", _)) => (DARK.background, Vec::new()),
            Some((_, Some(&(_, paper, stops)))) => (Color::hex(paper), stops.iter().copied().map(Color::hex).collect()),
            Some((text, None)) => {
                let names: Vec<_> = ["page"].into_iter().chain(PALETTES.map(|(name, ..)| name)).collect();
                let stops: Option<Vec<_>> = text.split(',').map(|color| Color::parse(color.trim())).collect();
                let unknown = || Fault::new("palette", msg::unknown_palette(excerpt(text), suggest(text, &names)));
                let stops = stops.ok_or_else(unknown)?;
                (if stops.iter().all(|color| color.luma() < 0.3) { LIGHT.background } else { DARK.background }, stops)
            }
        };
        let backgrounds =
            [("dark", DARK.background), ("light", LIGHT.background), ("black", Color::hex(0)), ("white", WHITE)];
        let background = match style.background.as_deref() {
            None => Some(paper),
            Some("none" | "transparent") => None,
            Some(text) => {
                let color = backgrounds.iter().find(|(name, _)| *name == text).map(|it| it.1).or(Color::parse(text));
                let names = ["dark", "light", "black", "white", "none"];
                let unknown = || Fault::new("background", msg::unknown_background(excerpt(text), suggest(text, names)));
                Some(color.ok_or_else(unknown)?)
            }
        };
        let theme = if background.unwrap_or(paper).luma() < 0.5 { &DARK } else { &LIGHT };
        Ok(Self { background, theme, by: style.color_by, stops, pens: false, lightens: style.is_of_engine_2 })
    }

    /// The colors of the `nth` species.
    pub fn of<'a>(&'a self, world: &'a World, nth: usize, species: &Species) -> Coloring<'a> {
        let named = species.color.as_ref().and_then(|name| Column::of_property(species, name));
        let values = named.as_ref().and_then(|column| world.column(nth, column)).unwrap_or_default();
        let variable = species.color_variable();
        let field = world.scenario().color_field(species);
        let own = match species.color.as_deref() {
            _ if variable.is_some_and(|(_, variable)| !variable.states.is_empty()) => ColorBy::State,
            _ if variable.is_some_and(|(_, variable)| variable.wraps) => ColorBy::Wheel,
            _ if named.is_some() => ColorBy::Ramp,
            _ if field.is_some_and(|field| field.text.is_some()) => ColorBy::Lettering,
            _ if field.is_some() => ColorBy::Picture,
            Some("heading") => ColorBy::Heading,
            Some("rainbow") => ColorBy::Identity,
            Some("rule") => ColorBy::Rule,
            _ if !self.stops.is_empty() => ColorBy::Identity,
            Some("energy" | "hunger") => ColorBy::Energy,
            _ => ColorBy::Species,
        };
        let by = Some(self.by.unwrap_or(own)).filter(|&by| by != ColorBy::Energy || species.feeding.is_some());
        let written = species.color.as_deref().and_then(Color::parse).filter(|_| self.stops.is_empty());
        let rules = species.rules();
        let legible = |color| if self.lightens { self.theme.legible(color) } else { color };
        let parsed = |text: &String| Color::parse(text).filter(|_| self.stops.is_empty()).map(legible);
        let chosen = Vec::from_iter(species.colors.iter().filter_map(parsed));
        let ranks =
            Vec::from_iter(rules.iter().map(|rule| rules.iter().filter(|other| other.name < rule.name).count()));
        let of_rule = |(nth, rule): (usize, &Rule)| {
            let listed = chosen.get(nth).copied().filter(|_| own == ColorBy::Rule);
            rule.color.as_ref().and_then(parsed).or(listed).unwrap_or_else(|| self.series(ranks[nth]))
        };
        let range = match (variable, species.color.as_ref().and_then(|name| species.traits.get(name))) {
            (Some((name, variable)), _) => variable.drawn_range(name, true, values),
            (None, named) => named.map_or([0.0, 1.0], |it| it.span().map(|end| end as f32)),
        };
        Coloring {
            colors: self,
            of_rules: rules.iter().enumerate().map(of_rule).collect(),
            chosen,
            ranks,
            by: by.unwrap_or(ColorBy::Species),
            plain: written.map_or_else(|| self.series(nth), legible),
            speeds: [species.min_speed, species.max_speed].map(|speed| speed as f32),
            values,
            image: field.and_then(|field| field.pixels.as_ref()?.fitted(&world.scenario().world)),
            range,
            owners: world.owners(nth).filter(|_| self.by.is_none() && self.stops.is_empty()).unwrap_or_default(),
        }
    }

    /// The color of the `nth` field where it is drawn with this `strength`, from 0 to 1. A lone field takes a whole palette.
    pub fn of_field(&self, scenario: &Scenario, nth: usize, strength: f32) -> Color {
        let is_lone = scenario.drawn_fields().count() == 1;
        if is_lone && !self.stops.is_empty() {
            return gradient(&self.stops, strength).with_opacity(FIELD_OPACITY * strength);
        }
        let written = scenario.fields.values().nth(nth).and_then(|field| Color::parse(field.color.as_ref()?));
        let color = written.filter(|_| self.stops.is_empty()).unwrap_or(self.series(scenario.species.len() + nth));
        let glow = if self.theme.is_dark() { FIELD_GLOW * strength.powi(3) } else { 0.0 };
        color.mix(WHITE, glow).with_opacity(FIELD_OPACITY * strength)
    }

    /// The colors of the pens, in order. The page's palette has one for each species, and the steps of its hues.
    pub fn palette(&self) -> Vec<Color> {
        if !self.stops.is_empty() {
            return self.stops.clone();
        }
        let hues = (0..=HUE_STEPS).map(|step| self.theme.hue(f32::from(step) / f32::from(HUE_STEPS)));
        (0..limits::SPECIES).map(|nth| self.theme.series(nth)).chain(hues).collect()
    }

    fn series(&self, nth: usize) -> Color {
        if self.stops.is_empty() { self.theme.series(nth) } else { self.stops[nth % self.stops.len()] }
    }

    /// The color at a fraction of the way through the palette. With no palette, `page` returns it.
    fn along(&self, fraction: f32, page: impl Fn(f32) -> Color) -> Color {
        let steps = if self.stops.is_empty() { HUE_STEPS.into() } else { self.stops.len().max(2) as f32 - 1.0 };
        let fraction = if self.pens { (fraction * (steps + 1.0)).floor().min(steps) / steps } else { fraction };
        if self.stops.is_empty() { page(fraction) } else { gradient(&self.stops, fraction) }
    }
}

/// The colors of one species.
pub struct Coloring<'a> {
    colors: &'a Colors,
    pub by: ColorBy,
    plain: Color,
    speeds: [f32; 2],
    /// Of the trait or variable that its `color` names.
    values: &'a [f32],
    pub range: [f32; 2],
    /// Of the field that its `color` names.
    image: Option<FittedImage<'a>>,
    /// Its `colors`, unless the artist has chosen a palette.
    chosen: Vec<Color>,
    pub of_rules: Vec<Color>,
    /// Empty if its species has none, or the artist has chosen the colors.
    owners: &'a [f32],
    /// Each rule's index among the colors and shapes. As on the page, rules are ordered by name.
    pub ranks: Vec<usize>,
}

impl Coloring<'_> {
    /// The participant who owns the boid at an index of its species.
    pub fn owner(&self, at: usize) -> Option<u32> {
        self.owners.get(at).map(|&owner| owner as u32).filter(|&owner| owner != 0)
    }

    /// The index among the shapes of the boid at an index of its species, if it has one of its own.
    pub fn mark(&self, boid: &RawBoid, at: usize) -> Option<usize> {
        match self.by {
            ColorBy::Rule => boid.rule.map(|rule| self.ranks[usize::from(rule)]),
            ColorBy::State => Some(self.values[at] as usize),
            _ => None,
        }
    }

    /// The color for a value of the trait or variable that its `color` names.
    pub fn color_of(&self, value: f32) -> Color {
        let (colors, share) = (self.colors, share_of(value, self.range));
        match (self.by, &self.chosen[..]) {
            (ColorBy::State, chosen) => chosen.get(value as usize).copied().unwrap_or(colors.series(value as usize)),
            (ColorBy::Wheel, []) if colors.stops.is_empty() => colors.along(share, |turns| colors.theme.hue(turns)),
            (ColorBy::Wheel, []) => colors.along((2.0 * share - 1.0).abs(), |turns| colors.theme.hue(turns)),
            (ColorBy::Wheel, chosen) => colors.along(share, |share| gradient(&[chosen, &chosen[..1]].concat(), share)),
            (_, []) => colors.along(share, |share| gradient(&colors.theme.ramp, share)),
            (_, chosen) => colors.along(share, |share| gradient(chosen, share)),
        }
    }

    /// The color of the boid at an index of its species.
    pub fn color(&self, boid: &RawBoid, at: usize) -> Color {
        let colors = self.colors;
        if let Some(color) = self.owner(at).and_then(|owner| Color::parse(play::color(owner))) {
            return color;
        }
        let [vx, vy] = boid.velocity;
        let hue = |turns| colors.theme.hue(turns);
        match self.by {
            ColorBy::Species => self.plain,
            ColorBy::Rule => boid.rule.map_or(colors.theme.faint, |rule| self.of_rules[usize::from(rule)]),
            ColorBy::Identity => colors.along(boid.id.wrapping_mul(GOLDEN_STEP) as f32 / u32::MAX as f32, hue),
            ColorBy::State | ColorBy::Wheel | ColorBy::Ramp => self.color_of(self.values[at]),
            ColorBy::Picture | ColorBy::Lettering => {
                let [red, green, blue] = self.image.map_or([0; 3], |image| image.color(boid.position));
                let color = Color::hex(u32::from_be_bytes([0, red, green, blue]));
                // Pens cannot have a picture's every color.
                let is_own = self.by == ColorBy::Picture && colors.stops.is_empty() && !colors.pens;
                if is_own { color } else { self.color_of(color.luma()) }
            }
            ColorBy::Energy => {
                colors.along((boid.energy / 255.0).clamp(0.0, 1.0), |share| WHITE.mix(FULL_ENERGY, share))
            }
            ColorBy::Heading => {
                let turns = (vy.atan2(vx) / TAU).rem_euclid(1.0);
                // A palette has two ends, so it runs there and back again.
                colors.along(if colors.stops.is_empty() { turns } else { (2.0 * turns - 1.0).abs() }, hue)
            }
            ColorBy::Speed => colors.along(share_of(vx.hypot(vy), self.speeds), |share| hue((1.0 - share) * 2.0 / 3.0)),
        }
    }
}

/// How far along a range a value lies, from 0 to 1.
fn share_of(value: f32, [low, high]: [f32; 2]) -> f32 {
    if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 1.0 }
}
