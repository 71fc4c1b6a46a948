//! Refusals and notes, with the questions that would settle them. Each front end writes the answers in its own way.

use flockd_protocol::tracks::{Choice, Question};
use flockd_scenario::input::excerpt;
use flockd_scenario::message::{Message, Syntax};

use crate::messages as msg;

/// The answers to one question that a message spells out.
const SHOWN_CHOICES: usize = 4;
/// The names that a list in a message spells out.
const SHOWN_NAMES: usize = 12;

/// Why a table was refused, or what was assumed in reading it.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub text: Message,
    /// In a refusal the likeliest answer comes first, and in a note the one that was taken.
    pub questions: Vec<Question>,
}

impl From<Message> for Remark {
    fn from(text: Message) -> Self {
        Self { text, questions: Vec::new() }
    }
}

impl Remark {
    pub(crate) fn asking(text: Message, prompt: Message, choices: impl IntoIterator<Item = Choice>) -> Self {
        Self { text, questions: vec![Question::new(prompt, choices)] }
    }

    /// The cause, and the options that settle it.
    pub fn as_refusal(&self, syntax: Syntax) -> Message {
        match &self.questions[..] {
            [] => self.text.clone(),
            [only] => msg::answer_question(&self.text, &only.prompt, alternatives(syntax, &only.choices)),
            several => {
                let likeliest = Vec::from_iter(several.iter().flat_map(|question| question.choices.first()));
                msg::choose_columns(&self.text, settings(syntax, &likeliest))
            }
        }
    }

    /// What was assumed, and the options that change it.
    pub fn as_note(&self, syntax: Syntax) -> String {
        let note = match self.questions.first().and_then(|question| question.choices.get(1..)) {
            None | Some([]) => self.text.clone(),
            Some(others) => msg::assumption(&self.text, alternatives(syntax, others)),
        };
        note.words(syntax)
    }
}

/// The first few choices and the last, which is often "none".
fn alternatives(syntax: Syntax, choices: &[Choice]) -> String {
    let shown = choices.iter().enumerate().filter(|(nth, _)| nth + 1 < SHOWN_CHOICES || nth + 1 == choices.len());
    Vec::from_iter(shown.map(|(_, choice)| settings(syntax, &[choice]))).join(" or ")
}

/// One or more values of one option.
fn settings(syntax: Syntax, choices: &[&Choice]) -> String {
    let option = syntax.name(&choices[0].option);
    let values = choices.iter().map(|choice| excerpt(&choice.value));
    match syntax {
        Syntax::CommandLine => Vec::from_iter(values.map(|value| format!("{option} {}", shell_word(&value)))).join(" "),
        Syntax::Api => format!("{option}={}", Vec::from_iter(values).join(",")),
        Syntax::Python if option == "column" => {
            let entry = |value: String| match value.split_once('=').unwrap_or_default() {
                (role, "") => format!("{role:?}: None"),
                (role, name) => format!("{role:?}: {name:?}"),
            };
            format!("column={{{}}}", Vec::from_iter(values.map(entry)).join(", "))
        }
        Syntax::Python => format!("{option}={:?}", Vec::from_iter(values).concat()),
    }
}
/// Whether text between double quotes means the same to every shell, and is one entry of a list in a query.
pub fn is_quotable(text: &str) -> bool {
    text.chars().all(|letter| letter.is_alphanumeric() || " _-.:/#()[]".contains(letter))
}

fn shell_word(value: &str) -> String {
    let is_bare = value.chars().all(|letter| letter.is_alphanumeric() || "_-.:/=".contains(letter));
    if is_bare { value.into() } else { format!("\"{value}\"") }
}

/// Names between backticks, with commas between.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(SHOWN_NAMES).map(|name| format!("`{}`", excerpt(name.as_ref()))));
    shown.join(", ") + if names.next().is_some() { " and more" } else { "" }
}
