//! `flockd check`: says what is wrong with a scenario, or that nothing is.

use std::io::{self, Write};

use anyhow::Result;

use crate::source::{self, Changes};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, or a .toml or .json file
    scenario: String,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(args: Args) -> Result<()> {
    let written = source::scenario(&args.scenario, &Changes::default())?.scenario;
    let (scenario, known) = (args.changes.apply((*written).clone())?, written.warnings());
    let warnings = scenario.warnings();
    for brought_in in warnings.list().iter().filter(|warning| !known.list().contains(warning)) {
        eprintln!("warning: --set: {brought_in}");
    }
    let verdict = match warnings.list().len() {
        0 => "nothing is wrong".into(),
        count => format!("it will run, but see the {}", counted(count as u64, "warning", "warnings")),
    };
    let contents = [
        counted(scenario.population(), "boid", "boids"),
        counted(scenario.species.len() as u64, "species", "species"),
        counted(scenario.food.len() as u64, "food", "foods"),
        counted(scenario.obstacles.len() as u64, "obstacle", "obstacles"),
    ];
    Ok(writeln!(io::stdout(), "{}: {verdict}. It has {}.", args.scenario, contents.join(", "))?)
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
