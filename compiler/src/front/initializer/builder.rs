//! Follows an initializer through its object: braces, elided braces, designators and ranges.

use smallvec::SmallVec;

use super::range::{Range, offsets};
use super::unions::Choices;
use super::{Sink, Slot};
use crate::front::ast::{ExprId, ExprKind, List, StoreKind};
use crate::front::check::assign::{self, Purpose};
use crate::front::check::{access, convert};
use crate::front::constant::evaluate;
use crate::front::context::{Context, error, reject, warning};
use crate::front::types::{Array, Field, IntKind, Kind, Length, RecordId, RecordKind, Type};
use crate::source::{Loc, Name};

/// An aggregate that is being filled, or a scalar within braces.
struct Frame {
    whole: Slot,
    shape: Shape,
    /// The position of the part that the next value is for, and the position after the last.
    next: u64,
    count: u64,
    /// A brace opened it, and only a brace closes it.
    is_braced: bool,
    /// The ranges that designated its opening brace.
    ranges: Vec<Range>,
}

#[derive(Clone, Copy)]
enum Shape {
    Elements { element: Type, size: u64 },
    Members(RecordId),
    Single,
}

pub(in crate::front) struct Builder<S> {
    ty: Type,
    sink: S,
    /// The first stands for the declaration, and has the object as its only part.
    frames: SmallVec<[Frame; 6]>,
    /// The ranges in the current designation, outermost first. The frames stand at their last elements.
    ranges: Vec<Range>,
    is_designated: bool,
    choices: Choices,
    /// The elements that an object of unknown length has so far.
    length: u64,
    /// The object is `constexpr`.
    pub(in crate::front) is_exact: bool,
}

const NOWHERE: Slot = Slot { ty: Type::ERROR, offset: 0, bits: None };

impl<S: Sink> Builder<S> {
    pub(in crate::front) fn new(ty: Type, sink: S) -> Self {
        let whole = Slot { ty, offset: 0, bits: None };
        let mut frames = SmallVec::new();
        frames.push(Frame {
            whole,
            shape: Shape::Single,
            next: 0,
            count: 1,
            is_braced: true,
            ranges: Vec::new(),
        });
        Self {
            ty,
            sink,
            frames,
            ranges: Vec::new(),
            is_designated: false,
            choices: Choices::default(),
            length: 0,
            is_exact: false,
        }
    }

    /// The object's type, with the length that the initializer gave it, and its contents.
    pub(in crate::front) fn finish(self, cx: &mut Context) -> (Type, S) {
        match cx.types.array(self.ty) {
            Some(Array { element, length: Length::Unknown }) => {
                (cx.types.array_of(element, Length::Fixed(self.length)), self.sink)
            }
            _ => (self.ty, self.sink),
        }
    }

    /// The members that the unions have in the end.
    pub(in crate::front) fn take_choices(&mut self) -> Choices {
        std::mem::take(&mut self.choices)
    }

    /// The type of what the innermost open brace initializes.
    pub(in crate::front) fn braced_type(&self) -> Type {
        self.frames.iter().rfind(|frame| frame.is_braced).map_or(self.ty, |frame| frame.whole.ty)
    }

    fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    fn enter(&mut self, cx: &Context, whole: Slot) -> &mut Frame {
        let elements = |element| Shape::Elements { element, size: cx.types.size_of(element) };
        let (shape, count) = match (cx.types.kind(whole.ty), cx.types.array(whole.ty)) {
            (_, Some(Array { element, length: Length::Fixed(length) })) => {
                (elements(element), length)
            }
            (_, Some(Array { element, length: Length::Unknown })) if self.may_grow(whole.ty) => {
                (elements(element), cx.types.max_object_size() / cx.types.size_of(element).max(1))
            }
            (_, Some(Array { element, .. })) => (elements(element), 0),
            (Kind::Vector { element, lanes }, _) => (elements(element), lanes.into()),
            (Kind::Record(id), _) => {
                (Shape::Members(id), cx.types.record(id).field_ids().len() as u64)
            }
            (Kind::Error, _) => (Shape::Single, u64::MAX),
            _ => (Shape::Single, 1),
        };
        self.frames.push(Frame {
            whole,
            shape,
            next: 0,
            count,
            is_braced: false,
            ranges: Vec::new(),
        });
        self.top()
    }

    /// Whether nothing follows the part at hand, so that it may be `array`, of unknown length.
    fn may_grow(&self, array: Type) -> bool {
        let is_at_end = |frame: &Frame| {
            !matches!(frame.shape, Shape::Elements { .. }) && frame.next == frame.count
        };
        self.frames.iter().all(|frame| frame.whole.ty == array || is_at_end(frame))
    }

    /// The next part of the innermost frame, if it has one left.
    #[inline]
    fn take(&mut self, cx: &mut Context, loc: Loc) -> Option<Slot> {
        let is_outermost = self.frames.len() == 2;
        let frame = self.top();
        while frame.next < frame.count {
            let (position, offset) = (frame.next, frame.whole.offset);
            frame.next += 1;
            match frame.shape {
                Shape::Single => return Some(frame.whole),
                Shape::Elements { element, size } => {
                    self.length = self.length.max(if is_outermost { position + 1 } else { 0 });
                    return Some(Slot {
                        ty: element,
                        offset: offset.saturating_add(position * size),
                        bits: None,
                    });
                }
                Shape::Members(id) => {
                    let record = cx.types.record(id);
                    let Field { name, ty, offset: within, bits, .. } =
                        cx.types.fields(record)[position as usize];
                    if name.is_some() || bits.is_none() {
                        if record.kind == RecordKind::Union {
                            frame.next = frame.count;
                            self.choose_member(cx, id, position, loc);
                        }
                        return Some(Slot { ty, offset: offset.saturating_add(within), bits });
                    }
                }
            }
        }
        None
    }

    /// Makes `member` the one that holds the value of the innermost frame's union, and of those
    /// that ranges make it stand for. A union that had another member starts afresh.
    fn choose_member(&mut self, cx: &mut Context, id: RecordId, member: u64, loc: Loc) {
        if member == 0 && self.choices.is_empty() {
            return;
        }
        let last = self.top().whole;
        let (first, ranges) = (self.first_of_ranges(last), self.ranges.clone());
        if first.offset < self.sink.reach() {
            let mut changed = offsets(cx, first.offset, &ranges, loc);
            let count = changed.len();
            changed.retain(|&offset| self.choices.member_of((offset, id)) != member);
            if changed.len() == count {
                self.sink.reset(cx, first);
                self.repeat(cx, first, &ranges, loc);
            } else {
                changed
                    .into_iter()
                    .for_each(|offset| self.sink.reset(cx, Slot { offset, ..first }));
            }
        }
        self.choices.choose((first.offset, id), self.all_ranges(), member);
    }

    /// The ranges of the enclosing braces and of the current designation, outermost first.
    fn all_ranges(&self) -> Vec<Range> {
        self.frames.iter().flat_map(|frame| &frame.ranges).chain(&self.ranges).copied().collect()
    }

    /// Lets later designators go on with the members that a compound literal in `slot` has chosen.
    fn adopt_choices(&mut self, cx: &Context, slot: Slot, value: ExprId) {
        let ExprKind::Load(place) = cx.tree[value].kind else { return };
        let ExprKind::CompoundLiteral { initializer, .. } = cx.tree[place].kind else { return };
        let own = cx.tree[initializer].choices.map(|index| &cx.literal_choices[index as usize]);
        if own.is_none() && self.choices.is_empty() {
            return;
        }
        let record = |frame: &Frame| match frame.shape {
            Shape::Members(id) => Some(id),
            _ => None,
        };
        let enclosing = self.frames.iter().filter_map(record).collect();
        let extent = (self.first_of_ranges(slot).offset, cx.types.size_of(slot.ty));
        self.choices.adopt(extent, self.all_ranges(), enclosing, own.cloned().unwrap_or_default());
    }

    /// The next part within the innermost braces.
    #[inline]
    fn next_slot(&mut self, cx: &mut Context, loc: Loc) -> Slot {
        self.is_designated = false;
        loop {
            match self.take(cx, loc) {
                Some(slot) => return slot,
                None if self.top().is_braced => return excess(cx, self.top().whole.ty, loc),
                None => _ = self.frames.pop(),
            }
        }
    }

    pub(in crate::front) fn open_brace(&mut self, cx: &mut Context, loc: Loc) {
        let slot = self.next_slot(cx, loc);
        let slot = self.first_of_ranges(slot);
        if slot.bits.is_none() {
            self.sink.reset(cx, slot);
        }
        let ranges = std::mem::take(&mut self.ranges);
        let frame = self.enter(cx, slot);
        (frame.is_braced, frame.ranges) = (true, ranges);
    }

    pub(in crate::front) fn close_brace(&mut self, cx: &mut Context, loc: Loc) {
        self.leave_elided();
        if let Some(frame) = self.frames.pop().filter(|frame| !frame.ranges.is_empty()) {
            if frame.whole.bits.is_some() {
                error!(
                    cx,
                    loc, "braces around the value of a range of bit-fields are not supported"
                );
            }
            self.repeat(cx, frame.whole, &frame.ranges, loc);
        }
    }

    fn leave_elided(&mut self) {
        while !self.top().is_braced {
            self.frames.pop();
        }
    }

    /// Moves to the aggregate that the next designator applies to.
    fn begin_designator(&mut self, cx: &mut Context, loc: Loc) {
        if !std::mem::replace(&mut self.is_designated, true) {
            return self.leave_elided();
        }
        let slot = self.take(cx, loc).unwrap_or(NOWHERE);
        self.enter(cx, slot);
    }

    /// Makes the rest of a wrong designation, and the values after it, go nowhere.
    fn go_astray(&mut self, cx: &Context) {
        self.enter(cx, NOWHERE);
    }

    /// `.name`
    pub(in crate::front) fn designate_member(&mut self, cx: &mut Context, name: Name, loc: Loc) {
        self.begin_designator(cx, loc);
        let ty = self.top().whole.ty;
        let Some(path) = cx.members.path(&cx.types, ty, name) else {
            if !cx.types.is_error(ty) {
                error!(cx, loc, "{}", access::missing_member(cx, ty, name));
            }
            return self.go_astray(cx);
        };
        for (depth, &field) in path.iter().enumerate() {
            if depth > 0 {
                self.begin_designator(cx, loc);
            }
            let Shape::Members(id) = self.top().shape else { return };
            self.top().next = cx.types.record(id).position_of(field) as u64;
        }
    }

    /// `[first]` or `[first ... last]`, of values.
    pub(in crate::front) fn designate_elements(
        &mut self,
        cx: &mut Context,
        first: ExprId,
        last: Option<ExprId>,
        loc: Loc,
    ) {
        self.begin_designator(cx, loc);
        let first = evaluate::required_integer(cx, first, "array index");
        let last = last.map_or(first, |last| evaluate::required_integer(cx, last, "array index"));
        let Frame { shape, count, whole, .. } = *self.top();
        match (shape, first.zip(last)) {
            (Shape::Elements { size, .. }, Some((first, last)))
                if 0 <= first && first <= last && last < count.into() =>
            {
                self.top().next = last as u64;
                self.ranges.extend(
                    (first < last)
                        .then_some(Range { stride: size, count: (last - first + 1) as u64 }),
                );
                return;
            }
            (_, None) => {}
            _ if cx.types.is_error(whole.ty) => {}
            (Shape::Elements { .. }, _) => {
                _ = error!(
                    cx,
                    loc,
                    "the designated index is outside the array {}",
                    cx.quote(whole.ty)
                )
            }
            _ => _ = error!(cx, loc, "an index cannot designate a part of {}", cx.quote(whole.ty)),
        }
        self.go_astray(cx);
    }

    /// Gives `expr` to the next part that takes it, entering aggregates whose braces are elided.
    pub(in crate::front) fn value(&mut self, cx: &mut Context, expr: ExprId) {
        let (loc, has_braces, is_designated) =
            (cx.tree[expr].span.0, self.frames.len() > 1, self.is_designated);
        let frame = self.top();
        if has_braces
            && frame.is_braced
            && frame.next == 0
            && !is_designated
            && let Some(bytes) = string_for(cx, frame.whole.ty, expr)
        {
            frame.next = frame.count;
            let whole = frame.whole;
            return self.string(cx, whole, bytes, loc);
        }
        let mut slot = self.next_slot(cx, loc);
        while is_aggregate(cx, slot.ty) {
            if let Some(bytes) = string_for(cx, slot.ty, expr) {
                return self.string(cx, slot, bytes, loc);
            }
            if cx.kind_of(expr) == Kind::Error
                || Self::takes_whole(cx, slot.ty, expr)
                || (!has_braces && !cx.types.is_array(slot.ty))
            {
                break;
            }
            if !has_braces {
                reject!(
                    cx,
                    loc,
                    [expr],
                    "an array is initialized with a list in braces, or with a string literal of its element type"
                );
                return;
            }
            self.enter(cx, slot);
            slot = self.take(cx, loc).unwrap_or_else(|| excess(cx, slot.ty, loc));
        }
        self.store(cx, slot, expr, loc);
    }

    /// Whether `expr` is a value for all of an aggregate. GNU C lets a compound literal be one for a
    /// static array.
    fn takes_whole(cx: &Context, ty: Type, expr: ExprId) -> bool {
        match (cx.types.kind(ty), cx.kind_of(expr)) {
            (Kind::Array(_), _) => {
                let is_literal = matches!(cx.tree[expr].kind, ExprKind::CompoundLiteral { .. });
                is_literal && S::IS_STATIC && cx.types.compatible_unqualified(ty, cx.ty(expr))
            }
            (Kind::Vector { .. }, Kind::Vector { .. }) => true,
            (whole, given) => whole == given,
        }
    }

    #[inline]
    fn store(&mut self, cx: &mut Context, slot: Slot, expr: ExprId, loc: Loc) {
        let value = match cx.types.array(cx.ty(expr)) {
            Some(Array { length: Length::Fixed(length), .. }) if cx.types.is_array(slot.ty) => {
                self.length = self.length.max(if self.frames.len() == 1 { length } else { 0 });
                cx.implicit(ExprKind::Load(expr), cx.ty(expr), expr)
            }
            _ if self.is_exact => assign::convert_exactly(cx, expr, slot.ty.unqualified()),
            _ => assign::convert_for(cx, expr, slot.ty.unqualified(), Purpose::Initialize),
        };
        if cx.types.is_error(slot.ty) || cx.kind_of(value) == Kind::Error {
            return self.ranges.clear();
        }
        self.adopt_choices(cx, slot, value);
        if self.ranges.is_empty() {
            return self.sink.store_value(cx, slot, value);
        }
        let (first, ranges) = (self.first_of_ranges(slot), std::mem::take(&mut self.ranges));
        if slot.bits.is_none() {
            self.sink.store_value(cx, first, value);
            return self.repeat(cx, first, &ranges, loc);
        }
        let (mut value, again) = convert::reusable(cx, value);
        for offset in offsets(cx, first.offset, &ranges, loc) {
            self.sink.store_value(
                cx,
                Slot { offset, ..slot },
                std::mem::replace(&mut value, again),
            );
        }
    }

    fn string(&mut self, cx: &mut Context, slot: Slot, bytes: List<u8>, loc: Loc) {
        let Some(Array { element, length }) = cx.types.array(slot.ty) else { return };
        let (unit, given) = (cx.types.size_of(element), bytes.len() as u64);
        if length == Length::Unknown && !self.may_grow(slot.ty) {
            excess(cx, slot.ty, loc);
            return;
        }
        let room = if length == Length::Unknown { given } else { cx.types.size_of(slot.ty) };
        if given - unit > room {
            warning!(
                cx,
                ExcessInitializers,
                loc,
                "the string is too long for {}",
                cx.quote(slot.ty)
            );
        }
        if slot.ty == self.ty {
            self.length = given / unit;
        }
        let (first, ranges) = (self.first_of_ranges(slot), std::mem::take(&mut self.ranges));
        self.sink.reset(cx, first);
        self.sink.store(cx, first.offset, StoreKind::Bytes(bytes.prefix(room)), loc);
        self.repeat(cx, first, &ranges, loc);
    }

    /// The counterpart of `slot` in the first element of each pending range.
    fn first_of_ranges(&self, slot: Slot) -> Slot {
        let behind: u64 = self.ranges.iter().map(|range| (range.count - 1) * range.stride).sum();
        Slot { offset: slot.offset.saturating_sub(behind), ..slot }
    }

    /// Copies what `first` holds to its counterparts in all the other elements of `ranges`.
    fn repeat(&mut self, cx: &mut Context, first: Slot, ranges: &[Range], loc: Loc) {
        let (mut size, mut scattered) = (cx.types.size_of(first.ty), Vec::new());
        if size == 0 || cx.types.is_error(first.ty) {
            return;
        }
        for &range in ranges.iter().rev() {
            for offset in offsets(cx, first.offset, &scattered, loc) {
                self.sink.store(
                    cx,
                    offset,
                    StoreKind::Repeat { size, stride: range.stride, copies: range.count - 1 },
                    loc,
                );
            }
            if scattered.is_empty() && size == range.stride {
                size *= range.count;
            } else {
                scattered.push(range);
            }
        }
    }
}

fn is_aggregate(cx: &Context, ty: Type) -> bool {
    matches!(cx.types.kind(ty), Kind::Array(_) | Kind::Record(_) | Kind::Vector { .. })
}

/// The bytes of `expr`, if it is a string literal that initializes an array of type `ty`.
#[inline]
fn string_for(cx: &Context, ty: Type, expr: ExprId) -> Option<List<u8>> {
    let ExprKind::String(bytes) = cx.tree[expr].kind else { return None };
    let (element, given) = (cx.types.array(ty)?.element, cx.types.array(cx.ty(expr))?.element);
    let is_narrow = |ty| matches!(cx.types.kind(ty), Kind::Int(kind) if kind <= IntKind::UChar);
    ((is_narrow(element) && is_narrow(given)) || cx.types.compatible_unqualified(element, given))
        .then_some(bytes)
}

#[cold]
fn excess(cx: &mut Context, ty: Type, loc: Loc) -> Slot {
    if cx.types.array(ty).is_some_and(|array| array.length == Length::Unknown) {
        error!(cx, loc, "this flexible array member has no room, since something follows it");
    } else {
        warning!(
            cx,
            ExcessInitializers,
            loc,
            "excess elements in the initializer of {}",
            cx.quote(ty)
        );
    }
    NOWHERE
}
