//! What the compiler's stages need to know about the machine they compile for.
//!
//! All targets are Linux with ELF objects. On each, `short`, `int` and `long long` have 2, 4 and
//! 8 bytes, `long` is as wide as a pointer, and a scalar is aligned to its size.

mod features;
mod settings;
mod traits;
mod triple;

pub(crate) use features::{Features, Request};
pub(crate) use settings::{Hardening, Optimize, Settings, StackProtector, Steps, optimize_options};
pub(crate) use traits::Trait;

/// A processor architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arch {
    X86_64,
    Aarch64,
    PowerPc,
}

/// The order of a scalar's bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Endian {
    Little,
    Big,
}

/// The representation of `long double`, which takes 16 bytes on every target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LongDouble {
    /// The x87's 80-bit format, followed by padding.
    X87,
    /// IEEE 754 binary128.
    Binary128,
    /// The sum of two doubles, the larger one first.
    DoubleDouble,
}

/// Whether a plain character type is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signedness {
    Signed,
    Unsigned,
}

/// Where the code may be loaded, which decides how it reaches symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RelocationModel {
    /// An executable at a fixed address (`-fno-pic`).
    Static,
    /// An executable at any address (`-fPIE`).
    #[default]
    Pie,
    /// A shared library, whose exported symbols may be interposed (`-fPIC`).
    Pic,
}

/// The description of one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) arch: Arch,
    /// The GNU triple, as in Debian's library directories.
    pub(crate) triple: &'static str,
    pub(crate) endian: Endian,
    /// The bytes in a pointer, a `long` and a general register.
    pub(crate) pointer_size: u8,
    pub(crate) char_sign: Signedness,
    /// The sign of `wchar_t`, which has 4 bytes.
    pub(crate) wchar_sign: Signedness,
    pub(crate) long_double: LongDouble,
    /// What the command line turns on. A function may have others.
    pub(crate) features: Features,
    pub(crate) traits: Trait,
}

impl Target {
    pub(crate) const X86_64: Self = Self {
        arch: Arch::X86_64,
        triple: "x86_64-linux-gnu",
        endian: Endian::Little,
        pointer_size: 8,
        char_sign: Signedness::Signed,
        wchar_sign: Signedness::Signed,
        long_double: LongDouble::X87,
        features: Features::NONE,
        traits: Trait::ALIGNS_LARGE_ARRAYS
            .union(Trait::CAPS_BIT_INT_ALIGN)
            .union(Trait::EVALUATES_BACKWARDS)
            .union(Trait::COPIES_INTO_PIE)
            .union(Trait::COHERENT_CODE)
            .union(Trait::STORES_KEEP_ORDER)
            .union(Trait::HAS_SQUARE_ROOT)
            .union(Trait::HAS_CONDITIONAL_MOVE)
            .union(Trait::SELECTS_BY_FLOATS)
            .union(Trait::HAS_FLOAT_MIN_MAX)
            .union(Trait::PAIRS_SINGLES)
            .union(Trait::MULTIPLIES_WIDE)
            .union(Trait::HAS_FUNNEL_SHIFT)
            .union(Trait::CLEARS_UPPER_HALF)
            .union(Trait::MASKS_SHIFT_COUNTS)
            .union(Trait::RICH_ADDRESSES)
            .union(Trait::HAS_CARRY),
    };

    pub(crate) const AARCH64: Self = Self {
        arch: Arch::Aarch64,
        triple: "aarch64-linux-gnu",
        endian: Endian::Little,
        pointer_size: 8,
        char_sign: Signedness::Unsigned,
        wchar_sign: Signedness::Unsigned,
        long_double: LongDouble::Binary128,
        features: Features::NONE,
        traits: Trait::CAPS_VECTOR_ALIGN
            .union(Trait::UNNAMED_BIT_FIELDS_ALIGN)
            .union(Trait::ALWAYS_UNWINDS)
            .union(Trait::HAS_SQUARE_ROOT)
            .union(Trait::HAS_CONDITIONAL_MOVE)
            .union(Trait::SELECTS_BY_FLOATS)
            .union(Trait::SELECTS_FLOATS)
            .union(Trait::HAS_FUNNEL_SHIFT)
            .union(Trait::CLEARS_UPPER_HALF)
            .union(Trait::MASKS_SHIFT_COUNTS)
            .union(Trait::HAS_CARRY),
    };

    pub(crate) const POWERPC: Self = Self {
        arch: Arch::PowerPc,
        triple: "powerpc-linux-gnu",
        endian: Endian::Big,
        pointer_size: 4,
        char_sign: Signedness::Unsigned,
        wchar_sign: Signedness::Signed,
        long_double: LongDouble::DoubleDouble,
        features: Features::NONE,
        traits: Trait::LINKS_IN_CALLERS_FRAME
            .union(Trait::CANONICAL_STUBS)
            .union(Trait::STUBS_NEED_REGISTER)
            .union(Trait::EXTENDS_RESULTS)
            .union(Trait::HAS_FUNNEL_SHIFT)
            .union(Trait::HAS_CARRY),
    };

    /// The machine that rcc runs on, which is the default target.
    pub(crate) const HOST: Self =
        if cfg!(target_arch = "aarch64") { Self::AARCH64 } else { Self::X86_64 };

    /// The alignment of `max_align_t` and of the stack at a call.
    pub(crate) const MAX_ALIGN: u32 = 16;

    /// The alignment of the widest vector that the processor has registers for.
    pub(crate) fn biggest_align(&self) -> u32 {
        match self.arch {
            Arch::X86_64 if self.features.contains(Features::AVX512F) => 64,
            Arch::X86_64 if self.features.contains(Features::AVX) => 32,
            _ => Self::MAX_ALIGN,
        }
    }

    #[inline]
    pub(crate) fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(wanted)
    }
}
