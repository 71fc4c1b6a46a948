//! Quoting what someone wrote, and guessing what they meant.

use crate::message::{Arg, Message};
use crate::messages as msg;

/// Names listed in one hint.
const LISTED: usize = 40;

/// The end of a message about an unknown name: the nearest known one, if any is near, and the choices.
pub fn suggest<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Message {
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let choices = choices(&known);
    match nearest(written, &known) {
        Some(name) => msg::did_you_mean(name, &choices),
        None => choices,
    }
}

/// The end of a message that lists what is allowed.
pub fn choices<S: AsRef<str>>(known: impl IntoIterator<Item = S>) -> Message {
    let mut known = known.into_iter();
    let names = Vec::from_iter(known.by_ref().take(LISTED).map(|name| name.as_ref().to_owned()));
    let listed = Arg::list(&names, ", ");
    match known.next() {
        _ if names.is_empty() => msg::no_choices(),
        Some(_) => msg::choose_from_many(&listed),
        None => msg::choose_from(&listed),
    }
}

/// The known name that `written` is most like, if it is like any.
pub fn nearest<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    let written = american(&excerpt(written).to_lowercase());
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let part = written.len() > 2 && (name.contains(&written) || written.contains(&name) && name.len() > 2);
        strsim::normalized_damerau_levenshtein(&written, &name).max(if part { 0.6 } else { 0.0 })
    };
    let scored = known.iter().rev().map(|name| (likeness(name), *name));
    scored.filter(|(score, _)| *score >= 0.55).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// The American spelling of a key or sensor.
pub(crate) fn american(word: &str) -> String {
    word.replace("colour", "color").replace("behaviour", "behavior").replace("neighbour", "neighbor")
}

/// Cuts a user's text to a length that fits in a message.
pub fn excerpt(text: &str) -> String {
    let mut kept: String = text.chars().take(80).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(80).is_some() {
        kept.push('…');
    }
    kept
}
