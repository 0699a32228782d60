//! Machine instructions: from Go's operands to a form of the tables, and its bytes.

use rcc_isa::ErrorKind;
use rcc_isa::x86_64::dynamic::{
    self, Address, Form, Instruction, Modifiers, OperandKind, Part, Reg, RegClass, Syntax, go,
};
use rcc_isa::x86_64::regs::RSP;
use rcc_isa::x86_64::{Mem, Rounding};

use super::cursor::Cursor;
use super::frame::Frame;
use super::globals::Globals;
use super::labels::Labels;
use super::mistake_at;
use super::operand::{self, Base, Operand, Place};
use crate::asm::fault::{Fault, Parsed, quoted};
use crate::asm::program::{Expr, Field, Program};
use crate::asm::x86_64::Request;
use crate::source::Loc;

type Operands<'t> = Vec<(Loc, Operand<'t>)>;

/// What the instruction at hand can refer to.
pub(super) struct Statement<'s, 't, 'g> {
    pub(super) frame: &'s mut Frame,
    pub(super) labels: &'s mut Labels<'t>,
    pub(super) globals: &'s mut Globals<'g>,
    pub(super) program: &'s mut Program,
}

/// What an address relative to `rip` stands for.
#[derive(Clone, Copy)]
enum Referent {
    Symbol(Expr),
    /// A copy of this number, in the width that the instruction reads.
    Float(f64),
}

impl<'t> Statement<'_, 't, '_> {
    pub(super) fn instruction(&mut self, written: &[u8], cursor: &mut Cursor<'t>) -> Parsed<()> {
        let mnemonic = go::Mnemonic::find(written).ok_or_else(|| unknown(written))?;
        let modifiers = suffixes(cursor)?;
        let mut operands = operand::list(cursor)?;
        if let Some(form) = mnemonic.forms().find(|&form| is_branch(form))
            && let [(loc, only)] = &operands[..]
            && modifiers == Modifiers::default()
            && let Some(target) = self.target(only, *loc)?
        {
            return branch(form.name(), target, self.program);
        }
        let mnemonic =
            rewrite(written, &mut operands).and_then(go::Mnemonic::find).unwrap_or(mnemonic);
        let mut referent = None;
        let lowered =
            operands.iter().map(|(loc, operand)| self.lower(operand, *loc, &mut referent));
        let lowered = lowered.collect::<Parsed<Vec<_>>>()?;
        let instruction = mnemonic.select(&lowered, modifiers).map_err(|cause| match cause {
            ErrorKind::NoSuchForm => {
                format!("{} has no form with these operands", quoted(written)).into()
            }
            _ => Fault::from(cause),
        })?;
        self.emit(&instruction, referent)?;
        match bytes_pushed(instruction.form()) {
            0 => Ok(()),
            bytes => self.frame.note_push(bytes, self.program),
        }
    }

    /// Where a branch goes, unless that is in a register or in memory.
    fn target(&mut self, operand: &Operand<'t>, loc: Loc) -> Parsed<Option<Expr>> {
        Ok(Some(match *operand {
            Operand::Label(name) => self.labels.named(name, loc, self.program),
            Operand::Memory(Place { offset, base: Base::Counter, index: None }) => {
                self.labels.counted(offset, loc, self.program)?
            }
            Operand::Memory(Place { offset, base: Base::Static(global), index: None }) => {
                self.globals.address(global, offset, self.program)
            }
            Operand::Memory(Place { base: Base::None, index: None, .. }) => {
                return Err(mistake_at(
                    loc,
                    "expected a label, a function or a count of instructions such as 2(PC)",
                ));
            }
            _ => return Ok(None),
        }))
    }

    fn lower(
        &mut self,
        operand: &Operand,
        loc: Loc,
        referent: &mut Option<Referent>,
    ) -> Parsed<dynamic::Operand> {
        match *operand {
            Operand::Register(register) => Ok(register.into()),
            Operand::Integer(value) => Ok(value.into()),
            Operand::Float(value) => {
                *referent = Some(Referent::Float(value));
                Ok(Mem::rip(0).into())
            }
            Operand::Memory(Place { offset, base: Base::Static(global), index: None })
            | Operand::Indirect(Place { offset, base: Base::Static(global), index: None }) => {
                i32::try_from(offset)
                    .map_err(|_| mistake_at(loc, ErrorKind::DisplacementOutOfRange))?;
                *referent =
                    Some(Referent::Symbol(self.globals.address(global, offset, self.program)));
                Ok(Mem::rip(0).into())
            }
            Operand::Memory(place) | Operand::Indirect(place) => {
                let address = self.address(place).map_err(|cause| mistake_at(loc, cause))?;
                Mem::try_from(address).map(Into::into).map_err(|cause| mistake_at(loc, cause))
            }
            Operand::Label(name) => Err(operand::not_a_register(name, loc)),
            Operand::String(_) => Err(mistake_at(loc, "only DATA takes a string")),
            Operand::Address(_) => {
                Err(mistake_at(loc, "an address can only be moved to a register"))
            }
        }
    }

    fn address(&self, Place { offset, base, index }: Place) -> Result<Address, &'static str> {
        let (register, distance) = match base {
            Base::None => (None, 0),
            Base::Register(register) => (Some(register), 0),
            Base::Arguments => (Some(RSP.into()), self.frame.arguments()),
            Base::Locals => (Some(RSP.into()), self.frame.end_of_locals()),
            Base::Static(_) => return Err("a symbol takes no index; load its address with LEAQ"),
            Base::Counter => return Err("only a jump can count from (PC)"),
        };
        let is_segment = |it: &Reg| it.class() == RegClass::Segment;
        Ok(Address {
            segment: register.filter(is_segment),
            base: register.filter(|it| !is_segment(it)),
            index: index.map(|(register, _)| register),
            scale: index.map_or(1, |(_, scale)| scale),
            displacement: offset.saturating_add(distance),
        })
    }

    fn emit(&mut self, instruction: &Instruction, referent: Option<Referent>) -> Parsed<()> {
        let encoded = instruction.encode()?;
        self.program.emit(encoded.bytes())?;
        let address = match referent {
            None => return Ok(()),
            Some(Referent::Symbol(address)) => address,
            Some(Referent::Float(value)) => match float_width(instruction) {
                Some(32) => self.globals.float((value as f32).to_bits().into(), 4, self.program),
                Some(64) => self.globals.float(value.to_bits(), 8, self.program),
                _ => return Err("this instruction does not read a floating-point number".into()),
            },
        };
        let back = encoded.bytes().len() - encoded.span(Part::Displacement).start;
        self.program.fix(
            back,
            Field { is_relative: true, ..Field::data(4) },
            address.plus(-(back as i64)),
        )
    }
}

/// Emits the branch that Intel calls `name`.
pub(super) fn branch(name: &str, target: Expr, program: &mut Program) -> Parsed<()> {
    let mnemonic =
        dynamic::Mnemonic::find(name.as_bytes(), Syntax::Intel).ok_or(ErrorKind::NoSuchForm)?;
    let mut request = Request::default();
    request.target(target)?;
    request.emit(mnemonic, program)
}

fn is_branch(form: Form) -> bool {
    form.operands().iter().any(|operand| matches!(operand.kind, OperandKind::Rel(_)))
}

/// The operands that Go takes in a sense of its own. Gives the mnemonic for them, if it is another.
fn rewrite(name: &[u8], operands: &mut Operands) -> Option<&'static [u8]> {
    const UPPER_HALF: std::ops::Range<i64> = 1 << 31..1 << 32;
    let mut operands = operands.iter_mut().map(|(_, operand)| operand);
    let (first, second, third) = (operands.next()?, operands.next()?, operands.next());
    match (name, &mut *first, second, third) {
        (b"MOVQ" | b"MOVD" | b"MOVL", &mut Operand::Address(place), Operand::Register(_), None) => {
            *first = Operand::Memory(place);
            Some(if name == b"MOVL" { b"LEAL" } else { b"LEAQ" })
        }
        (b"MOVQ", Operand::Integer(value), Operand::Register(_), None)
            if UPPER_HALF.contains(value) =>
        {
            Some(b"MOVL")
        }
        (b"MOVSS" | b"MOVSD", Operand::Float(value), &mut Operand::Register(register), None)
            if value.to_bits() == 0 =>
        {
            *first = Operand::Register(register);
            Some(b"XORPS")
        }
        // The sum is cut to 32 bits, so the displacement's sign makes no difference.
        (b"LEAL", Operand::Memory(place), ..) if UPPER_HALF.contains(&place.offset) => {
            place.offset -= 1 << 32;
            None
        }
        // A predicate may lack its `$`.
        (b"CMPPS" | b"CMPPD" | b"CMPSS" | b"CMPSD", .., Some(last)) => {
            if let Operand::Memory(Place { offset, base: Base::None, index: None }) = *last {
                *last = Operand::Integer(offset);
            }
            None
        }
        _ => None,
    }
}

/// The bits of the one floating-point number that the instruction reads from memory, if it does.
fn float_width(instruction: &Instruction) -> Option<u16> {
    let (form, name) = (instruction.form(), instruction.form().name());
    let is_scalar = (name.ends_with("ss") || name.ends_with("sd")) && !name.contains("si2s");
    let is_x87 = name.starts_with('f') && !name.starts_with("fi");
    let mut operands = form.operands().iter().zip(instruction.operands());
    operands.find_map(|(spec, operand)| match *operand {
        dynamic::Operand::Mem(_, bits)
            if (is_scalar || is_x87) && spec.access == dynamic::Access::Read =>
        {
            Some(bits)
        }
        _ => None,
    })
}

fn bytes_pushed(form: Form) -> i64 {
    match form.att_name() {
        "pushq" | "pushfq" => 8,
        "pushw" | "pushfw" => 2,
        "popq" | "popfq" => -8,
        "popw" | "popfw" => -2,
        _ => 0,
    }
}

/// `.Z`, `.BCST` and the like, after the mnemonic.
fn suffixes(cursor: &mut Cursor) -> Parsed<Modifiers> {
    const WANTED: &str = "Z, BCST, SAE, RN_SAE, RD_SAE, RU_SAE or RZ_SAE";
    let mut modifiers = Modifiers::default();
    while cursor.eat(b'.') {
        let start = *cursor;
        match cursor.name(WANTED)? {
            b"Z" => modifiers.zeroing = true,
            b"BCST" => modifiers.broadcast = Some(0),
            b"SAE" => modifiers.sae = true,
            b"RN_SAE" => modifiers.rounding = Some(Rounding::Nearest),
            b"RD_SAE" => modifiers.rounding = Some(Rounding::Down),
            b"RU_SAE" => modifiers.rounding = Some(Rounding::Up),
            b"RZ_SAE" => modifiers.rounding = Some(Rounding::Zero),
            _ => return Err(start.expected(WANTED)),
        }
    }
    Ok(modifiers)
}

#[cold]
fn unknown(name: &[u8]) -> Fault {
    let upper = name.to_ascii_uppercase();
    let advice = go::Mnemonic::find(&upper).map(|_| format!("; did you mean {}?", quoted(&upper)));
    format!("unknown instruction {}{}", quoted(name), advice.unwrap_or_default()).into()
}
