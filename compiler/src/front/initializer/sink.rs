//! Where an initializer's values go: into a static object's image, or into a list of stores.

use super::{Image, Slot, budget};
use crate::front::ast::{Expr, ExprId, ExprKind, Id, Initializer, LabelId, Store, StoreKind};
use crate::front::constant;
use crate::front::constant::evaluate::{self, Base, Value};
use crate::front::context::{Context, error, reject};
use crate::front::types::{BitField, Kind, Type};
use crate::ir::{self, DataKind, Reference};
use crate::source::Loc;

pub(in crate::front) trait Sink {
    /// Whether values are evaluated at once, so that their nodes need not be kept.
    const IS_STATIC: bool;

    /// The end of the furthest store so far.
    fn reach(&self) -> u64;

    fn store(&mut self, cx: &mut Context, offset: u64, kind: StoreKind, loc: Loc);

    fn store_value(&mut self, cx: &mut Context, slot: Slot, value: ExprId) {
        let kind =
            slot.bits.map_or(StoreKind::Value(value), |bits| StoreKind::Bits { value, bits });
        self.store(cx, slot.offset, kind, cx.tree[value].span.0);
    }

    /// Undoes whatever earlier values have put into `slot`.
    fn reset(&mut self, cx: &mut Context, slot: Slot) {
        if slot.offset < self.reach() && !cx.types.is_error(slot.ty) {
            self.store(
                cx,
                slot.offset,
                StoreKind::Zero { size: cx.types.size_of(slot.ty) },
                Loc::NONE,
            );
        }
    }
}

impl Sink for Image {
    const IS_STATIC: bool = true;

    fn reach(&self) -> u64 {
        self.end()
    }

    fn store(&mut self, cx: &mut Context, offset: u64, kind: StoreKind, loc: Loc) {
        paint(cx, self, Store { offset, kind }, loc);
    }
}

/// The stores into an automatic object.
#[derive(Default)]
pub(in crate::front) struct Stores {
    stores: Vec<Store>,
    end: u64,
    /// The end of the stores that cover the object's start without a gap.
    covered: u64,
    /// Some store starts before the end of an earlier one.
    goes_back: bool,
}

impl Sink for Stores {
    const IS_STATIC: bool = false;

    fn reach(&self) -> u64 {
        self.end
    }

    fn store(&mut self, cx: &mut Context, offset: u64, kind: StoreKind, _: Loc) {
        self.push(cx, Store { offset, kind });
    }
}

impl Stores {
    fn push(&mut self, cx: &Context, store: Store) {
        let (size, is_solid) = match store.kind {
            StoreKind::Value(value) => (cx.types.size_of(cx.ty(value)), true),
            StoreKind::Bits { bits, .. } => (u64::from(bits.start + bits.width).div_ceil(8), false),
            StoreKind::Bytes(bytes) => (bytes.len() as u64, true),
            StoreKind::Zero { size } => (size, true),
            StoreKind::Repeat { size, stride, copies } => {
                (copies * stride + size, size == stride && store.offset + size <= self.covered)
            }
        };
        self.goes_back |= store.offset < self.end;
        self.end = self.end.max(store.offset.saturating_add(size));
        if is_solid && store.offset <= self.covered {
            self.covered = self.covered.max(store.offset + size);
        }
        self.stores.push(store);
    }

    /// The initializer of an object of type `ty`.
    pub(in crate::front) fn finish(
        mut self,
        cx: &mut Context,
        ty: Type,
        loc: Loc,
    ) -> Id<Initializer> {
        let size = cx.types.size_of(ty);
        if self.end > size && !cx.types.is_error(ty) {
            error!(cx, loc, "only a static object can initialize its flexible array member");
        }
        if self.goes_back {
            super::overridden::drop_values(cx, &mut self.stores);
        }
        if self.covered < size {
            self.stores.insert(0, Store { offset: 0, kind: StoreKind::Zero { size } });
        }
        let stores = cx.tree.add_list(&self.stores);
        cx.tree.add(Initializer { stores, choices: None })
    }
}

/// Carries out a store at compile time.
fn paint(cx: &mut Context, image: &mut Image, Store { offset, kind }: Store, loc: Loc) {
    match kind {
        StoreKind::Value(value) => paint_value(cx, image, offset, value, None),
        StoreKind::Bits { value, bits } => paint_value(cx, image, offset, value, Some(bits)),
        StoreKind::Bytes(bytes) => image.write(offset, &cx.tree[bytes]),
        StoreKind::Zero { size } => image.clear(offset, size),
        StoreKind::Repeat { size, stride, copies } => {
            if !image.repeat(offset, size, stride, copies) {
                error!(
                    cx,
                    loc,
                    "a range may fill at most {} bytes, or {} separate places, with values other than zero",
                    Image::MOST_REPEATED,
                    Image::MOST_SCATTERED
                );
            }
        }
    }
}

fn paint_value(
    cx: &mut Context,
    image: &mut Image,
    offset: u64,
    value: ExprId,
    bits: Option<BitField>,
) {
    let ty = cx.ty(value);
    let painted = match cx.types.kind(ty) {
        Kind::Vector { element, .. } if let Some(lanes) = constant::vector::lanes(cx, value) => {
            return image.write_lanes(&cx.types, offset, element, &lanes);
        }
        Kind::Record(_) | Kind::Array(_) | Kind::Vector { .. } => {
            paint_aggregate(cx, image, offset, value)
        }
        _ => evaluate::value(cx, value)
            .and_then(|constant| paint_scalar(cx, image, Slot { ty, offset, bits }, constant)),
    };
    if painted.is_none() {
        reject!(
            cx,
            cx.tree[value].span.0,
            [value],
            "initializer element is not a compile-time constant"
        );
    }
}

fn paint_scalar(cx: &mut Context, image: &mut Image, slot: Slot, constant: Value) -> Option<()> {
    let (Slot { offset, .. }, size, endian) =
        (slot, cx.types.size_of(slot.ty), cx.types.target.endian);
    let reference =
        |symbol, addend, minus| Reference { offset, size: size as u8, symbol, addend, minus };
    match (constant, slot.bits) {
        (Value::Scalar(value), Some(bits)) => image.write_bits(offset, bits, value, endian),
        (_, Some(_)) => return None,
        (Value::Scalar(value), None) => image.write_scalar(offset, size, value, endian),
        (Value::Complex(real, imaginary), None) => {
            image.write_scalar(offset, size / 2, real, endian);
            image.write_scalar(offset + size / 2, size / 2, imaginary, endian);
        }
        (Value::Address { base, offset: addend }, None) => {
            image.refer(reference(base_symbol(cx, base)?, addend, None))
        }
        (Value::LabelDifference { plus, minus, offset: addend }, None) => {
            image.refer(reference(label_symbol(cx, plus), addend, Some(label_symbol(cx, minus))));
        }
    }
    Some(())
}

/// GNU C lets a compound literal or a constant object initialize a static aggregate.
fn paint_aggregate(cx: &mut Context, image: &mut Image, offset: u64, value: ExprId) -> Option<()> {
    let Expr { kind, ty, .. } = cx.tree[value];
    match kind {
        ExprKind::Conditional { condition, then, otherwise } => {
            let chosen = if evaluate::integer(cx, condition)? != 0 { then } else { otherwise };
            paint_value(cx, image, offset, chosen, None);
        }
        ExprKind::Load(place) => match cx.tree[place].kind {
            ExprKind::CompoundLiteral { initializer, .. } => {
                replay(cx, image, offset, initializer, cx.tree[place].loc)
            }
            _ => {
                let Value::Address { base: Base::Symbol(symbol), offset: from } =
                    evaluate::address(cx, place)?
                else {
                    return None;
                };
                let source = cx
                    .constant_objects
                    .get(&symbol)?
                    .extract(u64::try_from(from).ok()?, cx.types.size_of(ty));
                image.paste(offset, cx.types.size_of(ty), &source);
            }
        },
        _ => return None,
    }
    Some(())
}

fn replay(
    cx: &mut Context,
    image: &mut Image,
    offset: u64,
    initializer: Id<Initializer>,
    loc: Loc,
) {
    let stores = cx.tree[initializer].stores;
    for index in 0..stores.len() {
        let store = cx.tree[stores][index];
        paint(cx, image, Store { offset: offset + store.offset, ..store }, loc);
    }
}

fn base_symbol(cx: &mut Context, base: Base) -> Option<ir::SymbolId> {
    let Expr { kind, ty, loc, .. } = match base {
        Base::Symbol(symbol) => return Some(cx.object_symbol(symbol)),
        Base::Object(symbol) => return Some(symbol),
        Base::Label(label) => return Some(label_symbol(cx, label)),
        Base::Literal(literal) => cx.tree[literal],
    };
    let align = cx.types.align_of(ty);
    match kind {
        ExprKind::String(bytes) => Some(cx.symbols.string_symbol(&cx.tree[bytes], align, cx.unit)),
        ExprKind::CompoundLiteral { initializer, .. } => {
            let (symbol, mut image) = (cx.unit.anonymous_symbol(), Image::default());
            replay(cx, &mut image, 0, initializer, loc);
            let data = image.into_data(
                if ty.is_const() { DataKind::ReadOnly } else { DataKind::Writable },
                cx.types.size_of(ty),
            );
            let data = ir::Data { is_settled: data.kind == DataKind::ReadOnly, ..data };
            budget::add(cx, symbol, ir::Placement { align, ..Default::default() }, data, loc);
            Some(symbol)
        }
        _ => None,
    }
}

fn label_symbol(cx: &mut Context, label: LabelId) -> ir::SymbolId {
    *cx.tree[label].symbol.get_or_insert_with(|| cx.unit.anonymous_symbol())
}
