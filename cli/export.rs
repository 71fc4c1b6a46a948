//! `flockd export`: writes one HTML file that runs a world with no server.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use flockd_protocol::api::HandoutOptions;
use flockd_service::handout::Handout;

use crate::failure::bad_input;
use crate::files;
use crate::output::Outputs;
use crate::source::{self, Changes};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, or a .toml or .json file
    scenario: String,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Random seed
    #[arg(long, default_value_t = 1, value_parser = source::seed)]
    seed: u64,
    /// A question to show above the world
    #[arg(long, value_name = "TEXT")]
    question: Option<String>,
    /// Show only the scenario's sliders and charts
    #[arg(long)]
    only_sliders: bool,
    /// Open it paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(Args { scenario, out, seed, question, only_sliders, paused, mut changes }: Args) -> Result<()> {
    files::check_format("--out", Some(&out), "html")?;
    let mut outputs = Outputs::check(&scenario, [("--out", Some(&*out))])?;
    changes.is_kept = true;
    let origin = source::scenario(&scenario, &changes)?;
    let options = HandoutOptions { question: question.unwrap_or_default(), only_sliders, paused };
    let handout = Handout { name: origin.name, scenario: Arc::unwrap_or_clone(origin.scenario), seed, options };
    let page = flockd_server::blank_web_page().and_then(|blank| handout.web_page(&blank)).map_err(bad_input)?;
    let mut file = outputs.create(&out)?;
    file.write_all(page.as_bytes())?;
    file.flush()?;
    drop(file);
    outputs.finish()
}
