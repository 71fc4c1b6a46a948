//! The language as the manual states it: a walk over the tree, with whole vectors and the standard library's functions.

use flockd_scenario::language::{
    Comparison, FieldReading, Function, Neighbor, Node, NodeKind, Operator, Radius, Reduction, Scope, Sensor, Subject,
    Symbol, Total,
};

use super::{Boid, Sort, Thing, is_yes};
use crate::plane::{Vector, ZERO};

#[derive(Clone, Copy)]
enum Value {
    Number(f64),
    Vector(Vector),
}

impl Value {
    fn number(self) -> f64 {
        let Self::Number(number) = self else { panic!("a vector passed the checks as a number") };
        number
    }

    fn vector(self) -> Vector {
        let Self::Vector(vector) = self else { panic!("a number passed the checks as a vector") };
        vector
    }

    fn is_finite(self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Vector(Vector(x, y)) => x.is_finite() && y.is_finite(),
        }
    }

    fn joined(self, operator: Operator, other: Self) -> Self {
        let join = |a: f64, b: f64| match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Remainder => a - b * (a / b).floor(),
        };
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Self::Number(join(a, b)),
            (Self::Vector(a), Self::Number(b)) => Self::Vector(Vector(join(a.0, b), join(a.1, b))),
            (Self::Number(a), Self::Vector(b)) => Self::Vector(Vector(join(a, b.0), join(a, b.1))),
            (Self::Vector(a), Self::Vector(b)) => Self::Vector(Vector(join(a.0, b.0), join(a.1, b.1))),
        }
    }
}

/// The neighbor that a total is at, and the offset to it.
type Other<'a> = Option<(&'a Thing, Vector)>;

impl Boid<'_> {
    pub(super) fn value_of(&self, text: &str) -> f64 {
        self.value_at("catching.success", text).number()
    }

    pub(super) fn force_of(&self, formula: &str) -> Vector {
        self.value_at("behaviors.force.formula", formula).vector()
    }

    fn value_at(&self, key: &str, text: &str) -> Value {
        let read = Scope::of(self.twin.scenario, self.species, key).read(text);
        assert!(read.mistakes.is_empty(), "{text} passed the checks");
        self.value(&read.tree, None)
    }

    pub(super) fn number(&self, node: &Node<Symbol>) -> f64 {
        self.value(node, None).number()
    }

    fn value(&self, node: &Node<Symbol>, other: Other) -> Value {
        let number = |node| self.value(node, other).number();
        Value::Number(match &node.kind {
            NodeKind::Number(number) | NodeKind::Leaf(Symbol::Parameter(_, number) | Symbol::Constant(number)) => {
                *number
            }
            NodeKind::Leaf(Symbol::Own(sensor)) => return self.read(sensor),
            NodeKind::Leaf(Symbol::Target(sensor)) => return self.twin.boid(self.victim.unwrap()).read(sensor),
            NodeKind::Leaf(Symbol::Other(name)) => return self.read_other(name, other.unwrap()),
            NodeKind::Leaf(lack) => panic!("the twin cannot work out {lack:?}"),
            NodeKind::Definition(_, inner) => return self.value(inner, other),
            NodeKind::Total(total) => return self.total(total),
            NodeKind::Field(reading) => return self.read_field(reading, other),
            NodeKind::Call(function, arguments) => {
                // The arguments that the checker adds to `steer` are left out.
                let written = if *function == Function::Steer { &arguments[..1] } else { arguments };
                return self.call(*function, &Vec::from_iter(written.iter().map(|part| self.value(part, other))));
            }
            NodeKind::Chain(first, rest) => {
                let first = self.value(first, other);
                return rest
                    .iter()
                    .fold(first, |left, (operator, right)| left.joined(*operator, self.value(right, other)));
            }
            NodeKind::Compare(comparison, sides) => {
                f64::from(match (comparison, number(&sides[0]), number(&sides[1])) {
                    (_, a, b) if a.is_nan() || b.is_nan() => false,
                    (Comparison::Less, a, b) => a < b,
                    (Comparison::LessOrEqual, a, b) => a <= b,
                    (Comparison::Greater, a, b) => a > b,
                    (Comparison::GreaterOrEqual, a, b) => a >= b,
                    (Comparison::Equal, a, b) => a == b,
                    (Comparison::NotEqual, a, b) => a != b,
                })
            }
            NodeKind::Not(inner) => f64::from(!is_yes(number(inner))),
            NodeKind::All(parts) => parts.iter().all(|part| is_yes(number(part))).into(),
            NodeKind::Any(parts) => parts.iter().any(|part| is_yes(number(part))).into(),
        })
    }

    fn call(&self, function: Function, arguments: &[Value]) -> Value {
        use Value::{Number as N, Vector as V};
        let is_undefined = |vector: Vector| vector.length().is_nan();
        match (function, arguments) {
            (Function::If, &[N(condition), a, b]) => [b, a][usize::from(is_yes(condition))],
            (Function::Min | Function::Max | Function::Power | Function::Sign, _)
                if arguments.iter().any(|argument| argument.number().is_nan()) =>
            {
                N(f64::NAN)
            }
            (Function::Min, _) => N(arguments.iter().map(|it| it.number()).fold(f64::INFINITY, f64::min)),
            (Function::Max, _) => N(arguments.iter().map(|it| it.number()).fold(f64::NEG_INFINITY, f64::max)),
            (Function::Negative, &[a]) => a.joined(Operator::Multiply, N(-1.0)),
            (Function::Power, &[N(a), N(b)]) => N(a.powf(b)),
            (Function::Abs, &[N(a)]) => N(a.abs()),
            (Function::Sqrt, &[N(a)]) => N(a.sqrt()),
            (Function::Exp, &[N(a)]) => N(a.exp()),
            (Function::Log, &[N(a)]) => N(a.ln()),
            (Function::Sin, &[N(a)]) => N(a.to_radians().sin()),
            (Function::Cos, &[N(a)]) => N(a.to_radians().cos()),
            (Function::Floor, &[N(a)]) => N(a.floor()),
            (Function::Sign, &[N(a)]) => N(if a == 0.0 { 0.0 } else { a.signum() }),
            (Function::X, &[V(v)]) => N(v.0),
            (Function::Y, &[V(v)]) => N(v.1),
            (Function::Length, &[V(v)]) => N(v.length()),
            (Function::Angle, &[V(v)]) => N(Vector(1.0, 0.0).turn_to(v)),
            (Function::Dot, &[V(u), V(v)]) => N(u.dot(v)),
            (Function::Cross, &[V(u), V(v)]) => N(u.cross(v)),
            (Function::Vector, &[N(x), N(y)]) => V(Vector(x, y)),
            (Function::Direction, &[N(angle)]) => V(Vector(1.0, 0.0).turned(angle)),
            (Function::Unit, &[V(v)]) => V(v.unit()),
            (Function::Limit, &[V(v), N(most)]) if most.is_nan() || is_undefined(v) => V(v * f64::NAN),
            (Function::Limit, &[V(v), N(most)]) => V(v.limit(most.max(0.0))),
            (Function::Rotate, &[V(v), N(angle)]) => V(v.turned(angle)),
            (Function::Steer, &[V(ZERO)]) => V(ZERO),
            (Function::Steer, &[V(v)]) => V((v.unit() * self.max_speed() - self.me.v).limit(self.max_force())),
            _ => panic!("the twin cannot work out {function:?}"),
        }
    }

    fn total(&self, total: &Total<Symbol>) -> Value {
        let (species, radius) = total.neighbors().unwrap();
        let sort = self.sort(&Subject::Boids(species.into()));
        let term = |other: (&Thing, Vector)| self.value(&total.term, Some(other));
        let counts = |&other: &(&Thing, Vector)| {
            other.1.length() < self.radius(radius)
                && total.condition.as_ref().is_none_or(|it| is_yes(self.value(it, Some(other)).number()))
                && term(other).is_finite()
        };
        let neighbors = Vec::from_iter(self.others(&sort, false).filter(counts));
        let terms = neighbors.iter().map(|&other| term(other));
        let sum = || terms.clone().reduce(|sum, term| sum.joined(Operator::Add, term));
        let numbers = terms.clone().map(Value::number);
        let found = match total.reduction {
            Reduction::Sum => sum(),
            Reduction::Mean => sum().map(|sum| sum.joined(Operator::Divide, Value::Number(neighbors.len() as f64))),
            Reduction::Least => numbers.reduce(f64::min).map(Value::Number),
            Reduction::Most => numbers.reduce(f64::max).map(Value::Number),
            Reduction::Nearest => self.twin.nearest_of(neighbors.iter().copied()).map(term),
            Reduction::StandardDeviation => panic!("`sd` passed the checks outside a metric"),
        };
        // Any boid of that sort shows whether the term is a number or a vector, and so does a stand-in for one.
        let stand_in = Thing { species: sort.first().copied().unwrap().into(), ..Thing::default() };
        found.unwrap_or_else(|| match term((&stand_in, ZERO)) {
            Value::Number(_) => Value::Number(0.0),
            Value::Vector(_) => Value::Vector(ZERO),
        })
    }

    fn read_field(&self, reading: &FieldReading<Symbol>, other: Other) -> Value {
        let (name, field) = self.twin.scenario.fields.iter().nth(reading.field).unwrap();
        let from = if reading.of_target { self.twin.things[self.victim.unwrap()].p } else { self.me.p };
        let point = from + reading.offset.as_ref().map_or(ZERO, |offset| self.value(offset, other).vector());
        let at = |across, down| self.twin.field(name, point, [across, down]);
        let rise = || Vector(at(1.0, 0.0) - at(-1.0, 0.0), at(0.0, 1.0) - at(0.0, -1.0));
        match reading.is_gradient {
            true => Value::Vector(rise() * (0.5 / field.cell.unwrap_or(1.0))),
            false => Value::Number(at(0.0, 0.0)),
        }
    }

    fn radius(&self, radius: Radius) -> f64 {
        match radius {
            Radius::Fixed(radius) => radius,
            Radius::Sight => self.sight(),
        }
    }

    fn sort(&self, subject: &Subject) -> Sort<'_> {
        match subject {
            Subject::Food => Sort::from(["food"]),
            Subject::Grass => ["grass"].into(),
            Subject::Goal => ["goal"].into(),
            Subject::Boids(places) => {
                places.iter().map(|&at| &**self.twin.scenario.species.keys().nth(at).unwrap()).collect()
            }
        }
    }

    fn read_other(&self, name: &Neighbor, (other, d): (&Thing, Vector)) -> Value {
        Value::Number(match name {
            Neighbor::Offset => return Value::Vector(d),
            Neighbor::Direction => return Value::Vector(d.unit()),
            Neighbor::Velocity => return Value::Vector(other.v),
            Neighbor::Heading => return Value::Vector(other.v.unit()),
            Neighbor::Distance => d.length(),
            Neighbor::Seen => self.faces(d, self.species.view_angle).into(),
            Neighbor::Id => other.id.into(),
            Neighbor::Teammate => (other.owner == self.me.owner).into(),
            Neighbor::Speed => other.v.length(),
            Neighbor::Age => other.age.into(),
            Neighbor::Energy => match self.twin.things.iter().position(|it| std::ptr::eq(it, other)) {
                Some(at) if self.steers => self.twin.energy(at, self.twin.grazers.values().any(|&id| id == other.id)),
                _ => other.hunger,
            },
            Neighbor::Property(name) => {
                other.traits.get(name).or(other.variables.get(name)).map_or(0.0, |&it| it.into())
            }
        })
    }

    fn read(&self, sensor: &Sensor) -> Value {
        let nearest = |subject, in_sight| self.nearest(&self.sort(subject), in_sight).map(|(_, d)| d);
        Value::Number(match sensor {
            Sensor::Offset(subject) => return Value::Vector(nearest(subject, false).unwrap_or(ZERO)),
            Sensor::Position => return Value::Vector(self.me.p),
            Sensor::Velocity => return Value::Vector(self.me.v),
            Sensor::Heading => return Value::Vector(self.me.v.unit()),
            Sensor::Distance(subject) => nearest(subject, false).map_or(f64::INFINITY, Vector::length),
            Sensor::Sees(subject) => nearest(subject, true).is_some().into(),
            Sensor::Within(subject, radius) => {
                self.others(&self.sort(subject), false).filter(|(_, d)| d.length() < self.radius(*radius)).count()
                    as f64
            }
            Sensor::Neighbors => self.others(&self.named(&self.me.species), true).count() as f64,
            Sensor::CollisionAhead => self.collision().is_some().into(),
            Sensor::ObstacleAhead => self.obstacle().is_some().into(),
            Sensor::Energy => self.hunger,
            Sensor::Speed => self.me.v.length(),
            Sensor::Age => self.me.age.into(),
            Sensor::Tick => self.twin.tick as f64,
            Sensor::X => self.me.p.0,
            Sensor::Y => self.me.p.1,
            Sensor::Id => self.me.id.into(),
            Sensor::Sight => self.sight(),
            Sensor::Resting => (self.me.rest > 0).into(),
            Sensor::OnGrass => self.cell_underfoot().is_some().into(),
            Sensor::Property(name) => self.own(name, f64::NAN),
            Sensor::MaxSpeed | Sensor::MaxForce | Sensor::FromCenter => panic!("{sensor:?} has no name here"),
        })
    }
}
