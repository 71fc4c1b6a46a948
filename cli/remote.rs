//! `flockd food`, `spawn`, `get` and `set`: act on a running server. None needs JSON, so none needs a shell's quoting.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use flockd_client::{Command, Error, Room};
use flockd_scenario::parse_value;
use serde_json::Value;

use crate::failure::bad_input;

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Move a food on a running server
    #[command(allow_negative_numbers = true)]
    Food {
        /// Distance from the left edge, in world units
        #[arg(value_parser = finite)]
        x: f64,
        /// Distance from the top edge, in world units
        #[arg(value_parser = finite)]
        y: f64,
        /// The id of the food
        #[arg(long, default_value_t = 0)]
        id: u32,
        #[command(flatten)]
        target: Target,
    },
    /// Add boids on a running server
    #[command(allow_negative_numbers = true)]
    Spawn {
        /// The species to add
        species: String,
        /// Distance from the left edge, in world units [default: random]
        #[arg(requires = "y", value_parser = finite)]
        x: Option<f64>,
        /// Distance from the top edge, in world units [default: random]
        #[arg(value_parser = finite)]
        y: Option<f64>,
        /// How many to add
        #[arg(long, default_value_t = 1)]
        count: u32,
        #[command(flatten)]
        target: Target,
    },
    /// Print a value of a running server's scenario
    Get {
        /// The path of the value, such as species.prey.max_speed [default: the whole scenario]
        path: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Change a value of a running server's scenario
    #[command(allow_negative_numbers = true)]
    Set {
        /// The path of the value, such as species.prey.max_speed. PATH=VALUE works too
        path: String,
        /// A number, true, false, a list such as [a,b], or text without quotes
        value: Option<String>,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(clap::Args)]
pub struct Target {
    /// The server's address, or a room's [default: your own running server, as its host]
    #[arg(long, env = "FLOCKD_URL", hide_env_values = true)]
    url: Option<String>,
    /// The room [default: the address's, or main]
    #[arg(long)]
    room: Option<String>,
    /// The host's key
    #[arg(long, env = "FLOCKD_KEY", hide_env_values = true)]
    key: Option<String>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number, such as 120 or 87.5")
}

/// A client's error, as bad input where the request was at fault.
pub fn explained(error: Error) -> anyhow::Error {
    match (&error, error.problem().map(|problem| problem.status)) {
        (Error::Address(_), _) | (_, Some(400 | 404 | 413)) => bad_input(error),
        _ => error.into(),
    }
}

impl Target {
    async fn room(self) -> Result<Room> {
        let url = self.url.map_or_else(
            || crate::host::find(None, None).map_err(|error| bad_input(format!("{error}, or give --url."))),
            Ok,
        )?;
        let found = Room::at(&url).await.map_err(explained)?;
        let client = self.key.into_iter().fold(found.client().clone(), |client, key| client.with_key(key));
        Ok(client.room(self.room.as_deref().unwrap_or(found.name())))
    }
}

pub async fn run(subcommand: Subcommand) -> Result<()> {
    let silent = "the server has not answered in 25 seconds. Is it frozen? A change may still apply once it wakes";
    tokio::time::timeout(Duration::from_secs(25), carry_out(subcommand)).await.context(silent)?
}

async fn carry_out(subcommand: Subcommand) -> Result<()> {
    let (command, target) = match subcommand {
        Subcommand::Food { x, y, id, target } => (Command::MoveFood { id, x, y }, target),
        Subcommand::Spawn { species, x, y, count, target } => {
            (Command::Spawn { species, x, y, count: Some(count), visit: None, traits: None, variables: None }, target)
        }
        Subcommand::Set { path, value, target } => {
            let parts = value.as_deref().map(|value| (&path[..], value)).or_else(|| path.split_once('='));
            let (path, value) =
                parts.ok_or_else(|| bad_input(format!("there is no value. Write `flockd set {path} VALUE`.")))?;
            (Command::set(path, parse_value(value)), target)
        }
        Subcommand::Get { path, target } => {
            let scenario = target.room().await?.scenario().await.map_err(explained)?;
            return print(
                match path.map_or(Ok(scenario.to_toml().into()), |path| scenario.get(&path)).map_err(bad_input)? {
                    Value::String(text) => text,
                    Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
                    other => other.to_string(),
                },
            );
        }
    };
    print(serde_json::to_string(&target.room().await?.send(command).await.map_err(explained)?)?)
}

fn print(text: String) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", text.trim_end())?)
}
