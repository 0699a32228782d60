//! Rewrites a function's machine code as Go assembly that leaves Go's stack pointer alone.
//!
//! `R14`, which the code generator has left unused, takes the place of `rsp`. Only return addresses
//! stay on Go's stack, and a call skips a word of C's so that its layout is the usual one.

use std::collections::BTreeMap;
use std::fmt::Write;

use rcc_isa::x86_64::dynamic::{self, Access, Address, Instruction, Mnemonic, Modifiers, Operand};
use rcc_isa::x86_64::dynamic::{Reg, RegClass, Syntax, go};
use rcc_isa::x86_64::{Gpr, Mem};

use super::parts::{Callee, LABEL_ADDRESS, Parts};
use crate::codegen::GO_STACK_POINTER as STACK;
use crate::diagnostics::Diagnostics;
use crate::disassemble::go_bytes;
use crate::object::{Relocation, elf};
use crate::source::Loc;

const WORD: i64 = 8;

pub(super) struct Body {
    pub(super) text: String,
    /// The most that it takes of the stack by itself, with the word for its return address.
    pub(super) frame_size: u64,
    pub(super) calls: Vec<(Callee, Loc)>,
}

/// An instruction where it lies.
struct Step<'a> {
    instruction: Instruction,
    /// The offset of the next one in the function.
    end: u64,
    /// With the bytes from its field to the end of the instruction.
    relocation: Option<(&'a Relocation, i64)>,
    loc: Loc,
}

struct Translator<'a, 'unit> {
    parts: &'a mut Parts<'unit>,
    function: usize,
    /// The statements for the instruction at hand.
    lines: Vec<String>,
    /// The number of the label at each offset that is jumped to.
    labels: BTreeMap<u64, usize>,
    frame_size: u64,
    calls: Vec<(Callee, Loc)>,
}

pub(super) fn translate(parts: &mut Parts, function: usize, diagnostics: &mut Diagnostics) -> Body {
    let mut translator = Translator {
        parts,
        function,
        lines: Vec::new(),
        labels: BTreeMap::new(),
        frame_size: WORD as u64,
        calls: Vec::new(),
    };
    let translated = translator.instructions(diagnostics);
    let text = translator.text(&translated, diagnostics);
    Body { text, frame_size: translator.frame_size, calls: translator.calls }
}

impl Translator<'_, '_> {
    /// The statements for the instruction at each offset.
    fn instructions(&mut self, diagnostics: &mut Diagnostics) -> BTreeMap<u64, Vec<String>> {
        let function = &self.parts.functions[self.function];
        let (section, start, size) =
            (&self.parts.unit.object[function.section], function.start, function.size);
        let code = section
            .bytes
            .get(start as usize..start.saturating_add(size) as usize)
            .unwrap_or_default();
        let relocations: BTreeMap<_, _> =
            section.relocations.iter().map(|it| (it.offset, it)).collect();
        let (mut translated, mut offset, mut last_fault) = (BTreeMap::new(), 0, None);
        while offset < code.len() as u64 {
            let loc = self.parts.loc(self.function, offset);
            let Ok((instruction, encoded)) = dynamic::decode(&code[offset as usize..]) else {
                diagnostics.error(loc, "Go assembly cannot have bytes that are no instruction");
                break;
            };
            let end = offset + encoded.bytes().len() as u64;
            let relocation = relocations
                .range(start + offset..start + end)
                .next()
                .map(|(at, &it)| (it, (start + end - at) as i64));
            // One mistake in a statement tends to bring others.
            if let Err(message) = self.step(&Step { instruction, end, relocation, loc })
                && last_fault.replace(loc) != Some(loc)
            {
                diagnostics.error(loc, message);
            }
            translated.insert(std::mem::replace(&mut offset, end), std::mem::take(&mut self.lines));
        }
        // Go needs a statement after the last label, and control must not fall into another function.
        let last = translated.values().flatten().next_back();
        let is_closed = last.is_some_and(|line| line == "RET" || line.starts_with("JMP "))
            && !self.labels.contains_key(&offset);
        translated.extend((!is_closed).then(|| (offset, vec!["UD2".into()])));
        translated
    }

    fn text(
        &self,
        translated: &BTreeMap<u64, Vec<String>>,
        diagnostics: &mut Diagnostics,
    ) -> String {
        let function = &self.parts.functions[self.function];
        if self.labels.keys().any(|offset| !translated.contains_key(offset)) {
            diagnostics.error(
                self.parts.loc(self.function, 0),
                "Go assembly cannot jump into an instruction",
            );
        }
        let (mut text, mut shown) =
            (format!("\nTEXT {}(SB), NOSPLIT|NOFRAME, $0-0\n", function.name), String::new());
        for (offset, lines) in translated {
            if let Some(number) = self.labels.get(offset) {
                _ = writeln!(text, "label{number}:");
            }
            let place = self.place(*offset);
            if !lines.is_empty() && place != shown {
                _ = writeln!(text, "\t// {place}");
                shown = place;
            }
            text.extend(lines.iter().map(|line| format!("\t{line}\n")));
        }
        text
    }

    /// The file and line of the code at `offset`.
    fn place(&self, offset: u64) -> String {
        let sources = self.parts.unit.sources;
        let position =
            sources.position(sources.expansion_site(self.parts.loc(self.function, offset)));
        position.map_or(String::new(), |it| {
            format!(
                "{}:{}",
                it.path.file_name().unwrap_or_default().to_string_lossy().escape_debug(),
                it.line
            )
        })
    }

    fn step(&mut self, step: &Step) -> Result<(), String> {
        let (name, operands) = (step.instruction.form().name(), step.instruction.operands());
        let (top, stack) = (Operand::Mem(Mem::at(STACK, 0), 64), Operand::from(STACK.qword()));
        let rebased = || operands.iter().map(|&it| rebased(it)).collect::<Result<Vec<_>, _>>();
        match (name, operands) {
            ("nop", _) => {}
            ("ret", []) => self.lines.push("RET".into()),
            (_, &[Operand::Rel(distance)]) => self.branch(step, distance)?,
            ("call", _) => return Err("Go assembly cannot call through a pointer: the stack that it must reserve would be unknown".into()),
            ("jmp", _) => return Err("Go assembly cannot call or jump through a pointer: the stack that it must reserve would be unknown".into()),
            ("push", [Operand::Reg(_) | Operand::Imm(_)]) if operands[0] != Gpr::RSP.qword().into() => {
                self.frame_size += WORD as u64;
                self.move_stack(-WORD)?;
                self.emit("mov", &[top, rebased()?[0]])?;
            }
            ("pop", [Operand::Reg(_)]) => self.pop(rebased()?[0])?,
            ("leave", []) => {
                self.emit("mov", &[stack, Gpr::RBP.qword().into()])?;
                self.pop(Gpr::RBP.qword().into())?;
            }
            _ if name != "popcnt" && ["push", "pop", "enter", "ret", "iret"].iter().any(|it| name.starts_with(it)) => {
                return Err(format!("this '{name}' would use Go's own stack"));
            }
            _ => {
                self.frame_size += growth(&step.instruction)?;
                self.ordinary(step, &rebased()?)?;
            }
        }
        Ok(())
    }

    fn emit(&mut self, name: &str, operands: &[Operand]) -> Result<(), String> {
        let instruction = select(name, operands)?;
        self.lines.push(written(&instruction)?);
        Ok(())
    }

    /// Keeps the flags.
    fn move_stack(&mut self, bytes: i64) -> Result<(), String> {
        self.emit("lea", &[STACK.qword().into(), Mem::at(STACK, bytes).into()])
    }

    fn pop(&mut self, register: Operand) -> Result<(), String> {
        self.emit("mov", &[register, Mem::at(STACK, 0).into()])?;
        self.move_stack(WORD)
    }

    fn branch(&mut self, step: &Step, distance: i64) -> Result<(), String> {
        let (function, name) =
            (&self.parts.functions[self.function], step.instruction.form().name());
        let target = step.end.wrapping_add_signed(distance);
        let callee = match step.relocation {
            Some((relocation, _)) => self.parts.callee(relocation.symbol)?,
            None if name != "call" && target <= function.size => {
                let count = self.labels.len();
                let label = format!("label{}", self.labels.entry(target).or_insert(count + 1));
                self.lines.push(spelled(&step.instruction)?.immediate(&label).to_string());
                return Ok(());
            }
            None => Callee::Function(
                self.parts
                    .function_at(function.section, function.start.wrapping_add(target))
                    .ok_or(LABEL_ADDRESS)?,
            ),
        };
        self.calls.push((callee, step.loc));
        let operand = self.parts.operand(callee);
        match name {
            "jmp" => self.lines.push(format!("JMP {operand}")),
            "call" => {
                self.move_stack(-WORD)?;
                self.lines.push(format!("CALL {operand}"));
                self.move_stack(WORD)?;
            }
            _ => return Err("Go assembly cannot jump to a function on a condition".into()),
        }
        Ok(())
    }

    fn ordinary(&mut self, step: &Step, operands: &[Operand]) -> Result<(), String> {
        let (form, modifiers) = (step.instruction.form(), step.instruction.modifiers());
        let mut instruction =
            Instruction::new(form, operands, modifiers).map_err(|cause| cause.to_string())?;
        let from_rip = operands.iter().find_map(|operand| match *operand {
            Operand::Mem(memory, _) => Some(Address::from(memory))
                .filter(|it| it.base.is_some_and(|it| it.class() == RegClass::Rip)),
            _ => None,
        });
        let Some((relocation, bias)) = step.relocation else {
            let line = match from_rip {
                Some(_) => return Err(LABEL_ADDRESS.into()),
                None => written(&instruction)?,
            };
            self.lines.push(line);
            return Ok(());
        };
        let memory = self.parts.memory(relocation.symbol, relocation.addend + bias, step.loc)?;
        match relocation.kind {
            elf::R_X86_64_PC32 if from_rip.is_some() => {}
            // Every symbol is in this file, so its address needs no table.
            elf::R_X86_64_REX_GOTPCRELX if form.name() == "mov" => {
                instruction = select("lea", &[operands[0], Mem::rip(0).into()])?
            }
            _ => return Err("Go assembly cannot refer to a symbol in this way".into()),
        }
        self.lines.push(spelled(&instruction)?.address(&memory).to_string());
        Ok(())
    }
}

fn select(name: &str, operands: &[Operand]) -> Result<Instruction, String> {
    let mnemonic = Mnemonic::find(name.as_bytes(), Syntax::Intel)
        .expect("the tables have the basic instructions");
    mnemonic.select(operands, Modifiers::default()).map_err(|cause| cause.to_string())
}

fn spelled(instruction: &Instruction) -> Result<go::Text<'_>, String> {
    go::Text::new(instruction)
        .ok_or_else(|| format!("Go has no name for '{}'", instruction.text(Syntax::Att)))
}

/// The statement for an instruction that names no symbol. What Go has no name for goes as bytes.
fn written(instruction: &Instruction) -> Result<String, String> {
    let encoded =
        instruction.encode().map_err(|cause| format!("{cause}, with R14 as the stack pointer"))?;
    let as_bytes = || format!("{} // {}", go_bytes(encoded.bytes()), instruction.text(Syntax::Att));
    Ok(go::Text::new(instruction).map_or_else(as_bytes, |text| text.to_string()))
}

/// How far down the instruction can move the stack pointer.
fn growth(instruction: &Instruction) -> Result<u64, String> {
    let (form, operands) = (instruction.form(), instruction.operands());
    let is_stack =
        |operand: &Operand| matches!(operand, Operand::Reg(reg) if is_general(*reg, Gpr::RSP));
    let mut accesses = form.operands().iter().zip(operands);
    if !accesses.any(|(spec, operand)| {
        is_stack(operand) && matches!(spec.access, Access::Write | Access::ReadWrite)
    }) {
        return Ok(0);
    }
    let change = match (form.name(), operands.get(1)) {
        ("sub", Some(&Operand::Imm(bytes))) => Some(-bytes),
        ("add", Some(&Operand::Imm(bytes))) | ("and", Some(&Operand::Imm(bytes @ ..0))) => {
            Some(bytes)
        }
        ("mov", Some(&Operand::Reg(reg))) if is_general(reg, Gpr::RBP) => Some(0),
        ("lea", Some(&Operand::Mem(memory, _))) => match Address::from(memory) {
            Address { base: Some(base), index: None, .. } if is_general(base, Gpr::RBP) => Some(0),
            Address { base: Some(base), index: None, displacement, .. }
                if is_general(base, Gpr::RSP) =>
            {
                Some(displacement)
            }
            _ => None,
        },
        _ => None,
    };
    let unknown = "Go assembly cannot call 'alloca' or have an array of variable size: the stack that it must reserve would be unknown";
    change.map(|bytes| bytes.min(0).unsigned_abs()).ok_or(unknown.into())
}

fn is_general(reg: Reg, wanted: Gpr) -> bool {
    matches!(reg.class(), RegClass::Gpr8 | RegClass::Gpr16 | RegClass::Gpr32 | RegClass::Gpr64)
        && !reg.is_high_byte()
        && reg.number() == wanted.number()
}

/// The operand with C's own stack pointer in the place of the processor's.
fn rebased(operand: Operand) -> Result<Operand, String> {
    let replace = |reg: Reg| match Reg::new(reg.class(), STACK.number()) {
        _ if is_general(reg, STACK) => Err("in Go assembly, 'r14' is C's stack pointer".to_owned()),
        Some(stack) if is_general(reg, Gpr::RSP) => Ok(stack),
        _ => Ok(reg),
    };
    Ok(match operand {
        Operand::Reg(reg) => Operand::Reg(replace(reg)?),
        Operand::Mem(memory, bits) => {
            let address = Address::from(memory);
            let (base, index) =
                (address.base.map(replace).transpose()?, address.index.map(replace).transpose()?);
            Operand::Mem(
                Mem::try_from(Address { base, index, ..address })
                    .map_err(|cause| cause.to_string())?,
                bits,
            )
        }
        other => other,
    })
}
