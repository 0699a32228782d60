//! The System V convention of 32-bit PowerPC, as Linux uses it.
//!
//! Structures, unions and large vectors are passed by reference and returned in memory. Complex numbers,
//! like wide integers, travel in general registers, where a pair starts at `r3`, `r5`, `r7` or `r9`.

use crate::abi::{
    Bank, Convention, Form, Layout, Overflow, Passing, Plan, Registers, ResultAddress, Role,
    SavedBank, VaList, floats, general,
};
use crate::ir::{PhysReg, Stored, Type};

const WORD: u64 = 4;
const DOUBLE: u64 = 8;
const R3_TO_R10: [PhysReg; 8] = general([3, 4, 5, 6, 7, 8, 9, 10]);

pub(crate) static SYSTEM_V: Convention = Convention {
    classify,
    general: Registers { arguments: &R3_TO_R10, results: &R3_TO_R10 },
    float: Registers { arguments: &floats::<8>(1), results: &floats::<2>(1) },
    // The back chain and the saved link register come first.
    stack_start: 8,
    stack_unit: 4,
    overflow: Overflow::ClosesBank,
    result_address: ResultAddress::FirstArgument,
    float_count: None,
    variable_single: Type::I32,
    va_list: VaList {
        size: 12,
        stack: 4,
        general: SavedBank {
            saved: Type::I32,
            area: 8,
            bias: 0,
            cursor: 0,
            cursor_type: Stored::U8,
            first: 0,
            step: 1,
        },
        float: SavedBank {
            saved: Type::F64,
            area: 8,
            bias: 32,
            cursor: 1,
            cursor_type: Stored::U8,
            first: 0,
            step: 1,
        },
    },
};

fn classify(layout: &Layout, role: Role) -> Plan {
    let size = layout.size;
    let (passing, stack_align, register_align) = match layout.form {
        Form::Float | Form::DoubleDouble => {
            (Passing::cut(Bank::Float, size, DOUBLE), size.min(DOUBLE), 1)
        }
        Form::Integer | Form::Complex(_) | Form::Vector(_) if size == 2 * WORD => {
            (Passing::cut(Bank::General, size, WORD), size, 2)
        }
        Form::Integer | Form::Complex(_) => (Passing::cut(Bank::General, size, WORD), WORD, 1),
        Form::Vector(_) if size <= WORD => (Passing::cut(Bank::General, size, WORD), WORD, 1),
        _ if role == Role::Argument => (Passing::Reference, WORD, 1),
        _ => (Passing::Memory, WORD, 1),
    };
    // A value smaller than its word on the stack lies where the word's low bits do.
    let stack_lead = WORD.saturating_sub(size) as u8;
    Plan {
        passing,
        size,
        stack_size: size,
        stack_lead,
        stack_align: stack_align as u32,
        register_align,
    }
}
