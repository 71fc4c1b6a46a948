//! `flockd check`: says what is wrong with a scenario, or that nothing is.

use std::io::{self, Write};

use anyhow::Result;

use crate::failure::tell;
use crate::source::{self, Changes};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, or a .toml or .json file
    scenario: String,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(args: Args) -> Result<()> {
    let (written, mut of_the_file) = source::as_written(&args.scenario)?;
    let scenario = args.changes.apply(written)?;
    of_the_file.keep_those_of(&scenario);
    of_the_file.tell();
    let warnings = scenario.warnings();
    for brought_in in warnings.list().iter().filter(|warning| !of_the_file.includes(warning)) {
        tell(format!("warning: --set: {brought_in}"));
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
