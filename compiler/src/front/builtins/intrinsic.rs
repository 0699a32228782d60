//! The built-in functions that are expanded in place, and their names.

use super::{Scalar, Signature};
use crate::target::Arch;

/// An operation. Its width and sign are those of its arguments' types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// Yields its first argument; the others are hints.
    Identity,
    /// Like `Identity`, with the value that the argument probably has.
    Expect,
    Unreachable,
    Trap,
    Prefetch,
    ClearCache,
    /// Its argument is not evaluated.
    ConstantP,
    /// Its first argument is not evaluated.
    ObjectSize,
    /// The same, but its result need not be a constant.
    DynamicObjectSize,
    Alloca,
    AllocaWithAlign,
    StackSave,
    StackRestore,
    FrameAddress,
    ReturnAddress,
    ThreadPointer,
    Setjmp,
    Longjmp,
    /// Puts the registers that calls preserve into the frame, for a garbage collector to find.
    UnwindInit,
    /// Asks about the processor that the program runs on.
    Cpu(CpuQuery),
    /// Reads or writes a register that only one kind of processor has.
    System(SystemAccess),
    VaStart,
    VaEnd,
    VaCopy,
    VaArgPack,
    VaArgPackLen,
    Bits(BitQuery),
    ByteSwap,
    IntegerAbs,
    /// Stores the result through its third argument.
    Overflow(Arithmetic),
    /// Takes the result's type from its third argument.
    OverflowP(Arithmetic),
    FloatAbs,
    CopySign,
    Classify(FloatClass),
    FpClassify,
    /// A comparison that raises no exception for a NaN.
    QuietCompare(Relation),
    /// A power with an `int` exponent.
    Powi,
    Conjugate,
    RealPart,
    ImaginaryPart,
    Atomic(Atomic),
    /// One or two vectors, and a vector of indices into their lanes, which wrap around.
    Shuffle,
    /// `sources` vectors, and for each lane of the result a constant index into their lanes.
    PickLanes {
        sources: u8,
    },
    /// Converts each lane of a vector to the result's element type.
    ConvertLanes,
}

impl Builtin {
    /// Whether it is known to do nothing but give a result that follows from its arguments.
    pub(crate) fn only_computes(self) -> bool {
        use Builtin::{Bits, ByteSwap, Classify, CopySign, Expect, FloatAbs, FpClassify, Identity};
        use Builtin::{IntegerAbs, OverflowP, QuietCompare, VaArgPackLen};
        matches!(self, Identity | Expect | VaArgPackLen | Bits(_) | ByteSwap | IntegerAbs)
            || matches!(
                self,
                OverflowP(_) | FloatAbs | CopySign | Classify(_) | FpClassify | QuietCompare(_)
            )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CpuQuery {
    Init,
    Is,
    Supports,
}

/// A row of [`SystemAccess::ROWS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SystemAccess(u8);

impl SystemAccess {
    const ROWS: [(&str, Arch, &str); 6] = [
        ("aarch64_get_fpcr", Arch::Aarch64, "u:"),
        ("aarch64_set_fpcr", Arch::Aarch64, "v:u"),
        ("aarch64_get_fpsr", Arch::Aarch64, "u:"),
        ("aarch64_set_fpsr", Arch::Aarch64, "v:u"),
        ("ppc_get_timebase", Arch::PowerPc, "U:"),
        ("ppc_mftb", Arch::PowerPc, "z:"),
    ];

    fn named(name: &[u8]) -> Option<Row> {
        let row = Self::ROWS.iter().position(|row| row.0.as_bytes() == name)?;
        Some((Builtin::System(Self(row as u8)), Signature::new(Self::ROWS[row].2)))
    }

    /// What follows `__builtin_`.
    pub(crate) fn name(self) -> &'static str {
        Self::ROWS[usize::from(self.0)].0
    }

    pub(crate) fn arch(self) -> Arch {
        Self::ROWS[usize::from(self.0)].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BitQuery {
    LeadingZeros,
    TrailingZeros,
    /// The copies of the sign bit that follow it.
    RedundantSigns,
    /// One more than the index of the lowest set bit, or zero.
    FirstSet,
    PopCount,
    Parity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatClass {
    Nan,
    Infinite,
    /// 1 or -1 for an infinity, by its sign.
    InfiniteSign,
    Finite,
    Normal,
    SignBit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    LessGreater,
    Unordered,
}

/// An atomic operation on what its first argument points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    Load(Passing),
    Store(Passing),
    Exchange(Passing),
    CompareExchange(Passing),
    FetchOld(Update),
    FetchNew(Update),
    TestAndSet,
    Clear,
    ThreadFence,
    SignalFence,
    AlwaysLockFree,
    IsLockFree,
    /// `__sync_bool_compare_and_swap`.
    SwapSucceeds,
    /// `__sync_val_compare_and_swap`.
    SwapOld,
    /// `__sync_lock_release`.
    Release,
    /// `__sync_synchronize`.
    Synchronize,
}

/// How an atomic operation takes and gives its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    ByValue,
    ByPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Nand,
}

type Row = (Builtin, Signature);

/// The intrinsic `__builtin_NAME`.
pub(super) fn named(name: &[u8]) -> Option<Row> {
    let single = control(name).or_else(|| type_generic(name));
    single
        .map(|(builtin, text)| (builtin, Signature::new(text)))
        .or_else(|| plain_intrinsic(name))
        .or_else(|| bit_operation(name))
        .or_else(|| typed_overflow(name))
        .or_else(|| typed_floating(name))
        .or_else(|| SystemAccess::named(name))
}

/// The intrinsic that does the work of the C library's function `name`.
pub(crate) fn plain_intrinsic(name: &[u8]) -> Option<Row> {
    let abs = |ty| Some((Builtin::IntegerAbs, Signature::of_family("x:x", ty)));
    match name {
        b"alloca" => Some((Builtin::Alloca, Signature::new("p:z"))),
        b"abs" => abs(Scalar::Int),
        b"labs" => abs(Scalar::Long),
        b"llabs" => abs(Scalar::LongLong),
        b"imaxabs" => abs(Scalar::Int64),
        _ => Scalar::floating_stems(name).find_map(|(stem, ty)| {
            let (builtin, text) = match stem {
                b"fabs" => (Builtin::FloatAbs, "x:x"),
                b"copysign" => (Builtin::CopySign, "x:xx"),
                b"conj" => (Builtin::Conjugate, "c:c"),
                b"creal" => (Builtin::RealPart, "x:c"),
                b"cimag" => (Builtin::ImaginaryPart, "x:c"),
                _ => return None,
            };
            Some((builtin, Signature::of_family(text, ty)))
        }),
    }
}

fn control(name: &[u8]) -> Option<(Builtin, &'static str)> {
    Some(match name {
        b"expect" => (Builtin::Expect, "l:ll"),
        b"expect_with_probability" => (Builtin::Expect, "l:lld"),
        b"assume_aligned" => (Builtin::Identity, "p:Pz."),
        b"extract_return_addr" | b"frob_return_addr" => (Builtin::Identity, "p:p"),
        b"unreachable" => (Builtin::Unreachable, "v:"),
        b"trap" => (Builtin::Trap, "v:"),
        b"prefetch" => (Builtin::Prefetch, "v:*."),
        b"__clear_cache" => (Builtin::ClearCache, "v:pp"),
        b"constant_p" => (Builtin::ConstantP, "i:?"),
        b"object_size" => (Builtin::ObjectSize, "z:Pi"),
        b"dynamic_object_size" => (Builtin::DynamicObjectSize, "z:Pi"),
        b"alloca_with_align" => (Builtin::AllocaWithAlign, "p:zz"),
        b"stack_save" => (Builtin::StackSave, "p:"),
        b"stack_restore" => (Builtin::StackRestore, "v:p"),
        b"frame_address" => (Builtin::FrameAddress, "p:u"),
        b"return_address" => (Builtin::ReturnAddress, "p:u"),
        b"thread_pointer" => (Builtin::ThreadPointer, "p:"),
        b"va_start" | b"c23_va_start" => (Builtin::VaStart, "v:A."),
        b"setjmp" => (Builtin::Setjmp, "i:p"),
        b"longjmp" => (Builtin::Longjmp, "v:pi"),
        b"unwind_init" => (Builtin::UnwindInit, "v:"),
        b"cpu_init" => (Builtin::Cpu(CpuQuery::Init), "v:"),
        b"cpu_is" => (Builtin::Cpu(CpuQuery::Is), "i:S"),
        b"cpu_supports" => (Builtin::Cpu(CpuQuery::Supports), "i:S"),
        b"va_end" => (Builtin::VaEnd, "v:A"),
        b"va_copy" => (Builtin::VaCopy, "v:AA"),
        b"va_arg_pack" => (Builtin::VaArgPack, "i:"),
        b"va_arg_pack_len" => (Builtin::VaArgPackLen, "i:"),
        _ => return None,
    })
}

fn type_generic(name: &[u8]) -> Option<(Builtin, &'static str)> {
    Some(match name {
        b"add_overflow" => (Builtin::Overflow(Arithmetic::Add), "b:nnN"),
        b"sub_overflow" => (Builtin::Overflow(Arithmetic::Sub), "b:nnN"),
        b"mul_overflow" => (Builtin::Overflow(Arithmetic::Mul), "b:nnN"),
        b"add_overflow_p" => (Builtin::OverflowP(Arithmetic::Add), "b:nnn"),
        b"sub_overflow_p" => (Builtin::OverflowP(Arithmetic::Sub), "b:nnn"),
        b"mul_overflow_p" => (Builtin::OverflowP(Arithmetic::Mul), "b:nnn"),
        b"isnan" => (Builtin::Classify(FloatClass::Nan), "i:f"),
        b"isinf" => (Builtin::Classify(FloatClass::Infinite), "i:f"),
        b"isinf_sign" => (Builtin::Classify(FloatClass::InfiniteSign), "i:f"),
        b"isfinite" => (Builtin::Classify(FloatClass::Finite), "i:f"),
        b"isnormal" => (Builtin::Classify(FloatClass::Normal), "i:f"),
        b"signbit" => (Builtin::Classify(FloatClass::SignBit), "i:f"),
        b"fpclassify" => (Builtin::FpClassify, "i:iiiiif"),
        b"isgreater" => (Builtin::QuietCompare(Relation::Greater), "i:FF"),
        b"isgreaterequal" => (Builtin::QuietCompare(Relation::GreaterEqual), "i:FF"),
        b"isless" => (Builtin::QuietCompare(Relation::Less), "i:FF"),
        b"islessequal" => (Builtin::QuietCompare(Relation::LessEqual), "i:FF"),
        b"islessgreater" => (Builtin::QuietCompare(Relation::LessGreater), "i:FF"),
        b"isunordered" => (Builtin::QuietCompare(Relation::Unordered), "i:FF"),
        _ => return None,
    })
}

fn typed_floating(name: &[u8]) -> Option<Row> {
    Scalar::floating_stems(name).find_map(|(stem, ty)| {
        let (builtin, text) = match stem {
            b"isnan" => (Builtin::Classify(FloatClass::Nan), "i:x"),
            b"isinf" => (Builtin::Classify(FloatClass::Infinite), "i:x"),
            b"finite" => (Builtin::Classify(FloatClass::Finite), "i:x"),
            b"signbit" => (Builtin::Classify(FloatClass::SignBit), "i:x"),
            b"powi" => (Builtin::Powi, "x:xi"),
            _ => return None,
        };
        Some((builtin, Signature::of_family(text, ty)))
    })
}

/// Splits off the `l`, `ll` or `imax` of an integer family: the stem, the signed and the unsigned type.
fn integer_stem(name: &[u8]) -> (&[u8], Scalar, Scalar) {
    match name {
        [stem @ .., b'l', b'l'] => (stem, Scalar::LongLong, Scalar::UnsignedLongLong),
        [stem @ .., b'i', b'm', b'a', b'x'] => (stem, Scalar::Int64, Scalar::Uint64),
        [stem @ .., b'l'] => (stem, Scalar::Long, Scalar::UnsignedLong),
        _ => (name, Scalar::Int, Scalar::UnsignedInt),
    }
}

fn bit_operation(name: &[u8]) -> Option<Row> {
    let (stem, signed, unsigned) = integer_stem(name);
    let query = |query, ty| Some((Builtin::Bits(query), Signature::of_family("i:x", ty)));
    let swap = |ty| Some((Builtin::ByteSwap, Signature::of_family("x:x", ty)));
    match (stem, name) {
        (b"clz", _) => query(BitQuery::LeadingZeros, unsigned),
        (b"ctz", _) => query(BitQuery::TrailingZeros, unsigned),
        (b"clrsb", _) => query(BitQuery::RedundantSigns, signed),
        (b"ffs", _) => query(BitQuery::FirstSet, signed),
        (b"popcount", _) => query(BitQuery::PopCount, unsigned),
        (b"parity", _) => query(BitQuery::Parity, unsigned),
        (_, b"bswap16") => swap(Scalar::UnsignedShort),
        (_, b"bswap32") => swap(Scalar::UnsignedInt),
        (_, b"bswap64") => swap(Scalar::Uint64),
        (_, b"bswap128") => swap(Scalar::UnsignedInt128),
        _ => None,
    }
}

/// `sadd_overflow`, `umulll_overflow` and the like.
fn typed_overflow(name: &[u8]) -> Option<Row> {
    let (sign_and_op, length) = name.strip_suffix(b"_overflow")?.split_at_checked(4)?;
    let (b"", signed, unsigned) = integer_stem(length) else {
        return None;
    };
    let ty = match sign_and_op[0] {
        b's' => signed,
        b'u' => unsigned,
        _ => return None,
    };
    let op = match &sign_and_op[1..] {
        b"add" => Arithmetic::Add,
        b"sub" => Arithmetic::Sub,
        b"mul" => Arithmetic::Mul,
        _ => return None,
    };
    Some((Builtin::Overflow(op), Signature::of_family("b:xxX", ty)))
}

/// The intrinsic `__atomic_NAME`.
pub(super) fn atomic(name: &[u8]) -> Option<Row> {
    use Passing::{ByPointer, ByValue};
    let (operation, text) = match name {
        b"load_n" => (Atomic::Load(ByValue), "T:*i"),
        b"load" => (Atomic::Load(ByPointer), "v:**i"),
        b"store_n" => (Atomic::Store(ByValue), "v:*Ti"),
        b"store" => (Atomic::Store(ByPointer), "v:**i"),
        b"exchange_n" => (Atomic::Exchange(ByValue), "T:*Ti"),
        b"exchange" => (Atomic::Exchange(ByPointer), "v:***i"),
        b"compare_exchange_n" => (Atomic::CompareExchange(ByValue), "b:**Tbii"),
        b"compare_exchange" => (Atomic::CompareExchange(ByPointer), "b:***bii"),
        b"test_and_set" => (Atomic::TestAndSet, "b:*i"),
        b"clear" => (Atomic::Clear, "v:*i"),
        b"thread_fence" => (Atomic::ThreadFence, "v:i"),
        b"signal_fence" => (Atomic::SignalFence, "v:i"),
        b"always_lock_free" => (Atomic::AlwaysLockFree, "b:z?"),
        b"is_lock_free" => (Atomic::IsLockFree, "b:z?"),
        _ => (fetch(name, b"fetch_", b"_fetch")?, "T:*Ti"),
    };
    Some((Builtin::Atomic(operation), Signature::new(text)))
}

/// The intrinsic `__sync_NAME`. A size at the end of the name adds nothing to the pointer's type.
pub(super) fn sync(name: &[u8]) -> Option<Row> {
    let name = match name {
        [stem @ .., b'_', b'1' | b'2' | b'4' | b'8'] => stem,
        _ => name,
    };
    let (operation, text) = match name {
        b"bool_compare_and_swap" => (Atomic::SwapSucceeds, "b:*TT."),
        b"val_compare_and_swap" => (Atomic::SwapOld, "T:*TT."),
        b"lock_test_and_set" => (Atomic::Exchange(Passing::ByValue), "T:*T."),
        b"lock_release" => (Atomic::Release, "v:*."),
        b"synchronize" => (Atomic::Synchronize, "v:."),
        _ => (fetch(name, b"fetch_and_", b"_and_fetch")?, "T:*T."),
    };
    Some((Builtin::Atomic(operation), Signature::new(text)))
}

fn fetch(name: &[u8], old_prefix: &[u8], new_suffix: &[u8]) -> Option<Atomic> {
    match name.strip_prefix(old_prefix) {
        Some(op) => update(op).map(Atomic::FetchOld),
        None => update(name.strip_suffix(new_suffix)?).map(Atomic::FetchNew),
    }
}

fn update(name: &[u8]) -> Option<Update> {
    Some(match name {
        b"add" => Update::Add,
        b"sub" => Update::Sub,
        b"and" => Update::And,
        b"or" => Update::Or,
        b"xor" => Update::Xor,
        b"nand" => Update::Nand,
        _ => return None,
    })
}
