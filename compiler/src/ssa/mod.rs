//! The form that the optimiser works on: blocks with phis, and values that are assigned once.
//!
//! A [`Body`] keeps its values in one vector. A block lists its own in the order in which they run,
//! so memory needs no values of its own; constants and plain addresses are *leaves*, which lie in no
//! block. There are no lists of users: a value that is replaced forwards to its successor until the
//! next sweep. Passes make values through the [`Builder`], which folds them and reuses equal ones.

mod bindings;
mod body;
mod build;
mod builder;
mod bytes;
mod duplicate;
mod edit;
mod knowledge;
mod node;
#[cfg(test)]
mod parse;
mod print;
mod rules;
#[cfg(test)]
mod tests;
mod variables;
mod verify;

pub(crate) use bindings::Binding;
pub(crate) use body::{Block, Body, Edge, Exit};
pub(crate) use build::{build, whole_slots};
pub(crate) use builder::{Builder, Stage};
pub(crate) use bytes::{chunks, integer_of_size};
pub(crate) use duplicate::Duplicator;
pub(crate) use node::{Node, Op, Test, Value};
#[cfg(test)]
pub(crate) use parse::parse;
pub(crate) use print::Printer;
pub(crate) use variables::{Variable, Variables};
pub(crate) use verify::verify;
