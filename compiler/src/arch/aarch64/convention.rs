//! The Procedure Call Standard for the Arm 64-bit Architecture (AAPCS64, 6.8).
//!
//! Up to four floats or short vectors of one kind take a float register each. Anything else of at
//! most 16 bytes takes general registers, and what is larger is passed by reference.

use crate::abi::{
    Bank, Convention, Form, Layout, Overflow, Passing, Plan, Registers, ResultAddress, Role,
    SavedBank, VaList, floats, general,
};
use crate::ir::{PhysReg, Stored, Type};

const WORD: u64 = 8;
const MAX_HOMOGENEOUS: u64 = 4;

pub(crate) static AAPCS64: Convention = Convention {
    classify,
    general: Registers { arguments: &general([0, 1, 2, 3, 4, 5, 6, 7]), results: &general([0, 1]) },
    float: Registers { arguments: &floats::<8>(0), results: &floats::<4>(0) },
    stack_start: 0,
    stack_unit: 8,
    overflow: Overflow::ClosesBank,
    result_address: ResultAddress::Register(PhysReg::general(8)),
    float_count: None,
    variable_single: Type::F32,
    va_list: VaList {
        size: 32,
        stack: 0,
        general: SavedBank {
            saved: Type::I64,
            area: 8,
            bias: 0,
            cursor: 24,
            cursor_type: Stored::Whole(Type::I32),
            first: -64,
            step: 8,
        },
        float: SavedBank {
            saved: Type::V128,
            area: 16,
            bias: 0,
            cursor: 28,
            cursor_type: Stored::Whole(Type::I32),
            first: -128,
            step: 16,
        },
    },
};

/// What a homogeneous aggregate is made of, with its size.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Float(u64),
    Vector(u64),
}

fn classify(layout: &Layout, role: Role) -> Plan {
    let align = match &layout.form {
        Form::Struct(members) | Form::Union(members) => members.align,
        _ => layout.align,
    };
    let mut element = None;
    let count = count_elements(wrapped_value(layout).unwrap_or(layout), &mut element);
    let mut register_align = 1;
    let passing = match (count, element) {
        (Some(1..=MAX_HOMOGENEOUS), Some(Element::Float(size) | Element::Vector(size))) => {
            Passing::cut(Bank::Float, layout.size, size)
        }
        // The standard has no vector of one `float`, and gcc finds no register for it.
        _ if role == Role::Argument && is_lone_float(layout) => Passing::AfterRegisters,
        _ if layout.size <= 2 * WORD => {
            if layout.size > WORD && u64::from(align) == 2 * WORD {
                register_align = 2;
            }
            Passing::cut(Bank::General, layout.size, WORD)
        }
        _ if role == Role::Argument => Passing::Reference,
        _ => Passing::Memory,
    };
    Plan {
        passing,
        size: layout.size,
        stack_size: layout.size,
        stack_lead: 0,
        stack_align: align.min(2 * WORD as u32),
        register_align,
    }
}

fn is_lone_float(layout: &Layout) -> bool {
    layout.size < WORD
        && matches!(&layout.form, Form::Vector(lane) if matches!(lane.form, Form::Float))
}

/// The complex number or vector that fills a structure by itself. gcc passes such a structure as
/// that value, even beside an array of no length, which otherwise spoils a homogeneous aggregate.
fn wrapped_value(layout: &Layout) -> Option<&Layout> {
    match &layout.form {
        Form::Complex(_) | Form::Vector(_) => Some(layout),
        Form::Array(part) if part.size == layout.size => wrapped_value(part),
        Form::Struct(members) => {
            let mut parts = members.list.iter().map(|member| &member.layout);
            if parts.clone().any(|part| matches!(part.form, Form::Flexible)) {
                return None;
            }
            wrapped_value(parts.find(|part| part.size == layout.size)?)
        }
        _ => None,
    }
}

/// How many of `element` fill the value, if nothing else does. The first one met sets `element`.
fn count_elements(layout: &Layout, element: &mut Option<Element>) -> Option<u64> {
    let mut one = |found| (*element.get_or_insert(found) == found).then_some(1);
    let count = match &layout.form {
        Form::Float => one(Element::Float(layout.size))?,
        Form::Vector(_) if matches!(layout.size, 8 | 16) => one(Element::Vector(layout.size))?,
        Form::BitField if layout.size == 0 => 0,
        Form::Array(part) if layout.size == 0 && part.size != 0 => return None,
        Form::Array(part) | Form::Complex(part) => {
            count_elements(part, element)? * layout.size / part.size.max(1)
        }
        Form::Struct(members) => members
            .list
            .iter()
            .map(|member| count_elements(&member.layout, element))
            .sum::<Option<u64>>()?,
        // gcc overlooks a bit-field of no width only in a structure.
        Form::Union(members)
            if members.list.iter().any(|it| matches!(it.layout.form, Form::BitField)) =>
        {
            return None;
        }
        Form::Union(members) => members
            .list
            .iter()
            .try_fold(0, |most, member| Some(count_elements(&member.layout, element)?.max(most)))?,
        _ => return None,
    };
    let size = element.map_or(0, |(Element::Float(size) | Element::Vector(size))| size);
    (count * size == layout.size).then_some(count)
}
