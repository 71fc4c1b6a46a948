//! The `flockd` command. Each verb has a file of its own, and is a thin call into a library.

mod bench;
mod failure;
mod source;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A flocking world that many people share live.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Time the engine
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().verb {
        Verb::Bench(args) => bench::run(args),
    };
    outcome.map_or_else(failure::report, |()| ExitCode::SUCCESS)
}
