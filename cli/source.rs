//! What the subcommands start from: a built-in scenario, a scenario file or a recording, `--set` and `--start`.

use std::io::Read;

use anyhow::Result;
pub use flockd_lab::files::{is_file, is_recording, name_of};
use flockd_lab::tracks::{Options, Start, Tracks};
use flockd_scenario::input::Fault;
use flockd_scenario::message::{Message, Syntax};
use flockd_scenario::{Scenario, limits, parse_value};
use flockd_sim::recording::{Origin, Recording};

use crate::failure::{bad_input, tell};

/// The flags that say how to read a table of positions.
#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Reading {
    /// Which column of the table has x, y, z, time, id and so on, by name or number, as in id=track. May be repeated
    #[arg(long, value_name = "ROLE=NAME", help_heading = TABLES)]
    column: Vec<String>,
    /// The body part that stands for an animal, where the table has several
    #[arg(long, value_name = "NAME", help_heading = TABLES)]
    part: Option<String>,
    /// Fit each track's positions to this many samples around them, which takes out a tracker's jitter
    #[arg(long, value_name = "N", help_heading = TABLES)]
    smooth: Option<usize>,
    /// Put the table's times on a grid of this step, in seconds or frames
    #[arg(long, value_name = "T", value_parser = positive, help_heading = TABLES)]
    step: Option<f64>,
    /// The table's decimal mark, where 1,234 could mean two things
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"], help_heading = TABLES)]
    decimal: Option<String>,
    /// How the table writes times, where 03/04/2031 or 9:15 could mean two things
    #[arg(long, value_name = "FORM", value_parser = Options::TIMES, help_heading = TABLES)]
    times: Option<String>,
}

/// The heading of those flags in the help.
const TABLES: &str = "Reading a table";

impl Reading {
    pub fn options(&self) -> Options {
        let Self { column: columns, part, smooth, step, decimal, times } = self.clone();
        Options { columns, part, smooth, step, decimal, times, ..Options::default() }
    }
}

/// The flags that change a scenario: `--set` and `--start`.
#[derive(clap::Args, Clone, Default)]
pub struct Changes {
    /// Change a value of the scenario, as in species.prey.max_speed=5. May be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
    /// Take the boids from a table of positions, or from what --state wrote
    #[arg(long, value_name = "FILE")]
    pub start: Option<String>,
    /// Multiply the lengths in the --start file by this, and center its boids in the world
    #[arg(long, value_name = "N", requires = "start", value_parser = positive)]
    start_scale: Option<f64>,
    /// The frames a second of the --start table, where it does not say [default: a frame is a tick]
    #[arg(long, value_name = "N", requires = "start", value_parser = positive)]
    frame_rate: Option<f64>,
    #[command(flatten)]
    reading: Reading,
    /// Whether the scenario goes into a room or a picture, which hold no more placed boids than a scenario file does.
    #[arg(skip)]
    pub is_kept: bool,
}

impl Changes {
    /// Those of `--set` alone.
    pub fn setting(set: Vec<String>) -> Self {
        Self { set, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.start.is_none()
    }

    pub fn apply(&self, mut scenario: Scenario) -> Result<Scenario> {
        let Some(path) = &self.start else {
            if self.reading != Reading::default() {
                return Err(bad_input("--column and the other flags for reading a table need --start. Name its file."));
            }
            return self.with_values(scenario);
        };
        // Before --set, which can then ask for more boids than the file has.
        Start::clear(&mut scenario);
        let scenario = self.with_values(scenario)?;
        let refuse = |why: Message| bad_input(format!("--start {path}: {}", why.words(Syntax::CommandLine)));
        let options = Options { frame_rate: self.frame_rate, ..self.reading.options() };
        let start = Start::read(flockd_lab::tracks::File { name: path, bytes: &table(path)? }, &options, &scenario);
        let mut start = start.map_err(|why| refuse(why.as_refusal(Syntax::CommandLine)))?;
        if let Some(factor) = self.start_scale {
            start.scale(factor, &scenario);
        }
        start.notes.iter().for_each(|note| tell(format!("note: {path}: {}", note.as_note(Syntax::CommandLine))));
        let most = if self.is_kept { limits::PLACED_BOIDS } else { limits::BOIDS as usize };
        start.place(scenario, most).map_err(refuse)
    }

    fn with_values(&self, scenario: Scenario) -> Result<Scenario> {
        if self.set.is_empty() {
            return Ok(scenario);
        }
        let changes = self.pairs()?.into_iter().map(|(path, value)| (path, parse_value(value)));
        scenario
            .set_opening(changes.collect(), &flockd_lab::files::picture)
            .map_err(|faults| bad_input(format!("--set: {faults}")))
    }

    /// Each path, and its value as it was typed.
    pub fn pairs(&self) -> Result<Vec<(&str, &str)>> {
        let pairs = self.set.iter().map(|change| match change.split_once('=') {
            Some((path, value)) => Ok((path.trim(), value.trim())),
            None => Err(bad_input(format!("--set {change} has no value. Write --set {change}=VALUE."))),
        });
        pairs.collect()
    }
}

/// Reads `--seed`.
pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.parse().ok().filter(|&seed| seed <= limits::WHOLE);
    seed.ok_or_else(|| format!("give a whole number from 0 to {}", limits::WHOLE))
}

/// Reads a length or a factor.
pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0).ok_or("give a number above 0, such as 2.5")
}

/// Runs `work` on this many threads, or on all cores.
pub fn on_threads<T: Send>(threads: Option<u16>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build()?.install(work)
}

/// The scenario that `source` names, with `changes` made. Its warnings go to standard error.
pub fn scenario(source: &str, changes: &Changes) -> Result<Origin> {
    let (written, mut warnings) = as_written(source)?;
    let scenario = changes.apply(written)?;
    warnings.keep_those_of(&scenario);
    warnings.tell();
    Ok(Origin { name: name_of(source), scenario: scenario.into() })
}

/// The scenario that `source` names, and its warnings.
pub fn as_written(source: &str) -> Result<(Scenario, Warnings)> {
    let (scenario, warnings) = flockd_lab::files::scenario(source).map_err(bad_input)?;
    Ok((scenario, Warnings(warnings.list().iter().cloned().zip(warnings.as_warnings()).collect())))
}

/// The warnings about a file, each with the paragraph that quotes it. They wait until the flags have made their
/// changes, since a change can make one untrue.
pub struct Warnings(Vec<(Fault, String)>);

impl Warnings {
    /// Drops those that are not true of a `changed` scenario.
    pub fn keep_those_of(&mut self, changed: &Scenario) {
        if !self.0.is_empty() {
            let still = changed.warnings();
            self.0.retain(|(warning, _)| still.list().iter().any(|other| is_same(warning, other)));
        }
    }

    pub fn includes(&self, warning: &Fault) -> bool {
        self.0.iter().any(|(known, _)| is_same(known, warning))
    }

    pub fn tell(&self) {
        self.0.iter().for_each(|(_, paragraph)| tell(format!("{paragraph}\n")));
    }
}

/// Whether two warnings say the same, though only one may know its line.
fn is_same(one: &Fault, other: &Fault) -> bool {
    one.path == other.path && one.message == other.message
}

pub fn recording(path: &str) -> Result<Recording> {
    flockd_lab::files::recording(path).map_err(bad_input)
}

/// The bytes of a table of positions, which `-` takes from standard input.
pub fn table(path: &str) -> Result<Vec<u8>> {
    if path != "-" {
        return flockd_lab::files::read(path, Tracks::BYTES).map_err(bad_input);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(Tracks::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
