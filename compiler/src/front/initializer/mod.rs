//! Initializers (C11 6.7.9).
//!
//! The parser reports braces, designators and values to a [`Builder`], which works out the part of the
//! object that each value is for. For a static object the values go straight into an [`Image`] of its
//! bytes; for an automatic one they become a list of stores. Either costs only what is written.

mod budget;
mod builder;
mod image;
mod overridden;
mod range;
mod sink;
mod unions;

pub(super) use budget::Budget;
pub(super) use builder::Builder;
pub(super) use image::{Image, decode};
pub(super) use sink::{Sink, Stores};
pub(super) use unions::Choices;

use super::ast::{ExprId, Id, Initializer, StoreKind};
use super::check::linkage;
use super::context::Context;
use super::symbols::{SymbolFlags, SymbolId};
use super::types::{BitField, Type};
use crate::ir::{Data, DataKind};

/// A part of the object that is being initialized.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) ty: Type,
    pub(super) offset: u64,
    pub(super) bits: Option<BitField>,
}

/// The largest `const` object that is remembered for later constant expressions, unless it is `constexpr`.
const LARGEST_REMEMBERED: u64 = 256;

/// Adds the static object `id`, whose type is complete, to the unit.
pub(super) fn define(cx: &mut Context, id: SymbolId, image: Image) {
    cx.symbols[id].flags |= SymbolFlags::DEFINED;
    let symbol = cx.symbols[id];
    let size = cx.types.size_of(symbol.ty).max(image.end());
    let kind = match symbol.ty {
        _ if symbol.is(SymbolFlags::THREAD_LOCAL) => DataKind::ThreadLocal,
        ty if ty.is_const() && !ty.is_volatile() => DataKind::ReadOnly,
        _ => DataKind::Writable,
    };
    let is_fixed = kind == DataKind::ReadOnly && !symbol.is(SymbolFlags::WEAK);
    if is_fixed && (size <= LARGEST_REMEMBERED || symbol.is(SymbolFlags::CONSTEXPR)) {
        cx.constant_objects.insert(id, image.clone());
    }
    let (object, placement) = (linkage::settle(cx, id), linkage::placement(cx, id));
    let is_settled = is_fixed && placement.section.is_none();
    budget::add(
        cx,
        object,
        placement,
        Data { is_settled, ..image.into_data(kind, size) },
        symbol.loc,
    );
}

/// Keeps the members that a compound literal chose for its unions, for [`Initializer::choices`].
pub(super) fn remember(cx: &mut Context, choices: Choices) -> Option<u32> {
    (!choices.is_empty()).then(|| {
        cx.literal_choices.push(choices);
        cx.literal_choices.len() as u32 - 1
    })
}

/// The value that initializes a scalar compound literal.
pub(super) fn only_value(cx: &Context, initializer: Id<Initializer>) -> Option<ExprId> {
    match cx.tree[cx.tree[initializer].stores].last()?.kind {
        StoreKind::Value(value) => Some(value),
        _ => None,
    }
}
