//! An expression as a tree.

use std::ops::Range;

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
    /// A parameter, trait or sensor.
    Leaf(L),
    /// A function of one value, or a leading minus.
    Call(Function, Box<Node<L>>),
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
}

/// What can be done to one number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Function {
    Negative,
    Abs,
    Sqrt,
}

/// What can be done to two numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Operator {
    /// The result. It is undefined if either side is.
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Min if left <= right || left.is_nan() => left,
            Self::Max if left >= right || left.is_nan() => left,
            Self::Min | Self::Max => right,
        }
    }
}

/// How one number must stand to another.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// The same tree with other leaves.
    pub fn map<M>(&self, leaf: &mut impl FnMut(&L) -> M) -> Node<M> {
        let kind = match &self.kind {
            NodeKind::Number(number) => NodeKind::Number(*number),
            NodeKind::Leaf(it) => NodeKind::Leaf(leaf(it)),
            NodeKind::Call(function, inner) => NodeKind::Call(*function, Box::new(inner.map(leaf))),
            NodeKind::Chain(first, rest) => {
                NodeKind::Chain(Box::new(first.map(leaf)), rest.iter().map(|(by, it)| (*by, it.map(leaf))).collect())
            }
            NodeKind::Compare(comparison, sides) => {
                NodeKind::Compare(*comparison, Box::new(sides.each_ref().map(|side| side.map(leaf))))
            }
            NodeKind::Not(inner) => NodeKind::Not(Box::new(inner.map(leaf))),
            NodeKind::All(parts) => NodeKind::All(parts.iter().map(|part| part.map(leaf)).collect()),
            NodeKind::Any(parts) => NodeKind::Any(parts.iter().map(|part| part.map(leaf)).collect()),
        };
        Node { kind, span: self.span.clone() }
    }

    /// This node and all under it, from left to right.
    pub fn nodes(&self) -> Vec<&Self> {
        let parts: Vec<&Self> = match &self.kind {
            NodeKind::Number(_) | NodeKind::Leaf(_) => Vec::new(),
            NodeKind::Call(_, inner) | NodeKind::Not(inner) => vec![inner],
            NodeKind::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, it)| it)).collect(),
            NodeKind::Compare(_, sides) => sides.iter().collect(),
            NodeKind::All(parts) | NodeKind::Any(parts) => parts.iter().collect(),
        };
        [self].into_iter().chain(parts.into_iter().flat_map(Self::nodes)).collect()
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
            NodeKind::Number(_)
            | NodeKind::Leaf(_)
            | NodeKind::Call(..)
            | NodeKind::Chain(..)
            | NodeKind::Compare(..) => vec![(self, false)],
        }
    }

    /// Its value, given that of each leaf. It is NaN where it is undefined.
    pub fn value(&self, leaf: &impl Fn(&L) -> f64) -> f64 {
        let holds = |part: &Self| part.value(leaf).abs() > 0.0;
        match &self.kind {
            NodeKind::Number(number) => *number,
            NodeKind::Leaf(it) => leaf(it),
            NodeKind::Call(Function::Negative, inner) => -inner.value(leaf),
            NodeKind::Call(Function::Abs, inner) => inner.value(leaf).abs(),
            NodeKind::Call(Function::Sqrt, inner) => inner.value(leaf).sqrt(),
            NodeKind::Chain(first, rest) => {
                rest.iter().fold(first.value(leaf), |left, (operator, right)| operator.apply(left, right.value(leaf)))
            }
            NodeKind::Compare(comparison, sides) => comparison.holds(sides[0].value(leaf), sides[1].value(leaf)).into(),
            NodeKind::Not(inner) => (!holds(inner)).into(),
            NodeKind::All(parts) => parts.iter().all(holds).into(),
            NodeKind::Any(parts) => parts.iter().any(holds).into(),
        }
    }
}
