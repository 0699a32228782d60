//! What can be found out about a body without changing it.

pub(crate) mod alias;
mod constants;
mod counter;
mod facts;
mod flow;
mod frequency;
mod loops;
mod program;

pub(crate) use alias::{Aliases, Location, Reach};
pub(crate) use constants::{Constant, Constants};
pub(crate) use counter::Counter;
pub(crate) use facts::{Facts, Relation};
pub(crate) use flow::Flow;
pub(crate) use frequency::Frequencies;
pub(crate) use loops::{LoopId, Loops};
pub(crate) use program::{Context, Fuel, Known, read_contents, symbol_of};
