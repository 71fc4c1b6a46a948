//! What the server's own handlers can reach.

use std::sync::Arc;

use flockd_protocol::api::Address;
use flockd_service::experiments::Lab;
use flockd_service::rooms::Rooms;
use flockd_service::routes;
use tokio_util::sync::CancellationToken;

use super::assets::Assets;
use crate::access::{Gate, Key, WebAddress};
use crate::addresses;
use crate::limits::connection_capacity;
use crate::sharing::{Sharing, default_policy};

/// Connections beyond the viewers' own, for pages that are loading and for REST.
const SPARE_CONNECTIONS: usize = 4_000;

pub type App = Arc<Shared>;

/// How the routes are set up.
pub struct Settings {
    pub key: Key,
    pub public_url: Option<WebAddress>,
    /// Whether the host may start and stop sharing, and quit.
    pub is_switchable: bool,
    pub allow_origins: Vec<String>,
    pub max_viewers: usize,
    pub port: u16,
    /// Whether rooms outlast the server.
    pub saved: bool,
}

pub struct Shared {
    pub service: routes::App,
    pub settings: Settings,
    pub max_connections: usize,
    pub sharing: Sharing,
    /// The host has asked the server to stop.
    pub quitting: CancellationToken,
    pub(super) gate: Gate,
    pub(super) assets: Assets,
}

impl std::ops::Deref for Shared {
    type Target = routes::App;

    fn deref(&self) -> &routes::App {
        &self.service
    }
}

impl Shared {
    pub fn start(settings: Settings, sharing: Sharing, rooms: Rooms, lab: Lab) -> App {
        let max_connections = connection_capacity(settings.max_viewers + SPARE_CONNECTIONS);
        // Some connections stay free, so that those inside can still send requests.
        let max_viewers = settings.max_viewers.min(max_connections - max_connections / 6);
        let assets = Assets::new();
        Arc::new(Self {
            service: routes::Shared::start(rooms, lab, max_viewers, assets.version()),
            gate: Gate::new(settings.public_url.clone(), &settings.allow_origins),
            settings,
            max_connections,
            sharing,
            quitting: CancellationToken::new(),
            assets,
        })
    }

    /// Whether others can reach the server, directly or through a proxy.
    pub fn is_public(&self) -> bool {
        self.sharing.is_on() || self.settings.public_url.is_some()
    }

    /// Brings everything that depends on sharing in line with the listeners.
    pub fn set_sharing(&self, on: bool) {
        self.sharing.note_switched(on);
        self.rooms.services.defaults.send_modify(|defaults| defaults.policy = default_policy(self.is_public()));
    }

    pub fn addresses(&self) -> Vec<Address> {
        let public = self
            .settings
            .public_url
            .iter()
            .map(|url| Address { url: url.to_string(), network: "Public address".into() });
        public
            .chain(if self.sharing.is_on() { addresses::of_this_computer(self.settings.port) } else { Vec::new() })
            .collect()
    }
}
