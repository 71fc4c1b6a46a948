//! A world as a link or a web page holds it. docs/sharing.md has the format, which every later release must open.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use flockd_protocol::Problem;
use flockd_protocol::api::HandoutOptions;
use flockd_scenario::{Scenario, built_in, input, limits, name_fault};
use flockd_sim::recording::Origin;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::messages as msg;

const VERSION: u32 = 1;
/// Bytes of its JSON.
const BYTES: usize = limits::DOCUMENT_BYTES;
/// The most boids that a browser takes on, in all its rooms.
pub const BROWSER_BOIDS: usize = 1_100_000;
/// What stands in the site's `flockd.html` where a handout goes.
const PLACE: &str = r#"<meta name="flockd-world" content="">"#;

pub struct Handout {
    /// The name of a built-in scenario, or of the world or the file that it was made from.
    pub name: String,
    pub scenario: Scenario,
    pub seed: u64,
    pub options: HandoutOptions,
}

/// A field that is added needs a default.
#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    /// With all its defaults, since those may change.
    scenario: Value,
    seed: u64,
    question: String,
    only_sliders: bool,
    paused: bool,
}

impl Handout {
    /// The text that follows `#world=` in a link. It is refused if no browser would open it.
    pub fn write(&self) -> Result<String, Problem> {
        let Self { name, scenario, seed, options } = self;
        let HandoutOptions { question, only_sliders, paused } = input::conform(json!(options))?;
        check_boids(scenario)?;
        let scenario = scenario.at_start().to_value();
        let stored = Stored { name: name.clone(), scenario, seed: *seed, question, only_sliders, paused };
        let json = serde_json::to_vec(&stored).expect("a scenario has only text keys");
        if json.len() > BYTES {
            return Err(too_large());
        }
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
        let packed = packer.write_all(&json).and_then(|()| packer.finish()).expect("writing to memory does not fail");
        Ok(format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed)))
    }

    pub fn read(text: &str) -> Result<Self, Problem> {
        let damaged = || Problem::invalid(msg::link_damaged());
        let (version, rest) = text.split_once('.').ok_or_else(damaged)?;
        if version.parse::<u32>().map_err(|_| damaged())? > VERSION {
            return Err(Problem::invalid(msg::link_is_newer()));
        }
        // A link at the end of a sentence may come with its period or its bracket.
        let code = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter)).next();
        let packed = URL_SAFE_NO_PAD.decode(code.unwrap_or_default()).map_err(|_| damaged())?;
        let mut json = Vec::new();
        ZlibDecoder::new(&packed[..]).take(BYTES as u64 + 1).read_to_end(&mut json).map_err(|_| damaged())?;
        if json.len() > BYTES {
            return Err(too_large());
        }
        let Stored { name, scenario, seed, question, only_sliders, paused } =
            serde_json::from_slice(&json).ok().filter(|it: &Stored| it.seed <= limits::WHOLE).ok_or_else(damaged)?;
        let scenario = Scenario::from_stored(scenario)?;
        check_boids(&scenario)?;
        let options = input::conform(json!(HandoutOptions { question, only_sliders, paused }))?;
        Ok(Self { name, scenario, seed, options })
    }

    /// What a room starts from. No world of the library can have its name, so no change to it is saved over one.
    pub fn origin(&self) -> Origin {
        let Self { name, scenario, .. } = self;
        if built_in(name).is_ok() {
            return Origin { name: name.clone(), scenario: scenario.clone().into() };
        }
        let stem = name.split('.').next().filter(|stem| name_fault(stem, true).is_none()).unwrap_or("world");
        let scenario = Scenario { title: Some(scenario.title_or(stem)), ..scenario.clone() };
        Origin { name: format!("{stem}.link"), scenario: scenario.into() }
    }

    /// One file that runs it. `blank` is the site's `flockd.html`.
    pub fn web_page(&self, blank: &str) -> Result<String, Problem> {
        let (before, after) = blank.split_once(PLACE).ok_or_else(|| Problem::conflict(msg::not_a_blank_page()))?;
        Ok([before, &PLACE.replace(r#""""#, &format!(r#""{}""#, self.write()?)), after].concat())
    }
}

fn too_large() -> Problem {
    Problem::new(413, "too_large", msg::handout_too_large(BYTES >> 20))
}

fn check_boids(scenario: &Scenario) -> Result<(), Problem> {
    match scenario.most_boids() {
        boids if boids > BROWSER_BOIDS as u64 => {
            Err(Problem::invalid(msg::too_many_for_a_browser(boids, BROWSER_BOIDS)))
        }
        _ => Ok(()),
    }
}
