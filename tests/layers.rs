//! No crate has a circle of imports among its files, and the server's parts use only the parts beneath them.
//!
//! A file imports another if it names something that the other defines. A `pub use` only passes a name on, so it is
//! followed, and does not count by itself. Tests within a file do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::iter::Peekable;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree, token_stream};

/// The parts of `server/src`, from the top. Any other file lies beneath them all.
const SERVER_LAYERS: [&str; 10] =
    ["lib", "connections", "http", "cluster", "experiments", "main_room", "rooms", "room", "feed", "store"];

/// A path in the language, such as `crate::input::Fault`. A module goes by its path from the crate's root.
type Name = Vec<String>;
type Tokens = Peekable<token_stream::IntoIter>;
/// For each file, the files that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    file: String,
    /// What each name that a `use` brings in stands for.
    brought_in: BTreeMap<String, Name>,
    /// Every path that it writes, other than in a `pub use`.
    mentioned: Vec<Name>,
}

impl Module {
    fn read(&mut self, stream: TokenStream) {
        let mut tokens = stream.into_iter().peekable();
        let mut previous = String::new();
        while let Some(token) = tokens.next() {
            let text = token.to_string();
            match token {
                TokenTree::Group(_) if text.replace(' ', "") == "[cfg(test)]" => _ = tokens.find(ends_an_item),
                // The `(crate)` of a `pub(crate)`.
                TokenTree::Group(_) if previous == "pub" => continue,
                TokenTree::Group(group) => self.read(group.stream()),
                TokenTree::Ident(_) if text == "use" && !is_next(&mut tokens, "<") => {
                    for (local, name) in use_tree(&mut tokens, Name::new()) {
                        self.mentioned.extend((previous != "pub").then(|| name.clone()));
                        self.brought_in.insert(local, name);
                    }
                }
                TokenTree::Ident(_) if previous != "." && previous != "mod" => {
                    let mut name = vec![text.clone()];
                    while takes_separator(&mut tokens) {
                        name.extend(tokens.next_if(|it| matches!(it, TokenTree::Ident(_))).map(|it| it.to_string()));
                    }
                    self.mentioned.push(name);
                }
                TokenTree::Ident(_) | TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            previous = text;
        }
    }
}

fn ends_an_item(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace) || token.to_string() == ";"
}

fn is_next(tokens: &mut Tokens, text: &str) -> bool {
    tokens.peek().is_some_and(|token| token.to_string() == text)
}

/// Takes a `::`, if that comes next.
fn takes_separator(tokens: &mut Tokens) -> bool {
    let is_joined = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ':' && it.spacing() == proc_macro2::Spacing::Joint);
    tokens.next_if(is_joined).is_some() && tokens.next().is_some()
}

/// The names that a `use` brings in, up to its end or the next comma, each with its whole path.
fn use_tree(tokens: &mut Tokens, mut name: Name) -> Vec<(String, Name)> {
    let mut local = name.last().cloned().unwrap_or_default();
    while let Some(token) = tokens.next() {
        match (&token, token.to_string().as_str()) {
            (TokenTree::Group(group), _) => {
                let mut inner = group.stream().into_iter().peekable();
                let branches =
                    std::iter::from_fn(|| inner.peek().is_some().then(|| use_tree(&mut inner, name.clone())));
                let found = branches.flatten().collect();
                tokens.next();
                return found;
            }
            (_, "," | ";") => break,
            (_, ":") => {}
            (_, "self") if !name.is_empty() => {}
            (_, "as") => local = tokens.next().unwrap().to_string(),
            (_, step) => {
                local = step.into();
                name.push(step.into());
            }
        }
    }
    vec![(local, name)]
}

/// The modules of one crate.
struct Crate(BTreeMap<Name, Module>);

impl Crate {
    /// From each file's path under `src`, and its text.
    fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let modules = files.into_iter().map(|(file, text)| {
            let steps = file.trim_end_matches(".rs").split('/').filter(|step| !["lib", "main", "mod"].contains(step));
            let name = steps.map(String::from).collect();
            let mut module = Module { file, ..Module::default() };
            module.read(text.parse().unwrap());
            (name, module)
        });
        Self(modules.collect())
    }

    /// The module that defines what `name` stands for in the module `at`. None for a module itself, and for what is
    /// defined in another crate.
    fn definer(&self, at: &[String], name: &[String]) -> Option<&Module> {
        let (step, rest) = name.split_first()?;
        let child = [at, std::slice::from_ref(step)].concat();
        match step.as_str() {
            "crate" => self.definer(&[], rest),
            "self" => self.definer(at, rest),
            "super" => self.definer(at.split_last()?.1, rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.definer(&child, rest),
            _ => match self.0[at].brought_in.get(step) {
                Some(source) if source[0] == *step && !self.0.contains_key(&child) => None,
                Some(source) if step != "*" => self.definer(at, &[source, rest].concat()),
                _ if self.0.contains_key(&child) => None,
                _ => Some(&self.0[at]),
            },
        }
    }

    fn imports(&self) -> Imports {
        let of = |(at, module): (&Name, &Module)| {
            let definers = module.mentioned.iter().filter_map(|name| self.definer(at, name));
            (module.file.clone(), definers.map(|it| it.file.clone()).filter(|file| *file != module.file).collect())
        };
        self.0.iter().map(of).collect()
    }
}

/// The shortest circle through each file that is on one.
fn circles(imports: &Imports) -> BTreeSet<String> {
    let through = |start: &String| {
        let mut ways = std::collections::VecDeque::from([vec![start.as_str()]]);
        let mut seen = BTreeSet::new();
        while let Some(mut way) = ways.pop_front() {
            let next = &imports[way[way.len() - 1]];
            if next.contains(start) {
                let first = (0..way.len()).min_by_key(|&at| way[at])?;
                way.rotate_left(first);
                return Some(way.join(" > "));
            }
            ways.extend(
                next.iter().filter(|file| seen.insert(*file)).map(|file| [&way[..], &[file.as_str()]].concat()),
            );
        }
        None
    };
    imports.keys().filter_map(through).collect()
}

fn imports_in(source: &str) -> Imports {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let mut folders = vec![String::new()];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(name + "/");
            } else if name.ends_with(".rs") {
                files.push((name, fs::read_to_string(entry.path()).unwrap()));
            }
        }
    }
    // A program beside a library is a crate of its own.
    if root.join("lib.rs").exists() {
        files.retain(|(name, _)| name != "main.rs");
    }
    Crate::new(files).imports()
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let folders = fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap().map(Result::unwrap);
    let members = folders.filter(|it| it.path().join("Cargo.toml").exists());
    let sources: Vec<_> = members.map(|it| format!("{}/src", it.file_name().display())).chain(["src".into()]).collect();
    assert!(sources.len() > 6);
    let found = sources.iter().map(|source| (source.as_str(), circles(&imports_in(source))));
    let found: BTreeMap<_, _> = found.filter(|(_, circles)| !circles.is_empty()).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn each_part_of_the_server_uses_only_those_beneath_it() {
    let layer = |file: &str| {
        let part = file.split(['/', '.']).next();
        SERVER_LAYERS.iter().position(|&layer| Some(layer) == part).unwrap_or(SERVER_LAYERS.len())
    };
    let imports = imports_in("server/src");
    assert!((0..SERVER_LAYERS.len()).all(|wanted| imports.keys().any(|file| layer(file) == wanted)));
    let pairs = imports.iter().flat_map(|(file, imported)| imported.iter().map(move |other| (file, other)));
    // Routes find a room through a trait, and do not know whether there is a cluster.
    let is_wrong = |(file, other): &(&String, &String)| {
        layer(other) < layer(file) || file.starts_with("http/") && other.starts_with("cluster/")
    };
    let wrong: Vec<_> = pairs.filter(is_wrong).map(|(file, other)| format!("{file} > {other}")).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let with = |back: &str| {
        let files = [
            ("lib.rs", "mod a; mod b; pub use a::A; pub(crate) use b::inner::B as Other;"),
            ("a.rs", "use crate::{Other, b::{self}}; pub struct A(Other);"),
            ("b/mod.rs", "pub mod inner;"),
            ("b/inner.rs", back),
        ];
        Vec::from_iter(circles(&Crate::new(files.map(|(file, text)| (file.into(), text.into()))).imports()))
    };
    for back in ["use crate::A;", "use crate::a::*;", "fn f(_: super::super::A) {}", "use crate::a; m!(a::A::new());"] {
        assert_eq!(with(back), ["a.rs > b/inner.rs"], "{back}");
    }
    for back in ["/// [`crate::A`]\nstruct B;", "#[cfg(test)] mod tests { use crate::A; }", "use other::a::A;"] {
        assert_eq!(with(back), [""; 0], "{back}");
    }
}
