//! 32-bit and 16-bit mode, on what the sweep against llvm-mc does not reach.

use rcc_isa::x86_64::dynamic::*;
use rcc_isa::x86_64::{Assembler, Cond, ErrorKind, Gpr, Mem, Mode, Size, regs::*};

fn select(mode: Mode, name: &str, operands: &[Operand]) -> Result<Instruction, ErrorKind> {
    let mut modifiers = Modifiers::default();
    modifiers.mode = mode;
    Mnemonic::find(name.as_bytes(), Syntax::Att).unwrap().select(operands, modifiers)
}

fn bytes(mode: Mode, name: &str, operands: &[Operand]) -> Result<Vec<u8>, ErrorKind> {
    Ok(select(mode, name, operands)?.encode()?.bytes().to_vec())
}

fn address(
    base: impl Into<Reg>,
    index: Option<Reg>,
    displacement: i64,
) -> Result<Operand, ErrorKind> {
    let address = Address { base: Some(base.into()), index, displacement, ..Address::default() };
    Ok(Mem::try_from(address)?.into())
}

fn text(mode: Mode, bytes: &[u8], syntax: Syntax) -> String {
    decode_in(mode, bytes).unwrap().0.text(syntax).to_string()
}

#[test]
fn a_name_without_a_size_has_the_modes_own() {
    for mode in Mode::ALL {
        assert_eq!(bytes(mode, "ret", &[]).unwrap(), [0xC3]);
        assert_eq!(bytes(mode, "pushf", &[]).unwrap(), [0x9C]);
        assert_eq!(bytes(mode, "push", &[1.into()]).unwrap(), [0x6A, 1]);
    }
    assert_eq!(bytes(Mode::Bits16, "retl", &[]).unwrap(), [0x66, 0xC3]);
    assert_eq!(bytes(Mode::Bits16, "call", &[Operand::Rel(1)]).unwrap(), [0xE8, 1, 0]);
    assert_eq!(bytes(Mode::Bits32, "call", &[Operand::Rel(1)]).unwrap(), [0xE8, 1, 0, 0, 0]);
}

#[test]
fn a_large_value_does_not_change_the_size_of_a_push() {
    let large = [0x12345.into()];
    assert_eq!(bytes(Mode::Bits16, "push", &large), Err(ErrorKind::ImmediateOutOfRange));
    assert_eq!(bytes(Mode::Bits16, "pushl", &large).unwrap(), [0x66, 0x68, 0x45, 0x23, 1, 0]);
}

#[test]
fn what_a_mode_lacks_is_refused() {
    let wrong = Err(ErrorKind::WrongMode);
    assert_eq!(bytes(Mode::Bits64, "aaa", &[]), wrong);
    assert_eq!(bytes(Mode::Bits64, "mov", &[AX.into(), address(BX, None, 0).unwrap()]), wrong);
    for mode in [Mode::Bits32, Mode::Bits16] {
        let memories =
            [address(RAX, None, 0).unwrap(), address(R8D, None, 0).unwrap(), Mem::rip(0).into()];
        for source in memories.into_iter().chain([R8D.into(), R16D.into()]) {
            assert_eq!(bytes(mode, "mov", &[EAX.into(), source]), wrong, "{source:?}");
        }
        assert_eq!(bytes(mode, "mov", &[AL.into(), SIL.into()]), wrong);
        assert_eq!(bytes(mode, "inc", &[RAX.into()]), wrong);
        assert_eq!(bytes(mode, "vblendvps", &[XMM0, XMM1, XMM2, XMM8].map(Operand::from)), wrong);
    }
}

#[test]
fn a_16_bit_address_has_one_of_eight_shapes() {
    let load = |address| bytes(Mode::Bits16, "mov", &[AX.into(), address?]);
    assert_eq!(load(address(SI, Some(BX.into()), 0)).unwrap(), [0x8B, 0x00]);
    assert_eq!(load(address(BX, None, 0xFFF0)).unwrap(), [0x8B, 0x47, 0xF0]);
    assert_eq!(load(address(AX, None, 0)), Err(ErrorKind::InvalidAddress));
    assert_eq!(load(address(SI, Some(DI.into()), 0)), Err(ErrorKind::InvalidAddress));
    assert_eq!(load(address(BX, Some(ESI.into()), 0)), Err(ErrorKind::InvalidAddress));
    assert_eq!(load(address(BX, None, 0x10000)), Err(ErrorKind::DisplacementOutOfRange));
}

#[test]
fn an_absolute_address_is_never_cut() {
    let load = |mode, address| bytes(mode, "mov", &[BX.into(), address]);
    let beyond_16 = Mem::absolute(0x12345).into();
    assert_eq!(load(Mode::Bits16, beyond_16).unwrap(), [0x67, 0x8B, 0x1D, 0x45, 0x23, 1, 0]);
    let high = Operand::Absolute(0xF000_0000);
    assert_eq!(load(Mode::Bits32, high).unwrap(), [0x66, 0x8B, 0x1D, 0, 0, 0, 0xF0]);
    assert_eq!(load(Mode::Bits64, high), Err(ErrorKind::DisplacementOutOfRange));
}

/// The manual and GNU as scale it there too; llvm-mc 19 does not.
#[test]
fn evex_scales_the_short_displacement_of_a_16_bit_address() {
    let operands = [ZMM2.into(), ZMM1.into(), address(BX, None, 64).unwrap()];
    assert_eq!(
        bytes(Mode::Bits16, "vaddps", &operands).unwrap(),
        [0x62, 0xF1, 0x74, 0x48, 0x58, 0x57, 1]
    );
}

#[test]
fn the_addresses_of_a_string_instruction_give_its_prefixes() {
    let (to, from) = (address(EDI, None, 0).unwrap(), address(ESI, None, 0).unwrap());
    assert_eq!(bytes(Mode::Bits16, "movsl", &[to, from]).unwrap(), [0x67, 0x66, 0xA5]);
    assert_eq!(bytes(Mode::Bits32, "movsl", &[to, from]).unwrap(), [0xA5]);
    let narrow = address(SI, None, 0).unwrap();
    assert_eq!(bytes(Mode::Bits32, "movsl", &[to, narrow]), Err(ErrorKind::InvalidAddress));
    let far = Mem::at(RSI, 0).segment(FS).into();
    assert_eq!(bytes(Mode::Bits64, "lodsb", &[far]).unwrap(), [0x64, 0xAC]);
}

#[test]
fn the_same_bytes_read_differently_in_each_mode() {
    let texts = Mode::ALL.map(|mode| text(mode, &[0x48, 0x8B, 0x07], Syntax::Att));
    assert_eq!(texts, ["movq (%rdi), %rax", "decl %eax", "decw %ax"]);
    assert_eq!(text(Mode::Bits32, &[0xC5, 0x18], Syntax::Att), "ldsl (%eax), %ebx");
    assert_eq!(text(Mode::Bits32, &[0xC5, 0xF8, 0x77], Syntax::Att), "vzeroupper");
}

#[test]
fn a_size_that_no_operand_shows_is_printed() {
    assert_eq!(text(Mode::Bits16, &[0x66, 0xC3], Syntax::Att), "retl");
    assert_eq!(text(Mode::Bits16, &[0x66, 0xC3], Syntax::Intel), "data32 ret");
    assert_eq!(text(Mode::Bits16, &[0x67, 0xA0, 8, 0, 0, 0], Syntax::Att), "addr32 movb 8, %al");
}

fn typed(emit: impl FnOnce(&mut Assembler)) -> Result<Vec<u8>, ErrorKind> {
    let (mut asm, mut code) = (Assembler::new_32_bit(), Vec::new());
    emit(&mut asm);
    asm.finish(&mut code).map_err(|error| error.kind())?;
    Ok(code)
}

#[test]
fn typed_methods_write_32_bit_code() {
    let code = typed(|asm| {
        let again = asm.here();
        asm.add(EAX, Mem::absolute(8));
        asm.j(Cond::Ne, again);
        asm.jecxz(again);
        asm.ret();
    });
    assert_eq!(code.unwrap(), [0x03, 0x05, 8, 0, 0, 0, 0x75, 0xF8, 0xE3, 0xF6, 0xC3]);
}

#[test]
fn typed_methods_refuse_what_needs_the_other_mode() {
    let mistakes: [fn(&mut Assembler); 9] = [
        |asm| asm.push(RAX),
        |asm| asm.sized(Size::Qword).push(1),
        |asm| asm.pushfq(),
        |asm| asm.mov(EAX, R8D),
        |asm| asm.mov(AL, DIL),
        |asm| asm.mov(EAX, Mem::at(Gpr::R8, 0)),
        |asm| asm.call(rcc_isa::Address(0x1000)),
        |asm| asm.instruction(&select(Mode::Bits64, "ret", &[]).unwrap()),
        |asm| {
            let label = asm.here();
            asm.lea(EAX, Mem::label(label));
        },
    ];
    for (index, mistake) in mistakes.into_iter().enumerate() {
        assert_eq!(typed(mistake), Err(ErrorKind::WrongMode), "mistake {index}");
    }
    let mut asm = Assembler::new();
    asm.push(EAX);
    assert_eq!(asm.finish(&mut Vec::new()).unwrap_err().kind(), ErrorKind::WrongMode);
}
