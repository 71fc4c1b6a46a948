//! TOML or JSON text as one kind of tree, which remembers where each value was written.

use std::collections::HashSet;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Fault, Faults, american, excerpt, text};
use crate::limits;

/// The syntax of a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Toml,
    Json,
}

/// A parsed file or request body.
#[derive(Debug)]
pub struct Document {
    name: String,
    text: String,
    root: Node,
}

#[derive(Debug)]
struct Node {
    span: Range<usize>,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Plain(Value),
    List(Vec<Node>),
    Table(Vec<(Spanned<String>, Node)>),
}

/// A syntax error and the bytes that it is about.
type Unreadable = (String, Range<usize>);

impl Document {
    /// Parses `bytes`, called `name` in messages. With no `format`, text that opens with a brace is JSON.
    pub fn parse(name: &str, bytes: &[u8], format: Option<Format>) -> Result<Self, Faults> {
        let text = text::decode(bytes).map_err(|fault| Fault { path: name.into(), ..fault })?;
        let guess = if text.trim_start().starts_with('{') { Format::Json } else { Format::Toml };
        let format = format.unwrap_or(guess);
        let (language, root) = match format {
            Format::Json => ("JSON", read_json(&text)),
            Format::Toml => ("TOML", read_toml(&text)),
        };
        match root {
            Ok(root) => Ok(Self { name: name.into(), text, root }),
            Err((error, span)) => {
                let message = match text::likely_cause(&text, span.start, format) {
                    Some(cause) => format!("not valid {language}: {error}. {cause}"),
                    None => format!("not valid {language}: {error}."),
                };
                Err(Faults::in_file(vec![Fault::new("", message).at(&text, span)], name, &text))
            }
        }
    }

    /// The content, without places.
    pub fn into_value(self) -> Value {
        self.value()
    }

    pub(crate) fn value(&self) -> Value {
        self.root.value()
    }

    /// Gives each fault its line and column, and puts them in the file's order.
    pub(crate) fn locate(&self, faults: &Faults) -> Faults {
        let mut list: Vec<_> = faults.list().iter().map(|f| f.clone().at(&self.text, self.span_of(f))).collect();
        list.sort_by_key(|fault| (fault.line, fault.column));
        Faults::in_file(list, &self.name, &self.text)
    }

    fn span_of(&self, fault: &Fault) -> Range<usize> {
        let (mut node, mut key, mut path) = (&self.root, 0..0, fault.path.as_str());
        while !path.is_empty() {
            let Some((found, child, rest)) = node.child(path) else { return key };
            (key, node, path) = (found, child, rest);
        }
        match (&node.content, fault.within) {
            _ if fault.on_key => key,
            (Content::Table(_), _) => key,
            // Escapes would shift the offsets, so the text must stand in the file as it reads.
            (Content::Plain(Value::String(text)), Some([start, end])) => {
                let at = self.text[node.span.clone()].find(text).map(|at| node.span.start + at);
                at.map_or(node.span.clone(), |at| at + start..at + end)
            }
            _ => node.span.clone(),
        }
    }
}

impl Node {
    fn value(&self) -> Value {
        match &self.content {
            Content::Plain(value) => value.clone(),
            Content::List(items) => items.iter().map(Node::value).collect(),
            Content::Table(entries) => {
                entries.iter().map(|(key, node)| (key.get_ref().clone(), node.value())).collect()
            }
        }
    }

    /// The child that `path` begins with: where its key stands, the child, and the rest of the path.
    fn child<'p>(&self, path: &'p str) -> Option<(Range<usize>, &Node, &'p str)> {
        let (step, rest) = path.split_once('.').unwrap_or((path, ""));
        match &self.content {
            Content::Plain(_) => None,
            Content::List(items) => {
                let is_named = |item: &&Node| item.child("name").is_some_and(|(_, name, _)| name.value() == step);
                let item = items.iter().find(is_named).or_else(|| items.get(step.parse::<usize>().ok()?))?;
                Some((item.span.clone(), item, rest))
            }
            Content::Table(entries) => {
                let find = |wanted: &str| {
                    let exact = entries.iter().find(|(key, _)| key.get_ref() == wanted);
                    exact.or_else(|| entries.iter().find(|(key, _)| american(key.get_ref()) == wanted))
                };
                // A faulty key may itself hold a dot.
                let ((key, node), rest) = find(path).map(|x| (x, "")).or_else(|| Some((find(step)?, rest)))?;
                Some((key.span(), node, rest))
            }
        }
    }
}

fn check_depth(depth: usize, span: &Range<usize>) -> Result<(), Unreadable> {
    if depth > limits::DOCUMENT_DEPTH {
        return Err((format!("it nests deeper than the limit of {} levels", limits::DOCUMENT_DEPTH), span.clone()));
    }
    Ok(())
}

fn read_toml(text: &str) -> Result<Node, Unreadable> {
    let table = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        let key = text.get(span.start..).and_then(|rest| rest.split(['=', '.', ']', '\n']).next()).unwrap_or("");
        let mut message = error.message().trim_end().replace('\n', ", ");
        if message.contains("unquoted key") && key.contains(|c: char| c.is_alphabetic() && !c.is_ascii()) {
            message += ". Put a name with letters beyond A to Z in quotes, as in [species.\"鳥\"]";
        } else if message.contains("duplicate key") {
            message += ". Keep one of the two";
        }
        (message, span)
    })?;
    toml_node(&DeValue::Table(table.into_inner()), 0..0, text, 0)
}

fn toml_node(value: &DeValue, span: Range<usize>, text: &str, depth: usize) -> Result<Node, Unreadable> {
    check_depth(depth, &span)?;
    let child = |value: &Spanned<DeValue>| toml_node(value.get_ref(), value.span(), text, depth + 1);
    // What JSON cannot hold (`nan`, a date) goes on as text, and is refused where a number belongs.
    let as_written = || Value::from(text.get(span.clone()).unwrap_or_default());
    let content = match value {
        DeValue::String(string) => Content::Plain(string.as_ref().into()),
        DeValue::Boolean(flag) => Content::Plain((*flag).into()),
        DeValue::Integer(n) => {
            Content::Plain(i64::from_str_radix(n.as_str(), n.radix()).map_or_else(|_| as_written(), Value::from))
        }
        DeValue::Float(n) => {
            let finite = n.as_str().parse::<f64>().ok().filter(|n| n.is_finite());
            Content::Plain(finite.map_or_else(as_written, Value::from))
        }
        DeValue::Datetime(_) => Content::Plain(as_written()),
        DeValue::Array(items) => Content::List(items.iter().map(child).collect::<Result<_, _>>()?),
        DeValue::Table(table) => {
            let entries = table.iter().map(|(k, v)| Ok((Spanned::new(k.span(), k.get_ref().to_string()), child(v)?)));
            Content::Table(entries.collect::<Result<_, Unreadable>>()?)
        }
    };
    Ok(Node { span, content })
}

fn read_json(text: &str) -> Result<Node, Unreadable> {
    let root: &RawValue = serde_json::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line + error.column().saturating_sub(1);
        (json_message(&error), at..at + 1)
    })?;
    json_node(root, text, 0)
}

fn json_message(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}

fn json_node(raw: &RawValue, text: &str, depth: usize) -> Result<Node, Unreadable> {
    // A raw value is a slice of the text, so its address gives its place.
    let span_of = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        start..start + raw.get().len()
    };
    let span = span_of(raw);
    check_depth(depth, &span)?;
    let unreadable = |error| (json_message(&error), span.clone());
    let content = if raw.get().starts_with('{') {
        let pairs = serde_json::Deserializer::from_str(raw.get()).deserialize_map(Pairs).map_err(unreadable)?;
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for (key, value) in pairs {
            let name: String = serde_json::from_str(key.get()).map_err(unreadable)?;
            if !seen.insert(name.clone()) {
                return Err((format!("the key `{}` is given twice. Keep one", excerpt(&name)), span_of(key)));
            }
            entries.push((Spanned::new(span_of(key), name), json_node(value, text, depth + 1)?));
        }
        Content::Table(entries)
    } else if raw.get().starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(raw.get()).map_err(unreadable)?;
        Content::List(items.into_iter().map(|item| json_node(item, text, depth + 1)).collect::<Result<_, _>>()?)
    } else {
        Content::Plain(serde_json::from_str(raw.get()).map_err(unreadable)?)
    };
    Ok(Node { span, content })
}

/// Reads a JSON object as it is written, repeated keys included.
struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
