//! The connection to NATS.

use std::path::PathBuf;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{ConnectErrorKind, ConnectOptions, ServerAddr};
use flockd_room::people::digest;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use percent_encoding::percent_decode_str;
use tokio::time::{sleep, timeout};

use flockd_service::store::StoreError;

/// How long NATS may take over one request.
pub const TIMEOUT: Duration = Duration::from_secs(2);
/// How often a silent server is pinged. After three of these the library moves to another.
const PING: Duration = Duration::from_secs(1);
/// How often the first connection may time out. The timeout is short for the sake of later ones.
const FIRST_TRIES: u32 = 3;
/// How soon a request that is safe to repeat is sent again.
const RESEND: Duration = Duration::from_millis(500);

/// How to reach the NATS servers of a cluster.
#[derive(Clone)]
pub struct Nats {
    /// One or more addresses, with commas between. `tls://` asks for TLS, and `user:password@` or `token@` log in.
    pub url: String,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The certificate authority to trust in place of the system's.
    pub authority: Option<PathBuf>,
    /// A certificate and its key, where NATS asks for one.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// Copies that JetStream keeps of each new room.
    pub replicas: usize,
}

impl Nats {
    /// Plain settings, with one copy of each room.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), credentials: None, authority: None, identity: None, replicas: 1 }
    }

    pub(super) async fn connect(&self) -> Result<async_nats::Client, StoreError> {
        let servers: Vec<ServerAddr> =
            self.url.split(',').map(|url| url.trim().parse()).collect::<Result<_, _>>().map_err(broker)?;
        let mut tries = 1..=FIRST_TRIES;
        loop {
            match self.options(&servers).await?.connect(&servers[..]).await {
                Err(error) if error.kind() == ConnectErrorKind::TimedOut && tries.next() < Some(FIRST_TRIES) => {}
                outcome => return outcome.map_err(broker),
            }
        }
    }

    async fn options(&self, servers: &[ServerAddr]) -> Result<ConnectOptions, StoreError> {
        let mut options = ConnectOptions::new()
            .name("flockd")
            .ping_interval(PING)
            .connection_timeout(TIMEOUT)
            .request_timeout(Some(TIMEOUT))
            .subscription_capacity(1_024)
            .reconnect_delay_callback(|tries| Duration::from_millis(100 * tries.min(5) as u64));
        // The library gives these as they stand in the URL, where parsing has escaped even a plain `=`.
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if let Some((user, password)) = servers.iter().find_map(|it| Some((it.username()?, it.password()))) {
            options = match password {
                Some(password) => options.user_and_password(decoded(user), decoded(password)),
                None => options.token(decoded(user)),
            };
        }
        if let Some(file) = &self.credentials {
            options = options.credentials_file(file).await.map_err(broker)?;
        }
        if let Some(file) = &self.authority {
            options = options.add_root_certificates(file.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        Ok(options)
    }
}

pub fn broker(error: impl ToString) -> StoreError {
    StoreError::Broker(error.to_string())
}

/// A room's name as it can stand in subjects and keys.
pub fn id_of(room: &str) -> String {
    digest(room.as_bytes())
}

/// Check this before a request that must not happen late: the library would hold it until NATS is back.
pub fn connected(nats: &async_nats::Client) -> Result<(), StoreError> {
    if nats.connection_state() == State::Connected { Ok(()) } else { Err(broker("no connection")) }
}

/// The outcome of a request, if it comes in time.
pub async fn within<T>(limit: Duration, request: impl Future<Output = Result<T, StoreError>>) -> Result<T, StoreError> {
    timeout(limit, request).await.unwrap_or_else(|_| Err(broker("timed out")))
}

/// Repeats a request until any copy of it has an outcome. JetStream drops requests in silence while it elects a leader.
pub async fn retry_until_answered<F: Future>(request: impl Fn() -> F) -> F::Output {
    let mut copies = FuturesUnordered::new();
    loop {
        copies.push(request());
        tokio::select! {
            biased;
            Some(outcome) = copies.next() => return outcome,
            () = sleep(RESEND) => {}
        }
    }
}
