//! The one language of every expression in a scenario.
//!
//! `parse` gives a tree whose leaves are names as they were written. A [`Scope`] resolves those, writes out the
//! definitions and checks the types. [`Node::interpret`] then splits vectors into numbers, for an [`Interpreter`] that
//! works the expression out, bounds it or compiles it.

mod bounds;
mod fields;
mod function;
mod interpret;
mod listing;
mod names;
mod operation;
mod parse;
mod resolve;
mod scope;
mod symbol;
mod tree;
mod vocabulary;

pub use bounds::Bounds;
pub use fields::{FieldReading, FieldSource};
pub use function::{Function, Reduction, Type};
pub(crate) use interpret::Calculator;
pub use interpret::{Interpreter, Value};
pub use listing::Written;
pub use operation::{HASH_ROUNDS, Operation, SHORTEST};
pub(crate) use parse::is_name_character;
pub use parse::{Identifier, Operand, Reference, SyntaxError};
pub use resolve::{Missing, Mistake, Resolved};
pub use scope::Scope;
pub(crate) use symbol::is_reserved;
pub use symbol::{Draw, Neighbor, PlayerTotal, Radius, Sensor, Subject, Symbol};
pub use tree::{Comparison, Node, NodeKind, Operator, Total};
pub(crate) use vocabulary::vocabulary;
