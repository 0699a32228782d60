//! x86-64 code that knows where it runs: absolute targets, constants, tables and patch points.

use rcc_isa::Address;
use rcc_isa::x86_64::{regs::*, *};

fn assemble(base: Option<u64>, emit: impl FnOnce(&mut Assembler)) -> Vec<u8> {
    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    base.inspect(|&base| asm.set_base(base));
    emit(&mut asm);
    asm.finish(&mut code).unwrap();
    code
}

fn veneer(target: u64) -> Vec<u8> {
    [&[0xFF, 0x25, 0, 0, 0, 0], &target.to_le_bytes()[..]].concat()
}

#[test]
fn a_branch_to_an_address_is_direct_exactly_as_far_as_32_bits_reach() {
    let end = 0x7000_0000_0005;
    let call = |target| assemble(Some(end - 5), |asm| asm.call(Address(target)));
    assert_eq!(call(end + 0x7FFF_FFFF), [0xE8, 0xFF, 0xFF, 0xFF, 0x7F]);
    assert_eq!(call(end - 0x8000_0000), [0xE8, 0, 0, 0, 0x80]);
    for far in [end + 0x8000_0000, end - 0x8000_0001] {
        assert_eq!(call(far), [vec![0xE8, 0, 0, 0, 0], veneer(far)].concat());
    }
}

#[test]
fn without_a_base_branches_to_one_address_share_a_veneer() {
    let code = assemble(None, |asm| {
        asm.j(Cond::E, Address(16));
        asm.jmp(Address(16));
    });
    assert_eq!(code, [vec![0x0F, 0x84, 5, 0, 0, 0, 0xE9, 0, 0, 0, 0], veneer(16)].concat());
}

#[test]
fn the_base_is_that_of_the_vector_and_allows_for_grown_jumps() {
    let (mut asm, mut code) = (Assembler::new(), vec![FILLER; 16]);
    asm.set_base(0x1000);
    let end = asm.label();
    asm.jmp(end);
    asm.call(Address(0x1000));
    asm.label_address(end);
    asm.bytes(&[0; 200]);
    asm.bind(end);
    asm.finish(&mut code).unwrap();
    assert_eq!(code[22..26], (-26i32).to_le_bytes());
    assert_eq!(code[26..34], (0x1000 + code.len() as u64).to_le_bytes());
}

#[test]
fn equal_constants_are_stored_once_at_their_greatest_alignment() {
    let (mut asm, mut code) = (Assembler::new(), vec![FILLER; 3]);
    let constants = [(&[1u8, 2][..], 1), (&[3], 1), (&[1, 2], 16)];
    let labels = constants.map(|(bytes, alignment)| asm.constant(bytes, alignment));
    asm.ret();
    let layout = asm.finish(&mut code).unwrap();
    assert_eq!(labels.map(|label| layout.offset(label).unwrap()), [16, 18, 16]);
    assert_eq!(code[16..], [1, 2, 3]);
    asm.finish(&mut code).unwrap();
    assert_eq!(code.len(), 19);
}

#[test]
fn the_distance_of_a_patch_point_is_aligned() {
    for before in 0..8 {
        let (mut asm, mut code) = (Assembler::new(), vec![FILLER; before]);
        let point = asm.patchable_call(Address(0));
        let end = asm.finish(&mut code).unwrap().offset(point.end()).unwrap() as usize;
        assert_eq!((end, code[end - 5]), ((before + 5).next_multiple_of(4), 0xE8));
    }
}

#[cfg(all(target_arch = "x86_64", unix))]
mod running {
    use memmap2::MmapMut;

    use super::*;

    extern "C" fn double(value: u64) -> u64 {
        2 * value
    }

    /// Copies `code` into `memory`, and calls it with each of the arguments.
    fn run<const N: usize>(mut memory: MmapMut, code: &[u8], arguments: [u64; N]) -> [u64; N] {
        memory[..code.len()].copy_from_slice(code);
        let memory = memory.make_exec().unwrap();
        // SAFETY: each test makes a function of this type.
        let function: extern "C" fn(u64) -> u64 = unsafe { std::mem::transmute(memory.as_ptr()) };
        arguments.map(|argument| function(argument))
    }

    #[test]
    fn a_table_of_addresses_leads_to_a_constant_and_to_a_rust_function() {
        let memory = MmapMut::map_anon(4096).unwrap();
        let double = Address::from(double as *const ());
        let code = assemble(Some(memory.as_ptr() as u64), |asm| {
            let table = asm.label();
            asm.lea(RAX, Mem::label(table));
            asm.jmp(Mem::at(RAX, 0).index(RDI, 8).qword());
            let constant = asm.here();
            let value = asm.constant(&(1u64 << 40).to_le_bytes(), 8);
            asm.mov(RAX, Mem::label(value));
            asm.ret();
            let call = asm.here();
            asm.push(RDI);
            asm.call(double);
            asm.pop(RCX);
            asm.ret();
            let tail_call = asm.here();
            asm.test(EDI, EDI);
            asm.j(Cond::Ne, double);
            asm.ud2();
            asm.align(8);
            asm.bind(table);
            [constant, call, tail_call].into_iter().for_each(|case| asm.label_address(case));
        });
        assert_eq!(run(memory, &code, [0, 1, 2]), [1 << 40, 2, 4]);
    }

    #[test]
    fn a_patch_point_can_be_aimed_near_and_far() {
        let (mut asm, mut code) = (Assembler::new(), Vec::new());
        let first = asm.label();
        let point = asm.patchable_jump(first);
        asm.bind(first);
        asm.lea(RAX, Mem::at(RDI, 1));
        asm.ret();
        let second = asm.here();
        asm.lea(RAX, Mem::at(RDI, 2));
        asm.ret();
        let layout = asm.finish(&mut code).unwrap();
        let aimed_at = |target: &dyn Fn(u64) -> Address| {
            let (memory, mut code) = (MmapMut::map_anon(4096).unwrap(), code.clone());
            let base = memory.as_ptr() as u64;
            point.retarget(&mut code, Address(base), |it| layout.offset(it), target(base)).unwrap();
            run(memory, &code, [20])
        };
        assert_eq!(run(MmapMut::map_anon(4096).unwrap(), &code, [20]), [21]);
        assert_eq!(
            aimed_at(&|base| Address(base + u64::from(layout.offset(second).unwrap()))),
            [22]
        );
        assert_eq!(aimed_at(&|_| Address::from(double as *const ())), [40]);
    }
}
