//! The numbers that a boid remembers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::input::{excerpt, suggest};
use crate::language::{Calculator, Comparison, Interpreter, Operation, Value};
use crate::limits::{CONDITION_LENGTH, MAGNITUDE};
use crate::message::Message;
use crate::{BODY_TRAITS, Expression, Species, limits, messages as msg};

/// A number of which each boid has its own, and which changes during its life. A child starts afresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Variable {
    /// What a new boid has: a number, two between which it is drawn, or an expression with no totals.
    pub start: VariableStart,
    /// Its value after each tick in which no rule sets it. It stays as it is if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Expression>,
    /// The lowest and the highest that it can be. 10,000,000 either way if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = -MAGNITUDE, max = MAGNITUDE)))]
    pub range: Option<[f64; 2]>,
    /// Whether a value past one end of its range comes in at the other, as an angle does.
    pub wraps: bool,
    /// Names for the values 0, 1 and so on. It is then always one of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::STATES))]
    pub states: Vec<String>,
}

/// The first value of a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum VariableStart {
    /// Worked out for each boid.
    Expression(Expression),
    /// Drawn evenly between these two.
    Between([f64; 2]),
}

impl Default for VariableStart {
    fn default() -> Self {
        Self::Expression(Expression::Number(0.0))
    }
}

impl VariableStart {
    /// Its expression, unless it is a draw between two numbers.
    pub fn expression(&self) -> Option<&Expression> {
        if let Self::Expression(expression) = self { Some(expression) } else { None }
    }
}

impl JsonSchema for VariableStart {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "VariableStart".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["number", "string", "array"],
            "minimum": -MAGNITUDE,
            "maximum": MAGNITUDE,
            "maxLength": CONDITION_LENGTH,
            "items": { "type": "number", "minimum": -MAGNITUDE, "maximum": MAGNITUDE },
            "minItems": 2,
            "maxItems": 2,
            "x-expression": true,
        })
    }
}

/// What one boid's variable is given as: a number, or the name of a state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum VariableValue {
    Number(f64),
    State(String),
}

/// Values for some of one boid's variables, by name.
pub type VariableValues = BTreeMap<String, VariableValue>;

impl JsonSchema for VariableValue {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "VariableValue".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string"], "maxLength": limits::NAME_LENGTH })
    }
}

/// The values that a variable can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    /// The lowest and the highest.
    pub range: [f64; 2],
    /// Whether a value past one end comes in at the other.
    pub wraps: bool,
    /// Whether they are the numbers of states.
    pub is_whole: bool,
}

impl Variable {
    /// Its values, if it has this name.
    pub fn domain(&self, name: &str) -> Domain {
        let is_whole = !self.states.is_empty();
        let [low, high] = match is_whole {
            true => [0.0, self.states.len() as f64 - 1.0],
            false => self.range.unwrap_or([-MAGNITUDE, MAGNITUDE]),
        };
        let range = [low.min(high), low.max(high)];
        let body = BODY_TRAITS.iter().find(|(key, _)| *key == name);
        let range = body.map_or(range, |(_, highest)| range.map(|end| end.clamp(0.0, *highest)));
        Domain { range, wraps: self.wraps, is_whole }
    }
}

impl Variable {
    /// The range over which it is drawn as the color of boids with these `values`, or else as their size. Where it has no
    /// range of its own, that goes from 0 to the next round number beyond them.
    pub fn drawn_range(&self, name: &str, is_color: bool, values: &[f32]) -> [f32; 2] {
        if is_color && (self.range.is_some() || !self.states.is_empty()) {
            return self.domain(name).range.map(|end| end as f32);
        }
        let beyond = |value: f32| {
            let round =
                (-6..8).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| (digit * libm::exp10(power.into())) as f32));
            [0.0].into_iter().chain(round).find(|&round| round >= value).unwrap_or(value)
        };
        let [low, high] = values.iter().fold([0.0_f32; 2], |[low, high], &value| [low.min(value), high.max(value)]);
        [0.0 - beyond(-low), if low == high { 1.0 } else { beyond(high) }]
    }
}

impl Domain {
    /// The value that a variable takes for a result, which may be undefined or infinite.
    pub fn fit<I: Interpreter>(self, with: &mut I, result: I::Number) -> I::Number {
        use Operation::*;
        let [low, high] = self.range;
        let zero = with.constant(0.0);
        let mut value = with.apply(Select, [result, result, zero]);
        if self.is_whole {
            value = with.with_constant(Add, value, 0.5);
            value = with.unary(Floor, value);
        }
        if self.wraps {
            let end = high + f64::from(self.is_whole);
            let offset = with.with_constant(Subtract, value, low);
            let rest = with.with_constant(Remainder, offset, end - low);
            let wrapped = with.with_constant(Add, rest, low);
            // A value within the range keeps its bits, and an infinite one has no remainder.
            let is_under = with.with_constant(Compare(Comparison::Less), value, low);
            let is_over = with.with_constant(Compare(Comparison::GreaterOrEqual), value, end);
            let is_outside = with.binary(Or, is_under, is_over);
            let has_rest = with.binary(Compare(Comparison::Equal), rest, rest);
            let wraps = with.binary(And, is_outside, has_rest);
            value = with.apply(Select, [wraps, wrapped, value]);
        }
        value = with.with_constant(Max, value, low + 0.0);
        with.with_constant(Min, value, high + 0.0)
    }

    /// The same, for a result that is known.
    pub fn fitted(self, result: f64) -> f64 {
        self.fit(&mut Calculator { leaf: &|_| 0.0, total: &mut |_| Value::Number(0.0) }, result)
    }
}

impl Species {
    /// The variable that its `color` names, if it names one.
    pub fn color_variable(&self) -> Option<(&String, &Variable)> {
        self.variables.get_key_value(self.color.as_ref()?)
    }

    /// The number that is `given` for one boid's variable `name`, or what is wrong with it.
    pub fn variable_value(&self, name: &str, given: &VariableValue) -> Result<f64, Message> {
        let Some(variable) = self.variables.get(name) else {
            return Err(msg::unknown_variable(excerpt(name), suggest(name, self.variables.keys())));
        };
        let domain @ Domain { range: [low, high], .. } = variable.domain(name);
        let states = &variable.states;
        match given {
            VariableValue::State(state) if states.is_empty() => Err(msg::variable_has_no_states(excerpt(state))),
            VariableValue::State(state) => match states.iter().position(|known| known == state) {
                Some(number) => Ok(number as f64),
                None => Err(msg::unknown_state(excerpt(state), suggest(state, states))),
            },
            &VariableValue::Number(number) if domain.is_whole && domain.fitted(number) != number => {
                Err(msg::not_a_state_number(number, high))
            }
            &VariableValue::Number(number)
                if (low..=high).contains(&number) || domain.wraps && number.abs() <= MAGNITUDE =>
            {
                Ok(domain.fitted(number))
            }
            &VariableValue::Number(number) => Err(msg::variable_out_of_range(number, low, high)),
        }
    }
}
