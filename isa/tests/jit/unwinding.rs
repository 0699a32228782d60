//! Unwinding through generated frames, by the system's unwinder.

use std::panic::{catch_unwind, resume_unwind};

use rcc_isa::executable::{Error, ExecutableMemory};
use rcc_isa::unwind::Frame;
use rcc_isa::x86_64::{Assembler, regs::*};
use rcc_isa::{Address, ErrorKind, Label, aarch64};

use crate::bytecode::{Function, Op, Pair};
use crate::qemu::{FAR, FUNCTIONS, Image};

extern "C-unwind" fn throw() {
    resume_unwind(Box::new(14_u8));
}

extern "C-unwind" fn catch(thrower: extern "C-unwind" fn(Pair)) -> u64 {
    let payload = catch_unwind(|| thrower(Pair(0, 0.0))).unwrap_err();
    (*payload.downcast::<u8>().unwrap()).into()
}

/// Calls the example's `remainder` from two frames, with every register changed.
fn nested() -> [Function; 2] {
    let change = || (0..4).flat_map(|at| [Op::Set(at, -1), Op::SetFloat(at, -1.0)]);
    [Op::Remainder(0, 1), Op::Call(0)].map(|call| change().chain([call, Op::Return]).collect())
}

#[test]
fn a_panic_passes_through_x86_64_frames_and_restores_their_registers() {
    let mut memory = ExecutableMemory::new();
    let throw = Address::from(throw as *const ());
    let (mut asm, entries, frames) = crate::x86_64_back_end::compile(&nested(), throw);
    memory.commit(&mut asm, &frames).unwrap();

    let (entry, saved) = (asm.here(), [RBX, RBP, R12, R13, R14]);
    for (index, register) in saved.into_iter().enumerate() {
        asm.push(register);
        asm.mov(register, 100 << index);
    }
    asm.mov(RDI, memory.address(entries.get(1)).unwrap().0);
    asm.call(Address::from(catch as *const ()));
    for register in saved.into_iter().rev() {
        asm.add(RAX, register);
        asm.pop(register);
    }
    asm.ret();
    memory.commit(&mut asm, &[]).unwrap();
    let sum: extern "C" fn() -> u64 =
        unsafe { std::mem::transmute(memory.pointer(entry).unwrap()) };
    assert_eq!(sum(), 3114);
}

#[test]
fn the_unwinder_forgets_freed_code() {
    unsafe extern "C" {
        fn _Unwind_FindEnclosingFunction(pc: *const u8) -> *const u8;
    }
    let (mut memory, mut asm) = (ExecutableMemory::new(), Assembler::new());
    // No other test has a function that starts this far into a page.
    asm.bytes(&[0; 4001]);
    let entry = asm.here();
    asm.bytes(&[0; 8]);
    let frame = Frame::x86_64(entry, asm.here());
    memory.commit(&mut asm, &[frame]).unwrap();
    let start = memory.pointer(entry).unwrap();
    let enclosing = || unsafe { _Unwind_FindEnclosingFunction(start.wrapping_add(4)) };
    assert_eq!(enclosing(), start);
    memory.free(entry).unwrap();
    assert_ne!(enclosing(), start);
}

#[test]
fn the_unwinder_finds_what_aarch64_frames_have_saved() {
    use aarch64::{FloatSize, PairSize, Size, Writeback, regs::*};
    let mut asm = aarch64::Assembler::new();
    let (inner, outer, end) = (asm.label(), asm.label(), asm.label());
    let function = |asm: &mut aarch64::Assembler, entry, end, value: u32, callee: Option<Label>| {
        let (mut frame, call) = (Frame::aarch64(entry, end), asm.label());
        asm.stp_moving(PairSize::X, Writeback::Before, X19, LR, SP, -496);
        asm.str(FloatSize::D, V8, SP, 16);
        frame.at(asm.here()).cfa(SP, 496).saved(X19, -496).saved(LR, -488).saved(V8, -480);
        asm.mov_imm(Size::X, X19, value);
        asm.fmov_constant(V8, f64::from(value));
        asm.b(call);
        let exit = asm.here();
        frame.at(exit).remember();
        asm.ldr(FloatSize::D, V8, SP, 16);
        asm.ldp_moving(PairSize::X, Writeback::After, X19, LR, SP, 496);
        frame.at(asm.here()).cfa(SP, 0).restored(X19).restored(LR).restored(V8);
        asm.ret();
        asm.bytes(&[0; 300]);
        asm.bind(call);
        frame.at(call).recall();
        match callee {
            Some(callee) => asm.bl(callee),
            None => asm.bl(FUNCTIONS[1]),
        }
        asm.b(exit);
        asm.bind(end);
        frame
    };
    asm.bind(inner);
    let frames =
        [function(&mut asm, inner, outer, 5, None), function(&mut asm, outer, end, 6, Some(inner))];
    let (image, calls) = (Image::new(asm, FAR), [[1, 19], [2, 19], [2, 72]].map(|it| (outer, it)));
    let found = |frames| Vec::from_iter(image.run(frames, &calls).iter().map(|it| it[0]));
    assert_eq!(found(&frames), [5, 6, 6.0_f64.to_bits()]);
    assert_eq!(found(&[]), [5, 0, 0]);
}

#[test]
fn a_frame_that_cannot_hold_is_refused() {
    type Describe = fn(&mut Vec<Frame>, [Label; 4]);
    let faults: [Describe; 7] = [
        |frames, [a, b, ..]| _ = frames[0].at(b).at(a),
        |frames, [.., d]| _ = frames[0].at(d),
        |frames, _| _ = frames[0].saved(RBX, -7),
        |frames, _| _ = frames[0].restored(aarch64::regs::X19),
        |frames, _| _ = frames[0].remember().recall().recall(),
        |frames, [.., d]| frames.push(Frame::x86_64(d, d)),
        |frames, [_, b, _, d]| frames.push(Frame::x86_64(b, d)),
    ];
    for describe in faults {
        let mut asm = Assembler::new();
        let labels = [(); 4].map(|()| (asm.ret(), asm.here()).1);
        let mut frames = vec![Frame::x86_64(labels[0], labels[2])];
        describe(&mut frames, labels);
        let error = ExecutableMemory::new().commit(&mut asm, &frames).unwrap_err();
        assert!(matches!(error, Error::Code(error) if error.kind() == ErrorKind::InvalidFrame));
    }
}
