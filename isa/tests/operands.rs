//! Immediates of every integer type, the widths of a register, and operands as text.

use rcc_isa::x86_64::{regs::*, *};

fn assemble(emit: impl FnOnce(&mut Assembler)) -> Result<Vec<u8>, ErrorKind> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    emit(&mut asm);
    asm.finish(&mut code).map(drop).map_err(|error| error.kind())?;
    Ok(code)
}

#[test]
fn an_immediate_of_any_type_gives_the_bytes_of_its_value() {
    macro_rules! each {
        ($($integer:ty)*) => {$(
            let code = assemble(|asm| {
                let five: $integer = 5;
                asm.add(RCX, five);
                asm.push(five);
                asm.shl(EDX, five);
                asm.mov(RegMem::Reg(Gpr::RBX).byte(), five);
                asm.sized(Size::Dword).alu(AluOp::Cmp, Gpr::RSI, five);
            });
            assert_eq!(code.unwrap(), [0x48, 0x83, 0xC1, 5, 0x6A, 5, 0xC1, 0xE2, 5, 0xB3, 5, 0x83, 0xFE, 5]);
        )*};
    }
    each!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
}

#[test]
fn no_integer_is_truncated_or_changes_its_sign() {
    let too_large = Err(ErrorKind::ImmediateOutOfRange);
    assert_eq!(assemble(|asm| asm.mov(RAX, u64::MAX)), assemble(|asm| asm.mov(RAX, -1i8)));
    assert_eq!(assemble(|asm| asm.mov(RAX, 1u64 << 63)).unwrap(), b"\x48\xB8\0\0\0\0\0\0\0\x80");
    assert_eq!(assemble(|asm| asm.add(RCX, 255u8)).unwrap(), [0x48, 0x81, 0xC1, 255, 0, 0, 0]);
    assert_eq!(assemble(|asm| asm.and(RCX, !15usize)).unwrap(), [0x48, 0x83, 0xE1, 0xF0]);
    assert_eq!(assemble(|asm| asm.add(RAX, u32::MAX)), too_large);
    assert_eq!(assemble(|asm| asm.mov(EAX, u64::MAX)), too_large);
    assert_eq!(assemble(|asm| asm.shl(RAX, u64::MAX)), too_large);
    assert_eq!(assemble(|asm| asm.sized(Size::Dword).mov(Gpr::RAX, u64::MAX)), too_large);
    assert_eq!(assemble(|asm| asm.mov(RAX, 1u128 << 64)), too_large);
    assert_eq!(assemble(|asm| asm.mov(RAX, u128::MAX)), too_large);
    assert_eq!(assemble(|asm| asm.mov(RAX, i128::from(i64::MIN) - 1)), too_large);
}

#[test]
fn a_literal_is_an_i64_and_a_lone_immediate_can_be_converted_into() {
    assert_eq!(assemble(|asm| asm.mov(RAX, 0x1_0000_0000)).unwrap(), b"\x48\xB8\0\0\0\0\x01\0\0\0");
    assert_eq!(assemble(|asm| asm.mov(RAX, 1 << 31)), assemble(|asm| asm.mov(RAX, 1u32 << 31)));
    assert_eq!(
        assemble(|asm| asm.pshufd(XMM0, XMM1, 27u8.into())).unwrap(),
        b"\x66\x0F\x70\xC1\x1B"
    );
}

#[test]
fn a_register_has_every_width() {
    assert_eq!((R9.byte(), R9B.word(), R9W.dword(), R9D.qword()), (R9B, R9W, R9D, R9));
    assert_eq!((ESP.byte(), SPL.qword(), EDI.gpr()), (SPL, RSP, Gpr::RDI));
    assert_eq!([AH, CH, DH, BH].map(Gpr8::dword), [EAX, ECX, EDX, EBX]);
    assert_eq!((XMM17.ymm(), YMM17.zmm(), ZMM17.xmm()), (YMM17, ZMM17, XMM17));
}

#[test]
fn operands_are_displayed_in_intels_syntax() {
    assert_eq!(
        format!("{AH} {SIL} {R10W} {EAX} {} {ST3} {ZMM31} {K1} {FS}", Gpr::R8),
        "ah sil r10w eax r8 st(3) zmm31 k1 fs"
    );
    assert_eq!(format!("j{:4}|{RAX:>5}", Cond::Ae), "jae  |  rax");
    let (label, symbol) = (Assembler::new().labels(4).get(3), Symbol { id: 7, kind: 0 });
    let addresses = [
        (Mem::at(RDI, -8).index(RSI, 4).segment(FS), "fs:[rdi + 4*rsi - 8]"),
        (Mem::at(RAX, 0).address32(), "[eax]"),
        (Mem::absolute(16), "[16]"),
        (Mem::label(label), "[rip + label3]"),
        (Mem::symbol(symbol).offset(8), "[rip + symbol7 + 8]"),
        (Mem::at(RAX, 0).index(RCX, 3), "[invalid: the scale must be 1, 2, 4 or 8]"),
    ];
    addresses.iter().for_each(|(address, text)| assert_eq!(address.to_string(), *text));
    assert_eq!(Mem::at(RBP, 4).dword().to_string(), "dword ptr [rbp + 4]");
    assert_eq!(Mem::at(RBP, 0).vector_index(YMM2, 8).to_string(), "[rbp + 8*ymm2]");
    assert_eq!(RegMem::Reg(Gpr::RCX).word().to_string(), "cx");
}
