//! The one table of commands: who may give each, and what it costs the room.

use flockd_protocol::{AnyCommand, Command, RoomCommand};
use flockd_scenario::PlayerRule;

/// What the room needs to know of a command, besides how to apply it.
#[derive(Clone, Copy)]
pub struct Terms {
    pub access: Access,
    pub cost: Cost,
    /// Whether it can make the ticks after it much slower.
    pub may_slow_ticks: bool,
    /// Whether it names a boid, so that it cannot be tried ahead of a later tick.
    pub names_boid: bool,
    /// What a room command needs of the room. A world command needs the world at rest.
    pub scope: Scope,
    /// The thing that it moves, if it can be one step of a drag.
    pub drags: Option<u32>,
}

/// Who may give a command. The host always may.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Host,
    /// Any guest, as far as the policy allows that action.
    Guest(Action),
    /// A participant, for themselves alone.
    Player,
    Anyone,
}

/// The kinds of thing that guests do. Each has a switch in the policy, and all but painting a cooldown.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    MoveFood,
    Spawn,
    Set,
    Paint,
}

/// How the time to apply a command grows.
#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    /// Only with the boids that it adds.
    Small,
    /// It looks for one boid.
    Lookup,
    /// It goes over every boid.
    Scan,
    /// It does that, and compiles rules of so many characters.
    Rules(usize),
    /// It changes about so many cells of a field.
    Cells(usize),
    /// It changes those within this radius.
    Disc(f64),
    /// It writes the scenario's list of food, obstacles or walls anew.
    Place,
    /// It checks and compiles the scenario.
    Edit,
    /// It does that, and makes every boid anew.
    Rebuild,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// It sets the clock, and applies even while nothing can be saved.
    Clock,
    /// It changes the settings, or replaces the world.
    Settings,
    /// It reads the world.
    World,
}

pub fn terms(command: &AnyCommand) -> Terms {
    use Access::*;
    use Cost::*;
    let of = |access, cost| Terms {
        access,
        cost,
        may_slow_ticks: false,
        names_boid: false,
        scope: Scope::Settings,
        drags: None,
    };
    match command {
        AnyCommand::World(command) => match *command {
            Command::MoveFood { id, .. } => Terms { drags: Some(id), ..of(Guest(Action::MoveFood), Small) },
            Command::PlaceFood { id, .. } => Terms { drags: Some(id), ..of(Host, Place) },
            Command::AddFood { .. } | Command::RemoveFood { .. } => of(Host, Place),
            Command::AddObstacle { .. } | Command::AddWall { .. } => Terms { may_slow_ticks: true, ..of(Host, Place) },
            Command::MoveObstacle { id, .. } | Command::MoveWall { id, .. } => {
                Terms { may_slow_ticks: true, drags: Some(id), ..of(Host, Place) }
            }
            Command::RemoveObstacle { .. } | Command::RemoveWall { .. } => of(Host, Place),
            Command::Paint { radius, .. } => Terms { drags: Some(0), ..of(Guest(Action::Paint), Disc(radius)) },
            Command::SetField { ref values, .. } => Terms { drags: Some(0), ..of(Host, Cells(values.len())) },
            Command::Spawn { .. } => Terms { may_slow_ticks: true, ..of(Guest(Action::Spawn), Small) },
            Command::MoveBoid { id, .. } => Terms { names_boid: true, drags: Some(id), ..of(Host, Lookup) },
            Command::RemoveBoid { .. } => Terms { names_boid: true, ..of(Host, Scan) },
            Command::SetVariables { .. } => Terms { may_slow_ticks: true, names_boid: true, ..of(Host, Lookup) },
            Command::SetVariablesOfMany { .. } => of(Host, Scan),
            Command::Steer { .. } => of(Player, Lookup),
            Command::SetOwner { .. } => of(Host, Lookup),
            Command::SteerMany { .. } | Command::AddForces { .. } => of(Host, Scan),
            Command::Play { rules: Some(ref rules), .. } => {
                of(Player, Rules(rules.iter().map(PlayerRule::length).sum()))
            }
            Command::Play { .. } | Command::Leave { .. } => of(Player, Scan),
            Command::RenumberPlayers { .. } | Command::ClearPredators {} => of(Host, Scan),
            Command::StartRound { .. } => of(Host, Rebuild),
            Command::Replace { .. } => Terms { may_slow_ticks: true, ..of(Host, Edit) },
            Command::EndRound {} => of(Host, Small),
            Command::Set { .. } | Command::Patch { .. } => {
                Terms { may_slow_ticks: true, ..of(Guest(Action::Set), Edit) }
            }
        },
        AnyCommand::Room(command) => match command {
            RoomCommand::ReleaseFood { .. } => of(Anyone, Small),
            RoomCommand::Pause {} | RoomCommand::Resume {} | RoomCommand::SetSpeed { .. } => {
                Terms { scope: Scope::Clock, ..of(Host, Small) }
            }
            RoomCommand::Reset { restore: false, .. } => Terms { scope: Scope::World, ..of(Host, Rebuild) },
            RoomCommand::Reset { restore: true, .. } | RoomCommand::Load { .. } => of(Host, Rebuild),
            RoomCommand::Spotlight { .. } => Terms { scope: Scope::World, names_boid: true, ..of(Host, Lookup) },
            RoomCommand::Step { .. } | RoomCommand::SetPolicy { .. } => of(Host, Small),
            RoomCommand::RemoveParticipant { .. } | RoomCommand::Readmit { .. } => of(Host, Small),
        },
    }
}
