//! The matcher, the decoder and the printer, on what the sweep against llvm-mc does not reach.

use rcc_isa::x86_64::dynamic::*;
use rcc_isa::x86_64::{Assembler, ErrorKind, Mem, Symbol, regs::*};

fn select(name: &str, operands: &[Operand], modifiers: Modifiers) -> Result<Vec<u8>, ErrorKind> {
    let instruction =
        Mnemonic::find(name.as_bytes(), Syntax::Att).unwrap().select(operands, modifiers)?;
    Ok(instruction.encode()?.bytes().to_vec())
}

fn plain(name: &str, operands: &[Operand]) -> Result<Vec<u8>, ErrorKind> {
    select(name, operands, Modifiers::default())
}

fn memory() -> Operand {
    Mem::at(RAX, 0).into()
}

#[test]
fn mnemonics_belong_to_their_syntax_and_have_no_case() {
    assert!(Mnemonic::find(b"MOVZBL", Syntax::Att).is_some());
    assert!(Mnemonic::find(b"movzbl", Syntax::Intel).is_none());
    assert!(Mnemonic::find(b"", Syntax::Att).is_none());
}

#[test]
fn the_matcher_says_what_is_wrong() {
    assert_eq!(plain("add", &[memory(), 1.into()]), Err(ErrorKind::AmbiguousSize));
    assert_eq!(plain("movs", &[]), Err(ErrorKind::AmbiguousSize));
    assert_eq!(plain("addb", &[AL.into(), 300.into()]), Err(ErrorKind::ImmediateOutOfRange));
    assert_eq!(plain("addl", &[RAX.into(), EBX.into()]), Err(ErrorKind::NoSuchForm));
    assert_eq!(plain("addps", &[XMM16.into(), XMM0.into()]), Err(ErrorKind::RegisterNeedsEvex));
    assert_eq!(plain("mov", &[AH.into(), SIL.into()]), Err(ErrorKind::HighByteWithRex));
    assert_eq!(plain("jrcxz", &[Operand::Rel(128)]), Err(ErrorKind::JumpOutOfRange));
    assert_eq!(plain("push", &[memory()]), Ok(vec![0xFF, 0x30]));
}

#[test]
fn lock_needs_an_update_of_memory() {
    let mut lock = Modifiers::default();
    lock.prefix = Some(Prefix::Lock);
    assert_eq!(select("add", &[memory(), EAX.into()], lock), Ok(vec![0xF0, 0x01, 0x00]));
    for (name, first) in [("add", EBX.into()), ("cmp", memory()), ("mov", memory())] {
        assert_eq!(select(name, &[first, EAX.into()], lock), Err(ErrorKind::InvalidPrefix));
    }
}

#[test]
fn masks_and_gathers_are_checked() {
    let masked = |mask, zeroing| {
        let mut modifiers = Modifiers::default();
        (modifiers.mask, modifiers.zeroing) = (mask, zeroing);
        modifiers
    };
    let refused = Err(ErrorKind::InvalidMask);
    assert_eq!(select("vmovaps", &[ZMM0.into(), ZMM1.into()], masked(Some(K0), false)), refused);
    assert_eq!(select("vmovaps", &[ZMM0.into(), ZMM1.into()], masked(None, true)), refused);
    assert_eq!(select("vmovaps", &[memory(), ZMM1.into()], masked(Some(K1), true)), refused);
    let address = Address { index: Some(ZMM1.into()), ..Address::default() };
    let indices = Mem::try_from(address).unwrap().into();
    assert_eq!(plain("vpgatherdd", &[ZMM0.into(), indices]), refused);
    let overlapping = select("vpgatherdd", &[ZMM1.into(), indices], masked(Some(K1), false));
    assert_eq!(overlapping, Err(ErrorKind::OverlappingRegisters));
}

#[test]
fn an_unknown_immediate_gets_the_long_form() {
    assert_eq!(plain("add", &[EBX.into(), Operand::UnknownImm]), Ok(vec![0x81, 0xC3, 0, 0, 0, 0]));
    assert_eq!(plain("shl", &[EBX.into(), Operand::UnknownImm]), Ok(vec![0xC1, 0xE3, 0]));
}

#[test]
fn an_address_has_registers_of_one_width() {
    let mixed = Address { base: Some(RAX.into()), index: Some(ECX.into()), ..Address::default() };
    assert_eq!(Mem::try_from(mixed), Err(ErrorKind::InvalidAddress));
}

#[test]
fn every_register_is_found_by_its_name() {
    use RegClass::*;
    let classes =
        [Gpr8, Gpr16, Gpr32, Gpr64, St, Mmx, Xmm, Ymm, Zmm, Kreg, Segment, Cr, Dr, Tmm, Rip];
    let all =
        classes.into_iter().flat_map(|class| (0..32).filter_map(move |it| Reg::new(class, it)));
    for register in all.chain([AH, CH, DH, BH].map(Reg::from)) {
        let name = register.to_string().replace(['(', ')'], "").to_uppercase();
        assert_eq!(Reg::named(name.as_bytes()), Some(register));
    }
    for name in ["", "r7", "r32", "tmm8", "xmm32", "xmm01", "k8", "sl", "sph", "axl", "foobar"] {
        assert_eq!(Reg::named(name.as_bytes()), None, "{name}");
    }
}

#[test]
fn needless_prefixes_and_long_spellings_survive_decoding() {
    let cases: [(&[u8], &str); 8] = [
        (&[0xF3, 0xC3], "rep; retq"),
        (&[0x66, 0x66, 0x48, 0xE8, 0, 0, 0, 0], "data16; data16; rex64; callq .+8"),
        (&[0x66, 0x66, 0x2E, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0], "data16; nopw %cs:(%rax,%rax,1)"),
        (&[0xF0, 0x66, 0x01, 0x00], "lock addw %ax, (%rax)"),
        (&[0x3E, 0xFF, 0xE0], "notrack jmpq *%rax"),
        (&[0x41, 0x90], "xchgl %r8d, %eax"),
        (&[0x8B, 0x44, 0x60, 0x00], "movl (%rax), %eax"),
        (&[0xC4, 0xE1, 0xFE, 0x58, 0xC1], "vaddss %xmm1, %xmm0, %xmm0"),
    ];
    for (bytes, text) in cases {
        let (instruction, _) = decode(bytes).unwrap();
        assert_eq!(instruction.text(Syntax::Att).to_string(), text);
        assert_eq!(instruction.encode().unwrap().bytes(), bytes);
    }
}

#[test]
fn decoding_tells_short_input_from_bad() {
    assert_eq!(decode(&[]).err(), Some(ErrorKind::TruncatedInstruction));
    assert_eq!(decode(&[0xB8, 1, 2]).err(), Some(ErrorKind::TruncatedInstruction));
    assert_eq!(decode(&[0x06]).err(), Some(ErrorKind::InvalidInstruction));
    assert_eq!(decode(&[0xF0, 0x01, 0xC0]).err(), Some(ErrorKind::InvalidInstruction));
    assert_eq!(decode(&[0x66; 20]).err(), Some(ErrorKind::InvalidInstruction));
}

#[test]
fn spans_name_each_byte_and_expressions_replace_numbers() {
    let (instruction, encoded) =
        decode(&[0x64, 0x48, 0x0F, 0xBA, 0x64, 0x88, 0x10, 0x03, 0xFF]).unwrap();
    let parts =
        [Part::Prefixes, Part::Extension, Part::Opcode, Part::ModRm, Part::Sib, Part::Displacement];
    assert_eq!(parts.map(|part| encoded.span(part)), [0..1, 1..2, 2..4, 4..5, 5..6, 6..7]);
    assert_eq!(encoded.span(Part::Immediate), 7..8);
    let text = |syntax| instruction.text(syntax).displacement("x@tpoff").to_string();
    assert_eq!(text(Syntax::Att), "btq $3, %fs:x@tpoff(%rax,%rcx,4)");
    assert_eq!(text(Syntax::Intel), "bt qword ptr fs:[rax + 4*rcx + x@tpoff], 3");
}

#[test]
fn an_instruction_in_an_assembler_links_its_address() {
    let symbol = Symbol { id: 1, kind: 2 };
    let mnemonic = Mnemonic::find(b"pshufd", Syntax::Intel).unwrap();
    let operands = [XMM0.into(), Mem::symbol(symbol).into(), 0.into()];
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    let start = asm.here();
    asm.instruction(&mnemonic.select(&operands, Modifiers::default()).unwrap());
    asm.bytes(&[0; 4]);
    asm.refer_to_label(4, start, -4);
    asm.bytes(&[0; 8]);
    asm.relocate(8, symbol, 3);
    let relocations = asm.finish(&mut code).unwrap().relocations();
    let found: Vec<_> = relocations.iter().map(|it| (it.offset, it.symbol, it.addend)).collect();
    assert_eq!(found, [(4, symbol, -5), (13, symbol, 3)]);
    assert_eq!(code[9..13], (-13i32).to_le_bytes());
}
