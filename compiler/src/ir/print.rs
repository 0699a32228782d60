//! Prints a function's IR, for `--emit=ir`.

use std::fmt::{self, Display, Formatter};

use super::{
    Access, Address, Area, Function, Inst, Operand, Place, Span, Stored, Switch, SymbolId,
    SymbolNames, Transfer, Value,
};

pub(crate) struct Printer<'a> {
    pub(crate) symbol: SymbolId,
    pub(crate) function: &'a Function,
    pub(crate) names: &'a SymbolNames,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        let name = self.operand(self.symbol.into());
        writeln!(f, "function {name}({})", self.transfers(function.parameters))?;
        for (index, slot) in function.slots.iter().enumerate().filter(|(_, slot)| slot.size > 0) {
            match slot.area {
                Area::Local { .. } => writeln!(f, "    slot s{index}: {} bytes", slot.size)?,
                Area::Incoming(offset) => writeln!(f, "    slot s{index}: stack+{offset}")?,
            }
        }
        for inst in &function.insts {
            match (inst, inst.dst()) {
                (Inst::Nop, _) => {}
                (Inst::Label(label), _) => writeln!(f, "L{}:", label.0)?,
                (_, Some(dst)) => writeln!(f, "    %{} = {}", dst.0, self.operation(inst))?,
                (_, None) => writeln!(f, "    {}", self.operation(inst))?,
            }
        }
        writeln!(f)
    }
}

impl Printer<'_> {
    fn operation(&self, inst: &Inst) -> String {
        let function = self.function;
        let mut operands = Vec::new();
        let mut copy = *inst;
        copy.for_each_operand_mut(|operand| operands.push(self.operand(*operand)));
        operands.extend(copy.address_mut().map(|address| self.address(*address)));
        match *inst {
            Inst::SymbolAddress { symbol, .. } => operands.push(self.operand(symbol.into())),
            Inst::Call(id) => {
                let call = function.call(id);
                let (arguments, results) =
                    (self.transfers(call.arguments), self.transfers(call.results));
                operands.push(format!("{}({arguments}) -> ({results})", self.operand(call.callee)));
            }
            Inst::Asm(id) => {
                let asm = function.asm(id);
                let text = asm.text().collect::<Vec<_>>().escape_ascii().to_string();
                let (inputs, outputs) = (self.transfers(asm.inputs), self.transfers(asm.outputs));
                operands.push(format!("\"{text}\"({inputs}) -> ({outputs})"));
                operands.extend(asm.labels.iter().map(|label| format!("L{}", label.0)));
            }
            Inst::Return(results) => operands.push(self.transfers(results)),
            Inst::Switch { switch, .. } => {
                let Switch { cases, default } = function.switch(switch);
                operands.extend(
                    cases.iter().map(|it| format!("{}..{}: L{}", it.low, it.high, it.target.0)),
                );
                operands.push(format!("L{}", default.0));
            }
            Inst::LabelAddress { label, .. }
            | Inst::Jump(label)
            | Inst::Branch { target: label, .. } => {
                operands.push(format!("L{}", label.0));
            }
            _ => {}
        }
        format!("{} {}", mnemonic(inst).to_lowercase(), operands.join(", ")).trim_end().into()
    }

    fn operand(&self, operand: Operand) -> String {
        match operand.value() {
            Value::Reg(reg) => format!("%{}", reg.0),
            Value::Small(value) => value.to_string(),
            Value::Large(id) => format!("{:#x}", self.function.constants[id.index()]),
            Value::Slot(slot) => format!("s{}", slot.0),
            Value::Symbol(symbol) => match self.names.get(symbol) {
                b"" => format!("@{}", symbol.0),
                name => format!("@{}", String::from_utf8_lossy(name)),
            },
        }
    }

    fn address(&self, address: Address) -> String {
        let index = address.index.map(|it| format!(" + %{}*{}", it.reg().0, 1 << it.shift()));
        let offset = (address.offset != 0).then(|| format!(" + {}", address.offset));
        let (index, offset) = (index.unwrap_or_default(), offset.unwrap_or_default());
        format!("[{}{index}{offset}]", self.operand(address.base))
    }

    fn transfers(&self, span: Span) -> String {
        let describe = |transfer: &Transfer| {
            let place = match transfer.place {
                Place::Reg(reg) if reg.is_general() => format!("r{}", reg.number()),
                Place::Reg(reg) => format!("f{}", reg.number()),
                Place::InText => "text".into(),
                Place::X87(depth) => format!("st{depth}"),
                Place::Stack(offset) => format!("stack+{offset}"),
                Place::StackBytes { offset, size } => format!("{size} bytes at stack+{offset}"),
            };
            format!("{place}: {}", self.operand(transfer.value))
        };
        self.function.transfers(span).iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

fn mnemonic(inst: &Inst) -> String {
    let stored = |stored: Stored, access: Access| {
        let volatile = if access == Access::Volatile { ".volatile" } else { "" };
        match stored {
            Stored::Whole(ty) => format!("{ty:?}{volatile}"),
            narrow => format!("{narrow:?}{volatile}"),
        }
    };
    match *inst {
        Inst::Copy { ty, .. } => format!("copy.{ty:?}"),
        Inst::Unary { op, ty, .. } => format!("{op:?}.{ty:?}"),
        Inst::Binary { op, ty, .. } => format!("{op:?}.{ty:?}"),
        Inst::Convert { op, from, to, .. } => format!("{op:?}.{from:?}.{to:?}"),
        Inst::Compare { cond, ty, .. } => format!("{cond:?}.{ty:?}"),
        Inst::CopyIf { cond, ty, .. } => format!("copy_if.{cond:?}.{ty:?}"),
        Inst::Branch { cond, ty, .. } => format!("branch.{cond:?}.{ty:?}"),
        Inst::Machine { op, immediate, .. } => format!("machine.{}.{immediate}", op.number()),
        Inst::Switch { ty, .. } => format!("switch.{ty:?}"),
        Inst::Load { stored: it, access, .. } => format!("load.{}", stored(it, access)),
        Inst::Store { stored: it, access, .. } => format!("store.{}", stored(it, access)),
        Inst::Atomic { op, stored: it, .. } => {
            format!("atomic.{op:?}.{}", stored(it, Access::Plain))
        }
        Inst::SymbolAddress { reach, .. } => format!("address.{reach:?}"),
        Inst::Fence(ordering) => format!("fence.{ordering:?}"),
        Inst::Special { which, .. } => format!("{which:?}"),
        // The rest go by the name of their variant.
        _ => format!("{inst:?}").chars().take_while(char::is_ascii_alphanumeric).collect(),
    }
}
