//! The intrinsics that the instruction tables name, and the processor features of functions.
//!
//! No header declares these intrinsics. Each becomes a function when a program first uses it, so
//! the thousands that it does not use cost nothing.

use rcc_isa::x86_64::dynamic::intrinsic::{CType, Intrinsic, Lanes};
use smallvec::SmallVec;

use super::{call, identifier, linkage};
use crate::arch::x86::needed_by;
use crate::front::ast::{Expr, ExprId, ExprKind};
use crate::front::context::{Context, reject};
use crate::front::symbols::{SymbolFlags, SymbolId};
use crate::front::types::{Arity, IntKind, Qualifiers, Type};
use crate::source::{Loc, Name};
use crate::target::Arch;

/// Every header of intrinsics declares this name. Without it, theirs are ordinary identifiers.
const MARKER: &str = "__rcc_intrinsics";

/// The function that the undeclared `name` denotes, if it is an intrinsic.
pub(in crate::front) fn function(cx: &mut Context, name: Name, loc: Loc) -> Option<ExprId> {
    if cx.types.target.arch != Arch::X86_64 || !cx.text(name).starts_with('_') {
        return None;
    }
    let marker = cx.pp.names.intern(MARKER);
    let (text, is_included) = (cx.text(name), cx.lookup(marker).is_some());
    let Some(intrinsic) =
        Intrinsic::find(text).filter(|_| is_included || text.starts_with("__builtin_"))
    else {
        // Left to an implicit declaration, it would give an `int` and then fail to link.
        let is_reserved =
            is_included && ["_mm_", "_mm256_", "_mm512_"].iter().any(|it| text.starts_with(it));
        return is_reserved
            .then(|| reject!(cx, loc, [], "rcc has no intrinsic '{}'", cx.text(name)));
    };
    let symbol = linkage::library_function(cx, name, loc, |cx| prototype(cx, intrinsic));
    cx.symbols[symbol].flags |= SymbolFlags::INSTRUCTION;
    Some(identifier::global(cx, symbol, loc))
}

fn prototype(cx: &mut Context, intrinsic: Intrinsic) -> Type {
    let parameters: SmallVec<[Type; 6]> =
        intrinsic.parameters().iter().map(|&it| c_type(cx, it)).collect();
    let result = c_type(cx, intrinsic.result());
    cx.types.function(result, parameters, Arity::Fixed)
}

fn c_type(cx: &mut Context, ty: CType) -> Type {
    let integer = |bits| match bits {
        8 => IntKind::SChar,
        16 => IntKind::Short,
        32 => IntKind::Int,
        _ => IntKind::LongLong,
    };
    match ty {
        CType::Void => Type::VOID,
        CType::Signed(bits) => Type::int(integer(bits)),
        CType::Unsigned(bits) => Type::int(integer(bits).unsigned()),
        CType::Float(32) => Type::FLOAT,
        CType::Float(_) => Type::DOUBLE,
        CType::Vector(Lanes::Integers, 64) => cx.types.vector_of(Type::INT, 2),
        CType::Vector(Lanes::Integers, bits) => {
            cx.types.vector_of(Type::int(IntKind::LongLong), bits / 64)
        }
        CType::Vector(Lanes::Singles, bits) => cx.types.vector_of(Type::FLOAT, bits / 32),
        CType::Vector(Lanes::Doubles, bits) => cx.types.vector_of(Type::DOUBLE, bits / 64),
        CType::Pointer => {
            cx.types.pointer_to(Type::VOID.with(Qualifiers::CONST | Qualifiers::VOLATILE))
        }
        _ => Type::INT,
    }
}

/// Whether the function at hand may compile only where it is inlined: it leaves an immediate to
/// its caller, or lacks a feature. With gcc such a function is fine if it is optimised or unused.
pub(in crate::front) fn depends_on_caller(cx: &Context, function: SymbolId) -> bool {
    let (given, symbols) = (cx.types.target.features, &cx.symbols);
    let features = symbols.details(function).features.unwrap_or(given);
    cx.tree.all::<Expr>().iter().any(|expr| {
        let ExprKind::Call { callee, arguments } = expr.kind else { return false };
        let Some(id) = call::direct_callee(cx, callee) else { return false };
        let (callee, arguments) = (symbols[id], &cx.tree[arguments]);
        let is_variable = |&argument: &ExprId| cx.constant(argument).is_none();
        if callee.is(SymbolFlags::INSTRUCTION)
            && let Some(intrinsic) = Intrinsic::find(cx.text(callee.name))
        {
            let is_open = |(ty, argument): (&CType, _)| {
                matches!(ty, CType::Immediate | CType::Rounding) && is_variable(argument)
            };
            return !features.contains(needed_by(intrinsic))
                || intrinsic.parameters().iter().zip(arguments).any(is_open);
        }
        let mut integers =
            arguments.iter().filter(|&&it| cx.types.is_integer(cx.ty(it))).peekable();
        callee.is(SymbolFlags::NEEDS_CALLER)
            && (integers.peek().is_none() || integers.any(is_variable))
            || callee.is(SymbolFlags::ALWAYS_INLINE)
                && !features
                    .contains(symbols.details(id).features.unwrap_or_default().needed_beyond(given))
    })
}
