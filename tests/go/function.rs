//! Turns a function's bytes into text that does not depend on the choice of encodings.
//!
//! iced-x86 decodes them, so that rcc's tables have no part in the comparison. Each way in which
//! the text hides a difference is listed in `docs/go.md`.

use iced_x86::{
    Decoder, FlowControl, Formatter, Instruction, IntelFormatter, MemorySizeOptions, Mnemonic,
    OpKind,
};

use crate::toolchain::Symbol;

struct Line {
    instruction: Instruction,
    /// With the symbol that it refers to, and without the target of a jump within the function.
    text: String,
    target: Option<u64>,
}

/// One line for each instruction. A jump names the number of the line that it leads to.
pub fn disassemble(function: &Symbol) -> Vec<String> {
    let all = decode(function);
    let mut lines: Vec<_> = without_stack_check(&all).iter().collect();
    lines.retain(|line| line.instruction.mnemonic() != Mnemonic::Nop);
    let mut lines = without_frame_spelling(lines);
    let starts: Vec<_> = lines.iter().map(|line| line.0).collect();
    let index_of = |address: u64| starts.partition_point(|&start| start < address);
    // Go's assembler sends a jump to a `JMP` straight on to where that leads.
    let onwards = |&index: &usize| lines.get(index).filter(|line| line.1 == "jmp")?.2.map(index_of);
    let destination =
        |address| std::iter::successors(Some(index_of(address)), onwards).take(100).last();
    let destinations: Vec<_> = lines.iter().map(|line| line.2.and_then(destination)).collect();
    let texts = lines.drain(..).zip(destinations);
    texts
        .map(|((_, text, _), to)| to.map_or(text.clone(), |line| format!("{text} line {line}")))
        .collect()
}

fn decode(function: &Symbol) -> Vec<Line> {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_rip_relative_addresses(true);
    formatter.options_mut().set_memory_size_options(MemorySizeOptions::Always);
    let line = |mut instruction: Instruction| {
        let reference = function.references.range(instruction.ip()..instruction.next_ip()).next();
        if reference.is_some() && instruction.is_ip_rel_memory_operand() {
            instruction.set_memory_displacement64(instruction.next_ip());
        }
        let is_direct = instruction.op0_kind() == OpKind::NearBranch64;
        let mut text = String::new();
        if is_direct {
            text = format!("{:?}", instruction.mnemonic()).to_lowercase();
        } else {
            formatter.format(&instruction, &mut text);
        }
        text.extend(reference.map(|(_, (name, addend))| format!(" ; {name}{addend:+}")));
        let target = (is_direct && reference.is_none()).then(|| instruction.near_branch64());
        Line { instruction, text, target }
    };
    Decoder::new(64, &function.bytes, 0).into_iter().map(line).collect()
}

/// Go's check ends with a jump to a call of `morestack` at the end of the function.
fn without_stack_check(lines: &[Line]) -> &[Line] {
    let Some(call) = lines.iter().position(|line| line.text.contains("runtime.morestack")) else {
        return lines;
    };
    let leads_there = |line: &Line| {
        line.instruction.flow_control() == FlowControl::ConditionalBranch
            && line.target == Some(lines[call].instruction.ip())
    };
    &lines[lines.iter().rposition(leads_there).map_or(0, |last| last + 1)..call]
}

/// Gives each line's address, text and target, with one line for a whole prologue or epilogue. Go
/// 1.21 began to write those with `push` and `pop`.
fn without_frame_spelling(mut lines: Vec<&Line>) -> Vec<(u64, String, Option<u64>)> {
    let mut result = Vec::new();
    let mut rest = &mut lines[..];
    while let [first, ..] = rest {
        let (address, target) = (first.instruction.ip(), first.target);
        let (count, text) =
            frame_code(rest, result.is_empty()).unwrap_or((1, rest[0].text.clone()));
        result.push((address, text, target.filter(|_| count == 1)));
        rest = &mut rest[count..];
    }
    result
}

/// The number of lines of the prologue or epilogue that `lines` start with, and a text for them.
fn frame_code(lines: &[&Line], is_start: bool) -> Option<(usize, String)> {
    let starts = |prefixes: &[&str]| {
        prefixes.len() <= lines.len()
            && prefixes.iter().zip(lines).all(|(prefix, line)| line.text.starts_with(prefix))
    };
    let amount = |index: usize| lines[index].instruction.immediate(1).cast_signed().abs();
    let offset = |index: usize| lines[index].instruction.memory_displacement64().cast_signed();
    let (count, what, size) = match () {
        () if is_start && starts(&["push rbp", "mov rbp,rsp"]) => match lines.get(2) {
            Some(line)
                if line.text.starts_with("sub rsp,") || line.text.starts_with("add rsp,") =>
            {
                (3, "enter", amount(2))
            }
            _ => (2, "enter", 0),
        },
        () if is_start
            && starts(&["", "mov qword ptr [rsp", "lea rbp,[rsp"])
            && [offset(1), offset(2)] == [amount(0) - 8; 2] =>
        {
            (3, "enter", offset(1))
        }
        () if starts(&["", "pop rbp", "ret"]) && lines[0].text[3..].starts_with(" rsp,") => {
            (2, "leave", amount(0))
        }
        () if starts(&["pop rbp", "ret"]) => (1, "leave", 0),
        () if starts(&["mov rbp,qword ptr [rsp", "", "ret"])
            && lines[1].text[3..].starts_with(" rsp,")
            && offset(0) == amount(1) - 8 =>
        {
            (2, "leave", offset(0))
        }
        () => return None,
    };
    Some((count, format!("{what} a frame of {size}")))
}
