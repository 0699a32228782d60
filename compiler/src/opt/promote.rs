//! Moves variables from slots into registers.
//!
//! A slot qualifies if its address is used for nothing but plain loads and stores at constant
//! offsets. It is cut into the pieces that those access, each of which becomes a register. An access
//! to part of a word-sized piece, as through a union, becomes shifts and masks. In unoptimised code,
//! only the variables that are declared `register` qualify.

use smallvec::SmallVec;

use crate::ir::{Access, Address, Area, BinaryOp, Conversion, Function, Inst, Operand, Reg};
use crate::ir::{Stored, Traits, Type};
use crate::target::{Endian, Target};

const MAX_PIECES: usize = 12;
/// Ciphers and hashes keep their state in arrays of vectors.
const MAX_VECTOR_PIECES: usize = 32;

pub(super) struct Promoter {
    target: Target,
    /// The pieces of each slot, or `None` for one that stays in memory.
    slots: Vec<Option<Pieces>>,
    spare: Vec<Inst>,
}

type Pieces = SmallVec<[Piece; 1]>;

#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    /// A narrow piece's register is extended as this says.
    stored: Stored,
    reg: Reg,
}

impl Piece {
    fn end(&self) -> u32 {
        self.offset + self.stored.size()
    }

    fn contains(&self, other: &Self) -> bool {
        self.offset <= other.offset && other.end() <= self.end()
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }

    fn at(address: Address, stored: Stored) -> Self {
        Self { offset: address.offset as u32, stored, reg: Reg(0) }
    }
}

impl Promoter {
    pub(super) fn new(target: Target) -> Self {
        Self { target, slots: Vec::new(), spare: Vec::new() }
    }

    /// Returns whether any slot was promoted.
    pub(super) fn run(&mut self, function: &mut Function) -> bool {
        if function.slots.iter().all(|slot| slot.size == 0) {
            return false;
        }
        self.find_pieces(function);
        let mut is_changed = false;
        for (index, pieces) in self.slots.iter_mut().enumerate() {
            let Some(pieces) = pieces else { continue };
            pieces.iter_mut().for_each(|piece| piece.reg = function.new_reg(piece.stored.ty()));
            if self.target.pointer_size == 4 && function.slots[index].align >= 8 {
                function.pairs.extend(pairs_among(pieces, self.target.endian));
            }
            let slot = &mut function.slots[index];
            is_changed |= slot.size > 0;
            (slot.size, slot.align) = (0, 1);
        }
        if is_changed {
            self.rewrite(function);
        }
        is_changed
    }

    fn find_pieces(&mut self, function: &Function) {
        self.slots.clear();
        let takes_any = !function.traits.contains(Traits::REGISTER_VARIABLES);
        self.slots.extend(function.slots.iter().map(|slot| {
            let is_local = matches!(slot.area, Area::Local { .. });
            (is_local && (takes_any || slot.is_register)).then(Pieces::new)
        }));
        let mut zeroings = Vec::new();
        for inst in &function.insts {
            let Some((address, stored, src)) = slot_access(function, inst) else {
                function.for_each_input(inst, |operand| self.pin(operand));
                continue;
            };
            src.inspect(|&src| self.pin(src));
            match src {
                // Clearing memory says nothing about how it is divided.
                Some(Operand::ZERO) if stored.size() > 4 && stored.ty() != Type::F64 => {
                    zeroings.push((address, stored));
                }
                _ => self.add_piece(address.base, Piece::at(address, stored), src.is_none()),
            }
        }
        for (address, stored) in zeroings {
            let zeroed = Piece::at(address, stored);
            let is_cut = |piece: &Piece| piece.overlaps(&zeroed) && !zeroed.contains(piece);
            if self.pieces(address).is_some_and(|pieces| pieces.iter().any(is_cut)) {
                self.pin(address.base);
            }
        }
    }

    fn pin(&mut self, operand: Operand) {
        if let Some(slot) = operand.slot() {
            self.slots[slot.index()] = None;
        }
    }

    fn pieces(&self, address: Address) -> Option<&Pieces> {
        self.slots[address.base.slot()?.index()].as_ref()
    }

    /// A load's signedness is kept rather than a store's, since that saves an extension.
    fn add_piece(&mut self, base: Operand, new: Piece, is_load: bool) {
        let word = u32::from(self.target.pointer_size);
        let Some(pieces) = base.slot().and_then(|slot| self.slots[slot.index()].as_mut()) else {
            return;
        };
        if let Some(same) =
            pieces.iter_mut().find(|it| (it.offset, it.end()) == (new.offset, new.end()))
        {
            if is_load && new.stored.size() < 4 {
                same.stored = new.stored;
            }
            // Both kinds of register can hold the same bits only if there is an integer that wide.
            if same.stored.ty() != new.stored.ty() && new.stored.size() > word {
                self.pin(base);
            }
            return;
        }
        let can_hold =
            |outer: &Piece, inner: &Piece| outer.contains(inner) && outer.stored.size() <= word;
        if pieces.iter().any(|piece| can_hold(piece, &new)) {
            return;
        }
        pieces.retain(|piece| !can_hold(&new, piece));
        let most = if new.stored.ty().is_vector() { MAX_VECTOR_PIECES } else { MAX_PIECES };
        if pieces.len() >= most || pieces.iter().any(|piece| piece.overlaps(&new)) {
            return self.pin(base);
        }
        pieces.push(new);
    }

    fn rewrite(&mut self, function: &mut Function) {
        let mut input = std::mem::replace(&mut function.insts, std::mem::take(&mut self.spare));
        let mut rewriter = Rewriter { function, endian: self.target.endian };
        for inst in input.drain(..) {
            match inst {
                Inst::Load { stored, dst, address, .. }
                    if let Some(pieces) = self.pieces(address) =>
                {
                    let part = Piece::at(address, stored);
                    let whole = pieces.iter().find(|piece| piece.contains(&part));
                    let src = rewriter.read(whole.expect("every load has a piece"), &part);
                    rewriter.copy(dst, src);
                }
                Inst::Store { stored, src, address, .. }
                    if let Some(pieces) = self.pieces(address) =>
                {
                    let part = Piece::at(address, stored);
                    for piece in pieces.iter().filter(|piece| piece.overlaps(&part)) {
                        let is_cleared = src == Operand::ZERO && part.contains(piece);
                        let value =
                            if is_cleared { src } else { rewriter.written(piece, &part, src) };
                        rewriter.copy(piece.reg, value);
                    }
                }
                _ => rewriter.function.insts.push(inst),
            }
        }
        self.spare = input;
    }
}

/// The high and the low word of what is likely a 64-bit integer, given its alignment.
fn pairs_among(pieces: &[Piece], endian: Endian) -> impl Iterator<Item = [Reg; 2]> {
    let words = pieces.iter().filter(|piece| piece.stored == Type::I32.into());
    words.clone().filter(|first| first.offset % 8 == 0).filter_map(move |first| {
        let second = words.clone().find(|second| second.offset == first.end())?;
        Some(if endian == Endian::Big { [first.reg, second.reg] } else { [second.reg, first.reg] })
    })
}

/// The address, the type and any stored value of an access that lies wholly within a slot.
fn slot_access(function: &Function, inst: &Inst) -> Option<(Address, Stored, Option<Operand>)> {
    let (address, stored, src) = match *inst {
        Inst::Load { stored, access: Access::Plain, address, .. } => (address, stored, None),
        Inst::Store { stored, access: Access::Plain, address, src } => (address, stored, Some(src)),
        _ => return None,
    };
    let slot = &function.slots[address.base.slot()?.index()];
    let end = u64::try_from(address.offset).ok()? + u64::from(stored.size());
    let is_simple = address.index.is_none() && end <= slot.size && stored.ty() != Type::F80;
    is_simple.then_some((address, stored, src))
}

struct Rewriter<'a> {
    function: &'a mut Function,
    endian: Endian,
}

impl Rewriter<'_> {
    /// The value of `part`, which lies within `whole`.
    fn read(&mut self, whole: &Piece, part: &Piece) -> Operand {
        if whole.stored == part.stored {
            return whole.reg.into();
        }
        let (ty, bits) = self.as_integer(whole.stored.ty(), whole.reg.into());
        let shifted = self.binary(BinaryOp::Shr, ty, bits, self.shift(whole, part).into());
        self.as_stored(part.stored, shifted)
    }

    /// The value of `whole` once `src` is stored in `part`.
    fn written(&mut self, whole: &Piece, part: &Piece, src: Operand) -> Operand {
        if whole.stored == part.stored && whole.stored.size() >= 4 {
            return src;
        }
        let (_, mut bits) = self.as_integer(part.stored.ty(), src);
        if part.stored.size() < whole.stored.size() {
            let (ty, old) = self.as_integer(whole.stored.ty(), whole.reg.into());
            let (shift, mask) = (self.shift(whole, part), (1_i64 << (8 * part.stored.size())) - 1);
            let extension = match part.stored.size() {
                1 => Conversion::ZeroExtend8,
                2 => Conversion::ZeroExtend16,
                _ => Conversion::ZeroExtend32,
            };
            let widened = self.convert(extension, Type::I32, ty, bits);
            let moved = self.binary(BinaryOp::Shl, ty, widened, shift.into());
            let kept = self.binary(BinaryOp::And, ty, old, !(mask << shift));
            bits = self.combine(BinaryOp::Or, ty, kept, moved);
        }
        self.as_stored(whole.stored, bits)
    }

    /// The number of bits below `part` in the value of `whole`.
    fn shift(&self, whole: &Piece, part: &Piece) -> u32 {
        8 * match self.endian {
            Endian::Little => part.offset - whole.offset,
            Endian::Big => whole.end() - part.end(),
        }
    }

    fn as_integer(&mut self, ty: Type, value: Operand) -> (Type, Operand) {
        let integer = if ty.size() == 4 { Type::I32 } else { Type::I64 };
        if ty == integer {
            return (ty, value);
        }
        (integer, self.convert(Conversion::Bitcast, ty, integer, value))
    }

    /// The value that a load would give from memory that holds the low `bits`.
    fn as_stored(&mut self, stored: Stored, bits: Operand) -> Operand {
        let (op, from) = match (stored.extension(), stored.ty()) {
            (Some(extension), _) => (extension, Type::I32),
            (None, Type::F32) => (Conversion::Bitcast, Type::I32),
            (None, Type::F64) => (Conversion::Bitcast, Type::I64),
            (None, _) => return bits,
        };
        self.convert(op, from, stored.ty(), bits)
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: i64) -> Operand {
        let rhs = self.function.constant(ty, rhs);
        self.combine(op, ty, lhs, rhs)
    }

    fn combine(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: Operand) -> Operand {
        let dst = self.function.new_reg(ty);
        self.function.insts.push(Inst::Binary { op, ty, dst, lhs, rhs });
        dst.into()
    }

    fn convert(&mut self, op: Conversion, from: Type, to: Type, src: Operand) -> Operand {
        let dst = self.function.new_reg(to);
        self.function.insts.push(Inst::Convert { op, from, to, dst, src });
        dst.into()
    }

    fn copy(&mut self, dst: Reg, src: Operand) {
        let ty = self.function.regs[dst.index()];
        self.function.insts.push(Inst::Copy { ty, dst, src });
    }
}
