//! Scenarios as people write them: what is read, what is refused, and what the refusal says.

mod building;
mod conditions;
mod edits;
mod fields;
mod formulas;
mod life;
mod limits;
mod messages;
mod never_panics;
mod ranges;
mod spellings;
mod stored;

use flockd_scenario::Scenario;
use flockd_scenario::input::Faults;

const WORLD: &str = "[world]\nwidth = 800\nheight = 800\n";

/// A file whose sixth line is the first of `lines`, which go on a species called `prey`.
fn prey(lines: &str) -> String {
    format!("{WORLD}[species.prey]\nmax_speed = 3\n{lines}\n")
}

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Scenario {
    Scenario::read("test", text.as_ref()).unwrap_or_else(|faults| panic!("{faults}")).0
}

#[track_caller]
fn faults(text: impl AsRef<[u8]>) -> Faults {
    Scenario::read("test", text.as_ref()).expect_err("it should be refused")
}

#[track_caller]
fn assert_says(message: impl ToString, words: &str) {
    let message = message.to_string();
    assert!(message.contains(words), "`{words}` is not in:\n{message}");
}

fn built_in(name: &str) -> Scenario {
    Scenario::built_in(name).unwrap()
}
