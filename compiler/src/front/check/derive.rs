//! The constraints on array and function types (C11 6.7.6), and the types that are built in.

use super::{convert, pedantic};
use crate::diagnostics::Warning;
use crate::front::ast::ExprId;
use crate::front::constant::evaluate;
use crate::front::context::{Context, error, reject, warning};
use crate::front::scopes::Entity;
use crate::front::types::{
    Arity, Calling, FloatKind, IntKind, Integer, Kind, Length, Member, Packing, RecordKind, Type,
    Types,
};
use crate::source::Loc;
use crate::target::{Arch, Signedness};

/// The length that the expression between an array's brackets gives. A variable one is left pending.
pub(in crate::front) fn array_length(cx: &mut Context, expr: ExprId) -> Option<Length> {
    const VARIABLE_ARRAY: &str = "an array of variable length";
    let expr = convert::value(cx, expr);
    let (loc, size_t) = (cx.tree[expr].span.0, cx.types.size_t());
    if !cx.types.is_integer(cx.ty(expr)) {
        reject!(
            cx,
            loc,
            [expr],
            "the size of an array has the non-integer type {}",
            cx.quote_type_of(expr)
        );
        return None;
    }
    match evaluate::integer(cx, expr) {
        Some(..0) => {
            reject!(cx, loc, [expr], "the size of an array is negative");
            None
        }
        Some(length) => {
            if cx.scopes.at_file_scope() {
                pedantic::integer_constant(cx, expr);
            } else if cx.pp.diagnostics.is_enabled(Warning::Vla) && pedantic::is_folded(cx, expr) {
                pedantic::banned(cx, Warning::Vla, loc, VARIABLE_ARRAY);
            }
            Some(Length::Fixed(u64::try_from(length).unwrap_or(u64::MAX)))
        }
        None if cx.scopes.at_file_scope() => {
            reject!(cx, loc, [expr], "the size of an array at file scope must be a constant");
            None
        }
        None => {
            pedantic::banned(cx, Warning::Vla, loc, VARIABLE_ARRAY);
            let (local, length) = (cx.temporary(size_t, loc), convert::to(cx, expr, size_t));
            let assignment = convert::assign_local(cx, local, length);
            cx.pending_sizes.push(assignment);
            Some(Length::Variable(local))
        }
    }
}

pub(in crate::front) fn array(cx: &mut Context, element: Type, length: Length, loc: Loc) -> Type {
    let (size, limit) = (cx.types.size_of(element), cx.types.max_object_size());
    if pedantic::is_on(cx) {
        pedantic::array(cx, element, length, loc);
    }
    match length {
        _ if cx.types.is_error(element) => return element,
        _ if cx.types.is_function(element) => error!(cx, loc, "an array cannot hold functions"),
        _ if !cx.types.is_complete(element) => {
            error!(cx, loc, "array has the incomplete element type {}", cx.quote(element))
        }
        _ if !size.is_multiple_of(cx.types.align_of(element).into()) => {
            error!(
                cx,
                loc,
                "the size of the array element {} is not a multiple of its alignment",
                cx.quote(element)
            )
        }
        Length::Fixed(length) if length.saturating_mul(size.max(1)) > limit => {
            error!(cx, loc, "array is too large: an object has at most {limit} bytes")
        }
        _ => return cx.types.array_of(element, length),
    };
    Type::ERROR
}

/// `ty`, unless it has too many derivations for a name to stand for it. Through names, a short text
/// could otherwise make a type that takes exponential time to compare.
#[inline]
pub(in crate::front) fn nameable(cx: &mut Context, ty: Type, loc: Loc) -> Type {
    const MAX_DERIVATIONS: u32 = 10_000;
    if remaining(&cx.types, ty, MAX_DERIVATIONS).is_some() {
        return ty;
    }
    error!(
        cx,
        loc, "this type is made of more than {MAX_DERIVATIONS} pointers, arrays and functions"
    );
    Type::ERROR
}

/// What is left of `allowed` after counting the derivations in `ty`.
fn remaining(types: &Types, mut ty: Type, mut allowed: u32) -> Option<u32> {
    loop {
        ty = match (types.kind(ty), types.array(ty), types.signature(ty)) {
            (Kind::Pointer(pointee), ..) => pointee,
            (_, Some(array), _) => array.element,
            (.., Some(signature)) => {
                let mut parameters = types.parameters(signature).iter();
                allowed =
                    parameters.try_fold(allowed, |allowed, &ty| remaining(types, ty, allowed))?;
                signature.result
            }
            _ => return Some(allowed),
        };
        allowed = allowed.checked_sub(1)?;
    }
}

/// `result`, if a function may return it.
#[inline]
pub(in crate::front) fn result_type(cx: &mut Context, result: Type, loc: Loc) -> Type {
    if !matches!(cx.types.kind(result), Kind::Array(_) | Kind::Function(_)) {
        return result;
    }
    error!(cx, loc, "a function cannot return {}", cx.quote(result));
    Type::ERROR
}

/// The type of a parameter that is declared with `ty` (C11 6.7.6.3p7 and p8).
#[inline]
pub(in crate::front) fn parameter_type(cx: &mut Context, ty: Type) -> Type {
    match cx.types.kind(ty) {
        Kind::Array(_) | Kind::Function(_) => {
            cx.types.pointer_to(cx.types.array(ty).map_or(ty, |array| array.element))
        }
        _ => ty,
    }
}

/// `_BitInt(width)`, which `sign` says is signed or unsigned.
pub(in crate::front) fn bit_int(cx: &mut Context, width: i128, sign: Signedness, loc: Loc) -> Type {
    let signed = sign == Signedness::Signed;
    let (least, most) = (1 + i128::from(signed), i128::from(cx.types.max_bit_int_width()));
    if !(least..=most).contains(&width) {
        error!(cx, loc, "the width of this '_BitInt' must be from {least} to {most}");
        return Type::ERROR;
    }
    cx.types.bit_int(Integer { bits: width as u8, signed })
}

/// Binds the typedef names that every unit starts with.
pub(in crate::front) fn declare_builtin_types(cx: &mut Context) {
    cx.va_list = va_list(cx);
    let is_x86 = cx.types.target.arch == Arch::X86_64;
    let typedefs = [
        ("__builtin_va_list", cx.va_list, true),
        ("__int128_t", Type::int(IntKind::Int128), cx.types.has_int128()),
        ("__uint128_t", Type::int(IntKind::UInt128), cx.types.has_int128()),
        ("__float128", Type::float(FloatKind::Float128), is_x86),
        ("__float80", Type::LONG_DOUBLE, is_x86),
    ];
    for (name, ty, _) in typedefs.into_iter().filter(|&(.., exists)| exists) {
        declare_typedef(cx, name, ty);
    }
    if cx.types.target.arch == Arch::Aarch64 {
        declare_arm_vectors(cx);
    }
}

fn declare_typedef(cx: &mut Context, name: &str, ty: Type) {
    let name = cx.pp.names.intern(name);
    cx.bind(name, Loc::NONE, Entity::Typedef(ty));
}

/// The types that glibc's `<math.h>` names from version 2.38 on. Those of SVE stay incomplete, so
/// a function may be declared with them but not called.
fn declare_arm_vectors(cx: &mut Context) {
    for (name, element, lanes) in
        [("__Float32x4_t", Type::FLOAT, 4), ("__Float64x2_t", Type::DOUBLE, 2)]
    {
        let ty = cx.types.vector_of(element, lanes);
        declare_typedef(cx, name, ty);
    }
    for name in ["__SVFloat32_t", "__SVFloat64_t", "__SVBool_t"] {
        let tag = Some(cx.pp.names.intern(name));
        let (_, ty) = cx.types.declare_record(RecordKind::Struct, tag, Loc::NONE);
        declare_typedef(cx, name, ty);
    }
}

/// The `va_list` of the target's ABI.
fn va_list(cx: &mut Context) -> Type {
    let (pointer, byte, short) =
        (Type::VOID_POINTER, Type::int(IntKind::UChar), Type::int(IntKind::UShort));
    let areas = [("overflow_arg_area", pointer), ("reg_save_area", pointer)];
    let (tag, fields): (_, &[_]) = match cx.types.target.arch {
        Arch::X86_64 => (
            "__va_list_tag",
            &[("gp_offset", Type::UINT), ("fp_offset", Type::UINT), areas[0], areas[1]],
        ),
        Arch::PowerPc => (
            "__va_list_tag",
            &[("gpr", byte), ("fpr", byte), ("reserved", short), areas[0], areas[1]],
        ),
        Arch::Aarch64 => (
            "__va_list",
            &[
                ("__stack", pointer),
                ("__gr_top", pointer),
                ("__vr_top", pointer),
                ("__gr_offs", Type::INT),
                ("__vr_offs", Type::INT),
            ],
        ),
    };
    let member = |&(name, ty)| Member {
        name: Some(cx.pp.names.intern(name)),
        ty,
        loc: Loc::NONE,
        width: None,
        packed: false,
        align: 0,
    };
    let members: Vec<_> = fields.iter().map(member).collect();
    let (id, record) =
        cx.types.declare_record(RecordKind::Struct, Some(cx.pp.names.intern(tag)), Loc::NONE);
    cx.types.define_record(id, &members, Packing::default());
    if cx.types.target.arch == Arch::Aarch64 {
        record
    } else {
        cx.types.array_of(record, Length::Fixed(1))
    }
}

/// `ty` with the convention `calling` on the function that it is, or that it leads to through pointers and arrays.
#[cold]
pub(in crate::front) fn with_calling(
    cx: &mut Context,
    ty: Type,
    calling: Calling,
    loc: Loc,
) -> Type {
    if let Some(pointee) = cx.types.pointee(ty) {
        let pointee = with_calling(cx, pointee, calling, loc);
        return cx.types.pointer_to(pointee).with(ty.qualifiers());
    }
    if let Some(array) = cx.types.array(ty) {
        let element = with_calling(cx, array.element, calling, loc);
        return cx.types.array_of(element, array.length).with(ty.qualifiers());
    }
    if calling == Calling::Untracked {
        let is_tracked =
            cx.types.target.arch == Arch::X86_64 && cx.options.settings.hardening.branch_targets;
        if is_tracked && cx.types.is_function(ty) {
            return cx.types.called_as(ty, calling);
        }
        let reason = if is_tracked { "on what is no function" } else { "without -fcf-protection" };
        warning!(cx, Attributes, loc, "the attribute 'nocf_check' is ignored {reason}");
        return ty;
    }
    let message = match cx.types.signature(ty).map(|signature| signature.arity) {
        _ if cx.types.target.arch != Arch::X86_64 => "is only for x86-64",
        Some(Arity::Fixed) => return cx.types.called_as(ty, Calling::GoAbi0),
        Some(_) => "needs a prototype without '...'",
        None => "is only for functions and pointers to them",
    };
    error!(cx, loc, "the attribute 'go_abi0' {message}");
    ty
}
