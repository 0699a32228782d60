//! Labels, jump relaxation, alignment and relocations.

use rcc_isa::x86_64::{regs::*, *};

const PUTS: Symbol = Symbol { id: 7, kind: 4 };

fn assemble(emit: impl FnOnce(&mut Assembler)) -> Vec<u8> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    emit(&mut asm);
    asm.finish(&mut code).unwrap();
    code
}

#[test]
fn a_jump_grows_only_when_it_must() {
    let forward = |gap| {
        assemble(|asm| {
            let end = asm.label();
            asm.j(Cond::Ne, end);
            asm.bytes(&vec![0; gap]);
            asm.bind(end);
        })
    };
    assert_eq!(forward(127)[..2], [0x75, 127]);
    assert_eq!(forward(128)[..6], [0x0F, 0x85, 128, 0, 0, 0]);
    let backward = |gap| {
        let code = assemble(|asm| {
            let start = asm.here();
            asm.bytes(&vec![0; gap]);
            asm.jmp(start);
        });
        code[gap..].to_vec()
    };
    assert_eq!(backward(126), [0xEB, 0x80]);
    assert_eq!(backward(127), [0xE9, 0x7C, 0xFF, 0xFF, 0xFF]);
}

/// The offset of each block, by the plain method: grow what cannot reach until nothing changes.
fn shortest_layout(blocks: &[(usize, usize)]) -> Vec<usize> {
    let mut lengths = vec![2; blocks.len()];
    loop {
        let mut starts = vec![0];
        for (&(gap, _), length) in blocks.iter().zip(&lengths) {
            starts.push(starts[starts.len() - 1] + gap + length);
        }
        let before = lengths.clone();
        for (index, &(_, target)) in blocks.iter().enumerate() {
            if i8::try_from(starts[target] as i64 - starts[index + 1] as i64).is_err() {
                lengths[index] = 5;
            }
        }
        if lengths == before {
            return starts;
        }
    }
}

#[test]
fn random_jumps_are_shortest_and_land_on_their_labels() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut asm = Assembler::new();
    for _ in 0..500 {
        let (count, widest) = (rng.usize(1..80), rng.usize(1..40));
        let near = |rng: &mut fastrand::Rng, at: usize| {
            rng.usize(at.saturating_sub(24)..=count.min(at + 24))
        };
        let blocks: Vec<_> =
            (0..count).map(|at| (rng.usize(..widest), near(&mut rng, at))).collect();
        let labels = asm.labels(count as u32 + 1);
        for (index, &(gap, target)) in blocks.iter().enumerate() {
            asm.bind(labels.get(index as u32));
            asm.bytes(&vec![0; gap]);
            asm.jmp(labels.get(target as u32));
        }
        asm.bind(labels.get(count as u32));
        let mut code = Vec::new();
        let layout = asm.finish(&mut code).unwrap();
        let starts =
            (0..=count).map(|index| layout.offset(labels.get(index as u32)).unwrap() as usize);
        let starts: Vec<_> = starts.collect();
        assert_eq!(starts, shortest_layout(&blocks));
        for (index, &(gap, target)) in blocks.iter().enumerate() {
            let distance = match code[starts[index] + gap..starts[index + 1]] {
                [0xEB, distance] => i32::from(distance as i8),
                [0xE9, a, b, c, d] => i32::from_le_bytes([a, b, c, d]),
                ref other => panic!("not a jump: {other:02x?}"),
            };
            assert_eq!(starts[index + 1] as i32 + distance, starts[target] as i32);
        }
    }
}

#[test]
fn a_chain_of_jumps_that_each_push_the_last_out_of_reach_all_grow() {
    let count = 50_000;
    let code = assemble(|asm| {
        let labels = asm.labels(count);
        for index in 0..count {
            asm.jmp(labels.get(index));
            if index > 0 {
                asm.bind(labels.get(index - 1));
            }
            asm.bytes(&[0; 125]);
        }
        asm.bytes(&[0; 3]);
        asm.bind(labels.get(count - 1));
    });
    assert_eq!(code.len(), count as usize * 130 + 3);
}

#[test]
fn rip_relative_operands_allow_for_a_trailing_immediate() {
    let code = assemble(|asm| {
        let data = asm.label();
        asm.mov(Mem::label(data).offset(2).dword(), 1);
        asm.ret();
        asm.bind(data);
    });
    assert_eq!(code, [0xC7, 0x05, 3, 0, 0, 0, 1, 0, 0, 0, 0xC3]);
}

#[test]
fn symbols_give_relocations_at_offsets_in_the_output() {
    let (mut asm, mut code) = (Assembler::new(), vec![FILLER; 16]);
    let end = asm.label();
    asm.jmp(end);
    asm.call(PUTS);
    asm.cmp(Mem::symbol(PUTS).offset(8).byte(), 0);
    asm.lea(RAX, Mem::at(RAX, 4).plus_symbol(PUTS));
    asm.bytes(&[0; 200]);
    asm.bind(end);
    let layout = asm.finish(&mut code).unwrap();
    let found: Vec<_> =
        layout.relocations().iter().map(|it| (it.offset, it.symbol, it.addend)).collect();
    assert_eq!(found, [(22, PUTS, -4), (28, PUTS, 3), (36, PUTS, 4)]);
    assert_eq!(layout.offset(end), Some(240));
    assert_eq!(code[33..40], [0x48, 0x8D, 0x80, 0, 0, 0, 0]);
}

#[test]
fn padding_and_jump_tables_follow_the_final_layout() {
    let (mut asm, mut code) = (Assembler::new(), vec![FILLER; 3]);
    let (case, table) = (asm.label(), asm.label());
    asm.jmp(case);
    asm.align(16);
    asm.bind(case);
    asm.ret();
    asm.align(4);
    asm.bind(table);
    asm.label_difference(case, table);
    asm.finish(&mut code).unwrap();
    assert_eq!(code[3..7], [0xEB, 11, 0x66, 0x66]);
    assert_eq!(code[15..], [0x00, 0xC3, 0x0F, 0x1F, 0x00, 0xFC, 0xFF, 0xFF, 0xFF]);
}

#[test]
fn padding_that_is_too_long_is_left_out() {
    let length_after = |before: usize| {
        let code = assemble(|asm| {
            let end = asm.label();
            asm.jmp(end);
            asm.bytes(&vec![FILLER; before - 2]);
            asm.align_within(16, 10);
            asm.bind(end);
        });
        assert_eq!(usize::from(code[1]), code.len() - 2);
        code.len()
    };
    assert_eq!([5, 6, 15, 16, 17].map(length_after), [5, 16, 16, 16, 17]);
}

#[test]
fn a_jump_can_be_forced_to_a_width() {
    let code = assemble(|asm| {
        let start = asm.here();
        asm.jmp(Near(start));
        asm.j(Cond::E, Near(start));
        asm.j(Cond::E, Short(start));
    });
    assert_eq!(
        code,
        [0xE9, 0xFB, 0xFF, 0xFF, 0xFF, 0x0F, 0x84, 0xF5, 0xFF, 0xFF, 0xFF, 0x74, 0xF3]
    );
}

#[test]
fn a_jump_that_is_always_short_counts_the_padding_that_is_really_there() {
    let code = assemble(|asm| {
        let (start, end) = (asm.here(), asm.label());
        asm.jrcxz(end);
        asm.bytes(&[FILLER; 62]);
        asm.align(64);
        asm.bytes(&[FILLER; 62]);
        asm.r#loop(start);
        asm.align(128);
        asm.ret();
        asm.bind(end);
    });
    assert_eq!((&code[..2], &code[126..]), (&[0xE3, 127][..], &[0xE2, 0x80, 0xC3][..]));
}

#[test]
fn conditions_negate_and_swap() {
    assert_eq!([Cond::L, Cond::Ae, Cond::Np].map(Cond::negate), [Cond::Ge, Cond::B, Cond::P]);
    assert_eq!([Cond::L, Cond::Ae, Cond::E].map(Cond::swap), [Cond::G, Cond::Be, Cond::E]);
}
