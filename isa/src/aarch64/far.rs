//! What stands for an instruction whose label lies beyond its reach.
//!
//! A conditional branch becomes the opposite one over a `b`, which reaches 128 MiB. An `adr` or a
//! literal load builds the address in two steps, which reach 16 MiB and need no base.

use super::regs::X16;
use super::{Access, Assembler, FloatAccess, Gpr, GprOrZero, Hint, INSTRUCTIONS, Size};
use crate::fixed::WIDTH;

/// The instructions that take a label, by what must be done to lengthen them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Jump,
    OnFlags,
    OnRegister,
    Address,
    Load,
    Prefetch,
    Other,
}

/// The bits of `b.cond` that hold its condition. The lowest inverts it, unless the others are set.
const CONDITION: u32 = 0xf;
/// The bit that tells `cbnz` from `cbz`, and `tbnz` from `tbz`.
const NOT_ZERO: u32 = 1 << 24;
/// The bit that gives a literal load a floating-point register.
const FLOAT: u32 = 1 << 26;
const DESTINATION: u32 = 0x1f;

impl Class {
    pub(super) fn of(form: u16) -> Self {
        let mnemonic = INSTRUCTIONS.mnemonic(form);
        match mnemonic.split_once('.').map_or(mnemonic, |_| "b.cond") {
            "b" | "bl" => Self::Jump,
            "b.cond" => Self::OnFlags,
            "cbz" | "cbnz" | "tbz" | "tbnz" => Self::OnRegister,
            "adr" => Self::Address,
            "ldr" | "ldrsw" => Self::Load,
            "prfm" => Self::Prefetch,
            _ => Self::Other,
        }
    }

    pub(super) fn is_branch(self) -> bool {
        matches!(self, Self::Jump | Self::OnFlags | Self::OnRegister)
    }

    pub(super) fn long_form_words(self) -> u32 {
        match self {
            Self::Jump | Self::Other => 1,
            Self::OnFlags | Self::OnRegister | Self::Address => 2,
            Self::Load | Self::Prefetch => 3,
        }
    }
}

impl Assembler {
    pub(super) fn long_form(&mut self, form: u16, word: u32, distance: i64) {
        let number = (word & DESTINATION) as u8;
        let own = Gpr::new(number).unwrap_or(X16);
        match Class::of(form) {
            Class::OnFlags if (word | 1) & CONDITION == CONDITION => {
                self.b(distance);
                self.named_hint(Hint::Nop);
            }
            Class::OnFlags => self.skip_or_jump(form, word ^ 1, distance),
            Class::OnRegister => self.skip_or_jump(form, word ^ NOT_ZERO, distance),
            Class::Address => self.far_address(own, distance),
            Class::Prefetch => {
                self.far_address(X16, distance);
                self.prfm(i64::from(number), X16, 0);
            }
            Class::Load if word & FLOAT != 0 => {
                let access = [FloatAccess::LdrS, FloatAccess::LdrD, FloatAccess::LdrQ];
                self.far_address(X16, distance);
                self.float_access(access[word as usize >> 30], super::Fpr(number), X16, 0);
            }
            Class::Load => {
                let access = [Access::LdrW, Access::LdrX, Access::Ldrsw];
                self.far_address(own, distance);
                self.access(access[word as usize >> 30], GprOrZero(number), own, 0);
            }
            Class::Jump | Class::Other => {
                unreachable!("only a form with a long form is lengthened")
            }
        }
    }

    fn skip_or_jump(&mut self, form: u16, opposite: u32, distance: i64) {
        let over_the_jump = INSTRUCTIONS.label_bits(form, 2 * WIDTH as i64);
        self.word(opposite | over_the_jump.expect("every branch reaches two words"));
        self.b(distance - WIDTH as i64);
    }

    fn far_address(&mut self, d: Gpr, distance: i64) {
        self.adr(d, distance & 0xfff);
        self.add_pages(d, d.into(), distance >> 12);
    }

    /// `d = n + pages * 4096`, for fewer than 4,096 pages either way.
    pub(super) fn add_pages(&mut self, d: Gpr, n: super::GprOrSp, pages: i64) {
        if pages < 0 {
            self.sub_imm_high(Size::X, d, n, -pages);
        } else {
            self.add_imm_high(Size::X, d, n, pages);
        }
    }
}
