//! No input panics: it is read, or refused with a report that can be printed. `PROPTEST_CASES` tries more.

use flockd_scenario::{Scenario, parse_value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{WORLD, built_in, read};

const NAMES: &[&str] = &[
    "meadow",
    "worksheet",
    "leaders",
    "murmuration",
    "wolves",
    "evolution",
    "swarmalators",
    "startle",
    "ants",
    "shade",
];
const TOKENS: &str = "( ) ( ) not ! and && or || < <= >= = ≤ distance sees hunger speed neighbours collision_ahead \
    + * / ^ % == != min sqrt sum( nearest( gradient( scent scent( vector( if( random() other. offset heading .x target. age tick grass prey food 1 -2.5 1e999 0,5 . - _ \" ' “ é 鳥 🐦 \u{301} \u{200b} \u{202e} \0 \n \r \t \
    [ ] [[ ]] { } , : # \\ \\u0041 nan true null";

fn tokens(most: usize) -> impl Strategy<Value = String> {
    let token = (select(Vec::from_iter(TOKENS.split(' '))), select(&["", " "][..]));
    vec(token, 0..most).prop_map(|tokens| tokens.into_iter().flat_map(<[_; 2]>::from).collect())
}

fn values() -> impl Strategy<Value = Value> {
    let odd = json!([null, true, 0, -1, 0.5, 1e7, 1e300, u64::MAX, "", "food", "prey", [], [null], [1, 2], [{}], {},
        { "kind": "seek" }, { "max_speed": 1 }, { "name": "" }, { "a.b": { "": [] } }]);
    prop_oneof![3 => select(odd.as_array().unwrap().clone()), 1 => tokens(8).prop_map(Value::from)]
}

/// The JSON pointer of everything inside `value`.
fn pointers(value: &Value) -> Vec<String> {
    let keys = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(at, inner)| (at.to_string(), inner));
    let below =
        |(step, inner)| pointers(inner).into_iter().chain(["".into()]).map(move |rest| format!("/{step}{rest}"));
    keys.chain(items).flat_map(below).collect()
}

fn try_reading(bytes: &[u8]) {
    match Scenario::read("test", bytes) {
        Ok((scenario, warnings)) => {
            assert!(warnings.as_warnings().iter().all(|warning| warning.starts_with("warning: ")));
            assert!(read(scenario.to_toml()) == scenario && read(scenario.to_brief_toml()) == scenario);
        }
        Err(faults) => assert!(!faults.list().is_empty() && !faults.to_string().is_empty()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn on_conditions(texts in vec(tokens(12), 20)) {
        for text in texts {
            if let Err(error) = read(WORLD).parse(&text) {
                prop_assert!(text.get(error.span).is_some());
            }
            let rule = json!({ "name": "a", "when": text, "do": [] });
            let species = json!({ "prey": { "max_speed": 1, "rules": [rule] } });
            try_reading(json!({ "world": { "width": 9, "height": 9 }, "species": species }).to_string().as_bytes());
        }
    }

    #[test]
    fn on_any_bytes(bytes in vec(any::<u8>(), 0..60), text in tokens(20)) {
        try_reading(&bytes);
        try_reading(text.as_bytes());
        try_reading(format!("{{{text}").as_bytes());
    }

    #[test]
    fn on_slips(name in select(NAMES), as_json: bool, slips in vec((any::<Index>(), 0..9_usize, tokens(3)), 1..3)) {
        let json = format!("{:#}", built_in(name).to_value());
        let mut text = if as_json { json } else { flockd_scenario::built_in(name)?.into() };
        for (at, length, typed) in slips {
            let mut letters: Vec<char> = text.chars().collect();
            let at = at.index(letters.len());
            letters.splice(at..letters.len().min(at + length), typed.chars());
            text = letters.into_iter().collect();
        }
        try_reading(text.as_bytes());
    }

    #[test]
    fn on_odd_values_anywhere(name in select(NAMES), changes in vec((any::<Index>(), values()), 1..3)) {
        let (scenario, mut value) = (built_in(name), built_in(name).to_value());
        for (at, new) in changes {
            let pointer = at.get(&pointers(&value)).clone();
            let patch = pointer[1..].rsplit('/').fold(new.clone(), |inner, key| json!({ key: inner }));
            for edited in [scenario.set(&pointer[1..].replace('/', "."), new.clone()), scenario.patch(&patch)] {
                prop_assert!(edited.map_or(true, |edited| read(edited.to_toml()) == edited));
            }
            *value.pointer_mut(&pointer).unwrap() = new;
        }
        try_reading(value.to_string().as_bytes());
    }

    #[test]
    fn on_any_path(name in select(NAMES), at: Index, tail in tokens(3), typed in tokens(5)) {
        let scenario = built_in(name);
        let path = at.get(&pointers(&scenario.to_value()))[1..].replace('/', ".") + &tail;
        prop_assert_eq!(scenario.get(&path).is_ok(), scenario.guest_range(&path).is_ok());
        prop_assert!(scenario.set(&path, parse_value(&typed)).map_or(true, |edited| read(edited.to_toml()) == edited));
    }
}
