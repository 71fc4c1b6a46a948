//! The `flockd` command. Each subcommand has a file of its own, and is a thin call into a library.
//!
//! It is a library so that the Python package can hold it too.

mod bench;
mod check;
mod completions;
mod crowd;
mod draft;
mod export;
mod failure;
mod figure;
mod files;
mod host;
mod interruption;
mod measure;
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
mod tournament;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use flockd_scenario::built_in_names;
use flockd_scenario::input::{excerpt, nearest};
pub use host::find as find_own_server;
pub use serve::keep_awake;

/// A flocking world that many people share live.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    subcommand: Option<Subcommand>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    /// Serve a world to browsers and scripts (the default)
    Serve(serve::Args),
    /// Open the host's page of your running server
    Host(host::Args),
    /// Follow a room live, and print its frames
    Watch(watch::Args),
    /// Send simulated viewers, to rehearse a class or load-test a server
    Crowd(crowd::Args),
    #[command(flatten)]
    Remote(remote::Subcommand),
    /// Run a scenario with no server
    Run(run::Args),
    /// Check a scenario for mistakes
    Check(check::Args),
    /// List the built-in scenarios, or print one to start from
    Scenarios(scenarios::Args),
    /// Measure a scenario across values and seeds
    Sweep(sweep::Args),
    /// Play the rules in some files against one another, and rank them
    Tournament(tournament::Args),
    /// Measure the tracks of real animals, from a table
    Measure(measure::Args),
    /// Draw a picture or an animation
    Render(render::Args),
    /// Write one HTML file that runs a world with no server
    Export(export::Args),
    /// Rerun a recording and check its hashes
    Replay(replay::Args),
    /// Measure the speed of the engine
    Bench(bench::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// Carries out a command line, whose first word is the program's name. Returns the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let words = Vec::from_iter(words);
    if let Some(Err(error)) = words.get(1).map(|word| check_first_word(&word.to_string_lossy())) {
        return failure::report(error);
    }
    let cli = Cli::parse_from(words);
    let outcome = match cli.subcommand.unwrap_or(Subcommand::Serve(cli.serve)) {
        Subcommand::Serve(args) => online(serve::run(args)),
        Subcommand::Host(args) => host::run(args),
        Subcommand::Watch(args) => online(watch::run(args)),
        Subcommand::Crowd(args) => online(crowd::run(args)),
        Subcommand::Remote(subcommand) => online(remote::run(subcommand)),
        Subcommand::Run(args) => run::run(args),
        Subcommand::Check(args) => check::run(args),
        Subcommand::Scenarios(args) => scenarios::run(args),
        Subcommand::Sweep(args) => sweep::run(args),
        Subcommand::Tournament(args) => tournament::run(args),
        Subcommand::Measure(args) => measure::run(args),
        Subcommand::Render(args) => render::run(args),
        Subcommand::Export(args) => export::run(args),
        Subcommand::Replay(args) => replay::run(args),
        Subcommand::Bench(args) => bench::run(args),
        Subcommand::Completions(args) => completions::run(args, Cli::command()),
    };
    _ = interruption::reraise();
    let Err(error) = outcome else { return 0 };
    let status = failure::report(error);
    serve::hold_window();
    status
}

/// `flockd meadow` is short for `flockd serve meadow`, so clap takes an unknown subcommand for a scenario.
fn check_first_word(word: &str) -> anyhow::Result<()> {
    let command = Cli::command();
    let subcommands = command.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let known = Vec::from_iter(subcommands.chain(built_in_names().map(|name| name as &str)));
    if word.starts_with('-') || known.contains(&word) || source::is_file(word) || source::is_recording(word) {
        return Ok(());
    }
    let hint = nearest(word, &known).map_or(String::new(), |name| format!(" Did you mean `{name}`?"));
    Err(failure::bad_input(format!(
        "`{}` is not a subcommand or a built-in scenario.{hint} `flockd --help` and `flockd scenarios` list them.",
        excerpt(word)
    )))
}

/// Runs a subcommand that uses the network. What it has left running ends with it.
fn online(subcommand: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(subcommand);
    runtime.shutdown_background();
    outcome
}
