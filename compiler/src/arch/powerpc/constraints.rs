//! The constraints, register names and operand modifiers of 32-bit PowerPC.

use crate::inline_asm::{
    Base, Bridge, Crossing, Dialect, Letter, Located, Register, numbered, runs,
};
use crate::ir::{PhysReg, RegSet, Syntax};

pub(crate) static DIALECT: Dialect = Dialect {
    letter,
    register,
    order: &ORDER,
    last_resort: RegSet::EMPTY,
    lasting: RegSet::range(PhysReg::general(13), PhysReg::general(27)).with(PhysReg::general(2)),
    stack_pointer: PhysReg::general(1),
    general_bridge: Some(&GENERAL_BRIDGE),
    word_size: 4,
    widest_float: 8,
    has_rich_addresses: false,
    has_choices: false,
    jump: "b",
    print,
};

/// The selector needs `r0`, `r11` and `r12` to move operands, and the frame may need `r28` to `r31`.
const ORDER: [PhysReg; 54] = runs(&[
    (PhysReg::general(7), 4),
    (PhysReg::general(3), 4),
    (PhysReg::general(14), 14),
    (PhysReg::float(0), 32),
]);

static GENERAL_BRIDGE: Bridge = Bridge {
    enter: Some(|Crossing { near, far, .. }| format!("mr %{far}, %{near}")),
    leave: |Crossing { near, far, .. }| format!("mr %{near}, %{far}"),
};
static SPECIAL_BRIDGE: Bridge = Bridge {
    enter: Some(|Crossing { near, far, .. }| format!("mt%{far} %{near}")),
    leave: |Crossing { near, far, .. }| format!("mf%{far} %{near}"),
};

fn letter(text: &str) -> Option<(Letter, usize)> {
    let letter = match text.as_bytes() {
        [b'e', b's', ..] => return Some((Letter::Memory, 2)),
        [b'r' | b'b', ..] => {
            Letter::Registers(RegSet::range(PhysReg::general(3), PhysReg::general(29)))
        }
        [b'f' | b'd', ..] => {
            Letter::Registers(RegSet::range(PhysReg::float(0), PhysReg::float(31)))
        }
        [b'c', ..] => Letter::Bridged(&SPECIAL_BRIDGE, &["ctr"]),
        [b'l', ..] => Letter::Bridged(&SPECIAL_BRIDGE, &["lr"]),
        [b'Q' | b'Y' | b'Z', ..] => Letter::Memory,
        [b'I', ..] => Letter::Integers(|it| i16::try_from(it).is_ok()),
        [b'J', ..] => Letter::Integers(|it| it & !0xffff_0000 == 0),
        [b'K', ..] => Letter::Integers(|it| u16::try_from(it).is_ok()),
        [b'L', ..] => Letter::Integers(|it| it & 0xffff == 0 && i32::try_from(it).is_ok()),
        [b'M', ..] => Letter::Integers(|it| it > 31),
        [b'N', ..] => Letter::Integers(|it| it > 0 && it.count_ones() == 1),
        [b'O', ..] => Letter::Integers(|it| it == 0),
        [b'P', ..] => Letter::Integers(|it| i16::try_from(it.wrapping_neg()).is_ok()),
        _ => return None,
    };
    Some((letter, 1))
}

/// `cr2` to `cr4` are left out: a function has to preserve them, and rcc's frames have no room.
fn register(name: &str) -> Option<Register> {
    let reg = match name {
        "lr" | "ctr" | "xer" | "ca" | "cr0" | "cr1" | "cr5" | "cr6" | "cr7" => {
            return Some(Register::Apart);
        }
        // The code generator keeps nothing in vector registers, but a caller may from `v20` on.
        _ if name == "vscr" || numbered(name, "v", 20).is_some() => return Some(Register::Apart),
        "sp" => DIALECT.stack_pointer,
        _ => (numbered(name, "r", 32).or(numbered(name, "", 32)).map(PhysReg::general))
            .or(numbered(name, "f", 32).or(numbered(name, "fr", 32)).map(PhysReg::float))?,
    };
    Some(Register::Ordinary(reg))
}

fn print(operand: &Located, modifier: Option<char>, _: Syntax) -> Option<String> {
    Some(match (modifier, operand) {
        // The letters for the updating and the indexed form, which no operand needs.
        (Some('U' | 'X'), _) => String::new(),
        (Some('I'), Located::Integer(_)) => "i".into(),
        (Some('I'), _) => String::new(),
        (None | Some('x'), Located::Register { reg, .. }) => reg.number().to_string(),
        (Some('L'), &Located::Register { second, .. }) => second?.number().to_string(),
        (Some('a'), Located::Register { reg, .. }) => format!("0({})", reg.number()),
        (_, Located::Memory { base: Base::Register(reg), offset, .. }) => match modifier {
            None => format!("{offset}({})", reg.number()),
            Some('L') => format!("{}({})", offset + 4, reg.number()),
            Some('y') => format!("0,{}", reg.number()),
            Some('P') => reg.number().to_string(),
            Some(_) => return None,
        },
        (None | Some('c'), Located::Integer(value)) => value.to_string(),
        (Some('n'), Located::Integer(value)) => value.wrapping_neg().to_string(),
        (Some('w'), Located::Integer(value)) => (*value as i16).to_string(),
        (Some('b'), Located::Integer(value)) => (*value as u16).to_string(),
        (Some('u'), Located::Integer(value)) => ((value >> 16) as u16).to_string(),
        (Some('v'), Located::Integer(value)) => ((value >> 16) as i16).to_string(),
        (Some('h'), Located::Integer(value)) => (value & 31).to_string(),
        (None | Some('c' | 'l' | 'z'), Located::Symbol(text) | Located::Label(text)) => {
            text.clone()
        }
        (None, Located::Named(name)) => (*name).into(),
        _ => return None,
    })
}
