//! A field, compiled for the tick.

use flockd_scenario as written;
use flockd_scenario::Scenario;
use flockd_scenario::language::{self, Operation, Symbol};

use super::Sensor;
use super::graph::{Graph, Node, Owner};
use super::program::{Expression, ProgramBuilder};
use crate::math::lattice::Lattice;
use crate::math::space::Space;

pub struct Field {
    pub name: String,
    /// None for one with a formula.
    pub lattice: Option<Lattice>,
    pub range: [f32; 2],
    pub diffuse: Option<language::Node<Symbol>>,
    pub next: Option<Expression>,
    /// The number that its `next` multiplies it by, if that is all that it does.
    pub fading: Option<f32>,
    /// Whether a `next` reads it, other than its own in the very cell that is being worked out.
    pub is_shared: bool,
}

impl Field {
    /// Compiles every field of a scenario.
    pub fn all(scenario: &Scenario) -> Vec<Self> {
        let mut all = Vec::from_iter(scenario.fields.iter().map(|(name, field)| Self::new(scenario, name, field)));
        for own in 0..all.len() {
            let program = all[own].next.as_ref().map(|next| &next.program);
            let read = Vec::from_iter(
                program.iter().flat_map(|it| it.steps.iter().map(|step| (&it.sensors, step.node))).filter_map(
                    |(sensors, node)| match node {
                        Node::Cell { field, .. } => Some(field.into()),
                        Node::Sensor(index) if let Sensor::Column(field) = sensors[index as usize] => {
                            Some(field).filter(|&it| it != own)
                        }
                        _ => None,
                    },
                ),
            );
            read.into_iter().for_each(|field: usize| all[field].is_shared = true);
        }
        all
    }

    pub fn cells(&self) -> usize {
        self.lattice.map_or(0, |lattice| lattice.cells())
    }

    fn new(scenario: &Scenario, name: &str, field: &written::Field) -> Self {
        let space = Space::new(&scenario.world);
        let layout = field.layout(&scenario.world);
        let next = layout.and(field.next.as_ref()).map(|next| for_cells(scenario, name, "next", next));
        Self {
            name: name.into(),
            lattice: layout.map(|(cell, [columns, rows])| Lattice { cell: cell as f32, columns, rows, space }),
            range: field.domain().range.map(|end| end as f32 + 0.0),
            diffuse: layout.and(field.diffuse.as_ref()).map(|it| scenario.read_of_field(name, "diffuse", it).tree),
            fading: next.as_ref().zip(scenario.field_at(name)).and_then(|(next, own)| fading(next, own)),
            next,
            is_shared: false,
        }
    }
}

fn fading(Expression { program, root }: &Expression, own: usize) -> Option<f32> {
    let [read, product] = &program.steps[root.steps.clone()] else { return None };
    let (Node::Sensor(sensor), Node::Apply(Operation::Multiply, [a, b, _])) = (read.node, product.node) else {
        return None;
    };
    let factor = program.constants.iter().find(|(id, _)| [a, b].contains(id))?.1;
    (program.sensors[sensor as usize] == Sensor::Column(own)).then_some(factor)
}

/// The `expression` at `key` of a field, to be worked out at the centers of cells.
pub fn for_cells(scenario: &Scenario, name: &str, key: &str, expression: &written::Expression) -> Expression {
    let cell = scenario.fields[name].layout(&scenario.world).map(|(cell, _)| cell);
    let mut program = ProgramBuilder::new(Graph::new(Owner { scenario, columns: &[], species: 0, prey: 0, cell }));
    let root = program.number(&scenario.read_of_field(name, key, expression).tree);
    Expression { program: program.finish(), root }
}
