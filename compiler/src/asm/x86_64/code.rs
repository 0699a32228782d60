//! The mode that `.code16`, `.code16gcc`, `.code32` and `.code64` choose, and the sizes that follow from it.

use rcc_isa::ErrorKind;
use rcc_isa::x86_64::dynamic::{Address, RegClass};
use rcc_isa::x86_64::{Mem, Mode, Size};

/// The instructions whose size `.code16gcc` makes 32 bits, unless an operand gives another.
const STACK_USERS: [&str; 13] = [
    "call", "ret", "lcall", "lret", "retf", "push", "pop", "pushf", "popf", "pusha", "popa",
    "enter", "leave",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::asm) struct Code {
    pub(in crate::asm) mode: Mode,
    /// Whether 16-bit code keeps the stack of 32-bit code, which a compiler has written it as.
    has_wide_stack: bool,
}

impl Code {
    pub(super) fn of_directive(name: &[u8]) -> Option<Self> {
        let mode = match name {
            b"code64" => Mode::Bits64,
            b"code32" => Mode::Bits32,
            b"code16" | b"code16gcc" => Mode::Bits16,
            _ => return None,
        };
        Some(Self { mode, has_wide_stack: name == b"code16gcc" })
    }

    /// The long `nop`s have an address, whose bytes mean something else in 16-bit mode.
    pub(in crate::asm) fn has_long_nops(self) -> bool {
        self.mode != Mode::Bits16
    }

    /// Whether a branch through 32 bits of memory takes them for a segment and an offset.
    pub(super) fn has_far_dwords(self) -> bool {
        self.mode == Mode::Bits16 && !self.has_wide_stack
    }

    #[inline]
    pub(super) fn widens(self, mnemonic: &[u8]) -> bool {
        self.has_wide_stack
            && STACK_USERS.iter().any(|it| mnemonic.eq_ignore_ascii_case(it.as_bytes()))
    }
}

/// The size of an address after `addr16` or `addr32`.
pub(super) fn other_address_size(mode: Mode) -> Size {
    if mode == Mode::Bits32 { Size::Word } else { Size::Dword }
}

/// The size that a register gives an address.
pub(super) fn address_size(class: RegClass) -> Option<Size> {
    match class {
        RegClass::Gpr16 => Some(Size::Word),
        RegClass::Gpr32 => Some(Size::Dword),
        RegClass::Gpr64 => Some(Size::Qword),
        _ => None,
    }
}

/// An address in which no general register gives the size. It wraps around at `size`.
pub(super) fn narrow_address(mut address: Address, size: Size) -> Result<Mem, ErrorKind> {
    let size = if address.index.is_some() { Size::Dword } else { size };
    let half = 1 << (8 * size.bytes() - 1);
    if !(-half..2 * half).contains(&address.displacement) {
        return Err(ErrorKind::DisplacementOutOfRange);
    }
    address.displacement = (address.displacement as i32).into();
    Ok(Mem::try_from(address)?.with_size(size))
}
