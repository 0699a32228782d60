//! Turns an `asm` statement whose operands are evaluated into one instruction of the IR.

mod global;
mod operand;
mod x87;

use super::{Emitter, Pair, Place, Repr, Typed, Value, integer};
use crate::front::types::Type;
use crate::inline_asm::constraint::{Constraint, Role};
use crate::inline_asm::solve::{self, Addressing, Clobbers, Known, Nature, Request, Solution};
use crate::inline_asm::{Crossing, Dialect, template};
use crate::ir::{
    self, AsmOperand, AsmRegister, Fragment, Operand, PhysReg, RegSet, Stored, Transfer,
};
use crate::source::Loc;

/// A statement apart from its operands.
#[derive(Default)]
pub(crate) struct AsmText {
    pub(crate) template: Vec<Fragment>,
    pub(crate) clobbers: Clobbers,
    pub(crate) labels: Vec<ir::Label>,
}

/// An operand that is evaluated.
pub(crate) struct AsmValue {
    pub(crate) constraint: Constraint,
    pub(crate) source: AsmSource,
    pub(crate) variable: Option<PhysReg>,
}

#[derive(Clone, Copy)]
pub(crate) enum AsmSource {
    Place(Place),
    /// With the symbol and the offset that it is the address of, if it is one.
    Value(Typed, Option<(ir::SymbolId, i32)>),
}

impl AsmValue {
    /// The hidden input of the output number `index`, if that has one.
    pub(crate) fn old_value(&self, index: usize) -> Option<Self> {
        let is_read = self.constraint.role == Role::Update;
        is_read.then(|| Self { constraint: self.constraint.old_value(index), ..*self })
    }
}

impl AsmSource {
    fn ty(self) -> Type {
        match self {
            Self::Place(place) => place.ty.unqualified(),
            Self::Value(value, _) => value.ty,
        }
    }
}

/// An output that is in registers, in the order of its bytes in memory.
pub(crate) struct AsmResult {
    place: Place,
    pieces: Vec<(Stored, Operand)>,
}

/// The statement as far as it is built.
#[derive(Default)]
struct Draft {
    operands: Vec<AsmOperand>,
    registers: Vec<AsmRegister>,
    inputs: Vec<Transfer>,
    outputs: Vec<Transfer>,
    results: Vec<AsmResult>,
    x87: x87::Stack,
    detours: Vec<Detour>,
}

/// An operand that reaches its place by way of a general register.
struct Detour {
    operand: usize,
    role: Role,
    text: fn(Crossing) -> String,
    register: usize,
    size: u8,
}

impl Emitter<'_, '_> {
    /// Stands in for a statement with a mistake.
    pub(crate) fn faulty_asm(&mut self, message: String, loc: Loc) {
        let asm = self.finished_asm(AsmText::default(), Draft::default());
        self.ir.asm(ir::Asm { template: Err(message), loc, ..asm });
    }

    /// Emits the statement, and returns the outputs that are yet to be stored.
    pub(crate) fn asm(
        &mut self,
        mut text: AsmText,
        values: Vec<AsmValue>,
    ) -> Result<Vec<AsmResult>, String> {
        let sources: Vec<_> = values.iter().map(|value| value.source).collect();
        let pinned = values.iter().filter_map(|it| it.variable).fold(RegSet::EMPTY, RegSet::with);
        let reserved = self.cx.symbols.reserved_registers().minus(pinned);
        text.clobbers.registers = text.clobbers.registers.union(reserved);
        let requests = self.requests(values, &text.template);
        let Solution { alternative, ways, registers } =
            solve::solve(&requests, &text.clobbers, self.dialect())?;
        let mut draft = Draft { registers, ..Draft::default() };
        for (request, way) in requests.iter().zip(ways) {
            let choices = &request.constraint.alternatives[alternative];
            let operand = self.asm_operand(&sources, request, choices, way, &mut draft)?;
            draft.operands.push(operand);
        }
        draft.operands.extend((0..text.labels.len()).map(AsmOperand::Label));
        self.add_detours(&mut text, &mut draft)?;
        self.add_x87_transfers(&text.clobbers.stack, &mut draft)?;
        let results = std::mem::take(&mut draft.results);
        let asm = self.finished_asm(text, draft);
        self.ir.asm(asm);
        Ok(results)
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        Dialect::of(self.types.target.arch)
    }

    fn finished_asm(&mut self, text: AsmText, draft: Draft) -> ir::Asm {
        let far_ends = draft.detours.iter().filter_map(|it| match draft.operands[it.operand] {
            AsmOperand::Fixed { reg, .. } => Some(reg),
            _ => None,
        });
        let set_aside = draft.registers.iter().map(|it| it.reg).chain(far_ends);
        ir::Asm {
            template: Ok(text.template),
            syntax: self.cx.options.asm_syntax,
            clobbers: set_aside.fold(text.clobbers.registers, RegSet::with),
            operands: draft.operands,
            registers: draft.registers,
            inputs: self.ir.add_transfers(&draft.inputs),
            outputs: self.ir.add_transfers(&draft.outputs),
            labels: text.labels,
            loc: self.loc,
        }
    }

    fn requests(&self, values: Vec<AsmValue>, template: &[Fragment]) -> Vec<Request> {
        let mut mentioned = Vec::new();
        for fragment in template {
            if let Fragment::Operand { index, .. } = *fragment
                && let Some(value) = values.get(index).filter(|_| !mentioned.contains(&index))
            {
                mentioned.push(index);
                mentioned.extend(value.constraint.alternatives.iter().filter_map(|it| it.tie));
            }
        }
        let request = |(index, AsmValue { constraint, source, variable })| Request {
            constraint,
            size: self.types.size_of(source.ty()),
            nature: match self.repr(source.ty()) {
                Repr::Integer(_) | Repr::Wide(_) => Nature::Integer,
                Repr::Float(_) | Repr::Vector(_) => Nature::Float,
                _ => Nature::Other,
            },
            known: self.known(source),
            addressing: match self.addressing(source) {
                Addressing::Register if !mentioned.contains(&index) => Addressing::Free,
                other => other,
            },
            variable,
        };
        values.into_iter().enumerate().map(request).collect()
    }

    fn known(&self, source: AsmSource) -> Known {
        let AsmSource::Value(value, symbol) = source else { return Known::Nothing };
        let constant = |ty, operand| self.ir.constant_value(ty, operand);
        let integer = match (self.repr(value.ty), value.value) {
            _ if symbol.is_some() => return Known::Symbol,
            (Repr::Integer(it), Value::Scalar(operand)) => {
                constant(integer::container(it), operand)
            }
            (Repr::Wide(_), Value::Pair(Pair { low, high })) => {
                constant(self.word, low).filter(|low| constant(self.word, high) == Some(low >> 63))
            }
            _ => None,
        };
        integer.map_or(Known::Nothing, Known::Integer)
    }

    fn addressing(&self, source: AsmSource) -> Addressing {
        match source {
            AsmSource::Place(Place { bits: Some(_), .. }) => Addressing::Impossible,
            _ if !self.dialect().has_rich_addresses => Addressing::Register,
            AsmSource::Place(Place { address, .. })
            | AsmSource::Value(Typed { value: Value::Memory(address), .. }, _)
                if address.base.reg().is_some() || address.index.is_some() =>
            {
                Addressing::Register
            }
            _ => Addressing::Free,
        }
    }

    /// Puts the instructions of each bridge before or after the template.
    fn add_detours(&self, text: &mut AsmText, draft: &mut Draft) -> Result<(), String> {
        let first_label = draft.operands.len() - text.labels.len();
        let (mut before, mut after) = (String::new(), String::new());
        for &Detour { operand, role, text: crossing, register, size } in &draft.detours {
            let line = crossing(Crossing { near: draft.operands.len(), far: operand, size });
            draft.operands.push(AsmOperand::Register { register, size });
            *(if role == Role::Input { &mut before } else { &mut after }) += &format!("\n{line}\n");
        }
        let names = vec![None; draft.operands.len()];
        let parse = |lines: &str| {
            template::parse(lines.as_bytes(), &names, self.dialect(), self.cx.options.asm_syntax)
        };
        let labels = first_label..first_label + text.labels.len();
        let mut template = parse(&before)?;
        for fragment in std::mem::take(&mut text.template) {
            match fragment {
                Fragment::Operand { index, .. } if labels.contains(&index) && !after.is_empty() => {
                    template.extend(parse(&format!(".Lexit%=.{index}"))?);
                }
                other => template.push(other),
            }
        }
        // The outputs have to cross on the way to each label too.
        if !after.is_empty() && !labels.is_empty() {
            let jump = self.dialect().jump;
            let exits: String =
                labels.map(|it| format!(".Lexit%=.{it}:{after}{jump} %l{it}\n")).collect();
            after += &format!("{jump} .Lexit%=\n{exits}.Lexit%=:");
        }
        template.extend(parse(&after)?);
        text.template = template;
        Ok(())
    }
}
