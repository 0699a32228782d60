//! What types cannot catch is an error value, and never different code.

use rcc_isa::x86_64::{ErrorKind::*, regs::*, *};

#[track_caller]
fn refuses(expected: ErrorKind, emit: impl FnOnce(&mut Assembler)) {
    let (mut asm, mut code) = (Assembler::new(), vec![1, 2, 3]);
    emit(&mut asm);
    assert_eq!(asm.finish(&mut code).err().map(|error| error.kind()), Some(expected));
    assert_eq!(code, [1, 2, 3]);
}

#[test]
fn immediates_out_of_range() {
    refuses(ImmediateOutOfRange, |asm| asm.add(BL, 256));
    refuses(ImmediateOutOfRange, |asm| asm.add(AL, -129));
    refuses(ImmediateOutOfRange, |asm| asm.add(BX, 0x1_0000));
    refuses(ImmediateOutOfRange, |asm| asm.add(EAX, 1 << 32));
    refuses(ImmediateOutOfRange, |asm| asm.add(RAX, 1 << 31));
    refuses(ImmediateOutOfRange, |asm| asm.push(1 << 31));
    refuses(ImmediateOutOfRange, |asm| asm.shl(EAX, 256));
    refuses(ImmediateOutOfRange, |asm| asm.enter(0, 256));
    refuses(ImmediateOutOfRange, |asm| asm.mov(Mem::at(RAX, 0).qword(), 1 << 31));
    refuses(ImmediateOutOfRange, |asm| asm.sized(Size::Dword).mov(Gpr::RAX, 1 << 32));
    refuses(ImmediateOutOfRange, |asm| asm.sized(Size::Byte).alu(AluOp::Or, Gpr::RBX, 300));
}

#[test]
fn bad_addresses() {
    refuses(DisplacementOutOfRange, |asm| asm.mov(EAX, Mem::at(RAX, 1 << 31)));
    refuses(DisplacementOutOfRange, |asm| asm.mov(EAX, Mem::at(RAX, i64::MIN)));
    refuses(DisplacementOutOfRange, |asm| asm.mov(EAX, Mem::at(RAX, -1).offset(-1 << 31)));
    refuses(InvalidIndex, |asm| asm.mov(EAX, Mem::at(RAX, 0).index(RSP, 1)));
    refuses(InvalidIndex, |asm| asm.mov(EAX, Mem::rip(0).index(RAX, 1)));
    refuses(InvalidScale, |asm| asm.mov(EAX, Mem::at(RAX, 0).index(RCX, 3)));
}

#[test]
fn registers_that_the_prefix_cannot_hold() {
    refuses(HighByteWithRex, |asm| asm.mov(AH, SIL));
    refuses(HighByteWithRex, |asm| asm.mov(R8B, BH));
    refuses(HighByteWithRex, |asm| asm.movzx(RAX, AH));
    refuses(HighByteWithRex, |asm| asm.mov(CH, Mem::at(R8, 0)));
    refuses(RegisterNeedsEvex, |asm| asm.addps(XMM16, XMM0));
    refuses(RegisterNeedsEvex, |asm| asm.addps(XMM0, XMM31));
}

#[test]
fn fixed_operands_and_missing_sizes() {
    refuses(WrongFixedOperand, |asm| asm.shl(EAX, DL));
    refuses(WrongFixedOperand, |asm| asm.fadd(ST1, ST2));
    refuses(NoSuchForm, |asm| asm.sized(Size::Byte).imul(Gpr::RAX, Gpr::RCX));
    refuses(NoSuchForm, |asm| asm.sized(Size::Qword).lock_alu(AluOp::Cmp, Mem::at(RAX, 0), 1));
}

#[test]
fn misused_labels() {
    refuses(UnboundLabel, |asm| {
        let nowhere = asm.label();
        asm.jmp(nowhere);
    });
    refuses(UnboundLabel, |asm| {
        let nowhere = asm.labels(2).get(2);
        asm.lea(RAX, Mem::label(nowhere));
    });
    refuses(InvalidLabel, |asm| {
        let twice = asm.here();
        asm.bind(twice);
    });
    refuses(JumpOutOfRange, |asm| {
        let start = asm.here();
        asm.bytes(&[0; 127]);
        asm.jrcxz(start);
    });
    refuses(JumpOutOfRange, |asm| {
        let end = asm.label();
        asm.jmp(Short(end));
        asm.align(256);
        asm.bind(end);
    });
    refuses(MissingBase, |asm| {
        let start = asm.here();
        asm.label_address(start);
    });
    refuses(InvalidAlignment, |asm| asm.align(12));
    refuses(InvalidAlignment, |asm| _ = asm.constant(&[1], 0));
}

#[test]
fn labels_of_another_assembler_or_of_finished_code() {
    let uses: [fn(&mut Assembler, Label); 9] = [
        Assembler::bind,
        Assembler::jmp,
        Assembler::call,
        Assembler::jrcxz,
        Assembler::label_address,
        |asm, label| asm.label_difference(label, label),
        |asm, label| asm.lea(RAX, Mem::label(label)),
        |asm, label| _ = asm.patchable_jump(label),
        |asm, label| {
            asm.bytes(&[0; 4]);
            asm.refer_to_label(4, label, 0);
        },
    ];
    for misuse in uses {
        for is_stale in [false, true] {
            refuses(InvalidLabel, |asm| {
                let wrong = if is_stale { asm.here() } else { Assembler::new().here() };
                asm.finish(&mut Vec::new()).unwrap();
                asm.set_base(0);
                asm.here();
                misuse(asm, wrong);
            });
        }
    }
}

#[test]
fn an_error_names_its_instruction_and_where_that_would_have_stood() {
    let fault = |emit: fn(&mut Assembler, Label)| {
        let (mut asm, mut code) = (Assembler::new(), vec![FILLER; 16]);
        let (end, nowhere) = (asm.label(), asm.label());
        asm.jmp(end);
        asm.align(8);
        emit(&mut asm, nowhere);
        asm.bytes(&[0; 200]);
        asm.bind(end);
        let error = asm.finish(&mut code).unwrap_err();
        assert_eq!((error.position(), error.offset()), (9, 24));
        error.instruction()
    };
    assert_eq!(fault(|asm, _| asm.add(AL, 256)), Some("add"));
    assert_eq!(fault(|asm, _| asm.sized(Size::Byte).alu(AluOp::Xor, Gpr::RAX, 256)), Some("xor"));
    assert_eq!(fault(|asm, _| asm.sized(Size::Byte).imul(Gpr::RAX, Gpr::RAX)), Some("imul"));
    assert_eq!(fault(|asm, _| asm.enter(0, 256)), Some("enter"));
    assert_eq!(fault(|asm, _| asm.fstcw(Mem::at(RAX, 1 << 40))), Some("fstcw"));
    assert_eq!(fault(|asm, nowhere| asm.fstcw(Mem::label(nowhere))), Some("fstcw"));
    assert_eq!(fault(|asm, nowhere| asm.j(Cond::Le, nowhere)), Some("jle"));
    assert_eq!(fault(|asm, nowhere| asm.jecxz(nowhere)), Some("jecxz"));
    assert_eq!(fault(|asm, nowhere| asm.label_difference(nowhere, nowhere)), None);
}

#[test]
fn the_first_error_is_reported_with_its_position_and_then_forgotten() {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    asm.nop();
    asm.mov(AH, SIL);
    asm.add(AL, 256);
    let error = asm.finish(&mut code).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`mov` at byte 1: ah, ch, dh and bh cannot be used with a REX prefix"
    );
    asm.ret();
    asm.finish(&mut code).unwrap();
    assert_eq!(code, [0xC3]);
}
