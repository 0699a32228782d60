//! `__builtin_object_size`: how many bytes a pointer has before it, as far as the tree shows.
//!
//! `_FORTIFY_SOURCE` aborts a program that writes more, so each answer is a bound that holds on every
//! path. A local pointer has the bounds of its last assignment if no label lies between, and else
//! those of all its assignments together. [`super::object_end`] adds what is known only at run time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Walker;
use crate::front::ast::{self, BinaryOp, Expr, ExprId, ExprKind, LocalId, StmtKind};
use crate::front::builtins::Builtin;
use crate::front::symbols::{Marks, SymbolFlags};
use crate::front::types::{RecordKind, Type};
use crate::ir::{Operand, SlotId};

/// How many nodes and variables are followed for one question.
const MAX_STEPS: u32 = 200;

/// The least and the most that a number of bytes may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bounds {
    pub(super) least: u64,
    pub(super) most: u64,
}

impl Bounds {
    const UNKNOWN: Self = Self { least: 0, most: u64::MAX };
    /// Those of a null pointer, which add nothing to any others.
    const NONE: Self = Self { least: u64::MAX, most: 0 };

    fn exactly(size: u64) -> Self {
        Self { least: size, most: size }
    }

    fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn after(self, bytes: u64) -> Self {
        let rest = |size| if size == u64::MAX { size } else { u64::saturating_sub(size, bytes) };
        Self { least: rest(self.least), most: rest(self.most) }
    }

    fn or_unknown(self) -> Self {
        if self.least > self.most { Self::UNKNOWN } else { self }
    }
}

/// The bytes from a pointer to the end of what it points into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Extent {
    /// To the end of the whole object.
    pub(super) whole: Bounds,
    /// To the end of the innermost member.
    pub(super) member: Bounds,
    /// On some path the pointer comes from an object whose end the running program could know.
    pub(super) is_traceable: bool,
}

impl Extent {
    pub(super) const UNKNOWN: Self = Self::of(Bounds::UNKNOWN, false);
    const NONE: Self = Self::of(Bounds::NONE, false);
    const COMPUTED: Self = Self::of(Bounds::UNKNOWN, true);

    const fn of(bounds: Bounds, is_traceable: bool) -> Self {
        Self { whole: bounds, member: bounds, is_traceable }
    }

    fn of_object(size: u64) -> Self {
        Self::of(Bounds::exactly(size), true)
    }

    fn or(self, other: Self) -> Self {
        let (whole, member) = (self.whole.or(other.whole), self.member.or(other.member));
        Self { whole, member, is_traceable: self.is_traceable || other.is_traceable }
    }

    /// For a pointer that has moved on by so many bytes, or by any number in either direction.
    fn after(self, bytes: Option<u64>) -> Self {
        match bytes {
            Some(bytes) => {
                Self { whole: self.whole.after(bytes), member: self.member.after(bytes), ..self }
            }
            None => Self::of(Bounds::UNKNOWN, self.is_traceable),
        }
    }

    /// For the start of a member of `size` bytes that lies here.
    fn narrowed(self, size: u64) -> Self {
        let Bounds { least, most } = self.whole.or_unknown();
        let least = if most == u64::MAX { size } else { least.min(size) };
        Self { member: Bounds { least, most: most.min(size) }, is_traceable: true, ..self }
    }

    /// Whether the running program could tell more.
    pub(super) fn is_worth_tracing(self) -> bool {
        let is_exact = |bounds: Bounds| bounds.least == bounds.most;
        self.is_traceable && !(is_exact(self.whole) && is_exact(self.member))
    }
}

/// What is known of the pointers of a tree that asks for sizes.
#[derive(Default)]
pub(super) struct Sizes {
    /// It uses `__builtin_dynamic_object_size`.
    pub(super) is_dynamic: bool,
    /// The locals that only assignments can change, and the arrays of variable size, by their index.
    pub(super) pointers: FxHashMap<usize, Pointer>,
    /// The allocation that was evaluated last, and the end of its block.
    pub(super) latest_block: Option<(ExprId, Operand)>,
}

#[derive(Default)]
pub(super) struct Pointer {
    sources: SmallVec<[Source; 2]>,
    /// Of all its sources together. It is unknown while it is being worked out.
    overall: Option<Extent>,
    /// Of the last assignment, with the number of labels that were placed by then.
    latest: Option<(Extent, u32)>,
    /// Two words: the ends of the whole object and of the member.
    pub(super) ends: Option<SlotId>,
}

/// One way in which a pointer gets its value.
#[derive(Clone, Copy)]
enum Source {
    Value(ExprId),
    Caller(Extent),
    /// It is moved on by so many bytes, if that is known.
    Step(Option<u64>),
}

/// One question.
struct Search {
    steps: u32,
    /// The expression is evaluated at this point, so the last assignments count.
    is_here: bool,
}

impl Walker<'_, '_> {
    /// Prepares the frame's [`Sizes`], if its function has one of the `marks` that call for them.
    /// `passed` is what is known of each parameter.
    pub(super) fn find_pointers(&mut self, marks: Marks, passed: &[Extent]) {
        if !marks.contains(Marks::MEASURES) {
            return;
        }
        let (tree, types) = (self.tree, self.emit.types);
        let mut pointers = FxHashMap::<usize, Pointer>::default();
        let mut add = |local: LocalId, source| {
            if types.pointee(tree[local].ty).is_some() && tree[local].is_private() {
                pointers.entry(local.index()).or_default().sources.push(source);
            }
        };
        let local_of = |place: ExprId| match tree[place].kind {
            ExprKind::Local(local) => Some(local),
            _ => None,
        };
        for (index, &parameter) in tree.parameters.iter().enumerate() {
            add(parameter, Source::Caller(passed.get(index).copied().unwrap_or(Extent::UNKNOWN)));
        }
        for expr in tree.all::<Expr>() {
            match expr.kind {
                ExprKind::Assign { place, value } if let Some(local) = local_of(place) => {
                    add(local, self.source(local, value));
                }
                ExprKind::Update { op, place, operand, .. }
                    if let Some(local) = local_of(place) =>
                {
                    add(local, Source::Step(self.step(operand, 1).filter(|_| op == BinaryOp::Add)));
                }
                _ => {}
            }
        }
        let outputs = tree.all::<ast::Asm>().iter().flat_map(|asm| &tree[asm.outputs]);
        let mut opaque = Vec::from_iter(outputs.filter_map(|output| local_of(output.expr)));
        for statement in tree.all::<ast::Stmt>() {
            match statement.kind {
                StmtKind::Assign { local, value } => add(local, Source::Value(value)),
                StmtKind::Initialize { local, .. } => opaque.push(local),
                _ => {}
            }
        }
        opaque.iter().for_each(|local| _ = pointers.remove(&local.index()));
        // Programs move their pointers into a new block by adding its distance from the old one.
        if tree.all::<Expr>().iter().any(|expr| self.reallocates(expr)) {
            let is_moved = |source: &Source| matches!(source, Source::Step(None));
            pointers.retain(|_, pointer| !pointer.sources.iter().any(is_moved));
        }
        let is_dynamic = marks.contains(Marks::MEASURES_AT_RUN_TIME);
        self.frame.sizes = Some(Box::new(Sizes { is_dynamic, pointers, latest_block: None }));
    }

    /// Whether `expr` allocates a block, given a pointer that may be to an old one.
    fn reallocates(&self, expr: &Expr) -> bool {
        let ExprKind::Call { callee, arguments } = expr.kind else { return false };
        let is_pointer =
            |&argument: &ExprId| self.emit.types.pointee(self.tree[argument].ty).is_some();
        self.size_arguments(callee).is_some() && self.tree[arguments].iter().any(is_pointer)
    }

    /// The arguments, counted from 1, whose product is the size of the block that `callee` returns.
    fn size_arguments(&self, callee: ExprId) -> Option<[u16; 2]> {
        let (cx, id) = (&self.emit.cx, self.named_function(callee)?);
        let name = cx.names.text(cx.symbols[id].name);
        let by_name = match (cx.symbols.details(id).size_arguments, name) {
            (declared, _) if declared[0] != 0 => return Some(declared),
            (_, "malloc") => [1, 0],
            (_, "calloc") => [1, 2],
            (_, "realloc" | "aligned_alloc") => [2, 0],
            _ => return None,
        };
        (!cx.symbols[id].is(SymbolFlags::DEFINED) && cx.options.is_builtin(name)).then_some(by_name)
    }

    fn source(&self, local: LocalId, value: ExprId) -> Source {
        if let ExprKind::Offset { pointer, index, scale } = self.tree[value].kind
            && self.loaded_local(pointer) == Some(local)
        {
            return Source::Step(self.step(index, scale));
        }
        Source::Value(value)
    }

    pub(super) fn loaded_local(&self, value: ExprId) -> Option<LocalId> {
        let ExprKind::Load(place) = self.tree[value].kind else { return None };
        if let ExprKind::Local(local) = self.tree[place].kind { Some(local) } else { None }
    }

    pub(super) fn pointer(&mut self, local: LocalId) -> Option<&mut Pointer> {
        self.frame.sizes.as_mut()?.pointers.get_mut(&local.index())
    }

    /// Follows the assignment of `value`, which is evaluated, to `local`.
    #[inline]
    pub(super) fn note_assignment(&mut self, local: LocalId, value: ExprId) {
        if self.pointer(local).is_some() {
            let latest = (self.extent(value), self.emit.ir.labels_placed());
            self.trace_assignment(local, value);
            if let Some(pointer) = self.pointer(local) {
                pointer.latest = Some(latest);
            }
        }
    }

    /// Follows `+=`, `++` or the like on `local`.
    #[inline]
    pub(super) fn note_step(&mut self, local: LocalId, op: BinaryOp, operand: ExprId) {
        let step = self.step(operand, 1).filter(|_| op == BinaryOp::Add);
        if let Some((extent, _)) = self.pointer(local).and_then(|pointer| pointer.latest.as_mut()) {
            *extent = extent.after(step);
        }
    }

    /// The extent of a value here, which is unknown unless it is a pointer. It is not evaluated.
    pub(super) fn extent(&mut self, pointer: ExprId) -> Extent {
        self.pointer_extent(pointer, &mut Search { steps: MAX_STEPS, is_here: true })
    }

    /// The extent of `local` anywhere in the tree.
    pub(super) fn overall_extent(&mut self, local: LocalId) -> Extent {
        self.local_extent(local, &mut Search { steps: MAX_STEPS, is_here: false })
    }

    /// The answer for the builtin's second argument, and whether it is exact.
    pub(super) fn object_size(&mut self, pointer: ExprId, mode: i64) -> (u64, bool) {
        let extent = self.extent(pointer);
        let Bounds { least, most } =
            if mode & 1 == 0 { extent.whole } else { extent.member }.or_unknown();
        (if mode & 2 == 0 { most } else { least }, least == most)
    }

    fn pointer_extent(&mut self, pointer: ExprId, search: &mut Search) -> Extent {
        let Expr { kind, ty, .. } = self.tree[pointer];
        if search.steps == 0 || self.emit.types.pointee(ty).is_none() {
            return Extent::UNKNOWN;
        }
        search.steps -= 1;
        match kind {
            _ if let Some(same) = self.same_pointer(pointer) => self.pointer_extent(same, search),
            _ if let Some(local) = self.loaded_local(pointer) => self.local_extent(local, search),
            _ if let Some(factors) = self.allocation_factors(pointer) => {
                let mut factors = factors.into_iter().map(|factor| self.known_size(factor));
                let size = factors.try_fold(1, |size: u64, factor| size.checked_mul(factor?));
                size.map_or(Extent::COMPUTED, Extent::of_object)
            }
            ExprKind::Constant(0) => Extent::NONE,
            ExprKind::Address(place) => self.place_extent(place, search),
            ExprKind::Offset { .. } => {
                let (start, bytes) = self.constant_offset(pointer, search);
                self.pointer_extent(start, search).after(bytes.and_then(|it| it.try_into().ok()))
            }
            // These may change a pointer, and the builtin does not evaluate its argument.
            ExprKind::Conditional { then, otherwise, .. } => {
                search.is_here = false;
                self.pointer_extent(then, search).or(self.pointer_extent(otherwise, search))
            }
            ExprKind::Assign { value, .. }
            | ExprKind::Comma { right: value, .. }
            | ExprKind::Statements { value: Some(value), .. } => {
                search.is_here = false;
                self.pointer_extent(value, search)
            }
            _ => Extent::UNKNOWN,
        }
    }

    /// The pointer at the start of a sum, and the bytes that are added to it if those are constant.
    fn constant_offset(&self, mut pointer: ExprId, search: &mut Search) -> (ExprId, Option<i64>) {
        let mut total = Some(0_i64);
        while let (ExprKind::Offset { pointer: inner, index, scale }, 1..) =
            (self.tree[pointer].kind, search.steps)
        {
            total = total
                .zip(self.signed_step(index, scale))
                .and_then(|(sum, step)| sum.checked_add(step));
            (pointer, search.steps) = (inner, search.steps - 1);
        }
        (pointer, total)
    }

    /// The operand whose value `pointer` has.
    pub(super) fn same_pointer(&self, pointer: ExprId) -> Option<ExprId> {
        match self.tree[pointer].kind {
            ExprKind::Convert(operand) => Some(operand),
            ExprKind::Builtin { builtin: Builtin::Identity, arguments } => {
                Some(self.tree[arguments][0])
            }
            _ => None,
        }
    }

    fn local_extent(&mut self, local: LocalId, search: &mut Search) -> Extent {
        let labels = self.emit.ir.labels_placed();
        let Some(pointer) = self.pointer(local) else { return Extent::UNKNOWN };
        let latest = pointer.latest.filter(|&(_, then)| search.is_here && then == labels);
        if let Some(known) = latest.map(|(extent, _)| extent).or(pointer.overall) {
            return known;
        }
        pointer.overall = Some(Extent::UNKNOWN);
        let (mut overall, mut moved) = (Extent::NONE, Extent::NONE);
        search.is_here = false;
        for source in std::mem::take(&mut pointer.sources) {
            match source {
                Source::Value(value) => overall = overall.or(self.pointer_extent(value, search)),
                Source::Caller(extent) => overall = overall.or(extent),
                Source::Step(Some(_)) => moved = moved.or(Extent::of(Bounds::exactly(0), false)),
                Source::Step(None) => moved = Extent::UNKNOWN,
            }
        }
        let overall = Extent { whole: overall.whole.or_unknown(), ..overall };
        let overall = Extent { member: overall.member.or_unknown(), ..overall }.or(moved);
        if let Some(pointer) = self.pointer(local) {
            pointer.overall = Some(overall);
        }
        overall
    }

    /// The bytes that a constant `index` moves a pointer forwards by.
    fn step(&self, index: ExprId, scale: i32) -> Option<u64> {
        self.signed_step(index, scale)?.try_into().ok()
    }

    fn signed_step(&self, index: ExprId, scale: i32) -> Option<i64> {
        let ExprKind::Constant(index) = self.tree[index].kind else { return None };
        (index as i64).checked_mul(scale.into())
    }

    /// If `expr` allocates a block, the arguments whose product is its size.
    pub(super) fn allocation_factors(&self, expr: ExprId) -> Option<SmallVec<[ExprId; 2]>> {
        let (positions, arguments) = match self.tree[expr].kind {
            ExprKind::Builtin {
                builtin: Builtin::Alloca | Builtin::AllocaWithAlign,
                arguments,
            } => ([1, 0], arguments),
            ExprKind::Call { callee, arguments } => (self.size_arguments(callee)?, arguments),
            _ => return None,
        };
        let factor = |position: u16| {
            let factor = *self.tree[arguments].get(usize::from(position) - 1)?;
            self.emit.types.is_integer(self.tree[factor].ty).then_some(factor)
        };
        positions.into_iter().filter(|&position| position != 0).map(factor).collect()
    }

    fn place_extent(&mut self, place: ExprId, search: &mut Search) -> Extent {
        if search.steps == 0 {
            return Extent::UNKNOWN;
        }
        search.steps -= 1;
        match self.tree[place].kind {
            ExprKind::Deref(pointer) => self.pointer_extent(pointer, search),
            ExprKind::Member { base, field } => {
                let offset = self.emit.types.field(field).offset;
                let outer = self.place_extent(base, search).after(Some(offset));
                let outer = Extent { member: outer.whole, ..outer };
                self.member_size(place).map_or(outer, |size| outer.narrowed(size))
            }
            ExprKind::Local(_) if self.emit.types.has_variable_size(self.tree[place].ty) => {
                Extent::COMPUTED
            }
            _ => self.size_of_object(place).map_or(Extent::UNKNOWN, Extent::of_object),
        }
    }

    /// The size of a place that is a whole object.
    pub(super) fn size_of_object(&self, place: ExprId) -> Option<u64> {
        let Expr { kind, ty, .. } = self.tree[place];
        let types = self.emit.types;
        let is_object = match kind {
            ExprKind::Local(_) | ExprKind::String(_) | ExprKind::CompoundLiteral { .. } => true,
            ExprKind::Global(_) => {
                !(types.is_void(ty) || types.is_function(ty) || self.is_open_ended(ty))
            }
            _ => false,
        };
        Some(types.size_of(ty)).filter(|&size| is_object && size != 0)
    }

    /// The size of a member, unless programs may use more of it than its type says.
    pub(super) fn member_size(&self, member: ExprId) -> Option<u64> {
        let ty = self.tree[member].ty;
        let may_overrun =
            self.is_open_ended(ty) || self.emit.types.is_array(ty) && self.is_trailing(member);
        Some(self.emit.types.size_of(ty)).filter(|&size| size != 0 && !may_overrun)
    }

    /// Whether a place is an element of an array, rather than of what a pointer leads to.
    fn is_element(&self, place: ExprId) -> bool {
        let ExprKind::Deref(mut pointer) = self.tree[place].kind else { return false };
        if let ExprKind::Offset { pointer: start, .. } = self.tree[pointer].kind {
            pointer = start;
        }
        let ExprKind::Address(array) = self.tree[pointer].kind else { return false };
        self.emit.types.is_array(self.tree[array].ty)
    }

    /// Whether a place ends an object that a pointer leads to, which may have room to spare.
    fn is_trailing(&self, mut place: ExprId) -> bool {
        let types = self.emit.types;
        while let ExprKind::Member { base, field } = self.tree[place].kind {
            let record =
                types.as_record(self.tree[base].ty).filter(|it| it.kind != RecordKind::Union);
            if record.is_some_and(|record| record.field_ids().next_back() != Some(field)) {
                return false;
            }
            place = base;
        }
        matches!(self.tree[place].kind, ExprKind::Deref(_)) && !self.is_element(place)
    }

    /// Whether an initializer or an allocation may have made an object larger than its type.
    fn is_open_ended(&self, ty: Type) -> bool {
        let types = self.emit.types;
        let last = types.as_record(ty).and_then(|record| types.fields(record).last());
        last.is_some_and(|field| types.size_of(field.ty) == 0 || self.is_open_ended(field.ty))
    }
}
