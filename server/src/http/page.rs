//! The page and the API explorer, from inside the binary.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use flockd_protocol::Problem;
use flockd_protocol::input::excerpt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use utoipa_swagger_ui::Config;

use super::App;
use super::reply::Result;
use crate::access::digest;
use crate::room::names::CODE_LENGTH;

const INDEX: &str = "index.html";
/// The explorer styles its elements inline.
const EXPLORER_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'self'";

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Web;

pub struct Page {
    version: String,
    /// Each file, compressed when it is first asked for.
    packed: BTreeMap<String, OnceLock<Bytes>>,
    /// `FLOCKD_WEB_DIR`: a folder whose files are served in place of the embedded ones, for work on the page.
    folder: Option<PathBuf>,
}

impl Page {
    pub fn new() -> Self {
        let packed: BTreeMap<_, _> = Web::iter().map(|name| (name.into_owned(), OnceLock::new())).collect();
        let hashes: Vec<u8> =
            packed.keys().filter_map(|name| Web::get(name)).flat_map(|file| file.metadata.sha256_hash()).collect();
        Self {
            version: digest(&hashes)[..12].into(),
            packed,
            folder: std::env::var_os("FLOCKD_WEB_DIR").map(PathBuf::from),
        }
    }

    /// Changes whenever any file of the page does.
    pub fn version(&self) -> String {
        self.version.clone()
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let is_plain =
            name.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', ':']));
        let bytes = match &self.folder {
            _ if !is_plain => return None,
            Some(folder) => std::fs::read(folder.join(name)).ok()?,
            None => Web::get(name)?.data.into_owned(),
        };
        Some(if name == INDEX {
            String::from_utf8_lossy(&bytes).replace("{{page}}", &self.version).into()
        } else {
            bytes
        })
    }

    fn respond(&self, name: &str, request: &HeaderMap) -> Option<Response> {
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("png") => "image/png",
            _ => "application/octet-stream",
        };
        if self.folder.is_some() {
            return Some(([(header::CONTENT_TYPE, kind)], self.read(name)?).into_response());
        }
        let (packed, tag) = (self.packed.get(name)?, format!("W/\"{}\"", self.version));
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::ETAG, &tag),
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "accept-encoding"),
        ];
        Some(if request.get(header::IF_NONE_MATCH).is_some_and(|had| *had == tag) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else if request
            .get(header::ACCEPT_ENCODING)
            .and_then(|it| it.to_str().ok())
            .is_some_and(|it| it.contains("gzip"))
        {
            let packed = packed.get_or_init(|| pack(&self.read(name).unwrap_or_default()));
            (headers, [(header::CONTENT_ENCODING, "gzip")], packed.clone()).into_response()
        } else {
            (headers, self.read(name)?).into_response()
        })
    }
}

fn pack(bytes: &[u8]) -> Bytes {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("writing to memory does not fail").into()
}

/// Whatever no route takes: a file of the page, or a room's short address.
pub async fn serve(State(app): State<App>, request: Request) -> Result<Response> {
    let (request, _) = request.into_parts();
    let name = request.uri.path().trim_start_matches('/');
    if [Method::GET, Method::HEAD].contains(&request.method) {
        if let Some(response) = app.page.respond(if name.is_empty() { INDEX } else { name }, &request.headers) {
            return Ok(response);
        }
        let rooms = if name.len() == CODE_LENGTH { app.rooms.directory().await } else { Vec::new() };
        if let Some((room, _)) = rooms.iter().find(|(_, code)| code.eq_ignore_ascii_case(name)) {
            // Relative, so that it holds under a proxy's sub-path.
            return Ok(
                Redirect::to(&format!("./?room={}", utf8_percent_encode(room, NON_ALPHANUMERIC))).into_response()
            );
        }
    }
    Err(unknown(&request.method, request.uri.path()).into())
}

fn unknown(method: &Method, path: &str) -> Problem {
    Problem::not_found(format!("There is no `{method} {}`. /docs lists every route.", excerpt(path)))
}

pub async fn explorer(request: Request) -> Result<Response> {
    let Some(name) = request.uri().path().strip_prefix("/docs/") else {
        return Ok(Redirect::to("docs/").into_response());
    };
    let missing = || unknown(request.method(), request.uri().path());
    let config = Config::from("../openapi.json").validator_url("none").use_base_layout();
    let file =
        (!name.contains("..")).then(|| utoipa_swagger_ui::serve(name, Arc::new(config)).ok()).flatten().flatten();
    let file = file.ok_or_else(missing)?;
    let mut bytes = Vec::new();
    match file.gzpipped {
        true => _ = GzDecoder::new(&file.bytes[..]).read_to_end(&mut bytes).map_err(|_| missing())?,
        false => bytes = file.bytes.into_owned(),
    }
    Ok(([(header::CONTENT_TYPE, &file.content_type[..]), (header::CONTENT_SECURITY_POLICY, EXPLORER_POLICY)], bytes)
        .into_response())
}
