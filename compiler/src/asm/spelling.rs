//! How assembly asks for a relocation: the assembler's tables, read backwards.

use super::fixed::{aarch64, powerpc};
use super::machine::Machine;
use super::program::{Field, Modifier};
use super::x86_64;
use crate::object::elf::RelocationType;
use crate::target::Arch;

#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    /// Such as `PLT` or `lo12`, or empty.
    pub(crate) operator: &'static str,
    /// The bytes that it changes, of which a mere mark on an instruction has none.
    pub(crate) size: u8,
    pub(crate) is_relative: bool,
    /// Whether a directive such as `.long` can have it.
    pub(crate) is_data: bool,
}

impl Spelling {
    fn new(operator: &'static str, field: Field) -> Self {
        let Field { size, is_relative, kind } = field;
        Self { operator, size, is_relative, is_data: kind == Field::PLAIN }
    }
}

pub(crate) fn spelling(arch: Arch, kind: RelocationType) -> Option<Spelling> {
    let operators = match arch {
        Arch::X86_64 => return of_x86_64(kind),
        Arch::Aarch64 => &aarch64::OPERATORS[..],
        Arch::PowerPc => &powerpc::OPERATORS[..],
    };
    operators.iter().find_map(|operator| {
        let &(field, _) = operator.relocations.iter().find(|it| it.1 == kind)?;
        Some(Spelling::new(operator.name, field))
    })
}

fn of_x86_64(kind: RelocationType) -> Option<Spelling> {
    use x86_64::relocation::{
        AFTER_EVEX, AFTER_REX2, RELAXABLE, RELAXABLE_WITH_REX, SIGNED, SUFFIXES,
    };
    let relocation = Machine::of(Arch::X86_64).relocation;
    SUFFIXES.iter().zip(0..).find_map(|(suffix, code)| {
        let modifier = Modifier { code, ..Modifier::NONE };
        let plain =
            [4, 8, 2, 1].into_iter().flat_map(|size| [Field::data(size), Field::distance(size)]);
        let special = [SIGNED, RELAXABLE, RELAXABLE_WITH_REX, AFTER_REX2, AFTER_EVEX]
            .map(|kind| Field { kind, ..Field::data(4) });
        let is_possible = |field: &Field| {
            !matches!(field.kind, RELAXABLE | RELAXABLE_WITH_REX) || suffix.is_relative
        };
        let field = plain
            .chain(special)
            .filter(is_possible)
            .find(|&it| relocation(it, modifier) == Some(kind))?;
        Some(Spelling::new(
            suffix.name,
            Field { is_relative: field.is_relative || suffix.is_relative, ..field },
        ))
    })
}
