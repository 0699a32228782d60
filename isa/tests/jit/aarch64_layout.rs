//! AArch64's labels, far branches, veneers, data and patch points.

use rcc_isa::ErrorKind::*;
use rcc_isa::aarch64::{
    Assembler, Bits, Cond, FloatSize, INSTRUCTIONS, Long, Short, Size, regs::*,
};
use rcc_isa::{Address, Error, Label};

use crate::qemu::{Cases, FAR, Image};

const MIB: usize = 1 << 20;

fn assemble(emit: impl FnOnce(&mut Assembler)) -> Vec<u8> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    emit(&mut asm);
    asm.finish(&mut code).unwrap();
    code
}

fn lines(code: &[u8]) -> Vec<String> {
    let line = |&word| INSTRUCTIONS.decode(word).unwrap().to_string().replace('\t', " ");
    code.as_chunks().0.iter().map(line).collect()
}

pub fn text(emit: impl FnOnce(&mut Assembler)) -> Vec<String> {
    lines(&assemble(emit))
}

#[track_caller]
pub fn refusal(emit: impl FnOnce(&mut Assembler)) -> Error {
    let (mut asm, mut code) = (Assembler::new(), vec![7; 16]);
    emit(&mut asm);
    let error = asm.finish(&mut code).unwrap_err();
    assert_eq!(code, [7; 16]);
    error
}

/// Words that trap if they are run.
fn gap(asm: &mut Assembler, bytes: usize) {
    (0..bytes / 4).for_each(|_| asm.word(0));
}

fn over(asm: &mut Assembler, bytes: usize, branch: impl FnOnce(&mut Assembler, Label)) {
    let end = asm.label();
    branch(asm, end);
    gap(asm, bytes);
    asm.bind(end);
}

#[test]
fn a_label_of_other_code_is_refused() {
    let foreign = Assembler::new().here();
    let uses: [fn(&mut Assembler, Label); 4] = [
        |asm, label| asm.b(label),
        |asm, label| asm.bind(label),
        |asm, label| asm.label_difference(label, label),
        |asm, label| {
            asm.set_base(0);
            asm.label_address(label);
        },
    ];
    for emit in uses {
        let error = refusal(|asm| {
            asm.here();
            emit(asm, foreign);
        });
        assert_eq!(error.kind(), InvalidLabel);
        let error = refusal(|asm| {
            let stale = asm.label();
            asm.clear();
            asm.here();
            assert_eq!(asm.offset(stale), None);
            emit(asm, stale);
        });
        assert_eq!(error.kind(), InvalidLabel);
    }
}

#[test]
fn a_branch_grows_only_beyond_its_reach() {
    let start =
        |bytes| lines(&assemble(|asm| over(asm, bytes, |asm, to| asm.tbz(X1, 40, to)))[..8]);
    assert_eq!(start(32_760), ["tbz x1, #40, .+32764", "udf #0"]);
    assert_eq!(start(32_764), ["tbnz x1, #40, .+8", "b .+32768"]);
}

#[test]
fn far_branches_are_taken_when_their_near_forms_would_be() {
    type Branch = fn(&mut Assembler, Label);
    let branches: [(Branch, [u64; 2]); 7] = [
        (|asm, to| asm.tbz(X0, 1, to), [1, 0]),
        (|asm, to| asm.tbnz(X0, 1, to), [0, 1]),
        (|asm, to| asm.cbz(Size::W, X0, to), [1, 0]),
        (|asm, to| asm.cbnz(Size::X, X0, to), [0, 1]),
        (|asm, to| asm.b_if(Cond::Lo, to), [1, 0]),
        (|asm, to| asm.b_if(Cond::Al, to), [1, 1]),
        (|asm, to| asm.b_if(Cond::Nv, to), [1, 1]),
    ];
    let mut cases = Cases::default();
    let (before, after) = (cases.asm.here(), cases.asm.label());
    cases.add(0, 1, |asm| asm.mov_imm(Size::X, X0, 1));
    gap(&mut cases.asm, MIB);
    for target in [before, after] {
        for (branch, taken) in branches {
            for (argument, expected) in [0, 2].into_iter().zip(taken) {
                cases.add(argument, expected, |asm| {
                    asm.cmp_imm(Size::X, X0, 1);
                    branch(asm, target);
                    asm.mov_imm(Size::X, X0, 0);
                });
            }
        }
    }
    gap(&mut cases.asm, MIB);
    cases.asm.bind(after);
    cases.add(0, 1, |asm| asm.mov_imm(Size::X, X0, 1));
    cases.check();
}

#[test]
fn far_constants_and_addresses_are_reached() {
    const DATA: u64 = 0x1122_3344_8566_7788;
    let mut cases = Cases::default();
    let before = cases.asm.here();
    cases.asm.bytes(&[DATA.to_le_bytes(), [0; 8]].concat());
    gap(&mut cases.asm, MIB + 100);
    for data in [before, cases.asm.constant(&u128::from(DATA).to_le_bytes(), 16)] {
        cases.add(0, DATA, |asm| asm.ldr_literal(Size::X, X0, data));
        cases.add(0, 0x8566_7788, |asm| asm.ldr_literal(Size::W, X0, data));
        cases.add(0, 0xffff_ffff_8566_7788, |asm| asm.ldrsw_literal(X0, data));
        cases.add(5, 5, |asm| {
            asm.ldr_literal(Size::X, XZR, data);
            asm.adr(XZR, data);
            asm.prfm_literal(0, data);
        });
        cases.add(0, DATA, |asm| {
            asm.adr(X0, data);
            asm.ldr(Size::X, X0, X0, 0);
        });
        for (size, value) in
            [(FloatSize::S, 0x8566_7788), (FloatSize::D, DATA), (FloatSize::Q, DATA)]
        {
            cases.add(0, value, |asm| {
                asm.float_ldr_literal(size, V31, data);
                asm.fmov_to_general(Bits::Double, X0, V31);
            });
        }
    }
    gap(&mut cases.asm, MIB);
    cases.check();
}

#[test]
fn a_label_beyond_the_long_forms_reach_is_refused() {
    let error = refusal(|asm| over(asm, 16 * MIB, |asm, to| asm.adr(X0, to)));
    assert_eq!((error.kind(), error.instruction()), (JumpOutOfRange, Some("adr")));
}

/// Where the branch at `at` leads if it is taken.
fn destination(code: &[u8], at: usize) -> usize {
    let line = lines(&code[at..at + 4]).remove(0);
    match line.split_once(" .").unwrap() {
        ("tbnz w0, #0,", "+8") => destination(code, at + 4),
        ("tbz w0, #0," | "b", distance) => at.wrapping_add_signed(distance.parse().unwrap()),
        _ => panic!("{line}"),
    }
}

#[test]
fn random_branches_land_on_their_labels_among_paddings() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let (mut asm, mut code, count) = (Assembler::new(), vec![0; 4 * rng.usize(..9)], 300);
        let (start, labels) = (code.len(), asm.labels(count));
        let mut block = |index| {
            let (boundary, target) = (1 << rng.u8(..8), rng.u32(..count));
            gap(&mut asm, rng.usize(..400));
            asm.align(boundary);
            asm.bind(labels.get(index));
            asm.tbz(X0, 0, labels.get(target));
            (boundary as usize, target)
        };
        let blocks: Vec<_> = (0..count).map(&mut block).collect();
        asm.finish(&mut code).unwrap();
        let offset = |index| start + asm.offset(labels.get(index)).unwrap() as usize;
        for (index, (boundary, target)) in (0..).zip(blocks) {
            assert_eq!(offset(index) % boundary, 0);
            assert_eq!(destination(&code, offset(index)), offset(target));
        }
    }
}

#[test]
fn a_chain_of_branches_that_each_push_the_last_out_of_reach_all_grow() {
    let (count, per_reach) = (20_000, 8191);
    let code = assemble(|asm| {
        let labels = asm.labels(count + per_reach);
        for index in 0..count + per_reach {
            asm.bind(labels.get(index));
            match index + 1 {
                next if next < count => asm.tbz(X0, 0, labels.get(index + per_reach)),
                next if next == count => asm.tbz(X0, 0, labels.get(0)),
                _ => asm.word(0),
            }
        }
    });
    assert_eq!(code.len(), 4 * (2 * count + per_reach) as usize);
    assert_eq!(destination(&code, 0), 8 * per_reach as usize);
}

#[test]
fn a_distance_follows_the_instruction_that_it_meant() {
    let code = assemble(|asm| {
        asm.b(8);
        over(asm, 40_000, |asm, to| asm.tbz(X0, 0, to));
    });
    assert_eq!(destination(&code, 0), 12);
}

#[test]
fn nothing_moves_that_the_caller_was_told_the_position_of() {
    let error = refusal(|asm| {
        over(asm, 40_000, |asm, to| asm.tbz(X0, 0, to));
        assert_eq!(asm.position(), 40_004);
    });
    assert_eq!(error.to_string(), "`tbz` at byte 16: the jump cannot reach its target");
    let error = refusal(|asm| {
        asm.align(32);
        let label = asm.here();
        assert_eq!(asm.offset(label), Some(0));
    });
    assert_eq!(error.kind(), Misaligned);
    let code = assemble(|asm| {
        assert_eq!(asm.position(), 0);
        over(asm, 40_000, |asm, to| asm.tbz(X0, 0, to));
        assert_eq!(asm.size(), 40_004);
    });
    assert_eq!(code.len(), 40_008);
}

#[test]
fn a_forced_width_is_kept() {
    let long = text(|asm| {
        over(asm, 0, |asm, to| asm.b_if(Cond::Gt, Long(to)));
        assert_eq!(asm.position(), 8);
    });
    assert_eq!(long, ["b.le .+8", "b .+4"]);
    let short = refusal(|asm| over(asm, 40_000, |asm, to| asm.tbz(X0, 0, Short(to))));
    assert_eq!(short.kind(), JumpOutOfRange);
    assert_eq!(refusal(|asm| over(asm, 0, |asm, to| asm.b(Long(to)))).kind(), NoSuchForm);
}

#[test]
fn an_error_names_its_instruction_and_its_offset_after_growth() {
    let error = refusal(|asm| {
        over(asm, 40_000, |asm, to| asm.tbz(X0, 0, to));
        asm.add_imm(Size::X, X0, X0, 5000);
    });
    assert_eq!((error.position(), error.offset()), (40_004, 16 + 40_008));
    assert_eq!(error.to_string(), "`add` at byte 40024: the immediate is out of range");
    let error = refusal(|asm| {
        let nowhere = asm.label();
        asm.cbz(Size::X, X0, nowhere);
        over(asm, 40_000, |asm, to| asm.tbz(X0, 0, to));
    });
    assert_eq!(error.to_string(), "`cbz` at byte 16: a label is used but never bound");
}

#[test]
fn an_address_is_called_directly_or_through_one_veneer() {
    let calls = |base: Option<u64>| {
        assemble(|asm| {
            base.into_iter().for_each(|base| asm.set_base(base));
            asm.bl(Address(0x5000));
            asm.cbz(Size::X, X0, Address(0x5000));
        })
    };
    assert_eq!(lines(&calls(Some(0x4000))), ["bl .+4096", "cbz x0, .+4092"]);
    assert_eq!(lines(&calls(Some(0x20_5000))[..8]), ["bl .-2097152", "cbz x0, .+4"]);
    for code in [calls(None), calls(Some(FAR))] {
        assert_eq!(lines(&code[..16]), ["bl .+8", "cbz x0, .+4", "ldr x16, .+8", "br x16"]);
        assert_eq!(code[16..], 0x5000_u64.to_le_bytes());
    }
    assert_eq!(refusal(|asm| asm.b(Address(2))).kind(), Misaligned);
    assert_eq!(refusal(|asm| asm.adr(X0, Address(0))).kind(), MissingBase);
}

#[test]
fn data_lies_where_its_labels_say() {
    let (mut asm, mut code) = (Assembler::new(), vec![9; 4]);
    asm.set_base(0x1000);
    let (text, pooled) = (asm.here(), asm.constant(b"pool", 4));
    asm.bytes(b"abc");
    asm.bytes(b"de");
    let next = asm.here();
    asm.bytes(b"f");
    asm.align(8);
    asm.label_address(next);
    asm.label_difference(text, pooled);
    assert_eq!(asm.constant(b"pool", 16), pooled);
    asm.finish(&mut code).unwrap();
    assert_eq!(code[4..16], *b"abcde\0\0\0f\0\0\0");
    assert_eq!(code[16..28], [&0x100c_u64.to_le_bytes()[..], &(-28_i32).to_le_bytes()].concat());
    assert_eq!((lines(&code[28..32]), &code[32..]), (vec!["nop".into()], &b"pool"[..]));

    let mut again = vec![9; 4];
    asm.finish(&mut again).unwrap();
    assert_eq!(again, code);
    assert_eq!(refusal(|asm| asm.align(12)).kind(), InvalidAlignment);
    assert_eq!(refusal(|asm| over(asm, 0, Assembler::label_address)).kind(), MissingBase);
}

#[test]
fn a_patch_point_can_be_aimed_near_or_far() {
    let mut asm = Assembler::new();
    let [first, second] = [11, 22].map(|value| {
        let entry = asm.here();
        asm.mov_imm(Size::X, X0, value);
        asm.ret();
        entry
    });
    let jumps = [(); 3].map(|()| {
        let entry = asm.here();
        asm.fmov_constant(V0, 7.0);
        asm.fmov_constant(V1, 4.0);
        (entry, asm.patchable_jump(first))
    });
    let caller = asm.here();
    asm.mov(Size::X, X9, LR);
    let call = asm.patchable_call(first);
    asm.add_imm(Size::X, X0, X0, 1);
    asm.ret_to(X9);
    let remainder = asm.here();
    asm.str(Size::X, LR, SP, -16);
    asm.sub_imm(Size::X, SP, SP, 16);
    asm.bl(jumps[2].0);
    asm.add_imm(Size::X, SP, SP, 16);
    asm.ldr(Size::X, LR, SP, -16);
    asm.fmov_to_general(Bits::Double, X0, V0);
    asm.ret();

    let mut image = Image::new(asm, FAR);
    let offset = |label| image.asm.offset(label);
    let second = Address(FAR + u64::from(offset(second).unwrap()));
    for (point, target) in
        [(jumps[1].1, second), (call, second), (jumps[2].1, crate::qemu::FUNCTIONS[0])]
    {
        point.retarget(&mut image.code, Address(FAR), offset, target).unwrap();
    }
    assert_eq!(
        call.retarget(&mut image.code[..8], Address(FAR), offset, second),
        Err(InvalidLabel)
    );
    let results =
        image.run(&[], &[jumps[0].0, jumps[1].0, caller, remainder].map(|it| (it, [0; 2])));
    assert_eq!(Vec::from_iter(results.iter().map(|it| it[0])), [11, 22, 23, 3.0_f64.to_bits()]);
}

#[test]
fn a_patch_with_offsets_from_another_start_changes_nothing() {
    let (mut asm, mut code) = (Assembler::new(), vec![0; 8]);
    asm.set_base(0);
    let point = asm.patchable_jump(Address(0x100));
    asm.finish(&mut code).unwrap();
    let (before, offset) = (code.clone(), |label| asm.offset(label));
    assert_eq!(point.retarget(&mut code, Address(0), offset, Address(0x208)), Err(InvalidLabel));
    assert_eq!(code, before);
    point.retarget(&mut code[8..], Address(8), offset, Address(0x208)).unwrap();
    assert_eq!(code[8..12], 0x1400_0080_u32.to_le_bytes());
}

#[test]
fn the_position_after_finish_allows_for_long_forms() {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    let end = asm.label();
    asm.tbz(X0, 0, end);
    asm.bytes(&[0; 1 << 15]);
    asm.bind(end);
    asm.finish(&mut code).unwrap();
    assert_eq!((asm.position(), code.len()), (32776, 32776));
}
