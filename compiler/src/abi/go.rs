//! Go's ABI0, the convention of functions in Go assembly.
//!
//! The arguments lie on the stack like the fields of a structure. The results follow at the next
//! multiple of 8, and the callee preserves no register.

use super::*;

const MAX_ALIGN: u32 = 8;
const NO_REGISTERS: Registers = Registers { arguments: &[], results: &[] };

/// No variadic function has this convention, so what System V says of those is never read.
pub(super) static ABI0: Convention = Convention {
    classify,
    general: NO_REGISTERS,
    float: NO_REGISTERS,
    stack_unit: 1,
    ..amd64::SYSTEM_V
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
