//! A classifier's verdict on one value.

use smallvec::SmallVec;

use crate::ir::Type;

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    General,
    Float,
    X87,
}

impl Bank {
    /// The bank that holds values of type `ty`.
    pub(crate) fn of(ty: Type) -> Self {
        match ty {
            Type::I32 | Type::I64 => Self::General,
            Type::F80 => Self::X87,
            _ => Self::Float,
        }
    }
}

/// The bytes of a value that travel in one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) offset: u8,
    /// At most the size of `ty`.
    pub(crate) size: u8,
    pub(crate) ty: Type,
}

impl Piece {
    pub(crate) fn new(bank: Bank, offset: u64, size: u64) -> Self {
        let ty = match (bank, size) {
            (Bank::General, ..=4) => Type::I32,
            (Bank::General, _) => Type::I64,
            (Bank::X87, _) => Type::F80,
            (Bank::Float, ..=4) => Type::F32,
            (Bank::Float, ..=8) => Type::F64,
            (Bank::Float, ..=16) => Type::V128,
            (Bank::Float, ..=32) => Type::V256,
            (Bank::Float, _) => Type::V512,
        };
        Self { offset: offset as u8, size: size as u8, ty }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    /// In registers if all the pieces find one, else on the stack.
    Pieces(SmallVec<[Piece; 4]>),
    /// An argument lies on the stack; a result goes where the caller says.
    Memory,
    /// An argument lies on the stack, and no later one gets a general register.
    AfterRegisters,
    /// The caller makes a copy of the argument, and passes its address.
    Reference,
}

impl Passing {
    /// `size` bytes, cut into pieces of `step` bytes for one bank.
    pub(crate) fn cut(bank: Bank, size: u64, step: u64) -> Self {
        let offsets = (0..size).step_by(step as usize);
        Self::Pieces(
            offsets.map(|offset| Piece::new(bank, offset, step.min(size - offset))).collect(),
        )
    }
}

/// How a value would like to cross a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub(crate) passing: Passing,
    pub(crate) size: u64,
    /// The bytes that it takes among the arguments on the stack.
    pub(crate) stack_size: u64,
    /// The padding that comes before it there.
    pub(crate) stack_lead: u8,
    /// Its alignment among the arguments on the stack.
    pub(crate) stack_align: u32,
    /// Its first general register's position among the argument registers is a multiple of this.
    pub(crate) register_align: u8,
}

impl Plan {
    /// The pieces, of which a value in memory has none.
    pub(crate) fn pieces(&self) -> &[Piece] {
        match &self.passing {
            Passing::Pieces(pieces) => pieces,
            Passing::Memory | Passing::AfterRegisters | Passing::Reference => &[],
        }
    }

    /// The same value in two float registers, a half in each.
    pub(crate) fn in_halves(self) -> Self {
        Self { passing: Passing::cut(Bank::Float, self.size, self.size / 2), ..self }
    }

    /// The number of registers that the value needs from `bank`.
    pub(crate) fn demand(&self, bank: Bank) -> usize {
        self.pieces().iter().filter(|piece| Bank::of(piece.ty) == bank).count()
    }
}
