//! The sweep. For each case, the typed methods, the run-time form and the matcher must give the
//! bytes of llvm-mc; the printer must give the text that llvm-mc was given; and the decoder must
//! give the case back.

use std::error::Error;
use std::io;

use rcc_encoder_gen::x86_64::check::{Case, Mismatch, Standing, TARGET, Value, label_bytes};
use rcc_isa::x86_64::dynamic::{Instruction, Mnemonic, Operand, Syntax, decode};

use super::Run;
use super::instruction::{is_branch, operands};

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
    /// llvm-mc 19 counts the disp8 of a broadcast in `vgf2p8affineqb` and `vgf2p8affineinvqb` in
    /// bytes. The manual, the GNU assembler and iced-x86 count in elements.
    pub(super) fn llvm_can_judge(&self, case: &Case) -> bool {
        let is_short = case.address().is_some_and(|it| (-1024..1024).contains(&it.displacement));
        let is_wrong =
            case.broadcasts && is_short && self.row(case).name.starts_with("vgf2p8affine");
        case.standing != Standing::Shadowed && !is_wrong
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
    let (decoded, _) = decode(encoded.bytes()).map_err(|cause| format!("decoding: {cause}"))?;
    // An immediate may come back with the other sign, which the bytes then vouch for.
    let is_same = |(a, b): (&Operand, &Operand)| a == b || matches!(a, Operand::Imm(_));
    let mut modifiers = decoded.modifiers();
    modifiers.hint = instruction.modifiers().hint;
    let is_faithful = decoded.form() == instruction.form()
        && decoded.operands().iter().zip(instruction.operands()).all(is_same)
        && modifiers == instruction.modifiers()
        && decoded.encode()? == encoded;
    if is_faithful {
        Ok(())
    } else {
        Err(format!("it decodes to `{}`", decoded.text(Syntax::Att)).into())
    }
}

/// No text makes llvm-mc choose a shadowed form. So it disassembles the bytes instead, and what
/// it reads there must assemble to the same as the case's text.
pub(super) fn check_shadowed(run: &Run<'_>, cases: &[Case]) -> io::Result<()> {
    let is_wanted = |case: &&Case| case.standing == Standing::Shadowed && !run.row(case).is_alias;
    let cases: Vec<_> = cases.iter().filter(is_wanted).collect();
    let (mut input, mut texts) = (String::new(), Vec::new());
    for case in &cases {
        let instruction = run.instruction(case).map_err(io::Error::other)?;
        check_decoding(&instruction).unwrap_or_else(|cause| run.fail(case, cause.to_string()));
        let encoded = instruction.encode().map_err(io::Error::other)?;
        input.extend(encoded.bytes().iter().map(|byte| format!("{byte:#x} ")));
        // A marker that no shadowed form gives, so that a failure cannot shift the others.
        input.push_str("0x0f 0x0b\n");
        texts.push(String::new());
        run.checker.instruction_text(case, texts.last_mut().expect("just pushed"));
    }
    let output = run.checker.llvm.run(&[TARGET, "--disassemble"], &input)?;
    let output = String::from_utf8_lossy(&output.stdout);
    let statement = |text: &str| {
        let lines = text.lines().filter_map(|line| line.split('#').next());
        lines.map(str::trim).filter(|line| !line.starts_with('.')).collect::<Vec<_>>().join(" ")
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
