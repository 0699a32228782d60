//! Types the calls of built-in functions by the signatures in their catalogue.

use smallvec::SmallVec;

use super::assign::{self, Purpose};
use super::{call, convert, identifier, linkage, operator, size};
use crate::front::ast::{ExprId, ExprKind, LocalId};
use crate::front::builtins::{self, Atomic, Builtin, Code, Entry, Passing, Scalar, Signature};
use crate::front::constant::evaluate::{self, Base, Value};
use crate::front::constant::{self, Bits};
use crate::front::context::{Context, reject};
use crate::front::lower::Measuring;
use crate::front::symbols::SymbolId;
use crate::front::types::{Arity, FloatKind, IntKind, Kind, Qualifiers, Type};
use crate::source::{Loc, Name};

pub(in crate::front) fn scalar_type(cx: &Context, scalar: Scalar) -> Type {
    let int64 = cx.types.int_of_size(8).unwrap_or(IntKind::LongLong);
    match scalar {
        Scalar::Void => Type::VOID,
        Scalar::Bool => Type::BOOL,
        Scalar::Char => Type::CHAR,
        Scalar::UnsignedShort => Type::int(IntKind::UShort),
        Scalar::Int => Type::INT,
        Scalar::UnsignedInt => Type::UINT,
        Scalar::Long => Type::LONG,
        Scalar::UnsignedLong => Type::ULONG,
        Scalar::LongLong => Type::int(IntKind::LongLong),
        Scalar::UnsignedLongLong => Type::int(IntKind::ULongLong),
        Scalar::Size => cx.types.size_t(),
        Scalar::Int64 => Type::int(int64),
        Scalar::Uint64 => Type::int(int64.unsigned()),
        Scalar::UnsignedInt128 => Type::int(IntKind::UInt128),
        Scalar::Float => Type::FLOAT,
        Scalar::Double => Type::DOUBLE,
        Scalar::LongDouble => Type::LONG_DOUBLE,
        Scalar::Float32 => Type::float(FloatKind::Float32),
        Scalar::Float64 => Type::float(FloatKind::Float64),
        Scalar::Float128 => Type::float(FloatKind::Float128),
        Scalar::Float32x => Type::float(FloatKind::Float32x),
        Scalar::Float64x => Type::float(FloatKind::Float64x),
    }
}

/// The type that `code` stands for, unless it depends on the arguments.
fn fixed_type(cx: &mut Context, code: Code) -> Option<Type> {
    Some(match code {
        Code::Scalar(scalar) => scalar_type(cx, scalar),
        Code::Complex(scalar) => cx.types.complex_of(scalar_type(cx, scalar)),
        Code::Pointer(scalar) => cx.types.pointer_to(scalar_type(cx, scalar)),
        Code::ConstPointer(scalar) => {
            cx.types.pointer_to(scalar_type(cx, scalar).with(Qualifiers::CONST))
        }
        Code::VaList => super::derive::parameter_type(cx, cx.va_list),
        _ => return None,
    })
}

/// The function type of a signature that does not depend on the arguments.
pub(in crate::front) fn function_type(cx: &mut Context, signature: Signature) -> Type {
    let mut resolve = |code| fixed_type(cx, code).unwrap_or(Type::VOID_POINTER);
    let result = resolve(signature.result());
    let parameters: SmallVec<[Type; 8]> = signature.parameters().map(resolve).collect();
    cx.types.function(result, parameters, arity(signature))
}

fn arity(signature: Signature) -> Arity {
    if signature.is_variadic() { Arity::Variadic } else { Arity::Fixed }
}

/// The intrinsic that a declared function is: one like `alloca` or `fabs`, or one by its reserved name.
pub(in crate::front) fn intrinsic_named(cx: &Context, name: Name) -> Option<(Builtin, Signature)> {
    let name = cx.text(name).as_bytes();
    match builtins::lookup(name) {
        Some(Entry::Intrinsic { builtin, signature }) => Some((builtin, signature)),
        _ => builtins::plain_intrinsic(name).filter(|_| !cx.options.no_builtin),
    }
}

/// Whether a function is declared with the name and the type of an intrinsic.
pub(super) fn declares_intrinsic(cx: &mut Context, symbol: SymbolId) -> bool {
    intrinsic_named(cx, cx.symbols[symbol].name).is_some_and(|(builtin, signature)| {
        let expected = function_type(cx, signature);
        // Old code declares `alloca` in many ways, and no library has it.
        builtin == Builtin::Alloca || cx.types.compatible(cx.symbols[symbol].ty, expected)
    })
}

/// The C library's function `name`, for its built-in spelling.
pub(in crate::front) fn library_function(
    cx: &mut Context,
    name: Name,
    signature: Signature,
    loc: Loc,
) -> ExprId {
    let symbol = linkage::library_function(cx, name, loc, |cx| function_type(cx, signature));
    identifier::global(cx, symbol, loc)
}

/// The call of `memset` that initializes an array of variable length with `{}`.
pub(in crate::front) fn clear_array(cx: &mut Context, local: LocalId, loc: Loc) -> ExprId {
    let Some(signature) = builtins::library_signature(b"memset") else { return cx.error_node(loc) };
    let name = cx.pp.names.intern("memset");
    let (memset, array) = (library_function(cx, name, signature, loc), cx.local_node(local, loc));
    let mut arguments = [
        convert::address(cx, array, Type::VOID),
        cx.constant_node(0, Type::INT, loc),
        size::of_complete(cx, cx.ty(array), loc),
    ];
    call::call(cx, memset, &mut arguments, loc)
}

/// What a value points to, if it points into a string literal.
pub(in crate::front) fn literal_text<'a>(cx: &'a Context, pointer: ExprId) -> Option<&'a [u8]> {
    let Value::Address { base: Base::Literal(literal), offset } = evaluate::value(cx, pointer)?
    else {
        return None;
    };
    let ExprKind::String(bytes) = cx.tree[literal].kind else { return None };
    cx.tree[bytes].get(usize::try_from(offset).ok()?..)
}

/// A call of an intrinsic. The arguments are converted where they lie.
pub(in crate::front) fn intrinsic(
    cx: &mut Context,
    builtin: Builtin,
    signature: Signature,
    arguments: &mut [ExprId],
    loc: Loc,
) -> ExprId {
    let named = signature.parameters().len();
    if arguments.len() < named || (arguments.len() > named && !signature.is_variadic()) {
        return call::wrong_count(cx, None, (named, arity(signature)), arguments, loc);
    }
    let mut codes = signature.parameters();
    for index in 0..arguments.len() {
        arguments[index] = match codes.next() {
            Some(code) => argument(cx, code, arguments[index], arguments[0]),
            None => call::unnamed_argument(cx, arguments[index]),
        };
        if cx.kind_of(arguments[index]) == Kind::Error {
            return arguments[index];
        }
    }
    if let (Some(Code::CommonFloating), [left, right]) =
        (signature.parameters().next(), &mut *arguments)
    {
        let ty = operator::common_type(cx, *left, *right);
        let ty = if cx.types.is_integer(ty) { Type::DOUBLE } else { ty };
        (*left, *right) = (convert::to(cx, *left, ty), convert::to(cx, *right, ty));
    }
    let ty =
        fixed_type(cx, signature.result()).unwrap_or_else(|| atomic_operand_type(cx, arguments[0]));
    if builtin == Builtin::VaStart && !is_in_variadic_function(cx) {
        return reject!(cx, loc, [], "'va_start' is used in a function with fixed arguments");
    }
    if let Builtin::Atomic(operation) = builtin
        && let Some(&wrong) = mismatched_pointer(cx, operation, arguments)
    {
        let (at, first) = (cx.tree[wrong].span.0, cx.quote_type_of(arguments[0]));
        return reject!(
            cx,
            at,
            [wrong],
            "this argument must point to an object of the size that {first} points to"
        );
    }
    if let Some(bits) = fold(cx, builtin, arguments) {
        return cx.constant_node(bits, ty, loc);
    }
    match builtin {
        Builtin::ObjectSize => cx.measuring = cx.measuring.max(Measuring::Statically),
        Builtin::DynamicObjectSize => cx.measuring = Measuring::AtRunTime,
        _ => {}
    }
    let arguments = cx.tree.add_list(arguments);
    cx.node(ExprKind::Builtin { builtin, arguments }, ty, loc)
}

/// An argument through which an atomic operation would copy more or fewer bytes than are there.
fn mismatched_pointer<'a>(
    cx: &Context,
    operation: Atomic,
    arguments: &'a [ExprId],
) -> Option<&'a ExprId> {
    use Passing::ByPointer;
    let count = match operation {
        Atomic::Load(ByPointer) | Atomic::Store(ByPointer) => 1,
        Atomic::Exchange(ByPointer) | Atomic::CompareExchange(ByPointer) => 2,
        _ => return None,
    };
    let size = |pointer| cx.types.pointee(cx.ty(pointer)).map(|pointee| cx.types.size_of(pointee));
    arguments[1..=count].iter().find(|&&pointer| size(pointer) != size(arguments[0]))
}

fn is_in_variadic_function(cx: &Context) -> bool {
    let signature =
        cx.body.function.and_then(|function| cx.types.signature(cx.symbols[function].ty));
    signature.is_some_and(|signature| signature.arity == Arity::Variadic)
}

fn argument(cx: &mut Context, code: Code, argument: ExprId, first: ExprId) -> ExprId {
    if let Some(ty) = fixed_type(cx, code) {
        return assign::convert_for(cx, argument, ty, Purpose::Pass);
    }
    if code == Code::VaListAddress {
        return va_list_address(cx, argument);
    }
    let argument = convert::value(cx, argument);
    let (ty, loc) = (cx.ty(argument), cx.tree[argument].span.0);
    let is_counter = |ty: Type| cx.types.is_integer(ty) && !cx.types.is_bool(ty) && !ty.is_const();
    let expected = match code {
        Code::Pointee => {
            let ty = atomic_operand_type(cx, first);
            return convert::cast(cx, argument, ty, loc);
        }
        Code::AnyInteger if !cx.types.is_integer(ty) => "an integer",
        Code::AnyFloating if cx.types.float_format(ty).is_none() => "a real floating value",
        Code::CommonFloating if !cx.types.is_real(ty) => "a real value",
        Code::AnyPointer if convert::is_null_pointer(cx, argument) => {
            return convert::to(cx, argument, Type::VOID_POINTER);
        }
        Code::AnyPointer if cx.types.pointee(ty).is_none() => "a pointer",
        Code::IntegerPointer if !cx.types.pointee(ty).is_some_and(is_counter) => {
            "a pointer to a modifiable integer"
        }
        _ => return argument,
    };
    reject!(cx, loc, [argument], "this argument must be {expected}, but has type {}", cx.quote(ty))
}

/// The integer or pointer type that the first argument of an atomic operation points to.
fn atomic_operand_type(cx: &mut Context, pointer: ExprId) -> Type {
    let pointee = cx
        .types
        .pointee(cx.ty(pointer))
        .filter(|&pointee| cx.types.integer_or_address(pointee).is_some());
    pointee.map(Type::unqualified).unwrap_or_else(|| {
        let ty = cx.quote_type_of(pointer);
        reject!(
            cx,
            cx.tree[pointer].span.0,
            [pointer],
            "this argument must point to an integer or pointer, but has type {ty}"
        );
        Type::ERROR
    })
}

/// A pointer to the structure of the `va_list` that `list` designates.
pub(in crate::front) fn va_list_address(cx: &mut Context, list: ExprId) -> ExprId {
    let (structure, pointer) = match cx.types.array(cx.va_list) {
        Some(array) => (array.element, convert::value(cx, list)),
        None if convert::is_lvalue(cx, list) => {
            (cx.va_list, convert::address(cx, list, cx.ty(list)))
        }
        None => (cx.va_list, list),
    };
    if cx
        .types
        .pointee(cx.ty(pointer))
        .is_some_and(|pointee| cx.types.compatible_unqualified(pointee, structure))
    {
        return pointer;
    }
    reject!(
        cx,
        cx.tree[list].span.0,
        [list],
        "expected a 'va_list', but this has type {}",
        cx.quote_type_of(list)
    )
}

fn fold(cx: &Context, builtin: Builtin, arguments: &[ExprId]) -> Option<Bits> {
    match builtin {
        Builtin::ConstantP => is_known_constant(cx, arguments[0]).map(Bits::from),
        Builtin::Atomic(query @ (Atomic::AlwaysLockFree | Atomic::IsLockFree)) => {
            let size = cx.constant(arguments[0])?;
            let always = size.is_power_of_two()
                && size <= cx.types.target.pointer_size.into()
                && is_aligned(cx, arguments[1], size);
            (always || query == Atomic::AlwaysLockFree).then_some(always.into())
        }
        _ => {
            let typed = |&argument: &ExprId| Some((cx.constant(argument)?, cx.ty(argument)));
            let constants: SmallVec<[_; 4]> = arguments.iter().map(typed).collect::<Option<_>>()?;
            let signals = |&(bits, ty): &(Bits, Type)| constant::is_signaling(&cx.types, bits, ty);
            let raises = matches!(builtin, Builtin::QuietCompare(_))
                && cx.settings.signaling_nans
                && constants.iter().any(signals);
            constant::builtin::fold(&cx.types, builtin, &constants).filter(|_| !raises)
        }
    }
}

/// Whether the object behind `pointer` is known to be aligned to `size`, by its address or its type.
fn is_aligned(cx: &Context, mut pointer: ExprId, size: Bits) -> bool {
    if let Some(address) = cx.constant(pointer) {
        return address % size == 0;
    }
    let pointee = |pointer| cx.types.pointee(cx.ty(pointer));
    while let ExprKind::Convert(operand) = cx.tree[pointer].kind
        && pointee(pointer).is_some_and(|ty| cx.types.is_void(ty))
    {
        pointer = operand;
    }
    let known = pointee(pointer).filter(|&ty| cx.types.is_complete(ty));
    Bits::from(known.map_or(1, |ty| cx.types.align_of(ty))) >= size
}

/// The answer of `__builtin_constant_p`, unless inlining may yet make the argument a constant.
fn is_known_constant(cx: &Context, argument: ExprId) -> Option<bool> {
    match evaluate::value(cx, argument) {
        Some(Value::Scalar(_) | Value::Complex(..)) => Some(true),
        Some(Value::Address { base: Base::Literal(literal), offset: 0 }) => {
            Some(matches!(cx.tree[literal].kind, ExprKind::String(_)))
        }
        None if cx.settings.optimizes() && cx.body.function.is_some() => None,
        _ => Some(false),
    }
}

/// The number by which `__builtin_classify_type` names the kind of a type.
pub(in crate::front) fn type_class(cx: &Context, ty: Type) -> u64 {
    match cx.types.kind(ty) {
        Kind::Void | Kind::Error => 0,
        Kind::Bool | Kind::Int(_) | Kind::Enum(_) => 1,
        Kind::Pointer(_) | Kind::NullPtr | Kind::Array(_) | Kind::Function(_) => 5,
        Kind::Float(_) => 8,
        Kind::Complex(_) => 9,
        Kind::Record(id) => 12 + cx.types.record(id).kind as u64,
        Kind::BitInt(_) => 18,
        Kind::Vector { .. } => 19,
    }
}
