//! Makes the dynamic loader look for a function when it is first called, as the psABIs describe.
//!
//! The embedded linker has every function found at the start: its stub jumps through a slot that
//! then becomes read-only. A module that merely mentions a missing function would not load. Here
//! each stub is pointed at a new slot, at the start of `.data`, which first leads to the loader.

use rcc_isa::aarch64::{self, Access, Gpr, GprOrSp, Landing, PairSize, Size, Writeback};
use rcc_isa::x86_64::{self, Mem};
use rustc_hash::FxHashMap;

use super::image::Image;
use crate::link::elf_file::{LE, Rela, Sym};
use crate::link::fault::{Fault, Outcome};
use crate::link::request::Request;
use crate::link::survey::Survey;
use crate::object::{Object, SectionKind, elf};
use crate::target::Arch;

const WORD: u64 = 8;
const PAGE: u64 = 4096;
const STUB_SIZE: usize = 16;

/// The code that calls the loader takes no more than this.
const CALLER_SIZE: usize = 32;

/// Before the slots come the address of the dynamic section and two words for the loader.
const RESERVED_WORDS: u64 = 3;

/// Where the embedded linker's stubs for x86-64 hold the distance from there to their slot.
const X86_DISTANCE: std::ops::Range<usize> = 7..11;

/// The embedded linker would drop a section that has the final name.
const RELOCATIONS: (&[u8], &[u8]) = (b".lazy.plt", b".rela.plt");

/// How many functions may be found late.
pub(super) fn count(request: &Request, survey: &Survey) -> Outcome<usize> {
    if request.binds_now || request.sorts_sections || !request.layout_scripts.is_empty() {
        return Ok(0);
    }
    // An ifunc's resolver runs while the module is relocated, and may call others already then.
    if survey.notes.has_own_ifunc {
        let is_open = survey.symbols.iter().any(|it| it.is_only_called() && it.is_undefined());
        let reason = "a module with an ifunc calls a function that no library of the link has";
        return if is_open { Err(Fault::Beyond(reason.into())) } else { Ok(0) };
    }
    Ok(survey.symbols.iter().filter(|symbol| symbol.is_only_called()).count())
}

pub(super) fn reserve(object: &mut Object, survey: &Survey, count: usize) {
    let entries = if survey.target.arch == Arch::X86_64 { count } else { 0 };
    let code_size = CALLER_SIZE + entries * STUB_SIZE;
    let slots_size = (RESERVED_WORDS as usize + count) * WORD as usize;
    super::reserve(object, b".plt", SectionKind::TEXT, code_size, CALLER_SIZE as u64);
    super::reserve(
        object,
        b".data",
        SectionKind::DATA,
        slots_size,
        survey.notes.data_align.max(WORD),
    );
    super::reserve(object, RELOCATIONS.0, SectionKind::READ_ONLY, count * size_of::<Rela>(), WORD);
}

/// The addresses of the new code and of the new slots.
#[derive(Clone, Copy)]
struct Tables {
    arch: Arch,
    code: u64,
    words: u64,
}

/// Does so for up to `count` functions.
pub(super) fn bind_lazily(image: &mut Image, survey: &Survey, count: usize) -> Option<()> {
    let (code, data, room) =
        (image.find(b".plt")?, image.find(b".data")?, image.find(RELOCATIONS.0)?);
    let tables =
        Tables { arch: survey.target.arch, code: image.address(code), words: image.address(data) };
    let symbols = image.find(b".dynsym")?;
    let relocations = redirect_stubs(image, survey, tables, count)?;
    image.write(tables.code, &tables.loader_call(relocations.len())?)?;
    image.write(tables.words, &image.address(image.find(b".dynamic")?).to_le_bytes())?;

    image.shrink_to(room, &relocations)?;
    image.rename(room, RELOCATIONS.1);
    let header = &mut image.sections[room];
    header.sh_type.set(LE, elf::SHT_RELA);
    header.sh_flags.set(LE, elf::SHF_ALLOC | elf::SHF_INFO_LINK);
    header.sh_link.set(LE, symbols as u32);
    header.sh_info.set(LE, data as u32);
    header.sh_entsize.set(LE, size_of::<Rela>() as u64);
    image.set_dynamic(elf::DT_PLTGOT, Some(tables.words))?;
    image.set_dynamic(elf::DT_JMPREL, Some(image.address(room)))?;
    image.set_dynamic(elf::DT_PLTREL, Some(elf::DT_RELA.0 as u64))?;
    image.set_dynamic(elf::DT_PLTRELSZ, Some(size_of_val(&*relocations) as u64))
}

/// Takes the relocations of the old slots away, and returns those of the new.
fn redirect_stubs(
    image: &mut Image,
    survey: &Survey,
    tables: Tables,
    count: usize,
) -> Option<Vec<Rela>> {
    let (eager_kind, lazy_kind) = match tables.arch {
        Arch::X86_64 => (elf::R_X86_64_GLOB_DAT, elf::R_X86_64_JUMP_SLOT),
        _ => (elf::R_AARCH64_GLOB_DAT, elf::R_AARCH64_JUMP_SLOT),
    };
    // All calls may have been in sections that were dropped, or have been rewritten.
    let (Some(stubs), Some(table)) = (image.find(b".plt.got"), image.find(b".rela.dyn")) else {
        return Some(Vec::new());
    };
    let (symbols, mut stub_of_slot) = (image.find(b".dynsym")?, FxHashMap::default());
    for (index, stub) in image.table::<u8>(stubs).as_chunks().0.iter().enumerate() {
        let address = image.address(stubs) + (index * STUB_SIZE) as u64;
        stub_of_slot.insert(tables.old_slot(stub, address)?, address);
    }
    let (mut eager, mut lazy) = (Vec::new(), Vec::new());
    for mut relocation in image.table::<Rela>(table).to_vec() {
        let number = relocation.r_sym(LE, false);
        let is_only_called = || {
            let name =
                image.symbol_name(symbols, image.table::<Sym>(symbols).get(number as usize)?);
            Some(survey.symbols.find(name)?.is_only_called())
        };
        let stub = stub_of_slot.get(&relocation.r_offset.get(LE));
        let Some(&stub) = stub.filter(|_| {
            relocation.r_type(LE, false) == eager_kind
                && lazy.len() < count
                && is_only_called() == Some(true)
        }) else {
            eager.push(relocation);
            continue;
        };
        relocation.r_offset.set(LE, tables.redirect(image, stub, lazy.len())?);
        relocation.set_r_info(LE, false, number, lazy_kind);
        lazy.push(relocation);
    }
    image.shrink_to(table, &eager)?;
    image.set_dynamic(elf::DT_RELASZ, Some(size_of_val(&*eager) as u64))?;
    Some(lazy)
}

impl Tables {
    /// The slot through which one of the embedded linker's stubs jumps.
    fn old_slot(self, stub: &[u8; STUB_SIZE], address: u64) -> Option<u64> {
        if self.arch == Arch::X86_64 {
            let distance = i32::from_le_bytes(stub[X86_DISTANCE].try_into().ok()?);
            return (address + X86_DISTANCE.end as u64).checked_add_signed(distance.into());
        }
        let field = |index: usize| {
            Some(aarch64::INSTRUCTIONS.decode_open(stub.as_chunks().0[index])?.open_field()?.value)
        };
        (address / PAGE * PAGE).checked_add_signed(field(0)? + field(1)?)
    }

    /// Gives the stub the slot with this number, and returns the slot's address.
    fn redirect(self, image: &mut Image, stub: u64, number: usize) -> Option<u64> {
        let slot = self.words + (RESERVED_WORDS + number as u64) * WORD;
        let mut first_target = self.code;
        if self.arch == Arch::X86_64 {
            let distance = i32::try_from(distance(stub + X86_DISTANCE.end as u64, slot)).ok()?;
            image.write(stub + X86_DISTANCE.start as u64, &distance.to_le_bytes())?;
            first_target += (CALLER_SIZE + number * STUB_SIZE) as u64;
        } else {
            image.write(stub, &aarch64_jump(aarch64::Assembler::new(), stub, slot)?)?;
        }
        image.write(slot, &first_target.to_le_bytes())?;
        Some(slot)
    }

    /// The code that calls the function in the third reserved word, for `count` slots.
    fn loader_call(self, count: usize) -> Option<Vec<u8>> {
        if self.arch == Arch::X86_64 {
            return self.x86_loader_call(count);
        }
        let mut asm = aarch64::Assembler::new();
        asm.bti(Landing::Call);
        asm.stp_moving(
            PairSize::X,
            Writeback::Before,
            Gpr::new(16)?,
            Gpr::new(30)?,
            GprOrSp::SP,
            -16,
        );
        aarch64_jump(asm, self.code, self.words + 2 * WORD)
    }

    /// The loader takes the second reserved word, and the number of the slot, from the stack.
    fn x86_loader_call(self, count: usize) -> Option<Vec<u8>> {
        /// The size of both instructions that use a reserved word.
        const SIZE: u64 = 6;
        let word =
            |number: u64| Mem::rip(distance(self.code + number * SIZE, self.words + number * WORD));
        let mut asm = x86_64::Assembler::new();
        let start = asm.here();
        asm.push(word(1).qword());
        asm.jmp(word(2).qword());
        asm.align(CALLER_SIZE as u32);
        for number in 0..count {
            asm.endbr64();
            asm.push(number as i64);
            asm.jmp(start);
            asm.align(STUB_SIZE as u32);
        }
        let mut code = Vec::new();
        asm.finish(&mut code).ok()?;
        Some(code)
    }
}

fn distance(from: u64, to: u64) -> i64 {
    to.wrapping_sub(from) as i64
}

/// Ends code that starts at `address` with a jump through `slot`, whose address stays in `x16`.
fn aarch64_jump(mut asm: aarch64::Assembler, address: u64, slot: u64) -> Option<Vec<u8>> {
    let (base, target, low) = (Gpr::new(16)?, Gpr::new(17)?, (slot % PAGE) as i64);
    asm.adrp(base, distance(address / PAGE * PAGE, slot / PAGE * PAGE));
    asm.access(Access::LdrX, target, base, low);
    asm.add_imm(Size::X, base, base, low);
    asm.br(target);
    let mut code = Vec::new();
    asm.finish(&mut code).ok()?;
    Some(code)
}
