//! From the tree of an expression as it is written to what it means in its scope: names resolved, definitions written
//! out, and types checked.

use std::collections::BTreeSet;
use std::ops::Range;

use super::names::{Names, Unknown};
use super::scope::Context;
use super::{
    Draw, FieldReading, FieldSource, Function, Identifier, Node, NodeKind, Operator, Reduction, Reference, Scope,
    Sensor, Subject, Symbol, Total, Type,
};
use crate::input::{excerpt, suggest};
use crate::message::{Arg, Message};
use crate::{limits, messages as msg};

/// Past this many mistakes in one expression, no more of its names are looked up.
const MOST_MISTAKES: usize = 20;

/// An expression, with what each of its names means.
pub struct Resolved {
    /// A part with a mistake is the number 0 here, so the tree can always be worked out.
    pub tree: Node<Symbol>,
    /// What is wrong with it.
    pub mistakes: Vec<Mistake>,
    /// How many of its parts come from definitions and from the formulas of fields.
    pub(crate) expanded: usize,
    /// Where each of its totals over neighbors is written: a definition or its own key, and a byte of that text.
    pub(crate) totals: BTreeSet<(String, usize)>,
}

/// Something that is wrong with an expression.
pub struct Mistake {
    /// What it is, and the fix.
    pub message: Message,
    /// The bytes at fault. For a mistake inside a definition, those of the name that leads to it.
    pub span: Range<usize>,
    /// Whether it is inside a definition.
    pub is_in_definition: bool,
    /// What the scenario lacks, if that is the cause.
    pub missing: Option<Missing>,
}

/// A part of a scenario that an expression needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Missing {
    /// A parameter, definition, field, trait, variable or state.
    Name(String),
    /// A field or a function that is called.
    Function(String),
    /// A species, a group or the grass.
    Subject(String),
    /// A key of a species or of the scenario, and the sensor that needs it.
    Key(&'static str, String),
}

impl Scope<'_> {
    /// Reads an expression that stands here.
    pub fn read(self, text: &str) -> Resolved {
        self.read_within(text, limits::EXPANDED_PARTS)
    }

    /// The same, with room for so many parts from definitions.
    pub(crate) fn read_within(self, text: &str, room: usize) -> Resolved {
        let mut resolver = Resolver {
            names: Names { scope: self, among: None, in_species_total: false },
            source: Source { key: self.key.into(), text: text.into(), draws: 0, draws_per_neighbor: true },
            root: self
                .key
                .strip_prefix("definitions.")
                .or(self.key.strip_prefix("fields.").and_then(|key| key.strip_suffix(".formula"))),
            trail: Vec::new(),
            copies: 1,
            room,
            depth: 0,
            is_abandoned: false,
            resolved: Resolved { tree: zero(&(0..0)).0, mistakes: Vec::new(), expanded: 0, totals: BTreeSet::new() },
        };
        let typed = resolver.source_text();
        match (typed.1, self.wanted()) {
            (Some(Type::Number), Some(Type::Vector)) => resolver.mistake(&typed.0.span, msg::force_needs_vector()),
            (_, Some(wanted)) => resolver.expect(&typed, wanted),
            (_, None) => {}
        }
        if resolver.resolved.totals.len() > limits::TOTALS {
            resolver.mistake(&(0..text.len()), msg::too_many_totals(limits::TOTALS));
        }
        Resolved { tree: typed.0, ..resolver.resolved }
    }
}

/// A part of an expression, and its type. After a mistake that is not known, and fits wherever the part stands.
type Typed = (Node<Symbol>, Option<Type>);

fn zero(span: &Range<usize>) -> Typed {
    (Node { kind: NodeKind::Number(0.0), span: span.clone() }, None)
}

/// The text that is being resolved: the expression, or a definition in it.
struct Source {
    key: String,
    text: String,
    /// How many draws it has had so far.
    draws: u32,
    /// Whether its draws are made for each neighbor where a total is open.
    draws_per_neighbor: bool,
}

struct Resolver<'a> {
    names: Names<'a>,
    source: Source,
    /// The definition or the field whose own text the expression is, if it is that.
    root: Option<&'a str>,
    /// The definitions and fields that are being written out, each with where its name stands.
    trail: Vec<Identifier>,
    /// How often the present part is worked out. A gradient takes its field's formula four times.
    copies: usize,
    room: usize,
    depth: usize,
    /// Whether it has passed a limit, and writes out no more definitions.
    is_abandoned: bool,
    resolved: Resolved,
}

impl Resolver<'_> {
    fn mistake(&mut self, span: &Range<usize>, message: Message) {
        self.report(span, message, None);
    }

    fn report(&mut self, span: &Range<usize>, message: Message, missing: Option<Missing>) {
        let (span, message) = match (self.trail.first(), self.trail.last()) {
            (Some(outer), Some(inner)) if self.names.scope.scenario.fields.contains_key(&inner.text) => {
                (&outer.span, msg::in_field(&inner.text, &message))
            }
            (Some(outer), Some(inner)) => (&outer.span, msg::in_definition(&inner.text, &message)),
            _ => (span, message),
        };
        let mistakes = &mut self.resolved.mistakes;
        if mistakes.len() < MOST_MISTAKES && mistakes.iter().all(|earlier| earlier.message != message) {
            mistakes.push(Mistake { message, span: span.clone(), is_in_definition: !self.trail.is_empty(), missing });
        }
    }

    fn unknown(&mut self, Unknown { word, message, missing }: Unknown) -> Typed {
        self.report(&word.span, message, missing);
        zero(&word.span)
    }

    fn written(&self, span: &Range<usize>) -> String {
        excerpt(&self.source.text[span.clone()])
    }

    fn expect(&mut self, (node, found): &Typed, wanted: Type) {
        match (found, wanted) {
            (Some(Type::Vector), Type::Number) => self.mistake(&node.span, msg::not_a_number(self.written(&node.span))),
            (Some(Type::Number), Type::Vector) => self.mistake(&node.span, msg::not_a_vector(self.written(&node.span))),
            _ => {}
        }
    }

    fn source_text(&mut self) -> Typed {
        match self.names.scope.scenario.parse(&self.source.text) {
            Ok(tree) => self.resolve(&tree),
            Err(error) => {
                let is_call = self.source.text[error.span.end..].trim_start().starts_with('(');
                let missing = is_call.then(|| Missing::Function(self.source.text[error.span.clone()].into()));
                self.report(&error.span, error.message, missing);
                zero(&error.span)
            }
        }
    }

    fn typed(&mut self, node: &Node<Reference>, wanted: Type) -> Node<Symbol> {
        let typed = self.resolve(node);
        self.expect(&typed, wanted);
        typed.0
    }

    fn numbers(&mut self, parts: &[Node<Reference>]) -> Vec<Node<Symbol>> {
        parts.iter().map(|part| self.typed(part, Type::Number)).collect()
    }

    fn resolve(&mut self, node: &Node<Reference>) -> Typed {
        let span = &node.span;
        if !self.trail.is_empty() && !self.has_room() || self.resolved.mistakes.len() == MOST_MISTAKES {
            return zero(span);
        }
        self.depth += 1;
        let number = |kind| (Node { kind, span: span.clone() }, Some(Type::Number));
        let typed = match &node.kind {
            NodeKind::Number(value) => number(NodeKind::Number(*value)),
            NodeKind::Leaf(reference) => self.reference(reference, span),
            NodeKind::Call(Function::Gradient | Function::At, arguments) => self.field_call(arguments, span),
            NodeKind::Call(function, arguments) => self.call(*function, arguments, span),
            NodeKind::Chain(first, rest) => self.chain(first, rest, span),
            NodeKind::Compare(comparison, sides) => number(NodeKind::Compare(
                *comparison,
                sides.each_ref().map(|side| self.typed(side, Type::Number)).into(),
            )),
            NodeKind::Not(inner) => number(NodeKind::Not(self.typed(inner, Type::Number).into())),
            NodeKind::All(parts) => number(NodeKind::All(self.numbers(parts))),
            NodeKind::Any(parts) => number(NodeKind::Any(self.numbers(parts))),
            NodeKind::Total(total) => self.total(total, span),
            NodeKind::Definition(..) | NodeKind::Field(_) => zero(span),
        };
        self.depth -= 1;
        typed
    }

    /// Counts one more part of a definition, unless that is over a limit.
    fn has_room(&mut self) -> bool {
        let is_full = self.resolved.expanded.saturating_add(self.copies) > self.room;
        if !self.is_abandoned && (is_full || self.depth >= limits::EXPANDED_DEPTH) {
            let message = match is_full {
                true => msg::definitions_too_large(limits::EXPANDED_PARTS, limits::EXPANDED_PARTS_OF_SPECIES),
                false => msg::definitions_too_deep(limits::EXPANDED_DEPTH),
            };
            let span = self.trail[0].span.clone();
            self.resolved.mistakes.push(Mistake { message, span, is_in_definition: false, missing: None });
            self.is_abandoned = true;
        }
        self.resolved.expanded += if self.is_abandoned { 0 } else { self.copies };
        !self.is_abandoned
    }

    fn chain(&mut self, first: &Node<Reference>, rest: &[(Operator, Node<Reference>)], span: &Range<usize>) -> Typed {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        use Type::{Number, Vector};
        let (first, mut kind) = self.resolve(first);
        let mut resolved = Vec::new();
        for (operator, part) in rest {
            let (part, other) = self.resolve(part);
            let so_far = span.start..part.span.end;
            let mut misfit = |message| {
                self.mistake(&so_far, message);
                None
            };
            kind = match (kind, operator, other) {
                (None, ..) | (.., None) => None,
                (Some(Number), _, Some(Number)) => Some(Number),
                (Some(Vector), Add | Subtract, Some(Vector))
                | (Some(Vector), Multiply | Divide, Some(Number))
                | (Some(Number), Multiply, Some(Vector)) => Some(Vector),
                (_, Add | Subtract, _) => misfit(msg::vector_plus_number()),
                (_, Multiply, _) => misfit(msg::vector_times_vector()),
                (_, Divide, _) => misfit(msg::divided_by_vector()),
                (_, Remainder, _) => misfit(msg::remainder_of_vector()),
            };
            resolved.push((*operator, part));
        }
        (Node { kind: NodeKind::Chain(first.into(), resolved), span: span.clone() }, kind)
    }

    /// `noise`, `steer` and the draws are given what else they read as further arguments.
    fn call(&mut self, function: Function, arguments: &[Node<Reference>], span: &Range<usize>) -> Typed {
        let signature = function.signature();
        let typed = Vec::from_iter(arguments.iter().map(|argument| self.resolve(argument)));
        let mut result = Some(signature.result);
        match (function, &typed[..]) {
            (Function::Negative, [inner]) => result = inner.1,
            (Function::If, [condition, one, other]) => {
                self.expect(condition, Type::Number);
                result = one.1.or(other.1);
                if let Some(wanted) = one.1 {
                    self.expect(other, wanted);
                }
            }
            _ => typed
                .iter()
                .zip(signature.arguments.iter().cycle())
                .for_each(|(part, wanted)| self.expect(part, *wanted)),
        }
        let implied = match function {
            Function::Noise => vec![Symbol::Seed],
            Function::Steer if !self.names.has_boid() => return self.refuse(span, msg::steer_needs_boid()),
            Function::Steer => [Sensor::Velocity, Sensor::MaxSpeed, Sensor::MaxForce].map(Symbol::Own).into(),
            Function::Random | Function::Normal
                if matches!(
                    self.names.scope.context,
                    Context::Formula | Context::Score | Context::Metric | Context::FieldFormula
                ) =>
            {
                return self.refuse(span, msg::cannot_draw());
            }
            Function::Random => vec![self.draw()],
            Function::Normal => vec![self.draw(), self.draw()],
            _ => Vec::new(),
        };
        let implied = implied.into_iter().map(|symbol| Node { kind: NodeKind::Leaf(symbol), span: span.clone() });
        let arguments = typed.into_iter().map(|(node, _)| node).chain(implied).collect();
        (Node { kind: NodeKind::Call(function, arguments), span: span.clone() }, result)
    }

    fn refuse(&mut self, span: &Range<usize>, message: Message) -> Typed {
        self.mistake(span, message);
        zero(span)
    }

    /// The place is the FNV-1a hash of the key and of the draw's number. It is part of every run's outcome.
    fn draw(&mut self) -> Symbol {
        let Source { key, draws, draws_per_neighbor, .. } = &mut self.source;
        let bytes = key.bytes().chain(draws.to_le_bytes());
        let place = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        *draws += 1;
        Symbol::Draw(Draw { place, per_neighbor: *draws_per_neighbor && self.names.among.is_some() })
    }

    fn total(&mut self, total: &Total<Reference>, span: &Range<usize>) -> Typed {
        let (reduction, context) = (total.reduction, self.names.scope.context);
        let outer = self.names.clone();
        let among = match total.among.as_ref().and_then(Node::leaf) {
            _ if outer.among.is_some() => return self.refuse(span, msg::nested_totals()),
            None if outer.in_species_total => return self.refuse(span, msg::nested_totals()),
            None if reduction == Reduction::StandardDeviation && context != Context::Metric && !outer.is_lenient() => {
                return self.refuse(span, msg::sd_outside_metric());
            }
            None if reduction == Reduction::Nearest || context != Context::Metric && !outer.is_lenient() => {
                return self.refuse(span, msg::total_needs_subject(reduction.name()));
            }
            None => {
                self.names.in_species_total = true;
                None
            }
            Some(_) if context == Context::Metric && !outer.has_boid() => {
                return self.refuse(span, msg::outside_species_total(self.written(span)));
            }
            Some(_) if context == Context::Start || !outer.has_boid() => {
                return self.refuse(span, msg::no_totals_here());
            }
            Some(reference) => {
                let (species, radius) = match outer.among(reference) {
                    Ok(among) => among,
                    Err(unknown) => return self.unknown(*unknown),
                };
                self.resolved.totals.insert((self.source.key.clone(), span.start));
                self.names.among = Some(species.clone());
                let kind = NodeKind::Leaf(Symbol::Own(Sensor::Within(Subject::Boids(species), radius)));
                Some(Node { kind, span: span.clone() })
            }
        };
        let drew_per_neighbor = std::mem::replace(&mut self.source.draws_per_neighbor, true);
        let mut term = self.resolve(&total.term);
        if !reduction.takes_vectors() {
            self.expect(&term, Type::Number);
            term.1 = Some(Type::Number);
        }
        let condition = total.condition.as_ref().map(|condition| self.typed(condition, Type::Number));
        (self.names, self.source.draws_per_neighbor) = (outer, drew_per_neighbor);
        let kind = NodeKind::Total(Total { reduction, among, term: term.0, condition }.into());
        (Node { kind, span: span.clone() }, term.1)
    }

    fn reference(&mut self, reference: &Reference, span: &Range<usize>) -> Typed {
        let leaf = |symbol: Symbol| {
            let kind = symbol.kind();
            (Node { kind: NodeKind::Leaf(symbol), span: span.clone() }, Some(kind))
        };
        let Reference { name, of_target, subject, .. } = reference;
        let path = if *of_target { format!("target.{}", name.text) } else { name.text.clone() };
        if let Some(metric) = self.names.metric(&path).filter(|_| subject.is_none()) {
            return leaf(metric);
        }
        let definitions = &self.names.scope.scenario.definitions;
        let axis = [(".x", Function::X), (".y", Function::Y)].into_iter().find_map(|(suffix, axis)| {
            let vector = path.strip_suffix(suffix)?;
            (!matches!(vector, "target" | "other") || definitions.contains_key(vector)).then_some((vector, axis))
        });
        if let Some((vector, axis)) = axis {
            let span_of_vector = span.start..span.end - 2;
            let (of_target, text) = vector.strip_prefix("target.").map_or((false, vector), |name| (true, name));
            let name = Identifier { text: text.into(), span: span_of_vector.clone() };
            let kind = NodeKind::Leaf(Reference { of_target, name, is_bound: false, ..reference.clone() });
            return self.call(axis, &[Node { kind, span: span_of_vector }], span);
        }
        if subject.is_none() && self.names.scope.scenario.fields.contains_key(&name.text) {
            return self.field(reference, None, false, span);
        }
        let found = match name.text.strip_prefix("other.") {
            _ if *of_target => self.names.of_target(reference),
            Some(of_neighbor) => self.names.of_neighbor(name, of_neighbor),
            None if subject.is_none() && definitions.contains_key(&name.text) => return self.definition(name),
            None => self.names.plain(reference),
        };
        match found {
            // Another species may lack that trait or variable, and see a vector by its name.
            Ok(symbol) if self.names.is_lenient() && is_property(&symbol) => (leaf(symbol).0, None),
            Ok(symbol) => leaf(symbol),
            Err(unknown) => self.unknown(*unknown),
        }
    }

    fn definition(&mut self, name: &Identifier) -> Typed {
        let scenario = self.names.scope.scenario;
        let (key, text) = (format!("definitions.{}", name.text), scenario.definitions[&name.text].text().into());
        let draws_per_neighbor = self.names.among.is_some() && scenario.definition_reads_other(&name.text);
        let (inner, kind) = self.written_out(name, Source { key, text, draws: 0, draws_per_neighbor });
        (Node { kind: NodeKind::Definition(name.text.clone(), inner.into()), span: name.span.clone() }, kind)
    }

    /// Resolves the text that `name` stands for, unless that leads in a circle.
    fn written_out(&mut self, name: &Identifier, source: Source) -> Typed {
        let trail = Vec::from_iter(self.root.into_iter().chain(self.trail.iter().map(|earlier| earlier.text.as_str())));
        if let Some(first) = trail.iter().position(|earlier| *earlier == name.text) {
            let circle = trail[first..].iter().chain([&trail[first]]).map(msg::quoted);
            let message = msg::definition_cycle(Arg::list(circle, " needs "));
            let span = self.trail.first().unwrap_or(name).span.clone();
            let is_in_definition = first > 0 || self.root.is_none();
            self.resolved.mistakes.push(Mistake { message, span, is_in_definition, missing: None });
            self.is_abandoned = true;
        }
        if self.is_abandoned {
            return zero(&name.span);
        }
        let outer = std::mem::replace(&mut self.source, source);
        self.trail.push(name.clone());
        let typed = self.source_text();
        self.trail.pop();
        self.source = outer;
        typed
    }

    /// `gradient(NAME)` has one argument, and `NAME(v)` two.
    fn field_call(&mut self, arguments: &[Node<Reference>], span: &Range<usize>) -> Typed {
        let (fields, named) = (&self.names.scope.scenario.fields, &arguments[0]);
        let Some(field) = named.leaf().filter(|it| it.subject.is_none() && fields.contains_key(&it.name.text)) else {
            let name = self.written(&named.span);
            self.report(
                &named.span,
                msg::unknown_field(&name, suggest(&name, fields.keys())),
                Some(Missing::Function(name)),
            );
            return zero(span);
        };
        let offset = arguments.get(1).map(|offset| self.typed(offset, Type::Vector));
        self.field(field, offset, arguments.len() == 1, span)
    }

    fn field(
        &mut self,
        reference: &Reference,
        offset: Option<Node<Symbol>>,
        is_gradient: bool,
        span: &Range<usize>,
    ) -> Typed {
        if let Err(unknown) = self.names.check_field(reference) {
            return self.unknown(*unknown);
        }
        let (scenario, name) = (self.names.scope.scenario, &reference.name);
        let written = &scenario.fields[&name.text];
        let source = match &written.formula {
            None => FieldSource::Cells(written.cell.unwrap_or(1.0)),
            Some(formula) => {
                let scope = Scope { species: None, context: Context::FieldFormula, ..self.names.scope };
                let outer = (self.names.clone(), self.copies);
                self.names = Names { scope, among: None, in_species_total: false };
                self.copies = self.copies.saturating_mul(if is_gradient { 4 } else { 1 });
                let (key, text) = (format!("fields.{}.formula", name.text), formula.text().into());
                let (tree, _) = self.written_out(name, Source { key, text, draws: 0, draws_per_neighbor: false });
                (self.names, self.copies) = outer;
                FieldSource::Formula { tree, domain: written.domain(), world: scenario.world.clone() }
            }
        };
        let field = scenario.field_at(&name.text).unwrap_or_default();
        let reading = FieldReading { field, of_target: reference.of_target, offset, is_gradient, source };
        let kind = if is_gradient { Type::Vector } else { Type::Number };
        (Node { kind: NodeKind::Field(reading.into()), span: span.clone() }, Some(kind))
    }
}

fn is_property(symbol: &Symbol) -> bool {
    use super::Neighbor;
    matches!(
        symbol,
        Symbol::Own(Sensor::Property(_)) | Symbol::Target(Sensor::Property(_)) | Symbol::Other(Neighbor::Property(_))
    )
}
