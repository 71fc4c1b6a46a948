//! The flags of `flockd crowd`.

use clap::value_parser;

#[derive(clap::Args)]
pub struct Args {
    /// The server's address, or a room's. Use a server of your own
    pub url: String,
    /// How many viewers join and watch
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub viewers: u32,
    /// Seconds to measure for, once all have joined
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    pub seconds: u32,
    /// Have each drag food, add a predator or move a slider this often, in seconds
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "10", value_parser = value_parser!(u32).range(1..))]
    pub act: Option<u32>,
    /// Have each enter the scenario's game, with eight rules or steering ten times a second, and read the scores once a second
    #[arg(long, conflicts_with = "act")]
    pub play: bool,
    /// Have this percentage of them reconnect each minute
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u32).range(1..=6_000))]
    pub churn: Option<u32>,
    /// Have this many of them read only ten frames a second, and report on them apart
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub slow: u32,
    /// At the end, have all reconnect at once, and time it
    #[arg(long)]
    pub storm: bool,
    /// Have each look at its own part of the world, this many units wide, as a page does
    #[arg(long, value_name = "UNITS", value_parser = value_parser!(u32).range(1..))]
    pub view: Option<u32>,
    /// Use a temporary copy of the room, which is removed at the end. It takes the host's rights (the default)
    #[arg(long)]
    pub rehearse: bool,
    /// Join the room itself, where the crowd's names and changes stay
    #[arg(long, conflicts_with = "rehearse")]
    pub real: bool,
    /// The host's key, to make the copy [default: the one in the address, or that of your own running server]
    #[arg(long, env = "FLOCKD_KEY", hide_env_values = true)]
    pub key: Option<String>,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
}
