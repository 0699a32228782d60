//! Calls of functions in Go assembly, whose arguments and results are all on the stack.

use super::call::Transfers;
use super::{Callee, Emitter, Repr, Typed, Value};
use crate::abi::{Convention, Location, Placer, Role};
use crate::front::types::Type;
use crate::ir::{self, Access, Address, CallShape, Transfer};

/// Each word of the results arrives in a register of its own.
const MAX_RESULT_BYTES: u64 = 1 << 12;
const WORD: u64 = 8;
/// Room for the six registers that System V preserves and Go does not.
const SHELTER_BYTES: u32 = 6 * WORD as u32;

impl Emitter<'_, '_> {
    pub(super) fn call_go(&mut self, callee: Callee, arguments: &[Typed]) -> Value {
        let mut placer = Placer::new(Convention::GO_ABI0);
        let mut sent = Transfers::new();
        for &argument in arguments {
            let offset = self.place_on_go_stack(argument.ty, Role::Argument, &mut placer);
            sent.extend(self.go_argument(argument, offset));
        }
        let result = Some(callee.result).filter(|&ty| self.repr(ty) != Repr::Void);
        let (start, size) = result.map_or((0, 0), |ty| {
            (self.place_on_go_stack(ty, Role::Result, &mut placer), self.types.size_of(ty))
        });
        if size > MAX_RESULT_BYTES {
            self.error(
                self.loc,
                format_args!(
                    "the results of a 'go_abi0' function are limited to {MAX_RESULT_BYTES} bytes"
                ),
            );
            return self.new_merged(callee.result);
        }
        // A result is read in its own width, which is the one that it was just stored in.
        let whole = result.and_then(|ty| self.whole_register(ty));
        let ty = whole.unwrap_or(self.word);
        let offsets = (0..size as u32).step_by(ty.size() as usize);
        let receive = |offset| Transfer {
            ty,
            place: ir::Place::Stack(start + offset),
            value: self.ir.new_reg(ty).into(),
        };
        let received: Transfers = offsets.map(receive).collect();
        let shelter = self.stack_size(&placer).next_multiple_of(WORD as u32);
        let shape = CallShape {
            stack_size: shelter + SHELTER_BYTES,
            shelter: Some(shelter),
            ..callee.shape
        };
        self.ir.call(callee.address, &sent, &received, shape);
        match (result, whole) {
            (None, _) => Value::Void,
            (Some(_), Some(_)) => received[0].value.into(),
            (Some(ty), None) => self.join_words(&received, ty),
        }
    }

    fn place_on_go_stack(&mut self, ty: Type, role: Role, placer: &mut Placer) -> u32 {
        match placer.place(&Convention::GO_ABI0.classify(&self.layout(ty, 0), role)) {
            Location::Stack(offset) => offset,
            other => unreachable!("Go passes nothing in {other:?}"),
        }
    }

    /// The register that a value of type `ty` fills, so that storing it spares its neighbours.
    fn whole_register(&self, ty: Type) -> Option<ir::Type> {
        let size = self.types.size_of(ty);
        self.repr(ty)
            .register()
            .filter(|register| u64::from(register.size()) == size && size <= WORD)
    }

    fn go_argument(&mut self, argument: Typed, offset: u32) -> Option<Transfer> {
        if let Some(ty) = self.whole_register(argument.ty) {
            return Some(Transfer {
                ty,
                place: ir::Place::Stack(offset),
                value: argument.value.scalar(),
            });
        }
        let size = Some(self.types.size_of(argument.ty) as u32).filter(|&size| size > 0)?;
        let address = self.in_memory(argument);
        Some(Transfer {
            ty: self.word,
            place: ir::Place::StackBytes { offset, size },
            value: self.ir.address_of(address),
        })
    }

    fn join_words(&mut self, words: &[Transfer], ty: Type) -> Value {
        let slot =
            self.ir.new_slot(WORD * words.len() as u64, self.types.align_of(ty).max(WORD as u32));
        for (word, index) in words.iter().zip(0..) {
            self.ir.store(
                self.word,
                Access::Plain,
                Address::at(slot, index * WORD as i32),
                word.value,
            );
        }
        self.load_at(slot.into(), ty)
    }
}
