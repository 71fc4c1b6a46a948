//! The language of a rule's `when`.

use std::ops::Range;

use crate::input::{american, excerpt, suggest};
use crate::limits;

/// A parsed condition.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// One reading of one sensor.
    Test(Test),
    /// The opposite.
    Not(Box<Condition>),
    /// Parts joined by `and`.
    All(Vec<Condition>),
    /// Parts joined by `or`.
    Any(Vec<Condition>),
}

/// A yes/no sensor, or a numeric one held against a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// What is read.
    pub sensor: Sensor,
    /// The species or `food` in the sensor's parentheses.
    pub subject: Option<Word>,
    /// For a numeric sensor, how it must compare, and with what.
    pub comparison: Option<(Comparison, Operand)>,
}

/// A name in a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The name.
    pub text: String,
    /// Its bytes in the condition.
    pub span: Range<usize>,
}

/// What a boid can sense.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Sensor {
    Distance,
    Sees,
    Hunger,
    Speed,
    Neighbors,
    CollisionAhead,
    ObstacleAhead,
}

const SENSORS: [(&str, Sensor); 7] = [
    ("distance", Sensor::Distance),
    ("sees", Sensor::Sees),
    ("hunger", Sensor::Hunger),
    ("speed", Sensor::Speed),
    ("neighbors", Sensor::Neighbors),
    ("collision_ahead", Sensor::CollisionAhead),
    ("obstacle_ahead", Sensor::ObstacleAhead),
];

/// How a reading must stand to a number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Comparison {
    Under,
    AtMost,
    Over,
    AtLeast,
}

/// The other side of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// A number as written.
    Number(f64),
    /// One of the scenario's `parameters`.
    Parameter(Word),
}

/// Why a condition does not parse.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// What is wrong and how to fix it.
    pub message: String,
    /// The bytes at fault.
    pub span: Range<usize>,
}

impl Comparison {
    /// The operator, as it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Under => "<",
            Self::AtMost => "<=",
            Self::Over => ">",
            Self::AtLeast => ">=",
        }
    }
}

impl Test {
    /// The sensor with its subject, such as `distance(predator)`.
    pub fn reading(&self) -> String {
        let name = SENSORS.iter().find(|(_, sensor)| *sensor == self.sensor).map_or("", |(name, _)| name);
        self.subject.as_ref().map_or(name.into(), |subject| format!("{name}({})", subject.text))
    }
}

impl Condition {
    /// Parses the text of a `when`.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        if text.chars().count() > limits::CONDITION_LENGTH {
            let message = format!("the condition is over the limit of {} characters.", limits::CONDITION_LENGTH);
            return Err(SyntaxError { message, span: 0..text.len() });
        }
        let mut parser = Parser { text, at: 0 };
        let condition = parser.any(0)?;
        if !parser.rest().is_empty() {
            return Err(parser.expected("`and`, `or` or the end"));
        }
        Ok(condition)
    }

    /// Every test, from left to right.
    pub fn tests(&self) -> Vec<&Test> {
        match self {
            Self::Test(test) => vec![test],
            Self::Not(inner) => inner.tests(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
        }
    }
}

pub(crate) fn is_name_character(c: char) -> bool {
    c == '-' || unicode_ident::is_xid_continue(c)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    /// Skips spaces, and gives what is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn next_word(&mut self) -> &'a str {
        self.rest().split(|c| !is_name_character(c)).next().unwrap_or_default()
    }

    fn take(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        self.at += if found { symbol.len() } else { 0 };
        found
    }

    fn take_operator(&mut self, word: &str, symbol: &str) -> bool {
        let found = self.next_word().eq_ignore_ascii_case(word);
        self.at += if found { word.len() } else { 0 };
        found || self.take(symbol)
    }

    fn word(&mut self, what: &str) -> Result<Word, SyntaxError> {
        let text = self.next_word();
        if text.is_empty() {
            return Err(self.expected(what));
        }
        self.at += text.len();
        Ok(Word { text: text.into(), span: self.at - text.len()..self.at })
    }

    fn expected(&mut self, what: &str) -> SyntaxError {
        let (rest, word) = (self.rest(), self.next_word());
        let found = &rest[..word.len().max(rest.chars().next().map_or(0, char::len_utf8))];
        let cause = match found {
            "," => " For a decimal comma, write a point: 0.5.",
            "<" | ">" if what.starts_with("`and`") => " Join two comparisons with `and`: speed > 1 and speed < 2.",
            "=" | "!" => " Compare with <, <=, > or >=; there is no test for equality.",
            "\"" | "'" | "“" | "”" | "‘" | "’" => " Names take no quotes here.",
            _ => "",
        };
        let message = match found {
            "" => format!("the condition ends where {what} should follow."),
            _ => format!("found `{}` where {what} should be.{cause}", excerpt(found)),
        };
        SyntaxError { message, span: self.at..self.at + found.len() }
    }

    fn any(&mut self, depth: usize) -> Result<Condition, SyntaxError> {
        let mut parts = vec![self.all(depth)?];
        while self.take_operator("or", "||") {
            parts.push(self.all(depth)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Condition::Any(parts) })
    }

    fn all(&mut self, depth: usize) -> Result<Condition, SyntaxError> {
        let mut parts = vec![self.single(depth)?];
        while self.take_operator("and", "&&") {
            parts.push(self.single(depth)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Condition::All(parts) })
    }

    fn single(&mut self, depth: usize) -> Result<Condition, SyntaxError> {
        if depth > limits::CONDITION_DEPTH {
            let message = format!("the condition nests deeper than the limit of {}.", limits::CONDITION_DEPTH);
            return Err(SyntaxError { message, span: self.at - 1..self.at });
        }
        if self.take_operator("not", "!") {
            return Ok(Condition::Not(Box::new(self.single(depth + 1)?)));
        }
        if !self.take("(") {
            return self.test().map(Condition::Test);
        }
        let inner = self.any(depth + 1)?;
        if self.take(")") { Ok(inner) } else { Err(self.expected("`and`, `or` or `)`")) }
    }

    fn test(&mut self) -> Result<Test, SyntaxError> {
        use Comparison::*;
        let leading = self.number()?.map(|number| Ok((self.comparison()?, number))).transpose()?;
        let name = self.word("a sensor")?;
        let Some(&(_, sensor)) = SENSORS.iter().find(|(known, _)| *known == american(&name.text)) else {
            let hint = suggest(&name.text, SENSORS.map(|(known, _)| known));
            let message = format!("`{}` is not a sensor. {hint}", excerpt(&name.text));
            return Err(SyntaxError { message, span: name.span });
        };
        let subject = matches!(sensor, Sensor::Distance | Sensor::Sees).then(|| self.subject()).transpose()?;
        let comparison = if matches!(sensor, Sensor::Sees | Sensor::CollisionAhead | Sensor::ObstacleAhead) {
            if leading.is_some() || self.rest().starts_with(['<', '>', '=']) {
                let message = format!("`{}` is yes or no. Use it alone, or after `not`.", name.text);
                return Err(SyntaxError { message, span: name.span });
            }
            None
        } else if let Some((comparison, number)) = leading {
            let mirrored = match comparison {
                Under => Over,
                AtMost => AtLeast,
                Over => Under,
                AtLeast => AtMost,
            };
            Some((mirrored, Operand::Number(number)))
        } else {
            let comparison = self.comparison()?;
            Some(match self.number()? {
                Some(number) => (comparison, Operand::Number(number)),
                None => (comparison, Operand::Parameter(self.word("a number")?)),
            })
        };
        Ok(Test { sensor, subject, comparison })
    }

    fn subject(&mut self) -> Result<Word, SyntaxError> {
        if !self.take("(") {
            return Err(self.expected("a species or `food` in parentheses"));
        }
        let subject = self.word("a species or `food`")?;
        if self.take(")") { Ok(subject) } else { Err(self.expected("`)`")) }
    }

    fn comparison(&mut self) -> Result<Comparison, SyntaxError> {
        use Comparison::*;
        let symbols = [("<=", AtMost), ("≤", AtMost), (">=", AtLeast), ("≥", AtLeast), ("<", Under), (">", Over)];
        let found = symbols.into_iter().find(|(symbol, _)| self.take(symbol));
        found.map(|(_, comparison)| comparison).ok_or_else(|| self.expected("a comparison such as `< 100`"))
    }

    fn number(&mut self) -> Result<Option<f64>, SyntaxError> {
        let rest = self.rest();
        if !rest.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            return Ok(None);
        }
        let text = rest.split(|c: char| !c.is_ascii_digit() && !"+-._eE".contains(c)).next().unwrap_or_default();
        self.at += text.len();
        match text.replace('_', "").parse::<f64>() {
            Ok(number) if number.abs() <= 1e30 => Ok(Some(number)),
            _ => {
                let message = format!("`{}` is not a number from -1e30 to 1e30.", excerpt(text));
                Err(SyntaxError { message, span: self.at - text.len()..self.at })
            }
        }
    }
}
