//! Compares the arguments of `printf` and `scanf` with their format (C11 7.21.6).

use super::builtin::literal_text;
use super::{arguments, call};
use crate::front::ast::{ExprId, ExprKind};

use crate::front::constant::evaluate::{self, Base, Value};
use crate::front::context::{Context, warning};
use crate::front::symbols::{Format, FormatStyle, Linkage, SymbolFlags, SymbolId};
use crate::front::types::{IntKind, Kind, Type};

/// What a conversion takes.
#[derive(Clone, Copy)]
enum Expected {
    Value(Type),
    PointerTo(Type),
    AnyPointer,
}

/// One argument that a format asks for.
struct Demand {
    directive: std::ops::Range<usize>,
    expected: Expected,
}

/// Why the rest of a format is not checked.
enum Stop {
    /// It numbers its arguments.
    Unchecked,
    Invalid(std::ops::Range<usize>),
}

/// Checks a call of `function`, whose arguments are converted.
pub(super) fn check(cx: &mut Context, function: SymbolId, arguments: &[ExprId]) {
    arguments::sentinel(cx, function, arguments);
    let format = format_of(cx, function).filter(|format| format.style != FormatStyle::Translation);
    let Some(format) = format else { return };
    let values = arguments.get(usize::from(format.first_value).wrapping_sub(1)..);
    let Some(&string) = arguments.get(usize::from(format.string).wrapping_sub(1)) else { return };
    let strings = alternatives(cx, string);
    let counts = strings.iter().map(|&string| check_string(cx, format.style, string, values));
    let used = counts.map(|count| count.unwrap_or(usize::MAX)).max();
    if let Some(&extra) = values.and_then(|values| values.get(used?)) {
        warning!(
            cx,
            FormatExtraArgs,
            cx.tree[extra].span.0,
            "this argument is not used by the format"
        );
    }
}

fn format_of(cx: &Context, function: SymbolId) -> Option<Format> {
    cx.symbols.details(function).format.or_else(|| standard_format(cx, function))
}

/// The strings that a format argument may stand for, through `?:` and `gettext`.
fn alternatives(cx: &Context, argument: ExprId) -> Vec<ExprId> {
    let (mut waiting, mut strings) = (vec![argument], Vec::new());
    while let Some(string) = waiting.pop() {
        match cx.tree[string].kind {
            ExprKind::Conditional { then, otherwise, .. } => waiting.extend([otherwise, then]),
            ExprKind::Call { callee, arguments }
                if let Some(Format { style: FormatStyle::Translation, string, .. }) =
                    call::direct_callee(cx, callee)
                        .and_then(|function| format_of(cx, function)) =>
            {
                waiting.extend(cx.tree[arguments].get(usize::from(string).wrapping_sub(1)));
            }
            _ => strings.push(string),
        }
    }
    strings
}

/// Compares one format with the `values`, and gives the number that it uses, if that is known.
fn check_string(
    cx: &mut Context,
    style: FormatStyle,
    string: ExprId,
    values: Option<&[ExprId]>,
) -> Option<usize> {
    let loc = cx.tree[string].span.0;
    let literal =
        literal_text(cx, string).and_then(|text| Some(text[..memchr::memchr(0, text)?].to_vec()));
    let Some(text) = literal.or_else(|| array_text(cx, string)) else {
        if values.is_some_and(<[_]>::is_empty) && is_unknown(cx, string) {
            warning!(
                cx,
                FormatSecurity,
                loc,
                "the format is not a string literal, and has no arguments"
            );
        }
        return None;
    };
    let mut reader = Reader { cx, text: &text, at: 0, style, demands: Vec::new() };
    let (outcome, demands) = (reader.read(), reader.demands);
    let spell = |range: &std::ops::Range<usize>| String::from_utf8_lossy(&text[range.clone()]);
    if let Err(Stop::Invalid(directive)) = &outcome {
        warning!(
            cx,
            Format,
            loc,
            "invalid conversion '{}' in the format",
            spell(directive).escape_debug()
        );
    }
    let values = values?;
    for (demand, &value) in demands.iter().zip(values) {
        if !satisfies(cx, cx.ty(value), demand.expected) {
            let (expected, (first, last)) = (quote(cx, demand.expected), cx.tree[value].span);
            warning!(
                cx,
                Format,
                first,
                "format '{}' expects {expected}, but the argument has type {}",
                spell(&demand.directive),
                cx.quote_type_of(value)
            )
            .range(first, last);
        }
    }
    if let Some(unmet) = demands.get(values.len()) {
        warning!(cx, Format, loc, "format '{}' has no matching argument", spell(&unmet.directive));
    }
    outcome.is_ok().then_some(demands.len())
}

/// The string in the small `const` array that `pointer` points into.
fn array_text(cx: &Context, pointer: ExprId) -> Option<Vec<u8>> {
    let Value::Address { base: Base::Symbol(symbol), offset } = evaluate::value(cx, pointer)?
    else {
        return None;
    };
    let (image, mut text) = (cx.constant_objects.get(&symbol)?, Vec::new());
    for at in u64::try_from(offset).ok()?..cx.types.size_of(cx.symbols[symbol].ty) {
        match image.value_at(&cx.types, at, Type::CHAR, None)? {
            Value::Scalar(0) => return Some(text),
            Value::Scalar(byte) => text.push(byte as u8),
            _ => return None,
        }
    }
    None
}

/// Whether a format that is no literal is also no `const` array that a string may have initialized.
fn is_unknown(cx: &Context, string: ExprId) -> bool {
    match cx.tree[string].kind {
        ExprKind::Address(place) => {
            let ty = cx.ty(place);
            let is_initialized = match cx.tree[place].kind {
                ExprKind::Global(symbol) => cx.symbols[symbol].is(SymbolFlags::DEFINED),
                ExprKind::Local(_) => true,
                // `&text[n]`
                ExprKind::Deref(_) => return false,
                _ => false,
            };
            !(ty.is_const() && is_initialized)
        }
        // When it optimises, gcc looks through a `const` variable to its initializer.
        ExprKind::Load(place) if cx.settings.optimizes() && cx.ty(place).is_const() => {
            matches!(cx.tree[place].kind, ExprKind::Local(local) if cx.tree.parameters.contains(&local))
        }
        ExprKind::Offset { pointer, .. } => {
            matches!(cx.tree[pointer].kind, ExprKind::Load(place) if !cx.ty(place).is_const())
        }
        ExprKind::Load(_) | ExprKind::Call { .. } => true,
        _ => false,
    }
}

/// glibc leaves the attribute off the functions that gcc knows by name.
fn standard_format(cx: &Context, function: SymbolId) -> Option<Format> {
    let symbol = &cx.symbols[function];
    let (style, string) = match cx.text(symbol.name) {
        "printf" | "vprintf" => (FormatStyle::Printf, 1),
        "fprintf" | "vfprintf" | "sprintf" | "vsprintf" | "__printf_chk" => {
            (FormatStyle::Printf, 2)
        }
        "snprintf" | "__fprintf_chk" => (FormatStyle::Printf, 3),
        "scanf" => (FormatStyle::Scanf, 1),
        "gettext" => (FormatStyle::Translation, 1),
        "dgettext" | "dcgettext" => (FormatStyle::Translation, 2),
        "fscanf" | "sscanf" => (FormatStyle::Scanf, 2),
        _ => return None,
    };
    (symbol.linkage == Linkage::External && cx.options.is_builtin(cx.text(symbol.name))).then_some(
        Format {
            style,
            string,
            first_value: if cx.text(symbol.name).starts_with('v') { 0 } else { string + 1 },
        },
    )
}

/// Integers of one rank match whatever their sign.
fn satisfies(cx: &Context, ty: Type, expected: Expected) -> bool {
    let plain = |ty| match cx.types.kind(ty) {
        Kind::Enum(id) => cx.types.kind(cx.types.enumeration(id).underlying),
        kind => kind,
    };
    let is_like = |ty, wanted| match (plain(ty), plain(wanted)) {
        (Kind::Error, _) | (Kind::Pointer(_), Kind::Pointer(_)) => true,
        (Kind::Int(a), Kind::Int(b)) => a.unsigned() == b.unsigned(),
        (a, b) => a == b,
    };
    match (expected, cx.types.pointee(ty)) {
        (Expected::PointerTo(wanted), Some(pointee)) => is_like(pointee, wanted),
        (Expected::Value(wanted), _) => is_like(ty, wanted),
        _ => {
            is_like(ty, Type::VOID_POINTER) && matches!(expected, Expected::AnyPointer)
                || matches!(plain(ty), Kind::Error | Kind::NullPtr)
        }
    }
}

fn quote(cx: &mut Context, expected: Expected) -> String {
    let ty = match expected {
        Expected::Value(ty) => ty,
        Expected::PointerTo(ty) => cx.types.pointer_to(ty),
        Expected::AnyPointer => Type::VOID_POINTER,
    };
    cx.quote(ty)
}

struct Reader<'a, 'b, 'c> {
    cx: &'a Context<'b, 'c>,
    text: &'a [u8],
    at: usize,
    style: FormatStyle,
    demands: Vec<Demand>,
}

impl<'a> Reader<'a, '_, '_> {
    fn read(&mut self) -> Result<(), Stop> {
        while let Some(skipped) = memchr::memchr(b'%', &self.text[self.at..]) {
            let start = self.at + skipped;
            self.at = start + 1;
            match self.style {
                FormatStyle::Scanf => self.scanf_directive(start)?,
                _ => self.printf_directive(start)?,
            }
        }
        Ok(())
    }

    /// Takes the longest run of bytes from `set`.
    fn take(&mut self, set: &[u8]) -> &'a [u8] {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|byte| set.contains(byte)).count();
        &self.text[start..self.at]
    }

    /// Takes the length modifier and the conversion's letter.
    fn conversion(&mut self) -> (&'a [u8], u8) {
        let length = self.take(b"hlLqjzZt");
        let letter = self.text.get(self.at).copied();
        self.at += usize::from(letter.is_some());
        (length, letter.unwrap_or(0))
    }

    fn printf_directive(&mut self, start: usize) -> Result<(), Stop> {
        let options = self.take(b"-+ #'I0123456789.*");
        let (length, letter) = self.conversion();
        let expected = match (letter, length) {
            (b'$', _) => return Err(Stop::Unchecked),
            (b'%' | b'm', b"") => None,
            (b'c', b"") => Some(Expected::Value(Type::INT)),
            (b'c', b"l") | (b'C', b"") => Some(Expected::Value(Type::UINT)),
            (b's', b"") => Some(Expected::PointerTo(Type::CHAR)),
            (b's', b"l") | (b'S', b"") => Some(Expected::PointerTo(self.cx.types.wchar_t())),
            (b'p', b"") => Some(Expected::AnyPointer),
            (b'n', _) => Some(Expected::PointerTo(self.number(start, length, letter)?)),
            _ => Some(Expected::Value(
                self.cx.types.promoted_argument(self.number(start, length, letter)?),
            )),
        };
        let stars =
            options.iter().filter(|&&byte| byte == b'*').map(|_| Expected::Value(Type::INT));
        self.demands.extend(
            stars.chain(expected).map(|expected| Demand { directive: start..self.at, expected }),
        );
        Ok(())
    }

    fn scanf_directive(&mut self, start: usize) -> Result<(), Stop> {
        let options = self.take(b"*'I0123456789m");
        let (length, letter) = self.conversion();
        let pointee = match (letter, length) {
            (b'$', _) => return Err(Stop::Unchecked),
            (b'%', b"") => return Ok(()),
            (b'p', b"") => Type::VOID_POINTER,
            (b'c' | b's' | b'[' | b'C' | b'S', _) if options.contains(&b'm') => Type::VOID_POINTER,
            (b'c' | b's' | b'[', b"") => Type::CHAR,
            (b'c' | b's' | b'[', b"l") | (b'C' | b'S', b"") => self.cx.types.wchar_t(),
            _ => self.number(start, length, letter)?,
        };
        if letter == b'[' {
            // The first character of a set belongs to it even if it is a bracket.
            let first = self.at + usize::from(self.text.get(self.at) == Some(&b'^')) + 1;
            let end = self.text.get(first..).and_then(|set| memchr::memchr(b']', set));
            self.at = first + end.ok_or(Stop::Invalid(start..self.text.len()))? + 1;
        }
        if !options.contains(&b'*') {
            self.demands
                .push(Demand { directive: start..self.at, expected: Expected::PointerTo(pointee) });
        }
        Ok(())
    }

    /// The type of a numeric conversion, before promotion.
    fn number(&self, start: usize, length: &[u8], letter: u8) -> Result<Type, Stop> {
        let types = &self.cx.types;
        let of_size = |size| types.int_of_size(size).unwrap_or(IntKind::Int);
        let kind = match length {
            b"hh" => Some(IntKind::SChar),
            b"h" => Some(IntKind::Short),
            b"" => Some(IntKind::Int),
            b"l" => Some(IntKind::Long),
            b"ll" | b"q" | b"L" => Some(IntKind::LongLong),
            b"j" => Some(of_size(8)),
            b"z" | b"Z" | b"t" => Some(of_size(types.target.pointer_size.into())),
            _ => None,
        };
        let is_floating = b"aAeEfFgG".contains(&letter);
        match (letter, length, kind) {
            (b'd' | b'i' | b'n', _, Some(kind)) => Ok(Type::int(kind)),
            (b'o' | b'u' | b'x' | b'X' | b'b' | b'B', _, Some(kind)) => {
                Ok(Type::int(kind.unsigned()))
            }
            (_, b"", _) if is_floating => Ok(Type::FLOAT),
            (_, b"l", _) if is_floating => Ok(Type::DOUBLE),
            (_, b"L", _) if is_floating => Ok(Type::LONG_DOUBLE),
            _ => Err(Stop::Invalid(start..self.at)),
        }
    }
}
