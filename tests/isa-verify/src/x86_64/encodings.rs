//! The sweep. For each case, the typed methods, the run-time form and the matcher must give the
//! bytes of llvm-mc; the printer must give the text that llvm-mc was given; and the decoder must
//! give the case back.

use std::error::Error;
use std::io;

use rcc_encoder_gen::x86_64::check::{
    Address, Case, Mismatch, Standing, TARGET, Value, label_bytes, target, text,
};
use rcc_encoder_gen::x86_64::{Form, Mode, Space};
use rcc_isa::x86_64::dynamic::{Instruction, Mnemonic, Operand, Syntax, decode_in};

use super::Run;
use super::instruction::{interpret, is_branch, operands};

/// What an exchange of the accumulator with itself is read as.
const NOP: u8 = 0x90;

pub(super) fn check(run: &Run<'_>, cases: &[Case]) -> io::Result<()> {
    let cases: Vec<_> = cases.iter().copied().filter(|case| run.llvm_can_judge(case)).collect();
    run.report.count("encodings", cases.len());
    for case in &cases {
        if let Err(cause) = check_own_parts(run, case) {
            run.fail(case, cause.to_string());
        }
    }
    let encode =
        |case: &Case, out: &mut Vec<u8>| padded(run, case, out).map_err(|it| it.to_string());
    run.record(run.checker.compare(&cases, encode)?);
    Ok(())
}

impl Run<'_> {
    pub(super) fn llvm_can_judge(&self, case: &Case) -> bool {
        llvm_can_judge(self.row(case), case)
    }
}

/// Whether some text gives the case, and it is none of those in which llvm-mc 19 departs from the
/// manual.
pub(super) fn llvm_can_judge(row: &Form, case: &Case) -> bool {
    let (name, is_evex) = (row.name.as_str(), row.encoding.space == Space::Evex);
    let is_displaced =
        |it: &Address| it.displacement != 0 && it.displacement.unsigned_abs() <= 128 * 64;
    // It counts these one-byte displacements in other units than the processor does.
    let is_miscounted = case.address().is_some_and(|address| {
        let is_set = name.starts_with("set") && row.encoding.apx_bits == 0;
        let is_affine = case.broadcasts && name.starts_with("vgf2p8affine");
        let is_prefetch = name.contains("erpf");
        let is_odd = address.bits == 16 || is_set || is_affine || is_prefetch;
        is_evex && is_displaced(address) && is_odd
    });
    let is_exchanged = name == "urdmsr"
        && matches!(case.values[..2], [Value::Reg(_, a), Value::Reg(_, b)] if a != b);
    // It takes the number of a model-specific register for one with a sign.
    let is_high = |it: &Value| matches!(*it, Value::Imm(value) if i32::try_from(value).is_err());
    let is_unknown = name == "addr32" && case.mode == Mode::Bits16
        || matches!(name, "urdmsr" | "uwrmsr") && case.values.iter().any(is_high);
    case.standing != Standing::Shadowed && !is_miscounted && !is_exchanged && !is_unknown
}

/// llvm-mc's disassembler overlooks a mandatory prefix in 16-bit mode and before REX2, and EVEX's `W`
/// outside 64-bit mode.
fn is_misread(row: &Form, case: &Case) -> bool {
    let encoding = &row.encoding;
    match encoding.space {
        Space::Legacy => {
            encoding.mandatory.is_some() && (case.mode == Mode::Bits16 || case.has_extended())
        }
        _ => encoding.w == Some(true) && case.mode != Mode::Bits64,
    }
}

/// Appends the bytes of the case's own form, with the gap between a jump and its label.
fn padded(run: &Run<'_>, case: &Case, out: &mut Vec<u8>) -> Result<(), rcc_isa::ErrorKind> {
    let encoded = run.instruction(case)?.encode()?;
    let (before, after) = match case.values[0] {
        Value::Behind(gap) => (gap, 0),
        Value::Ahead(gap) => (0, gap),
        _ => (0, 0),
    };
    out.resize(out.len() + usize::from(before), 0);
    out.extend_from_slice(encoded.bytes());
    out.resize(out.len() + usize::from(after), 0);
    Ok(())
}

/// Checks that all that is generated from a row agrees with the bytes that llvm-mc judges.
fn check_own_parts(run: &Run<'_>, case: &Case) -> Result<(), Box<dyn Error>> {
    let (row, instruction) = (run.row(case), run.instruction(case)?);
    let (mut expected, mut typed) = (Vec::new(), Vec::new());
    padded(run, case, &mut expected)?;
    let differs = |who: &str, bytes: &[u8]| {
        let (form, other) = (label_bytes(row, &expected), label_bytes(row, bytes));
        Err(format!("the form {form}\n{who} {other}").into())
    };
    let interpreted = interpret(row, case)?;
    if interpreted != instruction.encode()?.bytes() {
        return differs("the row ", &interpreted);
    }
    if run.checker.is_typed(case) {
        run.checker.encode_typed(case, &mut typed)?;
        if typed != expected {
            return differs("typed   ", &typed);
        }
    }
    if !is_branch(case) {
        let mnemonic = Mnemonic::find(row.att.as_bytes(), Syntax::Att).ok_or("no such mnemonic")?;
        let selected = mnemonic.select(&operands(case), run.modifiers(case))?.encode()?;
        if selected.bytes() != expected {
            return differs("matcher ", selected.bytes());
        }
        let (mut text, printed) = (String::new(), instruction.text(Syntax::Att).to_string());
        run.checker.instruction_text(case, &mut text);
        if printed != text {
            return Err(format!("the printer gives `{printed}`").into());
        }
    }
    if row.is_alias { Ok(()) } else { check_decoding(&instruction) }
}

fn check_decoding(instruction: &Instruction) -> Result<(), Box<dyn Error>> {
    let encoded = instruction.encode()?;
    let (decoded, _) = decode_in(instruction.modifiers().mode, encoded.bytes())
        .map_err(|cause| format!("decoding: {cause}"))?;
    // An immediate may come back with the other sign, which the bytes then vouch for.
    let is_same = |(a, b): (&Operand, &Operand)| a == b || matches!(a, Operand::Imm(_));
    let mut modifiers = decoded.modifiers();
    modifiers.hint = instruction.modifiers().hint;
    let is_faithful = decoded.form() == instruction.form()
        && decoded.operands().iter().zip(instruction.operands()).all(is_same)
        && modifiers == instruction.modifiers()
        && decoded.encode()? == encoded;
    if is_faithful || encoded.bytes() == [NOP] {
        Ok(())
    } else {
        Err(format!("it decodes to `{}`", decoded.text(Syntax::Att)).into())
    }
}

/// No text makes llvm-mc choose a shadowed form. So it disassembles the bytes instead, and what
/// it reads there must assemble to the same as the case's text. The cases are of one mode.
pub(super) fn check_shadowed(run: &Run<'_>, cases: &[Case]) -> io::Result<()> {
    let is_wanted = |case: &&Case| case.standing == Standing::Shadowed && !run.row(case).is_alias;
    let checked_bytes = |case: &Case| -> Result<_, Box<dyn Error>> {
        let instruction = run.instruction(case)?;
        check_decoding(&instruction)?;
        Ok(instruction.encode()?)
    };
    let encode = |case| {
        let encoded =
            checked_bytes(case).map_err(|cause| run.fail(case, cause.to_string())).ok()?;
        // llvm-mc reads a branch's distance, but cannot write it again.
        let is_judged = !is_branch(case) && !is_misread(run.row(case), case);
        (is_judged && encoded.bytes() != [NOP]).then_some((case, encoded))
    };
    let (cases, encodings): (Vec<&Case>, Vec<_>) =
        cases.iter().filter(is_wanted).filter_map(encode).unzip();
    let Some(first) = cases.first().copied() else { return Ok(()) };
    let (mut input, mut texts) = (String::new(), Vec::new());
    for (case, encoded) in cases.iter().zip(encodings) {
        input.extend(encoded.bytes().iter().map(|byte| format!("{byte:#x} ")));
        // A marker that no shadowed form gives, so that a failure cannot shift the others.
        input.push_str("0x0f 0x0b\n");
        texts.push(text::directive(case).to_owned());
        run.checker.instruction_text(case, texts.last_mut().expect("just pushed"));
    }
    let output = run.checker.llvm.run(&[target(first.mode), "--disassemble"], &input)?;
    let output = String::from_utf8_lossy(&output.stdout);
    let statement = |text: &str| {
        let lines = text.lines().filter_map(|line| line.split('#').next());
        let lines = lines.map(|line| line.trim().trim_start_matches("{evex}"));
        let words: Vec<_> = lines.filter(|line| !line.starts_with('.')).collect();
        text::directive(first).to_owned() + &words.join(" ")
    };
    let mut read: Vec<_> = output.split("ud2").map(statement).collect();
    read.resize(cases.len(), String::new());
    let assemble = |lines: &[String]| {
        run.checker.llvm.assemble_each(&[TARGET], &Vec::from_iter(lines.iter().map(String::as_str)))
    };
    let outcomes = assemble(&read)?.into_iter().zip(assemble(&texts)?);
    for ((case, text), (read, written)) in cases.iter().zip(&read).zip(outcomes) {
        if read.is_err() || read != written {
            let line = format!("a longer form of `{}`, read as `{text}`", run.row(case));
            run.record([Mismatch::new(run.row(case), &line, &read, &written)]);
        }
    }
    run.report.count("longer encodings", cases.len());
    Ok(())
}
