//! What APX's registers and instructions refuse. The sweep against llvm-mc has what they take.

use rcc_isa::x86_64::dynamic::{Mnemonic, Modifiers, Operand, Syntax};
use rcc_isa::x86_64::{Assembler, ErrorKind, Feature, Mem, regs::*};

fn typed(emit: impl FnOnce(&mut Assembler)) -> Result<Vec<u8>, ErrorKind> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    emit(&mut asm);
    asm.finish(&mut code).map_err(|error| error.kind())?;
    Ok(code)
}

fn select(name: &str, operands: &[Operand], modifiers: Modifiers) -> Result<Vec<u8>, ErrorKind> {
    let mnemonic = Mnemonic::find(name.as_bytes(), Syntax::Att).unwrap();
    Ok(mnemonic.select(operands, modifiers)?.encode()?.bytes().to_vec())
}

#[test]
fn an_instruction_that_apx_leaves_alone_refuses_its_registers() {
    let far = Mem::at(R16, 0);
    assert_eq!(typed(|asm| asm.pshufb(XMM1, far)), Err(ErrorKind::ExtendedRegister));
    assert_eq!(typed(|asm| asm.xsave(far)), Err(ErrorKind::ExtendedRegister));
    assert_eq!(typed(|asm| asm.mov(AH, R16B)), Err(ErrorKind::HighByteWithRex));
    assert_eq!(typed(|asm| asm.movaps(XMM16, far)), Err(ErrorKind::RegisterNeedsEvex));
    let operands = [XMM1.into(), far.into()];
    assert_eq!(
        select("vmovdqa", &operands, Modifiers::default()),
        Err(ErrorKind::ExtendedRegister)
    );
}

#[test]
fn its_registers_need_the_feature() {
    let restricted = |features: &[Feature]| {
        typed(|asm| {
            asm.restrict(features);
            asm.add(R16D, EAX);
        })
    };
    assert_eq!(restricted(&[]), Err(ErrorKind::MissingFeature));
    assert_eq!(restricted(&[Feature::Apxf]).unwrap(), [0xD5, 0x10, 0x01, 0xC0]);
}

#[test]
fn prefixes_cannot_make_an_instruction_too_long() {
    let address = Mem::at(R16, 0x1000).index(RAX, 1).segment(FS);
    assert_eq!(typed(|asm| asm.lock_add(address.dword(), 0x1000)).unwrap().len(), 15);
    let longer = address.address32().dword();
    assert_eq!(typed(|asm| asm.lock_add(longer, 0x1000)), Err(ErrorKind::InstructionTooLong));
}

#[test]
fn a_pair_on_the_stack_has_two_registers_other_than_rsp() {
    let pair = |name, a: Operand, b: Operand| select(name, &[a, b], Modifiers::default());
    assert_eq!(pair("push2", RAX.into(), RSP.into()), Err(ErrorKind::ForbiddenRegister));
    assert_eq!(pair("pop2", RAX.into(), RAX.into()), Err(ErrorKind::RepeatedRegister));
    assert_eq!(
        pair("push2", RAX.into(), RAX.into()).unwrap(),
        [0x62, 0xF4, 0x7C, 0x18, 0xFF, 0xF0]
    );
}

#[test]
fn a_shift_of_a_byte_by_cl_is_not_one_of_cl_into_a_new_destination() {
    let mut modifiers = Modifiers::default();
    modifiers.keep_flags = true;
    let bytes = select("shlb", &[DL.into(), CL.into()], modifiers);
    assert_eq!(bytes.unwrap(), [0x62, 0xF4, 0x7C, 0x0C, 0xD2, 0xE2]);
}

#[test]
fn an_instruction_that_reads_the_carry_cannot_leave_the_flags_alone() {
    let mut modifiers = Modifiers::default();
    modifiers.keep_flags = true;
    assert_eq!(select("adc", &[EAX.into(), EBX.into()], modifiers), Err(ErrorKind::NoSuchForm));
}
