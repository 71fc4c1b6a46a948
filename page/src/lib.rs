//! The files of flockd's page, from the folder `web`, inside the binary.
//!
//! It knows nothing of HTTP. Only flockd's server uses it, so nothing here is promised.

use std::borrow::Cow;

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Web;

/// One file of the page.
pub struct File {
    /// Its path under `web`, with forward slashes.
    pub name: Cow<'static, str>,
    /// What it holds.
    pub bytes: Cow<'static, [u8]>,
    /// The SHA-256 of that.
    pub hash: [u8; 32],
}

/// Every file of the page.
pub fn files() -> impl Iterator<Item = File> {
    Web::iter().filter_map(|name| {
        let file = Web::get(&name)?;
        Some(File { name, hash: file.metadata.sha256_hash(), bytes: file.data })
    })
}

/// The page that runs with no server, before a world is put into it. It is empty unless the build was given a site.
pub static BLANK_WEB_PAGE: &str = include_str!(concat!(env!("OUT_DIR"), "/flockd.html"));
