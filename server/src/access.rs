//! Who may ask: the host's key, and which `Host` and `Origin` the server answers to.

use std::fmt;
use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use flockd_protocol::Problem;
use flockd_room::people::{Actor, secret};
use flockd_scenario::input::excerpt;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::messages as msg;

/// The secret that makes a request the host's. It does not print.
#[derive(Clone)]
pub struct Key(String);

impl Key {
    /// A key of the user's choosing, or what is wrong with it.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let fits = (1..=200).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic());
        fits.then(|| Self(text.into()))
            .ok_or("a key is 1 to 200 ASCII letters, digits or punctuation marks, with no spaces")
    }

    /// A key that cannot be guessed.
    pub fn random() -> Self {
        Self(secret(&mut rand::rng()))
    }

    /// The key's text.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Comparing digests takes the same time whatever the length of the guess.
    pub(crate) fn matches(&self, guess: &str) -> bool {
        Sha256::digest(&self.0).ct_eq(&Sha256::digest(guess)).into()
    }

    /// Who a request says it is from.
    pub(crate) fn actor(&self, headers: &HeaderMap) -> Actor {
        let Some(value) = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()) else {
            return Actor::Guest(None);
        };
        match value.split_once(' ') {
            // Another scheme is meant for a proxy in front.
            Some((scheme, _)) if !scheme.eq_ignore_ascii_case("bearer") => Actor::Guest(None),
            Some((_, secret)) if self.matches(secret.trim()) => Actor::Host,
            other => Actor::Guest(Some(other.map_or("", |(_, token)| token.trim()).into())),
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// An `http` or `https` address, such as a flag gives.
#[derive(Clone, Debug, PartialEq)]
pub struct WebAddress {
    /// The scheme, the host and any port that is not the scheme's own, as a browser states them.
    origin: String,
    host: String,
    /// With no slash at its end.
    path: String,
}

impl std::str::FromStr for WebAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let uri = text.parse::<Uri>().ok().filter(|uri| uri.query().is_none() && !text.contains(['#', '@']));
        let parts = uri
            .as_ref()
            .and_then(|uri| Some((uri.scheme_str()?, uri.host()?.to_lowercase(), uri.port_u16(), uri.path())));
        let Some((scheme @ ("http" | "https"), host, port, path)) = parts else {
            return Err("give an address that begins http:// or https://, such as https://example.org/flock/".into());
        };
        let port = port.filter(|&port| port != if scheme == "http" { 80 } else { 443 }).map(|port| format!(":{port}"));
        Ok(Self {
            origin: format!("{scheme}://{host}{}", port.unwrap_or_default()),
            host,
            path: path.trim_end_matches('/').into(),
        })
    }
}

impl fmt::Display for WebAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}/", self.origin, self.path)
    }
}

/// Keeps other sites' pages out, also those that point a name of their own at this computer.
pub(crate) struct Gate {
    names: Vec<String>,
    public: Option<WebAddress>,
    origins: Vec<String>,
}

impl Gate {
    /// `origins` may hold `*`.
    pub fn new(public: Option<WebAddress>, origins: &[String]) -> Self {
        let computer = gethostname::gethostname().to_string_lossy().to_lowercase();
        let short = computer.split('.').next().unwrap_or_default();
        let mut names = vec!["localhost".into(), short.into(), format!("{short}.local"), computer.clone()];
        names.extend(public.iter().map(|address| address.host.clone()));
        let origins = origins.iter().map(|text| text.parse().map_or(text.clone(), |it: WebAddress| it.origin));
        Self { names, public, origins: origins.collect() }
    }

    /// Whether pages of this origin, which is not the server's own, may call it.
    pub fn lets_in(&self, origin: &str) -> bool {
        self.origins.iter().any(|allowed| allowed == "*" || allowed == origin)
    }

    /// The other origins, as a Content-Security-Policy lists them.
    pub fn other_origins(&self) -> impl Iterator<Item = &str> {
        // Any other letter could end the list, and begin a directive.
        let is_plain = |origin: &&str| origin.chars().all(|it| it.is_ascii_alphanumeric() || ":/.-_*[]".contains(it));
        self.origins.iter().map(String::as_str).filter(is_plain)
    }

    /// The path of `--public-url`, for proxies that pass it on.
    pub fn prefix(&self) -> &str {
        self.public.as_ref().map_or("", |address| &address.path)
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).to_lowercase());
        let host = text(header::HOST).unwrap_or_default();
        let known = host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host().trim_end_matches('.');
            !host.contains('@')
                && (name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || self.names.iter().any(|it| it == name))
        });
        if !known {
            let detail = msg::bad_host(excerpt(&host));
            return Err(Problem::new(403, "bad_host", detail));
        }
        let Some(origin) = text(header::ORIGIN) else { return Ok(()) };
        let own = origin.split_once("://").is_some_and(|(_, authority)| authority == host);
        if own || self.public.as_ref().is_some_and(|address| address.origin == origin) || self.lets_in(&origin) {
            return Ok(());
        }
        let origin = excerpt(&origin);
        let detail = msg::bad_origin(&origin);
        Err(Problem::new(403, "bad_origin", detail))
    }
}
