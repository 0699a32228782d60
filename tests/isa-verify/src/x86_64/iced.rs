//! Compares with iced-x86 what llvm-mc does not check: CPU features, operand access, flags,
//! implicit registers, and which prefixes, masks and broadcasts are legal.

use std::collections::BTreeSet;
use std::fmt::Debug;

use iced_x86::{CpuidFeature, Decoder, InstructionInfoFactory, OpAccess, OpKind, RflagsBits};
use rcc_encoder_gen::x86_64::Kind;
use rcc_encoder_gen::x86_64::check::{Case, Value};
use rcc_isa::x86_64::dynamic::{
    Access, Address, Embedded, Form, Instruction, Masking, Operand, OperandKind, Prefix, Reg,
    RegClass,
};

use super::Run;

/// iced-x86's names for the features that every x86-64 processor has and no row names.
const BASELINE: &str = "INTEL8086 INTEL186 INTEL286 INTEL386 INTEL486 X64 CPUID TSC MSR RDPMC SEP \
    SYSCALL SMM PAUSE MULTIBYTENOP";

/// The names that differ from the tables' by more than case and punctuation.
const RENAMED: [(&str, &str); 16] = [
    ("FPU", "x87"),
    ("FPU287", "x87"),
    ("FPU387", "x87"),
    ("CMPXCHG16B", "cx16"),
    ("BMI1", "bmi"),
    ("PREFETCHW", "prfchw"),
    ("CET_SS", "shstk"),
    ("PCLMULQDQ", "pclmul"),
    ("RDRAND", "rdrnd"),
    ("CLFSH", "clflush"),
    ("MONITOR", "mwait"),
    ("HLE_or_RTM", "rtm"),
    ("SSE4_1", "sse4.1"),
    ("SSE4_2", "sse4.2"),
    ("CET_IBT", "cet-ibt"),
    ("AVX512_VPOPCNTDQ", "avx512vpopcntdq"),
];

/// Features that imply another, which the tables name and iced-x86 leaves out.
const IMPLIED: [(&str, &str); 3] =
    [("avx512vl", "avx512f"), ("vaes", "avx"), ("vpclmulqdq", "avx")];

/// The tables' name for a feature, or `None` for one of the baseline.
pub(super) fn feature_name(feature: CpuidFeature) -> Option<String> {
    let name = format!("{feature:?}");
    let renamed =
        RENAMED.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| (*ours).into());
    let is_baseline = BASELINE.split_whitespace().any(|baseline| baseline == name);
    (!is_baseline).then(|| renamed.unwrap_or_else(|| name.to_lowercase().replace('_', "")))
}

pub(super) fn decode(bytes: &[u8]) -> iced_x86::Instruction {
    Decoder::new(64, bytes, 0).decode()
}

pub(super) fn check(run: &Run<'_>, cases: &[Case]) {
    let mut factory = InstructionInfoFactory::new();
    let mut judged = BTreeSet::new();
    for mut case in cases.iter().copied().filter(|case| !run.row(case).is_alias) {
        // iced-x86 works the flags of a shift out for its very count, so give all the same one.
        let operands = &run.row(&case).operands;
        for (value, operand) in case.values.iter_mut().zip(operands) {
            if let Kind::Imm(..) = operand.kind {
                *value = Value::Imm(5);
            }
        }
        let Ok(ours) = run.instruction(&case) else { continue };
        let Ok(encoded) = ours.encode() else { continue };
        let theirs = decode(encoded.bytes());
        let mut differences = Differences::default();
        differences.note(
            "length",
            encoded.bytes().len(),
            if theirs.is_invalid() { 0 } else { theirs.len() },
        );
        if differences.0.is_empty() {
            compare_form(&ours, &theirs, &mut differences);
            if is_ordinary(&ours) {
                judged.insert(case.form);
                compare_effects(&ours, &theirs, &mut factory, &mut differences);
            }
        }
        if !differences.0.is_empty() {
            run.fail(&case, differences.0.join("\n"));
        }
    }
    for case in cases.iter().filter(|case| !run.row(case).is_alias && !judged.contains(&case.form))
    {
        run.fail(case, "no case of this form could be compared with iced-x86".into());
    }
    run.report.count("forms compared with iced-x86", judged.len());
}

#[derive(Default)]
struct Differences(Vec<String>);

impl Differences {
    fn note<T: Debug + PartialEq>(&mut self, what: &str, ours: T, theirs: T) {
        if ours != theirs {
            self.0.push(format!("{what}: the tables have {ours:x?}, iced-x86 {theirs:x?}"));
        }
    }
}

/// Whether it lacks what makes iced-x86 refine its answer: a merging mask, a repeat prefix, or
/// one register twice, as in `xor eax, eax`.
fn is_ordinary(instruction: &Instruction) -> bool {
    let registers: Vec<_> = instruction
        .operands()
        .iter()
        .filter_map(register)
        .map(|it| (it.class() as u8 > 3, it.number()))
        .collect();
    let repeats = (1..registers.len()).any(|last| registers[..last].contains(&registers[last]));
    let modifiers = instruction.modifiers();
    let is_masked = modifiers.mask.is_some() && instruction.form().masking() != Masking::Required;
    !repeats && !is_masked && modifiers.prefix.is_none()
}

fn register(operand: &Operand) -> Option<Reg> {
    if let Operand::Reg(register) = operand { Some(*register) } else { None }
}

fn convert(register: iced_x86::Register) -> Option<Reg> {
    let name = format!("{register:?}");
    let is_numbered_byte = register.is_gpr8() && name.starts_with('R');
    Reg::named(if is_numbered_byte { name.replace('L', "B") } else { name }.as_bytes())
}

fn compare_form(ours: &Instruction, theirs: &iced_x86::Instruction, differences: &mut Differences) {
    let (form, code) = (ours.form(), theirs.op_code());
    let closure = |mut names: BTreeSet<String>| {
        let implied = IMPLIED.iter().filter(|(feature, _)| names.contains(*feature));
        let implied: Vec<_> = implied.map(|(_, implied)| (*implied).into()).collect();
        names.extend(implied);
        names
    };
    // iced-x86 has no feature for the bit that allows `lahf` in 64-bit mode.
    let features = form.features().filter(|&name| name != "sahf").map(String::from).collect();
    let expected = theirs.cpuid_features().iter().filter_map(|&it| feature_name(it)).collect();
    differences.note("features", closure(features), closure(expected));
    differences.note("masking", form.masking() != Masking::None, code.can_use_op_mask_register());
    differences.note(
        "mask required",
        form.masking() == Masking::Required,
        code.require_op_mask_register(),
    );
    differences.note("notrack", form.allows(Prefix::Notrack), code.can_use_notrack_prefix());
    differences.note(
        "rep",
        form.allows(Prefix::Rep) || form.allows(Prefix::Repe),
        code.can_use_rep_prefix(),
    );
    if let Some(Operand::Mem(memory, bits)) = memory_operand(ours) {
        differences.note("lock", form.allows(Prefix::Lock), code.can_use_lock_prefix());
        differences.note("broadcast", form.broadcast_bits().is_some(), code.can_broadcast());
        if bits != 0 {
            differences.note("memory bits", usize::from(bits), 8 * theirs.memory_size().size());
        }
        if !theirs.is_ip_rel_memory_operand() {
            let displacement = Address::from(memory).displacement as u32;
            differences.note("displacement", displacement, theirs.memory_displacement32());
        }
    } else {
        differences.note(
            "zeroing",
            form.masking() == Masking::MergeOrZero,
            code.can_use_zeroing_masking(),
        );
        differences.note(
            "rounding",
            form.embedded() == Embedded::Rounding,
            code.can_use_rounding_control() && !code.ignores_rounding_control(),
        );
        differences.note(
            "sae",
            form.embedded() == Embedded::Sae,
            code.can_suppress_all_exceptions(),
        );
    }
}

/// The operand that ModR/M addresses, if it is memory.
fn memory_operand(instruction: &Instruction) -> Option<Operand> {
    let operands = instruction.form().operands().iter().zip(instruction.operands());
    let mut explicit = operands.filter(|(spec, _)| !matches!(spec.kind, OperandKind::Indirect(..)));
    explicit.find(|(_, operand)| matches!(operand, Operand::Mem(..))).map(|(_, operand)| *operand)
}

fn compare_effects(
    ours: &Instruction,
    theirs: &iced_x86::Instruction,
    factory: &mut InstructionInfoFactory,
    differences: &mut Differences,
) {
    let (form, info) = (ours.form(), factory.info(theirs));
    for (index, (spec, operand)) in form.operands().iter().zip(ours.operands()).enumerate() {
        let is_it = |&position: &u32| match (operand, spec.kind, theirs.op_kind(position)) {
            (_, OperandKind::Indirect(..), _) => position as usize == index,
            (Operand::Reg(it), _, OpKind::Register) => {
                convert(theirs.op_register(position)).is_some_and(|other| is_same(*it, other))
            }
            (Operand::Mem(..) | Operand::Absolute(_), _, kind) => kind == OpKind::Memory,
            _ => false,
        };
        match (0..theirs.op_count()).find(is_it) {
            Some(position) => {
                let expected = match (info.op_access(position), operand) {
                    // Memory that a masked store skips is not read either.
                    (OpAccess::CondWrite, Operand::Mem(..)) => Access::Write,
                    (other, _) => access(other),
                };
                differences.note(&format!("operand {}", index + 1), spec.access, expected);
            }
            None if spec.is_optional || matches!(operand, Operand::Imm(_) | Operand::Rel(_)) => {}
            None => differences.0.push(format!("iced-x86 does not find operand {}", index + 1)),
        }
    }
    let effects = form.effects();
    differences.note("flags read", effects.flags_read, flags(theirs.rflags_read()));
    let written = theirs.rflags_written() | theirs.rflags_set() | theirs.rflags_cleared();
    differences.note("flags written", effects.flags_written, flags(written));
    differences.note("flags undefined", effects.flags_undefined, flags(theirs.rflags_undefined()));
    let mut used = (0, 0);
    for it in info.used_registers().iter().filter(|it| it.register().is_gpr()) {
        add(&mut used, it.register().full_register().number() as u8, access(it.access()));
    }
    differences.note("general registers (read, written)", general_registers(form, ours), used);
}

/// A selector in a general register is spelled in different widths.
fn is_same(a: Reg, b: Reg) -> bool {
    let is_wide =
        |it: Reg| matches!(it.class(), RegClass::Gpr16 | RegClass::Gpr32 | RegClass::Gpr64);
    a == b || is_wide(a) && is_wide(b) && a.number() == b.number()
}

fn access(access: OpAccess) -> Access {
    match access {
        OpAccess::None | OpAccess::NoMemAccess => Access::None,
        OpAccess::Read | OpAccess::CondRead => Access::Read,
        OpAccess::Write => Access::Write,

        _ => Access::ReadWrite,
    }
}

fn add((read, written): &mut (u16, u16), number: u8, access: Access) {
    *read |= u16::from(matches!(access, Access::Read | Access::ReadWrite)) << number;
    *written |= u16::from(matches!(access, Access::Write | Access::ReadWrite)) << number;
}

/// The general registers read and written, in operands, in addresses and implicitly.
fn general_registers(form: Form, instruction: &Instruction) -> (u16, u16) {
    let mut used = (form.effects().registers_read, form.effects().registers_written);
    let mut note = |register: Reg, access| {
        if register.class() as u8 <= RegClass::Gpr64 as u8 {
            add(&mut used, register.number() - 4 * u8::from(register.is_high_byte()), access);
        }
    };
    for (spec, operand) in form.operands().iter().zip(instruction.operands()) {
        match *operand {
            Operand::Reg(register) => note(register, spec.access),
            // These two do not even compute their address.
            Operand::Mem(memory, _) if !matches!(form.name(), "nop" | "ud1") => {
                let address = Address::from(memory);
                address.base.into_iter().chain(address.index).for_each(|it| note(it, Access::Read));
            }
            _ => {}
        }
    }
    used
}

fn flags(set: u32) -> u16 {
    use RflagsBits as F;
    let places = [
        (F::CF, 0),
        (F::PF, 2),
        (F::AF, 4),
        (F::ZF, 6),
        (F::SF, 7),
        (F::IF, 9),
        (F::DF, 10),
        (F::OF, 11),
    ];
    places.iter().filter(|(flag, _)| set & flag != 0).map(|(_, place)| 1 << place).sum()
}
