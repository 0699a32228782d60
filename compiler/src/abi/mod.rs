//! Calling conventions, apart from C's types and from any code generator.
//!
//! A [`Convention`] is data and a classifier, which turns a value's [`Layout`] into a [`Plan`]. A
//! [`Placer`] then hands out registers and stack offsets for the plans in order. Caller, callee and
//! `va_start` run the same two steps, so they cannot disagree. Each convention lies with its processor.

mod layout;
mod placer;
mod plan;

pub(crate) use layout::{Form, Layout, Member, Members};
pub(crate) use placer::{Location, Placer};
pub(crate) use plan::{Bank, Passing, Piece, Plan};

use crate::ir::{PhysReg, Stored, Type};

/// How arguments and results cross a call.
#[derive(Debug)]
pub(crate) struct Convention {
    pub(crate) classify: fn(&Layout, Role) -> Plan,
    pub(crate) general: Registers,
    pub(crate) float: Registers,
    /// The offset of the first argument on the stack.
    pub(crate) stack_start: u32,
    /// Each argument on the stack takes a multiple of this many bytes.
    pub(crate) stack_unit: u32,
    pub(crate) overflow: Overflow,
    pub(crate) result_address: ResultAddress,
    /// The register that tells a variadic function how many float registers hold arguments.
    pub(crate) float_count: Option<PhysReg>,
    /// What carries a `_Float32` among variable arguments, where it is not promoted.
    pub(crate) variable_single: Type,
    pub(crate) va_list: VaList,
}

/// Which way a value crosses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Argument,
    Result,
}

/// The registers of one bank, in the order of their use.
#[derive(Debug)]
pub(crate) struct Registers {
    pub(crate) arguments: &'static [PhysReg],
    pub(crate) results: &'static [PhysReg],
}

/// What becomes of the free registers of a bank when an argument needs more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overflow {
    /// Later arguments may take them.
    KeepsRegisters,
    ClosesBank,
}

/// How the caller says where a result in memory goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResultAddress {
    /// As a hidden first argument, which the callee also returns.
    FirstArgument,
    Register(PhysReg),
}

/// The fields of a `va_list`, by their offsets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VaList {
    pub(crate) size: u64,
    /// Points to the next argument on the stack.
    pub(crate) stack: i32,
    pub(crate) general: SavedBank,
    pub(crate) float: SavedBank,
}

/// How a `va_list` walks through the saved argument registers of one bank.
///
/// The next register lies at `*area + bias + *cursor * size / step`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedBank {
    /// What is saved of each register.
    pub(crate) saved: Type,
    pub(crate) area: i32,
    pub(crate) bias: i32,
    pub(crate) cursor: i32,
    pub(crate) cursor_type: Stored,
    /// The cursor at the bank's first register.
    pub(crate) first: i32,
    /// What each register adds to the cursor.
    pub(crate) step: i32,
}

impl Convention {
    pub(crate) fn classify(&self, layout: &Layout, role: Role) -> Plan {
        (self.classify)(layout, role)
    }

    /// The registers that carry arguments.
    pub(crate) fn argument_registers(&self, bank: Bank) -> &'static [PhysReg] {
        match bank {
            Bank::General => self.general.arguments,
            Bank::Float => self.float.arguments,
            Bank::X87 => &[],
        }
    }
}

impl VaList {
    pub(crate) fn bank(&self, bank: Bank) -> &SavedBank {
        if bank == Bank::General { &self.general } else { &self.float }
    }
}

impl SavedBank {
    /// The bytes for each unit of the cursor.
    pub(crate) fn scale(&self) -> i32 {
        self.saved.size() as i32 / self.step
    }

    /// The cursor once `count` registers are used.
    pub(crate) fn cursor_after(&self, count: usize) -> i32 {
        self.first + count as i32 * self.step
    }
}

pub(crate) const fn general<const N: usize>(numbers: [u8; N]) -> [PhysReg; N] {
    let mut registers = [PhysReg::general(0); N];
    let mut index = 0;
    while index < N {
        registers[index] = PhysReg::general(numbers[index]);
        index += 1;
    }
    registers
}

/// `N` float registers from the one numbered `first` on.
pub(crate) const fn floats<const N: usize>(first: u8) -> [PhysReg; N] {
    let mut registers = [PhysReg::float(0); N];
    let mut index = 0;
    while index < N {
        registers[index] = PhysReg::float(first + index as u8);
        index += 1;
    }
    registers
}
