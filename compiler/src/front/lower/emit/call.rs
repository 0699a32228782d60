//! The caller's side of a call, and the moves between a value and the registers of its pieces.

use smallvec::SmallVec;

use super::{Emitter, Pair, Repr, Typed, Value, integer};
use crate::abi::{Bank, Location, Passing, Piece, Placer, Plan, ResultAddress, Role};
use crate::front::lower::runtime::Library;
use crate::front::types::{Calling, FloatFormat, Type};
use crate::ir::{self, Access, Address, CallShape, Operand, Promises, SlotId, Stored, Transfer};
use crate::target::Endian;

/// The most bytes that the arguments of one call may take on the stack.
const MAX_ARGUMENT_BYTES: u64 = 1 << 30;

pub(super) type Transfers = SmallVec<[Transfer; 8]>;

/// A function to call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Callee {
    pub(crate) address: Operand,
    pub(crate) result: Type,
    pub(crate) calling: Calling,
    pub(crate) shape: CallShape,
    /// Memory that nothing else can reach, where a result in memory may be built.
    pub(crate) destination: Option<Address>,
    /// How many arguments come before the variable ones, if it takes such.
    pub(crate) named: Option<usize>,
}

impl Emitter<'_, '_> {
    pub(crate) fn call(&mut self, callee: Callee, arguments: &[Typed]) -> Value {
        if callee.calling == Calling::GoAbi0 {
            return self.call_go(callee, arguments);
        }
        let repr = self.repr(callee.result);
        if let Some(ty) = repr.register() {
            let value = self.ir.new_reg(ty).into();
            let place = self.convention.result_place(ty);
            self.transfer_control(callee, None, arguments, &[Transfer { ty, place, value }]);
            // Only the bits of a narrow result's own type can be trusted.
            return if let Repr::Integer(integer) = repr {
                self.wrap(integer, value.into())
            } else {
                value.into()
            };
        }
        if repr == Repr::Void {
            self.transfer_control(callee, None, arguments, &[]);
            return Value::Void;
        }
        let plan = self.plan(callee.result, Role::Result);
        if plan.passing == Passing::Memory {
            let address = callee.destination.unwrap_or_else(|| self.temporary(callee.result));
            if let Some(slot) = address.base.slot() {
                self.expose(slot, callee.result, ir::Exposure::Addressed);
            }
            let is_handed_on = callee.shape.must_be_tail
                && self.convention.result_address == ResultAddress::FirstArgument;
            let (ty, place) = (self.word, self.convention.result_place(self.word));
            let returned =
                is_handed_on.then(|| Transfer { ty, place, value: self.ir.new_reg(ty).into() });
            self.transfer_control(callee, Some(address), arguments, returned.as_slice());
            return Value::Memory(address);
        }
        let places = self.convention.result_places(plan.pieces().iter().map(|piece| piece.ty));
        let results = self.receive_pieces(plan.pieces(), places);
        self.transfer_control(callee, None, arguments, &results);
        if let Repr::Wide(integer) = repr {
            let [low, high] = self.in_memory_order([results[0].value, results[1].value]);
            return self.wrap(integer, Pair { low, high }.into());
        }
        let slot =
            self.assemble(plan.pieces(), &results, plan.size, self.types.align_of(callee.result));
        Value::Memory(slot.into())
    }

    /// Calls a function of the C library or of libgcc.
    pub(crate) fn call_named(&mut self, name: &str, arguments: &[Typed], result: Type) -> Value {
        self.call_shaped(name, CallShape::default(), arguments, result)
    }

    /// Calls a function that copies or fills memory.
    pub(super) fn call_copying(
        &mut self,
        function: ir::Library,
        arguments: &[Typed],
        result: Type,
    ) -> Value {
        let promises = Promises::RETURNS;
        let shape = CallShape { promises, library: Some(function), ..Default::default() };
        self.call_shaped(function.name(), shape, arguments, result)
    }

    /// Like [`Self::call_named`], for a call of which more is known.
    pub(crate) fn call_shaped(
        &mut self,
        name: &str,
        shape: CallShape,
        arguments: &[Typed],
        result: Type,
    ) -> Value {
        let address = self.cx.unit.named_symbol(name.as_bytes()).into();
        let shape = CallShape { avoids_plt: !self.cx.settings.uses_plt, ..shape };
        let callee =
            Callee { address, result, calling: Calling::C, shape, destination: None, named: None };
        self.call(callee, arguments)
    }

    pub(super) fn call_runtime(
        &mut self,
        library: Library,
        name: &str,
        arguments: &[Typed],
        result: Type,
    ) -> Value {
        let name = self.shared.runtime.request(library, name);
        let is_on_integers = library == Library::Wide
            && arguments.iter().map(|it| it.ty).chain([result]).all(|ty| self.types.is_integer(ty));
        let promises = if is_on_integers { Promises::CONST } else { Promises::empty() };
        self.call_shaped(&name, CallShape { promises, ..Default::default() }, arguments, result)
    }

    /// Calls the instance for `format` of a routine that every floating type has.
    pub(super) fn call_numeric(
        &mut self,
        format: FloatFormat,
        name: &str,
        arguments: &[Typed],
        result: Type,
    ) -> Value {
        let name = format!("{}_{name}", Library::name_of(format));
        self.call_runtime(Library::Numeric(format), &name, arguments, result)
    }

    fn transfer_control(
        &mut self,
        callee: Callee,
        result: Option<Address>,
        arguments: &[Typed],
        results: &[Transfer],
    ) {
        let (mut placer, mut transfers) = (Placer::new(self.convention), Transfers::new());
        let mut by_reference = Vec::new();
        if let Some(address) = result {
            transfers.push(Transfer {
                ty: self.word,
                place: placer.result_address(),
                value: self.ir.address_of(address),
            });
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let is_unnamed = || callee.named.is_some_and(|named| index >= named);
            match self.repr(argument.ty).register() {
                Some(ty) if ty.is_wide_vector() && is_unnamed() => {
                    let place = placer.on_stack(ty);
                    transfers.push(Transfer { ty, place, value: argument.value.scalar() });
                }
                Some(from @ ir::Type::F32)
                    if self.convention.variable_single != from && is_unnamed() =>
                {
                    let (ty, single) = (self.convention.variable_single, argument.value.scalar());
                    let value = self.ir.convert(ir::Conversion::Bitcast, from, ty, single);
                    transfers.push(Transfer { ty, place: placer.scalar(ty), value });
                }
                Some(ty) => transfers.push(Transfer {
                    ty,
                    place: placer.scalar(ty),
                    value: argument.value.scalar(),
                }),
                None => {
                    let plan = if is_unnamed() {
                        self.unnamed_plan(argument.ty)
                    } else {
                        let later = arguments[index + 1..].iter().map(|it| it.ty);
                        let later = callee.named.is_none().then_some(later);
                        self.named_plan(argument.ty, &placer, later)
                    };
                    if !callee.shape.must_be_tail {
                        self.pass_composite(argument, &plan, &mut placer, &mut transfers);
                        continue;
                    }
                    // It may lie in a parameter whose memory another argument is about to take.
                    let copy = self.detach(argument).typed(argument.ty);
                    if let Location::Reference(_) = { placer }.place(&plan) {
                        by_reference.push((transfers.len(), copy));
                    }
                    self.pass_composite(copy, &plan, &mut placer, &mut transfers);
                }
            }
        }
        self.hand_on_references(&by_reference, &mut transfers);
        if let Some(register) = self.convention.float_count.filter(|_| callee.shape.is_variadic) {
            let value = self.ir.constant(ir::Type::I32, placer.used(Bank::Float) as i64);
            transfers.push(Transfer { ty: ir::Type::I32, place: ir::Place::Reg(register), value });
        }
        let shape = CallShape {
            promises: self.promises_as_passed(callee.shape.promises, result, arguments),
            stack_size: self.stack_size(&placer),
            stack_align: placer.stack_align(),
            ..callee.shape
        };
        self.ir.call(callee.address, &transfers, results, shape);
        if shape.must_be_tail {
            self.ir.ret(results);
        }
    }

    /// Moves what a tail call passes by reference out of the frame, into the memory that the function's
    /// own caller has lent it. Each of the `arguments` comes with the index of its transfer.
    fn hand_on_references(&mut self, arguments: &[(usize, Typed)], transfers: &mut Transfers) {
        let (types, mut lent) = (self.types, Vec::new());
        for &(index, argument) in arguments {
            let has_room = |it: &&(ir::SlotId, Type)| {
                !lent.contains(&it.0)
                    && types.size_of(it.1) >= types.size_of(argument.ty)
                    && types.align_of(it.1) >= types.align_of(argument.ty)
            };
            let Some(&(slot, _)) = self.entry.references.iter().find(has_room) else {
                return self.error(
                    self.loc,
                    format_args!(
                        "cannot make the tail call that 'musttail' asks for: an argument is \
                         passed in memory, and no parameter of the caller has room for it"
                    ),
                );
            };
            lent.push(slot);
            transfers[index].value = self.load_word(slot);
            self.store_at(transfers[index].value.into(), argument);
        }
    }

    /// What is left of a callee's promises, given that its result or its arguments may lie in memory.
    #[inline]
    fn promises_as_passed(
        &self,
        mut promises: Promises,
        result: Option<Address>,
        arguments: &[Typed],
    ) -> Promises {
        if promises.contains(Promises::NO_WRITES) {
            if result.is_some() {
                promises -= Promises::NO_WRITES | Promises::NO_READS;
            }
            let may_be_in_memory = |it: &Typed| matches!(it.value, Value::Memory(_));
            if arguments.iter().any(may_be_in_memory) {
                promises -= Promises::NO_READS;
            }
        }
        promises
    }

    pub(super) fn stack_size(&mut self, placer: &Placer) -> u32 {
        if placer.stack_end() > MAX_ARGUMENT_BYTES {
            self.error(
                self.loc,
                format_args!(
                    "the arguments take more than {MAX_ARGUMENT_BYTES} bytes of the stack"
                ),
            );
        }
        placer.stack_end() as u32
    }

    fn pass_composite(
        &mut self,
        argument: Typed,
        plan: &Plan,
        placer: &mut Placer,
        transfers: &mut Transfers,
    ) {
        match (placer.place(plan), argument.value) {
            (Location::Registers(places), value) => {
                transfers.extend(self.send_pieces(value, plan.pieces(), places))
            }
            (Location::Stack(start), Value::Pair(_)) => {
                let places = plan
                    .pieces()
                    .iter()
                    .map(|piece| ir::Place::Stack(start + u32::from(piece.offset)));
                transfers.extend(self.send_pieces(argument.value, plan.pieces(), places));
            }
            (Location::Stack(_), _) if plan.stack_size == 0 => {}
            (Location::Stack(offset), value) => {
                let place = ir::Place::StackBytes { offset, size: plan.size as u32 };
                transfers.push(Transfer {
                    ty: self.word,
                    place,
                    value: self.ir.address_of(value.address()),
                });
            }
            (Location::Reference(place), _) => {
                let copy = self.spill(argument);
                transfers.push(Transfer { ty: self.word, place, value: self.ir.address_of(copy) });
            }
        }
    }

    /// Exchanges the low and the high word of a wide integer if the high one comes first in memory.
    pub(super) fn in_memory_order(&self, [first, second]: [Operand; 2]) -> [Operand; 2] {
        if self.endian() == Endian::Little { [first, second] } else { [second, first] }
    }

    pub(super) fn send_pieces(
        &mut self,
        value: Value,
        pieces: &[Piece],
        places: impl IntoIterator<Item = ir::Place>,
    ) -> Transfers {
        let transfers = pieces.iter().zip(places).map(|(piece, place)| {
            let value = match value {
                Value::Pair(Pair { low, high }) => {
                    self.in_memory_order([low, high])[usize::from(piece.offset != 0)]
                }
                _ => {
                    let at = self.offset(value.address(), piece.offset.into());
                    if piece.ty.is_integer() {
                        self.load_bytes(at, piece.size.into(), Access::Plain)
                    } else {
                        self.ir.load(piece.ty, Access::Plain, at)
                    }
                }
            };
            Transfer { ty: piece.ty, place, value }
        });
        transfers.collect()
    }

    pub(super) fn receive_pieces(
        &mut self,
        pieces: &[Piece],
        places: impl IntoIterator<Item = ir::Place>,
    ) -> Transfers {
        let receive = |(piece, place): (&Piece, _)| Transfer {
            ty: piece.ty,
            place,
            value: self.ir.new_reg(piece.ty).into(),
        };
        pieces.iter().zip(places).map(receive).collect()
    }

    /// A new slot that holds the value of `size` bytes whose pieces were `received`.
    pub(super) fn assemble(
        &mut self,
        pieces: &[Piece],
        received: &[Transfer],
        size: u64,
        align: u32,
    ) -> SlotId {
        let slot = self.slot_for_pieces(pieces, size, align);
        for (&piece, transfer) in pieces.iter().zip(received) {
            self.ir.store(
                stored_piece(piece),
                Access::Plain,
                Address::at(slot, piece.offset.into()),
                transfer.value,
            );
        }
        slot
    }

    /// A slot with room for [`stored_piece`] to overshoot the end of the value.
    pub(super) fn slot_for_pieces(&mut self, pieces: &[Piece], size: u64, align: u32) -> SlotId {
        let end =
            pieces.last().map_or(0, |&piece| u32::from(piece.offset) + stored_piece(piece).size());
        self.ir.new_slot(size.max(end.into()), align)
    }
}

/// The smallest access that covers a piece.
pub(super) fn stored_piece(piece: Piece) -> Stored {
    if piece.ty.is_integer() {
        integer::stored(integer::unsigned_of_size(piece.size.into()))
    } else {
        piece.ty.into()
    }
}
