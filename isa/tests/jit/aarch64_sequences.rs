//! AArch64's methods that choose their instructions: constants, and loads and stores at any offset.

use rcc_isa::ErrorKind;
use rcc_isa::aarch64::{Assembler, Bits, Cond, FloatSize, Logic, Setting, Size, regs::*};

use crate::aarch64_layout::{refusal, text};
use crate::qemu::Cases;

fn words_to_load(value: u64) -> u32 {
    let mut asm = Assembler::new();
    asm.mov_imm(Size::X, X0, value);
    asm.size() / 4
}

/// Every value that one instruction loads, but for those of `movz` and `movn`.
fn bitmasks() -> Vec<u64> {
    let mut all = Vec::new();
    for period in [2, 4, 8, 16, 32, 64] {
        let every = u64::MAX / (u64::MAX >> (64 - period));
        for (ones, by) in (1..period).flat_map(|ones| (0..period).map(move |by| (ones, by))) {
            let mask = (((1 << ones) - 1) * every).rotate_left(by);
            all.push(mask);
            all.extend((period < 64).then_some(mask >> 32));
        }
    }
    all
}

fn with_random_quarters(rng: &mut fastrand::Rng, mut value: u64, count: u32) -> u64 {
    for _ in 0..count {
        value ^= u64::from(rng.u16(..)) << (16 * rng.u8(..4));
    }
    value
}

#[test]
fn any_integer_is_loaded_and_no_movk_is_wasted() {
    let (mut rng, masks, mut cases) = (fastrand::Rng::with_seed(1), bitmasks(), Cases::default());
    for index in 0..6000 {
        let movz = u64::from(rng.u16(..)) << (16 * rng.u8(..4));
        let seeds = [masks[rng.usize(..masks.len())], movz, !movz, u64::from(!movz as u32)];
        let changed = rng.u32(..5);
        let value = with_random_quarters(&mut rng, seeds[index % 4], changed);
        assert!(words_to_load(value) <= 4.min(1 + changed), "{value:#x}");
        cases.add(!0, value, |asm| asm.mov_imm(Size::X, X0, value));
        cases.add(!0, value as u32 as u64, |asm| asm.mov_imm(Size::W, X0, value as i32));
    }
    let repeated = 0x1234_5678_1234_5678;
    assert_eq!(words_to_load(repeated), 3);
    cases.add(!0, repeated, |asm| asm.mov_imm(Size::X, X0, repeated));
    cases.check();
}

#[test]
fn an_integer_wider_than_its_register_is_refused() {
    for (size, value) in [(Size::W, 1 << 32), (Size::W, -1 << 32), (Size::X, 1_i128 << 64)] {
        let error = refusal(|asm| asm.mov_imm(size, X0, value));
        assert_eq!(
            (error.kind(), error.instruction()),
            (ErrorKind::ImmediateOutOfRange, Some("mov"))
        );
    }
}

#[test]
fn any_float_is_loaded_bit_for_bit() {
    let mut cases = Cases::default();
    let signalling = f64::from_bits(0x7ff0_0000_0000_0001);
    for value in [0.0, -0.0, 1.0, -31.0, 0.1, 1e300, 5e-324, f64::INFINITY, f64::NAN, signalling] {
        cases.add(1, value.to_bits(), |asm| {
            asm.fmov_constant(V3, value);
            asm.fmov_to_general(Bits::Double, X0, V3);
        });
        cases.add(1, (value as f32).to_bits().into(), |asm| {
            asm.fmov_constant(V3, value as f32);
            asm.fmov_to_general(Bits::Single, X0, V3);
        });
    }
    cases.check();
    assert_eq!(text(|asm| asm.fmov_constant(V1, 0.0)), ["fmov d1, xzr"]);
    assert_eq!(text(|asm| asm.fmov_constant(V1, 2.0_f32)).len(), 1);
}

const OFFSETS: [i64; 16] = [
    0,
    1,
    8,
    -8,
    -256,
    -257,
    257,
    4095,
    32_760,
    32_768,
    0x12_3ff1,
    -0x12_3450,
    0xff_fff8,
    0x100_0000,
    -0x1234_5678_9abc,
    i64::MIN,
];

/// Leaves in `x1` the address from which `offset` leads to free stack.
fn base_for(asm: &mut Assembler, offset: i64) {
    asm.sub_imm(Size::X, X1, SP, 64);
    asm.mov_imm(Size::X, X2, offset);
    asm.sub(Size::X, X1, X1, X2);
}

#[test]
fn loads_and_stores_reach_any_offset() {
    const DATA: u64 = 0x8182_8384_8586_8788;
    type Emit = fn(&mut Assembler, i64);
    let loads: [(Emit, u64); 9] = [
        (|asm, at| asm.ldr(Size::X, X0, X1, at), DATA),
        (|asm, at| asm.ldr(Size::W, X0, X1, at), 0x8586_8788),
        (|asm, at| asm.ldrh(X0, X1, at), 0x8788),
        (|asm, at| asm.ldrb(X0, X1, at), 0x88),
        (|asm, at| asm.ldrsb(Size::W, X0, X1, at), 0xffff_ff88),
        (|asm, at| asm.ldrsh(Size::X, X0, X1, at), !0x7877),
        (|asm, at| asm.ldrsw(X0, X1, at), !0x7a79_7877),
        (
            |asm, at| {
                asm.ldr(Size::X, X1, X1, at);
                asm.mov(Size::X, X0, X1);
            },
            DATA,
        ),
        (
            |asm, at| {
                asm.ldr(FloatSize::Q, V0, X1, at);
                asm.fmov_to_general(Bits::Double, X0, V0);
            },
            DATA,
        ),
    ];
    let stores: [(Emit, u64); 5] = [
        (|asm, at| asm.str(Size::X, X0, X1, at), DATA),
        (|asm, at| asm.strh(X0, X1, at), 0x8788),
        (|asm, at| asm.strb(X0, X1, at), 0x88),
        (
            |asm, at| {
                asm.mov(Size::X, X16, X0);
                asm.str(Size::W, X16, X1, at);
            },
            0x8586_8788,
        ),
        (
            |asm, at| {
                asm.fmov_from_general(Bits::Double, V0, X0);
                asm.str(FloatSize::S, V0, X1, at);
            },
            0x8586_8788,
        ),
    ];
    let mut cases = Cases::default();
    for offset in OFFSETS {
        for (load, expected) in loads {
            cases.add(DATA, expected, |asm| {
                asm.str(Size::X, X0, SP, -64);
                asm.mov_imm(Size::X, X0, 0);
                base_for(asm, offset);
                load(asm, offset);
            });
        }
        for (store, expected) in stores {
            cases.add(DATA, expected, |asm| {
                asm.str(Size::X, XZR, SP, -64);
                base_for(asm, offset);
                store(asm, offset);
                asm.ldr(Size::X, X0, SP, -64);
            });
        }
    }
    cases.check();
}

#[test]
fn a_far_offset_takes_the_destination_or_else_a_veneers_register() {
    let first = |emit: fn(&mut Assembler)| text(emit).remove(0);
    assert_eq!(first(|asm| asm.ldr(Size::X, X3, SP, 0x10000)), "add x3, sp, #16, lsl #12");
    assert_eq!(first(|asm| asm.str(Size::X, X3, SP, 0x10000)), "add x16, sp, #16, lsl #12");
    assert_eq!(first(|asm| asm.str(Size::X, X3, X16, -0x10000)), "sub x17, x16, #16, lsl #12");
    let error = refusal(|asm| asm.str(Size::X, X16, X17, 0x10000));
    assert_eq!((error.kind(), error.instruction()), (ErrorKind::ScratchInUse, Some("str")));
    assert_eq!(refusal(|asm| asm.ldrb(X0, X1, u64::MAX)).kind(), ErrorKind::DisplacementOutOfRange);
}

#[test]
fn a_negated_condition_holds_for_the_other_flags() {
    use Cond::*;
    let mut cases = Cases::default();
    for cond in [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le] {
        for flags in 0..16 {
            cases.add(flags << 28, 1, |asm| {
                asm.msr(Setting::Nzcv, X0);
                asm.cset(Size::X, X0, cond);
                asm.cset(Size::X, X1, cond.negate());
                asm.logic(Size::X, Logic::Eor, X0, X0, X1);
            });
        }
    }
    cases.check();
}

#[test]
fn a_restricted_assembler_refuses_other_features() {
    use rcc_isa::aarch64::{Feature, Order, Width};
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    for (feature, outcome) in [(Feature::Lse, Ok(())), (Feature::Crc, Err(Some("casal")))] {
        asm.restrict([feature]);
        asm.clear();
        asm.cas(Width::Double, Order::AcquireRelease, X0, X1, X2);
        assert_eq!(asm.finish(&mut code).map_err(|error| error.instruction()), outcome);
    }
    assert_eq!(asm.finish(&mut code).unwrap_err().kind(), ErrorKind::MissingFeature);
}
