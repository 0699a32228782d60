//! Go's ABI0, the convention of functions in Go assembly.
//!
//! The arguments lie on the stack like the fields of a structure. The results follow at the next
//! multiple of 8, and the callee preserves no register.

use crate::abi::{Convention, Layout, Passing, Plan, Registers, Role};

const MAX_ALIGN: u32 = 8;
const NO_REGISTERS: Registers = Registers { arguments: &[], results: &[] };

/// No variadic function has this convention, so what System V says of those is never read.
pub(crate) static ABI0: Convention = Convention {
    classify,
    general: NO_REGISTERS,
    float: NO_REGISTERS,
    stack_unit: 1,
    ..super::convention::SYSTEM_V
};

fn classify(layout: &Layout, role: Role) -> Plan {
    let stack_align = if role == Role::Result { MAX_ALIGN } else { layout.align.min(MAX_ALIGN) };
    Plan {
        passing: Passing::Memory,
        size: layout.size,
        stack_size: layout.size,
        stack_lead: 0,
        stack_align,
        register_align: 1,
    }
}
