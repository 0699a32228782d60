//! The ways in which processors and their ABIs differ that the shared stages must allow for.

bitflags::bitflags! {
    /// Each is what some targets have or do, and the others do not.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Trait: u32 {
        /// An array variable of 16 bytes or more is aligned for vector instructions.
        const ALIGNS_LARGE_ARRAYS = 1;
        /// A `_BitInt` is aligned to no more than a word.
        const CAPS_BIT_INT_ALIGN = 1 << 1;
        /// A vector is aligned to no more than [`MAX_ALIGN`](super::Target::MAX_ALIGN).
        const CAPS_VECTOR_ALIGN = 1 << 2;
        /// An unnamed bit-field's type aligns its record, as a named one's does.
        const UNNAMED_BIT_FIELDS_ALIGN = 1 << 3;
        /// gcc evaluates a call's last argument first.
        const EVALUATES_BACKWARDS = 1 << 4;
        /// A function keeps its return address in its caller's frame.
        const LINKS_IN_CALLERS_FRAME = 1 << 5;
        /// The linker copies another module's object into a position-independent executable.
        const COPIES_INTO_PIE = 1 << 6;
        /// A program's stub for another module's function is that function's address everywhere.
        const CANONICAL_STUBS = 1 << 7;
        /// The processor keeps its instruction cache coherent by itself.
        const COHERENT_CODE = 1 << 8;
        /// By convention the store pays for sequential consistency, so a load needs no fence first.
        const STORES_KEEP_ORDER = 1 << 9;
        const HAS_SQUARE_ROOT = 1 << 10;
        const HAS_CONDITIONAL_MOVE = 1 << 11;
        /// A conditional move may depend on a comparison of floats.
        const SELECTS_BY_FLOATS = 1 << 12;
        /// A conditional move may copy a float.
        const SELECTS_FLOATS = 1 << 13;
        /// One instruction chooses between two floats just as `a < b ? a : b` does.
        const HAS_FLOAT_MIN_MAX = 1 << 15;
        /// Two `float` members are passed in one register.
        const PAIRS_SINGLES = 1 << 16;
        /// One instruction gives both words of a product.
        const MULTIPLIES_WIDE = 1 << 17;
        const HAS_FUNNEL_SHIFT = 1 << 18;
        /// An operation on 32 bits clears the upper half of its register.
        const CLEARS_UPPER_HALF = 1 << 19;
        /// An address may have an index together with an offset, and any scale.
        const RICH_ADDRESSES = 1 << 20;
        /// `Inst::Carry` can be selected.
        const HAS_CARRY = 1 << 21;
        /// A stub for another module's function expects a value in a preserved register.
        const STUBS_NEED_REGISTER = 1 << 22;
        /// A shift reads its count modulo the width.
        const MASKS_SHIFT_COUNTS = 1 << 23;
        /// A caller may rely on the callee to extend a narrow result.
        const EXTENDS_RESULTS = 1 << 24;
        /// `-funwind-tables` is the default, even without `-fasynchronous-unwind-tables`.
        const ALWAYS_UNWINDS = 1 << 14;
    }
}
