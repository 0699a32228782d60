//! An assembler that is restricted to some CPU features emits nothing outside them.

use rcc_isa::x86_64::dynamic::{Mnemonic, Modifiers, Syntax};
use rcc_isa::x86_64::{Feature::*, regs::*, *};

/// The code, or the name of the instruction that lacks a feature.
fn assemble(
    features: &[Feature],
    emit: impl FnOnce(&mut Assembler),
) -> Result<Vec<u8>, &'static str> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    asm.restrict(features);
    emit(&mut asm);
    match asm.finish(&mut code) {
        Ok(_) => Ok(code),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::MissingFeature);
            Err(error.instruction().unwrap())
        }
    }
}

#[test]
fn an_instruction_needs_its_own_features_and_no_others() {
    assert_eq!(assemble(&[], |asm| asm.bsf(EAX, ECX)), Ok(vec![0x0F, 0xBC, 0xC1]));
    assert_eq!(assemble(&[Popcnt], |asm| asm.popcnt(EAX, ECX)), Ok(vec![0xF3, 0x0F, 0xB8, 0xC1]));
    assert_eq!(assemble(&[Popcnt], |asm| asm.lzcnt(EAX, ECX)), Err("lzcnt"));
    assert_eq!(
        assemble(&[Bmi2], |asm| asm.sized(Size::Qword).andn(Gpr::RAX, Gpr::RAX, Gpr::RAX)),
        Err("andn")
    );
    assert_eq!(assemble(&[], |asm| asm.lahf()), Err("lahf"));
    assert_eq!(assemble(&[Sse], |asm| asm.movs(Precision::Double, XMM0, XMM1)), Err("movsd"));
    assert_eq!(assemble(&[Sse], |asm| asm.movs(Precision::Single, XMM0, XMM1)).unwrap()[0], 0xF3);
    assert_eq!(assemble(&[Sse2], |asm| asm.pextrw(EAX, XMM1, 0)).unwrap()[2], 0xC5);
    assert_eq!(assemble(&[Sse2], |asm| asm.pextrw(Mem::at(RAX, 0), XMM1, 0)), Err("pextrw"));
    let branch = |asm: &mut Assembler| {
        let again = asm.here();
        asm.xbegin(again);
    };
    assert_eq!(assemble(&[], branch), Err("xbegin"));
}

#[test]
fn an_instruction_chosen_at_run_time_is_restricted_too() {
    let popcnt = Mnemonic::find(b"popcnt", Syntax::Intel).unwrap();
    let popcnt = popcnt.select(&[EAX.into(), ECX.into()], Modifiers::default()).unwrap();
    assert_eq!(assemble(&[Lzcnt], |asm| asm.instruction(&popcnt)), Err("popcnt"));
    assert_eq!(
        assemble(&[Popcnt], |asm| asm.instruction(&popcnt)),
        Ok(vec![0xF3, 0x0F, 0xB8, 0xC1])
    );
}

#[test]
fn a_restriction_by_names_lasts_until_the_next() {
    let mut asm = Assembler::new();
    let allows_ptest = |asm: &mut Assembler| {
        asm.ptest(XMM0, XMM0);
        asm.finish(&mut Vec::new()).is_ok()
    };
    asm.restrict(["sse4.2"]);
    assert_eq!([allows_ptest(&mut asm), allows_ptest(&mut asm)], [false; 2]);
    asm.restrict(["sse4.1"]);
    assert!(allows_ptest(&mut asm));
    assert_eq!([Sse4_1, CetIbt].map(Feature::name), ["sse4.1", "cet-ibt"]);
}

#[cfg(feature = "avx")]
#[test]
fn another_encoding_is_taken_if_it_is_allowed() {
    let (vex, evex) = (vec![0xC5, 0xF4, 0x58, 0xC2], vec![0x62, 0xF1, 0x74, 0x28, 0x58, 0xC2]);
    let low = |asm: &mut Assembler| asm.vaddps(YMM0, YMM1, YMM2);
    let high = |asm: &mut Assembler| asm.vaddps(YMM16, YMM1, YMM2);
    assert_eq!(assemble(Feature::ALL, low), Ok(vex));
    assert_eq!(assemble(&[Avx512f, Avx512vl], low), Ok(evex));
    assert_eq!(assemble(&[Avx512f], low), Err("vaddps"));
    assert_eq!(assemble(&[Avx, Avx2], high), Err("vaddps"));
    assert_eq!(assemble(Feature::ALL, high), Ok(vec![0x62, 0xE1, 0x74, 0x28, 0x58, 0xC2]));
}
