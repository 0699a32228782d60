//! How one function is compiled.
//!
//! The command line gives the settings of a unit. The attributes `optimize` and `target`, and the
//! pragmas of those names, change them for single functions, so each function carries its own.

use super::{Target, Trait};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) optimize: Optimize,
    /// `-finline`. Without it, the optimiser inlines only what is `always_inline`.
    pub(crate) inlines: bool,
    /// `-finline-small-functions`: also functions that are not declared `inline` are inlined.
    pub(crate) inlines_unasked: bool,
    /// `-finline-functions-called-once`: even a large static function may be inlined into
    /// its only caller. The optimiser must obey it, since builds use it to bound their frames.
    pub(crate) inlines_called_once: bool,
    /// What the level would do, but an option forbids.
    pub(crate) declined: Steps,
    /// `-ftrapping-math`, if it or its opposite is given; see [`Self::keeps_float_flags`].
    pub(crate) trapping_math: Option<bool>,
    /// `-foptimize-sibling-calls`. A `musttail` call is a jump without it too.
    pub(crate) tail_calls: bool,
    /// Keeps the chain of frame pointers in optimised code too.
    pub(crate) keep_frame_pointer: bool,
    /// `-fjump-tables`.
    pub(crate) jump_tables: bool,
    /// `-fplt`: a call to another module may go through a stub.
    pub(crate) uses_plt: bool,
    /// `-fstack-reuse=all`: locals that are never alive together share memory.
    pub(crate) reuses_stack: bool,
    /// `-falign-functions=`.
    pub(crate) function_align: Option<u32>,
    /// `-ftoplevel-reorder`, if it or its opposite is given. Without it, definitions keep their order.
    pub(crate) reorders: Option<bool>,
    /// `-fdelete-null-pointer-checks`: no object or function has the address 0. That a pointer
    /// was dereferenced proves nothing either way.
    pub(crate) nothing_at_null: bool,
    /// `-fstrict-volatile-bitfields`, if it or its opposite is given.
    pub(crate) strict_volatile_bit_fields: Option<bool>,
    /// `-fasynchronous-unwind-tables`.
    pub(crate) asynchronous_unwind_table: bool,
    /// `-funwind-tables`, if it or its opposite is given.
    pub(crate) unwind_table: Option<bool>,
    /// `-fexceptions`: cleanups run when the stack is unwound.
    pub(crate) exceptions: bool,
    /// `-frounding-math`: what depends on the rounding mode is computed when the program runs.
    pub(crate) rounding_math: bool,
    /// `-fsignaling-nans`: an operation raises `FE_INVALID` for a signaling NaN just where IEEE 754 says.
    pub(crate) signaling_nans: bool,
    /// `-fmath-errno`, if it or its opposite is given.
    pub(crate) math_errno: Option<bool>,
    pub(crate) stack_protector: StackProtector,
    pub(crate) hardening: Hardening,
}

bitflags::bitflags! {
    /// The parts of optimising that have options of their own.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Steps: u16 {
        const DEAD_STORES = 1;
        const UNROLLING = 1 << 1;
        const HOISTING = 1 << 2;
        const THREADING = 1 << 3;
        const CHOOSING = 1 << 4;
        /// Inferring what a function promises.
        const PROMISES = 1 << 5;
        /// Replacing a parameter by the constant that every call passes.
        const ARGUMENTS = 1 << 6;
        /// Inlining that is not asked for, and makes the caller larger.
        const GROWING = 1 << 7;
        const SHRINK_WRAPPING = 1 << 8;
        const LOOP_PADDING = 1 << 9;
        const SHARING_TAILS = 1 << 10;
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            optimize: Optimize::Nothing,
            inlines: true,
            inlines_unasked: true,
            inlines_called_once: true,
            declined: Steps::empty(),
            trapping_math: None,
            tail_calls: true,
            keep_frame_pointer: false,
            jump_tables: true,
            uses_plt: true,
            reuses_stack: true,
            function_align: None,
            reorders: None,
            nothing_at_null: true,
            strict_volatile_bit_fields: None,
            asynchronous_unwind_table: true,
            unwind_table: None,
            exceptions: false,
            rounding_math: false,
            signaling_nans: false,
            math_errno: None,
            stack_protector: StackProtector::Off,
            hardening: Hardening::default(),
        }
    }
}

impl Settings {
    #[inline]
    pub(crate) fn optimizes(&self) -> bool {
        self.optimize != Optimize::Nothing
    }

    #[inline]
    pub(crate) fn allows(&self, step: Steps) -> bool {
        !self.declined.contains(step)
    }

    /// Whether static objects and functions that nothing uses stay in the object.
    pub(crate) fn keeps_unused(&self) -> bool {
        !self.reorders.unwrap_or(self.optimizes())
    }

    /// Whether a library function that an instruction stands in for must still set `errno`.
    pub(crate) fn sets_errno(&self) -> bool {
        self.math_errno.unwrap_or(self.optimize != Optimize::Fast)
    }

    /// Whether an operation on floats that may raise an exception runs only where the source has it
    /// run. The optimiser must then neither hoist it past a test nor compute both arms of a choice.
    pub(crate) fn keeps_float_flags(&self) -> bool {
        self.trapping_math.unwrap_or(self.optimize != Optimize::Fast)
    }

    pub(crate) fn has_unwind_table(&self, target: &Target) -> bool {
        let by_default = target.has(Trait::ALWAYS_UNWINDS);
        self.asynchronous_unwind_table || self.exceptions || self.unwind_table.unwrap_or(by_default)
    }

    /// Whether code that is compiled so means the same, and is as well protected, inside `caller`.
    pub(crate) fn may_run_within(&self, caller: &Self) -> bool {
        let meaning = |it: &Self| {
            let floats = (it.rounding_math, it.signaling_nans, it.keeps_float_flags());
            (floats, it.jump_tables, it.exceptions, it.hardening)
        };
        meaning(self) == meaning(caller)
    }
}

/// What the code is optimised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Optimize {
    #[default]
    Nothing,
    /// `-O1` and `-Og`: the short list of passes.
    Quick,
    Speed,
    Size,
    /// `-Ofast`.
    Fast,
}

impl Optimize {
    /// Reads what follows `-O`.
    pub(crate) fn from_level(level: &[u8]) -> Option<Self> {
        Some(match level {
            b"s" | b"z" => Self::Size,
            b"fast" => Self::Fast,
            b"g" | b"" | b"1" => Self::Quick,
            zeros if zeros.iter().all(|&digit| digit == b'0') => Self::Nothing,
            digits if digits.iter().all(u8::is_ascii_digit) => Self::Speed,
            _ => return None,
        })
    }
}

/// Which functions check that nothing has overrun their frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum StackProtector {
    #[default]
    Off,
    /// `-fstack-protector-explicit`: those with the attribute `stack_protect`.
    Explicit,
    /// `-fstack-protector`: also those with a buffer of characters, or that allocate on the stack.
    Buffers,
    /// `-fstack-protector-strong`: also those with any array, or a local whose address is taken.
    Strong,
    /// `-fstack-protector-all`.
    All,
}

/// The protections that the back ends can add to code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hardening {
    /// The stack is touched at least once in each page that it grows by, so that it cannot pass its
    /// guard unnoticed.
    pub(crate) stack_probes: bool,
    /// Each place that an indirect branch may go to is marked for the processor: x86's IBT, Arm's BTI.
    pub(crate) branch_targets: bool,
    /// The processor checks return addresses: against x86's shadow stack, or by Arm's signatures.
    pub(crate) returns: bool,
}

/// The options in the text of an `optimize` attribute or pragma, as the command line spells them.
pub(crate) fn optimize_options(text: &str) -> impl Iterator<Item = String> {
    text.split(',').filter(|word| !word.is_empty()).map(|word| match word.as_bytes() {
        [b'-', ..] => word.to_owned(),
        [b'O', ..] => format!("-{word}"),
        [b'0'..=b'9', ..] | b"s" => format!("-O{word}"),
        _ => format!("-f{word}"),
    })
}
