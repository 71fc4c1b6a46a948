//! From the text of an expression to its tree.

use std::ops::Range;

use super::{Comparison, Function, Node, NodeKind, Operator, Reduction, Total};
use crate::input::{american, choices, excerpt, suggest};
use crate::message::Message;
use crate::{Scenario, limits, messages as msg};

/// The sensors that take an X in parentheses.
pub(super) const SEARCHES: [&str; 4] = ["distance", "sees", "offset", "neighbors"];
const SUMS: &[(&str, Operator)] = &[("+", Operator::Add), ("-", Operator::Subtract), ("−", Operator::Subtract)];
const PRODUCTS: &[(&str, Operator)] = &[
    ("*", Operator::Multiply),
    ("×", Operator::Multiply),
    ("/", Operator::Divide),
    ("÷", Operator::Divide),
    ("%", Operator::Remainder),
];
const COMPARISONS: &[(&str, Comparison)] = &[
    ("<=", Comparison::LessOrEqual),
    ("≤", Comparison::LessOrEqual),
    (">=", Comparison::GreaterOrEqual),
    ("≥", Comparison::GreaterOrEqual),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("≠", Comparison::NotEqual),
];

/// A name in an expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Identifier {
    /// The name.
    pub text: String,
    /// Its bytes in the expression.
    pub span: Range<usize>,
}

/// A name with all that belongs to it, as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Whether `target.` stands before it.
    pub of_target: bool,
    /// Its name, which may have dots in it, as `other.offset.x` and `sheep.rules.penned` do.
    pub name: Identifier,
    /// The first thing in its parentheses.
    pub subject: Option<Identifier>,
    /// The second.
    pub radius: Option<Operand>,
    /// Whether it is all that a lone name to its left is compared with. There a parameter goes before a sensor of the
    /// same name, so `speed > speed` holds the sensor against the parameter.
    pub is_bound: bool,
}

/// The R of a total or of `neighbors(X, R)`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Operand {
    Number(f64),
    Name(Identifier),
}

/// Why an expression does not parse.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// What is wrong and how to fix it.
    pub message: Message,
    /// The bytes at fault.
    pub span: Range<usize>,
}

type Parsed = Result<Node<Reference>, SyntaxError>;

impl Scenario {
    /// Parses the text of an expression. The scenario's fields hide the functions that have their names.
    pub fn parse(&self, text: &str) -> Parsed {
        if text.chars().count() > limits::CONDITION_LENGTH {
            let message = msg::expression_too_long(limits::CONDITION_LENGTH);
            return Err(SyntaxError { message, span: 0..text.len() });
        }
        let mut parser = Parser { scenario: self, text, at: 0, depth: 0, counts: 0 };
        let expression = parser.any()?;
        if !parser.rest().is_empty() {
            return Err(parser.expected(msg::operator_or_end()));
        }
        Ok(expression)
    }
}

pub(crate) fn is_name_character(c: char) -> bool {
    c == '-' || unicode_ident::is_xid_continue(c)
}

fn unknown_function(Identifier { text, span }: Identifier, scenario: &Scenario) -> SyntaxError {
    let built_in =
        Function::named().map(|(name, _)| name).chain(Reduction::NAMED.map(|(name, _)| name)).chain(SEARCHES);
    let known = scenario.fields.keys().map(String::as_str).chain(built_in.map(|name| -> &str { name }));
    // One letter makes another function of a short name, so `tan` is no slip for `mean`.
    let hint = if text.len() > 3 { suggest(&text, known) } else { choices(known) };
    SyntaxError { message: msg::unknown_function(excerpt(&text), hint), span }
}

struct Parser<'a> {
    scenario: &'a Scenario,
    text: &'a str,
    at: usize,
    depth: usize,
    /// How often `neighbors(X, R)` has come up.
    counts: usize,
}

impl<'a> Parser<'a> {
    /// Skips spaces, and returns what is left.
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
        symbols.iter().find(|(symbol, _)| self.take(symbol)).map(|(_, symbol)| *symbol)
    }

    fn take_keyword(&mut self, word: &str, symbol: &str) -> bool {
        let found = self.next_word().eq_ignore_ascii_case(word);
        self.at += if found { word.len() } else { 0 };
        found || self.take(symbol)
    }

    fn demand(&mut self, symbol: &str, what: Message) -> Result<(), SyntaxError> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn word(&mut self, what: Message) -> Result<Identifier, SyntaxError> {
        let text = self.next_word();
        if text.is_empty() {
            return Err(self.expected(what));
        }
        self.at += text.len();
        Ok(Identifier { text: text.into(), span: self.at - text.len()..self.at })
    }

    fn expected(&mut self, what: Message) -> SyntaxError {
        let rest = self.rest();
        let word = self.next_word();
        let found = &rest[..word.len().max(rest.chars().next().map_or(0, char::len_utf8))];
        let after_a_value = [msg::operator_or_end(), msg::operator_or_parenthesis()].contains(&what);
        let cause = match found {
            "," => msg::write_a_point(),
            "<" | ">" if after_a_value => msg::join_comparisons(),
            "=" => msg::comparison_signs(),
            "*" | "²" if what != msg::quoted(")") => msg::write_a_power(),
            "\"" | "'" | "“" | "”" | "‘" | "’" => msg::names_take_no_quotes(),
            _ if after_a_value && (found == "(" || !word.is_empty()) => msg::write_a_star(),
            _ => Message::default(),
        };
        let message = match found {
            "" => msg::expression_ends_early(&what),
            _ => msg::unexpected_token(excerpt(found), &what, &cause),
        };
        SyntaxError { message, span: self.at..self.at + found.len() }
    }

    /// The node for what has been read since `start`.
    fn node(&self, start: usize, kind: NodeKind<Reference>) -> Parsed {
        Ok(Node { kind, span: start..self.text[..self.at].trim_end().len() })
    }

    /// Reads what stands one level deeper than the symbol at `opening`.
    fn nested(&mut self, opening: usize, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::CONDITION_DEPTH {
            let message = msg::expression_too_deep(limits::CONDITION_DEPTH);
            return Err(SyntaxError { message, span: opening..self.at });
        }
        self.depth += 1;
        let node = inner(self);
        self.depth -= 1;
        node
    }

    fn any(&mut self) -> Parsed {
        self.joined(["or", "||"], Self::all, NodeKind::Any)
    }

    fn all(&mut self) -> Parsed {
        self.joined(["and", "&&"], Self::not, NodeKind::All)
    }

    fn joined(
        &mut self,
        [word, symbol]: [&str; 2],
        part: fn(&mut Self) -> Parsed,
        kind: fn(Vec<Node<Reference>>) -> NodeKind<Reference>,
    ) -> Parsed {
        let start = self.start();
        let mut parts = vec![part(self)?];
        while self.take_keyword(word, symbol) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.node(start, kind(parts)) }
    }

    fn not(&mut self) -> Parsed {
        let start = self.start();
        if !self.take_keyword("not", "!") {
            return self.comparison();
        }
        let inner = self.nested(start, Self::not)?;
        self.node(start, NodeKind::Not(Box::new(inner)))
    }

    fn comparison(&mut self) -> Parsed {
        let start = self.start();
        let left = self.sum()?;
        let Some(comparison) = self.take_one_of(COMPARISONS) else { return Ok(left) };
        let mut right = self.sum()?;
        if let NodeKind::Leaf(reference) = &mut right.kind {
            reference.is_bound = left.leaf().is_some();
        }
        self.node(start, NodeKind::Compare(comparison, Box::new([left, right])))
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
            let sign = self.at - 1;
            if operator == Operator::Remainder && self.rest().chars().next().is_none_or(|next| "),*/<>".contains(next))
            {
                return Err(SyntaxError { message: msg::percent_sign(), span: sign..sign + 1 });
            }
            rest.push((operator, part(self)?));
        }
        if rest.is_empty() { Ok(first) } else { self.node(start, NodeKind::Chain(Box::new(first), rest)) }
    }

    /// A value with any leading minus and any power.
    fn factor(&mut self) -> Parsed {
        let start = self.start();
        let mut base = self.number()?.map(|number| self.node(start, NodeKind::Number(number))).transpose()?;
        if base.is_some() && self.text[start..].starts_with('-') && self.rest().starts_with('^') {
            // The power binds tighter than the number's minus.
            (self.at, base) = (start, None);
        }
        if base.is_none() && (self.take("-") || self.take("−")) {
            let inner = self.nested(start, Self::factor)?;
            return self.node(start, NodeKind::Call(Function::Negative, vec![inner]));
        }
        let base = base.map_or_else(|| self.component(), Ok)?;
        if !self.take("^") {
            return Ok(base);
        }
        let exponent = self.nested(start, Self::factor)?;
        self.node(start, NodeKind::Call(Function::Power, vec![base, exponent]))
    }

    /// A name, a call or parentheses, with any `.x` or `.y` after it.
    fn component(&mut self) -> Parsed {
        let start = self.start();
        let value = if self.take("(") { self.parenthesized(start)? } else { self.name_or_call()? };
        let rest = &self.text[self.at..];
        let is_axis = |(name, _): &(&str, _)| {
            rest.strip_prefix(name).is_some_and(|after| !after.starts_with(unicode_ident::is_xid_continue))
        };
        let Some((name, axis)) = [(".x", Function::X), (".y", Function::Y)].into_iter().find(is_axis) else {
            return Ok(value);
        };
        self.at += name.len();
        self.node(start, NodeKind::Call(axis, vec![value]))
    }

    fn name_or_call(&mut self) -> Parsed {
        let start = self.start();
        let mut name = self.word(msg::number_or_name())?;
        let of_target = name.text == "target" && self.take(".");
        if of_target {
            name = self.word(msg::sensor_or_trait())?;
        }
        while self.text[self.at..].strip_prefix('.').is_some_and(|rest| rest.starts_with(is_name_character)) {
            self.at += 1;
            name.span.end = self.word(msg::a_name())?.span.end;
            name.text = self.text[name.span.clone()].into();
        }
        let mut reference = Reference { of_target, name, subject: None, radius: None, is_bound: false };
        if !self.take("(") {
            return self.node(start, NodeKind::Leaf(reference));
        }
        if self.scenario.fields.contains_key(&reference.name.text) {
            let field = Node { span: start..reference.name.span.end, kind: NodeKind::Leaf(reference) };
            let offset = self.nested(start, Self::any)?;
            if !self.take(")") {
                let is_pair = self.rest().starts_with(',');
                let error = self.expected(msg::operator_or_parenthesis());
                return Err(if is_pair {
                    SyntaxError { message: msg::field_takes_a_vector(), ..error }
                } else {
                    error
                });
            }
            return self.node(start, NodeKind::Call(Function::At, vec![field, offset]));
        }
        let name = american(&reference.name.text);
        if SEARCHES.contains(&name.as_str()) {
            reference.subject = Some(self.word(msg::species_or_food())?);
            if name == "neighbors" {
                self.count_neighbors(start)?;
                reference.radius = Some(self.radius()?);
            }
            self.demand(")", msg::quoted(")"))?;
            return self.node(start, NodeKind::Leaf(reference));
        }
        let function = Function::named().find(|(known, _)| *known == name);
        let reduction = Reduction::NAMED.into_iter().find(|(known, _)| *known == name);
        match (function, reduction) {
            (Some((_, function)), _) if !of_target => self.call(start, function),
            (_, Some((_, reduction))) if !of_target => self.total(start, reduction, reference),
            _ => Err(unknown_function(reference.name, self.scenario)),
        }
    }

    /// The rest of the call that begins at `start`.
    fn call(&mut self, start: usize, function: Function) -> Parsed {
        let mut arguments = Vec::new();
        if !self.take(")") {
            arguments.push(self.nested(start, Self::any)?);
            while self.take(",") {
                arguments.push(self.nested(start, Self::any)?);
            }
            self.demand(")", msg::operator_or_parenthesis())?;
        }
        let [fewest, most] = function.arity();
        if !(fewest..=most).contains(&arguments.len()) {
            let message = msg::wrong_argument_count(arguments.len(), function.signature().usage);
            return Err(SyntaxError { message, span: start..self.at });
        }
        self.node(start, NodeKind::Call(function, arguments))
    }

    /// The rest of the total that begins at `start`. `among` has its name.
    fn total(&mut self, start: usize, reduction: Reduction, mut among: Reference) -> Parsed {
        let word = self.next_word();
        let has_subject = !word.is_empty() && self.rest()[word.len()..].trim_start().starts_with(',');
        if !has_subject || reduction == Reduction::StandardDeviation {
            let term = self.parenthesized(start)?;
            return self.node(start, NodeKind::Total(Total { reduction, among: None, term, condition: None }.into()));
        }
        among.subject = Some(self.word(msg::species_or_food())?);
        among.radius = Some(self.radius()?);
        let among = Some(self.node(start, NodeKind::Leaf(among))?);
        self.demand(",", msg::comma_and_term())?;
        let term = self.nested(start, Self::any)?;
        let condition = self.take(",").then(|| self.nested(start, Self::any)).transpose()?;
        self.demand(")", msg::operator_or_parenthesis())?;
        self.node(start, NodeKind::Total(Total { reduction, among, term, condition }.into()))
    }

    /// The rest of the parentheses that open at `opening`.
    fn parenthesized(&mut self, opening: usize) -> Parsed {
        let inner = self.nested(opening, Self::any)?;
        self.demand(")", msg::operator_or_parenthesis())?;
        Ok(inner)
    }

    /// Notes the `neighbors(X, R)` that begins at `start`.
    fn count_neighbors(&mut self, start: usize) -> Result<(), SyntaxError> {
        self.counts += 1;
        if self.counts > limits::NEIGHBOR_COUNTS {
            let message = msg::too_many_neighbor_counts(limits::NEIGHBOR_COUNTS);
            return Err(SyntaxError { message, span: start..self.at });
        }
        Ok(())
    }

    /// A comma and an R.
    fn radius(&mut self) -> Result<Operand, SyntaxError> {
        self.demand(",", msg::comma_and_radius())?;
        match self.number()? {
            Some(number) => Ok(Operand::Number(number)),
            None => self.word(msg::number_or_parameter()).map(Operand::Name),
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
                let message = msg::number_too_large(excerpt(text));
                Err(SyntaxError { message, span: self.at - text.len()..self.at })
            }
        }
    }
}
