//! An expression as a tree.

use std::ops::Range;

use super::{FieldReading, FieldSource, Function, Reduction};

/// A part of an expression, with leaves of the type `L`.
#[derive(Clone, Debug, PartialEq)]
pub struct Node<L> {
    /// What it is.
    pub kind: NodeKind<L>,
    /// Its bytes in the text.
    pub span: Range<usize>,
}

/// What a part of an expression is. Parts in a row share one node, so only nesting makes a tree deep.
#[derive(Clone, Debug, PartialEq)]
pub enum NodeKind<L> {
    /// A number as written.
    Number(f64),
    /// A name, such as that of a parameter or a sensor.
    Leaf(L),
    /// A function and its arguments.
    Call(Function, Vec<Node<L>>),
    /// A first value, and what is done to it from left to right.
    Chain(Box<Node<L>>, Vec<(Operator, Node<L>)>),
    /// Two values held against each other.
    Compare(Comparison, Box<[Node<L>; 2]>),
    /// The opposite.
    Not(Box<Node<L>>),
    /// Parts joined by `and`.
    All(Vec<Node<L>>),
    /// Parts joined by `or`.
    Any(Vec<Node<L>>),
    /// One value made of one for each of many boids.
    Total(Box<Total<L>>),
    /// The value or the gradient of a field.
    Field(Box<FieldReading<L>>),
    /// The name of a definition, and what it stands for. The spans in that are of the definition's text.
    Definition(String, Box<Node<L>>),
}

/// Such as `sum(X, R, e)`, or `mean(e)` in a metric.
#[derive(Clone, Debug, PartialEq)]
pub struct Total<L> {
    /// How it makes one value of many.
    pub reduction: Reduction,
    /// Its X and R, as the leaf `neighbors(X, R)`. None for one over a whole species.
    pub among: Option<Node<L>>,
    /// What is worked out for each.
    pub term: Node<L>,
    /// What a neighbor must meet.
    pub condition: Option<Node<L>>,
}

/// What stands between the parts of a chain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How one number must stand to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

impl Comparison {
    /// Whether it holds. With an undefined value none does.
    pub fn holds(self, left: f64, right: f64) -> bool {
        left.partial_cmp(&right).is_some_and(|order| match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
        })
    }

    /// How it is written.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        }
    }

    /// The same comparison, for its two sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }
}

impl<L> Node<L> {
    /// The nodes right under it, from left to right.
    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            NodeKind::Number(_) | NodeKind::Leaf(_) => Vec::new(),
            NodeKind::Not(inner) | NodeKind::Definition(_, inner) => vec![inner],
            NodeKind::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, part)| part)).collect(),
            NodeKind::Compare(_, sides) => sides.iter().collect(),
            NodeKind::Call(_, parts) | NodeKind::All(parts) | NodeKind::Any(parts) => parts.iter().collect(),
            NodeKind::Total(total) => total.among.iter().chain([&total.term]).chain(&total.condition).collect(),
            NodeKind::Field(reading) => {
                let formula = if let FieldSource::Formula { tree, .. } = &reading.source { Some(tree) } else { None };
                reading.offset.iter().chain(formula).collect()
            }
        }
    }

    /// This node and all under it, from left to right.
    pub fn nodes(&self) -> Vec<&Self> {
        let (mut all, mut open) = (Vec::new(), vec![self]);
        while let Some(node) = open.pop() {
            all.push(node);
            open.extend(node.parts().into_iter().rev());
        }
        all
    }

    /// What it is, if it is a leaf.
    pub fn leaf(&self) -> Option<&L> {
        if let NodeKind::Leaf(leaf) = &self.kind { Some(leaf) } else { None }
    }

    /// Every leaf, from left to right.
    pub fn leaves(&self) -> impl Iterator<Item = &L> {
        self.nodes().into_iter().filter_map(Self::leaf)
    }

    /// What its `not`, `and` and `or` join, from left to right, each with whether it stands under a `not`.
    pub fn tests(&self) -> Vec<(&Self, bool)> {
        match &self.kind {
            NodeKind::Not(inner) => inner.tests().into_iter().map(|(test, is_negated)| (test, !is_negated)).collect(),
            NodeKind::All(parts) | NodeKind::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
            _ => vec![(self, false)],
        }
    }
}
