//! One forward sweep that propagates constants and copies, reuses values that are already
//! computed, and rewrites each instruction in the light of those that produced its operands.

mod address;
mod arithmetic;
mod divide;
mod history;
mod reuse;

use history::History;

use super::constants::Constants;
use super::counts::Counts;
use crate::ir::{Function, Inst, Operand, Reg, Type, refill};
use crate::target::{Endian, Target};

#[derive(Default)]
pub(super) struct Buffers {
    history: History,
    available: reuse::Available,
    /// For a register that is assigned once, what it equals everywhere.
    aliases: Vec<Option<Operand>>,
    spare: Vec<Inst>,
}

pub(super) fn run(
    function: &mut Function,
    target: Target,
    constants: &Constants,
    counts: &mut Counts,
    buffers: &mut Buffers,
) {
    counts.count(function);
    let Buffers { history, available, aliases, spare } = buffers;
    history.begin(function, counts);
    available.begin();
    refill(aliases, function.regs.len(), None);
    for reg in function.received(function.parameters).filter(|&reg| counts.of(reg).defs == 1) {
        aliases[reg.index()] = Some(reg.into());
    }
    let mut input = std::mem::replace(&mut function.insts, std::mem::take(spare));
    let word = if target.pointer_size == 8 { Type::I64 } else { Type::I32 };
    let mut simplifier = Simplifier {
        function,
        word,
        endian: target.endian,
        constants,
        counts,
        history,
        available,
        aliases,
    };
    input.drain(..).for_each(|inst| simplifier.visit(inst));
    *spare = input;
}

struct Simplifier<'a> {
    /// Its instructions are those emitted so far.
    function: &'a mut Function,
    word: Type,
    endian: Endian,
    constants: &'a Constants,
    counts: &'a Counts,
    history: &'a mut History,
    available: &'a mut reuse::Available,
    aliases: &'a mut Vec<Option<Operand>>,
}

impl Simplifier<'_> {
    fn visit(&mut self, mut inst: Inst) {
        if let Inst::Label(label) = inst {
            return self.history.place(self.function, label);
        }
        if !self.history.is_reachable() {
            return self.history.skip(self.function, &inst);
        }
        inst.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
        if let Some(address) = inst.address_mut() {
            *address = self.address(*address);
        } else {
            for index in self.function.transfers_of(&inst).0.range() {
                self.function.transfers[index].value =
                    self.resolve(self.function.transfers[index].value);
            }
            if let Inst::Call(id) = inst {
                self.function.calls[id.index()].callee =
                    self.resolve(self.function.call(id).callee);
            }
        }
        match inst {
            Inst::Branch { .. } | Inst::Switch { .. } => self.branch(inst),
            _ => self.emit(inst),
        }
    }

    /// The oldest operand that is known to equal `operand` here.
    #[inline]
    fn resolve(&self, operand: Operand) -> Operand {
        let Some(reg) = operand.reg() else { return operand };
        if let Some(&Some(alias)) = self.aliases.get(reg.index()) {
            return alias;
        }
        self.history.copy_source(self.function, reg).unwrap_or(operand)
    }

    /// The instruction that computed `operand`, if it would compute the same here.
    #[inline]
    fn producer(&self, operand: Operand) -> Option<Inst> {
        self.history.producer(self.function, operand.reg()?)
    }

    /// Like [`Self::producer`], where absorbing the instruction would make it dead.
    fn sole_producer(&self, operand: Operand) -> Option<Inst> {
        let count = self.counts.of(operand.reg()?);
        self.producer(operand).filter(|_| count.uses == 1 && count.defs == 1)
    }

    fn constant(&self, ty: Type, operand: Operand) -> Option<i64> {
        self.function.constant_value(ty, operand)
    }

    /// Appends `inst`, whose operands are resolved, or something simpler.
    fn emit(&mut self, inst: Inst) {
        let inst = match inst {
            Inst::Copy { ty, dst, src } => return self.copy(ty, dst, src),
            Inst::Nop => return,
            Inst::Store { .. } => self.store(inst),
            _ => match self.rewrite(inst) {
                Some(simpler) => return self.emit(simpler),
                None => inst,
            },
        };
        if let Some(cheaper) = self.available.find(self.function, self.history, &inst) {
            return self.emit(cheaper);
        }
        self.push(inst);
    }

    fn push(&mut self, inst: Inst) {
        self.available.record(self.function.insts.len(), &inst);
        self.history.push(self.function, inst);
    }

    fn copy(&mut self, ty: Type, dst: Reg, src: Operand) {
        if src == dst.into() {
            return;
        }
        let is_fixed =
            src.reg().is_none_or(|reg| self.aliases.get(reg.index()) == Some(&Some(src)));
        if is_fixed
            && self.counts.of(dst).defs == 1
            && let Some(alias) = self.aliases.get_mut(dst.index())
        {
            *alias = Some(src);
        }
        // A value that was computed just now may as well be computed in the variable.
        if let Some(temporary) = src.reg()
            && !is_fixed
            && self.counts.of(temporary).defs == 1
            && self.function.regs[temporary.index()] == ty
            && self.history.retarget(self.function, temporary, dst)
        {
            return self.push(Inst::Copy { ty, dst: temporary, src: dst.into() });
        }
        self.push(Inst::Copy { ty, dst, src });
    }

    /// Emits an instruction with a new temporary as its result, and returns the value.
    fn temporary(&mut self, ty: Type, inst: impl FnOnce(Reg) -> Inst) -> Operand {
        let dst = self.function.new_reg(ty);
        self.history.add_reg();
        self.emit(inst(dst));
        self.resolve(dst.into())
    }
}
