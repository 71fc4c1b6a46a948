//! From a file's bytes to text, and the usual reasons why that text does not parse.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::Fault;
use crate::limits;

/// The syntax of a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Toml,
    Json,
}

/// The text of the file called `name`, which may be UTF-8 or UTF-16, with any kind of line ending.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Fault> {
    if bytes.len() > limits::DOCUMENT_BYTES {
        let limit = limits::DOCUMENT_BYTES >> 20;
        return Err(Fault::new(name, format!("the text is over the limit of {limit} MiB. Make it shorter.")));
    }
    // A byte-order mark overrides this. UTF-16 without one has always been read, so such files must go on opening.
    let unmarked = match bytes {
        [1..=0xff, 0, ..] => UTF_16LE,
        [0, 1..=0xff, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, damaged) = unmarked.decode(bytes);
    if damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count() as u32;
        let message = format!("line {line} is not {} text. Save the file with the encoding UTF-8.", encoding.name());
        return Err(Fault { line: Some(line), ..Fault::new(name, message) });
    }
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    if text.trim().is_empty() {
        return Err(Fault::new(name, "it is empty. Save the file, or start from `flockd scenarios meadow`."));
    }
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

/// Names the likely cause of a syntax error at byte `at`: first those that word processors and locales bring in.
pub(super) fn likely_cause(text: &str, at: usize, format: Format) -> Option<&'static str> {
    let at = (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at))?;
    let (before, after) = (text[..at].rsplit('\n').next()?, text[at..].split('\n').next()?);
    let line = format!("{before}{after}");
    let mut near: Vec<char> = before.chars().rev().take(12).collect();
    near.reverse();
    near.extend(after.chars().take(4));
    let word = after.trim_start_matches(['-', '+']).to_lowercase();
    if text.starts_with("{\\rtf") {
        Some("This is a rich text file. Save it as plain text.")
    } else if line.starts_with("```") {
        Some("This line is a code fence, as copied from a chat or a web page. Remove it, and the one at the end.")
    } else if line.contains(['“', '”', '‘', '’', '„', '«', '»']) {
        Some("This line has curly quotes. Type straight ones (\"), in a plain text editor.")
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}', '\u{feff}']) {
        Some("This line has a non-breaking or invisible space. Type it again with plain spaces.")
    } else if line.contains(['−', '–']) {
        Some("This line has a dash for a minus sign. Type a hyphen (-).")
    } else if near.windows(3).any(|w| w[0].is_ascii_digit() && w[1] == ',' && w[2].is_ascii_digit()) {
        Some("This looks like a decimal comma. Write 0.5 for 0,5, and 1000 for 1,000.")
    } else if word.starts_with("nan") || word.starts_with("infinity") {
        Some("Numbers must be finite.")
    } else if word.starts_with('.') && word[1..].starts_with(|c: char| c.is_ascii_digit()) {
        Some("A number needs a digit before its point: 0.5.")
    } else {
        habit(text[..at].trim_end(), &word, &line, format)
    }
}

/// The habit from another language that would explain an error between `before` and `after`, on `line`.
fn habit(before: &str, after: &str, line: &str, format: Format) -> Option<&'static str> {
    let is_value = before.ends_with(['=', '[', ',']) && line.contains('=');
    let follows_value = before.ends_with(['}', ']', '"']) || before.ends_with(|c: char| c.is_ascii_digit());
    Some(match format {
        _ if after.starts_with("true") || after.starts_with("false") => "Write true and false in lower case.",
        _ if follows_value && after.starts_with(['{', '"']) => "A comma may be missing before this.",
        Format::Json if before.ends_with(',') && after.starts_with(['}', ']']) => "Remove the comma before this.",
        Format::Json if after.starts_with(['/', '#']) => "JSON has no comments. Remove this one, or write TOML.",
        Format::Json if after.starts_with('\'') => "JSON takes double quotes (\") only.",
        Format::Toml if after.starts_with("//") || line.trim_start().starts_with("//") => "A comment begins with #.",
        Format::Toml if line.contains(':') && !line.contains('=') => "Write key = value, with = in place of the colon.",
        Format::Toml if is_value && after.starts_with(|c: char| c.is_alphabetic() || c == '#') => {
            "If this is text, put it in double quotes."
        }
        _ => return None,
    })
}
