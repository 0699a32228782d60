//! `__builtin_dynamic_object_size`: the ends of objects, as the running program knows them.
//!
//! A local pointer whose size the tree does not settle gets two more words, with the ends of the
//! object and of the member that it points into. Arithmetic on the pointer leaves them as they are.

use super::Walker;
use super::object_size::Extent;
use crate::front::ast::{ExprId, ExprKind, LocalId};
use crate::front::lower::emit::{Test, Typed};
use crate::front::symbols::SymbolId;
use crate::ir::{Access, Address, BinaryOp, Cond, Operand};

/// Stands for an end that is not known.
const NO_END: i64 = -1;
/// How many nodes are followed, or evaluated again, for one question.
const MAX_STEPS: u32 = 32;

/// The end of the whole object, and that of the member.
pub(super) type Ends = [Operand; 2];

impl Walker<'_, '_> {
    #[inline]
    pub(super) fn traces_ends(&self) -> bool {
        self.frame.sizes.as_ref().is_some_and(|sizes| sizes.is_dynamic)
    }

    /// The size for the builtin's second argument, which is `otherwise` where the end is not known.
    pub(super) fn dynamic_size(
        &mut self,
        pointer: ExprId,
        mode: i64,
        otherwise: Operand,
    ) -> Option<Operand> {
        // The end of a member may be that of the whole object, which is no lower bound.
        if mode == 3 || !self.is_harmless(pointer, &mut { MAX_STEPS }) {
            return None;
        }
        let end = self.ends(pointer, MAX_STEPS)?[mode as usize & 1];
        let (here, ty, no_end) = (self.value(pointer).scalar(), self.emit.word, self.no_end());
        let ir = &mut *self.emit.ir;
        let rest = ir.binary(BinaryOp::Sub, ty, end, here);
        let rest =
            Test { cond: Cond::ULe, ty, lhs: here, rhs: end }.select(ir, ty, rest, Operand::ZERO);
        Some(Test { cond: Cond::Ne, ty, lhs: end, rhs: no_end }.select(ir, ty, rest, otherwise))
    }

    /// Gives a local that comes into scope the memory for its ends, if it needs any.
    pub(super) fn prepare_ends(&mut self, local: LocalId) {
        let is_array = self.emit.types.has_variable_size(self.tree[local].ty);
        if (is_array || self.overall_extent(local).is_worth_tracing())
            && let Some(sizes) = &mut self.frame.sizes
        {
            let word = self.emit.word.size();
            let slot = self.emit.ir.new_slot(u64::from(2 * word), word);
            sizes.pointers.entry(local.index()).or_default().ends = Some(slot);
        }
    }

    /// Where the `access` attributes of `function` give a parameter a size, notes its end.
    pub(super) fn trace_parameters(&mut self, function: SymbolId) {
        for [pointer, count] in self.sized_parameters(function) {
            let element = self.emit.types.pointee(self.tree[pointer].ty);
            let size = element.map_or(1, |ty| self.emit.types.size_of(ty)).max(1);
            let [start, count] = [pointer, count].map(|local| {
                let address = self.local_address(local);
                self.emit.load_at(address, self.tree[local].ty).typed(self.tree[local].ty)
            });
            let end = self.end_of_block(start.value.scalar(), &[count], size);
            self.set_ends(pointer, Some([end; 2]));
        }
    }

    /// Each parameter that an `access` attribute gives a size, with the one that counts its elements.
    pub(super) fn sized_parameters(&self, function: SymbolId) -> Vec<[LocalId; 2]> {
        let parameter =
            |position: u8| self.tree.parameters.get(usize::from(position).checked_sub(1)?);
        let pairs = self.emit.cx.symbols.details(function).accesses.into_iter();
        let pairs =
            pairs.filter_map(|[pointer, count]| Some([*parameter(pointer)?, *parameter(count)?]));
        pairs.filter(|&[_, count]| self.emit.types.is_integer(self.tree[count].ty)).collect()
    }

    /// What is known of the parameters of a function that is not inlined.
    pub(super) fn declared_extents(&self, function: SymbolId) -> Vec<Extent> {
        let sized = self.sized_parameters(function);
        let extent = |parameter: &LocalId| Extent {
            is_traceable: sized.iter().any(|[pointer, _]| pointer == parameter),
            ..Extent::UNKNOWN
        };
        self.tree.parameters.iter().map(extent).collect()
    }

    /// Follows the assignment of `value`, which is evaluated, to `local`.
    pub(super) fn trace_assignment(&mut self, local: LocalId, value: ExprId) {
        if self.pointer(local).is_some_and(|pointer| pointer.ends.is_some()) {
            let ends = self.ends_of(value);
            self.set_ends(local, ends);
        }
    }

    /// Follows the allocation of an array of variable size.
    pub(super) fn trace_array(&mut self, local: LocalId, start: Operand, size: Operand) {
        let end = self.emit.ir.binary(BinaryOp::Add, self.emit.word, start, size);
        self.set_ends(local, Some([end; 2]));
    }

    /// Follows a call that may allocate a block. Its `written` arguments have these `values`.
    pub(super) fn trace_block(
        &mut self,
        call: ExprId,
        written: &[ExprId],
        values: &[Typed],
        start: Operand,
    ) {
        let Some(factors) = self.allocation_factors(call) else { return };
        let is_factor = |(argument, _): &(&ExprId, &Typed)| factors.contains(argument);
        let values = Vec::from_iter(written.iter().zip(values).filter(is_factor).map(|it| *it.1));
        if values.len() == factors.len() {
            let end = self.end_of_block(start, &values, 1);
            if let Some(sizes) = &mut self.frame.sizes {
                sizes.latest_block = Some((call, end));
            }
        }
    }

    fn end_of_block(&mut self, start: Operand, factors: &[Typed], unit: u64) -> Operand {
        let (word, size_t) = (self.emit.word, self.emit.types.size_t());
        let unit = self.emit.ir.constant(word, unit as i64);
        let size = factors.iter().fold(unit, |size, &factor| {
            let factor = self.emit.convert(factor, size_t).scalar();
            self.emit.ir.binary(BinaryOp::Mul, word, factor, size)
        });
        let (end, no_end) = (self.emit.ir.binary(BinaryOp::Add, word, start, size), self.no_end());
        // A size such as `SIZE_MAX` says that there is no limit.
        Test { cond: Cond::UGe, ty: word, lhs: end, rhs: start }.select(
            self.emit.ir,
            word,
            end,
            no_end,
        )
    }

    pub(super) fn set_ends(&mut self, local: LocalId, ends: Option<Ends>) {
        let Some(places) = self.places_of_ends(local) else { return };
        for (address, end) in places.into_iter().zip(ends.unwrap_or([self.no_end(); 2])) {
            self.emit.ir.store(self.emit.word, Access::Plain, address, end);
        }
    }

    fn places_of_ends(&mut self, local: LocalId) -> Option<[Address; 2]> {
        let slot = self.pointer(local)?.ends?;
        Some([0, self.emit.word.size() as i32].map(|offset| Address::at(slot, offset)))
    }

    fn no_end(&mut self) -> Operand {
        self.emit.ir.constant(self.emit.word, NO_END)
    }

    /// The ends for a value that has just been evaluated.
    pub(super) fn ends_of(&mut self, pointer: ExprId) -> Option<Ends> {
        self.ends(pointer, MAX_STEPS)
    }

    fn ends(&mut self, pointer: ExprId, steps: u32) -> Option<Ends> {
        let steps = steps.checked_sub(1)?;
        self.emit.types.pointee(self.tree[pointer].ty)?;
        match self.tree[pointer].kind {
            _ if let Some(same) = self.same_pointer(pointer) => self.ends(same, steps),
            ExprKind::Offset { pointer, .. } => self.ends(pointer, steps),
            ExprKind::Load(place)
            | ExprKind::Assign { place, .. }
            | ExprKind::Update { place, .. } => {
                let ExprKind::Local(local) = self.tree[place].kind else { return None };
                self.stored_ends(local).or_else(|| self.exact_ends(pointer, local))
            }
            ExprKind::Address(place) => self.place_ends(place, steps),
            _ => {
                let latest = self.frame.sizes.as_ref()?.latest_block;
                latest.filter(|&(call, _)| call == pointer).map(|(_, end)| [end; 2])
            }
        }
    }

    fn stored_ends(&mut self, local: LocalId) -> Option<Ends> {
        Some(self.places_of_ends(local)?.map(|address| self.emit.load_word(address)))
    }

    /// A pointer whose extent is the same everywhere needs no memory for its ends.
    fn exact_ends(&mut self, value: ExprId, local: LocalId) -> Option<Ends> {
        let Extent { whole, member, is_traceable } = self.overall_extent(local);
        let ExprKind::Load(place) = self.tree[value].kind else { return None };
        if !is_traceable || whole.least != whole.most || member.least != member.most {
            return None;
        }
        let here = self.load(place).scalar();
        Some([whole.most, member.most].map(|size| {
            self.emit.ir.binary_constant(BinaryOp::Add, self.emit.word, here, size as i64)
        }))
    }

    fn place_ends(&mut self, place: ExprId, steps: u32) -> Option<Ends> {
        let steps = steps.checked_sub(1)?;
        match self.tree[place].kind {
            ExprKind::Deref(pointer) => self.ends(pointer, steps),
            ExprKind::Member { base, .. } => {
                let outer = self.place_ends(base, steps).map(|[whole, _]| [whole; 2]);
                self.narrow(outer, place, self.member_size(place))
            }
            ExprKind::Local(local) if self.emit.types.has_variable_size(self.tree[place].ty) => {
                self.stored_ends(local)
            }
            _ => self.end_of_place(place, self.size_of_object(place)?).map(|end| [end; 2]),
        }
    }

    /// The ends within a `member` that has a size of its own and lies in what has the `outer` ends.
    fn narrow(&mut self, outer: Option<Ends>, member: ExprId, size: Option<u64>) -> Option<Ends> {
        let Some(own) = size.and_then(|size| self.end_of_place(member, size)) else { return outer };
        let Some([whole, _]) = outer else { return Some([self.no_end(), own]) };
        let ty = self.emit.word;
        let is_within = Test { cond: Cond::ULe, ty, lhs: own, rhs: whole };
        Some([whole, is_within.select(self.emit.ir, ty, own, whole)])
    }

    fn end_of_place(&mut self, place: ExprId, size: u64) -> Option<Operand> {
        self.is_harmless(place, &mut { MAX_STEPS }).then(|| {
            let start = self.place(place).address;
            let end = self.emit.offset(start, size);
            self.emit.ir.address_of(end)
        })
    }

    /// Whether an expression can be evaluated anywhere: it reads only locals that nothing else reaches.
    fn is_harmless(&self, expr: ExprId, steps: &mut u32) -> bool {
        use crate::front::ast::BinaryOp::{Add, Multiply, Subtract};
        let Some(left) = steps.checked_sub(1) else { return false };
        *steps = left;
        match self.tree[expr].kind {
            ExprKind::Constant(_)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::String(_) => true,
            ExprKind::Load(_) => {
                self.loaded_local(expr).is_some_and(|it| self.tree[it].is_private())
            }
            ExprKind::Convert(operand)
            | ExprKind::Address(operand)
            | ExprKind::Deref(operand)
            | ExprKind::Member { base: operand, .. } => self.is_harmless(operand, steps),
            ExprKind::Offset { pointer: left, index: right, .. }
            | ExprKind::Binary { op: Add | Subtract | Multiply, left, right } => {
                self.is_harmless(left, steps) && self.is_harmless(right, steps)
            }
            _ => false,
        }
    }
}
