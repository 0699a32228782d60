//! Prints a body, for `--emit=ssa` and `-fdump-passes`.

use std::fmt::{self, Display, Formatter};

use super::{Block, Body, Exit, Op, Value};
use crate::analysis::Flow;
use crate::ir::{Access, Stored, SymbolId, SymbolNames};

pub(crate) struct Printer<'a> {
    pub(crate) symbol: SymbolId,
    pub(crate) body: &'a Body,
    pub(crate) names: &'a SymbolNames,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let body = self.body;
        writeln!(f, "function {}", self.symbol(self.symbol))?;
        for (index, slot) in body.shell.slots.iter().enumerate().filter(|(_, slot)| slot.size > 0) {
            writeln!(f, "    slot s{index}: {} bytes", slot.size)?;
        }
        for &block in &Flow::of(body).order {
            self.block(f, block)?;
        }
        writeln!(f)
    }
}

impl Printer<'_> {
    fn block(&self, f: &mut Formatter<'_>, block: Block) -> fmt::Result {
        let (body, data) = (self.body, &self.body[block]);
        writeln!(f, "b{}:{}", block.0, if data.is_cold { " cold" } else { "" })?;
        for &phi in &data.phis {
            let args = body.args(phi).iter().zip(&data.preds);
            let args = args.map(|(&arg, pred)| format!("b{}: {}", pred.block.0, self.value(arg)));
            let line = format!("phi.{:?} {}", body[phi].ty, Vec::from_iter(args).join(", "));
            writeln!(f, "    v{} = {}", phi.0, line.to_lowercase())?;
        }
        for &value in &data.values {
            let args = Vec::from_iter(body.args(value).iter().map(|&arg| self.value(arg)));
            let line = format!("v{} = {} {}", value.0, self.operation(value), args.join(", "));
            writeln!(f, "    {}", line.trim_end())?;
        }
        let control = (data.control != Value::NONE).then(|| self.value(data.control));
        let succs = data.succs.iter().map(|succ| format!("b{}", succ.block.0));
        let name = match data.exit {
            Exit::Stop => return Ok(()),
            Exit::Switch(_) => "switch".into(),
            other => format!("{other:?}").to_lowercase(),
        };
        writeln!(f, "    {name} {}", Vec::from_iter(control.into_iter().chain(succs)).join(", "))
    }

    fn operation(&self, value: Value) -> String {
        let node = self.body[value];
        let access = |name: &str, stored: Stored, access: Access, offset: i32| {
            let volatile = if access == Access::Volatile { ".volatile" } else { "" };
            match stored {
                Stored::Whole(ty) => format!("{name}.{ty:?}{volatile}{offset:+}"),
                narrow => format!("{name}.{narrow:?}{volatile}{offset:+}"),
            }
        };
        let text = match node.op {
            Op::Unary(op) => format!("{op:?}.{:?}", node.ty),
            Op::Binary(op) => format!("{op:?}.{:?}", node.ty),
            Op::Convert(op) => format!("{op:?}.{:?}", node.ty),
            Op::Compare(cond) => format!("{cond:?}.{:?}", self.body[node.args[0]].ty),
            Op::Load(stored, how, offset) => access("load", stored, how, offset),
            Op::Store(stored, how, offset) => access("store", stored, how, offset),
            Op::Parameter(index) => format!("parameter.{:?} {index}", node.ty),
            Op::Result(index) => format!("result.{:?}.{index}", node.ty),
            Op::Machine(op, immediate) => format!("machine.{}.{immediate}", op.number()),
            Op::SymbolAddress(reach, symbol) => {
                return format!("address.{reach:?} ").to_lowercase() + &self.symbol(symbol);
            }
            Op::Call(_) => "call".into(),
            Op::Asm(_) => "asm".into(),
            Op::Return(_) => "return".into(),
            other => format!("{other:?}"),
        };
        text.to_lowercase()
    }

    fn value(&self, value: Value) -> String {
        match self.body[value].op {
            _ if let Some(bits) = self.body.bits(value) => bits.to_string(),
            Op::Undefined => "undefined".into(),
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
