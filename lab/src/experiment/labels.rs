//! What an experiment changes and measures, in the words of a handout.

use std::fmt;

use flockd_scenario::Scenario;
use flockd_scenario::metrics::{Kind, Metric, Unit};

use super::plan::{Plan, Sampling};
use super::start::Source;
use super::vary::Vary;

/// A quantity's name and unit. It displays as an axis names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub name: String,
    pub unit: Option<String>,
    /// How it reads for one species, with `{}` for that, where "NAME of {}" would not do.
    phrase: Option<String>,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.unit {
            Some(unit) => write!(f, "{} ({unit})", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Label {
    fn new(name: impl Into<String>, unit: Option<&str>) -> Self {
        Self { name: name.into(), unit: unit.map(String::from), phrase: None }
    }

    /// The same quantity, of one species.
    pub fn of(self, species: &str) -> Self {
        let name = self.phrase.map_or_else(|| format!("{} of {species}", self.name), |it| it.replace("{}", species));
        Self { name, unit: self.unit, phrase: None }
    }

    /// Its name in the middle of a sentence.
    pub fn in_sentence(&self) -> String {
        let mut letters = self.name.chars();
        let is_acronym = letters.clone().nth(1).is_some_and(char::is_uppercase);
        let first = letters.next().into_iter().flat_map(char::to_lowercase);
        if is_acronym { self.name.clone() } else { first.chain(letters).collect() }
    }
}

fn titled(words: &str) -> String {
    let mut letters = words.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A column of the metrics, in words.
pub fn metric_label(metric: &str) -> Label {
    metric_label_in(metric, "boids", "units", "tick")
}

/// The same, with other words for what is counted and for the units of length and time.
pub fn metric_label_in(metric: &str, members: &str, length: &str, time: &str) -> Label {
    let Some((metric, subject)) = Metric::parse(metric) else {
        return Label::new(titled(&metric.replace('.', " ")), None);
    };
    let info = metric.info();
    let unit = match info.unit {
        Unit::Number | Unit::Count => None,
        Unit::Boids => Some(members.into()),
        Unit::Share => Some("0 to 1".into()),
        Unit::Length => Some(length.into()),
        Unit::Speed => Some(format!("{length} a {time}")),
        Unit::Degrees => Some("degrees".into()),
        Unit::Ticks => Some("ticks".into()),
        Unit::AspectRatio => Some("length over width".into()),
        Unit::StandardDeviation => Some("standard deviation".into()),
    };
    let subject = subject.rsplit('.').next().unwrap_or(subject);
    let fill = |text: &str| text.replace('*', &if text.starts_with('*') { titled(subject) } else { subject.into() });
    Label { name: fill(info.label), unit, phrase: Some(fill(info.label_of)) }
}

/// One thing that is varied, in words.
pub struct Factor {
    pub label: Label,
    pub values: Vec<String>,
    /// The values, if they are all numbers on a scale.
    pub numbers: Option<Vec<f64>>,
}

impl Factor {
    fn of(vary: &Vary, scenario: &Scenario) -> Self {
        let path = scenario.usual_spelling(&vary.path);
        let steps: Vec<_> = path.split('.').collect();
        if let ["species", species, "rules", rule, "when"] = steps[..]
            && vary.values.len() == 2
            && vary.values.iter().any(|value| value == "0")
        {
            let values = vary.values.iter().map(|value| if value == "0" { "off" } else { "on" }.into()).collect();
            let label = Label::new(format!("The “{rule}” rule of {species}"), None);
            return Self { label, values, numbers: None };
        }
        let name = name_of(&path, scenario);
        let number = |value: &String| value.parse().ok().filter(|number: &f64| number.is_finite());
        let numbers = vary.values.iter().map(number).collect();
        Self { label: Label::new(name, scenario.unit_of(&path).as_deref()), values: vary.values.clone(), numbers }
    }
}

/// What people call the value at a `path` in its usual spelling.
pub(crate) fn name_of(path: &str, scenario: &Scenario) -> String {
    let words = |steps: &[&str]| {
        let telling =
            steps.iter().filter(|step| steps.len() == 1 || !["parameters", "behaviors", "rules"].contains(step));
        titled(&Vec::from_iter(telling.copied()).join(" "))
    };

    let slider = scenario.sliders.iter().find(|slider| scenario.usual_spelling(&slider.path) == path);
    match (slider, &Vec::from_iter(path.split('.'))[..]) {
        (Some(slider), _) => slider.label.clone(),
        (None, ["species", _, rest @ ..]) if scenario.species.len() == 1 && !rest.is_empty() => words(rest),
        (None, ["species", species, rest @ ..]) if !rest.is_empty() => format!("{} of {species}", words(rest)),
        (None, steps) => words(steps),
    }
}

impl Plan {
    /// What is varied, in words. Where nothing is, the one scenario stands in.
    pub fn factors(&self) -> Vec<Factor> {
        let scenarios = (self.sources.len() > 1 || self.varied.is_empty()).then(|| {
            let stems: Vec<String> = self.sources.iter().map(|source| source.stem().into()).collect();
            let are_distinct = stems.iter().enumerate().all(|(at, stem)| !stems[..at].contains(stem));
            let values = if are_distinct { stems } else { self.varied[0].values.clone() };
            Factor { label: Label::new("Scenario", None), values, numbers: None }
        });
        let base = self.sources[0].start.scenario();
        scenarios.into_iter().chain(self.paths().iter().map(|vary| Factor::of(vary, base))).collect()
    }

    /// The values of each combination, in words.
    pub fn labels(&self) -> Vec<String> {
        let factors = self.factors();
        let label = |combination| {
            let places = self.places(combination).into_iter().chain([0]);
            Vec::from_iter(factors.iter().zip(places).map(|(factor, at)| &*factor.values[at])).join(", ")
        };
        (0..self.combinations()).map(label).collect()
    }

    /// The same with the name of what has each value, for a sentence: `Prey speed = 4`. A scenario needs none.
    pub fn settings(&self) -> Vec<String> {
        let factors = self.factors();
        let scenarios = factors.len() - self.paths().len();
        let setting = |combination| {
            let places = self.places(combination).into_iter().chain([0]);
            let parts = factors.iter().zip(places).enumerate().map(|(nth, (factor, at))| match nth < scenarios {
                true => factor.values[at].clone(),
                // A setting is quoted in sentences, so it has no quotation marks or article of its own.
                false => format!(
                    "{} = {}",
                    factor.label.name.trim_start_matches("The ").replace(['“', '”'], ""),
                    factor.values[at]
                ),
            });
            Vec::from_iter(parts).join(", ")
        };
        (0..self.combinations()).map(setting).collect()
    }

    /// The usual title of a figure of these quantities.
    pub fn title(&self, measured: &[Label]) -> String {
        let names =
            measured.iter().enumerate().map(|(at, it)| if at == 0 { it.name.clone() } else { it.in_sentence() });
        let measured = Vec::from_iter(names).join(" and ");
        let changed = Vec::from_iter(self.factors().iter().map(|factor| factor.label.in_sentence())).join(" and ");
        if self.varied.is_empty() {
            format!("{measured} in {}", self.sources[0].stem())
        } else {
            format!("{measured} by {changed}")
        }
    }

    /// Where the runs start, and when the metrics at these places of the columns are taken.
    pub fn method(&self, columns: &[usize]) -> String {
        let Sampling { ticks, skip, every, last } = self.sampling;
        let span = format!("ticks {} to {ticks}", skip + 1);
        let is_total = |column: &usize| self.columns.kind(*column) == Kind::Total;
        let when = match last {
            _ if columns.iter().all(is_total) => format!("counted over {span}"),
            true if columns.iter().any(is_total) => format!("after {ticks} ticks, with totals over {span}"),
            true => format!("after {ticks} ticks"),
            false => format!("over {span}, sampled every {every}"),
        };
        let origin = |source: &Source| match source.start.tick() {
            0 => source.stem().into(),
            tick => format!("{} at tick {tick}", source.stem()),
        };
        format!("{when}, from {}", Vec::from_iter(self.sources.iter().map(origin)).join(" and "))
    }
}
