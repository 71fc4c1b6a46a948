//! The `flockd` command. Each verb has a file of its own, and is a thin call into a library.

mod bench;
mod check;
mod completions;
mod crowd;
mod failure;
mod figure;
mod host;
mod observer;
mod output;
mod remote;
mod render;
mod replay;
mod run;
mod scenarios;
mod serve;
mod source;
mod sweep;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A flocking world that many people share live.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Verb {
    /// Serve a world to browsers and scripts (the default)
    Serve(serve::Args),
    /// Open the host's page of your running server
    Host(host::Args),
    /// Follow a room through the binary stream
    Watch(watch::Args),
    /// Send pretend viewers, to rehearse a class or load a server
    Crowd(crowd::Args),
    #[command(flatten)]
    Remote(remote::Verb),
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
    let cli = Cli::parse();
    let outcome = match cli.verb.unwrap_or(Verb::Serve(cli.serve)) {
        Verb::Serve(args) => online(serve::run(args)),
        Verb::Host(args) => host::run(args),
        Verb::Watch(args) => online(watch::run(args)),
        Verb::Crowd(args) => online(crowd::run(args)),
        Verb::Remote(verb) => online(remote::run(verb)),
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

/// Runs a verb that uses the network. What it has left running ends with it.
fn online(verb: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(verb);
    runtime.shutdown_background();
    outcome
}
