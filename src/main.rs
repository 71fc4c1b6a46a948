//! The `flockd` command. Each verb has a file of its own, and is a thin call into a library.

mod bench;
mod check;
mod completions;
mod failure;
mod figure;
mod observer;
mod output;
mod render;
mod replay;
mod run;
mod scenarios;
mod source;
mod sweep;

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
    /// Run a scenario with no server
    Run(run::Args),
    /// Say what is wrong with a scenario, or that nothing is
    Check(check::Args),
    /// List the built-in scenarios, or print one to start from
    Scenarios(scenarios::Args),
    /// Measure a scenario across values and seeds
    Sweep(sweep::Args),
    /// Draw a picture or an animation
    Render(render::Args),
    /// Rerun a recording and check its hashes
    Replay(replay::Args),
    /// Time the engine
    Bench(bench::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().verb {
        Verb::Run(args) => run::run(args),
        Verb::Check(args) => check::run(args),
        Verb::Scenarios(args) => scenarios::run(args),
        Verb::Sweep(args) => sweep::run(args),
        Verb::Render(args) => render::run(args),
        Verb::Replay(args) => replay::run(args),
        Verb::Bench(args) => bench::run(args),
        Verb::Completions(args) => completions::run(args, <Cli as clap::CommandFactory>::command()),
    };
    outcome.map_or_else(failure::report, |()| ExitCode::SUCCESS)
}
