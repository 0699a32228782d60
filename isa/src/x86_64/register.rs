//! One type for each class of register, so that a wrong class or width does not compile.

use super::raw::Field;

/// Marks `ah`, `ch`, `dh` and `bh`, which share the numbers 4 to 7 with `spl` to `dil`.
pub(super) const HIGH_BYTE: u8 = 0x80;
/// Marks `r16` to `r31`, whose fifth bit has another place than a vector register's.
pub(super) const EXTENDED: u8 = 0x20;
/// The bits of a register's code that are its number.
pub(super) const NUMBER: u8 = 0x1F;

/// The code of the general register `number`.
pub(super) const fn general_code(number: u8) -> u8 {
    if number < 16 { number } else { number | EXTENDED }
}

macro_rules! register_classes {
    ($($(#[$doc:meta])* $class:ident[$count:literal];)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $class(pub(super) u8);

        impl $class {
            /// The registers of this class, by their number in the hardware.
            pub const ALL: [Self; $count] = {
                let mut all = [Self(0); $count];
                let mut number = 0;
                while number < $count {
                    all[number] = Self(number as u8);
                    number += 1;
                }
                all
            };

            /// The register's number in the hardware.
            #[inline]
            pub const fn number(self) -> u8 {
                self.0 & NUMBER
            }
        }

        impl Field for $class {
            type Bits = u8;

            #[inline]
            fn bits(self) -> u8 {
                self.0
            }
        }
    )*};
}

register_classes! {
    /// A general register without a width, for addresses and for [`Assembler::sized`].
    ///
    /// [`Assembler::sized`]: super::Assembler::sized
    Gpr[16];
    /// An 8-bit register. `ALL` has the low bytes; `ah` to `bh` are in [`regs`](super::regs).
    Gpr8[16];
    /// A 16-bit register.
    Gpr16[16];
    /// A 32-bit register.
    Gpr32[16];
    /// A 64-bit register.
    Gpr64[16];
    /// A register of the x87 stack.
    St[8];
    /// An MMX register.
    Mmx[8];
    /// A 128-bit vector register.
    Xmm[32];
    /// A 256-bit vector register.
    Ymm[32];
    /// A 512-bit vector register.
    Zmm[32];
    /// An AVX-512 mask register.
    Kreg[8];
    /// A segment register.
    Segment[6];
    /// A control register. The processor has only `cr0`, `cr2` to `cr4`, and `cr8`.
    Cr[9];
    /// A debug register.
    Dr[8];
    /// A tile of AMX.
    Tmm[8];
    /// The flags that `ccmp` and `ctest` set when their condition fails, such as `Dfv::ZF | Dfv::CF`.
    Dfv[16];
}

macro_rules! extended_registers {
    ($($class:ident),*) => {$(
        impl $class {
            /// `r16` to `r31`, which follow [`ALL`](Self::ALL) on a processor with APX.
            pub const EXTENDED: [Self; 16] = {
                let (mut all, mut index) = (Self::ALL, 0);
                while index < all.len() {
                    all[index] = Self(general_code(16 + index as u8));
                    index += 1;
                }
                all
            };
        }
    )*};
}

extended_registers!(Gpr, Gpr8, Gpr16, Gpr32, Gpr64);

impl Dfv {
    /// No flag is set.
    pub const NONE: Self = Self(0);
    /// The carry flag, and with it the parity flag.
    pub const CF: Self = Self(1);
    /// The zero flag.
    pub const ZF: Self = Self(2);
    /// The sign flag.
    pub const SF: Self = Self(4);
    /// The overflow flag.
    pub const OF: Self = Self(8);
}

impl core::ops::BitOr for Dfv {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

macro_rules! general_registers {
    ($($name:ident = $number:literal),*) => {$(
        #[doc = concat!("`", stringify!($name), "`, without a width.")]
        pub const $name: Self = Self($number);
    )*};
}

impl Gpr {
    general_registers!(
        RAX = 0,
        RCX = 1,
        RDX = 2,
        RBX = 3,
        RSP = 4,
        RBP = 5,
        RSI = 6,
        RDI = 7,
        R8 = 8,
        R9 = 9,
        R10 = 10,
        R11 = 11,
        R12 = 12,
        R13 = 13,
        R14 = 14,
        R15 = 15
    );
}

/// Gives each of the classes the same methods, which lead to other parts of one register.
macro_rules! conversions {
    ([$($class:ident)*] $methods:tt) => {$(conversions!($class $methods);)*};
    ($class:ident {$($(#[$doc:meta])* $name:ident -> $result:ident;)*}) => {
        impl $class {$(
            $(#[$doc])*
            #[inline]
            pub const fn $name(self) -> $result {
                $result(whole!($class, self.0))
            }
        )*}
    };
}

/// The code of the register that one of a class is part of: `ah` belongs to `rax`, not `rsp`.
macro_rules! whole {
    (Gpr8, $code:expr) => {
        if $code & HIGH_BYTE == 0 { $code } else { $code & 3 }
    };
    ($class:ident, $code:expr) => {
        $code
    };
}

conversions!([Gpr Gpr8 Gpr16 Gpr32 Gpr64] {
    /// The low 8 bits of the register: `al` for `ah`, too.
    byte -> Gpr8;
    /// Its low 16 bits.
    word -> Gpr16;
    /// Its low 32 bits.
    dword -> Gpr32;
    /// All its 64 bits.
    qword -> Gpr64;
    /// The register without a width.
    gpr -> Gpr;
});

conversions!([Xmm Ymm Zmm] {
    /// The low 128 bits of the register.
    xmm -> Xmm;
    /// Its low 256 bits.
    ymm -> Ymm;
    /// All its 512 bits.
    zmm -> Zmm;
});

impl From<Gpr64> for Gpr {
    #[inline]
    fn from(register: Gpr64) -> Self {
        Self(register.0)
    }
}

/// The width of an integer operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    /// 8 bits.
    Byte,
    /// 16 bits.
    Word,
    /// 32 bits.
    Dword,
    /// 64 bits.
    Qword,
}

impl Size {
    /// Every size, smallest first.
    pub const ALL: [Self; 4] = [Self::Byte, Self::Word, Self::Dword, Self::Qword];

    /// The size that is `bytes` long, if there is one.
    #[inline]
    pub const fn from_bytes(bytes: u64) -> Option<Self> {
        match bytes {
            1 => Some(Self::Byte),
            2 => Some(Self::Word),
            4 => Some(Self::Dword),
            8 => Some(Self::Qword),
            _ => None,
        }
    }

    /// The length in bytes.
    #[inline]
    pub const fn bytes(self) -> u8 {
        1 << self as u8
    }
}
