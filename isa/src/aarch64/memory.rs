//! Loads and stores at any offset from a register.
//!
//! An offset that no single instruction holds needs a scratch register. That is the destination of
//! a load where it can be, and otherwise `x16`, or `x17` if `x16` is an operand.

use super::regs::{X16, X17};
use super::{Access, Assembler, FloatAccess, FloatSize, Fpr, Gpr, GprOrSp, GprOrZero};
use super::{PlainIndex, Size};
use crate::{ErrorKind, Integer};

/// What [`ldr`](Assembler::ldr) and [`str`](Assembler::str) move: a [`Size`] of a general register,
/// or a [`FloatSize`].
pub trait Transfer: Copy {
    /// The class of the register.
    type Register;

    /// The load, and the store.
    #[doc(hidden)]
    fn accesses(self, t: Self::Register) -> [Data; 2];
}

impl Transfer for Size {
    type Register = GprOrZero;

    #[inline]
    fn accesses(self, t: GprOrZero) -> [Data; 2] {
        match self {
            Self::W => [Access::LdrW, Access::StrW],
            Self::X => [Access::LdrX, Access::StrX],
        }
        .map(|access| Data::General(access, t))
    }
}

impl Transfer for FloatSize {
    type Register = Fpr;

    #[inline]
    fn accesses(self, t: Fpr) -> [Data; 2] {
        match self {
            Self::S => [FloatAccess::LdrS, FloatAccess::StrS],
            Self::D => [FloatAccess::LdrD, FloatAccess::StrD],
            Self::Q => [FloatAccess::LdrQ, FloatAccess::StrQ],
        }
        .map(|access| Data::Float(access, t))
    }
}

/// A load or store, without its address.
#[derive(Clone, Copy)]
pub enum Data {
    General(Access, GprOrZero),
    Float(FloatAccess, Fpr),
}

impl Data {
    #[inline]
    fn bytes(self) -> i64 {
        use {Access::*, FloatAccess::*};
        match self {
            Self::General(Strb | Ldrb | LdrsbX | LdrsbW, _) | Self::Float(StrB | LdrB, _) => 1,
            Self::General(Strh | Ldrh | LdrshX | LdrshW, _) | Self::Float(StrH | LdrH, _) => 2,
            Self::General(StrW | LdrW | Ldrsw, _) | Self::Float(StrS | LdrS, _) => 4,
            Self::General(StrX | LdrX, _) | Self::Float(StrD | LdrD, _) => 8,
            Self::Float(StrQ | LdrQ, _) => 16,
        }
    }

    fn is_store(self) -> bool {
        use {Access::*, FloatAccess::*};
        matches!(
            self,
            Self::General(Strb | Strh | StrW | StrX, _)
                | Self::Float(StrB | StrH | StrS | StrD | StrQ, _)
        )
    }

    fn mnemonic(self) -> &'static str {
        if self.is_store() { "str" } else { "ldr" }
    }

    #[inline]
    fn is_scaled(self, offset: i64) -> bool {
        offset & !(0xfff * self.bytes()) == 0
    }

    #[inline]
    fn holds(self, offset: i64) -> bool {
        self.is_scaled(offset) || (-256..256).contains(&offset)
    }

    /// A register that may change before the access, and that is not `base` if that is still needed.
    fn scratch(self, base: GprOrSp, is_base_needed: bool) -> Option<Gpr> {
        let t = if let Self::General(_, t) = self { Gpr::new(t.0) } else { None };
        let own = t.filter(|&t| !(self.is_store() || is_base_needed && base == t.into()));
        own.or([X16, X17].into_iter().find(|&it| Some(it) != t && base != it.into()))
    }
}

macro_rules! narrow_accesses {
    ($($(#[$doc:meta])* $name:ident($($size:ident)?) => $access:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(
            &mut self,
            $($size: Size,)?
            t: impl Into<GprOrZero>,
            n: impl Into<GprOrSp>,
            offset: impl Integer,
        ) {
            self.transfer(Data::General($access, t.into()), n.into(), offset);
        }
    )*};
}

impl Assembler {
    /// Loads `t` from `n + offset`, for any offset, in the form that holds it. Where none
    /// does and `t` cannot serve, it changes `x16`, or `x17` if `x16` is an operand.
    ///
    /// ```
    /// use rcc_isa::aarch64::{Assembler, FloatSize, Size, regs::*};
    ///
    /// let mut asm = Assembler::new();
    /// asm.ldr(Size::X, X0, SP, 16); // ldr x0, [sp, #16]
    /// asm.ldr(FloatSize::D, V0, FP, -8); // ldur d0, [x29, #-8]
    /// asm.ldr(Size::W, X1, X2, 0x12344); // add x1, x2, #0x12000; ldr w1, [x1, #0x344]
    /// assert_eq!(asm.size(), 16);
    /// ```
    #[inline]
    pub fn ldr<T: Transfer>(
        &mut self,
        size: T,
        t: impl Into<T::Register>,
        n: impl Into<GprOrSp>,
        offset: impl Integer,
    ) {
        self.transfer(size.accesses(t.into())[0], n.into(), offset);
    }

    /// Stores `t` at `n + offset`, as [`ldr`](Self::ldr) loads it.
    #[inline]
    pub fn str<T: Transfer>(
        &mut self,
        size: T,
        t: impl Into<T::Register>,
        n: impl Into<GprOrSp>,
        offset: impl Integer,
    ) {
        self.transfer(size.accesses(t.into())[1], n.into(), offset);
    }

    narrow_accesses! {
        /// Loads a byte, like [`ldr`](Self::ldr).
        ldrb() => Access::Ldrb;
        /// Loads 16 bits, like [`ldr`](Self::ldr).
        ldrh() => Access::Ldrh;
        /// Loads a byte and extends its sign, like [`ldr`](Self::ldr).
        ldrsb(size) => if size == Size::W { Access::LdrsbW } else { Access::LdrsbX };
        /// Loads 16 bits and extends their sign, like [`ldr`](Self::ldr).
        ldrsh(size) => if size == Size::W { Access::LdrshW } else { Access::LdrshX };
        /// Loads 32 bits and extends their sign, like [`ldr`](Self::ldr).
        ldrsw() => Access::Ldrsw;
        /// Stores a byte, like [`str`](Self::str).
        strb() => Access::Strb;
        /// Stores 16 bits, like [`str`](Self::str).
        strh() => Access::Strh;
    }

    #[inline]
    fn transfer(&mut self, data: Data, n: GprOrSp, offset: impl Integer) {
        match i64::try_from(offset.widen()) {
            Ok(offset) if data.holds(offset) => self.near_transfer(data, n, offset),
            Ok(offset) => self.far_transfer(data, n, offset),
            Err(_) => self.refuse(ErrorKind::DisplacementOutOfRange, data.mnemonic()),
        }
    }

    #[inline]
    fn near_transfer(&mut self, data: Data, n: GprOrSp, offset: i64) {
        match (data, data.is_scaled(offset)) {
            (Data::General(access, t), true) => self.access(access, t, n, offset),
            (Data::General(access, t), false) => self.access_unscaled(access, t, n, offset),
            (Data::Float(access, t), true) => self.float_access(access, t, n, offset),
            (Data::Float(access, t), false) => self.float_access_unscaled(access, t, n, offset),
        }
    }

    fn far_transfer(&mut self, data: Data, n: GprOrSp, offset: i64) {
        // An unscaled offset may count back from the next page.
        let pages = [offset >> 12, (offset >> 12) + 1].into_iter();
        let pages = pages.filter(|it| it.abs() < 4096).find(|it| data.holds(offset - (it << 12)));
        let Some(scratch) = data.scratch(n, pages.is_none()) else {
            return self.refuse(ErrorKind::ScratchInUse, data.mnemonic());
        };
        if let Some(pages) = pages {
            self.add_pages(scratch, n, pages);
            return self.near_transfer(data, scratch.into(), offset - (pages << 12));
        }
        self.load_bits(scratch, offset as u64);
        match data {
            Data::General(access, t) => {
                self.access_indexed(access, PlainIndex::Whole, t, n, scratch)
            }
            Data::Float(access, t) => {
                self.float_access_indexed(access, PlainIndex::Whole, t, n, scratch);
            }
        }
    }
}
