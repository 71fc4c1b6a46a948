//! The page's files, from inside the binary.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use flockd_room::people::digest;
use fly_accept_encoding::{Encoding, encodings};
use headers::{HeaderMapExt, IfNoneMatch};
use mime_guess::mime;

pub const INDEX: &str = "index.html";
const LANGUAGES: &str = "languages/";

pub struct Assets {
    version: String,
    /// Each file, compressed when it is first asked for.
    packed: BTreeMap<String, (flockd_page::File, OnceLock<Bytes>)>,
    /// `FLOCKD_WEB_DIR`: a folder whose files are served in place of the embedded ones, for work on the page.
    folder: Option<PathBuf>,
}

impl Assets {
    pub fn new() -> Self {
        let packed: BTreeMap<_, _> =
            flockd_page::files().map(|file| (file.name.to_string(), (file, OnceLock::new()))).collect();
        let hashes: Vec<u8> = packed.values().flat_map(|(file, _)| file.hash).collect();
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
            None => self.packed.get(name)?.0.bytes.to_vec(),
        };
        let text = || String::from_utf8_lossy(&bytes);
        Some(match name {
            INDEX => text().replace("{{page}}", &self.version).replace("{{languages}}", &self.languages()).into(),
            _ if name.ends_with(".js") && self.folder.is_none() => without_comments(&text()).into(),
            _ => bytes,
        })
    }

    /// The tags of the languages that the page has a catalog for.
    fn languages(&self) -> String {
        let names = match self.folder.as_ref().and_then(|folder| folder.join(LANGUAGES).read_dir().ok()) {
            Some(files) => files.flatten().map(|file| file.file_name().to_string_lossy().into()).collect(),
            None => {
                Vec::from_iter(self.packed.keys().filter_map(|name| Some(name.strip_prefix(LANGUAGES)?.to_owned())))
            }
        };
        Vec::from_iter(names.iter().filter_map(|name| name.strip_suffix(".json"))).join(" ")
    }

    /// The file of that name, if the page has one.
    pub fn respond(&self, name: &str, request: &HeaderMap) -> Option<Response> {
        let kind = mime_guess::from_path(name).first_or_octet_stream();
        let kind = if kind.type_() == mime::TEXT { format!("{kind}; charset=utf-8") } else { kind.to_string() };
        let kind = kind.as_str();
        if self.folder.is_some() {
            return Some(([(header::CONTENT_TYPE, kind)], self.read(name)?).into_response());
        }
        let (_, packed) = self.packed.get(name)?;
        let tag = format!("W/\"{}\"", self.version);
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::ETAG, &tag),
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "accept-encoding"),
        ];
        Some(if has_already(request, &tag) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else if takes_gzip(request) {
            let packed = packed.get_or_init(|| pack(&self.read(name).unwrap_or_default()));
            (headers, [(header::CONTENT_ENCODING, "gzip")], packed.clone()).into_response()
        } else {
            (headers, self.read(name)?).into_response()
        })
    }
}

/// A script without the comments that have their lines to themselves, which are a third of what a phone would load.
/// Every line keeps its number.
fn without_comments(script: &str) -> String {
    let mut is_in_block = false;
    let mut kept = String::new();
    for line in script.lines() {
        let code = line.trim();
        let opens = code.starts_with("/*") && code.find("*/").is_none_or(|end| end + 2 == code.len());
        if is_in_block || opens {
            is_in_block = !code.ends_with("*/");
        } else if !code.starts_with("//") {
            kept += line;
        }
        kept.push('\n');
    }
    kept
}

fn has_already(request: &HeaderMap, tag: &str) -> bool {
    let condition = request.typed_get::<IfNoneMatch>();
    condition.zip(tag.parse().ok()).is_some_and(|(condition, tag)| !condition.precondition_passes(&tag))
}

fn takes_gzip(request: &HeaderMap) -> bool {
    let listed = encodings(request).unwrap_or_default();
    let quality_of = |wanted| listed.iter().find(|(encoding, _)| *encoding == wanted).map(|(_, quality)| *quality);
    // None stands for `*`.
    quality_of(Some(Encoding::Gzip)).or(quality_of(None)).is_some_and(|quality| quality > 0.0)
}

fn pack(bytes: &[u8]) -> Bytes {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("writing to memory does not fail").into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_comments_that_stand_alone_are_dropped() {
        let script = "// a\n/**\n * b\n */\nf(2\n  * 3); // c\n  /** d */\n/** @type {T} */ (e).g(\"//\");\n";
        assert_eq!(super::without_comments(script), "\n\n\n\nf(2\n  * 3); // c\n\n/** @type {T} */ (e).g(\"//\");\n");
    }
}
