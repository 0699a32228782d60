//! The catalogue of built-in functions: which names exist, and how a call to each is typed.
//!
//! A name is looked up only when a program uses it without declaring it, so nothing is entered
//! into a scope beforehand. `__has_builtin` reports what [`lookup`] finds for the target.

mod conduct;
mod intrinsic;
mod library;
mod signature;

pub(crate) use conduct::Conduct;
pub(crate) use intrinsic::*;
pub(crate) use signature::{Code, Scalar, Signature};

use crate::target::Arch;

/// What a built-in name stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entry<'name> {
    /// The C library's function `name`.
    Library { name: &'name [u8], signature: Signature },
    /// An operation that is expanded in place.
    Intrinsic { builtin: Builtin, signature: Signature },
    /// A form that the parser reads or evaluates itself.
    Special(Special),
}

/// The built-in forms that take types, or whose value is known while parsing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Special {
    VaArg,
    Offsetof,
    TypesCompatible,
    ChooseExpr,
    ClassifyType,
    Complex,
    /// The choice among a family of functions that `<tgmath.h>` makes.
    TypeGeneric,
    Shuffle,
    ShuffleVector,
    ConvertVector,
    Line,
    File,
    Function,
    /// `inf` and `huge_val`, in a floating type.
    Infinity(Scalar),
    QuietNan(Scalar),
    SignalingNan(Scalar),
}

/// The meaning of an identifier, if it is built in.
pub(crate) fn lookup(name: &[u8]) -> Option<Entry<'_>> {
    let as_entry = |(builtin, signature)| Entry::Intrinsic { builtin, signature };
    if let Some(name) = name.strip_prefix(b"__atomic_") {
        return intrinsic::atomic(name).map(as_entry);
    }
    if let Some(name) = name.strip_prefix(b"__sync_") {
        return intrinsic::sync(name).map(as_entry);
    }
    let name = name.strip_prefix(b"__builtin_")?;
    let entry = special(name).map(Entry::Special);
    entry
        .or_else(|| intrinsic::named(name).map(as_entry))
        .or_else(|| library::signature(name).map(|signature| Entry::Library { name, signature }))
}

/// Whether a program for `arch` can use the built-in `name`.
pub(crate) fn exists(name: &[u8], arch: Arch) -> bool {
    match lookup(name) {
        Some(Entry::Intrinsic { builtin: Builtin::System(access), .. }) => access.arch() == arch,
        Some(Entry::Intrinsic { builtin: Builtin::Cpu(_), .. }) => arch == Arch::X86_64,
        entry => entry.is_some(),
    }
}

/// The prototype of the C library's function `name`, for a call that no declaration precedes.
pub(crate) fn library_signature(name: &[u8]) -> Option<Signature> {
    library::signature(name).or_else(|| plain_intrinsic(name).map(|(_, signature)| signature))
}

/// Whether the C library's function `name` never returns.
pub(crate) fn is_noreturn(name: &[u8]) -> bool {
    matches!(name, b"abort" | b"exit" | b"_exit" | b"_Exit")
}

fn special(name: &[u8]) -> Option<Special> {
    Some(match name {
        b"va_arg" => Special::VaArg,
        b"offsetof" => Special::Offsetof,
        b"types_compatible_p" => Special::TypesCompatible,
        b"choose_expr" => Special::ChooseExpr,
        b"classify_type" => Special::ClassifyType,
        b"complex" => Special::Complex,
        b"tgmath" => Special::TypeGeneric,
        b"shuffle" => Special::Shuffle,
        b"shufflevector" => Special::ShuffleVector,
        b"convertvector" => Special::ConvertVector,
        b"LINE" => Special::Line,
        b"FILE" => Special::File,
        b"FUNCTION" => Special::Function,
        _ => {
            return Scalar::floating_stems(name).find_map(|(stem, ty)| match stem {
                b"inf" | b"huge_val" => Some(Special::Infinity(ty)),
                b"nan" => Some(Special::QuietNan(ty)),
                b"nans" => Some(Special::SignalingNan(ty)),
                _ => None,
            });
        }
    })
}
