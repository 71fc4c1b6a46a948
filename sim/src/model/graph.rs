//! Expressions as one graph of operations on numbers, in which whatever is the same is one node.

use std::collections::BTreeMap;

use flockd_scenario::columns::Column;
use flockd_scenario::language::{
    self, Comparison, Interpreter, Neighbor, Operation, Reduction, Subject, Symbol, Total, Value,
};
use flockd_scenario::{Scenario, limits};

use super::passes::Cone;
use super::{Radius, Sensor, Target};
use crate::math::operations::apply_once;

/// The index of a node. A node's arguments come before it.
pub type NodeId = u32;

/// A whole exponent up to this is written out as multiplications.
const WRITTEN_OUT: f32 = 64.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// The bits of a number.
    Constant(u32),
    /// One of the graph's `sensors`.
    Sensor(u32),
    /// A random number for each boid, by its place.
    Draw(u32),
    Apply(Operation, [NodeId; 3]),
    /// The value of a field in the cell that is a `step` from the one under a `point`.
    Cell {
        field: u8,
        point: [NodeId; 2],
        step: [i8; 2],
    },
    Neighbor(NeighborInput),
    /// The first, a gate, where the others are finite. Elsewhere it is undefined.
    Finite([NodeId; 3]),
    /// Going over the neighbors of one of the graph's `neighborhoods`. It has no value, but gives its folds theirs.
    Pass(u32),
    /// One number made of a `term` for each neighbor that counts: one whose `gate` is under the squared radius.
    Fold {
        pass: NodeId,
        fold: Fold,
        gate: NodeId,
        term: NodeId,
    },
}

/// What a total reads of a neighbor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NeighborInput {
    Offset(u8),
    /// The squared distance. It is undefined for the boid itself.
    Square,
    Velocity(u8),
    Id,
    Energy,
    /// One of the graph's `neighbor_columns`.
    Column(u32),
    /// A random number for each pair, by its place.
    Draw(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fold {
    Count,
    Sum,
    Least,
    Nearest,
}

/// What is known of a node's values before they are worked out.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// It has one for each neighbor.
    pub per_neighbor: bool,
    pub is_finite: bool,
    /// It comes from a search, which is made only for the boids that need it.
    pub is_lazy: bool,
}

/// The species or the field whose expressions are compiled.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub scenario: &'a Scenario,
    /// Those of every species.
    pub columns: &'a [Vec<Column>],
    pub species: usize,
    /// The species that `target.` is of.
    pub prey: usize,
    /// For a field, the side of its cells.
    pub cell: Option<f64>,
}

pub struct Graph<'a> {
    owner: Owner<'a>,
    pub nodes: Vec<(Node, Facts)>,
    ids: BTreeMap<Node, NodeId>,
    pub sensors: Vec<Sensor>,
    pub neighborhoods: Vec<(Target, Radius)>,
    /// For each, its index in each species that has it.
    pub neighbor_columns: Vec<Vec<Option<usize>>>,
}

fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}

impl<'a> Graph<'a> {
    pub fn new(owner: Owner<'a>) -> Self {
        let (nodes, sensors, neighborhoods, neighbor_columns) = Default::default();
        Self { owner, nodes, ids: BTreeMap::new(), sensors, neighborhoods, neighbor_columns }
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize].0
    }

    pub fn facts(&self, id: NodeId) -> Facts {
        self.nodes[id as usize].1
    }

    pub fn known(&self, id: NodeId) -> Option<f32> {
        if let Node::Constant(bits) = self.node(id) { Some(f32::from_bits(bits)) } else { None }
    }

    fn add(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let facts = match node {
            Node::Constant(bits) => Facts { is_finite: f32::from_bits(bits).is_finite(), ..Facts::default() },
            Node::Sensor(index) => Facts { is_lazy: self.sensors[index as usize].is_lazy(), ..Facts::default() },
            Node::Neighbor(_) => Facts { per_neighbor: true, is_finite: true, is_lazy: false },
            Node::Finite(_) => Facts { per_neighbor: true, ..Facts::default() },
            Node::Apply(operation, arguments) => {
                use Operation::{Abs, And, Compare, Cos, Max, Min, Negate, Not, Or, Sin};
                let facts = arguments.map(|argument| self.facts(argument));
                let keeps_finite = matches!(operation, Negate | Abs | Sin | Cos | Min | Max);
                Facts {
                    per_neighbor: facts.iter().any(|facts| facts.per_neighbor),
                    is_finite: matches!(operation, Compare(_) | And | Or | Not)
                        || keeps_finite && facts.iter().all(|facts| facts.is_finite),
                    is_lazy: facts.iter().any(|facts| facts.is_lazy),
                }
            }
            Node::Cell { point, .. } => {
                let [x, y] = point.map(|part| self.facts(part));
                Facts {
                    per_neighbor: x.per_neighbor || y.per_neighbor,
                    is_finite: false,
                    is_lazy: x.is_lazy || y.is_lazy,
                }
            }
            Node::Draw(_) | Node::Pass(_) | Node::Fold { .. } => Facts::default(),
        };
        self.nodes.push((node, facts));
        self.ids.insert(node, self.nodes.len() as u32 - 1);
        self.nodes.len() as u32 - 1
    }

    fn sensor(&mut self, sensor: Sensor) -> NodeId {
        let index = index_in(&mut self.sensors, sensor);
        self.add(Node::Sensor(index))
    }

    fn neighbor(&mut self, input: NeighborInput) -> NodeId {
        self.add(Node::Neighbor(input))
    }

    /// What a boid of a species senses. `wrap` says whose it is.
    fn sensed(&mut self, sensor: &language::Sensor, species: usize, wrap: fn(Sensor) -> Sensor) -> Value<NodeId> {
        use language::Sensor as Written;
        let columns = self.owner.columns.get(species).map_or(&[][..], Vec::as_slice);
        let mut vector = |part: &dyn Fn(usize) -> Sensor| [0, 1].map(|axis| self.sensor(wrap(part(axis))));
        let number = match sensor {
            Written::Position => return Value::Vector(vector(&Sensor::Position)),
            Written::Velocity => return Value::Vector(vector(&Sensor::Velocity)),
            Written::FromCenter => return Value::Vector(vector(&Sensor::FromCenter)),
            Written::Offset(subject) => return Value::Vector(vector(&|axis| Sensor::Offset(target(subject), axis))),
            Written::Heading => {
                let velocity = vector(&Sensor::Velocity);
                return Value::Vector(self.unit(velocity));
            }
            Written::Distance(subject) => Some(Sensor::Distance(target(subject), f32::INFINITY)),
            Written::Sees(subject) => Some(Sensor::Sees(target(subject))),
            Written::Within(subject, written) => Some(Sensor::Within(target(subject), radius(*written))),
            Written::Neighbors => Some(Sensor::Neighbors),
            Written::Energy => Some(Sensor::Energy),
            Written::Speed => Some(Sensor::Speed),
            Written::CollisionAhead => Some(Sensor::Threat { obstacles: false }),
            Written::ObstacleAhead => Some(Sensor::Threat { obstacles: true }),
            Written::Tick => Some(Sensor::Tick),
            Written::X => Some(Sensor::Position(0)),
            Written::Y => Some(Sensor::Position(1)),
            Written::OnGrass => Some(Sensor::OnGrass),
            Written::Id => Some(Sensor::Id),
            Written::Sight => Some(Sensor::Sight),
            Written::MaxSpeed => Some(Sensor::MaxSpeed),
            Written::MaxForce => Some(Sensor::MaxForce),
            Written::Age => columns.iter().position(|column| *column == Column::Age).map(Sensor::Column),
            Written::Resting => columns.iter().position(|column| *column == Column::Rest).map(Sensor::Resting),
            Written::Property(name) => columns.iter().position(|it| it.property() == Some(name)).map(Sensor::Column),
        };
        Value::Number(match number {
            Some(sensor) => self.sensor(wrap(sensor)),
            None => self.constant(0.0),
        })
    }

    fn of_neighbor(&mut self, written: &Neighbor) -> Value<NodeId> {
        let offset = [0, 1].map(|axis| self.neighbor(NeighborInput::Offset(axis)));
        let velocity = [0, 1].map(|axis| self.neighbor(NeighborInput::Velocity(axis)));
        let square = self.neighbor(NeighborInput::Square);
        let mut column = |is_it: &dyn Fn(&Column) -> bool| {
            let indexes = self.owner.columns.iter().map(|columns| columns.iter().position(is_it)).collect();
            let index = index_in(&mut self.neighbor_columns, indexes);
            self.neighbor(NeighborInput::Column(index))
        };
        Value::Number(match written {
            Neighbor::Age => column(&|column| *column == Column::Age),
            Neighbor::Property(name) => column(&|column| column.property() == Some(name)),
            Neighbor::Teammate => {
                let theirs = column(&|column| *column == Column::Owner);
                let own = self.owner.columns[self.owner.species].iter().position(|column| *column == Column::Owner);
                let own = match own {
                    Some(column) => self.sensor(Sensor::Column(column)),
                    None => self.constant(0.0),
                };
                self.binary(Operation::Compare(Comparison::Equal), theirs, own)
            }
            Neighbor::Offset => return Value::Vector(offset),
            Neighbor::Velocity => return Value::Vector(velocity),
            Neighbor::Heading => return Value::Vector(self.unit(velocity)),
            Neighbor::Direction => {
                // Dividing by more than 0 leaves the zero offset at zero.
                let distance = self.unary(Operation::Sqrt, square);
                let distance = self.with_constant(Operation::Add, distance, 1e-30);
                return Value::Vector(offset.map(|part| self.binary(Operation::Divide, part, distance)));
            }
            Neighbor::Distance => self.unary(Operation::Sqrt, square),
            Neighbor::Speed => self.binary(Operation::Length, velocity[0], velocity[1]),
            Neighbor::Id => self.neighbor(NeighborInput::Id),
            Neighbor::Energy => self.neighbor(NeighborInput::Energy),
            Neighbor::Seen => self.is_in_view(offset, square),
        })
    }

    /// The test of [`Block::view`](crate::steer::Block::view).
    fn is_in_view(&mut self, offset: [NodeId; 2], square: NodeId) -> NodeId {
        let written = self.owner.scenario.species.values().nth(self.owner.species);
        let cone = written.map_or(Cone::ALL_ROUND, |species| Cone::new(species.view_angle));
        if cone == Cone::ALL_ROUND {
            return self.constant(1.0);
        }
        let [vx, vy] = [0, 1].map(|axis| self.sensor(Sensor::Velocity(axis)));
        let is_moving = self.binary(Operation::InverseLength, vx, vy);
        let edges = [cone, Cone::ALL_ROUND].map(|cone| self.constant(cone.0.into()));
        let edge = self.apply(Operation::Select, [is_moving, edges[0], edges[1]]);
        let heading = self.unit([vx, vy]);
        let along = self.products(Operation::Add, heading, offset);
        let size = self.unary(Operation::Abs, along);
        let sides = [(along, size), (edge, square)].map(|(a, b)| self.binary(Operation::Multiply, a, b));
        self.binary(Operation::Compare(Comparison::GreaterOrEqual), sides[0], sides[1])
    }

    /// The same multiplications as a power takes whose exponent is not known.
    fn whole_power(&mut self, base: NodeId, exponent: f32) -> NodeId {
        let (mut result, mut square, mut bits) = (None, base, exponent.abs() as u32);
        loop {
            if bits & 1 == 1 {
                result = Some(result.map_or(square, |result| self.binary(Operation::Multiply, result, square)));
            }
            bits >>= 1;
            match result {
                Some(result) if bits == 0 && exponent > 0.0 => return result,
                Some(result) if bits == 0 => {
                    let one = self.constant(1.0);
                    return self.binary(Operation::Divide, one, result);
                }
                _ => square = self.binary(Operation::Multiply, square, square),
            }
        }
    }

    /// A distance that is only compared with a known number need not be found beyond that.
    fn as_far_as(&mut self, side: NodeId, other: NodeId) -> NodeId {
        match (self.node(side), self.known(other).filter(|limit| !limit.is_nan())) {
            (Node::Sensor(index), Some(limit)) => match self.sensors[index as usize] {
                Sensor::Distance(target, _) => self.sensor(Sensor::Distance(target, limit)),
                _ => side,
            },
            _ => side,
        }
    }

    /// What a node is the negative of, if it is that for each neighbor.
    fn negated(&self, id: NodeId) -> Option<NodeId> {
        match self.node(id) {
            Node::Apply(Operation::Negate, [inner, ..]) if self.facts(id).per_neighbor => Some(inner),
            _ => None,
        }
    }

    /// A product or a quotient with no minus to take for each neighbor, or with that last, where a sum can take it over.
    fn without_minus(&mut self, operation: Operation, sides: [NodeId; 2]) -> Option<NodeId> {
        let side = sides.iter().position(|&side| self.negated(side).is_some())?;
        let mut plain = sides;
        plain[side] = self.negated(sides[side])?;
        if self.facts(sides[1 - side]).per_neighbor {
            let result = self.binary(operation, plain[0], plain[1]);
            return Some(self.unary(Operation::Negate, result));
        }
        plain[1 - side] = self.unary(Operation::Negate, sides[1 - side]);
        Some(self.binary(operation, plain[0], plain[1]))
    }

    fn sum(&mut self, pass: NodeId, gate: NodeId, term: NodeId) -> NodeId {
        let Some(inner) = self.negated(term) else { return self.add(Node::Fold { pass, fold: Fold::Sum, gate, term }) };
        let (zero, sum) = (self.constant(0.0), self.sum(pass, gate, inner));
        self.binary(Operation::Subtract, zero, sum)
    }
}

impl Interpreter for Graph<'_> {
    type Number = NodeId;

    fn constant(&mut self, number: f64) -> NodeId {
        self.add(Node::Constant((if number.is_nan() { f32::NAN } else { number as f32 }).to_bits()))
    }

    /// Each shortcut here gives the bits of the long way, apart from the square of a distance, which is not rounded twice.
    fn apply(&mut self, operation: Operation, arguments @ [a, b, _]: [NodeId; 3]) -> NodeId {
        if let [Some(a), Some(b), Some(c)] = arguments.map(|argument| self.known(argument)) {
            return self.constant(apply_once(operation, [a, b, c]).into());
        }
        match (operation, self.node(a), self.known(b)) {
            (Operation::Power, _, Some(n)) if n.fract() == 0.0 && (1.0..=WRITTEN_OUT).contains(&n.abs()) => {
                self.whole_power(a, n)
            }
            (Operation::Multiply, Node::Apply(Operation::Sqrt, [square, ..]), _)
                if a == b && self.node(square) == Node::Neighbor(NeighborInput::Square) =>
            {
                square
            }
            (Operation::Multiply | Operation::Divide, _, Some(1.0)) => a,
            (Operation::Negate, Node::Apply(Operation::Negate, [inner, ..]), _) => inner,
            (Operation::Multiply | Operation::Divide, ..) => {
                self.without_minus(operation, [a, b]).unwrap_or_else(|| self.add(Node::Apply(operation, arguments)))
            }
            (Operation::Compare(_), ..) => {
                let [a, b] = [self.as_far_as(a, b), self.as_far_as(b, a)];
                self.add(Node::Apply(operation, [a, b, b]))
            }
            _ => self.add(Node::Apply(operation, arguments)),
        }
    }

    fn read(&mut self, symbol: &Symbol) -> Value<NodeId> {
        Value::Number(match symbol {
            Symbol::Own(sensor) => return self.sensed(sensor, self.owner.species, |sensor| sensor),
            Symbol::Target(sensor) => return self.sensed(sensor, self.owner.prey, |it| Sensor::OfTarget(it.into())),
            Symbol::Other(neighbor) => return self.of_neighbor(neighbor),
            Symbol::Draw(draw) if draw.per_neighbor => self.neighbor(NeighborInput::Draw(draw.place)),
            Symbol::Draw(draw) => self.add(Node::Draw(draw.place)),
            Symbol::Seed => self.sensor(Sensor::Seed),
            Symbol::Parameter(..) | Symbol::Constant(_) | Symbol::Player(_) | Symbol::Metric { .. } => {
                self.constant(symbol.constant().unwrap_or(0.0))
            }
        })
    }

    fn cell(&mut self, field: usize, point: [NodeId; 2], step: [i8; 2]) -> NodeId {
        let cell = self.owner.scenario.fields.values().nth(field).and_then(|field| field.cell);
        let is_own_cell = cell.is_some()
            && cell == self.owner.cell
            && step == [0; 2]
            && point == [0, 1].map(|axis| self.sensor(Sensor::Position(axis)));
        if is_own_cell {
            self.sensor(Sensor::Column(field))
        } else {
            self.add(Node::Cell { field: field as u8, point, step })
        }
    }

    fn total(&mut self, total: &Total<Symbol>) -> Value<NodeId> {
        let Some((species, written)) = total.neighbors() else { return Value::Number(self.constant(0.0)) };
        let neighborhood = (target(&Subject::Boids(species.into())), radius(written));
        let neighborhood = index_in(&mut self.neighborhoods, neighborhood);
        let pass = self.add(Node::Pass(neighborhood));
        let mut gate = self.neighbor(NeighborInput::Square);
        if let Some(condition) = &total.condition {
            let (condition, never) = (condition.interpret(self).number(), self.constant(f64::INFINITY));
            gate = self.apply(Operation::Select, [condition, gate, never]);
        }
        let term = total.term.interpret(self);
        if !term.parts().iter().all(|&part| self.facts(part).is_finite) {
            let [x, y] = term.vector().map(|part| self.negated(part).unwrap_or(part));
            gate = self.add(Node::Finite([gate, x, y]));
        }
        let fold = |graph: &mut Self, fold, term| graph.add(Node::Fold { pass, fold, gate, term });
        term.map(|term| match total.reduction {
            Reduction::Sum | Reduction::StandardDeviation => self.sum(pass, gate, term),
            Reduction::Nearest => fold(self, Fold::Nearest, term),
            Reduction::Mean => {
                let (sum, count) = (self.sum(pass, gate, term), fold(self, Fold::Count, gate));
                let count = self.with_constant(Operation::Max, count, 1.0);
                self.binary(Operation::Divide, sum, count)
            }
            Reduction::Least | Reduction::Most => {
                let signed = |graph: &mut Self, value| match total.reduction {
                    Reduction::Most => graph.unary(Operation::Negate, value),
                    _ => value,
                };
                let term = signed(self, term);
                let least = fold(self, Fold::Least, term);
                let (extreme, count, zero) = (signed(self, least), fold(self, Fold::Count, gate), self.constant(0.0));
                self.apply(Operation::Select, [count, extreme, zero])
            }
        })
    }
}

pub fn target(subject: &Subject) -> Target {
    match subject {
        Subject::Food => Target::Food,
        Subject::Grass => Target::Grass,
        Subject::Goal => Target::Goal,
        Subject::Boids(species) => Target::Boids(species.iter().fold(0, |bits, at| bits | 1 << at)),
    }
}

fn radius(written: language::Radius) -> Radius {
    match written {
        language::Radius::Fixed(radius) => Radius::Fixed(radius.clamp(0.0, limits::MAGNITUDE) as f32),
        language::Radius::Sight => Radius::Sight,
    }
}
