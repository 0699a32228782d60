//! The encoders of AArch64 and PowerPC: what they refuse, their labels, and their matchers' choices.

#![cfg(all(feature = "aarch64", feature = "powerpc"))]

use rcc_isa::ErrorKind::{self, *};
use rcc_isa::fixed::{Architecture, Assembler, InstructionSet};
use rcc_isa::{aarch64, powerpc};

#[track_caller]
fn refuses<A: Architecture>(expected: ErrorKind, emit: impl FnOnce(&mut Assembler<A>)) {
    let (mut asm, mut code) = (Assembler::new(), vec![1, 2, 3]);
    emit(&mut asm);
    assert_eq!(asm.finish(&mut code).err().map(|error| error.kind()), Some(expected));
    assert_eq!(code, [1, 2, 3]);
}

/// The text of the instruction that a line matches, and its expression if that is not a number.
fn matched(
    set: &'static InstructionSet,
    line: &str,
) -> Result<(String, Option<String>), ErrorKind> {
    let (mnemonic, operands) = line.split_once(' ').unwrap();
    let number = |text: &[u8]| str::from_utf8(text).ok()?.parse().ok();
    let (instruction, open) = set.parse(mnemonic.as_bytes(), operands.as_bytes(), number)?;
    Ok((instruction.to_string(), open.map(|text| String::from_utf8_lossy(text).into_owned())))
}

#[test]
fn aarch64_checks_bitmask_scaled_and_shifted_immediates() {
    use aarch64::{Aarch64, Access, Gpr, Logic, Size};
    let x = Gpr::new(1).unwrap();
    let out_of_range = |emit: &dyn Fn(&mut Assembler<Aarch64>)| refuses(ImmediateOutOfRange, emit);
    for mask in [0, -1, 5, 0x1_0000_0000] {
        out_of_range(&|asm| asm.logic_imm(Size::W, Logic::And, x, x, mask));
    }
    for offset in [-8, 4, 32768] {
        out_of_range(&|asm| asm.access(Access::LdrX, x, x, offset));
    }
    out_of_range(&|asm| asm.add_imm(Size::X, x, x, 4096));
    out_of_range(&|asm| asm.movz(x, 1, 8));
    out_of_range(&|asm| asm.lsl_imm(Size::W, x, x, 32));
    out_of_range(&|asm| {
        asm.fmov_imm(aarch64::Precision::Double, aarch64::Fpr::new(0).unwrap(), 0.1)
    });
}

#[test]
fn powerpc_checks_immediates_and_updates() {
    use powerpc::{Gpr, PowerPc};
    let r = Gpr::new(3).unwrap();
    refuses::<PowerPc>(ImmediateOutOfRange, |asm| asm.addi(r, r, 0x8000));
    refuses::<PowerPc>(ImmediateOutOfRange, |asm| asm.ori(r, r, -1));
    refuses::<PowerPc>(ImmediateOutOfRange, |asm| asm.rlwinm_mask(r, r, 0, 0b101));
    refuses::<PowerPc>(ImmediateOutOfRange, |asm| asm.b(2));
    refuses::<PowerPc>(RepeatedRegister, |asm| asm.lwzu(r, 4, r));
}

#[test]
fn a_branch_reaches_exactly_as_far_as_its_field() {
    let branch_over = |asm: &mut powerpc::Assembler, count: usize| {
        let end = asm.label();
        asm.b_if(powerpc::Cond::Eq, powerpc::CrField::new(0).unwrap(), end);
        (0..count).for_each(|_| asm.nop());
        asm.bind(end);
    };
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    branch_over(&mut asm, 8190);
    asm.finish(&mut code).unwrap();
    let branch = powerpc::INSTRUCTIONS.decode(*code.first_chunk().unwrap()).unwrap();
    assert_eq!(branch.to_string(), "beq\t.+32764");
    refuses(JumpOutOfRange, |asm| branch_over(asm, 8191));
    refuses(UnboundLabel, |asm: &mut powerpc::Assembler| {
        let nowhere = asm.label();
        asm.b(nowhere);
    });
}

#[test]
fn the_stack_pointer_and_the_zero_register_are_not_confused() {
    let set = &aarch64::INSTRUCTIONS;
    assert_eq!(matched(set, "add x0, x1, xzr"), Ok(("add\tx0, x1, xzr".into(), None)));
    assert_eq!(
        matched(set, "add x0, x1, x2, lsl #12"),
        Ok(("add\tx0, x1, x2, lsl #12".into(), None))
    );
    assert_eq!(matched(set, "ldr x0, [xzr]"), Err(NoSuchForm));
    assert_eq!(matched(set, "str sp, [x0]"), Err(NoSuchForm));
    assert_eq!(matched(&powerpc::INSTRUCTIONS, "stwu 3, 4(0)"), Err(NoSuchForm));
}

#[test]
fn a_symbol_may_have_a_registers_name_where_no_register_can_stand() {
    assert_eq!(matched(&aarch64::INSTRUCTIONS, "bl s1"), Ok(("bl\t.+0".into(), Some("s1".into()))));
}

/// llvm-mc lacks these, so their bytes are those of GNU as.
#[test]
fn powerpc_has_what_llvm_mc_lacks() {
    let cases = [
        ("lswx\t%r5, %r3, %r31", 0x7ca3fc2a),
        ("stswx\t%r28, 0, %r4", 0x7f80252a),
        ("mcrxr\t%cr6", 0x7f000400),
        ("eciwx\t%r3, %r4, %r5", 0x7c642a6c),
        ("ecowx\t%r30, 0, %r1", 0x7fc00b6c),
        ("mtfsb0.\t9", 0xfd20008d),
        ("mtfsb1.\t22", 0xfec0004d),
        ("dquai\t-6, %f19, %f24, 1", 0xee7ac286),
    ];
    for (text, word) in cases {
        let bytes = u32::to_be_bytes(word);
        assert_eq!(powerpc::INSTRUCTIONS.decode(bytes).unwrap().to_string(), text);
    }
}

#[test]
fn a_vectors_byte_may_be_negative() {
    let bytes = |operands: &'static [u8], value| {
        aarch64::INSTRUCTIONS.parse(b"movi", operands, |_| Some(value)).unwrap().0.bytes()
    };
    assert_eq!(bytes(b"v25.8b, #-61", -61), bytes(b"v25.8b, #195", 195));
}
