//! The typed methods of NEON, SVE and AltiVec, and the texts that their matchers take.
//!
//! `isa-verify` compares each form with llvm-mc. These are the refusals, which it cannot reach.

#![cfg(all(feature = "neon", feature = "sve", feature = "altivec"))]

use rcc_isa::ErrorKind::{self, *};
use rcc_isa::aarch64::regs::*;
use rcc_isa::aarch64::{Assembler, Feature, INSTRUCTIONS, Lane, Lanes, Ppr, SystemRegister, Zpr};
use rcc_isa::fixed::Features;
use rcc_isa::powerpc;

/// The text of the one instruction that `emit` adds, or the error and the mnemonic that it names.
fn outcome(emit: impl FnOnce(&mut Assembler)) -> Result<String, (ErrorKind, &'static str)> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    emit(&mut asm);
    asm.finish(&mut code).map_err(|error| (error.kind(), error.instruction().unwrap()))?;
    Ok(INSTRUCTIONS.decode(code.try_into().unwrap()).unwrap().to_string().replace('\t', " "))
}

fn matched(line: &str) -> Result<String, ErrorKind> {
    let (mnemonic, operands) = line.split_once(' ').unwrap();
    let evaluate = |text: &[u8]| match text {
        b"SIZE" => Some(32),
        _ => str::from_utf8(text).ok()?.parse().ok(),
    };
    let (instruction, _) =
        INSTRUCTIONS.parse(mnemonic.as_bytes(), operands.as_bytes(), evaluate)?;
    Ok(instruction.to_string().replace('\t', " "))
}

#[test]
fn lanes_that_an_instruction_lacks_are_an_error() {
    let product = |lanes| outcome(|asm| asm.mul_vvv(lanes, V0, V1, V2));
    assert_eq!(product(Lanes::S4).unwrap(), "mul v0.4s, v1.4s, v2.4s");
    assert_eq!(product(Lanes::D2), Err((NoSuchForm, "mul")));
}

#[test]
fn a_register_beyond_its_field_is_an_error() {
    let by_lane = |lanes| outcome(|asm| asm.mul_vvvi(lanes, V0, V1, V16, 3));
    assert_eq!(by_lane(Lanes::S4).unwrap(), "mul v0.4s, v1.4s, v16.s[3]");
    assert_eq!(by_lane(Lanes::H8), Err((NoSuchForm, "mul")));
    let governed = |by| outcome(|asm| asm.add_zpz(Lane::S, Zpr::Z1, by, Zpr::Z2));
    assert_eq!(governed(Ppr::P7).unwrap(), "add z1.s, p7/m, z1.s, z2.s");
    assert_eq!(governed(Ppr::P8), Err((NoSuchForm, "add")));
    assert_eq!(
        outcome(|asm| asm.msr_system(SystemRegister::MIDR_EL1, X0)),
        Err((NoSuchForm, "msr"))
    );
}

#[test]
fn an_immediate_counts_by_its_value_whatever_its_type() {
    assert_eq!(
        outcome(|asm| asm.shl_vvi(Lanes::B8, V0, V1, 7_usize)).unwrap(),
        "shl v0.8b, v1.8b, #7"
    );
    assert_eq!(
        outcome(|asm| asm.and_zi(Lane::D, Zpr::Z0, 0xffff_ffff_ffff_0000_u64)).unwrap(),
        "and z0.d, z0.d, #0xffffffffffff0000"
    );
    let load = |offset: i128| outcome(|asm| asm.ld3b_z3pri(Zpr::Z31, Ppr::P0, X1, offset));
    assert_eq!(load(-3).unwrap(), "ld3b {z31.b, z0.b, z1.b}, p0/z, [x1, #-3, mul vl]");
    for offset in [-2, 24, (1 << 64) - 3, 1 << 64] {
        assert_eq!(load(offset), Err((ImmediateOutOfRange, "ld3b")), "{offset}");
    }
    let sum = |value| outcome(|asm| asm.fadd_zpi(Lane::D, Zpr::Z0, Ppr::P0, value));
    assert_eq!(sum(0.5).unwrap(), "fadd z0.d, p0/m, z0.d, #0.5");
    assert_eq!(sum(2.0), Err((ImmediateOutOfRange, "fadd")));
}

#[test]
fn a_member_or_a_name_may_need_a_feature_of_its_own() {
    let with = |feature: Feature, emit: &dyn Fn(&mut Assembler)| {
        outcome(|asm| {
            asm.restrict([feature]);
            emit(asm);
        })
    };
    let halves = |asm: &mut Assembler| asm.fadd_zpi(Lane::H, Zpr::Z0, Ppr::P0, 1.0);
    assert!(with(Feature::Sve2, &halves).is_ok());
    assert_eq!(with(Feature::Neon, &halves), Err((MissingFeature, "fadd")));
    assert!(with(Feature::Neon, &|asm| asm.fadd_vvv(Lanes::S4, V0, V1, V2)).is_ok());
    let refused = with(Feature::Neon, &|asm| asm.fadd_vvv(Lanes::H8, V0, V1, V2));
    assert_eq!(refused, Err((MissingFeature, "fadd")));
    let random = |asm: &mut Assembler| asm.mrs_system(X0, SystemRegister::RNDR);
    assert_eq!(with(Feature::Rand, &random).unwrap(), "mrs x0, rndr");
    assert_eq!(with(Feature::Neon, &random), Err((MissingFeature, "mrs")));
}

#[test]
fn a_feature_brings_those_that_it_implies() {
    let features = Features::from(Feature::from_name("sve2-aes").unwrap());
    assert!(features.contains(Feature::Sve) && features.contains(Feature::Aes));
    assert!(!features.contains(Feature::Sha2));
    assert!(Feature::ALL.iter().all(|&it| Feature::from_name(it.name()) == Some(it)));
}

#[test]
fn a_list_is_registers_in_a_row() {
    let text = "ld1 {v31.4s, v0.4s}, [x0], #32";
    for line in [text, "LD1 { V31.4S - V0.4S }, [X0], 32", "ld1 {v31.4s,v0.4s},[x0],#SIZE"] {
        assert_eq!(matched(line).unwrap(), text);
    }
    for list in
        ["{v0.4s, v2.4s}", "{v0.4s, v1.8h}", "{v0.4s-v4.4s}", "{v0.4s, v1.4s", "{v0.4s}", "{}"]
    {
        assert_eq!(matched(&format!("ld1 {list}, [x0], #32")), Err(NoSuchForm), "{list}");
    }
}

#[test]
fn an_operand_that_appears_twice_is_one_register() {
    assert!(matched("add z1.s, p0/m, z1.s, z2.s").is_ok());
    assert_eq!(matched("add z1.s, p0/m, z3.s, z2.s"), Err(NoSuchForm));
}

#[test]
fn a_system_register_may_be_given_by_its_numbers() {
    assert_eq!(matched("mrs x1, S3_0_C1_C0_0").unwrap(), "mrs x1, s3_0_c1_c0_0");
    assert_eq!(matched("mrs x1, s3_8_c1_c0_0"), Err(ImmediateOutOfRange));
}

#[test]
fn registers_display_as_assembly_has_them() {
    let shown = format!("{X3} {SP} {XZR} {V31} {} {}", Zpr::Z4, SystemRegister::TPIDR_EL0);
    assert_eq!(shown, "x3 sp xzr v31 z4 tpidr_el0");
    assert_eq!(format!("{} {}", powerpc::Vr::V9, powerpc::GprOrZero::ZERO), "%v9 0");
}

#[test]
fn altivec_checks_a_lanes_index() {
    let splat = |lane: u8| {
        let (mut asm, mut code) = (powerpc::Assembler::new(), Vec::new());
        asm.vspltw(powerpc::Vr::V1, powerpc::Vr::V2, lane);
        asm.finish(&mut code).map(|()| code).map_err(|error| error.kind())
    };
    assert_eq!(splat(3), Ok(vec![0x10, 0x23, 0x12, 0x8c]));
    assert_eq!(splat(4), Err(ImmediateOutOfRange));
}
