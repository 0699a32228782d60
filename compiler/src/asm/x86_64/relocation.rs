//! The relocations of x86-64, and the suffixes that ask for them (psABI 4.4).

use crate::asm::fault::Parsed;
use crate::asm::program::{Field, Modifier};
use crate::object::elf::{self, RelocationType};
use crate::target::Endian;

/// The kinds of fields beside [`Field::PLAIN`]. This one is sign-extended to 64 bits.
pub(in crate::asm) const SIGNED: u8 = 1;
/// The distance of a jump or call.
pub(super) const BRANCH: u8 = 2;
/// The address of a GOT entry, in an instruction that the linker may rewrite.
pub(in crate::asm) const RELAXABLE: u8 = 3;
pub(in crate::asm) const RELAXABLE_WITH_REX: u8 = 4;
/// The address of a thread-local variable's GOT entry after one of APX's prefixes, which a linker
/// that rewrites the instruction must know of.
pub(in crate::asm) const AFTER_REX2: u8 = 5;
pub(in crate::asm) const AFTER_EVEX: u8 = 6;
/// The distance of a branch whose instruction pointer is no wider than the field.
pub(super) const WRAPPING: u8 = 7;

const NONE: RelocationType = elf::R_X86_64_NONE;

/// A suffix, with its relocations for fields of 4 and 8 bytes.
pub(in crate::asm) struct Suffix {
    pub(in crate::asm) name: &'static str,
    pub(super) relocations: [RelocationType; 2],
    pub(in crate::asm) is_relative: bool,
    is_thread_local: bool,
}

impl Suffix {
    const fn new(name: &'static str, narrow: RelocationType, wide: RelocationType) -> Self {
        Self { name, relocations: [narrow, wide], is_relative: false, is_thread_local: false }
    }

    const fn relative(self) -> Self {
        Self { is_relative: true, ..self }
    }

    const fn thread_local(self) -> Self {
        Self { is_thread_local: true, ..self }
    }
}

/// A modifier's code is its index here. The first, which is no suffix, serves for an address.
pub(in crate::asm) const SUFFIXES: [Suffix; 17] = [
    Suffix::new("", elf::R_X86_64_32, elf::R_X86_64_64),
    Suffix::new("GOTPCREL", elf::R_X86_64_GOTPCREL, elf::R_X86_64_GOTPCREL64).relative(),
    Suffix::new("tlscall", NONE, NONE).thread_local(),
    Suffix::new("PLT", elf::R_X86_64_PLT32, NONE).relative(),
    Suffix::new("GOT", elf::R_X86_64_GOT32, elf::R_X86_64_GOT64),
    Suffix::new("GOTOFF", NONE, elf::R_X86_64_GOTOFF64),
    Suffix::new("GOTPLT", NONE, elf::R_X86_64_GOTPLT64),
    Suffix::new("PLTOFF", NONE, elf::R_X86_64_PLTOFF64),
    Suffix::new("SIZE", elf::R_X86_64_SIZE32, elf::R_X86_64_SIZE64),
    Suffix::new("tpoff", elf::R_X86_64_TPOFF32, elf::R_X86_64_TPOFF64).thread_local(),
    Suffix::new("dtpoff", elf::R_X86_64_DTPOFF32, elf::R_X86_64_DTPOFF64).thread_local(),
    Suffix::new("gottpoff", elf::R_X86_64_GOTTPOFF, NONE).relative().thread_local(),
    Suffix::new("tlsgd", elf::R_X86_64_TLSGD, NONE).relative().thread_local(),
    Suffix::new("tlsld", elf::R_X86_64_TLSLD, NONE).relative().thread_local(),
    Suffix::new("tlsdesc", elf::R_X86_64_GOTPC32_TLSDESC, NONE).relative().thread_local(),
    Suffix::new("GOTPCREL_NORELAX", elf::R_X86_64_GOTPCREL, NONE).relative(),
    Suffix::new("GOTPC", elf::R_X86_64_GOTPC32, elf::R_X86_64_GOTPC64).relative(),
];

fn suffix(modifier: Modifier) -> &'static Suffix {
    &SUFFIXES[usize::from(modifier.code)]
}

pub(super) fn modifier(name: &[u8]) -> Option<Modifier> {
    let mut named = SUFFIXES.iter().zip(0..).skip(1);
    let (suffix, code) = named.find(|(it, _)| name.eq_ignore_ascii_case(it.name.as_bytes()))?;
    Some(Modifier { code, is_thread_local: suffix.is_thread_local })
}

pub(super) fn is_got(modifier: Modifier) -> bool {
    suffix(modifier).name == "GOTPCREL"
}

/// Whether the suffix marks its instruction for the linker, and adds no field to it.
pub(super) fn is_marker(modifier: Modifier) -> bool {
    suffix(modifier).name == "tlscall"
}

pub(super) fn relocation(field: Field, modifier: Modifier) -> Option<RelocationType> {
    if modifier != Modifier::NONE {
        let suffix = suffix(modifier);
        let kind = match (field.kind, field.size) {
            (_, 0) => elf::R_X86_64_TLSDESC_CALL,
            (RELAXABLE, _) => elf::R_X86_64_GOTPCRELX,
            (RELAXABLE_WITH_REX, _) => elf::R_X86_64_REX_GOTPCRELX,
            (AFTER_REX2 | AFTER_EVEX, _) => match (field.kind, suffix.relocations[0]) {
                (AFTER_REX2, elf::R_X86_64_GOTTPOFF) => elf::R_X86_64_CODE_4_GOTTPOFF,
                (AFTER_REX2, elf::R_X86_64_GOTPC32_TLSDESC) => elf::R_X86_64_CODE_4_GOTPC32_TLSDESC,
                (AFTER_EVEX, elf::R_X86_64_GOTTPOFF) => elf::R_X86_64_CODE_6_GOTTPOFF,
                _ => NONE,
            },
            (_, 4) => suffix.relocations[0],
            (_, 8) => suffix.relocations[1],
            _ => NONE,
        };
        return (kind != NONE && (suffix.is_relative || !field.is_relative)).then_some(kind);
    }
    Some(match (field.is_relative, field.size) {
        (true, 4) if field.kind == BRANCH => elf::R_X86_64_PLT32,
        (false, 4) if field.kind == SIGNED => elf::R_X86_64_32S,
        (false, 1) => elf::R_X86_64_8,
        (false, 2) => elf::R_X86_64_16,
        (false, 4) => elf::R_X86_64_32,
        (false, 8) => elf::R_X86_64_64,
        (true, 1) => elf::R_X86_64_PC8,
        (true, 2) => elf::R_X86_64_PC16,
        (true, 4) => elf::R_X86_64_PC32,
        (true, 8) => elf::R_X86_64_PC64,
        _ => return None,
    })
}

pub(super) fn patch(field: Field, modifier: Modifier, value: i64, bytes: &mut [u8]) -> Parsed<()> {
    if modifier != Modifier::NONE {
        return Err(format!("@{} needs a symbol", suffix(modifier).name).into());
    }
    if field.kind == SIGNED && i32::try_from(value).is_err() {
        return Err(format!("the value {value} does not fit in 32 bits with a sign").into());
    }
    let modulus = 1i64 << (8 * field.size.min(4));
    if field.kind == WRAPPING && value.abs_diff(0) < modulus.cast_unsigned() {
        return Field::data(field.size).write(Endian::Little, value.rem_euclid(modulus), bytes);
    }
    field.write(Endian::Little, value, bytes)
}
