//! Executable memory.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rcc_isa::executable::{Error, ExecutableMemory};
use rcc_isa::x86_64::{Assembler, Mem, regs::*};
use rcc_isa::{Address, ErrorKind, Label, Symbol, aarch64};

fn commit<T>(memory: &mut ExecutableMemory, body: impl FnOnce(&mut Assembler) -> T) -> (Label, T) {
    let mut asm = Assembler::new();
    let (entry, extra) = (asm.here(), body(&mut asm));
    asm.ret();
    assert_eq!(memory.commit(&mut asm, &[]).unwrap(), memory.address(entry).unwrap());
    (entry, extra)
}

fn function(memory: &ExecutableMemory, entry: Label) -> extern "C" fn() -> u64 {
    unsafe { std::mem::transmute(memory.pointer(entry).unwrap()) }
}

/// The addresses and the permissions of each mapping of this process.
fn mappings() -> Vec<(std::ops::Range<u64>, String)> {
    let mapping = |line: &str| {
        let fields: Vec<_> = line.splitn(3, ' ').collect();
        let (start, end) = fields[0].split_once('-').unwrap();
        let number = |text| u64::from_str_radix(text, 16).unwrap();
        (number(start)..number(end), fields[1].to_owned())
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().map(mapping).collect()
}

fn permissions(address: Address) -> Option<String> {
    mappings().into_iter().find(|it| it.0.contains(&address.0)).map(|it| it.1)
}

#[test]
fn no_page_is_ever_writable_and_executable() {
    let mut memory = ExecutableMemory::new();
    let (entry, ()) = commit(&mut memory, |asm| asm.bytes(&[0x90; 1 << 18]));
    let address = memory.address(entry).unwrap();
    assert_eq!(permissions(address).unwrap(), "r-xp");
    let is_done = AtomicBool::new(false);
    let mut seen = std::collections::BTreeSet::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                let (piece, ()) = commit(&mut memory, |_| {});
                memory.write(entry, &[0x90; 1 << 18]).unwrap();
                memory.free(piece).unwrap();
            }
        });
        // It goes on until it has caught the pages in the middle of many changes.
        let mut caught = 0;
        for mappings in (0..100_000).map(|_| mappings()) {
            caught +=
                mappings.iter().filter(|it| it.0.contains(&address.0) && it.1 != "r-xp").count();
            seen.extend(mappings.into_iter().map(|it| it.1));
            if caught >= 20 {
                break;
            }
        }
        is_done.store(true, Relaxed);
        assert!(caught >= 20);
    });
    assert!(!seen.iter().any(|it| it.contains("wx")), "{seen:?}");
    assert_eq!(permissions(address).unwrap(), "r-xp");
}

#[test]
fn earlier_code_runs_at_its_address_while_the_memory_grows() {
    let mut memory = ExecutableMemory::new();
    let (first, ()) = commit(&mut memory, |asm| asm.mov(EAX, 1));
    let (running, is_done) = (function(&memory, first), AtomicBool::new(false));
    let mut last = first;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                assert_eq!(running(), 1);
            }
        });
        for _ in 0..500 {
            let callee = memory.address(last).unwrap();
            (last, ()) = commit(&mut memory, |asm| {
                asm.call(callee);
                asm.inc(RAX);
            });
        }
        is_done.store(true, Relaxed);
    });
    assert_eq!(function(&memory, last)(), 501);
    assert_eq!(memory.pointer(first).unwrap(), running as *const u8);
}

#[test]
fn committed_code_is_patched() {
    extern "C" fn in_the_program() -> u64 {
        33
    }
    let mut memory = ExecutableMemory::new();
    let [one, two] = [11, 22].map(|value| {
        let (entry, ()) = commit(&mut memory, |asm| asm.mov(EAX, value));
        memory.address(entry).unwrap()
    });
    let (jumper, jump) = commit(&mut memory, |asm| asm.patchable_jump(one));
    let (caller, (call, addend)) = commit(&mut memory, |asm| {
        let addend = asm.constant(&100_u64.to_le_bytes(), 8);
        asm.push(RCX);
        let call = asm.patchable_call(one);
        asm.pop(RCX);
        asm.add(RAX, Mem::label(addend));
        (call, addend)
    });
    let results = |memory: &ExecutableMemory| [jumper, caller].map(|it| function(memory, it)());
    assert_eq!(results(&memory), [11, 111]);
    for (target, value) in [(Address::from(in_the_program as *const ()), 33), (two, 22)] {
        memory.retarget(jump, target).unwrap();
        memory.retarget(call, target).unwrap();
        assert_eq!(results(&memory), [value, value + 100]);
    }
    memory.write(addend, &500_u64.to_le_bytes()).unwrap();
    assert_eq!(results(&memory), [22, 522]);
    assert!(matches!(memory.write(addend, &[0; 9]), Err(Error::OutOfBounds)));
}

#[test]
fn freeing_and_dropping_unmap_the_code() {
    // Other tests map pages meanwhile, but none this many in a row.
    const SIZE: usize = 8 << 20;
    let mut memory = ExecutableMemory::new();
    let pieces = [(); 2].map(|()| commit(&mut memory, |asm| asm.bytes(&vec![0x90; SIZE])).0);
    let starts = pieces.map(|piece| memory.address(piece).unwrap().0);
    let are_mapped = || {
        let holds = |start, range: &std::ops::Range<u64>| {
            range.start <= start && start + SIZE as u64 <= range.end
        };
        starts.map(|start| mappings().iter().any(|it| it.1 == "r-xp" && holds(start, &it.0)))
    };
    assert_eq!(are_mapped(), [true, true]);
    memory.free(pieces[0]).unwrap();
    assert_eq!(are_mapped(), [false, true]);
    assert!(matches!(memory.address(pieces[0]), Err(Error::UnknownLabel)));
    drop(memory);
    assert_eq!(are_mapped(), [false, false]);
}

#[test]
fn an_alignment_beyond_a_page_holds_in_memory() {
    let mut memory = ExecutableMemory::new();
    for _ in 0..8 {
        let (_, constant) = commit(&mut memory, |asm| asm.constant(b"x", 1 << 16));
        assert_eq!(memory.address(constant).unwrap().0 % (1 << 16), 0);
        let mut asm = aarch64::Assembler::new();
        asm.b(Address(0));
        asm.align(1 << 16);
        let aligned = asm.here();
        memory.commit(&mut asm, &[]).unwrap();
        assert_eq!((memory.address(aligned).unwrap().0 % (1 << 16), asm.size()), (0, 0));
    }
}

#[test]
fn all_that_finish_adds_to_aarch64_code_fits_its_pages() {
    use aarch64::{Size, regs::X0};
    let additions: [fn(&mut aarch64::Assembler, u8); 4] = [
        |asm, index| asm.cbz(Size::X, X0, Address(4 * u64::from(index))),
        |asm, index| _ = asm.patchable_call(Address(4 * u64::from(index))),
        |asm, index| _ = asm.constant(&[index], 1),
        |asm, index| {
            let constant = asm.constant(&[index], 4);
            asm.ldr_literal(Size::X, X0, constant);
        },
    ];
    let mut memory = ExecutableMemory::new();
    for add in additions {
        let mut asm = aarch64::Assembler::new();
        (0..=255).for_each(|index| add(&mut asm, index));
        (0..1 << 18).for_each(|_| asm.word(0));
        let last = asm.constant(b"last", 1);
        memory.commit(&mut asm, &[]).unwrap();
        assert_eq!(unsafe { memory.pointer(last).unwrap().cast::<[u8; 4]>().read() }, *b"last");
    }
}

#[test]
fn faulty_code_is_not_committed() {
    let (mut memory, mut asm) = (ExecutableMemory::new(), Assembler::new());
    let (entry, nowhere) = (asm.here(), asm.label());
    asm.jmp(nowhere);
    let error = memory.commit(&mut asm, &[]).unwrap_err();
    assert!(matches!(error, Error::Code(error) if error.kind() == ErrorKind::UnboundLabel));
    assert!(matches!(memory.address(entry), Err(Error::UnknownLabel)));
    asm.call(Symbol { id: 0, kind: 0 });
    assert!(matches!(memory.commit(&mut asm, &[]), Err(Error::Symbol(1))));
    assert_eq!(format!("{memory:?}"), "[]");
}

#[test]
fn a_commit_leaves_the_assembler_its_own_base() {
    let (mut memory, mut asm, mut code) = (ExecutableMemory::new(), Assembler::new(), Vec::new());
    asm.ret();
    let function = memory.commit(&mut asm, &[]).unwrap();
    asm.call(function);
    asm.finish(&mut code).unwrap();
    assert_eq!(
        code,
        [&[0xE8, 0, 0, 0, 0, 0xFF, 0x25, 0, 0, 0, 0][..], &function.0.to_le_bytes()].concat()
    );

    let (mut asm, mut code) = (aarch64::Assembler::new(), Vec::new());
    asm.set_base(0x1000);
    asm.ret();
    memory.commit(&mut asm, &[]).unwrap();
    let here = asm.here();
    asm.label_address(here);
    asm.finish(&mut code).unwrap();
    assert_eq!(code, 0x1000_u64.to_le_bytes());
}

#[test]
fn a_write_may_cross_a_page_or_be_empty() {
    let mut memory = ExecutableMemory::new();
    let (entry, load) = commit(&mut memory, |asm| {
        asm.bytes(&[0x90; (1 << 16) - 3]);
        let load = asm.here();
        asm.mov(EAX, 1);
        load
    });
    memory.write(load, &[0xB8, 2, 0, 0, 3]).unwrap();
    memory.write(load, &[]).unwrap();
    assert_eq!(function(&memory, entry)(), 0x0300_0002);
}
