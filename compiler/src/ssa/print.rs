//! Prints a body, for `--emit=ssa` and `-fdump-passes`. The tests of the passes read this form back.
//!
//! An operation's name is followed by its type and its other details, each after a dot. Constants are
//! written as in C: `1`, `1L`, `1.0f` and `1.0`.

use std::fmt::{self, Debug, Display, Formatter};

use super::{Block, Body, Exit, Node, Op, Value};
use crate::analysis::Flow;
use crate::ir::{Access, CallShape, Stored, SymbolId, SymbolNames, Type};

pub(crate) struct Printer<'a> {
    pub(crate) symbol: SymbolId,
    pub(crate) body: &'a Body,
    pub(crate) names: &'a SymbolNames,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (body, flow) = (self.body, Flow::of(self.body));
        writeln!(f, "function {}", self.symbol(self.symbol))?;
        for (index, slot) in body.shell.slots.iter().enumerate().filter(|(_, slot)| slot.size > 0) {
            writeln!(f, "    slot s{index}: {} bytes", slot.size)?;
        }
        for &block in &flow.order {
            self.block(f, &flow, block)?;
        }
        writeln!(f)
    }
}

impl Printer<'_> {
    fn block(&self, f: &mut Formatter<'_>, flow: &Flow, block: Block) -> fmt::Result {
        let (body, data) = (self.body, &self.body[block]);
        writeln!(f, "b{}:{}", block.0, if data.is_cold { " cold" } else { "" })?;
        for &phi in &data.phis {
            let mut ways = Vec::from_iter(body.args(phi).iter().zip(&data.preds));
            ways.retain(|(_, pred)| flow.reaches(pred.block));
            ways.sort_by_key(|(_, pred)| (flow.rank(pred.block), pred.index));
            let args =
                ways.iter().map(|&(&arg, pred)| format!("b{}: {}", pred.block.0, self.value(arg)));
            writeln!(f, "    v{} = phi.{} {}", phi.0, word(body[phi].ty), list(args))?;
        }
        for &value in &data.values {
            let args = list(body.args(value).iter().map(|&arg| self.value(arg)));
            let name = gives_value(body[value].op).then(|| format!("v{} = ", value.0));
            let line = format!("{}{} {args}", name.unwrap_or_default(), self.operation(value));
            writeln!(f, "    {}", line.trim_end())?;
        }
        let name = match data.exit {
            Exit::Stop => return Ok(()),
            Exit::Switch(_) => "switch".into(),
            other => word(other),
        };
        let control = (data.control != Value::NONE).then(|| self.value(data.control));
        let succs = (0..).zip(&data.succs);
        let succs = succs.map(|(index, to)| format!("b{}{}", to.block.0, self.cases(block, index)));
        writeln!(f, "    {name} {}", list(control.into_iter().chain(succs)))
    }

    /// What leads from a switch to the successor with this index.
    fn cases(&self, block: Block, index: u32) -> String {
        let Exit::Switch(id) = self.body[block].exit else { return String::new() };
        let switch = self.body.shell.switch(id);
        let cases = switch.cases.iter().filter(|case| case.target.0 == index);
        let cases = cases.map(|case| format!(" {}..{}", case.low, case.high));
        cases.chain((switch.default.0 == index).then(|| " default".into())).collect()
    }

    fn operation(&self, value: Value) -> String {
        let (Node { op, args: [first, ..], .. }, body) = (self.body[value], self.body);
        let ty = word(body[value].ty);
        match op {
            Op::Unary(op) => format!("{}.{ty}", word(op)),
            Op::Binary(op) => format!("{}.{ty}", word(op)),
            Op::Convert(op) => format!("{}.{ty}", word(op)),
            Op::Compare(cond) => format!("{}.{}", word(cond), word(body[first].ty)),
            Op::Select => format!("select.{ty}"),
            Op::Load(stored, how, offset) => format!("load.{}{offset:+}", access(stored, how)),
            Op::Store(stored, how, offset) => format!("store.{}{offset:+}", access(stored, how)),
            Op::Atomic(op, stored) => {
                format!("atomic.{}.{}", access(stored, Access::Plain), word(op))
            }
            Op::Parameter(index) if body.restricted.contains(&index) => {
                format!("parameter.{ty}.{index}.restrict")
            }
            Op::Parameter(index) => format!("parameter.{ty}.{index}"),
            Op::Result(index) => format!("result.{ty}.{index}"),
            Op::Machine(op, immediate) => {
                let effects = if op.is_pure() { "" } else { ".effects" };
                format!("machine.{ty}.{}.{immediate}{effects}", op.number())
            }
            Op::SymbolAddress(reach, symbol) => {
                format!("address.{} {}", word(reach), self.symbol(symbol))
            }
            Op::ObjectSize { mode, is_dynamic } => {
                format!("objectsize.{mode}{}", if is_dynamic { ".dynamic" } else { "" })
            }
            Op::Call(id) => call(&body.shell.call(id).shape),
            Op::Asm(_) => "asm".into(),
            Op::Return(_) => "return".into(),
            other => word(other).replace('(', ".").replace(')', ""),
        }
    }

    fn value(&self, value: Value) -> String {
        let node = self.body[value];
        match node.op {
            _ if let Some(bits) = node.bits() => constant(node.ty, bits),
            Op::Undefined => format!("undefined.{}", word(node.ty)),
            Op::Slot(slot) => format!("s{}", slot.0),
            Op::Symbol(symbol) => self.symbol(symbol),
            _ => format!("v{}", value.0),
        }
    }

    fn symbol(&self, symbol: SymbolId) -> String {
        match self.names.get(symbol) {
            b"" => format!("@{}", symbol.0),
            name => format!("@{}", String::from_utf8_lossy(name)),
        }
    }
}

/// A variant's name in the text.
pub(super) fn word(variant: impl Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn gives_value(op: Op) -> bool {
    use Op::{Alloca, Asm, Atomic, Call, Load, Machine};
    !op.has_effects()
        || matches!(op, Load(..) | Atomic(..) | Alloca(_) | Machine(..) | Call(_) | Asm(_))
}

fn access(stored: Stored, how: Access) -> String {
    let name = if let Stored::Whole(ty) = stored { word(ty) } else { word(stored) };
    name + if how == Access::Volatile { ".volatile" } else { "" }
}

fn call(shape: &CallShape) -> String {
    let marks = [
        (shape.is_variadic, "variadic"),
        (shape.must_be_tail, "musttail"),
        (shape.is_tail, "tail"),
    ];
    let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1);
    let promises = shape.promises.iter_names().map(|promise| promise.0);
    let words = ["call"].into_iter().chain(shape.library.map(|function| function.name()));
    Vec::from_iter(words.chain(promises).chain(marks)).join(".").to_lowercase()
}

fn constant(ty: Type, bits: i64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty {
        Type::I32 => bits.to_string(),
        Type::I64 => format!("{bits}L"),
        Type::F32 if single.is_finite() => format!("{single:?}f"),
        Type::F64 if double.is_finite() => format!("{double:?}"),
        _ => format!("bits.{}.{bits:x}", word(ty)),
    }
}
