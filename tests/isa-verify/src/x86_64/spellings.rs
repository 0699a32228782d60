//! The other ways to write an instruction: Intel's syntax, other mnemonics, and operands left out.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::io;

use rcc_encoder_gen::x86_64::check::{Case, Mismatch, Standing, TARGET, Value, text};
use rcc_encoder_gen::x86_64::{Class, Mode, Space, spellings};
use rcc_isa::ErrorKind;
use rcc_isa::x86_64::dynamic::{Instruction, Mnemonic, Syntax};

use super::Run;
use super::instruction::{is_branch, operands};

/// Instructions for which llvm-mc's Intel syntax has no name, or wants a wrong width of memory.
/// It also gives those with a segment register a size of its own choosing.
const NOT_IN_LLVM_INTEL: &str =
    "pushw pushfw popfw iretw retw bound retfw lcall ljmp rstorssp clrssbsy";

/// The printer's Intel text must give the case's bytes, in llvm-mc and in the matcher.
pub(super) fn check_intel(run: &Run<'_>, cases: &[Case]) -> io::Result<()> {
    let is_wanted = |case: &Case| {
        let row = run.row(case);
        let has_segment = row.kinds().iter().any(|kind| kind.class() == Some(Class::Segment));
        let is_unknown = has_segment || NOT_IN_LLVM_INTEL.split(' ').any(|name| name == row.name);
        // It wants the mask of a gather's or scatter's prefetch before the address.
        let is_unknown = is_unknown || row.name.contains("erpf");
        // It gives `call` a distance of 32 bits in 16-bit mode too.
        let is_unknown = is_unknown || is_branch(case) && case.mode == Mode::Bits16;
        let has_label = is_branch(case) && case.values[0] != Value::Symbol;
        let hides_size =
            row.encoding.is_native && row.has_size_prefix(case.mode) && case.mode != Mode::Bits64;
        !row.is_alias && !hides_size && !is_unknown && !has_label && run.llvm_can_judge(case)
    };
    let cases: Vec<_> = cases.iter().copied().filter(is_wanted).collect();
    let write = |case: &Case, out: &mut String| {
        out.extend([text::directive(case), run.checker.hint(case)]);
        if let Ok(instruction) = run.instruction(case) {
            let text = instruction.text(Syntax::Intel);
            let _ =
                write!(out, "{}", if is_branch(case) { text.immediate("outside") } else { text });
        }
    };
    let select = |case: &Case, out: &mut Vec<u8>| {
        let instruction = run.instruction(case)?;
        let name = instruction.form().name().as_bytes();
        let mnemonic = Mnemonic::find(name, Syntax::Intel).ok_or(ErrorKind::NoSuchForm)?;
        let selected = mnemonic.select(instruction.operands(), instruction.modifiers())?;
        if selected.encode()? != instruction.encode()? && !is_branch(case) {
            return Err(ErrorKind::AmbiguousSize);
        }
        out.extend_from_slice(instruction.encode()?.bytes());
        Ok(())
    };
    let select = |case: &Case, out: &mut Vec<u8>| select(case, out).map_err(|it| it.to_string());
    run.record(run.checker.compare_text(&cases, &["--x86-asm-syntax=intel"], write, select)?);
    run.report.count("Intel lines", cases.len());
    Ok(())
}

/// Each AT&T mnemonic of each form, with and without its optional operands, must mean to the
/// matcher what it means to llvm-mc, if both take it.
pub(super) fn check_other_names(run: &Run<'_>, cases: &[Case]) -> io::Result<()> {
    let mut samples: HashMap<usize, BTreeMap<bool, Case>> = HashMap::new();
    for case in
        cases.iter().filter(|it| it.standing == Standing::Preferred && run.llvm_can_judge(it))
    {
        samples.entry(case.form).or_default().entry(case.address().is_some()).or_insert(*case);
    }
    let [att, _] = spellings(run.checker.table);
    let mut trials = Vec::new();
    for (name, forms) in &att {
        for &(form, shorthand) in forms {
            let row = &run.checker.table.forms[form];
            // SSE has only the first eight predicates.
            let is_avx_only = shorthand > Some(7)
                && row.encoding.space == Space::Legacy
                && row.name.starts_with("cmp");
            for case in
                samples.get(&form).into_iter().flat_map(BTreeMap::values).filter(|_| !is_avx_only)
            {
                trials.extend(
                    variants(run, case, shorthand.is_some()).filter_map(|it| trial(run, name, it)),
                );
            }
        }
    }
    let lines: Vec<_> = trials.iter().map(|(_, line, _)| line.as_str()).collect();
    let mut agreed = 0;
    for ((case, line, ours), theirs) in
        trials.iter().zip(run.checker.llvm.assemble_each(&[TARGET], &lines)?)
    {
        match theirs {
            Ok(ref bytes) if bytes == ours => agreed += 1,
            Ok(_) => run.record([Mismatch::new(run.row(case), line, &Ok(ours.clone()), &theirs)]),
            Err(_) => {}
        }
    }
    run.report.count("spellings", agreed);
    Ok(())
}

/// The case as it is, or without the immediate of a shorthand; then without optional operands.
fn variants(run: &Run<'_>, case: &Case, is_shorthand: bool) -> impl Iterator<Item = Case> {
    let operands = &run.row(case).operands;
    let (mut whole, mut bare) = (*case, *case);
    if is_shorthand {
        whole.values[operands.len() - 1] = Value::None;
    }
    for (value, _) in bare.values.iter_mut().zip(operands).filter(|(_, it)| it.is_optional) {
        *value = Value::None;
    }
    std::iter::once(whole).chain((bare != *case).then_some(bare))
}

/// The line that writes `case` with `name`, and the matcher's bytes for it.
fn trial(run: &Run<'_>, name: &str, case: Case) -> Option<(Case, String, Vec<u8>)> {
    let mnemonic = Mnemonic::find(name.as_bytes(), Syntax::Att)?;
    let selected: Instruction = mnemonic.select(&operands(&case), run.modifiers(&case)).ok()?;
    let mut bytes = selected.encode().ok()?.bytes().to_vec();
    let mut line = String::new();
    run.checker.text(&case, &mut line);
    match case.values[0] {
        Value::Ahead(gap) => bytes.resize(bytes.len() + usize::from(gap), 0),
        _ if is_branch(&case) => return None,
        _ => {}
    }
    Some((case, line.replacen(text::mnemonic(run.row(&case), &case), name, 1), bytes))
}
