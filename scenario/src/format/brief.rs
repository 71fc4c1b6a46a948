//! A scenario as the short TOML that a person would write.

use std::fmt::Write;

use toml::{Table, Value};
use toml_writer::ToTomlKey;

use crate::Scenario;
use crate::input::Schema;

/// A table or a list that takes no more characters than this stays on one line.
const LINE: usize = 72;

impl Scenario {
    /// The scenario as a TOML file without the values that are defaults, for a person to edit.
    pub fn to_brief_toml(&self) -> String {
        let mut value = self.to_value();
        Schema::of::<Self>().leave_out_defaults(&mut value);
        let mut text = String::new();
        write_table(&mut text, "", &Table::try_from(value).expect("a scenario has no nulls"));
        text
    }
}

/// Writes the entries that fit on a line, and then each other table under a heading that begins with `path`.
fn write_table(text: &mut String, path: &str, table: &Table) {
    let is_long = |value: &Value| value.to_string().chars().count() > LINE;
    let mut later = Vec::new();
    for (key, value) in table.iter().map(|(key, value)| (key.to_toml_key(), value)) {
        match value {
            Value::Table(inner) if is_long(value) => later.push((key, 1, inner)),
            Value::Array(items) if items.iter().any(|item| item.is_table() && is_long(item)) => {
                later.extend(items.iter().filter_map(Value::as_table).map(|inner| (key.clone(), 2, inner)));
            }
            Value::Array(items) if items.iter().any(Value::is_table) && is_long(value) => {
                _ = writeln!(
                    text,
                    "{key} = [\n{}]",
                    String::from_iter(items.iter().map(|item| format!("  {item},\n")))
                );
            }
            _ => _ = writeln!(text, "{key} = {value}"),
        }
    }
    for (key, brackets, inner) in later {
        // A table that holds only tables with headings needs none of its own.
        if brackets == 2 || !inner.values().all(|value| value.is_table() && is_long(value)) {
            _ = writeln!(text, "\n{}{path}{key}{}", "[".repeat(brackets), "]".repeat(brackets));
        }
        write_table(text, &format!("{path}{key}."), inner);
    }
}
