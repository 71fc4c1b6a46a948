//! A graph of expressions, laid out as flat code for a machine with registers.
//!
//! A register holds a vector, with a boid in each lane. Each node has the register of its own id. After those come the
//! batches: rows of [`BATCH`] registers, which hold one node of a total for that many neighbors, and which are used
//! again once a value is no longer needed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use flockd_scenario::language::{self, Comparison, NodeKind, Operation, Symbol};

use super::graph::{Fold, Graph, NeighborInput, Node, NodeId};
use super::{Radius, Sensor, Target};
use crate::math::operations::effort;

/// The neighbors that each step of a total is run over before the next. Such rows stay in the fastest cache.
pub const BATCH: usize = 32;
/// The most sums that one loop adds up.
const SUMS_AT_ONCE: usize = 4;
/// What every pass has in its first batches.
const GEOMETRY: [NeighborInput; 3] = [NeighborInput::Offset(0), NeighborInput::Offset(1), NeighborInput::Square];

/// Expressions that are worked out on the same state, and share all that they have in common.
#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub constants: Vec<(NodeId, f32)>,
    pub sensors: Vec<Sensor>,
    pub passes: Vec<TotalPass>,
    /// For each, its index in each species that has it.
    pub neighbor_columns: Vec<Vec<Option<usize>>>,
    pub nodes: usize,
    pub registers: usize,
    /// About the work for one boid apart from its neighbors, in additions.
    pub effort: f32,
}

/// One number that a program gives.
#[derive(Clone)]
pub struct Root {
    /// The steps that lead to it.
    pub steps: Range<usize>,
    pub register: usize,
    /// Its value, if that is the same for every boid.
    pub known: Option<f32>,
    /// The column that it is, if it is no more than that.
    pub column: Option<usize>,
}

/// An expression that is worked out on a state of its own.
pub struct Expression {
    pub program: Program,
    pub root: Root,
}

/// The parts of `and` and `or` are kept apart, so that each is tried only for the boids that it can still decide.
pub enum Condition {
    Test(Root),
    /// One of the program's `sensors` against a known number. Most tests are such, and need no registers.
    Against {
        sensor: usize,
        comparison: Comparison,
        bound: f32,
    },
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub node: Node,
    pub id: NodeId,
    /// The lanes that it gives a value for, besides those that are asked for: all, or none.
    pub free_lanes: u16,
}

/// All totals with the same X and R.
pub struct TotalPass {
    pub among: Target,
    pub radius: Radius,
    /// The steps for what its terms read of the boid itself.
    pub inputs: Range<usize>,
    /// The first register of its batches, which begin with the offset's x and y, and the squared distance.
    pub batches: usize,
    /// What it reads of each neighbor besides its id and position.
    pub columns: Vec<NeighborInput>,
    /// The registers that its terms read, each with the batch that it is copied all over.
    pub spread: Vec<(u32, u32)>,
    pub steps: Vec<BatchStep>,
    /// The registers of its folds, each with what it starts from.
    pub accumulators: Vec<(u32, f32)>,
    /// About the work for one neighbor, in additions.
    pub effort: f32,
    /// The same folds, if they can do without the steps.
    pub plain: Option<PlainSums>,
}

/// The registers of folds that only count the neighbors, and add up their offsets and up to two columns. One that is not
/// wanted is a spare one.
pub struct PlainSums {
    pub count: u32,
    pub offsets: [u32; 2],
    pub columns: Vec<(NeighborInput, u32)>,
}

/// A step of a total, which is run over a batch of neighbors. It names a batch by its first register.
pub enum BatchStep {
    Apply {
        operation: Operation,
        result: u32,
        arguments: [u32; 3],
    },
    Finite {
        result: u32,
        arguments: [u32; 3],
    },
    Cell {
        field: u8,
        step: [i8; 2],
        result: u32,
        arguments: [u32; 3],
    },
    /// One of the pass's `columns`.
    Load {
        column: usize,
        result: u32,
    },
    Id {
        result: u32,
    },
    Draw {
        place: u32,
        result: u32,
    },
    /// Each term has the register of its sum.
    Sums {
        gate: u32,
        terms: Vec<(u32, u32)>,
        count: u32,
    },
    Least {
        gate: u32,
        term: u32,
        result: u32,
    },
    /// The two registers from `best` on have the squared distance and the id of the nearest so far.
    Nearest {
        gate: u32,
        term: u32,
        result: u32,
        best: u32,
    },
}

impl Program {
    /// Whether it looks at other things.
    pub fn searches(&self) -> bool {
        !self.passes.is_empty() || self.sensors.iter().any(Sensor::searches)
    }

    /// A bit for the species `own`, whose program it is, and for each that it looks at.
    pub fn species_searched(&self, own: usize) -> u32 {
        let of_sensors = self.sensors.iter().filter_map(|sensor| match *sensor {
            Sensor::Distance(target, _)
            | Sensor::Offset(target, _)
            | Sensor::Sees(target)
            | Sensor::Within(target, _) => Some(target),
            _ => None,
        });
        let targets = of_sensors.chain(self.passes.iter().map(|pass| pass.among));
        targets.fold(1 << own, |bits, target| if let Target::Boids(more) = target { bits | more } else { bits })
    }

    /// The sensors that some step reads, each once.
    pub fn sensors_in_use(&self) -> impl Iterator<Item = &Sensor> {
        let read =
            self.steps.iter().filter_map(|step| if let Node::Sensor(index) = step.node { Some(index) } else { None });
        BTreeSet::from_iter(read).into_iter().map(|index| &self.sensors[index as usize])
    }

    pub fn reads_energy_of_neighbors(&self) -> bool {
        self.passes.iter().any(|pass| pass.columns.contains(&NeighborInput::Energy))
    }
}

/// A program that expressions are still being added to.
pub struct ProgramBuilder<'a> {
    pub graph: Graph<'a>,
    steps: Vec<Step>,
}

/// These nodes and all that they need, in an order in which they can be run.
fn closure(mut open: Vec<NodeId>, needs: impl Fn(NodeId) -> Vec<NodeId>) -> BTreeSet<NodeId> {
    let mut all = BTreeSet::new();
    while let Some(id) = open.pop() {
        if all.insert(id) {
            open.extend(needs(id));
        }
    }
    all
}

impl<'a> ProgramBuilder<'a> {
    pub fn new(graph: Graph<'a>) -> Self {
        Self { graph, steps: Vec::new() }
    }

    /// An expression that is a number.
    pub fn number(&mut self, expression: &language::Node<Symbol>) -> Root {
        let id = self.value(expression).number();
        self.root(id)
    }

    /// An expression's one number, or the two of a vector.
    pub fn value(&mut self, expression: &language::Node<Symbol>) -> language::Value<NodeId> {
        expression.interpret(&mut self.graph)
    }

    pub fn condition(&mut self, expression: &language::Node<Symbol>) -> Condition {
        let mut each = |parts: &[_]| parts.iter().map(|part| self.condition(part)).collect();
        match &expression.kind {
            NodeKind::All(parts) => Condition::All(each(parts)),
            NodeKind::Any(parts) => Condition::Any(each(parts)),
            NodeKind::Not(inner) => Condition::Not(self.condition(inner).into()),
            NodeKind::Definition(_, inner) => self.condition(inner),
            _ => {
                let root = self.number(expression);
                self.against(root.register as NodeId).unwrap_or(Condition::Test(root))
            }
        }
    }

    fn against(&self, test: NodeId) -> Option<Condition> {
        let (side, comparison, bound) = match self.graph.node(test) {
            Node::Apply(Operation::Compare(comparison), [left, right, _]) => {
                (left, comparison, self.graph.known(right)?)
            }
            _ => (test, Comparison::NotEqual, 0.0),
        };
        let Node::Sensor(sensor) = self.graph.node(side) else { return None };
        Some(Condition::Against { sensor: sensor as usize, comparison, bound })
    }

    pub fn root(&mut self, id: NodeId) -> Root {
        let [root] = self.roots([id]);
        root
    }

    /// Numbers that are always wanted together. The steps of each lead to all of them.
    pub fn roots<const N: usize>(&mut self, ids: [NodeId; N]) -> [Root; N] {
        let steps = self.schedule(ids.into());
        let column = |id| match self.graph.node(id) {
            Node::Sensor(index) if let Sensor::Column(column) = self.graph.sensors[index as usize] => Some(column),
            _ => None,
        };
        ids.map(|id| Root {
            steps: steps.clone(),
            register: id as usize,
            known: self.graph.known(id),
            column: column(id),
        })
    }

    fn schedule(&mut self, wanted: Vec<NodeId>) -> Range<usize> {
        let graph = &self.graph;
        let needed = closure(wanted, |id| match graph.node(id) {
            Node::Apply(_, arguments) => arguments.into(),
            Node::Cell { point, .. } => point.into(),
            Node::Fold { pass, .. } => vec![pass],
            _ => Vec::new(),
        });
        let first = self.steps.len();
        self.steps.extend(needed.into_iter().filter_map(|id| {
            let (node, free_lanes) = (graph.node(id), if graph.facts(id).is_lazy { 0 } else { u16::MAX });
            (!matches!(node, Node::Constant(_) | Node::Fold { .. })).then_some(Step { node, id, free_lanes })
        }));
        first..self.steps.len()
    }

    pub fn finish(mut self) -> Program {
        let nodes = self.graph.nodes.len();
        let passes = Vec::from_iter((0..self.graph.neighborhoods.len()).map(|index| self.pass(index)));
        let registers = passes.iter().map(|(_, registers)| *registers).max().unwrap_or(nodes);
        let Self { graph, steps } = self;
        let distinct = BTreeMap::from_iter(steps.iter().map(|step| (step.id, step.node)));
        let effort = distinct.values().copied().map(effort_of).sum();
        Program {
            constants: (0..nodes as u32).filter_map(|id| Some((id, graph.known(id)?))).collect(),
            passes: passes.into_iter().map(|(pass, _)| pass).collect(),
            sensors: graph.sensors,
            neighbor_columns: graph.neighbor_columns,
            steps,
            nodes,
            registers,
            effort,
        }
    }

    /// The pass over one of the graph's neighborhoods, and the registers that it takes in all.
    fn pass(&mut self, neighborhood: usize) -> (TotalPass, usize) {
        let graph = &self.graph;
        let nodes = graph.nodes.len() as u32;
        let folds = Vec::from_iter((0..nodes).filter_map(|id| match graph.node(id) {
            Node::Fold { pass, fold, gate, term } if graph.node(pass) == Node::Pass(neighborhood as u32) => {
                Some((id, fold, gate, term))
            }
            _ => None,
        }));
        let arguments_of = |id| match graph.node(id) {
            Node::Apply(_, arguments) | Node::Finite(arguments) if graph.facts(id).per_neighbor => arguments.into(),
            Node::Cell { point: [x, y], .. } if graph.facts(id).per_neighbor => vec![x, y, y],
            _ => Vec::new(),
        };
        let ends = Vec::from_iter(folds.iter().flat_map(|&(.., gate, term)| [gate, term]));
        let (each, own): (Vec<_>, Vec<_>) =
            closure(ends.clone(), arguments_of).into_iter().partition(|&id| graph.facts(id).per_neighbor);
        let mut last_use =
            BTreeMap::from_iter(each.iter().flat_map(|&id| arguments_of(id).into_iter().map(move |it| (it, id))));
        last_use.extend(ends.iter().map(|&id| (id, NodeId::MAX)));

        // One spare register takes the counts that nothing reads, and each `nearest` has two.
        let spare = nodes;
        let batches = spare + 1 + 2 * folds.len() as u32;
        let mut rows = BatchAllocator { next: batches + (GEOMETRY.len() * BATCH) as u32, ..BatchAllocator::default() };
        let spread = Vec::from_iter(own.iter().map(|&id| (id, rows.take(id))));
        last_use.extend(own.iter().map(|&id| (id, NodeId::MAX)));
        let (mut steps, mut columns, mut work) = (Vec::new(), Vec::new(), 4.0 + folds.len() as f32);
        for id in each {
            let node = graph.node(id);
            if let Some(nth) = GEOMETRY.iter().position(|input| node == Node::Neighbor(*input)) {
                rows.held.insert(id, batches + (nth * BATCH) as u32);
                continue;
            }
            let arguments = arguments_of(id);
            let operands = Vec::from_iter(arguments.iter().map(|&argument| rows.held[&argument]));
            arguments.iter().filter(|argument| last_use[argument] == id).for_each(|argument| rows.release(*argument));
            let result = rows.take(id);
            let arguments = || [operands[0], operands[1], operands[2]];
            work += effort_of(node);
            steps.push(match node {
                Node::Apply(operation, _) => BatchStep::Apply { operation, result, arguments: arguments() },
                Node::Cell { field, step, .. } => BatchStep::Cell { field, step, result, arguments: arguments() },
                Node::Neighbor(NeighborInput::Id) => BatchStep::Id { result },
                Node::Neighbor(NeighborInput::Draw(place)) => BatchStep::Draw { place, result },
                Node::Neighbor(input) => {
                    columns.push(input);
                    BatchStep::Load { column: columns.len() - 1, result }
                }
                _ => BatchStep::Finite { result, arguments: arguments() },
            });
        }

        let mut accumulators = vec![(spare, 0.0)];
        for gate in BTreeSet::from_iter(folds.iter().map(|&(_, _, gate, _)| gate)) {
            let of_kind = |kind| folds.iter().filter(move |it| it.1 == kind && it.2 == gate);
            let terms = Vec::from_iter(of_kind(Fold::Sum).map(|&(id, .., term)| (rows.held[&term], id)));
            let mut count = of_kind(Fold::Count).map(|&(id, ..)| id).next();
            let groups = terms.chunks(SUMS_AT_ONCE).chain((terms.is_empty() && count.is_some()).then_some(&[][..]));
            for terms in groups {
                let count = count.take().unwrap_or(spare);
                steps.push(BatchStep::Sums { gate: rows.held[&gate], terms: terms.into(), count });
            }
        }
        for (nth, &(result, fold, gate, term)) in folds.iter().enumerate() {
            let (gate, term, best) = (rows.held[&gate], rows.held[&term], spare + 1 + 2 * nth as u32);
            accumulators.push((result, if fold == Fold::Least { f32::INFINITY } else { 0.0 }));
            match fold {
                Fold::Least => steps.push(BatchStep::Least { gate, term, result }),
                Fold::Nearest => {
                    accumulators.push((best, f32::INFINITY));
                    steps.push(BatchStep::Nearest { gate, term, result, best });
                }
                Fold::Count | Fold::Sum => {}
            }
        }
        let plain = plain_sums(graph, &folds, spare);
        let (among, radius) = graph.neighborhoods[neighborhood];
        let (inputs, batches) = (self.schedule(own), batches as usize);
        (
            TotalPass { among, radius, inputs, batches, columns, spread, steps, accumulators, effort: work, plain },
            rows.next as usize,
        )
    }
}

/// About the work of a node, where that of an addition is 1.
fn effort_of(node: Node) -> f32 {
    match node {
        Node::Apply(operation, _) => effort(operation),
        Node::Neighbor(NeighborInput::Draw(_)) => effort(Operation::Hash),
        Node::Cell { .. } => 25.0,
        _ => 1.0,
    }
}

/// Each of the `folds` is its register, its kind, its gate and its term.
fn plain_sums(graph: &Graph, folds: &[(NodeId, Fold, NodeId, NodeId)], spare: u32) -> Option<PlainSums> {
    use NeighborInput::{Column, Energy, Offset, Square, Velocity};
    let mut sums = PlainSums { count: spare, offsets: [spare; 2], columns: Vec::new() };
    for &(register, fold, gate, term) in folds {
        match (fold, graph.node(term)) {
            _ if graph.node(gate) != Node::Neighbor(Square) => return None,
            (Fold::Count, _) => sums.count = register,
            (Fold::Sum, Node::Neighbor(Offset(axis))) => sums.offsets[usize::from(axis)] = register,
            (Fold::Sum, Node::Neighbor(input @ (Velocity(_) | Energy | Column(_)))) => {
                sums.columns.push((input, register))
            }
            _ => return None,
        }
    }
    (sums.columns.len() <= 2).then_some(sums)
}

/// Hands out batches of registers, by a linear scan.
#[derive(Default)]
struct BatchAllocator {
    held: BTreeMap<NodeId, u32>,
    free: Vec<u32>,
    next: u32,
}

impl BatchAllocator {
    fn take(&mut self, id: NodeId) -> u32 {
        let first = self.free.pop().unwrap_or_else(|| {
            self.next += BATCH as u32;
            self.next - BATCH as u32
        });
        self.held.insert(id, first);
        first
    }

    fn release(&mut self, id: NodeId) {
        self.free.extend(self.held.remove(&id));
    }
}
