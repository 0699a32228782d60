//! Moves values between their homes and the places that a calling convention gives them.
//!
//! The moves of one call happen as if all at once, so they are ordered to overwrite no register
//! that is still to be read.

use smallvec::SmallVec;

use crate::ir::{Operand, PhysReg, Place, Transfer, Type};
use crate::regalloc::{Allocation, Home};

/// The single moves, which a target supplies. None may change a register that holds a value,
/// apart from its destination.
pub(crate) trait Mover {
    /// A general and a float register that hold no value.
    const SCRATCH: [PhysReg; 2];

    fn move_register(&mut self, ty: Type, dst: PhysReg, src: PhysReg);
    fn load_operand(&mut self, ty: Type, dst: PhysReg, src: Operand);
    fn store_spill(&mut self, ty: Type, offset: u32, src: PhysReg);
    /// Sends a value whose place is not a register.
    fn send_indirectly(&mut self, transfer: &Transfer);
    /// Receives a value whose place is not a register.
    fn receive_indirectly(&mut self, transfer: &Transfer, side: Side);
}

/// Who receives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// The function receives its parameters.
    Callee,
    /// The function receives a call's results.
    Caller,
}

#[derive(Clone, Copy)]
struct Move {
    ty: Type,
    dst: PhysReg,
    src: PhysReg,
}

/// Puts arguments or results in their places.
pub(crate) fn send<'a>(
    mover: &mut impl Mover,
    allocation: &Allocation,
    transfers: impl DoubleEndedIterator<Item = &'a Transfer> + Clone,
) {
    let mut moves = SmallVec::new();
    for transfer in transfers.clone() {
        match (transfer.place, allocation.register_of(transfer.value)) {
            (Place::Reg(dst), Some(src)) if dst != src => {
                moves.push(Move { ty: transfer.ty, dst, src });
            }
            (Place::Reg(_) | Place::X87(_), _) => {}
            _ => mover.send_indirectly(transfer),
        }
    }
    move_in_parallel(mover, &mut moves);
    // In reverse, since the x87's registers are a stack.
    for transfer in transfers.rev() {
        match transfer.place {
            Place::Reg(dst) if allocation.register_of(transfer.value).is_none() => {
                mover.load_operand(transfer.ty, dst, transfer.value);
            }
            Place::X87(_) => mover.send_indirectly(transfer),
            _ => {}
        }
    }
}

/// The offset of each word that `arguments` take on the stack.
///
/// A tail call sends these as any call does, and then copies them over the function's own. So no
/// argument can overwrite what another is made from.
pub(crate) fn stack_words(arguments: &[Transfer], word: Type) -> impl Iterator<Item = u32> {
    arguments.iter().flat_map(move |argument| {
        let (offset, size) = match argument.place {
            Place::Stack(offset) => (offset, argument.ty.size()),
            Place::StackBytes { offset, size } => (offset, size),
            _ => (0, 0),
        };
        (offset - offset % word.size()..offset + size).step_by(word.size() as usize)
    })
}

/// Takes parameters or results to their homes.
pub(crate) fn receive(
    mover: &mut impl Mover,
    allocation: &Allocation,
    transfers: &[Transfer],
    side: Side,
) {
    let mut moves = SmallVec::new();
    for &Transfer { ty, place, value } in transfers {
        match (place, value.reg().map(|reg| allocation.home(reg))) {
            (Place::Reg(src), Some(Home::Reg(dst))) if dst != src => {
                moves.push(Move { ty, dst, src })
            }
            (Place::Reg(src), Some(Home::Spill(offset))) => mover.store_spill(ty, offset, src),
            _ => {}
        }
    }
    move_in_parallel(mover, &mut moves);
    for transfer in transfers.iter().filter(|transfer| !matches!(transfer.place, Place::Reg(_))) {
        mover.receive_indirectly(transfer, side);
    }
}

fn move_in_parallel<M: Mover>(mover: &mut M, moves: &mut SmallVec<[Move; 8]>) {
    while let Some(&first) = moves.first() {
        let is_ready = |next: &Move| moves.iter().all(|other| other.src != next.dst);
        if let Some(ready) = moves.iter().position(is_ready) {
            let Move { ty, dst, src } = moves.swap_remove(ready);
            mover.move_register(ty, dst, src);
            continue;
        }
        // Only cycles are left, in which each register is read once. Opening one lets all of it go.
        let scratch = M::SCRATCH[usize::from(!first.src.is_general())];
        mover.move_register(first.ty, scratch, first.src);
        moves[0].src = scratch;
    }
}
