//! From the text of an expression to its tree.

use std::ops::Range;

use super::tree::{Comparison, Function, Node, Operator, Shape};
use crate::input::{american, excerpt, suggest};
use crate::limits;

const CALLS: [&str; 7] = ["min", "max", "abs", "sqrt", "distance", "sees", "neighbors"];
const SUMS: &[(&str, Operator)] = &[("+", Operator::Plus), ("-", Operator::Minus), ("−", Operator::Minus)];
const PRODUCTS: &[(&str, Operator)] =
    &[("*", Operator::Times), ("×", Operator::Times), ("/", Operator::Over), ("÷", Operator::Over)];
const COMPARISONS: &[(&str, Comparison)] = &[
    ("<=", Comparison::AtMost),
    ("≤", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("≥", Comparison::AtLeast),
    ("<", Comparison::Under),
    (">", Comparison::Over),
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("≠", Comparison::Unequal),
];

/// A name in an expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The name.
    pub text: String,
    /// Its bytes in the expression.
    pub span: Range<usize>,
}

/// A parameter, trait or sensor, as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Whether `target.` stands before it.
    pub of_target: bool,
    /// Its name.
    pub name: Word,
    /// The first thing in its parentheses.
    pub subject: Option<Word>,
    /// The second.
    pub radius: Option<Operand>,
    /// Whether it is all that a lone name to its left is compared with. There a parameter goes before a sensor of the
    /// same name, so `speed > speed` holds the sensor against the parameter.
    pub is_bound: bool,
}

/// A number or a parameter, as the R of `neighbors(X, R)` is.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Operand {
    Number(f64),
    Parameter(Word),
}

/// Why an expression does not parse.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// What is wrong and how to fix it.
    pub message: String,
    /// The bytes at fault.
    pub span: Range<usize>,
}

type Parsed = Result<Node<Reference>, SyntaxError>;

/// Parses the text of an expression.
pub fn parse(text: &str) -> Parsed {
    if text.chars().count() > limits::CONDITION_LENGTH {
        let message = format!("the expression is over the limit of {} characters.", limits::CONDITION_LENGTH);
        return Err(SyntaxError { message, span: 0..text.len() });
    }
    let mut parser = Parser { text, at: 0, depth: 0, counts: 0 };
    let expression = parser.any()?;
    if !parser.rest().is_empty() {
        return Err(parser.expected("an operator or the end"));
    }
    Ok(expression)
}

pub(crate) fn is_name_character(c: char) -> bool {
    c == '-' || unicode_ident::is_xid_continue(c)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// How often `neighbors(X, R)` has come up.
    counts: usize,
}

impl<'a> Parser<'a> {
    /// Skips spaces, and gives what is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Where the next thing begins.
    fn start(&mut self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn next_word(&mut self) -> &'a str {
        self.rest().split(|c| !is_name_character(c)).next().unwrap_or_default()
    }

    fn take(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        self.at += if found { symbol.len() } else { 0 };
        found
    }

    fn take_one_of<T: Copy>(&mut self, symbols: &[(&str, T)]) -> Option<T> {
        symbols.iter().find(|(symbol, _)| self.take(symbol)).map(|(_, meaning)| *meaning)
    }

    fn take_keyword(&mut self, word: &str, symbol: &str) -> bool {
        let found = self.next_word().eq_ignore_ascii_case(word);
        self.at += if found { word.len() } else { 0 };
        found || self.take(symbol)
    }

    fn demand(&mut self, symbol: &str, what: &str) -> Result<(), SyntaxError> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(what)) }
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
        let rest = self.rest();
        let word = self.next_word();
        let found = &rest[..word.len().max(rest.chars().next().map_or(0, char::len_utf8))];
        let after_a_value = what.starts_with("an operator");
        let cause = match found {
            "," => " For a decimal comma, write a point: 0.5.",
            "<" | ">" if after_a_value => " Join two comparisons with `and`: speed > 1 and speed < 2.",
            "=" => " Compare with <, <=, >, >=, == or !=.",
            "^" | "*" | "²" if !what.starts_with('`') => " For a square, write speed * speed.",
            "%" => " Write a share as a number from 0 to 1: 0.05 for 5%.",
            "\"" | "'" | "“" | "”" | "‘" | "’" => " Names take no quotes here.",
            _ if after_a_value && (found == "(" || !word.is_empty()) => " To multiply, write * between the two.",
            _ => "",
        };
        let message = match found {
            "" => format!("the expression ends where {what} should follow."),
            _ => format!("found `{}` where {what} should be.{cause}", excerpt(found)),
        };
        SyntaxError { message, span: self.at..self.at + found.len() }
    }

    /// The node for what has been read since `start`.
    fn node(&self, start: usize, shape: Shape<Reference>) -> Parsed {
        Ok(Node { shape, span: start..self.text[..self.at].trim_end().len() })
    }

    /// Reads what stands one level deeper than the symbol at `opening`.
    fn nested(&mut self, opening: usize, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::CONDITION_DEPTH {
            let message = format!("the expression nests deeper than the limit of {}.", limits::CONDITION_DEPTH);
            return Err(SyntaxError { message, span: opening..self.at });
        }
        self.depth += 1;
        let node = inner(self);
        self.depth -= 1;
        node
    }

    fn any(&mut self) -> Parsed {
        self.joined(["or", "||"], Self::all, Shape::Any)
    }

    fn all(&mut self) -> Parsed {
        self.joined(["and", "&&"], Self::not, Shape::All)
    }

    fn joined(
        &mut self,
        [word, symbol]: [&str; 2],
        part: fn(&mut Self) -> Parsed,
        shape: fn(Vec<Node<Reference>>) -> Shape<Reference>,
    ) -> Parsed {
        let start = self.start();
        let mut parts = vec![part(self)?];
        while self.take_keyword(word, symbol) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.node(start, shape(parts)) }
    }

    fn not(&mut self) -> Parsed {
        let start = self.start();
        if !self.take_keyword("not", "!") {
            return self.comparison();
        }
        let inner = self.nested(start, Self::not)?;
        self.node(start, Shape::Not(Box::new(inner)))
    }

    fn comparison(&mut self) -> Parsed {
        let start = self.start();
        let left = self.sum()?;
        let Some(comparison) = self.take_one_of(COMPARISONS) else { return Ok(left) };
        let mut right = self.sum()?;
        if let Shape::Leaf(reference) = &mut right.shape {
            reference.is_bound = left.leaf().is_some();
        }
        self.node(start, Shape::Compare(comparison, Box::new([left, right])))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(SUMS, Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain(PRODUCTS, Self::factor)
    }

    fn chain(&mut self, operators: &[(&str, Operator)], part: fn(&mut Self) -> Parsed) -> Parsed {
        let start = self.start();
        let first = part(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.take_one_of(operators) {
            rest.push((operator, part(self)?));
        }
        if rest.is_empty() { Ok(first) } else { self.node(start, Shape::Chain(Box::new(first), rest)) }
    }

    fn factor(&mut self) -> Parsed {
        let start = self.start();
        if let Some(number) = self.number()? {
            return self.node(start, Shape::Number(number));
        }
        if self.take("-") || self.take("−") {
            let inner = self.nested(start, Self::factor)?;
            return self.node(start, Shape::Call(Function::Negative, Box::new(inner)));
        }
        if self.take("(") {
            return self.argument(start, ")");
        }
        let mut name = self.word("a number or a name")?;
        let of_target = name.text == "target" && self.take(".");
        if of_target {
            name = self.word("a sensor or a trait")?;
        }
        // A metric's name has dots in it.
        while self.text[self.at..].strip_prefix('.').is_some_and(|rest| rest.starts_with(is_name_character)) {
            self.at += 1;
            name.span.end = self.word("a name")?.span.end;
            name.text = self.text[name.span.clone()].into();
        }
        let mut reference = Reference { of_target, name, subject: None, radius: None, is_bound: false };
        if !self.take("(") {
            return self.node(start, Shape::Leaf(reference));
        }
        let mut of_two = |operator| {
            let first = self.argument(start, ",")?;
            Ok(Shape::Chain(Box::new(first), vec![(operator, self.argument(start, ")")?)]))
        };
        let shape = match (american(&reference.name.text).as_str(), of_target) {
            ("min", false) => of_two(Operator::Min)?,
            ("max", false) => of_two(Operator::Max)?,
            ("abs", false) => Shape::Call(Function::Abs, Box::new(self.argument(start, ")")?)),
            ("sqrt", false) => Shape::Call(Function::Sqrt, Box::new(self.argument(start, ")")?)),
            (sensor @ ("distance" | "sees" | "neighbors"), _) => {
                reference.subject = Some(self.word("a species or `food`")?);
                reference.radius = (sensor == "neighbors").then(|| self.radius(start)).transpose()?;
                self.demand(")", "`)`")?;
                Shape::Leaf(reference)
            }
            _ => {
                let Word { text, span } = reference.name;
                let message = format!("`{}` takes nothing in parentheses. {}", excerpt(&text), suggest(&text, CALLS));
                return Err(SyntaxError { message, span });
            }
        };
        self.node(start, shape)
    }

    /// What stands in parentheses, up to the symbol that `ends` it.
    fn argument(&mut self, opening: usize, ends: &str) -> Parsed {
        let inner = self.nested(opening, Self::any)?;
        self.demand(ends, if ends == "," { "a comma and a second value" } else { "an operator or `)`" })?;
        Ok(inner)
    }

    /// The end of the `neighbors(X, R)` that begins at `start`.
    fn radius(&mut self, start: usize) -> Result<Operand, SyntaxError> {
        self.counts += 1;
        if self.counts > limits::NEIGHBOR_COUNTS {
            let message =
                format!("the expression counts neighbors over the limit of {} times.", limits::NEIGHBOR_COUNTS);
            return Err(SyntaxError { message, span: start..self.at });
        }
        self.demand(",", "a comma and a radius")?;
        match self.number()? {
            Some(number) => Ok(Operand::Number(number)),
            None => self.word("a number or a parameter").map(Operand::Parameter),
        }
    }

    fn number(&mut self) -> Result<Option<f64>, SyntaxError> {
        let rest = self.rest();
        let is_digit = |c: char| c.is_ascii_digit() || c == '.';
        let unsigned = rest.strip_prefix(['+', '-']).map_or(rest, |rest| rest.trim_start_matches('_'));
        if !unsigned.starts_with(is_digit) {
            return Ok(None);
        }
        let mut after = unsigned.trim_start_matches(|c| is_digit(c) || c == '_');
        if let Some(power) = after.strip_prefix(['e', 'E']).map(|it| it.trim_start_matches(['+', '-', '_']))
            && power.starts_with(is_digit)
        {
            after = power.trim_start_matches(|c| is_digit(c) || c == '_');
        }
        let text = &rest[..rest.len() - after.len()];
        self.at += text.len();
        match text.replace('_', "").parse::<f64>() {
            Ok(number) if number.abs() <= limits::NUMBER => Ok(Some(number)),
            _ => {
                let message = format!("`{}` is not a number from -1e30 to 1e30.", excerpt(text));
                Err(SyntaxError { message, span: self.at - text.len()..self.at })
            }
        }
    }
}
