//! Reads `shapes.txt`, whose legend is at its top.

use crate::ir::{Access, Extent, Stored};
use crate::ssa::Op;
use crate::ssa::parse::{BINARY, CONDITIONS, CONVERSIONS, UNARY, plain_operation};

pub(super) enum Shape {
    Atom(&'static str),
    /// One of these operations.
    Apply(Vec<Op>, Vec<Shape>),
}

/// Each line with its shape.
pub(super) fn all() -> Vec<(&'static str, Shape)> {
    let lines = include_str!("shapes.txt").lines().filter(|line| line.starts_with('('));
    lines.map(|line| (line, read(&mut &*line))).collect()
}

fn read(rest: &mut &'static str) -> Shape {
    let word;
    (word, *rest) = rest.split_at(rest.find([' ', ')']).expect("a shape ends with `)`"));
    let Some(names) = word.strip_prefix('(') else { return Shape::Atom(word) };
    let mut args = Vec::new();
    while let Some(next) = rest.strip_prefix(' ') {
        *rest = next;
        args.push(read(rest));
    }
    *rest = &rest[1..];
    Shape::Apply(names.split('|').flat_map(operations).collect(), args)
}

/// The details of a load or a store are drawn later.
pub(super) fn operations(name: &str) -> Vec<Op> {
    match name {
        "unary" => UNARY.iter().copied().map(Op::Unary).collect(),
        "binary" => BINARY.iter().copied().map(Op::Binary).collect(),
        "convert" => CONVERSIONS.iter().copied().map(Op::Convert).chain([Op::Truncate]).collect(),
        "compare" => CONDITIONS.iter().copied().map(Op::Compare).collect(),
        "load" => vec![Op::Load(Stored::U8, Access::Plain, 0)],
        "store" => vec![Op::Store(Stored::U8, Access::Plain, 0)],
        "extent" => vec![Op::Extent(Extent::Object)],
        _ => vec![plain_operation(name).unwrap_or_else(|| panic!("what is `{name}`?"))],
    }
}
