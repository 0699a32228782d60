//! The System V AMD64 convention (psABI 3.2.3).
//!
//! Each eightbyte of a value gets a class from what lies in it. Where the psABI leaves room, as for
//! arrays of length zero or bit-fields in unions, the classes are those that gcc gives.

use smallvec::{SmallVec, smallvec};

use crate::abi::{
    Bank, Convention, Form, Layout, Overflow, Passing, Piece, Plan, Registers, ResultAddress, Role,
    SavedBank, VaList, floats, general,
};
use crate::ir::{PhysReg, Stored, Type};

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RSI: u8 = 6;
const RDI: u8 = 7;
const EIGHTBYTE: u64 = 8;

pub(crate) static SYSTEM_V: Convention = Convention {
    classify,
    general: Registers {
        arguments: &general([RDI, RSI, RDX, RCX, 8, 9]),
        results: &general([RAX, RDX]),
    },
    float: Registers { arguments: &floats::<8>(0), results: &floats::<2>(0) },
    stack_start: 0,
    stack_unit: 8,
    overflow: Overflow::KeepsRegisters,
    result_address: ResultAddress::FirstArgument,
    float_count: Some(PhysReg::general(RAX)),
    variable_single: Type::F32,
    va_list: VaList {
        size: 24,
        stack: 8,
        general: SavedBank {
            saved: Type::I64,
            area: 16,
            bias: 0,
            cursor: 0,
            cursor_type: Stored::Whole(Type::I32),
            first: 0,
            step: 8,
        },
        float: SavedBank {
            saved: Type::V128,
            area: 16,
            bias: 0,
            cursor: 4,
            cursor_type: Stored::Whole(Type::I32),
            first: 48,
            step: 16,
        },
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Padding,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
}

/// The classes of consecutive eightbytes.
type Classes = SmallVec<[Class; 8]>;

fn classify(layout: &Layout, role: Role) -> Plan {
    let passing = match &layout.form {
        Form::Complex(part) if matches!(part.form, Form::X87) && role == Role::Result => {
            Passing::cut(Bank::X87, layout.size, part.size)
        }
        _ => match classes(layout, 0) {
            Some(classes) if role == Role::Result || !classes.contains(&Class::X87) => {
                pieces(&classes, layout.size)
            }
            _ if layout.is_blank && role == Role::Result => Passing::Pieces(SmallVec::new()),
            _ => Passing::Memory,
        },
    };
    let (stack_size, stack_align) =
        if layout.is_blank { (0, 1) } else { (layout.size, layout.align) };
    Plan { passing, size: layout.size, stack_size, stack_lead: 0, stack_align, register_align: 1 }
}

fn pieces(classes: &[Class], size: u64) -> Passing {
    let pieces = classes.iter().enumerate().filter_map(|(index, class)| {
        let bank = match class {
            Class::Integer => Bank::General,
            Class::Sse => Bank::Float,
            Class::X87 => Bank::X87,
            Class::Padding | Class::SseUp | Class::X87Up => return None,
        };
        let upper = classes[index + 1..]
            .iter()
            .take_while(|class| matches!(class, Class::SseUp | Class::X87Up));
        let offset = index as u64 * EIGHTBYTE;
        Some(Piece::new(bank, offset, (size - offset).min((1 + upper.count() as u64) * EIGHTBYTE)))
    });
    Passing::Pieces(pieces.collect())
}

/// The classes of the eightbytes that a value at `offset` reaches into, or `None` for memory.
fn classes(layout: &Layout, offset: u64) -> Option<Classes> {
    let count = (offset % EIGHTBYTE + layout.size).div_ceil(EIGHTBYTE) as usize;
    let scalar = |first, rest| {
        let classes = std::iter::once(first).chain(std::iter::repeat(rest)).take(count);
        offset.is_multiple_of(layout.size).then(|| classes.collect())
    };
    match &layout.form {
        Form::Opaque => None,
        Form::Flexible => Some(Classes::new()),
        Form::BitField if layout.size == 0 => Some(Classes::new()),
        Form::BitField => Some(smallvec![Class::Integer; count]),
        Form::Integer => scalar(Class::Integer, Class::Integer),
        Form::Vector(lane) if !is_known_vector(layout.size, lane) => None,
        Form::Vector(_) if layout.size < EIGHTBYTE => scalar(Class::Integer, Class::Integer),
        Form::Float | Form::DoubleDouble | Form::Vector(_) => scalar(Class::Sse, Class::SseUp),
        Form::X87 => scalar(Class::X87, Class::X87Up),
        _ if count == 0 => Some(Classes::new()),
        Form::Array(element) | Form::Complex(element) => {
            settle(classes(element, offset)?.into_iter().cycle().take(count).collect())
        }
        Form::Struct(members) | Form::Union(members) => {
            let mut merged: Classes = smallvec![Class::Padding; count];
            for member in &members.list {
                let first = (offset % EIGHTBYTE + member.offset) / EIGHTBYTE;
                let inner = match (&layout.form, &member.layout.form) {
                    (Form::Union(_), Form::BitField) => {
                        classes(&as_integer(&member.layout), offset)?
                    }
                    _ => classes(&member.layout, offset + member.offset)?,
                };
                for (class, other) in merged.iter_mut().skip(first as usize).zip(inner) {
                    *class = merge(*class, other)?;
                }
            }
            settle(merged)
        }
    }
}

/// The psABI knows the vectors of the intrinsics. Of the others, gcc puts these in registers too.
fn is_known_vector(size: u64, lane: &Layout) -> bool {
    match lane.form {
        Form::Integer => lane.size <= EIGHTBYTE || size == lane.size,
        _ => lane.size <= EIGHTBYTE && size > lane.size,
    }
}

/// The smallest integer that holds a bit-field, even one of width zero.
fn as_integer(bit_field: &Layout) -> Layout {
    Layout { size: bit_field.size.next_power_of_two(), form: Form::Integer, ..*bit_field }
}

fn merge(left: Class, right: Class) -> Option<Class> {
    match (left, right) {
        _ if left == right => Some(left),
        (Class::Padding, class) | (class, Class::Padding) => Some(class),
        (Class::Integer, _) | (_, Class::Integer) => Some(Class::Integer),
        (Class::X87 | Class::X87Up, _) | (_, Class::X87 | Class::X87Up) => None,
        _ => Some(Class::Sse),
    }
}

/// The psABI's clean-up after an aggregate's members are merged.
fn settle(mut classes: Classes) -> Option<Classes> {
    if classes.len() > 2
        && (classes[0] != Class::Sse || classes[1..].iter().any(|&class| class != Class::SseUp))
    {
        return None;
    }
    for index in 1..classes.len() {
        match (classes[index - 1], classes[index]) {
            (Class::X87, Class::X87Up) | (Class::Sse | Class::SseUp, Class::SseUp) => {}
            (_, Class::X87Up) => return None,
            (_, Class::SseUp) => classes[index] = Class::Sse,
            _ => {}
        }
    }
    Some(classes)
}
